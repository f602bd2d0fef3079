#include "analysis/aggregate_members.h"

#include "dialects/llvm/build.h"

namespace skerry {
namespace {

ArrayRef<int64_t> positionOf(OpRef insert) { return ll::InsertValueOp(insert).position().bytesAs<int64_t>(); }

} // namespace

Value AggregateMembers::lastWriter(Value container, int64_t index) {
  if (const auto found = starts.find(container); found != starts.end()) return writers[found->second + index];
  const uint64_t count = ll::memberCount(body.type(container));
  if (count > budget) return {};
  budget -= count;
  const size_t start = starts[container] = writers.size();
  writers.resize(start + count);
  const MutableArrayRef<Value> own = MutableArrayRef(writers).drop_front(start);
  for (; budget > 0 && body.node(container).opcode == ll::InsertValue; --budget) {
    const OpRef insert = body.definition(container);
    if (positionOf(insert).empty()) break;
    if (Value& writer = own[positionOf(insert)[0]]; !writer) writer = container;
    container = insert.operand(0);
  }
  std::ranges::replace(own, Value(), container);
  return own[index];
}

AggregateMembers::Place AggregateMembers::trace(Place place) {
  constexpr unsigned mostSteps = 64, shortChain = 8;
  for (unsigned step = 0; step < mostSteps && !place.position.empty(); ++step) {
    if (body.node(place.holder).opcode != ll::InsertValue) break;
    if (step == 0 && ll::memberCount(body.type(place.holder)) > shortChain) {
      if (const Value writer = lastWriter(place.holder, place.position[0])) place.holder = writer;
      continue;
    }
    const OpRef insert = body.definition(place.holder);
    const ArrayRef<int64_t> written = positionOf(insert);
    const size_t shared = std::min(written.size(), place.position.size());
    if (written.take_front(shared) != place.position.take_front(shared))
      place.holder = insert.operand(0);
    else if (shared == written.size())
      place = {insert.operand(1), place.position.drop_front(shared)};
    else
      break; // Only a part of the member was written.
  }
  return place;
}

} // namespace skerry
