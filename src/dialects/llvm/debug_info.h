// Finding debug information in locations, and tying and untying its recursive nodes.
#pragma once

#include "dialects/llvm/debug_info.ops.h"
#include "ir/op_ref.h"

namespace skerry::ll {

/// The first metadata that `accepts` among the fused locations inside `location`, a callee's before its caller's.
Attr findMetadata(Attr location, function_ref<bool(Attr)> accepts);
/// The #llvm.di_subprogram in a function's location; null if there is none.
Attr subprogramOf(OpRef function);
/// The #llvm.di_expression with each fragment of a fragment made one, since LLVM allows no more.
Attr mergeFragments(Context& context, Attr expression);

/// The distinct attribute that a recursive composite type or subprogram shares with the references to it from inside
/// itself; null for any other node.
Attr recursionId(Attr node);
bool isSelfReference(Attr node);
/// What stands for the node of this kind and id inside that node.
Attr selfReference(Context& context, Kind kind, Attr id);
Attr withRecursionId(Context& context, Attr node, Attr id);
/// `part`, which lies inside the recursive node `whole`, with `whole` in place of its self-references. The result
/// makes sense by itself.
Attr resolveSelfReferences(Context& context, Attr part, Attr whole);

} // namespace skerry::ll
