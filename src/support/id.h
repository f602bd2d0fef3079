// Typed 32-bit indices, and the side tables that they index.
#pragma once

#include "support/adt.h"

namespace skerry {

/// An index that cannot be mixed up with one of another `Tag`. The default is "none", and is false.
template <class Tag>
struct Id {
  static constexpr uint32_t none = ~0U;
  uint32_t index = none;

  constexpr Id() = default;
  constexpr explicit Id(size_t index) : index(static_cast<uint32_t>(index)) {}
  constexpr explicit operator bool() const { return index != none; }
  constexpr auto operator<=>(const Id&) const = default;
};

/// A fact about each id, in a dense array.
template <class Key, class T>
class IdMap {
public:
  IdMap() = default;
  explicit IdMap(size_t size, const T& initial = T()) { items.assign(size, initial); }

  T& operator[](Key key) { return items[key.index]; }
  const T& operator[](Key key) const { return items[key.index]; }

  /// For ids made after the map was sized: `grow` makes room, `lookup` gives the default.
  T& grow(Key key) {
    if (key.index >= items.size()) items.resize(key.index + 1);
    return items[key.index];
  }
  T lookup(Key key) const { return key.index < items.size() ? items[key.index] : T(); }

  void reset(size_t size, const T& initial = T()) { items.assign(size, initial); }
  size_t size() const { return items.size(); }

private:
  SmallVector<T, 0> items;
};

} // namespace skerry

template <class Tag>
struct llvm::DenseMapInfo<skerry::Id<Tag>> {
  using Key = skerry::Id<Tag>;
  static Key getEmptyKey() { return Key(Key::none - 1); }
  static Key getTombstoneKey() { return Key(Key::none - 2); }
  static unsigned getHashValue(Key key) { return key.index * 37U; }
  static bool isEqual(Key a, Key b) { return a == b; }
};
