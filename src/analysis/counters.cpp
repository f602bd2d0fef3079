#include "analysis/counters.h"

#include "analysis/addresses.h"
#include "dialects/llvm/arithmetic.h"
#include "dialects/llvm/build.h"

namespace skerry {
namespace {

bool movesTowardsEnd(const Counter& counter) {
  if (counter.step == 0 || !llvm::isInt<32>(counter.step)) return false;
  return holds(counter.predicate, counter.step > 0 ? std::strong_ordering::less : std::strong_ordering::greater);
}

} // namespace

int64_t stepTo(Body& body, Value argument, Value next, const ll::DataLayout& layout) {
  if (ll::isPointer(body.type(next))) {
    const Address address = splitAddress(body, next, layout);
    return address.base == argument ? address.offset : 0;
  }
  const OpRef sum = body.definition(next);
  if (!sum.is(ll::Add) || sum.operand(0) != argument || !ll::fitsInWord(sum.resultType())) return 0;
  return ll::constantInteger(body, sum.operand(1)).value_or(0);
}

std::optional<Counter> findCounter(const Loops& loops, Loop loop, OpRef latch, const ll::DataLayout& layout) {
  Body& body = latch.body();
  const auto test = (latch.is(ll::CondBr) ? body.definition(latch.operand(0)) : OpRef()).as<ll::ICmpOp>();
  if (!test) return std::nullopt;
  const Block header = loops.header(loop);
  const unsigned back = latch.successors()[0].block == header ? 0 : 1;
  const unsigned side = loops.contains(loop, body.blockOf(test.rhs())) ? 1 : 0;
  const Value tested = test.operand(side), bound = test.operand(1 - side);
  if (loops.contains(loop, latch.successors()[1 - back].block) || loops.contains(loop, body.blockOf(bound)))
    return std::nullopt;

  ll::ICmpPredicate predicate = side == 0 ? test.predicate() : swapped(test.predicate());
  if (back == 1) predicate = inverse(predicate);
  for (const auto [argument, next] : llvm::zip(body.arguments(header), latch.argumentsOf(latch.successors()[back]))) {
    if (tested != argument && tested != next) continue;
    const Counter counter{argument, stepTo(body, argument, next, layout), predicate, bound, tested == next};
    if (movesTowardsEnd(counter)) return counter;
  }
  return std::nullopt;
}

} // namespace skerry
