#include "passes/common/value_table.h"

namespace skerry {
namespace {

/// The same for both orders of two operands.
size_t hashOf(OpRef op) {
  const Node& node = op.node();
  uint64_t hash = static_cast<uint64_t>(node.opcode) << 20 ^ node.type.id() << 10 ^
                  (node.storedAttrs ? node.storedAttrs.id() * 0x9E3779B1ULL : 0);
  for (const Value operand : op.operands()) hash += (operand.index * 0x85EBCA6BULL) * (operand.index | 0x10001);
  return hash * 0x9E3779B97F4A7C15 >> 32;
}

bool areEqual(OpRef a, OpRef b, Leeway leeway) {
  const Node &x = a.node(), &y = b.node();
  if (x.opcode != y.opcode || x.type != y.type || x.storedAttrs != y.storedAttrs) return false;
  const ArrayRef<Value> left = a.operands(), right = b.operands();
  const bool isMirrored = left.size() == 2 && right.size() == 2 && left[0] == right[1] && left[1] == right[0];
  if (left != right && !(isMirrored && leeway.commutes)) return false;
  if (a.groupSizes() != b.groupSizes() || a.resultCount() != b.resultCount()) return false;
  for (unsigned i = 1; i < a.resultCount(); ++i)
    if (a.resultType(i) != b.resultType(i)) return false;
  return x.flags == y.flags || (leeway.ignoredFlags && ((x.flags ^ y.flags) & ~leeway.ignoredFlags(a)) == 0);
}

} // namespace

Op& ValueTable::entryFor(OpRef op, Leeway leeway) {
  if (load * 4 > table.size() * 3) grow();
  for (size_t i = hashOf(op);; ++i)
    if (Op& entry = table[i & (table.size() - 1)]; !entry || areEqual(body[entry], op, leeway)) return entry;
}

void ValueTable::grow() {
  const SmallVector<Op, 16> old = std::exchange(table, SmallVector<Op, 16>(table.size() * 2));
  for (const Op op : old) {
    if (!op) continue;
    size_t i = hashOf(body[op]);
    while (table[i & (table.size() - 1)]) ++i;
    table[i & (table.size() - 1)] = op;
  }
}

} // namespace skerry
