// The readable form of an object. docs/r600-simulator.md explains it.
#pragma once

#include "targets/r600/isa/object.h"

namespace skerry::r600::isa {

struct Program;

/// Throws if a program cannot be decoded.
std::string listing(const Object& object);

/// Empty if no instruction starts at that address.
std::string instructionText(const Program& program, uint32_t address);

} // namespace skerry::r600::isa
