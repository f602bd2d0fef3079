// OpenCL C's built-in functions, by their mangled names, as section 6.15 of its specification defines them.
#include "dialects/llvm/build.h"
#include "dialects/llvm/internal.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "run/cpu/math_library.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry::cpu {
namespace {

__extension__ using Wide = __int128;

/// One lane's integer operands.
struct Integers {
  const Word* in;
  unsigned width;
  bool isSigned;

  Wide operator[](size_t i) const { return isSigned ? Wide(ll::toSigned(in[i], width)) : Wide(in[i]); }
  Wide saturate(Wide exact) const {
    const Wide high = lowBits(width - isSigned);
    return std::clamp<Wide>(exact, isSigned ? -high - 1 : 0, high);
  }
  Wide highProduct() const {
    return ll::evaluate(scalarOp(isSigned ? ll::SMulH : ll::UMulH, width), {in[0], in[1]}).bits;
  }
  Wide saturatedMad() const {
    Wide exact = 0;
    return saturate(__builtin_mul_overflow((*this)[0], (*this)[1], &exact)
                        ? Wide(1) << 64
                        : std::min(exact, Wide(1) << 66) + (*this)[2]);
  }
};

struct IntegerFunction {
  std::string_view name;
  unsigned operands;
  Wide (*compute)(Integers);
};

constexpr IntegerFunction integerFunctions[] = {
    {"abs", 1, [](Integers x) { return std::max(x[0], -x[0]); }},
    {"abs_diff", 2, [](Integers x) { return std::max(x[0] - x[1], x[1] - x[0]); }},
    {"add_sat", 2, [](Integers x) { return x.saturate(x[0] + x[1]); }},
    {"sub_sat", 2, [](Integers x) { return x.saturate(x[0] - x[1]); }},
    {"hadd", 2, [](Integers x) { return (x[0] + x[1]) >> 1; }},
    {"rhadd", 2, [](Integers x) { return (x[0] + x[1] + 1) >> 1; }},
    {"min", 2, [](Integers x) { return std::min(x[0], x[1]); }},
    {"max", 2, [](Integers x) { return std::max(x[0], x[1]); }},
    {"clamp", 3, [](Integers x) { return std::min(std::max(x[0], x[1]), x[2]); }},
    {"clz", 1, [](Integers x) { return Wide(x.width - std::bit_width(x.in[0])); }},
    {"ctz", 1, [](Integers x) { return Wide(std::countr_zero(x.in[0] | ~lowBits(x.width))); }},
    {"popcount", 1, [](Integers x) { return Wide(std::popcount(x.in[0])); }},
    {"mul_hi", 2, [](Integers x) { return x.highProduct(); }},
    {"mad_hi", 3, [](Integers x) { return x.highProduct() + x[2]; }},
    {"mad_sat", 3, [](Integers x) { return x.saturatedMad(); }},
    {"mul24", 2, [](Integers x) { return Wide(x.in[0] * x.in[1]); }},
    {"mad24", 3, [](Integers x) { return Wide(x.in[0] * x.in[1] + x.in[2]); }},
    {"rotate", 2,
     [](Integers x) { return Wide(ll::evaluate(scalarOp(ll::IntrFshl, x.width), {x.in[0], x.in[0], x.in[1]}).bits); }},
    {"upsample", 2, [](Integers x) { return Wide(x.in[0] << x.width % 64 | x.in[1]); }},
    {"bitselect", 3, [](Integers x) { return Wide((x.in[0] & ~x.in[2]) | (x.in[1] & x.in[2])); }},
    {"signbit", 1, [](Integers x) { return Wide(x.in[0] >> (x.width - 1)); }},
};

constexpr std::pair<std::string_view, ll::FCmpPredicate> relations[] = {
    {"isequal", ll::FCmpPredicate::oeq},       {"isnotequal", ll::FCmpPredicate::une},
    {"isgreater", ll::FCmpPredicate::ogt},     {"isgreaterequal", ll::FCmpPredicate::oge},
    {"isless", ll::FCmpPredicate::olt},        {"islessequal", ll::FCmpPredicate::ole},
    {"islessgreater", ll::FCmpPredicate::one}, {"isordered", ll::FCmpPredicate::ord},
    {"isunordered", ll::FCmpPredicate::uno},
};

class OpenClDecoder {
public:
  OpenClDecoder(Decoder& decoder, OpRef op, llvm::StringRef name, bool isSigned)
      : decoder(decoder), op(op), name(name), isSigned(isSigned),
        lanes(op.resultCount() == 1 ? laneCount(op.resultType()) : 0) {}

