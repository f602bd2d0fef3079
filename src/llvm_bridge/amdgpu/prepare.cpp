// Finishes what front ends leave to their own last steps on LLVM IR.
#include "analysis/functions.h"
#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/kernels.h"
#include "dialects/llvm/named_intrinsics.h"
#include "dialects/rocdl/wave.ops.h"
#include "ir/node_draft.h"
#include "ir/replace_ops.h"
#include "ir/walk.h"
#include "llvm_bridge/amdgpu/amdgpu.h"

namespace skerry::amdgpu {
namespace {

constexpr unsigned constantSpace = 4, privateSpace = 5;

/// Triton leaves the marks of a kernel to a later step of its own.
void adoptTritonKernel(OpRef function, unsigned waveSize) {
  const OpRef module = function.parent();
  const Attr waves = module.attr(module.attr("ttg.total-num-warps") ? "ttg.total-num-warps" : "ttg.num-warps");
  if (!module.attr("ttg.target") || ll::kernelPlatformOf(function) != ll::KernelPlatform::Amd) return;
  function.setAttr("nvvm.kernel", {});
  function.setAttr("nvvm.reqntid", {});
  function.setAttr("rocdl.kernel", unitAttr);
  if (waves.is(kind::Integer) && !function.attr("rocdl.flat_work_group_size"))
    function.setAttr("rocdl.flat_work_group_size",
                     stringAttr(function.context(), format("1,{}", waves.value() * waveSize)));
}

/// A field of the arguments that follow a kernel's own, from code object version 5 on.
Value hiddenArgument(Builder& builder, Type type, int64_t offset) {
  const Type pointer = ll::pointerType(builder.context(), constantSpace);
  const Value base = ll::callIntrinsic(builder, "llvm.amdgcn.implicitarg.ptr", pointer).result();
  const OpRef load = ll::load(builder, type, ll::offsetPointer(builder, base, offset, ll::GepFlags::inbounds));
  ll::LoadOp(load).setInvariant(true);
  return load.result();
}

bool isLaunchSize(OpRef op) {
  return (op.name().starts_with("rocdl.workgroup.dim") || op.name().starts_with("rocdl.grid.dim")) &&
         isSignlessInteger(op.resultType());
}

/// The hidden arguments count the whole work-groups; unless the launch is uniform, a smaller one may follow them.
Value launchSize(Builder& builder, OpRef op, bool isUniform) {
  constexpr int64_t groupCounts = 0, groupSizes = 12, remainders = 18;
  constexpr Opcode groupIds[] = {rocdl::WorkgroupIdX, rocdl::WorkgroupIdY, rocdl::WorkgroupIdZ};
  const int64_t axis = op.name().back() - 'x';
  const auto count = [&] { return hiddenArgument(builder, types::i32, groupCounts + 4 * axis); };
  const auto size = [&](int64_t field) { return hiddenArgument(builder, types::i16, field + 2 * axis); };
  const bool isGrid = op.name().starts_with("rocdl.grid");
  const Value usual = isGrid ? count() : size(groupSizes);
  if (isUniform) return usual;

  const Value remainder = size(remainders);
  if (isGrid) {
    const Value hasMore =
        ll::compare(builder, ll::ICmpPredicate::ne, remainder, ll::integerConstant(builder, types::i16, 0));
    return builder.emit(ll::Add, types::i32, {usual, ll::resize(builder, hasMore, 32)});
  }
  const Value id = builder.emit(groupIds[axis], types::i32);
  return builder.emit(ll::Select, types::i16,
                      {ll::compare(builder, ll::ICmpPredicate::ult, id, count()), usual, remainder});
}

bool isGenericSlot(OpRef op) { return op.is(ll::Alloca) && ll::addressSpace(op.resultType()) == 0; }

Value privateSlot(Builder& builder, OpRef op) {
  const OpRef slot = builder.add(ll::Alloca, ll::pointerType(op.context(), privateSpace), op.operands(), op.attrs());
  return builder.emit(ll::AddrSpaceCast, op.resultType(), slot.result());
}

/// A lifetime marker must be given the slot itself.
void markSlotsNotCasts(OpRef function) {
  forEachOp(function.region(), [](OpRef op) {
    if (!op.name().starts_with("llvm.intr.lifetime")) return;
    if (const OpRef cast = op.body().definition(op.operand(0)); cast.is(ll::AddrSpaceCast))
      op.operands()[0] = cast.operand(0);
  });
}

/// LLVM cannot select these from a bfloat.
bool isConversionToBit(OpRef op) {
  return (op.is(ll::FPToUI) || op.is(ll::FPToSI)) && scalarType(op.resultType()) == types::i1 &&
         scalarType(op.operandType(0)) == types::bf16;
}

bool convertThroughWord(Builder& builder, OpRef op) {
  const Type words = withElementType(op.context(), op.resultType(), types::i32);
  builder.body.replace(op.result(),
                       builder.emit(ll::Trunc, op.resultType(), builder.emit(op.opcode(), words, op.operand(0))));
  return true;
}

void rewriteBody(OpRef function, const Target& target) {
  const Attr stated = function.attr("rocdl.uniform_work_group_size");
  const bool isUniform = stated ? stated.value() != 0 : static_cast<bool>(function.attr("rocdl.kernel"));
  const auto isCandidate = [&](OpRef op) { return isGenericSlot(op) || (target.abi >= 500 && isLaunchSize(op)); };
  bool movedSlots = false;
  replaceOps(function.region(), isCandidate, [&](Builder& builder, OpRef op) {
    movedSlots |= op.is(ll::Alloca);
    builder.body.replace(op.result(), op.is(ll::Alloca) ? privateSlot(builder, op)
                                                        : ll::resize(builder, launchSize(builder, op, isUniform),
                                                                     bitWidth(op.resultType())));
    return true;
  });
  if (movedSlots) markSlotsNotCasts(function);
  replaceOps(function.region(), isConversionToBit, convertThroughWord);
}

/// A code object is a shared library, where only a protected symbol may be reached as one of its own.
template <class Symbol>
void protectIfLocal(Symbol symbol) {
  if (symbol && symbol.dsoLocal() && symbol.visibility() == ll::Visibility::default_ && !isLocalSymbol(symbol))
    symbol.setVisibility(ll::Visibility::protected_);
}

void addAbiFlag(OpRef module, unsigned abi) {
  Context& context = module.context();
  using Field = ll::ModuleFlagAttr::Field;
  const Attr flag = NodeDraft(context, ll::ModuleFlag)
                        .setNumber(Field::behavior, static_cast<uint64_t>(ll::FlagBehavior::error))
                        .set(Field::key, stringAttr(context, abiFlagName))
                        .set(Field::value, integerAttr(context, types::i32, abi))
                        .finish();
  Builder builder(*module.region().body, module.region().entry(), module.location());
  builder.add(ll::ModuleFlags, {}, {}, {arrayAttr(context, flag)});
}

} // namespace

void prepare(OpRef module, const Target& target) {
  if (!target.hasAbiFlag && !module.region().empty()) addAbiFlag(module, target.abi);
  ll::raiseNamedIntrinsics(module);
  forEachOp(module.region(), [&](OpRef op) {
    protectIfLocal(op.as<ll::GlobalOp>());
    protectIfLocal(op.as<ll::FuncOp>());
    if (!op.is(ll::Func)) return;
    adoptTritonKernel(op, target.waveSize);
    rewriteBody(op, target);
  });
}

} // namespace skerry::amdgpu
