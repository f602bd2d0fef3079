// Finding an intrinsic's variant, from an op or from a name.
#include "llvm_bridge/intrinsics.h"

#include "dialects/llvm/types.h"

namespace skerry {
namespace {

/// The type of the first value of an operand or result group; null if it is empty.
Type groupType(OpRef op, FieldRef field) {
  if (field.part == FieldRef::Part::Operand) {
    const ArrayRef<Value> values = op.operandGroup(field.index);
    return values.empty() ? Type() : op.body().type(values.front());
  }
  const auto [first, count] = op.resultGroup(field.index);
  return count == 0 ? Type() : op.resultType(first);
}

bool holds(const IntrinsicCondition& condition, OpRef op) {
  switch (condition.test) {
  case IntrinsicCondition::Test::Set: return isSet(op, condition.field);
  case IntrinsicCondition::Test::Unset: return !isSet(op, condition.field);
  case IntrinsicCondition::Test::HasType: return typeKey(groupType(op, condition.field)) == condition.type;
  case IntrinsicCondition::Test::Equals: break;
  }
  const AttrField& field = op.def().attrs[condition.field.index];
  Attr value = op.attr(condition.field.index);
  if (!value && field.makeDefault) value = field.makeDefault(op.context());
  if (!value) return false;
  return value.value() == static_cast<uint64_t>(condition.value) ||
         (value.is(kind::Integer) && signedValue(value) == condition.value);
}

} // namespace

bool isSet(OpRef op, FieldRef field) {
  if (field.part != FieldRef::Part::Attribute) return static_cast<bool>(groupType(op, field));
  const AttrField& attr = op.def().attrs[field.index];
  return attr.shape->form == AttrShape::Form::Bool ? op.number(field.index) != 0 : op.attrs().has(attr);
}

ArrayRef<IntrinsicVariant> variantsOf(Opcode opcode) {
  const auto found = std::ranges::equal_range(intrinsicVariants, opcode, {}, &IntrinsicVariant::opcode);
  return {std::to_address(found.begin()), found.size()};
}

const IntrinsicVariant* variantFor(OpRef op) {
  for (const IntrinsicVariant& variant : variantsOf(op.opcode()))
    if (llvm::all_of(variant.conditions, [&](const IntrinsicCondition& condition) { return holds(condition, op); }))
      return &variant;
  return nullptr;
}

SmallVector<const IntrinsicVariant*, 2> variantsNamed(std::string_view name) {
  SmallVector<const IntrinsicVariant*, 2> found;
  const auto nameOf = [](uint16_t index) { return intrinsicVariants[index].name; };
  for (const uint16_t index : std::ranges::equal_range(intrinsicVariantsByName, name, {}, nameOf))
    found.push_back(&intrinsicVariants[index]);
  return found;
}

} // namespace skerry
