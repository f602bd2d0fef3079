// The math functions that libdevice, OCML and OpenCL share, worked out in double precision by the host.
#pragma once

#include "run/cpu/decoder.h"

namespace skerry::cpu {

/// Decodes a call of the function that C calls `name`, if there is one for the op's types. The op may be on vectors.
bool decodeMathFunction(Decoder& decoder, OpRef op, std::string_view name);

/// The register of lane `lane` of each of the op's operands; a scalar serves every lane.
SmallVector<Reg, 3> operandsOfLane(const Decoder& decoder, OpRef op, unsigned lane);

} // namespace skerry::cpu
