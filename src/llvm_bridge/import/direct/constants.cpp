// Types, constants and operands.
#include "dialects/llvm/float_bits.h"
#include "llvm_bridge/import/direct/reader.h"

#include <charconv>
#include <cmath>

namespace skerry::importing {
namespace {

/// A float's NaN is written as the double with the same sign and the same payload at its top.
uint64_t exactBits(Type type, double value) {
  constexpr unsigned extraBits = 52 - 23;
  const auto wide = std::bit_cast<uint64_t>(value);
  if (type == types::f64) return wide;
  if (type == types::f32 && std::isnan(value)) {
    require(std::countr_zero(wide) >= int(extraBits));
    return (wide >> 32 & 0x80000000) | (wide >> extraBits & 0x7FFFFFFF);
  }
  const uint64_t bits = ll::fromDouble(floatKind(type), value);
  require(std::bit_cast<uint64_t>(ll::toDouble(floatKind(type), bits)) == wide);
  return bits;
}

} // namespace

Type DirectReader::readNamedType() {
  expect("type");
  const Type named = ll::namedStructType(context, currentName);
  const Type body = readStruct();
  require(!isDigit(currentName[0]) && (!named.child(0) || named.child(0) == body));
  Context::complete(named, body);
  return named;
}

Type DirectReader::readStruct() {
  const bool isPacked = consume('<');
  expect('{');
  SmallVector<Type, 8> fields;
  listUntil('}', [&] { require(!ll::isVoid(fields.emplace_back(readType()))); });
  if (isPacked) expect('>');
  return ll::structType(context, fields, isPacked);
}

/// Only SPIR-V's, whose parameters LLVM does not check.
Type DirectReader::readTargetType() {
  expect('(');
  SmallVector<Attr, 4> children{string(decodedString())};
  SmallVector<uint32_t, 8> numbers;
  while (consume(',')) {
    if (isDigit(peek()) || !numbers.empty())
      numbers.push_back(number());
    else
      children.push_back(readType());
  }
  require(children[0].bytes().starts_with("spirv.") && consume(')'));
  return context.internType(ll::TargetExtension, 0, children, asBytes(ArrayRef(numbers)));
}

Type DirectReader::readType() {
  if (consume("i32")) return types::i32;
  if (consume("ptr"))
    return consume("addrspace") ? ll::pointerType(context, numberInParentheses(lastAddressSpace)) : genericPointer;
  if (consume("float")) return types::f32;
  if (peek() == 'i') {
    moveTo(position() + 1);
    const auto width = static_cast<unsigned>(number(1 << 16));
    require(width != 0);
    return integerType(context, width);
  }
  if (consume("void")) return ll::voidType(context);
  if (consume("double")) return types::f64;
  if (consume("half")) return types::f16;
  if (consume("bfloat")) return types::bf16;
  if (peek() == '%') return resolve(namedTypes, name('%'), &DirectReader::readNamedType);

  const Nested nested(depth);
  if (consume("target")) return readTargetType();
  if (peek() == '{' || (peek() == '<' && position()[1] == '{')) return readStruct();
  const bool isArray = consume('[');
  if (!isArray) expect('<');
  const auto length = static_cast<int64_t>(number(INT32_MAX));
  expect("x");
  const Type element = readType();
  expect(isArray ? ']' : '>');
  require(isArray ? !ll::isVoid(element)
                  : length != 0 && (isInteger(element) || isFloat(element) || ll::isPointer(element)));
  return isArray ? ll::arrayType(context, length, element) : vectorType(context, {length}, element);
}

Attr DirectReader::readSymbol() {
  const std::string_view symbol = name('@');
  return string(isDigit(symbol[0]) ? format("{}{}", namelessGlobalPrefix, symbol) : symbol);
}

Attr DirectReader::readNumber(Type type) {
  if (isInteger(type)) {
    if (type == types::i1 && isLetter(peek())) return boolAttr(context, either("true", "false"));
    const bool isNegative = peek() == '-' && isDigit(position()[1]) && consume('-');
    const uint64_t magnitude = number(uint64_t(INT64_MAX) + (isNegative ? 1 : 0));
    const auto value = static_cast<int64_t>(isNegative ? -magnitude : magnitude);
    require(llvm::isIntN(bitWidth(type), value) || llvm::isUIntN(bitWidth(type), value));
    return integerAttr(context, type, value);
  }
  require(isFloat(type));
  // Sixteen-bit types have their bits after a letter; any other hexadecimal number is a double's.
  llvm::StringRef text(position(), std::strcspn(position(), ",>]}) \t\r\n"));
  take(text);
  uint64_t bits = 0;
  if (bitWidth(type) == 16 && text.consume_front(type == types::f16 ? "0xH" : "0xR")) {
    require(text.size() == 4 && !text.getAsInteger(16, bits));
    return floatAttrFromBits(context, type, APInt(16, bits));
  }
  double value = 0;
  if (text.consume_front("0x")) {
    require(!text.getAsInteger(16, bits));
    value = std::bit_cast<double>(bits);
  } else {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    require(text.contains('.') && error == std::errc() && end == text.end());
  }
  return floatAttrFromBits(context, type, APInt(bitWidth(type), exactBits(type, value)));
}

/// One attribute for a table with several dimensions.
Attr DirectReader::joinRows(Type table, ArrayRef<Constant> rows) {
  constexpr int64_t longestSplat = 1024; // One word of text stands for a row of zeros.
  std::string bytes;
  for (const Constant& row : rows) {
    require(row.attr.is(kind::DenseElements) || row.attr.is(kind::String));
    const int64_t repeats = row.attr.is(kind::DenseElements) && isSplat(row.attr) ? elementCount(typeOf(row.attr)) : 1;
    require(repeats > 0 && repeats <= longestSplat);
    for (int64_t i = 0; i < repeats; ++i) bytes += row.attr.bytes();
  }
  const Type shaped = shapedType(context, table);
  require(shaped && !bytes.empty());
  return denseElementsAttr(context, shaped, bytes);
}

DirectReader::Constant DirectReader::readAggregate(Type type, char close) {
  const Nested nested(depth);
  const uint64_t count = isVector(type) ? laneCount(type) : ll::memberCount(type);
  const auto memberType = [&](uint64_t i) { return isVector(type) ? elementType(type) : ll::memberType(type, i); };
  SmallVector<Constant, 8> members;
  listUntil(close, [&] {
    require(members.size() < count && readType() == memberType(members.size()));
    members.push_back(readConstant(memberType(members.size())));
  });
  require(members.size() == count && count != 0);

  const auto isNumber = [](const Constant& member) {
    return member.attr.is(kind::Integer) || member.attr.is(kind::Float);
  };
  if (!type.is(ll::Struct) && llvm::all_of(members, isNumber))
    return {denseElementsAttr(context, shapedType(context, type),
                              llvm::to_vector(llvm::map_range(members, std::mem_fn(&Constant::attr))))};
  if (type.is(ll::Array) && members.front().attr) return {joinRows(type, members)};
  Body& body = locals->body;
  Value whole = locals->constant(ll::Undef, type, here);
  for (int64_t i = 0; i < static_cast<int64_t>(count); ++i) {
    const Value member = materialize(members[i], memberType(i));
    whole = locals->addConstant(
        isVector(type)
            ? body.create(ll::InsertElement, type,
                          {whole, member, materialize({integerAttr(context, types::i32, i)}, types::i32)}, here, {})
            : body.create(ll::InsertValue, type, {whole, member}, here, {denseArrayAttr(context, ArrayRef(i))}));
  }
  return {{}, whole};
}

DirectReader::Constant DirectReader::readConstant(Type type) {
  const auto op = [&](Opcode opcode, Attr attr = {}) {
    return Constant{{}, locals->constant(opcode, type, here, attr)};
  };
  if (isDigit(peek()) || peek() == '-' || peekWord() == "true" || peekWord() == "false") return {readNumber(type)};
  if (peek() == '@') return op(ll::AddressOf, symbolRefAttr(context, readSymbol()));
  if (consume("poison")) return op(ll::Poison);
  if (consume("undef")) return op(ll::Undef);
  if (ll::isPointer(type) && consume("null")) return op(ll::Zero);
  if (consume("zeroinitializer")) {
    if (isInteger(type) || isFloat(type)) return {scalarAttr(context, type, APInt(bitWidth(type), 0))};
    const Type shaped = shapedType(context, type);
    if (!shaped) return op(ll::Zero);
    return {denseElementsAttr(context, shaped, std::string(elementBytes(elementType(shaped)), '\0'))};
  }
  if (isVector(type) && consume("splat")) {
    require(consume('(') && readType() == elementType(type));
    const Attr element = readNumber(elementType(type));
    expect(')');
    return {denseElementsAttr(context, type, ArrayRef(element))};
  }
  if (peek() == 'c' && position()[1] == '"') {
    moveTo(position() + 1);
    const std::string text = decodedString();
    require(type == ll::arrayType(context, text.size(), types::i8));
    return {string(text)};
  }
  if (type.is(ll::Array) && consume('[')) return readAggregate(type, ']');
  if (isVector(type) && consume('<')) return readAggregate(type, '>');
  if (!type.is(ll::Struct)) return {{}, readExpression(type)};
  require(consume('<') == ll::isPacked(type) && consume('{'));
  const Constant whole = readAggregate(type, '}');
  if (ll::isPacked(type)) expect('>');
  return whole;
}

Value DirectReader::materialize(Constant constant, Type type) {
  return constant.attr ? locals->constant(ll::Constant, type, here, constant.attr) : constant.value;
}

Value DirectReader::readValue(Type type) {
  return peek() == '%' ? locals->use(name('%'), type) : materialize(readConstant(type), type);
}

} // namespace skerry::importing
