// Checks #nvvm.target, the ops that a gpu.module gives such a target, and the attributes of kernels.
#include "dialects/gpu/ops.hooks.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/nvvm/form.h"
#include "dialects/nvvm/target.hooks.h"
#include "dialects/nvvm/target.ops.h"
#include "ir/verify_row.h"
#include "ir/walk.h"

#include <charconv>

namespace skerry::nvvm {
namespace {

constexpr unsigned oldestChipNumber = 20;

/// 90 for "sm_90a"; 0 if the name has no number.
unsigned numberInName(std::string_view chip) {
  unsigned number = 0;
  if (chip.starts_with("sm_")) std::from_chars(chip.data() + 3, chip.data() + chip.size(), number);
  return number;
}

void verifyOpsAgainst(OpRef module, std::string_view chipName) {
  const unsigned number = numberInName(chipName);
  if (number < oldestChipNumber) fail(module, "has the target chip '{}', which is not sm_20 or later", chipName);
  const std::optional<Chip> chip = findChip(chipName);
  if (!chip && number > chipNumber(Chip::sm_50)) return; // Nothing is known about it.
  walk(module, [&](OpRef op) {
    if (dialectOf(op.opcode()) != Dialect::nvvm || !isCheckedAgainstTarget(op.opcode())) return;
    verifyAgainstRow(op); // The verifier may not have reached it yet.
    if (const ChipSet chips = availability(op).chips; !chips.empty() && !(chip && chips.has(*chip)))
      failUnavailable(op, chips, chipName);
  });
}

bool isAmong(std::string_view name, std::initializer_list<std::string_view> names) {
  return llvm::is_contained(names, name);
}

} // namespace

void verifyTarget(Context&, Attr attr, Location location) {
  const TargetAttr target(attr);
  if (target.o() < 0 || target.o() > 3) fail(location, "the optimisation level O is from 0 to 3, not {}", target.o());
  if (target.triple().bytes().empty()) fail(location, "an NVVM target's triple cannot be empty");
  if (target.chip().bytes().empty()) fail(location, "an NVVM target's chip cannot be empty");
}

void verifyModuleTargets(OpRef op) {
  const Attr targets = op.attr("targets");
  if (!targets) return;
  for (const Attr each : targets.children())
    if (const auto target = each.as<TargetAttr>(); target && target.verifyTarget())
      verifyOpsAgainst(op, target.chip().bytes());
}

void verifyKernelAttribute(OpRef op, std::string_view name, Attr value) {
  if (name == "nvvm.kernel" && !op.is(ll::Func)) fail(op, "cannot have 'nvvm.kernel': only an llvm.func can");
  if (isAmong(name, {"nvvm.maxntid", "nvvm.reqntid", "nvvm.cluster_dim"})) {
    const bool isSizes = value.is(kind::DenseArray) && value.child(0) == types::i32;
    if (!isSizes || value.bytes().empty() || value.bytesAs<int32_t>().size() > 3)
      fail(op, "needs an array<i32> of one to three sizes as '{}', not {}", name, value);
  }
  if (isAmong(name, {"nvvm.minctasm", "nvvm.maxnreg", "nvvm.cluster_max_blocks"}) && !value.is(kind::Integer))
    fail(op, "needs an integer as '{}', not {}", name, value);
  if (name == "nvvm.blocksareclusters" && !(op.attr("nvvm.reqntid") && op.attr("nvvm.cluster_dim")))
    fail(op, "needs 'nvvm.reqntid' and 'nvvm.cluster_dim' as well as '{}'", name);
}

void verifyKernelArgument(OpRef op, unsigned index, std::string_view name, Attr value) {
  if (name != "nvvm.grid_constant") return;
  const auto function = op.as<ll::FuncOp>();
  if (!op.attr("nvvm.kernel") && !(function && function.cConv() == ll::CConv::ptx_kernelcc))
    fail(op, "is no kernel, so its argument {} cannot be '{}'", index, name);
  if (value != unitAttr) fail(op, "gives '{}' a value, but it is a unit attribute", name);
  if (!lookup(op.attr(Common::ArgAttrs).child(index), "llvm.byval"))
    fail(op, "needs 'llvm.byval' on its argument {}, which is '{}'", index, name);
}

} // namespace skerry::nvvm
