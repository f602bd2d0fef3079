#include "llvm_bridge/import/specialize.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/ConstantFold.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Instructions.h>

namespace skerry::importing {
namespace {

using llvm::dyn_cast;

std::optional<int64_t> answer(const llvm::Instruction& instruction, const LinkOptions& options) {
  if (const auto* load = dyn_cast<llvm::LoadInst>(&instruction)) {
    const auto* variable = dyn_cast<llvm::GlobalVariable>(load->getPointerOperand());
    const NamedInteger* known = variable ? findNamed(options.constants, variable->getName()) : nullptr;
    return known ? std::optional(known->value) : std::nullopt;
  }
  const auto* call = dyn_cast<llvm::CallInst>(&instruction);
  if (!call || call->arg_size() != 1 || !isReflection(call->getCalledOperand()->getName())) return std::nullopt;
  const auto* variable = dyn_cast<llvm::GlobalVariable>(call->getArgOperand(0)->stripPointerCasts());
  const auto* question =
      variable && variable->hasInitializer() ? dyn_cast<llvm::ConstantDataArray>(variable->getInitializer()) : nullptr;
  if (!question || !question->isCString()) return std::nullopt;
  const NamedInteger* known = findNamed(options.reflection, question->getAsCString());
  return known ? known->value : 0;
}

/// The integer that the instruction gives, if the options or its constant operands decide it.
llvm::Constant* evaluate(llvm::Instruction& instruction, const LinkOptions& options) {
  if (!instruction.getType()->isIntegerTy()) return nullptr;
  if (const std::optional<int64_t> value = answer(instruction, options))
    return llvm::ConstantInt::get(instruction.getType(), *value, /*IsSigned=*/true, /*ImplicitTrunc=*/true);
  const auto operand = [&](unsigned i) { return dyn_cast<llvm::ConstantInt>(instruction.getOperand(i)); };
  if (llvm::isa<llvm::CastInst>(instruction) && operand(0))
    return llvm::ConstantFoldCastInstruction(instruction.getOpcode(), operand(0), instruction.getType());
  if (!llvm::isa<llvm::ICmpInst, llvm::BinaryOperator>(instruction) || !operand(0) || !operand(1)) return nullptr;
  if (const auto* compare = dyn_cast<llvm::ICmpInst>(&instruction))
    return llvm::ConstantFoldCompareInstruction(compare->getPredicate(), operand(0), operand(1));
  return llvm::ConstantFoldBinaryInstruction(instruction.getOpcode(), operand(0), operand(1));
}

llvm::BasicBlock* decidedSuccessor(llvm::Instruction& terminator) {
  const auto* selector =
      terminator.getNumOperands() > 1 ? dyn_cast<llvm::ConstantInt>(terminator.getOperand(0)) : nullptr;
  if (!selector) return nullptr;
  if (auto* choice = dyn_cast<llvm::SwitchInst>(&terminator))
    return choice->findCaseValue(selector)->getCaseSuccessor();
  return llvm::isa<llvm::BranchInst>(terminator) ? terminator.getSuccessor(selector->isOne() ? 0 : 1) : nullptr;
}

/// Leaves the block one edge, to `taken`. Blocks that lose their last predecessor lose their own edges in turn.
void keepOnlyEdge(llvm::BasicBlock& block, llvm::BasicBlock* taken) {
  SmallVector<llvm::BasicBlock*, 8> pending{&block};
  while (!pending.empty()) {
    llvm::BasicBlock* from = pending.pop_back_val();
    llvm::BasicBlock* stays = from == &block ? taken : nullptr;
    const SmallVector<llvm::BasicBlock*, 4> targets(llvm::successors(from));
    from->getTerminator()->eraseFromParent();
    if (stays)
      llvm::BranchInst::Create(stays, from);
    else
      new llvm::UnreachableInst(from->getContext(), from);
    for (llvm::BasicBlock* target : targets) {
      if (target == stays) {
        stays = nullptr;
        continue;
      }
      for (llvm::PHINode& phi : target->phis()) phi.removeIncomingValue(from, /*DeletePHIIfEmpty=*/false);
      if (target != &block && llvm::pred_empty(target)) pending.push_back(target);
    }
  }
}

/// Moves in the instructions of the block's one successor, if that has no other predecessor. Returns the first.
llvm::Instruction* absorbSuccessor(llvm::BasicBlock& block) {
  llvm::BasicBlock* next = llvm::isa<llvm::BranchInst>(block.getTerminator()) ? block.getSingleSuccessor() : nullptr;
  if (!next || next == &block || !next->hasOneUse() || next->hasAddressTaken()) return nullptr;
  while (auto* phi = dyn_cast<llvm::PHINode>(&next->front())) {
    phi->replaceAllUsesWith(phi->getIncomingValue(0));
    phi->eraseFromParent();
  }
  llvm::Instruction* first = &next->front();
  next->replaceSuccessorsPhiUsesWith(&block);
  block.getTerminator()->eraseFromParent();
  block.splice(block.end(), next);
  new llvm::UnreachableInst(block.getContext(), next);
  return first;
}

} // namespace

void specialize(llvm::Function& function, const LinkOptions& options) {
  for (llvm::BasicBlock& block : function) {
    if (!block.isEntryBlock() && block.use_empty()) continue;
    for (llvm::Instruction* instruction = &block.front(); instruction;) {
      if (!instruction->isTerminator()) {
        llvm::Instruction* visited = std::exchange(instruction, instruction->getNextNode());
        if (llvm::Constant* value = evaluate(*visited, options)) {
          visited->replaceAllUsesWith(value);
          visited->eraseFromParent();
        }
        continue;
      }
      if (llvm::BasicBlock* taken = decidedSuccessor(*instruction)) keepOnlyEdge(block, taken);
      instruction = absorbSuccessor(block);
    }
  }
}

} // namespace skerry::importing
