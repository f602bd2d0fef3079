// The gpu dialect's helpers and verifiers.
#include "dialects/gpu/gpu.h"

#include "dialects/builtin/ops.ops.h"
#include "dialects/gpu/ops.hooks.h"

namespace skerry::gpu {
namespace {

std::string_view kernelName(Attr kernel) { return KernelMetadataAttr(kernel).name().bytes(); }

} // namespace

bool isTarget(Attr attr) {
  if (!attr || !isDialectKind(attr.kind())) return attr.is(kind::Opaque);
  const std::string_view name = attrDef(attr.kind()).name;
  return name == "nvvm.target" || name == "rocdl.target" || name == "spirv.target_env";
}

bool isNonEmpty(Attr attr) { return !attr.children().empty(); }

Attr sortedKernels(Context& context, MutableArrayRef<Attr> kernels) {
  llvm::sort(kernels, [](Attr a, Attr b) { return kernelName(a) < kernelName(b); });
  return arrayAttr(context, kernels);
}

void verifySelectObject(Context&, Attr attr, Location location) {
  const Attr target = SelectObjectAttr(attr).target();
  if (target && !isTarget(target) && !(target.is(kind::Integer) && signedValue(target) >= 0))
    fail(location, "an object is selected by its index or its target, not by {}", target);
}

void verifyKernelMetadata(Context&, Attr attr, Location location) {
  if (kernelName(attr).empty()) fail(location, "a kernel needs a name");
}

void verifyKernelTable(Context&, Attr attr, Location location) {
  const ArrayRef<Attr> kernels = KernelTableAttr(attr).kernels().children();
  for (size_t i = 1; i < kernels.size(); ++i)
    if (kernelName(kernels[i - 1]) == kernelName(kernels[i]))
      fail(location, "the table has two kernels named '{}'", kernelName(kernels[i]));
}

void verifyDiscardableAttribute(OpRef op, std::string_view name, Attr value) {
  if (name == "gpu.container_module" && value == unitAttr && !op.is(builtin::Module))
    fail(op, "has '{}', which belongs on a 'builtin.module'", name);
  if (name != "gpu.known_block_size" && name != "gpu.known_grid_size" && name != "gpu.known_cluster_size") return;
  if (!value.is(kind::DenseArray) || value.child(0) != types::i32 || value.bytesAs<int32_t>().size() != 3)
    fail(op, "needs a dense array of three i32 values as '{}', not {}", name, value);
}

} // namespace skerry::gpu
