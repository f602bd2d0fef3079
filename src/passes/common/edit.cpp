#include "passes/common/edit.h"

#include "dialects/cf/ops.ops.h"
#include "dialects/llvm/intrinsics.ops.h"

namespace skerry {

unsigned edgeTakenFor(OpRef branch, uint64_t bits) {
  if (branch.is(ll::CondBr) || branch.is(cf::CondBr)) return bits != 0 ? 0 : 1;
  const Attr cases = branch.attr("case_values");
  for (unsigned i = 1; i < branch.successors().size(); ++i)
    if (elementBits(cases, i - 1) == bits) return i;
  return 0;
}

void editEdgeArguments(OpRef terminator, function_ref<void(Successor&, SmallVectorImpl<Value>&)> edit) {
  const MutableArrayRef<Successor> edges = terminator.successors();
  if (edges.empty()) return;
  SmallVector<Value, 16> all, arguments;
  SmallVector<uint32_t, 4> counts;
  for (Successor& edge : edges) {
    arguments.assign(ArrayRef<Value>(terminator.argumentsOf(edge)));
    edit(edge, arguments);
    all.append(arguments);
    counts.push_back(static_cast<uint32_t>(arguments.size()));
  }
  // The first edge takes all the arguments, and then they are shared out.
  uint32_t first = edges.front().first;
  edges.front().count = static_cast<uint32_t>(terminator.operands().size()) - first;
  terminator.body().setSuccessorArguments(terminator.id(), 0, all);
  for (auto [edge, count] : llvm::zip(edges, counts)) edge = {edge.block, std::exchange(first, first + count), count};
}

void eraseBlockArguments(RegionRef region, function_ref<bool(Value)> doomed) {
  Body& body = *region.body;
  for (const Block block : region.blocks()) {
    const auto losesArguments = [&](const Successor& edge) { return llvm::any_of(body.arguments(edge.block), doomed); };
    if (llvm::none_of(body.successors(block), losesArguments)) continue;
    editEdgeArguments(body.terminator(block), [&](Successor& edge, SmallVectorImpl<Value>& passed) {
      size_t kept = 0;
      for (const auto [value, argument] : llvm::zip(passed, body.arguments(edge.block)))
        if (!doomed(argument)) passed[kept++] = value;
      passed.truncate(kept);
    });
  }
  for (const Block block : region.blocks().drop_front()) body.eraseArguments(block, doomed);
}

Builder replaceTerminator(Body& body, Block block) {
  const Op old = body.data(block).ops.pop_back_val();
  body.node(old).opcode = pseudo::Erased;
  return {body, block, body.node(old).location};
}

void keepOnlyEdge(Body& body, Block block, unsigned index) {
  const OpRef old = body.terminator(block);
  const Attr annotation = old.attr(Common::LoopAnnotation);
  const Successor edge = old.successors()[index];
  Builder builder = replaceTerminator(body, block);
  const OpRef branch = ll::branch(builder, edge.block, old.argumentsOf(edge));
  if (annotation) branch.setAttr(Common::LoopAnnotation, annotation);
}

void clearBlock(Body& body, Block block) {
  for (const Op id : body.ops(block)) {
    const OpRef op = body[id];
    for (unsigned i = 0; i < op.regionCount() && !op.has(Isolated); ++i)
      for (const Block nested : op.region(i).blocks()) clearBlock(body, nested);
    op.node().opcode = pseudo::Erased;
  }
  body.data(block).ops.clear();
}

bool removeUnreachableBlocks(RegionState& state) {
  if (state.region.blocks().size() == 1) return false;
  const Cfg& cfg = state.cfg();
  if (cfg.order().size() == state.region.blocks().size()) return false;
  llvm::erase_if(state.body.data(state.region.id).blocks, [&](Block block) {
    if (!cfg.isReachable(block)) clearBlock(state.body, block);
    return !cfg.isReachable(block);
  });
  state.controlFlowChanged();
  return true;
}

Block addForwardingBlock(Body& body, Block target, Location location) {
  const Block block = body.createBlock();
  for (const Value argument : body.arguments(target))
    body.addArgument(block, body.type(argument), body.node(argument).location);
  Builder builder(body, block, location);
  ll::branch(builder, target, body.arguments(block));
  return block;
}

Block addBlockBefore(FunctionState& function, Block target) {
  const Block block = addForwardingBlock(function.body, target, function.body.terminator(target).location());
  function.body.appendBlock(function.region.id, block);
  return block;
}

Block addPreheader(FunctionState& function, Loop loop) {
  const Block header = function.loops().header(loop), preheader = addBlockBefore(function, header);
  for (const Edge edge : function.cfg().predecessors(header))
    if (!function.loops().contains(loop, edge.from))
      function.body.terminator(edge.from).successors()[edge.index].block = preheader;
  return preheader;
}

void buildAtStart(Body& body, Block block, Location location, function_ref<void(Builder&)> build) {
  const SmallVector<Op, 0> rest = body.takeOps(block);
  Builder builder(body, block, location);
  build(builder);
  body.data(block).ops.append(rest);
}

void buildAtEnd(Body& body, Block block, Location location, function_ref<void(Builder&)> build) {
  const Op terminator = body.data(block).ops.pop_back_val();
  Builder builder(body, block, location);
  build(builder);
  builder.keep(terminator);
}

Value reinterpretBits(Body& body, Value value, Type to, const ll::DataLayout& layout,
                      function_ref<Value(Opcode, Type, Value)> cast) {
  const Type from = body.type(value);
  if (from == to) return value;
  const auto asInteger = [&](Type type) { return integerType(body.context(), layout.bits(type)); };
  const auto then = [&](Value next, Type type) { return reinterpretBits(body, next, type, layout, cast); };
  if (ll::isPointer(from)) return then(cast(ll::PtrToInt, asInteger(from), value), to);
  if (ll::isPointer(to)) return cast(ll::IntToPtr, to, then(value, asInteger(to)));
  if (layout.bits(from) == layout.bits(to)) return cast(ll::Bitcast, to, value);
  const Opcode resize = layout.bits(from) < layout.bits(to) ? ll::ZExt : ll::Trunc;
  return then(cast(resize, asInteger(to), then(value, asInteger(from))), to);
}

} // namespace skerry
