// The PTX inside a module: inline assembly, and the nvvm ops and intrinsics that stand for instructions.
#pragma once

#include "ir/op_ref.h"

namespace skerry::ptx {

/// The variable that stands for the shared memory which NVIDIA's driver reserves for cooperative groups.
inline constexpr std::string_view groupScratchName = "__skerry_cooperative_groups";

/// Replaces all of those in the module's functions with the ops that their PTX reads as.
void liftInlinePtx(OpRef module);

/// Throws at the first llvm.inline_asm whose text is malformed. What Skerry does not know is left for ptxas to judge.
void checkInlinePtx(OpRef module);

} // namespace skerry::ptx
