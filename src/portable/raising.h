// One op of a vendor's that is being raised, and the families that raise it.
#pragma once

#include "dialects/ptx/mnemonic.h"
#include "passes/opencl/expansion.h"

namespace skerry::portable {

using legal::Real;
using legal::Term;
using legal::Terms;

struct Raising : opencl::Primitives {
  /// Throws that the op, or that form of it, has no counterpart.
  [[noreturn]] void refuse() const;
  /// The lane that both vendors give the thread. It asks nothing of the sub-groups.
  Term linearLane() const { return linearId() & (subGroupSize - 1); }
  Term operand(size_t i) const;
  Term pointerAt(Term address, unsigned space) const;

  OpRef op;
  /// What messages call it.
  std::string_view spelling;
};

struct PtxInstruction : Raising {
  /// Source `i` as so many bits, or as many as the instruction's last type has.
  Term in(size_t i, unsigned bits) const { return operand(i).resize(bits); }
  Term in(size_t i) const { return in(i, name.sourceType().totalBits()); }
  size_t sourceCount() const { return op.operands().size(); }

  ptx::Mnemonic name;
};

/// The values of the op's results, at any width; none if it is not of the family.
using Raised = std::optional<Terms>;

Raised raisePtxThreads(const PtxInstruction& instruction);
Raised raisePtxMemory(const PtxInstruction& instruction);
Raised raisePtxInteger(const PtxInstruction& instruction);
Raised raisePtxFloat(const PtxInstruction& instruction);
/// `name` is without its prefix, and has dots for underscores.
Raised raiseAmd(const Raising& raising, llvm::StringRef name);

} // namespace skerry::portable
