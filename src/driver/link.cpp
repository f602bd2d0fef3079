#include "driver/link.h"

#include "dialects/spirv/structure.ops.h"
#include "driver/input.h"
#include "ir/builder.h"
#include "ir/clone.h"
#include "ir/verifier.h"
#include "ir/walk.h"
#include "passes/spirv/passes.h"

namespace skerry {

Module linkSpirv(Context& context, std::vector<Source> sources, bool keepsExports) {
  Module linked = createModule(context);
  const RegionRef into = linked.root().region();
  for (Source& source : sources) {
    const Module input = readModule(context, std::move(source));
    const size_t earlier = into.body->ops(into.entry()).size();
    walk(input.root(), [&](OpRef op) {
      if (op.is(spirv::SpirvModule)) into.body->append(into.entry(), Cloner(op.body(), *into.body).clone(op.id()));
    });
    if (into.body->ops(into.entry()).size() == earlier) fail(input.root(), "holds no 'spirv.module' to link");
  }
  spirv::combineModules(linked.root(), {.links = true, .keepsExports = keepsExports});
  verify(linked.root());
  return linked;
}

} // namespace skerry
