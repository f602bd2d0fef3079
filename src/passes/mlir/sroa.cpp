// sroa: gives each used member of a struct or of a short array an alloca of its own, one level of nesting a round.
// Unlike the optimiser's sroa.cpp it follows the slot's declared type, and never cuts a member.
#include "analysis/addresses.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/symbols.h"
#include "passes/mlir/op_facts.h"
#include "passes/mlir/passes.h"
#include "passes/mlir/slots.h"

namespace skerry::mlir {
namespace {

constexpr uint64_t longestArray = 16;

bool isDestructurable(OpRef op) {
  const Type type = op.is(ll::Alloca) ? ll::AllocaOp(op).elemType() : Type();
  return type.is(ll::Struct) || (type.is(ll::Array) && ll::arrayLength(type) <= longestArray);
}

struct Slot {
  ll::AllocaOp alloca;
  Type type;
  uint64_t size = 0;
  /// The members that need an alloca, in the order that they get one, and those allocas.
  SmallVector<uint64_t, 8> used = {};
  llvm::SmallDenseMap<uint64_t, Value, 8> members{0};
  /// The ops that use the slot or a member's address, and must change or go.
  SmallVector<Op, 8> doomed = {};
  uint64_t assumedAlignment = 1;
  bool isWrittenInBulk = false, isReadInBulk = false;
  /// Whether a copy touches it. Only then can the splitting of another slot change what can be done with this one.
  bool isCopied = false;
};

class Destructurer {
public:
  Destructurer(OpRef scope, Sizes& sizes, bool isFirstRound)
      : scope(scope), body(*scope.region().body), sizes(sizes), isFirstRound(isFirstRound) {}

  /// Returns the allocas for the next round, in the body's order.
  SmallVector<Op, 16> run(ArrayRef<Op> allocas) {
    listUsers(allocas);
    owners.reset(body.nodeCount());
    SmallVector<Op, 16> next;
    SmallVector<Block, 16> blocks;
    for (const Op id : allocas) {
      const auto alloca = ll::AllocaOp(body[id]);
      Slot slot{alloca, alloca.elemType(), sizes.of(alloca.elemType()).value_or(0)};
      if (slot.size == 0 || !plan(slot)) {
        if (slot.isCopied) next.push_back(id);
        continue;
      }
      createMembers(slot, next);
      for (const Op op : slot.doomed) {
        owners[op] = Id<Slot>(slots.size());
        blocks.push_back(body.node(op).block);
      }
      slots.push_back(std::move(slot));
    }
    if (slots.empty()) return {};
    llvm::sort(blocks);
    blocks.erase(llvm::unique(blocks), blocks.end());
    for (const Block block : blocks) rewrite(block);
    body.settle();
    return next;
  }

private:
  // Deciding

  /// Lists the users of every value that may be the address of a slot.
  void listUsers(ArrayRef<Op> allocas) {
    IdMap<Value, bool> isCandidate(body.nodeCount());
    for (const Op alloca : allocas) isCandidate[Value(alloca.index)] = true;
    lastUses.reset(body.nodeCount());
    forEachOpInScope(scope, [&](OpRef op) {
      for (const Value operand : op.operands()) {
        const Opcode source = body.node(operand).opcode;
        if (!isCandidate[operand] && !mayBeAlias(source)) continue;
        uses.push_back({op.id(), std::exchange(lastUses[operand], Id<Use>(uses.size()))});
      }
    });
  }

  /// The last one first.
  SmallVector<Op, 8> usersOf(Value value) const {
    SmallVector<Op, 8> users;
    for (Id<Use> use = lastUses[value]; use; use = uses[use.index].previous) users.push_back(uses[use.index].user);
    return users;
  }

  std::optional<uint64_t> offsetOf(ll::GepOp gep) {
    const auto isUnknown = [](int32_t index) { return index < 0; };
    if (llvm::any_of(gep.rawConstantIndices().bytesAs<int32_t>(), isUnknown) || !sizes.of(gep.elemType()) ||
        gep.resultType() != gep.operandType(0))
      return std::nullopt;
    return ll::offsetOfGep(gep, sizes.layout()).constant;
  }

  struct Place {
    uint64_t member, offset, bytesLeft;
  };
  /// None for padding.
  std::optional<Place> placeOf(const Slot& slot, uint64_t offset) {
    const auto members = llvm::seq(ll::memberCount(slot.type));
    const auto startsBefore = [&](uint64_t member) { return sizes.layout().offsetOf(slot.type, member) <= offset; };
    const uint64_t member = *llvm::partition_point(members, startsBefore) - 1;
    offset -= sizes.layout().offsetOf(slot.type, member);
    const uint64_t size = sizeOf(slot, member);
    return offset < size ? std::optional(Place{member, offset, size - offset}) : std::nullopt;
  }
  uint64_t sizeOf(const Slot& slot, uint64_t member) {
    return sizes.layout().storeSize(ll::memberType(slot.type, member));
  }

