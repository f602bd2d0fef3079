// Which ops and library functions of the three platforms mean the same. Both directions read these rows.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace skerry::portable {

/// Each has an axis: an argument for OpenCL, and `.x`, `.y` or `.z` after the others' names.
struct LaunchQuery {
  std::string_view openCl, ptxRegister, rocdlOp;
  /// OpenCL's answer for an axis past the third.
  int beyond;
};

inline constexpr LaunchQuery launchQueries[] = {
    {"get_local_id", "tid", "workitem.id", 0},
    {"get_group_id", "ctaid", "workgroup.id", 0},
    {"get_local_size", "ntid", "workgroup.dim", 1},
    {"get_num_groups", "nctaid", "grid.dim", 1},
};

/// libdevice's `__nv_NAME` and `__nv_NAMEf`, and OCML's `__ocml_NAME_f64` and `_f32`, are OpenCL's NAME.
inline constexpr std::string_view sharedMath[] = {
    "acos",  "acosh", "asin",  "asinh", "atan",      "atan2", "atanh",     "cbrt",  "ceil",   "copysign",
    "cos",   "cosh",  "cospi", "erf",   "erfc",      "exp",   "exp10",     "exp2",  "expm1",  "fabs",
    "fdim",  "floor", "fma",   "fmax",  "fmin",      "fmod",  "hypot",     "ldexp", "lgamma", "log",
    "log10", "log1p", "log2",  "logb",  "nextafter", "pow",   "remainder", "rint",  "round",  "rsqrt",
    "sin",   "sinh",  "sinpi", "sqrt",  "tan",       "tanh",  "tgamma",    "trunc"};

/// The library functions whose names differ by more than that.
struct Renamed {
  std::string_view symbol, openCl;
  bool isSigned = false;
};

inline constexpr Renamed renamedFunctions[] = {
    {"__nv_nearbyint", "rint"},
    {"__nv_nearbyintf", "rint"},
    {"__nv_powi", "pown", true},
    {"__nv_powif", "pown", true},
    {"__nv_fast_expf", "native_exp"},
    {"__nv_fast_exp10f", "native_exp10"},
    {"__nv_fast_logf", "native_log"},
    {"__nv_fast_log2f", "native_log2"},
    {"__nv_fast_log10f", "native_log10"},
    {"__nv_fast_sinf", "native_sin"},
    {"__nv_fast_cosf", "native_cos"},
    {"__nv_fast_tanf", "native_tan"},
    {"__nv_fast_fdividef", "native_divide"},
    {"__nv_mulhi", "mul_hi", true},
    {"__nv_mul64hi", "mul_hi", true},
    {"__nv_umulhi", "mul_hi"},
    {"__nv_umul64hi", "mul_hi"},
    {"__ockl_mul_hi_i32", "mul_hi", true},
    {"__ockl_mul_hi_i64", "mul_hi", true},
    {"__ockl_mul_hi_u32", "mul_hi"},
    {"__ockl_mul_hi_u64", "mul_hi"},
    {"__ockl_get_local_id", "get_local_id"},
    {"__ockl_get_group_id", "get_group_id"},
    {"__ockl_get_local_size", "get_local_size"},
    {"__ockl_get_num_groups", "get_num_groups"},
    {"__ockl_get_global_id", "get_global_id"},
    {"__ockl_get_global_size", "get_global_size"},
};

/// AMD's approximate instructions, without their `llvm.amdgcn.` or `rocdl.`.
inline constexpr Renamed amdInstructions[] = {
    {"exp2", "native_exp2"}, {"exp", "exp"},          {"log", "native_log2"}, {"sqrt", "native_sqrt"},
    {"rcp", "native_recip"}, {"rsq", "native_rsqrt"}, {"tanh", "tanh"},
};

/// The same for PTX's.
inline constexpr Renamed ptxInstructions[] = {
    {"ex2", "exp2"},       {"lg2", "native_log2"}, {"sin", "native_sin"},
    {"cos", "native_cos"}, {"rsqrt", "rsqrt"},     {"tanh", "tanh"},
};

/// The built-in function for a function of a vendor's library, if it has one.
struct BuiltIn {
  std::string name;
  bool isSigned;
};
std::optional<BuiltIn> builtInFor(std::string_view symbol);

} // namespace skerry::portable
