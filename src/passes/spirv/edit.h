// What the spirv dialect's passes share: constants, new ops, and symbols.
#pragma once

#include "dialects/spirv/ops.h"
#include "ir/builder.h"
#include "ir/symbol_table.h"

namespace skerry::spirv {

/// The bits of each component of an integer or boolean constant; one entry stands for all, if they are equal.
using Lanes = SmallVector<uint64_t, 4>;
/// Empty unless `value` is a number, or dense elements, of `type`, and that holds integers of up to 64 bits.
Lanes lanesOf(Attr value, Type type);
inline uint64_t laneAt(const Lanes& lanes, size_t index) { return lanes[lanes.size() == 1 ? 0 : index]; }
Attr attrOfLanes(Context& context, Type type, ArrayRef<uint64_t> lanes);
Value constantOfLanes(Builder& builder, Type type, ArrayRef<uint64_t> lanes);

/// An op whose first attribute field is `attr`.
Value emitWith(Builder& builder, Opcode opcode, Type type, ArrayRef<Value> operands, Attr attr);
/// Of i32s, as a composite's indices are.
Attr indexList(Context& context, ArrayRef<int32_t> indices);
/// Null if one of the indices is no constant where it must be.
Type typeOfChain(Body& body, Type pointer, ArrayRef<Value> indices);
Value accessChain(Builder& builder, Value base, ArrayRef<Value> indices);
inline bool isAccessChain(OpRef op) { return op.is(AccessChain) || op.is(InBoundsAccessChain); }

/// Stands for the op's one result, and returns true, as a pattern does.
inline bool replaceWith(OpRef op, Value value) {
  op.body().replace(op.result(), value);
  return true;
}
/// `replaceOps`, on all that is inside `root`.
void replaceEverywhere(OpRef root, function_ref<bool(OpRef)> isCandidate, function_ref<bool(Builder&, OpRef)> replace);

/// The `spirv.target_env` on or around the module; an error if there is none.
TargetEnvAttr requireTargetEnv(OpRef module);

/// `listed`, and the variables that the function and its callees use; before SPIR-V 1.4, only inputs and outputs.
Attr interfaceOf(OpRef function, const Symbols& symbols, Version version, ArrayRef<Attr> listed = {});

/// Makes each reference to a key, in an attribute or a type inside the module, one to its value.
void redirectSymbols(OpRef module, const DenseMap<Attr, Attr>& names);

} // namespace skerry::spirv
