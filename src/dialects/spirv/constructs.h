// The blocks of selections and loops, and where the ops that leave them go.
#pragma once

#include "dialects/spirv/structure.ops.h"

namespace skerry::spirv {

inline bool isConstruct(OpRef op) { return op.is(Selection) || op.is(Loop); }
inline Block mergeBlockOf(OpRef construct) { return construct.region().blocks().back(); }
inline Block continueBlockOf(OpRef loop) { return loop.region().blocks().drop_back().back(); }
/// A loop with this unit attribute has a continue construct of several blocks: the back edge need not be the first's.
inline constexpr std::string_view continueConstructAttr = "continue_construct";

/// The construct that a spirv.mlir.break, continue or switch_break leaves or continues; null if there is none.
OpRef constructLeftBy(OpRef exit);
/// The block of that construct to which it branches.
Block targetOf(OpRef exit);

} // namespace skerry::spirv
