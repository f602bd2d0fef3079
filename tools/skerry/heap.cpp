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
  constexpr size_t page = 1 << 12, hugePage = 1 << 21;
  constexpr size_t leastInput = 1 << 11, leastLargeInput = 1 << 19, heapPerInputByte = 100, mostHeap = 1 << 30;
  constexpr size_t spare = 17 * hugePage; // LLVM's back ends touch 8 MB for the smallest function.
  if (inputBytes < leastInput) return;
  // Large blocks come from the heap too, and it never shrinks, so that freed pages are used again.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
  mallopt(M_MXFAST, 20 * sizeof(size_t)); // The most that it takes.
  // The heap's free end starts at the address of a block that is too large for any hole.
  void* volatile room = malloc(std::min(inputBytes * heapPerInputByte, mostHeap) + spare);
  char* const start = static_cast<char*>(room);
  if (!start) return;

  // Clearing a huge page takes a fifth as long as a small job. So that one starts in small pages, and those that it is
  // sure to need are faulted in by one call.
  const bool isSmall = inputBytes < leastLargeInput;
  const size_t sure = isSmall ? 32 * page + inputBytes / page * page : 0, likely = isSmall ? sure + 128 * page : 0;
  const size_t gap = -(reinterpret_cast<uintptr_t>(start) + likely) % hugePage;
  char* const first = start + gap;
  madvise(first + likely, static_cast<char*>(sbrk(0)) - (first + likely), MADV_HUGEPAGE);
  madvise(first, sure, MADV_POPULATE_WRITE);
  keepUntilExit(static_cast<char*>(realloc(room, gap + 1))); // So that what comes next starts at `first`.
#endif
}

} // namespace skerry
