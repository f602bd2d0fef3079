// The ops that work on each lane by itself. Their meanings are dialects/llvm/arithmetic_table.h's.
#include "dialects/llvm/arithmetic_table.h"
#include "dialects/llvm/types.h"
#include "run/cpu/decoder.h"

namespace skerry::cpu {
namespace {

#if defined(__x86_64__)
#define WITH_WIDE_VECTORS [[gnu::target("avx2,fma,bmi,popcnt")]]
bool canRunQuickly() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi");
}
#else
#define WITH_WIDE_VECTORS
bool canRunQuickly() { return true; }
#endif

using Handler = void (*)(Warp&, const Instruction&);

const ll::ScalarOp& scalarOpOf(const Instruction& self) { return *static_cast<const ll::ScalarOp*>(self.closure); }

/// For any op and any lanes, with all the checks.
[[gnu::noinline]] void runCarefully(Warp& warp, const Instruction& self) {
  const ll::ScalarOp& op = scalarOpOf(self);
  const auto apply = ll::meanings[op.row].apply;
  const Register output = warp[self.output()], a = warp[self.input(0)], b = warp[self.input(1)],
                 c = warp[self.input(2)];
  const LaneMask tainted = a.tainted() | b.tainted() | c.tainted();
  LaneMask poisoned = 0, undefined = 0;
  for (const unsigned lane : Lanes(warp.active)) {
    const ll::Outcome outcome = apply(op, {a.bits()[lane], b.bits()[lane], c.bits()[lane]});
    if (outcome.undefined && warp.device.program.checked && (tainted & laneBit(lane)) == 0) {
      const char* message = b.bits()[lane] == 0 ? "division by zero" : "the signed division overflows";
      // A tile program divides in its masked lanes too.
      if (!warp.device.program.isTileProgram) warp.fault(self.site, lane, message);
      if (undefined == 0) warp.group.deferredFaults.try_emplace(self.site, warp.errorAt(self.site, lane, message));
      undefined |= laneBit(lane);
    }
    output.bits()[lane] = outcome.bits;
    if (self.outputCount > 1) warp[self.output(1)].bits()[lane] = outcome.overflowed;
    poisoned |= LaneMask(outcome.poison) << lane;
  }
  spreadUndefined(warp, self, [&](Word x, Word y, Word z) { return apply(op, {x, y, z}).bits; });
  for (const unsigned lane : Lanes(warp.device.program.checked ? poisoned & ~output.tainted() : 0))
    output.set(lane, {output.bits()[lane], lowBits(self.width), poisonAt(self.site)});
  for (const unsigned lane : Lanes(undefined)) output.set(lane, {0, lowBits(self.width), uninitialisedAt(self.site)});
}

/// For the commonest ops and widths: one loop over all lanes that the C++ compiler can vectorise, unless few are
/// active. If any lane, active or not, gives poison, the careful version does the work again.
template <size_t row, unsigned width, bool hasFlags>
WITH_WIDE_VECTORS void runQuickly(Warp& warp, const Instruction& self) {
  constexpr Opcode opcode = ll::meanings[row].opcode;
  constexpr auto apply = ll::meanings[row].apply;
  constexpr bool keepsWidth = opcode != ll::ICmp && opcode != ll::FCmp && opcode != ll::Trunc && opcode != ll::ZExt &&
                              opcode != ll::SExt && opcode != ll::PtrToInt && opcode != ll::IntToPtr;
  const ll::ScalarOp& given = scalarOpOf(self);
  ll::ScalarOp op = hasFlags ? given : ll::ScalarOp{.detail = given.detail};
  op.width = width;
  op.resultWidth = keepsWidth ? width : given.resultWidth;
  op.kind = op.resultKind = width == 32 ? FloatKind::f32 : FloatKind::f64;

  const Register output = warp[self.regs[0]], a = warp[self.regs[1]], b = warp[self.regs[2]], c = warp[self.regs[3]];
  const LaneMask active = warp.active;
  Word* __restrict result = output.bits();
  LaneMask trouble = (a.tainted() | b.tainted() | c.tainted()) & active;
  const auto compute = [&](size_t lane) __attribute__((always_inline)) {
    const ll::Outcome outcome = apply(op, {a.bits()[lane], b.bits()[lane], c.bits()[lane]});
    trouble |= outcome.poison;
    return outcome.bits;
  };
  if (warp.laneCount < 32 || 4U * std::popcount(active) <= warp.laneCount) {
    for (const unsigned lane : Lanes(active)) result[lane] = compute(lane);
  } else {
    for (size_t lane = 0, count = warp.laneCount & ~31U; lane < count; ++lane) {
      const Word kept = (active >> lane & 1) - 1;
      result[lane] = (compute(lane) & ~kept) | (result[lane] & kept);
    }
  }
  if (trouble != 0) return runCarefully(warp, self);
  output.tainted() &= ~active;
}

constexpr size_t rowOf(Opcode opcode) {
  size_t row = 0;
  while (ll::meanings[row].opcode != opcode) ++row;
  return row;
}

template <Opcode... opcodes>
Handler quickHandler(const ll::ScalarOp& op) {
  const bool hasFlags =
      op.noSignedWrap || op.noUnsignedWrap || op.exact || op.disjoint || op.nonNegative || op.noNans || op.noInfinities;
  const size_t variant = 2 * size_t(op.width == 64) + size_t(hasFlags);
  Handler found = runCarefully;
  const auto consider = [&]<size_t row>() {
    constexpr Handler variants[] = {runQuickly<row, 32, false>, runQuickly<row, 32, true>, runQuickly<row, 64, false>,
                                    runQuickly<row, 64, true>};
    if (op.row == row) found = variants[variant];
  };
  if ((op.width == 32 || op.width == 64) && canRunQuickly()) (consider.template operator()<rowOf(opcodes)>(), ...);
  return found;
}

Spread spreadOf(Opcode opcode) {
  switch (opcode) {
  case ll::Add:
  case ll::Sub:
  case ll::Mul: return Spread::Upwards;
  case ll::Xor: return Spread::Union;
  case ll::And: return Spread::And;
  case ll::Or: return Spread::Or;
  case ll::Shl:
  case ll::LShr:
  case ll::AShr: return Spread::Shifted;
  case ll::Trunc:
  case ll::ZExt:
  case ll::SExt:
  case ll::PtrToInt:
  case ll::IntToPtr:
  case ll::IntrBswap:
  case ll::IntrBitreverse: return Spread::Moved;
  default: return Spread::Everywhere;
  }
}

/// Each lane's registers of an operand; a scalar serves every lane.
Regs laneOf(const Decoder& decoder, OpRef op, size_t operand, unsigned lane) {
  const Regs regs = decoder.in(op.operand(operand));
  const size_t size = regs.size() / laneCount(op.operandType(operand));
  return regs.slice(isVector(op.operandType(operand)) ? lane * size : 0, size);
}

void decodeNarrow(Decoder& decoder, OpRef op, const ll::ScalarOp& scalar) {
  const Regs results = decoder.out(op);
  const unsigned lanes = laneCount(op.operandType(0));
  for (unsigned lane = 0; lane < lanes; ++lane) {
    SmallVector<Reg, 3> operands, outputs{results[lane]};
    for (size_t i = 0; i < op.operands().size(); ++i) operands.push_back(laneOf(decoder, op, i, lane).front());
    if (results.size() > lanes) outputs.push_back(results[lanes + lane]);
    decoder.apply(outputs, scalar, operands);
  }
}

void runWide(Warp& warp, const Instruction& self, OpRef op, ArrayRef<unsigned> widths) {
  LaneMask poisoned = 0;
  for (const unsigned lane : Lanes(warp.active)) {
    SmallVector<Word, 8> words;
    for (const Reg input : self.inputs()) words.push_back(warp[input].bits()[lane]);
    SmallVector<APInt, 3> operands;
    for (ArrayRef<Word> rest = words; const unsigned width : widths) {
      operands.emplace_back(width, rest);
      rest = rest.drop_front(operands.back().getNumWords());
    }
    const ll::WideOutcome outcome = ll::evaluateWide(op, operands).value_or(ll::WideOutcome());
    if (outcome.undefined && warp.device.program.checked)
      warp.fault(self.site, lane, "division by zero, or one that overflows");
    for (size_t i = 0; i < self.outputCount; ++i)
      warp[self.output(i)].bits()[lane] =
          i < outcome.bits.getNumWords() ? outcome.bits.getRawData()[i] : outcome.overflowed;
    poisoned |= LaneMask(outcome.poison && warp.device.program.checked) << lane;
  }
  spreadUndefined(warp, self);
  for (const unsigned lane : Lanes(poisoned))
    for (const Reg output : self.outputs()) warp[output].set(lane, {0, ~Word(0), poisonAt(self.site)});
}

bool decodeWide(Decoder& decoder, OpRef op) {
  SmallVector<unsigned, 3> widths;
  SmallVector<APInt, 3> samples;
  for (const Value operand : op.operands()) {
    if (!isInteger(scalarType(op.body().type(operand)))) return false;
    samples.emplace_back(widths.emplace_back(decoder.laneBits(op.body().type(operand))), 1);
  }
  if (samples.empty() || !ll::evaluateWide(op, samples)) return false;
  const Regs results = decoder.out(op);
  const unsigned lanes = laneCount(op.operandType(0));
  const Regs flags = op.resultType().is(ll::Struct) ? results.take_back(lanes) : Regs();
  const size_t size = (results.size() - flags.size()) / lanes;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    SmallVector<Reg> inputs, outputs(results.slice(lane * size, size));
    for (size_t i = 0; i < widths.size(); ++i) llvm::append_range(inputs, laneOf(decoder, op, i, lane));
    if (!flags.empty()) outputs.push_back(flags[lane]);
    decoder.step(outputs, inputs, [op, widths = decoder.keep<unsigned>(widths)](Warp& warp, const Instruction& self) {
      runWide(warp, self, op, widths);
    });
  }
  return true;
}

