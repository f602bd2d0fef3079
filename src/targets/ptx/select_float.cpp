// Floating-point arithmetic, comparison and conversion. Every result is correctly rounded unless its op's flags allow
// less: `.rn` is what keeps ptxas from fusing a multiply and an add.
#include "dialects/llvm/intrinsics.ops.h"
#include "targets/ptx/select.h"

namespace skerry::ptx {
namespace {

using ll::FastMath;

bool isBfloat(Type type) { return scalarType(type) == types::bf16; }
bool isHalf(Type type) { return bitWidth(scalarType(type)) == 16; }

/// There are no literals of 16 bits.
Operand source(Emitter& out, Value value) {
  const Operand operand = out.values[value];
  return operand.isLiteral() && isHalf(out.body.type(value)) ? out.inRegister(operand) : operand.asFloat();
}

std::string_view flushFor(Emitter& out, Type type) { return type == types::f32 ? out.flushToZero : ""; }

void writeWithOperands(Emitter& out, OpRef op, std::string_view name, std::string_view modifier = {}) {
  const Type type = op.operandType(0);
  SmallVector<Operand, 4> operands{out.values[op.result()]};
  for (const Value operand : op.operands()) operands.push_back(source(out, operand));
  out.write({name, flushFor(out, type), modifier, floatTypeName(type)}, operands);
}

/// sm_80 has only fma for bf16. Adding -0 to a product changes nothing, not even its sign.
void writeBfloatAsFma(Emitter& out, OpRef op) {
  const Operand result = out.values[op.result()], a = source(out, op.operand(0)), b = source(out, op.operand(1));
  const int64_t bits = op.is(ll::FMul) ? 0x8000 : op.is(ll::FAdd) ? 0x3F80 : 0xBF80;
  const Operand constant =
      out.inRegister(Operand::literal(result.bank == Bank::B32 ? bits * 0x10001 : bits, result.bank));
  const std::string_view type = floatTypeName(op.resultType());
  if (op.is(ll::FMul))
    out.write({"fma.rn", type}, {result, a, b, constant});
  else
    out.write({"fma.rn", type}, {result, b, constant, a});
}

bool mayFuse(Emitter& out, OpRef op) { return out.target.options.contractEverywhere || allows(op, FastMath::contract); }

/// ptxas would fuse the two itself, but only after it has measured a loop to decide on unrolling it.
bool selectFused(Emitter& out, OpRef add) {
  for (unsigned i = 0; i < 2; ++i) {
    const OpRef product = out.body.definition(add.operand(i));
    if (!product.is(ll::FMul) || product.block() != add.block() || !out.values.hasOneUse(product.result()) ||
        !mayFuse(out, product))
      continue;
    const Operand a = source(out, product.operand(0)), b = source(out, product.operand(1));
    const Operand addend = source(out, add.operand(1 - i));
    const Type type = add.resultType();
    out.write({"fma.rn", flushFor(out, type), floatTypeName(type)}, {out.values[add.result()], a, b, addend});
    return true;
  }
  return false;
}

void selectArithmetic(Emitter& out, OpRef op, std::string_view rounded) {
  if (isBfloat(op.resultType()) && !out.target.isAtLeast(Chip::sm_90)) return writeBfloatAsFma(out, op);
  if (!mayFuse(out, op)) return writeWithOperands(out, op, rounded);
  if (!op.is(ll::FAdd) || !selectFused(out, op)) writeWithOperands(out, op, rounded.substr(0, 3));
}

void selectDivision(Emitter& out, OpRef op) {
  const Type type = op.resultType();
  const bool isApproximate = type == types::f32 && allows(op, FastMath::afn);
  const Operand dividend = out.values[op.operand(0)];
  if (!dividend.isLiteral() || dividend.value != (type == types::f32 ? 0x3F800000 : 0x3FF0000000000000))
    return writeWithOperands(out, op, isApproximate ? "div.approx" : "div.rn");
  const OpRef root = out.body.definition(op.operand(1));
  const bool isReciprocalRoot = isApproximate && root.is(ll::IntrSqrt) && allows(root, FastMath::afn);
  out.write(
      {isReciprocalRoot ? "rsqrt" : "rcp", isApproximate ? ".approx" : ".rn", flushFor(out, type), floatTypeName(type)},
      {out.values[op.result()], source(out, isReciprocalRoot ? root.operand(0) : op.operand(1))});
}

void selectCompare(Emitter& out, OpRef op) {
  static constexpr std::string_view names[] = {"",         "setp.eq",  "setp.gt",  "setp.ge",  "setp.lt",  "setp.le",
                                               "setp.ne",  "setp.num", "setp.equ", "setp.gtu", "setp.geu", "setp.ltu",
                                               "setp.leu", "setp.neu", "setp.nan", ""};
  const ll::FCmpPredicate predicate = ll::FCmpOp(op).predicate();
  const std::string_view name = names[static_cast<size_t>(predicate)];
  if (name.empty())
    return out.move(out.values[op.result()], Operand::literal(predicate == ll::FCmpPredicate::always ? -1 : 0));
  writeWithOperands(out, op, name);
}

/// Whether the result has an operand's bits, or all of them but the sign.
bool passesBitsOn(OpRef op) {
  return op.is(ll::Select) || op.is(ll::FNeg) || op.is(ll::IntrFabs) || op.is(ll::Freeze) ||
         op.is(ll::ExtractElement) || op.is(ll::InsertElement);
}

/// Whether one NaN is as good as another to the op.
bool takesOnlyNumbers(OpRef op) {
  if (const auto call = op.as<ll::CallIntrinsicOp>()) {
    const llvm::StringRef name = call.intrin().bytes();
    return op.resultType() && isFloat(op.resultType()) && nvvm::isPureIntrinsic(name) && !name.contains(".move.");
  }
  const Family family = familyOf(op.opcode());
  return (family == Family::Float && !op.is(ll::IntrCopysign)) || family == Family::FloatCast;
}

IdMap<Value, bool> findValuesSeenAsBits(Body& body, const Cfg& cfg) {
  IdMap<Value, bool> isSeen(body.nodeCount());
  for (const Block block : llvm::reverse(cfg.order())) {
    const OpRef branch = body.terminator(block);
    for (const Successor& edge : branch.successors())
      for (const auto [passed, argument] : llvm::zip(branch.argumentsOf(edge), body.arguments(edge.block)))
        isSeen[passed] |= isSeen[argument] || cfg.position(edge.block) <= cfg.position(block);
    for (const Op id : llvm::reverse(body.ops(block))) {
      const OpRef op = body[id];
      if (passesBitsOn(op) ? isSeen[op.result()] : !takesOnlyNumbers(op))
        for (const Value operand : op.ordinaryOperands()) isSeen[operand] = true;
    }
  }
  return isSeen;
}

/// `neg` and `abs` cost nothing before arithmetic, but they give any NaN for a NaN, where only its sign may change.
void selectSignChange(Emitter& out, OpRef op) {
  const bool negates = op.is(ll::FNeg);
  if (!out.seenAsBits) out.seenAsBits = findValuesSeenAsBits(out.body, out.cfg);
  if (allows(op, FastMath::nnan) || !(*out.seenAsBits)[op.result()])
    return writeWithOperands(out, op, negates ? "neg" : "abs");
  const Operand result = out.values[op.result()];
  const APInt signs = APInt::getSplat(bitsOf(result.bank), APInt::getSignMask(bitWidth(scalarType(op.resultType()))));
  out.write({negates ? "xor" : "and", rawType(result.bank)},
            {result, out.values[op.operand(0)], Operand::literal((negates ? signs : ~signs).getSExtValue())});
}

void roundToIntegral(Emitter& out, OpRef op, std::string_view name) {
  writeWithOperands(out, op, name, floatTypeName(op.resultType()));
}

/// A register or literal, and the PTX type that it has.
struct Number {
  Operand operand;
  std::string_view type;
};

Number integerNumber(Operand operand, bool isSigned) {
  static constexpr std::string_view names[][2] = {{".u16", ".s16"}, {".u32", ".s32"}, {".u64", ".s64"}};
  return {operand, names[static_cast<unsigned>(operand.bank) - 1][isSigned]};
}

void widenBfloat(Emitter& out, Operand result, Operand bits) {
  out.write({"shl.b32"}, {result, out.converted(Bank::B32, bits, 16), Operand::literal(16)});
}

/// Towards zero, with the last bit set if that was inexact. Rounding this to bf16 is as good as rounding once.
Operand roundToOdd(Emitter& out, Number number) {
  const bool isFloat = number.type[1] == 'f';
  const Operand truncated = out.compute(Bank::B32, {"cvt.rz.f32", number.type}, {number.operand});
  const Operand back =
      out.compute(number.operand.bank, {isFloat ? "cvt" : "cvt.rzi", number.type, ".f32"}, {truncated});
  const Operand isInexact = out.compute(Bank::Pred, {"setp.ne", number.type}, {back, number.operand});
  return out.compute(Bank::B32, {"or.b32"}, {truncated, out.converted(Bank::B32, isInexact, 1)});
}

void roundToBfloat(Emitter& out, Operand result, Operand single) {
  if (out.target.isAtLeast(Chip::sm_80)) return out.write({"cvt.rn.bf16.f32"}, {result, single});
  const Operand lastBit = out.compute(Bank::B32, {"bfe.u32"}, {single, Operand::literal(16), Operand::literal(1)});
  const Operand biased = out.compute(Bank::B32, {"add.s32"}, {single, Operand::literal(0x7FFF)});
  const Operand rounded = out.compute(Bank::B32, {"add.s32"}, {biased, lastBit});
  const Operand isNan = out.compute(Bank::Pred, {"setp.nan.f32"}, {single, single});
  const Operand chosen = out.compute(Bank::B32, {"selp.b32"}, {Operand::literal(INT32_MAX), rounded, isNan});
  out.convert(result, out.compute(Bank::B32, {"shr.u32"}, {chosen, Operand::literal(16)}), 32);
}

} // namespace

std::string_view floatTypeName(Type type) {
  if (isVector(type)) return isBfloat(type) ? ".bf16x2" : ".f16x2";
  return type == types::f32 ? ".f32" : type == types::f64 ? ".f64" : type == types::f16 ? ".f16" : ".bf16";
}

std::string_view roundingName(OpRef op) {
  if (op.def().field(Common::RoundingMode) < 0) return ".rn";
  switch (static_cast<ll::RoundingMode>(op.number(Common::RoundingMode))) {
  case ll::RoundingMode::towardzero: return ".rz";
  case ll::RoundingMode::upward: return ".rp";
  case ll::RoundingMode::downward: return ".rm";
  default: return ".rn";
  }
}

void selectFloat(Emitter& out, OpRef op) {
  switch (op.opcode()) {
  case ll::FAdd: return selectArithmetic(out, op, "add.rn");
  case ll::FSub: return selectArithmetic(out, op, "sub.rn");
  case ll::FMul: return selectArithmetic(out, op, "mul.rn");
  case ll::FDiv: return selectDivision(out, op);
  case ll::FCmp: return selectCompare(out, op);
  case ll::FNeg:
  case ll::IntrFabs: return selectSignChange(out, op);
  case ll::IntrFma:
  case ll::IntrFmuladd: return writeWithOperands(out, op, "fma.rn");
  case ll::IntrSqrt:
    return writeWithOperands(out, op,
                             op.resultType() == types::f32 && allows(op, FastMath::afn) ? "sqrt.approx" : "sqrt.rn");
  case ll::IntrMinnum: return writeWithOperands(out, op, "min");
  case ll::IntrMaxnum: return writeWithOperands(out, op, "max");
  case ll::IntrMinimum: return writeWithOperands(out, op, "min", ".NaN");
  case ll::IntrMaximum: return writeWithOperands(out, op, "max", ".NaN");
  case ll::IntrFloor: return roundToIntegral(out, op, "cvt.rmi");
  case ll::IntrCeil: return roundToIntegral(out, op, "cvt.rpi");
  case ll::IntrTrunc: return roundToIntegral(out, op, "cvt.rzi");
  case ll::IntrExp2: return writeWithOperands(out, op, "ex2.approx");
  case ll::IntrLog2: return writeWithOperands(out, op, "lg2.approx");
  case ll::IntrSin: return writeWithOperands(out, op, "sin.approx");
  case ll::IntrCos: return writeWithOperands(out, op, "cos.approx");
  case ll::IntrTanh:
    out.require(op, since(Chip::sm_75, 70));
    return out.write({"tanh.approx.f32"}, {out.values[op.result()], source(out, op.operand(0))});
  case ll::IntrCopysign:
    return out.write({"copysign", floatTypeName(op.resultType())},
                     {out.values[op.result()], source(out, op.operand(1)), source(out, op.operand(0))});
  default: return roundToIntegral(out, op, "cvt.rni");
  }
}

void selectFloatCast(Emitter& out, OpRef op) {
  Type from = op.operandType(0);
  const Type to = op.resultType();
  const Operand result = out.values[op.result()], given = out.inRegister(op.operand(0));
  Number number = isInteger(from) ? integerNumber(given, op.is(ll::SIToFP) || op.is(ll::IntrConstrainedSitofp))
                                  : Number{given, floatTypeName(from)};
  if (from == types::bf16) {
    number = {to == types::f32 ? result : out.values.newRegister(Bank::B32), ".f32"};
    widenBfloat(out, number.operand, given);
    from = types::f32;
  }
  if (from == to) return;
  const std::string_view flush = from == types::f32 || (to == types::f32 && isFloat(from)) ? out.flushToZero : "";
  if (isInteger(to))
    return out.write({"cvt.rzi", flush, integerNumber(result, op.is(ll::FPToSI)).type, number.type},
                     {result, number.operand});
  if (to == types::bf16 && (from == types::f32 || !out.target.isAtLeast(Chip::sm_90)))
    return roundToBfloat(out, result, from == types::f32 ? number.operand : roundToOdd(out, number));
  out.write({"cvt", op.is(ll::FPExt) ? "" : roundingName(op), flush, floatTypeName(to), number.type},
            {result, number.operand});
}

} // namespace skerry::ptx
