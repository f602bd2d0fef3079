// Rebuilds a reducible function as a tree. The threads at each point of the new code are a `Flow`: a set of the blocks
// that they may be going to. A block's ops are placed as soon as all its edges are in one flow, under an if when the
// flow has other targets too; where a flow has one target, as everywhere in structured code, there is no flag.
#include "passes/common/edit.h"
#include "passes/structurize/steps.h"
#include "passes/structurize/targets.h"

#include <map>

namespace skerry::structure {
namespace {

using Kind = Statement::Kind;

/// Which target a thread has. Without a value, `whenTrue`; an i1 chooses between two; an i32 is the target.
struct Choice {
  Value value;
  Target whenTrue = 0, whenFalse = 0;
};

struct Flow {
  /// The block, without a terminator so far, that the threads are at the end of; none if no thread gets here.
  Block block;
  /// With how many of its edges have been met.
  std::map<Target, uint32_t> targets;
  /// Those that have all their edges.
  SmallVector<Target, 2> ready;
  Choice choice;
  SharedSlots::Values slots;

  Target first() const { return targets.begin()->first; }
  Target last() const { return targets.rbegin()->first; }
};

/// Where statements are being added.
struct Place {
  Sequence& sequence;
  unsigned depth, loopDepth;
  /// The flows that leave the innermost loop.
  std::vector<Flow>& breaks;

  Place inside(Sequence& arm) const { return {arm, depth + 1, loopDepth, breaks}; }
  void add(Kind kind, Block block) const { sequence.push_back({kind, block, {}, {}}); }
};

class Nester {
public:
  Nester(RegionState& state, Block exit) : state(state), body(state.body), targets(state, exit), slots(body) {
    for (const Block block : state.region.blocks().drop_front()) slots.addBlock(block);
  }

  Sequence run() {
    Sequence tree;
    std::vector<Flow> noBreaks;
    const Place place{tree, 0, 0, noBreaks};
    const Block entry = state.region.entry();
    follow(placeOps(entry, entry, place), place);
    body.data(state.region.id).blocks.clear();
    listBlocks(tree);
    body.settle();
    state.controlFlowChanged();
    if (mayBreakDominance) restoreDominance(state, Lifetime::WithinIteration);
    return tree;
  }

private:
  /// Places all that can be placed here, and gives the threads that go on to the end of the sequence.
  Flow follow(Flow flow, const Place& place) {
    const Target firstInLoop = targets.firstAt(place.loopDepth);
    while (flow.block) {
      if (flow.last() < firstInLoop) {
        place.add(Kind::Break, flow.block);
        place.breaks.push_back(std::move(flow));
        return {};
      }
      if (flow.first() < firstInLoop) {
        flow = forkLeavers(std::move(flow), firstInLoop, place);
      } else if (flow.ready.empty()) {
        break;
      } else if (flow.targets.size() == 1 && place.depth <= maxIfDepth + 1) {
        flow = enter(flow, place);
      } else if (place.depth <= maxIfDepth) {
        flow = forkReady(std::move(flow), place);
      } else {
        mayBreakDominance = true;
        break;
      }
    }
    return flow;
  }

  Flow enter(const Flow& flow, const Place& place) {
    const Block original = targets.block(flow.first());
    const SharedSlots::Values arguments = slots.unpack(original, flow.slots);
    if (targets.isHeader(original)) return placeLoop(original, flow.block, arguments, place);
    for (const auto [argument, value] : llvm::zip_equal(body.arguments(original), arguments))
      body.replace(argument, value);
    return placeOps(original, flow.block, place);
  }

  /// Moves the ops of `original` to the end of `block`.
  Flow placeOps(Block original, Block block, const Place& place) {
    const SmallVector<Op, 0> ops = body.takeOps(original);
    for (const Op op : ops) body.append(block, op);
    const OpRef last = body[ops.back()];
    if (last.is(ll::Return)) {
      place.add(Kind::Straight, block);
      return {};
    }
    location = replaceTerminator(body, block).location;
    Flow taken = along(original, last, 0);
    taken.block = block;
    if (last.successors().size() == 1) return taken;
    Flow other = along(original, last, 1);
    const Value condition = body.resolve(last.operand(0));
    if (!canShareSlots(taken.slots, other.slots))
      return fork(block, condition, std::move(taken), std::move(other), place);
    if (taken.first() != other.first()) taken.choice = {condition, taken.first(), other.first()};
    addEdges(taken, other.first(), 1);
    taken.slots.resize(std::max(taken.slots.size(), other.slots.size()));
    for (const auto [slot, value] : llvm::zip(taken.slots, other.slots))
      if (value) slot = value;
    return taken;
  }

  static bool canShareSlots(ArrayRef<Value> some, ArrayRef<Value> others) {
    return llvm::all_of(llvm::zip(some, others), [](const auto& pair) {
      const auto [one, other] = pair;
      return !one || !other || one == other;
    });
  }

  Flow along(Block from, OpRef branch, unsigned index) const {
    const Successor& edge = branch.successors()[index];
    Flow flow;
    addEdges(flow, targets.of(from, edge.block), 1);
    flow.choice.whenTrue = flow.first();
    flow.slots = slots.pack(edge.block, branch.argumentsOf(edge));
    return flow;
  }

