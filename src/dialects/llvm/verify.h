// The rules of LLVM IR that MLIR's verifier leaves to LLVM's.
#pragma once

#include "ir/op_ref.h"

namespace skerry::ll {

/// `verify` accepts what mlir-opt accepts, which includes a `trunc` that widens and a load of an unsized type. This
/// refuses the rest of what LLVM IR forbids, in a module that `verify` has accepted. Back ends rely on both.
void verifyLowerable(OpRef module);
/// The same, less the rules for intrinsics: export leaves those to LLVM, which allows a little more.
void verifyInstructionsLowerable(OpRef module);

/// That the arguments and the result of an llvm.call or llvm.invoke fit the function type.
void verifyCallSignature(OpRef call, Type signature);
/// That `value` is a constant of `type`, as llvm.mlir.constant takes them.
void verifyConstantValue(OpRef op, Attr value, Type type);

} // namespace skerry::ll
