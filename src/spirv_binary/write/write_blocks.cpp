// Blocks, branches, selections and loops.
#include "dialects/spirv/constructs.h"
#include "spirv_binary/write/function_writer.h"

namespace skerry::spirv::binary {
namespace {} // namespace

uint32_t FunctionWriter::labelOf(Block block) {
  uint32_t& id = blocks[block].label;
  return id != 0 ? id : id = module.freshId();
}

/// A conditional branch that heads no selection must itself leave the construct, not go to a block that does.
bool FunctionWriter::isBypassed(OpRef branch, Block successor) const {
  if (!branch.is(BranchConditional) || !isBareExit(*body, successor)) return false;
  const OpRef construct = branch.parent();
  return !construct.is(Selection) || construct.region().entry() != branch.block();
}

FunctionWriter::Jump FunctionWriter::jumpOf(OpRef terminator, unsigned successor) const {
  if (isExit(terminator)) return {targetOf(terminator), terminator.operands(), true};
  const Successor& edge = terminator.successors()[successor];
  if (isBypassed(terminator, edge.block)) return jumpOf(body->terminator(edge.block), 0);
  return {edge.block, terminator.argumentsOf(edge), false};
}

/// Depth first, without the blocks that are already ordered.
void FunctionWriter::orderFrom(Block start, Blocks& order) {
  for (Blocks pending{start}; !pending.empty();) {
    const Block block = pending.pop_back_val();
    if (std::exchange(blocks[block].isOrdered, true)) continue;
    order.push_back(block);
    const OpRef terminator = body->terminator(block);
    for (const Successor& edge : llvm::reverse(terminator.successors())) {
      ++blocks[edge.block].predecessors;
      if (isBypassed(terminator, edge.block))
        blocks[edge.block].isBypassed = true;
      else
        pending.push_back(edge.block);
    }
  }
}

/// MLIR drops all of these. Only one that says nothing is dropped here.
void FunctionWriter::orderUnreached(RegionRef region, Blocks& order) {
  for (const Block block : region.blocks())
    if (!blocks[block].isOrdered && !blocks[block].isBypassed && !(*body)[body->ops(block).front()].is(Unreachable))
      orderFrom(block, order);
}

void FunctionWriter::startLabel(uint32_t id) {
  module.emit(code, Code::Label, label = id);
  code.line = {};
}

void FunctionWriter::enter(Block block) {
  startLabel(labelOf(block));
  if (body->arguments(block).empty()) return;
  phiPlaces.push_back({block, code.words.size()});
  // The reader makes arguments that no phi stood for: to hand a loop its first values, and to carry a value along a
  // break. Those may be pointers or images, which a phi cannot take. All edges to such a block have been written.
  const BlockFacts& facts = blocks[block];
  const bool hostsLoop = facts.predecessors == 1 && (*body)[body->ops(block).front()].is(Loop);
  if (facts.lastIncoming == none || !(facts.isLeftFor || hostsLoop)) return;
  for (const auto [index, argument] : llvm::enumerate(body->arguments(block))) {
    if (ids[argument] != 0 || !hasOneSource(block, argument)) continue;
    alias(argument, incoming[facts.lastIncoming].values[index]);
    isAlias[argument] = true;
  }
}

bool FunctionWriter::hasOneSource(Block block, Value argument) {
  const unsigned index = body->numberOf(argument);
  const uint32_t last = blocks[block].lastIncoming;
  for (uint32_t at = incoming[last].previous; at != none; at = incoming[at].previous)
    if (idOf(incoming[at].values[index]) != idOf(incoming[last].values[index])) return false;
  return true;
}

void FunctionWriter::alias(Value value, Value source) {
  // Only code that never runs can have used it already.
  if (ids[value] != 0)
    module.emit(code, Code::CopyObject, {module.typeId(body->type(value)), ids[value], idOf(source)});
  else
    ids[value] = idOf(source);
}

/// `headerOf` is the construct whose merge instruction the block has, if any.
void FunctionWriter::writeBlock(Block block, OpRef headerOf) {
  if (block != entry) enter(block);
  const ArrayRef<Op> ops = body->ops(block).drop_back();
  const OpRef terminator = body->terminator(block);
  // A loop's merge instruction must be in the block that the back edge reaches, and before a branch.
  const bool isBranch = terminator.is(Branch) || terminator.is(BranchConditional);
  if (headerOf.is(Loop) && (!isBranch || llvm::any_of(ops, [&](Op op) { return isConstruct((*body)[op]); }))) {
    writeMerge(std::exchange(headerOf, {}));
    const uint32_t next = module.freshId();
    module.emit(code, Code::Branch, next);
    startLabel(next);
  }
  for (const Op id : ops) {
    const OpRef op = (*body)[id];
    if (!isConstruct(op))
      writeOperation(op);
    else if (!op.region().empty())
      op.is(Loop) ? writeLoop(op) : writeSelection(op);
    else if (op.resultCount() != 0)
      fail(op, "has results, but no blocks to give them");
  }
  if (headerOf.is(Loop) || (headerOf && (terminator.is(BranchConditional) || terminator.is(Switch))))
    writeMerge(headerOf);
  else
    module.moveTo(code, terminator.location());
  writeTerminator(terminator);
}

void FunctionWriter::writeSelection(OpRef selection) {
  const RegionRef region = selection.region();
  Blocks order;
  blocks[mergeBlockOf(selection)].isOrdered = true;
  orderFrom(region.entry(), order);
  orderUnreached(region, order);
  module.emit(code, Code::Branch, labelOf(region.entry()));
  for (const Block block : order) writeBlock(block, block == region.entry() ? selection : OpRef());
  leave(selection);
}

void FunctionWriter::writeLoop(OpRef loop) {
  const RegionRef region = loop.region();
  const Block header = region.blocks()[1], continueBlock = continueBlockOf(loop);
  for (const Block block : {region.entry(), continueBlock, mergeBlockOf(loop)}) blocks[block].isOrdered = true;
  Blocks order, continuing;
  blocks[header].predecessors = 1;
  orderFrom(header, order);
  blocks[continueBlock].isOrdered = false;
  orderFrom(continueBlock, continuing);
  orderUnreached(region, order);
  llvm::append_range(order, continuing);
  writeTerminator(body->terminator(region.entry()));
  for (const Block block : order) writeBlock(block, block == header ? loop : OpRef());
  leave(loop);
}

/// What follows the construct goes on in its merge block.
void FunctionWriter::leave(OpRef construct) {
  enter(mergeBlockOf(construct));
  for (const auto [index, value] : llvm::enumerate(body->terminator(mergeBlockOf(construct)).operands()))
    alias(construct.result(index), value);
}

void FunctionWriter::writeMerge(OpRef construct) {
  module.current = construct;
  module.moveTo(code, construct.location());
  Words words{labelOf(mergeBlockOf(construct))};
  if (const auto selection = construct.as<SelectionOp>()) {
    words.push_back(static_cast<uint32_t>(selection.selectionControl()));
    return module.emit(code, Code::SelectionMerge, words);
  }
  const auto flags = static_cast<uint32_t>(LoopOp(construct).loopControl());
  words.append({labelOf(continueBlockOf(construct)), flags});
  forEachWithParameters(LoopControlKind, flags, [&](const Enumerant& flag) {
    const Attr value = construct.attr(flag.attribute);
    if (!value) fail(construct, "needs the attribute '{}' for its control", flag.attribute);
    // Some have more words than the grammar says.
    for (const Attr word : value.is(kind::Array) ? value.children() : ArrayRef(value))
      module.appendParameters(words, flag, word);
  });
  module.emit(code, Code::LoopMerge, words);
}

/// It is only a hint, so it is left out if a pass has removed or copied a block that it names.
void FunctionWriter::writeMergeHint(OpRef branch) {
  const Attr loop = lookup(branch.discardableAttrs(), key::loopMerge);
  const Attr hint = loop ? loop : lookup(branch.discardableAttrs(), key::selectionMerge);
  if (!hint) return;
  const size_t labels = loop ? 2 : 1;
  if (!hint.is(kind::DenseArray) || hint.child(0) != types::i32 || hint.bytesAs<uint32_t>().size() <= labels)
    fail(branch, "has {} where it needs the words of a merge instruction", hint);
  Words words(hint.bytesAs<uint32_t>());
  for (uint32_t& word : MutableArrayRef(words).take_front(labels)) {
    const Block block = labelled.lookup(word);
    if (!block) return;
    word = labelOf(block);
  }
  module.emit(code, loop ? Code::LoopMerge : Code::SelectionMerge, words);
}

void FunctionWriter::writeTerminator(OpRef op) {
  module.current = op;
  if (op.successors().empty() && !isExit(op)) return writeOperation(op);
  if (!op.is(Branch) && !op.is(BranchConditional) && !op.is(Switch) && !isExit(op))
    fail(op, "is no SPIR-V instruction");
  if (op.discardableAttrs() && !op.parent().is(Selection) && !op.parent().is(Loop)) writeMergeHint(op);
  Words words;
  if (op.is(BranchConditional) || op.is(Switch)) words.push_back(idOf(op.operand(0)));
  words.push_back(labelFor(jumpOf(op, 0)));
  for (unsigned i = 1; i < op.successors().size(); ++i) {
    if (op.is(Switch)) {
      const Attr literals = SwitchOp(op).literals();
      appendNumber(words, op.operandType(0), elementBits(literals, isSplat(literals) ? 0 : i - 1));
    }
    words.push_back(labelFor(jumpOf(op, i)));
  }
  if (const Attr weights = op.is(BranchConditional) ? BranchConditionalOp(op).branchWeights() : Attr())
    for (const Attr weight : weights.children()) words.push_back(static_cast<uint32_t>(weight.value()));
  module.emit(code,
              op.is(Switch)              ? Code::Switch
              : op.is(BranchConditional) ? Code::BranchConditional
                                         : Code::Branch,
              words);
  for (const auto& [id, target] : splitEdges) {
    startLabel(id);
    module.emit(code, Code::Branch, labelOf(target));
  }
  splitEdges.clear();
}

uint32_t FunctionWriter::labelFor(Jump jump) {
  if (jump.values.empty()) return labelOf(jump.target);
  BlockFacts& target = blocks[jump.target];
  target.isLeftFor |= jump.isExit;
  const auto record = [&](uint32_t from) {
    incoming.push_back({from, jump.values, target.lastIncoming});
    return target.lastIncoming = static_cast<uint32_t>(incoming.size() - 1);
  };
  // A phi has one value for each predecessor, so a second edge with other values needs a block of its own.
  if (target.lastDirect == none || incoming[target.lastDirect].label != label) {
    target.lastDirect = record(label);
  } else if (incoming[target.lastDirect].values != jump.values) {
    record(splitEdges.emplace_back(module.freshId(), jump.target).first);
    return splitEdges.back().first;
  }
  return labelOf(jump.target);
}

} // namespace skerry::spirv::binary
