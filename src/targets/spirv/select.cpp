#include "targets/spirv/select.h"

#include "analysis/functions.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/symbols.h"
#include "dialects/spirv/arithmetic.ops.h"
#include "dialects/spirv/composites.h"
#include "dialects/spirv/memory.ops.h"
#include "ir/walk.h"
#include "targets/spirv/variables.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace skerry::spirv {
namespace {

/// The constant lane of an extractelement or insertelement, or the position of an extractvalue or insertvalue.
SmallVector<uint32_t, 2> indicesOf(OpRef op) {
  if (op.is(ll::ExtractElement) || op.is(ll::InsertElement))
    return {static_cast<uint32_t>(ll::constantInteger(op.body(), op.operands().back()).value_or(0) &
                                  llvm::maxUIntN(std::min(32U, bitWidth(op.body().type(op.operands().back())))))};
  return llvm::map_to_vector<2>(op.attr("position").bytesAs<int64_t>(),
                                [](int64_t index) { return static_cast<uint32_t>(index); });
}

} // namespace

void refuseOp(OpRef op, const Symbols& symbols, Api api) {
  const Attr name = calleeName(op);
  if (!name) fail(op, "is not supported for {}", api);
  if (const OpRef callee = symbols.find(name); callee.is(ll::Func) && !callee.region().empty())
    fail(op, "calls '{}', which cannot be inlined: it is recursive, variadic or too large. {} has no other calls",
         name.bytes(), api);
  fail(op, "calls '{}', which the module does not define and which is not supported for {}", name.bytes(), api);
}

Selector::Selector(Output& output, FunctionState& kernel)
    : output(output), context(output.context), options(output.options), kernel(kernel), body(kernel.body),
      function(context, Func, kernel.op.location()), region(addRegion(function, kernel.op.body())),
      builder(*region.body, region.body->addBlock(region.id), kernel.op.location()),
      prologue(*region.body, region.body->createBlock(), kernel.op.location()), slots(region.body->createBlock()),
      values(body.nodeCount()) {
  AttrDraft attrs(context, FAdd);
  if (options.isVulkan()) attrs.set(stringAttr(context, "no_contraction"), unitAttr);
  noContraction = attrs.finish();
  forEachOp(kernel.region, [&](OpRef op) {
    hasFreeze |= op.is(ll::Freeze);
    hasSubgroupCalls |=
        op.is(ll::Call) && calleeName(op) && llvm::StringRef(calleeName(op).bytes()).contains("sub_group");
    if (!options.hasMemoryModel()) return;
    const uint64_t ordering =
        op.is(ll::CmpXchg) ? uint64_t(ll::CmpXchgOp(op).successOrdering()) : op.number(Common::Ordering);
    synchronizes |= ordering > uint64_t(ll::AtomicOrdering::monotonic) || (op.is(ll::Call) && !op.resultType());
  });
}

Value Selector::constant(Type type, Attr value) {
  Value& known = constants[{type, value}];
  if (!known) known = value ? prologue.add(Constant, type, {}, {value}).result() : prologue.emit(Undef, type);
  return known;
}

Value Selector::addressOf(OpRef variable) {
  const Type type = GlobalVariableOp(variable).type().asType();
  const Attr name = symbolRefAttr(context, symbolName(variable));
  Value& known = constants[{type, name}];
  if (known) return known;
  usedVariables.push_back(variable);
  return known = prologue.add(AddressOf, type, {}, {name}).result();
}

/// SPIR-V's undefined value may differ from use to use, and has no freeze.
Value Selector::materialize(Value source) {
  const OpRef op = body.definition(source);
  prologue.location = builder.location;
  if (op.is(ll::AddressOf)) {
    const OpRef symbol = addressedSymbol(op, kernel.module.symbols);
    if (symbol.is(ll::Global)) return addressOf(output.variableFor(symbol));
    return prologue.emit(ConvertUToPtr, typeFor(op.resultType()),
                         {integer(output.sizeType(), numberOfFunction(symbol))});
  }
  const Type type = typeFor(op.resultType());
  const bool isScalar = isInteger(type) || isFloat(type);
  if (op.is(ll::Constant) && isScalar)
    if (const std::optional<APInt> bits = ll::constantBits(body, source))
      return constant(type, scalarAttr(context, type, bits->zext(bitWidth(type))));
  if (op.is(ll::Constant))
    return constant(type, output.valueFor(op.resultType(), ll::imageOf(op, kernel.layout), 0, op.location()));
  if (!op.is(ll::Zero) && !hasFreeze) return constant(type, {});
  return constant(type,
                  isScalar ? scalarAttr(context, type, APInt::getZero(bitWidth(type))) : context.intern(NullValue));
}

Value Selector::exactly(Value source) {
  const Value value = (*this)[source];
  if (!isPointer(typeOf(value))) return value;
  return inStorage(pointerTo(value, types::i8), storageClassOf(typeFor(body.type(source))));
}

Value Selector::emitLike(OpRef op, Opcode opcode) {
  SmallVector<Value, 3> operands;
  for (const Value source : op.operands()) operands.push_back(exactly(source));
  return emit(opcode, typeFor(op.resultType()), operands);
}

Value Selector::extract(Value composite, ArrayRef<uint32_t> indices) {
  const Attr position = wordArray(context, indices);
  return builder.add(CompositeExtract, typeAt(typeOf(composite), position, builder.location), {composite}, {position})
      .result();
}

