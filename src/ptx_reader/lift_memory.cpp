// Loads, stores, atomics, and casts between address spaces.
#include "dialects/llvm/intrinsics.ops.h"
#include "ptx_reader/lifter.h"

namespace skerry::ptx::reader {
namespace {

using ll::AtomicOrdering;

AtomicOrdering orderingOf(const Mnemonic& name, AtomicOrdering otherwise) {
  constexpr AtomicOrdering orderings[] = {AtomicOrdering::monotonic, AtomicOrdering::acquire, AtomicOrdering::release,
                                          AtomicOrdering::acq_rel};
  const int which = name.which({"relaxed", "acquire", "release", "acq_rel"});
  return which < 0 ? otherwise : orderings[which];
}

void setScope(OpRef op, const Mnemonic& name) {
  if (!name.has("sys")) op.setAttr(Common::SyncScope, stringAttr(op.context(), name.has("cta") ? "block" : "device"));
}

/// LLVM has no atomic vectors; a volatile one is as strong, but for its ordering.
void setSemantics(OpRef op, const Mnemonic& name, bool isVector) {
  const AtomicOrdering ordering = orderingOf(name, AtomicOrdering::not_atomic);
  const bool isAtomic = ordering != AtomicOrdering::not_atomic;
  op.setNumber(Common::Volatile, name.has("volatile") || (isAtomic && isVector));
  if (!isAtomic || isVector) return;
  op.setNumber(Common::Ordering, static_cast<uint64_t>(ordering));
  setScope(op, name);
}

unsigned vectorLength(const Mnemonic& name) { return 1U << (name.which({"v2", "v4", "v8"}) + 1); }

ArrayRef<Operand> elementsOf(const Operand& operand, const Mnemonic& name, Location location) {
  const ArrayRef<Operand> elements = vectorLength(name) == 1 ? ArrayRef(operand) : operand.values();
  if (elements.size() != vectorLength(name) || name.types.size() != 1 || name.type().totalBits() < 8)
    fail(location, "malformed PTX: '{}' needs a type and {} values", name.text, vectorLength(name));
  return elements;
}

std::optional<ll::AtomicBinOp> operationOf(const Mnemonic& name) {
  using enum ll::AtomicBinOp;
  const bool isFloat = name.type().isFloat(), isSigned = name.type().isSigned();
  const ll::AtomicBinOp operations[] = {isFloat ? fadd : add,
                                        and_,
                                        or_,
                                        xor_,
                                        xchg,
                                        uinc_wrap,
                                        udec_wrap,
                                        isFloat    ? fmin
                                        : isSigned ? min
                                                   : umin,
                                        isFloat    ? fmax
                                        : isSigned ? max
                                                   : umax};
  const int which = name.which({"add", "and", "or", "xor", "exch", "inc", "dec", "min", "max"});
  return which < 0 ? std::nullopt : std::optional(operations[which]);
}

} // namespace

void Lifter::liftLoad(ArrayRef<Operand> operands, const Mnemonic& name) {
  const ArrayRef<Operand> elements = elementsOf(operands[0], name, builder.location);
  const Type element = integer(name.type().totalBits());
  const bool isVector = elements.size() > 1;
  const Type type =
      isVector ? vectorType(builder.context(), {static_cast<int64_t>(elements.size())}, element) : element;
  const OpRef load =
      ll::load(builder, type, pointer(operands[1], name.space()), elements.size() * bitWidth(element) / 8);
  setSemantics(load, name, isVector);
  for (const auto [i, each] : llvm::enumerate(elements)) {
    const Value value =
        isVector ? builder.emit(ll::ExtractElement, element, {load.result(), constant(32, static_cast<int64_t>(i))})
                 : load.result();
    assign(each, value, name.type().isSigned());
  }
}

void Lifter::liftStore(ArrayRef<Operand> operands, const Mnemonic& name) {
  const ArrayRef<Operand> elements = elementsOf(operands[1], name, builder.location);
  const Type type =
      vectorType(builder.context(), {static_cast<int64_t>(elements.size())}, integer(name.type().totalBits()));
  const bool isVector = elements.size() > 1;
  Value value = isVector ? builder.emit(ll::Undef, type) : source(elements[0], name.type());
  for (const auto [i, each] : llvm::enumerate(isVector ? elements : ArrayRef<Operand>()))
    value = builder.emit(ll::InsertElement, type,
                         {value, source(each, name.type()), constant(32, static_cast<int64_t>(i))});
  setSemantics(
      ll::store(builder, value, pointer(operands[0], name.space()), elements.size() * name.type().totalBits() / 8),
      name, isVector);
}

void Lifter::liftAtomic(ArrayRef<Operand> operands, const Mnemonic& name) {
  const Operand* destination = name.base == "atom" ? &operands.consume_front() : nullptr;
  const std::optional<ll::AtomicBinOp> operation = operationOf(name);
  if (!operation && (!name.has("cas") || operands.size() < 3))
    fail(builder.location, "malformed PTX: '{}' names no operation", name.text);
  const DataType type = name.type();
  const Type bits = integer(type.totalBits()),
             lane = type.isFloat() ? floatType(builder.context(), type.format) : integer(type.bits);
  const Type typed = type.lanes > 1 ? vectorType(builder.context(), {type.lanes}, lane) : lane;
  const auto ordering = static_cast<uint64_t>(orderingOf(name, AtomicOrdering::monotonic));
  const Value base = pointer(operands[0], name.space());

  SmallVector<Value> values;
  for (const Operand& each : elementsOf(operands[1], name, builder.location)) values.push_back(source(each, type));
  for (const auto [i, value] : llvm::enumerate(values)) {
    const Value target = ll::offsetPointer(builder, base, static_cast<int64_t>(i * type.totalBits() / 8));
    AttrDraft attrs(builder.context(), operation ? ll::AtomicRmw : ll::CmpXchg);
    OpRef op;
    if (operation) {
      attrs.setNumber(ll::AtomicRmwOp::Field::binOp, static_cast<uint64_t>(*operation));
      attrs.setNumber(ll::AtomicRmwOp::Field::ordering, ordering);
      op = builder.add(ll::AtomicRmw, typed, {target, cast(value, typed)}, attrs.finish());
    } else {
      attrs.setNumber(ll::CmpXchgOp::Field::successOrdering, ordering);
      attrs.setNumber(ll::CmpXchgOp::Field::failureOrdering, static_cast<uint64_t>(AtomicOrdering::monotonic));
      op = builder.add(ll::CmpXchg, ll::structType(builder.context(), {bits, types::i1}),
                       {target, value, source(operands[2], type)}, attrs.finish());
    }
    setScope(op, name);
    const Value old = operation ? cast(op.result(), bits) : ll::extractValue(builder, op.result(), {0});
    if (destination) assign(elementsOf(*destination, name, builder.location)[i], old);
  }
}

bool Lifter::liftMemory(ArrayRef<Operand> operands, const Mnemonic& name) {
  if (name.which({"async", "bulk"}) >= 0) return false;
  if (name.base == "ld" || name.base == "ldu") {
    liftLoad(operands, name);
  } else if (name.base == "st") {
    liftStore(operands, name);
  } else if (name.base == "atom" || name.base == "red") {
    liftAtomic(operands, name);
  } else if (name.base == "cvta" && name.space() != 0) {
    const Type own = ll::pointerType(builder.context(), name.space()), generic = ll::pointerType(builder.context());
    const Value given = builder.emit(ll::IntToPtr, name.has("to") ? generic : own, {source(operands[1], name.type())});
    assign(operands[0], builder.emit(ll::PtrToInt, types::i64,
                                     {builder.emit(ll::AddrSpaceCast, name.has("to") ? own : generic, {given})}));
  } else if (name.base == "alloca" && operands.size() >= 2) {
    const uint64_t alignment = operands.size() > 2 ? std::bit_ceil<uint32_t>(operands[2].number & 0xFFFFFF) : 8;
    const Value memory = ll::allocate(builder, ll::pointerType(builder.context(), 5), types::i8,
                                      source(operands[1], name.type()), alignment);
    assign(operands[0], builder.emit(ll::PtrToInt, types::i64, {memory}));
  } else if (name.base == "stacksave" && operands.size() == 1) {
    assign(operands[0], builder.emit(ll::PtrToInt, types::i64,
                                     {builder.emit(ll::IntrStacksave, ll::pointerType(builder.context(), 5))}));
  } else if (name.base == "stackrestore" && operands.size() == 1) {
    builder.add(
        ll::IntrStackrestore, {},
        {builder.emit(ll::IntToPtr, ll::pointerType(builder.context(), 5), {source(operands[0], name.type())})});
  } else {
    return false;
  }
  return true;
}

} // namespace skerry::ptx::reader
