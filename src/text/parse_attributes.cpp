// Reads the builtin attributes and locations.
#include "support/limits.h"
#include "text/parser_state.h"

#include <llvm/ADT/SmallSet.h>

namespace skerry {
namespace {

Attr parseArray(Parser& parser) {
  const Parser::Nested nested(parser);
  const Location location = parser.here();
  SmallVector<Attr, 8> elements;
  parser.list('[', ']', [&] { elements.push_back(parser.attribute()); });
  return parser.checkedContainer(arrayAttr(parser.context(), elements), location);
}

Attr parseDictionary(Parser& parser) {
  const Parser::Nested nested(parser);
  const Location location = parser.here();
  SmallVector<NamedAttr, 8> entries;
  llvm::SmallDenseSet<Attr, 16> names;
  parser.list('{', '}', [&] {
    const Location nameLocation = parser.here();
    if (!parser.at('"') && !startsKeyword(parser.peek())) parser.failExpected("an attribute's name");
    const Attr name = stringAttr(parser.context(), parser.keywordOrString());
    if (name.bytes().empty()) fail(nameLocation, "an attribute's name cannot be empty");
    if (!names.insert(name).second) fail(nameLocation, "the dictionary has the key {} twice", name);
    entries.push_back({name, parser.consume('=') ? parser.attribute() : unitAttr});
  });
  return parser.checkedContainer(dictionaryAttr(parser.context(), entries), location);
}

Attr parseNumber(Parser& parser, Type type) {
  const NumberToken token = parser.number();
  if (!type) type = parser.consume(':') ? parser.type() : token.isFloat ? types::f64 : types::i64;
  if (token.isFloat && isDialectKind(type.kind())) [[unlikely]] // MLIR blames what follows the type.
    throw Error(parser.here(), format("a float cannot have the type {}", type)).note(token.location, "it is here");
  return scalarAttr(parser.context(), type, literalBits(token, type));
}

Attr parseTypedString(Parser& parser, Type type) {
  const Attr string = parser.stringAttribute();
  if (!type && parser.consume(':')) type = parser.type();
  return !type || type == types::none ? string : parser.context().intern(kind::String, 0, {type}, string.bytes());
}

Attr parseDialectAttribute(Parser& parser, Type type) {
  if (atAlias(parser)) return parseSigilled(parser);
  const Parser::Nested nested(parser);
  const std::string_view key = parser.openNodes.empty() ? TextCache::keyOfWord(parser) : std::string_view();
  const Attr attr =
      parser.state().cache.read(parser.context(), parser, key, '>', [&] { return parseSigilled(parser); });
  // Any dialect's attribute may be followed by a type, but only an unknown one keeps it.
  if (!type && parser.consume(':')) type = parser.type();
  if (!type || !attr.is(kind::Opaque)) return attr;
  return parser.context().intern(kind::Opaque, 0, {attr.child(0), type}, attr.bytes());
}

Attr parseStridedLayout(Parser& parser) {
  const auto parseStride = [&] { return parser.consume('?') ? dynamicSize : parser.integer(-INT64_MAX); };
  SmallVector<int64_t, 4> strides;
  parser.expect('<');
  parser.list('[', ']', [&] { strides.push_back(parseStride()); });
  int64_t offset = 0;
  if (parser.consume(',')) {
    parser.expect("offset:");
    offset = parseStride();
  }
  parser.expect('>');
  return parser.context().intern(kind::StridedLayout, offset, {}, asBytes<int64_t>(strides));
}

Attr parseDistinct(Parser& parser) {
  const Location location = parser.here();
  parser.expect('[');
  const uint64_t number = parser.unsignedInteger();
  parser.expect("]<");
  const Attr referenced = parser.at('>') ? unitAttr : parser.attribute();
  parser.expect('>');
  if (parser.resolveDistinct) return parser.resolveDistinct(number, referenced);
  Attr& distinct = parser.state().distinctAttrs[number];
  if (!distinct) distinct = distinctAttr(parser.context(), referenced);
  if (distinct.child(0) != referenced) fail(location, "distinct[{}] already refers to {}", number, distinct.child(0));
  return distinct;
}

Attr parseLocationAttribute(Parser& parser) {
  parser.expect('(');
  const Attr location = parser.location();
  parser.expect(')');
  return location;
}

/// An attribute that starts with a keyword, and what reads the rest of it.
struct KeywordForm {
  std::string_view keyword;
  Attr (*parse)(Parser&, Type);
};

template <Attr (*parse)(Parser&)>
Attr untyped(Parser& parser, Type) {
  return parse(parser);
}

constexpr KeywordForm keywordForms[] = {
    {"true", [](Parser& parser, Type) { return boolAttr(parser.context(), true); }},
    {"false", [](Parser& parser, Type) { return boolAttr(parser.context(), false); }},
    {"loc", untyped<parseLocationAttribute>},
    {"dense", parseDenseElements},
    {"array", untyped<parseDenseArray>},
    {"unit", [](Parser&, Type) { return unitAttr; }},
    {"distinct", untyped<parseDistinct>},
    {"dense_resource", parseDenseResource},
    {"sparse", parseSparseElements},
    {"strided", untyped<parseStridedLayout>},
    {"affine_map", untyped<parseAffineMap>},
    {"affine_set", untyped<parseIntegerSet>},
};

const KeywordForm* findKeywordForm(std::string_view word) {
  for (const KeywordForm& form : keywordForms)
    if (form.keyword == word) return &form;
  return nullptr;
}

unsigned parseLineOrColumn(Parser& parser) {
  if (!isDigit(parser.peek())) parser.failExpected("a line or column number");
  return static_cast<unsigned>(parser.unsignedInteger(UINT32_MAX));
}

/// From after `"file":`.
Attr parseFileLocation(Parser& parser, Attr file) {
  const unsigned line = parseLineOrColumn(parser);
  if (!parser.consume(':')) return fileLoc(parser.context(), file, line, 0);
  const unsigned column = parseLineOrColumn(parser);
  const Attr start = fileLoc(parser.context(), file, line, column);
  if (!parser.at('t') || !parser.consume("to")) return start;
  const unsigned endLine = parser.at(':') ? line : parseLineOrColumn(parser);
  parser.expect(':');
  const uint32_t end[] = {endLine, parseLineOrColumn(parser)};
  return parser.context().intern(kind::FileLoc, start.value(), {file}, asBytes<uint32_t>(end));
}

Attr parseCallSite(Parser& parser) {
  parser.expect('(');
  const Attr callee = parser.location();
  parser.expect("at");
  const Attr caller = parser.location();
  parser.expect(')');
  return callSiteLoc(parser.context(), callee, caller);
}

Attr parseFusedLocation(Parser& parser) {
  Attr metadata;
  if (parser.consume('<')) {
    metadata = parser.attribute();
    parser.expect('>');
  }
  SmallVector<Attr, 4> members;
  parser.list('[', ']', [&] { members.push_back(parser.location()); });
  return fusedLoc(parser.context(), members, metadata);
}

} // namespace

void failTooDeep(Location location) { fail(location, "this nests more than {} deep", limits::nesting); }

Parser::Parser(Context& context, const Source& source)
    : Scanner(source), owningContext(context), ownState(std::make_unique<ParserState>(*this)) {}

Parser::~Parser() = default;

Parser::Nested::Nested(Parser& parser) : parser(parser) {
  if (parser.depth >= limits::nesting) failTooDeep(parser.here());
  ++parser.depth;
}

bool Parser::atAttribute() const {
  return at('"') || at('@') || at('#') || at('[') || at('{') || atNumber() || findKeywordForm(peekKeyword()) ||
         atType();
}

Attr Parser::attribute(Type type) {
  if (atNumber()) return parseNumber(*this, type);
  switch (peek()) {
  case '"': return parseTypedString(*this, type);
  case '#': return parseDialectAttribute(*this, type);
  case '@': return symbolReference();
  case '[': return parseArray(*this);
  case '{': return dictionary();
  }
  const std::string_view word = peekKeyword();
  if (const KeywordForm* form = findKeywordForm(word)) {
    const Nested nested(*this);
    moveTo(word.end());
    return form->parse(*this, type);
  }
  if (!atType()) failExpected("an attribute");
  return this->type();
}

Attr Parser::checkedContainer(Attr container, Location location) const {
  if (container.depth() <= limits::nesting) return container;
  DenseMap<Attr, unsigned>& depths = state().containerDepths;
  unsigned levels = 0;
  for (const Attr child : container.children()) levels = std::max(levels, depths.lookup(child) + 1);
  if (levels > limits::nesting) failTooDeep(location);
  depths[container] = levels;
  return container;
}

Attr Parser::stringAttribute() {
  const std::string_view key = at('"') ? TextCache::keyUpTo(*this, 1, '"') : std::string_view();
  return state().cache.read(context(), *this, key, '"', [&] { return stringAttr(context(), string()); });
}

Attr Parser::symbolName() {
  if (!at('@')) fail(here(), "expected a symbol, such as @name");
  if (position()[1] != '"' && !startsKeyword(position()[1])) fail(here(), "expected a name or a string after '@'");
  moveTo(position() + 1);
  return stringAttr(context(), keywordOrString());
}

Attr Parser::symbolReference() {
  SmallVector<Attr, 2> names{symbolName()};
  while (at(':') && consume("::")) names.push_back(symbolName());
  return context().intern(kind::SymbolRef, 0, names);
}

Attr Parser::dictionary() {
  const std::string_view key = at('{') && openNodes.empty() ? TextCache::keyUpTo(*this, 1, '}') : std::string_view();
  return state().cache.read(context(), *this, key, '}', [&] { return parseDictionary(*this); });
}

Attr Parser::location() {
  const Nested nested(*this);
  if (at('#')) {
    const Location where = here();
    const Attr attr = parseSigilled(*this);
    if (!isLocation(attr)) fail(where, "expected a location, not {}", attr);
    return attr;
  }
  if (at('"')) {
    const Attr name = stringAttribute();
    if (consume(':')) return parseFileLocation(*this, name);
    return nameLoc(context(), name, at('(') ? parseLocationAttribute(*this) : unknownLoc);
  }
  if (consume("callsite")) return parseCallSite(*this);
  if (consume("fused")) return parseFusedLocation(*this);
  if (!consume("unknown")) failExpected("a location");
  return unknownLoc;
}

} // namespace skerry
