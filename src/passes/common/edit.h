// Edits of blocks and edges that several passes make.
#pragma once

#include "dialects/llvm/build.h"
#include "passes/common/state.h"

namespace skerry {

/// What the edge passes for `argument` of its target.
inline Value passedAlong(Body& body, Edge edge, Value argument) {
  const OpRef branch = body.terminator(edge.from);
  return body.resolve(branch.argumentsOf(branch.successors()[edge.index])[body.numberOf(argument)]);
}

/// The number of the successor that a cond_br or a switch, of llvm or of cf, takes when its operand has these bits.
unsigned edgeTakenFor(OpRef branch, uint64_t bits);

/// Lets `edit` change the arguments of each of the terminator's edges, in time linear in all of them together.
void editEdgeArguments(OpRef terminator, function_ref<void(Successor& edge, SmallVectorImpl<Value>& arguments)> edit);

/// Removes the block arguments that `doomed` picks, and what every edge passes for them.
void eraseBlockArguments(RegionRef region, function_ref<bool(Value)> doomed);

/// Erases the block's terminator, which stays readable, and gives a builder that appends in its place.
Builder replaceTerminator(Body& body, Block block);

/// Makes the block end in a plain branch along its successor number `index`.
void keepOnlyEdge(Body& body, Block block, unsigned index);

/// Erases the block's ops. The caller takes it out of its region.
void clearBlock(Body& body, Block block);

bool removeUnreachableBlocks(RegionState& state);

/// A block in no region, with the same arguments as `target`, that passes them on to it.
Block addForwardingBlock(Body& body, Block target, Location location);

// These two leave the function's analyses as they were, which know nothing of the new block.

/// Such a block at the end of the function.
Block addBlockBefore(FunctionState& function, Block target);
/// Such a block for the loop's header, which takes over all edges from outside the loop.
Block addPreheader(FunctionState& function, Loop loop);

/// Calls `build` with a builder at the start of the block.
void buildAtStart(Body& body, Block block, Location location, function_ref<void(Builder&)> build);
/// The same before its terminator.
void buildAtEnd(Body& body, Block block, Location location, function_ref<void(Builder&)> build);

/// The same bits as another scalar or vector type of the same stored size. `cast` builds each step.
Value reinterpretBits(Body& body, Value value, Type to, const ll::DataLayout& layout,
                      function_ref<Value(Opcode, Type, Value)> cast);

} // namespace skerry
