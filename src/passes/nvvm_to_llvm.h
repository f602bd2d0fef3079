// Lowers nvvm ops to the LLVM dialect.
#pragma once

#include "ir/op_ref.h"

namespace skerry::nvvm {

/// Turns each op that LLVM has no intrinsic for, or that has a predicate, into llvm.inline_asm.
void convertToInlineAsm(OpRef root);
/// The same for nvvm.inline_ptx alone. Uses of a read-write operand that the op dominates get its new value.
void lowerInlinePtx(OpRef root);

} // namespace skerry::nvvm
