#include "ir/inlined_location.h"

#include "ir/context.h"
#include "support/limits.h"

namespace skerry {
namespace {

/// Interning an entry interns those that it stands on, so no more than this many wait on each other.
constexpr unsigned longestWait = 8;

Location innerOf(DeferredLoc entry) { return {entry[1], entry[2]}; }

} // namespace

Attr calledFrom(Context& context, Attr inner, Attr call) {
  if (inner.depth() + call.depth() >= limits::nesting / 2) return call;
  if (!inner.is(kind::CallSiteLoc)) return callSiteLoc(context, inner, call);
  return callSiteLoc(context, inner.child(0), calledFrom(context, inner.child(1), call));
}

Location calledFrom(Context& context, Location inner, uint32_t call) {
  unsigned waiting = 0;
  for (uint32_t id = inner.attr; id >= Context::firstDeferredId && !context.deferredPosition(id).file;
       id = innerOf(context.deferred(id)).attr)
    ++waiting;
  if (waiting >= longestWait) inner = inner.with(locationAttr(context, inner));
  return {inner.origin, context.defer({call, inner.origin, inner.attr})};
}

uint32_t idOfCallPlace(Context& context, Location call) {
  return call.attr == 0 ? context.defer({0, call.origin, 0}) : locationAttr(context, call).id();
}

Attr internDeferredCall(Context& context, uint32_t id) {
  const DeferredLoc entry = context.deferred(id);
  const Attr inner = locationAttr(context, innerOf(entry));
  return entry[0] == 0 ? inner : calledFrom(context, inner, context.attr(entry[0]));
}

} // namespace skerry
