// The order of a module's export, its target and its module-level metadata.
#include "dialects/builtin/ops.ops.h"
#include "dialects/dlti/dlti.h"
#include "dialects/gpu/ops.ops.h"
#include "dialects/llvm/verify.h"
#include "ir/walk.h"
#include "llvm_bridge/export/function.h"
#include "llvm_bridge/mappings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>

namespace skerry {
namespace {

std::string joinedWithColons(Attr numbers, size_t count) {
  const auto number = [&](size_t i) { return std::to_string(elementBits(numbers, i).getLimitedValue()); };
  return llvm::join(llvm::map_range(llvm::seq(count), number), ":");
}

/// The part of a data layout string for an entry with a name; empty if it says what LLVM assumes.
std::string namedLayoutPart(OpRef module, std::string_view key, Attr value) {
  const auto nonZero = [&](char letter) { return value.value() == 0 ? "" : format("{}{}", letter, value.value()); };
  if (key == "dlti.endianness") return value.bytes() == "little" ? "e" : "E";
  if (key == "dlti.mangling_mode" && value.is(kind::String)) return format("m:{}", value.bytes());
  if (key == "dlti.stack_alignment" && value.is(kind::Integer)) return nonZero('S');
  if (const auto letter = mappings::toLlvm(mappings::layoutAddressSpaces, key); letter && value.is(kind::Integer))
    return nonZero(*letter);
  if (key == "dlti.legal_int_widths" && value.is(kind::DenseArray))
    return "n" + joinedWithColons(value, value.bytes().size() / elementBytes(value.child(0).asType()));
  if (const auto pointers = value.as<dlti::FunctionPointerAlignmentAttr>();
      pointers && key == "dlti.function_pointer_alignment")
    return pointers.alignment() == 0 ? ""
                                     : format("F{}{}", pointers.functionDependent() ? 'n' : 'i', pointers.alignment());
  fail(module, "has the data layout entry \"{}\" = {}, which LLVM's layouts cannot state", key, value);
}

std::string typeLayoutPart(OpRef module, Type type, Attr value) {
  if (type == types::index) return "";
  const bool isScalar =
      isSignlessInteger(type) || (isFloat(type) && type != types::bf16 && floatKind(type) <= FloatKind::f128);
  if ((!isScalar && !ll::isPointer(type)) || !value.is(kind::DenseElements))
    fail(module, "has a data layout entry for {}, which LLVM's layouts cannot state", type);
  const auto count = static_cast<size_t>(elementCount(typeOf(value)));
  if (count == 0 || count > 4) fail(module, "has {} numbers in its data layout entry for {}", count, type);
  if (isScalar) {
    const bool prefersMore = count > 1 && elementBits(value, 1) != elementBits(value, 0);
    return format("{}{}:{}", isFloat(type) ? 'f' : 'i', bitWidth(type), joinedWithColons(value, prefersMore ? 2 : 1));
  }
  // Without a width of their own, indices are as wide as the pointer.
  return format("p{}:{}{}", ll::addressSpace(type), joinedWithColons(value, count),
                count == 3 ? ":" + joinedWithColons(value, 1) : "");
}

/// Entries with names come first.
std::string layoutString(OpRef module, Attr spec) {
  SmallVector<std::string, 16> named, typed;
  for (const Attr each : dlti::entriesOf(spec)) {
    const dlti::EntryAttr entry(each);
    if (entry.key().isType())
      typed.push_back(typeLayoutPart(module, entry.key().asType(), entry.setting()));
    else
      named.push_back(namedLayoutPart(module, entry.key().bytes(), entry.setting()));
  }
  named.append(typed);
  llvm::erase(named, "");
  return llvm::join(named, "-");
}

/// The module's attribute of that name, which must be a string; null if it has none.
Attr stringOf(OpRef module, std::string_view name) {
  const Attr value = module.attr(name);
  if (value && !value.is(kind::String)) fail(module, "needs a string for {}", name);
  return value;
}

ArrayRef<Attr> stringsOf(OpRef module, std::string_view name) {
  Attr value = module.attr(name);
  if (const auto libraries = value.as<ll::DependentLibrariesAttr>()) value = libraries.libs();
  if (!value) return {};
  if (!value.is(kind::Array) || !llvm::all_of(value.children(), [](Attr each) { return each.is(kind::String); }))
    fail(module, "needs an array of strings for {}", name);
  return value.children();
}

} // namespace

ModuleExporter::ModuleExporter(OpRef root, llvm::Module& target)
    : root(root), context(root.context()), target(target), llvmContext(target.getContext()), where(root.location()),
      metadata(context, target, where) {}

void ModuleExporter::run() {
  if (!root.has(SymbolTable) || !root.has(Isolated)) fail(root, "is no module, so it cannot be exported to LLVM IR");
  const auto forEachMember = [&](auto visit) {
    forEachOp(root.region(), [&](OpRef op) {
      where = op.location();
      visit(op);
    });
    where = root.location();
  };
  ll::verifyInstructionsLowerable(root);
  refuseFunctionAttributes(root);
  exportTarget();
  // The order is MLIR's, which shows in the numbers of metadata and in the order of declarations.
  forEachMember([&](OpRef op) {
    if (op.is(ll::Comdat)) declareComdats(op);
  });
  for (const bool functions : {true, false})
    forEachMember([&](OpRef op) {
      if (op.is(ll::Func) == functions) declare(op);
    });
  FunctionExporter functions(*this);
  forEachMember([&](OpRef op) { initialize(op, functions); });
  exportNamedMetadata();
  forEachMember([&](OpRef op) { exportOtherOp(op); });
  exportPlainNamedMetadata();
  forEachMember([&](OpRef op) {
    if (!op.is(ll::Func)) return;
    auto& function = llvm::cast<llvm::Function>(*symbols.lookup(symbolName(op)).value);
    exportDialectAttributes(op, function);
    if (!op.region().empty()) functions.exportBody(op, function);
  });
  finishGlobals();
  addDebugFlags();
}

void ModuleExporter::exportTarget() {
  const Attr text = stringOf(root, "llvm.data_layout"), spec = root.attr("dlti.dl_spec");
  if (text || spec.is(dlti::Spec)) {
    auto layout = llvm::DataLayout::parse(text ? std::string(text.bytes()) : layoutString(root, spec));
    if (!layout) fail(root, "has a data layout that LLVM refuses: {}", llvm::toString(layout.takeError()));
    target.setDataLayout(*layout);
  }
  if (const Attr triple = stringOf(root, "llvm.target_triple"))
    target.setTargetTriple(llvm::Triple(std::string(triple.bytes())));
  for (const Attr line : stringsOf(root, "llvm.module_asm")) target.appendModuleInlineAsm(line.bytes());
}

void ModuleExporter::exportNamedMetadata() {
  const auto add = [&](std::string_view name, Attr text) {
    target.getOrInsertNamedMetadata(name)->addOperand(metadata.tuple(metadata.string(text.bytes())));
  };
  for (const std::string_view name : {"llvm.ident", "llvm.commandline"})
    if (const Attr text = stringOf(root, name)) add(name, text);
  for (const Attr library : stringsOf(root, "llvm.dependent_libraries")) add("llvm.dependent-libraries", library);
}

/// A member of the module that is no symbol of LLVM's. Device code in a nested module is compiled apart.
void ModuleExporter::exportOtherOp(OpRef op) {
  if (!op.is(ll::Func)) refuseFunctionAttributes(op);
  switch (op.opcode()) {
  case ll::Func:
  case ll::Global:
  case ll::Alias:
  case ll::IFunc:
  case ll::Comdat:
  case ll::GlobalCtors:
  case ll::GlobalDtors:
  case builtin::Module:
  case gpu::Module: return;
  case gpu::Binary: return exportBinary(op);
  case ll::LinkerOptions:
    return target.getOrInsertNamedMetadata("llvm.linker.options")
        ->addOperand(metadata.node(ll::LinkerOptionsOp(op).options()));
  case ll::ModuleFlags:
    for (const Attr each : ll::ModuleFlagsOp(op).flags().children()) {
      const ll::ModuleFlagAttr flag(each);
      target.addModuleFlag(static_cast<llvm::Module::ModFlagBehavior>(flag.behavior()), flag.key().bytes(),
                           flagValue(flag.value_()));
    }
    return;
  default:
    if (dialectOf(op.opcode()) != Dialect::llvm || !op.has(ConstantLike))
      fail(op, "cannot be exported to LLVM IR here");
  }
}

llvm::Metadata* ModuleExporter::flagValue(Attr value) {
  if (value.is(kind::String)) return metadata.string(value.bytes());
  if (value.is(kind::Integer)) {
    const int64_t number = typeOf(value) == types::i1 ? static_cast<int64_t>(value.value()) : signedValue(value);
    return metadata.integer(llvm::isInt<32>(number) || llvm::isUInt<32>(number) ? 32 : 64, number);
  }
  if (value.is(ll::ProfileSummary)) return profileSummary(value);
  if (const auto edge = value.as<ll::CallGraphProfileEntryAttr>()) {
    const auto function = [&](Attr name) -> llvm::Metadata* {
      llvm::GlobalValue* found = name ? symbols.lookup(leafName(name)).value : nullptr;
      return found ? llvm::ValueAsMetadata::get(found) : nullptr;
    };
    return metadata.tuple({function(edge.from()), function(edge.to()), metadata.integer(64, edge.count())});
  }
  if (!value.is(kind::Array)) fail(where, "a module flag cannot have the value {}", value);
  const auto members = llvm::map_to_vector<8>(value.children(), [&](Attr member) { return flagValue(member); });
  const bool isProfile = !members.empty() && value.child(0).is(ll::CallGraphProfileEntry);
  return isProfile ? llvm::MDTuple::getDistinct(llvmContext, members) : metadata.tuple(members);
}

llvm::Metadata* ModuleExporter::profileSummary(Attr attr) {
  const ll::ProfileSummaryAttr summary(attr);
  SmallVector<llvm::Metadata*, 10> entries;
  const auto add = [&](std::string_view key, llvm::Metadata* value) {
    entries.push_back(metadata.tuple({metadata.string(key), value}));
  };
  add("ProfileFormat", metadata.string(toString(summary.format())));
  for (const auto& [field, key] : mappings::profileCounts)
    if (const Attr count = summary.child(field)) add(key, metadata.integer(64, count.value()));
  if (const Attr ratio = summary.partialProfileRatio())
    add("PartialProfileRatio", llvm::ConstantAsMetadata::get(constant(ratio, type(typeOf(ratio)))));
  const auto number = [&](Attr count) { return metadata.integer(64, count.value()); };
  const auto detail = [&](Attr row) -> llvm::Metadata* {
    return metadata.tuple(llvm::map_to_vector<3>(row.children(), number));
  };
  add("DetailedSummary", metadata.tuple(llvm::map_to_vector<8>(summary.detailedSummary().children(), detail)));
  return metadata.tuple(entries);
}

/// Without the version, LLVM's readers drop all debug information.
void ModuleExporter::addDebugFlags() {
  const auto addUnlessPresent = [&](std::string_view key, uint32_t value) {
    if (!target.getModuleFlag(key)) target.addModuleFlag(llvm::Module::Warning, key, value);
  };
  addUnlessPresent("Debug Info Version", llvm::DEBUG_METADATA_VERSION);
  if (target.getTargetTriple().isKnownWindowsMSVCEnvironment()) addUnlessPresent("CodeView", 1);
}

} // namespace skerry
