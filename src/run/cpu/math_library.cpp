#include "run/cpu/math_library.h"

#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/internal.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "run/cpu/run.h"

#include <numbers>

namespace skerry::cpu {
namespace {

using std::numbers::pi;

/// Functions that are ops of the llvm dialect.
struct AsOp {
  std::string_view name;
  Opcode opcode;
  unsigned operands = 1;
  uint32_t detail = 0;
};

constexpr uint32_t nanClasses = 0x3, infinityClasses = 0x204, normalClasses = 0x108, finiteClasses = 0x1F8;

constexpr AsOp asOps[] = {
    {"exp", ll::IntrExp},
    {"exp2", ll::IntrExp2},
    {"exp10", ll::IntrExp10},
    {"log", ll::IntrLog},
    {"log2", ll::IntrLog2},
    {"log10", ll::IntrLog10},
    {"sin", ll::IntrSin},
    {"cos", ll::IntrCos},
    {"tan", ll::IntrTan},
    {"asin", ll::IntrAsin},
    {"acos", ll::IntrAcos},
    {"atan", ll::IntrAtan},
    {"sinh", ll::IntrSinh},
    {"cosh", ll::IntrCosh},
    {"tanh", ll::IntrTanh},
    {"sqrt", ll::IntrSqrt},
    {"fabs", ll::IntrFabs},
    {"ceil", ll::IntrCeil},
    {"floor", ll::IntrFloor},
    {"trunc", ll::IntrTrunc},
    {"round", ll::IntrRound},
    {"rint", ll::IntrRint},
    {"nearbyint", ll::IntrNearbyint},
    {"atan2", ll::IntrAtan2, 2},
    {"pow", ll::IntrPow, 2},
    {"fmod", ll::FRem, 2},
    {"divide", ll::FDiv, 2},
    {"fdivide", ll::FDiv, 2},
    {"fmin", ll::IntrMinnum, 2},
    {"fmax", ll::IntrMaxnum, 2},
    {"min", ll::IntrMinnum, 2},
    {"max", ll::IntrMaxnum, 2},
    {"copysign", ll::IntrCopysign, 2},
    {"fma", ll::IntrFma, 3},
    {"mad", ll::IntrFma, 3},
    {"fmuladd", ll::IntrFma, 3},
    {"ldexp", ll::IntrLdexp, 2, 32},
    {"scalbn", ll::IntrLdexp, 2, 32},
    {"powi", ll::IntrPowi, 2, 32},
    {"pown", ll::IntrPowi, 2, 32},
    {"isnan", ll::IntrIsFpclass, 1, nanClasses},
    {"isinf", ll::IntrIsFpclass, 1, infinityClasses},
    {"isnormal", ll::IntrIsFpclass, 1, normalClasses},
    {"isfinite", ll::IntrIsFpclass, 1, finiteClasses},
    {"finite", ll::IntrIsFpclass, 1, finiteClasses},
};

struct OnHost {
  std::string_view name;
  unsigned operands;
  double (*compute)(const double*);
};

template <double (*function)(double)>
constexpr OnHost unary(std::string_view name) {
  return {name, 1, [](const double* x) { return function(x[0]); }};
}
template <double (*function)(double, double)>
constexpr OnHost binary(std::string_view name) {
  return {name, 2, [](const double* x) { return function(x[0], x[1]); }};
}

/// Exact at the multiples of a half.
double sinPi(double x) {
  const double turn = std::remainder(x, 2);
  return turn == std::trunc(turn) ? 0 * x
                                  : std::sin(pi * (std::abs(turn) > 0.5 ? std::copysign(1, turn) - turn : turn));
}
double cosPi(double x) { return sinPi(0.5 - std::abs(std::remainder(x, 2))); }
double logGamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}
double byMagnitude(double x, double y, bool isLarger) {
  if (std::islessgreater(std::abs(x), std::abs(y))) return (std::abs(x) > std::abs(y)) == isLarger ? x : y;
  return isLarger ? std::fmax(x, y) : std::fmin(x, y);
}
double positivePower(double x, double y) { return std::isnan(y * std::log(x)) ? NAN : std::pow(std::abs(x), y); }
double clamp(double x, double low, double high) { return std::fmin(std::fmax(x, low), high); }

constexpr OnHost onHost[] = {
    unary<std::expm1>("expm1"),
    unary<std::log1p>("log1p"),
    unary<std::logb>("logb"),
    unary<std::cbrt>("cbrt"),
    unary<std::erf>("erf"),
    unary<std::erfc>("erfc"),
    unary<std::tgamma>("tgamma"),
    unary<logGamma>("lgamma"),
    unary<std::asinh>("asinh"),
    unary<std::acosh>("acosh"),
    unary<std::atanh>("atanh"),
    unary<sinPi>("sinpi"),
    unary<cosPi>("cospi"),
    binary<std::hypot>("hypot"),
    binary<positivePower>("powr"),
    binary<std::fdim>("fdim"),
    binary<std::remainder>("remainder"),
    {"maxmag", 2, [](const double* x) { return byMagnitude(x[0], x[1], true); }},
    {"minmag", 2, [](const double* x) { return byMagnitude(x[0], x[1], false); }},
    {"rsqrt", 1, [](const double* x) { return 1 / std::sqrt(x[0]); }},
    {"rcbrt", 1, [](const double* x) { return 1 / std::cbrt(x[0]); }},
    {"canonicalize", 1, [](const double* x) { return x[0]; }},
    {"recip", 1, [](const double* x) { return 1 / x[0]; }},
    {"tanpi", 1, [](const double* x) { return sinPi(x[0]) / cosPi(x[0]); }},
    {"asinpi", 1, [](const double* x) { return std::asin(x[0]) / pi; }},
    {"acospi", 1, [](const double* x) { return std::acos(x[0]) / pi; }},
    {"atanpi", 1, [](const double* x) { return std::atan(x[0]) / pi; }},
    {"atan2pi", 2, [](const double* x) { return std::atan2(x[0], x[1]) / pi; }},
    {"normcdf", 1,
     [](const double* x) { return static_cast<double>(std::erfc(-x[0] / std::numbers::sqrt2_v<long double>) / 2); }},
    {"saturate", 1, [](const double* x) { return x[0] > 0 ? std::fmin(x[0], 1) : 0; }},
    {"degrees", 1, [](const double* x) { return x[0] * (180 / pi); }},
    {"radians", 1, [](const double* x) { return x[0] * (pi / 180); }},
    {"sign", 1, [](const double* x) { return std::isnan(x[0]) ? 0
                                             : x[0] == 0      ? x[0]
                                                              : std::copysign(1, x[0]); }},
    {"step", 2, [](const double* x) { return x[1] < x[0] ? 0.0 : 1.0; }},
    {"clamp", 3, [](const double* x) { return clamp(x[0], x[1], x[2]); }},
    {"mix", 3, [](const double* x) { return x[0] + (x[1] - x[0]) * x[2]; }},
    {"smoothstep", 3,
     [](const double* x) {
       const double t = clamp((x[2] - x[0]) / (x[1] - x[0]), 0, 1);
       return t * t * (3 - 2 * t);
     }},
};

/// Functions that take or give an integer, or that depend on the format.
struct OnBits {
  std::string_view name;
  unsigned operands;
  Word (*compute)(FloatKind, const Word*);
};

Word nextAfter(FloatKind kind, const Word* in) {
  const double x = ll::toDouble(kind, in[0]), y = ll::toDouble(kind, in[1]);
  if (!std::islessgreater(x, y)) return std::isnan(x) ? in[0] : in[1];
  if (x == 0) return ll::fromDouble(kind, std::copysign(0, y)) + 1;
  return (x < y) == (x > 0) ? in[0] + 1 : in[0] - 1;
}

Word nthRoot(FloatKind kind, const Word* in) {
  const double x = ll::toDouble(kind, in[0]);
  const int64_t n = ll::toSigned(in[1], 32);
  const double root = static_cast<double>(std::pow(std::abs(x), 1 / static_cast<long double>(n)));
  return ll::fromDouble(kind, n % 2 != 0 ? std::copysign(root, x) : n == 0 || x < 0 ? NAN : root);
}

Word binaryExponent(FloatKind kind, const Word* in) {
  const double x = ll::toDouble(kind, in[0]);
  return static_cast<uint32_t>(x == 0 ? INT32_MIN : std::isfinite(x) ? std::ilogb(x) : INT32_MAX);
}

/// As OpenCL defines them; the vendors' own come from their libraries.
constexpr OnBits onBits[] = {{"nextafter", 2, nextAfter}, {"rootn", 2, nthRoot}, {"ilogb", 1, binaryExponent}};

template <class Row, size_t count>
const Row* findRow(const Row (&rows)[count], std::string_view name) {
  const Row* found = llvm::find_if(rows, [&](const Row& row) { return row.name == name; });
  return found == std::end(rows) ? nullptr : found;
}

/// The C name of a function of libdevice or OCML; empty if the tables lack it.
std::string_view plainName(llvm::StringRef name) {
  const auto isKnown = [](std::string_view plain) { return findRow(asOps, plain) || findRow(onHost, plain); };
  if (name.starts_with("llvm.canonicalize.")) return "canonicalize"; // MLIR has no op for it.
  if (name.consume_front("__ocml_")) {
    name.consume_front("native_");
    name = name.rsplit('_').first;
  } else if (name.consume_front("__nv_") && name != "min" && name != "max") { // Those two are on integers.
    name.consume_front("fast_");
    if (!isKnown(name) && !name.consume_back("f")) name.consume_back("d");
  } else {
    return {};
  }
  return isKnown(name) ? std::string_view(name) : std::string_view();
}

/// The upper half of a product, which both vendors' libraries have: whether it is signed, or none for another name.
std::optional<bool> isHighProduct(llvm::StringRef name) {
  if (name == "__nv_umulhi" || name == "__nv_umul64hi" || name.starts_with("__ockl_mul_hi_u")) return false;
  if (name == "__nv_mulhi" || name == "__nv_mul64hi" || name.starts_with("__ockl_mul_hi_i")) return true;
  return std::nullopt;
}

} // namespace

