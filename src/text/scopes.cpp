#include "text/scopes.h"

namespace skerry {
namespace {

/// Names are short, so this beats the general hash. Those that count up, as `#di_file7` does, lie side by side.
uint32_t hashOfName(std::string_view name) {
  uint64_t hash = 0;
  for (const uint8_t c : name.substr(0, name.size() - 1)) hash = hash * 131 + c;
  return static_cast<uint32_t>(hash * 0x9E3779B97F4A7C15 >> 32) + static_cast<uint8_t>(name.back());
}

} // namespace

NameId NameTable::readWord(Scanner& scanner) {
  if (const char* word = scanner.position() + 1;
      word[0] == stem[0] && word[1] == stem[1] && (stem.size() == 2 || word[2] == stem[2])) {
    const auto [number, end] = numberAt(word + stem.size());
    if (end && !continuesKeyword(*end) && *end != '-') {
      scanner.moveTo(end);
      return number << 2 | 1;
    }
  }
  const std::string_view name = scanner.nameAt(scanner.position());
  scanner.moveTo(name.end());
  return hashed.try_emplace({name, hashOfName(name)}, hashed.size() << 2 | 2).first->second;
}

Scopes::Scopes(Scanner& scanner)
    : scanner(scanner), valueNames("arg", scanner.source.text().size()),
      blockNames("bb", scanner.source.text().size()) {}

void Scopes::within(RegionRef region, function_ref<void()> read) {
  const OpenRegion outer = std::exchange(current, {region.body, region.id, ++regionCount});
  const size_t outerValues = definedValues.size(), outerLabels = openLabels.size();
  read();
  for (const LabelEntry& entry : llvm::drop_begin(openLabels, outerLabels)) {
    if (!body().data(labels[entry.name].block).region)
      fail(scanner.locationOf(entry.position), "the block ^{} is not defined in this region",
           scanner.nameAt(entry.position));
    labels[entry.name] = entry.outer;
  }
  for (const NameId name : llvm::drop_begin(definedValues, outerValues)) values[name].count = 0;
  openLabels.truncate(outerLabels);
  definedValues.truncate(outerValues);
  current = outer;
}

void Scopes::finish() const {
  const char* first = nullptr;
  for (const auto& [name, use] : awaited) first = first ? std::min(first, use.position) : use.position;
  if (first) fail(scanner.locationOf(first), "the value %{} is not defined", scanner.nameAt(first));
}

void Scopes::failOutsideIsolation(const char* position) const {
  fail(scanner.locationOf(position), "%{} cannot be used here: an op that is isolated from above lies between",
       scanner.nameAt(position));
}

uint32_t Scopes::readResultNumber() {
  if (!isDigit(scanner.position()[1])) return 0;
  scanner.expect('#');
  return static_cast<uint32_t>(scanner.integer(0, INT32_MAX));
}

Value Scopes::resolveUndefined(const ValueUse& use, Type type) {
  Binding& binding = values[use.name];
  const Location location = scanner.locationOf(use.position);
  Body* owner = binding.body;
  Value value(binding.first.index + use.number);
  if (binding.count == 0) {
    binding.isAwaited = true;
    const auto [entry, isNew] = awaited.try_emplace({use.name, use.number});
    if (isNew) entry->second = {current.body, body().createPlaceholder(type, location), use.position};
    owner = entry->second.body;
    value = entry->second.placeholder;
  } else if (use.number >= binding.count) {
    fail(location, "%{} has no result #{}", scanner.nameAt(use.position), use.number);
  }
  if (owner->type(value) != type)
    throw Error(location,
                format("%{} is used as {}, but it is {}", scanner.nameAt(use.position), type, owner->type(value)))
        .note(owner->node(value).location, "it got its type here");
  if (owner != current.body) failOutsideIsolation(use.position);
  return value;
}

void Scopes::settleEarlierUses(const ValueUse& name, Value first, uint32_t count) {
  const Location location = scanner.locationOf(name.position);
  if (const Binding& binding = values[name.name]; binding.count != 0)
    throw Error(location, format("%{} is defined twice", scanner.nameAt(name.position)))
        .note(binding.body->node(binding.first).location, "it is first defined here");
  for (uint32_t number = 0; number < count; ++number) {
    const auto entry = awaited.find({name.name, number});
    if (entry == awaited.end()) continue;
    const auto [owner, placeholder, position] = entry->second;
    const Value value(first.index + number);
    if (owner->type(placeholder) != body().type(value))
      throw Error(location, format("%{} is defined as {}, but was used as {}", scanner.nameAt(position),
                                   body().type(value), owner->type(placeholder)))
          .note(scanner.locationOf(position), "it is used here");
    if (owner != current.body) failOutsideIsolation(position);
    body().replace(placeholder, value);
    awaited.erase(entry);
  }
}

Block Scopes::readBlockUse() {
  if (!scanner.at('^')) scanner.failExpected("a block's name");
  const char* position = scanner.position();
  const NameId name = blockNames.read(scanner);
  Label& label = labels[name];
  if (label.regionSerial != current.serial) {
    openLabels.push_back({name, label, position});
    label = {body().createBlock(), current.serial};
  }
  return label.block;
}

Block Scopes::readBlockLabel() {
  const char* position = scanner.position();
  const Block block = readBlockUse();
  if (body().data(block).region)
    fail(scanner.locationOf(position), "the block ^{} is defined twice", scanner.nameAt(position));
  body().appendBlock(current.id, block);
  return block;
}

} // namespace skerry
