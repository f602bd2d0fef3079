#include "targets/spirv/target.h"

#include "analysis/addresses.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/float_bits.h"
#include "dialects/llvm/interfaces.h"
#include "dialects/llvm/internal.ops.h"
#include "passes/legalize/steps.h"
#include "passes/opencl/primitives.h"
#include "targets/spirv/exact_floats.h"

namespace skerry::spirv {
namespace {

using legal::Real;
using legal::Term;
using llvm::RoundingMode;

constexpr unsigned mostLanes = 4;

using ll::isNativeFloat;
bool fitsWord(Type type) { return !isInteger(type) || bitWidth(type) <= 64; }

RoundingMode roundingOf(OpRef op) {
  if (op.def().field(Common::RoundingMode) < 0) return RoundingMode::NearestTiesToEven;
  const auto mode = static_cast<RoundingMode>(op.number(Common::RoundingMode));
  return mode == RoundingMode::Dynamic ? RoundingMode::NearestTiesToEven : mode;
}

/// The same access, of integers or of a vector of them.
Term accessAsIntegers(Builder& builder, OpRef op, const ll::DataLayout& layout) {
  Context& context = builder.context();
  const Type type = accessedType(op);
  const bool hasPointers = ll::isPointer(scalarType(type)), isRegrouped = laneCount(type) > mostLanes;
  const auto bits = static_cast<int64_t>(layout.bits(type));
  Type integers = integerType(context, bits);
  if (hasPointers)
    integers = withElementType(context, type, integerType(context, bits / laneCount(type)));
  else if (isRegrouped && !isAtomic(op))
    integers = vectorType(context, {bits / 32}, types::i32);

  SmallVector<Value, 3> operands(op.operands());
  for (const auto [i, operand] : llvm::enumerate(operands))
    if (i != (op.is(ll::Store) ? 1 : 0))
      operand = builder.emit(hasPointers ? ll::PtrToInt : ll::Bitcast, integers, {operand});
  const auto back = [&](Value value) {
    return Term(builder, value).cast(hasPointers ? ll::IntToPtr : ll::Bitcast, type);
  };
  const Type result = op.is(ll::CmpXchg) ? ll::structType(context, {integers, types::i1})
                      : op.is(ll::Store) ? Type()
                                         : integers;
  const OpRef access = builder.add(op.opcode(), result, operands, op.attrs());
  if (access.number(Common::Alignment) == 0) access.setNumber(Common::Alignment, layout.alignment(type));
  if (!op.is(ll::CmpXchg)) return result ? back(access.result()) : Term();
  return legal::makeStruct(op.resultType(), {back(ll::extractValue(builder, access.result(), {0})),
                                             Term(builder, ll::extractValue(builder, access.result(), {1}))});
}

/// An atomic load or store of a byte or two, which no instruction is needed for.
Term accessBetweenFences(Builder& builder, OpRef op) {
  const auto ordering = static_cast<ll::AtomicOrdering>(op.number(Common::Ordering));
  const bool isFenced = ordering > ll::AtomicOrdering::monotonic;
  if (isFenced && op.is(ll::Store)) opencl::fence(builder, ordering, {});
  const OpRef access = builder.add(op.opcode(), op.resultType(), op.operands(), op.attrs());
  access.setNumber(Common::Ordering, 0);
  access.setNumber(Common::Volatile, 1);
  if (isFenced && op.is(ll::Load)) opencl::fence(builder, ordering, {});
  return {builder, access.result()};
}

/// Vulkan keeps its 2.5 ulp only for divisors up to 2^126, and at first said nothing of zero.
Term divideAsOpenCl(Real a, Real b) {
  const Real scale = b.of(1).unless(b.abs() > 0x1p126, 0.25), scaled = a * scale;
  const Real quotient = opencl::approximately(scaled / (b * scale)), infinite = a * b.of(HUGE_VAL).withSignOf(b);
  return quotient.unless(b.is(0), infinite);
}

/// A step of Newton's method brings Vulkan's 4.5 ulp within OpenCL's 3.
Term squareRootAsOpenCl(Real x) {
  const Real root = opencl::approximately(x.apply(ll::IntrSqrt));
  const Real better = (root + opencl::approximately(x / root)) * 0.5;
  return better.unless(root.is(0), root).unless(x.is(0) | ~x.isFinite(), x).unless(x < 0, NAN);
}

/// On an x86 CPU without AVX-512, lavapipe's Trunc and RoundEven of doubles are wrong, and its Floor is right.
bool needsFloor(Opcode rounding, Type type) {
  return type == types::f64 &&
         llvm::is_contained({ll::IntrTrunc, ll::IntrRint, ll::IntrNearbyint, ll::IntrRoundeven}, rounding);
}

Real roundByFloor(Opcode rounding, Real magnitude) {
  const auto floorOf = [](Real x) { return Real(ordinarily(x.apply(ll::IntrFloor))); };
  const Real below = floorOf(magnitude);
  if (rounding == ll::IntrTrunc) return below;
  const Real fraction = magnitude - below, half = below * 0.5;
  return below.unless((fraction > 0.5) | (fraction.is(0.5) & (half > floorOf(half))), below + 1);
}

Term roundOrdinarily(Opcode rounding, Real x) {
  const Real whole =
      needsFloor(rounding, x.type()) ? roundByFloor(rounding, x.abs()) : Real(ordinarily(x.apply(rounding)));
  return whole.withSignOf(x).unless(~x.isFinite(), x);
}

/// llvm.intr.minnum or maxnum, by comparisons.
Term chooseExtreme(OpRef op, Real a, Real b) {
  const bool isLeast = op.is(ll::IntrMinnum);
  Term keepsFirst = isLeast ? a < b : a > b;
  if (!allows(op, ll::FastMath::nnan)) keepsFirst = keepsFirst | b.isNan();
  const auto isNeverZero = [&](Real x) {
    const std::optional<APInt> bits = ll::constantBits(op.body(), x.value);
    return bits && !bits->shl(1).isZero();
  };
  if (allows(op, ll::FastMath::nsz) || isNeverZero(a) || isNeverZero(b)) return b.unless(keepsFirst, a);
  const Term winsTie = (isLeast ? a : b).bits().isNegative();
  return b.unless(keepsFirst | (a.is(b) & winsTie), a);
}

legal::Replacement expandConversion(OpRef op, Term x) {
  const Type type = op.resultType();
  const bool isSigned = op.is(ll::SIToFP) || op.is(ll::IntrConstrainedSitofp);
  switch (op.opcode()) {
  case ll::FPToSI:
  case ll::FPToUI:
    if (!isNativeFloat(x.type()) || x.width() != 16) return std::nullopt;
    return x.cast(ll::FPExt, types::f32).cast(op.opcode(), type);
  case ll::FPExt:
    if (x.type() == types::bf16) return Real((x.asBits(16).resize(32) << 16).fromBits(types::f32)).to(type);
    [[fallthrough]];
  case ll::FPTrunc:
    if (!isNativeFloat(x.type()) || !isNativeFloat(type)) return std::nullopt;
    return convertFloatExactly(x, type, RoundingMode::NearestTiesToEven);
  case ll::IntrConstrainedFptrunc:
    if (!isNativeFloat(x.type()) || !isNativeFloat(type)) return std::nullopt;
    return convertFloatExactly(x, type, roundingOf(op));
  case ll::SIToFP:
  case ll::UIToFP:
  case ll::IntrConstrainedSitofp:
  case ll::IntrConstrainedUitofp:
    if (!isNativeFloat(type)) return std::nullopt;
    return convertIntegerExactly(x, isSigned, type, roundingOf(op));
  default: return std::nullopt;
  }
}

legal::Replacement expandFloatOp(Builder& builder, OpRef op, const Options& options) {
  const auto operand = [&](unsigned i) { return Term(builder, op.operand(i)); };
  const Term x = operand(0);
  const bool isLoose = options.isFromOpenCl && x.type() == types::f32;
  switch (op.opcode()) {
  case ll::IntrFma: return fuseExactly(x, operand(1), operand(2));
  case ll::IntrFloor:
  case ll::IntrCeil:
  case ll::IntrTrunc:
  case ll::IntrRint:
  case ll::IntrNearbyint:
  case ll::IntrRoundeven:
    if (x.width() == 16) return std::nullopt;
    return roundOrdinarily(op.opcode(), x);
  case ll::IntrMinnum:
  case ll::IntrMaxnum:
    if (x.width() == 16) return std::nullopt;
    return chooseExtreme(op, x, operand(1));
  case ll::IntrLdexp: return scaleExactly(x, operand(1));
  case ll::IntrFrexp: {
    const auto [fraction, exponent] = splitExponent(x);
    return legal::makeStruct(op.resultType(),
                             {fraction, exponent.resize(bitWidth(ll::memberType(op.resultType(), 1)), true)});
  }
  case ll::FDiv:
    if (x.width() == 16) return std::nullopt;
    return isLoose ? divideAsOpenCl(x, operand(1)) : divideFloatsExactly(x, operand(1));
  case ll::IntrSqrt:
    if (x.width() == 16) return std::nullopt;
    return isLoose ? squareRootAsOpenCl(x) : squareRootExactly(x);
  default: return std::nullopt;
  }
}

/// llvm.intr.frexp of a vector, whose result is no vector that the legaliser could split.
Term splitExponents(Term x, Type both) {
  const Type lane =
      ll::structType(x.builder().context(), {elementType(x.type()), elementType(ll::memberType(both, 1))});
  legal::Terms fractions, exponents;
  for (unsigned i = 0; i < laneCount(x.type()); ++i) {
    const Value parts = x.builder().emit(ll::IntrFrexp, lane, {x.lane(i).value});
    fractions.emplace_back(x.builder(), ll::extractValue(x.builder(), parts, {0}));
    exponents.emplace_back(x.builder(), ll::extractValue(x.builder(), parts, {1}));
  }
  return legal::makeStruct(
      both, {legal::makeVector(x.type(), fractions), legal::makeVector(ll::memberType(both, 1), exponents)});
}

} // namespace

Term ordinarily(Term term) {
  term.builder().body.definition(term.value).setNumber(Common::FastMath, static_cast<uint64_t>(ordinaryFloats));
  return term;
}

bool Target::hasFloatOp(OpRef op) const {
  const Type type = op.operandType(0);
  if (options.isStorageOnly(type)) return false;
  // Not every driver of OpenCL that computes with halves has its library's functions for them.
  const bool isCore = llvm::is_contained({ll::FAdd, ll::FSub, ll::FMul, ll::FNeg, ll::FCmp}, op.opcode());
  if (type == types::f16 && !options.isVulkan()) return isCore;
  if (options.isVulkan() && needsFloor(op.opcode(), type)) return false;
  switch (op.opcode()) {
  case ll::FDiv:
  case ll::IntrSqrt:
    if (type == types::f16) return false;
    if (allows(op, ll::FastMath::afn) || (type == types::f32 && op.is(ll::FDiv) && allows(op, ll::FastMath::arcp)))
      return true;
    return !options.isVulkan() && (type == types::f64 || options.isFromOpenCl);
  case ll::IntrFma: return !options.isVulkan() || options.offers(Capability::FMAKHR);
  case ll::IntrCopysign:
  case ll::IntrRound: return !options.isVulkan();
  case ll::IntrFmuladd: return true;
  default: return isCore || options.keepsSpecialFloats() || allows(op, ordinaryFloats);
  }
}

/// Drivers narrow f64 to f16 by way of f32, which rounds twice.
bool Target::hasConversion(OpRef op) const {
  const Type from = op.operandType(0), to = op.resultType();
  return fitsWord(from) && fitsWord(to) && !options.isStorageOnly(from) && !options.isStorageOnly(to) &&
         (from != types::f64 || to != types::f16);
}

bool Target::needsIntegerAccess(OpRef op) const {
  const Type type = accessedType(op);
  if (ll::isPointer(scalarType(type))) return options.isVulkan() || isVector(type) || isAtomic(op);
  if (op.is(ll::AtomicRmw)) return !isInteger(type) && ll::AtomicRmwOp(op).binOp() == ll::AtomicBinOp::xchg;
  return isAtomic(op) ? !isInteger(type) : laneCount(type) > mostLanes || (isVector(type) && laneCount(type) == 1);
}

bool Target::hasAtomicUpdate(OpRef op) const {
  using enum ll::AtomicBinOp;
  const Type type = op.operandType(1);
  const ll::AtomicBinOp operation = ll::AtomicRmwOp(op).binOp();
  if (operation == fadd && ll::addressSpace(op.operandType(0)) == GlobalSpace)
    return type == types::f32 ? options.offers(Capability::AtomicFloat32AddEXT)
                              : type == types::f64 && options.offers(Capability::AtomicFloat64AddEXT);
  return (type == types::i32 || type == types::i64) && operation <= umin && operation != nand;
}

bool Target::hasAccess(OpRef op) const {
  if (needsIntegerAccess(op)) return false;
  if (op.is(ll::AtomicRmw)) return hasAtomicUpdate(op);
  const Type type = accessedType(op);
  return !isAtomic(op) || type == types::i32 || type == types::i64;
}

bool Target::has(OpRef op) const {
  switch (op.opcode()) {
  case ll::Add:
  case ll::Sub:
  case ll::Mul:
  case ll::And:
  case ll::Or:
  case ll::Xor:
  case ll::Shl:
  case ll::LShr:
  case ll::AShr:
  case ll::ICmp:
  case ll::Select:
  case ll::Freeze:
  case ll::Trunc:
  case ll::ZExt:
  case ll::SExt:
  case ll::Bitcast:
  case ll::AddrSpaceCast:
  case ll::ExtractElement:
  case ll::InsertElement:
  case ll::ExtractValue:
  case ll::InsertValue:
  case ll::Alloca:
  case ll::Gep:
  case ll::Fence:
  case ll::Call:
  case ll::Br:
  case ll::CondBr:
  case ll::Return:
  case ll::Unreachable:
  case ll::Constant:
  case ll::Undef:
  case ll::Poison:
  case ll::Zero:
  case ll::AddressOf: return true;
  case ll::UDiv:
  case ll::SDiv:
  case ll::URem:
  case ll::SRem:
  case ll::IntrSmin:
  case ll::IntrSmax:
  case ll::IntrUmin:
  case ll::IntrUmax:
  case ll::IntrAbs:
  case ll::Switch:
  case ll::IntToPtr: return fitsWord(op.operandType(0));
  case ll::PtrToInt: return fitsWord(op.resultType());
  case ll::IntrCtpop:
  case ll::IntrCtlz:
  case ll::IntrCttz: return op.resultType() == types::i32 || (!options.isVulkan() && op.resultType() == types::i64);
  case ll::IntrBitreverse: return options.isVulkan() && op.resultType() == types::i32;
  case ll::UMulH:
  case ll::SMulH: return !options.isVulkan() && computesIn(bitWidth(op.resultType()));
  case ll::FAdd:
  case ll::FSub:
  case ll::FMul:
  case ll::FDiv:
  case ll::FNeg:
  case ll::FCmp:
  case ll::IntrFabs:
  case ll::IntrSqrt:
  case ll::IntrFloor:
  case ll::IntrCeil:
  case ll::IntrTrunc:
  case ll::IntrRint:
  case ll::IntrNearbyint:
  case ll::IntrRoundeven:
  case ll::IntrRound:
  case ll::IntrMinnum:
  case ll::IntrMaxnum:
  case ll::IntrCopysign:
  case ll::IntrFma:
  case ll::IntrFmuladd: return hasFloatOp(op);
  case ll::FPExt:
  case ll::FPTrunc:
  case ll::SIToFP:
  case ll::UIToFP:
  case ll::FPToSI:
  case ll::FPToUI: return hasConversion(op);
  case ll::Load:
  case ll::Store:
  case ll::AtomicRmw:
  case ll::CmpXchg: return hasAccess(op);
  default: return false;
  }
}

std::optional<Value> Target::expand(Builder& builder, OpRef op) const {
  if (op.is(ll::IntrStacksave)) return builder.emit(ll::Poison, op.resultType());
  if (op.is(ll::IntrStackrestore)) return Value();
  if (op.operands().empty()) return std::nullopt;
  const bool isMove = op.is(ll::Load) || op.is(ll::Store);
  if (isAccess(op)) {
    if (!isAtomic(op) && legal::needsCutting(op, *this)) return std::nullopt;
    if (needsIntegerAccess(op)) return accessAsIntegers(builder, op, layout).value;
    if (isMove && layout.bits(accessedType(op)) < 32) return accessBetweenFences(builder, op).value;
    return std::nullopt;
  }
  const Term x(builder, op.operand(0));
  if (op.is(ll::IntrFrexp) && isVector(x.type())) return splitExponents(x, op.resultType()).value;
  legal::Replacement result = expandConversion(op, x);
  if (!result && isNativeFloat(x.type())) result = expandFloatOp(builder, op, options);
  return result ? std::optional(result->value) : std::nullopt;
}

void Target::reject(OpRef op) const {
  if (const auto call = op.as<ll::CallIntrinsicOp>())
    fail(op, "calls '{}', which is not supported for {}", call.intrin().bytes(), options.api);
  if (!isAccess(op) && !op.has(Elementwise)) fail(op, "is not supported for {}", options.api);
  const Type type = isAccess(op) ? accessedType(op) : op.operandType(0);
  if (!isAccess(op) && type != op.resultType())
    fail(op, "from {} to {} is not supported for {}", type, op.resultType(), options.api);
  fail(op, "on {} is not supported for {}", type, options.api);
}

} // namespace skerry::spirv
