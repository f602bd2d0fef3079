// Integer and floating-point arithmetic, comparisons and conversions.
#include "dialects/llvm/internal.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "targets/r600/select.h"

#include <cmath>
#include <numbers>

namespace skerry::r600::codegen {
namespace {

using enum AluOp;
using ll::FCmpPredicate;
using ll::ICmpPredicate;
using Row = std::pair<Opcode, AluOp>;

constexpr Row integerOps[] = {{ll::Add, ADD_INT},
                              {ll::Sub, SUB_INT},
                              {ll::Mul, MULLO_INT},
                              {ll::And, AND_INT},
                              {ll::Or, OR_INT},
                              {ll::Xor, XOR_INT},
                              {ll::Shl, LSHL_INT},
                              {ll::LShr, LSHR_INT},
                              {ll::AShr, ASHR_INT},
                              {ll::UMulH, MULHI_UINT},
                              {ll::SMulH, MULHI_INT},
                              {ll::IntrSmin, MIN_INT},
                              {ll::IntrSmax, MAX_INT},
                              {ll::IntrUmin, MIN_UINT},
                              {ll::IntrUmax, MAX_UINT},
                              {ll::IntrCtpop, BCNT_INT},
                              {ll::IntrBitreverse, BFREV_INT}};

/// Those with a NOP take more than one instruction, or none.
constexpr Row floatOps[] = {{ll::FAdd, ADD},
                            {ll::FMul, MUL_IEEE},
                            {ll::IntrFmuladd, MULADD_IEEE},
                            {ll::IntrFma, FMA},
                            {ll::IntrMinnum, MIN_DX10},
                            {ll::IntrMaxnum, MAX_DX10},
                            {ll::IntrFloor, FLOOR},
                            {ll::IntrCeil, CEIL},
                            {ll::IntrTrunc, TRUNC},
                            {ll::IntrRint, RNDNE},
                            {ll::IntrNearbyint, RNDNE},
                            {ll::IntrRoundeven, RNDNE},
                            {ll::IntrSqrt, SQRT_IEEE},
                            {ll::IntrExp2, EXP_IEEE},
                            {ll::IntrLog2, LOG_IEEE},
                            {ll::FSub, NOP},
                            {ll::FDiv, NOP},
                            {ll::FNeg, NOP},
                            {ll::IntrFabs, NOP},
                            {ll::IntrCopysign, NOP},
                            {ll::IntrExp, NOP},
                            {ll::IntrExp10, NOP},
                            {ll::IntrLog, NOP},
                            {ll::IntrLog10, NOP},
                            {ll::IntrPow, NOP},
                            {ll::IntrSin, NOP},
                            {ll::IntrCos, NOP},
                            {ll::IntrTan, NOP}};

std::optional<AluOp> findRow(ArrayRef<Row> rows, Opcode opcode) {
  const Row* found = llvm::find_if(rows, [&](const Row& row) { return row.first == opcode; });
  return found == rows.end() ? std::nullopt : std::optional(found->second);
}

bool isKnownNumber(Operand operand) { return operand.isLiteral() && !std::isnan(std::bit_cast<float>(operand.value)); }

} // namespace

std::optional<AluOp> integerOpFor(Opcode opcode) { return findRow(integerOps, opcode); }
bool isFloatArithmetic(Opcode opcode) { return findRow(floatOps, opcode).has_value(); }

Operand InstructionSelector::extend(Operand value, unsigned width, bool isSigned) {
  if (width >= 32 || builder.activeBits(value) < width) return value;
  if (!isSigned) return alu(AND_INT, value, llvm::maskTrailingOnes<uint32_t>(width));
  return alu(ASHR_INT, alu(LSHL_INT, value, 32 - width), 32 - width);
}

/// The lowest word of an integer or a pointer, with no arbitrary bits.
Operand InstructionSelector::extended(Value value, bool isSigned) {
  return extend(word(value), layout.bits(body.type(value)), isSigned);
}

Operand InstructionSelector::lowestBit(Operand value) { return alu(SETNE_INT, alu(AND_INT, value, 1), 0); }

Operand InstructionSelector::choose(Operand mask, Operand ifTrue, Operand ifFalse, bool areFloats) {
  if (!ifTrue || !ifFalse) return ifTrue ? ifTrue : ifFalse;
  // These compare with zero themselves.
  const auto [test, a, b, unused] = builder.definitionOf(mask);
  const AluOp direct = test == SETGT_DX10 ? CNDGT : test == SETGE_DX10 ? CNDGE : test == SETE_DX10 ? CNDE : NOP;
  if (areFloats && direct != NOP && (a.is(0) || b.is(0)) && !a.isAbsolute && !b.isAbsolute)
    return alu(direct, b.is(0) ? a : negated(b), ifTrue, ifFalse);
  return alu(CNDE_INT, mask, ifFalse, ifTrue);
}

Operand InstructionSelector::compareIntegers(ll::ICmpOp op) {
  const ICmpPredicate predicate = op.predicate();
  const bool isSigned = predicate >= ICmpPredicate::slt && predicate <= ICmpPredicate::sge;
  const Operand a = extended(op.lhs(), isSigned), b = extended(op.rhs(), isSigned);
  const AluOp greater = isSigned ? SETGT_INT : SETGT_UINT, atLeast = isSigned ? SETGE_INT : SETGE_UINT;
  switch (predicate) {
  case ICmpPredicate::eq: return alu(SETE_INT, a, b);
  case ICmpPredicate::ne: return alu(SETNE_INT, a, b);
  case ICmpPredicate::slt:
  case ICmpPredicate::ult: return alu(greater, b, a);
  case ICmpPredicate::sle:
  case ICmpPredicate::ule: return alu(atLeast, b, a);
  case ICmpPredicate::sgt:
  case ICmpPredicate::ugt: return alu(greater, a, b);
  default: return alu(atLeast, a, b);
  }
}

Operand InstructionSelector::compareFloats(FCmpPredicate predicate, Operand a, Operand b) {
  const auto unless = [&](FCmpPredicate opposite) { return alu(NOT_INT, compareFloats(opposite, a, b)); };
  switch (predicate) {
  case FCmpPredicate::never: return Operand::literal(0);
  case FCmpPredicate::oeq: return alu(SETE_DX10, a, b);
  case FCmpPredicate::ogt: return alu(SETGT_DX10, a, b);
  case FCmpPredicate::oge: return alu(SETGE_DX10, a, b);
  case FCmpPredicate::olt: return alu(SETGT_DX10, b, a);
  case FCmpPredicate::ole: return alu(SETGE_DX10, b, a);
  case FCmpPredicate::one: {
    const Operand above = alu(SETGT_DX10, a, b);
    return alu(OR_INT, above, alu(SETGT_DX10, b, a));
  }
  case FCmpPredicate::ord: {
    const Operand first = alu(SETE_DX10, a, a);
    return isKnownNumber(b) ? first : alu(AND_INT, first, alu(SETE_DX10, b, b));
  }
  case FCmpPredicate::ueq: return unless(FCmpPredicate::one);
  case FCmpPredicate::ugt: return unless(FCmpPredicate::ole);
  case FCmpPredicate::uge: return unless(FCmpPredicate::olt);
  case FCmpPredicate::ult: return unless(FCmpPredicate::oge);
  case FCmpPredicate::ule: return unless(FCmpPredicate::ogt);
  case FCmpPredicate::une: return unless(FCmpPredicate::oeq);
  case FCmpPredicate::uno: return unless(FCmpPredicate::ord);
  case FCmpPredicate::always: return unless(FCmpPredicate::never);
  }
  return {};
}

/// BIT_ALIGN_INT is a funnel shift to the right.
Operand InstructionSelector::selectFunnelShift(OpRef op) {
  const Operand high = operand(op, 0), low = operand(op, 1), distance = operand(op, 2);
  if (low.is(0) && op.is(ll::IntrFshl)) return alu(LSHL_INT, high, distance);
  if (op.is(ll::IntrFshr)) return alu(BIT_ALIGN_INT, high, low, distance);
  if (high == low || (distance.isLiteral() && distance.value % 32 != 0))
    return alu(BIT_ALIGN_INT, high, low, alu(SUB_INT, Operand::literal(0), distance));
  const Operand upper = alu(LSHR_INT, high, 1), lower = alu(BIT_ALIGN_INT, high, low, Operand::literal(1));
  return alu(BIT_ALIGN_INT, upper, lower, alu(NOT_INT, distance));
}

Operand InstructionSelector::selectInteger(OpRef op) {
  if (const std::optional<AluOp> same = integerOpFor(op.opcode()))
    return alu(*same, operand(op, 0), info(*same).sources > 1 ? operand(op, 1) : Operand());
  switch (op.opcode()) {
  case ll::ICmp: return compareIntegers(ll::ICmpOp(op));
  case ll::IntrAbs: return alu(MAX_INT, operand(op, 0), alu(SUB_INT, Operand::literal(0), operand(op, 0)));
  case ll::IntrCtlz:
  case ll::IntrCttz: {
    // These give -1 for zero.
    const Operand position = alu(op.is(ll::IntrCtlz) ? FFBH_UINT : FFBL_INT, operand(op, 0));
    return op.number(ll::IntrCtlzOp::Field::isZeroPoison) != 0 ? position : alu(MIN_UINT, position, 32);
  }
  case ll::IntrBswap: {
    const auto rotated = [&](uint32_t bits) {
      return alu(BIT_ALIGN_INT, operand(op, 0), operand(op, 0), Operand::literal(bits));
    };
    const Operand evenBytes = rotated(24);
    return alu(BFI_INT, Operand::literal(0x00FF00FF), evenBytes, rotated(8));
  }
  case ll::IntrFshl:
  case ll::IntrFshr: return selectFunnelShift(op);
  default: return {};
  }
}

/// SIN and COS take one period around zero: in radians on R600, and in turns after it.
Operand InstructionSelector::selectPeriodic(AluOp op, Operand radians) {
  constexpr float turn = 2 * std::numbers::pi_v<float>;
  const Operand phase = alu(FRACT, alu(MULADD_IEEE, radians, Operand::real(1 / turn), Operand::real(0.5)));
  if (chip.generation != Generation::R600) return alu(op, alu(ADD, phase, Operand::real(-0.5)));
  return alu(op, alu(MULADD_IEEE, phase, Operand::real(turn), Operand::real(-turn / 2)));
}

/// Only those that may be approximate are left by now: libclc has the others.
Operand InstructionSelector::selectTranscendental(OpRef op) {
  using namespace std::numbers;
  const Operand x = operand(op, 0);
  const auto scaled = [&](Operand value, double factor) {
    return alu(MUL_IEEE, value, Operand::real(static_cast<float>(factor)));
  };
  switch (op.opcode()) {
  case ll::IntrExp: return alu(EXP_IEEE, scaled(x, log2e));
  case ll::IntrExp10: return alu(EXP_IEEE, scaled(x, ln10 / ln2));
  case ll::IntrLog: return scaled(alu(LOG_IEEE, x), ln2);
  case ll::IntrLog10: return scaled(alu(LOG_IEEE, x), ln2 / ln10);
  case ll::IntrPow: return alu(EXP_IEEE, alu(MUL, operand(op, 1), alu(LOG_IEEE, x)));
  case ll::IntrSin: return selectPeriodic(SIN, x);
  case ll::IntrCos: return selectPeriodic(COS, x);
  default:
    const Operand sine = selectPeriodic(SIN, x);
    return alu(MUL_IEEE, sine, alu(RECIP_IEEE, selectPeriodic(COS, x)));
  }
}

Operand InstructionSelector::selectFloat(OpRef op) {
  const std::optional<AluOp> same = findRow(floatOps, op.opcode());
  if (!same && !op.is(ll::FCmp)) return {};
  std::array<Operand, 3> sources;
  llvm::transform(op.operands(), sources.begin(),
                  [&](Value value) { return word(value) ? word(value) : Operand::literal(0); });
  const auto [a, b, c] = sources;
  switch (op.opcode()) {
  case ll::FCmp: return compareFloats(ll::FCmpOp(op).predicate(), a, b);
  case ll::FSub: return alu(ADD, a, negated(b));
  case ll::FNeg: return negated(a);
  case ll::IntrFabs: return absolute(a);
  case ll::IntrCopysign: return alu(BFI_INT, Operand::literal(INT32_MAX), a.unmodified(), b);
  case ll::FDiv: {
    const MachineBuilder::Definition root = builder.definitionOf(b);
    return alu(MUL_IEEE, a,
               b.isLiteral()          ? Operand::real(1 / std::bit_cast<float>(b.value))
               : root.op == SQRT_IEEE ? alu(RECIPSQRT_IEEE, root.a)
                                      : alu(RECIP_IEEE, b));
  }
  default: return same == NOP ? selectTranscendental(op) : alu(same.value_or(NOP), a, b, c);
  }
}

Operand InstructionSelector::selectConversion(OpRef op) {
  if (op.operands().size() != 1) return {};
  const auto widened = [&] {
    return op.operandType(0) == types::f16 ? alu(FLT16_TO_FLT32, operand(op, 0)) : operand(op, 0);
  };
  const auto narrowed = [&](Operand value) {
    return op.resultType() == types::f16 ? alu(FLT32_TO_FLT16, value) : value;
  };
  switch (op.opcode()) {
  case ll::FPExt: return widened();
  case ll::FPTrunc: return narrowed(operand(op, 0));
  case ll::SIToFP:
  case ll::UIToFP: {
    const bool isByte = builder.activeBits(operand(op, 0)) <= 8 && builder.has(UBYTE0_FLT);
    return narrowed(alu(isByte ? UBYTE0_FLT : op.is(ll::SIToFP) ? INT_TO_FLT : UINT_TO_FLT, operand(op, 0)));
  }
  case ll::FPToSI:
  case ll::FPToUI:
    // Evergreen's conversions round to the nearest.
    return alu(op.is(ll::FPToSI) ? FLT_TO_INT : FLT_TO_UINT,
               chip.generation == Generation::Evergreen ? alu(TRUNC, widened()) : widened());
  case ll::PtrToInt:
    if (op.resultType() == types::i1) return lowestBit(operand(op, 0));
    [[fallthrough]];
  case ll::IntToPtr: return alu(ADD_INT, extended(op.operand(0), false), 0);
  default: return {};
  }
}

} // namespace skerry::r600::codegen
