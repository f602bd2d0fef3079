#include "passes/pipeline.h"

namespace skerry {

void optimize(OpRef /*module*/, const PipelineOptions& /*options*/) {}

} // namespace skerry
