// The clean-ups after selection, while each variable has one definition.
#include "targets/r600/passes.h"

namespace skerry::r600::codegen {
namespace {

using enum AluOp;

/// Terms that are further apart than this stay in their order, or they would all be alive at once.
constexpr uint32_t widestTree = 96;
constexpr size_t mostTerms = 16;
constexpr uint32_t fetchDepth = 4;

IdMap<Variable, uint32_t> countReads(const MachineFunction& function) {
  IdMap<Variable, uint32_t> reads(function.variables.size());
  for (const MachineBlock& block : function.blocks)
    for (const Instruction& instruction : block.instructions)
      forEachVariable(instruction.sources, [&](Variable variable) { ++reads[variable]; });
  return reads;
}

bool isAssociative(const Instruction& instruction) {
  return instruction.kind == Instruction::Kind::Alu &&
         llvm::is_contained({ADD_INT, AND_INT, OR_INT, XOR_INT, MIN_INT, MAX_INT, MIN_UINT, MAX_UINT}, instruction.op);
}

class Rebalancer {
public:
  explicit Rebalancer(MachineFunction& function) : reads(countReads(function)), facts(function.variables.size()) {}

  void run(MachineBlock& block) {
    ++blockNumber;
    old = std::exchange(block.instructions, {});
    findTrees();
    block.instructions.reserve(old.size());
    for (Instruction& instruction : old) {
      if (!isAssociative(instruction))
        emit(block, std::move(instruction));
      else if (!facts[instruction.results[0].variable()].isInner)
        rebuild(block, instruction);
    }
  }

private:
  struct Facts {
    uint32_t block = 0, position = 0;
    /// The bundles of this block that must come before it is known.
    uint32_t depth = 0;
    /// Of the tree that it is the root of.
    uint32_t firstPosition = 0, terms = 0;
    bool isInner = false;
  };

  Facts* factsInBlock(Operand operand) {
    return operand.isVariable() && facts[operand.variable()].block == blockNumber ? &facts[operand.variable()]
                                                                                  : nullptr;
  }
  uint32_t depthOf(Operand operand) { return factsInBlock(operand) ? factsInBlock(operand)->depth : 0; }

  void findTrees() {
    for (uint32_t position = 0; position < old.size(); ++position) {
      const Instruction& instruction = old[position];
      if (!isAssociative(instruction)) continue;
      Facts tree{.block = blockNumber, .position = position, .firstPosition = position, .terms = 2};
      for (const Operand source : instruction.sources) {
        Facts* inner = factsInBlock(source);
        if (!inner || reads[source.variable()] != 1 || old[inner->position].op != instruction.op ||
            position - inner->firstPosition > widestTree || tree.terms + inner->terms > mostTerms + 1)
          continue;
        inner->isInner = true;
        tree.terms += inner->terms - 1;
        tree.firstPosition = std::min(tree.firstPosition, inner->firstPosition);
      }
      facts[instruction.results[0].variable()] = tree;
    }
  }

  void emit(MachineBlock& block, Instruction instruction) {
    uint32_t depth = 0;
    for (const Operand source : instruction.sources) depth = std::max(depth, depthOf(source));
    depth += instruction.kind == Instruction::Kind::Fetch ? fetchDepth : instruction.has(AluInfo::Queues) ? 2 : 1;
    forEachVariable(instruction.results,
                    [&](Variable result) { facts[result] = {.block = blockNumber, .depth = depth}; });
    block.instructions.push_back(std::move(instruction));
  }

  /// Joins the two terms that are known soonest, until one is left.
  void rebuild(MachineBlock& block, const Instruction& root) {
    SmallVector<Operand, mostTerms> terms, results{root.results[0]}, pending(root.sources.begin(), root.sources.end());
    while (!pending.empty()) {
      const Operand next = pending.pop_back_val();
      const Facts* inner = factsInBlock(next);
      (inner && inner->isInner ? results : terms).push_back(next);
      if (inner && inner->isInner) llvm::append_range(pending, old[inner->position].sources);
    }
    const auto isLater = [&](Operand a, Operand b) {
      return std::tuple(depthOf(a), a.kind, a.value) > std::tuple(depthOf(b), b.kind, b.value);
    };
    llvm::sort(terms, isLater);
    for (const Operand result : llvm::reverse(results)) {
      const Operand a = terms.pop_back_val(), b = terms.pop_back_val();
      emit(block, Instruction::alu(root.op, result, {a, b}));
      terms.insert(llvm::upper_bound(terms, result, isLater), result);
    }
  }

  IdMap<Variable, uint32_t> reads;
  IdMap<Variable, Facts> facts;
  std::vector<Instruction> old;
  uint32_t blockNumber = 0;
};

} // namespace

void removeDeadCode(MachineFunction& function) {
  IdMap<Variable, uint32_t> reads = countReads(function);
  for (MachineBlock& block : llvm::reverse(function.blocks)) {
    auto kept = block.instructions.end();
    for (Instruction& instruction : llvm::reverse(block.instructions)) {
      for (Operand& result : instruction.results)
        if (instruction.isRemovable() && result.isVariable() && reads[result.variable()] == 0) result = {};
      if (instruction.isRemovable() && llvm::count(instruction.results, Operand()) == std::ssize(instruction.results))
        forEachVariable(instruction.sources, [&](Variable variable) { --reads[variable]; });
      else if (&*--kept != &instruction)
        *kept = std::move(instruction);
    }
    block.instructions.erase(block.instructions.begin(), kept);
  }
}

void rebalance(MachineFunction& function) {
  Rebalancer rebalancer(function);
  for (MachineBlock& block : function.blocks) rebalancer.run(block);
}

} // namespace skerry::r600::codegen
