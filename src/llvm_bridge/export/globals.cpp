// Functions, variables, aliases and ifuncs as symbols, with their initialisers; constructors; embedded GPU binaries.
#include "dialects/gpu/ops.ops.h"
#include "dialects/llvm/symbols.h"
#include "ir/walk.h"
#include "llvm_bridge/export/function.h"
#include "llvm_bridge/mappings.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace skerry {
namespace {

constexpr std::string_view constructors = "llvm.global_ctors", destructors = "llvm.global_dtors";
constexpr llvm::GlobalValue::LinkageTypes external = llvm::GlobalValue::ExternalLinkage;
constexpr llvm::GlobalValue::LinkageTypes internal = llvm::GlobalValue::InternalLinkage;

template <class View>
llvm::GlobalValue* withLinkage(View op, llvm::GlobalValue* value) {
  value->setLinkage(*mappings::toLlvm(mappings::linkages, op.linkage()));
  // No other module sees a local symbol, and LLVM refuses a visibility for one.
  if (!value->hasLocalLinkage()) value->setVisibility(static_cast<llvm::GlobalValue::VisibilityTypes>(op.visibility()));
  value->setUnnamedAddr(static_cast<llvm::GlobalValue::UnnamedAddr>(op.unnamedAddr()));
  if (op.dsoLocal()) value->setDSOLocal(true);
  return value;
}

/// The compile unit that lists a global variable of this scope; null if there is none.
llvm::MDNode* unitOf(llvm::Metadata* scope) {
  while (auto* inner = llvm::dyn_cast_or_null<llvm::DIScope>(scope)) {
    if (llvm::isa<llvm::DICompileUnit>(inner)) return inner;
    if (const auto* subprogram = llvm::dyn_cast<llvm::DISubprogram>(inner)) return subprogram->getUnit();
    if (llvm::isa<llvm::DIType>(inner)) break;
    scope = inner->getScope();
  }
  return nullptr;
}

gpu::ObjectAttr selectedObject(gpu::BinaryOp op) {
  const ArrayRef<Attr> objects = op.objects().children();
  const Attr wanted = gpu::SelectObjectAttr(op.offloadingHandler()).target();
  if (!wanted) return gpu::ObjectAttr(objects.front());
  if (wanted.is(kind::Integer) && wanted.value() < objects.size()) return gpu::ObjectAttr(objects[wanted.value()]);
  for (const Attr object : llvm::reverse(objects))
    if (gpu::ObjectAttr(object).target() == wanted) return gpu::ObjectAttr(object);
  fail(op, "has no object for {}", wanted);
}

} // namespace

llvm::GlobalValue* ModuleExporter::global(Attr symbolRef) const {
  llvm::GlobalValue* found = symbols.lookup(leafName(symbolRef)).value;
  if (!found) fail(where, "{} is no function or global of this module", symbolRef);
  return found;
}

void ModuleExporter::declareComdats(OpRef op) {
  forEachOp(op.region(), [&](OpRef each) {
    const auto selector = each.as<ll::ComdatSelectorOp>();
    if (!selector) return;
    const std::string_view name = selector.symName().bytes();
    if (target.getComdatSymbolTable().contains(name)) fail(selector, "has the name of a selector of another comdat");
    target.getOrInsertComdat(name)->setSelectionKind(static_cast<llvm::Comdat::SelectionKind>(selector.comdat()));
  });
}

void ModuleExporter::setComdat(Attr selector, llvm::GlobalObject& object) {
  if (selector) object.setComdat(target.getOrInsertComdat(leafName(selector).bytes()));
}

void ModuleExporter::declare(OpRef op) {
  llvm::GlobalValue* value = nullptr;
  if (op.is(ll::Func)) {
    value = declareFunction(op);
  } else if (op.is(ll::Global)) {
    value = declareVariable(op);
  } else if (const auto alias = op.as<ll::AliasOp>()) {
    const unsigned space = ll::addressSpace(op.region().body->type(ll::initializerResult(op)));
    value = withLinkage(
        alias, llvm::GlobalAlias::create(type(alias.aliasType()), space, external, alias.symName().bytes(), &target));
    value->setThreadLocal(alias.threadLocal());
  } else if (const auto ifunc = op.as<ll::IFuncOp>()) {
    value = withLinkage(ifunc, llvm::GlobalIFunc::create(type(ifunc.iFuncType()), ifunc.addressSpace(), external,
                                                         ifunc.symName().bytes(), nullptr, &target));
  }
  if (value) symbols[symbolName(op)] = {op, value};
}

