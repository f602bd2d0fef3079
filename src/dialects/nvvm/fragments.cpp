// The shapes that PTX has for each element type, and the registers that follow from them.
#include "dialects/nvvm/fragments.h"

#include "dialects/llvm/types.h"
#include "dialects/nvvm/form.h"
#include "dialects/nvvm/verify.h"

namespace skerry::nvvm {
namespace {

using enum MmaType;

constexpr int64_t warpSize = 32;

struct Shape {
  int64_t m, n, k;

  bool is(int64_t rows, int64_t columns) const { return m == rows && n == columns; }
};

bool isSmallFloat(MmaType element) { return element >= e4m3; }

/// What an element takes in a register. Formats of 6 and 4 bits are padded, unless the op's kind packs them.
int64_t storedBits(MmaType element) {
  if (isOneOf(element, f32, tf32, s32)) return 32;
  if (isOneOf(element, f16, bf16)) return 16;
  if (isOneOf(element, s4, u4)) return 4;
  return element == f64 ? 64 : element == b1 ? 1 : 8;
}

Type registerType(Context& context, MmaType element) {
  if (element == f16) return vectorType(context, {2}, types::f16);
  return element == f64 ? types::f64 : element == f32 ? types::f32 : types::i32;
}

Registers spread(OpRef op, int64_t elements, MmaType element) {
  const int64_t bits = storedBits(element);
  const auto count = static_cast<unsigned>(elements * bits / (warpSize * std::max<int64_t>(bits, 32)));
  return {count, registerType(op.context(), element)};
}

/// Whether products of `element` can be summed in `sum`.
bool accumulates(MmaType element, MmaType sum) {
  if (element == f16 || isSmallFloat(element)) return isOneOf(sum, f16, f32);
  if (isOneOf(element, bf16, tf32)) return sum == f32;
  return element == f64 ? sum == f64 : sum == s32 && isOneOf(element, s8, u8, s4, u4, b1);
}

bool canMultiply(MmaType a, MmaType b) {
  return a == b || (isSmallFloat(a) && isSmallFloat(b)) || (isOneOf(a, s8, u8) && isOneOf(b, s8, u8)) ||
         (isOneOf(a, s4, u4) && isOneOf(b, s4, u4));
}

// mma

/// Apart from f64 and the first f16 shape, a row of A has 128 or 256 bits, or twice that before it is made sparse.
bool hasMmaShape(Shape shape, MmaType element, bool isSparse) {
  const int64_t rowBits = shape.k * storedBits(element);
  if (isSparse) {
    return shape.is(16, 8) && !isOneOf(element, b1, f64) &&
           (rowBits == 512 || (rowBits == 256 && !isSmallFloat(element)));
  }
  if (shape.is(8, 8)) return isOneOf(element, f16, f64) ? shape.k == 4 : rowBits == 128 && accumulates(element, s32);
  if (element == f64) return shape.is(16, 8) && isOneOf(shape.k, 4, 8, 16);
  return shape.is(16, 8) && isOneOf(rowBits, 128, 256);
}

/// The element type of an accumulator with these registers, if `element` can have it; else one that it can have.
MmaType sumType(MmaType element, ArrayRef<Type> registers) {
  if (!registers.empty() && impliedElement(registers.back()) == f16 && accumulates(element, f16)) return f16;
  return accumulates(element, f32) ? f32 : element == f64 ? f64 : s32;
}

Fragments mmaFragments(OpRef op) {
  // A view of one row reads the attributes that all share.
  const MmaSyncOp mma(op);
  if (!mma.hasMultiplicandAPtxType() || !mma.hasMultiplicandBPtxType())
    fail(op, "needs the attributes 'multiplicandAPtxType' and 'multiplicandBPtxType'");
  const MmaShapeAttr sizes(mma.shape());
  const Shape shape{sizes.m(), sizes.n(), sizes.k()};
  const MmaType a = mma.multiplicandAPtxType(), b = mma.multiplicandBPtxType();
  const bool isSparse = isOneOf(op.opcode(), MmaSpSync, MmaSpBlockScale);
  const bool isScaled = isOneOf(op.opcode(), MmaBlockScale, MmaSpBlockScale);
  const bool isPacked = isScaled && !isCaseOf(op.attr("kind"), ScaledFormat::mxf8f6f4);
  const MmaType stored = isPacked ? u4 : a;
  if (!canMultiply(a, b) || isOneOf(a, f32, s32) || (isScaled && !isSmallFloat(a)))
    fail(op, "cannot multiply {} by {}", a, b);
  if (!hasMmaShape(shape, stored, isSparse)) fail(op, "has no shape m{}n{}k{} for {}", shape.m, shape.n, shape.k, a);

  SmallVector<Type, 1> lastOfC;
  if (!mma.operandC().empty()) lastOfC.push_back(op.body().type(mma.operandC().back()));
  const MmaType c = isScaled ? f32 : sumType(a, lastOfC);
  // In the first f16 shape a warp does four products at once, and may widen the sum.
  const int64_t products = a == f16 && shape.is(8, 8) ? 4 : 1;
  const MmaType d = products == 4 && c == f16 ? sumType(a, ll::structFields(op.resultType())) : c;
  return {spread(op, products * shape.m * shape.k / (isSparse ? 2 : 1), stored),
          spread(op, products * shape.k * shape.n, stored), spread(op, products * shape.m * shape.n, c),
          spread(op, products * shape.m * shape.n, d)};
}

// wmma

/// The multiplicands that a shape is for.
ArrayRef<MmaType> wmmaElements(Shape shape) {
  static constexpr MmaType common[] = {f16, bf16, s8, u8}, nibbles[] = {s4, u4};
  static constexpr MmaType tensorFloat = tf32, wide = f64, bit = b1;
  if (shape.k == 16 && (shape.is(16, 16) || shape.is(32, 8) || shape.is(8, 32))) return common;
  if (shape.k == 8 && shape.is(16, 16)) return tensorFloat;
  if (!shape.is(8, 8)) return {};
  if (shape.k == 32) return nibbles;
  return shape.k == 4 ? ArrayRef(wide) : shape.k == 128 ? ArrayRef(bit) : ArrayRef<MmaType>();
}

Fragments wmmaFragments(OpRef op) {
  const WmmaMmaOp mma(op);
  const MmaType element = mma.eltypeA(), d = mma.eltypeB();
  const MmaType c = op.is(WmmaGeneral) && WmmaGeneralOp(op).hasEltypeC() ? WmmaGeneralOp(op).eltypeC() : d;
  if (!accumulates(element, d) || !accumulates(element, c)) fail(op, "cannot sum products of {} in {}", element, d);
  return {wmmaRegisters(op, Fragment::a, element), wmmaRegisters(op, Fragment::b, element),
          wmmaRegisters(op, Fragment::c, c), wmmaRegisters(op, Fragment::c, d)};
}

/// The operands that are the fragments A, B and C. A wmma.mma has them in one group, whose size has been checked.
std::array<ArrayRef<Value>, 3> fragmentOperands(OpRef op, const Fragments& fragments) {
  if (isMma(op.opcode())) return {op.operandGroup(0), op.operandGroup(1), op.operandGroup(2)};
  const ArrayRef<Value> all = op.operands();
  return {all.take_front(fragments.a.count), all.slice(fragments.a.count, fragments.b.count),
          all.take_back(fragments.c.count)};
}

} // namespace

std::optional<MmaType> impliedElement(Type registerType) {
  if (registerType == types::f64) return f64;
  if (scalarType(registerType) == types::f16 && laneCount(registerType) <= 2) return f16;
  return std::nullopt;
}

Fragments fragmentsOf(OpRef op) { return isMma(op.opcode()) ? mmaFragments(op) : wmmaFragments(op); }

Registers wmmaRegisters(OpRef op, Fragment fragment, MmaType element) {
  const WmmaMmaOp wmma(op); // Every wmma row starts with m, n and k.
  const Shape shape{wmma.m(), wmma.n(), wmma.k()};
  const auto fits = [&](MmaType each) {
    return fragment == Fragment::c ? accumulates(each, element) : each == element;
  };
  if (llvm::none_of(wmmaElements(shape), fits))
    fail(op, "has no fragment {} of {} in the shape m{}n{}k{}", fragment, element, shape.m, shape.n, shape.k);
  if (fragment == Fragment::c) return spread(op, shape.m * shape.n, element);
  if (element == f16) return {8, registerType(op.context(), f16)}; // Whatever the shape: elements are repeated.
  return spread(op, (fragment == Fragment::a ? shape.m : shape.n) * shape.k, element);
}

void verifyFragments(OpRef op, const Fragments& fragments) {
  const Registers expected[] = {fragments.a, fragments.b, fragments.c};
  if (const size_t total = fragments.a.count + fragments.b.count + fragments.c.count;
      !isMma(op.opcode()) && op.operands().size() != total)
    fail(op, "needs {} operands, but has {}", total, op.operands().size());
  const std::array groups = fragmentOperands(op, fragments);
  for (size_t i = 0; i < groups.size(); ++i) {
    const auto fits = [&](Value value) { return op.body().type(value) == expected[i].type; };
    if (groups[i].size() != expected[i].count || !llvm::all_of(groups[i], fits))
      fail(op, "needs {} values of type {} as the matrix {}", expected[i].count, expected[i].type, "ABC"[i]);
  }
  verifyStructResult(op, fragments.d.types());
}

/// ` {d}, {a}, {b}, {c}`. The verifier lets some ops pass with other registers than PTX has, as MLIR does.
void expandFragments(OpRef op, FormSink& sink) {
  const Fragments fragments = fragmentsOf(op);
  verifyFragments(op, fragments);
  sink.text(" {");
  expandRegisters(op.body(), op.result(), Use::InRegister, sink);
  for (const ArrayRef<Value> group : fragmentOperands(op, fragments)) {
    sink.text("}, {");
    expandRegisters(op.body(), group, Use::InRegister, sink);
  }
  sink.text("}");
}

} // namespace skerry::nvvm
