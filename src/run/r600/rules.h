// The rules of the hardware that can be checked without running a program.
#pragma once

#include "targets/r600/isa/program.h"

namespace skerry::r600::sim {

/// Throws at the first instruction that breaks one.
void checkAluClause(const isa::Program& program, const isa::CfInstruction& clause);
/// The same for all of a program. Returns warnings of what breaks a rule that Mesa keeps and LLVM does not.
SmallVector<std::string, 2> checkProgram(const isa::Program& program);

/// Throws unless the program was given this register.
void checkGpr(const isa::Program& program, uint32_t address, unsigned gpr);

} // namespace skerry::r600::sim
