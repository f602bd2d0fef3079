// Makes every cycle a natural loop. Strongly connected components are found from the outside in. In each, some edges
// are chosen to start the next iteration; with the edges from outside they go to one header, and what still forms a
// cycle without them is an inner loop.
#include "analysis/components.h"
#include "passes/common/edit.h"
#include "passes/structurize/steps.h"

namespace skerry::structure {
namespace {

using Edges = SmallVector<Edge, 4>;

struct Cycle {
  /// In reverse post-order, as are the edges by their sources.
  SmallVector<Block, 4> blocks;
  Edges entering, inner;
  DenseSet<Block> exiting;
};

class CycleNormalizer {
public:
  CycleNormalizer(RegionState& state, Block exit) : state(state), body(state.body), cfg(state.cfg()), exit(exit) {}

  void run() {
    normalizeWithin(cfg.order(), 1);
    if (!isChanged) return;
    state.controlFlowChanged();
    restoreDominance(state, Lifetime::AcrossIterations);
  }

private:
  Block targetOf(Edge edge) const { return body.successors(edge.from)[edge.index].block; }

  Edges innerEdges(const Cycle& cycle, function_ref<bool(Edge)> isWanted) const {
    return Edges(llvm::make_filter_range(cycle.inner, isWanted));
  }

  /// The first block is the only one that is entered from elsewhere, and edges to it do not count.
  void normalizeWithin(ArrayRef<Block> blocks, unsigned depth) {
    for (const Cycle& cycle : findCycles(blocks)) {
      const Edges repeating = chooseRepeatingEdges(cycle, depth);
      const size_t firstNew = state.region.blocks().size();
      Edges toHeader = cycle.entering;
      toHeader.append(repeating);
      if (!areAllEdgesToOneBlock(cycle, toHeader)) routeThroughHeader(toHeader);
      SmallVector<Block, 16> members(state.region.blocks().drop_front(firstNew));
      members.append(cycle.blocks);
      if (cycle.exiting.empty()) addUntakenExit(repeating.back());
      normalizeWithin(members, depth + 1);
    }
  }

  std::vector<Cycle> findCycles(ArrayRef<Block> blocks) {
    for (uint32_t i = 0; const Block block : blocks) numbers.grow(block) = i++;
    const auto numberOf = [&](Block block) {
      const uint32_t number = numbers.lookup(block);
      return number < blocks.size() && blocks[number] == block ? number : 0;
    };
    const Components components(static_cast<uint32_t>(blocks.size()), [&](uint32_t at, SmallVectorImpl<uint32_t>& out) {
      for (const Successor& edge : body.successors(blocks[at]))
        if (const uint32_t next = numberOf(edge.block)) out.push_back(next);
    });
    std::vector<Cycle> cycles;
    SmallVector<uint32_t, 16> cycleOf(components.count(), ~0U);
    for (uint32_t component = 0; component < components.count(); ++component) {
      if (!components.isCyclic(component)) continue;
      cycleOf[component] = static_cast<uint32_t>(cycles.size());
      cycles.emplace_back();
    }
    const auto cycleAt = [&](Block block) {
      const uint32_t index = cycleOf[components.of(numberOf(block))];
      return index == ~0U ? nullptr : &cycles[index];
    };
    for (const Block block : blocks) {
      Cycle* const own = cycleAt(block);
      if (own) own->blocks.push_back(block);
      for (uint32_t i = 0; const Successor& edge : body.successors(block)) {
        Cycle* const next = cycleAt(edge.block);
        if (next) (next == own ? next->inner : next->entering).push_back({block, i});
        if (own && next != own) own->exiting.insert(block);
        ++i;
      }
    }
    return cycles;
  }

  Edges chooseRepeatingEdges(const Cycle& cycle, unsigned depth) const {
    if (depth == maxLoopDepth) return flatteningEdges(cycle);
    DenseSet<Block> entries;
    for (const Edge edge : cycle.entering) entries.insert(targetOf(edge));
    Edges toEntries = innerEdges(cycle, [&](Edge edge) { return entries.contains(targetOf(edge)); });
    if (toEntries.size() == 1 || cycle.exiting.empty() || !hasConvergentOp(cycle.blocks)) return toEntries;
    if (entries.size() == 1) return outerBackEdges(cycle, toEntries);
    // No path from a branch to a post-dominator in the cycle goes on from a block that can leave the cycle. So if
    // only those start an iteration, threads that part reach the post-dominator in the same one.
    return innerEdges(cycle, [&](Edge edge) { return cycle.exiting.contains(edge.from); });
  }

  /// The edges without which no inner cycle is left.
  Edges flatteningEdges(const Cycle& cycle) const {
    Edges retreating = innerEdges(cycle, [&](Edge edge) { return isRetreating(cfg, edge.from, targetOf(edge)); });
    if (retreating.size() > 1 && hasConvergentOp(cycle.blocks))
      fail(body.terminator(cycle.blocks.front()), "is in a nest of more than {} loops that holds a convergent op",
           maxLoopDepth);
    return retreating;
  }

