// A module's functions, variables, aliases, ifuncs and comdats.
#include "dialects/llvm/attributes.ops.h"
#include "llvm_bridge/extensions.h"
#include "llvm_bridge/import/importer.h"
#include "llvm_bridge/import/reader.h"
#include "llvm_bridge/mappings.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Intrinsics.h>

namespace skerry::importing {
namespace {

/// What all four kinds of global have.
template <class View>
void describeGlobal(Importer& importer, const llvm::GlobalValue& global, AttrDraft& attrs) {
  using Field = typename View::Field;
  attrs.set(Field::symName, importer.symbolName(global));
  attrs.setNumber(Field::linkage, numberFor(mappings::linkages, global.getLinkage()));
  attrs.setNumber(Field::dsoLocal, global.isDSOLocal() ? 1 : 0);
  attrs.setNumber(Field::visibility, global.getVisibility());
  if (global.hasAtLeastLocalUnnamedAddr())
    attrs.setNumber(Field::unnamedAddr, static_cast<uint64_t>(global.getUnnamedAddr()));
  if constexpr (requires { Field::threadLocal; }) attrs.setNumber(Field::threadLocal, global.isThreadLocal() ? 1 : 0);
  for (const extensions::GlobalChoice& property : extensions::globalChoices)
    if (const unsigned choice = property.get(global); choice != 0)
      importer.setExtension(attrs, property.name, importer.string(property.choices[choice]));
  if (global.hasPartition())
    importer.setExtension(attrs, extensions::partition, importer.string(global.getPartition()));
  if (global.hasSanitizerMetadata()) warn(importer.context, importer.here, "dropped the sanitizer's marks");
}

/// What functions and variables have besides.
template <class View, class Object>
void describeObject(Importer& importer, const Object& object, OpState& state) {
  using Field = typename View::Field;
  describeGlobal<View>(importer, object, state.attrs);
  if (const llvm::MaybeAlign alignment = object.getAlign()) state.attrs.setNumber(Field::alignment, alignment->value());
  if (object.hasSection()) state.attrs.set(Field::section, importer.string(object.getSection()));
  if (object.hasComdat()) state.attrs.set(Field::comdat, importer.comdatRef(object.getComdat()->getName()));
  SmallVector<std::pair<unsigned, llvm::MDNode*>, 4> attached;
  object.getAllMetadata(attached);
  importer.addAttached(attached, state);
}

OpRef importFunction(Importer& importer, const llvm::Function& function) {
  using Field = ll::FuncOp::Field;
  if (function.getSubprogram()) importer.here = importer.here.with(importer.functionLocation(function));
  if (function.hasPrefixData() || function.hasPrologueData())
    warn(importer.context, importer.here, "dropped the function's prefix or prologue data");
  if (function.getAddressSpace() != importer.source.getDataLayout().getProgramAddressSpace())
    warn(importer.context, importer.here, "the function moves to the data layout's address space for programs");
  OpState state(importer.context, ll::Func, importer.here);
  importer.startFunction(function, state);
  describeObject<ll::FuncOp>(importer, function, state);
  state.attrs.set(Field::functionType, importer.type(function.getFunctionType()));
  state.attrs.setNumber(Field::cConv, importer.callingConvention(function.getCallingConv()));
  if (function.hasGC()) state.attrs.set(Field::garbageCollector, importer.string(function.getGC()));
  if (function.hasPersonalityFn()) {
    const auto* personality = dyn_cast<llvm::Function>(function.getPersonalityFn()->stripPointerCastsAndAliases());
    if (!personality) fail(importer.here, "cannot import a personality that is not a function");
    state.attrs.set(Field::personality, importer.symbolRef(*personality));
  }
  const RegionRef region = addRegion(state, importer.top.body);
  if (!function.empty()) BodyImporter(importer, region).importFunction(function);
  return importer.top.add(state);
}

OpRef importVariable(Importer& importer, const llvm::GlobalVariable& variable) {
  using Field = ll::GlobalOp::Field;
  OpState state(importer.context, ll::Global, importer.here);
  describeObject<ll::GlobalOp>(importer, variable, state);
  state.attrs.set(Field::globalType, importer.type(variable.getValueType()));
  state.attrs.setNumber(Field::constant, variable.isConstant() ? 1 : 0);
  state.attrs.setNumber(Field::addrSpace, variable.getAddressSpace());
  state.attrs.setNumber(Field::externallyInitialized, variable.isExternallyInitialized() ? 1 : 0);
  state.attrs.set(Field::targetSpecificAttrs, importer.passthrough(importer.rawAttributes(variable.getAttributes())));
  const RegionRef region = addRegion(state, importer.top.body);
  if (variable.hasInitializer()) {
    if (const Attr value = importer.constantAttr(*variable.getInitializer()))
      state.attrs.set(Field::value, value);
    else
      BodyImporter(importer, region).importInitializer(*variable.getInitializer());
  }
  return importer.top.add(state);
}

/// Null if the variable is no list of constructors or destructors, or an unusual one.
OpRef importStructors(Importer& importer, const llvm::GlobalVariable& variable) {
  const bool constructs = variable.getName() == "llvm.global_ctors";
  if ((!constructs && variable.getName() != "llvm.global_dtors") || !variable.hasAppendingLinkage() ||
      !variable.hasInitializer() || !variable.getValueType()->isArrayTy())
    return {};
  Context& context = importer.context;
  SmallVector<Attr, 4> functions, priorities, data;
  for (unsigned i = 0; i < variable.getValueType()->getArrayNumElements(); ++i) {
    const auto* entry = dyn_cast_if_present<llvm::ConstantStruct>(variable.getInitializer()->getAggregateElement(i));
    if (!entry || entry->getNumOperands() != 3) return {};
    const auto* function = dyn_cast<llvm::Function>(entry->getOperand(1));
    const auto* key = dyn_cast<llvm::GlobalValue>(entry->getOperand(2));
    if (!function || function->isDeclaration() || !isa<llvm::ConstantInt>(entry->getOperand(0)) ||
        (!key && !entry->getOperand(2)->isNullValue()))
      return {};
    priorities.push_back(importer.constantAttr(*entry->getOperand(0)));
    functions.push_back(importer.symbolRef(*function));
    data.push_back(key ? importer.symbolRef(*key) : context.intern(ll::ZeroValue));
  }
  OpState state(context, constructs ? ll::GlobalCtors : ll::GlobalDtors, importer.here);
  state.attrs.set(ll::GlobalCtorsOp::Field::ctors, arrayAttr(context, functions));
  state.attrs.set(ll::GlobalCtorsOp::Field::priorities, arrayAttr(context, priorities));
  state.attrs.set(ll::GlobalCtorsOp::Field::data, arrayAttr(context, data));
  return importer.top.add(state);
}

OpRef importAlias(Importer& importer, const llvm::GlobalAlias& alias) {
  OpState state(importer.context, ll::Alias, importer.here);
  describeGlobal<ll::AliasOp>(importer, alias, state.attrs);
  state.attrs.set(ll::AliasOp::Field::aliasType, importer.type(alias.getValueType()));
  BodyImporter(importer, addRegion(state, importer.top.body)).importInitializer(*alias.getAliasee());
  return importer.top.add(state);
}

OpRef importIndirectFunction(Importer& importer, const llvm::GlobalIFunc& function) {
  using Field = ll::IFuncOp::Field;
  const auto* resolver = dyn_cast<llvm::GlobalValue>(function.getResolver());
  if (!resolver) fail(importer.here, "cannot import an ifunc whose resolver is an expression");
  OpState state(importer.context, ll::IFunc, importer.here);
  describeGlobal<ll::IFuncOp>(importer, function, state.attrs);
  state.attrs.set(Field::iFuncType, importer.type(function.getValueType()));
  state.attrs.set(Field::resolver, importer.symbolRef(*resolver));
  state.attrs.set(Field::resolverType, importer.type(resolver->getType()));
  state.attrs.setNumber(Field::addressSpace, function.getAddressSpace());
  return importer.top.add(state);
}

void importComdats(Importer& importer) {
  if (importer.source.getComdatSymbolTable().empty()) return;
  DenseSet<const llvm::Comdat*> seen;
  SmallVector<std::pair<std::string_view, uint64_t>, 8> comdats;
  for (const llvm::GlobalObject& object :
       llvm::concat<const llvm::GlobalObject>(importer.source.globals(), importer.source.functions()))
    if (const llvm::Comdat* comdat = object.getComdat(); comdat && seen.insert(comdat).second)
      comdats.emplace_back(comdat->getName(), comdat->getSelectionKind());
  importer.addComdats(comdats);
}

/// A call of an intrinsic needs no declaration, though MLIR leaves one if the intrinsic has no op.
bool needsOp(Importer& importer, const llvm::Function& function) {
  const llvm::Intrinsic::ID id = function.getIntrinsicID();
  if (id == llvm::Intrinsic::not_intrinsic || !function.empty()) return true;
  // LLVM's verifier may not have run.
  if (SmallVector<llvm::Type*, 4> overloads;
      !llvm::Intrinsic::getIntrinsicSignature(id, function.getFunctionType(), overloads)) {
    // LLVM's upgrade of old lifetime markers leaves such a declaration behind, which nothing calls.
    if (function.getParent()->isMaterialized() && function.materialized_use_empty()) return false;
    fail(importer.here, "the intrinsic {} does not have this type", function.getName().str());
  }
  const bool isInvoked =
      llvm::any_of(function.materialized_users(), [](const llvm::User* user) { return !isa<llvm::CallInst>(user); });
  return isInvoked || (!importer.options.forCompiling && !hasIntrinsicOp(importer, function));
}

} // namespace

Importer::Importer(llvm::Module& source, OpRef destination, const ImportOptions& options)
    : Rules(destination, options), source(source) {}

Importer::~Importer() = default;

Attr Importer::symbolName(const llvm::GlobalValue& global) {
  Attr& name = names[&global];
  while (!name) {
    const std::string fresh = global.hasName() ? "" : format("{}{}", namelessGlobalPrefix, namelessGlobals++);
    if (global.hasName() || !source.getNamedValue(fresh)) name = string(global.hasName() ? global.getName() : fresh);
  }
  return name;
}

OpRef Importer::importGlobal(const llvm::GlobalValue& global) {
  if (const auto* function = dyn_cast<llvm::Function>(&global)) return importFunction(*this, *function);
  if (const auto* alias = dyn_cast<llvm::GlobalAlias>(&global)) return importAlias(*this, *alias);
  if (const auto* indirect = dyn_cast<llvm::GlobalIFunc>(&global)) return importIndirectFunction(*this, *indirect);
  const auto& variable = cast<llvm::GlobalVariable>(global);
  const OpRef structors = importStructors(*this, variable);
  return structors ? structors : importVariable(*this, variable);
}

void Importer::importModule(const Source& file) {
  const Location whole = top.location = here = top.body.owner().location();
  // Bitcode has no lines to find, and text has fewer entities than bytes.
  nextOrigin = isLlvmBitcode(file.text()) ? 0 : whole.origin + 1;
  const auto takeOrigin = [&] { return nextOrigin != 0 ? nextOrigin++ : whole.origin; };
  importComdats(*this);
  for (const llvm::GlobalValue& global :
       llvm::concat<const llvm::GlobalValue>(source.globals(), source.aliases(), source.ifuncs())) {
    here = {takeOrigin(), whole.attr};
    importGlobal(global);
  }
  here = whole;
  importModuleMetadata();
  for (llvm::Function& function : source) {
    here = {takeOrigin()};
    const bool isUnread = function.isMaterializable();
    if (isUnread) readBody(function, here);
    if (needsOp(*this, function)) importGlobal(function);
    if (isUnread && llvm::none_of(function, std::mem_fn(&llvm::BasicBlock::hasAddressTaken))) function.deleteBody();
  }
}

Module importModule(Context& context, llvm::Module& source, const Source& file, const ImportOptions& options) {
  Location whole{file.originAt(size_t(0))};
  if (!options.forCompiling)
    whole = whole.with(fileLoc(context, stringAttr(context, source.getSourceFileName()), 0, 0));
  Module module = createModule(context, whole);
  Importer(source, module.root(), options).importModule(file);
  return module;
}

} // namespace skerry::importing
