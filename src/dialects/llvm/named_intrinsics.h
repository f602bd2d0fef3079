// Intrinsics that a front end calls by name, though an op may exist for them.
#pragma once

#include "ir/op_ref.h"

namespace skerry::ll {

/// The string attribute that names the intrinsic which the op calls; null if it calls none.
Attr intrinsicName(OpRef op);

/// In the functions of `module`, turns each call of an intrinsic into its llvm.intr op, or else into an
/// llvm.call_intrinsic, even if it was an llvm.call of a declaration.
void raiseNamedIntrinsics(OpRef module);

} // namespace skerry::ll
