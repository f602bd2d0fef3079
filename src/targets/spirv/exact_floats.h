// Correctly rounded float arithmetic out of integer arithmetic and, for a first guess, approximate float ops.
// Subnormal numbers are right even on a device that flushes them. All terms are scalars of f16, bf16, f32 or f64.
#pragma once

#include "passes/legalize/term.h"

namespace skerry::spirv {

// These two take f32 and f64 alone.
legal::Term divideFloatsExactly(legal::Term a, legal::Term b);
legal::Term squareRootExactly(legal::Term x);

/// a * b + c
legal::Term fuseExactly(legal::Term a, legal::Term b, legal::Term c);
/// ldexp
legal::Term scaleExactly(legal::Term x, legal::Term power);
/// frexp; the exponent is an i32.
std::pair<legal::Term, legal::Term> splitExponent(legal::Term x);

legal::Term convertFloatExactly(legal::Term x, Type to, llvm::RoundingMode mode);
legal::Term convertIntegerExactly(legal::Term x, bool isSigned, Type to, llvm::RoundingMode mode);

} // namespace skerry::spirv
