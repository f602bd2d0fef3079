// Fetches, writes and exports name whole registers. This pass has their operands computed where they are wanted.
#include "targets/r600/passes.h"

namespace skerry::r600::codegen {
namespace {

/// Whether an instruction can pick its operands from any channels of the register, or from the constants 0 and 1.
enum class Swizzle : uint8_t { Fixed, Free };

class VectorMerger {
public:
  explicit VectorMerger(MachineFunction& function) : function(function), definedAt(function.variables.size()) {}

  void run() {
    for (MachineBlock& block : function.blocks) {
      output = &block.instructions;
      blockStart = time += writesInFlight;
      std::vector<Instruction> old = std::exchange(block.instructions, {});
      output->reserve(old.size() + old.size() / 4);
      for (Instruction& instruction : old) {
        mergeSources(instruction);
        noteResults(instruction);
        output->push_back(std::move(instruction));
      }
    }
  }

private:
  void mergeSources(Instruction& instruction) {
    const MutableArrayRef<Operand> sources = instruction.sources;
    if (instruction.kind == Instruction::Kind::Write) {
      gather(sources.take_front(channelCount), Swizzle::Fixed);
      gather(sources.drop_front(channelCount), Swizzle::Fixed);
    } else if (instruction.kind == Instruction::Kind::Export ||
               (instruction.kind == Instruction::Kind::Fetch && sources.size() > 1)) {
      gather(sources, Swizzle::Free);
    } else if (instruction.has(AluInfo::Reduces)) {
      spread(sources);
    }
    if (instruction.leavesRegisters()) ++time;
  }

  void noteResults(const Instruction& instruction) {
    const ArrayRef<Operand> results = instruction.results;
    const Group group =
        instruction.kind == Instruction::Kind::Fetch && results.size() > 1 ? function.addGroup() : Group();
    // Pairs take turns with the halves of a register.
    const unsigned first = results.size() == 2 ? 2 * (pairCount++ % 2) : 0;
    for (const auto [lane, result] : llvm::enumerate(results)) {
      if (!result.isVariable()) continue;
      definedAt[result.variable()] = time;
      if (results.size() > 1) function[result.variable()] = {group, static_cast<uint8_t>(first + lane)};
    }
  }

  /// Whether it may be given that channel. One that was computed long ago would keep others out of it.
  bool canJoin(Operand operand, unsigned channel) const {
    if (!operand.isVariable() || operand.isModified() || operand.value >= definedAt.size()) return false;
    const MachineFunction::VariableFacts facts = function[operand.variable()];
    const uint32_t defined = definedAt[operand.variable()];
    return defined >= blockStart && time - defined < writesInFlight &&
           (facts.channel == channel || facts.channel == anyChannel);
  }

  Operand copyOf(Operand operand) {
    const Operand copy = Operand::of(function.addVariable({}));
    output->push_back(Instruction::alu(AluOp::MOV, copy, {operand}));
    return copy;
  }

  static bool needsChannel(Operand lane, Swizzle swizzle) {
    return lane && (swizzle == Swizzle::Fixed || !(lane.is(0) || lane == Operand::real(1)));
  }

  bool isGathered(ArrayRef<Operand> lanes, Swizzle swizzle) const {
    Variable first;
    for (const auto [channel, lane] : llvm::enumerate(lanes)) {
      if (!needsChannel(lane, swizzle)) continue;
      if (!lane.isVariable() || lane.isModified()) return false;
      if (!first) first = lane.variable();
      const MachineFunction::VariableFacts facts = function[lane.variable()];
      if ((swizzle == Swizzle::Fixed && facts.channel != channel) ||
          (lane.variable() != first && (!facts.group || facts.group != function[first].group)))
        return false;
    }
    return true;
  }

  void gather(MutableArrayRef<Operand> lanes, Swizzle swizzle) {
    if (isGathered(lanes, swizzle)) return;
    const auto isPlaced = [&](Operand lane) { return needsChannel(lane, swizzle); };
    const Group group = llvm::count_if(lanes, isPlaced) > 1 ? function.addGroup() : Group();
    const SmallVector<Operand, channelCount> given(lanes);
    for (const auto [channel, lane] : llvm::enumerate(lanes)) {
      if (!isPlaced(lane)) continue;
      if (const size_t same = llvm::find(given, lane) - given.begin(); swizzle == Swizzle::Free && same < channel) {
        lane = lanes[same];
        continue;
      }
      if (!canJoin(lane, channel) || function[lane.variable()].group) lane = copyOf(lane);
      function[lane.variable()] = {group, static_cast<uint8_t>(channel)};
    }
  }

  /// Each slot of a reduction reads its own channel, so that the ports suffice, and so do the literals.
  void spread(MutableArrayRef<Operand> sources) {
    const size_t perSlot = sources.size() / channelCount;
    unsigned literals = 0;
    for (const auto [i, source] : llvm::enumerate(sources)) {
      const size_t channel = i / perSlot;
      if (!source.isVariable() && (!source.needsLiteralSlot() || ++literals <= bundleLiterals)) continue;
      if (source.isVariable() && function[source.variable()].channel == channel) continue;
      if (!canJoin(source.unmodified(), channel)) source = copyOf(source);
      function[source.variable()].channel = channel;
    }
  }

  MachineFunction& function;
  std::vector<Instruction>* output = nullptr;
  /// Time is counted in writes.
  IdMap<Variable, uint32_t> definedAt;
  uint32_t time = 0, blockStart = 0;
  unsigned pairCount = 0;
};

} // namespace

void mergeVectors(MachineFunction& function) { VectorMerger(function).run(); }

} // namespace skerry::r600::codegen
