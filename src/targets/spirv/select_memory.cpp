// Pointers, accesses, atomics and fences.
#include "analysis/addresses.h"
#include "dialects/llvm/types.h"
#include "dialects/spirv/ops.h"
#include "passes/legalize/steps.h"
#include "targets/spirv/select.h"

namespace skerry::spirv {
namespace {

using ll::AtomicOrdering;

Opcode atomicFor(ll::AtomicBinOp operation) {
  using enum ll::AtomicBinOp;
  switch (operation) {
  case add: return AtomicIAdd;
  case sub: return AtomicISub;
  case and_: return AtomicAnd;
  case or_: return AtomicOr;
  case xor_: return AtomicXor;
  case max: return AtomicSMax;
  case min: return AtomicSMin;
  case umax: return AtomicUMax;
  case umin: return AtomicUMin;
  case fadd: return EXTAtomicFAdd;
  default: return AtomicExchange;
  }
}

bool isPartOfGeneric(StorageClass storage) {
  return storage == StorageClass::Function || storage == StorageClass::Workgroup ||
         storage == StorageClass::CrossWorkgroup;
}

} // namespace

Value Selector::pointerTo(Value pointer, Type pointee) {
  const Type type = typeOf(pointer);
  return pointeeOf(type) == pointee ? pointer
                                    : emit(Bitcast, pointerType(context, pointee, storageClassOf(type)), {pointer});
}

Value Selector::inStorage(Value pointer, StorageClass storage) {
  const StorageClass own = storageClassOf(typeOf(pointer));
  if (own == storage) return pointer;
  const Type type = pointerType(context, pointeeOf(typeOf(pointer)), storage);
  if (storage == StorageClass::Generic && isPartOfGeneric(own)) return emit(PtrCastToGeneric, type, {pointer});
  if (own == StorageClass::Generic && isPartOfGeneric(storage)) return emit(GenericCastToPtr, type, {pointer});
  return emit(ConvertUToPtr, type, {emit(ConvertPtrToU, output.sizeType(), {pointer})});
}

Value Selector::selectSlot(OpRef op) {
  const Type given = ll::AllocaOp(op).elemType();
  const uint64_t alignment = alignmentOf(op, kernel.layout);
  const Type type = options.isVulkan() ? arrayType(context, ll::arrayLength(given), typeFor(elementType(given)))
                                       : output.typeForBytes(slotSize(op, kernel.layout).value_or(0), alignment);
  AttrDraft attrs(context, Variable);
  attrs.setNumber(VariableOp::Field::storageClass, static_cast<uint64_t>(StorageClass::Function));
  if (!options.isVulkan())
    attrs.set(stringAttr(context, "alignment"), integerAttr(context, types::i32, static_cast<int64_t>(alignment)));
  return Builder(builder.body, slots, op.location())
      .add(Variable, pointerType(context, type, StorageClass::Function), {}, attrs.finish())
      .result();
}

/// OpenCL's. A cast to the generic space waits until something needs it.
Value Selector::selectPointer(OpRef op) {
  const Type size = output.sizeType(), type = typeFor(op.resultType());
  if (op.is(ll::IntToPtr)) return emit(ConvertUToPtr, type, {resize(op.operand(0), size, false)});
  if (op.is(ll::PtrToInt)) {
    const Value address = emit(ConvertPtrToU, size, {exactly(op.operand(0))});
    if (type == types::i1) return isOdd(address);
    return type == size ? address : emit(UConvert, type, {address});
  }
  const Value base = operand(op, 0);
  if (op.is(ll::AddrSpaceCast))
    return storageClassOf(type) == StorageClass::Generic ? base : inStorage(base, storageClassOf(type));

  const ll::GepOffset offset = ll::offsetOfGep(op, kernel.layout);
  uint64_t unit = llvm::MinAlign(offset.constant, 8);
  for (const ll::GepOffset::Term& term : offset.terms) unit = llvm::MinAlign(unit, term.scale);
  Value steps = offset.constant == 0 ? Value() : integer(size, offset.constant / static_cast<int64_t>(unit));
  for (const auto [index, bytes] : offset.terms) {
    Value term = resize(index, size, true);
    if (const int64_t scale = bytes / static_cast<int64_t>(unit); scale != 1)
      term = emit(IMul, size, {term, integer(size, scale)});
    steps = steps ? emit(IAdd, size, {term, steps}) : term;
  }
  if (!steps) return base;
  const Type pointee = pointeeOf(typeOf(base));
  const bool hasUnit = (isInteger(pointee) || isFloat(pointee)) && bitWidth(pointee) == 8 * unit;
  const Value typed = hasUnit ? base : pointerTo(base, integerType(context, 8 * unit));
  const bool isInBounds = (unsigned(ll::GepOp(op).noWrapFlags()) & unsigned(ll::GepFlags::inbounds_flag)) != 0;
  return emit(isInBounds && !hasFreeze ? InBoundsPtrAccessChain : PtrAccessChain, typeOf(typed), {typed, steps});
}

/// On Vulkan it has one of the two forms that `lowerPointers` leaves.
Value Selector::addressFor(OpRef access) {
  const Type type = typeFor(accessedType(access));
  const Value address = accessedAddress(access);
  if (!options.isVulkan()) return pointerTo((*this)[address], type);
  const OpRef source = body.definition(address);
  if (source.is(ll::IntToPtr))
    return emit(ConvertUToPtr, pointerType(context, type, StorageClass::PhysicalStorageBuffer), {operand(source, 0)});
  SmallVector<Value, 3> operands{operand(source, 0), operand(source, 1)};
  const StorageClass storage = storageClassOf(typeOf(operands[0]));
  if (storage == StorageClass::PushConstant) operands.insert(operands.begin() + 1, integer(types::i32, 0));
  return emit(AccessChain, pointerType(context, type, storage), operands);
}

/// Under Vulkan's memory model, only accesses that say so are ordered by barriers, or seen by other threads at all.
Value Selector::selectPlainAccess(OpRef op, Value address) {
  const StorageClass storage = storageClassOf(typeOf(address));
  // Nothing else sees a private variable, and PoCL loads wrong values from one that is volatile.
  const bool isLoad = op.is(ll::Load),
             isVolatile = op.number(Common::Volatile) != 0 && storage != StorageClass::Function;
  const bool isShared = storage == StorageClass::Workgroup || storage == StorageClass::PhysicalStorageBuffer;
  AttrDraft attrs(context, isLoad ? Load : Store);
  uint64_t flags = 0;
  const auto add = [&](MemoryAccess flag) { flags |= static_cast<uint64_t>(flag); };
  if (isVolatile) add(MemoryAccess::Volatile);
  if (!options.isVulkan() || storage == StorageClass::PhysicalStorageBuffer) {
    add(MemoryAccess::Aligned);
    attrs.setNumber(LoadOp::Field::alignment, kernel.layout.storeSize(accessedType(op)));
  }
  if (options.hasMemoryModel() && isShared &&
      (isVolatile || (synchronizes && !(isLoad && ll::LoadOp(op).invariant())))) {
    add(MemoryAccess::NonPrivatePointer);
    if (const MemoryAccess reach = isLoad ? MemoryAccess::MakePointerVisible : MemoryAccess::MakePointerAvailable;
        isVolatile) {
      add(reach);
      attrs.set(stringAttr(context, findEnumerant(reach)->attribute), scopeAttr(context, scopeOf(op)));
    }
  }
  if (flags != 0) attrs.setNumber(LoadOp::Field::memoryAccess, flags);
  if (isLoad) return builder.add(Load, pointeeOf(typeOf(address)), {address}, attrs.finish()).result();
  builder.add(Store, {}, {address, exactly(op.operand(0))}, attrs.finish());
  return {};
}

/// A work-group stands in for the narrower scopes, and the device for the system.
Scope Selector::scopeOf(OpRef op) const {
  const Attr name = op.attr(Common::SyncScope);
  const bool isInShared = !op.is(ll::Fence) && ll::addressSpace(body.type(accessedAddress(op))) == SharedSpace;
  if (isInShared ||
      (name && llvm::is_contained({"singlethread", "subgroup", "workgroup"}, llvm::StringRef(name.bytes()))))
    return Scope::Workgroup;
  return options.hasMemoryModel() ? Scope::QueueFamily : Scope::Device;
}

uint64_t Selector::semanticsOf(AtomicOrdering ordering, bool hasShared, bool hasGlobal) const {
  using enum MemorySemantics;
  if (ordering <= AtomicOrdering::monotonic) return 0;
  const bool acquires = ordering != AtomicOrdering::release, releases = ordering != AtomicOrdering::acquire;
  const auto flag = [](bool isSet, MemorySemantics which) { return isSet ? static_cast<uint64_t>(which) : 0; };
  const MemorySemantics order = ordering == AtomicOrdering::seq_cst && !options.isVulkan() ? SequentiallyConsistent
                                : !releases                                                ? Acquire
                                : acquires                                                 ? AcquireRelease
                                                                                           : Release;
  return flag(true, order) | flag(hasShared, WorkgroupMemory) |
         flag(hasGlobal, options.isVulkan() ? UniformMemory : CrossWorkgroupMemory) |
         flag(options.hasMemoryModel() && acquires, MakeVisible) |
         flag(options.hasMemoryModel() && releases, MakeAvailable);
}

Value Selector::selectAtomic(OpRef op, Value address) {
  const Type type = pointeeOf(typeOf(address));
  if (const auto exchange = op.as<ll::CmpXchgOp>()) {
    const bool failureAcquires = exchange.failureOrdering() > AtomicOrdering::monotonic;
    AtomicOrdering success = exchange.successOrdering();
    if (failureAcquires && success < AtomicOrdering::acq_rel) success = AtomicOrdering::acq_rel;
    AttrDraft attrs(context, AtomicCompareExchange);
    attrs.setNumber(AtomicCompareExchangeOp::Field::memoryScope, static_cast<uint64_t>(scopeOf(op)));
    attrs.setNumber(AtomicCompareExchangeOp::Field::equalSemantics, semanticsOf(success));
    attrs.setNumber(AtomicCompareExchangeOp::Field::unequalSemantics,
                    failureAcquires ? semanticsOf(AtomicOrdering::acquire) : 0);
    const Value old =
        builder.add(AtomicCompareExchange, type, {address, operand(op, 2), operand(op, 1)}, attrs.finish()).result();
    return emit(CompositeConstruct, typeFor(op.resultType()), {old, emit(IEqual, types::i1, {old, operand(op, 1)})});
  }
  const auto ordering = static_cast<AtomicOrdering>(op.number(Common::Ordering));
  // Vulkan has no sequential consistency. Updates that all acquire and release are in one order too.
  const bool updates = ordering == AtomicOrdering::seq_cst && options.isVulkan();
  const Opcode opcode = op.is(ll::Load)    ? (updates ? AtomicOr : AtomicLoad)
                        : op.is(ll::Store) ? (updates ? AtomicExchange : AtomicStore)
                                           : atomicFor(ll::AtomicRmwOp(op).binOp());
  AttrDraft attrs(context, opcode);
  attrs.setNumber(AtomicLoadOp::Field::memoryScope, static_cast<uint64_t>(scopeOf(op)));
  attrs.setNumber(AtomicLoadOp::Field::semantics, semanticsOf(ordering));
  SmallVector<Value, 2> operands{address};
  if (opcode != AtomicLoad)
    operands.push_back(op.is(ll::Load) ? integer(type, 0) : operand(op, op.is(ll::Store) ? 0 : 1));
  return builder.add(opcode, opcode == AtomicStore ? Type() : type, operands, attrs.finish()).result();
}

Value Selector::selectAccess(OpRef op) {
  const Value address = addressFor(op);
  return isAtomic(op) ? selectAtomic(op, address) : selectPlainAccess(op, address);
}

void Selector::selectFence(OpRef op) {
  AttrDraft attrs(context, MemoryBarrier);
  attrs.setNumber(MemoryBarrierOp::Field::memoryScope, static_cast<uint64_t>(scopeOf(op)));
  attrs.setNumber(MemoryBarrierOp::Field::memorySemantics, semanticsOf(ll::FenceOp(op).ordering()));
  builder.add(MemoryBarrier, {}, {}, attrs.finish());
}

} // namespace skerry::spirv
