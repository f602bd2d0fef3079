// Scalar replacement: cuts a stack slot that is only reached at constant offsets into one slot for each scalar.
// It goes by bytes and not by types, so unions, memcpy and memset are no obstacle.
#include "analysis/addresses.h"
#include "analysis/uses.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "ir/replace_ops.h"
#include "passes/common/edit.h"
#include "passes/optimize/mem2reg.h"
#include "passes/optimize/passes.h"
#include "passes/optimize/slot_copies.h"

namespace skerry {
namespace {

constexpr uint64_t largestSlot = 1 << 16, longestCopy = 2048;

/// The bytes from one cut to the next. No access starts or ends inside a cell.
struct Cell {
  uint64_t start = 0;
  Type type; ///< Null until the cell is used.
  Value alloca;
};

struct Slot {
  Value alloca;
  uint64_t size = 0;
  bool escapes = false;
  SmallVector<Cell, 0> cells;
};

struct SlotPointer {
  Id<Slot> slot;
  uint32_t offset = 0;
};

/// Vectors larger than a register are taken lane by lane.
bool isTakenByLanes(Type type, const ll::DataLayout& layout) { return isVector(type) && layout.bits(type) > 32; }

bool canSplitAccess(Type type, const ll::DataLayout& layout) {
  const Type lane = scalarType(type);
  if (!hasFixedSize(type) || (!isInteger(lane) && !isFloat(lane) && !ll::isPointer(lane))) return false;
  if (isVector(type) && ll::isPointer(lane) && !isTakenByLanes(type, layout)) return false;
  return isInteger(type) || layout.bits(lane) == layout.size(lane) * 8;
}

/// Orders the types that a cell might have, best first. An integer often only carries another, so it comes last.
uint64_t preference(Type type) { return uint64_t(isInteger(type)) << 32 | type.id(); }

class Splitter {
public:
  Splitter(FunctionState& function, ArrayRef<Value> allocas)
      : function(function), body(function.body), layout(function.layout), pointers(body.nodeCount()) {
    for (const Value alloca : allocas) {
      const std::optional<uint64_t> size = slotSize(body.definition(alloca), layout);
      if (!size || *size > largestSlot) continue;
      pointers[alloca] = {Id<Slot>(slots.size())};
      slots.push_back({.alloca = alloca, .size = *size, .cells = {}});
    }
  }

  bool run() {
    for (const Block block : function.cfg().order())
      for (const Op op : body.ops(block)) examine(body[op]);
    if (llvm::all_of(slots, [](const Slot& slot) { return slot.escapes; })) return false;
    if (hasCopies) expandCopies();
    forEachOp(function.region, [&](OpRef op) { cutAround(op); });
    for (Slot& slot : slots) sortCells(slot);
    replaceOps(
        function.region, [&](OpRef op) { return concernsSlot(op); },
        [&](Builder& builder, OpRef op) { return rewrite(builder, op); });
    placeCells();
    return true;
  }

private:
  // Finding the slots that can be split

  void escape(Value value) {
    if (const Id<Slot> slot = pointers[value].slot) slots[slot.index].escapes = true;
  }

  void touch(Value address, uint64_t length) {
    const SlotPointer pointer = pointers[address];
    if (pointer.slot && length > slots[pointer.slot.index].size - pointer.offset) escape(address);
  }

  void derive(OpRef op) {
    const SlotPointer base = pointers.lookup(op.operand(0));
    if (!base.slot) return;
    if (!ll::isPointer(op.resultType()) || (op.is(ll::Gep) && !hasFixedSize(ll::GepOp(op).elemType())))
      return escape(op.operand(0));
    const ll::GepOffset step = op.is(ll::Gep) ? ll::offsetOfGep(op, layout) : ll::GepOffset();
    const uint64_t offset = base.offset + static_cast<uint64_t>(step.constant);
    if (!step.terms.empty() || offset > slots[base.slot.index].size) return escape(op.operand(0));
    pointers.grow(op.result()) = {base.slot, static_cast<uint32_t>(offset)};
  }

