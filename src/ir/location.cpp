#include "ir/location.h"

#include "ir/context.h"

#include <llvm/ADT/SetVector.h>

namespace skerry {
namespace {

/// The input whose own lines the location stands for; null if there is none.
const Source* plainSourceOf(Context& context, Location location) {
  const Source* source = location.attr == 0 ? context.sourceAt(location.origin) : nullptr;
  return source && !source->resolve ? source : nullptr;
}

} // namespace

Attr fileLoc(Context& context, Attr file, unsigned line, unsigned column) {
  return context.intern(kind::FileLoc, line | static_cast<uint64_t>(column) << 32, {file});
}

Attr nameLoc(Context& context, Attr name, Attr inner) { return context.intern(kind::NameLoc, 0, {name, inner}); }

Attr callSiteLoc(Context& context, Attr callee, Attr caller) {
  return context.intern(kind::CallSiteLoc, 0, {callee, caller});
}

Attr fusedLoc(Context& context, ArrayRef<Attr> locations, Attr metadata) {
  llvm::SmallSetVector<Attr, 4> members;
  for (const Attr location : locations) {
    if (location.is(kind::FusedLoc) && location.child(0) == metadata)
      members.insert_range(location.children().drop_front());
    else if (location != unknownLoc)
      members.insert(location);
  }
  if (members.empty()) members.insert(unknownLoc);
  if (members.size() == 1 && !metadata) return members.front();
  SmallVector<Attr, 4> children{metadata};
  llvm::append_range(children, members);
  return context.intern(kind::FusedLoc, 0, children);
}

Attr pendingFile(Context& context, Location location) {
  const Source* source = plainSourceOf(context, location);
  return source ? context.attr(source->nameId) : pendingPosition(context, location).file;
}

FilePosition pendingPosition(Context& context, Location location) {
  if (location.attr >= Context::firstDeferredId) return context.deferredPosition(location.attr);
  const Source* source = plainSourceOf(context, location);
  if (!source) return {};
  const LineColumn position = source->position(location.origin);
  return {context.attr(source->nameId), position.line, position.column};
}

Attr locationAttr(Context& context, Location location) {
  if (location.attr != 0) return context.attr(location.attr);
  const auto [file, line, column] = pendingPosition(context, location);
  return file ? fileLoc(context, file, line, column) : unknownLoc;
}

Attr findLocation(Attr location, Kind wanted) {
  // It is nearly always at the end of the first path down.
  for (Attr next = location; isLocation(next);) {
    if (next.is(wanted)) return next;
    const size_t first = next.is(kind::CallSiteLoc) ? 0 : 1;
    next = first < next.children().size() ? next.child(first) : Attr();
  }
  SmallVector<Attr, 8> pending{location};
  llvm::SmallDenseSet<Attr, 8> seen;
  while (!pending.empty()) {
    const Attr next = pending.pop_back_val();
    if (next.is(wanted)) return next;
    if (!isLocation(next) || !seen.insert(next).second) continue;
    llvm::append_range(pending, llvm::reverse(next.children().drop_front(next.is(kind::FusedLoc) ? 1 : 0)));
  }
  return {};
}

} // namespace skerry
