// Finds how the selections and loops of one function nest, from its branches and merge instructions alone.
#pragma once

#include "support/id.h"

namespace skerry::spirv::binary {

/// A block of the binary, numbered in the order in which the function lists them.
using Label = Id<struct LabelTag>;
/// A selection or a loop. Number 0 is the function itself.
using Construct = Id<struct ConstructTag>;

inline constexpr Construct wholeFunction{0};

enum class EdgeKind : uint8_t {
  Plain,       ///< To a block of the same region, or into a construct that lies in it.
  Back,        ///< To the header of the loop whose region it is in.
  Merge,       ///< To the end of its own construct.
  Break,       ///< These three leave one or more selections on their way.
  Continue,    //
  SwitchBreak, //
};

struct FlowEdge {
  Label from, to;
  EdgeKind kind = EdgeKind::Plain;

  bool isExit() const { return kind >= EdgeKind::Break; }
  /// Whether it may need a block on its way: to hold its exit, or to be the continue block of a loop that has one
  /// block.
  bool needsStep() const { return isExit() || (kind == EdgeKind::Back && from == to); }
};

struct FlowNode {
  uint32_t firstEdge = 0, edgeCount = 0;
  /// What its merge instruction names, if it has one.
  Label merge, continueTarget;
  bool isSwitch = false;

  // The rest is found by `findConstructs`.
  /// Where a branch to it comes from: the construct around it, or around the loop that it heads.
  Construct outer;
  Construct heads, ends;
};

struct ConstructNode {
  Label header, merge, continueTarget;
  /// A loop's block that branches back to its header.
  Label latch;
  Construct parent;
  /// What a break from here leaves, itself included. A switch outside the nearest loop does not count.
  Construct nearestLoop, nearestSwitch;
  uint32_t depth = 0;
  /// Its place in a preorder walk, and the number of constructs in its subtree.
  uint32_t enter = 0, size = 1;

  bool isLoop() const { return bool(continueTarget); }
};

class FlowGraph {
public:
  void clear();
  /// Nests the blocks. If the merge instructions do not describe a tree that regions can hold, all blocks are left in
  /// the function, and the result is false.
  bool findConstructs();
  void flatten();

  FlowNode& operator[](Label label) { return nodes[label.index]; }
  ConstructNode& operator[](Construct construct) { return constructs[construct.index]; }
  MutableArrayRef<FlowEdge> edgesFrom(Label label) {
    return MutableArrayRef(edges).slice((*this)[label].firstEdge, (*this)[label].edgeCount);
  }
  /// Indices in `edges`, in order.
  ArrayRef<uint32_t> edgesTo(Label label);

  bool headsLoop(Label label) { return (*this)[label].heads && (*this)[label].continueTarget; }
  /// The construct whose region holds the block's instructions, and the one that holds its branch.
  Construct regionOfBody(Label label) { return headsLoop(label) ? (*this)[label].heads : (*this)[label].outer; }
  Construct regionOfBranch(Label label) { return (*this)[label].heads ? (*this)[label].heads : (*this)[label].outer; }
  /// A construct contains itself.
  bool contains(Construct outer, Construct inner) {
    return (*this)[inner].enter - (*this)[outer].enter < (*this)[outer].size;
  }

  /// Every block dominates an unreachable one.
  bool dominates(Label a, Label b);
  bool isReachable(Label label);

  SmallVector<FlowNode, 0> nodes;
  SmallVector<FlowEdge, 0> edges;
  /// Each comes after its parent.
  SmallVector<ConstructNode, 0> constructs;
  /// The blocks, breadth first; those that no branch reaches come last.
  SmallVector<Label, 0> order;

private:
  struct TreeRange {
    uint32_t enter = 0, size = 0;
  };

  Construct homeOfDead(Label label);
  bool visit(Label label);
  bool open(Label header);
  bool classify(FlowEdge& edge, Construct region);
  bool place(Label label, Construct outer);
  void enqueue(Label label);
  void numberConstructs();
  void findDominators();

  SmallVector<bool, 0> isQueued;
  /// Merge blocks and continue targets, which belong to the function even if nothing branches to them.
  SmallVector<Label, 0> promised;
  SmallVector<uint32_t, 0> incoming, firstIncoming;
  SmallVector<TreeRange, 0> dominatorTree;
};

} // namespace skerry::spirv::binary
