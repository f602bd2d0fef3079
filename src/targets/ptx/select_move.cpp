// Ops that move bits about: selects, casts between integers and pointers, and the lanes of a packed register.
#include "targets/ptx/select.h"

namespace skerry::ptx {
namespace {

void selectPredicate(Emitter& out, Operand result, Operand condition, Operand ifTrue, Operand ifFalse) {
  if (ifFalse.isLiteral() && ifFalse.value == 0) return out.write({"and.pred"}, {result, condition, ifTrue});
  if (ifTrue.isLiteral() && ifTrue.value != 0) return out.write({"or.pred"}, {result, condition, ifFalse});
  const Operand inverse = out.compute(Bank::Pred, {"not.pred"}, {condition});
  if (ifTrue.isLiteral()) return out.write({"and.pred"}, {result, inverse, ifFalse});
  if (ifFalse.isLiteral()) return out.write({"or.pred"}, {result, inverse, ifTrue});
  out.write({"or.pred"}, {result, out.compute(Bank::Pred, {"and.pred"}, {condition, ifTrue}),
                          out.compute(Bank::Pred, {"and.pred"}, {inverse, ifFalse})});
}

void selectChoice(Emitter& out, OpRef op) {
  const Operand condition = out.inRegister(op.operand(0));
  const Type type = op.resultType();
  for (const auto [result, ifTrue, ifFalse] :
       llvm::zip(out.values.parts(op.result()), out.values.parts(op.operand(1)), out.values.parts(op.operand(2)))) {
    if (result.bank == Bank::Pred)
      selectPredicate(out, result, condition, ifTrue, ifFalse);
    else if (type == types::f32 || type == types::f64)
      out.write({"selp", floatTypeName(type)}, {result, ifTrue.asFloat(), ifFalse.asFloat(), condition});
    else
      out.write({"selp", rawType(result.bank)}, {result, ifTrue, ifFalse, condition});
  }
}

/// Not if a later instruction, such as `mul.wide`, has looked through the extension and reads the narrow register.
bool leaveToLoad(Emitter& out, OpRef extension) {
  const Value source = extension.operand(0);
  const auto load = out.body.definition(source).as<ll::LoadOp>();
  if (!load || load.block() != extension.block() || !out.values.hasOneUse(source) || out.values.isNeeded(source) ||
      load.ordering() != ll::AtomicOrdering::not_atomic)
    return false;
  out.extensionsOfLoads[source] = extension;
  out.listing.markNeeded(out.values[source]);
  return true;
}

/// Between wide integers, only the top word changes.
void selectCast(Emitter& out, OpRef op) {
  const ArrayRef<Operand> to = out.values.parts(op.result()), from = out.values.parts(op.operand(0));
  for (size_t i = 0; i + 1 < to.size(); ++i) out.move(to[i], from[i]);
  const Type type = op.operandType(0);
  const unsigned width = isInteger(type) ? bitWidth(type) - 64 * (from.size() - 1) : bitsOf(from.back().bank);
  // A short pointer that has strayed below zero keeps its distance from the others.
  const bool isShortened = ll::isPointer(type) && width < out.target.layout.bits(type);
  out.convert(to.back(), from.back(), width, op.is(ll::SExt) || isShortened);
}

/// Unpacking makes better code than a shift. But asked for only the upper half of an extended load, ptxas gives the
/// lower.
void extractHalf(Emitter& out, Operand result, Operand pair, unsigned index) {
  if (index == 1 && pair.mayBeExtension)
    return out.convert(result, out.compute(Bank::B32, {"shr.u32"}, {pair, Operand::literal(16)}), 32);
  const Operand source = out.inRegister(pair), other = out.values.newRegister(Bank::B16);
  (out.start({"mov.b32"}) << ArrayRef{index == 0 ? result : other, index == 0 ? other : result} << ", " << source)
      .finish();
}

void selectExtract(Emitter& out, OpRef op) {
  const Operand result = out.values[op.result()], piece = out.values[op.operand(0)];
  const unsigned index = out.values.laneIndex(op);
  if (result.bank == Bank::B16) return extractHalf(out, result, piece, index);
  if (index == 0) return out.convert(result, piece, bitsOf(piece.bank));
  // The other bytes become zero, which spares ptxas a mask if the lane is then extended.
  const Operand word = out.converted(Bank::B32, piece, bitsOf(piece.bank));
  out.write({"prmt.b32"}, {result, word, Operand::literal(0), Operand::literal(0x4440 + index)});
}

/// The lanes that a chain of insertions sets, and the piece that has the others.
struct Insertions {
  Insertions(Emitter& out, OpRef last) {
    OpRef op = last;
    for (unsigned step = 0; step < laneCount(last.resultType()) && op.is(ll::InsertElement); ++step) {
      if (Value& lane = lanes[out.values.laneIndex(op)]; !lane) lane = op.operand(1);
      base = op.operand(0);
      op = op.body().definition(base);
    }
  }

