// Also the classes of debug information that the rows name.
#include "dialects/llvm/debug_info.h"

#include "dialects/llvm/debug_info.hooks.h"
#include "ir/node_draft.h"
#include "ir/rewrite_attrs.h"

#include <llvm/BinaryFormat/Dwarf.h>

namespace skerry::ll {
namespace {

// Both recursive kinds start with the same two parameters.
constexpr unsigned idField = DISubprogramAttr::Field::recId, selfField = DISubprogramAttr::Field::isRecSelf;
static_assert(idField == DICompositeTypeAttr::Field::recId && selfField == DICompositeTypeAttr::Field::isRecSelf);

bool mayRecur(Attr node) { return node.is(DICompositeType) || node.is(DISubprogram); }

} // namespace

bool isDIVariable(Attr attr) { return attr.is(DILocalVariable) || attr.is(DIGlobalVariable); }

bool isDIType(Attr attr) {
  return llvm::is_contained({DINullType, DIBasicType, DIStringType, DIDerivedType, DICompositeType, DISubroutineType},
                            attr.kind());
}

bool isDIScope(Attr attr) {
  return llvm::is_contained({DIFile, DICompileUnit, DISubprogram, DILexicalBlock, DILexicalBlockFile, DIModule,
                             DINamespace, DICommonBlock, DICompositeType, DIDerivedType},
                            attr.kind());
}

bool isDINode(Attr attr) {
  return isDIType(attr) || isDIScope(attr) || isDIVariable(attr) ||
         llvm::is_contained({DISubrange, DIGenericSubrange, DILabel, DIImportedEntity, DIAnnotation}, attr.kind());
}

Attr findMetadata(Attr location, function_ref<bool(Attr)> accepts) {
  SmallVector<Attr, 8> pending{location};
  llvm::SmallDenseSet<Attr, 8> seen;
  while (!pending.empty()) {
    const Attr next = pending.pop_back_val();
    if (!isLocation(next) || next.is(kind::FileLoc) || !seen.insert(next).second) continue;
    if (next.is(kind::FusedLoc) && next.child(0) && accepts(next.child(0))) return next.child(0);
    llvm::append_range(pending, llvm::reverse(next.children()));
  }
  return {};
}

Attr subprogramOf(OpRef function) {
  if (function.location().attr == 0) return {};
  return findMetadata(function.context().attr(function.location().attr),
                      [](Attr node) { return node.is(DISubprogram); });
}

Attr mergeFragments(Context& context, Attr expression) {
  const auto argumentsOf = [](Attr operation) {
    return DIExpressionElemAttr(operation).arguments().bytesAs<int64_t>();
  };
  const auto isFragment = [&](Attr operation) {
    return DIExpressionElemAttr(operation).opcode() == llvm::dwarf::DW_OP_LLVM_fragment &&
           argumentsOf(operation).size() == 2;
  };
  SmallVector<Attr, 4> merged;
  for (const Attr operation : DIExpressionAttr(expression).operations().children()) {
    if (merged.empty() || !isFragment(merged.back()) || !isFragment(operation)) {
      merged.push_back(operation);
      continue;
    }
    const ArrayRef<int64_t> inner = argumentsOf(merged.back());
    const int64_t sum[] = {static_cast<int64_t>(uint64_t(inner[0]) + argumentsOf(operation)[0]), inner[1]};
    merged.back() = NodeDraft(context, operation)
                        .set(DIExpressionElemAttr::Field::arguments, denseArrayAttr(context, sum))
                        .finish();
  }
  return DIExpressionAttr::get(context, arrayAttr(context, merged));
}

Attr recursionId(Attr node) { return mayRecur(node) ? node.child(idField) : Attr(); }
bool isSelfReference(Attr node) { return mayRecur(node) && node.child(selfField).value() != 0; }

Attr selfReference(Context& context, Kind kind, Attr id) {
  return NodeDraft(context, kind).set(idField, id).setNumber(selfField, true).finish();
}

Attr withRecursionId(Context& context, Attr node, Attr id) {
  return NodeDraft(context, node).set(idField, id).finish();
}

Attr resolveSelfReferences(Context& context, Attr part, Attr whole) {
  const Attr id = recursionId(whole);
  return AttrRewriter(context, [&](Attr node) {
    if (!id || recursionId(node) != id) return Attr();
    return isSelfReference(node) ? whole : node;
  })(part);
}

} // namespace skerry::ll
