// The storage of ops, values, blocks and regions. Each op that is isolated from above (a function, a module) keeps
// its regions in a Body of its own, so ids are dense per function and side tables are small.
//
// Ids are stable, and nodes never move. There are no use lists: `replace` forwards one value to another, `erase`
// marks an op, and `settle` applies both in one sweep. Between passes a body is always settled.
// Include ir/op_ref.h, which completes this header.
#pragma once

#include "ir/context.h"
#include "ir/op_attrs.h"
#include "support/id.h"

namespace skerry {

using Op = Id<struct OpTag>;
/// Ops and values share one index space: an op's results have its own index and the next ones.
using Value = Id<struct ValueTag>;
using Block = Id<struct BlockTag>;
using Region = Id<struct RegionTag>;

class Body;

/// An edge. Its arguments are `count` operands from `first`; all edges' arguments end the operand list, in order.
struct Successor {
  Block block;
  uint32_t first = 0;
  uint32_t count = 0;
};

/// The parts of an op that do not fit in its node.
struct WideParts {
  MutableArrayRef<Value> operands;
  MutableArrayRef<Successor> successors;
  ArrayRef<uint32_t> groupSizes;
  ArrayRef<Region> regions;
  Body* inner = nullptr;
  uint32_t resultCount = 0;
};

/// An op with its first result, a further result, or a block argument.
struct Node {
  static constexpr unsigned inlineOperands = 3;
  static constexpr uint8_t isWide = 255;

  Type type;
  Attr storedAttrs;
  Location location;
  Block block;
  uint32_t flags = 0;
  Opcode opcode = pseudo::Erased;
  uint8_t operandCount = 0; ///< Or `isWide`.
  /// The operands; or, if wide, the index of the WideParts; or an Argument's or Result's number.
  Value words[inlineOperands];
};
static_assert(sizeof(Node) == 48);

struct BlockData {
  SmallVector<Op, 0> ops;
  SmallVector<Value, 2> arguments;
  Region region;
};

struct RegionData {
  SmallVector<Block, 2> blocks;
  Op parent; ///< None if the region belongs to the op that owns this body, or to no op yet.
};

/// Everything that makes an op. Most ops need only the short form of `Body::create`.
struct OpState {
  OpState(Context& context, Opcode opcode, Location location)
      : opcode(opcode), location(location), attrs(context, opcode) {}

  /// Call after all the ordinary operands have been added.
  void addSuccessor(Block block, ArrayRef<Value> arguments = {});

  Opcode opcode;
  Location location;
  AttrDraft attrs;
  SmallVector<Value, 8> operands;
  /// The size of each operand group; needed only if the row has more than one that is optional or variadic.
  SmallVector<uint32_t, 4> groupSizes;
  SmallVector<Type, 2> resultTypes;
  SmallVector<Successor, 2> successors;
  /// Regions of `inner` for an isolated op, and of the body that gets the op otherwise.
  SmallVector<Region, 1> regions;
  std::unique_ptr<Body> inner;
};

class Body {
public:
  explicit Body(Context& context);
  ~Body();
  Body(const Body&) = delete;
  Body& operator=(const Body&) = delete;

  Context& context() const { return *owningContext; }
  /// The op whose regions this body holds; null for the body of a top-level op.
  OpRef owner() const;

  /// The body in which `node` has this id.
  static Body& holding(const Node& node, Op id) {
    const auto* first = reinterpret_cast<const char*>(&node - id.index % chunkSize);
    return *reinterpret_cast<const Chunk*>(first - offsetof(Chunk, nodes))->body;
  }

  bool hasInnerBodies() const { return !innerBodies.empty(); }

  // Side tables need this many entries.
  uint32_t nodeCount() const { return usedNodes; }
  size_t blockCount() const { return blockData.size(); }

  Node& node(Op op) const { return nodeAt(op.index); }
  Node& node(Value value) const { return nodeAt(value.index); }
  inline OpRef operator[](Op op);
  Type type(Value value) const { return node(value).type; }
  /// The op that defines the value; null for a block argument.
  inline OpRef definition(Value value);
  bool isArgument(Value value) const { return node(value).opcode == pseudo::Argument; }
  /// Its position among its block's arguments, or its op's results.
  unsigned numberOf(Value value) const;
  Block blockOf(Value value) const;

