// The chip that PTX is written for: what it has, and what the module has asked of it so far.
#pragma once

#include "analysis/functions.h"
#include "passes/legalize.h"
#include "targets/ptx/ptx.h"

namespace skerry::ptx {

using nvvm::Availability;
using nvvm::Chip;

constexpr Availability since(Chip chip, nvvm::PtxVersion version = 0) { return {nvvm::ChipSet::since(chip), version}; }

class Target final : public Legality {
public:
  Target(const Options& options, const ll::DataLayout& layout);

  bool has(OpRef op) const override;
  bool hasPacked(OpRef op, Type piece) const override;
  unsigned pieceLanes(Type vector) const override;
  uint64_t widestAccess(unsigned /*space*/) const override { return 16; }
  [[noreturn]] void reject(OpRef op) const override;

  bool isAtLeast(Chip lowest) const { return chip >= lowest; }
  /// Raises the version, or turns to the chip's `a` variant, as `op` needs; fails at it if that does not help.
  void require(OpRef op, Availability needs);

  const Options options;
  Chip chip;
  nvvm::PtxVersion version;

private:
  bool hasIntegerOp(OpRef op) const;
  bool hasFloatOp(OpRef op, Type type) const;
  bool hasHalfOp(OpRef op, Type type) const;
  bool hasAtomic(OpRef op) const;
};

} // namespace skerry::ptx
