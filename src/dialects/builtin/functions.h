// What holds for the function ops of every dialect.
#pragma once

#include "ir/op_ref.h"

namespace skerry::builtin {

/// Checks that the argument and result attributes, and the entry block if there is one, fit the signature.
void verifyFunctionSignature(OpRef function, ArrayRef<Type> inputs, size_t resultCount);

} // namespace skerry::builtin
