#include "bytecode/format.h"

#include "dialects/llvm/debug_info.ops.h"
#include "dialects/llvm/metadata.ops.h"
#include "ir/generic_form.h"

namespace skerry::bytecode {
namespace {

constexpr NodeLayout llvmNodes[] = {
    {ll::DIBasicType, "nsnn"},
    {ll::DICompileUnit, "anaobnn-"},
    {ll::DICompositeType, "obnoonoonnnooooA"},
    {ll::DIDerivedType, "noonnn?o"},
    {ll::DIExpressionElem, "nN"},
    {ll::DIExpression, "A"},
    {ll::DIFile, "ss"},
    {ll::DIGlobalVariable, "oooanabbn"},
    {ll::DIGlobalVariableExpression, "ao"},
    {ll::DIImportedEntity, "naaonoA"},
    {ll::DILabel, "aoon"},
    {ll::DILexicalBlock, "aonn"},
    {ll::DILexicalBlockFile, "aon"},
    {ll::DILocalVariable, "aoonnnon"},
    {ll::DINamespace, "oob"},
    {ll::DISubprogram, "oboooooonnnoAA"},
    {ll::DISubrange, "oooo"},
    {ll::DISubroutineType, "nA"},
    {ll::LoopAnnotation, "ooooooooooooooA"},
};

/// MLIR has no defaults for dense arrays: where a row gives one, it is only to spare builders the work.
bool isRequiredByMlir(const AttrField& field) {
  return field.presence == Presence::Required ||
         (field.presence == Presence::Defaulted && field.shape->form == AttrShape::Form::DenseArray);
}

} // namespace

ArrayRef<NodeLayout> llvmLayouts() { return llvmNodes; }

SmallVector<Property, 0> propertiesOf(const OpDef& def, unsigned version) {
  using Form = Property::Form;
  SmallVector<Property, 0> attributes, natives;
  for (int i = 0; const AttrField& field : def.attrs) {
    if (field.native)
      natives.push_back({field.name, Form::Number, i++});
    else
      attributes.push_back({field.name, isRequiredByMlir(field) ? Form::Attribute : Form::OptionalAttribute, i++});
  }
  for (const SuccessorField& successors : def.successors)
    if (!successors.sizesName.empty()) attributes.push_back({successors.sizesName, Form::Attribute});
  if (def.has(OperandSegments) && version >= since::nativeSegmentSizes)
    natives.push_back({segmentSizesName, Form::SegmentSizes});
  else if (def.has(OperandSegments))
    attributes.push_back({segmentSizesName, Form::Attribute});
  llvm::sort(attributes, [](const Property& a, const Property& b) { return a.name < b.name; });
  attributes.append(natives);
  return attributes;
}

} // namespace skerry::bytecode
