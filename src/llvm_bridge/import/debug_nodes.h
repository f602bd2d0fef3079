// Which field of LLVM's debug nodes is which parameter of the dialect's attributes.
#pragma once

#include "ir/node_draft.h"

namespace llvm {
class MDNode;
}

namespace skerry::importing {

class Importer;

/// An attribute that lacks only the nodes that it refers to.
struct DebugNode {
  /// What happens if the target cannot be converted.
  enum class Need : uint8_t {
    Optional, ///< The parameter is left out: for a list, all of it.
    Vital,    ///< Nor can this node be.
  };
  struct Reference {
    const llvm::MDNode* target;
    unsigned field;
    Need need;
    bool isElement;
  };

  Kind kind{};
  /// None if the dialect has no such attribute.
  std::optional<NodeDraft> draft;
  SmallVector<Reference, 6> references;
  /// Of a subroutine type: the positions of its null types, in order.
  SmallVector<unsigned, 1> nullTypes;
};

DebugNode describeDebugNode(Importer& importer, const llvm::MDNode& node, bool dropsMembers);
/// `targets` has an attribute, or null, for each reference. Null if the node cannot be converted.
Attr finishDebugNode(Context& context, DebugNode& node, ArrayRef<Attr> targets);

} // namespace skerry::importing
