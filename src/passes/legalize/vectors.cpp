// Splits vectors into pieces: single lanes, or as many as the target packs into one register.
#include "dialects/llvm/constant_image.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "passes/legalize/splitter.h"

namespace skerry::legal {
namespace {

bool isLanewise(OpRef op) {
  return isVector(op.resultType()) && (op.has(Elementwise) || op.is(ll::Gep) || op.is(ll::IntrPowi));
}

/// Whether the result and every operand have one type, so that the op may be done a piece at a time.
bool hasUniformTypes(OpRef op) {
  return llvm::all_of(op.operands(), [&](Value value) { return op.body().type(value) == op.resultType(); });
}

/// Whether the op moves whole pieces, whatever is in them.
bool movesPieces(OpRef op) { return op.is(ll::Freeze) || (op.is(ll::Select) && !isVector(op.operandType(0))); }

unsigned pieceCount(Type type, const Legality& target) {
  return isVector(type) ? laneCount(type) / target.pieceLanes(type) : 1;
}

class VectorSplitter final : public Splitter {
public:
  VectorSplitter(OpRef function, const Legality& target) : Splitter(function, target, kind::VectorType, 0) {}

private:
  bool isSplit(Type type) const override { return isSplitVector(type, target); }
  Type partType(Type type) const override;
  unsigned partCount(Type type) const override { return pieceCount(type, target); }
  Terms explode(Term whole) override;
  Term join(Type type, ArrayRef<Term> parts) override;
  Terms explodeConstant(OpRef constant) override;
  bool split(OpRef op) override;

