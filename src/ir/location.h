// Where an op came from: its place in Skerry's input, and the place that its front end named.
#pragma once

#include "ir/types.h"

namespace skerry {

/// Eight bytes, and free to make: lines and columns are worked out only when someone asks.
struct Location {
  /// A position among all the inputs of the context (see ir/source.h); 0 if it has none.
  uint32_t origin = 0;
  /// The id of the location attribute that the input gave; 0 if it gave none, and `origin` stands for it.
  uint32_t attr = 0;

  Location with(Attr location) const { return {origin, location.id()}; }
  bool operator==(const Location&) const = default;
};

struct FilePosition {
  Attr file; ///< Its name; null for no position.
  unsigned line = 0, column = 0;
};

inline constexpr Attr unknownLoc{&fixed::nodes[13]};

inline bool isLocation(Attr attr) { return attr && attr.kind() >= kind::UnknownLoc && attr.kind() <= kind::FusedLoc; }

Attr fileLoc(Context& context, Attr file, unsigned line, unsigned column);
Attr nameLoc(Context& context, Attr name, Attr inner = unknownLoc);
Attr callSiteLoc(Context& context, Attr callee, Attr caller);
/// Drops unknown and repeated members and flattens those with the same metadata, so the result may not be fused.
Attr fusedLoc(Context& context, ArrayRef<Attr> locations, Attr metadata = {});

inline unsigned lineOf(Attr fileLoc) { return static_cast<uint32_t>(fileLoc.value()); }
inline unsigned columnOf(Attr fileLoc) { return static_cast<uint32_t>(fileLoc.value() >> 32); }

/// The location as MLIR sees it: the attribute that the input gave, or else the file, line and column of its origin.
Attr locationAttr(Context& context, Location location);
/// The parts of that attribute, if it is a file location that the context may not have interned yet.
FilePosition pendingPosition(Context& context, Location location);
/// Its file alone, which needs no count of lines.
Attr pendingFile(Context& context, Location location);
/// The first location of this kind inside `location`, a callee's before its caller's; null if there is none.
Attr findLocation(Attr location, Kind wanted);
inline Attr firstFileLoc(Attr location) { return findLocation(location, kind::FileLoc); }

} // namespace skerry
