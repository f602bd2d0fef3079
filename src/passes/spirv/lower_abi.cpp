// spirv-lower-abi-attrs: turns the attributes of entry points and their arguments into variables, entry points and
// execution modes.
#include "dialects/spirv/availability.h"
#include "ir/node_draft.h"
#include "ir/symbol_table.h"
#include "passes/common/edit.h"
#include "passes/mlir/op_facts.h"
#include "passes/spirv/edit.h"
#include "passes/spirv/layout.h"
#include "passes/spirv/passes.h"

namespace skerry::spirv {
namespace {

constexpr std::string_view entryPointAbi = "spirv.entry_point_abi", variableAbi = "spirv.interface_var_abi";

class AbiLowering {
public:
  AbiLowering(OpRef module, TargetEnvAttr target)
      : module(module), context(module.context()), target(target), features(target), symbols(module),
        builder(*module.region().body, module.region().entry()) {}

  void run() {
    SmallVector<OpRef, 4> entries;
    for (const Op id : builder.body.takeOps(builder.block)) {
      const OpRef op = builder.body[id];
      builder.location = op.location();
      if (op.is(ARMGraph) && ARMGraphOp(op).entryPoint()) lowerGraph(op);
      if (op.is(Func) && op.attr(entryPointAbi)) {
        if (modelOf(op) != ExecutionModel::Kernel) bindArguments(op);
        entries.push_back(op);
      }
      builder.keep(id);
    }
    for (const OpRef function : entries) declareEntryPoint(function);
  }

private:
  ExecutionModel modelOf(OpRef function) const {
    for (const Attr capability : VceAttr(target.vce()).capabilities().children()) {
      if (Capability(capability.value()) == Capability::Kernel) return ExecutionModel::Kernel;
      if (Capability(capability.value()) == Capability::Shader) return ExecutionModel::GLCompute;
    }
    if (features.has(Capability::Shader)) return ExecutionModel::GLCompute;
    if (!features.has(Capability::Kernel))
      fail(function, "is an entry point, but the target has neither Shader nor Kernel");
    return ExecutionModel::Kernel;
  }

  /// `role` is "arg" or "res", and `dictionaries` the function's attributes of those.
  static InterfaceVarAbiAttr abiOf(OpRef function, Attr dictionaries, std::string_view role, size_t index) {
    const Attr abi = dictionaries ? lookup(dictionaries.child(index), variableAbi) : Attr();
    if (!abi)
      fail(function, "needs the attribute '{}' on {} {}", variableAbi, role == "arg" ? "argument" : "result", index);
    return InterfaceVarAbiAttr(abi);
  }

  Attr declareVariable(OpRef function, std::string_view role, size_t index, InterfaceVarAbiAttr abi, Type pointer) {
    using Field = GlobalVariableOp::Field;
    const Attr name = symbols.freshName(format("{}_{}_{}", symbolName(function).bytes(), role, index));
    AttrDraft draft(context, GlobalVariable);
    draft.set(Field::type, pointer);
    draft.set(Field::symName, name);
    draft.setNumber(Field::descriptorSet, abi.descriptorSet());
    draft.setNumber(Field::binding, abi.binding());
    symbols.add(builder.add(GlobalVariable, {}, {}, draft.finish()));
    return symbolRefAttr(context, name);
  }

  void bindArguments(OpRef function) {
    if (function.region().empty()) fail(function, "is an entry point, but has no body");
    Body& body = *function.region().body;
    const Block entry = function.region().entry();
    IdMap<Value, bool> isUsed(body.nodeCount());
    markUses(function, isUsed);
    buildAtStart(body, entry, function.location(), [&](Builder& inner) {
      for (const auto [index, argument] : llvm::enumerate(body.arguments(entry)))
        body.replace(argument, bindArgument(inner, function, index, body.type(argument), isUsed[argument]));
    });
    body.eraseArguments(entry, [](Value) { return true; });
    body.settle();
    function.setAttr(Common::FunctionType,
                     functionType(context, {}, functionResults(function.attr(Common::FunctionType).asType())));
    function.setAttr(Common::ArgAttrs, {});
  }

  static void markUses(OpRef function, IdMap<Value, bool>& isUsed) {
    mlir::forEachOpInScope(function, [&](OpRef op) {
      for (const Value operand : op.operands()) isUsed[operand] = true;
    });
  }

