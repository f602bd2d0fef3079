// The state that the parts of the direct reader of libraries share.
#pragma once

#include "ir/symbol_table.h"
#include "llvm_bridge/import/direct/drafts.h"
#include "llvm_bridge/import/direct/library.h"

namespace skerry::importing {

struct ConstantRecord {
  unsigned code;
  uint32_t type;
  SmallVector<uint64_t, 1> operands;
};

/// What all the functions of a library share. Values are numbered: globals first, then the module's constants, and then
/// a function's parameters, constants and results.
class LibraryReader : public Rules {
public:
  LibraryReader(OpRef module, LibraryIndex& library, const LinkOptions& linkOptions);

  void link(ArrayRef<uint32_t> roots);

  Type type(uint64_t id);
  /// The name of a global, which will be read too unless it is a function without a body.
  Attr use(uint64_t number);
  void readConstants(const BlockSpan& block, std::vector<ConstantRecord>& records) const;
  /// Null if it needs an op.
  Attr constantAttr(const ConstantRecord& record);
  /// Of an alloca.
  unsigned stackSpace();
  /// The answer of `__nvvm_reflect` about the string in a variable.
  int64_t reflect(uint64_t variable);
  /// Of a function or a call. Gives up on any that says more than how to inline or what it promises.
  SmallVector<RawAttribute, 2> attributes(uint64_t list) const;
  /// In the plain form.
  Attr metadataNode(uint64_t number);

  LibraryIndex& library;
  const LinkOptions& linkOptions;
  std::vector<ConstantRecord> constants;
  IntrinsicCalls intrinsics;

private:
  Op readGlobal(uint32_t number);
  void readAttributes();
  Attr tableOfVectors(Type array, const ConstantRecord& record);
  const ConstantRecord& initializerOf(uint64_t variable);

  Symbols symbols;
  DenseMap<uint64_t, Type> types;
  DenseMap<uint64_t, Attr> names;
  SmallVector<uint32_t, 8> pending;
  std::vector<SmallVector<uint64_t, 6>> attributeGroups, attributeLists;
  std::vector<Attr> metadataNodes;
};

/// Defined in library_body.cpp.
void readLibraryBody(LibraryReader& reader, const BlockSpan& block, Type function, RegionRef region);

/// Bitcode has one more than its logarithm, or 0 for none.
inline void setAlignment(OpState& state, uint64_t field) {
  setCommon(state, Common::Alignment, (uint64_t(1) << (field & 31)) >> 1);
}

/// The sign is in the lowest bit.
inline int64_t signedField(uint64_t field) {
  return field == 1 ? INT64_MIN : static_cast<int64_t>((field & 1) != 0 ? -(field >> 1) : field >> 1);
}

} // namespace skerry::importing
