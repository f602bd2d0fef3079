// Exports the ops of function bodies and of initialisers. The hooks of the `intrinsic` column work through it.
#pragma once

#include "dialects/llvm/types.h"
#include "llvm_bridge/export/module.h"

#include <llvm/Analysis/TargetFolder.h>
#include <llvm/IR/IRBuilder.h>

namespace skerry {

struct IntrinsicArgument;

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

  /// Gives the call the op's `range`, if it has one.
  void addRange(OpRef op, llvm::CallBase& call) const;

  ModuleExporter& module;
  /// Placed where the op's instructions go, with its debug location and fast-math flags.
  llvm::IRBuilder<llvm::TargetFolder> builder;

private:
  struct AggregateDraft;
  /// What is known of an intrinsic, whichever overload is called.
  struct Intrinsic {
    llvm::Intrinsic::ID id = llvm::Intrinsic::not_intrinsic;
    SmallVector<llvm::Type*, 8> parameters; ///< Null where the overload decides.
    bool returnsValue = false, isVariadic = false;
    DenseMap<llvm::FunctionType*, llvm::Function*> overloads;
  };

  // function.cpp
  void begin(RegionRef next);
  void exportBlock(Block block);
  void exportOp(OpRef op);
  void connectPhis();
  llvm::Value* unfinishedValue(Value ours);
  bool insertIntoDraft(OpRef insert);
  uint32_t useCount(Value ours);

  // instructions.cpp
  llvm::Value* exportConstant(OpRef op);
  llvm::Value* exportInstruction(OpRef op);
  llvm::Value* exportArithmetic(OpRef op);
  llvm::Instruction* exportMemoryAccess(OpRef op);
  llvm::Value* exportGep(OpRef op);
  llvm::Value* exportLandingPad(OpRef op);
  llvm::Instruction* exportTerminator(OpRef op);
  void attachMetadata(OpRef op, llvm::Instruction& instruction);

  // extensions.cpp
  void insertMetadataArguments(OpRef op, SmallVectorImpl<llvm::Value*>& arguments);
  llvm::Value* exportFunclet(OpRef op);

  // calls.cpp
  llvm::CallBase* exportCall(OpRef op);
  llvm::Value* exportInlineAsm(OpRef op);
  llvm::Value* exportNamedIntrinsic(OpRef op);
  void exportByTable(OpRef op);
  Intrinsic& findIntrinsic(OpRef op, std::string_view name);
  llvm::Function* declareIntrinsic(OpRef op, Intrinsic& intrinsic, ArrayRef<llvm::Value*> arguments,
                                   llvm::Type* result);
  llvm::CallInst* callIntrinsic(OpRef op, Intrinsic& intrinsic, ArrayRef<llvm::Value*> arguments, llvm::Type* result);
  void addArgument(OpRef op, const IntrinsicArgument& argument, ArrayRef<llvm::Type*> parameters,
                   SmallVectorImpl<llvm::Value*>& arguments);
  llvm::Value* immediate(OpRef op, unsigned field, llvm::Type* parameter);
  SmallVector<llvm::OperandBundleDef, 0> bundles(OpRef op);
  void addCallAttributes(OpRef op, llvm::CallBase& call, llvm::AttrBuilder& functionAttributes);

  RegionRef region;
  llvm::DILocalScope* scope = nullptr;
  bool isUnreachable = false; ///< Of the block being exported.
  IdMap<Value, llvm::Value*> values;
  IdMap<Block, llvm::BasicBlock*> blocks;
  /// Large constant aggregates that insertvalue is filling in, and the uses of each value once there is one.
  DenseMap<Value, std::unique_ptr<AggregateDraft>> drafts;
  IdMap<Value, uint32_t> useCounts;
  llvm::StringMap<Intrinsic> intrinsics;
};

} // namespace skerry
