// Types as the LLVM dialect writes them inside its own: its types drop their `!llvm.`, and others are as usual.
#pragma once

#include "text/parser.h"
#include "text/printer.h"

namespace skerry::ll {

Type parseLlvmType(Parser& parser);
void printLlvmType(Printer& printer, Type type);

} // namespace skerry::ll
