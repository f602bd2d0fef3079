// Replaces a load by the value that was last stored there or loaded from there, and removes a store that is
// overwritten before anything can read it.
#include "analysis/alias.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/types.h"
#include "passes/optimize/passes.h"

namespace skerry {
namespace {

/// How many accesses are remembered, and how many ops are searched for writes on the ways to a join.
constexpr size_t mostRemembered = 64, longestSearch = 256;

struct Remembered {
  Footprint place;
  Value value;
  /// It is a store, in this block, that nothing may have read yet.
  bool isUnread = false;
};
using Memory = SmallVector<Remembered, 0>;

class Forwarder {
public:
  explicit Forwarder(FunctionState& function) : function(function), body(function.body) {}

  bool run() {
    const DominatorTree& dominators = function.dominators();
    searchedFor.reset(body.blockCount());
    SmallVector<Memory, 8> atDepth;
    for (const Block block : dominators.preorder()) {
      atDepth.truncate(dominators.depth(block));
      Memory memory = atDepth.empty() ? Memory() : atDepth.back();
      if (!memory.empty()) forgetOnWaysTo(block, dominators.parent(block), memory);
      for (const Op op : body.ops(block)) visit(body[op], memory);
      for (Remembered& entry : memory) entry.isUnread = false;
      atDepth.push_back(std::move(memory));
    }
    body.settle();
    return changed;
  }

private:
  Footprint footprintOf(OpRef access) const { return Footprint::of(access, function.layout, function.module.symbols); }

  void forgetOverlapping(const Footprint& written, Memory& memory) {
    llvm::erase_if(memory, [&](const Remembered& entry) { return mayOverlap(body, entry.place, written); });
  }

  void forgetOnWaysTo(Block join, Block dominator, Memory& memory) {
    SmallVector<Block, 16> pending{join};
    size_t searched = 0;
    while (!pending.empty() && !memory.empty())
      for (const Edge edge : function.cfg().predecessors(pending.pop_back_val())) {
        if (edge.from == dominator || std::exchange(searchedFor[edge.from], join) == join) continue;
        if ((searched += body.ops(edge.from).size()) > longestSearch) return memory.clear();
        pending.push_back(edge.from);
        for (const Op id : body.ops(edge.from)) {
          const OpRef op = body[id];
          if (!function.effectsOf(op).writes) continue;
          if (!isPlainAccess(op)) return memory.clear();
          forgetOverlapping(footprintOf(op), memory);
        }
      }
  }

  static void remember(Remembered entry, Memory& memory) {
    if (memory.size() == mostRemembered) memory.erase(memory.begin(), memory.begin() + mostRemembered / 4);
    memory.push_back(entry);
  }

  void erase(Op op) {
    body.erase(op);
    changed = true;
  }

  void visitLoad(OpRef load, Memory& memory) {
    const Footprint place = footprintOf(load);
    for (const Remembered& entry : llvm::reverse(memory))
      if (entry.place.isSame(place) && body.type(entry.value) == load.resultType()) {
        body.replace(load.result(), entry.value);
        return erase(load.id());
      }
    for (Remembered& entry : memory) entry.isUnread = entry.isUnread && !mayOverlap(body, entry.place, place);
    remember({place, load.result()}, memory);
  }

  void visitStore(OpRef store, Memory& memory) {
    const Footprint place = footprintOf(store);
    const Value value = body.resolve(store.operand(0));
    for (const Remembered& entry : memory) {
      if (!entry.place.isSame(place) || body.type(entry.value) != body.type(value)) continue;
      if (entry.value == value) return erase(store.id());
      if (entry.isUnread) erase(entry.place.access);
    }
    forgetOverlapping(place, memory);
    remember({place, value, true}, memory);
  }

  void visit(OpRef op, Memory& memory) {
    if (isPlainAccess(op)) return op.is(ll::Load) ? visitLoad(op, memory) : visitStore(op, memory);
    if (memory.empty()) return;
    const Effects effects = function.effectsOf(op);
    if (isLifetimeMarker(op)) {
      const Value slot = underlyingObject(body, body.resolve(op.operand(0)));
      llvm::erase_if(memory, [&](const Remembered& entry) {
        return entry.place.object == slot || entry.place.origin == Footprint::Origin::Unknown;
      });
    } else if (effects.writes) {
      memory.clear();
    } else if (effects.reads || effects.isKept) {
      for (Remembered& entry : memory) entry.isUnread = false;
    }
  }

  FunctionState& function;
  Body& body;
  IdMap<Block, Block> searchedFor;
  bool changed = false;
};

} // namespace

bool forwardMemory(FunctionState& function) {
  return countOps(function, ll::Load, ll::Store) > 1 && Forwarder(function).run();
}

} // namespace skerry
