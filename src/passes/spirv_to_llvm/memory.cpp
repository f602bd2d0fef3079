// Variables, access chains, loads and stores. What does not lie as LLVM would lay it out is reached by byte offsets.
#include "passes/spirv_to_llvm/converter.h"

namespace skerry::spirv::to_llvm {
namespace {

constexpr uint64_t bufferAlignment = 16;

bool has(uint64_t flags, MemoryAccess flag) { return (flags & static_cast<uint64_t>(flag)) != 0; }

bool isBoolVector(Type type) { return isVector(type) && elementType(type) == types::i1; }

/// All of it but its address, for a member so many bytes, or a multiple of so many, further on.
Place inner(Types& types, Place place, uint64_t index, uint64_t distance) {
  if (place.stored.type.is(TypeStruct))
    if (const ArrayRef<Attr> lists = structParts(place.stored.type).memberDecorations; !lists.empty())
      place.isVolatile |=
          decorationIn(lists[index], Decoration::Volatile) || decorationIn(lists[index], Decoration::Coherent);
  place.stored = types.memberOf(place.stored, index);
  place.alignment = llvm::MinAlign(place.alignment, distance);
  if (types.isInBuffer(place.stored)) place.alignment = std::max(place.alignment, types.leastAlignment(place.stored));
  return place;
}

Place memberPlace(Types& types, const Place& whole, uint64_t index) {
  const uint64_t offset = types.offsetIn(whole.stored, index);
  Place part = inner(types, whole, index, offset);
  part.address = whole.address.offset(static_cast<int64_t>(offset));
  return part;
}

class Chain {
public:
  /// `type` is what an untyped pointer points to.
  Chain(const Instruction& i, Type type, bool isInBounds)
      : i(i), types(i.body.types), place(i.body.placeOf(i.op.operand(0), type)), isInBounds(isInBounds) {}

  Term follow(bool startsWithElement) {
    ArrayRef<Value> indices = i.op.operands().drop_front();
    if (place.isTable && !indices.empty() && !startsWithElement) chooseBuffer(indices.consume_front());
    base = place.stored;
    const uint64_t stride = startsWithElement ? elementStride(types, i.op.operandType(0), base) : 0;
    isTyped = types.isNatural(base) && (!startsWithElement || stride == types.sizeOf(base));
    if (startsWithElement) {
      addIndex(i.body.valueOf(indices.consume_front()), stride);
      place.alignment = llvm::MinAlign(place.alignment, stride);
    } else if (isTyped && !indices.empty()) {
      addIndex(i.body.valueOf(indices[0]).constant(0), 0);
    }
    for (const Value index : indices) step(index);
    if (!constants.empty()) addGep();
    return i.body.definePlace(i.op.result(), place);
  }

  static uint64_t elementStride(Types& types, Type pointer, Stored stored) {
    return strideOf(pointer) != 0 && stored.isExplicit ? strideOf(pointer) : types.sizeOf(stored);
  }

private:
  void chooseBuffer(Value index) {
    const Term entry = place.address.offset(i.body.valueOf(index).resize(64, true) * Slots::bytes);
    place = {opencl::load(i.result(), entry), types.memberOf(place.stored, 0), bufferAlignment, place.isVolatile};
  }

  void addIndex(Term index, uint64_t stride) {
    if (!isInteger(index.type())) fail(i.op, "needs integers as its indices");
    if (!isTyped) {
      place.address = place.address.offset(index.resize(64, true) * static_cast<int64_t>(stride));
      return;
    }
    constants.push_back(ll::dynamicIndex);
    operands.push_back(index.value);
  }

  void step(Value original) {
    const Term index = i.body.valueOf(original);
    const Type type = place.stored.type;
    if (!isComposite(type) || place.lane.value) fail(i.op, "has too many indices");
    if (isBoolVector(type)) {
      place.lane = index;
      return;
    }
    const std::optional<int64_t> known = index.knownInteger();
    if (!type.is(TypeStruct)) {
      const uint64_t stride = types.strideIn(place.stored);
      addIndex(index, stride);
      place = inner(types, place, 0, stride * known.value_or(1));
      return;
    }
    if (!known || uint64_t(*known) >= types.countOf(type))
      fail(i.op, "needs a constant that names a member of {}", type);
    if (isTyped) constants.push_back(static_cast<int32_t>(*known));
    place =
        isTyped ? inner(types, place, *known, types.offsetIn(place.stored, *known)) : memberPlace(types, place, *known);
  }

