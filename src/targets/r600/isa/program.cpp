// The decoder: the bit fields of each generation.
#include "targets/r600/isa/program.h"

#include "ir/diagnostics.h"
#include "targets/r600/isa/listing.h"

#include <llvm/Support/Endian.h>

namespace skerry::r600::isa {
namespace {

struct Word {
  uint32_t value;

  uint32_t bits(unsigned high, unsigned low) const { return value >> low & ~0U >> (31 - high + low); }
  bool bit(unsigned position) const { return bits(position, position) != 0; }
  Swizzle swizzleAt(unsigned low) const {
    Swizzle swizzle;
    for (unsigned i = 0; i < 4; ++i) swizzle[i] = bits(low + 3 * i + 2, low + 3 * i);
    return swizzle;
  }
  Operand operandAt(unsigned low) const {
    return {uint16_t(bits(low + 8, low)), uint8_t(bits(low + 11, low + 10)), bit(low + 9), bit(low + 12)};
  }
};

class Decoder {
public:
  explicit Decoder(Program& program) : program(program), generation(program.chip().generation) {}

  void decodeProgram() {
    // Code after an end belongs to the program if something jumps to it.
    for (uint32_t address = 0, farthest = 0;; ++address) {
      program.instructions.push_back(decodeControl(address));
      const CfInstruction& instruction = program.instructions.back();
      if (instruction.jumps()) farthest = std::max(farthest, instruction.target);
      if (instruction.clauseSlots > 0) firstClause = std::min(firstClause, instruction.target);
      if (instruction.endsProgram && farthest <= address) break;
      if (address + 1 >= firstClause)
        program.refuse(address, instruction.endsProgram ? format("something jumps past the end, to @{}", farthest)
                                                        : "the control flow runs into a clause without having ended");
    }
    uint64_t slots = 0;
    for (CfInstruction& instruction : program.instructions) {
      decodeClause(instruction);
      if (!program.slotAt(slots += instruction.clauseSlots))
        program.refuse(instruction.address, "the clauses overlap, and together are longer than the code");
    }
  }

private:
  bool isEarly() const { return generation < Generation::Evergreen; }

  std::pair<Word, Word> wordsAt(uint32_t address) const {
    const std::optional<uint64_t> slot = program.slotAt(address);
    if (!slot) program.refuse(address, "the program runs past the end of the code");
    return {{uint32_t(*slot)}, {uint32_t(*slot >> 32)}};
  }

  /// The op of the first row that has this number and passes the filter.
  template <class Op, class Row, class Filter>
  Op opNumbered(ArrayRef<Row> rows, unsigned number, uint32_t address, std::string_view kind, Filter filter) const {
    for (const Row& row : rows)
      if (row.existsOn(generation) && row.number(generation) == number && filter(row))
        return static_cast<Op>(&row - rows.begin());
    program.refuse(address, format("Skerry knows no {} instruction {:#x} on {}", kind, number, generation));
  }

  void refuseIf(bool isSet, uint32_t address, std::string_view feature) const {
    if (isSet) program.refuse(address, format("Skerry does not know {}", feature));
  }

  CfInstruction decodeControl(uint32_t address) const {
    const auto [low, high] = wordsAt(address);
    const bool isAlu = high.bit(29);
    CfInstruction instruction;
    instruction.address = address;
    instruction.op = opNumbered<CfOp>(cfOps(),
                                      high.bits(29, isAlu       ? 26
                                                    : isEarly() ? 23
                                                                : 22),
                                      address, "control-flow",
                                      [&](const CfInfo& row) { return (row.format == CfFormat::Alu) == isAlu; });
    instruction.endsProgram = generation == Generation::Cayman ? instruction.op == CfOp::END : !isAlu && high.bit(21);
    switch (info(instruction.op).format) {
    case CfFormat::Alu: decodeAluControl(instruction, low, high); break;
    case CfFormat::Fetch: {
      const uint32_t early = high.bits(12, 10) + (generation == Generation::R700 ? 8 * high.bits(19, 19) : 0);
      instruction.clauseSlots = 2 * (1 + (isEarly() ? early : high.bits(15, 10)));
      [[fallthrough]];
    }
    case CfFormat::Plain:
      instruction.target = low.bits(isEarly() ? 31 : 23, 0);
      instruction.popCount = high.bits(2, 0);
      refuseIf(high.bits(9, 8) != 0, address, "control flow on a boolean constant");
      break;
    default: decodeTransfer(instruction, low, high);
    }
    return instruction;
  }

