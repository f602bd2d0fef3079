// Unrolls by a factor the short innermost loops, and those that ask for a factor, and tells ptxas where not to go on.
#include "analysis/addresses.h"
#include "analysis/counters.h"
#include "analysis/known_bits.h"
#include "analysis/promises.h"
#include "analysis/trip_count.h"
#include "dialects/llvm/build.h"
#include "passes/common/edit.h"
#include "passes/optimize/copy_blocks.h"
#include "passes/optimize/passes.h"
#include "passes/optimize/unrolling.h"

namespace skerry {
namespace {

// The largest that all the copies of a loop may be.
constexpr unsigned ringBudget = 75, batchBudget = 60;
constexpr unsigned requestedBudget = 4000;
constexpr unsigned plainFactor = 8;
/// A longer loop is treated as one whose trip count is not a constant.
constexpr unsigned mostCountedTrips = 256;
/// The ops that one run may add, beyond as many as the function has.
constexpr size_t functionBudget = 50'000;

enum class Shape : uint8_t {
  Ring,    ///< For a constant trip count: the copies go round together, and one of them has the counted exit.
  Batches, ///< The copies go round with one test for as long as a whole batch is left, and the original runs the rest.
  Chain,   ///< For a loop that can only run a few times: as many copies, each with its exits.
};

struct Plan {
  Loop loop;
  LoopEdges edges;
  Shape shape = Shape::Ring;
  unsigned factor = 0;
  /// Whether ptxas must not unroll the result again.
  bool isFinal = false;
  bool hasCall = false;
  /// Whether batches are of two and the loop ends just when its counter is stepped to the bound: at most one is left.
  bool isExact = false;
  std::optional<TripCount> trips = {};
  std::optional<Counter> counter = {};
  Block preheader = {};
  /// The counter after the last batch.
  Value end = {};
};

class Planner {
public:
  explicit Planner(FunctionState& function)
      : function(function), body(function.body), loops(function.loops()), opsLeft(functionBudget + body.nodeCount()) {}

  std::optional<Plan> consider(Loop loop) {
    const std::optional<LoopEdges> edges =
        loops.isInnermost(loop) ? findEdges(function.cfg(), loops, loop) : std::nullopt;
    if (!edges || body.terminator(edges->back.from).is(ll::Switch)) return std::nullopt;
    found = surveyLoop(function, loop);
    if (!found.canCopy || found.isConvergent || found.request == UnrollRequest::Forbidden) return std::nullopt;
    Plan plan{.loop = loop, .edges = *edges, .isFinal = found.requestedCount.has_value(), .hasCall = found.hasCall};
    if (found.exitCount == 1)
      plan.counter = findCounter(loops, loop, body.terminator(edges->back.from), function.layout);
    if (!(planRing(plan) || planChain(plan) || planBatches(plan)) || plan.factor * found.opCount > opsLeft)
      return std::nullopt;
    opsLeft -= plan.factor * found.opCount;
    return plan;
  }

private:
  unsigned mostCopies(const Plan& plan, unsigned budget) const {
    if (found.requestedCount) return std::min(*found.requestedCount, found.copiesWithin(requestedBudget));
    return std::min(found.copiesWithin(budget), isUnrolledAlready(plan) ? 2 : plainFactor);
  }

  /// A front end's own unrolling leaves a counter that takes long steps to just its bound.
  bool isUnrolledAlready(const Plan& plan) const {
    const std::optional<Counter> counter =
        findCounter(loops, plan.loop, body.terminator(plan.edges.back.from), function.layout);
    return counter && isInteger(body.type(counter->argument)) && std::abs(counter->step) > 1 &&
           counter->predicate == ll::ICmpPredicate::ne;
  }

  /// ptxas would go on to unroll a counted loop completely, however long it is. That is left to it only for shared or
  /// constant memory, whose addresses then become constants.
  bool planRing(Plan& plan) {
    plan.trips =
        findTripCount(function.cfg(), function.dominators(), loops, plan.loop, function.layout, mostCountedTrips);
    if (!plan.trips) return false;
    const unsigned most = plan.factor = mostCopies(plan, ringBudget);
    while (!found.requestedCount && plan.factor > 1 && plan.trips->count % plan.factor != 0) --plan.factor;
    if (plan.factor < 2) plan.factor = std::bit_floor(most);
    plan.isFinal |= plan.factor > 1 && found.request != UnrollRequest::Asked && !staysOnChip(plan.loop);
    return plan.factor > 1;
  }

