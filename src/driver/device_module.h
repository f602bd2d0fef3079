// Finding the device code in a module as its producer left it, and the target that it names.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

/// The op that holds the functions: the gpu.module inside `root` (the one called `name`, unless that is empty), or
/// else the innermost of modules that hold nothing but each other.
OpRef findDeviceModule(OpRef root, std::string_view name = {});

/// The chip in a gpu.module's targets, Triton's `ttg.target`, `llvm.target` or a function's `target_cpu`; empty if
/// none.
std::string namedTarget(OpRef module);

} // namespace skerry
