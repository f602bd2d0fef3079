// Adds a target to gpu.modules.
#include "dialects/gpu/ops.ops.h"
#include "ir/walk.h"
#include "passes/mlir/passes.h"

#include <llvm/Support/Regex.h>

namespace skerry::mlir {

void attachTarget(OpRef root, std::string_view modulePattern, Attr target) {
  verifyNode(root.context(), target, root.location());
  const llvm::Regex pattern(modulePattern.empty() ? "." : modulePattern);
  if (std::string problem; !pattern.isValid(problem))
    fail(root.location(), "the module pattern '{}' is no regular expression: {}", modulePattern, problem);
  for (unsigned i = 0; i < root.regionCount(); ++i) {
    forEachOp(root.region(i), [&](OpRef op) {
      const auto module = op.as<gpu::ModuleOp>();
      if (!module || !pattern.match(module.symName().bytes())) return;
      SmallVector<Attr> targets(module.targets() ? module.targets().children() : ArrayRef<Attr>());
      if (!llvm::is_contained(targets, target)) targets.push_back(target);
      module.setTargets(arrayAttr(op.context(), targets));
    });
  }
}

} // namespace skerry::mlir
