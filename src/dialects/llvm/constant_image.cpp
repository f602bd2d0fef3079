#include "dialects/llvm/constant_image.h"

#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/globals.ops.h"

namespace skerry::ll {
namespace {

constexpr uint64_t largestImage = uint64_t(1) << 30;

/// An integer, a float's bits, or an address: `bits` is then added to the symbol's.
struct Scalar {
  APInt bits;
  Attr symbol;
  unsigned space = 0;
};

bool isScalar(Type type) { return isInteger(type) || isFloat(type) || isPointer(type); }

Type innermostElement(Type type) {
  while (type.is(Array)) type = elementType(type);
  return scalarType(type);
}

/// The bits of `type` for a number that was given as `given`.
APInt convertBits(const APInt& bits, Type given, Type type) {
  if (given != type && isFloat(given) && isFloat(type)) {
    APFloat number(floatSemantics(given), bits);
    bool isInexact = false;
    number.convert(floatSemantics(type), APFloat::rmNearestTiesToEven, &isInexact);
    return number.bitcastToAPInt();
  }
  const bool isUnsigned = given == types::i1 || (isInteger(given) && signedness(given) == Signedness::Unsigned);
  return isUnsigned ? bits.zextOrTrunc(bitWidth(type)) : bits.sextOrTrunc(bitWidth(type));
}

class ImageWriter {
public:
  ImageWriter(OpRef owner, const DataLayout& layout) : owner(owner), layout(layout) {}

  /// Positions are in bits, because the lanes of a vector may be narrower than a byte.
  void write(Attr value, Type type, uint64_t position);
  void writeInitializer(RegionRef region);

  ConstantImage image;

private:
  uint64_t memberPosition(Type type, uint64_t index) const {
    return isVector(type) ? index * layout.bits(elementType(type)) : 8 * layout.offsetOf(type, index);
  }
  uint64_t elementPosition(Type type, uint64_t flatIndex) const;
  void writeBits(const APInt& bits, uint64_t position);
  [[noreturn]] void failOnSize() const { fail(owner, "has a value of more than {} bytes", largestImage); }
  void writeBytes(std::string_view bytes, uint64_t position);
  void writeRepeated(std::string_view bytes, uint64_t size, uint64_t position);
  void writeElements(Attr elements, Type type, uint64_t position);
  void writeSparse(Attr sparse, Type type, uint64_t position);
  void write(Body& body, Value value, uint64_t position);
  void writeScalar(const Scalar& scalar, uint64_t position);
  void clear(Type type, uint64_t position);
  Scalar evaluate(OpRef op) const;
  Scalar evaluateArithmetic(OpRef op) const;

