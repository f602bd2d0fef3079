// Modules, and the declarations of their functions and variables.
#include "dialects/builtin/ops.ops.h"
#include "dialects/llvm/symbols.h"
#include "ir/walk.h"
#include "passes/opencl.h"
#include "passes/spirv_to_llvm/converter.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace skerry::spirv {
namespace to_llvm {
namespace {

bool isSpirv(OpRef op) { return dialectOf(op.opcode()) == Dialect::spirv && !op.is(SpirvModule); }

/// Whether it is a function of another dialect, such as a func.func, with ops of this one.
bool isMixedFunction(OpRef op) {
  bool isMixed = false;
  if (op.has(FunctionLike) && op.has(Isolated) && op.regionCount() == 1 && !isSpirv(op))
    forEachOp(op.region(), [&](OpRef inner) { isMixed |= isSpirv(inner); });
  return isMixed;
}

TypeRules typeRulesOf(OpRef container, const LlvmOptions& options) {
  const auto module = container.as<SpirvModuleOp>();
  if (!module) return {.isFragment = true};
  const AddressingModel addressing = module.addressingModel();
  const bool isKernel = addressing == AddressingModel::Physical32 || addressing == AddressingModel::Physical64;
  TypeRules rules = {.isKernel = isKernel,
                     .isFragment = !isKernel,
                     .widensPointers = options.asKernels && addressing == AddressingModel::Physical32};
  forEachOp(module.region(), [&](OpRef op) {
    rules.isFragment &= !op.is(EntryPoint);
    const Type pointer = op.is(GlobalVariable) ? GlobalVariableOp(op).type() : Type();
    if (!pointer || storageClassOf(pointer) != StorageClass::Workgroup) return;
    const Type held = pointeeOf(pointer) ? pointeeOf(pointer) : op.attr("data_type").asType();
    rules.hasExplicitWorkgroups |= held && decorationIn(decorationsOf(held), Decoration::Block);
  });
  return rules;
}

/// Leaves the module empty.
SmallVector<OpRef, 0> takeContents(OpRef module) {
  Body& body = *module.region().body;
  return llvm::map_to_vector<0>(body.takeOps(module.region().entry()), [&](Op id) { return body[id]; });
}

LinkageAttributesAttr linkageOf(OpRef op) { return op.attr("linkage_attributes").as<LinkageAttributesAttr>(); }
bool isImported(OpRef op) { return linkageOf(op) && linkageOf(op).linkageType() == LinkageType::Import; }
std::string linkedName(OpRef op) {
  return std::string((linkageOf(op) ? linkageOf(op).linkageName() : symbolName(op)).bytes());
}

bool isByValue(OpRef function, unsigned index) {
  const Attr given = ll::argumentAttr(function, index, "spirv.func_param_attr");
  const auto isIt = [](Attr one) { return one.is(kind::String) && one.bytes() == "ByVal"; };
  return given.is(kind::Array) ? llvm::any_of(given.children(), isIt) : isIt(given);
}

void applyControl(ll::FuncOp function, FunctionControl control, bool isFragment) {
  const auto has = [&](FunctionControl flag) {
    return (static_cast<unsigned>(control) & static_cast<unsigned>(flag)) != 0;
  };
  function.setNoInline(has(FunctionControl::DontInline));
  function.setAlwaysInline(has(FunctionControl::Inline) && !has(FunctionControl::DontInline));
  // MLIR says these in words that LLVM no longer takes, so a whole module does without.
  if (isFragment && (has(FunctionControl::Pure) || has(FunctionControl::Const))) {
    const Attr effect = stringAttr(function.context(), has(FunctionControl::Const) ? "readnone" : "readonly");
    function.setPassthrough(arrayAttr(function.context(), effect));
  }
}

} // namespace

void addReturn(Builder& builder, Term value) {
  builder.add(ll::Return, {}, value.value ? ArrayRef(value.value) : ArrayRef<Value>());
}

ModuleConverter::ModuleConverter(OpRef module, const LlvmOptions& options)
    : context(module.context()), module(module), options(options), sources(module),
      types(context, options, typeRulesOf(module, options), [this](Attr symbol) { return numberOf(symbol); }),
      contents(takeContents(module)), calls(module) {
  for (const auto table :
       {arithmeticRules, compositeRules, cooperativeMatrixRules, libraryRules, memoryRules, groupRules, callRules})
    for (const Rule& rule : table()) rules[static_cast<unsigned>(rule.opcode)] = &rule;
}

OpRef ModuleConverter::find(Attr symbol) const {
  const OpRef found = symbol.is(kind::SymbolRef) ? sources.find(leafName(symbol)) : OpRef();
  if (!found || !isSpirv(found)) fail(types.user, "{} is no symbol of the spirv dialect in this module", symbol);
  return found;
}

ll::FuncOp ModuleConverter::addFunction(std::string_view name, Type signature, bool hasBody, Location location) {
  Builder builder(*module.region().body, module.region().entry(), location);
  OpState state = builder.state(ll::Func);
  state.attrs.set(ll::FuncOp::Field::symName, calls.symbols.freshName(name));
  state.attrs.set(ll::FuncOp::Field::functionType, signature);
  if (const RegionRef region = addRegion(state, builder.body); hasBody) {
    const Block entry = region.body->addBlock(region.id);
    for (const Type type : ll::parameterTypes(signature)) region.body->addArgument(entry, type, location);
  }
  const ll::FuncOp function(builder.add(state));
  calls.symbols.add(function);
  return function;
}

ll::GlobalOp ModuleConverter::addGlobal(std::string_view name, Type type, ll::Linkage linkage, Location location) {
  return ll::addGlobal(module, calls.symbols, calls.symbols.freshName(name), type, linkage, 0, location);
}

OpRef ModuleConverter::counterpart(OpRef source) {
  if (const OpRef known = counterparts.lookup(source.id())) return known;
  const Location user = std::exchange(types.user, source.location());
  if (!source.is(Func) && !source.is(GlobalVariable)) fail(source, "is used as a function or a variable");
  const OpRef made = source.is(Func) ? declareFunction(FuncOp(source)) : declareVariable(GlobalVariableOp(source));
  types.user = user;
  pending.push_back(source);
  return counterparts[source.id()] = made;
}

OpRef ModuleConverter::declareFunction(FuncOp source) {
  const bool hasBody = !source.region().empty();
  const ArrayRef<Type> inputs = functionInputs(source.functionType()), results = functionResults(source.functionType());
  SmallVector<Type, 8> parameters;
  SmallVector<Attr, 8> attributes(inputs.size() + (hasBody && slots.count != 0), dictionaryAttr(context, {}));
  bool hasAttributes = false;
  for (const auto [i, type] : llvm::enumerate(inputs)) {
    parameters.push_back(types.convert(type));
    if (!type.is(TypePointer) || !isByValue(source, static_cast<unsigned>(i))) continue;
    attributes[i] = withEntry(context, {}, "llvm.byval", types.storageFor(types.storedAt(type, pointeeOf(type))));
    hasAttributes = true;
  }
  if (attributes.size() > inputs.size()) parameters.push_back(ll::pointerType(context));
  const Type signature =
      ll::functionType(context, results.empty() ? ll::voidType(context) : types.convert(results[0]), parameters);

  std::string name = linkedName(source);
  if (!hasBody && calls.symbols.find(name)) return ll::lookupOrDeclare(module, calls.symbols, name, signature);
  // It must not be taken for an intrinsic, nor for a built-in function.
  if (hasBody && (name.starts_with("llvm.") || (options.asKernels && (name.starts_with("_Z") || name == "printf"))))
    name = "spirv_" + name;
  const ll::FuncOp function = addFunction(name, signature, hasBody, source.location());
  if (hasAttributes) function.setArgAttrs(arrayAttr(context, attributes));
  applyControl(function, source.functionControl(), types.rules.isFragment);
  if (options.asKernels) function.setConvergent(true);
  if (options.asKernels && hasBody) function.setLinkage(ll::Linkage::internal);
  return function;
}

Stored ModuleConverter::storedIn(OpRef variable) const {
  const Type pointer = GlobalVariableOp(variable).type();
  const Attr held = pointeeOf(pointer) ? pointeeOf(pointer) : variable.attr("data_type");
  return types.storedAt(pointer, held.isType() ? held.asType() : types::i8);
}

std::optional<uint64_t> ModuleConverter::buffersIn(OpRef variable) {
  const StorageClass storage = storageClassOf(GlobalVariableOp(variable).type());
  const Type held = storedIn(variable).type;
  if (storage != StorageClass::StorageBuffer && storage != StorageClass::Uniform) return std::nullopt;
  if (!held.is(TypeArray) && !held.is(TypeRuntimeArray)) return std::nullopt;
  const Attr decorations = decorationsOf(elementType(held));
  const bool isBlock =
      decorationIn(decorations, Decoration::Block) || decorationIn(decorations, Decoration::BufferBlock);
  return isBlock ? std::optional(types.countOf(held)) : std::nullopt;
}

std::string ModuleConverter::nameOfVariable(GlobalVariableOp source) const {
  if (!source.hasBinding() || !source.hasDescriptorSet()) return linkedName(source);
  const Attr owner = module.is(SpirvModule) ? symbolName(module) : Attr();
  return format("{}{}{}_descriptor_set{}_binding{}", owner ? owner.bytes() : "", owner ? "_" : "", linkedName(source),
                source.descriptorSet(), source.binding());
}

OpRef ModuleConverter::declareVariable(GlobalVariableOp source) {
  const StorageClass storage = storageClassOf(source.type());
  const Stored stored = storedIn(source);
  const std::optional<uint64_t> buffers = buffersIn(source);
  const Type type = buffers ? ll::arrayType(context, *buffers, pointerType(storage)) : types.storageFor(stored);
  const bool isSharedBlock =
      storage == StorageClass::Workgroup && decorationIn(decorationsOf(stored.type), Decoration::Block);
  if (const ll::GlobalOp first(sharedBlocks); isSharedBlock && first) {
    if (types.layout.size(type) > types.layout.size(first.globalType())) first.setGlobalType(type);
    return first;
  }

  const bool isOwn = storage == StorageClass::Workgroup || storage == StorageClass::CrossWorkgroup ||
                     storage == StorageClass::Function || source.initializer();
  const bool isExternal = isImported(source) || source.builtIn() || (linkageOf(source) && !options.asKernels);
  const ll::Linkage linkage = isExternal                         ? ll::Linkage::external
                              : storage == StorageClass::Private ? ll::Linkage::private_
                              : isOwn                            ? ll::Linkage::internal
                                                                 : ll::Linkage::external;
  const ll::GlobalOp global = addGlobal(nameOfVariable(source), type, linkage, source.location());
  global.setAddrSpace(types.spaceOf(storage));
  global.setConstant(storage == StorageClass::Input || storage == StorageClass::UniformConstant);
  if (const Attr location = source.attr("location")) global.setAttr("location", location);
  const Attr alignment = source.attr("alignment");
  if (alignment.is(kind::Integer) && llvm::isPowerOf2_64(alignment.value())) global.setAlignment(alignment.value());
  if (isSharedBlock || !types.isNatural(stored)) global.setAlignment(std::max<uint64_t>(global.alignment(), 32));
  if (isSharedBlock) sharedBlocks = global;
  return global;
}

void ModuleConverter::initialise(GlobalVariableOp source, ll::GlobalOp global) {
  const StorageClass storage = storageClassOf(source.type());
  // A kernel clears its shared memory itself.
  if (storage == StorageClass::Workgroup && (options.asKernels || global == sharedBlocks)) return;
  if (!source.initializer() && (storage != StorageClass::CrossWorkgroup || isImported(source) || source.builtIn()))
    return;
  const RegionRef region = global.region();
  Builder builder(*region.body, region.body->addBlock(region.id), source.location());
  if (!source.initializer()) return addReturn(builder, {builder, builder.emit(ll::Zero, global.globalType())});
  const Stored stored = storedIn(source);
  if (!types.isNatural(stored))
    fail(source, "has both an initial value and a layout of its own, which is not supported");
  addReturn(builder, BodyConverter(*this, source.body(), builder).constant(source.initializer(), stored.type));
}

/// As MLIR does: a constant, at the module's start, of the mode's number and its parameters.
void ModuleConverter::recordMode(OpRef mode) {
  const ArrayRef<Attr> values = mode.attr("values").children();
  if (llvm::any_of(values, [](Attr value) { return value.isType(); })) return; // FPFastMathDefault only permits.
  const auto number = static_cast<int64_t>(mode.number(mode.def().field("execution_mode")));
  SmallVector<Type, 2> fields = {types::i32};
  if (!values.empty()) fields.push_back(ll::arrayType(context, values.size(), types::i32));
  const Attr owner = symbolName(module);
  const std::string name = format("__spv_{}{}_{}_execution_mode_info_{}", owner ? "_" : "", owner ? owner.bytes() : "",
                                  leafName(mode.attr("fn")).bytes(), number);
  const ll::GlobalOp global = addGlobal(name, ll::structType(context, fields), ll::Linkage::external, mode.location());
  global.setConstant(true);
  const RegionRef region = global.region();
  Builder builder(*region.body, region.body->addBlock(region.id), mode.location());
  Value record = builder.emit(ll::Poison, global.globalType());
  record = ll::insertValue(builder, record, ll::integerConstant(builder, types::i32, number), {0});
  for (const auto [i, value] : llvm::enumerate(values)) {
    const Value parameter = ll::integerConstant(builder, types::i32, static_cast<int64_t>(numberOf(value)));
    record = ll::insertValue(builder, record, parameter, {1, static_cast<int64_t>(i)});
  }
  addReturn(builder, {builder, record});
}

void ModuleConverter::convertForeignFunction(OpRef source) {
  Builder outer(source.body(), module.region().entry(), source.location());
  OpState state = outer.state(source.opcode());
  state.attrs = AttrDraft(context, source.opcode(), source.attrs());
  const RegionRef region = addRegion(state, outer.body);
  Builder builder(*region.body, region.body->addBlock(region.id), source.location());
  Body& original = *source.region().body;
  for (const Value argument : original.arguments(source.region().entry()))
    builder.body.addArgument(builder.block, original.type(argument), original.node(argument).location);
  outer.add(state);
  BodyConverter(*this, original, builder).convertFunction(source);
}

/// So that the result needs no library for what the llvm dialect can say.
void ModuleConverter::expandBuiltIns() {
  if (calledBuiltIns.empty()) return;
  expandOpenClCalls(module, [](ll::OpenClName called, OpRef) {
    return called.name.contains("group") || called.name.starts_with("get_");
  });
  DenseSet<Attr> called;
  walk(module, [&](OpRef op) {
    if (const Attr callee = op.is(ll::Call) ? op.attr(Common::Callee) : Attr()) called.insert(leafName(callee));
  });
  for (const Attr name : calledBuiltIns)
    if (!called.contains(name)) module.region().body->erase(calls.symbols.find(name).id());
}

void ModuleConverter::run() {
  Body& body = *module.region().body;
  foldConstants();
  for (const OpRef op : llvm::reverse(contents)) {
    types.user = op.location();
    if (!options.asKernels && (op.is(DeclareExecutionMode) || op.is(ExecutionModeId))) recordMode(op);
  }
  if (options.asKernels) addKernels(*this);
  for (const OpRef op : contents)
    if (!isSpirv(op) && symbolName(op)) calls.symbols.add(op);
  for (const OpRef op : contents) {
    if (isMixedFunction(op))
      convertForeignFunction(op);
    else if (!isSpirv(op))
      body.append(module.region().entry(), op.id());
    else if (op.is(ARMGraph) || (op.resultCount() != 0 && !module.is(SpirvModule)))
      fail(op, "cannot be converted here");
    else if (!options.asKernels && (op.is(Func) || op.is(GlobalVariable)))
      counterpart(op);
  }
  for (size_t next = 0; next < pending.size(); ++next) {
    const OpRef source = pending[next], made = counterparts.lookup(source.id());
    types.user = source.location();
    if (source.is(GlobalVariable)) {
      initialise(GlobalVariableOp(source), ll::GlobalOp(made));
    } else if (!source.region().empty()) {
      Builder builder(*made.region().body, made.region().entry(), source.location());
      BodyConverter(*this, *source.region().body, builder).convertFunction(source);
    }
  }

  for (const OpRef op : contents)
    if (isSpirv(op) || isMixedFunction(op)) body.erase(op.id());
  if (module.is(SpirvModule)) {
    AttrDraft attrs(context, builtin::Module);
    attrs.set(builtin::ModuleOp::Field::symName, symbolName(module));
    module.node().opcode = builtin::Module;
    module.setAttrs(attrs.finish());
  }
  if (options.asKernels) {
    module.setAttr("llvm.target_triple", stringAttr(context, "spir64-unknown-unknown"));
    module.setAttr("llvm.data_layout", stringAttr(context, spir64Layout));
  } else {
    expandBuiltIns();
  }
  body.settle();
}

} // namespace to_llvm

Type typeOfBytes(Context& context, uint64_t size) {
  const auto unit = static_cast<unsigned>(llvm::MinAlign(size, 4));
  return ll::arrayType(context, size / unit, integerType(context, 8 * unit));
}

void convertToLlvm(OpRef root, const LlvmOptions& options) {
  bool hasSpirv = root.is(SpirvModule);
  for (unsigned i = 0; i < root.regionCount() && !root.is(SpirvModule); ++i)
    forEachOp(root.region(i), [&](OpRef op) {
      if (!to_llvm::isSpirv(op) && !to_llvm::isMixedFunction(op)) return convertToLlvm(op, options);
      if (!root.has(SymbolTable)) fail(op, "can be converted only directly in a function of a module");
      hasSpirv = true;
    });
  if (hasSpirv) to_llvm::ModuleConverter(root, options).run();
}

} // namespace skerry::spirv
