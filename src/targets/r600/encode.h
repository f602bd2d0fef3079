// Turns finished machine functions into the ELF object that Mesa loads.
#pragma once

#include "targets/r600/machine.h"
#include "targets/r600/tables.h"

namespace skerry::r600::codegen {

struct EncodedFunction {
  std::string_view name;
  std::vector<uint32_t> words = {};
  /// The words that hold an offset into the constant tables.
  std::vector<uint32_t> tableAddresses = {};
  /// Pairs of a hardware register and its value.
  SmallVector<uint32_t, 6> configuration = {};
};

EncodedFunction encode(const MachineFunction& function);

std::string writeObject(const Chip& chip, ArrayRef<EncodedFunction> functions, const ConstantTables& tables);

} // namespace skerry::r600::codegen
