// Turns calls of `llvm.nvvm.*` intrinsics into the nvvm ops that export to them, so that each PTX form is written once.
#pragma once

#include "ir/builder.h"

namespace skerry::nvvm {

/// If an nvvm op means the same as the llvm.call_intrinsic `call`, appends it (with any casts) to the builder's block,
/// replaces the call's result, and returns true: the caller then drops `call`. Otherwise it appends nothing.
/// The call's operands must be resolved and not yet legalised.
bool raiseIntrinsic(Builder& builder, OpRef call);

} // namespace skerry::nvvm
