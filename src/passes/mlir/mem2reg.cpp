// mem2reg: promotes the allocas of a region's entry block. A load or store may be of the slot's first bytes alone, or
// of another type; a memset or a copy must cover the slot.
#include "passes/optimize/mem2reg.h"

#include "analysis/addresses.h"
#include "analysis/uses.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/symbols.h"
#include "passes/common/edit.h"
#include "passes/common/ssa_builder.h"
#include "passes/mlir/op_facts.h"
#include "passes/mlir/passes.h"
#include "passes/mlir/simplify_regions.h"
#include "passes/mlir/slots.h"
#include "support/limits.h"

namespace skerry::mlir {
namespace {

using SlotId = SsaBuilder::Variable;

/// Turns the bits of a value into those of another type, as going through memory would.
class Converter {
public:
  Converter(Body& body, Sizes& sizes) : body(body), sizes(sizes), folder(body) {}

  /// Whether a value of type `part` can be read from, or written to, the start of one of type `whole`.
  bool fits(Type part, Type whole) {
    if (part == whole) return true;
    if (!isPlainBits(part) || !isPlainBits(whole)) return false;
    return ll::isPointer(part) && ll::isPointer(whole) ? bits(part) == bits(whole) : bits(part) <= bits(whole);
  }
  bool isPartial(Type part, Type whole) { return part != whole && bits(part) < bits(whole); }

  Value read(Builder& builder, Value whole, Type type) {
    if (!isPartial(type, body.type(whole))) return convert(builder, whole, type);
    const uint64_t spare = bits(body.type(whole)) - bits(type);
    Value value = convert(builder, whole, integerLike(body.type(whole)));
    if (sizes.layout().isBigEndian()) value = combine(builder, ll::LShr, value, APInt(64, spare));
    return convert(builder, builder.emit(ll::Trunc, integerLike(type), {value}), type);
  }

  /// `whole`, with `part` written to its start.
  Value write(Builder& builder, Value whole, Value part) {
    const Type type = body.type(whole), integer = integerLike(type);
    const unsigned width = bitWidth(integer), partWidth = bits(body.type(part));
    const bool isBigEndian = sizes.layout().isBigEndian();
    const Value old = convert(builder, whole, integer);
    Value placed = folder.emit(builder, ll::ZExt, integer, {convert(builder, part, integerLike(body.type(part)))});
    if (isBigEndian) placed = combine(builder, ll::Shl, placed, APInt(64, width - partWidth));
    const APInt kept =
        isBigEndian ? APInt::getLowBitsSet(width, width - partWidth) : APInt::getBitsSetFrom(width, partWidth);
    return convert(builder, folder.emit(builder, ll::Or, integer, {combine(builder, ll::And, old, kept), placed}),
                   type);
  }

  /// Between types of one size.
  Value convert(Builder& builder, Value value, Type to) {
    const Type from = body.type(value);
    if (from == to) return value;
    if (ll::isPointer(from) && ll::isPointer(to)) return folder.emit(builder, ll::AddrSpaceCast, to, {value});
    return reinterpretBits(body, value, to, sizes.layout(), [&](Opcode opcode, Type type, Value operand) {
      return folder.emit(builder, opcode, type, {operand});
    });
  }

  /// An integer or a float whose every byte is `byte`.
  Value fill(Builder& builder, Value byte, Type type) {
    const Type integer = integerLike(type);
    Value value = byte;
    if (const std::optional<APInt> known = integerOf(body, byte)) {
      value = ll::constantFromBits(builder, integer, APInt::getSplat(bitWidth(type), *known));
    } else if (bitWidth(type) != 8) {
      value = builder.emit(ll::ZExt, integer, {byte});
      for (uint64_t covered = 8; covered < bitWidth(type); covered *= 2)
        value = builder.emit(ll::Or, integer, {value, combine(builder, ll::Shl, value, APInt(64, covered))});
    }
    return convert(builder, value, type);
  }

