// Removes copies by joining variables whose lifetimes never overlap. Those inside the deepest loops go first.
#include "targets/r600/passes.h"

namespace skerry::r600::codegen {
namespace {

/// From a write, at an odd time, until after the last read of it, at an even one.
struct Span {
  uint32_t begin, end;
};
using Lifetime = SmallVector<Span, 2>;

struct Copy {
  Variable to, from;
  unsigned loopDepth;
};

class Coalescer {
public:
  explicit Coalescer(MachineFunction& function) : function(function), webOf(function.variables.size()) {}

  void run() {
    const SmallVector<Copy, 16> copies = listCopies();
    if (copies.empty()) return;
    analyzeLiveness(function);
    findLifetimes();
    for (const Copy& copy : copies) join(leaderOf(copy.to), leaderOf(copy.from));
    for (MachineBlock& block : function.blocks) {
      for (Instruction& instruction : block.instructions)
        for (Operand& operand : llvm::concat<Operand>(instruction.results, instruction.sources))
          if (operand.isVariable() && webOf[operand.variable()]) operand.value = leaderOf(operand.variable()).index;
      std::erase_if(block.instructions, [](const Instruction& instruction) {
        return instruction.isCopy() && instruction.results[0] == instruction.sources[0];
      });
    }
  }

private:
  using WebId = Id<struct WebTag>;
  struct Web {
    Variable leader;
    Lifetime lifetime = {};
    /// While the blocks are walked backwards: the end of the span that has not begun yet, or 0.
    uint32_t openEnd = 0;
  };

  Web& web(Variable variable) { return webs[webOf[variable].index]; }

  SmallVector<Copy, 16> listCopies() {
    SmallVector<Copy, 16> copies;
    unsigned depth = 0;
    for (const MachineBlock& block : function.blocks) {
      for (const Instruction& instruction : block.instructions)
        if (instruction.isCopy() && function[instruction.results[0].variable()].channel == anyChannel)
          copies.push_back({instruction.results[0].variable(), instruction.sources[0].variable(), depth});
      depth += block.end == MachineBlock::End::Loop ? 1 : block.end == MachineBlock::End::EndLoop ? -1 : 0;
    }
    for (const Copy& copy : copies)
      for (const Variable variable : {copy.to, copy.from})
        if (!webOf[variable]) {
          webOf[variable] = WebId(webs.size());
          webs.push_back({variable});
        }
    std::ranges::sort(copies, {}, [](const Copy& copy) { return std::tuple(~copy.loopDepth, copy.to, copy.from); });
    return copies;
  }

  void noteRead(Variable variable, uint32_t end) {
    if (webOf[variable] && web(variable).openEnd == 0) web(variable).openEnd = end;
  }

  void noteWrite(Variable variable, uint32_t begin) {
    if (!webOf[variable]) return;
    Lifetime& lifetime = web(variable).lifetime;
    const uint32_t end = std::exchange(web(variable).openEnd, 0);
    if (!lifetime.empty() && lifetime.back().begin == end)
      lifetime.back().begin = begin;
    else
      lifetime.push_back({begin, end != 0 ? end : begin + 1});
  }

  void findLifetimes() {
    uint32_t time = 0;
    for (const MachineBlock& block : function.blocks) time += 2 * (block.instructions.size() + 1);
    for (const MachineBlock& block : llvm::reverse(function.blocks)) {
      for (const uint32_t successor : block.successors)
        for (const Variable variable : function.blocks[successor].liveIn) noteRead(variable, time);
      for (const Instruction& instruction : llvm::reverse(block.instructions)) {
        time -= 2;
        forEachVariable(instruction.results, [&](Variable variable) { noteWrite(variable, time + 1); });
        forEachVariable(instruction.sources, [&](Variable variable) { noteRead(variable, time + 1); });
      }
      time -= 2;
      for (const Variable variable : block.liveIn) noteWrite(variable, time);
    }
    for (Web& each : webs) std::ranges::reverse(each.lifetime);
  }

  Variable leaderOf(Variable variable) {
    while (web(variable).leader != variable) variable = web(variable).leader = web(web(variable).leader).leader;
    return variable;
  }

  static Span* firstEndingAfter(Lifetime& lifetime, uint32_t time) {
    return llvm::partition_point(lifetime, [&](Span span) { return span.end <= time; });
  }

  void join(Variable large, Variable small) {
    if (web(large).lifetime.size() < web(small).lifetime.size()) std::swap(large, small);
    MachineFunction::VariableFacts &kept = function[large], &dropped = function[small];
    if (large == small || (kept.channel != anyChannel && dropped.channel != anyChannel)) return;
    Lifetime& lifetime = web(large).lifetime;
    const auto overlaps = [&](Span span) {
      const Span* next = firstEndingAfter(lifetime, span.begin);
      return next != lifetime.end() && next->begin < span.end;
    };
    if (llvm::any_of(web(small).lifetime, overlaps)) return;
    for (const Span span : web(small).lifetime) lifetime.insert(firstEndingAfter(lifetime, span.begin), span);
    web(small) = {large};
    if (dropped.channel != anyChannel) kept = std::exchange(dropped, {});
  }

  MachineFunction& function;
  IdMap<Variable, WebId> webOf;
  std::vector<Web> webs;
};

} // namespace

void coalesce(MachineFunction& function) { Coalescer(function).run(); }

} // namespace skerry::r600::codegen
