// The constraints and the text of llvm.inline_asm.
#pragma once

#include "ir/op_ref.h"

namespace skerry::ll {

struct AsmConstraint {
  static constexpr uint32_t untied = ~0U;

  /// Without `=` and `&`: "r", "n", "rn"…
  std::string_view letters;
  /// For an input that shares an output's register: that output's number.
  uint32_t tiedTo = untied;
};

struct AsmConstraints {
  /// The outputs and then the inputs, as `$N` counts them. Clobbers are left out.
  SmallVector<AsmConstraint, 16> all;
  size_t outputCount = 0;
  /// Whether the outputs are the fields of the result, rather than the result itself.
  bool givesStruct = false;
};

/// Fails at the op unless they match its results and operands. An operand in memory (`*`) is not supported.
AsmConstraints constraintsOf(OpRef inlineAsm);
/// The same check, for constraints that were read from another op with the same attributes.
void checkConstraints(OpRef inlineAsm, const AsmConstraints& constraints);

/// What `${:uid}` is reported as: a number that is the same throughout one copy of the text, and differs between
/// copies.
inline constexpr size_t uniqueNumberOperand = ~size_t(0);

/// Goes through the text in order. `$N`, `${N}` and `${N:modifier}` are operands, of which there are `count`, and `$$`
/// is a dollar sign. Fails at `op` on any other `$`.
void expandAsmText(OpRef op, std::string_view text, size_t count, function_ref<void(std::string_view)> onText,
                   function_ref<void(size_t)> onOperand);

} // namespace skerry::ll
