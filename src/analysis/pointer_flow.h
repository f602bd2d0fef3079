// Carries a label from where pointers come from to all that are computed from them.
#pragma once

#include "ir/dominance.h"

namespace skerry {

namespace label {
inline constexpr uint32_t any = ~0U;       ///< Agrees with every label: an undefined pointer's.
inline constexpr uint32_t mixed = ~0U - 1; ///< Several labels meet here, or none is known.

constexpr uint32_t meet(uint32_t a, uint32_t b) { return a == any ? b : b == any || a == b ? a : mixed; }
} // namespace label

/// Whether the op is a getelementptr or a select that gives one pointer: its result has the label of its inputs.
bool passesPointerOn(OpRef op);

/// The label of each pointer in the reachable blocks. Labels flow through `passesPointerOn` ops and block arguments;
/// any other pointer is a source, and `labelOf` gives its own.
IdMap<Value, uint32_t> propagateLabels(const Cfg& cfg, function_ref<uint32_t(Value source)> labelOf);

} // namespace skerry