/// Both have as many members, or neither has any.
Value Selector::selectBitcast(Value value, Type to) {
  const Type from = typeOf(value);
  if (from == to || isPointer(to)) return value;
  if (!from.is(TypeArray) && !to.is(TypeArray)) return emit(Bitcast, to, {value});
  if (!isComposite(from) || !isComposite(to)) {
    const Value member =
        isComposite(from) ? selectBitcast(extract(value, 0), to) : selectBitcast(value, elementType(to));
    return isComposite(from) ? member : emit(CompositeConstruct, to, {member});
  }
  SmallVector<Value, 16> members;
  for (uint32_t i = 0; i < memberCount(to).value_or(0); ++i)
    members.push_back(selectBitcast(extract(value, i), elementType(to)));
  return emit(CompositeConstruct, to, members);
}

Value Selector::selectMove(OpRef op) {
  switch (op.opcode()) {
  case ll::Freeze: return operand(op, 0);
  case ll::Select: return emitLike(op, Select);
  case ll::Bitcast:
    typeFor(op.operandType(0)); // It refuses an image, which a store would make bits of.
    return selectBitcast(operand(op, 0), typeFor(op.resultType()));
  case ll::ExtractElement:
  case ll::ExtractValue: return extract(operand(op, 0), indicesOf(op));
  default:
    const Value member = exactly(op.operand(1)), composite = operand(op, 0);
    return builder.add(CompositeInsert, typeOf(composite), {member, composite}, {wordArray(context, indicesOf(op))})
        .result();
  }
}

/// None for an op without a result, and for one that is selected where it is used.
Value Selector::select(OpRef op) {
  switch (op.opcode()) {
  case ll::Constant:
  case ll::Undef:
  case ll::Poison:
  case ll::Zero:
  case ll::AddressOf: return {};
  case ll::Freeze:
  case ll::Select:
  case ll::Bitcast:
  case ll::ExtractElement:
  case ll::InsertElement:
  case ll::ExtractValue:
  case ll::InsertValue: return selectMove(op);
  case ll::Trunc:
  case ll::ZExt:
  case ll::SExt: return resize(op.operand(0), typeFor(op.resultType()), op.is(ll::SExt));
  case ll::FPToSI:
  case ll::FPToUI: return selectFloat(op);
  case ll::ICmp: return selectComparison(op);
  case ll::FCmp: return selectFloatComparison(op);
  case ll::Alloca: return selectSlot(op);
  case ll::Gep:
  case ll::AddrSpaceCast:
  case ll::IntToPtr:
  case ll::PtrToInt: return options.isVulkan() ? Value() : selectPointer(op);
  case ll::Load:
  case ll::Store:
  case ll::AtomicRmw:
  case ll::CmpXchg: return selectAccess(op);
  case ll::Fence: return selectFence(op), Value();
  case ll::Call: return selectCall(op);
  default: return isFloat(op.resultType()) ? selectFloat(op) : selectInteger(op);
  }
}

/// All but the terminator.
void Selector::selectOps(Block block) {
  for (const Op id : body.ops(block).drop_back()) {
    const OpRef op = body[id];
    builder.location = op.location();
    if (const Value result = select(op); result && op.resultType()) values[op.result()] = result;
  }
  builder.location = body.terminator(block).location();
}

/// Gives their attributes.
Attr Selector::addParameters(SmallVectorImpl<Type>& types) {
  SmallVector<Attr, 8> attrs;
  for (const Value parameter : body.arguments(kernel.region.entry())) {
    Type type = handleType(context, body.type(parameter));
    if (!type) type = typeFor(body.type(parameter));
    Attr own = dictionaryAttr(context, {});
    const auto decorate = [&](std::string_view name, Attr value) { own = withEntry(context, own, name, value); };
    if (const Type copied = parameterAttr(body, parameter, "llvm.byval").asType()) {
      const Attr stated = parameterAttr(body, parameter, "llvm.align");
      const uint64_t alignment = std::max(stated ? stated.value() : 1, kernel.layout.alignment(copied));
      type = pointerType(context, structType(context, {{output.typeForBytes(kernel.layout.size(copied), alignment)}}),
                         StorageClass::Function);
      decorate("spirv.func_param_attr", stringAttr(context, "ByVal"));
      decorate("spirv.alignment", integerAttr(context, types::i32, static_cast<int64_t>(alignment)));
    } else if (isPointer(type)) {
      if (storageClassOf(type) == StorageClass::Function)
        fail(kernel.op, "has a parameter that points to private memory");
      if (storageClassOf(type) == StorageClass::Generic)
        type = pointerType(context, types::i8, StorageClass::CrossWorkgroup);
      // A driver need not align local memory to more than the pointee.
      if (storageClassOf(type) == StorageClass::Workgroup)
        type = pointerType(context, vectorType(context, {4}, types::i32), StorageClass::Workgroup);
      if (parameterAttr(body, parameter, "llvm.noalias"))
        decorate("spirv.func_param_attr", stringAttr(context, "NoAlias"));
    }
    attrs.push_back(own);
    values[parameter] = builder.body.addArgument(builder.block, types.emplace_back(type), kernel.op.location());
  }
  return llvm::all_of(attrs, [](Attr own) { return entries(own).empty(); }) ? Attr() : arrayAttr(context, attrs);
}

void Selector::run(const KernelInterface& described, const Sequence& statements) {
  interface = &described;
  SmallVector<Type, 8> types;
  function.attrs.set(FuncOp::Field::argAttrs, addParameters(types));
  function.attrs.set(FuncOp::Field::functionType, functionType(context, types, {}));
  function.attrs.setNumber(FuncOp::Field::functionControl, 0);
  options.isVulkan() ? selectStructured(statements) : selectUnstructured();
  for (const Block block : {prologue.block, slots}) builder.body.insert(region.entry(), 0, builder.body.takeOps(block));
  output.addKernel(kernel.op, function, described, usedVariables, hasSubgroupCalls);
}

} // namespace skerry::spirv
