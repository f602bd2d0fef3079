// Calls: of functions, of inline assembly, and of intrinsics by name, by the op tables or by a hook.
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/symbols.h"
#include "dialects/llvm/vector_intrinsics.ops.h"
#include "llvm_bridge/export.hooks.h"
#include "llvm_bridge/export/function.h"
#include "llvm_bridge/mappings.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/FPEnv.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/Error.h>

namespace skerry {
namespace {

using Descriptor = llvm::Intrinsic::IITDescriptor;

llvm::FunctionType* signatureOf(llvm::Type* result, ArrayRef<llvm::Value*> arguments, bool isVariadic = false) {
  return llvm::FunctionType::get(
      result, llvm::map_to_vector<8>(arguments, [](llvm::Value* argument) { return argument->getType(); }), isVariadic);
}

/// Takes one type from the front of an intrinsic's signature. Null unless it is a fixed one that an immediate may have.
llvm::Type* takeType(ArrayRef<Descriptor>& signature, llvm::LLVMContext& llvmContext) {
  const Descriptor first = signature.consume_front();
  switch (first.Kind) {
  case Descriptor::Integer: return llvm::IntegerType::get(llvmContext, first.Integer_Width);
  case Descriptor::Pointer: return llvm::PointerType::get(llvmContext, first.Pointer_AddressSpace);
  case Descriptor::Metadata: return llvm::Type::getMetadataTy(llvmContext);
  case Descriptor::Vector:
  case Descriptor::SameVecWidthArgument: takeType(signature, llvmContext); return nullptr;
  case Descriptor::Struct:
    for (unsigned i = 0; i < first.Struct_NumElements; ++i) takeType(signature, llvmContext);
    return nullptr;
  default: return nullptr;
  }
}

llvm::Constant* fallbackOf(const IntrinsicArgument& argument, llvm::Type* type) {
  if (argument.fallback == IntrinsicArgument::Fallback::Undef) return llvm::UndefValue::get(type);
  if (argument.fallback == IntrinsicArgument::Fallback::Poison) return llvm::PoisonValue::get(type);
  if (!type->isIntegerTy()) return llvm::Constant::getNullValue(type);
  return llvm::ConstantInt::get(type, APInt(64, argument.number).sextOrTrunc(type->getIntegerBitWidth()));
}

void addImpliedAttributes(OpRef op, llvm::CallInst& call) {
  if (op.def().field(Common::ExceptionBehavior) >= 0) call.addFnAttr(llvm::Attribute::StrictFP);
  const bool loadsMatrix = op.is(ll::IntrMatrixColumnMajorLoad);
  if (!loadsMatrix && !op.is(ll::IntrMatrixColumnMajorStore)) return;
  llvm::Type* element = (loadsMatrix ? &call : call.getArgOperand(0))->getType()->getScalarType();
  const llvm::Align alignment = call.getDataLayout().getABITypeAlign(element);
  call.addParamAttr(loadsMatrix ? 0 : 1, llvm::Attribute::getWithAlignment(call.getContext(), alignment));
}

} // namespace

// Functions and inline assembly

llvm::CallBase* FunctionExporter::exportCall(OpRef op) {
  const auto call = op.as<ll::CallOp>();
  const ll::InvokeOp invoke = op.as<ll::InvokeOp>();
  const SmallVector<llvm::Value*, 8> operands = valuesOf(op.operandGroup(0));
  ArrayRef<llvm::Value*> arguments = operands;
  const Attr name = op.attr(Common::Callee);
  llvm::Value* callee = name ? module.global(name) : arguments.consume_front();

  llvm::FunctionType* signature = nullptr;
  if (auto* function = llvm::dyn_cast<llvm::Function>(callee); function && name)
    signature = function->getFunctionType();
  else if (const Type variadic = call ? call.varCalleeType() : invoke.varCalleeType())
    signature = llvm::cast<llvm::FunctionType>(type(variadic));
  else
    signature = signatureOf(returnType(op), arguments);

  llvm::AttrBuilder attributes(module.llvmContext);
  llvm::CallBase* made = nullptr;
  if (call) {
    llvm::CallInst* plain = builder.CreateCall(signature, callee, arguments, bundles(op));
    plain->setTailCallKind(static_cast<llvm::CallInst::TailCallKind>(call.tailCallKind()));
    for (const auto [field, kind] : mappings::callFlags)
      if (op.number(field) != 0) attributes.addAttribute(kind);
    module.addMemoryEffects(call.memoryEffects(), attributes);
    made = plain;
  } else {
    made = builder.CreateInvoke(signature, callee, blocks[op.successors()[0].block], blocks[op.successors()[1].block],
                                arguments, bundles(op));
  }
  made->setCallingConv(static_cast<llvm::CallingConv::ID>(call ? call.cConv() : invoke.cConv()));
  addCallAttributes(op, *made, attributes);
  return made;
}

llvm::Value* FunctionExporter::exportInlineAsm(OpRef op) {
  const ll::InlineAsmOp assembly(op); // An llvm.callbr has the same fields.
  const SmallVector<llvm::Value*, 8> arguments = valuesOf(op.ordinaryOperands());
  llvm::FunctionType* signature = signatureOf(returnType(op), arguments);
  if (llvm::Error error = llvm::InlineAsm::verify(signature, assembly.constraints().bytes()))
    fail(op, "has constraints that do not fit it: {}", llvm::toString(std::move(error)));
  llvm::InlineAsm* code = llvm::InlineAsm::get(signature, assembly.asmString().bytes(), assembly.constraints().bytes(),
                                               assembly.hasSideEffects(), assembly.isAlignStack(),
                                               static_cast<llvm::InlineAsm::AsmDialect>(assembly.asmDialect()));
  llvm::CallBase* call = nullptr;
  if (op.is(ll::InlineAsm)) {
    call = builder.CreateCall(code, arguments);
    llvm::cast<llvm::CallInst>(call)->setTailCallKind(
        static_cast<llvm::CallInst::TailCallKind>(assembly.tailCallKind()));
  } else {
    const auto targets =
        llvm::map_to_vector<4>(op.successors(), [&](const Successor& edge) { return blocks[edge.block]; });
    if (targets.empty()) fail(op, "needs a block to fall through to");
    call = builder.CreateCallBr(code, targets[0], ArrayRef(targets).drop_front(), arguments);
  }
  if (!assembly.operandAttrs()) return call;
  for (const auto [index, attributes] : llvm::enumerate(assembly.operandAttrs().children())) {
    const Attr element = attributes.is(kind::Dictionary) ? lookup(attributes, "elementtype") : Attr();
    if (!element) continue;
    if (!element.isType() || index >= arguments.size()) fail(op, "has an elementtype that is no operand's type");
    call->addParamAttr(index,
                       llvm::Attribute::get(module.llvmContext, llvm::Attribute::ElementType, type(element.asType())));
  }
  return call;
}

SmallVector<llvm::OperandBundleDef, 0> FunctionExporter::bundles(OpRef op) {
  SmallVector<llvm::OperandBundleDef, 0> made;
  if (!op.has(CallLike) && !op.is(ll::CallIntrinsic) && !op.is(ll::IntrAssume)) return made;
  for (const auto& [tag, operands] : ll::operandBundles(op)) made.emplace_back(std::string(tag), valuesOf(operands));
  return made;
}

void FunctionExporter::addCallAttributes(OpRef op, llvm::CallBase& call, llvm::AttrBuilder& functionAttributes) {
  call.setAttributes(module.parameterAttributes(op, functionAttributes));
  addRange(op, call);
  attachMetadata(op, call);
}

void FunctionExporter::addRange(OpRef op, llvm::CallBase& call) const {
  const Attr range = op.attr(Common::Range);
  if (!range || !call.getType()->isIntOrIntVectorTy()) return;
  llvm::AttrBuilder attributes(module.llvmContext);
  module.addRange(range, call.getType()->getScalarSizeInBits(), attributes);
  call.addRetAttrs(attributes);
}

// Intrinsics

FunctionExporter::Intrinsic& FunctionExporter::findIntrinsic(OpRef op, std::string_view name) {
  Intrinsic& intrinsic = intrinsics[name];
  if (intrinsic.id != llvm::Intrinsic::not_intrinsic) return intrinsic;
  // LLVM takes the rest of a longer name for an overload suffix, which only a name that the user wrote may have.
  const llvm::Intrinsic::ID id = name.starts_with("llvm.") ? llvm::Intrinsic::lookupIntrinsicID(name) : 0;
  if (id == 0 || (!op.is(ll::CallIntrinsic) && std::string_view(llvm::Intrinsic::getBaseName(id)) != name))
    fail(op, "needs the intrinsic '{}', which LLVM does not have", name);

  SmallVector<Descriptor, 16> table;
  llvm::Intrinsic::getIntrinsicInfoTableEntries(id, table);
  ArrayRef<Descriptor> signature = table;
  intrinsic.id = id;
  intrinsic.returnsValue = signature.front().Kind != Descriptor::Void;
  intrinsic.isVariadic = signature.back().Kind == Descriptor::VarArg;
  signature = signature.drop_back(intrinsic.isVariadic ? 1 : 0);
  takeType(signature, module.llvmContext);
  while (!signature.empty()) intrinsic.parameters.push_back(takeType(signature, module.llvmContext));
  if (!llvm::Intrinsic::isOverloaded(id)) {
    const auto fixed = llvm::Intrinsic::getType(module.llvmContext, id)->params();
    intrinsic.parameters.assign(fixed.begin(), fixed.end());
  }
  return intrinsic;
}

llvm::Function* FunctionExporter::declareIntrinsic(OpRef op, Intrinsic& intrinsic, ArrayRef<llvm::Value*> arguments,
                                                   llvm::Type* result) {
  const llvm::Intrinsic::ID id = intrinsic.id;
  const auto name = [id] { return std::string_view(llvm::Intrinsic::getBaseName(id)); };
  const size_t count = intrinsic.parameters.size();
  if (arguments.size() < count || (arguments.size() > count && !intrinsic.isVariadic))
    fail(op, "passes {} arguments to '{}', which takes {}", arguments.size(), name(), count);
  // An atomic update whose op has no result returns what it stores.
  if (result->isVoidTy() && intrinsic.returnsValue && count != 0) result = arguments.front()->getType();

  llvm::FunctionType* wanted = signatureOf(result, arguments.take_front(count), intrinsic.isVariadic);
  llvm::Function*& declaration = intrinsic.overloads[wanted];
  if (declaration) return declaration;
  SmallVector<llvm::Type*, 4> overloadTypes;
  if (!llvm::Intrinsic::isOverloaded(id)) {
    const llvm::FunctionType* fixed = llvm::Intrinsic::getType(module.llvmContext, id);
    if (fixed->params() != wanted->params())
      fail(op, "calls '{}' as {}, but its type is {}", name(), describe(wanted), describe(fixed));
  } else if (!llvm::Intrinsic::getIntrinsicSignature(id, wanted, overloadTypes)) {
    fail(op, "calls '{}' as {}, which is none of its overloads", name(), describe(wanted));
  }
  declaration = llvm::Intrinsic::getOrInsertDeclaration(&module.target, id, overloadTypes);
  return declaration;
}

llvm::CallInst* FunctionExporter::callIntrinsic(OpRef op, std::string_view name, ArrayRef<llvm::Value*> arguments,
                                                llvm::Type* result) {
  return callIntrinsic(op, findIntrinsic(op, name), arguments, result ? result : returnType(op));
}

llvm::CallInst* FunctionExporter::callIntrinsic(OpRef op, Intrinsic& intrinsic, ArrayRef<llvm::Value*> arguments,
                                                llvm::Type* result) {
  llvm::CallInst* call = builder.CreateCall(declareIntrinsic(op, intrinsic, arguments, result), arguments, bundles(op));
  llvm::AttrBuilder none(module.llvmContext);
  addCallAttributes(op, *call, none);
  return call;
}

llvm::Value* FunctionExporter::exportNamedIntrinsic(OpRef op) {
  const ll::CallIntrinsicOp named(op);
  SmallVector<llvm::Value*, 8> arguments = valuesOf(named.args());
  insertMetadataArguments(op, arguments);
  llvm::CallInst* call = callIntrinsic(op, named.intrin().bytes(), arguments);
  if (call->getType() != returnType(op))
    fail(op, "returns {}, but '{}' returns {}", describe(returnType(op)), named.intrin().bytes(),
         describe(call->getType()));
  return call;
}

void FunctionExporter::exportByTable(OpRef op) {
  const IntrinsicVariant* variant = variantFor(op);
  if (!variant && !variantsOf(op.opcode()).empty()) fail(op, "has no LLVM intrinsic for these attributes and types");
  if (!variant)
    fail(op, "cannot be exported to LLVM IR{}",
         dialectOf(op.opcode()) == Dialect::nvvm ? " before --convert-nvvm-to-llvm has lowered it" : "");
  Intrinsic& intrinsic = findIntrinsic(op, variant->name);
  SmallVector<llvm::Value*, 8> arguments;
  for (const IntrinsicArgument& argument : variant->arguments)
    addArgument(op, argument, intrinsic.parameters, arguments);
  llvm::CallInst* call = callIntrinsic(op, intrinsic, arguments, returnType(op));
  addImpliedAttributes(op, *call);
  define(op, call);
}

void FunctionExporter::addArgument(OpRef op, const IntrinsicArgument& argument, ArrayRef<llvm::Type*> parameters,
                                   SmallVectorImpl<llvm::Value*>& arguments) {
  llvm::Type* parameter = arguments.size() < parameters.size() ? parameters[arguments.size()] : nullptr;
  const size_t before = arguments.size();
  if (argument.passesPresence) {
    arguments.push_back(
        llvm::ConstantInt::get(parameter ? parameter : builder.getInt1Ty(), isSet(op, argument.field) ? 1 : 0));
  } else if (argument.field.part == FieldRef::Part::Operand) {
    for (const Value operand : op.operandGroup(argument.field.index)) arguments.push_back(value(operand));
  } else if (argument.field.part == FieldRef::Part::Attribute) {
    if (llvm::Value* constant = immediate(op, argument.field.index, parameter)) arguments.push_back(constant);
  }
  if (arguments.size() == before && argument.fallback != IntrinsicArgument::Fallback::Nothing)
    arguments.push_back(fallbackOf(argument, parameter ? parameter : builder.getInt32Ty()));
}

/// Null if the attribute is absent. `parameter` is null if the overload decides: then it is the attribute's own type.
llvm::Value* FunctionExporter::immediate(OpRef op, unsigned field, llvm::Type* parameter) {
  const AttrField& definition = op.def().attrs[field];
  Attr attr = op.attr(field);
  if (definition.shape->form == AttrShape::Form::Unit) attr = boolAttr(module.context, static_cast<bool>(attr));
  if (!attr && definition.makeDefault) attr = definition.makeDefault(module.context);
  if (!attr) return nullptr;

  if (parameter && parameter->isMetadataTy()) {
    std::optional<llvm::StringRef> text;
    if (definition.shape->enumDef == &ll::roundingModeDef)
      text = llvm::convertRoundingModeToStr(static_cast<llvm::RoundingMode>(attr.value()));
    else if (definition.shape->enumDef == &ll::exceptionBehaviorDef)
      text = llvm::convertExceptionBehaviorToStr(static_cast<llvm::fp::ExceptionBehavior>(attr.value()));
    llvm::Metadata* node = text ? static_cast<llvm::Metadata*>(module.metadata.string(*text))
                                : module.metadata.node(arrayAttr(module.context, {attr}));
    return llvm::MetadataAsValue::get(module.llvmContext, node);
  }
  if (!attr.is(kind::Integer) && definition.shape->enumDef)
    attr = integerAttr(module.context, types::i32, static_cast<int64_t>(attr.value()));
  if (parameter) return module.constant(attr, parameter);
  const Type own = typeOf(attr);
  return module.constant(attr, attr.is(kind::Integer) ? builder.getIntNTy(bitWidth(own)) : type(own));
}

// The LLVM dialect's irregular intrinsics

namespace ll {

/// The alignment is an attribute of the address.
void exportMaskedAccess(FunctionExporter& exporter, OpRef op) {
  const bool isLoad = op.resultCount() != 0;
  SmallVector<llvm::Value*, 8> arguments = exporter.valuesOf(op.operands());
  if (isLoad && arguments.size() == 2) arguments.push_back(llvm::PoisonValue::get(exporter.returnType(op)));
  const std::string name = format("llvm.{}", op.name().substr(std::string_view("llvm.intr.").size()));
  llvm::CallInst* call = exporter.callIntrinsic(op, name, arguments);
  const llvm::Align alignment = exporter.module.alignment(op.number(Common::Alignment)).valueOrOne();
  call->addParamAttr(isLoad ? 0 : 1, llvm::Attribute::getWithAlignment(exporter.module.llvmContext, alignment));
  if (const auto load = op.as<IntrMaskedLoadOp>(); load && load.nontemporal()) {
    const MetadataExporter& metadata = exporter.module.metadata;
    call->setMetadata(llvm::LLVMContext::MD_nontemporal, metadata.tuple(metadata.integer(32, 1)));
  }
  exporter.define(op, call);
}

/// A record on the instruction that follows. One without a location would be invalid, and says nothing.
void exportDebugRecord(FunctionExporter& exporter, OpRef op) {
  const llvm::DebugLoc location = exporter.builder.getCurrentDebugLocation();
  if (!location) return;
  MetadataExporter& metadata = exporter.module.metadata;
  llvm::DbgRecord* record = nullptr;
  if (const auto label = op.as<IntrDbgLabelOp>()) {
    record = new llvm::DbgLabelRecord(llvm::cast<llvm::DILabel>(metadata.node(label.label())), location);
  } else {
    using Meaning = llvm::DbgVariableRecord::LocationType;
    record = new llvm::DbgVariableRecord(llvm::ValueAsMetadata::get(exporter.value(op.operand(0))),
                                         llvm::cast<llvm::DILocalVariable>(metadata.node(op.attr("varInfo"))),
                                         llvm::cast<llvm::DIExpression>(metadata.node(op.attr("locationExpr"))),
                                         location.get(), op.is(IntrDbgValue) ? Meaning::Value : Meaning::Declare);
  }
  llvm::BasicBlock* block = exporter.builder.GetInsertBlock();
  block->insertDbgRecordBefore(record, block->end());
}

} // namespace ll
} // namespace skerry
