// OpenCL C's work-item, integer, relational, geometric and conversion functions, and the way to the others.
#include "dialects/llvm/build.h"
#include "dialects/llvm/internal.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "run/cpu/opencl_decoder.h"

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
    {"nan", 1, [](Integers x) { return Wide(lowBits(x.width - 1)); }},
    {"signbit", 1, [](Integers x) { return Wide(x.in[0] >> (x.width - 1)); }},
};

constexpr std::pair<std::string_view, ll::FCmpPredicate> relations[] = {
    {"isequal", ll::FCmpPredicate::oeq},       {"isnotequal", ll::FCmpPredicate::une},
    {"isgreater", ll::FCmpPredicate::ogt},     {"isgreaterequal", ll::FCmpPredicate::oge},
    {"isless", ll::FCmpPredicate::olt},        {"islessequal", ll::FCmpPredicate::ole},
    {"islessgreater", ll::FCmpPredicate::one}, {"isordered", ll::FCmpPredicate::ord},
    {"isunordered", ll::FCmpPredicate::uno},
};

struct OpenClDecoder : OpenClCall {
  bool decode() {
    if (name == "barrier" || name == "work_group_barrier")
      decoder.barrier(true);
    else if (name.ends_with("_fence"))
      decoder.fence();
    else if (name.consume_front("get_"))
      return decodeId();
    else if (op.operands().empty())
      return false;
    else if (decodeOpenClMemory(*this) || decodeOpenClGroup(*this))
      return true;
    else if (lanes == 0)
      return name == "prefetch";
    else if (name.consume_front("convert_"))
      convert(decoder.out(op), scalarType(op.resultType()));
    else
      return decodeIntegerDot() || decodeRelation() || decodeLanewise() || decodeShuffle() || decodeGeometry();
    return true;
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
        {"global_linear_id",
         [](const Warp& warp, unsigned lane, unsigned) {
           Word index = 0;
           for (unsigned axis = 3; axis-- > 0;)
             index = (index * warp.device.launch.grid[axis] + warp.group.position[axis]) * localSize(warp, lane, axis) +
                     warp.localId(lane)[axis];
           return index;
         }},
        {"sub_group_local_id", [](const Warp&, unsigned lane, unsigned) -> Word { return lane; }},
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
                        [row, width = bitWidth(operandType()), isSigned = isSigned()](const Word* in, Word* out) {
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

  bool decodeIntegerDot() {
    const std::optional<ll::IntegerDot> dot = integerDot(op);
    if (!dot) return false;
    SmallVector<Reg> inputs;
    for (size_t i = 0; i < op.operands().size(); ++i) llvm::append_range(inputs, argument(i));
    decoder.compute(decoder.out(op), inputs, 32, [dot = *dot, words = argument(0).size()](const Word* in, Word* out) {
      const Integers total{in + 2 * words, 32, dot.isSigned[0] || dot.isSigned[1]};
      Wide sum = dot.accumulates ? total[0] : 0;
      for (unsigned i = 0; i < 4; ++i) {
        const auto factor = [&](size_t side) {
          const Word byte = words == 1 ? in[side] >> (8 * i) & 0xFF : in[4 * side + i];
          return Integers{&byte, 8, dot.isSigned[side]}[0];
        };
        sum += factor(0) * factor(1);
      }
      *out = static_cast<Word>(total.saturate(sum));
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
};

} // namespace

void OpenClCall::convert(Regs outputs, Type to) const {
  using llvm::RoundingMode;
  const Type from = operandType();
  const RoundingMode rounding = name.contains("_rtp")   ? RoundingMode::TowardPositive
                                : name.contains("_rtn") ? RoundingMode::TowardNegative
                                : name.contains("_rtz") || (!name.contains("_rte") && !isFloat(to))
                                    ? RoundingMode::TowardZero
                                    : RoundingMode::NearestTiesToEven;
  const auto convertLane = [from, to, rounding, fromSigned = isSigned(), toSigned = !name.starts_with("u"),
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
  if (outputs.size() != argument(0).size() || !ll::fitsInWord(from) || !ll::fitsInWord(to))
    fail(op, "does not have the types of this built-in function");
  for (const auto [output, input] : llvm::zip(outputs, argument(0)))
    decoder.compute(output, input, bitWidth(to), convertLane);
}

bool decodeOpenClCall(Decoder& decoder, OpRef op, std::string_view symbol) {
  const unsigned lanes = op.resultCount() == 1 ? laneCount(op.resultType()) : 0;
  if (symbol.starts_with("__ockl_get_")) return OpenClDecoder{{{symbol.substr(7)}, decoder, op, lanes}}.decode();
  const std::optional<ll::OpenClName> called = ll::OpenClName::parse(symbol);
  if (!called) return false;
  decoder.program.sites.back().name = called->name;
  return OpenClDecoder{{*called, decoder, op, lanes}}.decode();
}

} // namespace skerry::cpu