  std::array<Value, 4> lanes;
  Value base;
};

/// The f32 that the value rounds, if any.
Value roundedSource(Emitter& out, Value value) {
  const OpRef rounding = value ? out.body.definition(value) : OpRef();
  return rounding.is(ll::FPTrunc) && rounding.operandType(0) == types::f32 ? rounding.operand(0) : Value();
}

/// The register whose half `index` the value is, if any.
std::optional<Operand> wholeOfHalf(Emitter& out, Value half, unsigned index) {
  const OpRef extract = half ? out.body.definition(half) : OpRef();
  if (!extract.is(ll::ExtractElement) || out.values.isAlias(half) || out.values.laneIndex(extract) != index)
    return std::nullopt;
  return out.values[extract.operand(0)];
}

void packHalves(Emitter& out, OpRef op, const Insertions& insertions) {
  const Operand result = out.values[op.result()];
  const Value low = roundedSource(out, insertions.lanes[0]), high = roundedSource(out, insertions.lanes[1]);
  if (low && high && out.target.isAtLeast(Chip::sm_80) && out.flushToZero.empty())
    return out.write({"cvt.rn", floatTypeName(op.resultType()), ".f32"},
                     {result, out.inRegister(high), out.inRegister(low)});
  const std::optional<Operand> first = wholeOfHalf(out, insertions.lanes[0], 0),
                               second = wholeOfHalf(out, insertions.lanes[1], 1);
  if (first && second && first->isSameRegister(*second)) return out.move(result, *first);
  Operand halves[2];
  for (unsigned i = 0; i < 2; ++i) {
    halves[i] = insertions.lanes[i] ? out.inRegister(insertions.lanes[i]) : out.values.newRegister(Bank::B16);
    if (!insertions.lanes[i]) extractHalf(out, halves[i], out.values[insertions.base], i);
  }
  (out.start({"mov.b32"}) << result << ", " << ArrayRef(halves)).finish();
}

struct Byte {
  Operand source;
  unsigned index;
};

/// Where each byte of the piece comes from.
SmallVector<Byte, 4> bytesOf(Emitter& out, OpRef op, const Insertions& insertions) {
  SmallVector<Byte, 4> bytes;
  for (unsigned i = 0; i < laneCount(op.resultType()); ++i) {
    const Value lane = insertions.lanes[i];
    const OpRef extract = lane ? out.body.definition(lane) : OpRef();
    if (extract.is(ll::ExtractElement) && !out.values.isAlias(lane))
      bytes.push_back({out.values[extract.operand(0)], out.values.laneIndex(extract)});
    else
      bytes.push_back(lane ? Byte{out.values[lane], 0} : Byte{out.values[insertions.base], i});
  }
  return bytes;
}

/// Whether the bytes are all those of one register, in order.
bool isWholeRegister(ArrayRef<Byte> bytes) {
  return 8 * bytes.size() == bitsOf(bytes[0].source.bank) &&
         llvm::all_of(llvm::enumerate(bytes), [&](const auto& each) {
           return each.value().index == each.index() && each.value().source.isSameRegister(bytes[0].source);
         });
}

/// One `prmt`, if the bytes come from no more than two registers.
bool permute(Emitter& out, Operand result, ArrayRef<Byte> bytes) {
  const Operand first = bytes[0].source;
  std::optional<Operand> second;
  int64_t selector = 0;
  for (const auto [i, byte] : llvm::enumerate(bytes)) {
    const bool isFirst = i == 0 || byte.source.isSameRegister(first);
    if (!isFirst && second && !byte.source.isSameRegister(*second)) return false;
    if (!isFirst) second = byte.source;
    selector |= (byte.index + (isFirst ? 0 : 4)) << (4 * i);
  }
  out.write({"prmt.b32"}, {result, first, second.value_or(first), Operand::literal(selector)});
  return true;
}

void packBytes(Emitter& out, OpRef op, const Insertions& insertions) {
  SmallVector<Byte, 4> bytes = bytesOf(out, op, insertions);
  const Operand result = out.values[op.result()];
  if (isWholeRegister(bytes)) return out.move(result, bytes[0].source);
  if (bytes.size() == 2 && bytes[0].source.bank == Bank::B32 && bytes[0].source.isSameRegister(bytes[1].source) &&
      bytes[0].index % 2 == 0 && bytes[1].index == bytes[0].index + 1)
    return extractHalf(out, result, bytes[0].source, bytes[0].index / 2);
  if (bytes.size() == 4 && isWholeRegister(ArrayRef(bytes).take_front(2)) &&
      isWholeRegister(ArrayRef(bytes).take_back(2)))
    return (out.start({"mov.b32"}) << result << ", " << ArrayRef{bytes[0].source, bytes[2].source}).finish();
  for (Byte& byte : bytes) byte.source = out.converted(Bank::B32, byte.source, bitsOf(byte.source.bank));
  const Operand word = result.bank == Bank::B32 ? result : out.values.newRegister(Bank::B32);
  if (!permute(out, word, bytes)) {
    const Operand low = out.values.newRegister(Bank::B32), high = out.values.newRegister(Bank::B32);
    permute(out, low, ArrayRef(bytes).take_front(2));
    permute(out, high, ArrayRef(bytes).take_back(2));
    permute(out, word, {{low, 0}, {low, 1}, {high, 0}, {high, 1}});
  }
  out.convert(result, word, 32);
}

/// Whether `mov` packs these into one register of the bank.
bool fillExactly(ArrayRef<Operand> parts, Bank bank) {
  return (parts.size() == 2 || parts.size() == 4) && parts.size() * bitsOf(parts[0].bank) == bitsOf(bank) &&
         llvm::all_of(parts, [&](const Operand& part) { return part.bank == parts[0].bank; });
}

[[noreturn]] void failToFit(OpRef op, Bank bank) {
  fail(op, "has a value that does not fit a register of type {}", rawType(bank));
}

} // namespace

Operand packParts(Emitter& out, OpRef op, Bank bank, ArrayRef<Operand> parts, unsigned width) {
  if (parts.size() == 1 && bank != Bank::B128) return out.inRegister(out.converted(bank, parts[0], width));
  if (!fillExactly(parts, bank)) failToFit(op, bank);
  if (bank == Bank::B128) out.require(op, since(Chip::sm_70, 83));
  SmallVector<Operand, 4> registers;
  for (const Operand part : parts) registers.push_back(out.inRegister(part));
  const Operand whole = out.values.newRegister(bank);
  (out.start({"mov", rawType(bank)}) << whole << ", " << ArrayRef(registers)).finish();
  return whole;
}

void unpackParts(Emitter& out, OpRef op, ArrayRef<Operand> parts, Operand whole) {
  if (parts.size() == 1 && whole.bank != Bank::B128) return out.convert(parts[0], whole, bitsOf(whole.bank));
  if (!fillExactly(parts, whole.bank)) failToFit(op, whole.bank);
  if (whole.bank == Bank::B128) out.require(op, since(Chip::sm_70, 83));
  (out.start({"mov", rawType(whole.bank)}) << parts << ", " << whole).finish();
}

void selectMove(Emitter& out, OpRef op) {
  switch (op.opcode()) {
  case ll::Select: return selectChoice(out, op);
  case ll::ExtractElement: return selectExtract(out, op);
  case ll::InsertElement:
    return bitWidth(op.operandType(1)) == 16 ? packHalves(out, op, Insertions(out, op))
                                             : packBytes(out, op, Insertions(out, op));
  case ll::SExt:
  case ll::ZExt:
    if (leaveToLoad(out, op)) return;
    [[fallthrough]];
  default: return selectCast(out, op);
  }
}

} // namespace skerry::ptx
