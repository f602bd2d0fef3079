#include "llvm_bridge/device_library.h"

#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/symbols.h"
#include "ir/symbol_table.h"
#include "ir/walk.h"
#include "llvm_bridge/import/bitcode_slice.h"
#include "llvm_bridge/import/direct/library.h"
#include "llvm_bridge/import/importer.h"
#include "llvm_bridge/import/reader.h"
#include "llvm_bridge/import/specialize.h"
#include "support/timing.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/MemoryBuffer.h>

namespace skerry {
namespace {

using namespace importing;

bool isDeclaration(OpRef op) {
  if (op.is(ll::Func)) return op.region().empty();
  const auto variable = op.as<ll::GlobalOp>();
  return variable && !variable.value() && op.region().empty();
}

template <class Visit>
void forEachDeclaration(OpRef module, Visit visit) {
  forEachOp(module.region(), [&](OpRef op) {
    if (isDeclaration(op)) visit(op);
  });
}

/// Imports what one library has for the module's declarations, and whatever that refers to.
class Linker final : public Importer {
public:
  /// `linked` has the names that libraries have defined so far.
  Linker(llvm::Module& library, OpRef module, const LinkOptions& linkOptions, DenseSet<Attr>& linked)
      : Importer(library, module, {.forCompiling = true}), linkOptions(linkOptions), symbols(module), linked(linked) {}

  void link(OpRef declaration) {
    const Attr name = skerry::symbolName(declaration);
    llvm::GlobalValue* found = source.getNamedValue(name.bytes());
    if (!found || found->isDeclaration() || found->hasLocalLinkage() || linked.contains(name)) return;
    user = declaration.location();
    // The module calls a function, even if the library has an alias by that name.
    if (llvm::GlobalObject* object = isa<llvm::GlobalAlias>(found) ? found->getAliaseeObject() : nullptr)
      found = object;
    names.try_emplace(found, name);
    linked.insert(name);
    pending.push_back({found, name});
    while (!pending.empty()) import(pending.pop_back_val());
  }

  Attr symbolName(const llvm::GlobalValue& global) override {
    if (const Attr known = names.lookup(&global)) return known;
    Attr name = string(global.hasName() ? global.getName() : "library.global");
    const OpRef existing = symbols.find(name);
    const bool isSameSymbol = existing && !global.hasLocalLinkage() && (linked.contains(name) || !isLocal(existing));
    if (isSameSymbol && (global.isDeclaration() || !isDeclaration(existing))) return names[&global] = name;
    if (existing && !isSameSymbol && global.isDeclaration())
      fail(existing, "is local, but has the name of a symbol that {} needs", source.getModuleIdentifier());
    const std::string stem(name.bytes());
    for (unsigned suffix = 1; !isSameSymbol && (symbols.find(name) || !taken.insert(name).second); ++suffix)
      name = string(format("{}.{}", stem, suffix));
    if (!global.isDeclaration() && !global.hasLocalLinkage()) linked.insert(name);
    pending.push_back({const_cast<llvm::GlobalValue*>(&global), name});
    return names[&global] = name;
  }

private:
  struct Pending {
    llvm::GlobalValue* global;
    Attr name;
  };

  static bool isLocal(OpRef symbol) {
    const Attr linkage = symbol.attr("linkage");
    return linkage && llvm::is_contained({ll::Linkage::internal, ll::Linkage::private_}, ll::Linkage(linkage.value()));
  }

  void import(Pending next) {
    here = top.location = user;
    if (auto* function = dyn_cast<llvm::Function>(next.global)) {
      readBody(*function, user);
      specialize(*function, linkOptions);
    }
    if (auto* object = dyn_cast<llvm::GlobalObject>(next.global)) object->setComdat(nullptr);
    const OpRef op = importGlobal(*next.global);
    op.setAttr(Common::SymbolName, next.name);
    if (!next.global->isDeclaration()) {
      op.setAttr("linkage", ll::linkageAttr(context, ll::Linkage::internal));
      op.setAttr("visibility_", {});
      op.node().location = {user.origin}; // The debug info of a declaration does not fit a definition.
    }
    if (const OpRef declaration = symbols.find(next.name)) replace(declaration, op);
    symbols.add(op);
  }

  void replace(OpRef declaration, OpRef definition) {
    const Attr declared = declaration.attr(Common::FunctionType), defined = definition.attr(Common::FunctionType);
    if (declaration.opcode() != definition.opcode())
      fail(declaration, "declares what {} defines as {}", source.getModuleIdentifier(), definition.name());
    if (declared != defined)
      fail(declaration, "has the type {}, but {} defines {} as {}", declared, source.getModuleIdentifier(),
           skerry::symbolName(declaration).bytes(), defined);
    top.body.erase(declaration.id());
  }

  const LinkOptions& linkOptions;
  Symbols symbols;
  DenseSet<Attr>& linked;
  /// The names of symbols that are imported or about to be.
  DenseSet<Attr> taken;
  SmallVector<Pending, 8> pending;
  /// Library code has no lines of its own, so its errors point at the declaration that brought it in.
  Location user;
};

void linkLibrary(OpRef module, const std::string& path, ArrayRef<OpRef> declarations, const LinkOptions& options,
                 DenseSet<Attr>& linked) {
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file) fail(declarations.front().location(), "cannot read {}: {}", path, file.getError().message());
  const std::string_view whole = (*file)->getBuffer();
  std::string slice;
  try {
    const StageTimer timer(module.context().timings, "link");
    LibraryIndex library(whole);
    const auto roots = library.find(llvm::map_to_vector(declarations, [](OpRef op) { return symbolName(op).bytes(); }));
    if (roots.empty() ||
        ((library.version == 1 || options.willInlineAll) && linkDirectly(module, library, roots, options)))
      return;
    slice = sliceBitcode(library, roots);
  } catch (const GiveUp&) { // NOLINT(bugprone-empty-catch): LLVM reads the whole file.
  }

