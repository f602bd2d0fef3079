// The names that the printer gives to values and blocks: MLIR's numbering.
#pragma once

#include "text/print.h"

#include <llvm/ADT/CachedHashString.h>

#include <deque>

namespace skerry {

/// A value's name with its `%`, so short that printing it is one store; or else the index of a longer one.
struct PackedName {
  char text[7] = {};
  uint8_t size = 0; ///< 0 if `text` holds an index.
};

struct BodyNames {
  /// An op without results has a name too, if users are printed.
  IdMap<Value, PackedName> values;
  /// Each block's position in its region.
  IdMap<Block, uint32_t> blocks;
};

class ValueNames {
public:
  ValueNames(OpRef root, const PrintOptions& options);

  /// Call these around printing an isolated op. Where they can be, its values are named only then, while they are in
  /// the processor's cache, and in tables that the next op uses again.
  size_t enter(OpRef isolated);
  void leave(size_t entered) { bodiesInUse = entered; }

  const BodyNames& of(const Body& body) const { return *byBody.lookup(&body); }
  std::string_view text(const PackedName& name) const;

private:
  struct Counters {
    uint32_t value = 0, argument = 0, conflict = 0;
  };

  BodyNames& namesIn(const Body& body);
  void nameRegionsOf(OpRef op);
  void nameRegion(RegionRef region);
  void nameArgument(Body& body, BodyNames& names, Value argument, bool isEntry);
  void nameResults(OpRef op, BodyNames& names);
  bool mayHaveHint(OpRef op) const;
  std::string hintFor(OpRef op, unsigned result) const;
  PackedName numbered(std::string_view prefix, uint32_t number);
  PackedName unique(std::string_view hint);
  /// A copy that lasts as long as this object.
  std::string_view keep(llvm::StringRef text) { return text.copy(characters); }
  /// `text` must be kept.
  PackedName pack(std::string_view text);

  const PrintOptions& options;
  Counters next;
  std::deque<BodyNames> storage;
  size_t bodiesInUse = 0;
  /// Where the counting starts in each op whose values are not named yet.
  DenseMap<const Node*, Counters> postponed;
  DenseMap<const Body*, BodyNames*> byBody;
  llvm::BumpPtrAllocator characters;
  std::vector<std::string_view> longNames;
  /// The hinted names in the regions that are open, as a set and in order.
  DenseSet<llvm::CachedHashStringRef> taken;
  std::vector<llvm::CachedHashStringRef> takenInOrder;
};

} // namespace skerry
