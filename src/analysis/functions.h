// What a function's attributes say about it and about its parameters.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

bool isKernel(OpRef function);

/// Whether the body in the module is the one that calls will run, whatever else is linked with it.
bool hasExactDefinition(OpRef function);

/// Whether nothing outside the module can name the symbol.
bool isLocalSymbol(OpRef symbol);
/// Whether the symbol may go once nothing in the module names it.
bool isDiscardable(OpRef symbol);

/// The attribute `name`, such as "llvm.noalias", of a value that is a parameter of its function; otherwise null.
Attr parameterAttr(Body& body, Value value, std::string_view name);
bool isParameter(Body& body, Value value);

/// The name of the function that the op calls directly, as a string attribute; null if it is no such call.
Attr calleeName(OpRef op);

} // namespace skerry
