// MLIR's checks of the LLVM dialect's casts, aggregates, memory accesses and intrinsics, beyond what their rows say.
#include "dialects/llvm/build.h"
#include "dialects/llvm/instructions.hooks.h"
#include "dialects/llvm/intrinsics.hooks.h"
#include "dialects/llvm/type_rules.h"
#include "dialects/llvm/vector_intrinsics.hooks.h"

namespace skerry::ll {
namespace {

void verifyAtomicType(OpRef op, Type type) {
  if (!isAtomicType(type)) fail(op, "needs a pointer or a number of 8, 16, 32… bits to be atomic, not {}", type);
}

void verifyAtLeastMonotonic(OpRef op, AtomicOrdering ordering) {
  if (ordering < AtomicOrdering::monotonic) fail(op, "needs 'monotonic' or a stronger ordering, not '{}'", ordering);
}

void verifyOrderingLacks(OpRef op, AtomicOrdering ordering, AtomicOrdering half) {
  if (ordering == half || ordering == AtomicOrdering::acq_rel) fail(op, "cannot have the ordering '{}'", ordering);
}

template <class View>
void verifyAccess(View op, Type type, AtomicOrdering forbidden) {
  if (op.ordering() == AtomicOrdering::not_atomic) {
    if (op.syncscope()) fail(op, "has a syncscope, but is not atomic");
    return;
  }
  verifyAtomicType(op, type);
  verifyOrderingLacks(op, op.ordering(), forbidden);
  if (!op.attr(Common::Alignment)) fail(op, "is atomic, and needs an alignment");
}

bool isFloatOperation(AtomicBinOp operation) {
  using enum AtomicBinOp;
  return llvm::is_contained({fadd, fsub, fmin, fmax, fminimum, fmaximum}, operation);
}

void verifyMember(OpRef op, Attr position, Type given) {
  const Type container = op.operandType(0), member = memberAt(container, position.bytesAs<int64_t>(), op.location());
  if (member != given) fail(op, "has {} for a member of {} that is {}", given, container, member);
}

} // namespace

// Casts

void verifySameShape(OpRef op) {
  if (!haveSameShape(op.operandType(0), op.resultType()))
    fail(op, "needs as many lanes in {} as in {}", op.resultType(), op.operandType(0));
}

void verifyExtension(OpRef op) {
  verifySameShape(op);
  if (bitWidth(scalarType(op.resultType())) <= bitWidth(scalarType(op.operandType(0))))
    fail(op, "needs a result that is wider than {}, not {}", op.operandType(0), op.resultType());
}

void verifyBitcast(OpRef op) {
  const Type from = op.operandType(0), to = op.resultType();
  if (isPointerLike(from) != isPointerLike(to))
    fail(op, "cannot cast between {} and {}: only one is a pointer", from, to);
  if (!isPointerLike(from)) return;
  if (isVector(from) != isVector(to)) fail(op, "cannot cast between a pointer and a vector of pointers");
  if (scalarType(from) != scalarType(to)) fail(op, "cannot change the address space; 'llvm.addrspacecast' does that");
}

// Vectors and aggregates

void verifyShuffle(OpRef op) {
  const Type source = op.operandType(0), result = op.resultType();
  const ArrayRef<int32_t> mask = ShuffleVectorOp(op).mask().bytesAs<int32_t>();
  if (isScalable(source) && llvm::any_of(mask, [](int32_t lane) { return lane != 0; }))
    fail(op, "can only repeat lane 0 of a scalable vector");
  if (elementType(result) != elementType(source) || static_cast<uint64_t>(shape(result)[0]) != mask.size())
    fail(op, "picks {} lanes of {}, which do not make {}", mask.size(), source, result);
}

void verifyExtractValue(OpRef op) { verifyMember(op, ExtractValueOp(op).position(), op.resultType()); }
void verifyInsertValue(OpRef op) { verifyMember(op, InsertValueOp(op).position(), op.operandType(1)); }

// Memory

void verifyAlloca(OpRef op) {
  if (const Type type = AllocaOp(op).elemType(); !allowsMemoryAccess(type)) fail(op, "cannot allocate {}", type);
}

void verifyGep(OpRef op) {
  const GepOp gep(op);
  const ArrayRef<int32_t> indices = gep.rawConstantIndices().bytesAs<int32_t>();
  if (const size_t wanted = llvm::count(indices, dynamicIndex); wanted != op.operands().size() - 1)
    fail(op, "needs {} dynamic indices, but has {}", wanted, op.operands().size() - 1);
  if ((gep.noWrapFlags() & GepFlags::inbounds) == GepFlags::inbounds_flag)
    fail(op, "cannot have 'inbounds_flag' alone; 'inbounds' sets it");
  Type type = gep.elemType();
  for (size_t i = 1; i < indices.size(); ++i) {
    if (type.is(Struct)) {
      if (indices[i] == dynamicIndex) fail(op, "needs a constant as index {}, which picks a field of {}", i, type);
      type = memberAt(type, {indices[i]}, op.location());
    } else if (type.is(Array) || isVector(type)) {
      type = elementType(type);
    } else {
      fail(op, "cannot apply index {} to {}", i, type);
    }
  }
}

void verifyDereferenceable(OpRef op) {
  if (!isPointer(op.resultType()) && op.attr(Common::Dereferenceable))
    fail(op, "says that its result is dereferenceable, but {} is no pointer", op.resultType());
}

void verifyLoad(OpRef op) { verifyAccess(LoadOp(op), op.resultType(), AtomicOrdering::release); }
void verifyStore(OpRef op) { verifyAccess(StoreOp(op), op.operandType(0), AtomicOrdering::acquire); }

void verifyAtomicRmw(OpRef op) {
  const AtomicRmwOp atomic(op);
  const Type type = op.resultType();
  if (isFloatOperation(atomic.binOp())) {
    if (!isFloatLike(type) || isScalable(type))
      fail(op, "needs a float or a fixed vector of floats for '{}', not {}", atomic.binOp(), type);
  } else if (atomic.binOp() == AtomicBinOp::xchg) {
    verifyAtomicType(op, type);
  } else if (!llvm::is_contained({types::i8, types::i16, types::i32, types::i64}, type)) {
    fail(op, "needs i8, i16, i32 or i64 for '{}', not {}", atomic.binOp(), type);
  }
  verifyAtLeastMonotonic(op, atomic.ordering());
}

void verifyCmpXchg(OpRef op) {
  const CmpXchgOp exchange(op);
  verifyAtomicType(op, op.operandType(1));
  verifyAtLeastMonotonic(op, exchange.successOrdering());
  verifyAtLeastMonotonic(op, exchange.failureOrdering());
  verifyOrderingLacks(op, exchange.failureOrdering(), AtomicOrdering::release);
}

void verifyFence(OpRef op) {
  if (const AtomicOrdering ordering = FenceOp(op).ordering(); ordering < AtomicOrdering::acquire)
    fail(op, "needs 'acquire', 'release', 'acq_rel' or 'seq_cst', not '{}'", ordering);
}

// Intrinsics

void verifyThreeWayCompare(OpRef op) {
  verifySameShape(op);
  if (bitWidth(scalarType(op.resultType())) < 2) fail(op, "needs at least two bits for its result");
}

void verifyScatter(OpRef op) {
  if (!haveSameShape(op.operandType(0), op.operandType(1))) fail(op, "needs a pointer for each lane of its value");
}

void verifySubvector(OpRef op) {
  constexpr uint64_t mostBits = 1 << 17;
  const bool inserts = op.operands().size() == 2;
  const Type whole = op.operandType(0), part = inserts ? op.operandType(1) : op.resultType();
  for (const Type type : {whole, part}) {
    const Type element = elementType(type);
    const uint64_t width = isInteger(element) || isFloat(element) ? bitWidth(element) : 64;
    if (llvm::SaturatingMultiply<uint64_t>(shape(type)[0], width) > mostBits)
      fail(op, "takes vectors of up to {} bits, and {} has more", mostBits, type);
  }
  if (isScalable(part) && !isScalable(whole)) fail(op, "cannot have the scalable {} as a part of {}", part, whole);
}

} // namespace skerry::ll
