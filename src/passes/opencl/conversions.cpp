// Conversions with a rounding mode, or with saturation.
#include "passes/opencl/expansion.h"

namespace skerry::opencl {
namespace {

using llvm::RoundingMode;

Type withLanes(Term term, Type element) { return withElementType(term.builder().context(), term.type(), element); }

/// Moves a value that was rounded to the nearest by one place, if it went the wrong way.
Term redirect(Real nearest, Term wentUp, Term wentDown, RoundingMode rounding) {
  const Term bits = nearest.bits(), isNegative = bits.isNegative();
  const Term towardZero = bits - 1, awayFromZero = bits + 1;
  const Term moved = rounding == RoundingMode::TowardZero ? isNegative.select(wentDown, wentUp).select(towardZero, bits)
                     : rounding == RoundingMode::TowardPositive
                         ? wentDown.select(isNegative.select(towardZero, awayFromZero), bits)
                         : wentUp.select(isNegative.select(awayFromZero, towardZero), bits);
  return moved.cast(ll::Bitcast, nearest.type());
}

/// The first power of two that such integers do not reach.
double limitOf(unsigned width, bool isSigned) { return std::ldexp(1, static_cast<int>(width - isSigned)); }

} // namespace

RoundingMode roundingIn(llvm::StringRef name, RoundingMode otherwise) {
  return name.contains("_rte")   ? RoundingMode::NearestTiesToEven
         : name.contains("_rtz") ? RoundingMode::TowardZero
         : name.contains("_rtp") ? RoundingMode::TowardPositive
         : name.contains("_rtn") ? RoundingMode::TowardNegative
                                 : otherwise;
}

Real roundToIntegral(Real value, RoundingMode rounding) {
  return value.apply(rounding == RoundingMode::TowardZero       ? ll::IntrTrunc
                     : rounding == RoundingMode::TowardPositive ? ll::IntrCeil
                     : rounding == RoundingMode::TowardNegative ? ll::IntrFloor
                                                                : ll::IntrRint);
}

Term floatToInteger(Real value, Type to, bool isSigned, RoundingMode rounding) {
  if (rounding != RoundingMode::TowardZero) value = roundToIntegral(value, rounding);
  const unsigned width = bitWidth(to);
  const double limit = limitOf(width, isSigned);
  const Term plain = value.cast(isSigned ? ll::FPToSI : ll::FPToUI, withLanes(value, to));
  const Term highest = plain.constant(isSigned ? APInt::getSignedMaxValue(width) : APInt::getMaxValue(width));
  const Term inRange = (value > (isSigned ? -limit : 0)).select(plain, ~highest);
  const Term limited = (value >= limit).select(highest, inRange);
  return isSigned ? value.isNan().select(plain.constant(0), limited) : limited;
}

Term integerToFloat(Term value, bool isSigned, Type to, RoundingMode rounding) {
  const Real nearest = value.cast(isSigned ? ll::SIToFP : ll::UIToFP, withLanes(value, to));
  if (rounding == RoundingMode::NearestTiesToEven || value.width() <= APFloat::semanticsPrecision(floatSemantics(to)))
    return nearest;
  using enum ll::ICmpPredicate;
  const Term back = floatToInteger(nearest, scalarType(value.type()), isSigned, RoundingMode::TowardZero);
  return redirect(nearest, back.compare(isSigned ? sgt : ugt, value) | (nearest >= limitOf(value.width(), isSigned)),
                  back.compare(isSigned ? slt : ult, value) | nearest.is(-HUGE_VAL), rounding);
}

Term floatToFloat(Real value, Type to, RoundingMode rounding) {
  const Type from = scalarType(value.type());
  if (from != to && bitWidth(from) == bitWidth(to)) return floatToFloat(value.to(types::f32), to, rounding);
  const Real nearest = value.to(to);
  if (rounding == RoundingMode::NearestTiesToEven || bitWidth(to) >= bitWidth(from)) return nearest;
  const Real back = nearest.to(from);
  return redirect(nearest, back > value, back < value, rounding);
}

Term saturateInteger(Term value, bool fromSigned, unsigned width, bool toSigned) {
  const unsigned own = value.width();
  if (fromSigned && (!toSigned || width < own))
    value = value.apply(ll::IntrSmax,
                        {value.constant(toSigned ? APInt::getSignedMinValue(width).sext(own) : APInt(own, 0))});
  if (width - toSigned < own - fromSigned)
    value = value.apply(fromSigned ? ll::IntrSmin : ll::IntrUmin,
                        {value.constant(APInt::getLowBitsSet(own, width - toSigned))});
  return value.resize(width, fromSigned);
}

/// A float that is out of an integer's range may give any value, so that always saturates.
Expanded expandConversion(Call& call) {
  if (!call.name.consume_front("convert_") || !call.result) return std::nullopt;
  const Type to = scalarType(call.result);
  const bool toSigned = !call.name.starts_with("u");
  if ((!isInteger(to) && !isFloat(to)) || bitWidth(to) < 8) return std::nullopt;
  const RoundingMode rounding =
      roundingIn(call.name, isFloat(to) ? RoundingMode::NearestTiesToEven : RoundingMode::TowardZero);
  if (call.takes("f"))
    return isFloat(to) ? floatToFloat(call[0], to, rounding) : floatToInteger(call[0], to, toSigned, rounding);
  if (!call.takes("i")) return std::nullopt;
  if (isFloat(to)) return integerToFloat(call[0], call.isSigned, to, rounding);
  return call.name.contains("_sat") ? saturateInteger(call[0], call.isSigned, bitWidth(to), toSigned)
                                    : call[0].resize(bitWidth(to), call.isSigned);
}

} // namespace skerry::opencl
