#include "dialects/llvm/arithmetic_table.h"
#include "dialects/llvm/types.h"

namespace skerry::ll {
namespace {

/// Reads the flags and attributes that bear on the result.
void readDetails(ScalarOp& scalar, OpRef op) {
  const auto overflow = Overflow(op.number(Common::Overflow));
  const auto fastMath = FastMath(op.number(Common::FastMath));
  scalar.noSignedWrap = (overflow & Overflow::nsw) != Overflow::none;
  scalar.noUnsignedWrap = (overflow & Overflow::nuw) != Overflow::none;
  scalar.noNans = (fastMath & FastMath::nnan) != FastMath::none;
  scalar.noInfinities = (fastMath & FastMath::ninf) != FastMath::none;
  scalar.exact = op.number(Common::Exact) != 0;
  scalar.disjoint = op.number(Common::Disjoint) != 0;
  scalar.nonNegative = op.number(Common::NonNegative) != 0;
  switch (op.opcode()) {
  case ICmp: scalar.detail = static_cast<uint32_t>(ICmpOp(op).predicate()); break;
  case FCmp: scalar.detail = static_cast<uint32_t>(FCmpOp(op).predicate()); break;
  case IntrIsFpclass: scalar.detail = static_cast<uint32_t>(IntrIsFpclassOp(op).bit()); break;
  case IntrCtlz: scalar.detail = IntrCtlzOp(op).isZeroPoison() ? 1 : 0; break;
  case IntrCttz: scalar.detail = IntrCttzOp(op).isZeroPoison() ? 1 : 0; break;
  case IntrAbs: scalar.detail = IntrAbsOp(op).isIntMinPoison() ? 1 : 0; break;
  case IntrLdexp:
  case IntrPowi: scalar.detail = bitWidth(scalarType(op.operandType(1))); break;
  default: break;
  }
}

Type valueType(OpRef op) {
  const Type type = op.resultType();
  return scalarType(type.is(Struct) ? memberType(type, 0) : type);
}

using Checked = APInt (APInt::*)(const APInt&, bool&) const;

WideOutcome wrapping(const ScalarOp& op, ArrayRef<APInt> x, Checked asSigned, Checked asUnsigned) {
  bool wrapsSigned = false, wrapsUnsigned = false;
  (void)(x[0].*asSigned)(x[1], wrapsSigned);
  const APInt bits = (x[0].*asUnsigned)(x[1], wrapsUnsigned);
  return {bits, (op.noSignedWrap && wrapsSigned) || (op.noUnsignedWrap && wrapsUnsigned)};
}

WideOutcome reporting(ArrayRef<APInt> x, Checked operation) {
  WideOutcome outcome;
  outcome.bits = (x[0].*operation)(x[1], outcome.overflowed);
  return outcome;
}

WideOutcome divide(const ScalarOp& op, ArrayRef<APInt> x, bool isSigned, bool isRemainder) {
  if (x[1].isZero() || (isSigned && x[0].isMinSignedValue() && x[1].isAllOnes()))
    return {.bits = x[0], .undefined = true};
  const APInt quotient = isSigned ? x[0].sdiv(x[1]) : x[0].udiv(x[1]), remainder = x[0] - quotient * x[1];
  return {isRemainder ? remainder : quotient, op.exact && !remainder.isZero()};
}

WideOutcome shift(Opcode opcode, const ScalarOp& op, ArrayRef<APInt> x) {
  if (x[1].uge(x[0].getBitWidth())) return {x[0], true};
  if (opcode == Shl) return wrapping(op, x, &APInt::sshl_ov, &APInt::ushl_ov);
  return {opcode == LShr ? x[0].lshr(x[1]) : x[0].ashr(x[1]), op.exact && x[1].ugt(x[0].countr_zero())};
}

bool compare(ICmpPredicate predicate, const APInt& a, const APInt& b) {
  if (a == b) return holds(predicate, std::strong_ordering::equal);
  return holds(predicate, (isSigned(predicate) ? a.slt(b) : a.ult(b)) ? std::strong_ordering::less
                                                                      : std::strong_ordering::greater);
}

WideOutcome threeWay(ICmpPredicate less, ArrayRef<APInt> x, unsigned width) {
  return {compare(less, x[0], x[1]) ? APInt::getAllOnes(width) : APInt(width, x[0] != x[1] ? 1 : 0)};
}

const meaning::Row* findMeaning(Opcode opcode) {
  return llvm::find_if(meanings, [&](const meaning::Row& row) { return row.opcode == opcode; });
}

} // namespace

ScalarOp ScalarOp::ofIntegers(Opcode opcode, unsigned width) {
  return {.row = static_cast<unsigned>(findMeaning(opcode) - meanings), .width = width, .resultWidth = width};
}

std::optional<ScalarOp> ScalarOp::of(OpRef op, unsigned pointerWidth) {
  const meaning::Row* row = findMeaning(op.opcode());
  if (row == std::end(meanings)) return std::nullopt;
  const auto describe = [&](Type type, unsigned& width, FloatKind& kind) {
    width = isPointer(type) ? pointerWidth : fitsInWord(type) ? bitWidth(type) : 0;
    if (isFloat(type)) kind = floatKind(type);
    return width != 0;
  };
  ScalarOp scalar{.row = static_cast<unsigned>(row - meanings)};
  if (!describe(scalarType(op.operandType(0)), scalar.width, scalar.kind) ||
      !describe(valueType(op), scalar.resultWidth, scalar.resultKind))
    return std::nullopt;
  if ((op.is(IntrLdexp) || op.is(IntrPowi)) && !fitsInWord(scalarType(op.operandType(1)))) return std::nullopt;
  readDetails(scalar, op);
  return scalar;
}

Outcome evaluate(const ScalarOp& op, Operands operands) { return meanings[op.row].apply(op, operands); }

bool isCorrectlyRounded(const ScalarOp& op) { return meanings[op.row].isCorrectlyRounded; }

std::optional<WideOutcome> evaluateWide(OpRef source, ArrayRef<APInt> x) {
  if (!isInteger(valueType(source))) return std::nullopt;
  const unsigned width = bitWidth(valueType(source));
  ScalarOp op;
  readDetails(op, source);
  switch (source.opcode()) {
  case Add: return wrapping(op, x, &APInt::sadd_ov, &APInt::uadd_ov);
  case Sub: return wrapping(op, x, &APInt::ssub_ov, &APInt::usub_ov);
  case Mul: return wrapping(op, x, &APInt::smul_ov, &APInt::umul_ov);
  case Shl:
  case LShr:
  case AShr: return shift(source.opcode(), op, x);
  case And: return WideOutcome{x[0] & x[1]};
  case Or: return WideOutcome{x[0] | x[1], op.disjoint && x[0].intersects(x[1])};
  case Xor: return WideOutcome{x[0] ^ x[1]};
  case UDiv: return divide(op, x, false, false);
  case SDiv: return divide(op, x, true, false);
  case URem: return divide(op, x, false, true);
  case SRem: return divide(op, x, true, true);
  case ICmp: return WideOutcome{APInt(1, compare(ICmpPredicate(op.detail), x[0], x[1]) ? 1 : 0)};
  case Trunc:
    return WideOutcome{x[0].trunc(width),
                       (op.noSignedWrap && !x[0].isSignedIntN(width)) || (op.noUnsignedWrap && !x[0].isIntN(width))};
  case ZExt: return WideOutcome{x[0].zext(width), op.nonNegative && x[0].isNegative()};
  case SExt: return WideOutcome{x[0].sext(width)};
  case IntrSmin: return WideOutcome{llvm::APIntOps::smin(x[0], x[1])};
  case IntrSmax: return WideOutcome{llvm::APIntOps::smax(x[0], x[1])};
  case IntrUmin: return WideOutcome{llvm::APIntOps::umin(x[0], x[1])};
  case IntrUmax: return WideOutcome{llvm::APIntOps::umax(x[0], x[1])};
  case IntrAbs: return WideOutcome{x[0].abs(), op.detail != 0 && x[0].isMinSignedValue()};
  case IntrCtpop: return WideOutcome{APInt(width, x[0].popcount())};
  case IntrCtlz: return WideOutcome{APInt(width, x[0].countl_zero()), op.detail != 0 && x[0].isZero()};
  case IntrCttz: return WideOutcome{APInt(width, x[0].countr_zero()), op.detail != 0 && x[0].isZero()};
  case IntrBitreverse: return WideOutcome{x[0].reverseBits()};
  case IntrBswap: return WideOutcome{x[0].byteSwap()};
  case IntrFshl: return WideOutcome{llvm::APIntOps::fshl(x[0], x[1], x[2])};
  case IntrFshr: return WideOutcome{llvm::APIntOps::fshr(x[0], x[1], x[2])};
  case IntrSaddSat: return WideOutcome{x[0].sadd_sat(x[1])};
  case IntrUaddSat: return WideOutcome{x[0].uadd_sat(x[1])};
  case IntrSsubSat: return WideOutcome{x[0].ssub_sat(x[1])};
  case IntrUsubSat: return WideOutcome{x[0].usub_sat(x[1])};
  case IntrSshlSat: return WideOutcome{x[0].sshl_sat(x[1]), x[1].uge(width)};
  case IntrUshlSat: return WideOutcome{x[0].ushl_sat(x[1]), x[1].uge(width)};
  case IntrScmp: return threeWay(ICmpPredicate::slt, x, width);
  case IntrUcmp: return threeWay(ICmpPredicate::ult, x, width);
  case IntrSaddWithOverflow: return reporting(x, &APInt::sadd_ov);
  case IntrUaddWithOverflow: return reporting(x, &APInt::uadd_ov);
  case IntrSsubWithOverflow: return reporting(x, &APInt::ssub_ov);
  case IntrUsubWithOverflow: return reporting(x, &APInt::usub_ov);
  case IntrSmulWithOverflow: return reporting(x, &APInt::smul_ov);
  case IntrUmulWithOverflow: return reporting(x, &APInt::umul_ov);
  default: return std::nullopt;
  }
}

ICmpPredicate inverse(ICmpPredicate predicate) {
  using enum ICmpPredicate;
  constexpr ICmpPredicate inverses[] = {ne, eq, sge, sgt, sle, slt, uge, ugt, ule, ult};
  return inverses[static_cast<unsigned>(predicate)];
}

FCmpPredicate inverse(FCmpPredicate predicate) {
  using enum FCmpPredicate;
  constexpr FCmpPredicate inverses[] = {always, une, ule, ult, uge, ugt, ueq, uno,
                                        one,    ole, olt, oge, ogt, oeq, ord, never};
  return inverses[static_cast<unsigned>(predicate)];
}

ICmpPredicate swapped(ICmpPredicate predicate) {
  using enum ICmpPredicate;
  constexpr ICmpPredicate mirrors[] = {eq, ne, sgt, sge, slt, sle, ugt, uge, ult, ule};
  return mirrors[static_cast<unsigned>(predicate)];
}

} // namespace skerry::ll