  bool staysOnChip(Loop loop) const {
    bool hasNear = false, hasFar = false;
    for (const Block block : loops.blocks(loop))
      for (const Op op : body.ops(block)) {
        if (!isPlainAccess(body[op])) continue;
        const unsigned space = ll::addressSpace(body.type(body.operands(op).back()));
        (space == 0 || space == function.module.target.globalSpace ? hasFar : hasNear) = true;
      }
    return hasNear && !hasFar;
  }

  /// ptxas does not know a thread's index to be small, and would prepare such a loop for thousands of trips.
  bool planChain(Plan& plan) {
    if (!plan.counter || plan.trips || found.requestedCount) return false;
    const Counter& counter = *plan.counter;
    if (!isInteger(body.type(counter.argument)) || counter.step < 0 || counter.predicate == ll::ICmpPredicate::ne)
      return false;
    const unsigned width = bitWidth(body.type(counter.argument));
    const KnownBits start = knownBits(passedAlong(body, plan.edges.in, counter.argument));
    const KnownBits bound = knownBits(counter.bound);
    const auto isSmall = [&](KnownBits bits) {
      return bits.isNonNegative(width) && llvm::isUIntN(width - 1, bits.possible(width) + counter.step);
    };
    if (!isSmall(start) || !isSmall(bound)) return false;
    const uint64_t past = bound.possible(width) + (holds(counter.predicate, std::strong_ordering::equal) ? 1 : 0);
    const uint64_t trips = llvm::divideCeil(past, counter.step) + (counter.isTestedAfterStep ? 0 : 1);
    if (trips < 2 || trips > mostCopies(plan, ringBudget)) return false;
    plan.shape = Shape::Chain;
    plan.factor = static_cast<unsigned>(trips);
    return true;
  }

  bool meetsBound(const Plan& plan) {
    const Counter& counter = *plan.counter;
    const uint64_t step = std::abs(counter.step);
    if (holds(counter.predicate, std::strong_ordering::equal) || !llvm::isPowerOf2_64(step)) return false;
    // One that starts past its bound must not wrap round to before it.
    const OpRef next = body.definition(passedAlong(body, plan.edges.back, counter.argument));
    const uint32_t needed = isSigned(counter.predicate) ? promise::noSignedWrap : promise::noUnsignedWrap;
    if (counter.predicate != ll::ICmpPredicate::ne && !(next.is(ll::Add) && promises(next, needed))) return false;
    const auto isMultiple = [&](Value value) { return knownBits(value).trailingZeros() >= llvm::Log2_64(step); };
    return isMultiple(counter.bound) && isMultiple(passedAlong(body, plan.edges.in, counter.argument));
  }

  KnownBits knownBits(Value value) {
    if (!known) known.emplace(function.op, function.layout, function.module.symbols);
    return known->find(value);
  }

  bool planBatches(Plan& plan) {
    if (!plan.counter || !found.allowsRemainder) return false;
    const Counter& counter = *plan.counter;
    const Type type = body.type(counter.argument);
    if (ll::isPointer(type) && function.layout.indexBits(ll::addressSpace(type)) != 64) return false;
    // ptxas does as well by itself with an integer that strides towards a limit, as when threads share an array.
    const bool strides = isInteger(type) && std::abs(counter.step) > 1 && counter.predicate != ll::ICmpPredicate::ne;
    if (strides && counter.isTestedAfterStep && !found.requestedCount) return false;
    plan.shape = Shape::Batches;
    plan.factor = found.requestedCount ? mostCopies(plan, batchBudget) : std::bit_floor(mostCopies(plan, batchBudget));
    // A front end's optimiser leaves equalities, in loops that it has found large enough as they are.
    const bool isShaped = counter.predicate == ll::ICmpPredicate::ne && found.request != UnrollRequest::Asked;
    plan.isFinal |= isShaped || ll::isPointer(type) || !counter.isTestedAfterStep;
    if (plan.factor < 2 && isShaped && found.size <= batchBudget)
      ll::forbidUnrolling(body.terminator(plan.edges.back.from));
    plan.isExact = plan.factor == 2 && counter.isTestedAfterStep && meetsBound(plan);
    return plan.factor > 1 &&
           llvm::isIntN(ll::isPointer(type) ? 64 : bitWidth(type), std::abs(counter.step) * plan.factor);
  }