/// Between integers of more than 64 bits and floats.
bool decodeWideConversion(Decoder& decoder, OpRef op) {
  const bool toFloat = op.is(ll::SIToFP) || op.is(ll::UIToFP), isSigned = op.is(ll::SIToFP) || op.is(ll::FPToSI);
  if ((!toFloat && !op.is(ll::FPToSI) && !op.is(ll::FPToUI)) || isVector(op.resultType())) return false;
  const Type floating = toFloat ? op.resultType() : op.operandType(0);
  const unsigned width = bitWidth(toFloat ? op.operandType(0) : op.resultType());
  if (!ll::fitsInWord(floating)) return false;
  decoder.compute(decoder.out(op), decoder.in(op.operand(0)), 64, [=](const Word* in, Word* out) {
    APFloat value(floatSemantics(floating), APInt(bitWidth(floating), toFloat ? 0 : in[0]));
    if (toFloat) {
      value.convertFromAPInt(APInt(width, ArrayRef(in, llvm::divideCeil(width, 64))), isSigned,
                             APFloat::rmNearestTiesToEven);
      out[0] = value.bitcastToAPInt().getZExtValue();
      return;
    }
    bool isExact = false;
    const MutableArrayRef<Word> words(out, llvm::divideCeil(width, 64));
    value.convertToInteger(words, width, isSigned, APFloat::rmTowardZero, &isExact);
    words.back() &= lowBits((width - 1) % 64 + 1);
  });
  return true;
}

