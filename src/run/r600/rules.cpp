// What a program may hold outside its ALU clauses: its resources, fetch clauses, exports, and the shape of its stack.
#include "run/r600/rules.h"

#include "support/format.h"

namespace skerry::r600::sim {
namespace {

using namespace isa;

void checkResources(const Program& program) {
  const EntryPoint& entry = program.entry;
  if (entry.offset % 256 != 0) program.refuse(0, "a program must start at a multiple of 256 bytes");
  if (entry.gprs > firstClauseTemporary)
    program.refuse(0, format("the configuration asks for {} registers; a program has at most {}", entry.gprs,
                             firstClauseTemporary));
}

/// An ALU clause's count has seven bits. If it wrapped, the rest of the clause belongs to nothing.
void checkCoverage(const Program& program) {
  std::vector<std::pair<uint32_t, const CfInstruction*>> clauses;
  for (const CfInstruction& instruction : program.instructions)
    if (instruction.clauseSlots > 0) clauses.emplace_back(instruction.target, &instruction);
  llvm::sort(clauses);
  for (size_t i = 0; i < clauses.size(); ++i) {
    const CfInstruction& clause = *clauses[i].second;
    const uint32_t end = clause.target + clause.clauseSlots;
    const uint32_t next = i + 1 < clauses.size() ? clauses[i + 1].first : program.entry.size / 8;
    if (!clause.bundles.empty() && next >= end + aluClauseSlots && program.slotAt(end) != 0)
      program.refuse(clause.address, format("no clause covers the {} slots after this one; a clause holds at most {} "
                                            "slots, and its count has wrapped",
                                            next - end, aluClauseSlots));
  }
}

void checkFetchClause(const Program& program, const CfInstruction& clause) {
  const Chip& chip = program.chip();
  if (clause.target % 2 != 0) program.refuse(clause.address, "a fetch clause must start on an even slot");
  if (clause.fetches.size() > chip.fetchesPerClause())
    program.refuse(clause.address, format("a fetch clause holds at most {} instructions", chip.fetchesPerClause()));
  const bool isTextureClause = clause.op == CfOp::TEX || clause.op == CfOp::TEX_ACK;
  std::array<uint8_t, gprCount> writtenChannels = {};
  for (const Fetch& fetch : clause.fetches) {
    if (fetch.op != FetchOp::VFETCH && !isTextureClause)
      program.refuse(fetch.address, "a texture fetch must be in a TEX clause");
    if (fetch.op == FetchOp::VFETCH && isTextureClause && !chip.hasCompute())
      program.refuse(fetch.address, "before Evergreen a vertex fetch cannot be in a TEX clause");
    for (const uint8_t channel : fetch.source) {
      if (channel >= 4) continue;
      checkGpr(program, fetch.address, fetch.sourceGpr);
      if ((writtenChannels[fetch.sourceGpr] >> channel & 1) != 0)
        program.refuse(fetch.address, "its address is the result of an earlier fetch of the same clause");
    }
    for (unsigned i = 0; i < 4; ++i) {
      if (fetch.destination[i] == swizzleMasked) continue;
      checkGpr(program, fetch.address, fetch.destinationGpr);
      writtenChannels[fetch.destinationGpr] |= 1 << i;
    }
  }
}

void checkTransfer(const Program& program, const CfInstruction& instruction) {
  const Transfer& transfer = instruction.transfer;
  if (llvm::any_of(transfer.swizzle, [](uint8_t channel) { return channel < 4; }))
    checkGpr(program, instruction.address, transfer.gpr + transfer.burst - 1);
  if (transfer.isIndexed) checkGpr(program, instruction.address, transfer.indexGpr);
  const CfFormat kind = info(instruction.op).format;
  const Stage stage = kind == CfFormat::Rat                                            ? Stage::Kernel
                      : kind == CfFormat::Export && transfer.kind == ExportKind::Pixel ? Stage::Pixel
                                                                                       : Stage::Vertex;
  if (stage != program.entry.stage)
    program.refuse(instruction.address, format("this is for a {}, not a {}", stage, program.entry.stage));
}

/// The hardware waits for each kind of export that a shader owes, until one says that it is the last.
void checkExports(const Program& program) {
  std::array<const CfInstruction*, 4> last = {};
  for (const CfInstruction& instruction : program.instructions) {
    if (info(instruction.op).format != CfFormat::Export) continue;
    const CfInstruction*& previous = last[static_cast<size_t>(instruction.transfer.kind)];
    if (previous && previous->op == CfOp::EXPORT_DONE)
      program.refuse(instruction.address, "an export of this kind comes after its EXPORT_DONE");
    previous = &instruction;
  }
  for (const CfInstruction* instruction : last)
    if (instruction && instruction->op != CfOp::EXPORT_DONE)
      program.refuse(instruction->address, "the last export of each kind must be EXPORT_DONE");
}

std::string findDisputedSlot(const Program& program) {
  for (const CfInstruction& clause : program.instructions)
    for (const Bundle& bundle : clause.bundles)
      if (const AluInstruction& last = bundle.instructions.back();
          last.slot == transSlot && info(last.op).slots(program.chip().generation) == Slots::Vector)
        return format("{} @{}: Mesa would not put {} in slot T", program.entry.name, last.address, info(last.op).name);
  return {};
}

/// Follows the stack along every path. All jumps but a loop's go forward, so one sweep does it.
class StackChecker {
public:
  explicit StackChecker(const Program& program)
      : program(program), chip(program.chip()), depths(program.instructions.size()) {}

