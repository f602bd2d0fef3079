// The verifiers of branches, which the rows of the llvm and spirv dialects name too.
#include "dialects/cf/ops.hooks.h"

namespace skerry::cf {

bool isAnyInteger(Type type) { return isInteger(type); }

void verifyBranchWeights(OpRef op) {
  const Attr attr = op.attr(Common::BranchWeights);
  if (!attr || attr.bytes().empty()) return;
  const ArrayRef<int32_t> weights = attr.bytesAs<int32_t>();
  if (weights.size() != op.successors().size())
    fail(op, "has {} branch weights for {} successors", weights.size(), op.successors().size());
  if (llvm::all_of(weights, [](int32_t weight) { return weight == 0; })) fail(op, "needs a branch weight above zero");
}

void verifySwitchCases(OpRef op) {
  const size_t targets = op.successors().size() - 1;
  const Attr values = op.attr(dialectOf(op.opcode()) == Dialect::spirv ? "literals" : "case_values");
  if (!values) {
    if (targets != 0) fail(op, "has {} case destinations, but no case values", targets);
    return;
  }
  if (!values.is(kind::DenseElements) || elementType(typeOf(values)) != op.operandType(0))
    fail(op, "needs dense elements of {} as its case values, not {}", op.operandType(0), values);
  if (const int64_t count = elementCount(typeOf(values)); static_cast<size_t>(count) != targets)
    fail(op, "has {} case values for {} case destinations", count, targets);
}

} // namespace skerry::cf
