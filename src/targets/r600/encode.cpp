// The bits of a program: its control flow, then its fetch clauses, then its ALU clauses.
#include "targets/r600/encode.h"

#include "ir/diagnostics.h"

#include <llvm/Support/MathExtras.h>

namespace skerry::r600::codegen {
namespace {

constexpr uint32_t barrier = 1U << 31, endOfProgram = 1U << 21;

/// What the address of an ALU clause can name.
constexpr uint32_t mostSlots = 1U << 22;

/// In a swizzle, after the four channels.
enum : uint32_t { pickZero = 4, pickOne = 5, pickNothing = 7 };

constexpr uint32_t bit(bool isSet, unsigned position) { return isSet ? 1U << position : 0; }

class Encoder {
public:
  explicit Encoder(const MachineFunction& function)
      : function(function), chip(function.chip), result{function.name}, words(result.words) {}

  EncodedFunction run() {
    const size_t count = function.control.size();
    words.resize(2 * llvm::alignTo(count, 2));
    for (const Clause::Kind kind : {Clause::Kind::Fetch, Clause::Kind::Alu, Clause::Kind::Write})
      for (const auto [number, control] : llvm::enumerate(function.control))
        if ((control.clause ? control.clause->kind : Clause::Kind::Write) == kind) {
          const auto [first, second] = encodeControl(control);
          words[2 * number] = first;
          words[2 * number + 1] = second | barrier;
        }
    if (nextSlot() > mostSlots)
      fail(function.location, "'{}' runs out of room for code: it has {} slots, and {} reaches {}", function.name,
           nextSlot(), chip.name, mostSlots);
    if (!chip.isCayman()) words[2 * count - 1] |= endOfProgram;
    configure();
    return std::move(result);
  }

private:
  using Slot = std::pair<uint32_t, uint32_t>;

  template <class Op>
  uint32_t numberOf(Op op) const {
    return info(op).number(chip.generation);
  }
  uint32_t nextSlot() const { return words.size() / 2; }

  /// The register that holds the variables among the lanes.
  uint32_t registerOf(ArrayRef<Operand> lanes) const {
    const Operand* found = llvm::find_if(lanes, std::mem_fn(&Operand::isVariable));
    return found == lanes.end() ? 0 : function.registerOf(*found);
  }

  uint32_t sourceSwizzle(ArrayRef<Operand> lanes, uint32_t ifUnused) const {
    uint32_t swizzle = 0;
    for (const auto [i, lane] : llvm::enumerate(lanes))
      swizzle |= (lane.isVariable() ? function.channelOf(lane)
                  : !lane           ? ifUnused
                  : lane.is(0)      ? pickZero
                                    : pickOne)
                 << 3 * i;
    return swizzle;
  }

  // Fetches.

  uint32_t encodeDestination(ArrayRef<Operand> results) const {
    std::array<uint32_t, channelCount> picks{pickNothing, pickNothing, pickNothing, pickNothing};
    for (const auto [lane, variable] : llvm::enumerate(results))
      if (variable) picks[function.channelOf(variable)] = lane;
    return registerOf(results) | picks[0] << 9 | picks[1] << 12 | picks[2] << 15 | picks[3] << 18;
  }

  void encodeVertexFetch(const Instruction& fetch) {
    constexpr uint32_t noIndexOffset = 2 << 5, asIntegers = 1 << 28, megaFetch = 1 << 19;
    // By the logarithm of the bytes: 8, 16, 32, 32_32 and 32_32_32_32.
    constexpr uint32_t formats[] = {0x01, 0x05, 0x0D, 0x1D, 0x22};
    const Transfer& transfer = fetch.transfer;
    const uint32_t bytes = transfer.bytes * fetch.results.size();
    words.push_back(numberOf(transfer.fetch) | noIndexOffset | transfer.resource << 8 |
                    registerOf(fetch.sources) << 16 | function.channelOf(fetch.sources[0]) << 24 |
                    (chip.isCayman() ? 0 : bytes << 26));
    words.push_back(encodeDestination(fetch.results) | formats[llvm::Log2_32(bytes)] << 22 | asIntegers);
    words.push_back(transfer.offset | (chip.isCayman() ? 0 : megaFetch));
  }

