// What the parts of the importer share while they convert one LLVM module.
//
// The module may not have passed LLVM's verifier (see `readModule`), so nothing here assumes more than
// LLVM's parser guarantees, except of debug information.
#pragma once

#include "llvm_bridge/import/rules.h"

#include <llvm/IR/Module.h>

namespace llvm {
class CallBase;
class DILocation;
class DbgRecord;
} // namespace llvm

namespace skerry::importing {

using llvm::cast;
using llvm::dyn_cast;
using llvm::dyn_cast_if_present;
using llvm::isa;

class DebugImporter;

class Importer : public Rules {
public:
  Importer(llvm::Module& source, OpRef destination, const ImportOptions& options);
  ~Importer() override;

  // globals.cpp

  /// Everything in the source module, with the origins that reader.h describes.
  void importModule(const Source& file);
  /// One function, variable, alias or ifunc, at `here`.
  OpRef importGlobal(const llvm::GlobalValue& global);
  /// The string attribute that names `global` in the destination.
  virtual Attr symbolName(const llvm::GlobalValue& global);
  Attr symbolRef(const llvm::GlobalValue& global) { return symbolRefAttr(context, symbolName(global)); }

  // constants.cpp

  Type type(const llvm::Type* type);
  /// The attribute for a number, a string or a regular array or vector of numbers; null for any other constant.
  Attr constantAttr(const llvm::Constant& constant);

  // annotations.cpp

  SmallVector<RawAttribute, 8> rawAttributes(llvm::AttributeSet set);
  /// Gives a new llvm.func what the function's attribute list says.
  void startFunction(const llvm::Function& function, OpState& state);
  /// An intrinsic's op keeps only those that it has a field for.
  void addCallAttrs(const llvm::CallBase& call, OpState& state);
  uint64_t callingConvention(unsigned number) const;
  void addAttached(ArrayRef<std::pair<unsigned, llvm::MDNode*>> attached, OpState& state);
  /// The form of extensions.h; null if it has none. Only a loop's metadata may hold locations.
  Attr plainMetadata(const llvm::Metadata* metadata, bool allowsLocations = false, unsigned depth = 0);
  bool isMentioned(Attr scopeOrGroup) override;

  // debug_info.cpp

  /// Null for a node that the dialect cannot hold.
  Attr debugNode(const llvm::MDNode* node);
  Attr debugLocation(const llvm::DILocation& location);
  Attr functionLocation(const llvm::Function& function);

  llvm::Module& source;
  /// The origin of the next instruction in the order of the file; 0 if all take their function's.
  uint32_t nextOrigin = 0;

  // Answers already worked out.
  DenseMap<const llvm::Type*, Type> types;
  DenseMap<const llvm::GlobalValue*, Attr> names;
  /// Null for an intrinsic that has no op.
  DenseMap<llvm::Intrinsic::ID, const IntrinsicVariant*> intrinsicOps;
  DenseMap<const llvm::MDNode*, Attr> debugIdentities;
  unsigned namelessStructs = 0;

private:
  struct DebugDeleter {
    void operator()(DebugImporter* importer) const;
  };
  DebugImporter& debug();
  void addParameterSets(llvm::AttributeList list, ArrayRef<unsigned> parameters, OpState& state);
  void importModuleMetadata();

  std::unique_ptr<DebugImporter, DebugDeleter> debugImporter;
  unsigned namelessGlobals = 0;
  SmallVector<llvm::StringRef, 0> metadataKinds;
  DenseMap<llvm::AttributeSet, OpAttrs> functionSets;
  DenseMap<llvm::AttributeSet, Attr> parameterSets;
  DenseMap<const llvm::MDNode*, Attr> plainNodes;
  const llvm::Function* currentFunction = nullptr;
  std::optional<DenseSet<Attr>> mentioned;
};

/// Converts the instructions of a function, or the constant that initialises a global.
class BodyImporter {
public:
  BodyImporter(Importer& importer, RegionRef region);

