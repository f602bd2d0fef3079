// The log that stands in for printf and traps on Vulkan.
#include "targets/spirv/interface.h"

namespace skerry::spirv {

Log readLog(const ModuleData& /*layout*/, std::string_view /*bytes*/) { return {}; }

} // namespace skerry::spirv
