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

Value compare(Builder& builder, ICmpPredicate predicate, Value lhs, Value rhs);
Value compare(Builder& builder, FCmpPredicate predicate, Value lhs, Value rhs);
Value extractValue(Builder& builder, Value aggregate, ArrayRef<int64_t> position);
Value insertValue(Builder& builder, Value aggregate, Value member, ArrayRef<int64_t> position);
/// `base` plus `offset` bytes.
Value offsetPointer(Builder& builder, Value base, int64_t offset, GepFlags flags = GepFlags::none);
Value offsetPointer(Builder& builder, Value base, Value offset, GepFlags flags = GepFlags::none);
/// An alignment of 0 is the type's own.
OpRef load(Builder& builder, Type type, Value address, uint64_t alignment = 0);
OpRef store(Builder& builder, Value value, Value address, uint64_t alignment = 0);
/// A direct call of the llvm.func `callee`.
OpRef call(Builder& builder, OpRef callee, ArrayRef<Value> arguments);
OpRef branch(Builder& builder, Block target, ArrayRef<Value> arguments = {});
OpRef conditionalBranch(Builder& builder, Value condition, Block ifTrue, ArrayRef<Value> trueArguments, Block ifFalse,
                        ArrayRef<Value> falseArguments);

} // namespace skerry::ll