  // instructions.cpp
  void importFunction(const llvm::Function& function);
  // constants.cpp
  void importInitializer(const llvm::Constant& initializer);

private:
  struct BlockInfo {
    Block block;
    uint32_t firstOrigin = 0;
  };
  /// An op that describes a value for debuggers, and goes right after that value's definition.
  struct DebugOp {
    const llvm::Value* subject;
    const llvm::DbgRecord* record;
    Location location;
  };

  // constants.cpp
  Value constant(const llvm::Constant& root);
  Value emitConstant(const llvm::Constant& constant);
  Value emitAggregate(const llvm::ConstantAggregate& aggregate);
  Value emit(Opcode opcode, Type type, ArrayRef<Value> operands = {}, Attr first = {});

  // instructions.cpp
  Value value(const llvm::Value* value);
  SmallVector<const llvm::BasicBlock*, 16> createBlocks(const llvm::Function& function);
  void importBlock(const llvm::BasicBlock& block);
  Location locationOf(const llvm::Instruction& instruction, uint32_t origin);
  /// Fills in the state of the op for an instruction or a constant expression.
  void describe(const llvm::User& user, unsigned code, OpState& state);
  void describeGep(const llvm::User& gep, OpState& state);
  void describeAccess(const llvm::Instruction& access, OpState& state);
  void describeBranch(const llvm::User& branch, Opcode opcode, OpState& state);
  void addSuccessors(const llvm::Instruction& terminator, OpState& state);
  SmallVector<Value, 8> edgeArguments(const llvm::BasicBlock& from, const llvm::BasicBlock& to);
  void finishEdges(const llvm::Instruction& terminator);
  void start(OpState& state, Opcode opcode) const;
  void addOperands(OpState& state, ArrayRef<llvm::Use> operands);

  // calls.cpp
  /// False if the call is dropped.
  bool describeCall(const llvm::CallBase& call, OpState& state);
  void describeFunctionCall(const llvm::CallBase& call, OpState& state);
  void describeAssembly(const llvm::CallBase& call, OpState& state);
  void describeNamedIntrinsic(const llvm::CallBase& call, OpState& state);
  bool describeIntrinsicOp(const llvm::CallBase& call, const IntrinsicVariant& variant, OpState& state);
  void addBundles(const llvm::CallBase& call, OpState& state);

  // debug_info.cpp
  void importDebugRecords(const llvm::Instruction& instruction);
  Op createDebugOp(const DebugOp& debugOp);
  void placeDebugOps();

  Importer& importer;
  Context& context;
  Body& body;
  Region region;
  Block current;
  DenseMap<const llvm::Value*, Value> values;
  DenseMap<const llvm::BasicBlock*, BlockInfo> blocks;
  /// For a block with many predecessors: each one's position in its first phi.
  DenseMap<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>, unsigned> edgePositions;
  /// These go to the start of the entry block.
  SmallVector<Op, 32> constants;
  Location constantLocation;
  /// The block that passes a terminator's own result on to the phis of its successor.
  SmallVector<std::pair<Block, const llvm::BasicBlock*>, 1> openEdges;
  SmallVector<DebugOp, 0> debugOps;
};

/// Our enum's case for one of LLVM's, from a table of mappings.h that has them all.
template <class Table, class Theirs>
uint64_t numberFor(const Table& table, Theirs theirs) {
  return static_cast<uint64_t>(*fromLlvm(table, theirs)); // NOLINT(bugprone-unchecked-optional-access)
}

/// Whether calls of the function become ops of their own, so that it needs no declaration.
bool hasIntrinsicOp(Importer& importer, const llvm::Function& function);
/// A block's number among those of its function, which is its tag for blockaddress.
Attr blockTag(Context& context, const llvm::BasicBlock& block);
/// As LLVM prints it, for messages.
std::string describeForMessage(const llvm::Value& value);

} // namespace skerry::importing
