// What ops and types need: the grammar's facts, and the rules that the specification gives only in prose.
#include "dialects/spirv/availability.h"
#include "dialects/spirv/ops.h"

#include <bit>

namespace skerry::spirv {
namespace {

using enum Capability;

template <Capability... capabilities>
constexpr Capability listOf[] = {capabilities...};
/// The first is the one to declare, if there is a choice.
template <Capability... capabilities>
constexpr Availability anyOf{listOf<capabilities...>};

/// Compilers name these without their capabilities, which are needed only to use what they stand for.
bool isFreeToName(Kind kind, uint32_t value) {
  if (kind == MemorySemanticsKind) return value == static_cast<uint32_t>(MemorySemantics::AtomicCounterMemory);
  return kind == BuiltInKind &&
         llvm::is_contained({BuiltIn::PointSize, BuiltIn::ClipDistance, BuiltIn::CullDistance}, BuiltIn(value));
}

bool isTrivial(const Availability& needs) {
  return needs.capabilities.empty() && needs.extensions.empty() && needs.since == Version::v1_0 &&
         needs.until == latestVersion;
}

class Visitor {
public:
  Visitor(Context* context, RequirementVisitor visit) : context(context), visit(visit) {}

  void need(const Availability& needs, Attr cause = {}) const {
    if (!isTrivial(needs)) visit({needs, cause});
  }

  /// A case or a set of flags. The cause is that itself, unless one is given.
  void enumValue(Kind kind, uint64_t value, Attr cause = {}) const {
    if (!attrDef(kind).enumDef->isBitSet()) return enumerant(kind, static_cast<uint32_t>(value), cause);
    for (; value != 0; value &= value - 1) enumerant(kind, 1U << std::countr_zero(value), cause);
  }

  void attribute(Attr attr, Attr cause = {}) const {
    if (!attr || dialectOf(attr.kind()) != Dialect::spirv || attr.isType()) return;
    if (attrDef(attr.kind()).enumDef) enumValue(attr.kind(), attr.value(), cause);
    if (attr.is(LinkageAttributes)) attribute(attr.child(LinkageAttributesAttr::Field::linkageType));
  }

  /// One that is an op's attribute; any other attribute needs nothing.
  void namedDecoration(std::string_view name, Attr value) const {
    const Enumerant* decoration = findDecoration(name);
    if (!decoration) return;
    enumerant(DecorationKind, decoration->value, {});
    if (name != "built_in" || !value.is(kind::String)) return attribute(value);
    if (const std::optional<uint64_t> builtIn = builtInDef.find(value.bytes())) enumValue(BuiltInKind, *builtIn);
  }

  void argumentDecoration(llvm::StringRef name, Attr value) const {
    if (name.consume_front("spirv.")) value.is(DecorationKind) ? attribute(value) : namedDecoration(name, value);
  }

  void decorations(Attr list) const {
    for (const Attr applied : decorationsIn(list)) {
      enumValue(DecorationKind, applied.value(), applied);
      const Enumerant* decoration = findEnumerant(DecorationKind, static_cast<uint32_t>(applied.value()));
      for (const auto [word, parameter] : llvm::zip(decoration->parameters, applied.children()))
        if (word.kind == WordKind::Enum && parameter.is(kind::Integer))
          enumValue(word.enumeration, parameter.value(), applied);
    }
  }

private:
  void enumerant(Kind kind, uint32_t value, Attr cause) const {
    const Enumerant* found = findEnumerant(kind, value);
    if (found && !isTrivial(*found->availability) && !isFreeToName(kind, value))
      visit({*found->availability, cause ? cause : context->intern(kind, value)});
  }

