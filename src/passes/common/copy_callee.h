// Copies a callee's body for one call. The optimiser's inliner and MLIR's differ only in what they override.
#pragma once

#include "ir/builder.h"

namespace skerry {

/// Where a call stands.
struct CallSite {
  OpRef call, callee;
  /// At the end of what comes before the call.
  Builder& builder;
  /// Ops for the start of the caller's entry block, last first.
  SmallVectorImpl<Op>& entryOps;
};

bool isReturn(OpRef op);
/// Whether the callee's body needs blocks of its own in the caller.
bool needsBlocks(OpRef callee);

class CalleeCopier {
public:
  /// Returns the copied blocks, which belong to no region. The first one's ops take the call's place. If there are
  /// more, the last is empty, and is for the ops after the call; `staysApart` asks for that even for a short callee.
  /// The call's results are replaced.
  SmallVector<Block, 8> copy(bool staysApart = false);

protected:
  explicit CalleeCopier(const CallSite& site)
      : site(site), call(site.call), context(call.context()), body(call.body()), source(*site.callee.region().body) {}
  ~CalleeCopier() = default;

  /// What stands for a parameter that is passed by value, as a `type`.
  virtual Value passByValue(Value parameter, Value argument, Type type) = 0;
  virtual Location relocated(Location inner) = 0;
  /// Mends what the copy says of aliasing and of loops.
  virtual void adopt(OpRef original, OpRef copy) = 0;
  virtual unsigned allocaSpace() = 0;

  /// A slot in the caller's entry block.
  Value addSlot(Location location, Type pointer, Type type, uint64_t alignment, Type countType);
  /// Starts the slot's life at `builder`, and ends it where the copy is left.
  void limitLifetime(Builder builder, Value slot);

  const CallSite site;
  const OpRef call;
  Context& context;
  Body &body, &source;

private:
  void adoptAll(RegionRef originals, RegionRef copies);
  void note(OpRef copy);
  void moveSlots(Block entry);
  void leave(SmallVectorImpl<Block>& blocks, bool staysApart);

  size_t allocaCount = 0;
  /// The slots that have lifetime markers already, and those that get them.
  DenseSet<Value> marked;
  SmallVector<Value, 8> slots;
  Value savedStack;
};

} // namespace skerry
