// Integer ops in terms of simpler ones, and narrow ones in terms of wider ones.
#include "dialects/llvm/internal.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "passes/legalize/steps.h"

#include <llvm/Support/DivisionByConstantInfo.h>

namespace skerry::legal {
namespace {

using ll::ICmpPredicate;

/// How an op's integer operands must be extended for it to give the same low bits at a greater width.
enum class Extension : uint8_t { None, Any, Zero, Sign };

Extension extensionFor(OpRef op) {
  switch (op.opcode()) {
  case ll::Add:
  case ll::Sub:
  case ll::Mul: return Extension::Any;
  case ll::Shl:
  case ll::LShr:
  case ll::UDiv:
  case ll::URem:
  case ll::UIToFP:
  case ll::FPToUI:
  case ll::IntrUmin:
  case ll::IntrUmax:
  case ll::IntrCtpop:
  case ll::IntrCtlz:
  case ll::IntrCttz:
  case ll::IntrBitreverse:
  case ll::IntrBswap: return Extension::Zero;
  case ll::AShr:
  case ll::SDiv:
  case ll::SRem:
  case ll::SIToFP:
  case ll::FPToSI:
  case ll::IntrSmin:
  case ll::IntrSmax:
  case ll::IntrAbs: return Extension::Sign;
  case ll::ICmp: {
    const ICmpPredicate predicate = ll::ICmpOp(op).predicate();
    return predicate >= ICmpPredicate::slt && predicate <= ICmpPredicate::sge ? Extension::Sign : Extension::Zero;
  }
  default: return Extension::None;
  }
}

Type computedType(OpRef op) { return op.is(ll::FPToSI) || op.is(ll::FPToUI) ? op.resultType() : op.operandType(0); }

/// An op that counts or moves bits, done on `x` zero-extended to `width`.
Term bitOpAtWidth(Opcode opcode, Term x, unsigned width) {
  const Term wide = x.resize(width);
  const int64_t extra = width - x.width();
  switch (opcode) {
  case ll::IntrCtlz: return (countLeadingZeros(wide) - extra).resize(x.width());
  case ll::IntrCttz:
    return countTrailingZeros(wide | wide.constant(APInt::getOneBitSet(width, x.width()))).resize(x.width());
  case ll::IntrCtpop: return wide.apply(opcode).resize(x.width());
  default: return (wide.apply(opcode) >> extra).resize(x.width());
  }
}

Term bitOpByHalves(Opcode opcode, Term x) {
  const unsigned width = x.width(), half = width / 2;
  const Term low = x.resize(half), high = (x >> half).resize(half);
  const auto countFrom = [&](Term first, Term second, Term (*count)(Term)) {
    const Term near = count(first), far = count(second) + half;
    return first.equals(0).select(far, near).resize(width);
  };
  switch (opcode) {
  case ll::IntrCtlz: return countFrom(high, low, countLeadingZeros);
  case ll::IntrCttz: return countFrom(low, high, countTrailingZeros);
  default:
    const Term first = high.apply(opcode), second = low.apply(opcode);
    return opcode == ll::IntrCtpop ? (first + second).resize(width) : gatherBits({first, second}, 0, width);
  }
}

/// Ones in the lower `size` bits of each group of twice that many.
Term lowerHalves(Term x, unsigned size) {
  return x.constant(APInt::getSplat(x.width(), APInt::getLowBitsSet(2 * size, size)));
}

/// With shifts and masks alone. The width is a power of two.
Term bitOpByMasks(Opcode opcode, Term x) {
  if (opcode == ll::IntrCttz) return ((x - 1) & ~x).apply(ll::IntrCtpop);
  for (unsigned size = opcode == ll::IntrBswap ? 8 : 1; size < x.width(); size *= 2) {
    if (opcode == ll::IntrCtlz) {
      x = x | x >> size;
      continue;
    }
    const Term mask = lowerHalves(x, size), low = x & mask, high = x >> size & mask;
    x = opcode == ll::IntrCtpop ? low + high : low << size | high;
  }
  return opcode == ll::IntrCtlz ? (~x).apply(ll::IntrCtpop) : x;
}

Term expandBitOp(Opcode opcode, Term x) {
  if (x.width() < 32 || !llvm::isPowerOf2_32(x.width()))
    return bitOpAtWidth(opcode, x, std::max(32U, llvm::bit_ceil(x.width())));
  return x.width() > 32 ? bitOpByHalves(opcode, x) : bitOpByMasks(opcode, x);
}

Term multiplyHigh(Term a, Term b, bool isSigned, const Legality& target) {
  const unsigned width = a.width();
  if (2 * width > target.wordBits && width <= target.wordBits && target.computesIn(width))
    return a.apply(isSigned ? ll::SMulH : ll::UMulH, {b});
  const Term wide = a.resize(2 * width, isSigned);
  return (wide * b.resize(2 * width, isSigned) >> width).resize(width);
}

/// For a target that lacks the instruction at its word's width.
Term multiplyHighByHalves(Term a, Term b, bool isSigned) {
  if (isSigned) {
    const Term high = a.apply(ll::UMulH, {b}), corrected = high - (a.signFill() & b);
    return corrected - (b.signFill() & a);
  }
  const unsigned half = a.width() / 2;
  const Term mask = lowerHalves(a, half), aLow = a & mask, aHigh = a >> half, bLow = b & mask, bHigh = b >> half;
  const Term carried = aLow * bLow >> half, first = carried + aHigh * bLow;
  const Term kept = first & mask, second = kept + aLow * bHigh, top = aHigh * bHigh + (first >> half);
  return top + (second >> half);
}

/// The wrapped result, and whether it differs from the true one.
std::pair<Term, Term> withOverflow(Opcode opcode, Term a, Term b, const Legality& target) {
  const bool isProduct = opcode == ll::IntrUmulWithOverflow || opcode == ll::IntrSmulWithOverflow;
  const bool isSum = opcode == ll::IntrUaddWithOverflow || opcode == ll::IntrSaddWithOverflow;
  const Term result = isProduct ? a * b : isSum ? a + b : a - b;
  switch (opcode) {
  case ll::IntrUaddWithOverflow: return {result, result.isBelow(a)};
  case ll::IntrUsubWithOverflow: return {result, a.isBelow(b)};
  case ll::IntrUmulWithOverflow: return {result, multiplyHigh(a, b, false, target).differsFrom(0)};
  case ll::IntrSmulWithOverflow: return {result, multiplyHigh(a, b, true, target).differsFrom(result.signFill())};
  default:
    const Term changedSign = result ^ a;
    return {result, (changedSign & (isSum ? result ^ b : a ^ b)).isNegative()};
  }
}

Term saturating(Opcode opcode, Term a, Term b, const Legality& target) {
  if (opcode == ll::IntrUaddSat) return a + b.apply(ll::IntrUmin, {~a});
  if (opcode == ll::IntrUsubSat) return a.apply(ll::IntrUmax, {b}) - b;
  if (opcode == ll::IntrUshlSat) {
    const Term shifted = a << b, greatest = a.constant(-1);
    return (shifted >> b).equals(a).select(shifted, greatest);
  }
  // A signed result overflows away from zero, on the side of `a`.
  const Term fill = a.signFill(), limit = fill ^ a.constant(APInt::getSignedMaxValue(a.width()));
  if (opcode == ll::IntrSshlSat) {
    const Term shifted = a << b;
    return shifted.shiftRightSigned(b).equals(a).select(shifted, limit);
  }
  const Opcode checked = opcode == ll::IntrSaddSat ? ll::IntrSaddWithOverflow : ll::IntrSsubWithOverflow;
  const auto [result, overflows] = withOverflow(checked, a, b, target);
  return overflows.select(limit, result);
}

Term funnelShift(bool isLeft, Term high, Term low, Term distance) {
  const unsigned width = high.width();
  if (width == 1) return isLeft ? high : low;
  if (const std::optional<APInt> known = ll::constantBits(high.builder().body, distance.value)) {
    const auto amount = static_cast<int64_t>(known->urem(width));
    if (amount == 0) return isLeft ? high : low;
    const Term upper = high << (isLeft ? amount : width - amount);
    return upper | low >> (isLeft ? width - amount : amount);
  }
  const Term amount =
      llvm::isPowerOf2_32(width) ? distance & (width - 1) : distance.apply(ll::URem, {distance.constant(width)});
  const Term remaining = amount.constant(width - 1) - amount;
  const Term upper = isLeft ? high << amount : high << 1 << remaining;
  return upper | (isLeft ? low >> 1 >> remaining : low >> amount);
}

/// Long division, a bit at a time. Gives the quotient and the remainder.
std::pair<Term, Term> divideInLoop(Term dividend, Term divisor) {
  Builder& builder = dividend.builder();
  const int64_t width = dividend.width();
  const Term zeros = countLeadingZeros(dividend | 1), significant = integer(builder, 32, width) - zeros.resize(32);
  const Terms last =
      repeat(builder, Unrolling::Pointless, {dividend << zeros, dividend.constant(0), significant}, [&](auto state) {
        Term &quotient = state[0], &remainder = state[1], &steps = state[2];
        const Term carriesOut = remainder.isNegative(), doubled = remainder << 1;
        const Term grown = doubled | quotient >> (width - 1),
                   fits = carriesOut | grown.compare(ICmpPredicate::uge, divisor);
        remainder = fits.select(grown - divisor, grown);
        quotient = quotient << 1;
        quotient = quotient | fits.resize(width);
        steps = steps - 1;
        return steps.differsFrom(0);
      });
  return {last[0], last[1]};
}

Term divideUnsigned(Term x, const APInt& divisor) {
  if (divisor.isPowerOf2()) return x >> divisor.logBase2();
  const auto magic = llvm::UnsignedDivisionByConstantInfo::get(divisor);
  const Term shifted = x >> magic.PreShift, high = shifted.apply(ll::UMulH, {x.constant(magic.Magic)});
  return (magic.IsAdd ? ((x - high) >> 1) + high : high) >> magic.PostShift;
}

Term divideSigned(Term x, const APInt& divisor) {
  if (const APInt magnitude = divisor.abs(); magnitude.isPowerOf2()) {
    const unsigned shift = magnitude.logBase2();
    const Term quotient = shift == 0 ? x : (x + (x.signFill() >> (x.width() - shift))).shiftRightSigned(shift);
    return divisor.isNegative() ? -quotient : quotient;
  }
  const auto magic = llvm::SignedDivisionByConstantInfo::get(divisor);
  Term quotient = x.apply(ll::SMulH, {x.constant(magic.Magic)});
  if (divisor.isNegative() != magic.Magic.isNegative()) quotient = divisor.isNegative() ? quotient - x : quotient + x;
  const Term floor = quotient.shiftRightSigned(magic.ShiftAmount);
  return floor + (quotient >> (x.width() - 1));
}

/// By a multiplication, after Granlund and Montgomery.
Term divideByConstant(Opcode opcode, Term x, Term divisor, const APInt& bits) {
  if (opcode == ll::URem && bits.isPowerOf2()) return x & x.constant(bits - 1);
  if (opcode == ll::SRem && bits.isPowerOf2() && !bits.isOne())
    return x - ((x + (x.signFill() >> (x.width() - bits.logBase2()))) & x.constant(-bits));
  const Term quotient = opcode == ll::UDiv || opcode == ll::URem ? divideUnsigned(x, bits) : divideSigned(x, bits);
  return opcode == ll::UDiv || opcode == ll::SDiv ? quotient : x - quotient * divisor;
}

Term expandDivision(Opcode opcode, Term a, Term b, const Legality& target) {
  const auto divide = target.hasOnlyEstimates && (a.width() == 32 || a.width() == 64) ? divideByEstimate : divideInLoop;
  if (const std::optional<APInt> bits = ll::constantBits(b.builder().body, b.value); bits && !bits->isZero())
    return divideByConstant(opcode, a, b, *bits);
  if (opcode == ll::UDiv || opcode == ll::URem) {
    const auto [quotient, remainder] = divide(a, b);
    return opcode == ll::UDiv ? quotient : remainder;
  }
  const Term aSign = a.signFill(), bSign = b.signFill(), dividend = (a ^ aSign) - aSign;
  const auto [quotient, remainder] = divide(dividend, (b ^ bSign) - bSign);
  const Term sign = opcode == ll::SDiv ? aSign ^ bSign : aSign;
  return ((opcode == ll::SDiv ? quotient : remainder) ^ sign) - sign;
}

Term threeWayCompare(bool isSigned, Term a, Term b, unsigned width) {
  const Term above = a.compare(isSigned ? ICmpPredicate::sgt : ICmpPredicate::ugt, b).resize(width);
  return above - a.compare(isSigned ? ICmpPredicate::slt : ICmpPredicate::ult, b).resize(width);
}

/// A switch on the number of the case that matches.
void narrowSwitch(const Expansion& expansion) {
  const ll::SwitchOp op(expansion.op);
  const Term value = expansion.operand(0);
  const int64_t count = std::ssize(op.successors()) - 1;
  Term index = integer(expansion.builder, 32, -1);
  SmallVector<int32_t, 8> numbers;
  for (int64_t i = 0; i < count; ++i) {
    const Term matches = value.equals(value.constant(elementBits(op.caseValues(), i)));
    index = matches.select(index.constant(i), index);
    numbers.push_back(static_cast<int32_t>(i));
  }
  Context& context = op.context();
  OpState state = expansion.builder.state(ll::Switch);
  state.operands.push_back(index.value);
  for (const Successor& edge : op.successors()) state.addSuccessor(edge.block, op.argumentsOf(edge));
  if (count > 0)
    state.attrs.set(ll::SwitchOp::Field::caseValues,
                    denseElementsAttr(context, vectorType(context, {count}, types::i32), asBytes<int32_t>(numbers)));
  expansion.builder.add(state);
}

} // namespace

bool needsPromotion(OpRef op, const Legality& target) {
  const Extension extension = extensionFor(op);
  if (extension == Extension::None) return false;
  const Type type = computedType(op);
  if (!isInteger(type) || bitWidth(type) > target.wordBits || target.computesIn(bitWidth(type))) return false;
  return extension != Extension::Any || type == types::i1;
}

Term promoteInteger(const Expansion& expansion) {
  const OpRef op = expansion.op;
  const unsigned narrow = bitWidth(computedType(op)), width = narrow < 32 ? 32 : 64;
  if (op.is(ll::IntrCtlz) || op.is(ll::IntrCttz) || op.is(ll::IntrBitreverse) || op.is(ll::IntrBswap))
    return bitOpAtWidth(op.opcode(), expansion.operand(0), width);
  SmallVector<Value, 2> operands;
  for (unsigned i = 0; i < op.operands().size(); ++i) {
    const Term operand = expansion.operand(i);
    operands.push_back(isInteger(operand.type()) ? operand.resize(width, extensionFor(op) == Extension::Sign).value
                                                 : operand.value);
  }
  const bool keepsType = op.is(ll::ICmp) || isFloat(op.resultType());
  const Type type = keepsType ? op.resultType() : integerType(op.context(), width);
  const OpRef promoted = expansion.builder.add(op.opcode(), type, operands, op.attrs());
  promoted.setNumber(Common::Overflow, 0);
  const Term result(expansion.builder, promoted.result());
  return keepsType ? result : result.resize(narrow);
}

Replacement expandInteger(const Expansion& expansion) {
  const OpRef op = expansion.op;
  if (op.operands().empty()) return std::nullopt;
  const Opcode opcode = op.opcode();
  const Term a = expansion.operand(0), b = expansion.operand(std::min<size_t>(1, op.operands().size() - 1));
  const Legality& target = expansion.target;
  switch (opcode) {
  case ll::UDiv:
  case ll::SDiv:
  case ll::URem:
  case ll::SRem: return expandDivision(opcode, a, b, target);
  case ll::UMulH:
  case ll::SMulH:
    return a.width() == target.wordBits ? multiplyHighByHalves(a, b, opcode == ll::SMulH)
                                        : multiplyHigh(a, b, opcode == ll::SMulH, target);
  case ll::IntrSmin: return a.compare(ICmpPredicate::slt, b).select(a, b);
  case ll::IntrSmax: return a.compare(ICmpPredicate::sgt, b).select(a, b);
  case ll::IntrUmin: return a.isBelow(b).select(a, b);
  case ll::IntrUmax: return a.isBelow(b).select(b, a);
  case ll::IntrAbs: {
    const Term sign = a.signFill();
    return (a ^ sign) - sign;
  }
  case ll::IntrCtpop:
  case ll::IntrCtlz:
  case ll::IntrCttz:
  case ll::IntrBitreverse:
  case ll::IntrBswap: return expandBitOp(opcode, a);
  case ll::IntrFshl:
  case ll::IntrFshr: return funnelShift(opcode == ll::IntrFshl, a, b, expansion.operand(2));
  case ll::IntrScmp:
  case ll::IntrUcmp: return threeWayCompare(opcode == ll::IntrScmp, a, b, bitWidth(op.resultType()));
  case ll::IntrSaddSat:
  case ll::IntrUaddSat:
  case ll::IntrSsubSat:
  case ll::IntrUsubSat:
  case ll::IntrSshlSat:
  case ll::IntrUshlSat: return saturating(opcode, a, b, target);
  case ll::IntrSaddWithOverflow:
  case ll::IntrUaddWithOverflow:
  case ll::IntrSsubWithOverflow:
  case ll::IntrUsubWithOverflow:
  case ll::IntrSmulWithOverflow:
  case ll::IntrUmulWithOverflow: {
    const auto [result, overflows] = withOverflow(opcode, a, b, target);
    return makeStruct(op.resultType(), {result, overflows});
  }
  case ll::PtrToInt: return a.asBits(target.layout.bits(a.type())).resize(bitWidth(op.resultType()));
  case ll::IntToPtr: return a.resize(target.layout.bits(op.resultType())).fromBits(op.resultType());
  case ll::IntrPtrmask: {
    const Term bits = a.asBits(b.width());
    return a.offset((bits & b) - bits);
  }
  case ll::Switch: narrowSwitch(expansion); return Term();
  default: return std::nullopt;
  }
}

} // namespace skerry::legal
