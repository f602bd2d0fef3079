// The last passes: clauses as long as they may be, and the control-flow program that runs them.
#include "ir/diagnostics.h"
#include "targets/r600/passes.h"

#include <bitset>

namespace skerry::r600::codegen {
namespace {

using End = MachineBlock::End;

/// What the field of the configuration holds.
constexpr unsigned mostStackEntries = 255;

class Finalizer {
public:
  explicit Finalizer(MachineFunction& function) : function(function), chip(function.chip), program(function.control) {}

  void run() {
    // A vertex shader starts by calling the driver's code that fetches its inputs.
    if (function.stage == Stage::Vertex) {
      add({CfOp::CALL_FS});
      function.stackEntries = 1;
    }
    for (const MachineBlock& block : function.blocks) {
      for (const Clause& clause : block.clauses) addClause(clause);
      endBlock(block.end);
    }
    markLastExports();
    if (function.stackEntries > mostStackEntries)
      fail(function.location, "'{}' runs out of stack: its ifs and loops nest {} entries deep, and {} has {}",
           function.name, function.stackEntries, chip.name, mostStackEntries);
  }

private:
  uint32_t here() const { return program.size(); }
  uint32_t add(ControlInstruction instruction) {
    program.push_back(instruction);
    return here() - 1;
  }
  /// Makes the instruction go to the next one that is added.
  void bind(uint32_t instruction) { program[instruction].target = lastTarget = here(); }

  CfOp opOf(const Clause& clause) const {
    if (clause.kind == Clause::Kind::Alu) return CfOp::ALU;
    const Instruction& first = clause.instructions.front();
    if (first.kind == Instruction::Kind::Export) return CfOp::EXPORT;
    if (first.kind == Instruction::Kind::Fetch) {
      if (first.transfer.fetch != FetchOp::VFETCH || chip.hasCompute()) return CfOp::TEX;
      return chip.has(Chip::VertexCache) ? CfOp::VTX : CfOp::VTX_TC;
    }
    if (first.transfer.isStream) return CfOp(size_t(CfOp::MEM_STREAM0) + first.transfer.resource);
    const bool isRaw = first.transfer.write == RatOp::STORE_RAW || first.transfer.write == RatOp::STORE_DWORD;
    return isRaw ? CfOp::MEM_RAT_CACHELESS : CfOp::MEM_RAT;
  }

  void addClause(const Clause& clause) {
    add({.op = opOf(clause), .clause = &clause});
    if (clause.kind == Clause::Kind::Write && clause.instructions.front().transfer.returns) add({CfOp::WAIT_ACK});
  }

  void noteDepth() { function.stackEntries = std::max(function.stackEntries, chip.stackEntries(loops.size(), pushes)); }

  /// The clause with the test has just been added.
  void startIf() {
    ++pushes;
    noteDepth();
    if (chip.needsSeparatePush(loops.size(), pushes))
      program.insert(program.end() - 1, {.op = CfOp::PUSH, .target = here()});
    else
      program.back().op = CfOp::ALU_PUSH_BEFORE;
    jumps.push_back(add({.op = CfOp::JUMP, .pops = 1}));
  }

  void startElse() {
    program[jumps.back()].pops = 0;
    bind(jumps.back());
    jumps.back() = add({.op = CfOp::ELSE, .pops = 1});
  }

  void endIf() {
    --pushes;
    if (program.back().op == CfOp::ALU && lastTarget != here())
      program.back().op = CfOp::ALU_POP_AFTER;
    else
      bind(add({.op = CfOp::POP, .pops = 1}));
    bind(jumps.pop_back_val());
  }

  void endLoop() {
    const OpenLoop loop = loops.pop_back_val();
    for (const uint32_t leaving : loop.breaks) bind(leaving);
    add({.op = CfOp::LOOP_END, .target = loop.start + 1});
    bind(loop.start);
  }

  void endBlock(End end) {
    switch (end) {
    case End::If: return startIf();
    case End::Else: return startElse();
    case End::Break: loops.back().breaks.push_back(add({CfOp::LOOP_BREAK})); return endIf();
    case End::EndIf: return endIf();
    case End::Loop: loops.push_back({add({CfOp::LOOP_START_DX10})}); return noteDepth();
    case End::EndLoop: return endLoop();
    case End::Return: add({chip.isCayman() ? CfOp::END : CfOp::NOP});
    }
  }

  void markLastExports() {
    std::bitset<4> isDone;
    for (ControlInstruction& instruction : llvm::reverse(program)) {
      if (instruction.op != CfOp::EXPORT) continue;
      const unsigned type = instruction.clause->instructions.front().transfer.resource;
      if (!isDone[type]) instruction.op = CfOp::EXPORT_DONE;
      isDone[type] = true;
    }
  }

  struct OpenLoop {
    uint32_t start;
    SmallVector<uint32_t, 2> breaks = {};
  };

  MachineFunction& function;
  const Chip& chip;
  std::vector<ControlInstruction>& program;
  SmallVector<uint32_t, 8> jumps;
  SmallVector<OpenLoop, 4> loops;
  unsigned pushes = 0;
  uint32_t lastTarget = 0;
};

/// `written` has the registers that the clause's fetches write.
bool canJoin(const MachineFunction& function, const Clause& clause, const std::bitset<gprCount>& written,
             const Instruction& fetch) {
  const auto isVertexFetch = [](const Instruction& other) { return other.transfer.fetch == FetchOp::VFETCH; };
  const auto isWritten = [&](Operand source) { return source.isVariable() && written[function.registerOf(source)]; };
  return clause.kind == Clause::Kind::Fetch && clause.instructions.size() < function.chip.fetchesPerClause() &&
         (function.chip.hasCompute() || isVertexFetch(fetch) == isVertexFetch(clause.instructions.front())) &&
         llvm::none_of(fetch.sources, isWritten);
}

} // namespace

void mergeClauses(MachineFunction& function) {
  for (MachineBlock& block : function.blocks) {
    std::vector<Clause> merged;
    merged.reserve(block.clauses.size());
    std::bitset<gprCount> written;
    for (Clause& clause : block.clauses) {
      const bool fetches = clause.kind == Clause::Kind::Fetch;
      if (fetches && !merged.empty() && canJoin(function, merged.back(), written, clause.instructions.front())) {
        merged.back().instructions.push_back(std::move(clause.instructions.front()));
      } else {
        merged.push_back(std::move(clause));
        written.reset();
      }
      if (fetches)
        forEachVariable(merged.back().instructions.back().results,
                        [&](Variable result) { written[function[result].reg] = true; });
    }
    block.clauses = std::move(merged);
  }
}

void finalizeControlFlow(MachineFunction& function) { Finalizer(function).run(); }

} // namespace skerry::r600::codegen
