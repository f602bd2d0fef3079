// Adds a target to gpu.modules.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

/// Appends `target` to each gpu.module directly in `root` whose name the regular expression finds a match in, unless
/// the module has it already. An empty expression picks all.
void attachTarget(OpRef root, std::string_view modulePattern, Attr target);

} // namespace skerry
