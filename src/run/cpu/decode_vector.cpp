// The ops that take vectors and aggregates apart and put them together. Most only give registers new names.
#include "dialects/llvm/build.h"
#include "dialects/llvm/interfaces.h"
#include "run/cpu/decoder.h"

namespace skerry::cpu {
namespace {

/// The index of the first register of the member at `position`.
size_t firstPiece(Decoder& decoder, Type type, Attr position) {
  size_t first = 0;
  for (const int64_t index : position.bytesAs<int64_t>()) {
    if (type.is(ll::Array))
      first += index * decoder.piecesOf(elementType(type)).size();
    else
      for (const Type earlier : ll::structFields(type).take_front(index)) first += decoder.piecesOf(earlier).size();
    type = ll::memberType(type, index);
  }
  return first;
}

/// Whether the index is `lane`.
Reg isLane(Decoder& decoder, Reg index, size_t lane) {
  return decoder.lanewise(index, 1, Spread::Everywhere, [lane](Word bits, Word, Word) { return Word(bits == lane); });
}

void decodeExtractElement(Decoder& decoder, ll::ExtractElementOp op) {
  const Regs vector = decoder.in(op.vector());
  const ArrayRef<Piece> pieces = decoder.piecesOf(op.resultType());
  const std::optional<APInt> known = ll::constantBits(op.body(), op.position());
  const size_t lanes = vector.size() / pieces.size();
  if (known && known->ult(lanes))
    return decoder.define(op.result(), vector.slice(known->getZExtValue() * pieces.size(), pieces.size()));
  SmallVector<Reg> result;
  for (const Piece& piece : pieces) result.push_back(decoder.poison(piece.bits));
  for (size_t lane = 0; lane < lanes; ++lane) {
    const Reg chosen = isLane(decoder, decoder.in(op, 1), lane);
    for (size_t i = 0; i < result.size(); ++i)
      result[i] = decoder.select(chosen, vector[lane * result.size() + i], result[i]);
  }
  decoder.define(op.result(), result);
}

void decodeInsertElement(Decoder& decoder, ll::InsertElementOp op) {
  SmallVector<Reg> result(decoder.in(op.vector()));
  const Regs element = decoder.in(op.value());
  const std::optional<APInt> known = ll::constantBits(op.body(), op.position());
  for (size_t lane = 0; lane < result.size() / element.size(); ++lane) {
    if (known && *known != lane) continue;
    const Reg chosen = known ? Reg() : isLane(decoder, decoder.in(op, 2), lane);
    for (auto [slot, piece] : llvm::zip(llvm::drop_begin(result, lane * element.size()), element))
      slot = known ? piece : decoder.select(chosen, piece, slot);
  }
  decoder.define(op.result(), result);
}

void decodeShuffle(Decoder& decoder, ll::ShuffleVectorOp op) {
  SmallVector<Reg> both(decoder.in(op.v1())), result;
  llvm::append_range(both, decoder.in(op.v2()));
  const ArrayRef<Piece> pieces = decoder.piecesOf(elementType(op.resultType()));
  for (const int32_t lane : op.mask().bytesAs<int32_t>())
    for (size_t i = 0; i < pieces.size(); ++i)
      result.push_back(lane < 0 ? decoder.poison(pieces[i].bits) : both[lane * pieces.size() + i]);
  decoder.define(op.result(), result);
}

void decodeReduction(Decoder& decoder, OpRef op, Opcode step) {
  SmallVector<Reg> lanes; // A float reduction's start comes first.
  for (const Value operand : op.operands()) llvm::append_range(lanes, decoder.in(operand));
  Reg total = lanes.front();
  for (const Reg lane : llvm::drop_begin(lanes)) total = decoder.apply(step, op.resultType(), {total, lane});
  decoder.define(op.result(), total);
}

} // namespace

bool decodeVector(Decoder& decoder, OpRef op) {
  switch (op.opcode()) {
  case ll::ExtractElement: decodeExtractElement(decoder, ll::ExtractElementOp(op)); return true;
  case ll::InsertElement: decodeInsertElement(decoder, ll::InsertElementOp(op)); return true;
  case ll::ShuffleVector: decodeShuffle(decoder, ll::ShuffleVectorOp(op)); return true;
  case ll::ExtractValue: {
    const size_t first = firstPiece(decoder, op.operandType(0), ll::ExtractValueOp(op).position());
    decoder.define(op.result(), decoder.in(op.operand(0)).slice(first, decoder.piecesOf(op.resultType()).size()));
    return true;
  }
  case ll::InsertValue: {
    SmallVector<Reg> result(decoder.in(op.operand(0)));
    llvm::copy(decoder.in(op.operand(1)),
               result.begin() + firstPiece(decoder, op.resultType(), ll::InsertValueOp(op).position()));
    decoder.define(op.result(), result);
    return true;
  }
  default:
    const std::optional<Opcode> step = ll::reductionStep(op.opcode());
    if (step) decodeReduction(decoder, op, *step);
    return step.has_value();
  }
}

} // namespace skerry::cpu