llvm::GlobalValue* ModuleExporter::declareFunction(OpRef func) {
  const ll::FuncOp op(func);
  llvm::Function* function = llvm::Function::Create(llvm::cast<llvm::FunctionType>(type(op.functionType())), external,
                                                    op.symName().bytes(), target);
  function->setCallingConv(static_cast<llvm::CallingConv::ID>(op.cConv()));
  function->setAlignment(alignment(op.alignment()));
  if (op.garbageCollector()) function->setGC(std::string(op.garbageCollector().bytes()));
  if (op.section() && !op.region().empty()) function->setSection(op.section().bytes());
  setComdat(op.comdat(), *function);
  exportFunctionAttributes(op, *function);
  exportFunctionMetadata(op, *function);
  return withLinkage(op, function);
}

llvm::GlobalValue* ModuleExporter::declareVariable(OpRef global) {
  const ll::GlobalOp op(global);
  llvm::Type* valueType = type(op.globalType());
  if (!llvm::PointerType::isValidElementType(valueType) || valueType->isFunctionTy() ||
      !llvm::isUInt<24>(op.addrSpace()))
    fail(op, "cannot have this type and address space in LLVM IR");
  auto* variable =
      new llvm::GlobalVariable(target, valueType, op.constant(), external, nullptr, op.symName().bytes(), nullptr,
                               llvm::GlobalValue::NotThreadLocal, op.addrSpace(), op.externallyInitialized());
  variable->setThreadLocal(op.threadLocal());
  variable->setAlignment(alignment(op.alignment()));
  if (op.section()) variable->setSection(op.section().bytes());
  setComdat(op.comdat(), *variable);
  llvm::AttrBuilder attributes(llvmContext);
  addPassthrough(op.targetSpecificAttrs(), attributes);
  variable->setAttributes(llvm::AttributeSet::get(llvmContext, attributes));
  addDebugVariables(op, *variable);
  return withLinkage(op, variable);
}

void ModuleExporter::addDebugVariables(OpRef op, llvm::GlobalVariable& variable) {
  const Attr expressions = ll::GlobalOp(op).dbgExprs();
  for (const Attr each : expressions ? expressions.children() : ArrayRef<Attr>()) {
    auto* expression = llvm::cast<llvm::DIGlobalVariableExpression>(metadata.node(each));
    variable.addDebugInfo(expression);
    if (llvm::MDNode* unit = unitOf(expression->getVariable()->getRawScope()))
      variablesOfUnits[unit].push_back(expression);
  }
}

/// Gives a symbol what may name other symbols, but for a function's body.
void ModuleExporter::initialize(OpRef op, FunctionExporter& functions) {
  const auto declared = [&] { return symbols.lookup(symbolName(op)).value; };
  if (op.discardableAttrs() && op.has(Trait::Symbol) && declared()) exportExtensions(op, *declared());
  if (const auto variable = op.as<ll::GlobalOp>()) {
    llvm::Type* valueType = type(variable.globalType());
    llvm::Constant* initial = nullptr;
    if (variable.value())
      initial = constant(variable.value(), valueType);
    else if (!variable.initializer().empty())
      initial = functions.evaluate(variable.initializer());
    else if (variable.linkage() != ll::Linkage::external)
      initial = llvm::UndefValue::get(valueType);
    if (variable.linkage() != ll::Linkage::extern_weak)
      llvm::cast<llvm::GlobalVariable>(declared())->setInitializer(initial);
  } else if (op.is(ll::Alias)) {
    llvm::cast<llvm::GlobalAlias>(declared())->setAliasee(functions.evaluate(op.region()));
  } else if (const auto ifunc = op.as<ll::IFuncOp>()) {
    llvm::cast<llvm::GlobalIFunc>(declared())->setResolver(global(ifunc.resolver()));
  } else if (const auto function = op.as<ll::FuncOp>(); function && function.personality() && !op.region().empty()) {
    llvm::cast<llvm::Function>(declared())->setPersonalityFn(global(function.personality()));
  } else if (op.is(ll::GlobalCtors) || op.is(ll::GlobalDtors)) {
    exportStructors(op, op.is(ll::GlobalCtors) ? constructors : destructors);
  }
}

// Block addresses

void ModuleExporter::createBlocks(OpRef op, llvm::Function& function) const {
  if (!function.empty()) return;
  for (size_t i = 0; i < op.region().blocks().size(); ++i) llvm::BasicBlock::Create(llvmContext, "", &function);
}

llvm::Constant* ModuleExporter::blockAddress(Attr attr) {
  const ll::BlockAddressRefAttr reference(attr);
  const Symbol symbol = symbols.lookup(leafName(reference.function()));
  if (!symbol.op.is(ll::Func)) fail(where, "{} is no function of this module", reference.function());
  auto* function = llvm::cast<llvm::Function>(symbol.value);
  if (!taggedBlocks.contains({function, reference.tag()})) {
    createBlocks(symbol.op, *function);
    const RegionRef region = symbol.op.region();
    for (const auto [ours, theirs] : llvm::zip(region.blocks(), *function))
      for (const Op op : region.body->ops(ours))
        if (const auto tag = (*region.body)[op].as<ll::BlockTagOp>()) taggedBlocks[{function, tag.tag()}] = &theirs;
  }
  llvm::BasicBlock* block = taggedBlocks.lookup({function, reference.tag()});
  if (!block) fail(where, "{} has no block with this tag", reference.function());
  return llvm::BlockAddress::get(function, block);
}

