#include "text/value_names.h"

#include "text/characters.h"
#include "text/syntax.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>

namespace skerry {
namespace {

llvm::SmallString<64> nameFor(std::string_view hint) {
  const auto isAllowed = [](char c) { return continuesKeyword(c) || c == '-'; };
  llvm::SmallString<64> name(isDigit(hint[0]) || (!isAllowed(hint[0]) && hint[0] != ' ') ? "%_" : "%");
  for (const char c : hint) {
    if (isAllowed(c))
      name += c;
    else
      name += c == ' ' ? "_" : llvm::utohexstr(static_cast<uint8_t>(c));
  }
  return name;
}

/// The name of the first named location inside `location`; empty if there is none.
std::string_view firstNameIn(Context& context, Location location) {
  const Attr found = findLocation(context.attr(location.attr), kind::NameLoc);
  return found ? found.child(0).bytes() : std::string_view();
}

} // namespace

ValueNames::ValueNames(OpRef root, const PrintOptions& options) : options(options) {
  nameResults(root, namesIn(root.body()));
  if (!options.generic && !options.uniqueSsaIds) next = {};
  nameRegionsOf(root);
}

std::string_view ValueNames::text(const PackedName& name) const {
  if (name.size != 0) return {name.text, name.size};
  uint32_t index = 0;
  std::memcpy(&index, name.text, sizeof index);
  return index == 0 ? "<<UNKNOWN SSA VALUE>>" : longNames[index - 1];
}

BodyNames& ValueNames::namesIn(const Body& body) {
  BodyNames*& names = byBody[&body];
  if (names) return *names;
  if (bodiesInUse == storage.size()) storage.emplace_back();
  names = &storage[bodiesInUse++];
  names->values.reset(body.nodeCount());
  names->blocks.reset(body.blockCount());
  return *names;
}

size_t ValueNames::enter(OpRef isolated) {
  const size_t entered = bodiesInUse;
  if (const auto found = postponed.find(&isolated.node()); found != postponed.end()) {
    next = found->second;
    nameRegionsOf(isolated);
  }
  return entered;
}

// MLIR names a whole region before those inside it, and takes these last to first. Each starts counting where the
// region around it stopped, unless names are to be unique.
void ValueNames::nameRegionsOf(OpRef op) {
  const Counters start = next;
  for (unsigned i = op.regionCount(); i-- > 0;) {
    const size_t outerNames = takenInOrder.size();
    nameRegion(op.region(i));
    for (; takenInOrder.size() > outerNames; takenInOrder.pop_back()) taken.erase(takenInOrder.back());
    if (!options.generic && !options.uniqueSsaIds) next = start;
  }
}

void ValueNames::nameRegion(RegionRef region) {
  Body& body = *region.body;
  BodyNames& names = namesIn(body);
  SmallVector<Op, 4> opsWithRegions;
  for (const auto [position, block] : llvm::enumerate(region.blocks())) {
    names.blocks[block] = static_cast<uint32_t>(position);
    for (const Value argument : body.arguments(block)) nameArgument(body, names, argument, position == 0);
    for (const Op id : body.ops(block)) {
      const OpRef op = body[id];
      if (op.resultCount() == 1 && !mayHaveHint(op))
        names.values[op.result()] = numbered("%", next.value++);
      else
        nameResults(op, names);
      if (op.regionCount() != 0) opsWithRegions.push_back(id);
    }
  }
  const bool canPostpone = !options.generic && !options.uniqueSsaIds && !options.valueUsers && taken.empty();
  for (const Op op : llvm::reverse(opsWithRegions)) {
    if (canPostpone && body[op].has(Isolated))
      postponed[&body.node(op)] = next;
    else
      nameRegionsOf(body[op]);
  }
}

void ValueNames::nameArgument(Body& body, BodyNames& names, Value argument, bool isEntry) {
  if (!options.nameLocAsPrefix) {
    names.values[argument] = isEntry ? numbered("%arg", next.argument++) : numbered("%", next.value++);
    return;
  }
  const std::string usual = isEntry ? format("arg{}", next.argument++) : "";
  const std::string_view hint = firstNameIn(body.context(), body.node(argument).location);
  names.values[argument] = unique(hint.empty() ? usual : hint);
}

bool ValueNames::mayHaveHint(OpRef op) const {
  return options.nameLocAsPrefix || syntax::rowOf(op.opcode()).resultNamer != 0;
}

std::string ValueNames::hintFor(OpRef op, unsigned result) const {
  const unsigned namer = options.generic ? 0 : syntax::rowOf(op.opcode()).resultNamer;
  std::string hint = namer == 0 ? "" : syntax::resultNamers[namer](op, result);
  if (!options.nameLocAsPrefix || (result != 0 && hint.empty())) return hint;
  const std::string_view name = firstNameIn(op.context(), op.location());
  return name.empty() ? hint : std::string(name);
}

void ValueNames::nameResults(OpRef op, BodyNames& names) {
  const unsigned count = op.resultCount();
  if (count == 0 && options.valueUsers) names.values[op.result()] = numbered("%", next.value++);
  if (count == 0) return;
  // A result with a hint starts a group, whose members are `%name#0`, `%name#1`…
  std::string hint = hintFor(op, 0);
  for (unsigned first = 0, end = 0; first < count; first = end) {
    const PackedName name = unique(hint);
    for (end = first + 1; end < count && (hint = hintFor(op, end)).empty();) ++end;
    for (unsigned i = first; i < end; ++i)
      names.values[op.result(i)] = end - first == 1 ? name : pack(keep(format("{}#{}", text(name), i - first)));
  }
}

inline PackedName ValueNames::numbered(std::string_view prefix, uint32_t number) {
  // The characters are gathered in a register, last first.
  uint64_t text = 0, size = prefix.size();
  for (uint32_t rest = number; size == prefix.size() || rest != 0; rest /= 10, ++size)
    text = text << 8 | ('0' + rest % 10);
  if (size > sizeof PackedName::text) [[unlikely]]
    return pack(keep(format("{}{}", prefix, number)));
  for (const char c : llvm::reverse(prefix)) text = text << 8 | static_cast<uint8_t>(c);
  return std::bit_cast<PackedName>(llvm::support::endian::byte_swap(text | size << 56, llvm::endianness::little));
}

PackedName ValueNames::unique(std::string_view hint) {
  if (hint.empty()) return numbered("%", next.value++);
  llvm::SmallString<64> name = nameFor(hint);
  for (const size_t stem = name.size(); taken.contains(llvm::CachedHashStringRef(name));) {
    name.truncate(stem);
    name.append({"_", llvm::utostr(next.conflict++)});
  }
  taken.insert(takenInOrder.emplace_back(keep(name)));
  return pack(takenInOrder.back().val());
}

PackedName ValueNames::pack(std::string_view text) {
  PackedName name;
  if (text.size() <= sizeof name.text) {
    llvm::copy(text, name.text);
    name.size = static_cast<uint8_t>(text.size());
  } else {
    longNames.emplace_back(text);
    const auto index = static_cast<uint32_t>(longNames.size());
    std::memcpy(name.text, &index, sizeof index);
  }
  return name;
}

} // namespace skerry