  Context* context; ///< May be null if every cause is given.
  RequirementVisitor visit;
};

Availability ofDotProduct(Type input) {
  if (!isVector(input)) return anyOf<DotProductInput4x8BitPacked>;
  const bool isFourBytes = laneCount(input) == 4 && bitWidth(elementType(input)) == 8;
  return isFourBytes ? anyOf<DotProductInput4x8Bit, DotProductInputAll> : anyOf<DotProductInputAll>;
}

Availability ofFloatAtomic(Type type, bool adds) {
  if (isVector(type)) return anyOf<AtomicFloat16VectorNV>;
  if (type == types::f32) return adds ? anyOf<AtomicFloat32AddEXT> : anyOf<AtomicFloat32MinMaxEXT>;
  if (type == types::f64) return adds ? anyOf<AtomicFloat64AddEXT> : anyOf<AtomicFloat64MinMaxEXT>;
  return adds ? anyOf<AtomicFloat16AddEXT> : anyOf<AtomicFloat16MinMaxEXT>;
}

/// What an instruction needs because of the types that it works on.
Availability ofOperandTypes(OpRef op, const Encoding& encoding) {
  if (encoding.set != InstructionSet::Core) return {};
  const auto code = static_cast<Code>(encoding.number);
  if (code >= Code::SDot && code <= Code::SUDotAccSat) return ofDotProduct(op.operandType(0));
  if (op.is(EXTAtomicFAdd) || op.is(EXTAtomicFMin) || op.is(EXTAtomicFMax))
    return ofFloatAtomic(op.resultType(), op.is(EXTAtomicFAdd));
  if (op.is(Dot) && op.resultType() == types::bf16) return anyOf<BFloat16DotProductKHR>;
  if (code < Code::AtomicLoad || code > Code::AtomicXor) return {};
  const Type type = op.is(AtomicStore) ? op.operandType(1) : op.resultType();
  return isInteger(type) && bitWidth(type) == 64 ? anyOf<Int64Atomics> : Availability();
}

/// Where a narrow scalar is: in a storage class, or else one of these.
constexpr uint32_t inArithmetic = UINT32_MAX - 2, inTransit = UINT32_MAX - 3;

/// `full` allows the scalar everywhere; the capabilities for storage let it only be kept, moved and converted.
template <Capability full>
Availability ofSixteenBits(uint32_t place) {
  switch (static_cast<StorageClass>(place)) {
  case StorageClass::StorageBuffer:
  case StorageClass::PhysicalStorageBuffer: return anyOf<StorageBuffer16BitAccess, full>;
  case StorageClass::Uniform: return anyOf<StorageUniform16, StorageBuffer16BitAccess, full>;
  case StorageClass::PushConstant: return anyOf<StoragePushConstant16, full>;
  case StorageClass::Input:
  case StorageClass::Output: return anyOf<StorageInputOutput16, full>;
  default: break;
  }
  constexpr Capability inKernels = full == Float16 ? Float16Buffer : full;
  if (place == inArithmetic) return anyOf<full>;
  if (place != inTransit) return anyOf<full, inKernels, WorkgroupMemoryExplicitLayout16BitAccessKHR>;
  return anyOf<full, inKernels, StorageBuffer16BitAccess, StoragePushConstant16, StorageInputOutput16>;
}

Availability ofEightBits(uint32_t place) {
  switch (static_cast<StorageClass>(place)) {
  case StorageClass::StorageBuffer:
  case StorageClass::PhysicalStorageBuffer: return anyOf<StorageBuffer8BitAccess, Int8>;
  case StorageClass::Uniform: return anyOf<UniformAndStorageBuffer8BitAccess, Int8>;
  case StorageClass::PushConstant: return anyOf<StoragePushConstant8, Int8>;
  case StorageClass::Workgroup: return anyOf<Int8, WorkgroupMemoryExplicitLayout8BitAccessKHR>;
  default: return place == inTransit ? anyOf<Int8, StorageBuffer8BitAccess, StoragePushConstant8> : anyOf<Int8>;
  }
}

Availability ofScalar(Type type, uint32_t place) {
  if (type == types::bf16) return ofSixteenBits<BFloat16TypeKHR>(place);
  switch (bitWidth(type)) {
  case 1:
  case 32: return {};
  case 4: return anyOf<Int4TypeINTEL, ArbitraryPrecisionIntegersINTEL>;
  case 8: return isFloat(type) ? anyOf<Float8EXT> : ofEightBits(place);
  case 16: return isFloat(type) ? ofSixteenBits<Float16>(place) : ofSixteenBits<Int16>(place);
  case 64: return isFloat(type) ? anyOf<Float64> : anyOf<Int64>;
  default: return anyOf<ArbitraryPrecisionIntegersINTEL>;
  }
}

Availability ofVector(Type type) {
  const unsigned lanes = laneCount(type);
  if (lanes >= 2 && lanes <= 4) return {};
  return lanes == 8 || lanes == 16 ? anyOf<Vector16, VectorAnyINTEL, LongVectorEXT>
                                   : anyOf<VectorAnyINTEL, LongVectorEXT>;
}

/// The grammar names only the capability for sampling, which that for storage implies.
Availability ofDimension(Dim dim) {
  if (dim == Dim::Buffer) return anyOf<ImageBuffer, SampledBuffer>;
  if (dim == Dim::Rect) return anyOf<ImageRect, SampledRect>;
  return dim == Dim::Dim1D ? anyOf<Image1D, Sampled1D> : Availability();
}

/// Of the type itself, and not of those that it holds.
void visitOwnNeeds(Type type, uint32_t place, const Visitor& visitor) {
  if (type == types::bf16) visitor.need(availabilityOf(BFloat16TypeKHR), type);
  if (isInteger(type) || isFloat(type)) return visitor.need(ofScalar(type, place), type);
  if (isVector(type)) return visitor.need(ofVector(type), type);
  if (const Encoding* encoding = encodingOf(type.kind())) visitor.need(*encoding->availability, type);
  visitor.decorations(decorationsOf(type));
  if (isPointer(type)) return visitor.enumValue(StorageClassKind, uint32_t(storageClassOf(type)), type);
  if (type.is(TypeStruct)) {
    for (const Attr list : structParts(type).memberDecorations) visitor.decorations(list);
    return;
  }
  if (type.is(TypeCooperativeMatrix) && elementType(type) == types::bf16)
    visitor.need(anyOf<BFloat16CooperativeMatrixKHR>, type);
  if (type.is(TypeImage) && isInteger(elementType(type)) && bitWidth(elementType(type)) == 64)
    visitor.need(anyOf<Int64ImageEXT>, type);
  for (const Attr parameter : type.children()) {
    const Availability needs = parameter.is(DimKind) ? ofDimension(Dim(parameter.value())) : Availability();
    isTrivial(needs) ? visitor.attribute(parameter, type) : visitor.need(needs, type);
  }
}

/// Whether the op only moves or converts its values, or hands them to a library that may.
bool onlyCarries(OpRef op) {
  return llvm::is_contained({Load, Store, CopyObject, CopyLogical, FConvert, SConvert, UConvert, Undef, Merge},
                            op.opcode());
}

} // namespace

void forEachRequirement(OpRef op, RequirementVisitor visit) {
  if (dialectOf(op.opcode()) != Dialect::spirv) return;
  const Visitor visitor(&op.context(), visit);
  if (const Encoding* encoding = encodingOf(op.opcode())) {
    visitor.need(*encoding->availability);
    visitor.need(ofOperandTypes(op, *encoding));
  }
  const OpAttrs attrs = op.attrs();
  for (const AttrField& field : op.def().attrs) {
    if (!attrs.has(field)) continue;
    if (field.shape->enumDef)
      visitor.enumValue(field.shape->kind, attrs.number(field));
    else if (op.has(Symbol))
      visitor.namedDecoration(field.name, attrs.get(op.context(), field));
  }
  for (const auto [name, value] : entries(op.discardableAttrs())) visitor.namedDecoration(name.bytes(), value);
  if (const Attr dictionaries = op.is(Func) ? FuncOp(op).argAttrs() : Attr())
    for (const Attr dictionary : dictionaries.children())
      for (const auto [name, value] : entries(dictionary)) visitor.argumentDecoration(name.bytes(), value);
}

void TypeRequirements::visitAt(Type root, uint32_t rootPlace, RequirementVisitor visit) {
  if (root == types::i32 || root == types::f32 || root == types::i1) return;
  // A type's parts come before it, which is the order of MLIR's lists of capabilities.
  SmallVector<std::tuple<Type, uint32_t, bool>, 8> pending{{root, rootPlace, false}};
  while (!pending.empty()) {
    const auto [type, place, hasVisitedParts] = pending.pop_back_val();
    if (hasVisitedParts) visitOwnNeeds(type, place, Visitor(nullptr, visit));
    if (hasVisitedParts || !seen.insert({type, place}).second) continue;
    pending.emplace_back(type, place, true);
    // No capability for storage stands in for the type's own.
    if (type == types::bf16) pending.insert(pending.begin(), {type, inArithmetic, false});
    const uint32_t inner = isPointer(type) ? static_cast<uint32_t>(storageClassOf(type)) : place;
    for (const Attr part : llvm::reverse(type.is(TypeStruct) ? asAttrs(structMembers(type)) : type.children()))
      if (part.isType()) pending.emplace_back(part.asType(), inner, false);
  }
}

void TypeRequirements::visit(OpRef op, RequirementVisitor visit) {
  const uint32_t place = onlyCarries(op) ? inTransit : inArithmetic;
  for (const Value operand : op.operands()) visitAt(op.body().type(operand), place, visit);
  for (unsigned i = 0; i < op.resultCount(); ++i) visitAt(op.resultType(i), place, visit);
  for (const AttrField& field : op.def().attrs)
    if (const Attr type = field.shape->form == AttrShape::Form::Type ? op.attrs().slot(field.slot) : Attr())
      visitAt(type.asType(), op.has(FunctionLike) ? inArithmetic : inTransit, visit);
  if (const SpecConstantOp constant = op.as<SpecConstantOp>()) visitAt(typeOf(constant.defaultValue()), place, visit);
}

} // namespace skerry::spirv
