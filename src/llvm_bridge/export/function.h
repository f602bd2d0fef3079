// Exports the ops of function bodies and of initialisers. The hooks of the `intrinsic` column work through it.
#pragma once

#include "llvm_bridge/export/module.h"

#include <llvm/Analysis/TargetFolder.h>
#include <llvm/IR/IRBuilder.h>

namespace skerry {

struct IntrinsicArgument;
struct IntrinsicVariant;

class FunctionExporter {
public:
  explicit FunctionExporter(ModuleExporter& module);
  ~FunctionExporter();

  void exportBody(OpRef op, llvm::Function& function);
  /// What the region of a global or an alias returns.
  llvm::Constant* evaluate(RegionRef initializer);

  // For hooks.

  llvm::Value* value(Value ours) { return values[ours] ? values[ours] : unfinishedValue(ours); }
  SmallVector<llvm::Value*, 8> valuesOf(ArrayRef<Value> ours);
  llvm::Type* type(Type ours) { return module.type(ours); }
  /// Void, the op's one result type, or a struct of them.
  llvm::Type* returnType(OpRef op);
  /// Makes `result` the op's result, or its members the op's results. An op without results ignores it.
  void define(OpRef op, llvm::Value* result);
  /// Calls the intrinsic with this full name, less any overload suffix, and throws at `op` if LLVM has none that takes
  /// these arguments. `result` matters only if the intrinsic is overloaded; by default it is `returnType(op)`. The call
  /// gets the op's flags, alias information, range, parameter attributes and bundles, but is not yet its result.
  llvm::CallInst* callIntrinsic(OpRef op, std::string_view name, ArrayRef<llvm::Value*> arguments,
                                llvm::Type* result = nullptr);

  ModuleExporter& module;
  /// Placed where the op's instructions go, with its debug location and fast-math flags.
  llvm::IRBuilder<llvm::TargetFolder> builder;

private:
  struct AggregateDraft;
  struct Intrinsic;

  // function.cpp
  void begin(Body& next);
  void exportBlock(Block block);
  void exportOp(OpRef op);
  void createPhis(RegionRef region);
  llvm::BasicBlock* destination(OpRef terminator, unsigned successor);
  void connectPhis(RegionRef region);
  llvm::Value* unfinishedValue(Value ours);
  bool insertIntoDraft(OpRef insert);

  // instructions.cpp
  llvm::Value* exportInstruction(OpRef op);
  llvm::Value* exportArithmetic(OpRef op);
  llvm::Value* exportMemoryAccess(OpRef op);
  llvm::Value* exportGep(OpRef op);
  llvm::Value* exportShuffle(OpRef op);
  llvm::Value* exportLandingPad(OpRef op);
  llvm::Instruction* exportTerminator(OpRef op);
  void attachMetadata(OpRef op, llvm::Instruction& instruction);

  // calls.cpp
  llvm::CallBase* exportCall(OpRef op);
  llvm::Value* exportInlineAsm(OpRef op);
  llvm::Value* exportNamedIntrinsic(OpRef op);
  void exportByTable(OpRef op);
  Intrinsic findIntrinsic(OpRef op, std::string_view name);
  llvm::Function* declareIntrinsic(OpRef op, const Intrinsic& intrinsic, ArrayRef<llvm::Value*> arguments,
                                   llvm::Type* result);
  void addArgument(OpRef op, const IntrinsicArgument& argument, ArrayRef<llvm::Type*> parameters,
                   SmallVectorImpl<llvm::Value*>& arguments);
  llvm::Value* immediate(OpRef op, unsigned field, llvm::Type* parameter);
  SmallVector<llvm::OperandBundleDef, 0> bundles(OpRef op);
  void addCallAttributes(OpRef op, llvm::CallBase& call, llvm::AttrBuilder& functionAttributes);

  Body* body = nullptr;
  llvm::DILocalScope* scope = nullptr;
  bool isUnreachable = false; ///< Of the block being exported.
  IdMap<Value, llvm::Value*> values;
  IdMap<Block, llvm::BasicBlock*> blocks;
  /// A phi has one value for each block, so a second edge to a block with arguments goes through a block of its own.
  struct Detour {
    Block from;
    unsigned successor;
    llvm::BasicBlock* through;
  };
  SmallVector<Detour, 0> detours;
  IdMap<Block, Block> lastPredecessor;
  /// Large constant aggregates that insertvalue is filling in, and the uses of each value once there is one.
  DenseMap<Value, std::unique_ptr<AggregateDraft>> drafts;
  IdMap<Value, uint32_t> useCounts;
  DenseMap<llvm::StringRef, std::unique_ptr<Intrinsic>> intrinsics;
};

} // namespace skerry
