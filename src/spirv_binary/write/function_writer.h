// Writes functions and graphs, in one sweep. Regions become blocks, depth first as in MLIR, so that each comes after
// its dominators. A block's arguments become phis, which are put in at the end, when all its predecessors are known.
#pragma once

#include "spirv_binary/write/module_writer.h"

namespace skerry::spirv::binary {

class FunctionWriter {
public:
  explicit FunctionWriter(ModuleWriter& module) : module(module) {}

  void write(OpRef function);

private:
  static constexpr uint32_t none = ~0U;

  /// An edge of the binary into a block with arguments.
  struct Incoming {
    uint32_t label;
    ArrayRef<Value> values;
    uint32_t previous;
  };
  struct BlockFacts {
    uint32_t label = 0;
    /// Indices in `incoming`: the last edge, and the last that needed no block of its own.
    uint32_t lastIncoming = none, lastDirect = none;
    uint32_t predecessors = 0;
    bool isOrdered = false, isLeftFor = false, isBypassed = false;
  };
  /// Where a block's phis belong in `code`.
  struct PhiPlace {
    Block block;
    size_t position;
  };
  /// An edge as the binary has it.
  struct Jump {
    Block target;
    ArrayRef<Value> values;
    bool isExit;
  };
  using Blocks = SmallVector<Block, 8>;

  // write_function.cpp
  void writeHead(OpRef function, Section& section);
  void writeGraph(OpRef graph);
  void finish(Section& section);
  void writePhis(Section& section, Block block);

  // write_blocks.cpp
  uint32_t labelOf(Block block);
  bool isBypassed(OpRef branch, Block successor) const;
  Jump jumpOf(OpRef terminator, unsigned successor) const;
  void orderFrom(Block start, Blocks& order);
  void orderUnreached(RegionRef region, Blocks& order);
  void startLabel(uint32_t id);
  void enter(Block block);
  bool hasOneSource(Block block, Value argument);
  void alias(Value value, Value source);
  void writeBlock(Block block, OpRef headerOf = {});
  void writeSelection(OpRef selection);
  void writeLoop(OpRef loop);
  void leave(OpRef construct);
  void writeMerge(OpRef construct);
  void writeMergeHint(OpRef branch);
  void writeTerminator(OpRef op);
  uint32_t labelFor(Jump jump);

  // write_operations.cpp
  uint32_t idOf(Value value) { return ids[value] != 0 ? ids[value] : assignId(value); }
  uint32_t assignId(Value value);
  uint32_t declare(OpRef op);
  void writeOperation(OpRef op);
  void encode(OpRef op, const Encoding& encoding, Words& words);
  void encodeWord(OpRef op, const Word& word, Words& words);
  void encodeFlags(OpRef op, const Word& word, bool isSecondAccess, Words& words);

  ModuleWriter& module;
  Body* body = nullptr;
  Block entry;
  /// The entry block's variables, and all that follows them.
  Section variables, code;
  /// The block of the binary that is being written.
  uint32_t label = 0;
  unsigned depth = 0;

  IdMap<Value, uint32_t> ids;
  /// Block arguments that need no phi.
  IdMap<Value, bool> isAlias;
  IdMap<Block, BlockFacts> blocks;
  SmallVector<Incoming, 0> incoming;
  SmallVector<PhiPlace, 0> phiPlaces;
  /// Edges of the current branch that need a block of their own, with its label.
  SmallVector<std::pair<uint32_t, Block>, 0> splitEdges;
  /// By the number of a spirv.mlir.label; none if several have it.
  DenseMap<uint64_t, Block> labelled;
};

} // namespace skerry::spirv::binary
