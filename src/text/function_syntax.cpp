#include "text/function_syntax.h"

namespace skerry {
namespace {

/// One dictionary for each argument or result, unless all are empty.
void setDictionaries(OpParser& parser, Common which, MutableArrayRef<Attr> dictionaries) {
  if (llvm::all_of(dictionaries, [](Attr dictionary) { return entries(dictionary).empty(); })) return;
  const int field = opDef(parser.opcode()).field(which);
  if (field < 0) fail(parser.opLocation(), "'{}' takes no attributes in its signature", opDef(parser.opcode()).name);
  for (Attr& dictionary : dictionaries)
    if (!dictionary) dictionary = dictionaryAttr(parser.context(), {});
  parser.set(field, arrayAttr(parser.context(), dictionaries));
}

/// `(i32 {attrs}, f32)`
void parseTypesWithAttrs(OpParser& parser, Common which, SmallVectorImpl<Type>& types) {
  SmallVector<Attr, 8> dictionaries;
  parser.list('(', ')', [&] {
    types.push_back(parser.type());
    dictionaries.push_back(parser.optionalDictionary());
  });
  setDictionaries(parser, which, dictionaries);
}

void parseResults(OpParser& parser, SmallVectorImpl<Type>& results) {
  if (parser.at('('))
    parseTypesWithAttrs(parser, Common::ResultAttrs, results);
  else
    results.push_back(parser.type());
}

EntryArgument parseParameter(OpParser& parser) {
  if (parser.at('%')) return parser.entryArgument(true);
  const EntryArgument unnamed{.type = parser.type(), .attrs = parser.optionalDictionary()};
  // A declaration has nowhere to keep it.
  parser.optionalLocation();
  return unnamed;
}

Attr dictionaryAt(Attr dictionaries, size_t index) {
  return dictionaries && index < dictionaries.children().size() ? dictionaries.child(index) : Attr();
}

void printTypesWithAttrs(OpPrinter& printer, ArrayRef<Type> types, Attr dictionaries) {
  printer.commaSeparated(llvm::seq(types.size()), [&](size_t i) {
    printer(types[i]);
    if (const Attr attrs = dictionaryAt(dictionaries, i); !entries(attrs).empty()) printer(' ', attrs);
  });
}

void printResults(OpPrinter& printer, OpRef op, ArrayRef<Type> results) {
  const Attr dictionaries = op.attr(Common::ResultAttrs);
  const bool isBare =
      results.size() == 1 && !results[0].is(kind::FunctionType) && entries(dictionaryAt(dictionaries, 0)).empty();
  if (isBare) return printer(" -> ", results[0]);
  printer(" -> (");
  printTypesWithAttrs(printer, results, dictionaries);
  printer(')');
}

} // namespace

Signature parseSignature(OpParser& parser, bool allowVariadic) {
  Signature signature;
  SmallVector<Attr, 8> dictionaries;
  parser.list('(', ')', [&] {
    if (signature.isVariadic) fail(parser.here(), "no parameter can follow '...'");
    signature.isVariadic = allowVariadic && parser.at('.') && parser.consume("...");
    if (signature.isVariadic) return;
    if (!signature.arguments.empty() && parser.at('%') != (signature.arguments[0].name.position != nullptr))
      fail(parser.here(), "either all of a function's parameters have names, or none");
    const EntryArgument& argument = signature.arguments.emplace_back(parseParameter(parser));
    signature.inputs.push_back(argument.type);
    dictionaries.push_back(argument.attrs);
  });
  setDictionaries(parser, Common::ArgAttrs, dictionaries);
  if (parser.consume("->")) parseResults(parser, signature.results);
  return signature;
}

void parseFunctionBody(OpParser& parser, const Signature& signature) {
  const Location location = parser.here();
  if (parser.at('{') && parser.region(signature.arguments).empty()) fail(location, "a function's body cannot be empty");
}

Signature parseCallSignature(OpParser& parser) {
  Signature signature;
  parseTypesWithAttrs(parser, Common::ArgAttrs, signature.inputs);
  parser.expect("->");
  parseResults(parser, signature.results);
  return signature;
}

void printSignature(OpPrinter& printer, OpRef function, ArrayRef<Type> inputs, ArrayRef<Type> results,
                    bool isVariadic) {
  const Attr dictionaries = function.attr(Common::ArgAttrs);
  printer('(');
  if (function.region().empty())
    printTypesWithAttrs(printer, inputs, dictionaries);
  else
    printer.commaSeparated(llvm::seq(static_cast<unsigned>(inputs.size())), [&](unsigned i) {
      printer.entryArgument(function.region(), i, dictionaryAt(dictionaries, i));
    });
  if (isVariadic) printer(inputs.empty() ? "..." : ", ...");
  printer(')');
  if (!results.empty()) printResults(printer, function, results);
}

void printFunctionBody(OpPrinter& printer, OpRef function) {
  if (function.region().empty()) return;
  printer(' ');
  printer.region(function.region(), {.entryArguments = false});
}

void printCallSignature(OpPrinter& printer, OpRef call, ArrayRef<Type> inputs, ArrayRef<Type> results) {
  printer('(');
  printTypesWithAttrs(printer, inputs, call.attr(Common::ArgAttrs));
  printer(')');
  printResults(printer, call, results);
}

} // namespace skerry
