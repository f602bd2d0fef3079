#include "dialects/spirv/encoding_tables.h"

namespace skerry::spirv {
namespace {

const Encoding* encodingAt(uint16_t place) { return place == 0 ? nullptr : &tables::encodings[place - 1]; }

/// `code` is an Opcode or a Kind.
template <class OpcodeOrKind>
const Encoding* encodingIn(const uint16_t* const (&byTable)[16], OpcodeOrKind code) {
  const uint16_t* places = byTable[static_cast<unsigned>(code) >> 8 & 15];
  return dialectOf(code) == Dialect::spirv && places ? encodingAt(places[static_cast<unsigned>(code) & 255]) : nullptr;
}

/// The one of the sorted items whose key is this; null if there is none.
template <class Item, class Key, class KeyOf>
const Item* findSorted(std::span<const Item> items, const Key& key, KeyOf keyOf) {
  const auto found = llvm::partition_point(items, [&](const Item& item) { return keyOf(item) < key; });
  return found != items.end() && keyOf(*found) == key ? &*found : nullptr;
}

} // namespace

const Encoding* findEncoding(InstructionSet set, uint32_t number) {
  if (set == InstructionSet::Core && number < tables::encodingByNumber.size())
    return encodingAt(tables::encodingByNumber[number]);
  return findSorted(tables::encodings, std::pair(set, number),
                    [](const Encoding& each) { return std::pair(each.set, uint32_t(each.number)); });
}

const Encoding* encodingOf(Opcode opcode) { return encodingIn(tables::encodingByOp, opcode); }
const Encoding* encodingOf(Kind type) { return encodingIn(tables::encodingByType, type); }

const InstructionSetInfo& infoOf(InstructionSet set) { return tables::instructionSets[static_cast<size_t>(set)]; }

std::optional<InstructionSet> findInstructionSet(std::string_view name) {
  const auto withoutVersion = [](llvm::StringRef text) { return text.rtrim("0123456789"); };
  for (size_t set = 1; set < tables::instructionSets.size(); ++set) {
    const InstructionSetInfo& info = tables::instructionSets[set];
    if (info.isVersioned ? withoutVersion(info.name) == withoutVersion(name) : info.name == name)
      return static_cast<InstructionSet>(set);
  }
  return std::nullopt;
}

std::span<const Enumerant> enumerantsOf(Kind enumeration) {
  const auto code = static_cast<unsigned>(enumeration);
  if (code >> 8 != static_cast<unsigned>(DecorationKind) >> 8) return {};
  return tables::enumerants[code & 255];
}

const Enumerant* findEnumerant(Kind enumeration, uint32_t value) {
  return findSorted(enumerantsOf(enumeration), value, [](const Enumerant& each) { return each.value; });
}

const Enumerant* findDecoration(std::string_view attribute) {
  const std::span<const Enumerant> all = enumerantsOf(DecorationKind);
  const uint16_t* index =
      findSorted(tables::decorationsByName, attribute, [&](uint16_t i) { return all[i].attribute; });
  return index ? &all[*index] : nullptr;
}

} // namespace skerry::spirv