  static void use(Slot& slot, uint64_t member) {
    if (slot.members.try_emplace(member).second) slot.used.push_back(member);
  }

  /// Whether the op reads or writes at most `size` bytes at `address`, and does nothing else with it.
  bool staysWithin(Slot& slot, OpRef op, Value address, uint64_t size) {
    if (op.is(ll::Load) || op.is(ll::Store)) {
      slot.assumedAlignment = std::max(slot.assumedAlignment, op.number(Common::Alignment));
      return (op.is(ll::Load) || op.operand(0) != address) && sizes.of(accessedType(op)).value_or(size + 1) <= size;
    }
    const std::optional<BulkAccess> bulk = BulkAccess::of(op);
    slot.isCopied |= bulk.has_value();
    if (!bulk || bulk->source == address) return false;
    slot.assumedAlignment = std::max(slot.assumedAlignment, bulk->destinationAlignment);
    return bulk->length <= size;
  }

  /// Whether the op and all that uses its result can go.
  bool planRemoval(Slot& slot, OpRef first) {
    SmallVector<Op, 8> pending{first.id()};
    while (!pending.empty()) {
      const OpRef op = body[pending.pop_back_val()];
      if (!isMarker(op) && !isAlias(op)) return false;
      slot.doomed.push_back(op.id());
      if (isAlias(op)) pending.append(usersOf(op.result()));
    }
    return true;
  }

  /// Whether nothing reaches more than `size` bytes from the address.
  bool isConfined(Slot& slot, Value start, uint64_t bytes) {
    SmallVector<std::pair<Value, uint64_t>, 4> pending{{start, bytes}};
    while (!pending.empty()) {
      const auto [address, size] = pending.pop_back_val();
      for (const Op id : usersOf(address)) {
        const OpRef op = body[id];
        if (const auto offset = op.is(ll::Gep) ? offsetOf(ll::GepOp(op)) : std::nullopt; offset && *offset < size)
          pending.emplace_back(op.result(), size - *offset);
        else if (!staysWithin(slot, op, address, size) && !planRemoval(slot, op))
          return false;
      }
    }
    return true;
  }

  bool planBulkAccess(Slot& slot, const BulkAccess& bulk) {
    const bool isSource = bulk.source == slot.alloca.result();
    if (bulk.isFill ? bulk.length > slot.size : bulk.length != slot.size || bulk.source == bulk.destination)
      return false;
    (isSource ? slot.isReadInBulk : slot.isWrittenInBulk) = true;
    for (uint64_t member = 0; isSource && member < ll::memberCount(slot.type); ++member) use(slot, member);
    return true;
  }

  bool planUse(Slot& slot, OpRef op) {
    const std::optional<BulkAccess> bulk = op.operands().size() > 1 ? BulkAccess::of(op) : std::nullopt;
    slot.isCopied |= bulk.has_value();
    if (owners[op.id()]) return false; // A copy whose other end is being split: the next round sees its pieces.
    if (op.is(ll::Gep)) {
      const std::optional<uint64_t> offset = offsetOf(ll::GepOp(op));
      const std::optional<Place> place = offset ? placeOf(slot, *offset) : std::nullopt;
      if (!place || !llvm::isInt<29>(place->offset)) return false;
      use(slot, place->member);
      return isConfined(slot, op.result(), place->bytesLeft);
    }
    if (bulk) return planBulkAccess(slot, *bulk);
    if (!op.is(ll::Load) && !op.is(ll::Store)) return planRemoval(slot, op);
    use(slot, 0);
    return !op.number(Common::Volatile) && staysWithin(slot, op, slot.alloca.result(), sizeOf(slot, 0));
  }

  bool plan(Slot& slot) {
    // MLIR meets a value's uses from the newest to the oldest, and makes new ones from the last to the first.
    SmallVector<Op, 8> users = usersOf(slot.alloca.result());
    if (!isFirstRound) std::ranges::reverse(users);
    if (users.empty() || !llvm::all_of(users, [&](Op user) { return planUse(slot, body[user]); })) return false;
    slot.doomed.append(users);
    slot.doomed.push_back(slot.alloca.id());
    // Bytes that are copied in and out again must survive, even those between members.
    return !slot.isWrittenInBulk || !slot.isReadInBulk || !sizes.hasGaps(slot.type);
  }

  // Rewriting

  void createMembers(Slot& slot, SmallVectorImpl<Op>& destructurable) {
    for (const uint64_t member : slot.used) {
      const Type type = ll::memberType(slot.type, member);
      const uint64_t alignment =
          std::min(slot.assumedAlignment, llvm::MinAlign(alignmentOf(slot.alloca, sizes.layout()),
                                                         sizes.layout().offsetOf(slot.type, member)));
      AttrDraft draft(body.context(), ll::Alloca);
      draft.set(ll::AllocaOp::Field::elemType, type);
      if (alignment > sizes.layout().alignment(type)) draft.setNumber(ll::AllocaOp::Field::alignment, alignment);
      const OpRef old = slot.alloca;
      const Op made = body.create(ll::Alloca, old.resultType(), old.operands(), old.location(), draft.finish());
      slot.members[member] = Value(made.index);
      if (isDestructurable(body[made])) destructurable.push_back(made);
    }
  }

