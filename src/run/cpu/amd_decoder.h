// Decodes AMD's instructions, as rocdl ops or as llvm.amdgcn intrinsics. The meanings follow AMD's "CDNA3 Instruction
// Set Architecture".
#pragma once

#include "dialects/rocdl/instruction.h"
#include "run/cpu/decoder.h"

namespace skerry::cpu {

struct AmdInstruction {
  bool is(std::string_view stem) const { return rocdl::hasStem(name, stem); }
  Regs argument(size_t i) const;
  /// Makes the one register of its result.
  Reg result() const;
  Word immediate(size_t i) const { return rocdl::immediateOf(op, i); }
  /// The registers of so many bits each that a value of that type fills.
  SmallVector<Piece> wordsOf(Type type, unsigned bits = 32) const;
  /// What "fp8" or "bf8" at the start of `text` stands for on this chip.
  std::optional<FloatKind> byteFloat(llvm::StringRef text) const;

  Decoder& decoder;
  OpRef op;
  /// Without its prefix, and with dots for underscores.
  std::string name;
};

// Each returns whether the instruction is of its family.
bool decodeAmdLanes(const AmdInstruction& instruction);
bool decodeAmdMemory(const AmdInstruction& instruction);
bool decodeAmdScalar(const AmdInstruction& instruction);
bool decodeAmdMatrix(const AmdInstruction& instruction);

} // namespace skerry::cpu
