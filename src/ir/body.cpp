#include "ir/op_ref.h"

namespace skerry {

void OpState::addSuccessor(Block block, ArrayRef<Value> arguments) {
  successors.push_back({block, static_cast<uint32_t>(operands.size()), static_cast<uint32_t>(arguments.size())});
  llvm::append_range(operands, arguments);
}

Body::Body(Context& context) : owningContext(&context) {}

Body::~Body() = default;

OpRef Body::owner() const { return outer ? OpRef(*outer, ownerOp) : OpRef(); }

[[gnu::noinline]] void Body::addChunk() { chunks.emplace_back(arena.Allocate<Chunk>())->body = this; }

inline Node& Body::addNode() {
  if (usedNodes % chunkSize == 0) addChunk();
  return *new (&nodeAt(usedNodes++)) Node();
}

template <class T>
MutableArrayRef<T> Body::copyToArena(ArrayRef<T> items) {
  return items.empty() ? MutableArrayRef<T>() : items.copy(arena);
}

WideParts& Body::widen(Op op) {
  Node& n = node(op);
  if (n.operandCount == Node::isWide) return wide(n);
  auto* parts = new (arena.Allocate<WideParts>()) WideParts();
  parts->operands = copyToArena<Value>(operands(op));
  parts->resultCount = n.type ? 1 : 0;
  n.operandCount = Node::isWide;
  n.words[0] = Value(wideParts.size());
  wideParts.push_back(parts);
  return *parts;
}

unsigned Body::numberOf(Value value) const {
  const Node& n = node(value);
  return n.opcode == pseudo::Argument || n.opcode == pseudo::Result ? n.words[0].index : 0;
}

Block Body::blockOf(Value value) const {
  const Node& n = node(value);
  return n.opcode == pseudo::Result ? nodeAt(value.index - n.words[0].index).block : n.block;
}

Op Body::create(Opcode opcode, Type type, ArrayRef<Value> operands, Location location, const OpAttrs& attrs) {
  const Op op(usedNodes);
  Node& n = addNode();
  n.type = type;
  n.storedAttrs = attrs.stored;
  n.location = location;
  n.flags = attrs.flags;
  n.opcode = opcode;
  if (operands.size() > Node::inlineOperands) {
    widen(op).operands = copyToArena(operands);
  } else {
    n.operandCount = static_cast<uint8_t>(operands.size());
    for (size_t i = 0; i < operands.size(); ++i) n.words[i] = operands[i];
  }
  return op;
}

Op Body::create(OpState& state) {
  const Type first = state.resultTypes.empty() ? Type() : state.resultTypes[0];
  const Op op = create(state.opcode, first, state.operands, state.location, state.attrs.finish());
  const bool needsSizes = !state.groupSizes.empty() && opDef(state.opcode).has(OperandSegments);
  if (state.resultTypes.size() <= 1 && state.successors.empty() && state.regions.empty() && !needsSizes) return op;

  WideParts& parts = widen(op);
  parts.resultCount = static_cast<uint32_t>(state.resultTypes.size());
  parts.successors = copyToArena<Successor>(state.successors);
  parts.regions = copyToArena<Region>(state.regions);
  if (needsSizes) parts.groupSizes = copyToArena<uint32_t>(state.groupSizes);
  for (size_t i = 1; i < state.resultTypes.size(); ++i) {
    Node& result = addNode();
    result.opcode = pseudo::Result;
    result.type = state.resultTypes[i];
    result.location = state.location;
    result.words[0] = Value(i);
  }
  if (state.inner) {
    parts.inner = innerBodies.emplace_back(std::move(state.inner)).get();
    parts.inner->outer = this;
    parts.inner->ownerOp = op;
  } else {
    for (const Region region : state.regions) data(region).parent = op;
  }
  return op;
}

Value Body::createPlaceholder(Type type, Location location) {
  return Value(create(pseudo::Placeholder, type, {}, location, {}).index);
}

void Body::insert(Block block, size_t position, ArrayRef<Op> ops) {
  for (const Op op : ops) node(op).block = block;
  data(block).ops.insert(data(block).ops.begin() + position, ops.begin(), ops.end());
}

SmallVector<Op, 0> Body::takeOps(Block block) {
  SmallVector<Op, 0> taken = std::move(data(block).ops);
  data(block).ops.reserve(taken.size());
  return taken;
}

void Body::setOperands(Op op, ArrayRef<Value> replacements, ArrayRef<uint32_t> groupSizes) {
  const OpRef ref = (*this)[op];
  const size_t oldCount = ref.ordinaryOperands().size();
  SmallVector<Value, 8> all(replacements);
  llvm::append_range(all, operands(op).drop_front(oldCount));
  if (Node& n = node(op); n.operandCount != Node::isWide && all.size() <= Node::inlineOperands && groupSizes.empty()) {
    n.operandCount = static_cast<uint8_t>(all.size());
    llvm::copy(all, n.words);
    return;
  }
  WideParts& parts = widen(op);
  parts.operands = copyToArena<Value>(all);
  parts.groupSizes = copyToArena(groupSizes);
  for (Successor& edge : parts.successors) edge.first += static_cast<uint32_t>(replacements.size() - oldCount);
}

void Body::setSuccessorArguments(Op op, unsigned successor, ArrayRef<Value> arguments) {
  WideParts& parts = widen(op);
  Successor& edge = parts.successors[successor];
  const ArrayRef<Value> old = parts.operands;
  SmallVector<Value, 8> all(old.take_front(edge.first));
  llvm::append_range(all, arguments);
  llvm::append_range(all, old.drop_front(edge.first + edge.count));
  if (all.size() > old.size()) {
    parts.operands = copyToArena<Value>(all);
  } else {
    parts.operands = parts.operands.take_front(all.size());
    llvm::copy(all, parts.operands.begin());
  }
  for (Successor& later : parts.successors.drop_front(successor + 1))
    later.first += static_cast<uint32_t>(arguments.size()) - edge.count;
  edge.count = static_cast<uint32_t>(arguments.size());
}

Region Body::createRegion() {
  regionData.emplace_back();
  return Region(regionData.size() - 1);
}

Block Body::createBlock() {
  blockData.emplace_back();
  return Block(blockData.size() - 1);
}

void Body::appendBlock(Region region, Block block) {
  data(block).region = region;
  data(region).blocks.push_back(block);
}

Block Body::addBlock(Region region) {
  const Block block = createBlock();
  appendBlock(region, block);
  return block;
}

Value Body::addArgument(Block block, Type type, Location location) {
  const Value value(usedNodes);
  Node& n = addNode();
  n.opcode = pseudo::Argument;
  n.type = type;
  n.location = location;
  n.block = block;
  n.words[0] = Value(arguments(block).size());
  data(block).arguments.push_back(value);
  return value;
}

void Body::eraseArguments(Block block, function_ref<bool(Value)> doomed) {
  llvm::erase_if(data(block).arguments, doomed);
  for (size_t i = 0; i < arguments(block).size(); ++i) node(arguments(block)[i]).words[0] = Value(i);
}

void Body::replace(Value from, Value to) {
  to = resolve(to);
  if (from == to) return;
  if (from.index >= forwarded.size()) forwarded.resize(usedNodes);
  forwarded[from.index] = to;
}

Value Body::followForwarding(Value value) {
  Value last = value;
  while (last.index < forwarded.size() && forwarded[last.index]) last = forwarded[last.index];
  while (value != last) value = std::exchange(forwarded[value.index], last);
  return last;
}

void Body::erase(Op op) {
  node(op).opcode = pseudo::Erased;
  hasErased = true;
}

void Body::settle() {
  if (!hasErased && forwarded.empty()) return;
  const ArrayRef<Value> targets = forwarded;
  for (BlockData& block : blockData)
    llvm::erase_if(block.ops, [&](Op op) {
      if (node(op).opcode == pseudo::Erased) return true;
      if (targets.empty()) return false;
      for (Value& operand : operands(op))
        if (operand.index < targets.size() && targets[operand.index]) operand = followForwarding(operand);
      return false;
    });
  forwarded.clear();
  hasErased = false;
}

void Body::swapContents(Body& other) {
  assert(!hasInnerBodies() && !other.hasInnerBodies());
  const auto contents = [](Body& body) {
    return std::tie(body.chunks, body.wideParts, body.blockData, body.regionData, body.forwarded, body.arena,
                    body.usedNodes, body.hasErased);
  };
  auto own = contents(*this), others = contents(other);
  own.swap(others);
  for (Body* body : {this, &other})
    for (Chunk* chunk : body->chunks) chunk->body = body;
}

} // namespace skerry
