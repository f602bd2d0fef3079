// The `llvm.nvvm.*` intrinsics that have no op and stay llvm.call_intrinsic: mostly arithmetic with a rounding mode.
#pragma once

#include "dialects/nvvm/chips.h"

namespace skerry::nvvm {

inline constexpr ChipSet tensorMemoryChips = ChipSet::family(Chip::sm_100f, Chip::sm_103f) |
                                             ChipSet::family(Chip::sm_101f, Chip::sm_101f) |
                                             ChipSet::family(Chip::sm_110f, Chip::sm_110f);
inline constexpr ChipSet blackwellChips = tensorMemoryChips | ChipSet::family(Chip::sm_120f, Chip::sm_121f);

struct PlainIntrinsic {
  /// Whole PTX statements. `$N` counts the results (a struct's fields) and then the arguments.
  std::string text;
  /// A letter for each: a constraint of inline assembly (b, h, r, f, l, d, n), or `a` for a pointer in brackets.
  std::string outputs, inputs;
  Availability needs;
};

/// By the whole name, such as "llvm.nvvm.fma.rn.ftz.f".
std::optional<PlainIntrinsic> findPlainIntrinsic(std::string_view name);
/// Whether it is one of these, and its results depend on its arguments alone. Allocates nothing.
bool isPureIntrinsic(std::string_view name);

} // namespace skerry::nvvm
