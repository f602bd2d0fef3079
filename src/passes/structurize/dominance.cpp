// New paths, which no thread takes, may lead round a definition to its use. This puts such a function back in SSA form.
#include "passes/common/edit.h"
#include "passes/common/ssa_builder.h"
#include "passes/structurize/steps.h"

namespace skerry::structure {
namespace {

using Variable = SsaBuilder::Variable;

class DominanceRestorer {
public:
  explicit DominanceRestorer(RegionState& state)
      : state(state), body(state.body), dominators(state.dominators()), variableOf(body.nodeCount()),
        lastLive(body.blockCount()) {}

  void run(Lifetime lifetime) {
    for (const Block block : state.region.blocks())
      for (const Op op : body.ops(block))
        for (const Value operand : body.operands(op))
          if (isStray(operand, block)) noteUse(operand, block);
    if (strays.empty()) return;
    buildAtStart(body, state.region.entry(), body.owner().location(), [&](Builder& builder) {
      for (const Stray& stray : strays)
        if (Value& value = undefinedOfType[body.type(stray.value)]; !value)
          value = undefined(builder, body.type(stray.value));
    });
    SsaBuilder ssa(state, strays.size());
    for (size_t i = 0; i < strays.size(); ++i) addArguments(ssa, Variable(i), lifetime);
    ssa.rename({.rewrite = [&](Builder& builder, ArrayRef<Op> ops) { rewrite(ssa, builder, ops); },
                .enter = [](Builder&, Variable, Value) {},
                .undefined = [&](Variable variable) { return undefinedFor(variable); }});
  }

private:
  struct Stray {
    Value value;
    SmallVector<Block, 2> users;
  };

  bool isStray(Value value, Block user) const {
    const Block home = body.blockOf(value);
    return home != user && !dominators.dominates(home, user);
  }

  Value undefinedFor(Variable variable) const {
    return undefinedOfType.lookup(body.type(strays[variable.index].value));
  }

  void noteUse(Value value, Block user) {
    if (!variableOf[value]) {
      variableOf[value] = Variable(strays.size());
      strays.push_back({value, {}});
    }
    strays[variableOf[value].index].users.push_back(user);
  }

  Block commonDominator(Block block, Block other) const {
    while (!dominators.dominates(block, other)) block = dominators.parent(block);
    return block;
  }

  /// The earliest block where the variable has what `user` reads. Liveness is traced from there, which is not as far.
  Block firstNeedOf(Value value, Block user) const {
    const Block common = commonDominator(body.blockOf(value), user);
    if (common == user) return user;
    ArrayRef<Block> rest = dominators.subtree(common).drop_front();
    while (!dominators.dominates(rest.front(), user)) rest = rest.drop_front(dominators.subtree(rest.front()).size());
    return rest.front();
  }

  /// Traces the variable's liveness. That is local, where the iterated dominance frontier would span all later code.
  void addArguments(SsaBuilder& ssa, Variable variable, Lifetime lifetime) {
    const Stray& stray = strays[variable.index];
    const Block home = body.blockOf(stray.value);
    // The variable is undefined at the start of its scope, so that the loops around that do not carry it.
    Block scope = lifetime == Lifetime::WithinIteration ? home : state.region.entry();
    SmallVector<Block, 16> pending;
    for (const Block user : stray.users) {
      scope = commonDominator(scope, user);
      pending.push_back(firstNeedOf(stray.value, user));
    }
    while (!pending.empty()) {
      const Block block = pending.pop_back_val();
      if (block == home || block == scope || std::exchange(lastLive[block], variable) == variable) continue;
      const ArrayRef<Edge> edges = state.cfg().predecessors(block);
      for (const Edge edge : edges) pending.push_back(edge.from);
      // Otherwise every path from the definition passes the block's dominator, whose value it then has.
      const Block parent = dominators.parent(block);
      if (edges.size() > 1 && parent != home && dominators.dominates(parent, home))
        ssa.addArgument(variable, block, body.type(stray.value), body.node(stray.value).location);
    }
  }

  void rewrite(SsaBuilder& ssa, Builder& builder, ArrayRef<Op> ops) {
    const auto define = [&](Value value) {
      if (const Variable variable = variableOf.lookup(value)) ssa.assign(variable, value);
    };
    llvm::for_each(body.arguments(builder.block), define);
    for (const Op op : ops) {
      for (Value& operand : body.operands(op))
        if (const Variable variable = variableOf.lookup(operand); variable && isStray(operand, builder.block))
          operand = ssa.current(variable);
      builder.keep(op);
      for (unsigned i = 0; i < body[op].resultCount(); ++i) define(body[op].result(i));
    }
  }

  RegionState& state;
  Body& body;
  const DominatorTree& dominators;
  SmallVector<Stray, 8> strays;
  IdMap<Value, Variable> variableOf;
  IdMap<Block, Variable> lastLive;
  DenseMap<Type, Value> undefinedOfType;
};

} // namespace

void restoreDominance(RegionState& state, Lifetime lifetime) { DominanceRestorer(state).run(lifetime); }

} // namespace skerry::structure
