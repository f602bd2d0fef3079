// Lets stack slots whose lifetimes never overlap use the same memory, as those of inlined calls do.
#include "analysis/addresses.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "ir/walk.h"
#include "passes/optimize/mem2reg.h"
#include "passes/optimize/passes.h"

#include <llvm/ADT/SmallBitVector.h>

namespace skerry {
namespace {

using SlotSet = llvm::SmallBitVector;

/// Only the largest slots are shared, which bounds the size of each set.
constexpr size_t mostSlots = 512;

class SlotSharer {
public:
  explicit SlotSharer(FunctionState& function) : function(function), body(function.body) {}

  bool run() {
    if (!findMarkedSlots()) return false;
    findConflicts();
    bool changed = false;
    SmallVector<unsigned, 8> hosts;
    for (unsigned guest = 0; guest < slots.size(); ++guest) {
      const auto* host = llvm::find_if(hosts, [&](unsigned host) {
        return !conflicts[host][guest] && slots[host].resultType() == slots[guest].resultType();
      });
      if (host == hosts.end()) {
        hosts.push_back(guest);
        continue;
      }
      conflicts[*host] |= conflicts[guest];
      moveInto(slots[*host], slots[guest]);
      changed = true;
    }
    body.settle();
    return changed;
  }

private:
  /// Lists them with the largest first. False if there is nothing to share, or a marker's slot is unclear.
  bool findMarkedSlots() {
    bool isClear = true;
    forEachOp(function.region, [&](OpRef op) {
      if (!isLifetimeMarker(op)) return;
      const OpRef slot = body.definition(op.operand(0));
      isClear &= slot.is(ll::Alloca);
      if (op.is(ll::IntrLifetimeStart) && slot.is(ll::Alloca) && slot.block() == function.region.entry() &&
          slotSize(slot, function.layout) && numbers.try_emplace(slot.result()).second)
        slots.push_back(slot);
    });
    const auto key = [&](OpRef slot) { return std::pair(slotSize(slot, function.layout), ~slot.id().index); };
    llvm::sort(slots, [&](OpRef a, OpRef b) { return key(a) > key(b); });
    slots.truncate(std::min(slots.size(), mostSlots));
    numbers.clear();
    for (const auto [number, slot] : llvm::enumerate(slots)) numbers[slot.result()] = number;
    return isClear && slots.size() > 1;
  }

  /// A slot conflicts with those that may be alive at any of its markers.
  void findConflicts() {
    conflicts.assign(slots.size(), SlotSet(slots.size()));
    IdMap<Block, SlotSet> aliveAt(body.blockCount(), SlotSet(slots.size()));
    SmallVector<Block, 32> pending(llvm::reverse(function.cfg().order()));
    while (!pending.empty()) {
      const Block block = pending.pop_back_val();
      SlotSet alive = aliveAt[block];
      for (const Op id : body.ops(block)) {
        const auto found = isLifetimeMarker(body[id]) ? numbers.find(body[id].operand(0)) : numbers.end();
        if (found == numbers.end()) continue;
        conflicts[found->second] |= alive;
        for (const unsigned other : alive.set_bits()) conflicts[other].set(found->second);
        alive[found->second] = body[id].is(ll::IntrLifetimeStart);
      }
      for (const Successor& edge : body.successors(block)) {
        if (!alive.test(aliveAt[edge.block])) continue;
        aliveAt[edge.block] |= alive;
        pending.push_back(edge.block);
      }
    }
  }

  /// The host goes to the start of the entry block, to be before all uses of both.
  void moveInto(OpRef host, OpRef guest) {
    const uint64_t alignment = std::max(alignmentOf(host, function.layout), alignmentOf(guest, function.layout));
    host.setNumber(Common::Alignment, alignment);
    body.replace(guest.result(), host.result());
    body.erase(guest.id());
    SmallVector<Op, 0>& ops = body.data(host.block()).ops;
    for (const Op moved : {host.id(), body.definition(host.operand(0)).id()})
      if (auto* place = llvm::find(ops, moved); place != ops.end()) std::rotate(ops.begin(), place, place + 1);
  }

  FunctionState& function;
  Body& body;
  SmallVector<OpRef, 8> slots;
  DenseMap<Value, unsigned> numbers;
  SmallVector<SlotSet, 8> conflicts;
};

} // namespace

bool shareSlots(FunctionState& function) { return findSlots(function).size() > 1 && SlotSharer(function).run(); }

} // namespace skerry