  bool decode() {
    if (name == "barrier" || name == "work_group_barrier")
      decoder.barrier(true);
    else if (name.ends_with("mem_fence"))
      decoder.fence();
    else if (name.consume_front("get_"))
      return decodeId();
    else if (op.operands().empty())
      return false;
    else if (name.consume_front("atomic_") || name.consume_front("atom_"))
      return decodeAtomic();
    else if (name.starts_with("vload") || name.starts_with("vstore"))
      return decodeVectorAccess();
    else if (lanes == 0)
      return name == "prefetch";
    else if (name.consume_front("convert_"))
      decodeConversion();
    else
      return decodeRelation() || decodeLanewise() || decodeShuffle() || decodeGeometry();
    return true;
  }

private:
  Regs argument(size_t i) const {
    if (i >= op.operands().size()) fail(op, "has too few operands");
    return decoder.in(op.operand(i));
  }
  Type operandType() const { return scalarType(op.operandType(0)); }
  void defineLanes(function_ref<Reg(unsigned)> make) {
    SmallVector<Reg> results;
    for (unsigned lane = 0; lane < lanes; ++lane) results.push_back(make(lane));
    decoder.define(op.result(), results);
  }

  bool decodeId() {
    using Read = Word (*)(const Warp&, unsigned lane, unsigned axis);
    static constexpr Read localSize = [](const Warp& warp, unsigned, unsigned axis) -> Word {
      return warp.device.launch.block[axis];
    };
    struct Row {
      std::string_view name;
      Read read;
      Word beyond = 0; ///< For an axis past the third.
    };
    static constexpr Row rows[] = {
        {"local_id", [](const Warp& warp, unsigned lane, unsigned axis) -> Word { return warp.localId(lane)[axis]; }},
        {"group_id", [](const Warp& warp, unsigned, unsigned axis) -> Word { return warp.group.position[axis]; }},
        {"global_id",
         [](const Warp& warp, unsigned lane, unsigned axis) {
           return warp.group.position[axis] * localSize(warp, lane, axis) + warp.localId(lane)[axis];
         }},
        {"local_size", localSize, 1},
        {"enqueued_local_size", localSize, 1},
        {"num_groups", [](const Warp& warp, unsigned, unsigned axis) -> Word { return warp.device.launch.grid[axis]; },
         1},
        {"global_size",
         [](const Warp& warp, unsigned lane, unsigned axis) {
           return warp.device.launch.grid[axis] * localSize(warp, lane, axis);
         },
         1},
        {"global_offset", [](const Warp&, unsigned, unsigned) -> Word { return 0; }},
        {"local_linear_id", [](const Warp& warp, unsigned lane, unsigned) -> Word { return warp.localIndex(lane); }},
        {"work_dim", [](const Warp& warp, unsigned, unsigned) -> Word { return dimensionsOf(warp.device.launch); }},
    };
    const Row* row = llvm::find_if(rows, [&](const Row& each) { return each.name == std::string_view(name); });
    if (row == std::end(rows) || lanes != 1) return false;
    decoder.step(decoder.out(op), op.operands().empty() ? decoder.constant(0) : argument(0)[0],
                 [row](Warp& warp, const Instruction& self) {
                   for (const unsigned lane : Lanes(warp.active)) {
                     const Word axis = warp[self.input(0)].bits()[lane];
                     warp[self.output()].bits()[lane] =
                         axis < 3 ? row->read(warp, lane, static_cast<unsigned>(axis)) : row->beyond;
                   }
                   spreadUndefined(warp, self);
                 });
    return true;
  }

  bool decodeAtomic() {
    using enum ll::AtomicBinOp;
    const std::pair<std::string_view, ll::AtomicBinOp> operations[] = {{"add", add},
                                                                       {"inc", add},
                                                                       {"sub", sub},
                                                                       {"dec", sub},
                                                                       {"xchg", xchg},
                                                                       {"cmpxchg", xchg},
                                                                       {"and", and_},
                                                                       {"or", or_},
                                                                       {"xor", xor_},
                                                                       {"min", isSigned ? min : umin},
                                                                       {"max", isSigned ? max : umax}};
    const auto* found =
        llvm::find_if(operations, [&](const auto& each) { return each.first == std::string_view(name); });
    if (found == std::end(operations) || lanes != 1 || !ll::isPointer(op.operandType(0))) return false;
    const unsigned width = decoder.laneBits(op.resultType());
    SmallVector<Reg, 3> operands = operandsOfLane(decoder, op, 0);
    if (operands.size() == 1) operands.push_back(decoder.constant(1));
    const auto [update, arithmetic] = Decoder::atomicUpdate(found->second, op.resultType(), width);
    decoder.atomic(decoder.out(op), operands[0], Regs(operands).drop_front(),
                   {decoder.spaceOf(op.operandType(0)), width / 8, width / 8, Atomicity::WithinDevice},
                   name == "cmpxchg" ? compareAndSwap : update, arithmetic);
    return true;
  }

