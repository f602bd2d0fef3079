// Integers, floats, comparisons and conversions.
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/interfaces.h"
#include "dialects/llvm/internal.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/types.h"
#include "dialects/spirv/arithmetic.ops.h"
#include "dialects/spirv/libraries.ops.h"
#include "targets/spirv/select.h"

namespace skerry::spirv {
namespace {

struct Row {
  constexpr Row(Opcode source, Opcode vulkan, Opcode openCl) : source(source), vulkan(vulkan), openCl(openCl) {}
  constexpr Row(Opcode source, Opcode both) : Row(source, both, both) {}
  Opcode source, vulkan, openCl;
};

// Where an API lacks an op, the legaliser has left none.
constexpr Row integerRows[] = {
    {ll::Add, IAdd},
    {ll::Sub, ISub},
    {ll::Mul, IMul},
    {ll::Shl, ShiftLeftLogical},
    {ll::And, BitwiseAnd},
    {ll::Or, BitwiseOr},
    {ll::Xor, BitwiseXor},
    {ll::LShr, ShiftRightLogical},
    {ll::AShr, ShiftRightArithmetic},
    {ll::UDiv, UDiv},
    {ll::SDiv, SDiv},
    {ll::URem, UMod},
    {ll::SRem, SRem},
    {ll::IntrSmin, GLSMin, CLSMin},
    {ll::IntrSmax, GLSMax, CLSMax},
    {ll::IntrUmin, GLUMin, CLUMin},
    {ll::IntrUmax, GLUMax, CLUMax},
    {ll::IntrAbs, GLSAbs, CLSAbs},
    {ll::IntrCtpop, BitCount, CLPopcount},
    {ll::IntrCtlz, CLClz},
    {ll::IntrCttz, CLCtz},
    {ll::IntrBitreverse, BitReverse},
    {ll::UMulH, CLUMulHi},
    {ll::SMulH, CLSMulHi},
};
constexpr Row logicalRows[] = {{ll::And, LogicalAnd}, {ll::Or, LogicalOr}, {ll::Xor, LogicalNotEqual}};
constexpr Row floatRows[] = {
    {ll::FAdd, FAdd},
    {ll::FSub, FSub},
    {ll::FMul, FMul},
    {ll::FDiv, FDiv},
    {ll::IntrFmuladd, GLFma, CLMad},
    {ll::FNeg, FNegate},
    {ll::IntrFma, KHRFma, CLFma},
    {ll::IntrFabs, GLFAbs, CLFabs},
    {ll::IntrSqrt, GLSqrt, CLSqrt},
    {ll::IntrFloor, GLFloor, CLFloor},
    {ll::IntrCeil, GLCeil, CLCeil},
    {ll::IntrTrunc, GLTrunc, CLTrunc},
    {ll::IntrRint, GLRoundEven, CLRint},
    {ll::IntrNearbyint, GLRoundEven, CLRint},
    {ll::IntrRoundeven, GLRoundEven, CLRint},
    {ll::IntrMinnum, GLNMin, CLFmin},
    {ll::IntrMaxnum, GLNMax, CLFmax},
    {ll::IntrRound, CLRound},
    {ll::IntrCopysign, CLCopysign},
    {ll::FPExt, FConvert},
    {ll::FPTrunc, FConvert},
    {ll::SIToFP, ConvertSToF},
    {ll::UIToFP, ConvertUToF},
    {ll::FPToSI, ConvertFToS},
    {ll::FPToUI, ConvertFToU},
};

// In the order of the predicates.
constexpr Opcode integerComparisons[] = {IEqual,       INotEqual,         SLessThan, SLessThanEqual,
                                         SGreaterThan, SGreaterThanEqual, ULessThan, ULessThanEqual,
                                         UGreaterThan, UGreaterThanEqual};
constexpr Opcode floatComparisons[] = {{},
                                       FOrdEqual,
                                       FOrdGreaterThan,
                                       FOrdGreaterThanEqual,
                                       FOrdLessThan,
                                       FOrdLessThanEqual,
                                       FOrdNotEqual,
                                       Ordered,
                                       FUnordEqual,
                                       FUnordGreaterThan,
                                       FUnordGreaterThanEqual,
                                       FUnordLessThan,
                                       FUnordLessThanEqual,
                                       FUnordNotEqual,
                                       Unordered};

Opcode instructionFor(ArrayRef<Row> rows, OpRef op, Api api) {
  const Row* row = llvm::find_if(rows, [&](const Row& each) { return op.is(each.source); });
  if (row == rows.end()) fail(op, "is not supported for {}", api);
  return api == Api::Vulkan ? row->vulkan : row->openCl;
}

} // namespace

/// Fills the bits above the lowest `width`.
Value Selector::extendInPlace(Value value, unsigned width, bool isSigned) {
  const Type type = typeOf(value);
  if (width == bitWidth(type)) return value;
  const Value distance = integer(type, bitWidth(type) - width);
  return emit(isSigned ? ShiftRightArithmetic : ShiftRightLogical, type,
              {emit(ShiftLeftLogical, type, {value, distance}), distance});
}

/// An integer of the kernel, extended or truncated. One of several words keeps their number, or becomes the lowest.
Value Selector::resize(Value source, Type to, bool isSigned) {
  Value value = (*this)[source];
  if (isInteger(to) && !isInteger(typeOf(value))) value = extract(value, 0);
  const Type from = typeOf(value);
  const unsigned width = bitWidth(body.type(source));
  if (!isInteger(from)) {
    const unsigned last = (width - 1) / 64;
    const Value top = extendInPlace(extract(value, last), width - 64 * last, isSigned);
    return builder.add(CompositeInsert, from, {top, value}, {wordArray(context, last)}).result();
  }
  if (from == types::i1)
    return to == from ? value : emit(Select, to, {value, integer(to, isSigned ? -1 : 1), integer(to, 0)});
  if (to == types::i1) return isOdd(value);
  if (bitWidth(to) >= width) value = extendInPlace(value, width, isSigned);
  return from == to ? value : emit(isSigned ? SConvert : UConvert, to, {value});
}

Value Selector::isOdd(Value value) {
  const Type type = typeOf(value);
  return emit(INotEqual, types::i1, {emit(BitwiseAnd, type, {value, integer(type, 1)}), integer(type, 0)});
}

/// GLSL's instructions give a bit's number, or -1.
Value Selector::selectBitCount(OpRef op) {
  const Type type = types::i32;
  if (op.is(ll::IntrCtlz)) return emit(ISub, type, {integer(type, 31), emitLike(op, GLFindUMsb)});
  return emit(GLUMin, type, {emitLike(op, GLFindILsb), integer(type, 32)});
}

Value Selector::selectInteger(OpRef op) {
  if (op.resultType() == types::i1) return emitLike(op, instructionFor(logicalRows, op, options.api));
  if (options.isVulkan() && (op.is(ll::IntrCtlz) || op.is(ll::IntrCttz))) return selectBitCount(op);
  if (options.isVulkan() && op.is(ll::SRem)) { // Vulkan leaves the remainder of a negative number undefined.
    const Value quotient = emitLike(op, SDiv);
    const Type type = typeOf(quotient);
    return emit(ISub, type, {operand(op, 0), emit(IMul, type, {quotient, operand(op, 1)})});
  }
  const Opcode opcode = instructionFor(integerRows, op, options.api);
  if (!hasFreeze || (!op.is(ll::Shl) && !op.is(ll::LShr) && !op.is(ll::AShr))) return emitLike(op, opcode);
  const Type type = typeFor(op.resultType());
  return emit(opcode, type,
              {operand(op, 0), emit(BitwiseAnd, type, {operand(op, 1), integer(type, bitWidth(type) - 1)})});
}

Value Selector::selectComparison(OpRef op) {
  const ll::ICmpPredicate predicate = ll::ICmpOp(op).predicate();
  const bool isSigned = predicate >= ll::ICmpPredicate::slt && predicate <= ll::ICmpPredicate::sge;
  const auto number = [&](Value source) {
    const Type type = body.type(source);
    if (ll::isPointer(type)) return emit(ConvertPtrToU, output.sizeType(), {exactly(source)});
    return resize(source, type == types::i1 ? types::i32 : typeFor(type), isSigned);
  };
  return emit(integerComparisons[static_cast<size_t>(predicate)], types::i1,
              {number(op.operand(0)), number(op.operand(1))});
}

Value Selector::selectFloatComparison(OpRef op) {
  using enum ll::FCmpPredicate;
  const ll::FCmpPredicate predicate = ll::FCmpOp(op).predicate();
  if (predicate == never || predicate == always) return integer(types::i1, predicate == always);
  if (!options.isVulkan() || (predicate != ord && predicate != uno))
    return emitLike(op, floatComparisons[static_cast<size_t>(predicate)]);
  Value hasNan = emit(IsNan, types::i1, {operand(op, 0)});
  if (op.operand(1) != op.operand(0))
    hasNan = emit(LogicalOr, types::i1, {hasNan, emit(IsNan, types::i1, {operand(op, 1)})});
  return predicate == uno ? hasNan : emit(LogicalNot, types::i1, {hasNan});
}

/// For an instruction that the mode SignedZeroInfNanPreserve does not bind.
Value Selector::keepSpecialFloats(Value result) {
  if (!options.isVulkan() || !options.keepsSpecialFloats()) return result;
  builder.body.definition(result).setAttr(findEnumerant(Decoration::FPFastMathMode)->attribute,
                                          fpFastMathModeAttr(context, FPFastMathMode::None));
  return result;
}

/// On Vulkan, NoContraction also forbids regrouping, and taking a conversion and its reverse for nothing.
Value Selector::selectFloat(OpRef op) {
  const Opcode opcode = instructionFor(floatRows, op, options.api);
  const Value result = emitLike(op, opcode);
  if (options.keepsSpecialFloats() && (opcode == KHRFma || opDef(opcode).name.starts_with("spirv.GL.")))
    return keepSpecialFloats(result);
  if (!allows(op, ll::FastMath::contract) || !allows(op, ll::FastMath::reassoc))
    builder.body.definition(result).setAttrs(noContraction);
  return result;
}

} // namespace skerry::spirv