  const StageTimer timer(module.context().timings, "link through LLVM");
  Source& source = module.context().addSource(Source(path, "", nullptr));
  source.resolve = [](uint32_t) { return LineColumn(); };
  LlvmArena arena(options.leak);
  runReading(arena, source, [&] {
    Linker linker(readBitcodeLazily(arena, source, slice.empty() ? whole : slice), module, options, linked);
    for (const OpRef declaration : declarations)
      if (!declaration.is(pseudo::Erased)) linker.link(declaration);
  });
  module.region().body->settle();
}

/// The text of the variable that `pointer` points at, through casts and getelementptr; none if it is anything else.
std::optional<std::string_view> constantString(Body& body, Value pointer, const Symbols& symbols) {
  OpRef op = body.definition(pointer);
  for (unsigned steps = 0; steps < 4 && (op.is(ll::AddrSpaceCast) || op.is(ll::Bitcast) || op.is(ll::Gep)); ++steps)
    op = body.definition(op.operand(0));
  const auto address = op.as<ll::AddressOfOp>();
  const auto variable = (address ? symbols.find(leafName(address.globalName())) : OpRef()).as<ll::GlobalOp>();
  if (!variable || !variable.value().is(kind::String)) return std::nullopt;
  return variable.value().bytes().substr(0, variable.value().bytes().find('\0'));
}

bool isReflectionCall(OpRef op) {
  if (const auto call = op.as<ll::CallOp>()) return call.callee() && isReflection(leafName(call.callee()).bytes());
  const auto intrinsic = op.as<ll::CallIntrinsicOp>();
  return intrinsic && isReflection(intrinsic.intrin().bytes());
}

} // namespace

OpRef firstDeclaration(OpRef module, std::string_view prefix) {
  OpRef first;
  forEachDeclaration(module, [&](OpRef op) {
    if (!first && op.is(ll::Func) && symbolName(op).bytes().starts_with(prefix)) first = op;
  });
  return first;
}

std::vector<NamedInteger> nvvmReflection(OpRef module, unsigned chip) {
  const bool isRootExact = !module.attr("ttg.target"); // To Triton, __nv_sqrtf is the fast root.
  std::vector<NamedInteger> answers{
      {"__CUDA_ARCH", chip * 10}, {"__CUDA_FTZ", 0}, {"__CUDA_PREC_SQRT", isRootExact}, {"__CUDA_PREC_DIV", 1}};
  constexpr std::string_view flagNames[] = {"", "nvvm-reflect-ftz", "nvvm-reflect-prec-sqrt", "nvvm-reflect-prec-div"};
  for (const auto [answer, flagName] : llvm::drop_begin(llvm::zip(answers, flagNames)))
    if (const Attr value = ll::moduleFlag(module, flagName)) answer.value = static_cast<int64_t>(value.value());
  return answers;
}

void resolveReflection(OpRef module, const LinkOptions& options) {
  bool hasStrings = false;
  forEachOp(module.region(),
            [&](OpRef op) { hasStrings |= op.is(ll::Global) && ll::GlobalOp(op).value().is(kind::String); });
  if (!hasStrings) return;
  const Symbols symbols(module);
  forEachOp(module.region(), [&](OpRef function) {
    if (!function.is(ll::Func)) return;
    Body& body = *function.region().body;
    forEachOp(function.region(), [&](OpRef call) {
      if (!isReflectionCall(call)) return;
      const auto question = call.operands().size() == 1 ? constantString(body, call.operand(0), symbols) : std::nullopt;
      if (!question || !isInteger(call.resultType())) fail(call, "must ask __nvvm_reflect about a constant string");
      const NamedInteger* answer = findNamed(options.reflection, *question);
      const Op constant = body.create(ll::Constant, call.resultType(), {}, call.location(),
                                      {integerAttr(module.context(), call.resultType(), answer ? answer->value : 0)});
      body.node(constant).block = call.block();
      *llvm::find(body.data(call.block()).ops, call.id()) = constant;
      body.replace(call.result(), Value(constant.index));
    });
    body.settle();
  });
}

void linkDeviceLibraries(OpRef module, ArrayRef<std::string> files, const LinkOptions& options) {
  DenseSet<Attr> linked;
  // What one library declares, another may define: so go round until each has been asked about every declaration.
  SmallVector<DenseSet<Attr>, 4> asked(files.size());
  for (bool isAnyNew = true; std::exchange(isAnyNew, false);)
    for (const auto [path, askedOfFile] : llvm::zip(files, asked)) {
      SmallVector<OpRef, 8> declarations;
      forEachDeclaration(module, [&, &askedOfFile = askedOfFile](OpRef op) {
        if (options.isProvided && options.isProvided(symbolName(op).bytes())) return;
        if (askedOfFile.insert(symbolName(op)).second) declarations.push_back(op);
      });
      if (declarations.empty()) continue;
      linkLibrary(module, path, declarations, options, linked);
      // A library has nothing for what it has just declared.
      forEachDeclaration(module, [&askedOfFile = askedOfFile](OpRef op) { askedOfFile.insert(symbolName(op)); });
      isAnyNew = true;
    }
}

} // namespace skerry
