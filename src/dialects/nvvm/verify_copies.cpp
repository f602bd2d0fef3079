// The rules of copies, prefetches and tensor memory that their rows cannot say.
#include "dialects/nvvm/copies.hooks.h"
#include "dialects/nvvm/copies.ops.h"
#include "dialects/nvvm/tensor_memory.hooks.h"
#include "dialects/nvvm/tensor_memory.ops.h"
#include "dialects/nvvm/verify.h"

namespace skerry::nvvm {
namespace {

void verifyBox(OpRef op, size_t coordinates, bool isIm2col, bool hasFourRows) {
  if (hasFourRows && coordinates != 5)
    fail(op, "needs 5 coordinates (a column and four rows) in this mode, but has {}", coordinates);
  if (const size_t least = isIm2col ? 3 : 1; coordinates < least || coordinates > 5)
    fail(op, "needs from {} to 5 coordinates in this mode, but has {}", least, coordinates);
}

void verifyLoadBox(OpRef op, TensorLoadMode mode, size_t coordinates, size_t offsets) {
  const bool isIm2col = !isOneOf(mode, TensorLoadMode::tile, TensorLoadMode::tile_gather4);
  verifyBox(op, coordinates, isIm2col, mode == TensorLoadMode::tile_gather4);
  if (const size_t expected = mode == TensorLoadMode::im2col ? coordinates - 2 : isIm2col ? 2 : 0; offsets != expected)
    fail(op, "needs {} im2col offsets in the mode {}, but has {}", expected, mode, offsets);
}

void verifyStoreBox(OpRef op, TensorStoreMode mode, size_t coordinates) {
  verifyBox(op, coordinates, mode == TensorStoreMode::im2col, mode == TensorStoreMode::tile_scatter4);
}

void verifyTensorMapPrefetch(PrefetchOp op, unsigned where) {
  if (op.hasCacheLevel() || op.hasEvictPriority() || op.uniform())
    fail(op, "of a tensor map takes no cache level or eviction priority");
  if (!isOneOf(where, space::generic, space::constant)) fail(op, "of a tensor map needs a generic or constant pointer");
  if (op.inParamSpace() && where != space::generic) fail(op, "needs a generic pointer with 'in_param_space'");
}

void verifyTensorRegisters(OpRef op, TensorAccessShape shape, Type registers, bool hasOffset) {
  const unsigned least = shape == TensorAccessShape::shape_16x256b   ? 4
                         : shape == TensorAccessShape::shape_16x128b ? 2
                                                                     : 1;
  if (laneCount(registers) < least) fail(op, "needs at least {} registers for {}, not {}", least, shape, registers);
  if (shape == TensorAccessShape::shape_16x32bx2 && !hasOffset) fail(op, "needs an offset for {}", shape);
}

} // namespace

void verifyAsyncCopy(OpRef op) {
  const CpAsyncOp copy(op);
  if (!isOneOf(copy.modifier(), CacheModifier::ca, CacheModifier::cg))
    fail(op, "caches as ca or cg, not as {}", copy.modifier());
  if (!isOneOf(copy.size(), 4, 8, 16)) fail(op, "copies 4, 8 or 16 bytes, not {}", copy.size());
  if (copy.modifier() == CacheModifier::cg && copy.size() != 16) fail(op, "caches as cg only when it copies 16 bytes");
}

void verifyBulkLoad(OpRef op) {
  if (const BulkLoadOp load(op); load.multicastMask() && spaceOf(op, load.dstMem()) != space::cluster)
    fail(op, "multicasts only to the cluster's shared memory (address space 7)");
}

void verifyTensorLoad(OpRef op) {
  const TensorLoadOp load(op);
  if (const unsigned expected = load.isCTAOnly() ? space::shared : space::cluster;
      spaceOf(op, load.dstMem()) != expected)
    fail(op, "needs a destination in address space {}, since 'isCTAOnly' is {}", expected, load.isCTAOnly());
  if (load.isCTAOnly() && (load.predicate() || load.multicastMask() || load.hasGroup()))
    fail(op, "takes no predicate, multicast mask or group with 'isCTAOnly'");
  if (load.predicate() && !isOneOf(load.mode(), TensorLoadMode::tile, TensorLoadMode::im2col))
    fail(op, "takes a predicate only in the modes tile and im2col");
  verifyLoadBox(op, load.mode(), load.coordinates().size(), load.im2colOffsets().size());
}

void verifyTensorPrefetch(OpRef op) {
  const TensorPrefetchOp prefetch(op);
  verifyLoadBox(op, prefetch.mode(), prefetch.coordinates().size(), prefetch.im2colOffsets().size());
}

void verifyTensorStore(OpRef op) {
  const TensorStoreOp store(op);
  if (store.predicate() && (store.mode() != TensorStoreMode::tile || store.l2CacheHint()))
    fail(op, "takes a predicate only in the mode tile, and without a cache hint");
  verifyStoreBox(op, store.mode(), store.coordinates().size());
}

void verifyTensorReduce(OpRef op) {
  const TensorReduceOp reduce(op);
  if (reduce.mode() == TensorStoreMode::tile_scatter4) fail(op, "cannot scatter");
  verifyStoreBox(op, reduce.mode(), reduce.coordinates().size());
}

void verifyPrefetch(OpRef op) {
  const PrefetchOp prefetch(op);
  const unsigned where = spaceOf(op, prefetch.addr());
  if (prefetch.tensormap()) return verifyTensorMapPrefetch(prefetch, where);
  if (!prefetch.hasCacheLevel()) fail(op, "needs a cache level or 'tensormap'");
  if (prefetch.predicate() || prefetch.inParamSpace())
    fail(op, "takes a predicate and 'in_param_space' only with 'tensormap'");
  if (where == space::constant) fail(op, "to a cache needs a generic, global or local pointer");
  if (prefetch.uniform() && (prefetch.cacheLevel() != CacheLevel::L1 || where != space::generic))
    fail(op, "to the uniform cache needs the level L1 and a generic pointer");
  if (!prefetch.hasEvictPriority()) return;
  if (prefetch.cacheLevel() != CacheLevel::L2 || where != space::global)
    fail(op, "with an eviction priority needs the level L2 and a global pointer");
  if (!isOneOf(prefetch.evictPriority(), EvictionPriority::evict_last, EvictionPriority::evict_normal))
    fail(op, "has the priority evict_last or evict_normal, not {}", prefetch.evictPriority());
}

// Tensor memory

bool isTensorRegisters(Type type) {
  if (!isVector(type)) return type == types::i32;
  return elementType(type) == types::i32 && shape(type).size() == 1 && !isScalable(type) &&
         isOneOf(shape(type)[0], 2, 4, 8, 16, 32, 64, 128);
}

void verifyTensorMemoryLoad(OpRef op) {
  const Tcgen05LdOp load(op);
  if (load.offset() && load.shape() != TensorAccessShape::shape_16x32bx2)
    fail(op, "takes no offset for {}", load.shape());
  verifyTensorRegisters(op, load.shape(), op.resultType(), bool(load.offset()));
}

void verifyTensorMemoryStore(OpRef op) {
  const Tcgen05StOp store(op);
  verifyTensorRegisters(op, store.shape(), op.body().type(store.val()), bool(store.offset()));
}

void verifyTensorMemoryCopy(OpRef op) {
  using enum TensorMulticast;
  const Tcgen05CpOp copy(op);
  const TensorMulticast multicast = copy.multicast();
  const bool fits = copy.shape() == TensorCopyShape::shape_64x128b   ? isOneOf(multicast, warpx2_01_23, warpx2_02_13)
                    : copy.shape() == TensorCopyShape::shape_32x128b ? multicast == warpx4
                                                                     : multicast == none;
  if (!fits) fail(op, "cannot have the multicast {} for {}", multicast, copy.shape());
}

// The sparse rows have the same attributes as the dense ones, and one more operand.

void verifyTensorMma(OpRef op) {
  const Tcgen05MmaOp mma(op);
  const unsigned lanes = mma.ctaGroup() == CtaGroup::cta_1 ? 4 : 8;
  if (const Type last = op.body().type(op.operands().back()); isVector(last) && laneCount(last) != lanes)
    fail(op, "needs a mask of {} words for {}, not {}", lanes, mma.ctaGroup(), last);
  if (!mma.aShift()) return;
  if (op.body().type(mma.matrixA()) == types::i64) fail(op, "shifts matrix A only when that is in tensor memory");
  if (isOneOf(mma.collectorOp(), CollectorUse::fill, CollectorUse::use))
    fail(op, "cannot shift matrix A and also {} the collector", mma.collectorOp());
}

void verifyScaledTensorMma(OpRef op) {
  const Tcgen05MmaBlockScaleOp mma(op);
  if (mma.kind() == ScaledFormat::mxf4nvf4 && mma.blockScale() == ScaleBlock::default_)
    fail(op, "needs a 'blockScale' for the kind mxf4nvf4");
  if (mma.kind() != ScaledFormat::mxf4nvf4 && mma.blockScale() == ScaleBlock::block16)
    fail(op, "has no blocks of 16 for the kind {}", mma.kind());
}

} // namespace skerry::nvvm