  /// Whether the type is bits without padding.
  bool isPlainBits(Type type) {
    const bool isNumeric = isInteger(scalarType(type)) || isFloat(scalarType(type));
    return (isNumeric || ll::isPointer(type)) && sizes.of(type) && bits(type) == *sizes.of(type) * 8 &&
           bits(type) - 1 < limits::integerWidth;
  }

private:
  uint64_t bits(Type type) { return sizes.layout().bits(type); }
  Type integerLike(Type type) { return integerType(body.context(), bits(type)); }

  Value combine(Builder& builder, Opcode opcode, Value value, const APInt& constant) {
    const Type type = body.type(value);
    const Value operand = ll::constantFromBits(builder, type, constant.zextOrTrunc(bitWidth(type)));
    return folder.emit(builder, opcode, type, {value, operand});
  }

  Body& body;
  Sizes& sizes;
  Folder folder;
};

struct Slot {
  ll::AllocaOp alloca;
  Type type;
  bool isUsed = false, stays = false;
  bool isCopiedIn = false, isCopiedOut = false;
  /// Whether the address of a slot is stored in it.
  bool holdsAddress = false;
  /// The slots before it that it is copied from or to. Only one end of a copy is promoted at a time.
  SmallVector<SlotId, 0> partners = {};
  SmallVector<Op, 0> declarations = {};
  Value undefined = {};
};

/// Promotes all the slots that it can as the region stands.
class Promoter {
public:
  Promoter(RegionState& state, ArrayRef<Op> allocas, Sizes& sizes, IdMap<Value, SlotId>& slotIds,
           IdMap<Op, bool>& usesSlot)
      : state(state), body(state.body), sizes(sizes), converter(body, sizes), ssa(state, allocas.size()),
        slotIds(slotIds), usesSlot(usesSlot) {
    slots.reserve(allocas.size());
    for (const Op id : allocas) {
      const auto alloca = ll::AllocaOp(body[id]);
      slotIds.grow(alloca.result()) = SlotId(slots.size());
      ssa.noteAccess(SlotId(slots.size()), alloca.block(), true);
      slots.push_back({alloca, alloca.elemType()});
    }
  }

  ~Promoter() {
    for (const Slot& slot : slots) slotIds[slot.alloca.result()] = {};
  }

  /// Returns whether that may have freed more.
  bool run() {
    for (const Block block : state.region.blocks())
      for (const Op op : body.ops(block)) examine(body[op]);
    for (const size_t index : llvm::seq(slots.size())) decide(SlotId(index));
    if (llvm::all_of(slots, [](const Slot& slot) { return slot.stays; })) return false;
    ssa.rename({.rewrite = [&](Builder& builder, ArrayRef<Op> ops) { rewrite(builder, ops); },
                .enter = [&](Builder& builder, SlotId id, Value value) { describe(builder, id, value); },
                .undefined = [&](SlotId id) { return valueOf(id); }});
    SmallVector<Op, 8> undefined;
    for (const Slot& slot : llvm::reverse(slots))
      if (slot.undefined) undefined.emplace_back(slot.undefined.index);
    body.insert(state.region.entry(), 0, undefined);
    body.settle();
    hasUndefined = !undefined.empty();
    return mayFreeMore;
  }

  bool hasUndefined = false;

private:
  /// The slot that the value is the address of, or an alias of that.
  SlotId slotOf(Value value) const {
    const Opcode opcode = body.node(value).opcode;
    return opcode == ll::Alloca ? slotIds.lookup(value) : mayBeAlias(opcode) ? slotBehind(value) : SlotId();
  }

  [[gnu::noinline]] SlotId slotBehind(Value value) const {
    constexpr unsigned longestChain = 64;
    for (unsigned step = 0; step < longestChain; ++step) {
      const Opcode opcode = body.node(value).opcode;
      if (opcode == ll::Alloca) return slotIds.lookup(value);
      if (!mayBeAlias(opcode) || !isAlias(body[Op(value.index)])) break;
      value = body.operands(Op(value.index))[0];
    }
    return {};
  }

