#include "driver/device_module.h"

#include "dialects/builtin/ops.ops.h"
#include "dialects/llvm/globals.ops.h"
#include "ir/symbol_table.h"
#include "ir/walk.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry {
namespace {

void collectGpuModules(OpRef module, SmallVectorImpl<OpRef>& found) {
  if (module.name() == "gpu.module")
    found.push_back(module);
  else if (module.is(builtin::Module))
    forEachOp(module.region(), [&](OpRef op) { collectGpuModules(op, found); });
}

/// The `chip` parameter of any dialect's target attribute.
std::string_view chipOf(Attr target) {
  if (!target || dialectOf(target.kind()) == Dialect::builtin) return {};
  for (const auto [param, value] : llvm::zip(attrDef(target.kind()).params, target.children()))
    if (param.name == "chip" && value) return value.bytes();
  return {};
}

std::string tritonTarget(Attr attr) {
  llvm::StringRef text = attr.is(kind::String) ? attr.bytes() : "";
  if (text.consume_front("cuda:")) return "sm_" + text.str();
  return text.consume_front("hip:") ? text.str() : "";
}

} // namespace

OpRef findDeviceModule(OpRef root, std::string_view name) {
  SmallVector<OpRef> candidates;
  collectGpuModules(root, candidates);
  SmallVector<std::string_view> names;
  for (const OpRef candidate : candidates)
    if (names.emplace_back(symbolName(candidate).bytes()) == name) return candidate;
  if (!name.empty()) fail(root, "holds no gpu.module named '{}'", name);
  if (candidates.size() > 1)
    fail(candidates[1], "is one of several ({}); pick one with --module", llvm::join(names, ", "));
  if (!candidates.empty()) return candidates.front();

  for (;;) {
    const RegionRef body = root.region();
    const ArrayRef<Op> ops = body.body->ops(body.entry());
    if (ops.size() != 1 || !(*body.body)[ops[0]].is(builtin::Module)) return root;
    root = (*body.body)[ops[0]];
  }
}

std::string namedTarget(OpRef module) {
  if (const Attr targets = module.attr("targets"); targets.is(kind::Array) && !targets.children().empty()) {
    const std::string_view chip = chipOf(targets.child(0));
    if (llvm::any_of(targets.children(), [&](Attr target) { return chipOf(target) != chip; }))
      fail(module, "names several targets; pick one with --target");
    return std::string(chip);
  }
  for (OpRef holder = module; holder; holder = holder.parent()) {
    if (std::string chip = tritonTarget(holder.attr("ttg.target")); !chip.empty()) return chip;
    if (const std::string_view chip = chipOf(holder.attr("llvm.target")); !chip.empty()) return std::string(chip);
  }
  std::string chip;
  forEachOp(module.region(), [&](OpRef op) {
    if (const auto function = op.as<ll::FuncOp>(); function && function.targetCpu() && chip.empty())
      chip = function.targetCpu().bytes();
  });
  return chip;
}

} // namespace skerry
