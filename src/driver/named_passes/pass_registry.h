// The passes that `skerry opt` knows by name.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

/// What a pipeline gave one pass: `{max-iterations=2 top-down}`. A bad value throws an Error.
class PassOptions {
public:
  PassOptions() = default;
  explicit PassOptions(std::string_view text);

  bool has(std::string_view name) const { return find(name) != nullptr; }
  std::string text(std::string_view name, std::string_view absent = {}) const;
  bool flag(std::string_view name, bool absent = false) const;
  int64_t number(std::string_view name, int64_t absent) const;
  /// Every value given for it, split at commas.
  std::vector<std::string> list(std::string_view name) const;
  /// The index in `choices` of its value.
  size_t choice(std::string_view name, ArrayRef<std::string_view> choices, size_t absent = 0) const;

  struct Entry {
    std::string name, value;
  };
  std::vector<Entry> entries;

private:
  const Entry* find(std::string_view name) const;
};

struct PassDef {
  std::string_view name;
  std::string_view summary;
  /// The name of the op that it runs on; empty for any.
  std::string_view anchor;
  /// The names of its options, with spaces between.
  std::string_view options;
  void (*run)(OpRef, const PassOptions&);
};

ArrayRef<PassDef> allPasses();
const PassDef* findPass(std::string_view name);

} // namespace skerry