  void encodeTextureFetch(const Instruction& fetch) {
    const Transfer& transfer = fetch.transfer;
    const auto offset = [&](unsigned axis) {
      return (static_cast<uint32_t>(transfer.texelOffsets[axis]) & 31) << 5 * axis;
    };
    words.push_back(numberOf(transfer.fetch) | transfer.resource << 8 | registerOf(fetch.sources) << 16);
    words.push_back(encodeDestination(fetch.results) | uint32_t(transfer.normalized) << 28);
    words.push_back(offset(0) | offset(1) | offset(2) | transfer.sampler << 15 |
                    sourceSwizzle(fetch.sources, pickZero) << 20);
  }

  Slot encodeFetchClause(const Clause& clause) {
    const uint32_t address = nextSlot(), more = clause.instructions.size() - 1;
    for (const Instruction& fetch : clause.instructions) {
      if (fetch.transfer.fetch == FetchOp::VFETCH)
        encodeVertexFetch(fetch);
      else
        encodeTextureFetch(fetch);
      words.push_back(0);
    }
    return {address, chip.hasCompute() ? more << 10 : (more & 7) << 10 | more >> 3 << 19};
  }

  // ALU clauses.

  /// The select and the channel.
  std::pair<uint32_t, uint32_t> locate(Operand source, const Clause& clause) {
    if (source.needsLiteralSlot()) {
      const size_t position = llvm::find(literals, source.unmodified()) - literals.begin();
      if (position == literals.size()) literals.push_back(source.unmodified());
      return {select::Literal, position};
    }
    switch (source.kind) {
    case Operand::Kind::Literal: return {source.inlineSelect().value_or(0), 0};
    case Operand::Kind::Special: return {source.value, 0};
    case Operand::Kind::Forwarded:
      if (source.value == transSlot) return {select::PreviousScalar, 0};
      return {select::PreviousVector, source.value};
    case Operand::Kind::Uniform: {
      const uint32_t first = clause.windows[0] == source.value / windowWords ? select::Kcache0 : select::Kcache1;
      return {first + source.value % windowWords / channelCount, source.value % channelCount};
    }
    default: return {function.registerOf(source), function.channelOf(source)};
    }
  }

  uint32_t encodeSource(Operand source, const Clause& clause) {
    const auto [selected, channel] = locate(source, clause);
    return selected | bit(source.kind == Operand::Kind::IndexedElement, 9) | channel << 10 | bit(source.isNegated, 12);
  }

  void encodeOperation(const Operation& operation, const Clause& clause) {
    const AluInfo& about = info(operation.op);
    std::array<uint32_t, 3> sources = {};
    llvm::transform(operation.usedSources(), sources.begin(),
                    [&](Operand source) { return encodeSource(source, clause); });
    // Mesa gives this instruction the mode of the loop's index, though it indexes nothing.
    const uint32_t indexMode = operation.op == AluOp::MOVA_GPR_INT ? 4 : 0;
    words.push_back(sources[0] | sources[1] << 13 | indexMode << 26 | static_cast<uint32_t>(operation.guard) << 29 |
                    bit(operation.endsBundle, 31));

    uint32_t second = operation.bankSwizzle << 18 | operation.channel << 29;
    if (operation.result)
      second |=
          function.registerOf(operation.result) << 21 | bit(operation.result.kind == Operand::Kind::IndexedElement, 28);
    if (about.has(AluInfo::Lds))
      second |= sources[2] | ldsIndexedOp << 13 | numberOf(operation.op) << 21;
    else if (about.isOp3())
      second |= sources[2] | numberOf(operation.op) << 13;
    else
      second |= bit(operation.sources[0].isAbsolute, 0) | bit(operation.sources[1].isAbsolute, 1) |
                bit(operation.setsExecuteMask, 2) | bit(about.has(AluInfo::Predicate), 3) |
                bit(static_cast<bool>(operation.result), 4) |
                numberOf(operation.op) << (chip.generation == Generation::R600 ? 8 : 7);
    words.push_back(second);
  }

  void encodeLiterals() {
    for (const Operand literal : literals) {
      if (literal.kind == Operand::Kind::Table) result.tableAddresses.push_back(words.size());
      words.push_back(literal.value);
    }
    if (literals.size() % 2 != 0) words.push_back(0);
    literals.clear();
  }

