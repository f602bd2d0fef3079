// The module combiner, and the linker that is built on it.
#include "dialects/spirv/availability.h"
#include "ir/clone.h"
#include "ir/node_draft.h"
#include "ir/symbol_table.h"
#include "ir/walk.h"
#include "passes/spirv/edit.h"
#include "passes/spirv/passes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace skerry::spirv {
namespace {

using Names = DenseMap<Attr, Attr>;

void setSymbolName(OpRef symbol, Attr name) { symbol.setAttr("sym_name", name); }

/// Gives the symbols of all the modules different names. A function keeps its name against later symbols; any other
/// symbol gives way.
class Renamer {
public:
  Renamer(ArrayRef<OpRef> modules, const CombineOptions& options) : modules(modules), options(options) {}

  void run() {
    for (size_t module = 0; module < modules.size(); ++module) add(module);
    std::vector<Names> changed(modules.size());
    for (const Entry& entry : entries) {
      if (entry.name == symbolName(entry.op)) continue;
      changed[entry.module][symbolName(entry.op)] = entry.name;
      setSymbolName(entry.op, entry.name);
    }
    for (const auto [module, names] : llvm::zip(modules, changed)) redirectSymbols(module, names);
  }

private:
  struct Entry {
    OpRef op;
    Attr name;
    size_t module;
  };

  void add(size_t module) {
    const Symbols incoming(modules[module]);
    const size_t first = entries.size();
    SmallVector<size_t, 8> givingWay;
    forEachOp(modules[module].region(), [&](OpRef op) {
      const Attr name = symbolName(op);
      if (!name) return;
      entries.push_back({op, name, module});
      if (const auto found = byName.find(name); found != byName.end() && !entries[found->second].op.is(Func))
        givingWay.push_back(found->second);
    });
    llvm::sort(givingWay);
    for (const size_t index : givingWay) {
      byName.erase(entries[index].name);
      rename(index, incoming);
    }
    for (size_t index = first; index < entries.size(); ++index)
      if (!byName.try_emplace(entries[index].name, index).second) rename(index, incoming);
  }

  void rename(size_t index, const Symbols& incoming) {
    Entry& entry = entries[index];
    const Attr old = entry.name;
    while (byName.contains(entry.name) || incoming.find(entry.name))
      entry.name = stringAttr(entry.op.context(), format("{}_{}", old.bytes(), ++suffix));
    byName[entry.name] = index;
    if (options.onRename) options.onRename(symbolName(modules[entry.module]), old, entry.name);
  }