  std::string check() {
    depths[0] = Depth();
    for (const CfInstruction& instruction : program.instructions)
      if (std::optional<Depth> depth = depths[instruction.address]; depth && step(instruction, *depth))
        reach(instruction, instruction.address + 1, *depth);
    return warning;
  }

private:
  struct Depth {
    unsigned loops = 0, pushes = 0;
    /// The start of the innermost loop, and the pushes that were made before it.
    uint32_t loop = 0;
    unsigned outerPushes = 0;
    bool operator==(const Depth&) const = default;
  };

  /// Returns whether the next instruction can follow.
  bool step(const CfInstruction& instruction, Depth& depth) {
    const auto require = [&](bool holds, std::string_view rule) {
      if (!holds) program.refuse(instruction.address, rule);
    };
    switch (instruction.op) {
    case CfOp::ALU_PUSH_BEFORE:
      push(instruction, depth);
      require(!chip.needsSeparatePush(depth.loops, depth.pushes),
              chip.isCayman() ? "inside nested loops this chip needs PUSH and ALU in its place"
                              : "at the edge of a stack entry this chip needs PUSH and ALU in its place");
      break;
    case CfOp::PUSH:
      if (instruction.target != instruction.address + 1)
        reach(instruction, instruction.target, popped(instruction, depth));
      push(instruction, depth);
      break;
    case CfOp::ALU_POP_AFTER:
    case CfOp::ALU_POP2_AFTER: depth = popped(instruction, depth); break;
    case CfOp::ELSE: require(depth.pushes > depth.outerPushes, "there is no push for it to invert"); [[fallthrough]];
    case CfOp::JUMP: reach(instruction, instruction.target, popped(instruction, depth)); break;
    case CfOp::POP: reach(instruction, instruction.target, popped(instruction, depth)); return false;
    case CfOp::LOOP_START_DX10:
      reach(instruction, instruction.target, depth);
      require(program.instructions[instruction.target - 1].op == CfOp::LOOP_END, "it must point past its LOOP_END");
      depth = {depth.loops + 1, depth.pushes, instruction.address, depth.pushes};
      requireRoom(instruction, depth);
      break;
    case CfOp::LOOP_BREAK:
    case CfOp::LOOP_CONTINUE:
      require(depth.loops > 0 && instruction.target + 1 == program.instructions[depth.loop].target,
              "it must point at the LOOP_END of the innermost loop");
      break;
    case CfOp::LOOP_END:
      require(depth.loops > 0 && instruction.target == depth.loop + 1 &&
                  instruction.address + 1 == program.instructions[depth.loop].target,
              "it must point after the start of the innermost loop");
      require(depth.pushes == depth.outerPushes, "the loop ends with a push open");
      depth = *depths[depth.loop];
      break;
    case CfOp::EXPORT_DONE: require(depth == Depth(), "it must run exactly once, so not in a branch or a loop"); break;
    case CfOp::CALL_FS: require(program.entry.stackEntries > 0, "a call needs a stack entry"); break;
    default: break;
    }
    return !instruction.endsProgram;
  }

  void reach(const CfInstruction& from, uint32_t address, Depth depth) {
    if (address <= from.address) program.refuse(from.address, "only a LOOP_END may jump backward");
    if (depths[address] && depths[address] != depth)
      program.refuse(from.address, format("it reaches @{} with another stack than other paths do", address));
    depths[address] = depth;
  }

  Depth popped(const CfInstruction& instruction, Depth depth) const {
    if (instruction.popCount > depth.pushes - depth.outerPushes)
      program.refuse(instruction.address, "it pops more than was pushed");
    depth.pushes -= instruction.popCount;
    return depth;
  }

  void push(const CfInstruction& instruction, Depth& depth) {
    ++depth.pushes;
    requireRoom(instruction, depth);
  }

  void requireRoom(const CfInstruction& instruction, Depth depth) {
    const unsigned given = program.entry.stackEntries, needed = chip.stackEntries(depth.loops, depth.pushes);
    if (needed <= given) return;
    // LLVM knows neither Mesa's reserve on Cayman nor its larger loops on narrow wavefronts.
    const bool isDisputed = chip.isCayman() || chip.loopElements() > 4;
    if (!isDisputed || 4 * depth.loops + depth.pushes > 4 * given)
      program.refuse(instruction.address,
                     format("the stack needs {} entries here, but the configuration gives it {}", needed, given));
    warning = format("{} @{}: Mesa would give the stack {} entries here, but the configuration gives it {}",
                     program.entry.name, instruction.address, needed, given);
  }

  const Program& program;
  const Chip& chip;
  /// Before each instruction that is reached.
  std::vector<std::optional<Depth>> depths;
  std::string warning;
};

} // namespace

void checkGpr(const Program& program, uint32_t address, unsigned gpr) {
  if (gpr >= program.entry.gprs)
    program.refuse(address,
                   format("it uses T{}, but the configuration asks for {} registers", gpr, program.entry.gprs));
}

SmallVector<std::string, 2> checkProgram(const Program& program) {
  checkResources(program);
  checkCoverage(program);
  for (const CfInstruction& instruction : program.instructions) {
    switch (info(instruction.op).format) {
    case CfFormat::Plain: break;
    case CfFormat::Fetch: checkFetchClause(program, instruction); break;
    case CfFormat::Alu: checkAluClause(program, instruction); break;
    default: checkTransfer(program, instruction);
    }
    if (instruction.op == CfOp::ALU_EXTENDED && program.instructions[instruction.address + 1].bundles.empty())
      program.refuse(instruction.address, "an ALU clause must follow it");
  }
  checkExports(program);
  SmallVector<std::string, 2> warnings = {StackChecker(program).check(), findDisputedSlot(program)};
  llvm::erase(warnings, "");
  return warnings;
}

} // namespace skerry::r600::sim
