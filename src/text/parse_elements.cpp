// Reads the attributes that hold many elements: dense, sparse, dense_resource and array.
#include "dialects/spirv/types.h"
#include "ir/packed_bits.h"
#include "ir/verify_builtin.h"
#include "text/parser_state.h"

namespace skerry {
namespace {

using Shape = SmallVector<int64_t, 4>;

bool atBoolean(const Parser& parser) { return parser.peekKeyword() == "true" || parser.peekKeyword() == "false"; }

bool holdsNumbers(Type element) {
  return isInteger(element) || isFloat(element) || element == types::index || element.is(kind::ComplexType);
}

void appendScalar(Parser& parser, Type type, std::string& bytes) {
  if (parser.atNumber()) {
    const APInt bits = literalBits(parser.number(), type);
    bytes.append(reinterpret_cast<const char*>(bits.getRawData()), elementBytes(type));
  } else if (isInteger(type) && bitWidth(type) == 1 && atBoolean(parser)) {
    bytes += static_cast<char>(parser.keyword() == "true");
  } else {
    fail(parser.here(), "expected a value of type {}", type);
  }
}

/// A nest of brackets, one element, or a hex string. Its type comes after it, so it is read twice: once for its shape,
/// and again for its values. That takes less time and memory than keeping its tokens.
class ElementsLiteral {
public:
  explicit ElementsLiteral(Parser& parser) : parser(parser), start(parser.position()) {
    if (!parser.at('>')) shape = scan();
  }

  Attr build(Type type, Location location) const {
    const Type element = elementType(type);
    if (*start == '[' && skerry::shape(type) != ArrayRef(shape))
      fail(location, "the brackets of the literal do not have the shape of {}", type);
    if (scalarCount == 0 && elementCount(type) != 0) fail(location, "the literal is empty, but {} is not", type);
    const char* resume = parser.position();
    parser.moveTo(start);
    const Attr attr = !holdsNumbers(element) ? buildStrings(type)
                      : *start == '"'        ? buildFromHex(type, location)
                                             : buildNumbers(type, location);
    parser.moveTo(resume);
    return attr;
  }

  Shape shape; ///< Empty unless it has brackets.

private:
  Shape scan() {
    if (!parser.at('[')) {
      scanElement();
      return {};
    }
    const Parser::Nested nested(parser);
    Shape inner;
    int64_t count = 0;
    parser.list('[', ']', [&] {
      Shape next = scan();
      if (count++ == 0)
        inner = std::move(next);
      else if (next != inner)
        fail(parser.here(), "the elements of the literal differ in shape");
    });
    inner.insert(inner.begin(), count);
    return inner;
  }

  void scanElement() {
    const bool isComplex = parser.consume('(');
    scanScalar();
    if (!isComplex) return;
    parser.expect(',');
    scanScalar();
    parser.expect(')');
  }

  void scanScalar() {
    ++scalarCount;
    if (parser.atNumber())
      parser.number();
    else if (parser.at('"') || atBoolean(parser))
      parser.keywordOrString();
    else
      fail(parser.here(), "expected a number, a string, 'true' or 'false'");
  }

  template <class Read>
  void forEachScalar(Read read) const {
    for (size_t i = 0; i < scalarCount; ++i) {
      while (parser.consume(',') || parser.consume('[') || parser.consume(']') || parser.consume('(') ||
             parser.consume(')')) {
      }
      read();
    }
  }

  Attr buildNumbers(Type type, Location location) const {
    const Type element = elementType(type);
    const bool isComplex = element.is(kind::ComplexType);
    const Type scalar = isComplex ? elementType(element) : element;
    const uint64_t elements = *start == '[' || scalarCount == 0 ? elementCount(type) : 1;
    if (scalarCount != elements * (isComplex ? 2 : 1))
      fail(location, "the literal has {} numbers, which does not suit {}", scalarCount, type);
    std::string bytes;
    bytes.reserve(scalarCount * std::min<size_t>(elementBytes(scalar), 8));
    forEachScalar([&] { appendScalar(parser, scalar, bytes); });
    return denseElementsAttr(parser.context(), type, bytes);
  }

  Attr buildFromHex(Type type, Location location) const {
    const Location stringLocation = parser.here();
    std::optional<std::string> bytes = decodeHex(parser.string());
    if (!bytes) fail(stringLocation, "expected \"0x\" and pairs of hexadecimal digits");
    const Type element = elementType(type);
    const uint64_t count = elementCount(type), size = elementBytes(element);
    if (isInteger(element) && bitWidth(element) == 1) {
      bytes = unpackBits(*bytes, count);
    } else if (bytes->size() != size && bytes->size() != llvm::SaturatingMultiply(count, size)) {
      bytes.reset();
    }
    if (!bytes) fail(location, "the hex string has the wrong length for {}", type);
    return denseElementsAttr(parser.context(), type, *bytes);
  }

