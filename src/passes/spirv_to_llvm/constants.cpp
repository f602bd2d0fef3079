// Constants and specialisation constants. One that is computed is built as any op is, and then folded if it can be.
#include "ir/verifier.h"
#include "passes/spirv_to_llvm/converter.h"
#include "support/limits.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace skerry::spirv::to_llvm {
namespace {

bool isNumber(Attr value) { return value.is(kind::Integer) || value.is(kind::Float); }
bool isNumeric(Type type) { return type && (isInteger(scalarType(type)) || isFloat(scalarType(type))); }

/// A cooperative matrix's constant is one value, however that is written.
Attr onlyMemberOf(Attr value, Context& context) {
  if (value.is(kind::DenseElements)) return scalarAttr(context, elementType(typeOf(value)), elementBits(value, 0));
  return value.is(kind::Array) && value.children().size() == 1 ? value.child(0) : value;
}

/// What nested arrays and vectors hold, and how many of those.
std::pair<Type, SmallVector<int64_t, 4>> flatten(Type type) {
  SmallVector<int64_t, 4> sizes;
  for (; type.is(ll::Array) || isVector(type); type = elementType(type))
    sizes.push_back(isVector(type) ? laneCount(type) : static_cast<int64_t>(ll::arrayLength(type)));
  return {type, sizes};
}

/// Numbers, for a value of the converted type `type`.
Term denseConstant(Builder& builder, Type type, Attr dense) {
  Context& context = builder.context();
  const auto [element, sizes] = flatten(type);
  const Type shaped = isVector(type) ? type : tensorType(context, sizes, element);
  const Type given = typeOf(dense);
  if (sizes.empty() || !isNumeric(element) || bitWidth(element) != bitWidth(elementType(given)) ||
      elementCount(shaped) != elementCount(given))
    fail(builder.location, "a constant of {} cannot stand for {}", given, type);
  return {builder, ll::constant(builder, type, denseElementsAttr(context, shaped, dense.bytes()))};
}

} // namespace

Type ModuleConverter::typeOfConstant(Attr value) const {
  const OpRef definition = value.is(kind::SymbolRef) ? find(value) : OpRef();
  const Attr type = !definition                   ? typeOf(value)
                    : definition.is(SpecConstant) ? typeOf(SpecConstantOp(definition).defaultValue())
                    : definition.is(Func)         ? spirv::pointerType(context, types::i8, StorageClass::Function)
                                                  : definition.attr("type");
  return type.isType() ? type.asType() : Type();
}

Attr ModuleConverter::fold(Attr symbol, Type type) {
  const llvm::SaveAndRestore deeper(foldingDepth, foldingDepth + 1);
  if (foldingDepth > limits::nesting / 10) fail(types.user, "{} depends on itself", symbol);
  Body scratch(context);
  Builder builder(scratch, scratch.createBlock(), types.user);
  return foldBlock(BodyConverter(*this, scratch, builder).constant(symbol, type));
}

/// In the module's order, so that a long chain of constants is never followed.
void ModuleConverter::foldConstants() {
  Specializations unused = options.specializations;
  for (const OpRef op : contents) {
    const auto constant = op.as<SpecConstantOp>();
    const Attr id = constant ? op.attr("spec_id") : Attr();
    const auto given = id.is(kind::Integer) ? options.specializations.find(static_cast<uint32_t>(id.value()))
                                            : options.specializations.end();
    if (given == options.specializations.end()) continue;
    const Type type = types.convert(typeOf(constant.defaultValue()));
    foldedConstants[op.id()] = specializedValue(context, given->first, type, given->second, op.location());
    unused.erase(given->first);
  }
  if (!unused.empty()) fail(module.location(), "the module has no specialisation constant {}", unused.begin()->first);

  for (const OpRef op : contents) {
    if (!op.is(GlobalInstruction) || !symbolName(op) || !isNumeric(GlobalInstructionOp(op).type())) continue;
    types.user = op.location();
    const Attr value = fold(symbolRefAttr(context, symbolName(op)), GlobalInstructionOp(op).type());
    foldedConstants[op.id()] = value;
  }
}

uint64_t ModuleConverter::numberOf(Attr value, unsigned lane) {
  const Type type = typeOfConstant(value);
  const bool fits = isNumeric(type) && isInteger(scalarType(type)) && lane < laneCount(type);
  const Attr number = !fits ? Attr() : value.is(kind::SymbolRef) ? fold(value, type) : value;
  if (!number) fail(types.user, "{} must be an integer that is known once the module is specialised", value);
  return isVector(type) ? elementBits(number, lane).getLimitedValue() : number.value();
}

Term BodyConverter::constant(Attr value, Type type) {
  if (constantDepth == 0) constantParts.clear();
  if (const auto known = constantParts.find({value, type}); known != constantParts.end()) return known->second;
  const llvm::SaveAndRestore deeper(constantDepth, constantDepth + 1);
  if (constantDepth > limits::nesting) fail(types.user, "a constant holds itself, or nests too deep");
  const Term made = buildConstant(value, type);
  if (made.type() != types.convert(type)) fail(types.user, "{} is no constant of the type {}", value, type);
  if (constantDepth > 1) constantParts[{value, type}] = made;
  return made;
}

