// Attributes and locations to LLVM's metadata: debug information, aliasing facts and loop hints.
#pragma once

#include "ir/op_ref.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Metadata.h>
#include <llvm/IR/TrackingMDRef.h>

namespace llvm {
class DIExpression;
class DILocalScope;
class DILocation;
class Module;
} // namespace llvm

namespace skerry {

class MetadataExporter {
public:
  /// Errors are reported at `where`, which the owner keeps up to date.
  MetadataExporter(Context& context, llvm::Module& target, const Location& where);

  /// The node for an attribute of the LLVM dialect, or a tuple for an array of them; null for null.
  llvm::MDNode* node(Attr attr);
  /// Null if the location has no line, or neither it nor `scope` gives a scope.
  llvm::DILocation* location(Location location, llvm::DILocalScope* scope);

  llvm::Metadata* integer(unsigned width, uint64_t value) const;
  llvm::MDString* string(std::string_view text) const;
  llvm::MDNode* tuple(ArrayRef<llvm::Metadata*> operands) const;

  /// How many nodes have been made, which bounds how deeply LLVM recurses in them.
  size_t nodeCount() const { return finishedCount; }

private:
  bool needsBuilding(Attr attr);
  void finish(Attr attr);
  /// What an attribute became, once its turn has passed.
  llvm::Metadata* built(Attr attr) const;
  /// The same, but null for an empty string or array.
  llvm::MDString* name(Attr string) const;
  llvm::Metadata* list(Attr array) const;

  llvm::MDNode* build(Attr attr);
  llvm::MDNode* buildAliasNode(Attr attr);
  llvm::MDNode* buildLoop(Attr annotation);
  llvm::MDNode* buildDebugType(Attr attr);
  llvm::MDNode* buildDebugScope(Attr attr);
  llvm::MDNode* buildDebugEntity(Attr attr);
  llvm::MDNode* selfIdentified(ArrayRef<llvm::Metadata*> rest) const;
  llvm::DIExpression* expression(Attr attr) const;
  llvm::DILocation* locationIn(Attr location, llvm::DILocalScope* scope, llvm::DILocation* inlinedAt);

  Context& context;
  llvm::Module& target;
  llvm::LLVMContext& llvmContext;
  const Location& where;
  /// By the id of ours. Closing a cycle may merge nodes, so the references must follow them.
  std::vector<std::optional<llvm::TrackingMDRef>> finished;
  size_t finishedCount = 0;
  /// By `recId`: the stand-ins for recursive nodes that are being built, and the last node that each became.
  DenseMap<Attr, llvm::TempMDTuple> openCycles;
  DenseMap<Attr, llvm::TrackingMDRef> closedCycles;
  SmallVector<llvm::TrackingMDRef, 0> unresolved;
  /// Subprograms, by `id`.
  DenseMap<Attr, llvm::MDNode*> identified;
  DenseMap<std::tuple<Attr, llvm::DILocalScope*, llvm::DILocation*>, llvm::DILocation*> locations;
  unsigned locationDepth = 0;
};

} // namespace skerry
