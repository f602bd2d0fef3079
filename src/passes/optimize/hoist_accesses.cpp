// Takes accesses to a fixed address out of an innermost loop: a load goes before it, and a variable that it updates
// lives in a value until it ends. The target's own compiler knows too little of aliasing to do this.
#include "analysis/alias.h"
#include "dialects/llvm/build.h"
#include "passes/common/edit.h"
#include "passes/optimize/mem2reg.h"
#include "passes/optimize/passes.h"

namespace skerry {
namespace {

constexpr size_t mostAccesses = 128;

/// All of a loop's accesses to one fixed address. No other access in the loop conflicts with them.
struct Variable {
  SmallVector<Op, 4> accesses;
  bool isWritten = false;
};

bool isInvariant(FunctionState& function, Loop loop, Value value, unsigned depth = 5) {
  if (!function.loops().contains(loop, function.body.blockOf(value))) return true;
  const OpRef op = function.body.definition(value);
  return op && depth > 0 && op.operands().size() <= 2 && function.effectsOf(op).isSpeculatable() &&
         llvm::all_of(op.operands(), [&](Value operand) { return isInvariant(function, loop, operand, depth - 1); });
}

/// Empty if the loop has any other effect on memory, or may not finish an iteration.
SmallVector<Footprint, 8> accessesIn(FunctionState& function, Loop loop) {
  SmallVector<Footprint, 8> accesses;
  for (const Block block : function.loops().blocks(loop))
    for (const Op id : function.body.ops(block)) {
      const OpRef op = function.body[id];
      const Effects effects = function.effectsOf(op);
      if (isPlainAccess(op) && accesses.size() < mostAccesses)
        accesses.push_back(Footprint::of(op, function.layout, function.module.symbols));
      else if (effects.reads || effects.writes || (effects.isKept && op.is(ll::Call)))
        return {};
    }
  return accesses;
}

/// `runsAlways` says of a block that it runs whenever the loop does. A variable needs such an access, and such a store
/// if it is written at all, or else a store would appear where another thread may see it.
SmallVector<Variable, 0> findVariables(FunctionState& function, Loop loop, function_ref<bool(Block)> runsAlways) {
  Body& body = function.body;
  SmallVector<Variable, 0> variables;
  const SmallVector<Footprint, 8> accesses = accessesIn(function, loop);
  for (const Footprint& place : accesses) {
    const OpRef first = body[place.access];
    if (!isInvariant(function, loop, first.operands().back())) continue;
    Variable variable;
    bool othersRead = false, othersWrite = false, alwaysRuns = false, alwaysWrites = false;
    for (const Footprint& other : accesses) {
      const OpRef op = body[other.access];
      if (other.isSame(place) && accessedType(op) == accessedType(first) && op.attrs().stored == first.attrs().stored) {
        variable.accesses.push_back(other.access);
        variable.isWritten |= op.is(ll::Store);
        alwaysRuns |= runsAlways(op.block());
        alwaysWrites |= op.is(ll::Store) && runsAlways(op.block());
      } else if (mayOverlap(body, place, other)) {
        (op.is(ll::Store) ? othersWrite : othersRead) = true;
      }
    }
    const bool isSafe = !othersWrite && (variable.isWritten ? alwaysWrites && !othersRead : alwaysRuns);
    if (isSafe && variable.accesses.front() == place.access) variables.push_back(std::move(variable));
  }
  return variables;
}

/// Whether every iteration that goes round again passes the block.
bool dominatesLatches(FunctionState& function, Loop loop, Block block) {
  return llvm::all_of(function.cfg().predecessors(function.loops().header(loop)), [&](Edge edge) {
    return !function.loops().contains(loop, edge.from) || function.dominators().dominates(block, edge.from);
  });
}

/// Computes an invariant value with `builder`, before the loop.
Value recompute(FunctionState& function, Loop loop, Builder& builder, Value value) {
  if (!function.loops().contains(loop, function.body.blockOf(value))) return value;
  const OpRef op = function.body.definition(value);
  SmallVector<Value, 2> operands;
  for (const Value operand : op.operands()) operands.push_back(recompute(function, loop, builder, operand));
  return builder.add(op.opcode(), op.resultType(), operands, op.attrs()).result();
}

struct Plan {
  Loop loop;
  SmallVector<Variable, 0> variables;
  SmallVector<Edge, 2> exits;
  Block preheader;
};

/// Moves the variable to a new slot for the length of the loop.
Value moveToSlot(FunctionState& function, const Plan& plan, const Variable& variable, ArrayRef<Block> exitBlocks) {
  Body& body = function.body;
  const OpRef first = body[variable.accesses.front()];
  const Type type = accessedType(first);
  uint64_t alignment = alignmentOf(first, function.layout);
  for (const Op access : variable.accesses) alignment = std::min(alignment, alignmentOf(body[access], function.layout));
  Value address, slot;
  buildAtStart(body, plan.preheader, first.location(), [&](Builder& builder) {
    address = recompute(function, plan.loop, builder, first.operands().back());
    slot = ll::createSlot(builder, ll::pointerType(body.context(), function.layout.allocaSpace()), type);
    ll::store(builder, ll::load(builder, type, address, alignment).result(), slot);
  });
  for (const Block block : variable.isWritten ? exitBlocks : ArrayRef<Block>())
    buildAtStart(body, block, first.location(), [&](Builder& builder) {
      ll::store(builder, ll::load(builder, type, slot).result(), address, alignment);
    });
  for (const Op access : variable.accesses) body.operands(access).back() = slot;
  return slot;
}

} // namespace

bool hoistAccesses(FunctionState& function) {
  if (function.region.blocks().size() == 1 || countOps(function, ll::Load, ll::Store) == 0) return false;
  SmallVector<Plan, 2> plans;
  for (Loop loop(0); loop.index < function.loops().count(); ++loop.index) {
    if (!function.loops().isInnermost(loop)) continue;
    const SmallVector<Edge, 2> exits = function.loops().exits(loop);
    SmallVector<Variable, 0> variables = findVariables(function, loop, [&](Block block) {
      return dominatesLatches(function, loop, block) &&
             llvm::all_of(exits, [&](Edge exit) { return function.dominators().dominates(block, exit.from); });
    });
    if (!variables.empty() && !exits.empty()) plans.push_back({loop, std::move(variables), exits, {}});
  }
  if (plans.empty()) return false;

  for (Plan& plan : plans) plan.preheader = addPreheader(function, plan.loop);
  SmallVector<Value, 8> slots;
  for (const Plan& plan : plans) {
    SmallVector<Block, 2> exitBlocks;
    for (const Edge exit : plan.exits) {
      Block& target = function.body.terminator(exit.from).successors()[exit.index].block;
      exitBlocks.push_back(target = addBlockBefore(function, target));
    }
    for (const Variable& variable : plan.variables) slots.push_back(moveToSlot(function, plan, variable, exitBlocks));
  }
  function.controlFlowChanged();
  promoteSlots(function, slots);
  return true;
}

} // namespace skerry
