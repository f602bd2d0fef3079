// Reads functions and graphs. A function's constructs are found first, so that each instruction becomes an op in its
// final block at once. Branches and the constructs' own ops are made last, when all that they pass on is known.
#pragma once

#include "spirv_binary/read/module_reader.h"

namespace skerry::spirv::binary {

class FunctionReader {
public:
  explicit FunctionReader(ModuleReader& module) : module(module), context(module.context) {}

  /// Adds the function or graph that starts at this instruction to the module, and returns the index of its end.
  uint32_t read(uint32_t index, Location location);

private:
  struct BlockFacts {
    /// Indices of its instructions. `merge` is `last` if it has no merge instruction.
    uint32_t first = 0, merge = 0, last = 0;
    uint32_t firstPhi = 0, phiCount = 0;
    /// Where its instructions go, and where a branch from outside its own loop goes.
    Block body, entry;
    Value condition;
    Location branchLocation;
    /// In the order in which the binary first mentions blocks, which MLIR gives to those of a function.
    uint32_t mention = ~0U;
    bool isLabelled = false;
  };
  struct EdgeFacts {
    SmallVector<Value, 2> arguments;
    /// The first edge between the same two blocks, which holds the arguments of all.
    uint32_t first = 0;
    /// See FlowEdge::needsStep.
    Block step;
  };
  struct ConstructFacts {
    Region region;
    /// The block that starts with its op, and the first and last of its region.
    Block host, first, last;
    /// Of a loop with more than one block.
    Block continueBlock;
    /// What its merge block gives, and what stands for its results until it has them.
    SmallVector<Value, 2> yielded, results;
    Location location;
  };

  // read_function.cpp
  uint32_t readParameters(uint32_t index, Type signature, OpState& function);
  uint32_t readGraph(uint32_t index, Type signature);
  uint32_t scanBlocks(uint32_t index);
  void scanEdges(Label label);
  Label nextLabel(Instruction& instruction);
  void createBlocks();
  void createPhis(Label label);
  void readBlock(Label label);
  void passPhiOperands();
  void collectPhiOperands(Label label);

  // read_branches.cpp
  /// The local value as it is known in `region`, at the block `at`.
  Value reach(uint32_t id, Construct region, Label at);
  Value yieldFrom(uint32_t id, Construct construct);
  Value passTo(uint32_t id, Label target, Block block);
  void addBranch(Label label);
  void addSuccessor(OpState& branch, uint32_t edge);
  void addJump(Block from, Block to, ArrayRef<Value> arguments, Location location);
  void addExit(uint32_t edge, Block block);
  Attr nextCases(Instruction& instruction, Type selector);
  void keepMergeHint(Label label, OpState& branch);
  bool mayOmitHeader(Label label);
  bool hasContinueConstruct(const ConstructNode& loop);
  void addConstruct(Construct construct);
  void addLabel(Label label);
  void orderBlocks();

  // read_operations.cpp
  void readOperation(Instruction instruction, Location location);
  Op decode(const Encoding& encoding, Instruction& instruction, Type type, uint32_t id, Location location);
  struct Operands;
  void decodeWord(const Word& word, Instruction& instruction, Operands& operands);
  void decodeFlags(const Word& word, Instruction& instruction, Operands& operands);
  void defineLocal(uint32_t id, Value value);
  Value valueOf(uint32_t id, const Instruction& user);
  Value materialize(uint32_t id, const Instruction& user);
  Value materializeExpression(uint32_t id);
  Value add(Opcode opcode, Type type, Location location, Attr only = {});

  BlockFacts& facts(Label label) { return blocks[label.index]; }
  ConstructFacts& facts(Construct construct) { return constructs[construct.index]; }

  ModuleReader& module;
  Context& context;
  Body* body = nullptr;
  /// The index of the function's first instruction.
  uint32_t start = 0;
  uint32_t mentions = 0;
  bool keepsHints = false;

  // Where the next op goes.
  Block block;
  Label current;
  Construct region;

  FlowGraph graph;
  SmallVector<BlockFacts, 0> blocks;
  SmallVector<EdgeFacts, 0> edges;
  SmallVector<ConstructFacts, 0> constructs;
  /// Indices of instructions.
  SmallVector<uint32_t, 0> phis;
  /// For the block whose phis are being read: the first edge to it from each block.
  SmallVector<uint32_t, 0> edgeFrom;
  /// The values that stand for an id outside its construct: by the id, and the block that passes it on.
  DenseMap<std::pair<uint32_t, Block>, Value> standIns;
};

} // namespace skerry::spirv::binary
