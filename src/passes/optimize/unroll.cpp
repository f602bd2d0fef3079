// Unrolls loops completely, where the number of iterations is a constant.
// This is the one pass that copies convergent ops, and only from a loop whose single exit depends on no data: then
// each copy is run by just the threads that ran that iteration.
#include "analysis/addresses.h"
#include "analysis/trip_count.h"
#include "passes/common/edit.h"
#include "passes/optimize/copy_blocks.h"
#include "passes/optimize/passes.h"
#include "passes/optimize/unrolling.h"

namespace skerry {
namespace {

// The largest that all the copies of a loop may be.
constexpr unsigned plainBudget = 300;
constexpr unsigned slotBudget = 4000; ///< If that may move an array from the stack to registers.
constexpr unsigned requestedBudget = 16000;
constexpr unsigned highestNest = 4;
/// The ops that one run may add, beyond as many as the function has.
constexpr size_t functionBudget = 50'000;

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
    // A loop around one that is unrolled now waits for the next round.
    IdMap<Loop, bool> waits(loops.count());
    IdMap<Loop, unsigned> heights(loops.count());
    for (Loop loop(0); loop.index < loops.count(); ++loop.index) {
      const bool isBusy = waits[loop] || consider(loop);
      const Loop parent = loops.parent(loop);
      if (!parent) continue;
      heights[parent] = std::max(heights[parent], heights[loop] + 1);
      waits[parent] |= isBusy || heights[parent] >= highestNest;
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

  bool indexesSlot(Loop loop) {
    return llvm::any_of(loops.blocks(loop), [&](Block block) {
      return llvm::any_of(body.ops(block), [&](Op op) { return indexesSlot(body[op], loop); });
    });
  }

  bool isSlot(Value pointer) { return body.node(underlyingObject(body, pointer)).opcode == ll::Alloca; }

  /// Whether an inner loop starts or ends at a value of this one, so that unrolling may fix its trip count.
  bool boundsInnerLoop(Loop loop) {
    const auto isOwn = [&](Value value) { return loops.of(body.blockOf(value)) == loop; };
    const auto dependsOnOwn = [&](Value value) {
      const OpRef op = body.definition(value);
      return isOwn(value) || (op && llvm::any_of(op.operands(), isOwn));
    };
    return llvm::any_of(loops.blocks(loop), [&](Block block) {
      const OpRef branch = body.terminator(block);
      if (loops.of(block) == loop)
        return llvm::any_of(branch.successors(), [&](const Successor& edge) {
          return loops.of(edge.block) != loop && loops.contains(loop, edge.block) &&
                 llvm::any_of(branch.argumentsOf(edge), isOwn);
        });
      const OpRef test = branch.is(ll::CondBr) ? body.definition(branch.operand(0)) : OpRef();
      return test.is(ll::ICmp) && llvm::any_of(test.operands(), dependsOnOwn);
    });
  }

  bool testsAtTop(Loop loop) {
    return llvm::any_of(function.cfg().predecessors(loops.header(loop)), [&](Edge edge) {
      return loops.contains(loop, edge.from) && body.terminator(edge.from).is(ll::Br);
    });
  }

  bool consider(Loop loop) {
    constexpr unsigned innerTrips = 8;
    const LoopSurvey found = surveyLoop(function, loop);
    if (!found.canCopy || found.request == UnrollRequest::Forbidden || (found.isConvergent && found.exitCount != 1))
      return false;
    unsigned copies = found.copiesWithin(plainBudget * std::max(function.module.level - 1, 1U));
    const bool isNest = !loops.isInnermost(loop), isAsked = found.request == UnrollRequest::Asked;
    if (isAsked || ((!isNest || boundsInnerLoop(loop)) && indexesSlot(loop)))
      copies =
          std::max(copies, found.copiesWithin((isAsked ? requestedBudget : slotBudget) / (isNest ? innerTrips : 1)));
    // A loop that tests at its top runs that test once more than its body.
    const unsigned extraTest = testsAtTop(loop) ? 1 : 0;
    const unsigned most = std::min({copies, found.requestedCount.value_or(~0U), unsigned(opsLeft / found.opCount)});
    const std::optional<TripCount> trips = findTripCount(function.cfg(), function.dominators(), loops, loop,
                                                         function.layout, std::max(most + extraTest, 1U));
    if (!trips) return false;
    opsLeft -= found.opCount * (trips->count - 1);
    plans.push_back({loop, *trips, found.exitCount > 1, {}});
    return true;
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
      redirectBackEdges(body, iteration, next);
      next = iteration.front();
    }
    body.terminator(plan.preheader).successors()[0].block = next;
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

bool unrollLoops(FunctionState& function) { return function.hasLoops() && Unroller(function).run(); }

} // namespace skerry