  MutableArrayRef<Value> operands(Op op) const {
    Node& n = node(op);
    return n.operandCount == Node::isWide ? wide(n).operands : MutableArrayRef<Value>(n.words, n.operandCount);
  }
  WideParts& wide(const Node& n) const { return *wideParts[n.words[0].index]; }

  /// These make an op that is in no block yet. `type` is null for an op without a result.
  Op create(Opcode opcode, Type type, ArrayRef<Value> operands, Location location, const OpAttrs& attrs);
  Op create(OpState& state);
  Value createPlaceholder(Type type, Location location);
  void append(Block block, Op op) {
    node(op).block = block;
    data(block).ops.push_back(op);
  }
  /// Linear in the block's size: to insert many ops, refill the block.
  void insert(Block block, size_t position, ArrayRef<Op> ops);
  /// Empties the block, so that a sweep can refill it with `append`.
  SmallVector<Op, 0> takeOps(Block block);

  /// Replaces the ordinary operands, and keeps the successors' arguments.
  void setOperands(Op op, ArrayRef<Value> operands, ArrayRef<uint32_t> groupSizes = {});
  void setSuccessorArguments(Op op, unsigned successor, ArrayRef<Value> arguments);

  /// References to block and region data last until the next block or region is made.
  BlockData& data(Block block) { return blockData[block.index]; }
  RegionData& data(Region region) { return regionData[region.index]; }
  ArrayRef<Op> ops(Block block) const { return blockData[block.index].ops; }
  ArrayRef<Value> arguments(Block block) const { return blockData[block.index].arguments; }
  ArrayRef<Block> blocks(Region region) const { return regionData[region.index].blocks; }
  /// The block's last op; null if it is empty.
  inline OpRef terminator(Block block);
  inline ArrayRef<Successor> successors(Block block);

  Region createRegion();
  /// A block in no region yet.
  Block createBlock();
  void appendBlock(Region region, Block block);
  Block addBlock(Region region);
  Value addArgument(Block block, Type type, Location location);
  /// Removes the arguments that `doomed` picks; the caller changes the edges.
  void eraseArguments(Block block, function_ref<bool(Value)> doomed);

  /// Every use of `from` becomes one of `to`, at the latest when the body is settled.
  void replace(Value from, Value to);
  Value resolve(Value value) {
    return value.index < forwarded.size() && forwarded[value.index] ? followForwarding(value) : value;
  }
  void resolveOperands(Op op) {
    if (forwarded.empty()) return;
    for (Value& operand : operands(op)) operand = resolve(operand);
  }
  /// The op stays in its block's list, as pseudo::Erased, until the body is settled.
  void erase(Op op);
  /// Drops erased ops from the blocks and rewrites forwarded operands. Free if there are none.
  void settle();
  /// Exchanges all that the two hold, which must be no inner body. Each keeps its owner.
  void swapContents(Body& other);

private:
  static constexpr unsigned chunkBits = 3;
  static constexpr unsigned chunkSize = 1U << chunkBits;

  struct Chunk {
    Body* body;
    Node nodes[chunkSize];
  };

  Node& nodeAt(uint32_t index) const {
    assert(index < usedNodes);
    return chunks[index >> chunkBits]->nodes[index & (chunkSize - 1)];
  }
  inline Node& addNode();
  void addChunk();
  WideParts& widen(Op op);
  Value followForwarding(Value value);
  template <class T>
  MutableArrayRef<T> copyToArena(ArrayRef<T> items);

  Context* owningContext;
  SmallVector<Chunk*, 2> chunks;
  SmallVector<WideParts*, 0> wideParts;
  SmallVector<BlockData, 1> blockData;
  SmallVector<RegionData, 1> regionData;
  SmallVector<Value, 0> forwarded;
  SmallVector<std::unique_ptr<Body>, 0> innerBodies;
  llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, 512, 512, 4> arena;
  Body* outer = nullptr;
  Op ownerOp;
  uint32_t usedNodes = 0;
  bool hasErased = false;
};

} // namespace skerry
