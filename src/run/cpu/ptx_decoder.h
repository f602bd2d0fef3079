// Decodes ptx.instruction: what the PTX reader could not express in the llvm dialect. The meanings follow NVIDIA's
// "Parallel Thread Execution ISA", section 9.7.
#pragma once

#include "dialects/ptx/mnemonic.h"
#include "run/cpu/decoder.h"

namespace skerry::cpu {

struct PtxInstruction {
  PtxInstruction(Decoder& decoder, OpRef op);

  /// Throws unless it has so many source operands, each a single value, and at least that many results.
  void expect(size_t leastSources, size_t mostSources, size_t results) const;
  void expect(size_t sources) const { expect(sources, sources, 1); }
  [[noreturn]] void refuse() const;
  Space space() const;
  /// An operand that must be a literal.
  int64_t literal(size_t operand) const;

  Decoder& decoder;
  OpRef op;
  ptx::Mnemonic name;
  Regs outputs;
  /// All the source values, and the same by operand. An integer literal has 64 bits, whatever the instruction's type.
  Regs inputs;
  SmallVector<Regs, 8> operands;
  /// Of the first result's register, which may be wider than the instruction's type.
  unsigned resultWidth = 0;
};

// Each returns whether the instruction is of its family.
bool decodePtxInteger(const PtxInstruction& instruction);
bool decodePtxFloat(const PtxInstruction& instruction);
bool decodePtxThreads(const PtxInstruction& instruction);
bool decodePtxAsync(const PtxInstruction& instruction);
bool decodePtxMatrix(const PtxInstruction& instruction);

} // namespace skerry::cpu