void decodeSelect(Decoder& decoder, OpRef op) {
  const Regs conditions = decoder.in(op.operand(0)), ifTrue = decoder.in(op.operand(1)),
             ifFalse = decoder.in(op.operand(2));
  SmallVector<Reg> results;
  for (size_t i = 0; i < ifTrue.size(); ++i)
    results.push_back(decoder.select(conditions[i * conditions.size() / ifTrue.size()], ifTrue[i], ifFalse[i]));
  decoder.define(op.result(), results);
}

void decodeFreeze(Decoder& decoder, OpRef op) {
  decoder.step(decoder.out(op), decoder.in(op.operand(0)), [](Warp& warp, const Instruction& self) {
    for (const auto [output, input] : llvm::zip(self.outputs(), self.inputs()))
      for (const unsigned lane : Lanes(warp.active)) warp[output].set(lane, {warp[input].bits()[lane]});
  });
}

void decodeFrexp(Decoder& decoder, OpRef op) {
  const Type type = scalarType(op.operandType(0)), exponent = scalarType(ll::memberType(op.resultType(), 1));
  if (!ll::fitsInWord(type) || !ll::fitsInWord(exponent)) decoder.refuse(format("frexp of {}", type));
  const Regs results = decoder.out(op), operands = decoder.in(op.operand(0));
  for (size_t lane = 0; lane < operands.size(); ++lane)
    decoder.compute(
        {results[lane], results[operands.size() + lane]}, operands[lane], 64, [=](const Word* in, Word* out) {
          int power = 0;
          out[0] = ll::fromDouble(floatKind(type), std::frexp(ll::toDouble(floatKind(type), in[0]), &power));
          out[1] = power & lowBits(bitWidth(exponent));
        });
}

