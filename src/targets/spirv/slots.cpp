// SPIR-V has no stack, only variables that a function declares at its start.
#include "analysis/addresses.h"
#include "dialects/llvm/build.h"
#include "ir/walk.h"
#include "passes/common/edit.h"
#include "passes/optimize/mem2reg.h"
#include "targets/spirv/steps.h"

namespace skerry::spirv {
namespace {

/// One variable serves all the rounds of a loop, unless a round can hand its address to a later one.
void refuseKeptAddresses(FunctionState& kernel) {
  const auto check = [&](Value value) {
    if (!ll::isPointer(kernel.body.type(value))) return;
    const OpRef slot = kernel.body.definition(underlyingObject(kernel.body, value));
    if (slot.is(ll::Alloca) && kernel.loops().of(slot.block()))
      fail(slot, "makes a slot in each round of a loop, whose address may outlast the round; SPIR-V has no stack");
  };
  forEachOp(kernel.region, [&](OpRef op) {
    if (op.is(ll::Store) || op.is(ll::PtrToInt)) check(op.operand(0));
    if (op.is(ll::InsertValue)) check(op.operand(1));
    for (const Successor& edge : op.successors())
      if (kernel.cfg().position(edge.block) <= kernel.cfg().position(op.block()))
        llvm::for_each(op.argumentsOf(edge), check);
  });
}

/// Images and samplers cannot lie in memory, even if nothing is to be optimised.
void promoteHandles(FunctionState& kernel) {
  SmallVector<Value, 16> slots = findSlots(kernel);
  llvm::erase_if(slots, [&](Value slot) {
    return !ll::AllocaOp(kernel.body.definition(slot)).elemType().is(ll::TargetExtension);
  });
  if (!slots.empty()) promoteSlots(kernel, slots);
}

} // namespace

void hoistSlots(FunctionState& kernel) {
  constexpr uint64_t largest = uint64_t(1) << 30;
  promoteHandles(kernel);
  SmallVector<OpRef, 4> late;
  for (const Value value : findSlots(kernel)) {
    const OpRef slot = kernel.body.definition(value);
    const std::optional<uint64_t> size = slotSize(slot, kernel.layout);
    if (!size) fail(slot, "has a size that is not a constant; SPIR-V has no stack");
    if (*size > largest) fail(slot, "has {} bytes, and SPIR-V's variables at most {}", *size, largest);
    if (slot.block() != kernel.region.entry()) late.push_back(slot);
  }
  if (late.empty()) return;
  if (kernel.hasLoops()) refuseKeptAddresses(kernel);
  buildAtStart(kernel.body, kernel.region.entry(), kernel.op.location(), [&](Builder& builder) {
    for (const OpRef slot : late) {
      builder.location = slot.location();
      const Type bytes = ll::arrayType(kernel.context(), slotSize(slot, kernel.layout).value_or(0), types::i8);
      kernel.body.replace(slot.result(),
                          ll::createSlot(builder, slot.resultType(), bytes, alignmentOf(slot, kernel.layout)));
      kernel.body.erase(slot.id());
    }
  });
  kernel.body.settle();
}

} // namespace skerry::spirv
