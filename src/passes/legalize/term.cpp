#include "passes/legalize/term.h"

#include "dialects/llvm/intrinsics.ops.h"
#include "passes/legalize/steps.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SmallVectorExtras.h>

namespace skerry::legal {
namespace {

SmallVector<Value, 4> valuesOf(ArrayRef<Term> terms) {
  return llvm::map_to_vector<4>(terms, [](Term term) { return term.value; });
}

/// A new block of the builder's region, and its arguments, which have the types of `like`.
std::pair<Block, Terms> addBlock(Builder& builder, ArrayRef<Term> like = {}) {
  const Block block = builder.body.addBlock(builder.body.data(builder.block).region);
  Terms arguments;
  for (const Term term : like)
    arguments.emplace_back(builder, builder.body.addArgument(block, term.type(), builder.location));
  return {block, arguments};
}

Term countZeros(Opcode opcode, Term x) {
  AttrDraft attrs(x.builder().context(), opcode);
  attrs.setNumber(ll::IntrCtlzOp::Field::isZeroPoison, 0);
  return {x.builder(), x.builder().add(opcode, x.type(), {x.value}, attrs.finish()).result()};
}

} // namespace

bool Term::isZero() const {
  const std::optional<APInt> bits = ll::constantBits(target->body, value);
  return bits && bits->isZero();
}

Term Term::floatConstant(double number) const {
  APFloat converted(number);
  bool isInexact = false;
  converted.convert(floatSemantics(scalarType(type())), APFloat::rmNearestTiesToEven, &isInexact);
  return constant(converted.bitcastToAPInt());
}

Term Term::apply(Opcode opcode, ArrayRef<Term> others) const {
  SmallVector<Value, 4> operands{value};
  llvm::append_range(operands, valuesOf(others));
  return {*target, target->emit(opcode, type(), operands)};
}

Term Term::cast(Opcode opcode, Type to) const {
  return to == type() ? *this : Term(*target, target->emit(opcode, to, {value}));
}

Term Term::resize(unsigned bits, bool isSigned) const {
  if (bits == width()) return *this;
  if (const std::optional<APInt> known = ll::constantBits(target->body, value)) {
    const Type to = integerType(target->context(), bits);
    return {*target, ll::constantFromBits(*target, to, isSigned ? known->sextOrTrunc(bits) : known->zextOrTrunc(bits))};
  }
  const Type to = withElementType(target->context(), type(), integerType(target->context(), bits));
  return cast(bits < width() ? ll::Trunc : isSigned ? ll::SExt : ll::ZExt, to);
}

Term Term::asBits(unsigned bits) const {
  return cast(ll::isPointer(type()) ? ll::PtrToInt : ll::Bitcast, integerType(target->context(), bits));
}

Term Term::fromBits(Type to) const { return cast(ll::isPointer(to) ? ll::IntToPtr : ll::Bitcast, to); }

Term Term::binary(Opcode opcode, Other other) const {
  const bool isAbsorbing = opcode == ll::And || opcode == ll::Mul;
  if (other.value ? Term(*target, other.value).isZero() : other.number == 0)
    return isAbsorbing ? Term(*target, valueOf(other)) : *this;
  if (opcode != ll::Sub && isZero())
    return opcode == ll::Add || opcode == ll::Or || opcode == ll::Xor ? Term(*target, valueOf(other)) : *this;
  return {*target, target->emit(opcode, type(), {value, valueOf(other)})};
}

Term Term::compare(ll::ICmpPredicate predicate, Other other) const {
  return {*target, ll::compare(*target, predicate, value, valueOf(other))};
}

Term Term::compare(ll::FCmpPredicate predicate, Term other) const {
  return {*target, ll::compare(*target, predicate, value, other.value)};
}

Term Term::select(Term ifTrue, Term ifFalse) const {
  if (ifTrue.value == ifFalse.value) return ifTrue;
  return {*target, target->emit(ll::Select, ifTrue.type(), {value, ifTrue.value, ifFalse.value})};
}

Term Term::lane(unsigned index) const {
  return {*target, target->emit(ll::ExtractElement, elementType(type()), {value, integer(*target, 32, index).value})};
}

Term Term::withLane(unsigned index, Term element) const {
  return apply(ll::InsertElement, {element, integer(*target, 32, index)});
}

Term Term::offset(Other bytes) const {
  return {*target, bytes.value ? ll::offsetPointer(*target, value, bytes.value)
                               : ll::offsetPointer(*target, value, bytes.number)};
}

Term integer(Builder& builder, unsigned width, int64_t number) {
  return {builder, ll::integerConstant(builder, integerType(builder.context(), width), number)};
}

Term poison(Builder& builder, Type type) { return {builder, builder.emit(ll::Poison, type)}; }

Term makeVector(Builder& builder, Type type, function_ref<Term(unsigned)> makeLane) {
  checkSize(builder.location, type);
  Term vector = poison(builder, type);
  for (unsigned i = 0; i < laneCount(type); ++i) vector = vector.withLane(i, makeLane(i));
  return vector;
}

Term makeVector(Type type, ArrayRef<Term> lanes) {
  return makeVector(lanes[0].builder(), type, [&](unsigned i) { return lanes[i]; });
}

Term makeStruct(Type type, ArrayRef<Term> fields) {
  Term result = poison(fields[0].builder(), type);
  for (const auto [i, field] : llvm::enumerate(fields))
    result.value = ll::insertValue(result.builder(), result.value, field.value, {static_cast<int64_t>(i)});
  return result;
}

Terms lanesOf(Term value) {
  if (!isVector(value.type())) return {value};
  return llvm::map_to_vector<4>(llvm::seq(laneCount(value.type())), [&](unsigned i) { return value.lane(i); });
}

Term countLeadingZeros(Term x) { return countZeros(ll::IntrCtlz, x); }
Term countTrailingZeros(Term x) { return countZeros(ll::IntrCttz, x); }

Term gatherBits(ArrayRef<Term> pieces, uint64_t first, unsigned width) {
  const unsigned pieceBits = pieces[0].width();
  std::optional<Term> result;
  for (uint64_t i = first / pieceBits; i < pieces.size() && i * pieceBits < first + width; ++i) {
    const auto distance = static_cast<int64_t>(i * pieceBits - first);
    const Term placed = distance < 0 ? (pieces[i] >> -distance).resize(width) : pieces[i].resize(width) << distance;
    result = result ? *result | placed : placed;
  }
  return result ? *result : integer(pieces[0].builder(), width, 0);
}

Terms repeat(Builder& builder, Unrolling unrolling, ArrayRef<Term> initial,
             function_ref<Term(MutableArrayRef<Term>)> body) {
  auto [header, state] = addBlock(builder, initial);
  ll::branch(builder, header, valuesOf(initial));
  builder.block = header;
  const Term again = body(state);
  const Block exit = addBlock(builder).first;
  const OpRef latch = ll::conditionalBranch(builder, again.value, header, valuesOf(state), exit, {});
  if (unrolling == Unrolling::Pointless) ll::forbidUnrolling(latch);
  builder.block = exit;
  return state;
}

Terms when(Term condition, ArrayRef<Term> initial, function_ref<void(MutableArrayRef<Term>)> body) {
  Builder& builder = condition.builder();
  const Block taken = addBlock(builder).first;
  const auto [merge, merged] = addBlock(builder, initial);
  ll::conditionalBranch(builder, condition.value, taken, {}, merge, valuesOf(initial));
  builder.block = taken;
  Terms state(initial);
  body(state);
  ll::branch(builder, merge, valuesOf(state));
  builder.block = merge;
  return merged;
}

} // namespace skerry::legal