  void examine(OpRef op) {
    if (op.regionCount() != 0) forEachNestedOperand(op, [&](Value operand) { escape(operand); });
    if (llvm::none_of(op.operands(), [&](Value operand) { return bool(pointers[operand].slot); })) return;
    if (op.is(ll::Gep) || op.is(ll::AddrSpaceCast)) return derive(op);
    if (isLifetimeMarker(op) || op.is(ll::IntrDbgDeclare)) return;
    if (isPlainAccess(op) && canSplitAccess(accessedType(op), layout)) {
      if (op.is(ll::Store)) escape(op.operand(0));
      return touch(op.operands().back(), layout.storeSize(accessedType(op)));
    }
    if (const std::optional<BulkAccess> bulk = BulkAccess::of(op); bulk && bulk->length <= longestCopy) {
      hasCopies = true;
      touch(bulk->destination, bulk->length);
      return touch(bulk->source, bulk->length);
    }
    for (const Value operand : op.operands()) escape(operand);
  }

  /// Null unless the pointer is into a slot that is being split.
  Slot* slotOf(Value pointer) {
    const Id<Slot> id = pointers.lookup(pointer).slot;
    return id && !slots[id.index].escapes ? &slots[id.index] : nullptr;
  }

  void expandCopies() {
    const auto isSlotCopy = [&](OpRef op) {
      return BulkAccess::of(op) && (slotOf(op.operand(0)) || slotOf(op.operand(1)));
    };
    replaceOps(function.region, isSlotCopy, [&](Builder& builder, OpRef op) {
      const Value guide = op.operand(slotOf(op.operand(0)) ? 0 : 1);
      const Type shape = ll::AllocaOp(body.definition(slotOf(guide)->alloca)).elemType();
      const size_t start = body.ops(builder.block).size();
      if (const std::optional<BulkAccess> bulk = BulkAccess::of(op))
        expandBulkAccess(builder, *bulk, shape, pointers[guide].offset, layout);
      for (const Op built : body.ops(builder.block).drop_front(start))
        if (body[built].is(ll::Gep)) derive(body[built]);
      return true;
    });
  }

  // Cutting them

  void cutAround(OpRef op) {
    Slot* slot = isPlainAccess(op) ? slotOf(op.operands().back()) : nullptr;
    if (slot == nullptr) return;
    const Type type = accessedType(op), piece = isTakenByLanes(type, layout) ? elementType(type) : type;
    uint64_t start = pointers[op.operands().back()].offset;
    for (unsigned i = 0; i < (piece == type ? 1 : laneCount(type)); ++i) {
      slot->cells.push_back({start, piece, {}});
      start += layout.storeSize(piece);
      slot->cells.push_back({start, {}, {}});
    }
  }

  /// Leaves one cell for each cut, with the preferred type of the accesses that fill it exactly.
  void sortCells(Slot& slot) const {
    SmallVector<Cell, 0> cuts = std::move(slot.cells);
    const auto key = [](const Cell& cut) { return std::pair(cut.start, cut.type ? preference(cut.type) : 0); };
    llvm::sort(cuts, [&](const Cell& a, const Cell& b) { return key(a) < key(b); });
    for (const Cell& cut : llvm::reverse(cuts)) {
      if (slot.cells.empty() || slot.cells.back().start != cut.start) slot.cells.push_back({cut.start, {}, {}});
      const size_t count = slot.cells.size();
      if (cut.type && layout.bits(cut.type) == (slot.cells[count - 2].start - cut.start) * 8)
        slot.cells.back().type = cut.type;
    }
    std::ranges::reverse(slot.cells);
  }

  // Rewriting their accesses

  Value cellAddress(Slot& slot, Cell* cell) {
    if (cell->alloca) return cell->alloca;
    if (!cell->type) cell->type = integerType(body.context(), (cell[1].start - cell->start) * 8);
    Builder builder(body, scratch ? scratch : scratch = body.createBlock(), body.node(slot.alloca).location);
    return cell->alloca = ll::createSlot(builder, body.type(slot.alloca), cell->type);
  }

  void placeCells() {
    if (!scratch) return;
    body.insert(function.region.entry(), 0, body.takeOps(scratch));
    function.controlFlowChanged(); // Its tables have no room for the scratch block.
  }

  Value convert(Builder& builder, Value value, Type to) const {
    return reinterpretBits(body, value, to, layout, [&](Opcode opcode, Type type, Value operand) {
      return builder.emit(opcode, type, {operand});
    });
  }

