#include "dialects/rocdl/instruction.h"

#include "dialects/llvm/build.h"

namespace skerry::rocdl {

std::string withDots(std::string_view name) {
  std::string dotted(name);
  std::ranges::replace(dotted, '_', '.');
  return dotted;
}

std::optional<std::string> instructionName(std::string_view fullName) {
  llvm::StringRef stem = fullName;
  if (!stem.consume_front("rocdl.") && !stem.consume_front("llvm.amdgcn.")) return std::nullopt;
  return withDots(stem);
}

bool isHint(std::string_view name) {
  constexpr std::string_view hints[] = {"s.waitcnt", "s.wait",   "s.nop",        "s.sleep",         "s.setprio",
                                        "sched",     "iglp.opt", "wave.barrier", "s.barrier.signal"};
  return llvm::any_of(hints, [&](std::string_view hint) { return hasStem(name, hint); });
}

uint64_t immediateOf(OpRef op, size_t i) {
  if (i >= op.operands().size() && !op.is(ll::CallIntrinsic) && i - op.operands().size() < op.def().attrs.size())
    return op.number(static_cast<unsigned>(i - op.operands().size()));
  const std::optional<APInt> bits =
      i < op.operands().size() ? ll::constantBits(op.body(), op.operand(i)) : std::nullopt;
  if (!bits) fail(op, "needs a constant as operand {}", i);
  return bits->getLimitedValue();
}

std::optional<ll::AtomicBinOp> bufferAtomicNamed(std::string_view kind) {
  using enum ll::AtomicBinOp;
  constexpr std::pair<std::string_view, ll::AtomicBinOp> operations[] = {
      {"swap", xchg}, {"cmpswap", xchg}, {"add", add},       {"sub", sub},      {"smin", min}, {"smax", max},
      {"umin", umin}, {"umax", umax},    {"and", and_},      {"or", or_},       {"xor", xor_}, {"fadd", fadd},
      {"fmin", fmin}, {"fmax", fmax},    {"inc", uinc_wrap}, {"dec", udec_wrap}};
  for (const auto& [name, operation] : operations)
    if (name == kind) return operation;
  return std::nullopt;
}

} // namespace skerry::rocdl
