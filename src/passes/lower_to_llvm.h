// Lets the compiler take a module whose functions are still func.func.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

/// If the module has a func.func, turns its func, cf, arith and ub ops into the LLVM dialect's, and verifies it again.
/// No type is converted, and an op that has no plain counterpart is left for the caller to refuse.
/// Launch bounds that are LLVM's strings become nvvm's attributes.
/// In a gpu.module, a vector constant that is given as one float also becomes a splat.
void lowerToLlvm(OpRef module);

/// Throws unless the op, which is directly in a module, can be part of a GPU's code. `output` is for the message.
void checkModuleMember(OpRef op, std::string_view output);

} // namespace skerry