  unsigned bitsOf(Type type) const { return static_cast<unsigned>(target.layout.bits(type)); }
  Type wordVector(Type type) const;
  std::optional<uint64_t> knownLane(Value index) const;
  Term lane(Value vector, unsigned index);
  Term withLane(Term piece, unsigned index, Term element);
  void defineLanes(Value vector, function_ref<Term(unsigned)> makeLane);
  void splitLanewise(OpRef op);
  void splitBitcast(OpRef op);
  void splitExtract(OpRef op);
  void splitInsert(OpRef op);
  void splitShuffle(OpRef op);
  bool splitAccess(OpRef op);
};

Type VectorSplitter::partType(Type type) const {
  if (!isSplit(type)) return type;
  const int64_t lanes = target.pieceLanes(type);
  return lanes == 1 ? elementType(type) : vectorType(body.context(), {lanes}, elementType(type));
}

/// The vector with an integer for each piece.
Type VectorSplitter::wordVector(Type type) const {
  return vectorType(body.context(), {partCount(type)}, integerType(body.context(), bitsOf(partType(type))));
}

Terms VectorSplitter::explode(Term whole) {
  const Type type = whole.type(), piece = partType(type);
  if (isVector(piece)) whole = whole.cast(ll::Bitcast, wordVector(type));
  Terms pieces;
  for (unsigned i = 0; i < partCount(type); ++i) pieces.push_back(extract(whole, i).cast(ll::Bitcast, piece));
  return pieces;
}

Term VectorSplitter::join(Type type, ArrayRef<Term> parts) {
  if (!isVector(parts[0].type())) return assemble(type, parts);
  Terms words;
  for (const Term piece : parts) words.push_back(piece.asBits(bitsOf(piece.type())));
  return assemble(wordVector(type), words).cast(ll::Bitcast, type);
}

Terms VectorSplitter::explodeConstant(OpRef constant) {
  const Type type = constant.resultType(), piece = partType(type), element = elementType(type);
  if (ll::isPointer(element)) fail(constant, "of type {} is not supported", type);
  const ll::ConstantImage image = ll::imageOf(constant, target.layout);
  const unsigned width = bitWidth(element);
  Terms pieces;
  SmallVector<Attr, 4> lanes;
  for (uint64_t i = 0; i < laneCount(type); ++i) {
    lanes.push_back(scalarAttr(body.context(), element, image.bitsAt(i * width, width)));
    if (lanes.size() < laneCount(piece)) continue;
    const Attr value = isVector(piece) ? denseElementsAttr(body.context(), piece, lanes) : lanes[0];
    pieces.emplace_back(builder, ll::constant(builder, piece, value));
    lanes.clear();
  }
  return pieces;
}

std::optional<uint64_t> VectorSplitter::knownLane(Value index) const {
  index = body.resolve(index);
  if (const Node& node = body.node(index);
      node.opcode == ll::Constant && node.type == types::i32 && node.storedAttrs.is(kind::Integer))
    return static_cast<uint32_t>(signedValue(node.storedAttrs));
  const std::optional<APInt> bits = ll::constantBits(body, index);
  return bits ? std::optional(bits->getLimitedValue()) : std::nullopt;
}

Term VectorSplitter::lane(Value vector, unsigned index) {
  const Type type = body.type(vector);
  if (!isVector(type)) return part(vector, 0);
  const unsigned lanes = target.pieceLanes(type);
  Term piece = part(vector, index / lanes);
  if (lanes == 1) return piece;
  index %= lanes;
  OpRef source = body.definition(piece.value);
  for (unsigned step = 0; step < lanes && source.is(ll::InsertElement); ++step) {
    if (knownLane(source.operand(2)) == index) return {builder, source.operand(1)};
    piece.value = source.operand(0);
    source = body.definition(piece.value);
  }
  if (source.is(ll::Undef) || source.is(ll::Poison) || source.is(ll::Zero))
    return {builder, builder.emit(source.opcode(), elementType(type))};
  return extract(piece, index);
}

/// Sees when the last lane completes a copy of another piece, which is how front ends move packed data.
Term VectorSplitter::withLane(Term piece, unsigned index, Term element) {
  const auto sourceOf = [&](Value value, unsigned lane) {
    const OpRef source = body.definition(value);
    return source.is(ll::ExtractElement) && knownLane(source.operand(1)) == lane ? source.operand(0) : Value();
  };
  const Value original = index + 1 == laneCount(piece.type()) ? sourceOf(element.value, index) : Value();
  bool isCopy = original && body.type(original) == piece.type();
  Value earlier = piece.value;
  for (unsigned i = index; isCopy && i-- > 0;) {
    const OpRef link = body.definition(earlier);
    isCopy = link.is(ll::InsertElement) && knownLane(link.operand(2)) == i && sourceOf(link.operand(1), i) == original;
    if (isCopy) earlier = link.operand(0);
  }
  return isCopy ? Term(builder, original) : insert(piece, index, element);
}

void VectorSplitter::defineLanes(Value vector, function_ref<Term(unsigned)> makeLane) {
  const Type type = body.type(vector), piece = partType(type);
  const unsigned lanes = laneCount(piece);
  Terms pieces;
  for (unsigned i = 0; i < laneCount(type); ++i) {
    if (lanes == 1) {
      pieces.push_back(makeLane(i));
      continue;
    }
    if (i % lanes == 0) pieces.push_back(poison(builder, piece));
    pieces.back() = withLane(pieces.back(), i % lanes, makeLane(i));
  }
  define(vector, pieces);
}

void VectorSplitter::splitLanewise(OpRef op) {
  const Type type = op.resultType(), piece = partType(type);
  const auto redo = [&](Type result, function_ref<Term(Value)> select) {
    SmallVector<Value, 3> operands;
    for (const Value operand : op.operands()) operands.push_back(select(operand).value);
    return Term(builder, builder.add(op.opcode(), result, operands, op.attrs()).result());
  };
  if (isVector(piece) && (movesPieces(op) || (hasUniformTypes(op) && target.hasPacked(op, piece)))) {
    Terms pieces;
    for (unsigned i = 0; i < partCount(type); ++i) pieces.push_back(redo(piece, [&](Value v) { return part(v, i); }));
    return define(op.result(), pieces);
  }
  defineLanes(op.result(), [&](unsigned i) { return redo(elementType(type), [&](Value v) { return lane(v, i); }); });
}

void VectorSplitter::splitBitcast(OpRef op) {
  const Type piece = partType(op.resultType());
  const unsigned count = partCount(op.resultType());
  Terms sources = parts(op.operand(0)), pieces;
  if (sources.size() == count) {
    for (const Term source : sources) pieces.push_back(source.cast(ll::Bitcast, piece));
  } else {
    for (Term& source : sources) source = source.asBits(bitsOf(source.type()));
    for (uint64_t i = 0; i < count; ++i)
      pieces.push_back(gatherBits(sources, i * bitsOf(piece), bitsOf(piece)).fromBits(piece));
  }
  define(op.result(), pieces);
}

void VectorSplitter::splitExtract(OpRef op) {
  const unsigned count = laneCount(op.operandType(0));
  if (const std::optional<uint64_t> index = knownLane(op.operand(1)))
    return define(op.result(), {*index < count ? lane(op.operand(0), *index) : poison(builder, op.resultType())});
  const Term index = part(op.operand(1), 0).resize(32);
  Terms candidates;
  for (unsigned i = 0; i < count; ++i) candidates.push_back(lane(op.operand(0), i));
  // Each bit of the index halves them.
  for (unsigned bit = 1; bit < count; bit *= 2) {
    const Term isSet = (index & bit).differsFrom(0);
    for (unsigned i = 0; i + bit < count; i += 2 * bit)
      candidates[i] = isSet.select(candidates[i + bit], candidates[i]);
  }
  define(op.result(), {candidates[0]});
}

void VectorSplitter::splitInsert(OpRef op) {
  const Value vector = op.operand(0);
  const Term element = part(op.operand(1), 0);
  const std::optional<uint64_t> index = knownLane(op.operand(2));
  if (!index) {
    const Term position = part(op.operand(2), 0).resize(32);
    return defineLanes(op.result(), [&](unsigned i) { return position.equals(i).select(element, lane(vector, i)); });
  }
  if (*index >= laneCount(op.resultType())) return define(op.result(), parts(vector));
  const unsigned lanes = target.pieceLanes(op.resultType()), at = *index / lanes;
  defineChange(op.result(), vector, at, lanes == 1 ? element : withLane(part(vector, at), *index % lanes, element));
}

void VectorSplitter::splitShuffle(OpRef op) {
  const ArrayRef<int32_t> mask = ll::ShuffleVectorOp(op).mask().bytesAs<int32_t>();
  const unsigned count = laneCount(op.operandType(0));
  defineLanes(op.result(), [&](unsigned i) {
    return mask[i] < 0 ? poison(builder, elementType(op.resultType()))
                       : lane(op.operand(mask[i] / count), mask[i] % count);
  });
}

/// An access stays whole, unless its vector has just one lane.
bool VectorSplitter::splitAccess(OpRef op) {
  const Type type = accessedType(op);
  if (laneCount(type) != 1 || !isSplit(type)) return false;
  const Value address = part(accessedAddress(op), 0).value;
  if (op.is(ll::Store))
    builder.add(ll::Store, {}, {part(op.operand(0), 0).value, address}, op.attrs());
  else
    define(op.result(), {Term(builder, builder.add(ll::Load, elementType(type), {address}, op.attrs()).result())});
  return true;
}

bool VectorSplitter::split(OpRef op) {
  switch (op.opcode()) {
  case ll::ExtractElement: splitExtract(op); return true;
  case ll::InsertElement: splitInsert(op); return true;
  case ll::ShuffleVector: splitShuffle(op); return true;
  case ll::Load:
  case ll::Store: return splitAccess(op);
  case ll::Bitcast:
    if (isWordCast(op, target)) return false;
    splitBitcast(op);
    return true;
  default:
    if (!isLanewise(op)) return false;
    splitLanewise(op);
    return true;
  }
}

} // namespace

void splitAllVectors(OpRef function, const Legality& target) { VectorSplitter(function, target).run(); }

bool isSplitVector(Type type, const Legality& target) {
  return isVector(type) && (laneCount(type) == 1 || target.pieceLanes(type) < laneCount(type));
}

bool needsVectorSplit(OpRef op, const Legality& target) {
  const Type type = op.resultType();
  switch (op.opcode()) {
  case ll::ShuffleVector: return true;
  case ll::Bitcast: return pieceCount(type, target) != pieceCount(op.operandType(0), target) && !isWordCast(op, target);
  case ll::ExtractElement:
  case ll::InsertElement: {
    // What is left puts a whole vector together or takes it apart, a register at a time, or works inside one piece.
    const Type vector = op.operandType(0);
    const std::optional<APInt> index = ll::constantBits(op.body(), op.operands().back());
    return !index || index->uge(laneCount(vector)) || (isSplitVector(vector, target) && target.pieceLanes(vector) > 1);
  }
  default:
    if (!isLanewise(op)) return false;
    return isSplitVector(type, target) || !(movesPieces(op) || (hasUniformTypes(op) && target.hasPacked(op, type)));
  }
}

} // namespace skerry::legal

bool skerry::splitVectors(OpRef function, const Legality& target) {
  Body& body = *function.region().body;
  const auto isSplit = [&](Value value) { return legal::isSplitVector(body.type(value), target); };
  const auto computes = [&](Op id) {
    const OpRef op = body[id];
    return isVector(op.resultType()) &&
           (op.is(ll::ShuffleVector) || (legal::isLanewise(op) && legal::needsVectorSplit(op, target)));
  };
  const bool isWorthwhile = llvm::any_of(function.region().blocks(), [&](Block block) {
    return llvm::any_of(body.ops(block), computes) || llvm::any_of(body.arguments(block), isSplit);
  });
  if (isWorthwhile) legal::splitAllVectors(function, target);
  return isWorthwhile;
}