  void addGep() {
    operands.insert(operands.begin(), place.address.value);
    place.address.value = ll::elementAddress(i.builder(), types.convert(base.type), operands, constants,
                                             isInBounds ? ll::GepFlags::inbounds : ll::GepFlags::none);
  }

  const Instruction& i;
  Types& types;
  Place place;
  Stored base;
  bool isInBounds, isTyped = false;
  /// Of the one getelementptr, if `isTyped`.
  SmallVector<int32_t, 4> constants;
  SmallVector<Value, 4> operands;
};

/// An untyped instruction's first attribute.
Type statedType(OpRef op) {
  const Attr first = op.def().attrs.empty() ? Attr() : op.attr(0U);
  return first.isType() ? first.asType() : Type();
}

template <bool isInBounds, bool startsWithElement>
Term chain(const Instruction& i) {
  return Chain(i, statedType(i.op), isInBounds).follow(startsWithElement);
}

Term variable(const Instruction& i) {
  Types& types = i.body.types;
  const Type held = i.op.is(Variable) ? pointeeOf(i.op.resultType()) : i.op.attr("data_type").asType();
  if (!held) fail(i.op, "does not say what it holds");
  const Stored stored = types.storedAt(i.op.resultType(), held);
  const Attr asked = i.op.attr("alignment");
  const uint64_t least = types.leastAlignment(stored);
  const uint64_t alignment = asked.is(kind::Integer) && llvm::isPowerOf2_64(asked.value())
                                 ? std::max(asked.value(), least)
                             : types.isNatural(stored) ? 0
                                                       : least;
  const Place place = {i.body.allocate(types.storageFor(stored), alignment), stored, least};
  if (i.operandCount() != 0) i.body.store(place, i[0]);
  return place.address;
}

/// An operand that is a pointer, with the memory operands that go with it.
struct Access {
  Access(const Instruction& i, size_t operand, Type type, std::string_view prefix = "") {
    const uint64_t flags = i.number(format("{}memory_access", prefix)).value_or(0);
    place = i.body.placeOf(i.op.operand(operand), type);
    place.isVolatile |= isVolatileAccess(flags);
    hints.isNontemporal = has(flags, MemoryAccess::Nontemporal);
    if (const uint64_t stated = i.number(format("{}alignment", prefix)).value_or(0); llvm::isPowerOf2_64(stated)) {
      place.alignment = stated;
      hints.statesAlignment = true;
    }
  }

