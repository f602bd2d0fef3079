#include "targets/ptx/target.h"

#include "dialects/llvm/build.h"
#include "dialects/llvm/float_bits.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/internal.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "targets/ptx/select.h"

namespace skerry::ptx {
namespace {

using ll::isNativeFloat;
bool fitsRegister(Type type) { return !isInteger(type) || bitWidth(type) <= 64; }
bool isConvertible(Type type) { return isNativeFloat(type) || (isInteger(type) && fitsRegister(type)); }

/// The legaliser turns a constrained conversion that rounds to nearest into a plain one.
bool hasDirectedConversion(OpRef op) {
  const Type from = op.operandType(0), to = op.resultType();
  const bool isPlain =
      from == types::i16 || from == types::i32 || from == types::i64 || from == types::f32 || from == types::f64;
  return isPlain && isNativeFloat(to) && to != types::bf16 && roundingName(op) != ".rn";
}

bool isDivisionByConstant(OpRef op) { return ll::constantInteger(op.body(), op.operand(1)).value_or(0) != 0; }

} // namespace

Target::Target(const Options& options, const ll::DataLayout& layout)
    : Legality(layout), options(options), chip(options.chip),
      version(std::max(options.lowestVersion, nvvm::lowestPtxVersion(chip))) {}

void Target::require(OpRef op, Availability needs) {
  if (!needs.chips.has(chip)) {
    const std::optional<Chip> variant = nvvm::variantIn(needs.chips, options.chip);
    if (!variant) nvvm::failUnavailable(op, needs.chips, toString(options.chip));
    chip = *variant;
    version = std::max(version, nvvm::lowestPtxVersion(chip));
  }
  version = std::max(version, needs.version);
}

unsigned Target::pieceLanes(Type vector) const {
  const Type element = elementType(vector);
  const unsigned lanes = laneCount(vector), width = isInteger(element) || isFloat(element) ? bitWidth(element) : 64;
  if (lanes % 2 != 0 || (width != 8 && width != 16)) return 1;
  return width == 8 && lanes % 4 == 0 ? 4 : 2;
}

bool Target::hasPacked(OpRef op, Type piece) const {
  if (isFloat(elementType(piece))) return hasHalfOp(op, elementType(piece));
  return op.is(ll::And) || op.is(ll::Or) || op.is(ll::Xor);
}

bool Target::hasHalfOp(OpRef op, Type type) const {
  const Chip arithmetic = type == types::f16 ? Chip::sm_53 : Chip::sm_80;
  switch (op.opcode()) {
  case ll::FAdd:
  case ll::FSub:
  case ll::FMul:
  case ll::IntrFma:
  case ll::IntrFmuladd: return isNativeFloat(type) && isAtLeast(arithmetic);
  case ll::FCmp: return isAtLeast(type == types::f16 ? Chip::sm_53 : Chip::sm_90);
  case ll::FNeg:
  case ll::IntrFabs:
  case ll::IntrMinnum:
  case ll::IntrMaxnum:
  case ll::IntrMinimum:
  case ll::IntrMaximum: return isNativeFloat(type) && isAtLeast(Chip::sm_80);
  default: return false;
  }
}

bool Target::hasFloatOp(OpRef op, Type type) const {
  if (!isNativeFloat(type)) return false;
  if (bitWidth(type) == 16) return hasHalfOp(op, type);
  switch (op.opcode()) {
  case ll::IntrMinimum:
  case ll::IntrMaximum: return type == types::f32 && isAtLeast(Chip::sm_80);
  case ll::IntrExp2: return type == types::f32;
  case ll::IntrLog2:
  case ll::IntrSin:
  case ll::IntrCos:
  case ll::IntrTanh: return type == types::f32 && allows(op, ll::FastMath::afn);
  default: return true;
  }
}

bool Target::hasIntegerOp(OpRef op) const {
  const Type type = op.operandType(0);
  if (!fitsRegister(type)) return false;
  switch (op.opcode()) {
  case ll::UDiv:
  case ll::SDiv:
  case ll::URem:
  case ll::SRem: return !isDivisionByConstant(op);
  case ll::UMulH:
  case ll::SMulH: return computesIn(bitWidth(type));
  case ll::IntrCtpop:
  case ll::IntrCtlz:
  case ll::IntrCttz:
  case ll::IntrBitreverse: return type != types::i16;
  case ll::IntrBswap: return type == types::i32;
  case ll::IntrFshl:
  case ll::IntrFshr: return type == types::i32 || type == types::i64;
  default: return true;
  }
}

/// A type of 128 bits is kept for the emitter, which names the chip that it needs.
bool Target::hasAtomic(OpRef op) const {
  using ll::AtomicBinOp;
  const Type type = op.operandType(1);
  const uint64_t bits = layout.bits(type);
  if (ll::addressSpace(op.operandType(0)) == privateSpace || bits < 16 || bits > 128 || !llvm::isPowerOf2_64(bits))
    return false;
  checkAtomicAlignment(op, bits);
  if (op.is(ll::CmpXchg)) return bits >= 32;
  switch (const AtomicBinOp operation = ll::AtomicRmwOp(op).binOp()) {
  case AtomicBinOp::xchg: return bits >= 32;
  case AtomicBinOp::uinc_wrap:
  case AtomicBinOp::udec_wrap: return type == types::i32;
  case AtomicBinOp::fadd:
    if (scalarType(type) == types::bf16) return bits <= 32 && isAtLeast(Chip::sm_90);
    if (scalarType(type) == types::f16) return bits <= 32 && isAtLeast(bits == 32 ? Chip::sm_60 : Chip::sm_70);
    return type == types::f32 || (type == types::f64 && isAtLeast(Chip::sm_60));
  default: return (type == types::i32 || type == types::i64) && !atomicMnemonic(operation).empty();
  }
}

bool Target::has(OpRef op) const {
  switch (familyOf(op.opcode())) {
  case Family::Unknown: return isHint(op);
  case Family::Integer: return hasIntegerOp(op);
  case Family::Float: return hasFloatOp(op, op.operandType(0));
  case Family::FloatCast:
    if (op.def().field(Common::RoundingMode) >= 0) return hasDirectedConversion(op);
    return isConvertible(op.operandType(0)) && isConvertible(op.resultType());
  case Family::Atomic: return op.is(ll::Fence) || hasAtomic(op);
  default: break;
  }
  switch (op.opcode()) {
  case ll::Switch:
  case ll::IntToPtr: return fitsRegister(op.operandType(0));
  case ll::PtrToInt: return fitsRegister(op.resultType());
  case ll::CallIntrinsic: return ll::CallIntrinsicOp(op).intrin().bytes().starts_with("llvm.nvvm.");
  default: return true;
  }
}

void Target::reject(OpRef op) const {
  if (op.is(ll::IntrFma) && op.resultType() == types::bf16)
    nvvm::failUnavailable(op, nvvm::ChipSet::since(Chip::sm_80), toString(options.chip));
  if (const auto call = op.as<ll::CallIntrinsicOp>())
    fail(op, "calls '{}', which is not supported for PTX", call.intrin().bytes());
  if (!op.has(Elementwise) && familyOf(op.opcode()) == Family::Unknown) fail(op, "is not supported for PTX");
  const Type type = op.is(ll::AtomicRmw) || op.is(ll::CmpXchg) ? op.operandType(1) : op.operandType(0);
  if (op.has(Elementwise) && type != op.resultType())
    fail(op, "from {} to {} is not supported for PTX", type, op.resultType());
  fail(op, "on {} is not supported for PTX", op.is(ll::Load) ? op.resultType() : type);
}

} // namespace skerry::ptx
