// Prints a whole file: aliases, the op and the metadata section.
#include "text/aliases.h"
#include "text/printer_state.h"
#include "text/value_names.h"
#include "text/value_users.h"

#include <llvm/Support/Endian.h>
#include <llvm/Support/raw_ostream.h>

namespace skerry {
namespace {

void printAliases(Printer& printer, ArrayRef<Alias> aliases, bool deferred) {
  for (const Alias& alias : aliases) {
    if (alias.isDeferred != deferred) continue;
    printer(alias.name, " = ");
    printDefinition(printer, alias.node);
    printer('\n');
  }
}

/// Prints `{-# section: { owner: { key: value } } #-}`, opening each level when its first entry comes.
class MetadataPrinter {
public:
  explicit MetadataPrinter(Printer& printer) : printer(printer) {}

  /// `value` is a boolean or a string, or null for the blob.
  void add(std::string_view section, std::string_view owner, std::string_view key, Attr value, const Resource& blob) {
    if (!std::exchange(isOpen, true)) printer("\n{-#\n");
    if (isElided(value, blob)) return;
    const bool newSection = section != openSection, newOwner = newSection || owner != openOwner;
    if (!openSection.empty()) printer(newSection ? "\n    }\n  },\n" : newOwner ? "\n    },\n" : ",\n");
    if (newSection) printer("  ", section, "_resources: {\n");
    if (newOwner) {
      printer("    ");
      printer.keywordOrString(owner);
      printer(": {\n");
    }
    openSection = section;
    openOwner = owner;
    printer("      ");
    printer.keywordOrString(key);
    printer(": ");
    value ? printer(value) : printBlob(blob);
  }

  void finish() {
    if (!openSection.empty()) printer("\n    }\n  }");
    if (isOpen) printer("\n#-}\n");
  }

private:
  /// By the length of its text.
  bool isElided(Attr value, const Resource& blob) {
    const std::optional<uint64_t> limit = printer.options.elideResourcesIfLarger;
    if (!limit) return false;
    const size_t start = printer.out.size();
    value ? printer(value) : printBlob({"", blob.alignment});
    const size_t size = printer.out.size() - start + 2 * blob.data.size();
    printer.out.truncate(start);
    return size > *limit;
  }

  void printBlob(const Resource& blob) {
    char alignment[4];
    llvm::support::endian::write32le(alignment, blob.alignment);
    printer("\"0x");
    printHex(printer, {alignment, sizeof alignment});
    printHex(printer, blob.data);
    printer('"');
  }

  Printer& printer;
  bool isOpen = false;
  std::string_view openSection, openOwner;
};

void printMetadata(Printer& printer, const Context& context) {
  MetadataPrinter metadata(printer);
  for (const std::string_view key : printer.state().resourceKeys)
    if (const auto found = context.resources.find(key); found != context.resources.end())
      metadata.add("dialect", "builtin", key, {}, found->second);
  for (const ExternalResource& resource : context.externalResources)
    metadata.add("external", resource.owner, resource.key, resource.value, resource.blob);
  metadata.finish();
}

} // namespace

void print(OpRef op, llvm::raw_ostream& out, const PrintOptions& options) {
  const std::vector<Alias> aliases = options.localScope ? std::vector<Alias>() : findAliases(op, options);
  ValueNames names(op, options);
  const std::optional<ValueUsers> users = options.valueUsers ? std::optional(ValueUsers(op)) : std::nullopt;
  OpPrinter printer(options);
  // Each page that a copy of the text touches is a fault, so there is one buffer, in which most files never move.
  constexpr size_t usualSize = 60 << 10;
  out.SetUnbuffered();
  printer.out.reserve(usualSize);
  PrinterState& state = printer.state();
  state.context = &op.context();
  state.sink = &out;
  state.names = &names;
  state.users = users ? &*users : nullptr;
  state.body = &op.body();
  state.bodyNames = &names.of(op.body());
  for (const Alias& alias : aliases) state.remember(alias.node, alias.name, true);

  printAliases(printer, aliases, false);
  printOp(printer, op);
  if (!options.localScope) {
    printer('\n');
    printAliases(printer, aliases, true);
    printMetadata(printer, op.context());
  }
  out << printer.out.text();
}

} // namespace skerry
