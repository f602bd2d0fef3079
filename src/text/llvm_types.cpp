// The syntax of the LLVM dialect's types.
#include "text/llvm_types.h"

#include "dialects/llvm/types.h"
#include "text/dialects/llvm.hooks.h"

namespace skerry::ll {
namespace {

constexpr Kind allKinds[] = {Pointer, Struct,   Array,    Function, Void,           Token,
                             Label,   Metadata, PpcFp128, X86Amx,   TargetExtension};

std::string_view mnemonicOf(Kind kind) { return attrDef(kind).name.substr(std::string_view("llvm.").size()); }

Type parseTypeExcept(Parser& parser, std::initializer_list<Kind> refused, std::string_view role) {
  const Location location = parser.here();
  const Type type = parseLlvmType(parser);
  if (llvm::is_contained(refused, type.kind())) fail(location, "{} cannot be {}", type, role);
  return type;
}

Type parseMember(Parser& parser) {
  return parseTypeExcept(parser, {Void, Label, Metadata, Function, Token}, "a member of an array or struct");
}

Type parseLiteralStruct(Parser& parser) {
  const bool packed = parser.consume("packed");
  SmallVector<Type, 16> fields;
  parser.list('(', ')', [&] { fields.push_back(parseMember(parser)); });
  return structType(parser.context(), fields, packed);
}

/// From its name to its closing bracket.
Type parseNamedStruct(Parser& parser) {
  const Location location = parser.here();
  const Type named = namedStructType(parser.context(), parser.string());
  const bool isOpen = llvm::is_contained(parser.openNodes, named);
  if (parser.at('>')) {
    if (!isOpen) fail(location, "a struct may be written without its body only inside itself");
    return named;
  }
  if (isOpen) fail(location, "a struct cannot be defined again inside itself");
  parser.expect(',');
  parser.openNodes.push_back(named);
  const Attr body = parser.consume("opaque") ? unitAttr : parseLiteralStruct(parser);
  parser.openNodes.pop_back();
  if (!named.child(0)) Context::complete(named, body);
  if (named.child(0) != body) fail(location, "the struct's name already stands for {}", named);
  return named;
}

void printTypes(Printer& printer, ArrayRef<Type> types) {
  printer.commaSeparated(types, [&](Type type) { printLlvmType(printer, type); });
}

void printLiteralStruct(Printer& printer, Type type) {
  printer(isPacked(type) ? "packed (" : "(");
  printTypes(printer, structFields(type));
  printer(')');
}

} // namespace

Type parseLlvmType(Parser& parser) {
  const std::string_view word = parser.peekKeyword();
  for (const Kind kind : allKinds) {
    if (word != mnemonicOf(kind)) continue;
    const Parser::Nested nested(parser);
    parser.moveTo(word.end());
    return parser.afterMnemonic(kind).asType();
  }
  return parser.type();
}

void printLlvmType(Printer& printer, Type type) {
  if (dialectOf(type.kind()) != Dialect::llvm || type.is(PpcFp128)) return printer(type);
  printer(mnemonicOf(type.kind()));
  printer.afterMnemonic(type);
}

Attr parsePointerBody(Parser& parser) {
  if (!parser.consume('<')) return pointerType(parser.context());
  if (!parser.atNumber()) fail(parser.here(), "expected an address space; pointers have no element type");
  const auto space = static_cast<unsigned>(parser.unsignedInteger(UINT32_MAX));
  parser.expect('>');
  return pointerType(parser.context(), space);
}

void printPointerBody(Printer& printer, Attr type) {
  if (const unsigned space = addressSpace(type.asType())) printer('<', space, '>');
}

Attr parseArrayBody(Parser& parser) {
  parser.expect('<');
  const uint64_t length = parser.unsignedInteger();
  parser.expect("x");
  const Type element = parseMember(parser);
  parser.expect('>');
  return arrayType(parser.context(), length, element);
}

void printArrayBody(Printer& printer, Attr type) {
  printer('<', arrayLength(type.asType()), " x ");
  printLlvmType(printer, elementType(type.asType()));
  printer('>');
}

Attr parseStructBody(Parser& parser) {
  parser.expect('<');
  if (parser.peekKeyword() == "opaque") fail(parser.here(), "only a struct with a name can be opaque");
  const Type type = parser.at('"') ? parseNamedStruct(parser) : parseLiteralStruct(parser);
  parser.expect('>');
  return type;
}

void printStructBody(Printer& printer, Attr node) {
  const Type type = node.asType();
  printer('<');
  if (!type.isNamed()) {
    printLiteralStruct(printer, type);
    return printer('>');
  }
  printer.string(structName(type));
  if (isOpaqueStruct(type)) {
    printer(", opaque");
  } else if (!llvm::is_contained(printer.openNodes, type)) {
    printer(", ");
    printer.openNodes.push_back(type);
    printLiteralStruct(printer, type);
    printer.openNodes.pop_back();
  }
  printer('>');
}

Attr parseFunctionTypeBody(Parser& parser) {
  parser.expect('<');
  const Type result = parseTypeExcept(parser, {Function, Metadata, Label}, "a function's result");
  SmallVector<Type, 8> parameters;
  bool variadic = false;
  parser.list('(', ')', [&] {
    if (variadic) fail(parser.here(), "no parameter can follow '...'");
    variadic = parser.consume("...");
    if (!variadic) parameters.push_back(parseTypeExcept(parser, {Void, Function}, "a function's parameter"));
  });
  parser.expect('>');
  return functionType(parser.context(), result, parameters, variadic);
}

void printFunctionTypeBody(Printer& printer, Attr node) {
  const Type type = node.asType();
  printer('<');
  printLlvmType(printer, returnType(type));
  printer(" (");
  printTypes(printer, parameterTypes(type));
  if (isVariadic(type)) printer(parameterTypes(type).empty() ? "..." : ", ...");
  printer(")>");
}

Attr parseTargetExtensionBody(Parser& parser) {
  parser.expect('<');
  SmallVector<Attr, 4> children{parser.stringAttribute()};
  SmallVector<uint32_t, 8> numbers;
  while (parser.consume(',')) {
    if (numbers.empty() && !parser.atNumber())
      children.push_back(parseLlvmType(parser));
    else
      numbers.push_back(static_cast<uint32_t>(parser.unsignedInteger(UINT32_MAX)));
  }
  parser.expect('>');
  return parser.context().intern(TargetExtension, 0, children, asBytes<uint32_t>(numbers));
}

void printTargetExtensionBody(Printer& printer, Attr type) {
  printer('<', type.child(0));
  for (const Attr parameter : type.children().drop_front()) printer(", ", parameter);
  for (const uint32_t number : type.bytesAs<uint32_t>()) printer(", ", number);
  printer('>');
}

} // namespace skerry::ll
