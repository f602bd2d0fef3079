#include "passes/unroll.h"

#include "analysis/addresses.h"
#include "analysis/trip_count.h"
#include "dialects/llvm/metadata.ops.h"
#include "passes/copy_blocks.h"
#include "passes/cost.h"
#include "passes/edit.h"

namespace skerry {
namespace {

// The most that all the copies of a loop may cost.
constexpr unsigned plainBudget = 300;
constexpr unsigned slotBudget = 4000; ///< If that may move an array from the stack to registers.
constexpr unsigned requestedBudget = 16000;
/// The ops that one run may add, beyond as many as the function has.
constexpr size_t functionBudget = 50'000;

enum class Request : uint8_t { None, Forbidden, Asked };

struct Survey {
  unsigned cost = 0, exitCount = 0;
  size_t opCount = 0;
  bool indexesSlot = false, isConvergent = false, canCopy = true;
  Request request = Request::None;
  /// The most iterations that the request covers.
  unsigned requestedCount = ~0U;
};

void readRequest(Survey& survey, Attr attr) {
  if (!attr) return;
  const auto isSet = [](Attr flag) { return flag && flag.value() != 0; };
  const ll::LoopAnnotationAttr annotation(attr);
  const Attr unroll = annotation.child(ll::LoopAnnotationAttr::Field::unroll);
  if (isSet(annotation.child(ll::LoopAnnotationAttr::Field::disableNonforced))) survey.request = Request::Forbidden;
  if (!unroll) return;
  using Field = ll::LoopUnrollAttr::Field;
  const Attr disable = unroll.child(Field::disable), count = unroll.child(Field::count);
  if (isSet(disable) || (count && count.value() <= 1))
    survey.request = Request::Forbidden;
  else if (disable || count || isSet(unroll.child(Field::full)))
    survey.request = Request::Asked;
  if (count) survey.requestedCount = static_cast<unsigned>(std::min<uint64_t>(count.value(), requestedBudget));
}

struct Plan {
  Loop loop;
  TripCount trips;
  bool hasOtherExits = false;
  Block preheader;
};

class Unroller {
public:
  explicit Unroller(FunctionState& function)
      : function(function), body(function.body), loops(function.loops()), opsLeft(functionBudget + body.nodeCount()) {}

  bool run() {
    // A loop around a deeper nest, or around one that is unrolled now, waits for the next round.
    IdMap<Loop, bool> waits(loops.count());
    for (Loop loop(0); loop.index < loops.count(); ++loop.index) {
      const bool isPlanned = !waits[loop] && consider(loop);
      if (const Loop parent = loops.parent(loop)) waits[parent] |= isPlanned || !loops.isInnermost(loop);
    }
    if (plans.empty()) return false;

    // With one exit, only the last iteration's values are seen outside, and that iteration is the original.
    IdMap<Block, BlockCopier::Group> groups(body.blockCount());
    for (const Plan& plan : plans)
      for (const Block block : plan.hasOtherExits ? loops.blocks(plan.loop) : ArrayRef<Block>())
        groups[block] = BlockCopier::Group(plan.loop.index);
    BlockCopier copier(function, [&](Block block) { return groups.lookup(block); });
    for (Plan& plan : plans) plan.preheader = addPreheader(function, plan.loop);
    for (const Plan& plan : plans) unroll(plan, copier);
    copier.finish();
    return true;
  }

private:
  bool indexesSlot(OpRef op, Loop loop) {
    const auto varies = [&](Value value) { return loops.contains(loop, body.blockOf(value)); };
    if (!op.is(ll::Gep) || llvm::none_of(op.operands(), varies)) return false;
    const Value object = underlyingObject(body, op.result());
    if (body.isArgument(object) && body.blockOf(object) == loops.header(loop))
      for (const Edge edge : function.cfg().predecessors(loops.header(loop)))
        if (!loops.contains(loop, edge.from)) return isSlot(passedAlong(body, edge, object));
    return isSlot(object);
  }

  bool isSlot(Value pointer) { return body.node(underlyingObject(body, pointer)).opcode == ll::Alloca; }

