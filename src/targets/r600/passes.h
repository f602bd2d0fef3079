// The passes that follow instruction selection, in the order in which they run.
#pragma once

#include "targets/r600/machine.h"

namespace skerry::r600::codegen {

void removeDeadCode(MachineFunction& function);

/// Regroups sums and their like so that what is computed last is added last.
void rebalance(MachineFunction& function);

/// The operands of so many writes are put together at a time: each needs a register's X channel or two.
inline constexpr unsigned writesInFlight = 3;

/// Puts the operands that an instruction takes from one register into a group, with copies where they cannot join it.
void mergeVectors(MachineFunction& function);

/// Makes one variable of the two sides of a copy, wherever they are never needed together.
void coalesce(MachineFunction& function);

/// Runs short arms of ifs for all threads, with selects and predicates in place of the branch.
void predicate(MachineFunction& function);

/// How far the scheduler may stray from the order of the instructions. The further, the more registers it takes.
enum class Reach : uint16_t { Far = 192, Near = 12, None = 1 };

/// Puts the instructions in bundles and clauses, and gives each variable a channel.
void schedule(MachineFunction& function, Reach reach);

/// False if the registers do not suffice.
bool allocateRegisters(MachineFunction& function);

/// Joins neighbouring fetches into clauses, as far as their registers allow.
void mergeClauses(MachineFunction& function);

/// Writes the control-flow program, and sizes its stack.
void finalizeControlFlow(MachineFunction& function);

/// Sets each block's `successors` and `liveIn`. Fails if more is alive at once than all the registers hold.
void analyzeLiveness(MachineFunction& function);

} // namespace skerry::r600::codegen
