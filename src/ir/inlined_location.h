// The locations of inlined ops. Each op has its own and most runs look at none, so the context defers them as it does
// file locations. Such an entry has the id of the call's location, or 0, in the place of a file, and the op's location
// in that of a line and column.
#pragma once

#include "ir/location.h"

namespace skerry {

/// `inner`, with `call` at the far end of its chain of callers; or just `call`, if that would nest too deep.
Attr calledFrom(Context& context, Attr inner, Attr call);
/// The same, interned only if someone asks for it.
Location calledFrom(Context& context, Location inner, uint32_t call);
/// The id of the call's location attribute, for which no lines are counted yet.
uint32_t idOfCallPlace(Context& context, Location call);

Attr internDeferredCall(Context& context, uint32_t id);

} // namespace skerry
