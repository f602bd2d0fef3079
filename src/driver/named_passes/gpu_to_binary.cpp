#include "driver/named_passes/gpu_to_binary.h"

#include "dialects/gpu/ops.ops.h"
#include "dialects/nvvm/target.ops.h"
#include "dialects/rocdl/target.ops.h"
#include "driver/compile.h"
#include "ir/builder.h"
#include "ir/clone.h"
#include "ir/replace_ops.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry {
namespace {

using gpu::ObjectFormat;

OutputKind outputFor(ObjectFormat format, bool isNvidia) {
  if (format == ObjectFormat::offload) return OutputKind::Bitcode;
  if (format == ObjectFormat::assembly) return OutputKind::Asm;
  return !isNvidia ? OutputKind::Hsaco : format == ObjectFormat::bin ? OutputKind::Cubin : OutputKind::Fatbin;
}

Attr compileObject(gpu::ModuleOp module, Attr target, const PassOptions& given) {
  Context& context = module.context();
  const auto nvidia = target.as<nvvm::TargetAttr>();
  if (!nvidia && !target.is(rocdl::Target)) fail(module, "has the target {}, which Skerry cannot compile for", target);
  const size_t choice =
      given.choice("format", {"offloading", "llvm", "assembly", "isa", "binary", "bin", "fatbinary", "fatbin"}, 7);
  auto format = static_cast<ObjectFormat>(choice / 2 + 1);
  if (!nvidia && format == ObjectFormat::fatbin) format = ObjectFormat::bin;

  CompileOptions options;
  options.output = outputFor(format, bool(nvidia));
  options.level = static_cast<unsigned>(std::clamp<int64_t>(nvidia ? nvidia.o() : rocdl::TargetAttr(target).o(), 0, 3));
  options.libraries = given.list("l");
  (nvidia ? options.cuda.toolkit : options.rocmPath) = given.text("toolkit");
  SmallVector<llvm::StringRef> words;
  const std::string flags = given.text("opts");
  llvm::SplitString(flags, words);
  options.ptxasFlags.assign(words.begin(), words.end());

  // Compiling changes a module, so each target gets a copy that names only it.
  const Module copy = cloneModule(module);
  gpu::ModuleOp(copy.root()).setTargets(arrayAttr(context, target));
  const Attr code = stringAttr(context, compile(copy.root(), options).code);

  Attr properties;
  if (nvidia && format != ObjectFormat::offload)
    properties = withEntry(context, properties, "O", integerAttr(context, types::i32, nvidia.o()));
  if (given.has("section"))
    properties = withEntry(context, properties, "section", stringAttr(context, given.text("section")));
  return gpu::ObjectAttr::get(context, target, integerAttr(context, types::i32, static_cast<int64_t>(format)), code,
                              properties, {});
}

bool replaceModule(Builder& builder, gpu::ModuleOp module, const PassOptions& options) {
  if (!module.targets()) fail(module, "has no target to compile for");
  SmallVector<Attr> objects;
  for (const Attr target : module.targets().children()) objects.push_back(compileObject(module, target, options));
  OpState state = builder.state(gpu::Binary);
  state.attrs.set(gpu::BinaryOp::Field::symName, module.symName());
  state.attrs.set(gpu::BinaryOp::Field::offloadingHandler, module.offloadingHandler());
  state.attrs.set(gpu::BinaryOp::Field::objects, arrayAttr(module.context(), objects));
  builder.add(state);
  return true;
}

} // namespace

void compileGpuModules(OpRef root, const PassOptions& options) {
  for (unsigned i = 0; i < root.regionCount(); ++i)
    replaceOps(
        root.region(i), [](OpRef op) { return op.is(gpu::Module); },
        [&](Builder& builder, OpRef op) { return replaceModule(builder, gpu::ModuleOp(op), options); });
}

} // namespace skerry