  void rewrite(Block block) {
    Builder builder(body, block);
    for (const Op id : body.takeOps(block)) {
      if (owners[id])
        rewrite(builder, body[id], slots[owners[id].index]);
      else
        body.data(block).ops.push_back(id);
    }
  }

  /// Markers and aliases are just left out.
  void rewrite(Builder& builder, OpRef op, Slot& slot) {
    builder.location = op.location();
    if (op.is(ll::Alloca)) {
      for (const uint64_t member : slot.used) builder.keep(Op(slot.members[member].index));
    } else if (op.is(ll::Load) || op.is(ll::Store)) {
      builder.keep(op.id()).operands().back() = slot.members[0];
    } else if (op.is(ll::Gep) && op.operand(0) == slot.alloca.result()) {
      const Place place = *placeOf(slot, *offsetOf(ll::GepOp(op)));
      const ll::GepFlags flags = ll::GepOp(op).noWrapFlags();
      body.replace(op.result(), ll::offsetPointer(builder, slot.members[place.member], int64_t(place.offset), flags));
    } else if (op.is(ll::IntrDbgValue)) {
      forgetDescribedAddress(builder, op);
    } else if (const std::optional<BulkAccess> bulk = BulkAccess::of(op)) {
      splitBulkAccess(builder, op, bulk->length, slot);
    }
  }

  Value memberAddress(Builder& builder, Value base, const Slot& slot, uint64_t member) {
    return ll::elementAddress(builder, slot.type, {base}, {0, static_cast<int32_t>(member)});
  }

  /// A piece of a copy may become a load or a store, which must not assume more of the other end than the copy did.
  void keepLowAlignment(AttrDraft& piece, OpRef copy, const Slot& slot, uint64_t member) {
    const unsigned other = copy.operand(0) == slot.alloca.result() ? 1 : 0;
    const Attr stated = ll::argumentAttr(copy, other, "llvm.align");
    const uint64_t known = stated ? llvm::MinAlign(stated.value(), sizes.layout().offsetOf(slot.type, member)) : 0;
    if (known == 0 || known >= sizes.layout().alignment(ll::memberType(slot.type, member))) return;
    Context& context = body.context();
    SmallVector<Attr, 3> arguments(copy.operands().size(), dictionaryAttr(context, {}));
    arguments[other] =
        withEntry(context, {}, "llvm.align", integerAttr(context, types::i64, static_cast<int64_t>(known)));
    piece.set(copy.def().field(Common::ArgAttrs), arrayAttr(context, arguments));
  }

  void splitBulkAccess(Builder& builder, OpRef op, uint64_t length, const Slot& slot) {
    SmallVector<uint64_t, 8> members(slot.used);
    llvm::sort(members);
    for (const uint64_t member : members) {
      const Value address = slot.members.lookup(member);
      const uint64_t offset = sizes.layout().offsetOf(slot.type, member);
      if (offset >= length) break;
      const auto pieceLength = static_cast<int64_t>(std::min(sizeOf(slot, member), length - offset));
      SmallVector<Value, 3> operands(op.operands().take_front(2));
      for (Value& operand : operands)
        if (ll::isPointer(body.type(operand)))
          operand = operand == slot.alloca.result() ? address : memberAddress(builder, operand, slot, member);
      AttrDraft draft(body.context(), op.opcode());
      draft.setNumber(op.def().field(Common::Volatile), 0);
      keepLowAlignment(draft, op, slot, member);
      if (const int field = op.def().field("len"); field >= 0)
        draft.set(field, integerAttr(body.context(), typeOf(op.attr(field)), pieceLength));
      else
        operands.push_back(ll::integerConstant(builder, op.operandType(2), pieceLength));
      builder.add(op.opcode(), {}, operands, draft.finish());
    }
  }

  struct Use {
    Op user;
    Id<Use> previous;
  };

  OpRef scope;
  Body& body;
  Sizes& sizes;
  bool isFirstRound;
  SmallVector<Use, 64> uses;
  IdMap<Value, Id<Use>> lastUses;
  SmallVector<Slot, 0> slots;
  /// The slot that each op must change for.
  IdMap<Op, Id<Slot>> owners;
};

} // namespace

void destructureAllocas(OpRef root) {
  Sizes sizes;
  forEachScope(root, [&](OpRef scope, Body&) {
    SmallVector<Op, 16> allocas;
    forEachOpInScope(scope, [&](OpRef op) {
      if (isDestructurable(op)) allocas.push_back(op.id());
    });
    sizes.around(scope);
    for (bool isFirstRound = true; !allocas.empty(); isFirstRound = false)
      allocas = Destructurer(scope, sizes, isFirstRound).run(allocas);
  });
}

} // namespace skerry::mlir