  void addEdges(Flow& flow, Target target, uint32_t count) const {
    if ((flow.targets[target] += count) == targets.edgeCount(target)) flow.ready.push_back(target);
  }

  Flow placeLoop(Block original, Block preheader, ArrayRef<Value> initial, const Place& place) {
    const Block header = body.createBlock(), first = body.createBlock();
    for (const Value argument : body.arguments(original))
      body.replace(argument, body.addArgument(header, body.type(argument), body.node(argument).location));
    jump(preheader, header, initial);
    jump(header, first);
    place.add(Kind::Straight, preheader);
    place.add(Kind::Loop, header);

    std::vector<Flow> breaks;
    const Place inner{place.sequence.back().body, std::min(place.depth + 1, maxIfDepth), place.loopDepth + 1, breaks};
    const Flow repeating = follow(placeOps(original, first, inner), inner);
    assert(repeating.targets.size() == 1 && targets.block(repeating.first()) == original);
    const Block latch = body.createBlock();
    jump(repeating.block, latch);
    jump(latch, header, slots.unpack(original, repeating.slots));
    inner.add(Kind::Straight, repeating.block);
    inner.add(Kind::Straight, latch);

    Flow after = merge(breaks, preheader, {});
    mayBreakDominance |= after.targets.size() > 1;
    return after;
  }

  /// Parts the threads that go to the last ready target from the others.
  Flow forkReady(Flow flow, const Place& place) {
    const Target target = flow.ready.pop_back_val();
    Flow part;
    addEdges(part, target, flow.targets.extract(target).mapped());
    return forkPart(std::move(part), std::move(flow), ll::ICmpPredicate::eq, target, place);
  }

  /// Parts the threads that leave the innermost loop from the others.
  Flow forkLeavers(Flow flow, Target firstInLoop, const Place& place) {
    Flow part;
    for (; flow.first() < firstInLoop; flow.targets.erase(flow.targets.begin()))
      addEdges(part, flow.first(), flow.targets.begin()->second);
    llvm::erase_if(flow.ready, [&](Target target) { return target < firstInLoop; });
    return forkPart(std::move(part), std::move(flow), ll::ICmpPredicate::ult, firstInLoop, place);
  }

  /// `part` has been taken from `rest`: its targets are those that compare so with `bound`.
  Flow forkPart(Flow part, Flow rest, ll::ICmpPredicate predicate, Target bound, const Place& place) {
    const Block block = rest.block;
    const Choice choice = part.choice = rest.choice;
    part.slots = rest.slots;
    narrow(part);
    narrow(rest);
    if (body.type(choice.value) != types::i1)
      return fork(block, compare(block, predicate, choice.value, bound), std::move(part), std::move(rest), place);
    if (part.first() != choice.whenTrue) std::swap(part, rest);
    return fork(block, choice.value, std::move(part), std::move(rest), place);
  }

  /// Drops what a flow with one target no longer needs.
  void narrow(Flow& flow) const {
    if (flow.targets.size() > 1) return;
    const Block block = targets.block(flow.first());
    flow.choice = {.value = {}, .whenTrue = flow.first()};
    flow.slots = slots.pack(block, slots.unpack(block, flow.slots));
  }

  /// Ends `block` in an if. Once one arm has left the loop, the other's code follows the if, and so does not nest.
  Flow fork(Block block, Value condition, Flow taken, Flow other, const Place& place) {
    Flow arms[] = {std::move(taken), std::move(other)};
    for (Flow& arm : arms) arm.block = body.createBlock();
    Builder builder = at(block);
    ll::conditionalBranch(builder, condition, arms[0].block, {}, arms[1].block, {});
    place.add(Kind::If, block);
    Sequence* const sequences[] = {&place.sequence.back().body, &place.sequence.back().otherwise};

    const unsigned first = isLeaving(arms[1], place) ? 1 : 0, second = 1 - first;
    arms[first] = follow(std::move(arms[first]), place.inside(*sequences[first]));
    if (arms[first].block) arms[second] = follow(std::move(arms[second]), place.inside(*sequences[second]));

    SmallVector<Flow, 2> arriving;
    for (const auto [arm, sequence] : llvm::zip(arms, sequences)) {
      if (!arm.block) continue;
      place.inside(*sequence).add(Kind::Straight, arm.block);
      arriving.push_back(std::move(arm));
    }
    return merge(arriving, block, condition);
  }

  bool isLeaving(const Flow& flow, const Place& place) const {
    return flow.last() < targets.firstAt(place.loopDepth) || targets.isOnWayOut(targets.block(flow.first()));
  }

