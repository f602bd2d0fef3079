// LLVM's data layouts as DLTI specifications.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

/// The #dlti.dl_spec for a valid data layout string. `leftOut` hears of each component that DLTI cannot express.
Attr layoutSpec(Context& context, std::string_view layout, function_ref<void(std::string_view)> leftOut);
/// The data layout string of an #llvm.target.
std::string layoutOfTarget(Attr target, Location user);
/// Adds the layout of the module's `llvm.target` to its `dlti.dl_spec`.
void deriveLayoutSpec(OpRef module);

} // namespace skerry
