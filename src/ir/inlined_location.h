// The locations of inlined ops. Each op has its own and most runs look at none, so the context defers them as it does
// file locations. Such an entry has the call's location in the place of a file, and the op's in that of a line and
// column.
#pragma once

#include "ir/location.h"

namespace skerry {

/// `inner`, with `call` at the far end of its chain of callers; or just `call`, if that would nest too deep.
Attr calledFrom(Context& context, Attr inner, Attr call);
/// The same, interned only if someone asks for it.
Location calledFrom(Context& context, Location inner, Attr call);

/// Whether a deferred entry is such a location, and no position in a file.
inline bool isDeferredCall(FilePosition entry) { return isLocation(entry.file); }
Attr internDeferredCall(Context& context, FilePosition entry);

} // namespace skerry