  void decodeAluControl(CfInstruction& instruction, Word low, Word high) const {
    const bool isExtension = instruction.op == CfOp::ALU_EXTENDED;
    if (!program.instructions.empty() && program.instructions.back().op == CfOp::ALU_EXTENDED)
      instruction.windows = program.instructions.back().windows;
    KcacheWindow* windows = &instruction.windows[isExtension ? 2 : 0];
    windows[0] = {uint8_t(low.bits(25, 22)), uint8_t(high.bits(9, 2)), uint8_t(low.bits(31, 30))};
    windows[1] = {uint8_t(low.bits(29, 26)), uint8_t(high.bits(17, 10)), uint8_t(high.bits(1, 0))};
    refuseIf(windows[0].lines > 2 || windows[1].lines > 2 || (isExtension && low.bits(11, 4) != 0), instruction.address,
             "indexed kcache windows");
    if (isExtension) return;
    instruction.target = low.bits(21, 0);
    instruction.clauseSlots = high.bits(24, 18) + 1;
    instruction.usesWaterfall = generation == Generation::R600 && high.bit(25);
    instruction.popCount = instruction.op == CfOp::ALU_POP_AFTER ? 1 : instruction.op == CfOp::ALU_POP2_AFTER ? 2 : 0;
  }

  void decodeTransfer(CfInstruction& instruction, Word low, Word high) const {
    Transfer& transfer = instruction.transfer;
    const CfFormat kind = info(instruction.op).format;
    refuseIf(low.bit(22), instruction.address, "indexed registers outside ALU clauses");
    transfer.gpr = low.bits(21, 15);
    transfer.burst = 1 + (isEarly() ? high.bits(20, 17) : high.bits(19, 16));
    transfer.base = low.bits(kind == CfFormat::Rat ? 3 : 12, 0);
    if (kind == CfFormat::Export) {
      transfer.kind = static_cast<ExportKind>(low.bits(14, 13));
      transfer.swizzle = high.swizzleAt(0);
      return;
    }
    for (uint8_t i = 0; i < 4; ++i) transfer.swizzle[i] = high.bit(12 + i) ? i : swizzleMasked;
    transfer.indexGpr = low.bits(29, 23);
    transfer.isIndexed = low.bit(13);
    if (kind != CfFormat::Rat) return;
    refuseIf(low.bits(12, 11) != 0, instruction.address, "indexed RATs");
    transfer.isAcknowledged = low.bit(14) && high.bit(30);
    transfer.returns = low.bits(9, 4) >= ratReturns;
    transfer.ratOp =
        opNumbered<RatOp>(ratOps(), low.bits(9, 4) % ratReturns, instruction.address, "RAT", [&](const OpInfo& row) {
          return transfer.returns ? !row.name.starts_with("STORE") : &row != &info(RatOp::XCHG);
        });
  }

  void decodeClause(CfInstruction& clause) const {
    if (clause.clauseSlots == 0) return;
    if (!program.slotAt(uint64_t(clause.target) + clause.clauseSlots - 1))
      program.refuse(clause.address, "the clause lies outside the code");
    const uint32_t end = clause.target + clause.clauseSlots;
    if (info(clause.op).format == CfFormat::Fetch) {
      for (uint32_t address = clause.target; address < end; address += 2)
        clause.fetches.push_back(decodeFetch(address));
      return;
    }
    for (uint32_t address = clause.target; address < end;) {
      clause.bundles.push_back(decodeBundle(address, end));
      if (address > end)
        program.refuse(clause.address, format("the clause ends inside a bundle; a clause holds at most {} slots, "
                                              "literals included",
                                              aluClauseSlots));
    }
  }

  /// Moves `address` past the bundle and its literals, and so past `end` if the bundle is not whole by then.
  Bundle decodeBundle(uint32_t& address, uint32_t end) const {
    Bundle bundle;
    unsigned takenSlots = 0, literalSlots = 0;
    for (bool isLast = false; !isLast; ++address) {
      if (address == end) return ++address, bundle;
      AluInstruction& instruction = bundle.instructions.emplace_back(decodeAlu(address));
      const Slots slots = info(instruction.op).slots(generation);
      const unsigned channel = instruction.destination.channel;
      // Mesa keeps Evergreen's FLT_TO_INT out of T, but LLVM puts it there.
      const bool isFlexible = slots == Slots::Any || instruction.op == AluOp::FLT_TO_INT;
      const bool needsTrans = slots == Slots::Trans || (isFlexible && (takenSlots >> channel & 1) != 0);
      instruction.slot = needsTrans && generation != Generation::Cayman ? transSlot : channel;
      takenSlots |= 1U << instruction.slot;
      for (const Operand& source : instruction.sources())
        if (source.select == select::Literal) literalSlots = std::max(literalSlots, source.channel / 2 + 1U);
      isLast = wordsAt(address).first.bit(31);
    }
    for (unsigned i = 0; i < literalSlots && address++ < end; ++i) {
      const auto [low, high] = wordsAt(address - 1);
      bundle.literals[2 * i] = low.value;
      bundle.literals[2 * i + 1] = high.value;
    }
    return bundle;
  }

