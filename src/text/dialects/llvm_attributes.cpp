// The irregular parts of the syntax of the LLVM dialect's attributes.
#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/debug_info.ops.h"
#include "dialects/llvm/metadata.ops.h"
#include "text/dialects/llvm.hooks.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>

namespace skerry::ll {
namespace {

namespace dwarf = llvm::dwarf;

/// One of DWARF's sets of named numbers.
struct DwarfNames {
  std::string_view what;
  unsigned (*number)(llvm::StringRef);
  llvm::StringRef (*name)(unsigned);
  unsigned unknown = 0;

  /// A number stands for one that has no name.
  unsigned read(Parser& parser) const {
    if (parser.atNumber()) return static_cast<unsigned>(parser.unsignedInteger(UINT32_MAX));
    const Location location = parser.here();
    const std::string_view word = parser.keyword();
    const unsigned value = number(word);
    if (value == unknown) fail(location, "'{}' is no DWARF {}", word, what);
    return value;
  }
  Attr parse(Parser& parser) const {
    return integerAttr(parser.context(), integerType(parser.context(), 32, Signedness::Unsigned), read(parser));
  }
  void print(Printer& printer, uint64_t value) const {
    const std::string_view word = llvm::isUInt<32>(value) ? name(static_cast<unsigned>(value)) : "";
    word.empty() ? printer(value) : printer(word);
  }
};

constexpr DwarfNames tags{"tag", dwarf::getTag, dwarf::TagString, dwarf::DW_TAG_invalid};
constexpr DwarfNames encodings{"encoding", dwarf::getAttributeEncoding, dwarf::AttributeEncodingString};
constexpr DwarfNames languages{"language", dwarf::getLanguage, dwarf::LanguageString};
constexpr DwarfNames conventions{"calling convention", dwarf::getCallingConvention, dwarf::ConventionString};
constexpr DwarfNames operations{"operation", dwarf::getOperationEncoding, dwarf::OperationEncodingString};

bool isEncoding(uint64_t operation, size_t argument) { return operation == dwarf::DW_OP_LLVM_convert && argument > 0; }

Attr parseBound(Parser& parser, Type type) {
  const NumberToken token = parser.number();
  APInt bits;
  if (token.isFloat || llvm::StringRef(token.digits).getAsInteger(token.isHex() ? 0 : 10, bits))
    fail(token.location, "a range's bound must be an integer");
  bits = bits.zextOrTrunc(bitWidth(type));
  return integerAttr(parser.context(), type, token.isNegative ? -bits : bits);
}

} // namespace

Attr parseDwarfTag(Parser& parser) { return tags.parse(parser); }
void printDwarfTag(Printer& printer, Attr attr) { tags.print(printer, attr.value()); }
Attr parseDwarfEncoding(Parser& parser) { return encodings.parse(parser); }
void printDwarfEncoding(Printer& printer, Attr attr) { encodings.print(printer, attr.value()); }
Attr parseDwarfLanguage(Parser& parser) { return languages.parse(parser); }
void printDwarfLanguage(Printer& printer, Attr attr) { languages.print(printer, attr.value()); }
Attr parseDwarfConvention(Parser& parser) { return conventions.parse(parser); }
void printDwarfConvention(Printer& printer, Attr attr) { conventions.print(printer, attr.value()); }

/// `DW_OP_deref` or `DW_OP_LLVM_convert(16, DW_ATE_signed)`
void parseDwarfOperation(Parser& parser, MutableArrayRef<Attr> params) {
  using Field = DIExpressionElemAttr::Field;
  params[Field::opcode] = operations.parse(parser);
  if (!parser.at('(')) return;
  SmallVector<int64_t, 2> arguments;
  parser.list('(', ')', [&] {
    if (isEncoding(params[Field::opcode].value(), arguments.size()))
      arguments.push_back(encodings.read(parser));
    else
      arguments.push_back(parser.at('-') ? parser.integer() : static_cast<int64_t>(parser.unsignedInteger()));
  });
  params[Field::arguments] = denseArrayAttr(parser.context(), ArrayRef<int64_t>(arguments));
}

void printDwarfOperation(Printer& printer, Attr attr) {
  const DIExpressionElemAttr operation(attr);
  operations.print(printer, operation.opcode());
  const ArrayRef<uint64_t> arguments = operation.arguments().bytesAs<uint64_t>();
  for (const auto [index, argument] : llvm::enumerate(arguments)) {
    printer(index == 0 ? "(" : ", ");
    isEncoding(operation.opcode(), index) ? encodings.print(printer, argument) : printer(argument);
  }
  if (!arguments.empty()) printer(')');
}

/// `[DW_OP_deref, DW_OP_plus]`
Attr parseDwarfOperations(Parser& parser) {
  SmallVector<Attr, 4> elements;
  if (parser.at('[')) parser.list('[', ']', [&] { elements.push_back(parser.afterMnemonic(DIExpressionElem)); });
  return arrayAttr(parser.context(), elements);
}

void printDwarfOperations(Printer& printer, Attr elements) {
  if (elements.children().empty()) return;
  printer('[');
  printer.commaSeparated(elements.children(), [&](Attr element) { printDwarfOperation(printer, element); });
  printer(']');
}

/// `{<#a, 0>, <#b, 8>}`
Attr parseTbaaMembers(Parser& parser) {
  SmallVector<Attr, 8> members;
  parser.list('{', '}', [&] { members.push_back(parser.stripped(TbaaMember)); });
  return arrayAttr(parser.context(), members);
}

void printTbaaMembers(Printer& printer, Attr members) {
  printer('{');
  printer.commaSeparated(members.children(), [&](Attr member) { printer.stripped(member); });
  printer('}');
}

/// `i32, 0, 12`
void parseBounds(Parser& parser, MutableArrayRef<Attr> params) {
  const Location location = parser.here();
  const Type given = parser.type();
  if (!isInteger(given)) fail(location, "a range needs an integer type, not {}", given);
  for (Attr& bound : params) {
    parser.expect(',');
    bound = parseBound(parser, integerType(parser.context(), bitWidth(given)));
  }
}

void printBounds(Printer& printer, Attr range) {
  printer(typeOf(range.child(0)));
  for (const Attr bound : range.children()) printer(", ", llvm::toString(bitsOf(bound), 10, true));
}

/// MLIR 21 has no errno or target memory: there they are parts of the other and the inaccessible memory.
void parseNewerMemoryKinds(Parser&, MutableArrayRef<Attr> params) {
  using Field = MemoryEffectsAttr::Field;
  if (!params[Field::errnoMem]) params[Field::errnoMem] = params[Field::other];
  for (const unsigned field : {Field::targetMem0, Field::targetMem1})
    if (!params[field]) params[field] = params[Field::inaccessibleMem];
}
void printNewerMemoryKinds(Printer&, Attr) {}

} // namespace skerry::ll
