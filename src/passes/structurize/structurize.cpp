#include "passes/structurize.h"

#include "dialects/llvm/globals.ops.h"
#include "passes/common/edit.h"
#include "passes/structurize/steps.h"

namespace skerry {
namespace structure {

Value undefined(Builder& builder, Type type) { return builder.emit(ll::Undef, type); }

bool isConvergent(Body& body, Block block) {
  EffectAnalysis effects;
  return llvm::any_of(body.ops(block), [&](Op op) { return effects.of(body[op]).convergent; });
}

void SharedSlots::addBlock(Block block) {
  llvm::SmallDenseMap<Type, uint32_t> taken;
  for (const Value argument : body.arguments(block)) {
    const Type type = body.type(argument);
    SmallVectorImpl<uint32_t>& slots = slotsOfType[type];
    const uint32_t ordinal = taken[type]++;
    if (ordinal == slots.size()) {
      slots.push_back(static_cast<uint32_t>(slotTypes.size()));
      slotTypes.push_back(type);
    }
    slotOf.grow(argument) = slots[ordinal];
  }
}

SharedSlots::Values SharedSlots::pack(Block block, ArrayRef<Value> arguments) const {
  Values slots;
  for (const auto [argument, value] : llvm::zip_equal(body.arguments(block), arguments)) {
    if (slotOf[argument] >= slots.size()) slots.resize(slotOf[argument] + 1);
    slots[slotOf[argument]] = body.resolve(value);
  }
  return slots;
}

SharedSlots::Values SharedSlots::unpack(Block block, ArrayRef<Value> slots) const {
  Values arguments;
  for (const Value argument : body.arguments(block)) arguments.push_back(slots[slotOf[argument]]);
  return arguments;
}

} // namespace structure

Sequence structurize(OpRef function) {
  RegionState state(function.region());
  const Block entry = state.region.entry();
  if (state.region.blocks().size() == 1 && state.body.terminator(entry).is(ll::Return))
    return {{Statement::Kind::Straight, entry, {}, {}}};
  structure::lowerSwitches(state);
  removeUnreachableBlocks(state);
  const Block exit = structure::unifyExits(state);
  structure::normalizeCycles(state, exit);
  return structure::nest(state, exit);
}

} // namespace skerry