  Slot encodeAluClause(const Clause& clause) {
    constexpr uint32_t lockTwoLines = 2, usesWaterfall = 25, windowsPerBuffer = Operand::bufferWords / windowWords;
    Slot slot{nextSlot(), (clause.slots - 1) << 18};
    for (const auto [i, window] : llvm::enumerate(clause.windows)) {
      slot.first |= window / windowsPerBuffer << (22 + 4 * i);
      slot.second |= window % windowsPerBuffer * 2 << (2 + 8 * i);
      (i == 0 ? slot.first : slot.second) |= lockTwoLines << (i == 0 ? 30 : 0);
    }
    for (const Operation& operation : clause.operations) {
      encodeOperation(operation, clause);
      if (operation.endsBundle) encodeLiterals();
      slot.second |= bit(operation.op == AluOp::MOVA_INT && chip.generation == Generation::R600, usesWaterfall);
    }
    return slot;
  }

  // Control flow.

  Slot encodeExport(const Instruction& write) const {
    constexpr uint32_t fourWords = 3U << 30;
    return {write.transfer.offset | write.transfer.resource << 13 | registerOf(write.sources) << 15 | fourWords,
            sourceSwizzle(write.sources, pickNothing)};
  }

  /// A bit for each of the four sources that is written.
  static uint32_t channelsOf(const Instruction& write) {
    uint32_t channels = 0;
    for (unsigned channel = 0; channel < channelCount; ++channel)
      channels |= bit(bool(write.sources[channel]), channel);
    return channels;
  }

  Slot encodeStreamWrite(const Instruction& write) const {
    constexpr uint32_t largestArray = 0xFFF;
    return {write.transfer.offset | registerOf(write.sources) << 15, largestArray | channelsOf(write) << 12};
  }

  Slot encodeRatWrite(const Instruction& write, bool isRaw) const {
    constexpr uint32_t indexed = 1, indexedAndAcknowledged = 3, mark = 1U << 30;
    const Transfer& transfer = write.transfer;
    const ArrayRef<Operand> data = ArrayRef(write.sources).take_front(channelCount);
    const uint32_t channels = isRaw ? channelsOf(write) : 0xF;
    return {transfer.resource | (numberOf(transfer.write) + (transfer.returns ? ratReturns : 0)) << 4 |
                (transfer.returns ? indexedAndAcknowledged : indexed) << 13 | registerOf(data) << 15 |
                registerOf(ArrayRef(write.sources).drop_front(channelCount)) << 23,
            channels << 12 | (transfer.returns ? mark : 0)};
  }

  Slot encodeControl(const ControlInstruction& control) {
    Slot slot{control.target, control.pops};
    const CfFormat format = info(control.op).format;
    if (format == CfFormat::Alu) slot = encodeAluClause(*control.clause);
    if (format == CfFormat::Fetch) slot = encodeFetchClause(*control.clause);
    if (format == CfFormat::Export) slot = encodeExport(control.clause->instructions.front());
    if (format == CfFormat::Stream) slot = encodeStreamWrite(control.clause->instructions.front());
    if (format == CfFormat::Rat)
      slot = encodeRatWrite(control.clause->instructions.front(), control.op == CfOp::MEM_RAT_CACHELESS);
    slot.second |= numberOf(control.op) << (format == CfFormat::Alu ? 26 : chip.hasCompute() ? 22 : 23);
    return slot;
  }

  bool killsPixels() const {
    const auto kills = [](const Instruction& instruction) { return instruction.has(AluInfo::Kill); };
    return llvm::any_of(function.blocks,
                        [&](const MachineBlock& block) { return llvm::any_of(block.instructions, kills); });
  }

  void configure() {
    // SQ_PGM_RESOURCES for each stage, before Evergreen and from it on; DB_SHADER_CONTROL; SQ_LDS_ALLOC.
    constexpr uint32_t resources[2][4] = {{0x28868, 0x28868, 0x28868, 0x28850}, {0x288D4, 0x28860, 0x28878, 0x28844}};
    constexpr uint32_t shaderControl = 0x2880C, localMemory = 0x288E8;
    result.configuration = {resources[chip.hasCompute() ? 1 : 0][static_cast<size_t>(function.stage)],
                            std::max(function.registerCount, 1U) | function.stackEntries << 8, shaderControl,
                            bit(killsPixels(), 6)};
    if (function.stage == Stage::Kernel) result.configuration.append({localMemory, (function.localBytes + 3) / 4});
  }

  const MachineFunction& function;
  const Chip& chip;
  EncodedFunction result;
  std::vector<uint32_t>& words;
  /// Of the bundle that is being written.
  SmallVector<Operand, bundleLiterals> literals;
};

} // namespace

EncodedFunction encode(const MachineFunction& function) { return Encoder(function).run(); }

} // namespace skerry::r600::codegen
