// Making and recognising the LLVM dialect's commonest ops.
#pragma once

#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/types.h"
#include "ir/builder.h"

namespace skerry::ll {

/// In a getelementptr's constant indices: the next dynamic one.
inline constexpr int32_t dynamicIndex = INT32_MIN;

Value constant(Builder& builder, Type type, Attr value);
/// For a vector type, a splat.
Value integerConstant(Builder& builder, Type type, int64_t value);
/// An integer or a float with these bits; for a vector type, a splat.
Value constantFromBits(Builder& builder, Type type, const APInt& bits);

/// The bits of a scalar integer or float constant, at the width of the value's type: an llvm.mlir.constant, whose
/// attribute may have another type, or an llvm.mlir.zero.
std::optional<APInt> constantBits(Body& body, Value value);
/// The same for an integer of up to 64 bits, sign-extended.
std::optional<int64_t> constantInteger(Body& body, Value value);
/// What the integer attribute of a constant means for a value of `width` bits.
APInt integerAtWidth(Attr attr, unsigned width);

/// An integer, extended or truncated to that width.
Value resize(Builder& builder, Value value, unsigned width, bool isSigned = false);
Value compare(Builder& builder, ICmpPredicate predicate, Value lhs, Value rhs);
Value compare(Builder& builder, FCmpPredicate predicate, Value lhs, Value rhs);
Value extractValue(Builder& builder, Value aggregate, ArrayRef<int64_t> position);
Value insertValue(Builder& builder, Value aggregate, Value member, ArrayRef<int64_t> position);
/// A getelementptr of `operands[0]`. `indices` has a `dynamicIndex` for each further operand.
Value elementAddress(Builder& builder, Type element, ArrayRef<Value> operands, ArrayRef<int32_t> indices,
                     GepFlags flags = GepFlags::none);
/// `base` plus `offset` bytes.
Value offsetPointer(Builder& builder, Value base, int64_t offset, GepFlags flags = GepFlags::none);
Value offsetPointer(Builder& builder, Value base, Value offset, GepFlags flags = GepFlags::none);
/// Of a function, or of a global in its own space.
Value addressOf(Builder& builder, OpRef symbol);

// In these, an alignment of 0 is left out.

/// An llvm.alloca, of the pointer type `pointer`.
Value allocate(Builder& builder, Type pointer, Type type, Value count, uint64_t alignment = 0);
/// The same with a count of 1.
Value createSlot(Builder& builder, Type pointer, Type type, uint64_t alignment = 0, Type countType = types::i32);
/// An llvm.intr.memcpy. The alignment is that of both ends.
void copyBytes(Builder& builder, Value to, Value from, uint64_t length, uint64_t alignment = 0);
OpRef load(Builder& builder, Type type, Value address, uint64_t alignment = 0);
OpRef store(Builder& builder, Value value, Value address, uint64_t alignment = 0);

/// A direct call of the llvm.func `callee`.
OpRef call(Builder& builder, OpRef callee, ArrayRef<Value> arguments);
/// An llvm.call_intrinsic; `result` is null if it has none.
OpRef callIntrinsic(Builder& builder, std::string_view name, Type result = {}, ArrayRef<Value> arguments = {});
OpRef branch(Builder& builder, Block target, ArrayRef<Value> arguments = {});
OpRef conditionalBranch(Builder& builder, Value condition, Block ifTrue, ArrayRef<Value> trueArguments, Block ifFalse,
                        ArrayRef<Value> falseArguments);
/// Annotates a loop's back edge so that nobody unrolls the loop further.
void forbidUnrolling(OpRef branch);

} // namespace skerry::ll
