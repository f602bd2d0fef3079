#include "ir/clone.h"

#include "ir/builder.h"
#include "ir/walk.h"

namespace skerry {

Op Cloner::copy(Op op) {
  const OpRef original = from[op];
  Op copied;
  if (original.node().operandCount != Node::isWide) {
    copied =
        to.create(original.opcode(), original.resultType(), original.operands(), original.location(), original.attrs());
  } else {
    OpState state(to.context(), original.opcode(), original.location());
    state.attrs = AttrDraft(to.context(), original.opcode(), original.attrs());
    llvm::append_range(state.operands, original.operands());
    llvm::append_range(state.groupSizes, original.groupSizes());
    llvm::append_range(state.successors, original.successors());
    for (unsigned i = 0; i < original.resultCount(); ++i) state.resultTypes.push_back(original.resultType(i));
    for (unsigned i = 0; i < original.regionCount(); ++i) {
      const RegionRef source = original.region(i), target = addRegion(state, to);
      if (state.inner)
        Cloner(*source.body, *target.body).cloneBlocks(source.blocks(), target.id);
      else
        copyBlocks(source.blocks(), target.id);
    }
    copied = to.create(state);
  }
  for (unsigned i = 0; i < original.resultCount(); ++i) map(original.result(i), Value(copied.index + i));
  return copied;
}

SmallVector<Block, 8> Cloner::copyBlocks(ArrayRef<Block> originals, Region into) {
  SmallVector<Block, 8> copies(originals); // `originals` may point into block data that is about to move.
  for (Block& block : copies) {
    const Block original = std::exchange(block, to.addBlock(into));
    map(original, block);
    for (const Value argument : from.arguments(original))
      if (!values.lookup(argument))
        map(argument, to.addArgument(block, from.type(argument), from.node(argument).location));
    to.data(block).ops.reserve(from.ops(original).size());
    for (const Op op : from.ops(original))
      if (!from[op].is(pseudo::Erased)) to.append(block, copy(op));
  }
  return copies;
}

void Cloner::remapOperands(Op copied) {
  const OpRef op = to[copied];
  for (Value& operand : op.operands()) operand = (*this)[from.resolve(operand)];
  for (Successor& edge : op.successors()) edge.block = (*this)[edge.block];
  for (unsigned i = 0; i < op.regionCount() && !op.has(Isolated); ++i)
    forEachOp(op.region(i), [&](OpRef nested) { remapOperands(nested.id()); });
}

Op Cloner::clone(Op op) {
  const Op copied = copy(op);
  remapOperands(copied);
  return copied;
}

void Cloner::cloneBlocks(ArrayRef<Block> originals, Region into) {
  for (const Block block : copyBlocks(originals, into))
    for (const Op op : to.ops(block)) remapOperands(op);
}

Module cloneModule(OpRef root) {
  auto body = std::make_unique<Body>(root.context());
  const Op copy = Cloner(root.body(), *body).clone(root.id());
  return {std::move(body), copy};
}

void compactFunctions(OpRef root) {
  if (!root.has(Isolated) || root.regionCount() != 1) return;
  const RegionRef region = root.region();
  if (region.body->hasInnerBodies()) return forEachOp(region, compactFunctions);
  size_t liveOps = 0; // Those of nested regions are not worth a walk to count.
  for (const Block block : region.blocks()) liveOps += region.body->ops(block).size();
  if (2 * liveOps >= region.body->nodeCount()) return;
  Body dense(root.context());
  if (dense.createRegion() != region.id) return;
  Cloner(*region.body, dense).cloneBlocks(region.blocks(), region.id);
  region.body->swapContents(dense);
}

} // namespace skerry
