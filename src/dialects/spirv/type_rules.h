// The classes of types that the rows name, for code that needs them too.
#pragma once

#include "dialects/spirv/types.h"

namespace skerry::spirv {

/// Whether SPIR-V has the type. It does not look inside the dialect's own types, which were checked when they were
/// read.
bool isSpirvType(Type type);
/// Not i1, which is the boolean.
bool isIntScalar(Type type);
bool isInt32Scalar(Type type);
/// Those with arithmetic: f16, f32 and f64. `isAnyFloatScalar` also takes bf16 and the 8-bit floats.
bool isFloatScalar(Type type);
bool isAnyFloatScalar(Type type);
/// A scalar, or a vector of them.
bool isIntLike(Type type);
bool isFloatLike(Type type);
bool isScalarOrVector(Type type);

/// i1, or a vector of them as long as `type`.
Type boolLike(Context& context, Type type);

} // namespace skerry::spirv
