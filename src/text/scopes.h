// What the names of values and blocks mean at the place being read, and those that are used before they are defined.
#pragma once

#include "text/name_table.h"
#include "text/parser.h"

namespace skerry {

class Scopes {
public:
  explicit Scopes(Scanner& scanner);

  /// The body of the innermost region.
  Body& body() const { return *current.body; }

  /// Calls `read` with `region` innermost. The names that it defines end with it.
  void within(RegionRef region, function_ref<void()> read);
  /// Throws if a value was used but never defined.
  void finish() const;

  /// `%name`
  ValueUse readValueName() {
    if (!scanner.at('%')) scanner.failExpected("a value's name");
    const char* position = scanner.position();
    return {valueNames.read(scanner), 0, position};
  }
  /// `%name` or `%name#1`
  ValueUse readValueUse() {
    ValueUse use = readValueName();
    if (scanner.at('#')) [[unlikely]]
      use.number = readResultNumber();
    return use;
  }
  /// The name stands for `count` values from `first`.
  void define(const ValueUse& name, Value first, uint32_t count) {
    Binding& binding = values[name.name];
    if (binding.count != 0 || binding.isAwaited) [[unlikely]]
      settleEarlierUses(name, first, count);
    binding = {current.body, first, count, false};
    definedValues.push_back(name.name);
  }
  /// The value, which must have this type; a placeholder if it is not defined yet.
  Value resolve(const ValueUse& use, Type type) {
    const Binding& binding = values[use.name];
    const Value value(binding.first.index + use.number);
    if (use.number < binding.count && binding.body == current.body && current.body->type(value) == type) [[likely]]
      return value;
    return resolveUndefined(use, type);
  }
  Type typeIfDefined(const ValueUse& use) {
    const Binding& binding = values[use.name];
    return use.number < binding.count ? binding.body->type(Value(binding.first.index + use.number)) : Type();
  }

  /// Reads `^name` as a branch's target.
  Block readBlockUse();
  /// Reads `^name` as a label, and appends its block to the region.
  Block readBlockLabel();

private:
  struct Binding {
    Body* body = nullptr;
    Value first;
    uint32_t count : 31 = 0; ///< 0 if the name is not defined.
    uint32_t isAwaited : 1 = 0;
  };
  struct AwaitedValue {
    Body* body;
    Value placeholder;
    const char* position;
  };
  struct Label {
    Block block;
    uint32_t regionSerial = 0;
  };
  /// A label of the innermost region, and what its name meant outside.
  struct LabelEntry {
    NameId name;
    Label outer;
    const char* position;
  };
  struct OpenRegion {
    Body* body = nullptr;
    Region id;
    uint32_t serial = 0;
  };

  uint32_t readResultNumber();
  Value resolveUndefined(const ValueUse& use, Type type);
  void settleEarlierUses(const ValueUse& name, Value first, uint32_t count);
  [[noreturn]] void failOutsideIsolation(const char* position) const;

  Scanner& scanner;
  OpenRegion current;
  uint32_t regionCount = 0;
  NameTable valueNames, blockNames;
  NameMap<Binding> values;
  NameMap<Label> labels;
  SmallVector<NameId, 0> definedValues;
  SmallVector<LabelEntry, 0> openLabels;
  /// By name and result number.
  DenseMap<std::pair<NameId, uint32_t>, AwaitedValue> awaited;
};

} // namespace skerry
