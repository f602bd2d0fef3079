// Checks of the dialect's types and attributes.
#include "dialects/spirv/encoding.h"
#include "dialects/spirv/structure.hooks.h"
#include "dialects/spirv/structure.ops.h"
#include "dialects/spirv/types.h"
#include "dialects/spirv/types.hooks.h"

namespace skerry::spirv {
namespace {

void requireKind(OpRef op, std::string_view name, Attr value, Kind kind) {
  if (!value.is(kind)) fail(op, "needs a #{} as its attribute '{}', not {}", attrDef(kind).name, name, value);
}

/// `type` is that of the argument or result.
void verifyParameterAttribute(OpRef op, Type type, std::string_view name, Attr value) {
  if (name == "spirv.decoration") return requireKind(op, name, value, DecorationKind);
  if (findDecoration(name.substr(name.find('.') + 1))) return;
  if (name != "spirv.interface_var_abi") fail(op, "cannot have the attribute '{}' on an argument or result", name);
  requireKind(op, name, value, InterfaceVarAbi);
  if (InterfaceVarAbiAttr(value).hasStorageClass() && !isInteger(type) && !isFloat(type) && type != types::index)
    fail(op, "gives a storage class to {}, but only a scalar takes one", type);
}

/// Null if the function's type is of another dialect.
Type signatureOf(OpRef function) {
  const Attr type = function.attr(Common::FunctionType);
  return type.is(kind::FunctionType) ? type.asType() : Type();
}

} // namespace

void verifyDiscardableAttribute(OpRef op, std::string_view name, Attr value) {
  if (name == "spirv.entry_point_abi") return requireKind(op, name, value, EntryPointAbi);
  if (name == "spirv.target_env") return requireKind(op, name, value, TargetEnv);
  fail(op, "has the attribute '{}', which the spirv dialect does not define", name);
}

void verifyArgumentAttribute(OpRef op, unsigned index, std::string_view name, Attr value) {
  if (const Type signature = signatureOf(op))
    verifyParameterAttribute(op, functionInputs(signature)[index], name, value);
}

void verifyResultAttribute(OpRef op, unsigned index, std::string_view name, Attr value) {
  if (!op.is(ARMGraph)) fail(op, "cannot have the attribute '{}' on a result", name);
  verifyParameterAttribute(op, functionResults(signatureOf(op))[index], name, value);
}

void verifySampledImageType(Context&, Attr attr, Location location) {
  const Type image = SampledImageType(attr).image();
  if (!image.is(TypeImage)) fail(location, "a sampled image needs an image type, not {}", image);
  if (ImageType(image).dim() == Dim::SubpassData) fail(location, "subpass data cannot be sampled");
}

} // namespace skerry::spirv
