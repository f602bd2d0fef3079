#include "driver/r600_object.h"

#include "targets/r600/isa/listing.h"

namespace skerry {
namespace {

r600::isa::Object readObject(const Source& source, std::string_view target) {
  r600::isa::Object object = r600::isa::readObject(source.name(), source.text());
  if (!target.empty() && target != object.chip->name)
    failInFile(source.name(), format("the object is for {}, not {}", object.chip->name, target));
  return object;
}

} // namespace

bool isR600Object(const Source& source) { return r600::isa::isObject(source.text()); }

std::string listR600Object(const Source& source, const CompileOptions& options) {
  if (options.output != OutputKind::Default && options.output != OutputKind::Asm)
    failInFile(source.name(), "an R600 object can only be listed, with --emit asm");
  return r600::isa::listing(readObject(source, options.target));
}

} // namespace skerry
