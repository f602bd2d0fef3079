// What the columns that name intrinsics and instructions share: references to an op's fields, and short type names.
#pragma once

#include "ir/types.h"

namespace skerry {

/// An operand group, a result group or an attribute of the op, by its index in the row.
struct FieldRef {
  enum class Part : uint8_t { None, Operand, Result, Attribute };
  Part part = Part::None;
  uint8_t index = 0;
};

/// `i32`, `bf16`, `v2f16`, `p3`; empty for a type that has no key.
std::string typeKey(Type type);

} // namespace skerry
