// What a chip of the R600 family has, as the legaliser and instruction selection see it.
#pragma once

#include "passes/legalize.h"
#include "passes/legalize/term.h"
#include "targets/r600/machine.h"

namespace skerry::r600::codegen {

namespace space {
enum : unsigned {
  Generic = 0,
  Global = 1,
  Local = 3,
  Constant = 4,
  Private = 5,
  /// A kernel's arguments, which are constant buffer 0.
  Parameters = 7,
  FirstConstantBuffer = 8,
  LastConstantBuffer = 23,
  /// The back end's own: the constant tables, where a Constant pointer may also point to Global or Parameters.
  Tables,
};
} // namespace space

class Target final : public Legality {
public:
  Target(const Chip& chip, const ll::DataLayout& layout);

  bool has(OpRef op) const override;
  bool hasPacked(OpRef /*op*/, Type /*piece*/) const override { return false; }
  unsigned pieceLanes(Type /*vector*/) const override { return 1; }
  uint64_t widestAccess(unsigned space) const override;
  [[noreturn]] void reject(OpRef op) const override;

  const Chip& chip;

private:
  bool hasConversion(OpRef op) const;
  bool hasAtomic(OpRef op) const;
};

/// `name` follows `llvm.r600.`.
legal::Term callIntrinsic(Builder& builder, std::string_view name, Type result, ArrayRef<Value> arguments = {});

/// By its calling convention; none for a function that is only called.
std::optional<Stage> stageOf(OpRef function);

} // namespace skerry::r600::codegen