  OpRef owner;
  const DataLayout& layout;
  IdMap<Value, Scalar> scalars;
};

void ImageWriter::writeBits(const APInt& bits, uint64_t position) {
  const unsigned width = bits.getBitWidth();
  const uint64_t end = llvm::divideCeil(position + width, 8);
  if (end > image.bytes.size()) {
    if (bits.isZero() && position / 8 >= image.bytes.size()) return;
    if (end > largestImage) failOnSize();
    image.bytes.resize(end);
  }
  for (unsigned done = 0; done < width;) {
    const unsigned shift = (position + done) % 8, count = std::min(8 - shift, width - done);
    char& byte = image.bytes[(position + done) / 8];
    const unsigned kept = static_cast<uint8_t>(byte) & ~(((1U << count) - 1) << shift);
    byte = static_cast<char>(kept | bits.extractBitsAsZExtValue(count, done) << shift);
    done += count;
  }
}

void ImageWriter::writeBytes(std::string_view bytes, uint64_t position) {
  if (position / 8 > largestImage) failOnSize();
  image.bytes.resize(std::max<size_t>(image.bytes.size(), position / 8 + bytes.size()));
  llvm::copy(bytes, &image.bytes[position / 8]);
}

void ImageWriter::writeRepeated(std::string_view bytes, uint64_t size, uint64_t position) {
  if (position / 8 + size > largestImage) failOnSize();
  image.bytes.resize(std::max<size_t>(image.bytes.size(), position / 8 + size));
  for (uint64_t done = 0; done < size; done += bytes.size()) llvm::copy(bytes, &image.bytes[position / 8 + done]);
}

/// Nested arrays around a vector or a scalar are one flat sequence of those.
uint64_t ImageWriter::elementPosition(Type type, uint64_t flatIndex) const {
  while (type.is(Array)) type = elementType(type);
  const uint64_t lanes = laneCount(type);
  return flatIndex / lanes * 8 * layout.size(type) +
         (isVector(type) ? flatIndex % lanes * layout.bits(elementType(type)) : 0);
}

void ImageWriter::writeElements(Attr elements, Type type, uint64_t position) {
  const Type given = elementType(typeOf(elements)), element = innermostElement(type);
  // A complex number's bits are those of the struct of its two parts.
  const bool isComplex = given.is(kind::ComplexType) && layout.size(element) == elementBytes(given);
  if (!isComplex && (given.is(kind::ComplexType) || !(isInteger(element) || isFloat(element))))
    fail(owner, "has elements of type {}, which cannot be laid out as {}", given, type);
  if (elements.is(kind::DenseResource)) {
    const auto found = owner.context().resources.find(elements.bytes());
    const uint64_t size = elementCount(typeOf(elements)) * elementBytes(given);
    if (found == owner.context().resources.end() || found->second.data.size() != size)
      fail(owner, "needs {} bytes of the resource '{}'", size, elements.bytes());
    elements = denseElementsAttr(owner.context(), typeOf(elements), found->second.data);
  }
  if (elements.bytes().find_first_not_of('\0') == std::string_view::npos) return;
  if (layout.size(type) > largestImage) failOnSize();
  const size_t size = elementBytes(given);
  if (given == element && !isComplex && bitWidth(given) == 8 * size && position % 8 == 0 &&
      layout.size(type) == elementCount(typeOf(elements)) * size)
    return writeRepeated(elements.bytes(), layout.size(type), position);
  for (int64_t i = 0, count = elementCount(typeOf(elements)); i < count; ++i) {
    const uint64_t at = position + elementPosition(type, i);
    if (isComplex)
      writeBytes(elements.bytes().substr(isSplat(elements) ? 0 : i * size, size), at);
    else
      writeBits(convertBits(elementBits(elements, i), given, element), at);
  }
}

void ImageWriter::writeSparse(Attr sparse, Type type, uint64_t position) {
  const ArrayRef<int64_t> dimensions = shape(typeOf(sparse));
  const Attr indices = sparse.child(1), values = sparse.child(2);
  const Type given = elementType(typeOf(sparse));
  const int64_t count = dimensions.empty() ? 0 : elementCount(typeOf(indices)) / std::ssize(dimensions);
  for (int64_t i = 0; i < count; ++i) {
    uint64_t flat = 0;
    for (size_t d = 0; d < dimensions.size(); ++d)
      flat = flat * dimensions[d] + elementBits(indices, i * dimensions.size() + d).getZExtValue();
    writeBits(convertBits(elementBits(values, i), given, innermostElement(type)),
              position + elementPosition(type, flat));
  }
}

void ImageWriter::write(Attr value, Type type, uint64_t position) {
  switch (value.kind()) {
  case kind::Integer:
  case kind::Float:
    if (isVector(type)) {
      for (unsigned i = 0; i < laneCount(type); ++i)
        write(value, elementType(type), position + memberPosition(type, i));
      return;
    }
    if (!isInteger(type) && !isFloat(type)) break;
    return writeBits(convertBits(bitsOf(value), typeOf(value), type), position);
  case kind::String: return writeBytes(value.bytes(), position);
  case kind::DenseElements:
  case kind::DenseResource: return writeElements(value, type, position);
  case kind::SparseElements: return writeSparse(value, type, position);
  case kind::SymbolRef:
    if (!isPointer(type)) break;
    return writeScalar({APInt::getZero(layout.bits(type)), leafName(value), addressSpace(type)}, position);
  case kind::Array:
    if (isScalar(type) || value.children().size() != (isVector(type) ? laneCount(type) : memberCount(type))) break;
    for (const auto [i, member] : llvm::enumerate(value.children()))
      write(member, isVector(type) ? elementType(type) : memberType(type, i), position + memberPosition(type, i));
    return;
  case ZeroValue:
  case UndefValue:
  case PoisonValue: return;
  default: break;
  }
  fail(owner, "has the value {}, which cannot be laid out as {}", value, type);
}

void ImageWriter::writeScalar(const Scalar& scalar, uint64_t position) {
  if (!scalar.symbol) return writeBits(scalar.bits, position);
  image.relocations[position / 8] = {scalar.symbol, scalar.bits.getSExtValue(), scalar.space,
                                     scalar.bits.getBitWidth() / 8};
}

void ImageWriter::clear(Type type, uint64_t position) {
  if (isInteger(type)) writeBits(APInt::getZero(bitWidth(type)), position);
  const uint64_t begin = llvm::divideCeil(position, 8), end = position / 8 + layout.storeSize(type);
  if (begin >= end) return;
  if (!isInteger(type) && begin < image.bytes.size())
    std::fill_n(&image.bytes[begin], std::min<uint64_t>(end, image.bytes.size()) - begin, '\0');
  image.relocations.erase(image.relocations.lower_bound(begin), image.relocations.lower_bound(end));
}

void ImageWriter::write(Body& body, Value value, uint64_t position) {
  const Type type = body.type(value);
  if (isScalar(type)) return writeScalar(scalars[value], position);

  SmallVector<OpRef, 8> insertions;
  OpRef base = body.definition(value);
  for (; base.is(InsertValue) || base.is(InsertElement); base = body.definition(base.operand(0)))
    insertions.push_back(base);
  if (base.is(Constant))
    write(ConstantOp(base).value(), type, position);
  else if (!base.is(Zero) && !base.is(Undef) && !base.is(Poison))
    fail(base, "is not supported in the initial value of a variable");

  for (const OpRef insertion : llvm::reverse(insertions)) {
    uint64_t at = position;
    if (insertion.is(InsertElement)) {
      const uint64_t lane = scalars[insertion.operand(2)].bits.getLimitedValue();
      if (lane >= laneCount(type)) continue;
      at += memberPosition(type, lane);
    } else {
      Type outer = type;
      for (const int64_t index : InsertValueOp(insertion).position().bytesAs<int64_t>())
        at += memberPosition(std::exchange(outer, memberType(outer, index)), index);
    }
    clear(insertion.operandType(1), at);
    write(body, insertion.operand(1), at);
  }
}

Scalar ImageWriter::evaluateArithmetic(OpRef op) const {
  const Scalar &a = scalars[op.operand(0)], &b = scalars[op.operand(1)];
  if (op.is(Add) && !(a.symbol && b.symbol))
    return {a.bits + b.bits, a.symbol ? a.symbol : b.symbol, a.symbol ? a.space : b.space};
  if (op.is(Sub) && !b.symbol) return {a.bits - b.bits, a.symbol, a.space};
  if (op.is(Sub) && a.symbol == b.symbol && a.space == b.space) return {a.bits - b.bits};
  if (a.symbol || b.symbol) fail(op, "computes on an address, so its value is unknown until the module is loaded");
  switch (op.opcode()) {
  case Mul: return {a.bits * b.bits};
  case And: return {a.bits & b.bits};
  case Or: return {a.bits | b.bits};
  case Xor: return {a.bits ^ b.bits};
  case Shl: return {a.bits.shl(b.bits)};
  case LShr: return {a.bits.lshr(b.bits)};
  default: return {a.bits.ashr(b.bits)};
  }
}

Scalar ImageWriter::evaluate(OpRef op) const {
  const Type type = op.resultType();
  const auto width = static_cast<unsigned>(layout.bits(type));
  const bool readsScalars = llvm::all_of(op.operands(), [&](Value value) { return isScalar(op.body().type(value)); });
  switch (readsScalars ? op.opcode() : pseudo::Erased) {
  case Zero:
  case Undef:
  case Poison: return {APInt::getZero(width)};
  case Constant: return {imageOf(op, layout).bitsAt(0, width)};
  case AddressOf: return {APInt::getZero(width), leafName(AddressOfOp(op).globalName()), addressSpace(type)};
  case Gep: {
    const GepOffset offset = offsetOfGep(op, layout);
    Scalar result = scalars[op.operand(0)];
    result.bits += offset.constant;
    for (const GepOffset::Term& term : offset.terms) {
      if (scalars[term.index].symbol) fail(op, "has an address as an index");
      result.bits += scalars[term.index].bits.sextOrTrunc(width) * term.scale;
    }
    return result;
  }
  case AddrSpaceCast:
  case Bitcast:
  case PtrToInt:
  case IntToPtr:
  case Trunc:
  case ZExt:
  case SExt: {
    Scalar result = scalars[op.operand(0)];
    if (result.symbol && (width % 8 != 0 || width > 64)) fail(op, "gives an address {} bits", width);
    result.bits = op.is(SExt) || result.symbol ? result.bits.sextOrTrunc(width) : result.bits.zextOrTrunc(width);
    if (op.is(AddrSpaceCast)) result.space = addressSpace(type);
    return result;
  }
  case Add:
  case Sub:
  case Mul:
  case And:
  case Or:
  case Xor:
  case Shl:
  case LShr:
  case AShr: return evaluateArithmetic(op);
  default: fail(op, "is not supported in the initial value of a variable");
  }
}

void ImageWriter::writeInitializer(RegionRef region) {
  Body& body = *region.body;
  scalars.reset(body.nodeCount());
  for (const Op id : body.ops(region.entry()))
    if (const OpRef op = body[id]; isScalar(op.resultType())) scalars[op.result()] = evaluate(op);
  write(body, body.terminator(region.entry()).operand(0), 0);
}

} // namespace

APInt ConstantImage::bitsAt(uint64_t bitOffset, unsigned width) const {
  const uint64_t first = bitOffset / 8;
  const unsigned count = llvm::divideCeil(bitOffset % 8 + width, 8);
  APInt bits = APInt::getZero(8 * count);
  for (unsigned i = 0; i < count && first + i < bytes.size(); ++i)
    bits.insertBits(static_cast<uint8_t>(bytes[first + i]), 8 * i, 8);
  return bits.extractBits(width, bitOffset % 8);
}

ConstantImage imageOf(OpRef constantOrGlobal, const DataLayout& layout) {
  ImageWriter writer(constantOrGlobal, layout);
  if (const auto constant = constantOrGlobal.as<ConstantOp>())
    writer.write(constant.value(), constant.resultType(), 0);
  else if (const GlobalOp global(constantOrGlobal); global.value())
    writer.write(global.value(), global.globalType(), 0);
  else if (!global.region().empty())
    writer.writeInitializer(global.region());
  return std::move(writer.image);
}

} // namespace skerry::ll
