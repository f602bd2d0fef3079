#include "dialects/nvvm/launch_bounds.h"

#include "dialects/llvm/globals.ops.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry::nvvm {
namespace {

struct Bound {
  std::string_view name;
  size_t mostNumbers;
  std::string_view llvmName = name;
};

constexpr Bound bounds[] = {{"nvvm.maxntid", 3},          {"nvvm.reqntid", 3},
                            {"nvvm.cluster_dim", 3},      {"nvvm.cluster_max_blocks", 1, "nvvm.maxclusterrank"},
                            {"nvvm.minctasm", 1},         {"nvvm.maxnreg", 1},
                            {"nvvm.blocksareclusters", 0}};

Attr valueOf(const Bound& bound, std::string_view text, OpRef function) {
  if (bound.mostNumbers == 0) return unitAttr;
  SmallVector<int32_t, 3> numbers;
  for (const llvm::StringRef part : llvm::split(text, ','))
    if (part.trim().getAsInteger(0, numbers.emplace_back())) numbers.back() = -1;
  if (numbers.empty() || numbers.size() > bound.mostNumbers || *llvm::min_element(numbers) < 0)
    fail(function, "needs {} as \"{}\", not \"{}\"", bound.mostNumbers == 1 ? "a number" : "one to three numbers",
         bound.llvmName, text);
  return bound.mostNumbers == 1 ? integerAttr(function.context(), types::i32, numbers[0])
                                : denseArrayAttr(function.context(), numbers);
}

} // namespace

std::optional<std::string_view> llvmNameOfBound(std::string_view name) {
  const Bound* found = llvm::find_if(bounds, [&](const Bound& bound) { return bound.name == name; });
  return found == std::end(bounds) ? std::nullopt : std::optional(found->llvmName);
}

void adoptLaunchBounds(OpRef function) {
  const Attr strings = ll::FuncOp(function).passthrough();
  if (!strings) return;
  SmallVector<Attr, 16> others;
  for (const Attr entry : strings.children()) {
    const bool isPair = entry.is(kind::Array) && entry.children().size() == 2;
    const std::string_view name = (isPair ? entry.child(0) : entry).bytes();
    const Bound* bound = llvm::find_if(bounds, [&](const Bound& each) { return each.llvmName == name; });
    if (bound == std::end(bounds))
      others.push_back(entry);
    else
      function.setAttr(bound->name, valueOf(*bound, isPair ? entry.child(1).bytes() : "", function));
  }
  if (others.size() != strings.children().size())
    ll::FuncOp(function).setPassthrough(others.empty() ? Attr() : arrayAttr(function.context(), others));
}

} // namespace skerry::nvvm
