// Tuning of the process's heap, which a library must leave to the program.
#pragma once

#include <cstddef>

namespace skerry {

/// Unless the input is tiny, makes the heap grow in huge pages past what a small job needs, where the system has them:
/// faulting small ones in takes up to a quarter of a run. Memory that is never touched costs nothing.
void prepareHeap(size_t inputBytes);

} // namespace skerry
