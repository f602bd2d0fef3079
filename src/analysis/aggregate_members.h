// Looks through chains of llvm.insertvalue. A long chain is read once, however many members are taken from it.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

class AggregateMembers {
public:
  explicit AggregateMembers(Body& body) : body(body), budget(size_t(body.nodeCount()) * 16) {}

  /// The part of `holder` at `position`; or `holder` itself, if that is empty.
  struct Place {
    Value holder;
    ArrayRef<int64_t> position;
  };
  /// Where the member came from, as far back as is known.
  Place trace(Place place);

private:
  /// The last op in the chain that inserts into member `index`, or else the chain's start. None if it is too dear.
  Value lastWriter(Value container, int64_t index);

  Body& body;
  /// Where each container's writers, one for each member, start.
  DenseMap<Value, size_t> starts;
  SmallVector<Value, 0> writers;
  size_t budget;
};

} // namespace skerry