void decodeSincos(Decoder& decoder, OpRef op) {
  SmallVector<Reg> results;
  for (const Opcode opcode : {ll::IntrSin, ll::IntrCos})
    for (const Reg lane : decoder.in(op.operand(0))) results.push_back(decoder.apply(opcode, op.operandType(0), lane));
  decoder.define(op.result(), results);
}

} // namespace

ll::ScalarOp scalarOp(Opcode opcode, Type type, Type resultType, uint32_t detail) {
  const bool compares = opcode == ll::ICmp || opcode == ll::FCmp || opcode == ll::IntrIsFpclass;
  const Type from = scalarType(type), to = resultType ? scalarType(resultType) : compares ? types::i1 : from;
  const auto kindOf = [](Type each) { return isFloat(each) ? floatKind(each) : FloatKind::f32; };
  return {static_cast<unsigned>(rowOf(opcode)), bitWidth(from), bitWidth(to), kindOf(from), kindOf(to), detail};
}

ll::ScalarOp scalarOp(Opcode opcode, unsigned width) { return {static_cast<unsigned>(rowOf(opcode)), width, width}; }

Cell combine(const ll::ScalarOp& step, Cell a, Cell b) {
  return {ll::evaluate(step, {a.bits, b.bits}).bits, (a.undefined | b.undefined) != 0 ? lowBits(step.width) : 0,
          (a.undefined != 0 ? a : b).origin};
}

Cell reduceLanes(const ll::ScalarOp& step, LaneMask lanes, function_ref<Cell(unsigned)> cellOf) {
  Cell total = cellOf(std::countr_zero(lanes));
  for (const unsigned lane : Lanes(lanes & (lanes - 1))) total = combine(step, total, cellOf(lane));
  return total;
}

void Decoder::apply(Regs outputs, const ll::ScalarOp& op, Regs operands) {
  using namespace ll;
  const Handler handler =
      quickHandler<Add, Sub, Mul, Shl, LShr, AShr, And, Or, Xor, ICmp, Trunc, ZExt, SExt, IntrSmin, IntrSmax, IntrFshl,
                   PtrToInt, IntToPtr, FAdd, FSub, FMul, FDiv, FCmp, IntrFma, IntrFmuladd>(op);
  const auto operand = [&](size_t i) { return i < operands.size() ? operands[i] : constant(0); };
  Instruction& added = add(handler, store(op), outputs, {operand(0), operand(1), operand(2)});
  added.width = static_cast<uint8_t>(op.resultWidth);
  added.spread = spreadOf(meanings[op.row].opcode);
}

