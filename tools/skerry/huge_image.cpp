// Asks Linux to cache the program's code and constants in huge pages when it reads them from disk. Later runs then map
// them with a few faults, where small pages take a fifth of a small job's time.
//
// A stretch of the file that is already cached in small pages stays so. This therefore runs before anything else of the
// program, and lies at the end of its code; what the loader has touched by then is at the file's two ends.
#include <sys/mman.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the linker names them.
extern "C" char __executable_start[], etext[];

namespace {

[[gnu::section(".before_start")]] void adviseHugePages() {
  madvise(__executable_start, etext - __executable_start, MADV_HUGEPAGE);
}

[[gnu::used, gnu::section(".preinit_array")]] void (*const beforeStart)() = adviseHugePages;

} // namespace