  Place place;
  AccessHints hints;
};

Term loadValue(const Instruction& i) {
  const Access access(i, 0, i.op.resultType());
  return i.body.load(access.place, access.hints);
}

Term storeValue(const Instruction& i) {
  const Access access(i, 0, i.op.operandType(1));
  i.body.store(access.place, i[1], access.hints);
  return {};
}

Term copy(const Instruction& i) {
  const Type typed = pointeeOf(i.op.operandType(0)) ? pointeeOf(i.op.operandType(0)) : pointeeOf(i.op.operandType(1));
  const Access to(i, 0, typed), from(i, 1, typed, i.number("source_memory_access") ? "source_" : "");
  const bool isSized = i.op.is(CopyMemorySized);
  Types& types = i.body.types;
  // In a shader's buffers, other data may lie in the padding.
  if (!isSized && (!types.rules.isKernel || !ll::isAggregate(types.convert(to.place.stored.type)))) {
    i.body.store(to.place, i.body.load(from.place, from.hints), to.hints);
    return {};
  }
  const Term size =
      isSized ? i[2] : legal::integer(i.builder(), 64, static_cast<int64_t>(types.sizeOf(to.place.stored)));
  const auto aligned = [&](const Access& access) {
    const uint64_t known = access.hints.statesAlignment || !isSized ? access.place.alignment : 1;
    return withEntry(i.context(), {}, "llvm.align", integerAttr(i.context(), types::i64, static_cast<int64_t>(known)));
  };
  AttrDraft attrs(i.context(), ll::IntrMemcpy);
  attrs.setNumber(ll::IntrMemcpyOp::Field::isVolatile, to.place.isVolatile || from.place.isVolatile);
  attrs.set(ll::IntrMemcpyOp::Field::argAttrs,
            arrayAttr(i.context(), {aligned(to), aligned(from), dictionaryAttr(i.context(), {})}));
  i.builder().add(ll::IntrMemcpy, {}, {i[0].value, i[1].value, size.value}, attrs.finish());
  return {};
}

Term copyObject(const Instruction& i) {
  return isPointer(i.op.resultType()) ? i.body.definePlace(i.op.result(), i.body.placeOf(i.op.operand(0))) : i[0];
}

Term addressOf(const Instruction& i) {
  const OpRef source = i.body.module.find(AddressOfOp(i.op).variable());
  if (!source.is(GlobalVariable)) return i.body.constant(AddressOfOp(i.op).variable(), i.op.resultType());
  return i.body.definePlace(i.op.result(), i.body.placeOfVariable(GlobalVariableOp(source)));
}

Term lengthOfArray(const Instruction& i) {
  Types& types = i.body.types;
  const Place block = i.body.placeOf(i.op.operand(0), statedType(i.op));
  const uint64_t index = i.op.number(static_cast<unsigned>(i.op.def().attrs.size() - 1));
  if (!block.stored.type.is(TypeStruct) || index >= types.countOf(block.stored.type) ||
      !memberType(block.stored.type, index).is(TypeRuntimeArray))
    fail(i.op, "needs a struct whose member {} is a runtime array", index);
  const Term size =
      i.isInKernel() ? i.body.sizeOfBuffer(block.address) : i.call("__spirv_BufferSize", types::i64, {block.address});
  const Term rest =
      size.apply(ll::IntrUsubSat, {size.constant(static_cast<int64_t>(types.offsetIn(block.stored, index)))});
  const auto stride = static_cast<int64_t>(types.strideIn(types.memberOf(block.stored, index)));
  return rest.apply(ll::UDiv, {rest.constant(stride)}).resize(i.width());
}

Term addressIn(const Instruction& i, size_t operand) {
  const Place place = i.body.placeOf(i.op.operand(operand));
  return place.lane.value ? i[operand] : place.address;
}

Term pointerDifference(const Instruction& i) {
  const uint64_t stride =
      Chain::elementStride(i.body.types, i.op.operandType(0), i.body.placeOf(i.op.operand(0)).stored);
  const Term first = addressIn(i, 0).asBits(64), bytes = first - addressIn(i, 1).asBits(64);
  return bytes.apply(ll::SDiv, {bytes.constant(static_cast<int64_t>(stride))}).resize(i.width(), true);
}

Term sizeOfPointee(const Instruction& i) {
  // Some producers give the pointer's type in its place.
  const auto named = i.op.body().definition(i.op.operand(0)).as<TypeValueOp>();
  const Type pointer = named ? named.type() : i.op.operandType(0);
  if (!pointer.is(TypePointer)) fail(i.op, "needs a typed pointer");
  const uint64_t size = i.body.types.sizeOf(i.body.types.storedAt(pointer, pointeeOf(pointer)));
  return legal::integer(i.builder(), i.width(), static_cast<int64_t>(size));
}

constexpr Rule rules[] = {
    {Variable, variable},
    {KHRUntypedVariable, variable},
    {AddressOf, addressOf},
    {Load, loadValue},
    {Store, storeValue},
    {CopyMemory, copy},
    {CopyMemorySized, copy},
    {CopyObject, copyObject},
    {AccessChain, chain<false, false>},
    {InBoundsAccessChain, chain<true, false>},
    {PtrAccessChain, chain<false, true>},
    {InBoundsPtrAccessChain, chain<true, true>},
    {KHRUntypedAccessChain, chain<false, false>},
    {KHRUntypedInBoundsAccessChain, chain<true, false>},
    {KHRUntypedPtrAccessChain, chain<false, true>},
    {KHRUntypedInBoundsPtrAccessChain, chain<true, true>},
    {ArrayLength, lengthOfArray},
    {KHRUntypedArrayLength, lengthOfArray},
    {PtrEqual, [](const Instruction& i) { return addressIn(i, 0).equals(addressIn(i, 1)); }},
    {PtrNotEqual, [](const Instruction& i) { return addressIn(i, 0).differsFrom(addressIn(i, 1)); }},
    {PtrDiff, pointerDifference},
    {SizeOf, sizeOfPointee},
    {LifetimeStart, nothing},
    {LifetimeStop, nothing},
    {KHRUntypedPrefetch, nothing},
};

void annotate(OpRef access, Types& types, const Place& place, AccessHints hints) {
  if (hints.statesAlignment || place.alignment < types.layout.alignment(types.convert(place.stored.type)))
    access.setNumber(Common::Alignment, place.alignment);
  if (place.isVolatile) access.setAttr("volatile_", unitAttr);
  if (hints.isNontemporal) access.setAttr("nontemporal", unitAttr);
}

Place wholeVector(Place place) {
  place.lane = {};
  return place;
}

} // namespace

ArrayRef<Rule> memoryRules() { return rules; }

bool isVolatileAccess(uint64_t flags) {
  using enum MemoryAccess;
  return has(flags, Volatile) || has(flags, MakePointerAvailable) || has(flags, MakePointerVisible);
}

Place BodyConverter::placeOf(Value pointer, Type type) {
  const Type given = source.type(pointer);
  if (!isPointer(given)) fail(types.user, "a pointer is needed, not {}", given);
  const auto known = places.find(pointer);
  if (known != places.end() && (pointeeOf(given) || !type || type == known->second.stored.type)) return known->second;
  const Stored stored = types.storedAt(given, pointeeOf(given) ? pointeeOf(given) : type ? type : types::i8);
  Place place = known == places.end() ? Place{valueOf(pointer)} : known->second;
  place.stored = stored;
  place.alignment = std::max(place.alignment, types.leastAlignment(stored));
  return place;
}

Term BodyConverter::definePlace(Value pointer, const Place& place) {
  places[pointer] = place;
  return place.address;
}

Place BodyConverter::placeOfVariable(GlobalVariableOp variable) {
  const Stored stored = module.storedIn(variable);
  const Type pointer = types.convert(variable.type());
  Place place = {{},
                 stored,
                 types.leastAlignment(stored),
                 variable.attr("volatile") || variable.attr("coherent"),
                 module.buffersIn(variable).has_value()};
  if (module.options.asKernels && (variable.builtIn() || storageClassOf(variable.type()) == StorageClass::Input)) {
    place.address = builtIn(variable);
  } else if (const auto found = module.slots.first.find(variable.id()); found != module.slots.first.end()) {
    if (!slots.value) fail(variable, "has no address that a constant could hold");
    place.address = place.isTable ? slot(found->second) : opencl::load(pointer, slot(found->second));
    if (found->second < module.slots.buffers) place.alignment = bufferAlignment;
  } else {
    const Attr name = symbolRefAttr(builder.context(), symbolName(module.counterpart(variable)));
    place.address = {builder, builder.add(ll::AddressOf, pointer, {}, {name}).result()};
  }
  return place;
}

Term BodyConverter::load(const Place& place, AccessHints hints) {
  if (place.isTable) fail(types.user, "an array of buffers cannot be loaded as a whole");
  if (place.lane.value)
    return {builder, builder.emit(ll::ExtractElement, types::i1, {load(wholeVector(place)).value, place.lane.value})};
  const Type type = types.convert(place.stored.type);
  if (!types.isNatural(place.stored))
    return makeComposite(builder, type, [&](unsigned n) { return load(memberPlace(types, place, n), hints); });
  const OpRef access = ll::load(builder, type, place.address.value);
  annotate(access, types, place, hints);
  return {builder, access.result()};
}

void BodyConverter::store(const Place& place, Term value, AccessHints hints) {
  if (place.isTable) fail(types.user, "an array of buffers cannot be stored as a whole");
  if (place.lane.value)
    return store(wholeVector(place), load(wholeVector(place)).apply(ll::InsertElement, {value, place.lane}));
  if (value.type() != types.convert(place.stored.type))
    fail(types.user, "{} cannot hold a value of {}", place.stored.type, value.type());
  if (types.isNatural(place.stored) && !(types.isInBuffer(place.stored) && types.hasPadding(value.type())))
    return annotate(ll::store(builder, value.value, place.address.value), types, place, hints);
  checkBuildable(builder, value.type());
  for (uint64_t n = 0, count = types.countOf(place.stored.type); n < count; ++n) {
    const Term part = member(value, n);
    store(memberPlace(types, place, n), part, hints);
  }
}

} // namespace skerry::spirv::to_llvm