  /// Calls `visit` with each cell that a scalar covers, its address, and the place of its bits in that scalar.
  void forEachCell(Slot& slot, uint64_t start, Type type, function_ref<void(Type, Value, uint64_t shift)> visit) {
    const uint64_t end = start + layout.storeSize(type);
    for (Cell* cell = llvm::partition_point(slot.cells, [&](const Cell& at) { return at.start < start; });
         cell->start < end; ++cell) {
      const Value address = cellAddress(slot, cell);
      visit(cell->type, address, (layout.isBigEndian() ? end - cell[1].start : cell->start - start) * 8);
    }
  }

  Value shifted(Builder& builder, Opcode opcode, Value value, uint64_t shift) const {
    const Type type = body.type(value);
    return shift == 0 ? value : builder.emit(opcode, type, {value, ll::integerConstant(builder, type, int64_t(shift))});
  }

  Value loadScalar(Builder& builder, Slot& slot, uint64_t start, Type type) {
    const Type whole = integerType(body.context(), layout.storeSize(type) * 8);
    Value result;
    forEachCell(slot, start, type, [&](Type cellType, Value address, uint64_t shift) {
      Value part = ll::load(builder, cellType, address).result();
      if (layout.storeSize(cellType) != layout.storeSize(type)) {
        const Value bits = convert(builder, part, integerType(body.context(), layout.bits(cellType)));
        part = shifted(builder, ll::Shl, convert(builder, bits, whole), shift);
      }
      result = result ? builder.emit(ll::Or, whole, {result, part}) : part;
    });
    return convert(builder, result, type);
  }

  void storeScalar(Builder& builder, Slot& slot, uint64_t start, Value value) {
    const Type type = body.type(value), whole = integerType(body.context(), layout.storeSize(type) * 8);
    forEachCell(slot, start, type, [&](Type cellType, Value address, uint64_t shift) {
      const bool isWhole = layout.storeSize(cellType) == layout.storeSize(type);
      const Value part = isWhole ? value : shifted(builder, ll::LShr, convert(builder, value, whole), shift);
      ll::store(builder, convert(builder, part, cellType), address);
    });
  }

  void rewriteAccess(Builder& builder, OpRef op, Slot& slot, uint64_t start) {
    const Type type = accessedType(op);
    if (!isTakenByLanes(type, layout)) {
      if (op.is(ll::Store)) return storeScalar(builder, slot, start, op.operand(0));
      return body.replace(op.result(), loadScalar(builder, slot, start, type));
    }
    const Type lane = elementType(type);
    Value vector = op.is(ll::Store) ? op.operand(0) : builder.emit(ll::Poison, type);
    for (unsigned i = 0; i < laneCount(type); ++i, start += layout.storeSize(lane)) {
      const Value index = ll::integerConstant(builder, types::i32, i);
      if (op.is(ll::Store))
        storeScalar(builder, slot, start, builder.emit(ll::ExtractElement, lane, {vector, index}));
      else
        vector = builder.emit(ll::InsertElement, type, {vector, loadScalar(builder, slot, start, lane), index});
    }
    if (op.is(ll::Load)) body.replace(op.result(), vector);
  }

  bool concernsSlot(OpRef op) {
    return (op.resultCount() == 1 && slotOf(op.result())) || (!op.operands().empty() && slotOf(op.operands().back()));
  }

  /// The slot itself, its addresses and its markers just go.
  bool rewrite(Builder& builder, OpRef op) {
    const Value address = op.operands().back();
    if (isPlainAccess(op)) rewriteAccess(builder, op, *slotOf(address), pointers[address].offset);
    return true;
  }

  FunctionState& function;
  Body& body;
  const ll::DataLayout& layout;
  SmallVector<Slot, 0> slots;
  IdMap<Value, SlotPointer> pointers;
  /// Holds the cells' allocas until they go to the entry block.
  Block scratch;
  bool hasCopies = false;
};

} // namespace

bool splitSlots(FunctionState& function) {
  const bool hadUnreachable = removeUnreachableBlocks(function);
  const SmallVector<Value, 16> allocas = findSlots(function);
  return (!allocas.empty() && Splitter(function, allocas).run()) || hadUnreachable;
}

} // namespace skerry
