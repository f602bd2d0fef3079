// LLVM copies users' names and strings into assembly with little escaping. These keep them from becoming directives.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

/// Refuses the symbols and sections that LLVM would write so that no assembler reads them back.
void checkNamesForAssembly(OpRef module);

/// Whether no string that LLVM may quote in a comment, such as a source file's name, can end that comment.
bool canCommentAssembly(const Context& context);

} // namespace skerry
