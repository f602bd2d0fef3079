// LLVM does not say which instruction it failed on. So each kind of parameter and instruction is compiled alone.
#include "ir/symbol_table.h"
#include "llvm_bridge/export/llvm_module.h"
#include "llvm_bridge/machine/back_end.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/ScopedPrinter.h>

#include <set>

namespace skerry {
namespace {

/// Bounds the time that an error takes.
constexpr size_t mostTrials = 500;

bool canStandAlone(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call && ((!llvm::isa<llvm::IntrinsicInst>(call) && !call->isInlineAsm()) || call->isLifetimeStartOrEnd()))
    return false;
  return !instruction.isTerminator() && !instruction.isEHPad() && !instruction.getType()->isTokenTy() &&
         !llvm::isa<llvm::PHINode, llvm::GetElementPtrInst, llvm::ExtractValueInst, llvm::InsertValueInst>(
             instruction) &&
         llvm::all_of(instruction.operands(), [](const llvm::Value* operand) { return operand->getType()->isSized(); });
}

/// What an instruction needs as it is, since it may be an immediate. Any other operand becomes a parameter.
bool isKept(const llvm::Instruction& instruction, const llvm::Use& operand) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call) return call->isCallee(&operand) || llvm::isa<llvm::ConstantData>(operand);
  return llvm::isa<llvm::AllocaInst>(instruction) && llvm::isa<llvm::ConstantInt>(operand);
}

/// Equal for instructions that the back end treats alike.
std::vector<uintptr_t> kindOf(const llvm::Instruction& instruction) {
  std::vector<uintptr_t> kind{instruction.getOpcode(), reinterpret_cast<uintptr_t>(instruction.getType())};
  if (instruction.isAtomic()) kind.push_back(reinterpret_cast<uintptr_t>(&instruction));
  for (const llvm::Use& operand : instruction.operands())
    kind.push_back(isKept(instruction, operand) ? reinterpret_cast<uintptr_t>(operand.get())
                                                : reinterpret_cast<uintptr_t>(operand->getType()));
  return kind;
}

/// A module of one function that is called as `original` is, and whose one block is empty.
llvm::BasicBlock& startAlone(const llvm::Function& original, ArrayRef<llvm::Type*> parameters) {
  llvm::LLVMContext& context = original.getContext();
  auto& alone = *new llvm::Module("alone", context);
  alone.setTargetTriple(original.getParent()->getTargetTriple());
  alone.setDataLayout(original.getDataLayout());
  auto* function = llvm::Function::Create(llvm::FunctionType::get(llvm::Type::getVoidTy(context), parameters, false),
                                          llvm::Function::ExternalLinkage, original.getName(), alone);
  function->setCallingConv(original.getCallingConv());
  return *llvm::BasicBlock::Create(context, "", function);
}

/// A module of one function, which only takes the parameters.
llvm::Module& isolate(const llvm::Function& original, ArrayRef<llvm::Type*> parameters) {
  llvm::BasicBlock& block = startAlone(original, parameters);
  llvm::ReturnInst::Create(original.getContext(), &block);
  return *block.getModule();
}

/// A module of one function, which runs the instruction on its parameters and stores the result.
llvm::Module& isolate(const llvm::Instruction& original) {
  llvm::LLVMContext& context = original.getContext();
  SmallVector<llvm::Type*> parameters{llvm::PointerType::getUnqual(context)};
  for (const llvm::Use& operand : original.operands())
    if (!isKept(original, operand)) parameters.push_back(operand->getType());
  llvm::BasicBlock* block = &startAlone(*original.getFunction(), parameters);
  llvm::Function* function = block->getParent();
  llvm::Module& alone = *function->getParent();

  llvm::Instruction* copy = original.clone();
  copy->setDebugLoc({});
  copy->insertInto(block, block->end());
  unsigned next = 1;
  for (llvm::Use& operand : copy->operands()) {
    if (!isKept(*copy, operand))
      operand.set(function->getArg(next++));
    else if (const auto* callee = llvm::dyn_cast<llvm::Function>(operand))
      operand.set(alone.getOrInsertFunction(callee->getName(), callee->getFunctionType()).getCallee());
  }
  if (copy->getType()->isSized()) new llvm::StoreInst(copy, function->getArg(0), block);
  llvm::ReturnInst::Create(context, block);
  return alone;
}

llvm::Module& withoutBody(llvm::Module& alone) {
  llvm::BasicBlock& block = alone.begin()->front();
  while (llvm::Instruction* last = block.back().getPrevNode()) last->eraseFromParent();
  return alone;
}

/// LLVM's message, if it cannot compile the module.
std::optional<std::string> failureOf(LlvmArena& arena, llvm::Module& alone, OpRef module, const Machine& machine) {
  try {
    runBackEnd(arena, alone, module, machine, {.level = 1});
    return std::nullopt;
  } catch (const Error& error) {
    return llvm::StringRef(error.what()).split('\n').first.str();
  }
}

std::string describe(const llvm::Instruction& instruction) {
  const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (!intrinsic) return format("this {}", instruction.getOpcodeName());
  return format("{} with these operands", std::string_view(intrinsic->getCalledFunction()->getName()));
}

/// Throws at the first function with a parameter whose type the back end cannot pass.
void blameOneParameter(LlvmArena& arena, const llvm::Module& llvmModule, OpRef module, const Machine& machine) {
  std::set<std::pair<llvm::Type*, unsigned>> tried;
  for (const llvm::Function& function : llvmModule)
    for (const llvm::Argument& parameter : function.args()) {
      if (function.isDeclaration() || !tried.emplace(parameter.getType(), function.getCallingConv()).second) continue;
      if (tried.size() > mostTrials) return;
      if (!failureOf(arena, isolate(function, parameter.getType()), module, machine)) continue;
      if (failureOf(arena, isolate(function, {}), module, machine)) return; // The fault is the machine's.
      fail(locationOf(function, module), "{} cannot pass a parameter of type {}", machine.cpu,
           llvm::to_string(*parameter.getType()));
    }
}

} // namespace

void blameOneOp(OpRef module, const Machine& machine, const CodeOptions& options) {
  LlvmArena arena(options.leak);
  InstructionOrigins origins;
  blameOneParameter(arena, buildLlvmModule(module, arena, origins), module, machine);
  std::set<std::vector<uintptr_t>> tried;
  for (const auto& [instruction, location] : origins) {
    if (!canStandAlone(*instruction) || !tried.insert(kindOf(*instruction)).second) continue;
    if (tried.size() > mostTrials) return;
    const std::optional<std::string> failure = failureOf(arena, isolate(*instruction), module, machine);
    if (!failure) continue;
    if (failureOf(arena, withoutBody(isolate(*instruction)), module, machine)) return; // The fault is the machine's.
    for (const std::string_view cpu : options.otherCpus)
      if (cpu != machine.cpu && !failureOf(arena, isolate(*instruction), module, {machine.triple, std::string(cpu)}))
        fail(location, "{} does not have {}; {} has", machine.cpu, describe(*instruction), cpu);
    throw Error(location, format("{} does not have {}", machine.cpu, describe(*instruction))).note({}, *failure);
  }
}

void blameFunction(OpRef module, const Error& error) {
  // The lines between are a graph of LLVM's own nodes.
  const llvm::StringRef message = error.what(), name = message.rsplit("In function: ").second;
  if (const OpRef function = Symbols(module).find(std::string_view(name)))
    throw Error(function.location(), message.split('\n').first.str());
}

} // namespace skerry
