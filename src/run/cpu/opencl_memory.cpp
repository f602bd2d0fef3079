// OpenCL C's atomics, vector accesses, and the math functions that write through a pointer.
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/types.h"
#include "run/cpu/opencl_decoder.h"

namespace skerry::cpu {
namespace {

/// `compute(x, y, largest number below 1)` gives what is returned, and what is written.
struct TwoResults {
  std::string_view name;
  unsigned operands;
  bool writesInteger;
  std::pair<double, double> (*compute)(double, double, double);
};

template <class Second, class Function>
std::pair<double, double> withSecond(Function function) {
  Second second = 0;
  const double first = function(&second);
  return {first, second};
}

constexpr TwoResults twoResults[] = {
    {"sincos", 1, false, [](double x, double, double) { return std::pair(std::sin(x), std::cos(x)); }},
    {"fract", 1, false,
     [](double x, double, double belowOne) {
       return std::pair(std::isinf(x) || x == 0 ? std::copysign(0, x) : std::min(x - std::floor(x), belowOne),
                        std::floor(x));
     }},
    {"modf", 1, false,
     [](double x, double, double) { return withSecond<double>([x](double* whole) { return std::modf(x, whole); }); }},
    {"frexp", 1, true,
     [](double x, double, double) { return withSecond<int>([x](int* power) { return std::frexp(x, power); }); }},
    {"lgamma_r", 1, true,
     [](double x, double, double) { return withSecond<int>([x](int* sign) { return lgamma_r(x, sign); }); }},
    {"remquo", 2, true,
     [](double x, double y, double) {
       // OpenCL wants seven bits of the quotient, and C gives three.
       const double reduced = std::fmod(x, 128 * y), quotient = std::round((reduced - std::remainder(reduced, y)) / y);
       return std::pair(std::remainder(x, y), std::isfinite(quotient) ? std::fmod(quotient, 128) : 0);
     }},
};

struct MemoryDecoder : OpenClCall {
  bool decode() {
    if (name.consume_front("atomic_") || name.consume_front("atom_"))
      return ll::isPointer(op.operandType(0)) && decodeAtomic();
    if (name.starts_with("vload") || name.starts_with("vstore")) return decodeVectorAccess();
    return decodeTwoResults();
  }

  /// Those of OpenCL 2.0 count as sequentially consistent across the device, whatever their order and scope.
  Access atomicAccess(Type type, bool releases) const {
    if (!ll::fitsInWord(type) || decoder.laneBits(type) < 32 || isVector(type))
      decoder.refuse(format("an atomic on {}", type));
    const uint32_t size = decoder.laneBits(type) / 8;
    return {decoder.spaceOf(op.operandType(0)), size, size, Atomicity::WithinDevice, releases};
  }

  /// The expected value is passed by its address, and gets the one that was found.
  void decodeCompareExchange() {
    const Reg replacement = argument(2)[0], expected = decoder.temporary(), found = decoder.temporary();
    const Access access = atomicAccess(op.operandType(2), true),
                 own{decoder.spaceOf(op.operandType(1)), access.size, access.size};
    const ArrayRef<Piece> pieces = decoder.piecesOf(op.operandType(2));
    decoder.load(expected, pieces, argument(1)[0], own);
    decoder.atomic({found, decoder.out(op)[0]}, argument(0)[0], {expected, replacement}, access, compareAndSwap);
    decoder.storeTo(argument(1)[0], found, pieces, own);
  }

  bool decodeAtomic() {
    name.consume_back("_explicit");
    if (name == "load" && lanes == 1) {
      decoder.load(decoder.out(op), decoder.piecesOf(op.resultType()), argument(0)[0],
                   atomicAccess(op.resultType(), false));
    } else if (name == "store" || name == "init") {
      const Regs value = argument(1);
      decoder.storeTo(argument(0)[0], value, decoder.piecesOf(op.operandType(1)),
                      atomicAccess(op.operandType(1), true));
    } else if (name.starts_with("compare_exchange") && lanes == 1) {
      decodeCompareExchange();
    } else {
      return decodeUpdate();
    }
    return true;
  }

