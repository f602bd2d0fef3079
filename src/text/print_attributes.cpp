// Prints attributes and locations, and remembers the text of those that it has printed.
#include "support/limits.h"
#include "support/stack.h"
#include "text/printer_state.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry {
namespace {

constexpr size_t longestRemembered = 4096;
constexpr size_t longestInMessage = 1000;

/// Which `: type` is left out after a literal.
enum class Elision : uint8_t { None, Usual, All };

void printEntries(Printer& printer, ArrayRef<NamedAttr> entries) {
  printer('{');
  printer.commaSeparated(entries, [&](const NamedAttr& entry) {
    printer.keywordOrString(entry.name.bytes());
    if (entry.value != unitAttr) printer(" = ", entry.value);
  });
  printer('}');
}

void printStridedLayout(Printer& printer, Attr layout) {
  const auto printStride = [&](int64_t stride) { stride == dynamicSize ? printer('?') : printer(stride); };
  printer("strided<[");
  printer.commaSeparated(layout.bytesAs<int64_t>(), printStride);
  printer(']');
  if (layout.value() != 0) {
    printer(", offset: ");
    printStride(static_cast<int64_t>(layout.value()));
  }
  printer('>');
}

void printDistinct(Printer& printer, Attr distinct) {
  DenseMap<Attr, uint64_t>& numbers = printer.state().distinctNumbers;
  const uint64_t number = printer.numberDistinct ? printer.numberDistinct(distinct)
                                                 : numbers.try_emplace(distinct, numbers.size()).first->second;
  printer("distinct[", number, "]<");
  if (distinct.child(0) != unitAttr) printer(distinct.child(0));
  printer('>');
}

void printFileLocation(Printer& printer, Attr location) {
  if (printer.options.prettyDebugInfo)
    printer(location.child(0).bytes());
  else
    printer(location.child(0));
  printer(':', lineOf(location), ':', columnOf(location));
  const ArrayRef<uint32_t> end = location.bytesAs<uint32_t>();
  if (end.empty() || (end[0] == lineOf(location) && end[1] == columnOf(location))) return;
  printer(" to ");
  if (end[0] != lineOf(location)) printer(end[0]);
  printer(':', end[1]);
}

/// What stands inside `loc(…)`.
void printLocationBody(Printer& printer, Attr location) {
  const bool pretty = printer.options.prettyDebugInfo;
  const auto printPart = [&](Attr part) {
    if (printer.state().knownText(part).isAlias) return printer(part);
    printNested(printer, [&] { printLocationBody(printer, part); });
  };
  switch (location.kind()) {
  case kind::FileLoc: return printFileLocation(printer, location);
  case kind::NameLoc:
    printer(location.child(0));
    if (location.child(1) == unknownLoc) return;
    printer('(');
    printPart(location.child(1));
    return printer(')');
  case kind::CallSiteLoc: {
    const bool onOneLine = !pretty || (location.child(0).is(kind::NameLoc) && location.child(1).is(kind::FileLoc));
    if (!pretty) printer("callsite(");
    printPart(location.child(0));
    printer(onOneLine ? " at " : "\n at ");
    printPart(location.child(1));
    return printer(pretty ? "" : ")");
  }
  case kind::FusedLoc:
    if (!pretty) printer("fused");
    if (location.child(0)) printer('<', location.child(0), '>');
    printer('[');
    printer.commaSeparated(location.children().drop_front(), printPart);
    return printer(']');
  default: return printer(pretty ? "[unknown]" : "unknown");
  }
}

void printLocation(Printer& printer, Attr location) {
  if (printer.options.prettyDebugInfo) return printLocationBody(printer, location);
  printer("loc(");
  printLocationBody(printer, location);
  printer(')');
}

/// The builtin attributes that have no `: type`.
void printUntyped(Printer& printer, Attr attr) {
  switch (attr.kind()) {
  case kind::Unit: return printer("unit");
  case kind::Dictionary: return printEntries(printer, entries(attr));
  case kind::StridedLayout: return printStridedLayout(printer, attr);
  case kind::AffineMap:
  case kind::IntegerSet: return printAffine(printer, attr);
  case kind::Distinct: return printDistinct(printer, attr);
  case kind::Array:
    printer('[');
    printer.commaSeparated(attr.children(), [&](Attr element) { printer.withoutUsualType(element); });
    return printer(']');
  case kind::SymbolRef:
    for (const auto [index, name] : llvm::enumerate(attr.children())) {
      if (index != 0) printer("::");
      printer.symbolName(name.bytes());
    }
    return;
  case kind::DenseArray:
    printer("array<", attr.child(0), attr.bytes().empty() ? "" : ": ");
    printer.denseArrayElements(attr);
    return printer('>');
  default: return printLocation(printer, attr);
  }
}

bool isLiteral(Attr attr) { return attr.is(kind::String) || typeOf(attr); }

void printLiteral(Printer& printer, Attr attr, Elision elision) {
  const Type type = typeOf(attr);
  bool needsType = type && type != types::none && elision != Elision::All;
  if (attr.is(kind::Integer) || attr.is(kind::Float)) {
    const bool isInHex = printScalar(printer, type, bitsOf(attr));
    const bool isUsual = type == types::i64 || (type == types::f64 && !isInHex);
    needsType = needsType && type != types::i1 && !(isUsual && elision == Elision::Usual);
  } else if (attr.is(kind::String)) {
    printer.string(attr.bytes());
  } else if (attr.is(kind::Opaque)) {
    printDialectSymbol(printer, '#', attr.child(0).bytes(), [&] { printer(attr.bytes()); });
  } else {
    printElements(printer, attr);
  }
  if (needsType) printer(" : ", type);
}

void printDialectNode(Printer& printer, Attr node) {
  const std::string_view name = attrDef(node.kind()).name;
  const size_t dot = name.find('.');
  printDialectSymbol(printer, node.isType() ? '!' : '#', name.substr(0, dot), [&] {
    printer(name.substr(dot + 1));
    printer.afterMnemonic(node);
  });
}

} // namespace