  FunctionState& function;
  Body& body;
  const Loops& loops;
  size_t opsLeft;
  LoopSurvey found;
  std::optional<KnownBitsTable> known;
};

class PartialUnroller {
public:
  explicit PartialUnroller(FunctionState& function)
      : function(function), body(function.body), loops(function.loops()) {}

  void run(MutableArrayRef<Plan> plans) {
    IdMap<Block, BlockCopier::Group> groups(body.blockCount());
    for (Plan& plan : plans) {
      for (const Block block : loops.blocks(plan.loop)) groups[block] = BlockCopier::Group(plan.loop.index);
      plan.preheader = addPreheader(function, plan.loop);
      if (plan.shape == Shape::Batches) addGuard(plan);
    }
    copier.emplace(function, [&](Block block) { return groups.lookup(block); });
    for (const Plan& plan : plans) {
      if (plan.shape == Shape::Ring) makeRing(plan);
      if (plan.shape == Shape::Batches) makeBatches(plan);
      if (plan.shape == Shape::Chain) makeChain(plan);
    }
    copier->finish();
  }

private:
  /// Makes the preheader take its first edge if a whole batch of iterations is certain to run.
  void addGuard(Plan& plan) {
    const Counter& counter = *plan.counter;
    const SmallVector<Value, 8> arguments(body.arguments(plan.preheader));
    const bool isPointer = ll::isPointer(body.type(counter.argument)), ascends = counter.step > 0;
    const Type type = isPointer ? types::i64 : body.type(counter.argument);
    Builder builder = replaceTerminator(body, plan.preheader);
    // A callee might never return, and then the guard would branch on what the loop never tested.
    const auto asInteger = [&](Value value) {
      if (isPointer) value = builder.emit(ll::PtrToInt, type, {value});
      return plan.hasCall ? builder.emit(ll::Freeze, type, {value}) : value;
    };
    const Value start = arguments[body.numberOf(counter.argument)];
    const Value now = asInteger(start), bound = asInteger(counter.bound);
    const Value distance = builder.emit(ll::Sub, type, {ascends ? bound : now, ascends ? now : bound});
    const int64_t batch = std::abs(counter.step) * plan.factor;
    const auto constant = [&](int64_t number) { return ll::integerConstant(builder, type, number); };
    Value span =
        llvm::isPowerOf2_64(batch)
            ? builder.emit(ll::And, type, {distance, constant(-batch)})
            : builder.emit(ll::Sub, type, {distance, builder.emit(ll::URem, type, {distance, constant(batch)})});
    if (!ascends) span = builder.emit(ll::Sub, type, {constant(0), span});
    plan.end = isPointer ? ll::offsetPointer(builder, start, span) : builder.emit(ll::Add, type, {start, span});
    const bool isFromZero =
        ascends && ll::constantInteger(body, passedAlong(body, plan.edges.in, counter.argument)) == 0;
    Value isFar = ll::compare(
        builder, isFromZero && isSigned(counter.predicate) ? ll::ICmpPredicate::sge : ll::ICmpPredicate::uge, distance,
        constant(batch));
    // A counter that starts at its bound goes through all its values, and so do the batches.
    if (counter.predicate == ll::ICmpPredicate::ne && plan.isExact)
      isFar = ll::compare(builder, ll::ICmpPredicate::ne, distance, constant(std::abs(counter.step)));
    if (counter.predicate != ll::ICmpPredicate::ne && !isFromZero)
      isFar = builder.emit(ll::And, types::i1, {isFar, ll::compare(builder, counter.predicate, now, bound)});
    const Block header = loops.header(plan.loop);
    ll::conditionalBranch(builder, isFar, header, arguments, header, arguments);
  }

