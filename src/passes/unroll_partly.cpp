#include "passes/unroll_partly.h"

#include "analysis/counters.h"
#include "analysis/trip_count.h"
#include "passes/copy_blocks.h"
#include "passes/edit.h"
#include "passes/unrolling.h"

namespace skerry {
namespace {

// The most that all the copies of a loop may cost.
constexpr unsigned plainBudget = 80;
constexpr unsigned requestedBudget = 4000;
constexpr unsigned plainFactor = 4;
/// A longer loop is treated as one whose trip count is not a constant.
constexpr unsigned mostCountedTrips = 256;
/// The ops that one run may add, beyond as many as the function has.
constexpr size_t functionBudget = 50'000;

/// Either `trips` or `counter` is set.
struct Plan {
  Loop loop;
  Block latch;
  unsigned factor = 0;
  bool isFactorFinal = false;
  std::optional<TripCount> trips;
  std::optional<Counter> counter;
  Block preheader;
};

class PartialUnroller {
public:
  explicit PartialUnroller(FunctionState& function)
      : function(function), body(function.body), loops(function.loops()), opsLeft(functionBudget + body.nodeCount()) {}

  bool run() {
    for (Loop loop(0); loop.index < loops.count(); ++loop.index) consider(loop);
    if (plans.empty()) return false;
    IdMap<Block, BlockCopier::Group> groups(body.blockCount());
    for (Plan& plan : plans) {
      for (const Block block : loops.blocks(plan.loop)) groups[block] = BlockCopier::Group(plan.loop.index);
      plan.preheader = addPreheader(function, plan.loop);
      if (plan.counter) addGuard(plan);
    }
    BlockCopier copier(function, [&](Block block) { return groups.lookup(block); });
    for (const Plan& plan : plans) plan.trips ? unrollInPlace(plan, copier) : unrollBeforeRemainder(plan, copier);
    copier.finish();
    return true;
  }

private:
  void consider(Loop loop) {
    const ArrayRef<Edge> edges = function.cfg().predecessors(loops.header(loop));
    if (!loops.isInnermost(loop) || edges.size() != 2) return;
    const Edge back = edges[loops.contains(loop, edges[0].from) ? 0 : 1];
    const OpRef latch = body.terminator(back.from);
    if (latch.is(ll::Switch)) return;
    const bool hasOneExit = loops.exits(loop).size() == 1;
    const std::optional<Counter> counter = hasOneExit ? findCounter(loops, loop, latch, function.layout) : std::nullopt;
    const bool isMissed = !hasOneExit || (counter && isMissedByPtxas(*counter));
    if (!isMissed && !latch.attr(Common::LoopAnnotation)) return;

    const LoopSurvey found = surveyLoop(function, loop);
    if (!found.canCopy || found.isConvergent || found.request == UnrollRequest::Forbidden) return;
    if (!found.requestedCount && (!isMissed || found.hasCall)) return;
    const unsigned cost = std::max(found.cost, 1U);
    const unsigned factor = found.requestedCount ? std::min(*found.requestedCount, requestedBudget / cost)
                                                 : std::bit_floor(std::min(plainFactor, plainBudget / cost));
    if (factor < 2 || factor * found.opCount > opsLeft) return;

    Plan plan{loop, back.from, factor, found.requestedCount.has_value(), {}, {}, {}};
    plan.trips = findTripCount(function.cfg(), function.dominators(), loops, loop, function.layout, mostCountedTrips);
    // A callee might never return, and then the guard would have tested a bound that the loop did not.
    if (!plan.trips && counter && found.allowsRemainder && !found.hasCall && canMeasure(*counter, factor))
      plan.counter = counter;
    if (!plan.trips && !plan.counter) return;
    opsLeft -= factor * found.opCount;
    plans.push_back(plan);
  }

  bool isMissedByPtxas(const Counter& counter) const {
    if (ll::isPointer(body.type(counter.argument))) return true;
    // A counter that starts at zero or above and has a near bound ends before the unrolled loop would be of use.
    const std::optional<int64_t> bound = ll::constantInteger(body, counter.bound);
    const bool isBrief = bound && *bound >= 0 && counter.step > 0 && *bound / counter.step < plainFactor;
    return !counter.isTestedAfterStep && !isBrief;
  }

