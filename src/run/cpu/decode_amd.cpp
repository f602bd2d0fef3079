// AMD's ids, barriers and hints, and the way to its other instructions.
#include "dialects/llvm/build.h"
#include "dialects/llvm/inline_asm.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "run/cpu/amd_decoder.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>

namespace skerry::cpu {
namespace {

struct ControlDecoder : AmdInstruction {
  /// The HSA dispatch packet, or the implicit arguments of code object version 5.
  Word makeLaunchRecord(bool isPacket) {
    using namespace llvm::support::endian;
    const Launch& launch = decoder.device.launch;
    const Word address =
        decoder.device.addBuffer(isPacket ? "the dispatch packet" : "the implicit arguments", 256, true, op.location());
    char* record = decoder.device.bufferNear(address)->data.data();
    for (size_t axis = 0; axis < 3; ++axis) {
      write16le(record + (isPacket ? 4 : 12) + 2 * axis, static_cast<uint16_t>(launch.block[axis]));
      write32le(record + (isPacket ? 12 : 0) + 4 * axis, launch.grid[axis] * (isPacket ? launch.block[axis] : 1));
    }
    write16le(record + (isPacket ? 2 : 64), static_cast<uint16_t>(dimensionsOf(launch)));
    write32le(record + (isPacket ? 28 : 120), launch.sharedBytes);
    return address;
  }

  bool decodeId() {
    const Launch& launch = decoder.device.launch;
    const auto axis = static_cast<size_t>(name.back() - 'x');
    const auto fixed = [&](Word value) { decoder.define(op.result(), decoder.constant(value)); };
    if (op.resultCount() != 1) return false;
    if (is("workitem.id") && axis < 3)
      decoder.perThread(result(), [axis](Warp& warp, unsigned lane) { return warp.localId(lane)[axis]; });
    else if (is("workgroup.id") && axis < 3)
      decoder.perThread(result(), [axis](Warp& warp, unsigned) { return warp.group.position[axis]; });
    else if (is("workgroup.dim") && axis < 3)
      fixed(launch.block[axis]);
    else if (is("grid.dim") && axis < 3)
      fixed(launch.grid[axis]);
    else if (is("wavefrontsize"))
      fixed(decoder.program.laneCount);
    else if (is("dispatch.ptr") || is("implicitarg.ptr"))
      fixed(makeLaunchRecord(is("dispatch.ptr")));
    else if (is("s.memtime") || is("s.memrealtime"))
      decoder.perThread(result(), [](Warp& warp, unsigned) { return warp.group.readClock(); });
    else if (is("mbcnt"))
      decodeMbcnt(is("mbcnt.hi") ? 32 : 0);
    else
      return false;
    return true;
  }

  void decodeMbcnt(unsigned shift) {
    const Reg below = decoder.temporary();
    decoder.perThread(below, [shift](Warp&, unsigned lane) { return lowBits(lane) >> shift & lowBits(32); });
    decoder.lanewise(
        {below, argument(0)[0], argument(1)[0]}, 32, Spread::Everywhere,
        [](Word lanes, Word mask, Word base) { return (std::popcount(lanes & mask) + base) & lowBits(32); }, result());
  }

  bool decodeControl() {
    constexpr Word overflowMode = 1 | 23 << 6; // Bit 23 of the MODE register.
    if (is("barrier") || is("s.barrier.wait") || name == "s.barrier")
      decoder.barrier(false);
    else if (is("s.setreg") && immediate(0) == overflowMode)
      decoder.step({}, argument(1), [](Warp& warp, const Instruction& self) {
        warp.clampsOverflow = (warp[self.input(0)].bits()[std::countr_zero(warp.active)] & 1) != 0;
      });
    else
      return isHint();
    return true;
  }

  bool isHint() const { return rocdl::isHint(name) && op.resultCount() == 0; }
};

/// Assembly that only waits, or that hides values from the optimiser by tying its outputs to its inputs.
void decodeAssembly(Decoder& decoder, ll::InlineAsmOp op) {
  for (llvm::StringRef line : llvm::split(op.asmString().bytes(), '\n')) {
    line = line.split(';').first.trim();
    if (line == "s_barrier")
      decoder.barrier(false);
    else if (!line.empty() && !rocdl::isHint(rocdl::withDots(line.take_until(llvm::isSpace))))
      decoder.refuse(format("the inline assembly '{}'", std::string_view(line)));
  }
  const ll::AsmConstraints constraints = ll::constraintsOf(op);
  SmallVector<Reg> results;
  for (size_t output = 0; output < constraints.outputCount; ++output)
    for (const auto [constraint, operand] :
         llvm::zip(llvm::drop_begin(constraints.all, constraints.outputCount), op.operands()))
      if (static_cast<size_t>(constraint.tiedTo) == output) llvm::append_range(results, decoder.in(operand));
  if (op.resultCount() == 0) return;
  if (results.size() != decoder.piecesOf(op.resultType()).size())
    decoder.refuse("inline assembly with an output of its own");
  decoder.define(op.result(), results);
}

} // namespace

Regs AmdInstruction::argument(size_t i) const {
  if (i >= op.operands().size()) fail(op, "has too few operands");
  return decoder.in(op.operand(i));
}

Reg AmdInstruction::result() const {
  const Regs regs = decoder.out(op);
  if (regs.size() != 1) fail(op, "has the wrong type of result");
  return regs.front();
}

SmallVector<Piece> AmdInstruction::wordsOf(Type type, unsigned bits) const {
  SmallVector<Piece> words;
  const auto total = static_cast<unsigned>(8 * decoder.layout.storeSize(type));
  for (unsigned done = 0; done < total; done += bits)
    words.push_back({done / 8, static_cast<uint8_t>(std::min(bits, total - done))});
  return words;
}

std::optional<FloatKind> AmdInstruction::byteFloat(llvm::StringRef text) const {
  const bool isOcp = decoder.program.hasOcpFloats;
  if (text.starts_with("fp8")) return isOcp ? FloatKind::f8E4M3FN : FloatKind::f8E4M3FNUZ;
  if (text.starts_with("bf8")) return isOcp ? FloatKind::f8E5M2 : FloatKind::f8E5M2FNUZ;
  return std::nullopt;
}

bool decodeAmd(Decoder& decoder, OpRef op, std::string_view fullName) {
  if (const auto assembly = op.as<ll::InlineAsmOp>()) {
    decodeAssembly(decoder, assembly);
    return true;
  }
  const std::optional<std::string> name = rocdl::instructionName(fullName);
  if (!name) return false;
  ControlDecoder instruction{{decoder, op, *name}};
  return instruction.decodeId() || instruction.decodeControl() || decodeAmdLanes(instruction) ||
         decodeAmdMemory(instruction) || decodeAmdScalar(instruction) || decodeAmdMatrix(instruction);
}

} // namespace skerry::cpu