  /// Joins the flows that parted after the block `before`; if they are the arms of an if, on `condition`.
  Flow merge(MutableArrayRef<Flow> flows, Block before, Value condition) {
    Flow merged;
    merged.block = body.createBlock();
    uniteTargets(merged, flows);
    SmallVector<SmallVector<Value, 4>, 2> passed(flows.size());
    const auto join = [&](ArrayRef<Value> values) { return joinValues(values, flows, before, merged.block, passed); };

    SmallVector<Value, 2> values(flows.size());
    for (const Flow& flow : flows) merged.slots.resize(std::max(merged.slots.size(), flow.slots.size()));
    for (size_t slot = 0; slot < merged.slots.size(); ++slot) {
      for (const auto [value, flow] : llvm::zip(values, flows))
        value = slot < flow.slots.size() ? flow.slots[slot] : Value();
      merged.slots[slot] = join(values);
    }

    if (flows.size() == 1 || merged.targets.size() == 1) {
      merged.choice = flows.front().choice;
    } else if (condition && !flows[0].choice.value && !flows[1].choice.value) {
      merged.choice = {condition, flows[0].choice.whenTrue, flows[1].choice.whenTrue};
    } else {
      merged.choice = orientChoice(merged, flows);
      for (const auto [value, flow] : llvm::zip(values, flows))
        value = merged.targets.size() == 2 ? asFlag(flow, merged.choice.whenTrue) : asNumber(flow);
      merged.choice.value = join(values);
    }
    for (const auto [flow, arguments] : llvm::zip(flows, passed)) jump(flow.block, merged.block, arguments);
    return merged;
  }

  /// The largest set is kept and the others are added to it, so a target is seldom moved.
  void uniteTargets(Flow& merged, MutableArrayRef<Flow> flows) const {
    Flow& largest = *std::ranges::max_element(flows, {}, [](const Flow& flow) { return flow.targets.size(); });
    merged.targets.swap(largest.targets);
    merged.ready.swap(largest.ready);
    for (const Flow& flow : flows)
      for (const auto& [target, count] : flow.targets) addEdges(merged, target, count);
  }

  /// For two targets: true means what it does in the first flag that arrives, if any does.
  Choice orientChoice(const Flow& merged, ArrayRef<Flow> flows) const {
    for (const Flow& flow : flows)
      if (flow.choice.value && body.type(flow.choice.value) == types::i1) return flow.choice;
    return {{}, merged.first(), merged.last()};
  }

  /// One value for all the flows' `values`, some of which may be none: an argument of `merged`, if it takes one.
  Value joinValues(ArrayRef<Value> values, ArrayRef<Flow> flows, Block before, Block merged,
                   MutableArrayRef<SmallVector<Value, 4>> passed) {
    const Value* const given = llvm::find_if(values, [](Value value) { return static_cast<bool>(value); });
    if (given == values.end()) return {};
    // New blocks are made in the order of the code, so a value from one that is no later than `before` dominates.
    const bool isEarlier = body.blockOf(*given) <= before;
    if (llvm::all_of(values, [&](Value value) { return value == *given || (!value && isEarlier); })) return *given;
    const Type type = body.type(*given);
    for (const auto [value, flow, arguments] : llvm::zip(values, flows, passed)) {
      Builder builder = at(flow.block);
      arguments.push_back(value ? value : undefined(builder, type));
    }
    return body.addArgument(merged, type, location);
  }

  Value asFlag(const Flow& flow, Target whenTrue) {
    const Choice& choice = flow.choice;
    if (!choice.value) return constant(flow.block, types::i1, choice.whenTrue == whenTrue ? 1 : 0);
    if (body.type(choice.value) != types::i1) return compare(flow.block, ll::ICmpPredicate::eq, choice.value, whenTrue);
    if (choice.whenTrue == whenTrue) return choice.value;
    return at(flow.block).emit(ll::Xor, types::i1, {choice.value, constant(flow.block, types::i1, 1)});
  }

  Value asNumber(const Flow& flow) {
    const Choice& choice = flow.choice;
    if (choice.value && body.type(choice.value) != types::i1) return choice.value;
    const Value whenTrue = constant(flow.block, types::i32, choice.whenTrue);
    if (!choice.value) return whenTrue;
    const Value whenFalse = constant(flow.block, types::i32, choice.whenFalse);
    return at(flow.block).emit(ll::Select, types::i32, {choice.value, whenTrue, whenFalse});
  }

  Builder at(Block block) const { return {body, block, location}; }

  Value constant(Block block, Type type, uint32_t value) const {
    Builder builder = at(block);
    return ll::integerConstant(builder, type, value);
  }

  Value compare(Block block, ll::ICmpPredicate predicate, Value choice, Target target) const {
    Builder builder = at(block);
    return ll::compare(builder, predicate, choice, constant(block, types::i32, target));
  }

  void jump(Block from, Block to, ArrayRef<Value> arguments = {}) const {
    Builder builder = at(from);
    ll::branch(builder, to, arguments);
  }

  void listBlocks(const Sequence& sequence) {
    for (const Statement& statement : sequence) {
      body.appendBlock(state.region.id, statement.block);
      listBlocks(statement.body);
      listBlocks(statement.otherwise);
    }
  }

  RegionState& state;
  Body& body;
  const Targets targets;
  SharedSlots slots;
  /// Of the last branch that was placed.
  Location location;
  bool mayBreakDominance = false;
};

} // namespace

Sequence nest(RegionState& state, Block exit) { return Nester(state, exit).run(); }

} // namespace skerry::structure
