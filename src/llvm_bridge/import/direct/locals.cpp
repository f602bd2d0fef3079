// The names of a function's values and blocks.
#include "llvm_bridge/import/direct/reader.h"

namespace skerry::importing {

Locals::Entry& Locals::find(std::string_view name) {
  if (!isDigit(name[0])) return named[name];
  // A number far beyond those seen so far would make the table huge.
  constexpr size_t farthest = size_t(1) << 16;
  size_t number = 0;
  for (const char digit : name) {
    number = number * 10 + (digit - '0');
    require(isDigit(digit) && number < nextNumber + farthest);
  }
  if (number >= numbered.size()) numbered.resize(std::max<size_t>(2 * number, 64));
  return numbered[number];
}

Locals::Entry& Locals::declare(std::string_view name) {
  Entry& entry = name.empty() ? find(std::to_string(nextNumber)) : find(name);
  if (name.empty() || isDigit(name[0])) {
    require(&entry - numbered.data() >= nextNumber);
    nextNumber = &entry - numbered.data() + 1;
  }
  require(!std::exchange(entry.isDefined, true));
  undefined -= entry.value || entry.block ? 1 : 0;
  return entry;
}

void Locals::define(std::string_view name, Value value) {
  Entry& entry = declare(name);
  require(!entry.block && (!entry.value || body.type(entry.value) == body.type(value)));
  if (entry.value) body.replace(entry.value, value);
  entry.value = value;
}

Value Locals::use(std::string_view name, Type type) {
  Entry& entry = find(name);
  if (!entry.value) {
    entry.value = body.createPlaceholder(type, {});
    ++undefined;
  }
  require(!entry.block && body.type(entry.value) == type);
  return entry.value;
}

Block Locals::startBlock(std::string_view name) {
  Entry& entry = declare(name);
  require(!entry.value);
  if (!entry.block) entry.block = body.blocks(region).empty() ? this->entry() : body.createBlock();
  body.appendBlock(region, entry.block);
  return entry.block;
}

Block Locals::block(std::string_view name) {
  Entry& entry = find(name);
  require(!entry.value);
  if (!entry.block) {
    entry.block = body.createBlock();
    ++undefined;
  }
  return entry.block;
}

void Locals::finish() {
  require(undefined == 0 && !body.blocks(region).empty());
  BodyDraft::finish();
}

} // namespace skerry::importing
