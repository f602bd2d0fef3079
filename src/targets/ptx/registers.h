// A function's registers. Instructions are written last to first, so a register that none has named yet is dead, and
// may still be made the same as another.
#pragma once

#include "support/adt.h"
#include "targets/ptx/operand.h"

namespace skerry::ptx {

class Registers {
public:
  using Counts = std::array<uint32_t, bankCount>;

  Operand add(Bank bank) {
    auto& names = nameLists[static_cast<unsigned>(bank)];
    names.push_back(unnamed);
    return {0, static_cast<uint32_t>(names.size() - 1), Operand::Form::Register, bank};
  }
  Counts counts() const {
    Counts result;
    for (unsigned i = 0; i < bankCount; ++i) result[i] = nameLists[i].size();
    return result;
  }

  /// The number that the text gives the register; from now on it is needed.
  uint32_t name(const Operand& reg) {
    uint32_t& name = nameLists[static_cast<unsigned>(reg.bank)][reg.number];
    return name != unnamed ? name : name = reg.number;
  }
  bool isNeeded(const Operand& operand) const {
    return operand.isRegister() && nameLists[static_cast<unsigned>(operand.bank)][operand.number] != unnamed;
  }
  /// `reg` is not needed yet.
  void merge(const Operand& reg, const Operand& into) {
    nameLists[static_cast<unsigned>(reg.bank)][reg.number] = name(into);
  }

private:
  static constexpr uint32_t unnamed = ~0U;

  std::array<SmallVector<uint32_t, 64>, bankCount> nameLists;
};

} // namespace skerry::ptx
