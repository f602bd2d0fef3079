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

Property::Form formOf(const OpDef& def, const AttrField& field) {
  using Form = Property::Form;
  if (field.presence == Presence::Required) return Form::Attribute;
  const bool isSpirv = def.name.starts_with("spirv.");
  // MLIR has no defaults for these: where a row gives one, it is only to spare builders the work.
  if (field.presence == Presence::Defaulted && (isSpirv || field.shape->form == AttrShape::Form::DenseArray))
    return Form::Attribute;
  const bool mayBeOperand = isSpirv && !def.operands.empty() && def.operands.back().name == "dynamic";
  return mayBeOperand ? Form::AttributeOrUnit : Form::OptionalAttribute;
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
      attributes.push_back({field.name, formOf(def, field), i++});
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
