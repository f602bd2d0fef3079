// Which instructions of a block must come before which.
#pragma once

#include "targets/r600/machine.h"

namespace skerry::r600::codegen {

/// The nodes are the block's instructions, by their numbers.
class DependenceGraph {
public:
  struct Edge {
    uint32_t from, to;
    /// The two may share a bundle, whose reads all come before its writes.
    bool isWeak;
  };
  struct Node {
    uint32_t predecessorCount = 0;
    /// About how many bundles must follow it, itself included.
    uint32_t height = 0;
    /// Whether a fetch waits for it with nothing but ALU work between.
    bool feedsFetch = false;
    uint32_t firstEdge = 0;
  };

  /// One graph serves all the function's blocks in turn.
  explicit DependenceGraph(const MachineFunction& function);
  void build(ArrayRef<Instruction> instructions);

  ArrayRef<Edge> edgesFrom(uint32_t node) const {
    return {edges.data() + nodes[node].firstEdge, edges.data() + nodes[node + 1].firstEdge};
  }

  /// With one more at the end.
  std::vector<Node> nodes;

private:
  static constexpr uint32_t none = ~0U;

  /// A variable, an array or a kind of memory.
  struct Resource {
    uint32_t block = 0, writer = none, lastReading = none;
  };
  struct Reading {
    uint32_t reader, earlier;
  };

  Resource& resource(size_t number);
  Resource& resourceOf(Operand operand) {
    return resource(operand.isVariable() ? operand.value : firstArray + operand.array());
  }
  void noteRead(Resource& read, uint32_t node);
  void noteWrite(Resource& written, uint32_t node);
  void noteEffect(const Instruction& instruction, uint32_t node);
  void limitWritesInFlight(const Instruction& write, uint32_t node);
  void sortEdges();
  void measure(ArrayRef<Instruction> instructions);

  const size_t globalMemory, localMemory, firstArray;
  std::vector<Resource> resources;
  std::vector<Reading> readings;
  std::vector<Edge> found, edges;
  SmallVector<uint32_t, 8> writes;
  uint32_t blockNumber = 0;
};

} // namespace skerry::r600::codegen
