// Checks of the dialect's types and attributes.
#include "dialects/spirv/types.h"
#include "dialects/spirv/types.hooks.h"

namespace skerry::spirv {

void verifySampledImageType(Context&, Attr attr, Location location) {
  const Type image = SampledImageType(attr).image();
  if (!image.is(TypeImage)) fail(location, "a sampled image needs an image type, not {}", image);
  if (ImageType(image).dim() == Dim::SubpassData) fail(location, "subpass data cannot be sampled");
}

} // namespace skerry::spirv