// Constructors and destructors

/// The list that was added to last comes last in the module.
ModuleExporter::Structors& ModuleExporter::structorsNamed(std::string_view name) {
  if (std::ranges::count(structors, name, &Structors::name) == 0) structors.push_back({name, {}});
  if (structors.back().name != name) std::swap(structors.front(), structors.back());
  return structors.back();
}

void ModuleExporter::addStructor(std::string_view name, uint64_t priority, llvm::Constant* function,
                                 llvm::Constant* data) {
  llvm::PointerType* pointer = llvm::PointerType::get(llvmContext, 0);
  structorsNamed(name).entries.push_back(llvm::ConstantStruct::getAnon(
      {llvm::ConstantInt::get(type(types::i32), priority), function,
       data ? llvm::ConstantExpr::getPointerCast(data, pointer) : llvm::ConstantPointerNull::get(pointer)}));
}

void ModuleExporter::exportStructors(OpRef op, std::string_view name) {
  using Field = ll::GlobalCtorsOp::Field;
  structorsNamed(name);
  for (const auto [function, priority, data] : llvm::zip(
           op.attr(Field::ctors).children(), op.attr(Field::priorities).children(), op.attr(Field::data).children()))
    addStructor(name, priority.value(), global(function), data.is(kind::SymbolRef) ? global(data) : nullptr);
}

/// The object becomes a constant, which a constructor loads and a destructor unloads through MLIR's GPU runtime.
void ModuleExporter::exportBinary(OpRef op) {
  constexpr uint64_t priority = 123;
  const gpu::ObjectAttr object = selectedObject(gpu::BinaryOp(op));
  const bool isAssembly = object.format() == gpu::ObjectFormat::assembly;
  const std::string stem(symbolName(op).bytes());
  llvm::IRBuilder<> builder(llvmContext);
  llvm::PointerType* pointer = builder.getPtrTy();

  llvm::Constant* bytes =
      llvm::ConstantDataArray::getString(llvmContext, object.object().bytes(), /*AddNull=*/isAssembly);
  auto* binary =
      new llvm::GlobalVariable(target, bytes->getType(), /*isConstant=*/true, internal, bytes, stem + "_binary");
  binary->setAlignment(llvm::Align(8));
  if (const Attr section = lookup(object.properties(), "section"); section.is(kind::String))
    binary->setSection(section.bytes());
  auto* handle = new llvm::GlobalVariable(target, pointer, /*isConstant=*/false, internal,
                                          llvm::ConstantPointerNull::get(pointer), stem + "_module");

  const auto beginStructor = [&](std::string_view list, const char* suffix) {
    auto* function =
        llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false), internal, stem + suffix, target);
    function->setSection(".text.startup");
    addStructor(list, priority, function, nullptr);
    builder.SetInsertPoint(llvm::BasicBlock::Create(llvmContext, "entry", function));
  };
  beginStructor(constructors, "_load");
  const Attr level = lookup(object.properties(), "O");
  llvm::Value* argument = isAssembly ? builder.getInt32(level.is(kind::Integer) ? level.value() : 0)
                                     : builder.getInt64(object.object().bytes().size());
  const auto load = target.getOrInsertFunction(isAssembly ? "mgpuModuleLoadJIT" : "mgpuModuleLoad", pointer, pointer,
                                               argument->getType());
  builder.CreateStore(builder.CreateCall(load, {binary, argument}), handle);
  builder.CreateRetVoid();

  beginStructor(destructors, "_unload");
  builder.CreateCall(target.getOrInsertFunction("mgpuModuleUnload", builder.getVoidTy(), pointer),
                     builder.CreateLoad(pointer, handle));
  builder.CreateRetVoid();
}

void ModuleExporter::finishGlobals() {
  for (const auto& [name, entries] : structors) {
    if (target.getNamedValue(name)) fail(root, "has a global named {}, and also ops that make one", name);
    llvm::Type* pointer = llvm::PointerType::get(llvmContext, 0);
    llvm::Type* entry =
        entries.empty() ? llvm::StructType::get(type(types::i32), pointer, pointer) : entries.front()->getType();
    auto* list = llvm::ArrayType::get(entry, entries.size());
    new llvm::GlobalVariable(target, list, /*isConstant=*/false, llvm::GlobalValue::AppendingLinkage,
                             llvm::ConstantArray::get(list, entries), name);
  }
  for (const auto& [unit, variables] : variablesOfUnits)
    llvm::cast<llvm::DICompileUnit>(unit)->replaceGlobalVariables(llvm::MDTuple::get(llvmContext, variables));
}

} // namespace skerry
