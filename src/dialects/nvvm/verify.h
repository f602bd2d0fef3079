// What the verifiers of the nvvm ops share.
#pragma once

#include "ir/op_ref.h"

namespace skerry::nvvm {

/// NVIDIA's address spaces.
namespace space {
inline constexpr unsigned generic = 0, global = 1, shared = 3, constant = 4, tensor = 6, cluster = 7;
} // namespace space

unsigned spaceOf(OpRef op, Value pointer);
void verifyResult(OpRef op, Type expected);
/// A struct with these fields, named or not.
void verifyStructResult(OpRef op, ArrayRef<Type> fields);

template <class T, class... Others>
bool isOneOf(T value, Others... others) {
  return ((value == others) || ...);
}
template <class Enum, class... Others>
bool isCaseOf(Attr attr, Enum first, Others... others) {
  return isOneOf(static_cast<Enum>(attr.value()), first, others...);
}

} // namespace skerry::nvvm