  /// A copy of the loop's blocks that goes on to `next`, and without `dropped` if that is an edge.
  SmallVector<Block, 8> addIteration(const Plan& plan, Block next, std::optional<Edge> dropped) {
    const SmallVector<Block, 8> iteration = copier->copy(loops.blocks(plan.loop));
    if (dropped) keepOnlyEdge(body, copyOf(plan, iteration, dropped->from), 1 - dropped->index);
    redirectBackEdges(body, iteration, next);
    return iteration;
  }

  Block copyOf(const Plan& plan, ArrayRef<Block> iteration, Block original) const {
    const ArrayRef<Block> blocks = loops.blocks(plan.loop);
    return iteration[llvm::find(blocks, original) - blocks.begin()];
  }

  void enterAt(const Plan& plan, Block first) { body.terminator(plan.preheader).successors()[0].block = first; }

  void dropBackEdge(const Plan& plan) {
    body.terminator(plan.edges.back.from).setAttr(Common::LoopAnnotation, {});
    keepOnlyEdge(body, plan.edges.back.from, 1 - plan.edges.back.index);
  }

  /// The ring ends with the original blocks.
  void makeRing(const Plan& plan) {
    const Edge exit = plan.trips->exit;
    const unsigned exiting = (plan.trips->count - 1) % plan.factor, last = plan.factor - 1;
    Block next = loops.header(plan.loop);
    for (unsigned place = last; place-- > 0;)
      next = addIteration(plan, next, place == exiting ? std::nullopt : std::optional(exit)).front();
    enterAt(plan, next);
    if (exiting != last) keepOnlyEdge(body, exit.from, 1 - exit.index);
    redirectBackEdges(body, loops.blocks(plan.loop), next);
    if (plan.isFinal) ll::forbidUnrolling(body.terminator(plan.edges.back.from));
  }

  void makeChain(const Plan& plan) {
    Block next = loops.header(plan.loop);
    for (unsigned copies = 1; copies < plan.factor; ++copies) next = addIteration(plan, next, std::nullopt).front();
    enterAt(plan, next);
    dropBackEdge(plan);
  }

  void makeBatches(const Plan& plan) {
    const Edge exit = loops.exits(plan.loop).front();
    const SmallVector<Block, 8> last = addIteration(plan, loops.header(plan.loop), std::nullopt);
    Block first = last.front();
    for (unsigned copies = 1; copies < plan.factor; ++copies) first = addIteration(plan, first, exit).front();
    enterAt(plan, first);
    closeBatches(plan, copyOf(plan, last, exit.from), first);
    if (plan.isExact)
      dropBackEdge(plan);
    else
      ll::forbidUnrolling(body.terminator(exit.from));
  }

  /// Sends the last copy's `latch` round to `first` until the batches are done, and only then to its own test.
  void closeBatches(const Plan& plan, Block latch, Block first) {
    const Counter& counter = *plan.counter;
    const Block check = body.addBlock(function.region.id);
    const OpRef test = body[body.data(latch).ops.pop_back_val()];
    const MutableArrayRef<Value> passed = test.argumentsOf(test.successors()[plan.edges.back.index]);
    Value& next = passed[body.numberOf(counter.argument)];
    Builder builder(body, latch, test.location());
    const OpRef again = ll::conditionalBranch(builder, ll::compare(builder, ll::ICmpPredicate::ne, next, plan.end),
                                              first, passed, check, {});
    if (plan.isFinal) ll::forbidUnrolling(again);

    builder.block = check;
    const ll::ICmpOp goesOn(body.definition(test.operand(0)));
    const auto atEnd = [&](Value value) { return value == next ? plan.end : value; };
    test.operands()[0] = ll::compare(builder, goesOn.predicate(), atEnd(goesOn.lhs()), atEnd(goesOn.rhs()));
    next = plan.end;
    builder.keep(test.id());
  }

  FunctionState& function;
  Body& body;
  const Loops& loops;
  std::optional<BlockCopier> copier;
};

} // namespace

bool unrollPartly(FunctionState& function) {
  if (!function.hasLoops()) return false;
  Planner planner(function);
  SmallVector<Plan, 2> plans;
  for (Loop loop(0); loop.index < function.loops().count(); ++loop.index)
    if (std::optional<Plan> plan = planner.consider(loop)) plans.push_back(std::move(*plan));
  if (!plans.empty()) PartialUnroller(function).run(plans);
  return !plans.empty();
}

} // namespace skerry