Reg Decoder::apply(Opcode opcode, Type type, Regs operands, Type resultType, uint32_t detail) {
  if (!ll::fitsInWord(scalarType(type))) refuse(format("this op on {}", type));
  const Reg output = temporary();
  apply(output, scalarOp(opcode, type, resultType, detail), operands);
  return output;
}

Reg Decoder::select(Reg condition, Reg ifTrue, Reg ifFalse) {
  return lanewise({condition, ifTrue, ifFalse}, 64, Spread::Selected,
                  [](Word which, Word a, Word b) { return which != 0 ? a : b; });
}

void Decoder::move(Reg to, Reg from) {
  lanewise(from, 64, Spread::Moved, [](Word bits, Word, Word) { return bits; }, to);
}

SmallVector<Reg> Decoder::repack(Regs regs, ArrayRef<Piece> from, ArrayRef<Piece> to) {
  SmallVector<Reg> results;
  size_t source = 0;
  unsigned used = 0;
  for (const Piece& piece : to) {
    Reg result = constant(0);
    for (unsigned filled = 0; filled < piece.bits && source < from.size();) {
      const unsigned count = std::min<unsigned>(piece.bits - filled, from[source].bits - used);
      const auto deposit = [used, filled, mask = lowBits(count)](Word so, Word bits, Word) {
        return so | (bits >> used & mask) << filled;
      };
      const bool isWhole = count == piece.bits && count == from[source].bits;
      result = isWhole ? regs[source] : lanewise({result, regs[source]}, piece.bits, Spread::Moved, deposit);
      filled += count;
      used = (used + count) % from[source].bits;
      source += used == 0;
    }
    results.push_back(result);
  }
  return results;
}

bool decodeArithmetic(Decoder& decoder, OpRef op) {
  switch (op.opcode()) {
  case ll::Select: decodeSelect(decoder, op); return true;
  case ll::Freeze: decodeFreeze(decoder, op); return true;
  case ll::IntrFrexp: decodeFrexp(decoder, op); return true;
  case ll::IntrSincos: decodeSincos(decoder, op); return true;
  case ll::Bitcast:
    decoder.define(op.result(), decoder.repack(decoder.in(op.operand(0)), decoder.piecesOf(op.operandType(0)),
                                               decoder.piecesOf(op.resultType())));
    return true;
  case ll::IntrSsaCopy:
  case ll::IntrAnnotation:
  case ll::IntrPtrAnnotation:
  case ll::IntrLaunderInvariantGroup:
  case ll::IntrStripInvariantGroup: decoder.define(op.result(), decoder.in(op.operand(0))); return true;
  case ll::IntrIsConstant: decoder.define(op.result(), decoder.constant(0)); return true;
  case ll::IntrAssume:
  case ll::IntrDbgValue:
  case ll::IntrDbgDeclare:
  case ll::IntrDbgLabel:
  case ll::IntrNoAliasScopeDecl:
  case ll::IntrVarAnnotation: return true;
  default: break;
  }
  if (dialectOf(op.opcode()) != Dialect::llvm || op.operands().empty() || op.resultCount() != 1) return false;
  const Type pointer = scalarType(op.is(ll::IntToPtr) ? op.resultType() : op.operandType(0));
  const unsigned pointerWidth = ll::isPointer(pointer) ? decoder.laneBits(pointer) : 0;
  const std::optional<ll::ScalarOp> scalar = ll::ScalarOp::of(op, pointerWidth <= 64 ? pointerWidth : 0);
  if (scalar) decodeNarrow(decoder, op, *scalar);
  return scalar || decodeWide(decoder, op) || decodeWideConversion(decoder, op);
}

} // namespace skerry::cpu
