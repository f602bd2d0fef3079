// The syntax of the spirv dialect's types and attributes.
#include "dialects/spirv/type_rules.h"
#include "text/dialects/spirv.hooks.h"

namespace skerry::spirv {
namespace {

uint32_t parseWord(Parser& parser) { return static_cast<uint32_t>(parser.unsignedInteger(UINT32_MAX)); }

uint32_t parsePositive(Parser& parser, std::string_view what) {
  const Location location = parser.here();
  const uint32_t number = parseWord(parser);
  if (number == 0) fail(location, "{} cannot be 0", what);
  return number;
}

/// A type that another may hold. A pointer may also point to a function, or to `none`.
Type parsePart(Parser& parser, bool isPointee = false) {
  const Location location = parser.here();
  const Type type = parser.type();
  if (!isSpirvType(type) && !(isPointee && (type.is(kind::FunctionType) || type == types::none)))
    fail(location, "a SPIR-V type cannot hold {}", type);
  return type;
}

/// `@name x`; null if there is no symbol.
Attr parseSymbolicSize(Parser& parser) {
  if (!parser.at('@')) return {};
  const Attr symbol = symbolRefAttr(parser.context(), parser.symbolName());
  parser.expect('x');
  return symbol;
}

Attr parseDecorationParameter(Parser& parser) {
  if (!parser.atNumber()) return parser.attribute();
  const Attr number = parser.attribute();
  return number.is(kind::Integer) ? integerAttr(parser.context(), types::i32, signedValue(number)) : number;
}

/// `, Block, …`
Attr parseMoreDecorations(Parser& parser) {
  SmallVector<Attr, 4> decorations;
  while (parser.consume(',')) decorations.push_back(parseAppliedDecoration(parser));
  return decorationList(parser.context(), decorations);
}

void printMoreDecorations(Printer& printer, Attr list) {
  for (const Attr decoration : decorationsIn(list)) {
    printer(", ");
    printAppliedDecoration(printer, decoration);
  }
}

/// What ends a pointer or an array: its stride and its other decorations.
std::pair<uint32_t, Attr> parseLayout(Parser& parser) {
  const uint32_t stride = parser.consume(", stride =") ? parsePositive(parser, "a stride") : 0;
  const Attr decorations = parseMoreDecorations(parser);
  parser.expect('>');
  return {stride, decorations};
}

void printLayout(Printer& printer, Attr type) {
  if (const uint32_t stride = strideOf(type.asType())) printer(", stride=", stride);
  printMoreDecorations(printer, decorationsOf(type.asType()));
  printer('>');
}

Attr parsePointerEnd(Parser& parser, Type pointee) {
  const auto storage = static_cast<StorageClass>(parser.enumCase(storageClassDef));
  const auto [stride, decorations] = parseLayout(parser);
  return pointerType(parser.context(), pointee, storage, stride, decorations);
}

void printPointerEnd(Printer& printer, Attr type) {
  printer.enumCase(storageClassDef, static_cast<uint64_t>(storageClassOf(type.asType())));
  printLayout(printer, type);
}

/// `[4, NonWritable]`; gives the list of decorations.
Attr parseMemberBrackets(Parser& parser, SmallVectorImpl<uint32_t>& offsets) {
  if (!parser.consume('[')) return {};
  SmallVector<Attr, 4> decorations;
  if (parser.atNumber())
    offsets.push_back(parseWord(parser));
  else if (!parser.at(']'))
    decorations.push_back(parseAppliedDecoration(parser));
  while (parser.consume(',')) decorations.push_back(parseAppliedDecoration(parser));
  parser.expect(']');
  return decorationList(parser.context(), decorations);
}

Attr sortedDecorations(Context& context, Attr list) {
  if (decorationsIn(list).size() < 2) return list;
  SmallVector<Attr, 4> decorations(list.children());
  llvm::sort(decorations, [](Attr a, Attr b) { return std::pair(a.value(), a.id()) < std::pair(b.value(), b.id()); });
  return decorationList(context, decorations);
}

/// MLIR sorts the decorations of a struct that has no name.
Type parseLiteralStruct(Parser& parser, bool sorts) {
  const auto arranged = [&](Attr list) { return sorts ? sortedDecorations(parser.context(), list) : list; };
  const Location location = parser.here();
  SmallVector<Type, 8> members;
  SmallVector<uint32_t, 8> offsets;
  SmallVector<Attr, 8> decorations, names;
  parser.list('(', ')', [&] {
    if (names.emplace_back(parser.at('"') ? parser.stringAttribute() : Attr())) parser.expect(':');
    members.push_back(parsePart(parser));
    decorations.push_back(arranged(parseMemberBrackets(parser, offsets)));
  });
  if (!offsets.empty() && offsets.size() != members.size())
    fail(location, "either all of a struct's members have offsets, or none");
  return structType(parser.context(), {members, offsets, decorations, names, arranged(parseMoreDecorations(parser))});
}

Type parseNamedStruct(Parser& parser) {
  const Location location = parser.here();
  const Type named = namedStructType(parser.context(), parser.keywordOrString());
  const bool isOpen = llvm::is_contained(parser.openNodes, named);
  if (parser.at('>')) {
    if (!isOpen) fail(location, "a struct may be written without its members only inside itself");
    if (std::find(llvm::find(parser.openNodes, named), parser.openNodes.end(), Attr()) == parser.openNodes.end())
      fail(location, "a struct can hold itself only through a pointer");
    return named;
  }
  if (isOpen) fail(location, "a struct cannot be defined again inside itself");
  parser.expect(',');
  parser.openNodes.push_back(named);
  const Type body = parseLiteralStruct(parser, false);
  parser.openNodes.pop_back();
  if (!named.child(0)) Context::complete(named, body);
  if (named.child(0) != body) fail(location, "the struct's name already stands for {}", named);
  return named;
}

void printMember(Printer& printer, const StructParts& parts, size_t i) {
  if (!parts.memberNames.empty() && parts.memberNames[i]) printer(parts.memberNames[i], ": ");
  printer(parts.members[i]);
  const ArrayRef<Attr> decorations =
      decorationsIn(parts.memberDecorations.empty() ? Attr() : parts.memberDecorations[i]);
  if (parts.offsets.empty() && decorations.empty()) return;
  printer(" [");
  if (!parts.offsets.empty()) printer(parts.offsets[i], decorations.empty() ? "" : ", ");
  printer.commaSeparated(decorations, [&](Attr decoration) { printAppliedDecoration(printer, decoration); });
  printer(']');
}

void printLiteralStruct(Printer& printer, Type type) {
  const StructParts parts = structParts(type);
  printer('(');
  printer.commaSeparated(llvm::seq(parts.members.size()), [&](size_t i) { printMember(printer, parts, i); });
  printer(')');
  printMoreDecorations(printer, parts.decorations);
}

Attr parseCooperativeSize(Parser& parser) {
  if (const Attr symbol = parseSymbolicSize(parser)) return symbol;
  const uint32_t size = parsePositive(parser, "a matrix's size");
  parser.expect('x');
  return integerAttr(parser.context(), types::i32, size);
}

Attr parseCooperativeCase(Parser& parser, const EnumDef& def) {
  parser.expect(',');
  if (parser.at('@')) return symbolRefAttr(parser.context(), parser.symbolName());
  return integerAttr(parser.context(), types::i32, static_cast<int64_t>(parser.enumCase(def)));
}

/// A list in brackets of an enum's cases.
Attr parseCaseList(Parser& parser, Kind kind, bool allowOthers) {
  SmallVector<Attr, 16> cases;
  parser.list('[', ']', [&] {
    const bool isOther = allowOthers && parser.at('"');
    cases.push_back(isOther ? parser.stringAttribute()
                            : parser.context().intern(kind, parser.enumCase(*attrDef(kind).enumDef)));
  });
  return arrayAttr(parser.context(), cases);
}

} // namespace

Attr parseAppliedDecoration(Parser& parser) {
  const auto decoration = static_cast<Decoration>(parser.enumCase(decorationDef));
  SmallVector<Attr, 2> parameters;
  const auto read = [&] { parameters.push_back(parseDecorationParameter(parser)); };
  if (parser.consume('=')) parser.at('[') ? parser.list('[', ']', read) : read();
  return appliedDecoration(parser.context(), decoration, parameters);
}

void printAppliedDecoration(Printer& printer, Attr attr) {
  printer.enumCase(decorationDef, attr.value());
  const size_t count = attr.children().size();
  printer(count > 1 ? "=[" : count == 1 ? "=" : "");
  printer.commaSeparated(attr.children(), [&](Attr parameter) { printer.withoutType(parameter); });
  printer(count > 1 ? "]" : "");
}

Attr parsePointerBody(Parser& parser) {
  parser.expect('<');
  // Among the open structs, null marks a pointer.
  const bool isInStruct = !parser.openNodes.empty();
  if (isInStruct) parser.openNodes.emplace_back();
  const Type pointee = parsePart(parser, true);
  if (isInStruct) parser.openNodes.pop_back();
  parser.expect(',');
  return parsePointerEnd(parser, pointee);
}

void printPointerBody(Printer& printer, Attr attr) {
  printer('<', pointeeOf(attr.asType()), ", ");
  printPointerEnd(printer, attr);
}

Attr parseUntypedPointerBody(Parser& parser) {
  parser.expect('<');
  return parsePointerEnd(parser, {});
}

void printUntypedPointerBody(Printer& printer, Attr attr) {
  printer('<');
  printPointerEnd(printer, attr);
}

Attr parseArrayBody(Parser& parser) {
  parser.expect('<');
  const Attr symbol = parseSymbolicSize(parser);
  const uint32_t length = symbol ? 0 : parsePositive(parser, "an array's length");
  if (!symbol) parser.expect('x');
  const Type element = parsePart(parser);
  const auto [stride, decorations] = parseLayout(parser);
  return arrayType(parser.context(), length, element, stride, decorations, symbol);
}

void printArrayBody(Printer& printer, Attr attr) {
  const Type type = attr.asType();
  arrayLengthSymbol(type) ? printer('<', arrayLengthSymbol(type)) : printer('<', arrayLength(type));
  printer(" x ", elementType(type));
  printLayout(printer, type);
}

Attr parseRuntimeArrayBody(Parser& parser) {
  parser.expect('<');
  const Type element = parsePart(parser);
  const auto [stride, decorations] = parseLayout(parser);
  return runtimeArrayType(parser.context(), element, stride, decorations);
}

void printRuntimeArrayBody(Printer& printer, Attr attr) {
  printer('<', elementType(attr.asType()));
  printLayout(printer, attr);
}

Attr parseStructBody(Parser& parser) {
  parser.expect('<');
  const Type type = parser.at('(') ? parseLiteralStruct(parser, true) : parseNamedStruct(parser);
  parser.expect('>');
  return type;
}

void printStructBody(Printer& printer, Attr attr) {
  printer('<');
  if (!attr.isNamed()) {
    printLiteralStruct(printer, attr.asType());
    return printer('>');
  }
  printer.keywordOrString(attr.bytes());
  if (!llvm::is_contained(printer.openNodes, attr)) {
    printer(", ");
    printer.openNodes.push_back(attr);
    printLiteralStruct(printer, attr.asType());
    printer.openNodes.pop_back();
  }
  printer('>');
}

Attr parseMatrixBody(Parser& parser) {
  const Location location = parser.here();
  parser.expect('<');
  const uint32_t columns = parseWord(parser);
  parser.expect('x');
  const Type column = parsePart(parser);
  parser.expect('>');
  if (columns < 2 || columns > 4) fail(location, "a matrix has 2, 3 or 4 columns, not {}", columns);
  if (!isVector(column) || !isFloat(elementType(column)) || laneCount(column) < 2 || laneCount(column) > 4)
    fail(location, "a matrix's column is a vector of 2, 3 or 4 floats, not {}", column);
  return matrixType(parser.context(), columns, column);
}

void printMatrixBody(Printer& printer, Attr attr) {
  printer('<', arrayLength(attr.asType()), " x ", elementType(attr.asType()), '>');
}

Attr parseCooperativeMatrixBody(Parser& parser) {
  parser.expect('<');
  const Attr rows = parseCooperativeSize(parser), columns = parseCooperativeSize(parser);
  const Type element = parsePart(parser);
  const Attr scope = parseCooperativeCase(parser, scopeDef),
             use = parseCooperativeCase(parser, cooperativeMatrixUseDef);
  if (scope.is(kind::Integer) && Scope(scope.value()) != Scope::Workgroup && Scope(scope.value()) != Scope::Subgroup)
    fail(parser.here(), "a cooperative matrix needs the scope Workgroup or Subgroup");
  parser.expect('>');
  return cooperativeMatrixType(parser.context(), element, {rows, columns, scope, use});
}

void printCooperativeMatrixBody(Printer& printer, Attr attr) {
  const auto [rows, columns, scope, use] = cooperativeShape(attr.asType());
  printer('<');
  for (const Attr size : {rows, columns}) size.is(kind::Integer) ? printer(size.value(), 'x') : printer(size, " x ");
  printer(elementType(attr.asType()));
  for (const auto& [part, def] : {std::pair(scope, &scopeDef), std::pair(use, &cooperativeMatrixUseDef)}) {
    printer(", ");
    part.is(kind::Integer) ? printer.enumCase(*def, part.value()) : printer(part);
  }
  printer('>');
}

Attr parseTensorBody(Parser& parser) {
  const Location location = parser.here();
  parser.expect('<');
  SmallVector<int64_t, 4> sizes;
  const bool isRanked = !parser.consume('*');
  isRanked ? parser.dimensions(sizes, true) : parser.expect('x');
  if (isRanked && sizes.empty()) fail(location, "a tensor needs a dimension, or '*'");
  if (llvm::is_contained(sizes, 0)) fail(location, "a tensor's size cannot be 0");
  if (llvm::is_contained(sizes, dynamicSize) && !llvm::all_equal(sizes))
    fail(location, "either all of a tensor's sizes are known, or none");
  const Type element = parsePart(parser);
  parser.expect('>');
  return armTensorType(parser.context(), sizes, element);
}

void printTensorBody(Printer& printer, Attr attr) {
  printer(shape(attr.asType()).empty() ? "<*x" : "<");
  for (const int64_t size : shape(attr.asType())) size == dynamicSize ? printer("?x") : printer(size, 'x');
  printer(elementType(attr.asType()), '>');
}

Attr parseCapabilities(Parser& parser) { return parseCaseList(parser, CapabilityKind, false); }
Attr parseExtensions(Parser& parser) { return parseCaseList(parser, ExtensionKind, true); }

void printCapabilities(Printer& printer, Attr attr) {
  printer('[');
  printer.commaSeparated(attr.children(), [&](Attr each) {
    each.is(kind::String) ? printer(each) : printer.enumCase(*attrDef(each.kind()).enumDef, each.value());
  });
  printer(']');
}

void printExtensions(Printer& printer, Attr attr) { printCapabilities(printer, attr); }

void parseDevice(Parser& parser, MutableArrayRef<Attr> params) {
  using Field = TargetEnvAttr::Field;
  Context& context = parser.context();
  const char* start = parser.position();
  if (!parser.consume(',') || parser.peekKeyword().empty()) return parser.moveTo(start);
  params[Field::vendor] = context.intern(VendorKind, parser.enumCase(vendorDef));
  if (!parser.consume(':')) return;
  params[Field::deviceType] = context.intern(DeviceTypeKind, parser.enumCase(deviceTypeDef));
  if (!parser.consume(':')) return;
  params[Field::deviceId] = integerAttr(context, integerType(context, 32, Signedness::Unsigned), parseWord(parser));
}

void printDevice(Printer& printer, Attr node) {
  const TargetEnvAttr target(node);
  if (target.vendor() == Vendor::Unknown) return;
  printer(", ", toString(target.vendor()));
  if (target.deviceType() == DeviceType::Unknown) return;
  printer(':', toString(target.deviceType()));
  if (target.hasDeviceId()) printer(':', target.deviceId());
}

} // namespace skerry::spirv
