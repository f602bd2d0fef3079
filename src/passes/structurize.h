// Rewrites any control flow into nested ifs and loops, for targets that have no other. docs/structuriser.md says how.
#pragma once

#include "ir/op_ref.h"

#include <vector>

namespace skerry {

struct Statement;
/// Never empty. It ends in a Straight or a Break; each statement goes on to the `block` of the next.
using Sequence = std::vector<Statement>;

/// One block, and what its terminator opens. Only llvm.br passes arguments, so only the block after an If or a Loop
/// and a loop's header have any (and the entry, the function's).
struct Statement {
  enum class Kind : uint8_t {
    /// Ends in llvm.br. The last of an arm goes to the block after the If, and the last of a loop's body to its header.
    /// The last of the function ends in its only llvm.return.
    Straight,
    /// Ends in llvm.cond_br to the first blocks of `body` and `otherwise`. At least one arm reaches the block after.
    If,
    /// The header: only an llvm.br to `body`, whose last block is only an llvm.br back, and follows a Straight. A Loop
    /// also follows a Straight, and has at least one Break. There is no `continue`: threads meet before they go round.
    Loop,
    /// Ends in llvm.br to the block after the innermost Loop. It is the last statement of an arm.
    Break,
  };

  Kind kind;
  Block block;
  Sequence body, otherwise;
};

/// No statement lies deeper than this, so code may recurse on the tree.
inline constexpr unsigned maxStatementDepth = 160;

/// `function` is an llvm.func that `isOptimizable`. Afterwards its blocks are exactly those of the tree, in pre-order,
/// and all are reachable. No op is copied. It adds constants, llvm.mlir.undef, llvm.or and llvm.xor of i1,
/// llvm.select of i32, and llvm.icmp of i32 or of a switch's type, so it may run after `legalize`.
Sequence structurize(OpRef function);

} // namespace skerry