  ArrayRef<OpRef> modules;
  const CombineOptions& options;
  std::vector<Entry> entries;
  DenseMap<Attr, size_t> byName;
  unsigned suffix = 0;
};

Attr unitedVce(Context& context, Attr one, Attr other) {
  if (!one || !other) return one ? one : other;
  const auto unite = [&](unsigned field) {
    llvm::SetVector<Attr> all;
    for (const Attr vce : {one, other}) all.insert_range(vce.child(field).children());
    return arrayAttr(context, all.getArrayRef());
  };
  return VceAttr::get(context, versionAttr(context, std::max(VceAttr(one).version(), VceAttr(other).version())),
                      unite(VceAttr::Field::capabilities), unite(VceAttr::Field::extensions));
}

void append(SpirvModuleOp combined, SpirvModuleOp module, bool links) {
  if (module.addressingModel() != combined.addressingModel() || module.memoryModel() != combined.memoryModel())
    fail(module, "has other addressing or memory models than the first module");
  if (!links && module.vceTriple() != combined.vceTriple())
    fail(module, "requires another version, other capabilities or other extensions than the first module");
  combined.setVceTriple(unitedVce(module.context(), combined.vceTriple(), module.vceTriple()));
  const RegionRef into = combined.region();
  Cloner cloner(*module.region().body, *into.body);
  forEachOp(module.region(), [&](OpRef op) { into.body->append(into.entry(), cloner.clone(op.id())); });
}

/// Erases each symbol that `replacementOf` gives another for, which its users then name.
void mergeSymbols(OpRef module, function_ref<OpRef(OpRef)> replacementOf) {
  Names merged;
  forEachOp(module.region(), [&](OpRef op) {
    const OpRef kept = replacementOf(op);
    if (!kept || kept == op) return;
    merged[symbolName(op)] = symbolName(kept);
    op.body().erase(op.id());
  });
  module.region().body->settle();
  redirectSymbols(module, merged);
}

/// Two variables are one thing only if the outside knows them by the same binding, location or built-in.
bool mayHaveEqual(OpRef op) {
  const auto variable = op.as<GlobalVariableOp>();
  return op.is(SpecConstant) || (variable && (variable.hasBinding() || variable.hasLocation() || variable.builtIn()));
}

void mergeEqualSymbols(OpRef module) {
  DenseMap<std::pair<unsigned, Attr>, OpRef> firsts;
  mergeSymbols(module, [&](OpRef op) {
    if (!mayHaveEqual(op)) return OpRef();
    AttrDraft nameless(op.context(), op.opcode(), op.attrs());
    nameless.set(stringAttr(op.context(), "sym_name"), {});
    return firsts.try_emplace({static_cast<unsigned>(op.opcode()), nameless.finish().stored}, op).first->second;
  });
}

LinkageAttributesAttr linkageOf(OpRef op) {
  return LinkageAttributesAttr(op.is(Func) || op.is(GlobalVariable) ? op.attr("linkage_attributes") : Attr());
}

Type typeOfSymbol(OpRef op) {
  return op.is(Func) ? op.attr(Common::FunctionType).asType() : GlobalVariableOp(op).type();
}

/// An import that no module defines stays one.
void resolveImports(OpRef module) {
  DenseMap<Attr, OpRef> chosen;
  for (const LinkageType wanted : {LinkageType::Export, LinkageType::LinkOnceODR, LinkageType::Import})
    forEachOp(module.region(), [&](OpRef op) {
      const LinkageAttributesAttr linkage = linkageOf(op);
      if (!linkage || linkage.linkageType() != wanted) return;
      const auto [first, isNew] = chosen.try_emplace(linkage.linkageName(), op);
      if (!isNew && wanted == LinkageType::Export) fail(op, "exports {} a second time", linkage.linkageName());
      if (typeOfSymbol(op) != typeOfSymbol(first->second))
        fail(op, "has the type {}, but {} is also linked as {}", typeOfSymbol(op), linkage.linkageName(),
             typeOfSymbol(first->second));
    });
  mergeSymbols(module, [&](OpRef op) { return linkageOf(op) ? chosen.lookup(linkageOf(op).linkageName()) : OpRef(); });
}

/// An entry point now also uses the variables of the functions that it imported, and its version may be newer.
void completeInterfaces(SpirvModuleOp module) {
  const Symbols symbols(module);
  const Version version = module.vceTriple() ? VceAttr(module.vceTriple()).version() : Version::v1_0;
  forEachOp(module.region(), [&](OpRef op) {
    if (const auto entry = op.as<EntryPointOp>())
      entry.setInterface(
          interfaceOf(symbols.find(leafName(entry.fn())), symbols, version, entry.interface().children()));
  });
}

void dropLinkageIfComplete(SpirvModuleOp module) {
  bool hasEntryPoint = false, hasImport = false;
  forEachOp(module.region(), [&](OpRef op) {
    hasEntryPoint |= op.is(EntryPoint);
    hasImport |= linkageOf(op) && linkageOf(op).linkageType() == LinkageType::Import;
  });
  if (!hasEntryPoint || hasImport) return;
  forEachOp(module.region(), [&](OpRef op) {
    if (linkageOf(op)) op.setAttr("linkage_attributes", {});
  });
  if (!module.vceTriple()) return;
  Context& context = module.context();
  SmallVector<Attr, 8> capabilities(VceAttr(module.vceTriple()).capabilities().children());
  llvm::erase(capabilities, capabilityAttr(context, Capability::Linkage));
  module.setVceTriple(NodeDraft(context, module.vceTriple())
                          .set(VceAttr::Field::capabilities, arrayAttr(context, capabilities))
                          .finish());
}

/// So that renaming their functions does not rename them.
void pinEntryPointNames(ArrayRef<OpRef> modules) {
  DenseSet<std::pair<uint32_t, Attr>> seen;
  for (const OpRef module : modules)
    forEachOp(module.region(), [&](OpRef op) {
      const auto entry = op.as<EntryPointOp>();
      if (!entry) return;
      if (!op.attr("name")) op.setAttr("name", leafName(entry.fn()));
      if (!seen.insert({static_cast<uint32_t>(entry.executionModel()), op.attr("name")}).second)
        fail(op, "is a second {} entry point with the name {}", entry.executionModel(), op.attr("name"));
    });
}

} // namespace

void combineModules(OpRef root, const CombineOptions& options) {
  SmallVector<OpRef, 4> modules;
  forEachOp(root.region(), [&](OpRef op) {
    if (op.is(SpirvModule)) modules.push_back(op);
  });
  if (modules.empty()) return;
  if (options.links) pinEntryPointNames(modules);
  Renamer(modules, options).run();
  const SpirvModuleOp combined(modules.front());
  for (const OpRef module : llvm::drop_begin(modules)) {
    append(combined, SpirvModuleOp(module), options.links);
    module.body().erase(module.id());
  }
  combined.body().settle();
  combined.setSymName({});
  mergeEqualSymbols(combined);
  if (!options.links) return;
  resolveImports(combined);
  completeInterfaces(combined);
  if (!options.keepsExports) dropLinkageIfComplete(combined);
}

} // namespace skerry::spirv
