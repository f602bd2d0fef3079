// Short type names.
#include "dialects/llvm/field_key.h"

#include "dialects/llvm/types.h"

namespace skerry {

std::string typeKey(Type type) {
  if (isVector(type)) return format("v{}{}", laneCount(type), typeKey(elementType(type)));
  if (isInteger(type)) return format("i{}", bitWidth(type));
  if (isFloat(type)) return std::string(floatFormats()[type.value()].name);
  return ll::isPointer(type) ? format("p{}", ll::addressSpace(type)) : "";
}

} // namespace skerry
