// Checks of calls and returns, for every dialect whose functions have builtin function types.
#pragma once

#include "ir/op_ref.h"

namespace skerry::func {

void verifyOperandTypes(OpRef op, ArrayRef<Value> operands, ArrayRef<Type> expected);
/// Of the arguments, and of the call's results.
void verifyCallTypes(OpRef call, ArrayRef<Value> arguments, Type signature);

} // namespace skerry::func
