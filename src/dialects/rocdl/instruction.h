// What rocdl's ops and the llvm.amdgcn intrinsics have in common.
#pragma once

#include "dialects/llvm/enums.ops.h"
#include "ir/op_ref.h"

namespace skerry::rocdl {

std::string withDots(std::string_view name);
/// An op's or an intrinsic's name without its prefix, and with dots for underscores; none if it is not AMD's.
std::optional<std::string> instructionName(std::string_view fullName);
/// An intrinsic's name goes on with its types.
inline bool hasStem(std::string_view name, std::string_view stem) {
  return name.starts_with(stem) && (name.size() == stem.size() || name[stem.size()] == '.');
}
/// Whether it only waits, or steers the scheduler.
bool isHint(std::string_view name);
/// Constant operand `i` of the intrinsic, which follows the op's operands as an attribute.
uint64_t immediateOf(OpRef op, size_t i);
/// By what follows `atomic.` in a buffer instruction's name; `cmpswap` counts as an exchange.
std::optional<ll::AtomicBinOp> bufferAtomicNamed(std::string_view kind);

} // namespace skerry::rocdl
