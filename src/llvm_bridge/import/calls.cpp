// Calls: of functions, of inline assembly and of intrinsics.
#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/extensions.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/vector_intrinsics.ops.h"
#include "llvm_bridge/extensions.h"
#include "llvm_bridge/import/importer.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>

namespace skerry::importing {
namespace {

namespace Intrinsic = llvm::Intrinsic;
using Part = FieldRef::Part;

/// The ops whose attributes are not plain arguments of their intrinsics. Their operands come first, in order.
constexpr IntrinsicVariant irregularOps[] = {
    {"llvm.experimental.constrained.fpext", ll::IntrConstrainedFpext},
    {"llvm.experimental.constrained.fptrunc", ll::IntrConstrainedFptrunc},
    {"llvm.experimental.constrained.sitofp", ll::IntrConstrainedSitofp},
    {"llvm.experimental.constrained.uitofp", ll::IntrConstrainedUitofp},
    {"llvm.experimental.noalias.scope.decl", ll::IntrNoAliasScopeDecl},
    {"llvm.masked.gather", ll::IntrMaskedGather},
    {"llvm.masked.load", ll::IntrMaskedLoad},
    {"llvm.masked.scatter", ll::IntrMaskedScatter},
    {"llvm.masked.store", ll::IntrMaskedStore},
};

/// MLIR imports every op of the LLVM dialect, but of a target's only a few that have nothing to choose.
bool isImported(const IntrinsicVariant& variant) {
  if (dialectOf(variant.opcode) == Dialect::llvm) return !opDef(variant.opcode).has(Internal);
  const std::string_view name = opDef(variant.opcode).name;
  return name.starts_with("nvvm.read.ptx.sreg.") || name == "nvvm.rcp.approx.ftz.f";
}

const IntrinsicVariant* findOp(std::string_view name) {
  const auto* irregular = std::ranges::find(irregularOps, name, &IntrinsicVariant::name);
  return irregular != std::end(irregularOps) ? irregular : importedVariant(name);
}

const IntrinsicVariant* intrinsicOp(Importer& importer, const llvm::Function& function) {
  const Intrinsic::ID id = function.getIntrinsicID();
  if (id == Intrinsic::not_intrinsic) return nullptr;
  const auto [entry, isNew] = importer.intrinsicOps.try_emplace(id);
  if (isNew) entry->second = findOp(Intrinsic::getBaseName(id));
  return entry->second;
}

const llvm::Metadata* metadataIn(const llvm::Value* argument) {
  const auto* wrapper = dyn_cast<llvm::MetadataAsValue>(argument);
  return wrapper ? wrapper->getMetadata() : nullptr;
}

/// Whether the call's arguments and result are of the kinds that the op's row allows.
bool fitsRow(Importer& importer, const llvm::CallBase& call, const IntrinsicVariant& variant) {
  const OpDef& def = opDef(variant.opcode);
  const auto accepts = [&](const ValueField& field, const llvm::Value& value) {
    return !field.accepts || field.accepts(importer.context, importer.type(value.getType()));
  };
  if (def.results.size() != (call.getType()->isVoidTy() && variant.opcode != ll::IntrCoroEnd ? 0 : 1) ||
      (!def.results.empty() && !accepts(def.results[0], call)) ||
      (call.hasOperandBundles() && def.field("op_bundle_sizes") < 0))
    return false;
  if (variant.arguments.empty()) return true;
  return variant.arguments.size() == call.arg_size() &&
         llvm::all_of_zip(variant.arguments, call.args(), [&](const IntrinsicArgument& wanted, const llvm::Use& given) {
           if (wanted.field.part == Part::Operand) return accepts(def.operands[wanted.field.index], *given);
           return wanted.field.part == Part::Attribute && isa<llvm::ConstantInt, llvm::ConstantFP>(given);
         });
}

Attr elementTypes(Importer& importer, const llvm::CallBase& call) {
  SmallVector<Attr, 8> dictionaries;
  bool hasAny = false;
  for (unsigned i = 0; i < call.arg_size(); ++i) {
    SmallVector<NamedAttr, 1> entries;
    if (const llvm::Type* element = call.getParamElementType(i))
      entries.push_back({importer.string("elementtype"), importer.type(element)});
    hasAny |= !entries.empty();
    dictionaries.push_back(dictionaryAttr(importer.context, entries));
  }
  return hasAny ? arrayAttr(importer.context, dictionaries) : Attr();
}

/// The symbol that the op names; null if it takes an address.
const llvm::GlobalValue* directCallee(Importer& importer, const llvm::CallBase& call) {
  const auto* callee = dyn_cast<llvm::GlobalValue>(call.getCalledOperand());
  if (const auto* alias = dyn_cast_if_present<llvm::GlobalAlias>(callee))
    callee = importer.options.forCompiling && !alias->isInterposable() ? dyn_cast<llvm::Function>(alias->getAliasee())
                                                                       : nullptr;
  return callee && isa<llvm::Function, llvm::GlobalIFunc>(callee) ? callee : nullptr;
}

} // namespace

const IntrinsicVariant* importedVariant(std::string_view name) {
  for (const IntrinsicVariant* variant : variantsNamed(name))
    if (variant->conditions.empty() && isImported(*variant)) return variant;
  return nullptr;
}

bool hasIntrinsicOp(Importer& importer, const llvm::Function& function) {
  return intrinsicOp(importer, function) != nullptr;
}

void BodyImporter::addBundles(const llvm::CallBase& call, OpState& state) {
  const auto before = static_cast<uint32_t>(state.operands.size());
  if (call.hasOperandBundles()) {
    SmallVector<int32_t, 4> sizes;
    SmallVector<Attr, 4> tags;
    for (unsigned i = 0; i < call.getNumOperandBundles(); ++i) {
      const llvm::OperandBundleUse bundle = call.getOperandBundleAt(i);
      addOperands(state, bundle.Inputs);
      sizes.push_back(static_cast<int32_t>(bundle.Inputs.size()));
      tags.push_back(importer.string(bundle.getTagName()));
    }
    state.attrs.set(importer.string("op_bundle_sizes"), denseArrayAttr(context, sizes));
    state.attrs.set(importer.string("op_bundle_tags"), arrayAttr(context, tags));
  }
  state.groupSizes = {before, static_cast<uint32_t>(state.operands.size()) - before};
}

void BodyImporter::describeAssembly(const llvm::CallBase& call, OpState& state) {
  const auto& assembly = *cast<llvm::InlineAsm>(call.getCalledOperand());
  if (isa<llvm::InvokeInst>(call) || assembly.canThrow() || call.hasOperandBundles())
    fail(importer.here, "cannot import inline assembly that unwinds or has operand bundles");
  addOperands(state, {call.arg_begin(), call.arg_end()});
  using Field = ll::InlineAsmOp::Field; // An llvm.callbr has the same fields.
  const auto* plain = dyn_cast<llvm::CallInst>(&call);
  start(state, plain ? ll::InlineAsm : ll::CallBr);
  state.attrs.set(Field::asmString, importer.string(assembly.getAsmString()));
  state.attrs.set(Field::constraints, importer.string(assembly.getConstraintString()));
  state.attrs.setNumber(Field::hasSideEffects, assembly.hasSideEffects() ? 1 : 0);
  state.attrs.setNumber(Field::isAlignStack, assembly.isAlignStack() ? 1 : 0);
  state.attrs.setNumber(Field::asmDialect, assembly.getDialect());
  state.attrs.set(Field::operandAttrs, elementTypes(importer, call));
  if (plain) {
    state.attrs.setNumber(Field::tailCallKind, plain->getTailCallKind());
    if (call.getType()->isVoidTy() && !importer.options.forCompiling)
      state.resultTypes.push_back(ll::voidType(context));
  } else {
    state.groupSizes = {call.arg_size()};
    addSuccessors(call, state);
  }
}

void BodyImporter::describeNamedIntrinsic(const llvm::CallBase& call, OpState& state) {
  start(state, ll::CallIntrinsic);
  state.attrs.set(ll::CallIntrinsicOp::Field::intrin, importer.string(call.getCalledOperand()->getName()));
  SmallVector<Attr, 2> metadataArguments;
  for (const llvm::Use& argument : call.args()) {
    const llvm::Metadata* metadata = metadataIn(argument);
    if (!metadata) {
      state.operands.push_back(value(argument));
      continue;
    }
    const Attr plain = importer.plainMetadata(metadata);
    if (!plain) fail(importer.here, "cannot import the metadata in argument {}", argument.getOperandNo() + 1);
    metadataArguments.push_back(arrayAttr(context, {integerAttr(context, types::i32, argument.getOperandNo()), plain}));
  }
  if (!metadataArguments.empty())
    importer.setExtension(state.attrs, extensions::metadataArguments, arrayAttr(context, metadataArguments));
  addBundles(call, state);
}

bool BodyImporter::describeIntrinsicOp(const llvm::CallBase& call, const IntrinsicVariant& variant, OpState& state) {
  start(state, variant.opcode);
  const OpDef& def = opDef(variant.opcode);
  if (call.getType()->isVoidTy() && !def.results.empty()) state.resultTypes.push_back(ll::voidType(context));
  if (!variant.arguments.empty()) {
    state.operands.resize(llvm::count_if(variant.arguments, [](auto& one) { return one.field.part == Part::Operand; }));
    for (const auto [wanted, given] : llvm::zip(variant.arguments, call.args()))
      if (wanted.field.part == Part::Operand)
        state.operands[wanted.field.index] = value(given);
      else
        state.attrs.set(wanted.field.index, importer.constantAttr(*cast<llvm::Constant>(given)));
    if (call.hasOperandBundles()) addBundles(call, state);
  } else if (const auto* constrained = dyn_cast<llvm::ConstrainedFPIntrinsic>(&call)) {
    state.operands.push_back(value(call.getArgOperand(0)));
    state.attrs.setNumber(def.field(Common::ExceptionBehavior),
                          constrained->getExceptionBehavior().value_or(llvm::fp::ebStrict));
    if (const std::optional<llvm::RoundingMode> rounding = constrained->getRoundingMode())
      state.attrs.setNumber(def.field(Common::RoundingMode), static_cast<uint64_t>(*rounding));
  } else if (variant.opcode == ll::IntrNoAliasScopeDecl) {
    const Attr list = importer.plainMetadata(metadataIn(call.getArgOperand(0)));
    if (!list.is(kind::Array) || list.children().size() != 1 || !importer.isMentioned(list.child(0))) {
      importer.warnIfAsked("dropped the declaration of an alias scope that nothing is in");
      return false;
    }
    state.attrs.set(ll::IntrNoAliasScopeDeclOp::Field::scope, importer.aliasScope(list.child(0)));
  } else if (const int alignment = def.field("alignment"); alignment >= 0) {
    addOperands(state, {call.arg_begin(), call.arg_end()});
    state.attrs.setNumber(alignment, call.getParamAlign(def.results.empty() ? 1 : 0).valueOrOne().value());
  }
  return true;
}

bool BodyImporter::describeCall(const llvm::CallBase& call, OpState& state) {
  const llvm::Function* function = call.getCalledFunction();
  const auto* plain = dyn_cast<llvm::CallInst>(&call);
  if (call.isInlineAsm()) {
    describeAssembly(call, state);
  } else if (isa<llvm::CallBrInst>(call)) {
    fail(importer.here, "cannot import a callbr of anything but inline assembly");
  } else if (plain && function && function->isIntrinsic()) {
    const IntrinsicVariant* variant = intrinsicOp(importer, *function);
    if (!variant || importer.options.preferUnregisteredIntrinsics || !fitsRow(importer, call, *variant))
      describeNamedIntrinsic(call, state);
    else if (!describeIntrinsicOp(call, *variant, state))
      return false;
  } else {
    describeFunctionCall(call, state);
  }
  if (!call.getAttributes().isEmpty()) importer.addCallAttrs(call, state);
  return true;
}

void BodyImporter::describeFunctionCall(const llvm::CallBase& call, OpState& state) {
  using Field = ll::CallOp::Field;
  using InvokeField = ll::InvokeOp::Field;
  static_assert(unsigned(Field::callee) == InvokeField::callee && unsigned(Field::cConv) == InvokeField::cConv &&
                unsigned(Field::varCalleeType) == InvokeField::varCalleeType);
  const auto* plain = dyn_cast<llvm::CallInst>(&call);
  start(state, plain ? ll::Call : ll::Invoke);
  const llvm::GlobalValue* callee = directCallee(importer, call);
  if (!callee) state.operands.push_back(value(call.getCalledOperand()));
  addOperands(state, {call.arg_begin(), call.arg_end()});
  if (callee && callee->getValueType() == call.getFunctionType()) {
    state.attrs.set(Field::callee, importer.symbolRef(*callee));
  } else if (callee) {
    importer.warnOfHint(format("the call's type {} is not its callee's, {}", importer.type(call.getFunctionType()),
                               importer.type(callee->getValueType())));
    const OpRef address = Builder(body, current, importer.here)
                              .add(ll::AddressOf, importer.type(callee->getType()), {}, {importer.symbolRef(*callee)});
    state.operands.insert(state.operands.begin(), address.result());
  }
  if (call.getFunctionType()->isVarArg()) state.attrs.set(Field::varCalleeType, importer.type(call.getFunctionType()));
  state.attrs.setNumber(Field::cConv, importer.callingConvention(call.getCallingConv()));
  addBundles(call, state);
  if (plain)
    state.attrs.setNumber(Field::tailCallKind, plain->getTailCallKind());
  else
    addSuccessors(call, state);
}

} // namespace skerry::importing
