// The rules of the matrix ops that their rows cannot say.
#include "dialects/llvm/types.h"
#include "dialects/nvvm/fragments.h"
#include "dialects/nvvm/matrices.hooks.h"
#include "dialects/nvvm/verify.h"

namespace skerry::nvvm {
namespace {

bool isShape(Attr shape, int64_t m, int64_t n) {
  return MatrixShapeAttr(shape).m() == m && MatrixShapeAttr(shape).n() == n;
}

void verifyMatrixCount(OpRef op, int64_t count) {
  if (!isOneOf(count, 1, 2, 4)) fail(op, "moves 1, 2 or 4 matrices, not {}", count);
}

/// PTX multiplies integers of less than a byte only with A by rows and B by columns.
void verifyWmmaLayout(OpRef op, MmaType element, Layout layout, Layout only) {
  if (isOneOf(element, MmaType::s4, MmaType::u4, MmaType::b1) && layout != only)
    fail(op, "needs the layout {} for this matrix of {}", only, element);
}

void verifyWmmaPointer(OpRef op) {
  if (const unsigned where = spaceOf(op, op.operand(0)); !isOneOf(where, space::generic, space::global, space::shared))
    fail(op, "needs a generic, global or shared pointer, not one to address space {}", where);
}

bool canMultiply(WgmmaType a, WgmmaType b, WgmmaType sum) {
  using enum WgmmaType;
  if (isOneOf(a, u8, s8)) return isOneOf(b, u8, s8) && sum == s32;
  if (isOneOf(a, e4m3, e5m2)) return isOneOf(b, e4m3, e5m2) && isOneOf(sum, f16, f32);
  if (isOneOf(a, f16, bf16)) return b == a && isOneOf(sum, f16, f32);
  return b == a && ((a == tf32 && sum == f32) || (a == b1 && sum == s32));
}

void verifyWgmmaShape(WgmmaOp op) {
  using enum WgmmaType;
  const MmaShapeAttr shape(op.shape());
  const WgmmaType element = op.typeA();
  const int64_t depth = element == tf32 ? 8 : isOneOf(element, f16, bf16) ? 16 : element == b1 ? 256 : 32;
  if (shape.m() != 64 || shape.k() != depth) fail(op, "needs m = 64 and k = {} for {}", depth, element);
  const int64_t step = op.typeD() == s32 && shape.n() > 32 ? 16 : 8;
  if (shape.n() < 8 || shape.n() > 256 || shape.n() % step != 0) fail(op, "has no n = {} for {}", shape.n(), element);
}

void verifyWgmmaAccumulator(WgmmaOp op) {
  verifyResult(op, op.body().type(op.inouts()));
  const ArrayRef<Type> registers = ll::structFields(op.resultType());
  const auto count = static_cast<size_t>(MmaShapeAttr(op.shape()).n() / (op.typeD() == WgmmaType::f16 ? 4 : 2));
  if (registers.size() != count || !llvm::all_equal(registers))
    fail(op, "needs an accumulator of {} members of one type, not {}", count, op.resultType());
}

} // namespace

void verifyMatrixLoad(OpRef op) {
  const LdMatrixOp load(op);
  const MatrixElement element = load.eltType();
  const bool isWide = isShape(load.shape(), 16, 16), isRowMajor = load.layout() == Layout::row;
  const bool exists = isWide                         ? element != MatrixElement::b16 && !isRowMajor && load.num() != 4
                      : isShape(load.shape(), 8, 16) ? element > MatrixElement::b8 && isRowMajor
                                                     : element == MatrixElement::b16 && isShape(load.shape(), 8, 8);
  verifyMatrixCount(op, load.num());
  if (!exists)
    fail(op, "cannot load {} of {} with {} and the layout {}", load.num(), element, load.shape(), load.layout());
  const auto count = static_cast<unsigned>(load.num() * (isWide ? 2 : 1));
  verifyResult(op, count == 1 ? types::i32 : ll::structType(op.context(), Registers{count, types::i32}.types()));
}

void verifyMatrixStore(OpRef op) {
  const StMatrixOp store(op);
  const bool exists = isShape(store.shape(), 16, 8)
                          ? store.eltType() == MatrixElement::b8 && store.layout() == Layout::col
                          : store.eltType() == MatrixElement::b16 && isShape(store.shape(), 8, 8);
  verifyMatrixCount(op, static_cast<int64_t>(store.sources().size()));
  if (!exists) fail(op, "cannot store {} with {} and the layout {}", store.eltType(), store.shape(), store.layout());
}

void verifyMma(OpRef op) {
  const MmaSyncOp mma(op);
  Fragments fragments = fragmentsOf(op);
  const MmaType element = mma.multiplicandAPtxType();
  // MLIR wants half as many registers as PTX for the sparse products of small floats. Such an op has no PTX form.
  if (op.is(MmaSpSync) && element >= MmaType::e4m3 && mma.operandA().size() == 2)
    fragments.a.count = fragments.b.count = 2;
  verifyFragments(op, fragments);
  if (isOneOf(element, MmaType::s8, MmaType::u8, MmaType::s4, MmaType::u4) && !mma.hasIntOverflowBehavior())
    fail(op, "needs the attribute 'intOverflowBehavior' for {}", element);
  if (op.is(MmaSpSync)) return;
  if ((element == MmaType::b1) != (mma.b1Op() != BitOperation::none))
    fail(op, "has a 'b1Op' if, and only if, it multiplies bits");
  if (op.is(MmaSync) && std::max(element, mma.multiplicandBPtxType()) > MmaType::e5m2)
    fail(op, "cannot multiply formats of less than 8 bits");
  const bool takesAnyLayout = element == MmaType::f16 && MmaShapeAttr(mma.shape()).m() == 8;
  if (!takesAnyLayout && (mma.layoutA() != Layout::row || mma.layoutB() != Layout::col))
    fail(op, "needs A by rows and B by columns for {}", mma.shape());
}

/// As in MLIR, the registers are checked only when the op is lowered.
void verifyScaledMma(OpRef op) {
  const MmaSyncOp mma(op);
  const auto format = static_cast<ScaledFormat>(op.attr("kind").value());
  const auto size = static_cast<ScaleVectorSize>(op.attr("scaleVecSize").value());
  const auto scale = static_cast<ScaleType>(op.attr("blockScaleFormat").value());
  const bool isPacked = format != ScaledFormat::mxf8f6f4;
  const MmaShapeAttr shape(mma.shape());
  const int depth = (isPacked ? 64 : 32) * (op.is(MmaSpBlockScale) ? 2 : 1);
  if (shape.m() != 16 || shape.n() != 8 || shape.k() != depth)
    fail(op, "needs the shape m16n8k{} for {}", depth, format);
  if (isPacked && (mma.multiplicandAPtxType() != MmaType::e2m1 || mma.multiplicandBPtxType() != MmaType::e2m1))
    fail(op, "multiplies only e2m1 for {}", format);
  const bool exists = scale == ScaleType::ue4m3 ? format == ScaledFormat::mxf4nvf4 && size == ScaleVectorSize::x4
                                                : size == (isPacked ? ScaleVectorSize::x2 : ScaleVectorSize::x1);
  if (!exists) fail(op, "has no scale vector {} of {} for {}", size, scale, format);
}

void verifyWmmaLoad(OpRef op) {
  const WmmaLoadOp load(op);
  verifyWmmaPointer(op);
  const Registers registers = wmmaRegisters(op, load.frag(), load.eltype());
  verifyWmmaLayout(op, load.eltype(), load.layout(), load.frag() == Fragment::a ? Layout::row : Layout::col);
  // An intrinsic gives one register as itself; MLIR does so only for f64.
  if (registers.count == 1 && (registers.type == types::f64 || op.resultType() == registers.type))
    verifyResult(op, registers.type);
  else
    verifyStructResult(op, registers.types());
}

void verifyWmmaStore(OpRef op) {
  const WmmaStoreOp store(op);
  verifyWmmaPointer(op);
  const Registers registers = wmmaRegisters(op, Fragment::c, store.eltype());
  const auto fits = [&](Value value) { return op.body().type(value) == registers.type; };
  if (store.args().size() != registers.count || !llvm::all_of(store.args(), fits))
    fail(op, "needs {} values of type {} to store", registers.count, registers.type);
}

void verifyWmmaMma(OpRef op) {
  const WmmaMmaOp mma(op);
  verifyFragments(op, fragmentsOf(op));
  verifyWmmaLayout(op, mma.eltypeA(), mma.layoutA(), Layout::row);
  verifyWmmaLayout(op, mma.eltypeA(), mma.layoutB(), Layout::col);
  if (op.is(WmmaMma) && mma.eltypeA() == MmaType::b1) fail(op, "cannot multiply bits");
}

void verifyWgmma(OpRef op) {
  const WgmmaOp mma(op);
  if (!canMultiply(mma.typeA(), mma.typeB(), mma.typeD()))
    fail(op, "cannot sum products of {} and {} in {}", mma.typeA(), mma.typeB(), mma.typeD());
  verifyWgmmaShape(mma);
  verifyWgmmaAccumulator(mma);
  const bool isInteger = mma.typeD() == WgmmaType::s32;
  if (isInteger && isOneOf(InputScale::neg, mma.scaleA(), mma.scaleB())) fail(op, "cannot negate integers");
  if (!isInteger && mma.hasSatfinite() && mma.satfinite() == IntegerOverflow::satfinite)
    fail(op, "saturates only a sum of s32");
  if (!isOneOf(mma.typeA(), WgmmaType::f16, WgmmaType::bf16) &&
      (mma.layoutA() != Layout::row || mma.layoutB() != Layout::col))
    fail(op, "transposes only f16 and bf16, so it needs A by rows and B by columns");
}

} // namespace skerry::nvvm