  bool decodeVectorAccess() {
    const bool loads = name.starts_with("vload"), isHalf = name.contains("_half");
    const size_t pointer = loads ? 1 : 2;
    if (op.operands().size() != pointer + 1 || (name.contains("_rt") && !name.ends_with("_rte")) ||
        loads != (lanes != 0))
      return false;
    const Type given = loads ? op.resultType() : op.operandType(0);
    const Type stored = isHalf ? withElementType(op.context(), given, types::f16) : given;
    const uint32_t size = decoder.laneBits(stored) / 8, count = laneCount(stored);
    const Word stride = Word(size) * (count == 3 && name.contains("a_half") ? 4 : count);
    const Reg address = decoder.lanewise({argument(pointer)[0], argument(pointer - 1)[0]}, 64, Spread::Upwards,
                                         [stride](Word base, Word index, Word) { return base + index * stride; });
    const Access access{decoder.spaceOf(op.operandType(pointer)), size * count, size};
    const auto converted = [&](Regs regs, Opcode opcode, Type from, Type to) {
      SmallVector<Reg> results(regs);
      for (Reg& reg : results) reg = isHalf ? decoder.apply(opcode, from, reg, to) : reg;
      return results;
    };
    if (loads) {
      const Regs loaded = decoder.out(op);
      decoder.load(loaded, decoder.piecesOf(stored), address, access);
      decoder.define(op.result(), converted(loaded, ll::FPExt, stored, given));
    } else {
      decoder.storeTo(address, converted(argument(0), ll::FPTrunc, given, stored), decoder.piecesOf(stored), access);
    }
    return true;
  }

  void decodeConversion() {
    using llvm::RoundingMode;
    const Type from = operandType(), to = scalarType(op.resultType());
    const RoundingMode rounding = name.contains("_rtp")   ? RoundingMode::TowardPositive
                                  : name.contains("_rtn") ? RoundingMode::TowardNegative
                                  : name.contains("_rtz") || (!name.contains("_rte") && !isFloat(to))
                                      ? RoundingMode::TowardZero
                                      : RoundingMode::NearestTiesToEven;
    const auto convert = [from, to, rounding, fromSigned = isSigned, toSigned = !name.starts_with("u"),
                          saturates = name.contains("_sat")](const Word* in, Word* out) {
      const Integers source{in, bitWidth(from), fromSigned}, target{in, bitWidth(to), toSigned};
      if (!isFloat(from) && !isFloat(to)) {
        *out = static_cast<Word>(saturates ? target.saturate(source[0]) : source[0]);
        return;
      }
      bool ignored = false;
      APFloat value =
          isFloat(from) ? APFloat(floatSemantics(from), APInt(source.width, *in)) : APFloat(floatSemantics(to));
      if (!isFloat(from))
        value.convertFromAPInt(APInt(source.width, *in), fromSigned, rounding);
      else if (isFloat(to))
        value.convert(floatSemantics(to), rounding, &ignored);
      if (isFloat(to))
        *out = value.bitcastToAPInt().getZExtValue();
      else
        value.convertToInteger(*out, target.width, toSigned, rounding, &ignored); // It saturates, and makes a NaN 0.
    };
    defineLanes([&](unsigned lane) {
      const Reg result = decoder.temporary();
      decoder.compute(result, operandsOfLane(decoder, op, lane), bitWidth(to), convert);
      return result;
    });
  }

  /// True is 1 in a scalar, and all ones in a vector's lane.
  void widenTruth() {
    const Regs truths = decoder.in(op.result());
    if (lanes > 1)
      defineLanes([&](unsigned lane) { return decoder.apply(ll::SExt, types::i1, truths[lane], op.resultType()); });
  }
  Reg topBit(Reg value, Type type) {
    return decoder.apply(ll::LShr, type, {value, decoder.constant(decoder.laneBits(type) - 1)});
  }

  bool decodeRelation() {
    const auto* relation =
        llvm::find_if(relations, [&](const auto& each) { return each.first == std::string_view(name); });
    if (relation != std::end(relations)) {
      defineLanes([&](unsigned lane) {
        return decoder.apply(ll::FCmp, operandType(), operandsOfLane(decoder, op, lane), {},
                             static_cast<uint32_t>(relation->second));
      });
      widenTruth();
    } else if (name == "any" || name == "all") {
      Reg total = argument(0)[0];
      for (const Reg lane : argument(0).drop_front())
        total = decoder.apply(name == "any" ? ll::Or : ll::And, operandType(), {total, lane});
      decoder.define(op.result(), topBit(total, operandType()));
    } else if (name == "select") {
      defineLanes([&](unsigned lane) {
        const Reg condition = lanes > 1 ? topBit(argument(2)[lane], op.operandType(2)) : argument(2)[0];
        return decoder.select(condition, argument(1)[lane], argument(0)[lane]);
      });
    } else {
      return false;
    }
    return true;
  }