  Type distanceType(const Counter& counter) const {
    const Type type = body.type(counter.argument);
    return ll::isPointer(type) ? types::i64 : type;
  }

  bool canMeasure(const Counter& counter, unsigned factor) const {
    const Type type = body.type(counter.argument);
    if (ll::isPointer(type) && function.layout.indexBits(ll::addressSpace(type)) != 64) return false;
    return llvm::isIntN(bitWidth(distanceType(counter)), counter.step * factor);
  }

  /// Makes the preheader take its first edge if the loop's next `factor - 1` tests are all certain to pass.
  void addGuard(const Plan& plan) {
    const Counter& counter = *plan.counter;
    const SmallVector<Value, 8> arguments(body.arguments(plan.preheader));
    const Type type = distanceType(counter);
    Builder builder = replaceTerminator(body, plan.preheader);
    const auto asInteger = [&](Value value) {
      return body.type(value) == type ? value : builder.emit(ll::PtrToInt, type, {value});
    };
    const Value now = asInteger(arguments[body.numberOf(counter.argument)]), bound = asInteger(counter.bound);
    const Value distance =
        builder.emit(ll::Sub, type, {counter.step > 0 ? bound : now, counter.step > 0 ? now : bound});
    const Value needed = ll::integerConstant(builder, type, std::abs(counter.step) * (plan.factor - 1));
    Value isFar = ll::compare(builder, ll::ICmpPredicate::ugt, distance, needed);
    if (counter.predicate != ll::ICmpPredicate::ne)
      isFar = builder.emit(ll::And, types::i1, {isFar, ll::compare(builder, counter.predicate, now, bound)});
    const Block header = loops.header(plan.loop);
    ll::conditionalBranch(builder, isFar, header, arguments, header, arguments);
  }

  /// A copy of the loop's blocks that goes on to `next`, and without `dropped` if that is an edge.
  SmallVector<Block, 8> addIteration(const Plan& plan, BlockCopier& copier, Block next, std::optional<Edge> dropped) {
    const SmallVector<Block, 8> iteration = copier.copy(loops.blocks(plan.loop));
    if (dropped) keepOnlyEdge(body, copyOf(plan, iteration, dropped->from), 1 - dropped->index);
    redirectBackEdges(body, iteration, next);
    return iteration;
  }

  Block copyOf(const Plan& plan, ArrayRef<Block> iteration, Block original) const {
    const ArrayRef<Block> blocks = loops.blocks(plan.loop);
    return iteration[llvm::find(blocks, original) - blocks.begin()];
  }

  /// Makes a ring that ends with the original blocks. The counted exit stays only in the copy that takes it.
  void unrollInPlace(const Plan& plan, BlockCopier& copier) {
    const Edge exit = plan.trips->exit;
    const unsigned exiting = (plan.trips->count - 1) % plan.factor, last = plan.factor - 1;
    const Block header = loops.header(plan.loop);
    Block next = header;
    for (unsigned place = last; place-- > 0;)
      next = addIteration(plan, copier, next, place == exiting ? std::nullopt : std::optional(exit)).front();
    body.terminator(plan.preheader).successors()[0].block = next;
    if (exiting != last) keepOnlyEdge(body, exit.from, 1 - exit.index);
    redirectBackEdges(body, loops.blocks(plan.loop), next);
    if (plan.isFactorFinal) forbidUnrolling(body.terminator(plan.latch));
  }

  /// The copies go round through the guard, and only the last one tests. The original runs what is left.
  void unrollBeforeRemainder(const Plan& plan, BlockCopier& copier) {
    const Edge exit = loops.exits(plan.loop).front();
    const SmallVector<Block, 8> last = addIteration(plan, copier, plan.preheader, std::nullopt);
    Block next = last.front();
    for (unsigned copies = 1; copies < plan.factor; ++copies) next = addIteration(plan, copier, next, exit).front();
    body.terminator(plan.preheader).successors()[0].block = next;
    forbidUnrolling(body.terminator(copyOf(plan, last, plan.latch)));
    forbidUnrolling(body.terminator(plan.latch));
  }

  FunctionState& function;
  Body& body;
  const Loops& loops;
  SmallVector<Plan, 2> plans;
  size_t opsLeft;
};

} // namespace

bool unrollPartly(FunctionState& function) { return function.hasLoops() && PartialUnroller(function).run(); }

} // namespace skerry
