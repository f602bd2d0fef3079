// Copying ops, within a body or from one to another of the same context.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

class Cloner {
public:
  Cloner(Body& from, Body& to) : from(from), to(to) {}

  /// A value or block that is not mapped stands for itself, which makes sense only within one body.
  void map(Value original, Value copy) { values.grow(original) = copy; }
  void map(Block original, Block copy) { blocks.grow(original) = copy; }
  Value operator[](Value original) const { return values.lookup(original) ? values[original] : original; }
  Block operator[](Block original) const { return blocks.lookup(original) ? blocks[original] : original; }

  /// A deep copy that is in no block yet; its results are mapped. Its operands must be mapped already.
  Op clone(Op op);
  /// Copies the blocks, in any order of definition and use, to the end of `into`. An argument that is mapped already
  /// is left out of its block's copy, which is how a call's operands take the place of the callee's parameters.
  void cloneBlocks(ArrayRef<Block> originals, Region into);

private:
  Op copy(Op op);
  SmallVector<Block, 8> copyBlocks(ArrayRef<Block> originals, Region into);
  void remapOperands(Op copied);

  Body& from;
  Body& to;
  IdMap<Value, Value> values;
  IdMap<Block, Block> blocks;
};

/// A copy, in the same context, of an op that uses no value from outside.
Module cloneModule(OpRef root);

/// Frees the room of erased ops in the functions inside `root` that hold mostly those. All ids in them change.
void compactFunctions(OpRef root);

} // namespace skerry