  void examine(OpRef op) {
    usesSlot.grow(op.id()) = false;
    for (const auto [index, operand] : llvm::enumerate(op.operands())) {
      const SlotId id = slotOf(operand);
      if (!id) continue;
      usesSlot[op.id()] = true;
      if (!accepts(op, index, id)) slots[id.index].stays = true;
    }
    if (op.regionCount() == 0) return;
    forEachNestedOperand(op, [&](Value operand) {
      if (const SlotId id = slotOf(operand)) slots[id.index].stays = true;
    });
  }

  bool accepts(OpRef op, size_t index, SlotId id) {
    Slot& slot = slots[id.index];
    slot.isUsed = true;
    const bool isDirect = op.operand(index) == slot.alloca.result();
    if (op.is(ll::Load) || op.is(ll::Store)) {
      const bool isAddress = index + 1 == op.operands().size();
      if (const SlotId holder = isAddress ? SlotId() : slotOf(op.operand(1))) slots[holder.index].holdsAddress = true;
      const Type type = accessedType(op);
      if (!isDirect || !isAddress || op.number(Common::Volatile) || !converter.fits(type, slot.type)) return false;
      if (op.is(ll::Load) || converter.isPartial(type, slot.type)) ssa.noteAccess(id, op.block(), false);
      if (op.is(ll::Store)) ssa.noteAccess(id, op.block(), true);
      return true;
    }
    if (op.is(ll::IntrDbgDeclare) && isDirect) slot.declarations.push_back(op.id());
    if (isMarker(op)) return true;
    if (isAlias(op)) return slotOf(op.result()) == id;
    const std::optional<BulkAccess> bulk = BulkAccess::of(op);
    if (!bulk || !isDirect || bulk->length != sizes.of(slot.type)) return false;
    ssa.noteAccess(id, op.block(), index == 0);
    if (bulk->isFill) return (isInteger(slot.type) || isFloat(slot.type)) && converter.isPlainBits(slot.type);
    (index == 0 ? slot.isCopiedIn : slot.isCopiedOut) = true;
    const SlotId partner = slotOf(op.operand(1 - index));
    if (partner && partner < id) slot.partners.push_back(partner);
    mayFreeMore |= bool(partner);
    return partner != id;
  }

  void decide(SlotId id) {
    Slot& slot = slots[id.index];
    slot.stays |=
        !slot.isUsed || llvm::any_of(slot.partners, [&](SlotId partner) { return !slots[partner.index].stays; });
    // Bytes that only pass through need not be of the slot's type, as in a union.
    slot.stays |= slot.isCopiedIn && slot.isCopiedOut && !sizes.keepsEveryBit(slot.type);
    if (slot.stays) return;
    const SmallVector<Block, 8> joins = ssa.joinsOf(id);
    for (const Block join : joins)
      for (const Edge edge : state.cfg().predecessors(join)) slot.stays |= !isBranch(body.terminator(edge.from));
    if (slot.stays) return;
    mayFreeMore |= slot.holdsAddress;
    for (const Block join : joins) ssa.addArgument(id, join, slot.type, slot.alloca.location());
  }

  Value undefinedOf(SlotId id) {
    Slot& slot = slots[id.index];
    if (!slot.undefined)
      slot.undefined = Value(body.create(ll::Undef, slot.type, {}, slot.alloca.location(), {}).index);
    return slot.undefined;
  }
  Value valueOf(SlotId id) { return ssa.current(id) ? body.resolve(ssa.current(id)) : undefinedOf(id); }

  void describe(Builder& builder, SlotId id, Value value) {
    for (const Op declaration : slots[id.index].declarations) addDebugValue(builder, body[declaration], value);
  }

  void rewrite(Builder& builder, ArrayRef<Op> ops) {
    for (const Op id : ops) {
      const OpRef op = body[id];
      SlotId slot;
      const auto isPromoted = [&](Value value) { return (slot = slotOf(value)) && !slots[slot.index].stays; };
      if (op.is(ll::Alloca) ? !isPromoted(op.result()) : !usesSlot[id] || llvm::none_of(op.operands(), isPromoted)) {
        builder.keep(id);
        continue;
      }
      builder.location = op.location();
      rewriteUse(builder, op, slot);
    }
  }

