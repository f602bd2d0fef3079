// A kernel or a shader, decoded from its bytes. Every address counts 64-bit slots from the entry point.
#pragma once

#include "targets/r600/isa/object.h"
#include "targets/r600/isa/opcodes.h"

namespace skerry::r600::isa {

struct Operand {
  /// A register's number, or one of `select`.
  uint16_t select = 0;
  uint8_t channel = 0;
  /// Whether AR is added to the register's number.
  bool isRelative = false;
  bool negate = false, absolute = false;

  bool isGpr() const { return select < gprCount; }
  /// Which kcache window it reads, if any.
  std::optional<unsigned> window() const {
    if (select >= select::Kcache0 && select < select::Kcache1 + windowSize)
      return (select - select::Kcache0) / windowSize;
    if (select >= select::Kcache2 && select < select::Kcache3 + windowSize)
      return 2 + (select - select::Kcache2) / windowSize;
    return {};
  }
  unsigned indexInWindow() const { return select % windowSize; }
  bool operator==(const Operand&) const = default;

  static constexpr unsigned windowSize = 2 * kcacheLineConstants;
};

enum class Predication : uint8_t { Off, Reserved, IfFalse, IfTrue };

struct AluInstruction {
  uint32_t address = 0;
  AluOp op = AluOp::NOP;
  /// The unit that the hardware gives it: 0 to 3, or `transSlot`.
  uint8_t slot = 0;
  std::array<Operand, 3> operands;
  Operand destination;
  bool writes = false, clamps = false, updatesMask = false, updatesPredicate = false;
  /// 1, 2 and 3 scale the result by 2, 4 and 0.5.
  uint8_t outputModifier = 0;
  uint8_t bankSwizzle = 0, indexMode = 0;
  Predication predication = Predication::Off;
  /// How many dwords after the first LDS_WRITE_REL writes the second.
  uint8_t ldsOffset = 0;

  ArrayRef<Operand> sources() const { return ArrayRef(operands).take_front(info(op).sources); }
};

struct Bundle {
  SmallVector<AluInstruction, 5> instructions;
  std::array<uint32_t, bundleLiterals> literals = {};

  bool reads(unsigned select) const {
    return llvm::any_of(instructions, [&](const AluInstruction& instruction) {
      return llvm::any_of(instruction.sources(), [&](const Operand& source) { return source.select == select; });
    });
  }
};

/// For each channel: a channel's number, or one of the three below.
using Swizzle = std::array<uint8_t, 4>;
inline constexpr uint8_t swizzleZero = 4, swizzleOne = 5, swizzleMasked = 7;

enum class NumberFormat : uint8_t { Normalized, Integer, Scaled, Reserved };

struct Fetch {
  uint32_t address = 0;
  FetchOp op = FetchOp::VFETCH;
  uint8_t resource = 0, sourceGpr = 0, destinationGpr = 0;
  Swizzle source = {swizzleMasked, swizzleMasked, swizzleMasked, swizzleMasked}, destination = {};

  // A vertex fetch.
  uint8_t dataFormat = 0;
  NumberFormat numberFormat = NumberFormat::Normalized;
  bool isSigned = false;
  uint16_t byteOffset = 0;

  // A texture fetch.
  uint8_t sampler = 0;
  /// A bit for each coordinate that runs from 0 to 1, rather than counting texels.
  uint8_t normalized = 0;
  /// In half texels.
  std::array<int8_t, 3> offsets = {};
};

/// Lines of a constant buffer that an ALU clause locks.
struct KcacheWindow {
  uint8_t buffer = 0, firstLine = 0, lines = 0;
};

enum class ExportKind : uint8_t { Pixel, Position, Parameter, Reserved };

/// The fields of an export or of a write to memory.
struct Transfer {
  uint8_t gpr = 0, indexGpr = 0;
  /// How many consecutive registers it sends.
  uint8_t burst = 1;
  /// The first export target, the dword in a stream's vertex, or the RAT.
  uint16_t base = 0;
  ExportKind kind = ExportKind::Pixel;
  /// A write to memory has each channel in its own place, or masked.
  Swizzle swizzle = {};
  RatOp ratOp = RatOp::NOP;
  bool returns = false, isIndexed = false;
  /// Whether WAIT_ACK waits for it.
  bool isAcknowledged = false;
};

struct CfInstruction {
  uint32_t address = 0;
  CfOp op = CfOp::NOP;
  /// Where it jumps, or where its clause is.
  uint32_t target = 0;
  uint32_t clauseSlots = 0;
  uint8_t popCount = 0;
  bool endsProgram = false;
  /// The R600 generation's mark on an ALU clause with a MOVA_INT.
  bool usesWaterfall = false;
  /// The last two come from an ALU_EXTENDED before it.
  std::array<KcacheWindow, 4> windows;
  std::vector<Bundle> bundles;
  std::vector<Fetch> fetches;
  Transfer transfer;

  bool jumps() const;
  /// The constant that a kcache operand of its clause reads, as an index of four-word constants.
  unsigned constantIndex(const Operand& operand) const {
    return windows[*operand.window()].firstLine * kcacheLineConstants + operand.indexInWindow();
  }
};

struct Program {
  const Object& object;
  const EntryPoint& entry;
  /// By address.
  std::vector<CfInstruction> instructions;

  const Chip& chip() const { return *object.chip; }
  /// Both words of a slot; nothing past the end of the code.
  std::optional<uint64_t> slotAt(uint64_t address) const;
  /// Throws an error that names the instruction at that address, if it has been decoded.
  [[noreturn]] void refuse(uint32_t address, std::string_view why) const;
};

/// Throws for what has no meaning, such as an unknown opcode or a clause that ends inside a bundle. It does not check
/// the rules that a program must keep to run.
Program decode(const Object& object, const EntryPoint& entry);

} // namespace skerry::r600::isa
