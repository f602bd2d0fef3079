// Tuning of the process's heap, which a library must leave to the program.
#pragma once

#include <cstddef>

namespace skerry {

/// For a large input, makes the heap grow in huge pages, where the system has them: faulting small ones in takes a
/// quarter of such a run. Memory that is never touched costs nothing.
void prepareHeap(size_t inputBytes);

} // namespace skerry
