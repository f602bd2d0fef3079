// Leaves a function with two-way branches and one return.
#include "dialects/llvm/globals.ops.h"
#include "ir/attributes.h"
#include "passes/common/edit.h"
#include "passes/structurize/steps.h"

namespace skerry::structure {
namespace {

/// More cases than this are halved first, which may cost a flag for the destinations that both halves have.
constexpr size_t longestChain = 8;

Builder inNewBlock(const Builder& before) {
  return {before.body, before.body.addBlock(before.body.data(before.block).region), before.location};
}

Value compareWith(Builder& builder, ll::ICmpPredicate predicate, Value value, const APInt& bits) {
  return ll::compare(builder, predicate, value, ll::constantFromBits(builder, builder.body.type(value), bits));
}

/// One test for each destination, so that each has one edge.
void chainCases(Builder builder, Value value, ArrayRef<Case> cases, const Destination& otherwise) {
  SmallVector<Destination, longestChain> done{otherwise};
  for (const Case& first : cases) {
    if (llvm::is_contained(done, first.destination)) continue;
    done.push_back(first.destination);
    Value matches;
    for (const Case& other : cases) {
      if (other.destination != first.destination) continue;
      const Value isEqual = compareWith(builder, ll::ICmpPredicate::eq, value, other.value);
      matches = matches ? builder.emit(ll::Or, types::i1, {matches, isEqual}) : isEqual;
    }
    const Block next = inNewBlock(builder).block;
    ll::conditionalBranch(builder, matches, first.destination.block, first.destination.arguments, next, {});
    builder.block = next;
  }
  ll::branch(builder, otherwise.block, otherwise.arguments);
}

void lowerSwitch(Body& body, Block block) {
  const OpRef op = body.terminator(block);
  const auto destinationOf = [&](const Successor& edge) {
    return Destination{edge.block, SmallVector<Value, 2>(ArrayRef<Value>(op.argumentsOf(edge)))};
  };
  const Destination otherwise = destinationOf(op.successors().front());
  SmallVector<Case, 4> cases;
  for (const Successor& edge : op.successors().drop_front())
    cases.push_back({elementBits(ll::SwitchOp(op).caseValues(), cases.size()), destinationOf(edge)});
  llvm::sort(cases, [](const Case& a, const Case& b) { return a.value.ult(b.value); });
  const bool isExhaustive = !cases.empty() && body[body.ops(otherwise.block).front()].is(ll::Unreachable);
  branchOnCases(replaceTerminator(body, block), op.operand(0), cases, isExhaustive ? nullptr : &otherwise);
}

} // namespace

void branchOnCases(Builder builder, Value value, ArrayRef<Case> cases, const Destination* otherwise) {
  if (cases.size() <= longestChain)
    return chainCases(builder, value, cases, otherwise ? *otherwise : cases.back().destination);
  const size_t half = cases.size() / 2;
  const Builder low = inNewBlock(builder), high = inNewBlock(builder);
  const Value isLow = compareWith(builder, ll::ICmpPredicate::ult, value, cases[half].value);
  ll::conditionalBranch(builder, isLow, low.block, {}, high.block, {});
  branchOnCases(low, value, cases.take_front(half), otherwise);
  branchOnCases(high, value, cases.drop_front(half), otherwise);
}

void lowerSwitches(RegionState& state) {
  for (const Block block : SmallVector<Block, 32>(state.region.blocks()))
    if (state.body.terminator(block).is(ll::Switch)) lowerSwitch(state.body, block);
}

Block unifyExits(RegionState& state) {
  Body& body = state.body;
  const Type result = ll::returnType(ll::FuncOp(body.owner()).functionType().asType());
  Builder exit(body, body.createBlock(), body.owner().location());
  if (!ll::isVoid(result)) body.addArgument(exit.block, result, exit.location);
  for (const Block block : state.region.blocks()) {
    const OpRef last = body.terminator(block);
    if (!last.successors().empty()) continue;
    SmallVector<Value, 1> returned(ArrayRef<Value>(last.operands()));
    if (last.is(ll::Return)) exit.location = last.location();
    Builder builder = replaceTerminator(body, block);
    if (returned.size() < body.arguments(exit.block).size()) returned.push_back(undefined(builder, result));
    ll::branch(builder, exit.block, returned);
  }
  exit.add(ll::Return, {}, body.arguments(exit.block));
  body.appendBlock(state.region.id, exit.block);
  state.controlFlowChanged();
  return exit.block;
}

} // namespace skerry::structure
