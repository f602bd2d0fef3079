// What the spirv dialect's verifiers share.
#pragma once

#include "ir/op_ref.h"

namespace skerry::spirv {

/// Lets a spirv.Bitcast keep a numeric type, as those of some producers do.
inline constexpr std::string_view sameTypeAttr = "same_type";

/// The function or graph that holds the op; an error if there is none.
OpRef enclosingFunction(OpRef op);
/// The spirv.module that holds the op; null if there is none.
OpRef enclosingModule(OpRef op);

/// Whether the value is known once the module is specialised.
bool isConstantValue(Body& body, Value value);
/// The value of an integer spirv.Constant; none for any other value.
std::optional<uint64_t> constantInteger(Body& body, Value value);

/// "needs WHAT to be EXPECTED, not ACTUAL", unless they are equal.
void requireType(OpRef op, std::string_view what, Type actual, Type expected);

} // namespace skerry::spirv
