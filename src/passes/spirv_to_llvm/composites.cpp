// Vectors, matrices, arrays and structs as values. A matrix is an array of its columns.
#include "passes/spirv_to_llvm/converter.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace skerry::spirv::to_llvm {
namespace {

uint64_t countOf(Type type) { return ll::isAggregate(type) ? ll::memberCount(type) : laneCount(type); }

/// The indices of an op: those into aggregates, and then perhaps a lane.
struct Path {
  Path(OpRef op, Type type) {
    for (const Attr index : op.attr("indices").children()) {
      if (isVector(type)) {
        lane = static_cast<unsigned>(index.value());
        return;
      }
      if (index.value() >= ll::memberCount(type)) fail(op, "has the index {}, past the end of {}", index.value(), type);
      members.push_back(static_cast<int64_t>(index.value()));
      type = ll::memberType(type, index.value());
    }
  }

  Term follow(Term composite) const {
    if (members.empty()) return composite;
    return {composite.builder(), ll::extractValue(composite.builder(), composite.value, members)};
  }

  SmallVector<int64_t, 4> members;
  std::optional<unsigned> lane;
};

Term extract(const Instruction& i) {
  const Path path(i.op, i[0].type());
  return path.lane ? path.follow(i[0]).lane(*path.lane) : path.follow(i[0]);
}

Term insert(const Instruction& i) {
  const Path path(i.op, i[1].type());
  const Term changed = path.lane ? path.follow(i[1]).withLane(*path.lane, i[0]) : i[0];
  if (path.members.empty()) return changed;
  return {i.builder(), ll::insertValue(i.builder(), i[1].value, changed.value, path.members)};
}

Term construct(const Instruction& i) {
  if (i.op.resultType().is(TypeCooperativeMatrix)) return splat(i[0], i.result());
  Terms parts;
  for (const Term operand : i.operands())
    for (unsigned lane = 0; lane < (isVector(i.result()) ? laneCount(operand.type()) : 1); ++lane)
      parts.push_back(isVector(i.result()) ? member(operand, lane) : operand);
  if (parts.size() != countOf(i.result())) fail(i.op, "has {} members for {}", parts.size(), i.result());
  return makeComposite(i.builder(), i.result(), [&](unsigned n) { return parts[n]; });
}

Term shuffle(const Instruction& i) {
  const auto mask = llvm::map_to_vector<4>(VectorShuffleOp(i.op).components().children(),
                                           [](Attr index) { return static_cast<int32_t>(index.value()); });
  if (i[0].type() == i[1].type()) return shuffleLanes(i[0], i[1], mask);
  Term result = legal::poison(i.builder(), i.result());
  const auto firstLanes = static_cast<int32_t>(laneCount(i[0].type()));
  for (const auto [lane, chosen] : llvm::enumerate(mask)) {
    if (chosen < 0) continue;
    const Term position = i.body.word(static_cast<int64_t>(lane));
    result = result.apply(ll::InsertElement,
                          {chosen < firstLanes ? i[0].lane(chosen) : i[1].lane(chosen - firstLanes), position});
  }
  return result;
}

/// The types differ at most in whether their structs are packed.
Term copyLogically(Term value, Type to) {
  if (value.type() == to || !ll::isAggregate(to) || countOf(to) != countOf(value.type())) return value;
  return makeComposite(value.builder(), to,
                       [&](unsigned n) { return copyLogically(member(value, n), ll::memberType(to, n)); });
}

Real scaled(Term vector, Term factor) { return Real(vector) * splat(factor, vector.type()); }

Term matrixTimesVector(Term matrix, Term vector) {
  Real total = scaled(member(matrix, 0), vector.lane(0));
  for (unsigned column = 1; column < laneCount(vector.type()); ++column) {
    const Term one = member(matrix, column);
    total = total + scaled(one, vector.lane(column));
  }
  return total;
}

/// Makes each member of the result with `make(instruction, index)`.
template <auto make>
Term eachMember(const Instruction& i) {
  return makeComposite(i.builder(), i.result(), [&](unsigned n) -> Term { return make(i, n); });
}

/// Of the matrix that has only those of the columns and rows whose bits are set.
Real determinant(Term matrix, unsigned columns, unsigned rows) {
  const Term column = member(matrix, std::countr_zero(columns));
  if (std::has_single_bit(rows)) return column.lane(std::countr_zero(rows));
  std::optional<Real> total;
  bool subtracts = false;
  for (unsigned rest = rows; rest != 0; rest &= rest - 1, subtracts = !subtracts) {
    const Real minor = determinant(matrix, columns & (columns - 1), rows & ~(rest & -rest));
    const Real product = minor * column.lane(std::countr_zero(rest));
    total = !total ? product : subtracts ? *total - product : *total + product;
  }
  return total.value_or(column);
}

unsigned allColumns(const Instruction& i) {
  if (countOf(i[0].type()) > 4) fail(i.op, "needs a matrix of at most four columns");
  return (1U << countOf(i[0].type())) - 1;
}

Term inverse(const Instruction& i) {
  const unsigned all = allColumns(i);
  const Real whole = determinant(i[0], all, all), scale = whole.of(1) / whole;
  return makeComposite(i.builder(), i.result(), [&](unsigned column) {
    return makeComposite(i.builder(), elementType(i.result()), [&](unsigned row) -> Term {
      const Real minor = determinant(i[0], all & ~(1U << row), all & ~(1U << column));
      return ((row + column) % 2 == 0 ? minor : -minor) * scale;
    });
  });
}

Term transposedColumn(const Instruction& i, unsigned n) {
  return makeComposite(i.builder(), elementType(i.result()), [&](unsigned row) { return member(i[0], row).lane(n); });
}
Term productColumn(const Instruction& i, unsigned n) { return matrixTimesVector(i[0], member(i[1], n)); }
Term productLane(const Instruction& i, unsigned n) { return dot(i[0], member(i[1], n)); }
Term scaledColumn(const Instruction& i, unsigned n) { return scaled(member(i[0], n), i[1]); }
Term outerColumn(const Instruction& i, unsigned n) { return scaled(i[0], i[1].lane(n)); }
Term onlyOperand(const Instruction& i, unsigned) { return i[0]; }

Term scaleMatrix(const Instruction& i) {
  if (!isVector(i.result())) return eachMember<scaledColumn>(i);
  return i[0].apply(isFloat(i[1].type()) ? ll::FMul : ll::Mul, {splat(i[1], i.result())}); // A cooperative one.
}

Term dotProduct(const Instruction& i) {
  const Real first = i.real(0).to(i.result());
  return dot(first, i.real(1).to(i.result()));
}

constexpr Rule rules[] = {
    {CompositeExtract, extract},
    {CompositeInsert, insert},
    {CompositeConstruct, construct},
    {EXTCompositeConstructReplicate, eachMember<onlyOperand>},
    {CopyLogical, [](const Instruction& i) { return copyLogically(i[0], i.result()); }},
    {VectorExtractDynamic, same<ll::ExtractElement>},
    {VectorInsertDynamic, same<ll::InsertElement>},
    {VectorShuffle, shuffle},
    {Dot, dotProduct},
    {VectorTimesScalar, [](const Instruction& i) -> Term { return scaled(i[0], i[1]); }},
    {MatrixTimesScalar, scaleMatrix},
    {MatrixTimesVector, [](const Instruction& i) { return matrixTimesVector(i[0], i[1]); }},
    {VectorTimesMatrix, eachMember<productLane>},
    {MatrixTimesMatrix, eachMember<productColumn>},
    {OuterProduct, eachMember<outerColumn>},
    {Transpose, eachMember<transposedColumn>},
    {GLDeterminant, [](const Instruction& i) -> Term { return determinant(i[0], allColumns(i), allColumns(i)); }},
    {GLMatrixInverse, inverse},
};

} // namespace

