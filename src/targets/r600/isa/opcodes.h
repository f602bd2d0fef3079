// The instructions of the R600 family: their numbers in each generation, operands and slots.
#pragma once

#include "targets/r600/isa/chips.h"

#include <array>

namespace skerry::r600 {

/// A number for each generation; -1 where the instruction is absent.
using Numbers = std::array<int16_t, generationCount>;

struct OpInfo {
  std::string_view name;
  Numbers numbers;

  bool existsOn(Generation generation) const { return numbers[static_cast<size_t>(generation)] >= 0; }
  unsigned number(Generation generation) const {
    assert(existsOn(generation));
    return static_cast<unsigned>(numbers[static_cast<size_t>(generation)]);
  }
};

/// Where in a bundle an ALU instruction may be.
enum class Slots : uint8_t {
  None,
  /// The one of X, Y, Z and W that is its destination's channel.
  Vector,
  /// T. Cayman has none: there the instruction is repeated in X, Y and Z, and in W if that is to be written.
  Trans,
  Any,
  /// One instruction in each of X, Y, Z and W.
  Four,
};

inline constexpr unsigned transSlot = 4;

enum class AluOp : uint8_t {
#define ALU(name, ...) name,
#include "targets/r600/isa/alu_ops.def"
#undef ALU
};

struct AluInfo : OpInfo {
  enum Trait : uint16_t {
    /// Its sources are floats, so that negation and absolute value apply.
    FloatIn = 1,
    /// Its result is a float, so that clamping and the output modifier apply.
    FloatOut = 2,
    Float = FloatIn | FloatOut,
    /// In its first two sources.
    Commutes = 4,
    /// All four slots get one result.
    Reduces = 8,
    Predicate = 16,
    Kill = 32,
    SetsAddress = 64,
    Lds = 128,
    /// Puts its result on the LDS queue.
    Queues = 256,
  };

  uint8_t sources;
  std::array<Slots, generationCount> slotsByGeneration;
  unsigned traits;

  bool has(Trait trait) const { return traits & trait; }
  Slots slots(Generation generation) const { return slotsByGeneration[static_cast<size_t>(generation)]; }
  /// Whether it has the OP3 format, which always writes and has no absolute value or output modifier.
  bool isOp3() const { return sources == 3 && !has(Lds); }
};

/// The OP3 number that all LDS instructions share.
inline constexpr unsigned ldsIndexedOp = 0x11;

/// What the 9-bit select of an ALU source names. Registers are 0 to 127.
namespace select {
enum : uint16_t {
  /// Each kcache window has 32 constants.
  Kcache0 = 128,
  Kcache1 = 160,
  QueueA = 219,
  QueueB = 220,
  QueueAPop = 221,
  QueueBPop = 222,
  WaveId = 231,
  EngineId = 233,
  Zero = 248,
  OneFloat = 249,
  OneInt = 250,
  MinusOneInt = 251,
  Half = 252,
  Literal = 253,
  PreviousVector = 254,
  PreviousScalar = 255,
  /// From Evergreen on. Before, 256 to 511 are the constant file.
  Kcache2 = 256,
  Kcache3 = 288,
};
} // namespace select

/// The cycle in which each source is read, by bank swizzle.
using ReadCycles = std::array<uint8_t, 3>;
inline constexpr ReadCycles vectorReadCycles[] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};
inline constexpr ReadCycles transReadCycles[] = {{2, 1, 0}, {1, 2, 2}, {2, 1, 2}, {2, 2, 1}};

/// Which fields a control-flow instruction has. An Alu one's number is in a field of four bits.
enum class CfFormat : uint8_t { Plain, Fetch, Alu, Export, Stream, Rat };

enum class CfOp : uint8_t {
#define CF(name, ...) name,
#include "targets/r600/isa/other_ops.def"
};

struct CfInfo : OpInfo {
  CfFormat format;
};

enum class FetchOp : uint8_t {
#define FETCH(name, ...) name,
#include "targets/r600/isa/other_ops.def"
};

/// What a MEM_RAT instruction does. Each atomic has a form that returns the old value, numbered `ratReturns` higher.
enum class RatOp : uint8_t {
#define RAT(name, ...) name,
#include "targets/r600/isa/other_ops.def"
};
inline constexpr unsigned ratReturns = 32;

/// How a vertex fetch's data lies in memory.
struct DataFormat {
  uint8_t number, channels;
  /// Of each channel.
  uint8_t bytes;
  bool isFloat = false;
};
inline constexpr DataFormat dataFormats[] = {
    {0x01, 1, 1},       {0x07, 2, 1},       {0x1A, 4, 1},       {0x05, 1, 2},       {0x0F, 2, 2},
    {0x1F, 4, 2},       {0x0D, 1, 4},       {0x1D, 2, 4},       {0x2F, 3, 4},       {0x22, 4, 4},
    {0x06, 1, 2, true}, {0x10, 2, 2, true}, {0x20, 4, 2, true}, {0x0E, 1, 4, true}, {0x1E, 2, 4, true},
    {0x30, 3, 4, true}, {0x23, 4, 4, true},
};
/// Null if there is none.
const DataFormat* dataFormatNumbered(unsigned number);

/// The resources that the driver binds for a kernel's fetches.
namespace resource {
enum : uint8_t {
  Global = 1,
  Code = 2,
  Parameters = 3,
  /// The images that are read. Those that are written are RAT 1 and up; RAT 0 is global memory.
  FirstImage = 18,
  /// Where the atomics on RAT 0 return their old values. Its address counts dwords.
  Returned = 160,
};
} // namespace resource

const AluInfo& info(AluOp op);
const CfInfo& info(CfOp op);
const OpInfo& info(FetchOp op);
const OpInfo& info(RatOp op);

/// The rows in the order of their enumerators.
ArrayRef<AluInfo> aluOps();
ArrayRef<CfInfo> cfOps();
ArrayRef<OpInfo> fetchOps();
ArrayRef<OpInfo> ratOps();

} // namespace skerry::r600
