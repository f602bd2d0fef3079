// A module decoded for the CPU executor: flat instructions on registers that hold one word for each lane of a warp.
// Vectors, aggregates and wide integers take a register for each piece, so most instructions see scalars only.
#pragma once

#include "dialects/llvm/arithmetic.h"

#include <llvm/Support/Allocator.h>

#include <bit>
#include <deque>

namespace skerry::cpu {

/// A scalar of up to 64 bits, zero-extended.
using Word = uint64_t;
using LaneMask = uint64_t;

inline constexpr unsigned mostLanes = 64;

using ll::lowBits;
constexpr LaneMask laneBit(unsigned lane) { return LaneMask(1) << lane; }

/// `for (const unsigned lane : Lanes(mask))`
struct Lanes {
  explicit Lanes(LaneMask mask) : mask(mask) {}
  Lanes begin() const { return *this; }
  static Lanes end() { return Lanes(0); }
  unsigned operator*() const { return std::countr_zero(mask); }
  void operator++() { mask &= mask - 1; }
  bool operator==(const Lanes&) const = default;

  LaneMask mask;
};

/// An offset in words: in the current frame or, with the top bit set, among the program's constants.
enum class Reg : uint32_t {};
inline constexpr uint32_t constantBit = 1U << 31;

/// Why bits are undefined: the index of a site, twice, plus 1 for poison and 0 for uninitialised memory.
using Origin = uint32_t;
constexpr Origin uninitialisedAt(uint32_t site) { return 2 * site; }
constexpr Origin poisonAt(uint32_t site) { return 2 * site + 1; }
constexpr bool isPoison(Origin origin) { return origin % 2 == 1; }

/// One lane of a register.
struct Cell {
  Word bits = 0;
  Word undefined = 0;
  Origin origin = 0;
};

/// A register's storage. Undefined bits are rare, so their masks and origins count only for lanes in `tainted`.
class Register {
public:
  Register(Word* storage, unsigned laneCount) : storage(storage), laneCount(laneCount) {}
  static unsigned words(unsigned laneCount) { return 2 + 2 * laneCount + laneCount / 2; }

  Word* bits() const { return storage + 2; }
  LaneMask& tainted() const { return storage[0]; }

  void fill(Word value) const {
    std::fill_n(bits(), laneCount, value);
    tainted() = 0;
  }
  Cell get(unsigned lane) const {
    if ((tainted() & laneBit(lane)) == 0) return {bits()[lane]};
    return {bits()[lane], bits()[laneCount + lane], static_cast<Origin>(originWord(lane) >> (lane % 2 * 32))};
  }
  void set(unsigned lane, Cell cell) const {
    bits()[lane] = cell.bits;
    tainted() &= ~laneBit(lane);
    if (cell.undefined == 0) return;
    tainted() |= laneBit(lane);
    bits()[laneCount + lane] = cell.undefined;
    const unsigned shift = lane % 2 * 32;
    originWord(lane) = (originWord(lane) & ~(lowBits(32) << shift)) | Word(cell.origin) << shift;
  }

private:
  Word& originWord(unsigned lane) const { return bits()[2 * laneCount + lane / 2]; }

  Word* storage;
  unsigned laneCount;
};

/// How undefined bits of the inputs reach the output.
enum class Spread : uint8_t {
  Everywhere,
  Upwards,  ///< As a carry does.
  Union,    ///< Each stays in its place.
  And,      ///< The same, unless the other input has a defined 0 there.
  Or,       ///< The same, unless the other input has a defined 1 there.
  Moved,    ///< The operation moves them as it moves bits.
  Shifted,  ///< The same for the first input; the others say how far.
  Selected, ///< The first input picks one of the others.
};

class Warp;

struct Instruction {
  void (*run)(Warp&, const Instruction&);
  /// The outputs, then the inputs.
  const Reg* regs;
  /// What `run` captured when it was decoded.
  const void* closure;
  uint32_t outputCount, inputCount;
  /// Indexes `Program::sites`.
  uint32_t site;
  uint8_t width = 64; ///< Of the output.
  Spread spread = Spread::Everywhere;

  ArrayRef<Reg> outputs() const { return {regs, outputCount}; }
  ArrayRef<Reg> inputs() const { return {regs + outputCount, inputCount}; }
  Reg output(size_t i = 0) const { return regs[i]; }
  Reg input(size_t i) const { return regs[outputCount + i]; }
};

/// The op that instructions came from.
struct Site {
  Location location;
  std::string_view name;
};

struct Function {
  Type signature;
  std::vector<Instruction> code;
  /// The index in `code` of each label.
  std::vector<uint32_t> labels;
  std::vector<Reg> parameters;
  uint32_t frameWords = 0;
};

/// Whose rules apply: they number address spaces differently, and only AMD's lanes run in lockstep.
enum class Platform : uint8_t { Nvidia, Amd, OpenCl };

struct Program {
  Platform platform = Platform::Nvidia;
  unsigned laneCount = 32;
  bool checked = true;
  /// The threads spell out one program on whole tiles, as Triton's do. Several may hold the same element, of which one
  /// is stored, and those that are masked off compute values that nothing uses.
  bool isTileProgram = false;
  /// AMD's 8-bit floats are OCP's, not those without a negative zero that gfx942 has.
  bool hasOcpFloats = false;
  std::deque<Function> functions;
  std::vector<Word> constants;
  std::vector<Site> sites;
  llvm::BumpPtrAllocator arena;
};

} // namespace skerry::cpu
