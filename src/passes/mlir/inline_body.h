// Copies a callee's body for one call, as MLIR's inliner does. passes/mlir/inline.cpp picks the calls.
#pragma once

#include "ir/symbol_table.h"
#include "passes/common/copy_callee.h"
#include "passes/mlir/slots.h"

namespace skerry::mlir {

/// See CalleeCopier::copy.
SmallVector<Block, 8> copyCallee(const CallSite& site, const Symbols& symbols, Sizes& sizes);

} // namespace skerry::mlir
