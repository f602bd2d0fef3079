// Arithmetic, comparisons, bits and conversions.
#include "passes/spirv_to_llvm/converter.h"

namespace skerry::spirv::to_llvm {
namespace {

using Ints = ll::ICmpPredicate;
using Floats = ll::FCmpPredicate;

template <auto predicate>
Term compare(const Instruction& i) {
  return i[0].compare(predicate, i[1]);
}

/// To the result's width. As in MLIR, a constant is not folded.
Term resized(const Instruction& i, Term value, bool isSigned) {
  return value.cast(i.width() < value.width() ? ll::Trunc : isSigned ? ll::SExt : ll::ZExt, i.result());
}

Term keepingPromises(const Instruction& i, Term result) {
  if (!i.op.discardableAttrs()) return result;
  const unsigned flags = (i.op.attr("no_signed_wrap") ? static_cast<unsigned>(ll::Overflow::nsw) : 0) |
                         (i.op.attr("no_unsigned_wrap") ? static_cast<unsigned>(ll::Overflow::nuw) : 0);
  i.builder().body.definition(result.value).setNumber(Common::Overflow, flags);
  return result;
}

template <Opcode opcode>
Term wrapping(const Instruction& i) {
  return keepingPromises(i, same<opcode>(i));
}

template <Opcode opcode>
Term shift(const Instruction& i) {
  const bool isUnsigned = signedness(scalarType(i.op.operandType(1))) == Signedness::Unsigned;
  return keepingPromises(i, i[0].apply(opcode, {resized(i, i[1], !isUnsigned)}));
}

Term invert(const Instruction& i) { return i[0].apply(ll::Xor, {i[0].constant(-1)}); }

// These two take the divisor's sign.
Term integerModulo(const Instruction& i) {
  const Term rest = same<ll::SRem>(i);
  return (rest.differsFrom(0) & (rest ^ i[1]).isNegative()).select(rest + i[1], rest);
}

Term floatModulo(const Instruction& i) {
  const Real rest = same<ll::FRem>(i), divisor = i[1];
  const Term signsDiffer = (rest.bits() ^ divisor.bits()).isNegative();
  return rest.unless(signsDiffer & ~rest.is(0), rest + divisor).withSignOf(divisor);
}

Term quantize(const Instruction& i) {
  const Real half = i.real(0).to(types::f16);
  return half.unless(half.isSubnormalOrZero(), half.of(0).withSignOf(half)).to(types::f32);
}

Term addWithCarry(const Instruction& i) {
  const Term sum = i[0] + i[1];
  return legal::makeStruct(i.result(), {sum, sum.isBelow(i[0]).resize(sum.width())});
}

Term subtractWithBorrow(const Instruction& i) {
  return legal::makeStruct(i.result(), {i[0] - i[1], i[0].isBelow(i[1]).resize(i[0].width())});
}

template <bool isSigned>
Term multiplyExtended(const Instruction& i) {
  const Term high = i.call("mul_hi", i[0].type(), i.operands(), isSigned ? allSigned : ll::OpenClTypes());
  return legal::makeStruct(i.result(), {i[0] * i[1], high});
}

template <bool isFirstSigned, bool isSecondSigned>
Term integerDot(const Instruction& i) {
  const auto widened = [&](Term packed, bool isSigned) {
    const Type bytes = vectorType(i.context(), {4}, types::i8);
    return (isVector(packed.type()) ? packed : packed.fromBits(bytes)).resize(i.width(), isSigned);
  };
  const Term first = widened(i[0], isFirstSigned), total = combineLanes(first * widened(i[1], isSecondSigned), ll::Add);
  return i.operandCount() == 2 ? total : total.apply(isFirstSigned ? ll::IntrSaddSat : ll::IntrUaddSat, {i[2]});
}

/// A field of no bits may start at the end, so its shifts would be poison, and it is chosen apart.
struct BitField {
  BitField(const Instruction& i, size_t first)
      : offset(splat(i[first].resize(i.width()), i.result())), count(splat(i[first + 1].resize(i.width()), i.result())),
        spare(count.constant(i.width()) - count) {}

