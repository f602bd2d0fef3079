#include "heap.h"

#include "commands.h"

#include <algorithm>
#include <climits>
#include <cstdint>

#ifdef __GLIBC__
#include <sys/mman.h>

#include <malloc.h>
#include <unistd.h>
#endif

namespace skerry {

void prepareHeap([[maybe_unused]] size_t inputBytes) {
#ifdef __GLIBC__
  constexpr size_t leastInput = 1 << 11, heapPerInputByte = 100, mostHeap = 1 << 30, hugePage = 1 << 21;
  constexpr size_t spare = 16 * hugePage; // LLVM's back ends touch 8 MB for the smallest function.
  if (inputBytes < leastInput) return;
  // Large blocks come from the heap too, and it never shrinks, so that freed pages are used again.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
  mallopt(M_MXFAST, 20 * sizeof(size_t)); // The most that it takes.
  // The heap's free end starts at the address of a block that is too large for any hole.
  void* volatile room = malloc(std::min(inputBytes * heapPerInputByte, mostHeap) + spare);
  char* const start = static_cast<char*>(room);
  if (!start) return;
  const size_t gap = -reinterpret_cast<uintptr_t>(start) % hugePage;
  madvise(start + gap, static_cast<char*>(sbrk(0)) - (start + gap), MADV_HUGEPAGE);
  keepUntilExit(static_cast<char*>(realloc(room, gap + 1))); // So that what comes next starts in a huge page.
#endif
}

} // namespace skerry
