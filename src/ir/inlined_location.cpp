#include "ir/inlined_location.h"

#include "ir/context.h"
#include "support/limits.h"

namespace skerry {
namespace {

/// Interning an entry interns those that it stands on, so no more than this many wait on each other.
constexpr unsigned longestWait = 8;

Location innerOf(FilePosition entry) { return {entry.line, entry.column}; }

} // namespace

Attr calledFrom(Context& context, Attr inner, Attr call) {
  if (inner.depth() + call.depth() >= limits::nesting / 2) return call;
  if (!inner.is(kind::CallSiteLoc)) return callSiteLoc(context, inner, call);
  return callSiteLoc(context, inner.child(0), calledFrom(context, inner.child(1), call));
}

Location calledFrom(Context& context, Location inner, Attr call) {
  unsigned waiting = 0;
  for (uint32_t id = inner.attr; id >= Context::firstDeferredId && isDeferredCall(context.deferredPosition(id));
       id = innerOf(context.deferredPosition(id)).attr)
    ++waiting;
  if (waiting >= longestWait) inner = inner.with(locationAttr(context, inner));
  return {inner.origin, context.deferFileLoc({call, inner.origin, inner.attr})};
}

Attr internDeferredCall(Context& context, FilePosition entry) {
  return calledFrom(context, locationAttr(context, innerOf(entry)), entry.file);
}

} // namespace skerry
