// The variables that the back end adds to a module of the llvm dialect.
#pragma once

#include "dialects/llvm/constant_image.h"
#include "dialects/llvm/globals.ops.h"
#include "ir/symbol_table.h"
#include "passes/legalize/term.h"

namespace skerry::spirv {

/// An internal variable, named `stem` or like it. With a `value` it is constant.
ll::GlobalOp addVariable(OpRef module, Symbols& symbols, std::string_view stem, Type type, unsigned space,
                         Attr value = {});
/// The variable or function whose address the llvm.mlir.addressof gives, past aliases.
OpRef addressedSymbol(OpRef address, const Symbols& symbols);
/// The same for an address in the value of `holder`. Throws unless it is one of global memory or of a function.
OpRef relocatedSymbol(OpRef holder, const ll::Relocation& relocation, const Symbols& symbols);
/// Throws if the variable is another module's.
void checkIsDefined(OpRef variable);
/// The text of the constant C string that the pointer plainly points to.
std::optional<std::string> constantString(Body& body, Value pointer, const Symbols& symbols,
                                          const ll::DataLayout& layout);

/// No function has an address, so a number stands for it.
inline int64_t numberOfFunction(OpRef function) { return 16 * (int64_t(function.id().index) + 1); }

} // namespace skerry::spirv