  bool decodeLanewise() {
    if (!name.consume_front("native_")) name.consume_front("half_");
    if (!decodeMathFunction(decoder, op, name)) {
      const IntegerFunction* row = llvm::find_if(
          integerFunctions, [&](const IntegerFunction& each) { return each.name == std::string_view(name); });
      if (row == std::end(integerFunctions) || row->operands != op.operands().size() || !ll::fitsInWord(operandType()))
        return false;
      defineLanes([&](unsigned lane) {
        const Reg result = decoder.temporary();
        decoder.compute(result, operandsOfLane(decoder, op, lane), decoder.laneBits(op.resultType()),
                        [row, width = bitWidth(operandType()), isSigned = isSigned](const Word* in, Word* out) {
                          *out = static_cast<Word>(row->compute({in, width, isSigned}));
                        });
        return result;
      });
    }
    if (name.starts_with("is") || name == "signbit") widenTruth();
    return true;
  }

  bool decodeShuffle() {
    if (name != "shuffle" && name != "shuffle2") return false;
    SmallVector<Reg> choices(argument(0));
    if (name == "shuffle2") llvm::append_range(choices, argument(1));
    defineLanes([&](unsigned lane) {
      Reg result = choices[0];
      for (size_t i = 1; i < choices.size(); ++i) {
        const auto isChosen = [i, count = choices.size()](Word index, Word, Word) { return Word(index % count == i); };
        result =
            decoder.select(decoder.lanewise(argument(op.operands().size() - 1)[lane], 1, Spread::Everywhere, isChosen),
                           choices[i], result);
      }
      return result;
    });
    return true;
  }

  bool decodeGeometry() {
    name.consume_front("fast_");
    if (!llvm::is_contained({"dot", "cross", "length", "distance", "normalize"}, name) || !isFloat(operandType()))
      return false;
    const size_t size = argument(0).size();
    if (size > 4 || argument(op.operands().size() - 1).size() != size) return false;
    SmallVector<Reg> inputs(argument(0));
    llvm::append_range(inputs, argument(op.operands().size() - 1));
    decoder.compute(decoder.out(op), inputs, bitWidth(operandType()),
                    [size, count = lanes, which = name, kind = floatKind(operandType())](const Word* in, Word* out) {
                      double a[4] = {}, b[4] = {}, product = 0, length = 0;
                      for (size_t i = 0; i < size; ++i) {
                        a[i] = ll::toDouble(kind, in[i]);
                        b[i] = ll::toDouble(kind, in[size + i]);
                        product += a[i] * b[i];
                        length = std::hypot(length, which == "distance" ? a[i] - b[i] : a[i]);
                      }
                      for (size_t i = 0; i < std::min(count, 4U); ++i) {
                        const double crossed =
                            i == 3 ? 0 : a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
                        out[i] = ll::fromDouble(kind, which == "dot"         ? product
                                                      : which == "cross"     ? crossed
                                                      : which != "normalize" ? length
                                                      : length == 0          ? a[i]
                                                                             : a[i] / length);
                      }
                    });
    return true;
  }

  Decoder& decoder;
  OpRef op;
  llvm::StringRef name;
  /// Whether its first parameter is, or points to, signed integers.
  bool isSigned;
  /// Of the result; 0 if it has none.
  unsigned lanes;
};

/// Skips the pointers, qualifiers and vectors of a mangled type, and looks at the letter that is left.
bool startsWithSignedType(llvm::StringRef types) {
  for (size_t length = 0;;) {
    if (types.consume_front("U") && !types.consumeInteger(10, length))
      types = types.substr(length);
    else if (types.consume_front("Dv"))
      types = types.split('_').second;
    else if (!types.consume_front("P") && !types.consume_front("V") && !types.consume_front("K"))
      break;
  }
  return !types.empty() && llvm::StringRef("acsilx").contains(types.front());
}

} // namespace

bool decodeOpenClCall(Decoder& decoder, OpRef op, std::string_view symbol) {
  llvm::StringRef rest = symbol;
  size_t length = 0;
  if (rest.starts_with("__ockl_get_")) return OpenClDecoder(decoder, op, rest.drop_front(7), false).decode();
  if (!rest.consume_front("_Z") || rest.consumeInteger(10, length) || length > rest.size()) return false;
  decoder.program.sites.back().name = rest.take_front(length);
  return OpenClDecoder(decoder, op, rest.take_front(length), startsWithSignedType(rest.drop_front(length))).decode();
}

} // namespace skerry::cpu
