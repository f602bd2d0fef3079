// The spirv dialect's folders and canonical patterns, which MLIR's general passes call. Like MLIR's, they leave all
// floating-point arithmetic alone.
#pragma once

#include "passes/mlir/fold.h"

namespace skerry::spirv {

/// What the op's one result is when its operands are the constants that `operandAt` gives, as far as it gives any.
mlir::Folded fold(OpRef op, function_ref<mlir::Constant(Value)> operandAt);
/// Makes a cast of a cast take the first one's operand.
bool skipInnerCast(OpRef op);
/// As `replaceOps` asks of its `replace`.
bool applyCanonicalPattern(Builder& builder, OpRef op);

} // namespace skerry::spirv
