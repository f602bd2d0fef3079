#include "dialects/llvm/build.h"

#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/instructions.hooks.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/metadata.ops.h"
#include "ir/node_draft.h"
#include "ir/symbol_table.h"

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

Value resize(Builder& builder, Value value, unsigned width, bool isSigned) {
  const unsigned from = bitWidth(builder.body.type(value));
  if (from == width) return value;
  return builder.emit(from > width ? Trunc : isSigned ? SExt : ZExt, integerType(builder.context(), width), {value});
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

Value elementAddress(Builder& builder, Type element, ArrayRef<Value> operands, ArrayRef<int32_t> indices,
                     GepFlags flags) {
  AttrDraft draft(builder.context(), Gep);
  draft.set(GepOp::Field::rawConstantIndices, denseArrayAttr(builder.context(), indices));
  draft.set(GepOp::Field::elemType, element);
  draft.setNumber(GepOp::Field::noWrapFlags, static_cast<uint64_t>(flags));
  return builder.add(Gep, builder.body.type(operands[0]), operands, draft.finish()).result();
}

Value offsetPointer(Builder& builder, Value base, int64_t offset, GepFlags flags) {
  if (offset == 0) return base;
  if (llvm::isInt<29>(offset)) // MLIR's range.
    return elementAddress(builder, types::i8, {base}, {static_cast<int32_t>(offset)}, flags);
  return offsetPointer(builder, base, integerConstant(builder, types::i64, offset), flags);
}

Value offsetPointer(Builder& builder, Value base, Value offset, GepFlags flags) {
  return elementAddress(builder, types::i8, {base, offset}, {dynamicIndex}, flags);
}

Value addressOf(Builder& builder, OpRef symbol) {
  Context& context = builder.context();
  const auto space = static_cast<unsigned>(symbol.is(Global) ? GlobalOp(symbol).addrSpace() : 0);
  return builder.add(AddressOf, pointerType(context, space), {}, {symbolRefAttr(context, symbolName(symbol))}).result();
}

Value allocate(Builder& builder, Type pointer, Type type, Value count, uint64_t alignment) {
  AttrDraft draft(builder.context(), Alloca);
  draft.set(AllocaOp::Field::elemType, type);
  draft.setNumber(AllocaOp::Field::alignment, alignment);
  return builder.add(Alloca, pointer, {count}, draft.finish()).result();
}

Value createSlot(Builder& builder, Type pointer, Type type, uint64_t alignment, Type countType) {
  return allocate(builder, pointer, type, integerConstant(builder, countType, 1), alignment);
}

void copyBytes(Builder& builder, Value to, Value from, uint64_t length, uint64_t alignment) {
  Context& context = builder.context();
  AttrDraft draft(context, IntrMemcpy);
  draft.setNumber(IntrMemcpyOp::Field::isVolatile, 0);
  if (alignment != 0) {
    const Attr aligned = withEntry(context, {}, "llvm.align", integerAttr(context, types::i64, int64_t(alignment)));
    draft.set(IntrMemcpyOp::Field::argAttrs, arrayAttr(context, {aligned, aligned, dictionaryAttr(context, {})}));
  }
  builder.add(IntrMemcpy, {}, {to, from, integerConstant(builder, types::i64, int64_t(length))}, draft.finish());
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

OpRef callIntrinsic(Builder& builder, std::string_view name, Type result, ArrayRef<Value> arguments) {
  const Attr intrinsic = stringAttr(builder.context(), name);
  return builder.add(CallIntrinsic, result, arguments,
                     withAttr(builder, CallIntrinsic, CallIntrinsicOp::Field::intrin, intrinsic));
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

void forbidUnrolling(OpRef branch) {
  Context& context = branch.context();
  const Attr unroll = NodeDraft(context, LoopUnrollAttr::code).setNumber(LoopUnrollAttr::Field::disable, true).finish();
  branch.setAttr(Common::LoopAnnotation,
                 NodeDraft(context, LoopAnnotationAttr::code).set(LoopAnnotationAttr::Field::unroll, unroll).finish());
}

} // namespace skerry::ll
