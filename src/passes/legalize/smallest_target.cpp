// The least that a target may have. Legalising for it reaches every expansion, which is how they are tested.
#include "dialects/llvm/intrinsics.ops.h"
#include "passes/legalize/steps.h"
#include "passes/optimize/passes.h"

namespace skerry {
namespace {

/// Scalars alone, integers of 32 bits, no division, and no atomic but a compare-and-exchange.
class SmallestTarget final : public Legality {
public:
  explicit SmallestTarget(const ll::DataLayout& layout) : Legality(layout) {
    wordBits = 32;
    computesIn16Bits = false;
  }

  bool has(OpRef op) const override {
    switch (op.opcode()) {
    case ll::IntrFma:
    case ll::IntrSqrt:
    case ll::IntrFloor:
    case ll::IntrCeil:
    case ll::IntrTrunc:
    case ll::IntrRint:
    case ll::IntrRoundeven:
    case ll::IntrMinnum:
    case ll::IntrMaxnum: return true;
    case ll::FNeg:
    case ll::AtomicRmw: return false;
    case ll::CmpXchg: return layout.bits(op.operandType(1)) >= wordBits;
    case ll::Switch:
    case ll::SIToFP:
    case ll::UIToFP: return !legal::isWide(op.operandType(0), *this) || op.resultType() == types::f64;
    case ll::FPToSI:
    case ll::FPToUI: return !legal::isWide(op.resultType(), *this);
    default: return !op.has(MayTrap) && !op.is(ll::CallIntrinsic) && !op.name().starts_with("llvm.intr.");
    }
  }
  bool hasPacked(OpRef /*op*/, Type /*piece*/) const override { return false; }
  unsigned pieceLanes(Type /*vector*/) const override { return 1; }
  uint64_t widestAccess(unsigned /*space*/) const override { return wordBits / 8; }
  [[noreturn]] void reject(OpRef op) const override { fail(op, "has no expansion"); }
};

} // namespace

bool legalizeForSmallestTarget(FunctionState& function) {
  splitAggregates(function);
  legalize(function.op, SmallestTarget(function.layout));
  function.controlFlowChanged();
  return true;
}

} // namespace skerry