SmallVector<Reg, 3> operandsOfLane(const Decoder& decoder, OpRef op, unsigned lane) {
  SmallVector<Reg, 3> regs;
  for (const Value operand : op.operands())
    regs.push_back(decoder.in(operand)[decoder.in(operand).size() > lane ? lane : 0]);
  return regs;
}

bool decodeMathFunction(Decoder& decoder, OpRef op, std::string_view name) {
  const AsOp* asOp = findRow(asOps, name);
  const OnHost* host = findRow(onHost, name);
  const OnBits* exact = findRow(onBits, name);
  if ((!asOp && !host && !exact) || op.resultCount() != 1 ||
      op.operands().size() != (asOp   ? asOp->operands
                               : host ? host->operands
                                      : exact->operands))
    return false;
  const Type type = scalarType(op.operandType(0));
  if (!isFloat(type) || !ll::fitsInWord(type)) return false;
  SmallVector<Reg> results;
  for (unsigned lane = 0; lane < laneCount(op.resultType()); ++lane) {
    const SmallVector<Reg, 3> operands = operandsOfLane(decoder, op, lane);
    if (asOp) {
      results.push_back(decoder.apply(asOp->opcode, type, operands, {}, asOp->detail));
      continue;
    }
    decoder.compute(results.emplace_back(decoder.temporary()), operands, decoder.laneBits(op.resultType()),
                    [host, exact, kind = floatKind(type)](const Word* in, Word* out) {
                      if (exact) {
                        *out = exact->compute(kind, in);
                        return;
                      }
                      double x[3] = {};
                      for (unsigned i = 0; i < host->operands; ++i) x[i] = ll::toDouble(kind, in[i]);
                      *out = ll::fromDouble(kind, host->compute(x));
                    });
  }
  decoder.define(op.result(), results);
  return true;
}

bool decodeMathCall(Decoder& decoder, OpRef op, std::string_view name) {
  const std::optional<bool> isSigned = isHighProduct(name);
  if (!isSigned || op.operands().size() != 2 || op.resultCount() != 1)
    return decodeMathFunction(decoder, op, plainName(name));
  decoder.define(op.result(),
                 decoder.apply(*isSigned ? ll::SMulH : ll::UMulH, op.resultType(), operandsOfLane(decoder, op, 0)));
  return true;
}

bool isBuiltIn(std::string_view name) {
  return !plainName(name).empty() || isHighProduct(name) || isSystemCall(name) || name.starts_with("__ockl_get_");
}

} // namespace skerry::cpu
