// Reads the builtin types.
#include "ir/verify_builtin.h"
#include "support/limits.h"
#include "text/parser_state.h"

namespace skerry {
namespace {

/// `i32` and its like, which are most of all types; null for any other.
Type commonScalarAt(const char* text, const char*& end) {
  if (text[0] != 'i' && text[0] != 'f') return {};
  unsigned width = 0;
  for (end = text + 1; isDigit(*end) && width <= 64; ++end) width = width * 10 + (*end - '0');
  if (continuesKeyword(*end)) return {};
  const bool isInteger = text[0] == 'i';
  switch (width) {
  case 1: return isInteger ? types::i1 : Type();
  case 8: return isInteger ? types::i8 : Type();
  case 16: return isInteger ? types::i16 : types::f16;
  case 32: return isInteger ? types::i32 : types::f32;
  case 64: return isInteger ? types::i64 : types::f64;
  default: return {};
  }
}

/// The digits of `i7`, `si7` or `ui7`; empty for any other word.
std::string_view integerWidthIn(std::string_view word) {
  if (word.starts_with('s') || word.starts_with('u')) word.remove_prefix(1);
  return word.starts_with('i') && llvm::all_of(word.substr(1), isDigit) ? word.substr(1) : std::string_view();
}

std::optional<FloatKind> findFloatKind(std::string_view word) {
  for (const auto [index, format] : llvm::enumerate(floatFormats()))
    if (format.name == word) return static_cast<FloatKind>(index);
  return std::nullopt;
}

/// Decimal only, so that `0xf32` is a size and a type.
int64_t parseSize(Parser& parser) {
  const char* last = parser.position();
  while (isDigit(*last)) ++last;
  const std::optional<uint64_t> size = NumberToken{{parser.position(), last}}.magnitude();
  if (last == parser.position() || !size || *size > INT64_MAX) fail(parser.here(), "expected a size below 2^63");
  parser.moveTo(last);
  return static_cast<int64_t>(*size);
}

Type parseVector(Parser& parser) {
  const Location location = parser.here();
  SmallVector<int64_t, 4> sizes;
  uint64_t scalableDims = 0;
  while (isDigit(parser.peek()) || parser.at('[')) {
    const bool scalable = parser.consume('[');
    if (scalable && sizes.size() >= 64) fail(location, "only a vector's first 64 dimensions can be scalable");
    if (scalable) scalableDims |= uint64_t(1) << sizes.size();
    sizes.push_back(parseSize(parser));
    if (scalable) parser.expect(']');
    parser.expect('x');
  }
  return vectorType(parser.context(), sizes, parser.type(), scalableDims);
}

/// The sizes of a tensor or memref; none for `*x`.
std::optional<SmallVector<int64_t, 4>> parseRankedSizes(Parser& parser) {
  if (parser.consume('*')) {
    parser.expect('x');
    return std::nullopt;
  }
  SmallVector<int64_t, 4> sizes;
  parser.dimensions(sizes, true);
  return sizes;
}

Type parseTensor(Parser& parser) {
  const auto sizes = parseRankedSizes(parser);
  const Type element = parser.type();
  const Attr encoding = parser.consume(',') ? parser.attribute() : Attr();
  if (sizes) return tensorType(parser.context(), *sizes, element, encoding);
  if (encoding) fail(parser.here(), "an unranked tensor cannot have an encoding");
  return parser.context().internType(kind::UnrankedTensorType, 0, {element});
}

Type parseMemRef(Parser& parser) {
  const auto sizes = parseRankedSizes(parser);
  const Type element = parser.type();
  Attr layout, space;
  while (parser.consume(',')) {
    const Attr attr = parser.attribute();
    const bool isLayout = attr.is(kind::AffineMap) || attr.is(kind::StridedLayout);
    if (space) fail(parser.here(), "nothing can follow a memref's memory space");
    if (isLayout && !sizes) fail(parser.here(), "an unranked memref cannot have a layout");
    (isLayout ? layout : space) = attr;
  }
  return sizes ? memRefType(parser.context(), *sizes, element, layout, space)
               : unrankedMemRefType(parser.context(), element, space);
}

Type parseComplex(Parser& parser) { return parser.context().internType(kind::ComplexType, 0, {parser.type()}); }

Type parseTuple(Parser& parser) {
  SmallVector<Type, 8> elements;
  if (!parser.at('>')) parser.typeList(elements);
  return parser.context().internType(kind::TupleType, 0, asAttrs(elements));
}

/// What reads the part in angle brackets of the type that has this name; null if there is no such type.
Type (*containerParser(std::string_view word))(Parser&) {
  if (word == "vector") return parseVector;
  if (word == "tensor") return parseTensor;
  if (word == "memref") return parseMemRef;
  if (word == "complex") return parseComplex;
  return word == "tuple" ? parseTuple : nullptr;
}

Type parseNamedType(Parser& parser) {
  const std::string_view word = parser.peekKeyword();
  if (!parser.atType()) parser.failExpected("a type");
  const Location location = parser.here();
  parser.moveTo(word.end());
  if (const auto parseContents = containerParser(word)) {
    parser.expect('<');
    const Type type = parseContents(parser);
    parser.expect('>');
    verifyBuiltin(type, location);
    return type;
  }
  if (const std::string_view digits = integerWidthIn(word); !digits.empty()) {
    const uint64_t width = NumberToken{digits}.magnitude().value_or(UINT64_MAX);
    if (width > limits::integerWidth) fail(location, "an integer has at most {} bits", limits::integerWidth);
    const Signedness sign = word[0] == 'i'   ? Signedness::Signless
                            : word[0] == 's' ? Signedness::Signed
                                             : Signedness::Unsigned;
    return integerType(parser.context(), static_cast<unsigned>(width), sign);
  }
  if (const std::optional<FloatKind> kind = findFloatKind(word)) return floatType(parser.context(), *kind);
  return word == "index" ? types::index : types::none;
}

[[gnu::noinline]] Type parseUncachedType(Parser& parser) {
  const Parser::Nested nested(parser);
  const Location location = parser.here();
  Type type;
  if (parser.at('(')) {
    SmallVector<Type, 8> inputs, results;
    parser.functionType(inputs, results);
    type = functionType(parser.context(), inputs, results);
  } else {
    type = parser.at('!') ? parseSigilled(parser).asType() : parseNamedType(parser);
  }
  if (type.depth() > limits::nesting) failTooDeep(location); // Aliases can nest types without nesting the text.
  return type;
}

[[gnu::noinline]] Type parseCachedType(Parser& parser) {
  // Inside a named node, its bare name is a type too.
  const bool isCacheable = (parser.at('!') || isLetter(parser.peek())) && parser.openNodes.empty();
  const std::string_view key = isCacheable ? TextCache::keyOfWord(parser) : std::string_view();
  return parser.state()
      .cache.read(parser.context(), parser, key, '>', [&] { return parseUncachedType(parser); })
      .asType();
}

} // namespace

bool Parser::atType() const {
  if (const char* end = nullptr; at('!') || at('(') || commonScalarAt(position(), end)) return true;
  const std::string_view word = peekKeyword();
  return containerParser(word) || !integerWidthIn(word).empty() || word == "index" || word == "none" ||
         findFloatKind(word);
}

Type Parser::type() {
  const char* end = nullptr;
  if (const Type scalar = commonScalarAt(position(), end)) {
    moveTo(end);
    return scalar;
  }
  return parseCachedType(*this);
}

void Parser::typeList(SmallVectorImpl<Type>& types) {
  commaSeparated([&] { types.push_back(type()); });
}

void Parser::functionType(SmallVectorImpl<Type>& inputs, SmallVectorImpl<Type>& results) {
  list('(', ')', [&] { inputs.push_back(type()); });
  expect("->");
  resultTypes(results);
}

void Parser::resultTypes(SmallVectorImpl<Type>& results) {
  if (at('('))
    list('(', ')', [&] { results.push_back(type()); });
  else
    results.push_back(type());
}

void Parser::dimensions(SmallVectorImpl<int64_t>& sizes, bool allowDynamic) {
  while (isDigit(peek()) || at('?')) {
    if (at('?') && !allowDynamic) fail(here(), "expected a static size");
    sizes.push_back(consume('?') ? dynamicSize : parseSize(*this));
    expect('x');
  }
}

} // namespace skerry
