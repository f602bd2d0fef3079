#include "dialects/spirv/composites.h"

#include "dialects/spirv/ops.h"

namespace skerry::spirv {

Type typeAt(Type composite, Attr indices, Location location) {
  if (!indices.is(kind::Array) || indices.children().empty())
    fail(location, "expected an array of one or more indices");
  Type type = composite;
  for (const Attr index : indices.children()) {
    if (!index.is(kind::Integer)) fail(location, "an index must be an integer, not {}", index);
    if (!isComposite(type)) fail(location, "there are too many indices: {} has no members", type);
    if (index.value() >= memberCount(type).value_or(INT32_MAX))
      fail(location, "{} has no member {}", type, signedValue(index));
    type = memberType(type, index.value());
  }
  return type;
}

bool isAllZeros(Attr value) {
  if (value.is(kind::Integer) || value.is(kind::Float)) return bitsOf(value).isZero();
  if (value.is(kind::Array)) return llvm::all_of(value.children(), isAllZeros);
  return value.is(NullValue) || (value.is(kind::DenseElements) && isSplat(value) && elementBits(value, 0).isZero());
}

bool startsAsZeros(OpRef variable, const Symbols& symbols) {
  const Attr initializer = GlobalVariableOp(variable).initializer();
  const auto constant = (initializer ? symbols.find(leafName(initializer)) : OpRef()).as<GlobalConstantOp>();
  return constant && isAllZeros(constant.value());
}

} // namespace skerry::spirv