Term BodyConverter::buildConstant(Attr value, Type type) {
  const Type converted = types.convert(type);
  if (value.is(kind::SymbolRef)) return constantOfSymbol(module.find(value));
  if (value.is(NullValue) || value.is(UndefValue))
    return {builder, builder.emit(value.is(NullValue) ? ll::Zero : ll::Undef, converted)};
  if (type.is(TypeCooperativeMatrix))
    return splat(constant(onlyMemberOf(value, builder.context()), elementType(type)), converted);
  if (isNumber(value)) return {builder, ll::constantFromBits(builder, types.convert(typeOf(value)), bitsOf(value))};
  if (value.is(kind::DenseElements)) return denseConstant(builder, converted, value);
  if (!value.is(kind::Array) || !isComposite(type) || value.children().size() != types.countOf(type))
    fail(types.user, "{} is no constant of the type {}", value, type);

  const ArrayRef<Attr> members = value.children();
  const auto isPlain = [&](Attr one) { return isNumber(one) && typeOf(one) == elementType(type); };
  if (!type.is(TypeStruct) && !members.empty() && llvm::all_of(members, isPlain)) {
    const Type shaped = tensorType(builder.context(), {static_cast<int64_t>(members.size())}, elementType(type));
    return denseConstant(builder, converted, denseElementsAttr(builder.context(), shaped, members));
  }
  return makeComposite(builder, converted, [&](unsigned i) { return constant(members[i], memberType(type, i)); });
}

Term BodyConverter::constantOfSymbol(OpRef definition) {
  const Type type = module.typeOfConstant(symbolRefAttr(builder.context(), symbolName(definition)));
  if (!type) fail(definition, "is used as a value, but has none");
  if (const Attr known = module.folded(definition)) return constant(known, type);
  switch (definition.opcode()) {
  case SpecConstant: return constant(SpecConstantOp(definition).defaultValue(), type);
  case GlobalConstant: return constant(GlobalConstantOp(definition).value(), type);
  case SpecConstantComposite: return constant(SpecConstantCompositeOp(definition).constituents(), type);
  case GlobalInstruction: return compute(GlobalInstructionOp(definition));
  case GlobalVariable: return placeOfVariable(GlobalVariableOp(definition)).address;
  case EXTSpecConstantCompositeReplicate: return replicate(definition.attr("constituent"), type);
  default:
    const Attr name = symbolRefAttr(builder.context(), symbolName(module.counterpart(definition)));
    if (module.slots.count != 0) fail(definition, "has its address taken, in a module with private variables");
    return {builder, builder.add(ll::AddressOf, ll::pointerType(builder.context()), {}, {name}).result()};
  }
}

Term BodyConverter::replicate(Attr value, Type type) {
  if (!isComposite(type)) fail(types.user, "{} has no members", type);
  const Type first = memberType(type, 0);
  const bool isInner = !typeOf(value) || types.convert(first) == types.convert(typeOf(value)) || !isComposite(first) ||
                       (value.is(kind::DenseElements) && typeOf(value).is(kind::TensorType));
  const Term one = isInner ? constant(value, first) : replicate(value, first);
  return makeComposite(builder, types.convert(type), [&](unsigned) { return one; });
}

Term BodyConverter::compute(GlobalInstructionOp instruction) {
  Context& context = builder.context();
  const std::optional<Opcode> opcode = findOp(instruction.instruction().bytes());
  if (!opcode || opDef(*opcode).has(Terminator)) fail(instruction, "has no value");
  if (opcode == INTELConstantFunctionPointer && instruction.arguments().children().size() == 1)
    return constant(instruction.arguments().child(0), instruction.type());
  Body scratch(context);
  BodyConverter inner(module, scratch, builder);
  OpState state(context, *opcode, instruction.location());
  state.resultTypes.push_back(instruction.type());
  state.attrs.setDiscardable(instruction.discardableAttrs());
  for (const Attr argument : instruction.arguments().children()) {
    if (const Type type = module.typeOfConstant(argument); type && !argument.is(kind::DenseArray)) {
      state.operands.push_back(scratch.createPlaceholder(type, instruction.location()));
      inner.define(state.operands.back(), constant(argument, type));
      continue;
    }
    const auto asNumber = [&](int32_t word) { return integerAttr(context, types::i32, word); };
    const Attr field = argument.is(kind::DenseArray)
                           ? arrayAttr(context, llvm::map_to_vector<4>(argument.bytesAs<int32_t>(), asNumber))
                           : argument;
    if (opDef(*opcode).attrs.empty() || !state.attrs.set(0, field)) fail(instruction, "has no use for {}", argument);
  }
  const OpRef op = scratch[scratch.create(state)];
  verify(op);
  inner.convert(op);
  return inner.valueOf(op.result());
}

} // namespace skerry::spirv::to_llvm
