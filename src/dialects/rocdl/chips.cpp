#include "dialects/rocdl/chips.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace skerry::rocdl {
namespace {

constexpr std::string_view withDotProducts = "gfx906 gfx908 gfx90a gfx942 gfx950 gfx1011 gfx1012 gfx103 gfx11 gfx12";

/// Intrinsics that have no op, and so no row.
constexpr Availability withoutOp[] = {
    {"llvm.amdgcn.bitop3", "gfx950 gfx125"},
    {"llvm.amdgcn.dot4.f32", "gfx120"},
    {"llvm.amdgcn.ds.bvh.stack", "gfx11 gfx120"},
    {"llvm.amdgcn.fdot2", withDotProducts},
    {"llvm.amdgcn.fdot2.bf16.bf16", "gfx11 gfx120"},
    {"llvm.amdgcn.fdot2.f16.f16", "gfx11 gfx120"},
    {"llvm.amdgcn.fdot2.f32.bf16", "gfx950 gfx11 gfx120"},
    {"llvm.amdgcn.fdot2c.f32.bf16", "gfx950"},
    {"llvm.amdgcn.mov.dpp8", "gfx1"},
    {"llvm.amdgcn.permlane16", "gfx1"},
    {"llvm.amdgcn.permlane16.var", "gfx12"},
    {"llvm.amdgcn.permlane64", "gfx11 gfx12"},
    {"llvm.amdgcn.permlanex16.var", "gfx12"},
    {"llvm.amdgcn.prng.b32", "gfx950 gfx125"},
    {"llvm.amdgcn.s.memrealtime", "gfx9 gfx10"},
    {"llvm.amdgcn.s.memtime", "gfx9 gfx10"},
    {"llvm.amdgcn.s.sendmsg.rtn", "gfx11 gfx12"},
    {"llvm.amdgcn.s.sleep.var", "gfx12"},
    {"llvm.amdgcn.sdot2", "gfx906 gfx908 gfx90a gfx942 gfx950 gfx1011 gfx1012 gfx103"},
    {"llvm.amdgcn.sdot4", withDotProducts},
    {"llvm.amdgcn.sdot8", withDotProducts},
    {"llvm.amdgcn.sudot4", "gfx11 gfx12"},
    {"llvm.amdgcn.sudot8", "gfx11 gfx12"},
    {"llvm.amdgcn.swmmac", "gfx12"},
    {"llvm.amdgcn.udot2", "gfx906 gfx908 gfx90a gfx942 gfx950 gfx1011 gfx1012 gfx103"},
    {"llvm.amdgcn.udot4", withDotProducts},
    {"llvm.amdgcn.udot8", withDotProducts},
};
static_assert(std::ranges::is_sorted(withoutOp, {}, &Availability::intrinsic));

} // namespace

std::string_view chipsWith(std::string_view intrinsic) {
  for (std::string_view name = intrinsic; name.find('.') != name.npos; name = name.substr(0, name.rfind('.')))
    for (const auto table : {availabilityOfRows, std::span<const Availability>(withoutOp)})
      if (const auto found = std::ranges::equal_range(table, name, {}, &Availability::intrinsic); !found.empty())
        return found.front().chips;
  return {};
}

bool isAmong(std::string_view chip, std::string_view chips) {
  return chips.empty() ||
         llvm::any_of(llvm::split(chips, ' '), [&](std::string_view start) { return chip.starts_with(start); });
}

} // namespace skerry::rocdl