ArrayRef<Rule> compositeRules() { return rules; }

Term member(Term composite, uint64_t index) {
  if (!ll::isAggregate(composite.type()))
    return isVector(composite.type()) ? composite.lane(static_cast<unsigned>(index)) : composite;
  return {composite.builder(), ll::extractValue(composite.builder(), composite.value, {static_cast<int64_t>(index)})};
}

void checkBuildable(const Builder& builder, Type type) {
  constexpr uint64_t mostOps = 1 << 23;
  if (countOf(type) > mostOps / 8 || builder.body.nodeCount() > mostOps)
    fail(builder.location, "a value of {} is too large to handle member by member", type);
}

Term makeComposite(Builder& builder, Type type, function_ref<Term(unsigned)> makeMember) {
  if (!ll::isAggregate(type)) return isVector(type) ? legal::makeVector(builder, type, makeMember) : makeMember(0);
  checkBuildable(builder, type);
  Term result = legal::poison(builder, type);
  for (unsigned n = 0; n < countOf(type); ++n)
    result.value = ll::insertValue(builder, result.value, makeMember(n).value, {n});
  return result;
}

Term splat(Term scalar, Type like) {
  const Type type = withElementType(scalar.builder().context(), like, scalar.type());
  return makeComposite(scalar.builder(), type, [&](unsigned) { return scalar; });
}

Term shuffleLanes(Term first, Term second, ArrayRef<int32_t> mask) {
  Builder& builder = first.builder();
  const Type type = vectorType(builder.context(), {static_cast<int64_t>(mask.size())}, elementType(first.type()));
  const OpAttrs attrs = {denseArrayAttr(builder.context(), mask)};
  return {builder, builder.add(ll::ShuffleVector, type, {first.value, second.value}, attrs).result()};
}

Term combineLanes(Term value, Opcode combine) {
  Term total = member(value, 0);
  for (unsigned lane = 1; lane < laneCount(value.type()); ++lane) total = total.apply(combine, {value.lane(lane)});
  return total;
}

Real dot(Term a, Term b) { return combineLanes(Real(a) * b, ll::FAdd); }

} // namespace skerry::spirv::to_llvm
