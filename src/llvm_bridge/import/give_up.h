// How Skerry's own readers of LLVM's formats leave a file to LLVM: it is damaged, or has something that they do not
// know.
#pragma once

namespace skerry::importing {

struct GiveUp {};

inline void require(bool holds) {
  if (!holds) throw GiveUp();
}

} // namespace skerry::importing