  Attr buildStrings(Type type) const {
    if (scalarCount > 1 && std::cmp_not_equal(scalarCount, elementCount(type)))
      fail(parser.here(), "the literal has {} strings, which does not suit {}", scalarCount, type);
    SmallVector<Attr, 8> children{type};
    forEachScalar([&] { children.push_back(parser.stringAttribute()); });
    const bool isSplat = scalarCount != 0 && llvm::all_equal(llvm::drop_begin(children));
    if (isSplat) children.truncate(2);
    return parser.context().intern(kind::DenseStrings, isSplat, children);
  }

  Parser& parser;
  const char* start;
  size_t scalarCount = 0;
};

Type parseShapedType(Parser& parser, Type given, Location location) {
  if (!given) parser.expect(':');
  const Type type = given ? given : parser.type();
  if (!isShaped(type) && !spirv::takesElements(type))
    fail(location, "elements need a vector, tensor or memref type, not {}", type);
  return type;
}

Type parseStaticType(Parser& parser, Type given, Location location) {
  const Type type = parseShapedType(parser, given, location);
  if (type.is(kind::UnrankedTensorType) || type.is(kind::UnrankedMemRefType) ||
      llvm::is_contained(shape(type), dynamicSize))
    fail(location, "elements need a static shape, which {} lacks", type);
  return type;
}

} // namespace

Attr parseDenseElements(Parser& parser, Type type) {
  const Location location = parser.here();
  parser.expect('<');
  const ElementsLiteral literal(parser);
  parser.expect('>');
  return literal.build(parseStaticType(parser, type, location), location);
}

Attr parseSparseElements(Parser& parser, Type type) {
  Context& context = parser.context();
  const Location location = parser.here();
  parser.expect('<');
  const bool isEmpty = parser.at('>');
  if (parser.at('"')) fail(parser.here(), "sparse indices cannot be a hex string");
  const ElementsLiteral indexLiteral(parser);
  if (!isEmpty) parser.expect(',');
  const ElementsLiteral valueLiteral(parser);
  parser.expect('>');
  type = parseStaticType(parser, type, location);

  const auto rank = static_cast<int64_t>(shape(type).size());
  const Shape indexShape = indexLiteral.shape.empty() ? Shape{isEmpty ? 0 : 1, rank} : indexLiteral.shape;
  const Shape valueShape = valueLiteral.shape.empty() ? Shape{indexShape[0]} : valueLiteral.shape;
  const Attr indices = indexLiteral.build(tensorType(context, indexShape, types::i64), location);
  const Attr values = valueLiteral.build(tensorType(context, valueShape, elementType(type)), location);
  const Attr sparse = context.intern(kind::SparseElements, 0, {type, indices, values});
  verifyBuiltin(sparse, location);
  return sparse;
}

Attr parseDenseResource(Parser& parser, Type type) {
  const Location location = parser.here();
  parser.expect('<');
  const std::string key(parser.keywordOrString());
  parser.expect('>');
  return parser.context().intern(kind::DenseResource, 0, {parseShapedType(parser, type, location)}, key);
}

Attr parseDenseArray(Parser& parser) {
  parser.expect('<');
  const Location location = parser.here();
  const Type element = parser.type();
  const bool isBoolean = isInteger(element) && bitWidth(element) == 1;
  if (!isBoolean && (!(isInteger(element) || isFloat(element)) || bitWidth(element) % 8 != 0 || bitWidth(element) == 0))
    fail(location, "a dense array holds booleans, or integers or floats of whole bytes, not {}", element);
  std::string bytes;
  if (!parser.at('>')) {
    parser.expect(':');
    parser.commaSeparated([&] {
      if (isBoolean && !atBoolean(parser)) fail(parser.here(), "expected 'true' or 'false'");
      appendScalar(parser, element, bytes);
    });
  }
  parser.expect('>');
  return denseArrayAttr(parser.context(), element, bytes);
}

Attr Parser::denseArray(Type element) {
  expect('[');
  const Attr array = at(']') ? denseArrayAttr(context(), element, {}) : denseArrayElements(element);
  expect(']');
  return array;
}

Attr Parser::denseArrayElements(Type element) {
  std::string bytes;
  commaSeparatedWhile([&] { return atNumber() || atBoolean(*this); }, [&] { appendScalar(*this, element, bytes); });
  return denseArrayAttr(context(), element, bytes);
}

} // namespace skerry