  AluInstruction decodeAlu(uint32_t address) const {
    const auto [low, high] = wordsAt(address);
    const bool isOp3 = high.bits(17, 15) != 0, isLds = isOp3 && !isEarly() && high.bits(17, 13) == ldsIndexedOp;
    const unsigned numberAt = generation == Generation::R600 ? 8 : 7;
    const unsigned number = isLds ? high.bits(26, 21) : high.bits(17, isOp3 ? 13 : numberAt);
    AluInstruction instruction;
    instruction.address = address;
    instruction.op = opNumbered<AluOp>(
        aluOps(), number, address,
        isLds   ? "LDS"
        : isOp3 ? "OP3"
                : "ALU",
        [&](const AluInfo& row) { return row.has(AluInfo::Lds) ? isLds : !isLds && row.isOp3() == isOp3; });
    auto& [first, second, third] = instruction.operands;
    first = low.operandAt(0);
    second = low.operandAt(13);
    if (isOp3) third = high.operandAt(0);
    instruction.indexMode = low.bits(28, 26);
    instruction.predication = static_cast<Predication>(low.bits(30, 29));
    instruction.bankSwizzle = high.bits(20, 18);
    instruction.destination.channel = high.bits(30, 29);
    if (isLds) { // Its offset is scattered over the bits that it does not need.
      for (const bool bit : {second.negate, first.negate, high.bit(31), high.bit(28), third.negate, high.bit(27)})
        instruction.ldsOffset = instruction.ldsOffset * 2 + bit;
      first.negate = second.negate = third.negate = false;
      return instruction;
    }
    instruction.destination.select = high.bits(27, 21);
    instruction.destination.isRelative = high.bit(28);
    instruction.clamps = high.bit(31);
    instruction.writes = isOp3 || high.bit(4);
    if (isOp3) return instruction;
    first.absolute = high.bit(0);
    second.absolute = high.bit(1);
    instruction.updatesMask = high.bit(2);
    instruction.updatesPredicate = high.bit(3);
    instruction.outputModifier = high.bits(numberAt - 1, numberAt - 2);
    return instruction;
  }

  Fetch decodeFetch(uint32_t address) const {
    const auto [first, second] = wordsAt(address);
    const Word third = wordsAt(address + 1).first;
    Fetch fetch;
    fetch.address = address;
    fetch.op = opNumbered<FetchOp>(fetchOps(), first.bits(4, 0), address, "fetch", [](const OpInfo&) { return true; });
    refuseIf(first.bit(23) || second.bit(7), address, "indexed registers outside ALU clauses");
    fetch.resource = first.bits(15, 8);
    fetch.sourceGpr = first.bits(22, 16);
    fetch.destinationGpr = second.bits(6, 0);
    fetch.destination = second.swizzleAt(9);
    if (fetch.op == FetchOp::VFETCH) {
      refuseIf(second.bit(21), address, "fetches in the resource's own format");
      refuseIf(third.bits(17, 16) != 0, address, "fetches that swap bytes");
      refuseIf(third.bits(22, 21) != 0, address, "indexed resources");
      fetch.source[0] = first.bits(25, 24);
      fetch.dataFormat = second.bits(27, 22);
      fetch.numberFormat = static_cast<NumberFormat>(second.bits(29, 28));
      fetch.isSigned = second.bit(30);
      fetch.byteOffset = third.bits(15, 0);
      return fetch;
    }
    refuseIf(first.bits(28, 25) != 0, address, "indexed resources");
    fetch.normalized = second.bits(31, 28);
    for (unsigned i = 0; i < 3; ++i) fetch.offsets[i] = int8_t(llvm::SignExtend32<5>(third.bits(5 * i + 4, 5 * i)));
    fetch.sampler = third.bits(19, 15);
    fetch.source = third.swizzleAt(20);
    return fetch;
  }

  Program& program;
  const Generation generation;
  uint32_t firstClause = UINT32_MAX;
};

} // namespace

bool CfInstruction::jumps() const {
  using enum CfOp;
  return llvm::is_contained({LOOP_START_DX10, LOOP_END, LOOP_CONTINUE, LOOP_BREAK, JUMP, PUSH, ELSE, POP}, op);
}

std::optional<uint64_t> Program::slotAt(uint64_t address) const {
  const uint64_t offset = entry.offset + 8 * address;
  if (offset + 8 > object.text.size()) return {};
  return llvm::support::endian::read64le(&object.text[offset]);
}

void Program::refuse(uint32_t address, std::string_view why) const {
  const std::string text = instructionText(*this, address);
  failInFile(object.file, format("{} @{}: {}{}", entry.name, address, text.empty() ? "" : format("`{}`: ", text), why));
}

Program decode(const Object& object, const EntryPoint& entry) {
  Program program{object, entry, {}};
  Decoder(program).decodeProgram();
  return program;
}

} // namespace skerry::r600::isa