  Value bindArgument(Builder& inner, OpRef function, size_t index, Type type, bool isUsed) {
    const InterfaceVarAbiAttr abi = abiOf(function, function.attr(Common::ArgAttrs), "arg", index);
    if (!isPointer(type) && !abi.hasStorageClass())
      fail(function, "needs argument {} to be a pointer, or a scalar with a storage class", index);
    const Type given = isPointer(type) ? type : pointerType(context, structType(context, {{type}}), abi.storageClass());
    const Type pointer = withLayout(function, given);
    const Value address =
        emitWith(inner, AddressOf, pointer, {}, declareVariable(function, "arg", index, abi, pointer));
    if (!isPointer(type))
      return inner.emit(Load, type, {accessChain(inner, address, {constantOfLanes(inner, types::i32, {0})})});
    if (pointer == type || !isUsed) return address;
    warn(
        context, function.location(),
        format("the type of argument {} has no offsets, so it is reached by a cast that Vulkan does not allow", index));
    return inner.emit(Bitcast, type, {address});
  }

  void lowerGraph(OpRef graph) {
    const Type signature = graph.attr(Common::FunctionType).asType();
    SmallVector<Attr, 8> interface;
    const auto bind = [&](unsigned field, std::string_view role, ArrayRef<Type> types) {
      SmallVector<Attr, 8> remaining;
      for (const auto [index, type] : llvm::enumerate(types)) {
        const InterfaceVarAbiAttr abi = abiOf(graph, graph.attr(field), role, index);
        const Type pointer = pointerType(context, type, StorageClass::UniformConstant);
        interface.push_back(declareVariable(graph, role, index, abi, pointer));
        const Attr rest = withEntry(context, graph.attr(field).child(index), variableAbi, {});
        remaining.push_back(rest ? rest : dictionaryAttr(context, {}));
      }
      const bool hasAny = llvm::any_of(remaining, [](Attr each) { return !entries(each).empty(); });
      graph.setAttr(field, hasAny ? arrayAttr(context, remaining) : Attr());
    };
    bind(ARMGraphOp::Field::argAttrs, "arg", functionInputs(signature));
    bind(ARMGraphOp::Field::resAttrs, "res", functionResults(signature));
    AttrDraft draft(context, ARMGraphEntryPoint);
    draft.set(ARMGraphEntryPointOp::Field::fn, symbolRefAttr(context, symbolName(graph)));
    draft.set(ARMGraphEntryPointOp::Field::interface, arrayAttr(context, interface));
    builder.add(ARMGraphEntryPoint, {}, {}, draft.finish());
  }

  void declareEntryPoint(OpRef function) {
    builder.location = function.location();
    AttrDraft draft(context, EntryPoint);
    draft.setNumber(EntryPointOp::Field::executionModel, static_cast<uint64_t>(modelOf(function)));
    draft.set(EntryPointOp::Field::fn, symbolRefAttr(context, symbolName(function)));
    draft.set(EntryPointOp::Field::interface, interfaceOf(function, symbols, features.version));
    builder.add(EntryPoint, {}, {}, draft.finish());

    // By the attribute's parameters. One that the target cannot state stays in the attribute.
    constexpr ExecutionMode modes[] = {ExecutionMode::LocalSize, ExecutionMode::SubgroupSize,
                                       ExecutionMode::SignedZeroInfNanPreserve};
    const Attr abi = function.attr(entryPointAbi);
    NodeDraft rest(context, abi);
    for (const auto [field, mode] : llvm::enumerate(modes)) {
      const Attr value = abi.child(field);
      if (!value || !features.hasCapabilityFor(*findEnumerant(mode)->availability)) continue;
      declareMode(function, mode,
                  value.is(kind::Integer) ? arrayAttr(context, {value}) : indexList(context, value.bytesAs<int32_t>()));
      rest.set(field, {});
    }
    const Attr left = rest.finish();
    function.setAttr(entryPointAbi,
                     llvm::any_of(left.children(), [](Attr each) { return bool(each); }) ? left : Attr());
  }

  void declareMode(OpRef function, ExecutionMode mode, Attr values) {
    using Field = DeclareExecutionModeOp::Field;
    AttrDraft draft(context, DeclareExecutionMode);
    draft.set(Field::fn, symbolRefAttr(context, symbolName(function)));
    draft.setNumber(Field::executionMode, static_cast<uint64_t>(mode));
    draft.set(Field::values, values);
    builder.add(DeclareExecutionMode, {}, {}, draft.finish());
  }

  OpRef module;
  Context& context;
  TargetEnvAttr target;
  Features features;
  Symbols symbols;
  Builder builder;
};

} // namespace

void lowerAbiAttributes(OpRef module) { AbiLowering(module, requireTargetEnv(module)).run(); }

} // namespace skerry::spirv