  /// Two loops may share a header. The back edges that are reached without passing an exit are an inner loop's, if a
  /// convergent op lies beyond that loop: threads must wait for each other there.
  Edges outerBackEdges(const Cycle& cycle, const Edges& backEdges) const {
    DenseSet<Block> afterExit = cycle.exiting, inInnerLoop;
    spread(cycle, afterExit, /*isForward=*/true);
    Edges outer;
    for (const Edge edge : backEdges) {
      if (afterExit.contains(edge.from))
        outer.push_back(edge);
      else
        inInnerLoop.insert(edge.from);
    }
    spread(cycle, inInnerLoop, /*isForward=*/false);
    const auto waits = [&](Block block) { return !inInnerLoop.contains(block) && isConvergent(body, block); };
    return llvm::any_of(cycle.blocks, waits) ? outer : backEdges;
  }

  /// Adds the blocks that the marked ones reach, or are reached from, within one iteration.
  void spread(const Cycle& cycle, DenseSet<Block>& marked, bool isForward) const {
    for (size_t before = 0; std::exchange(before, marked.size()) != marked.size();)
      for (size_t i = 0; i < cycle.inner.size(); ++i) {
        const Edge edge = cycle.inner[isForward ? i : cycle.inner.size() - 1 - i];
        const Block target = targetOf(edge);
        if (target != cycle.blocks.front() && marked.contains(isForward ? edge.from : target))
          marked.insert(isForward ? target : edge.from);
      }
  }

  bool hasConvergentOp(ArrayRef<Block> blocks) const {
    return llvm::any_of(blocks, [&](Block block) { return isConvergent(body, block); });
  }

  /// Whether the cycle's first block is its header already.
  bool areAllEdgesToOneBlock(const Cycle& cycle, ArrayRef<Edge> edges) const {
    const auto goesToFirst = [&](Edge edge) { return targetOf(edge) == cycle.blocks.front(); };
    return llvm::all_of(edges, goesToFirst) &&
           edges.size() == cycle.entering.size() + llvm::count_if(cycle.inner, goesToFirst);
  }

  /// Sends the edges to a new block, with the number of the block that it must pass them on to.
  void routeThroughHeader(ArrayRef<Edge> edges) {
    SharedSlots slots(body);
    DenseMap<Block, uint32_t> caseOf;
    SmallVector<Case, 4> cases;
    for (const Edge edge : edges) {
      const Block target = targetOf(edge);
      if (!caseOf.try_emplace(target, cases.size()).second) continue;
      slots.addBlock(target);
      cases.push_back({APInt(32, cases.size()), {target, {}}});
    }
    const Location location = body.terminator(edges.front().from).location();
    const Block header = body.addBlock(state.region.id);
    for (const Type type : slots.types()) body.addArgument(header, type, location);
    const Value choice = cases.size() > 1 ? body.addArgument(header, types::i32, location) : Value();
    for (Case& each : cases) each.destination.arguments = slots.unpack(each.destination.block, body.arguments(header));
    for (const Edge edge : edges) {
      const OpRef branch = body.terminator(edge.from);
      const Successor old = branch.successors()[edge.index];
      SharedSlots::Values passed = slots.pack(old.block, branch.argumentsOf(old));
      passed.resize(slots.types().size());
      buildAtEnd(body, edge.from, branch.location(), [&](Builder& builder) {
        for (const auto [value, type] : llvm::zip(passed, slots.types()))
          if (!value) value = undefined(builder, type);
        if (choice) passed.push_back(ll::integerConstant(builder, types::i32, caseOf[old.block]));
      });
      redirect(edge, header, passed);
    }
    branchOnCases({body, header, location}, choice, cases, nullptr);
  }

  /// An endless loop gets a way out that no thread takes, since the function's end must be reachable.
  void addUntakenExit(Edge backEdge) {
    const OpRef branch = body.terminator(backEdge.from);
    const Successor old = branch.successors()[backEdge.index];
    Builder builder(body, body.addBlock(state.region.id), branch.location());
    SmallVector<Value, 1> returned;
    for (const Value argument : body.arguments(exit)) returned.push_back(undefined(builder, body.type(argument)));
    ll::conditionalBranch(builder, ll::integerConstant(builder, types::i1, 0), exit, returned, old.block,
                          branch.argumentsOf(old));
    redirect(backEdge, builder.block, {});
  }

  void redirect(Edge edge, Block target, ArrayRef<Value> arguments) {
    const OpRef branch = body.terminator(edge.from);
    branch.successors()[edge.index].block = target;
    body.setSuccessorArguments(branch.id(), edge.index, arguments);
    isChanged = true;
  }

  RegionState& state;
  Body& body;
  const Cfg& cfg;
  const Block exit;
  /// A block's index among those being searched; stale for any other.
  IdMap<Block, uint32_t> numbers;
  bool isChanged = false;
};

} // namespace

void normalizeCycles(RegionState& state, Block exit) {
  if (hasCycle(state.cfg())) CycleNormalizer(state, exit).run();
}

} // namespace skerry::structure
