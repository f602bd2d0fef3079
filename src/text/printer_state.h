// What the printer's own files share. Hooks need none of it.
#pragma once

#include "text/characters.h"
#include "text/printer.h"
#include "text/value_names.h"

#include <llvm/ADT/SetVector.h>

namespace skerry {

class ValueUsers;

/// In a trial print, is told of what would have been printed.
class PrintObserver {
public:
  virtual void observe(Attr node) = 0;
  virtual void observeArgument(Body& body, Value argument) = 0;
  virtual void observeRegion(RegionRef region, const RegionStyle& style) = 0;
  virtual void observeGenericOp(OpRef op) = 0;

protected:
  ~PrintObserver() = default;
};

/// How a node is printed, if that is known: as its alias, or as it was before.
struct KnownText {
  uint32_t start = 0;
  uint32_t size : 31 = 0;
  uint32_t isAlias : 1 = 0;
};

struct PrinterState {
  /// Notes that the node is printed as `text`.
  void remember(Attr node, std::string_view text, bool isAlias);
  KnownText knownText(Attr node) const { return known.lookup(Id<Attr>(node.id())); }

  /// Null when there is only an attribute to print.
  Context* context = nullptr;
  /// Makes the defaults to compare with, if `context` is null.
  std::unique_ptr<Context> spareContext;
  PrintObserver* observer = nullptr;
  /// For a message: what would pass this size is left out.
  size_t sizeLimit = SIZE_MAX;
  unsigned depth = 0;

  IdMap<Id<Attr>, KnownText> known;
  TextBuffer knownTexts;
  DenseMap<Attr, uint64_t> distinctNumbers;
  llvm::SetVector<llvm::StringRef> resourceKeys;

  llvm::raw_ostream* sink = nullptr;
  ValueNames* names = nullptr;
  const ValueUsers* users = nullptr;
  /// Of the op being printed.
  Body* body = nullptr;
  const BodyNames* bodyNames = nullptr;
  unsigned indent = 0;
  std::string_view defaultDialect = "builtin";
};

// print_attributes.cpp
void printAndRemember(Printer& printer, Attr node);
/// The node itself, even if it has an alias; its parts may use theirs.
void printDefinition(Printer& printer, Attr node);
/// ` loc(…)`.
void printTrailingLocation(Printer& printer, Attr location, bool allowAlias);
/// Runs `print` one level deeper, unless that is too deep.
void printNested(Printer& printer, function_ref<void()> print);

// print_types.cpp
void printBuiltinType(Printer& printer, Type type);
/// `#dialect.body` or `#dialect<body>`, whichever `printBody`'s text allows.
void printDialectSymbol(Printer& printer, char sigil, std::string_view dialect, function_ref<void()> printBody);

// print_elements.cpp; each without its type.
/// Returns whether it is a float that had to be printed as its bits.
bool printScalar(Printer& printer, Type type, const APInt& bits);
void printElements(Printer& printer, Attr elements);
/// The bytes' digits, without "0x".
void printHex(Printer& printer, std::string_view bytes);

// print_affine.cpp
void printAffine(Printer& printer, Attr mapOrSet);

// print_syntax.cpp
/// What follows the name of an op that has a custom form.
void printOpSyntax(OpPrinter& printer, OpRef op);

// print_ops.cpp
void printOp(OpPrinter& printer, OpRef op);

/// Printer::write, for where it is worth inlining.
inline void writeNode(Printer& printer, Attr node) {
  const KnownText known = printer.state().knownText(node);
  // Inside a named node, a part may be printed otherwise than by itself.
  if (known.size == 0 || (!printer.openNodes.empty() && !known.isAlias)) return printAndRemember(printer, node);
  printer.out.appendPadded(&printer.state().knownTexts[known.start], known.size);
}

/// Likewise OpPrinter::write.
inline void writeValue(OpPrinter& printer, Value value) {
  const PrinterState& state = printer.state();
  if (!state.bodyNames) return; // On trial.
  const PackedName& name = state.bodyNames->values[value];
  if (name.size == 0) return printer.write(state.names->text(name));
  char* start = printer.out.reserve(sizeof name);
  std::memcpy(start, &name, sizeof name);
  printer.out.commit(start + name.size);
}

} // namespace skerry
