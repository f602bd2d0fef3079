// Draws control flow, in Graphviz's language.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

/// One graph, with a cluster for each function inside `root` and a box of ops for each of its blocks.
std::string toDot(OpRef root);

} // namespace skerry
