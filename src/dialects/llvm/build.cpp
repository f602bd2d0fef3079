#include "dialects/llvm/build.h"

#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/instructions.hooks.h"

namespace skerry::ll {
namespace {

OpAttrs withAttr(Builder& builder, Opcode opcode, unsigned field, Attr value) {
  AttrDraft draft(builder.context(), opcode);
  draft.set(field, value);
  return draft.finish();
}

OpAttrs withNumber(Builder& builder, Opcode opcode, unsigned field, uint64_t value) {
  AttrDraft draft(builder.context(), opcode);
  draft.setNumber(field, value);
  return draft.finish();
}

Value compareWith(Builder& builder, Opcode opcode, unsigned field, uint64_t predicate, Value lhs, Value rhs) {
  const Type type = boolLike(builder.context(), builder.body.type(lhs));
  return builder.add(opcode, type, {lhs, rhs}, withNumber(builder, opcode, field, predicate)).result();
}

Value byteGep(Builder& builder, ArrayRef<Value> operands, int32_t index, GepFlags flags) {
  AttrDraft draft(builder.context(), Gep);
  draft.set(GepOp::Field::rawConstantIndices, denseArrayAttr(builder.context(), ArrayRef<int32_t>(index)));
  draft.set(GepOp::Field::elemType, types::i8);
  draft.setNumber(GepOp::Field::noWrapFlags, static_cast<uint64_t>(flags));
  return builder.add(Gep, builder.body.type(operands[0]), operands, draft.finish()).result();
}

} // namespace

Value constant(Builder& builder, Type type, Attr value) {
  return builder.add(Constant, type, {}, withAttr(builder, Constant, ConstantOp::Field::value, value)).result();
}

Value integerConstant(Builder& builder, Type type, int64_t value) {
  return constantFromBits(builder, type, APInt(64, value).sextOrTrunc(bitWidth(scalarType(type))));
}

Value constantFromBits(Builder& builder, Type type, const APInt& bits) {
  const Attr scalar = scalarAttr(builder.context(), scalarType(type), bits);
  return constant(builder, type, isVector(type) ? denseElementsAttr(builder.context(), type, {scalar}) : scalar);
}

std::optional<APInt> constantBits(Body& body, Value value) {
  const Node& node = body.node(value);
  if ((node.opcode != Constant && node.opcode != Zero) || !(isInteger(node.type) || isFloat(node.type)))
    return std::nullopt;
  const unsigned width = bitWidth(node.type);
  if (node.opcode == Zero) return APInt::getZero(width);
  const Attr attr = ConstantOp(body.definition(value)).value();
  if (!attr.is(kind::Integer) && !attr.is(kind::Float)) return std::nullopt;
  const Type given = typeOf(attr);
  if (given == node.type) return bitsOf(attr);
  if (attr.is(kind::Float) && isFloat(node.type)) return bitsOf(floatAttr(body.context(), node.type, floatOf(attr)));
  return integerAtWidth(attr, width);
}

APInt integerAtWidth(Attr attr, unsigned width) {
  const Type given = typeOf(attr);
  const bool isUnsigned = given == types::i1 || (isInteger(given) && signedness(given) == Signedness::Unsigned);
  return isUnsigned ? bitsOf(attr).zextOrTrunc(width) : bitsOf(attr).sextOrTrunc(width);
}

std::optional<int64_t> constantInteger(Body& body, Value value) {
  const std::optional<APInt> bits = isInteger(body.type(value)) ? constantBits(body, value) : std::nullopt;
  return bits && bits->getBitWidth() <= 64 ? std::optional(bits->getSExtValue()) : std::nullopt;
}

Value compare(Builder& builder, ICmpPredicate predicate, Value lhs, Value rhs) {
  return compareWith(builder, ICmp, ICmpOp::Field::predicate, static_cast<uint64_t>(predicate), lhs, rhs);
}

Value compare(Builder& builder, FCmpPredicate predicate, Value lhs, Value rhs) {
  return compareWith(builder, FCmp, FCmpOp::Field::predicate, static_cast<uint64_t>(predicate), lhs, rhs);
}

Value extractValue(Builder& builder, Value aggregate, ArrayRef<int64_t> position) {
  Type type = builder.body.type(aggregate);
  for (const int64_t index : position) type = memberType(type, index);
  const Attr path = denseArrayAttr(builder.context(), position);
  const OpAttrs attrs = withAttr(builder, ExtractValue, ExtractValueOp::Field::position, path);
  return builder.add(ExtractValue, type, {aggregate}, attrs).result();
}

Value insertValue(Builder& builder, Value aggregate, Value member, ArrayRef<int64_t> position) {
  const Attr path = denseArrayAttr(builder.context(), position);
  const OpAttrs attrs = withAttr(builder, InsertValue, InsertValueOp::Field::position, path);
  return builder.add(InsertValue, builder.body.type(aggregate), {aggregate, member}, attrs).result();
}

Value offsetPointer(Builder& builder, Value base, int64_t offset, GepFlags flags) {
  if (offset == 0) return base;
  if (llvm::isInt<29>(offset)) return byteGep(builder, {base}, static_cast<int32_t>(offset), flags); // MLIR's range.
  return offsetPointer(builder, base, integerConstant(builder, types::i64, offset), flags);
}

Value offsetPointer(Builder& builder, Value base, Value offset, GepFlags flags) {
  return byteGep(builder, {base, offset}, dynamicIndex, flags);
}

OpRef load(Builder& builder, Type type, Value address, uint64_t alignment) {
  return builder.add(Load, type, {address}, withNumber(builder, Load, LoadOp::Field::alignment, alignment));
}

OpRef store(Builder& builder, Value value, Value address, uint64_t alignment) {
  return builder.add(Store, {}, {value, address}, withNumber(builder, Store, StoreOp::Field::alignment, alignment));
}

OpRef call(Builder& builder, OpRef callee, ArrayRef<Value> arguments) {
  const FuncOp function(callee);
  const Type signature = function.functionType(), result = returnType(signature);
  AttrDraft draft(builder.context(), Call);
  draft.set(CallOp::Field::callee, symbolRefAttr(builder.context(), function.symName()));
  draft.setNumber(CallOp::Field::cConv, static_cast<uint64_t>(function.cConv()));
  if (isVariadic(signature)) draft.set(CallOp::Field::varCalleeType, signature);
  return builder.add(Call, isVoid(result) ? Type() : result, arguments, draft.finish());
}

OpRef branch(Builder& builder, Block target, ArrayRef<Value> arguments) {
  OpState state = builder.state(Br);
  state.addSuccessor(target, arguments);
  return builder.add(state);
}

OpRef conditionalBranch(Builder& builder, Value condition, Block ifTrue, ArrayRef<Value> trueArguments, Block ifFalse,
                        ArrayRef<Value> falseArguments) {
  OpState state = builder.state(CondBr);
  state.operands.push_back(condition);
  state.addSuccessor(ifTrue, trueArguments);
  state.addSuccessor(ifFalse, falseArguments);
  return builder.add(state);
}

} // namespace skerry::ll
