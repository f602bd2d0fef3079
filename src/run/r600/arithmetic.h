// What the ALU instructions and the atomics compute.
#pragma once

#include "run/r600/lanes.h"
#include "targets/r600/isa/opcodes.h"

namespace skerry::r600::sim {

/// For an instruction that takes several slots, this is each slot's own part: DOT4 gives a product. `result` is none
/// of the sources.
void compute(AluOp op, Generation generation, Lanes& result, const std::array<const Lanes*, 3>& sources);

/// A direction's cube map coordinates, as CUBE gives them: t, s, twice the major axis, and the face.
Vector cubeCoordinates(float x, float y, float z);

/// What an atomic leaves in memory. `other` is the mask of MSKOR, or what CMPXCHG_INT compares with.
uint32_t atomicResult(RatOp op, uint32_t old, uint32_t value, uint32_t other);

} // namespace skerry::r600::sim
