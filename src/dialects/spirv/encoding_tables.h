// The generated tables behind encoding.h.
#pragma once

#include "dialects/spirv/encoding.h"

namespace skerry::spirv::tables {

/// Sorted by set, then by number.
extern const std::span<const Encoding> encodings;
/// Each of these is one more than an index in `encodings`, or 0. The first is by opcode, for the low ones.
extern const std::span<const uint16_t> encodingByNumber;
/// By table of the dialect, then by row.
extern const uint16_t* const encodingByOp[16];
extern const uint16_t* const encodingByType[16];

extern const std::span<const InstructionSetInfo> instructionSets;
/// By row of grammar_enums.ops.
extern const std::span<const std::span<const Enumerant>> enumerants;
/// Indices in the enumerants of Decoration, sorted by their attributes' names.
extern const std::span<const uint16_t> decorationsByName;

} // namespace skerry::spirv::tables