  /// The op is left out of its block, and stays readable for `slotOf`.
  void rewriteUse(Builder& builder, OpRef op, SlotId id) {
    const Slot& slot = slots[id.index];
    if (op.is(ll::Load)) {
      // Where dominance does not apply, a load may have been stored before it is reached.
      const Value current = valueOf(id) == op.result() ? undefinedOf(id) : valueOf(id);
      return body.replace(op.result(), converter.read(builder, current, op.resultType()));
    }
    if (op.is(ll::IntrDbgValue)) return forgetDescribedAddress(builder, op);
    if (op.is(ll::Alloca) || (!op.is(ll::Store) && (isMarker(op) || isAlias(op)))) return;
    if (!op.is(ll::Store) && op.operand(0) != slot.alloca.result()) {
      ll::store(builder, valueOf(id), op.operand(0), reducedAlignment(op, true, slot.type));
      return;
    }
    const Value stored = storedBy(builder, op, id);
    if (builder.block != state.region.entry() && !state.cfg().isReachable(builder.block)) return;
    ssa.assign(id, stored);
    describe(builder, id, stored);
  }

  Value storedBy(Builder& builder, OpRef op, SlotId id) {
    const Type type = slots[id.index].type;
    if (op.is(ll::Store)) {
      const Value value = body.resolve(op.operand(0));
      return converter.isPartial(body.type(value), type) ? converter.write(builder, valueOf(id), value)
                                                         : converter.convert(builder, value, type);
    }
    if (op.is(ll::IntrMemset) || op.is(ll::IntrMemsetInline))
      return converter.fill(builder, body.resolve(op.operand(1)), type);
    return ll::load(builder, type, op.operand(1), reducedAlignment(op, false, type)).result();
  }

  /// What a copy states of one end, if that is less than an access of `type` would assume; or else 0.
  uint64_t reducedAlignment(OpRef copy, bool ofDestination, Type type) {
    const Attr stated = ll::argumentAttr(copy, ofDestination ? 0 : 1, "llvm.align");
    const bool isLess =
        stated && llvm::isPowerOf2_64(stated.value()) && stated.value() < sizes.layout().alignment(type);
    return isLess ? stated.value() : 0;
  }

  RegionState& state;
  Body& body;
  Sizes& sizes;
  Converter converter;
  SsaBuilder ssa;
  SmallVector<Slot, 0> slots;
  /// These two are shared by all regions, which may be very many.
  IdMap<Value, SlotId>& slotIds;
  IdMap<Op, bool>& usesSlot;
  bool mayFreeMore = false;
};

} // namespace

void promoteAllocas(OpRef root) {
  // Each round frees the slots whose addresses were kept in those of the round before.
  constexpr unsigned mostRounds = 64;
  Sizes sizes;
  IdMap<Value, SlotId> slotIds;
  IdMap<Op, bool> usesSlot;
  forEachScope(root, [&](OpRef scope, Body& body) {
    sizes.around(scope);
    const Op firstNew(body.nodeCount());
    usesSlot.reset(body.nodeCount());
    bool hasUndefined = false;
    forEachRegion(scope, [&](RegionRef region) {
      RegionState state(region);
      for (unsigned round = 0; round < mostRounds; ++round) {
        SmallVector<Op, 32> allocas;
        llvm::copy_if(body.ops(region.entry()), std::back_inserter(allocas),
                      [&](Op op) { return body.node(op).opcode == ll::Alloca; });
        if (allocas.empty()) break;
        Promoter promoter(state, allocas, sizes, slotIds, usesSlot);
        const bool mayFreeMore = promoter.run();
        hasUndefined |= promoter.hasUndefined;
        if (!mayFreeMore) break;
      }
    });
    if (hasUndefined) removeDeadValues(scope, false, [&](OpRef op) { return op.is(ll::Undef) && op.id() >= firstNew; });
  });
}

} // namespace skerry::mlir
