// The state of one module's export, which all of its parts share.
#pragma once

#include "ir/symbol_table.h"
#include "llvm_bridge/export/metadata.h"

#include <llvm/IR/Module.h>

namespace skerry {

class FunctionExporter;

/// The most bytes that a constant may take once its splats and gaps are filled in.
inline constexpr uint64_t constantByteLimit = uint64_t(1) << 30;

/// The type as LLVM writes it, for messages.
std::string describe(const llvm::Type* type);

/// Throws if the op has one of rocdl's attributes for functions.
void refuseFunctionAttributes(OpRef op);

class ModuleExporter {
public:
  ModuleExporter(OpRef root, llvm::Module& target);
  void run();

  // constants.cpp
  llvm::Type* type(Type type) {
    llvm::Type* known = type.id() < types.size() ? types[type.id()] : nullptr;
    return known ? known : addType(type);
  }
  llvm::Constant* constant(Attr value, llvm::Type* type);
  /// Throws if the constant is too large to be held member by member.
  void checkConstantSize(llvm::Type* type) const;

  // globals.cpp
  /// The function, variable, alias or ifunc that a symbol reference names.
  llvm::GlobalValue* global(Attr symbolRef) const;
  llvm::Constant* blockAddress(Attr reference);
  /// Gives a function one empty block for each of its op's, unless it has them.
  void createBlocks(OpRef op, llvm::Function& function) const;

  // attributes.cpp
  /// Throws unless `bytes` is a power of two that LLVM allows. 0 is none.
  llvm::MaybeAlign alignment(uint64_t bytes) const;
  /// From `arg_attrs` and `res_attrs`.
  llvm::AttributeList parameterAttributes(OpRef op, llvm::AttrBuilder& functionAttributes);
  void addRange(Attr range, unsigned width, llvm::AttrBuilder& attributes) const;
  /// From a list of names and of [name, value] pairs.
  void addPassthrough(Attr list, llvm::AttrBuilder& attributes) const;
  void addMemoryEffects(Attr effects, llvm::AttrBuilder& attributes) const;
  /// From the discardable attributes of an op that became this instruction, among others.
  void exportDialectAttributes(OpRef op, llvm::Instruction& instruction);

  // extensions.cpp
  /// From the form of llvm_bridge/extensions.h.
  llvm::Metadata* plainMetadata(Attr attr);

  OpRef root;
  Context& context;
  llvm::Module& target;
  llvm::LLVMContext& llvmContext;
  /// Of the op being exported.
  Location where;
  MetadataExporter metadata;
  /// The last instruction that each op made, in order: for the messages of LLVM's verifier.
  std::vector<std::pair<const llvm::Instruction*, Location>> origins;

  struct Symbol {
    OpRef op;
    llvm::GlobalValue* value = nullptr;
  };
  /// By name, as a string attribute.
  DenseMap<Attr, Symbol> symbols;

private:
  /// An entry of llvm.global_ctors or llvm.global_dtors.
  struct Structors {
    std::string_view name;
    SmallVector<llvm::Constant*, 0> entries;
  };

  // constants.cpp
  llvm::Type* addType(Type type);
  llvm::Type* convertType(Type type);
  llvm::Type* convertStruct(Type type);
  SmallVector<llvm::Type*, 8> convertMembers(ArrayRef<Type> members, bool (*isValid)(llvm::Type*));

  // globals.cpp
  void declareComdats(OpRef op);
  void declare(OpRef op);
  llvm::GlobalValue* declareFunction(OpRef op);
  llvm::GlobalValue* declareVariable(OpRef op);
  void setComdat(Attr selector, llvm::GlobalObject& object);
  void initialize(OpRef op, FunctionExporter& functions);
  void addDebugVariables(OpRef op, llvm::GlobalVariable& variable);
  void exportStructors(OpRef op, std::string_view name);
  Structors& structorsNamed(std::string_view name);
  void addStructor(std::string_view name, uint64_t priority, llvm::Constant* function, llvm::Constant* data);
  void exportBinary(OpRef op);
  void finishGlobals();

  // attributes.cpp
  llvm::AttributeSet parameterSet(Attr dictionary);
  void exportFunctionAttributes(OpRef op, llvm::Function& function);
  void exportFunctionMetadata(OpRef op, llvm::Function& function);
  void exportDialectAttributes(OpRef op, llvm::Function& function);

  // extensions.cpp
  llvm::MDNode* plainNode(Attr attr);
  void exportPlainNamedMetadata();
  void exportExtensions(OpRef op, llvm::GlobalValue& global);
  void exportExtensions(OpRef op, llvm::Instruction& instruction);

  // module.cpp
  void exportTarget();
  void exportNamedMetadata();
  void exportOtherOp(OpRef op);
  llvm::Metadata* flagValue(Attr value);
  llvm::Metadata* profileSummary(Attr summary);
  void addDebugFlags();

  std::vector<llvm::Type*> types; ///< By the id of ours.
  DenseMap<Attr, llvm::AttributeSet> parameterSets;
  DenseMap<Attr, llvm::MDNode*> plainNodes;
  DenseMap<std::pair<llvm::Function*, Attr>, llvm::BasicBlock*> taggedBlocks;
  SmallVector<Structors, 2> structors;
  DenseMap<llvm::MDNode*, SmallVector<llvm::Metadata*, 0>> variablesOfUnits;
};

} // namespace skerry
