#include "targets/r600/target.h"

#include "analysis/functions.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/interfaces.h"
#include "dialects/llvm/internal.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "targets/r600/select.h"

namespace skerry::r600::codegen {
namespace {

bool fitsWord(Type type) { return !isInteger(type) || bitWidth(type) <= 32; }

} // namespace

Target::Target(const Chip& chip, const ll::DataLayout& layout) : Legality(layout), chip(chip) {
  wordBits = 32;
  computesIn16Bits = false;
  hasOnlyEstimates = true;
  wordAlignmentSuffices = true;
}

uint64_t Target::widestAccess(unsigned space) const {
  return space == space::Local || space == space::Private ? 4 : 16;
}

bool Target::hasConversion(OpRef op) const {
  return llvm::all_of(std::array{op.operandType(0), op.resultType()}, [&](Type type) {
    return isFloat(type) ? type == types::f32 || (type == types::f16 && chip.hasCompute()) : fitsWord(type);
  });
}

bool Target::hasAtomic(OpRef op) const {
  return layout.bits(op.operandType(1)) == 32 && ll::addressSpace(op.operandType(0)) != space::Private &&
         (op.is(ll::CmpXchg) || findAtomic(ll::AtomicRmwOp(op).binOp()));
}

bool Target::has(OpRef op) const {
  const Type type = op.resultType();
  switch (op.opcode()) {
  case ll::FDiv:
  case ll::IntrSqrt: return type == types::f32 && isEstimate(op);
  case ll::IntrFma: return type == types::f32 && chip.has(Chip::Fma);
  case ll::FCmp: return op.operandType(0) == types::f32;
  case ll::IntrCopysign: return type == types::f32 && chip.hasCompute();
  case ll::IntrCtpop:
  case ll::IntrCtlz:
  case ll::IntrCttz:
  case ll::IntrBitreverse:
  case ll::IntrBswap:
  case ll::IntrFshl:
  case ll::IntrFshr: return type == types::i32 && chip.hasCompute();
  case ll::IntrAbs: return type == types::i32;
  case ll::SIToFP:
  case ll::UIToFP:
  case ll::FPToSI:
  case ll::FPToUI:
  case ll::FPExt:
  case ll::FPTrunc:
  case ll::PtrToInt:
  case ll::IntToPtr: return hasConversion(op);
  case ll::Switch: return fitsWord(op.operandType(0));
  case ll::Load: return op.number(Common::Ordering) == 0 || layout.bits(type) <= 32;
  case ll::Store: return op.number(Common::Ordering) == 0 || layout.bits(op.operandType(0)) <= 32;
  case ll::AtomicRmw:
  case ll::CmpXchg: return hasAtomic(op);
  case ll::CallIntrinsic: return isChipIntrinsic(ll::CallIntrinsicOp(op).intrin().bytes());
  default: break;
  }
  if (isFloatArithmetic(op.opcode())) return type == types::f32;
  if (op.has(Elementwise) && op.name().starts_with("llvm.intr."))
    return type == types::i32 && integerOpFor(op.opcode());
  return !op.name().starts_with("llvm.intr.") &&
         !llvm::is_contained({ll::UDiv, ll::SDiv, ll::URem, ll::SRem, ll::FRem}, op.opcode());
}

void Target::reject(OpRef op) const {
  if (const auto call = op.as<ll::CallIntrinsicOp>())
    fail(op, "calls '{}', which is not supported on {}", call.intrin().bytes(), chip.name);
  SmallVector<Type, 4> used{op.resultType()};
  for (const Value operand : op.operands()) used.push_back(op.body().type(operand));
  for (const Type type : used)
    if (isFloat(scalarType(type)) && scalarType(type) != types::f32)
      fail(op, "on {} is not supported on {}", scalarType(type), chip.name);
  if (op.is(ll::AtomicRmw) || op.is(ll::CmpXchg) || op.number(Common::Ordering) != 0)
    fail(op, "is atomic on more than the 32 bits that {} has", chip.name);
  fail(op, "is not supported on {}", chip.name);
}

legal::Term callIntrinsic(Builder& builder, std::string_view name, Type result, ArrayRef<Value> arguments) {
  return {builder, ll::callIntrinsic(builder, format("llvm.r600.{}", name), result, arguments).result()};
}

std::optional<Stage> stageOf(OpRef function) {
  switch (ll::FuncOp(function).cConv()) {
  case ll::CConv::amdgpu_vscc: return Stage::Vertex;
  case ll::CConv::amdgpu_gscc: return Stage::Geometry;
  case ll::CConv::amdgpu_pscc: return Stage::Pixel;
  default: return isKernel(function) ? std::optional(Stage::Kernel) : std::nullopt;
  }
}

} // namespace skerry::r600::codegen