  Survey survey(Loop loop) {
    Survey found;
    for (const Block block : loops.blocks(loop)) {
      for (const Op id : body.ops(block)) {
        const OpRef op = body[id];
        found.cost += runningCost(op);
        found.indexesSlot = found.indexesSlot || indexesSlot(op, loop);
        found.isConvergent |= function.effectsOf(op).convergent;
        found.canCopy &= canCopy(op);
      }
      found.opCount += body.ops(block).size();
      for (const Successor& edge : body.successors(block)) {
        found.exitCount += loops.contains(loop, edge.block) ? 0 : 1;
        if (edge.block == loops.header(loop)) readRequest(found, body.terminator(block).attr(Common::LoopAnnotation));
      }
    }
    return found;
  }

  /// Whether an inner loop starts or ends at a value of this one, so that unrolling may fix its trip count.
  bool boundsInnerLoop(Loop loop) {
    const auto isOwn = [&](Value value) { return loops.of(body.blockOf(value)) == loop; };
    const auto dependsOnOwn = [&](Value value) {
      const OpRef op = body.definition(value);
      return isOwn(value) || (op && llvm::any_of(op.operands(), isOwn));
    };
    return llvm::any_of(loops.blocks(loop), [&](Block block) {
      const OpRef branch = body.terminator(block);
      if (branch.is(ll::Br) && loops.of(block) == loop)
        return loops.of(branch.successors()[0].block) != loop && llvm::any_of(branch.operands(), isOwn);
      const OpRef test =
          branch.is(ll::CondBr) && loops.of(block) != loop ? body.definition(branch.operand(0)) : OpRef();
      return test.is(ll::ICmp) && llvm::any_of(test.operands(), dependsOnOwn);
    });
  }

  bool consider(Loop loop) {
    constexpr unsigned innerTrips = 8;
    const bool isNest = !loops.isInnermost(loop);
    if (isNest && !boundsInnerLoop(loop)) return false;
    constexpr unsigned counterCost = 3; // The add, the compare and the branch fold away.
    const Survey found = survey(loop);
    if (!found.canCopy || found.request == Request::Forbidden || (found.isConvergent && found.exitCount != 1))
      return false;
    if (isNest && !found.indexesSlot && found.request != Request::Asked) return false;
    const unsigned budget = found.request == Request::Asked ? requestedBudget
                            : found.indexesSlot             ? slotBudget
                                                            : plainBudget * (function.module.level - 1);
    const unsigned cost = (std::max(found.cost, counterCost + 1) - counterCost) * (isNest ? innerTrips : 1);
    // A loop that tests at its top runs that test once more than its body.
    const unsigned most = std::min({budget / cost, found.requestedCount, unsigned(opsLeft / found.opCount)}) + 1;
    const std::optional<TripCount> trips =
        findTripCount(function.cfg(), function.dominators(), loops, loop, function.layout, most);
    if (!trips) return false;
    opsLeft -= found.opCount * (trips->count - 1);
    plans.push_back({loop, *trips, found.exitCount > 1, {}});
    return true;
  }

  /// Makes the edges from `block` that go to `from` go to `to`.
  void redirect(Block block, Block from, Block to) {
    const OpRef branch = body.terminator(block);
    for (Successor& edge : branch.successors()) {
      if (edge.block != from) continue;
      edge.block = to;
      if (branch.attr(Common::LoopAnnotation)) branch.setAttr(Common::LoopAnnotation, {});
    }
  }

  /// Builds the iterations from the last but one back to the first.
  void unroll(const Plan& plan, BlockCopier& copier) {
    const ArrayRef<Block> blocks = loops.blocks(plan.loop);
    const Block header = loops.header(plan.loop);
    const Edge exit = plan.trips.exit;
    Block next = header;
    for (unsigned copies = 1; copies < plan.trips.count; ++copies) {
      const SmallVector<Block, 8> iteration = copier.copy(blocks);
      keepOnlyEdge(body, iteration[llvm::find(blocks, exit.from) - blocks.begin()], 1 - exit.index);
      for (const Block block : iteration) redirect(block, iteration.front(), next);
      next = iteration.front();
    }
    redirect(plan.preheader, header, next);
    body.terminator(exit.from).setAttr(Common::LoopAnnotation, {});
    keepOnlyEdge(body, exit.from, exit.index);
  }

  FunctionState& function;
  Body& body;
  const Loops& loops;
  SmallVector<Plan, 4> plans;
  size_t opsLeft;
};

} // namespace

bool unrollLoops(FunctionState& function) {
  return function.region.blocks().size() > 1 && function.loops().count() != 0 && Unroller(function).run();
}

} // namespace skerry