  bool decodeUpdate() {
    using enum ll::AtomicBinOp;
    const bool isOrdered = name.consume_front("fetch_") || name == "exchange", compares = name == "cmpxchg";
    const std::pair<std::string_view, ll::AtomicBinOp> operations[] = {{"add", add},
                                                                       {"inc", add},
                                                                       {"sub", sub},
                                                                       {"dec", sub},
                                                                       {"xchg", xchg},
                                                                       {"exchange", xchg},
                                                                       {"cmpxchg", xchg},
                                                                       {"and", and_},
                                                                       {"or", or_},
                                                                       {"xor", xor_},
                                                                       {"min", isSigned() ? min : umin},
                                                                       {"max", isSigned() ? max : umax}};
    const auto* found =
        llvm::find_if(operations, [&](const auto& each) { return each.first == std::string_view(name); });
    if (found == std::end(operations) || lanes != 1 || (isFloat(op.resultType()) && found->second != xchg))
      return false;
    const Access access = atomicAccess(op.resultType(), isOrdered);
    const Reg operand = op.operands().size() == 1 ? decoder.constant(1) : argument(1)[0];
    const auto [update, arithmetic] = Decoder::atomicUpdate(found->second, op.resultType(), 8 * access.size);
    decoder.atomic(decoder.out(op), argument(0)[0], {operand, compares ? argument(2)[0] : operand}, access,
                   compares ? compareAndSwap : update, arithmetic);
    return true;
  }

  bool decodeVectorAccess() {
    const bool loads = name.starts_with("vload"), isHalf = name.contains("_half");
    const size_t pointer = loads ? 1 : 2;
    if (op.operands().size() != pointer + 1 || loads != (lanes != 0)) return false;
    const Type given = loads ? op.resultType() : op.operandType(0);
    const Type stored = isHalf ? withElementType(op.context(), given, types::f16) : given;
    const uint32_t size = decoder.laneBits(stored) / 8, count = laneCount(stored);
    const Word stride = Word(size) * (count == 3 && name.contains("a_half") ? 4 : count);
    const Reg address = decoder.lanewise({argument(pointer)[0], argument(pointer - 1)[0]}, 64, Spread::Upwards,
                                         [stride](Word base, Word index, Word) { return base + index * stride; });
    const Access access{decoder.spaceOf(op.operandType(pointer)), size * count, size};
    SmallVector<Reg> values(loads ? decoder.out(op) : argument(0));
    if (loads) {
      decoder.load(values, decoder.piecesOf(stored), address, access);
      if (isHalf) defineLanes([&](unsigned lane) { return decoder.apply(ll::FPExt, stored, values[lane], given); });
      return true;
    }
    if (isHalf) {
      for (Reg& value : values) value = decoder.temporary();
      convert(values, types::f16);
    }
    decoder.storeTo(address, values, decoder.piecesOf(stored), access);
    return true;
  }

  bool decodeTwoResults() {
    const TwoResults* row =
        llvm::find_if(twoResults, [&](const TwoResults& each) { return each.name == std::string_view(name); });
    if (row == std::end(twoResults) || op.operands().size() != row->operands + 1 || lanes == 0 ||
        op.resultType() != op.operandType(0) || !isFloat(operandType()) || !ll::fitsInWord(operandType()) ||
        !ll::isPointer(op.operandType(row->operands)))
      return false;
    const Type written =
        row->writesInteger ? withElementType(op.context(), op.resultType(), types::i32) : op.resultType();
    SmallVector<Reg> seconds;
    for (const auto [lane, first] : llvm::enumerate(decoder.out(op)))
      decoder.compute({first, seconds.emplace_back(decoder.temporary())},
                      Regs(operandsOfLane(decoder, op, static_cast<unsigned>(lane))).drop_back(), 64,
                      [row, kind = floatKind(operandType())](const Word* in, Word* out) {
                        const auto [returned, second] =
                            row->compute(ll::toDouble(kind, in[0]), ll::toDouble(kind, in[row->operands - 1]),
                                         ll::toDouble(kind, ll::fromDouble(kind, 1) - 1));
                        out[0] = ll::fromDouble(kind, returned);
                        out[1] = row->writesInteger ? static_cast<uint32_t>(static_cast<int32_t>(second))
                                                    : ll::fromDouble(kind, second);
                      });
    const uint32_t size = decoder.laneBits(written) / 8;
    decoder.storeTo(argument(row->operands)[0], seconds, decoder.piecesOf(written),
                    {decoder.spaceOf(op.operandType(row->operands)), size * lanes, size});
    return true;
  }
};

} // namespace

bool decodeOpenClMemory(const OpenClCall& call) { return MemoryDecoder{call}.decode(); }

} // namespace skerry::cpu
