// The rules of the ops on registers, warps and barriers that their rows cannot say.
#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/types.h"
#include "dialects/nvvm/barriers.hooks.h"
#include "dialects/nvvm/barriers.ops.h"
#include "dialects/nvvm/mbarriers.hooks.h"
#include "dialects/nvvm/mbarriers.ops.h"
#include "dialects/nvvm/registers.hooks.h"
#include "dialects/nvvm/verify.h"
#include "dialects/nvvm/warp.hooks.h"
#include "dialects/nvvm/warp.ops.h"
#include "dialects/nvvm/without_op.hooks.h"
#include "dialects/nvvm/without_op.ops.h"

namespace skerry::nvvm {
namespace {

/// The result is `value`, or a struct of it and an i1.
void verifyFlaggedResult(OpRef op, Type value, bool hasFlag) {
  if (hasFlag)
    verifyStructResult(op, {value, types::i1});
  else
    verifyResult(op, value);
}

} // namespace

void verifyResult(OpRef op, Type expected) {
  if (op.resultType() != expected) fail(op, "needs {} as its result, not {}", expected, op.resultType());
}

void verifyStructResult(OpRef op, ArrayRef<Type> fields) {
  if (!op.resultType().is(ll::Struct) || ll::structFields(op.resultType()) != fields)
    verifyResult(op, ll::structType(op.context(), fields));
}

unsigned spaceOf(OpRef op, Value pointer) { return ll::addressSpace(op.body().type(pointer)); }

void verifyRegisterRange(OpRef op) {
  const auto range = op.attr(Common::Range).as<ll::ConstantRangeAttr>();
  if (!range || range.lower() != range.upper()) return;
  if (const APInt bound = bitsOf(range.lower()); !bound.isZero() && !bound.isAllOnes())
    fail(op, "has a range with equal bounds, which must then be 0 (empty) or -1 (full)");
}

// Warps

void verifyShuffle(OpRef op) {
  const ShflSyncOp shuffle(op);
  verifyFlaggedResult(op, op.body().type(shuffle.val()), shuffle.returnValueAndIsValid());
}

void verifyOldShuffle(OpRef op) { verifyFlaggedResult(op, op.operandType(0), op.resultType().is(ll::Struct)); }

void verifyVote(OpRef op) { verifyResult(op, isCaseOf(op.attr("kind"), Vote::ballot) ? types::i32 : types::i1); }
void verifyMatch(OpRef op) { verifyFlaggedResult(op, types::i32, MatchSyncOp(op).kind() == Match::all); }

void verifyRedux(OpRef op) {
  const ReduxSyncOp redux(op);
  const bool onFloats = isOneOf(redux.kind(), Redux::fmin, Redux::fmax);
  verifyResult(op, onFloats ? types::f32 : types::i32);
  if (!onFloats && (redux.abs() || redux.nan())) fail(op, "takes 'abs' and 'nan' only with fmin and fmax");
}

void verifyRegisterCount(OpRef op) {
  if (const int64_t count = SetMaxRegisterOp(op).regCount(); count < 24 || count > 256 || count % 8 != 0)
    fail(op, "needs a multiple of 8 from 24 to 256, not {}", count);
}

void verifyEvent(OpRef op) {
  if (const PmEventOp event(op); event.hasEventId() == event.hasMaskedEventId())
    fail(op, "needs exactly one of 'id' and 'mask'");
}

// Barriers and fences

bool isAcquireOrRelease(Attr attr) { return isCaseOf(attr, MemoryOrder::acquire, MemoryOrder::release); }
bool isBlockOrCluster(Attr attr) { return isCaseOf(attr, MemoryScope::cta, MemoryScope::cluster); }

void verifyBarrier(OpRef op) {
  const BarrierOp barrier(op);
  if (barrier.numberOfThreads() && !barrier.barrierId()) fail(op, "needs an id when it has a number of threads");
  if (barrier.hasReductionOp() != bool(barrier.reductionPredicate()))
    fail(op, "needs both a reduction and its predicate, or neither");
  if (barrier.hasReductionOp() && barrier.barrierId()) fail(op, "reduces only on barrier 0, so it takes no id");
}

void verifyAnyReduction(OpRef op) {
  verifyResult(op, AnyReductionOp(op).reductionOp() == BarrierReduction::popc ? types::i32 : types::i1);
}

void verifyMapa(OpRef op) {
  verifyResult(op, ll::pointerType(op.context(), spaceOf(op, op.operand(0)) == space::shared ? space::cluster : 0));
}

void verifyCancelQuery(OpRef op) {
  verifyResult(op, QueryCancelOp(op).queryType() == CancelQuery::is_canceled ? types::i1 : types::i32);
}

void verifyProxyFence(OpRef op) {
  const FenceProxyOp fence(op);
  if (isOneOf(fence.kind(), Proxy::tensormap, Proxy::generic)) fail(op, "cannot be of the kind {}", fence.kind());
  if (fence.hasSpace() != (fence.kind() == Proxy::async_shared))
    fail(op, "has a 'space' if, and only if, its kind is async.shared");
}

/// PTX has only the direction that is the row's default.
void verifyProxyDirection(OpRef op) {
  for (const unsigned field : {FenceProxyReleaseOp::Field::fromProxy, FenceProxyReleaseOp::Field::toProxy}) {
    const AttrField& def = op.def().attrs[field];
    if (const Attr only = def.makeDefault(op.context()); op.attr(field) != only)
      fail(op, "can only have {} as '{}'", only, def.name);
  }
}

void verifyArrival(OpRef op) {
  if (op.resultCount() != 0 && spaceOf(op, op.operand(0)) == space::cluster)
    fail(op, "has no result when the barrier is in another block's shared memory");
}

void verifyPredicatedArrival(OpRef op) {
  const MbarrierArriveExpectTxOp arrival(op);
  if (!arrival.predicate()) return;
  if (op.resultCount() != 0) fail(op, "has no result when it has a predicate");
  if (arrival.relaxed() || arrival.scope() != MemoryScope::cta || spaceOf(op, arrival.addr()) == space::cluster)
    fail(op, "takes a predicate only to release at a barrier of its own block");
}

} // namespace skerry::nvvm
