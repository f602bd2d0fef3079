// Cooperative matrices. Every invocation holds all of one, as a vector of its rows, so the lanewise ops need nothing
// more. That is right on any target, and uses no matrix instruction.
#include "passes/spirv_to_llvm/converter.h"

namespace skerry::spirv::to_llvm {
namespace {

/// Where each element of a matrix lies in memory.
class Elements {
public:
  Elements(const Instruction& i, Type matrix, size_t strideOperand)
      : place(i.body.placeOf(i.op.operand(0))), shape(i.body.types.shapeOf(matrix)) {
    Types& types = i.body.types;
    const auto layout = static_cast<CooperativeMatrixLayout>(i.number("matrix_layout").value_or(0));
    if (layout > CooperativeMatrixLayout::ColumnMajor || !pointeeOf(i.op.operandType(0)))
      fail(i.op, "needs a typed pointer, and a layout by rows or by columns");
    isByRows = layout == CooperativeMatrixLayout::RowMajor;
    const Term stride = i[strideOperand].resize(64) * static_cast<int64_t>(types.sizeOf(place.stored));
    for (unsigned n = 0; n < (isByRows ? shape.rows : shape.columns); ++n)
      lines.push_back(place.address.offset(stride * n));
    place.stored = {elementType(matrix)};
    place.alignment = types.sizeOf(place.stored);
    place.isVolatile |= isVolatileAccess(i.number("memory_operand").value_or(0));
  }

  Place operator[](unsigned lane) const {
    const unsigned row = lane / shape.columns, column = lane % shape.columns;
    Place element = place;
    element.address =
        lines[isByRows ? row : column].offset(static_cast<int64_t>((isByRows ? column : row) * place.alignment));
    return element;
  }

private:
  Place place;
  MatrixShape shape;
  bool isByRows = true;
  /// The address of each row, or of each column.
  SmallVector<Term, 16> lines;
};

Term loadMatrix(const Instruction& i) {
  const Elements elements(i, i.op.resultType(), 1);
  return legal::makeVector(i.builder(), i.result(), [&](unsigned lane) { return i.body.load(elements[lane]); });
}

/// One invocation stores it, once all have loaded what was there.
Term storeMatrix(const Instruction& i) {
  i.body.subGroupBarrier();
  legal::when(i.body.lane().equals(0), {}, [&](MutableArrayRef<Term>) {
    const Elements elements(i, i.op.operandType(1), 2);
    for (unsigned lane = 0; lane < laneCount(i[1].type()); ++lane) i.body.store(elements[lane], i[1].lane(lane));
  });
  i.body.subGroupBarrier();
  return {};
}

Term multiplyAndAdd(const Instruction& i) {
  using enum CooperativeMatrixOperands;
  const auto has = [&](CooperativeMatrixOperands flag) {
    return (i.number("matrix_operands").value_or(0) & static_cast<uint64_t>(flag)) != 0;
  };
  const Type element = scalarType(i.result());
  const auto widened = [&](size_t operand, CooperativeMatrixOperands isSigned) -> Term {
    if (isFloat(element) != isFloat(scalarType(i[operand].type()))) fail(i.op, "mixes integers and floats");
    return isFloat(element) ? i.real(operand).to(element) : i[operand].resize(i.width(), has(isSigned));
  };
  const Term a = widened(0, ASigned), b = widened(1, BSigned), c = widened(2, CSigned);
  const unsigned depth = i.body.types.shapeOf(i.op.operandType(0)).columns,
                 columns = i.body.types.shapeOf(i.op.resultType()).columns;
  const Opcode add = isFloat(element) ? ll::FAdd : ll::Add;
  Term total;
  for (unsigned k = 0; k < depth; ++k) {
    SmallVector<int32_t, 0> fromA, fromB;
    for (unsigned lane = 0; lane < laneCount(i.result()); ++lane) {
      fromA.push_back(static_cast<int32_t>(lane / columns * depth + k));
      fromB.push_back(static_cast<int32_t>(k * columns + lane % columns));
    }
    const Term left = shuffleLanes(a, a, fromA);
    const Term product = left.apply(isFloat(element) ? ll::FMul : ll::Mul, {shuffleLanes(b, b, fromB)});
    total = k == 0 ? product : total.apply(add, {product});
  }
  return total.apply(isFloat(element) || !has(AccSat) ? add
                     : has(ResultSigned)              ? ll::IntrSaddSat
                                                      : ll::IntrUaddSat,
                     {c});
}

Term length(const Instruction& i) {
  return i.body.word(
      static_cast<int64_t>(i.body.types.countOf(KHRCooperativeMatrixLengthOp(i.op).cooperativeMatrixType())));
}

constexpr Rule rules[] = {
    {KHRCooperativeMatrixLoad, loadMatrix},
    {KHRCooperativeMatrixStore, storeMatrix},
    {KHRCooperativeMatrixMulAdd, multiplyAndAdd},
    {KHRCooperativeMatrixLength, length},
};

} // namespace

ArrayRef<Rule> cooperativeMatrixRules() { return rules; }

} // namespace skerry::spirv::to_llvm
