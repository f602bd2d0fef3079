// spirv-webgpu-prepare: expands the ops that WGSL has no counterpart of.
#include "dialects/spirv/type_rules.h"
#include "passes/mlir/passes.h"
#include "passes/spirv/edit.h"
#include "passes/spirv/passes.h"

#include <array>

namespace skerry::spirv {
namespace {

/// Long multiplication, in digits of 16 bits: a product of two, with two more added, fits in 32.
class LongProduct {
public:
  LongProduct(Builder& builder, Type type)
      : builder(builder), type(type), mask(constantOfLanes(builder, type, {0xffff})),
        sixteen(constantOfLanes(builder, type, {16})) {}

  /// The low and the high word.
  std::array<Value, 2> of(Value a, Value b, bool isSigned) {
    const Digits left = digitsOf(a, isSigned), right = digitsOf(b, isSigned);
    Digits product;
    for (size_t i = 0; i < product.size(); ++i)
      for (size_t j = 0; i + j < product.size(); ++j) {
        if (!left[i] || !right[j]) continue;
        const Value sum = add(product[i + j], emit(IMul, left[i], right[j]));
        product[i + j] = low(sum);
        if (i + j + 1 < product.size()) product[i + j + 1] = add(product[i + j + 1], high(sum));
      }
    const Value lowWord = join(product[0], product[1]);
    return {lowWord, join(product[2], product[3])};
  }

private:
  /// From the lowest; none for a zero.
  using Digits = std::array<Value, 4>;

  Digits digitsOf(Value word, bool isSigned) {
    Digits digits{low(word), high(word)};
    if (isSigned) digits[2] = digits[3] = high(emit(ShiftRightArithmetic, word, sixteen));
    return digits;
  }

  Value emit(Opcode opcode, Value a, Value b) { return builder.emit(opcode, type, {a, b}); }
  Value add(Value digit, Value more) { return digit ? emit(IAdd, digit, more) : more; }
  Value low(Value word) { return emit(BitwiseAnd, word, mask); }
  Value high(Value word) { return emit(ShiftRightLogical, word, sixteen); }
  Value join(Value lower, Value upper) { return emit(BitwiseOr, lower, emit(ShiftLeftLogical, upper, sixteen)); }

  Builder& builder;
  Type type;
  Value mask, sixteen;
};

std::array<Value, 2> sumAndCarry(Builder& builder, Type type, Value a, Value b) {
  const Value one = constantOfLanes(builder, type, {1}), zero = constantOfLanes(builder, type, {0});
  const Value sum = builder.emit(IAdd, type, {a, b});
  const Value wraps = builder.emit(ULessThan, boolLike(builder.context(), type), {sum, a});
  return {sum, builder.emit(Select, type, {wraps, one, zero})};
}

bool expand(Builder& builder, OpRef op) {
  // WGSL lets an implementation assume that there are neither.
  if (op.is(IsNan) || op.is(IsInf))
    return !isCooperative(op.resultType()) && replaceWith(op, constantOfLanes(builder, op.resultType(), {0}));
  if (!op.is(IAddCarry) && !op.is(SMulExtended) && !op.is(UMulExtended)) return false;
  const Type type = op.operandType(0);
  if (bitWidth(scalarType(type)) != 32) return false;
  const Value a = op.operand(0), b = op.operand(1);
  const std::array<Value, 2> words =
      op.is(IAddCarry) ? sumAndCarry(builder, type, a, b) : LongProduct(builder, type).of(a, b, op.is(SMulExtended));
  return replaceWith(op, builder.emit(CompositeConstruct, op.resultType(), words));
}

} // namespace

void prepareForWebGpu(OpRef root) { mlir::canonicalize(root, {.spirvPattern = expand}); }

} // namespace skerry::spirv
