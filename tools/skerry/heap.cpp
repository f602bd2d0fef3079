#include "heap.h"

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
  constexpr size_t leastInput = 1 << 19, heapPerInputByte = 100, mostHeap = 1 << 30, hugePage = 1 << 21;
  if (inputBytes < leastInput) return;
  // Large blocks come from the heap too, and it never shrinks, so that freed pages are used again.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
  char* const start = static_cast<char*>(sbrk(0));
  void* volatile room = malloc(std::min(inputBytes * heapPerInputByte, mostHeap));
  free(room);
  char* const aligned = start + -reinterpret_cast<uintptr_t>(start) % hugePage;
  if (char* const end = static_cast<char*>(sbrk(0)); aligned < end) madvise(aligned, end - aligned, MADV_HUGEPAGE);
#endif
}

} // namespace skerry