void printAndRemember(Printer& printer, Attr node) {
  PrinterState& state = printer.state();
  if (state.observer) return state.observer->observe(node);
  const size_t start = printer.out.size();
  printDefinition(printer, node);
  // A long attribute is data, which is seldom printed twice.
  if (state.context && state.depth == 0 && (node.isType() || printer.out.size() - start <= longestRemembered))
    state.remember(node, printer.out.text().substr(start), false);
}

void PrinterState::remember(Attr node, std::string_view text, bool isAlias) {
  if (!isAlias && knownTexts.size() > INT32_MAX) return;
  known.grow(Id<Attr>(node.id())) = {static_cast<uint32_t>(knownTexts.size()), static_cast<uint32_t>(text.size()),
                                     isAlias};
  knownTexts.append(text);
  knownTexts.reserve(TextBuffer::padding);
}

void printNested(Printer& printer, function_ref<void()> print) {
  // A level of the text can take two calls, and aliases may double what the parser allows.
  constexpr unsigned deepest = 4 * limits::nesting;
  constexpr size_t longestNest = 1 << 27;
  PrinterState& state = printer.state();
  if (printer.out.size() > state.sizeLimit) return;
  if (state.depth == deepest) fail(Location(), "an attribute nests too deep to be printed without aliases");
  // Aliases that each use the one before twice stand for more text than any machine holds.
  if (state.depth > 16 && printer.out.size() > longestNest)
    fail(Location(), "an attribute or type is too large to print");
  ++state.depth;
  needsNewStack(state.depth) ? runOnNewStack(print) : print();
  --state.depth;
}

void printDefinition(Printer& printer, Attr node) {
  if (isDialectKind(node.kind())) return printDialectNode(printer, node);
  printNested(printer, [&] {
    if (node.isType())
      printBuiltinType(printer, node.asType());
    else if (isLiteral(node))
      printLiteral(printer, node, Elision::None);
    else
      printUntyped(printer, node);
  });
}

void printTrailingLocation(Printer& printer, Attr location, bool allowAlias) {
  printer(' ');
  if (allowAlias && !printer.options.prettyDebugInfo && printer.state().knownText(location).isAlias)
    printer("loc(", location, ')');
  else
    printLocation(printer, location);
}

Printer::Printer(const PrintOptions& options) : options(options), ownState(std::make_unique<PrinterState>()) {}

Printer::~Printer() = default;

void Printer::limitSize(size_t size) const { state().sizeLimit = size; }

void Printer::write(Attr attr) { attr ? writeNode(*this, attr) : write("<<NULL>>"); }

void Printer::write(ArrayRef<Attr> attrs) {
  commaSeparated(attrs, [&](Attr attr) { write(attr); });
}

void Printer::withoutType(Attr attr) {
  if (!attr || state().observer || !isLiteral(attr)) return write(attr);
  printLiteral(*this, attr, Elision::All);
}

void Printer::withoutUsualType(Attr attr) {
  if (!attr.is(kind::Integer) && !attr.is(kind::Float)) return write(attr);
  printLiteral(*this, attr, Elision::Usual);
}

void Printer::stripped(Attr node) {
  if (state().observer || state().knownText(node).isAlias) return write(node);
  const size_t start = out.size();
  afterMnemonic(node);
  if (out.size() == start) write(node);
}

void Printer::attribute(Attr attr, const AttrShape& shape) {
  using Form = AttrShape::Form;
  if (shape.form == Form::Enum && shape.type) {
    const bool quoted = shape.enumDef->separator == "|" && std::popcount(attr.value()) > 1;
    return quoted ? string(shape.enumDef->spell(attr.value())) : enumCase(*shape.enumDef, attr.value());
  }
  if (shape.form == Form::Enum || shape.form == Form::Node) return stripped(attr);
  if (shape.form == Form::DenseArray) return denseArray(attr);
  return shape.type || shape.form == Form::String ? withoutType(attr) : write(attr);
}

void Printer::enumCase(const EnumDef& def, uint64_t value) {
  for (const EnumCase& option : def.cases)
    if (option.value == value) return keywordOrString(option.spelling);
  write(def.spell(value));
}

void Printer::string(std::string_view text) {
  char* next = out.reserve(3 * text.size() + 2);
  *next++ = '"';
  for (const char c : text) {
    if (llvm::isPrint(c) && c != '"') {
      *next++ = c;
      if (c == '\\') *next++ = c;
    } else {
      *next++ = '\\';
      *next++ = llvm::hexdigit(static_cast<uint8_t>(c) >> 4);
      *next++ = llvm::hexdigit(c & 15);
    }
  }
  *next++ = '"';
  out.commit(next);
}

void Printer::keywordOrString(std::string_view text) { isKeyword(text) ? write(text) : string(text); }

void Printer::symbolName(std::string_view name) {
  write('@');
  keywordOrString(name);
}

std::string toString(Attr attr) {
  Printer printer({.elideElementsIfLarger = longestInMessage});
  printer.limitSize(longestInMessage);
  printer(attr);
  const std::string_view text = printer.out.text();
  return text.size() > longestInMessage ? std::string(text.substr(0, longestInMessage)) + "..." : std::string(text);
}

} // namespace skerry
