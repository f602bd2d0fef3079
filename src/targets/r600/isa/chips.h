// The chips of the R600 family, and the limits and bugs that a program for one must respect.
#pragma once

#include "support/adt.h"

namespace skerry::r600 {

/// Barts, Turks and Caicos are sold as Northern Islands, and have Evergreen's instructions.
enum class Generation : uint8_t { R600, R700, Evergreen, Cayman };
inline constexpr size_t generationCount = 4;
std::string_view toString(Generation generation);

struct Chip {
  enum Trait : uint8_t {
    /// Without one, vertex fetches go through the texture cache, in TEX clauses.
    VertexCache = 1,
    /// Has the fused FMA, which needs the double-precision unit.
    Fma = 2,
    /// ALU_PUSH_BEFORE must be PUSH and ALU at the edge of a stack entry.
    StackEdgeBug = 4,
    /// ALU_PUSH_BEFORE must be PUSH and ALU inside nested loops.
    NestedLoopBug = 8,
    /// AR is set by MOVA_GPR_INT, and the bundle after a write to an indexed register must hold only NOPs.
    IndexedWriteBug = 16,
  };

  std::string_view name;
  Generation generation;
  /// The ELF header's e_flags.
  uint8_t elfFlags;
  uint8_t waveWidth;
  unsigned traits = 0;

  bool has(Trait trait) const { return traits & trait; }
  bool isCayman() const { return generation == Generation::Cayman; }
  /// Whether it has what kernels need: LDS, barriers and writes to memory.
  bool hasCompute() const { return generation >= Generation::Evergreen; }
  unsigned bundleSlots() const { return isCayman() ? 4 : 5; }
  unsigned fetchesPerClause() const { return generation == Generation::R600 ? 8 : 16; }
  unsigned ldsDwords() const { return !hasCompute() ? 0 : isCayman() ? 8160 : 8192; }

  /// The stack elements that a loop takes. A push takes one.
  unsigned loopElements() const { return waveWidth < 64 ? 8 : 4; }
  /// The stack elements in use, reserves included, with so many loops and pushes open.
  unsigned stackElements(unsigned loops, unsigned pushes) const;
  /// The same in the entries that the program's configuration counts.
  unsigned stackEntries(unsigned loops, unsigned pushes) const { return (stackElements(loops, pushes) + 3) / 4; }
  /// Whether a bug forbids ALU_PUSH_BEFORE as the push that brings the stack to so many loops and pushes.
  bool needsSeparatePush(unsigned loops, unsigned pushes) const;
};

ArrayRef<Chip> chips();
/// Null if there is none.
const Chip* chipNamed(std::string_view name);
const Chip* chipWithElfFlags(uint32_t flags);

/// Of the 128 registers, the driver keeps the last four as temporaries that live for one clause.
inline constexpr unsigned gprCount = 128, firstClauseTemporary = 124;
/// In 64-bit slots, literals included.
inline constexpr unsigned aluClauseSlots = 128;
inline constexpr unsigned bundleLiterals = 4;
/// A kcache window locks one or two lines of so many four-word constants.
inline constexpr unsigned kcacheLineConstants = 16;
inline constexpr unsigned maxGroupItems = 256;
inline constexpr unsigned ratCount = 12, samplerCount = 18;

} // namespace skerry::r600
