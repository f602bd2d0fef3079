// Expands calls of OpenCL C's built-in functions, as section 6.15 of its specification defines them.
#pragma once

#include "dialects/llvm/opencl.h"

namespace skerry {

/// Replaces the calls in the module's functions with ops of the llvm dialect, but for those that `keep` picks, and for
/// these primitives, which the expansions call too:
/// - `barrier`, and `get_` with local_id, group_id, local_size, num_groups, global_id, global_size, global_offset,
/// work_dim;
/// - the scalar f32 and f64 math that `isPrimitiveMath` names;
/// - the sub-group functions. With a `subGroupSize`, only sub_group_shuffle (of i32), sub_group_ballot,
/// sub_group_barrier
///   and get_sub_group_local_id are left of those.
/// What it does not know, such as images, stays too. Atomics and fences get the scopes "workgroup" and "device".
void expandOpenClCalls(OpRef module, function_ref<bool(ll::OpenClName, OpRef)> keep = {}, unsigned subGroupSize = 0);

/// Whether the op is math that takes a library's function on any GPU.
bool isTranscendental(Opcode opcode);
/// Whether `name` is math that has neither an llvm.intr op nor an expansion.
bool isPrimitiveMath(std::string_view name);
/// The built-in function that expands to just this op, if there is one.
std::optional<std::string_view> mathNameOf(Opcode opcode);

} // namespace skerry
