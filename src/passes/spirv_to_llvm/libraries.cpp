// The extended instruction sets GLSL.std.450 and OpenCL.std. What the llvm dialect lacks is a call of OpenCL's.
#include "passes/spirv_to_llvm/converter.h"

namespace skerry::spirv::to_llvm {
namespace {

Term callNamed(const Instruction& i) { return i.call(i.name, i.result(), i.operands()); }

template <Opcode first, Opcode second>
Term inTurn(const Instruction& i) {
  return i[0].apply(first, {i[1]}).apply(second, {i[2]});
}

template <Opcode least, Opcode most>
Term middle(const Instruction& i) {
  const Term low = i[0].apply(least, {i[1]});
  return i[0].apply(most, {i[1]}).apply(least, {i[2]}).apply(most, {low});
}

Term inverseRoot(const Instruction& i) {
  const Real one = i.real(0).of(1);
  return one / i[0].apply(ll::IntrSqrt);
}

Term mix(const Instruction& i) {
  const Real first = i.real(0) * (i.real(2).of(1) - i[2]);
  return first + i.real(1) * i[2];
}

Real length(Term vector) { return dot(vector, vector).apply(ll::IntrSqrt); }

Term faceForward(const Instruction& i) {
  const Term isFacing = dot(i[2], i[1]) < 0;
  return isFacing.select(i[0], -i.real(0));
}

Term reflect(const Instruction& i) { return i.real(0) - i.real(1) * splat(dot(i[1], i[0]) * 2, i.result()); }

Term refract(const Instruction& i) {
  const Real ratio = i.real(2).to(scalarType(i.result())), cosine = dot(i[1], i[0]), one = ratio.of(1);
  const Real squared = ratio * ratio, k = one - squared * (one - cosine * cosine), root = k.apply(ll::IntrSqrt);
  const Real along = i.real(0) * splat(ratio, i.result());
  const Real bent = along - i.real(1) * splat(ratio * cosine + root, i.result());
  return bent.unless(k < 0, 0);
}

Term highestBit(Term value) {
  const Term zeros = countLeadingZeros(value);
  return value.constant(value.width() - 1) - zeros;
}

Term lowestBit(const Instruction& i) {
  const Term zeros = countTrailingZeros(i[0]), isZero = i[0].equals(0);
  return isZero.select(zeros.constant(-1), zeros);
}

/// What `modf` or `frexp` returns, and what it writes, as a value of the type `second`.
std::pair<Term, Term> split(const Instruction& i, Type second) {
  const bool isExponent = isInteger(scalarType(second));
  const Type written = isExponent ? withElementType(i.context(), second, types::i32) : second;
  const Term slot = i.body.allocate(written);
  const Term first = i.call(i.name, i[0].type(), {i[0], slot}, {.signedParameters = ~0U, .pointee = written});
  const Term loaded = opencl::load(written, slot);
  return {first, isExponent ? loaded.resize(bitWidth(scalarType(second)), true) : loaded};
}

Term splitIntoStruct(const Instruction& i) {
  const auto [first, second] = split(i, ll::memberType(i.result(), 1));
  return legal::makeStruct(i.result(), {first, second});
}

Term splitIntoMemory(const Instruction& i) {
  const Place place = i.body.placeOf(i.op.operand(1), i.op.operandType(0));
  const auto [first, second] = split(i, i.body.types.convert(place.stored.type));
  i.body.store(place, second);
  return first;
}

/// The integers that share a word, for each lane of `floats`.
Type packedLanes(Context& context, Type floats) {
  return withElementType(context, floats, integerType(context, 32 / laneCount(floats)));
}
double largestOf(Type lanes, bool isSigned) { return (1U << (bitWidth(elementType(lanes)) - isSigned)) - 1; }

template <bool isSigned>
Term packNormalised(const Instruction& i) {
  const Type lanes = packedLanes(i.context(), i[0].type());
  const Real scaled = i.real(0).atLeast(isSigned ? -1 : 0).atMost(1) * largestOf(lanes, isSigned);
  return scaled.apply(ll::IntrRoundeven).cast(isSigned ? ll::FPToSI : ll::FPToUI, lanes).asBits(32);
}

template <bool isSigned>
Term unpackNormalised(const Instruction& i) {
  const Type lanes = packedLanes(i.context(), i.result());
  const Real whole = i[0].fromBits(lanes).cast(isSigned ? ll::SIToFP : ll::UIToFP, i.result());
  return (whole / largestOf(lanes, isSigned)).atLeast(-1);
}

Term unpackHalves(const Instruction& i) {
  return Real(i[0].fromBits(vectorType(i.context(), {2}, types::f16))).to(types::f32);
}

constexpr Rule rules[] = {
    {GLRound, same<ll::IntrRoundeven>},
    {GLRoundEven, same<ll::IntrRoundeven>},
    {GLTrunc, same<ll::IntrTrunc>},
    {GLFloor, same<ll::IntrFloor>},
    {GLCeil, same<ll::IntrCeil>},
    {GLFract, [](const Instruction& i) -> Term { return i.real(0) - i[0].apply(ll::IntrFloor); }},
    {GLFAbs, same<ll::IntrFabs>},
    {GLFSign, callNamed, "sign"},
    {GLRadians, callNamed, "radians"},
    {GLDegrees, callNamed, "degrees"},
    {GLSin, same<ll::IntrSin>},
    {GLCos, same<ll::IntrCos>},
    {GLTan, same<ll::IntrTan>},
    {GLAsin, same<ll::IntrAsin>},
    {GLAcos, same<ll::IntrAcos>},
    {GLAtan, same<ll::IntrAtan>},
    {GLAtan2, same<ll::IntrAtan2>},
    {GLSinh, same<ll::IntrSinh>},
    {GLCosh, same<ll::IntrCosh>},
    {GLTanh, same<ll::IntrTanh>},
    {GLAsinh, callNamed, "asinh"},
    {GLAcosh, callNamed, "acosh"},
    {GLAtanh, callNamed, "atanh"},
    {GLPow, same<ll::IntrPow>},
    {GLExp, same<ll::IntrExp>},
    {GLExp2, same<ll::IntrExp2>},
    {GLLog, same<ll::IntrLog>},
    {GLLog2, same<ll::IntrLog2>},
    {GLSqrt, same<ll::IntrSqrt>},
    {GLInverseSqrt, inverseRoot},
    {GLFma, same<ll::IntrFma>},
    {GLLdexp,
     [](const Instruction& i) { return i.call("ldexp", i.result(), {i[0], i[1].resize(32, true)}, allSigned); }},
    {GLModf, splitIntoMemory, "modf"},
    {GLModfStruct, splitIntoStruct, "modf"},
    {GLFrexp, splitIntoMemory, "frexp"},
    {GLFrexpStruct, splitIntoStruct, "frexp"},

    {GLFMin, same<ll::IntrMinnum>},
    {GLNMin, same<ll::IntrMinnum>},
    {GLSMin, same<ll::IntrSmin>},
    {GLUMin, same<ll::IntrUmin>},
    {GLFMax, same<ll::IntrMaxnum>},
    {GLNMax, same<ll::IntrMaxnum>},
    {GLSMax, same<ll::IntrSmax>},
    {GLUMax, same<ll::IntrUmax>},
    {GLFClamp, inTurn<ll::IntrMaxnum, ll::IntrMinnum>},
    {GLNClamp, inTurn<ll::IntrMaxnum, ll::IntrMinnum>},
    {GLSClamp, inTurn<ll::IntrSmax, ll::IntrSmin>},
    {GLUClamp, inTurn<ll::IntrUmax, ll::IntrUmin>},
    {GLFMix, mix},
    {GLStep, callNamed, "step"},
    {GLSmoothStep, callNamed, "smoothstep"},

    {GLSAbs, [](const Instruction& i) { return i.call("abs", i.result(), {i[0]}, allSigned); }},
    {GLSSign, [](const Instruction& i) { return i[0].signFill() | i[0].differsFrom(0).resize(i.width()); }},
    {GLFindILsb, lowestBit},
    {GLFindUMsb, [](const Instruction& i) { return highestBit(i[0]); }},
    {GLFindSMsb, [](const Instruction& i) { return highestBit(i[0] ^ i[0].signFill()); }},

    {GLLength, [](const Instruction& i) -> Term { return length(i[0]); }},
    {GLDistance, [](const Instruction& i) -> Term { return length(i.real(0) - i[1]); }},
    {GLNormalize, [](const Instruction& i) -> Term { return i.real(0) / splat(length(i[0]), i.result()); }},
    {GLCross, callNamed, "cross"},
    {GLFaceForward, faceForward},
    {GLReflect, reflect},
    {GLRefract, refract},

    {GLPackSnorm4x8, packNormalised<true>},
    {GLPackUnorm4x8, packNormalised<false>},
    {GLPackSnorm2x16, packNormalised<true>},
    {GLPackUnorm2x16, packNormalised<false>},
    {GLPackHalf2x16, [](const Instruction& i) { return i.real(0).to(types::f16).asBits(32); }},
    {GLPackDouble2x32, same<ll::Bitcast>},
    {GLUnpackSnorm4x8, unpackNormalised<true>},
    {GLUnpackUnorm4x8, unpackNormalised<false>},
    {GLUnpackSnorm2x16, unpackNormalised<true>},
    {GLUnpackUnorm2x16, unpackNormalised<false>},
    {GLUnpackHalf2x16, unpackHalves},
    {GLUnpackDouble2x32, same<ll::Bitcast>},

    {AMDFMin3, inTurn<ll::IntrMinnum, ll::IntrMinnum>},
    {AMDFMax3, inTurn<ll::IntrMaxnum, ll::IntrMaxnum>},
    {AMDFMid3, middle<ll::IntrMinnum, ll::IntrMaxnum>},
    {AMDSMin3, inTurn<ll::IntrSmin, ll::IntrSmin>},
    {AMDSMax3, inTurn<ll::IntrSmax, ll::IntrSmax>},
    {AMDSMid3, middle<ll::IntrSmin, ll::IntrSmax>},
    {AMDUMin3, inTurn<ll::IntrUmin, ll::IntrUmin>},
    {AMDUMax3, inTurn<ll::IntrUmax, ll::IntrUmax>},
    {AMDUMid3, middle<ll::IntrUmin, ll::IntrUmax>},

    {CLPrefetch, nothing},
};

/// `vloadn` is `vload4`, and `vstore_halfn_r` is `vstore_half4_rtz`.
std::string nameOfVectorAccess(const Instruction& i, llvm::StringRef name) {
  const std::string_view rounding = name.consume_back("_r") ? roundingSuffix(i.op.number(0)) : "";
  const Type data = i.result() ? i.result() : i[0].type();
  name.consume_back("n");
  return format("{}{}{}", name.str(), isVector(data) ? std::to_string(laneCount(data)) : "", rounding);
}

} // namespace

ArrayRef<Rule> libraryRules() { return rules; }

Term callOpenClStd(const Instruction& i, llvm::StringRef name) {
  ll::OpenClTypes types = name.consume_front("u_") || name == "nan" ? ll::OpenClTypes() : allSigned;
  name.consume_front("s_");
  name.consume_back("_common");
  if (name == "fclamp") name = "clamp";
  const bool isAccess = name.starts_with("vload") || name.starts_with("vstore");
  if (name == "upsample" || name == "shuffle" || name == "shuffle2")
    types.signedParameters &= ~(1U << (i.operandCount() - 1));
  if (isAccess) types.signedParameters &= ~(1U << (i.operandCount() - 2));
  if (const Type last = i.op.operandType(i.operandCount() - 1); isPointer(last)) {
    const Type data = i.result() ? i.result() : i[0].type();
    types.pointee = pointeeOf(last) ? i.body.types.convert(pointeeOf(last)) : isAccess ? scalarType(data) : data;
  }
  const std::string function = isAccess ? nameOfVectorAccess(i, name) : name.str();
  // SPIR-V can load halves as doubles, and OpenCL C only as floats.
  const bool widens = function.find("_half") != std::string::npos && i.result() && i.width() != 32;
  const Type result = widens ? withElementType(i.context(), i.result(), types::f32) : i.result();
  const Term value = i.call(function, result, i.operands(), types);
  return widens ? Real(value).to(scalarType(i.result())) : value;
}

} // namespace skerry::spirv::to_llvm