  Term offset, count, spare;
};

Term insertBits(const Instruction& i) {
  const BitField field(i, 2);
  const Term mask = i[0].constant(-1) >> field.spare << field.offset;
  const Term kept = i[0] & ~mask;
  return field.count.equals(0).select(i[0], kept | (i[1] << field.offset & mask));
}

template <Opcode shiftDown>
Term extractBits(const Instruction& i) {
  const BitField field(i, 1);
  const Term bits = (i[0] << (field.spare - field.offset)).apply(shiftDown, {field.spare});
  const Term isEmpty = field.count.equals(0);
  return isEmpty.select(bits.constant(0), bits);
}

std::string openClTypeName(Type type, bool isSigned) {
  constexpr std::string_view integers[] = {"char", "short", "int", "long"}, floats[] = {"", "half", "float", "double"};
  const unsigned rank = std::clamp(llvm::Log2_32(bitWidth(scalarType(type))), 3U, 6U) - 3;
  const std::string lanes = isVector(type) ? std::to_string(laneCount(type)) : "";
  return isFloat(scalarType(type)) ? format("{}{}", floats[rank], lanes)
                                   : format("{}{}{}", isSigned ? "" : "u", integers[rank], lanes);
}

/// With a rounding mode or saturation it is one of OpenCL's.
template <bool isFromSigned, bool isToSigned>
Term convertNumber(const Instruction& i) {
  const Type to = i.result();
  const bool isToFloat = isFloat(scalarType(to)), isFromFloat = isFloat(scalarType(i[0].type()));
  const Attr rounding = i.op.attr("fp_rounding_mode");
  const bool saturates =
      !isToFloat && (i.op.attr("saturated_conversion") || (!isFromFloat && isFromSigned != isToSigned));
  if (saturates || rounding) {
    if (scalarType(to) == types::bf16 || scalarType(i[0].type()) == types::bf16)
      fail(i.op, "cannot round or saturate bf16");
    const std::string name = format("convert_{}{}{}", openClTypeName(to, isToSigned), saturates ? "_sat" : "",
                                    rounding ? roundingSuffix(rounding.value()) : "");
    return i.call(name, to, {i[0]}, {.signedParameters = isFromSigned});
  }
  if (!isFromFloat)
    return isToFloat ? i[0].cast(isFromSigned ? ll::SIToFP : ll::UIToFP, to) : resized(i, i[0], isFromSigned);
  if (!isToFloat) return i[0].cast(isToSigned ? ll::FPToSI : ll::FPToUI, to);
  return (i[0].width() == i.width() ? i.real(0).to(types::f32) : i.real(0)).to(scalarType(to));
}

Term toPointer(const Instruction& i, Term bits) {
  if (i.body.types.rules.widensPointers) fail(i.op, "makes a pointer of 32 bits, and the target's have 64");
  return bits.fromBits(i.result());
}

Term reinterpret(const Instruction& i) {
  const Type from = i[0].type(), to = i.result();
  const auto bitsIn = [](Type type) { return laneCount(type) * bitWidth(scalarType(type)); };
  if (ll::isPointer(from))
    return ll::isPointer(to) ? i[0].cast(ll::AddrSpaceCast, to) : i[0].asBits(bitsIn(to)).fromBits(to);
  return ll::isPointer(to) ? toPointer(i, i[0].asBits(bitsIn(from))) : i[0].fromBits(to);
}

Term changeSpace(const Instruction& i) { return i[0].cast(ll::AddrSpaceCast, i.result()); }

/// Null unless the pointer is of that storage class, which only a run time can tell.
Term changeSpaceIfRight(const Instruction& i) {
  if (i.isInKernel()) fail(i.op, "has no counterpart in the llvm dialect");
  return i.callRuntime(i.result(), {i[0], i.body.word(static_cast<int64_t>(storageClassOf(i.op.resultType())))});
}

/// To the nearest, with ties to even, in a float of 10 bits of fraction.
Term roundToTf32(const Instruction& i) {
  const Term bits = i.real(0).bits(), isOdd = bits >> 13 & 1;
  return i.real(0).unless(~i.real(0).isNan(), ((bits + 0xfff + isOdd) & ~0x1fff).fromBits(i.result()));
}

Type asBf16(Term like) { return withElementType(like.builder().context(), like.type(), types::bf16); }

constexpr Rule rules[] = {
    {IAdd, wrapping<ll::Add>},
    {ISub, wrapping<ll::Sub>},
    {IMul, wrapping<ll::Mul>},
    {SNegate, [](const Instruction& i) { return keepingPromises(i, i[0].constant(0).apply(ll::Sub, {i[0]})); }},
    {SDiv, same<ll::SDiv>},
    {UDiv, same<ll::UDiv>},
    {SRem, same<ll::SRem>},
    {UMod, same<ll::URem>},
    {SMod, integerModulo},
    {IAddCarry, addWithCarry},
    {ISubBorrow, subtractWithBorrow},
    {SMulExtended, multiplyExtended<true>},
    {UMulExtended, multiplyExtended<false>},
    {SDot, integerDot<true, true>},
    {UDot, integerDot<false, false>},
    {SUDot, integerDot<true, false>},
    {SDotAccSat, integerDot<true, true>},
    {UDotAccSat, integerDot<false, false>},
    {SUDotAccSat, integerDot<true, false>},

    {FAdd, same<ll::FAdd>},
    {FSub, same<ll::FSub>},
    {FMul, same<ll::FMul>},
    {FDiv, same<ll::FDiv>},
    {FRem, same<ll::FRem>},
    {FMod, floatModulo},
    {FNegate, same<ll::FNeg>},
    {KHRFma, same<ll::IntrFma>},
    {QuantizeToF16, quantize},
    {EXTArithmeticFence, firstOperand}, // No op is given leave to reassociate.

    {IEqual, compare<Ints::eq>},
    {INotEqual, compare<Ints::ne>},
    {SLessThan, compare<Ints::slt>},
    {SLessThanEqual, compare<Ints::sle>},
    {SGreaterThan, compare<Ints::sgt>},
    {SGreaterThanEqual, compare<Ints::sge>},
    {ULessThan, compare<Ints::ult>},
    {ULessThanEqual, compare<Ints::ule>},
    {UGreaterThan, compare<Ints::ugt>},
    {UGreaterThanEqual, compare<Ints::uge>},
    {FOrdEqual, compare<Floats::oeq>},
    {FOrdNotEqual, compare<Floats::one>},
    {FOrdLessThan, compare<Floats::olt>},
    {FOrdLessThanEqual, compare<Floats::ole>},
    {FOrdGreaterThan, compare<Floats::ogt>},
    {FOrdGreaterThanEqual, compare<Floats::oge>},
    {FUnordEqual, compare<Floats::ueq>},
    {FUnordNotEqual, compare<Floats::une>},
    {FUnordLessThan, compare<Floats::ult>},
    {FUnordLessThanEqual, compare<Floats::ule>},
    {FUnordGreaterThan, compare<Floats::ugt>},
    {FUnordGreaterThanEqual, compare<Floats::uge>},
    {Ordered, compare<Floats::ord>},
    {Unordered, compare<Floats::uno>},
    {LessOrGreater, compare<Floats::one>},
    {IsNan, [](const Instruction& i) { return i.real(0).isNan(); }},
    {IsInf, [](const Instruction& i) { return i.real(0).isInfinite(); }},
    {IsFinite, [](const Instruction& i) { return i.real(0).isFinite(); }},
    {IsNormal, [](const Instruction& i) { return i.real(0).isFinite() & ~i.real(0).isSubnormalOrZero(); }},
    {SignBitSet, [](const Instruction& i) { return i.real(0).bits().isNegative(); }},

    {LogicalEqual, compare<Ints::eq>},
    {LogicalNotEqual, compare<Ints::ne>},
    {LogicalAnd, same<ll::And>},
    {LogicalOr, same<ll::Or>},
    {LogicalNot, invert},
    {Any, [](const Instruction& i) { return combineLanes(i[0], ll::Or); }},
    {All, [](const Instruction& i) { return combineLanes(i[0], ll::And); }},
    {Select, same<ll::Select>},
    {KHRAssumeTrue, nothing},
    {KHRExpect, firstOperand},

    {BitwiseAnd, same<ll::And>},
    {BitwiseOr, same<ll::Or>},
    {BitwiseXor, same<ll::Xor>},
    {Not, invert},
    {ShiftLeftLogical, shift<ll::Shl>},
    {ShiftRightLogical, shift<ll::LShr>},
    {ShiftRightArithmetic, shift<ll::AShr>},
    {BitCount, [](const Instruction& i) { return i[0].apply(ll::IntrCtpop).resize(i.width()); }},
    {BitReverse, same<ll::IntrBitreverse>},
    {BitFieldInsert, insertBits},
    {BitFieldSExtract, extractBits<ll::AShr>},
    {BitFieldUExtract, extractBits<ll::LShr>},

    {ConvertFToS, convertNumber<true, true>},
    {ConvertFToU, convertNumber<false, false>},
    {ConvertSToF, convertNumber<true, true>},
    {ConvertUToF, convertNumber<false, false>},
    {SConvert, convertNumber<true, true>},
    {UConvert, convertNumber<false, false>},
    {FConvert, convertNumber<true, true>},
    {SatConvertSToU, convertNumber<true, false>},
    {SatConvertUToS, convertNumber<false, true>},
    {INTELConvertFToBF16, [](const Instruction& i) { return i.real(0).to(types::bf16).bits(); }},
    {INTELConvertBF16ToF,
     [](const Instruction& i) -> Term { return Real(i[0].fromBits(asBf16(i[0]))).to(types::f32); }},
    {INTELRoundFToTF32, roundToTf32},
    {Bitcast, reinterpret},
    {ConvertPtrToU, same<ll::PtrToInt>},
    {ConvertUToPtr, [](const Instruction& i) { return toPointer(i, i[0]); }},
    {PtrCastToGeneric, changeSpace},
    {GenericCastToPtr, changeSpace},
    {GenericCastToPtrExplicit, changeSpaceIfRight},
    {ALTERAPtrCastToCrossWorkgroup, changeSpace},
    {ALTERACrossWorkgroupCastToPtr, changeSpace},
};

} // namespace

ArrayRef<Rule> arithmeticRules() { return rules; }

std::string_view roundingSuffix(uint64_t mode) {
  constexpr std::string_view suffixes[] = {"_rte", "_rtz", "_rtp", "_rtn"};
  return suffixes[mode % std::size(suffixes)];
}

} // namespace skerry::spirv::to_llvm
