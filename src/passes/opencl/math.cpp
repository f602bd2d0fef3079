// The math, common, geometric and relational functions.
#include "passes/opencl.h"
#include "passes/opencl/expansion.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SmallVectorExtras.h>

#include <numbers>

namespace skerry {
namespace opencl {
namespace {

using std::numbers::pi;

constexpr std::string_view unaryPrimitives[] = {"rsqrt",  "cbrt",  "erf",   "erfc",  "expm1", "log1p", "tgamma",
                                                "lgamma", "asinh", "acosh", "atanh", "sinpi", "cospi"};
constexpr std::string_view binaryPrimitives[] = {"hypot", "remainder"};

struct AsOp {
  std::string_view name;
  Opcode opcode;
};

constexpr AsOp asOps[] = {
    {"exp", ll::IntrExp},     {"exp2", ll::IntrExp2},   {"exp10", ll::IntrExp10},       {"log", ll::IntrLog},
    {"log2", ll::IntrLog2},   {"log10", ll::IntrLog10}, {"sin", ll::IntrSin},           {"cos", ll::IntrCos},
    {"tan", ll::IntrTan},     {"asin", ll::IntrAsin},   {"acos", ll::IntrAcos},         {"atan", ll::IntrAtan},
    {"sinh", ll::IntrSinh},   {"cosh", ll::IntrCosh},   {"tanh", ll::IntrTanh},         {"sqrt", ll::IntrSqrt},
    {"fabs", ll::IntrFabs},   {"ceil", ll::IntrCeil},   {"floor", ll::IntrFloor},       {"trunc", ll::IntrTrunc},
    {"round", ll::IntrRound}, {"rint", ll::IntrRint},   {"atan2", ll::IntrAtan2},       {"pow", ll::IntrPow},
    {"fmod", ll::FRem},       {"divide", ll::FDiv},     {"fmin", ll::IntrMinnum},       {"fmax", ll::IntrMaxnum},
    {"min", ll::IntrMinnum},  {"max", ll::IntrMaxnum},  {"copysign", ll::IntrCopysign}, {"fma", ll::IntrFma},
    {"mad", ll::IntrFmuladd},
};

/// True is 1 in a scalar, and all ones in a vector's lane.
Term truth(const Call& c, Term condition) {
  return isVector(c[0].type()) ? condition.resize(c[0].width(), true) : condition.resize(32);
}

template <ll::FCmpPredicate predicate>
Term relation(const Call& c) {
  return truth(c, c[0].compare(predicate, c[1]));
}

Real asReal(Term integer, Real like) { return integer.cast(ll::SIToFP, like.type()); }
Term isOdd(Term integer) { return (integer & 1).differsFrom(0); }

/// A fraction from a half to one, and an exponent.
std::pair<Real, Term> splitExponent(const Call& c) {
  const Type both = ll::structType(c.op.context(), {c[0].type(), c.withLanes(types::i32)});
  const Value parts = c.builder.emit(ll::IntrFrexp, both, {c[0].value});
  const Term exponent(c.builder, ll::extractValue(c.builder, parts, {1}));
  const Term isFinite = c.real(0).isFinite();
  return {Term(c.builder, ll::extractValue(c.builder, parts, {0})), isFinite.select(exponent, exponent.constant(0))};
}

Term byMagnitude(const Call& c, bool isLarger) {
  const Real x = c[0], y = c[1], tie = isLarger ? x.atLeast(y) : x.atMost(y);
  return tie.unless(x.abs() > y.abs(), isLarger ? x : y).unless(x.abs() < y.abs(), isLarger ? y : x);
}

Term nextAfter(const Call& c) {
  const Real x = c[0], y = c[1];
  const Term bits = x.bits(), moved = ((x < y) ^ bits.isNegative()).select(bits + 1, bits - 1);
  const Real next = x.is(0).select(x.of(0).withSignOf(y).bits() + 1, moved).cast(ll::Bitcast, x.type());
  return next.unless(x.is(y), y).unless(x.isNan() | y.isNan(), NAN);
}

Term integerPower(const Call& c) {
  const Real x = c[0], magnitude = x.abs().apply(ll::IntrPow, {asReal(c[1], x)});
  return magnitude.unless(isOdd(c[1]), magnitude.withSignOf(x));
}

Term positivePower(const Call& c) {
  const Real x = c[0], y = c[1];
  const Term isUndefined =
      (x < 0) | x.isNan() | y.isNan() | (y.is(0) & (x.is(0) | x.isInfinite())) | (x.is(1) & y.isInfinite());
  return Real(x.abs().apply(ll::IntrPow, {y})).unless(isUndefined, NAN);
}

/// 1/n is inexact, so a step of Newton's method follows.
Term nthRoot(const Call& c) {
  const Real x = c[0], n = asReal(c[1], x), guess = x.abs().apply(ll::IntrPow, {x.of(1) / n});
  const Real error = (x.abs() / guess.apply(ll::IntrPow, {n}) - 1) / n;
  const Real root = guess.unless(error.abs() < 0x1p-10, guess + guess * error);
  return root.unless(x < 0, NAN).unless(isOdd(c[1]), root.withSignOf(x)).unless(c[1].equals(0), NAN);
}

Term fraction(const Call& c) {
  const Real x = c[0], whole = x.apply(ll::IntrFloor);
  store(whole, c[1]);
  const Term belowOne = (x.of(1).bits() - 1).cast(ll::Bitcast, x.type());
  return (x - whole).atMost(belowOne).unless(x.isInfinite() | x.is(0), x.of(0).withSignOf(x)).unless(x.isNan(), x);
}

Term remainderAndQuotient(const Call& c) {
  const Real x = c[0], y = c[1], reduced = x % (y * 128), rest = c.math("remainder", {reduced, y});
  const Real quotient = (reduced / y - rest / y).apply(ll::IntrRint);
  store(floatToInteger(quotient % 128, types::i32, true, llvm::RoundingMode::TowardZero), c[2]);
  return rest;
}

Term logGammaAndSign(const Call& c) {
  const Real x = c[0], whole = x.apply(ll::IntrFloor);
  const Term isNegative = x.bits().isNegative() & (x.is(0) | (whole % 2).is(-1));
  store(isNegative.resize(32, true) | 1, c[1]);
  return c.math("lgamma", {x});
}

Term combineLanes(Term value, Opcode combine) {
  const Terms lanes = lanesOf(value);
  Term total = lanes[0];
  for (const Term lane : llvm::drop_begin(lanes)) total = total.apply(combine, {lane});
  return total;
}

Real spread(Term scalar, Term like) {
  return isVector(like.type()) ? legal::makeVector(like.builder(), like.type(), [&](unsigned) { return scalar; })
                               : scalar;
}

Real plainLength(Real x) { return combineLanes(x * x, ll::FAdd).apply(ll::IntrSqrt); }

/// A power of two by which the squares neither overflow nor vanish.
Real safeScale(Real x) {
  const Real largest = combineLanes(x.abs(), ll::IntrMaxnum);
  const double bound = x.width() == 64 ? 0x1p500 : 0x1p50, factor = x.width() == 64 ? 0x1p600 : 0x1p90;
  return largest.of(1).unless(largest > bound, 1 / factor).unless(largest < 1 / bound, factor);
}

Term length(Real x) {
  if (x.width() < 32) return plainLength(x.to(types::f32)).to(scalarType(x.type()));
  const Real scale = safeScale(x);
  return plainLength(x * spread(scale, x)) / scale;
}

Term normalize(Real x) {
  if (x.width() < 32) return Real(normalize(x.to(types::f32))).to(scalarType(x.type()));
  const Real signs = (x * 0).unless(x.isInfinite(), x.of(1).withSignOf(x));
  x = x.unless(combineLanes(x.isInfinite(), ll::Or), signs);
  const Real scaled = x * spread(safeScale(x), x), size = plainLength(scaled);
  return (scaled / spread(size, x)).unless(size.is(0), x);
}

Term crossProduct(const Call& c) {
  if (laneCount(c[0].type()) < 3) fail(c.op, "needs vectors of three or four floats");
  const auto product = [&](unsigned i, unsigned j) { return Real(c[0].lane(i % 3)) * c[1].lane(j % 3); };
  return legal::makeVector(c.builder, c[0].type(), [&](unsigned i) -> Term {
    return i < 3 ? product(i + 1, i + 2) - product(i + 2, i + 1) : c[0].lane(0).floatConstant(0);
  });
}

using enum ll::FCmpPredicate;

constexpr Formula formulas[] = {
    {"acospi", "f", [](const Call& c) -> Term { return Real(c[0].apply(ll::IntrAcos)) / pi; }},
    {"asinpi", "f", [](const Call& c) -> Term { return Real(c[0].apply(ll::IntrAsin)) / pi; }},
    {"atanpi", "f", [](const Call& c) -> Term { return Real(c[0].apply(ll::IntrAtan)) / pi; }},
    {"atan2pi", "ff", [](const Call& c) -> Term { return Real(c[0].apply(ll::IntrAtan2, {c[1]})) / pi; }},
    {"tanpi", "f", [](const Call& c) -> Term { return c.math("sinpi", {c[0]}) / (c.math("cospi", {c[0]}) + 0); }},
    {"recip", "f", [](const Call& c) -> Term { return c.real(0).of(1) / c[0]; }},
    {"fdim", "ff", [](const Call& c) -> Term { return (c.real(0) - c[1]).unless(c.real(0) <= c[1], 0); }},
    {"maxmag", "ff", [](const Call& c) { return byMagnitude(c, true); }},
    {"minmag", "ff", [](const Call& c) { return byMagnitude(c, false); }},
    {"nextafter", "ff", nextAfter},
    {"ldexp", "fn", [](const Call& c) { return c[0].apply(ll::IntrLdexp, {c[1]}); }},
    {"pown", "fn", integerPower},
    {"powr", "ff", positivePower},
    {"rootn", "fn", nthRoot},
    {"ilogb", "f",
     [](const Call& c) {
       const Term exponent = splitExponent(c).second - 1;
       return c.real(0).isFinite().select(c.real(0).is(0).select(exponent.constant(INT32_MIN), exponent),
                                          exponent.constant(INT32_MAX));
     }},
    {"logb", "f",
     [](const Call& c) -> Term {
       const Real x = c[0];
       return asReal(splitExponent(c).second - 1, x).unless(x.is(0), -HUGE_VAL).unless(~x.isFinite(), x.abs());
     }},
    {"frexp", "fp",
     [](const Call& c) -> Term {
       const auto [significand, exponent] = splitExponent(c);
       store(exponent, c[1]);
       return significand;
     }},
    {"modf", "fp",
     [](const Call& c) -> Term {
       const Real x = c[0], whole = x.apply(ll::IntrTrunc);
       store(whole, c[1]);
       return (x - whole).unless(x.isInfinite(), 0).withSignOf(x);
     }},
    {"sincos", "fp",
     [](const Call& c) {
       store(c[0].apply(ll::IntrCos), c[1]);
       return c[0].apply(ll::IntrSin);
     }},
    {"fract", "fp", fraction},
    {"remquo", "ffp", remainderAndQuotient},
    {"lgamma_r", "fp", logGammaAndSign},

    {"clamp", "fff", [](const Call& c) -> Term { return c.real(0).atLeast(c[1]).atMost(c[2]); }},
    {"degrees", "f", [](const Call& c) -> Term { return c.real(0) * (180 / pi); }},
    {"radians", "f", [](const Call& c) -> Term { return c.real(0) * (pi / 180); }},
    {"mix", "fff", [](const Call& c) -> Term { return c.real(0) + (c.real(1) - c[0]) * c[2]; }},
    {"step", "ff", [](const Call& c) -> Term { return c.real(0).of(1).unless(c.real(1) < c[0], 0); }},
    {"smoothstep", "fff",
     [](const Call& c) -> Term {
       const Real t = ((c.real(2) - c[0]) / (c.real(1) - c[0])).atLeast(0).atMost(1);
       return t * t * (t.of(3) - t * 2);
     }},
    {"sign", "f",
     [](const Call& c) -> Term {
       const Real x = c[0];
       return x.of(1).withSignOf(x).unless(x.is(0), x).unless(x.isNan(), 0);
     }},

    {"dot", "ff", [](const Call& c) { return combineLanes(c.real(0) * c[1], ll::FAdd); }},
    {"cross", "ff", crossProduct},
    {"length", "f", [](const Call& c) { return length(c[0]); }},
    {"distance", "ff", [](const Call& c) { return length(c.real(0) - c[1]); }},
    {"normalize", "f", [](const Call& c) { return normalize(c[0]); }},
    {"fast_length", "f", [](const Call& c) -> Term { return plainLength(c[0]); }},
    {"fast_distance", "ff", [](const Call& c) -> Term { return plainLength(c.real(0) - c[1]); }},
    {"fast_normalize", "f",
     [](const Call& c) -> Term {
       const Real size = plainLength(c[0]);
       return (c.real(0) / spread(size, c[0])).unless(size.is(0), c[0]);
     }},

    {"isequal", "ff", relation<oeq>},
    {"isnotequal", "ff", relation<une>},
    {"isgreater", "ff", relation<ogt>},
    {"isgreaterequal", "ff", relation<oge>},
    {"isless", "ff", relation<olt>},
    {"islessequal", "ff", relation<ole>},
    {"islessgreater", "ff", relation<one>},
    {"isordered", "ff", relation<ord>},
    {"isunordered", "ff", relation<uno>},
    {"isfinite", "f", [](const Call& c) { return truth(c, c.real(0).isFinite()); }},
    {"isinf", "f", [](const Call& c) { return truth(c, c.real(0).isInfinite()); }},
    {"isnan", "f", [](const Call& c) { return truth(c, c.real(0).isNan()); }},
    {"isnormal", "f", [](const Call& c) { return truth(c, c.real(0).isFinite() & ~c.real(0).isSubnormalOrZero()); }},
    {"signbit", "f", [](const Call& c) { return truth(c, c.real(0).bits().isNegative()); }},
};

/// The few that differ when precision does not matter.
constexpr Formula nativeFormulas[] = {
    {"rsqrt", "f",
     [](const Call& c) { return approximately(c.real(0).of(1) / approximately(c[0].apply(ll::IntrSqrt))); }},
    {"recip", "f", [](const Call& c) { return approximately(c.real(0).of(1) / c[0]); }},
    {"powr", "ff",
     [](const Call& c) {
       return approximately((c.real(1) * approximately(c[0].apply(ll::IntrLog2))).apply(ll::IntrExp2));
     }},
};

} // namespace

Expanded expandMath(Call& call) {
  const bool isNative = call.name.consume_front("native_");
  if (const Expanded value = isNative ? applyFormula(nativeFormulas, call) : std::nullopt) return value;
  call.name.consume_front("half_");
  for (const AsOp& row : asOps)
    if (llvm::StringRef(row.name) == call.name && call.takes(std::string(opDef(row.opcode).operands.size(), 'f'))) {
      const Term value = call[0].apply(row.opcode, ArrayRef(call.arguments).drop_front());
      return isNative ? approximately(value) : value;
    }
  const std::string_view name = call.name;
  if (!isPrimitiveMath(name)) return applyFormula(formulas, call);
  if (!call.takes(llvm::is_contained(binaryPrimitives, name) ? "ff" : "f")) return std::nullopt;
  return call.math(name, call.arguments);
}

} // namespace opencl

bool isTranscendental(Opcode opcode) {
  switch (opcode) {
  case ll::FRem:
  case ll::IntrExp:
  case ll::IntrExp2:
  case ll::IntrExp10:
  case ll::IntrLog:
  case ll::IntrLog2:
  case ll::IntrLog10:
  case ll::IntrSin:
  case ll::IntrCos:
  case ll::IntrTan:
  case ll::IntrAsin:
  case ll::IntrAcos:
  case ll::IntrAtan:
  case ll::IntrAtan2:
  case ll::IntrSinh:
  case ll::IntrCosh:
  case ll::IntrTanh:
  case ll::IntrPow:
  case ll::IntrPowi:
  case ll::IntrSincos: return true;
  default: return false;
  }
}

bool isPrimitiveMath(std::string_view name) {
  return llvm::is_contained(opencl::unaryPrimitives, name) || llvm::is_contained(opencl::binaryPrimitives, name);
}

std::optional<std::string_view> mathNameOf(Opcode opcode) {
  const auto* row = llvm::find_if(opencl::asOps, [&](const auto& each) { return each.opcode == opcode; });
  return row == std::end(opencl::asOps) ? std::nullopt : std::optional(row->name);
}

} // namespace skerry
