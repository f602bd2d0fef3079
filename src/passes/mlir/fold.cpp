#include "passes/mlir/fold.h"

#include "dialects/builtin/ops.ops.h"
#include "dialects/llvm/arithmetic.h"
#include "dialects/llvm/build.h"
#include "passes/mlir/op_facts.h"
#include "passes/spirv/fold.h"

namespace skerry::mlir {
namespace {

ArrayRef<int64_t> positionOf(OpRef extraction) { return ll::ExtractValueOp(extraction).position().bytesAs<int64_t>(); }

/// The extraction's container; or that one's own, if it inserts elsewhere.
Value pastOtherMember(OpRef extraction) {
  const auto insertion = extraction.body().definition(extraction.operand(0)).as<ll::InsertValueOp>();
  if (!insertion) return extraction.operand(0);
  const ArrayRef<int64_t> read = positionOf(extraction), written = insertion.position().bytesAs<int64_t>();
  const size_t shared = std::min(read.size(), written.size());
  return read.take_front(shared) == written.take_front(shared) ? extraction.operand(0) : insertion.container();
}

/// The scalar number `index` of a splat or of a list of dense or sparse elements, where a complex number counts as two.
Attr scalarAt(Context& context, Attr elements, uint64_t index, Type type) {
  const Type shaped = typeOf(elements), element = elementType(shaped);
  const bool isComplex = element.is(kind::ComplexType);
  if ((isComplex ? elementType(element) : element) != type) return {};
  if (index / (isComplex ? 2 : 1) >= static_cast<uint64_t>(elementCount(shaped))) return {};
  if (shape(shaped).size() != 1 && !(elements.is(kind::DenseElements) && isSplat(elements))) return {};
  if (elements.is(kind::DenseElements)) {
    if (isSplat(elements)) index &= isComplex ? 1 : 0;
    const size_t size = elementBytes(type);
    APInt bits(size * 8, 0);
    llvm::LoadIntFromMemory(bits, elements.bytesAs<uint8_t>().data() + index * size, size);
    return scalarAttr(context, type, bits.trunc(bitWidth(type)));
  }
  if (isComplex || !elements.child(2).is(kind::DenseElements)) return {};
  for (int64_t entry = 0; entry < elementCount(typeOf(elements.child(2))); ++entry)
    if (elementBits(elements.child(1), entry) == index) return scalarAt(context, elements.child(2), entry, type);
  return scalarAttr(context, type, APInt::getZero(bitWidth(type)));
}

Constant evaluateComparison(ll::ICmpOp op) {
  if (!ll::isEquality(op.predicate())) return {};
  Body& body = op.body();
  const auto isSlotAndNull = [&](Value slot, Value null) {
    // In other address spaces a slot may be at 0.
    return body.node(slot).opcode == ll::Alloca && body.node(null).opcode == ll::Zero &&
           ll::addressSpace(body.type(slot)) == 0;
  };
  if (op.lhs() != op.rhs() && !isSlotAndNull(op.lhs(), op.rhs()) && !isSlotAndNull(op.rhs(), op.lhs())) return {};
  const Attr truth = boolAttr(op.context(), (op.lhs() == op.rhs()) == (op.predicate() == ll::ICmpPredicate::eq));
  return {ll::Constant, isVector(op.resultType()) ? denseElementsAttr(op.context(), op.resultType(), {truth}) : truth};
}

Constant evaluateArithmetic(OpRef op, function_ref<Constant(Value)> operandAt) {
  SmallVector<APInt, 2> operands;
  for (const Value operand : op.operands()) {
    const std::optional<APInt> bits = integerOf(operandAt(operand), op.body().type(operand));
    if (!bits || bits->getBitWidth() == 0) return {};
    operands.push_back(*bits);
  }
  const std::optional<ll::WideOutcome> outcome = ll::evaluateWide(op, operands);
  if (!outcome || outcome->poison) return {};
  return {ll::Constant, integerAttr(op.context(), op.resultType(), outcome->bits)};
}

} // namespace

std::optional<APInt> integerOf(Constant constant, Type type) {
  if (!isInteger(type)) return std::nullopt;
  if (constant.opcode == ll::Zero) return APInt::getZero(bitWidth(type));
  if (!constant.value.is(kind::Integer)) return std::nullopt;
  return ll::integerAtWidth(constant.value, bitWidth(type));
}

Constant memberOf(Context& context, Constant container, Type type, ArrayRef<int64_t> position) {
  if (container.opcode == ll::Zero || container.opcode == ll::Undef || container.opcode == ll::Poison) return container;
  Attr value = container.value;
  uint64_t flat = 0;
  for (const int64_t index : position) {
    if (value.is(kind::Array) && static_cast<size_t>(index) < value.children().size())
      value = value.child(index);
    else if (value.is(kind::DenseElements) || value.is(kind::SparseElements))
      flat = flat * ll::memberCount(type) + index;
    else
      return {};
    type = ll::memberType(type, index);
  }
  if (!isInteger(type) && !isFloat(type)) return {};
  if (value.is(kind::DenseElements) || value.is(kind::SparseElements)) value = scalarAt(context, value, flat, type);
  const bool isScalar = value.is(kind::Integer) || value.is(kind::Float);
  return isScalar && typeOf(value) == type ? Constant{ll::Constant, value} : Constant();
}

Constant evaluate(OpRef op, function_ref<Constant(Value)> operandAt) {
  if (op.is(ll::ICmp)) return evaluateComparison(ll::ICmpOp(op));
  if (op.is(ll::ExtractValue))
    return memberOf(op.context(), operandAt(op.operand(0)), op.operandType(0), positionOf(op));
  return op.is(ll::ZExt) || op.is(ll::Shl) || op.is(ll::Or) ? evaluateArithmetic(op, operandAt) : Constant();
}

Value identityOf(OpRef op) {
  if (op.operands().empty() || op.operandType(0) != op.resultType()) return {};
  if (op.is(ll::Bitcast) || op.is(ll::AddrSpaceCast) || op.is(ll::ExtractValue)) return op.operand(0);
  if (const auto gep = op.as<ll::GepOp>())
    return gep.rawConstantIndices().bytesAs<int32_t>() == ArrayRef<int32_t>(0) ? gep.base() : Value();
  if (const auto shuffle = op.as<ll::ShuffleVectorOp>(); shuffle && !isScalable(op.resultType()))
    if (shuffle.mask().bytesAs<int32_t>() == ArrayRef<int32_t>(0)) return op.operand(0);
  return {};
}

Folded foldedResult(OpRef op, function_ref<Constant(Value)> operandAt) {
  if (isSpirv(op)) return spirv::fold(op, operandAt);
  const Value same = identityOf(op);
  return same ? Folded{same} : Folded{.constant = evaluate(op, operandAt)};
}

std::optional<ArrayRef<Value>> undoneByCast(OpRef cast, unsigned longestChain) {
  Body& body = cast.body();
  const auto results = llvm::seq(cast.resultCount());
  for (OpRef step = cast; longestChain-- > 0 && !step.operands().empty();) {
    body.resolveOperands(step.id());
    const ArrayRef<Value> inputs = step.operands();
    const auto fits = [&](unsigned i) { return body.type(inputs[i]) == cast.resultType(i); };
    const auto isOwn = [&](Value input) { return body.definition(input) == cast; };
    if (inputs.size() == cast.resultCount() && llvm::all_of(results, fits) && llvm::none_of(inputs, isOwn))
      return inputs;
    step = body.definition(inputs[0]);
    if (!step.is(builtin::UnrealizedConversionCast) || step.resultCount() != inputs.size()) break;
    if (!llvm::all_of(llvm::seq(step.resultCount()), [&](unsigned i) { return step.result(i) == inputs[i]; })) break;
  }
  return std::nullopt;
}

bool Folder::shortenExtraction(OpRef op) {
  SmallVector<int64_t, 4> position;
  Value container;
  if (const auto outer = body.definition(op.operand(0)).as<ll::ExtractValueOp>()) {
    if (outer == op) return false;
    position.assign(positionOf(outer));
    llvm::append_range(position, positionOf(op));
    container = outer.container();
  } else {
    AggregateMembers::Place place = members.trace({op.operand(0), positionOf(op)});
    // MLIR looks into a value that was inserted whole only to find the very member.
    const bool isInside = !place.position.empty() && place.position.size() != positionOf(op).size();
    if (isInside && !constantOf(body, body.resolve(place.holder))) place = {pastOtherMember(op), positionOf(op)};
    position.assign(place.position);
    container = place.holder;
  }
  if (container == op.operand(0)) return false;
  op.operands()[0] = body.resolve(container);
  op.setAttr(ll::ExtractValueOp::Field::position, denseArrayAttr(op.context(), position));
  return true;
}

bool Folder::absorbConstantIndices(OpRef op) {
  const auto fitting = [&](Value index) -> std::optional<int32_t> {
    const std::optional<APInt> bits = integerOf(body, index);
    if (!bits || bits->getBitWidth() == 0 || !bits->isSignedIntN(29)) return std::nullopt;
    return bits->getSExtValue();
  };
  ArrayRef<Value> dynamic = op.operands().drop_front();
  if (llvm::none_of(dynamic, [&](Value index) { return fitting(index).has_value(); })) return false;
  SmallVector<int32_t, 4> indices(ll::GepOp(op).rawConstantIndices().bytesAs<int32_t>());
  SmallVector<Value, 4> operands{op.operand(0)};
  for (int32_t& index : indices) {
    if (index != ll::dynamicIndex) continue;
    const Value value = dynamic.consume_front();
    index = fitting(value).value_or(ll::dynamicIndex);
    if (index == ll::dynamicIndex) operands.push_back(value);
  }
  body.setOperands(op.id(), operands);
  op.setAttr(ll::GepOp::Field::rawConstantIndices, denseArrayAttr(op.context(), indices));
  return true;
}

bool Folder::simplifyInPlace(OpRef op) {
  if (op.is(ll::ExtractValue)) return shortenExtraction(op);
  if (op.is(ll::Gep)) return absorbConstantIndices(op);
  const MutableArrayRef<Value> operands = op.operands();
  if (commutes(op) && constantOf(body, operands[0]) && !constantOf(body, operands[1])) {
    std::swap(operands[0], operands[1]);
    return true;
  }
  if (!op.is(ll::Bitcast) && !op.is(ll::AddrSpaceCast)) return isSpirv(op) && spirv::skipInnerCast(op);
  const OpRef previous = body.definition(operands[0]);
  if (!previous.is(op.opcode()) || previous.operand(0) == operands[0]) return false;
  operands[0] = body.resolve(previous.operand(0));
  return true;
}

Value Folder::foldToValue(Builder& builder, OpRef op) {
  // Unreachable code and graph regions may hold cycles.
  constexpr unsigned mostSteps = 32;
  for (unsigned step = 0; step < mostSteps; ++step) {
    const auto [same, constant] = foldedResult(op, [&](Value operand) { return constantOf(body, operand); });
    if (same) return same == op.result() ? Value() : same;
    if (constant) {
      builder.location = op.location();
      return materialize(builder, constant, op.resultType());
    }
    if (!simplifyInPlace(op)) break;
    changed = true;
  }
  return {};
}

bool Folder::fold(Builder& builder, OpRef op) {
  if (op.is(builtin::UnrealizedConversionCast)) {
    const std::optional<ArrayRef<Value>> originals = undoneByCast(op, 2);
    if (!originals) return false;
    for (const auto [index, original] : llvm::enumerate(*originals)) body.replace(op.result(index), original);
  } else {
    const Value replacement = foldToValue(builder, op);
    if (!replacement) return false;
    body.replace(op.result(), replacement);
  }
  body.erase(op.id());
  return changed = true;
}

Value Folder::emit(Builder& builder, Opcode opcode, Type type, ArrayRef<Value> operands) {
  const OpRef op = body[body.create(opcode, type, operands, builder.location, defaultAttrs(body.context(), opcode))];
  const Value folded = hasFolder(op) ? foldToValue(builder, op) : Value();
  return folded ? folded : builder.keep(op.id()).result();
}

} // namespace skerry::mlir
