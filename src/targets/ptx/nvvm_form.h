// The PTX instruction that an nvvm op stands for, from the `ptx` and `chips` columns of its row.
#pragma once

#include "dialects/nvvm/chips.h"

#include <llvm/ADT/SmallString.h>

namespace skerry::nvvm {

/// One register of an instruction.
struct PtxSlot {
  enum class Role : uint8_t {
    Output,
    Input,   ///< Must be a register.
    Source,  ///< A register, or an integer literal.
    Address, ///< A pointer inside `[…]`, which the text has: a register, `register+offset` or a symbol.
  };
  static constexpr int16_t whole = -1, untied = -1;

  /// An operand or a result of the op.
  Value value;
  /// A field of a struct, a lane of a vector whose lanes have 32 bits or more, or `whole`.
  int16_t member = whole;
  /// For an Input that the instruction updates in place: the Output slot whose register must hold it beforehand.
  /// Such a slot is not in the text.
  int16_t tiedTo = untied;
  Role role = Role::Input;
};

/// Registers are as in inline assembly: a predicate for i1; 16 bits for i8, i16, f16, bf16 and vectors of up to 16
/// bits; one packed 32-bit register for a 32-bit vector; 128 bits for i128. A pointer has 64 bits, but one to tensor
/// memory (address space 6) has 32.
struct PtxForm {
  /// One or more whole statements. `$N` stands for slot N, and `$$` for a dollar sign.
  llvm::SmallString<160> text;
  /// The outputs come first, in the order of the results and their members. A result that is not among them is unset.
  SmallVector<PtxSlot, 16> slots;
  Availability needs;
};

/// Overwrites `form`, which may be reused to save allocations. `op` is a verified op of the nvvm dialect; every one has
/// a form, or else this fails at the op with the reason. Operands that PTX takes only as literals must be constants.
/// The caller checks `form.needs` against its target, with `variantIn` and `failUnavailable`.
void buildPtxForm(OpRef op, PtxForm& form);

} // namespace skerry::nvvm
