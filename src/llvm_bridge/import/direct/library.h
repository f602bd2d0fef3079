// Reads functions out of libdevice and libclc straight into the dialect. Even for a slice of the library, LLVM's
// bitcode reader takes as long as the whole rest of a compile.
//
// This reader knows what libdevice uses of LLVM 3.8's bitcode and libclc's math of today's, and gives up on the rest.
#pragma once

#include "llvm_bridge/device_library.h"
#include "llvm_bridge/import/library_index.h"

namespace skerry::importing {

/// Puts the globals `roots`, and all that they need, in place of the module's declarations of them. If it gives up,
/// it returns false, and the module is as it was.
bool linkDirectly(OpRef module, LibraryIndex& library, ArrayRef<uint32_t> roots, const LinkOptions& options);

} // namespace skerry::importing
