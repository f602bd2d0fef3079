#include "ir/context.h"

#include "ir/inlined_location.h"
#include "ir/schema.h"
#include "support/limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace skerry {
namespace {

constexpr size_t initialTableSize = 512;
constexpr unsigned greatestDepth = (1U << 14) - 1;

uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15;
  return hash ^ (hash >> 32);
}

uint32_t hashParts(Kind kind, uint64_t value, ArrayRef<Attr> children, std::string_view bytes) {
  // Names and line numbers that count up come in fours, which share a cache line of the table.
  const bool endsInDigit = kind == kind::String && !bytes.empty() && llvm::isDigit(bytes.back());
  if (endsInDigit) {
    value = static_cast<uint8_t>(bytes.back());
    bytes.remove_suffix(1);
  }
  uint64_t hash = mix(mix(0, static_cast<uint64_t>(kind)), value >> 2);
  for (const Attr child : children) hash = mix(hash, reinterpret_cast<uintptr_t>(child.raw()));
  if (!bytes.empty()) hash = mix(hash, llvm::xxh3_64bits(llvm::StringRef(bytes)));
  return static_cast<uint32_t>(mix(hash, 0) ^ (value & 3));
}

/// Any fixed choice would be right. This one reads no node, and an arena mostly grows upwards.
Attr likelyNewest(ArrayRef<Attr> children) {
  const AttrNode* highest = nullptr;
  for (const Attr child : children) highest = std::max(highest, child.raw(), std::less());
  return Attr(highest);
}

unsigned depthAbove(Attr child) { return child ? std::min(child.depth() + 1, greatestDepth) : 0; }

} // namespace

Context::Context() : table(initialTableSize) {
  nodes.reserve(initialTableSize / 2);
  firstParents.reserve(initialTableSize / 2);
  add(nullptr);
  for (const AttrNode& node : fixed::nodes)
    findOrAdd(hashParts(node.kind, node.value, {}, {}), [](Attr) { return false; }, [&] { return &node; });
}

template <class Equal, class Make>
Attr Context::findOrAdd(uint32_t hash, Equal equal, Make make) {
  const size_t mask = table.size() - 1;
  size_t at = hash & mask;
  for (; table[at].id != 0; at = (at + 1) & mask)
    if (table[at].hash == hash && equal(nodes[table[at].id])) return nodes[table[at].id];
  const Attr added = add(make());
  table[at] = {hash, added.id()};
  if (2 * ++tableLoad > table.size()) growTable();
  return added;
}

Attr Context::add(const AttrNode* node) {
  firstParents.push_back(0);
  return nodes.emplace_back(node);
}

void Context::growTable() {
  std::vector<Slot> larger(table.size() * 2);
  const size_t mask = larger.size() - 1;
  for (const Slot slot : table) {
    if (slot.id == 0) continue;
    size_t at = slot.hash & mask;
    while (larger[at].id != 0) at = (at + 1) & mask;
    larger[at] = slot;
  }
  table = std::move(larger);
}

AttrNode* Context::allocate(Kind kind, uint64_t value, ArrayRef<Attr> children, std::string_view bytes) {
  if (bytes.size() > limits::sourceBytes) fail(Location(), "a constant of {} bytes is too large", bytes.size());
  const size_t size = sizeof(AttrNode) + children.size() * sizeof(Attr) + bytes.size() + 1;
  auto* node = new (arena.Allocate(size, alignof(AttrNode))) AttrNode{
      kind, 0, 0, 0, attrCount(), static_cast<uint32_t>(children.size()), static_cast<uint32_t>(bytes.size()), value};
  node->isType = kind <= kind::LastBuiltinType || (kind > kind::OpAttrs && attrDef(kind).isType);
  for (const Attr child : children) node->depth = std::max<unsigned>(node->depth, depthAbove(child));
  Attr* end = std::uninitialized_copy(children.begin(), children.end(), reinterpret_cast<Attr*>(node + 1));
  *std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(end)) = '\0';
  return node;
}

Attr Context::intern(Kind kind, uint64_t value, ArrayRef<Attr> children, std::string_view bytes) {
  const auto equal = [&](Attr other) {
    return other.kind() == kind && other.value() == value && !other.isNamed() && other.children() == children &&
           other.bytes() == bytes;
  };
  const auto make = [&] { return allocate(kind, value, children, bytes); };
  if (const Attr child = likelyNewest(children)) {
    const uint32_t first = firstParents[child.id()];
    if (first == 0) {
      const Attr added = add(make());
      firstParents[child.id()] = added.id();
      return added;
    }
    if (equal(nodes[first])) return nodes[first];
  }
  return findOrAdd(hashParts(kind, value, children, bytes), equal, make);
}

Attr Context::internNamed(Kind kind, std::string_view name) {
  const auto equal = [&](Attr other) { return other.kind() == kind && other.isNamed() && other.bytes() == name; };
  return findOrAdd(hashParts(kind, 0, {}, name), equal, [&] {
    AttrNode* node = allocate(kind, 0, {Attr()}, name);
    node->isNamed = true;
    return node;
  });
}

void Context::complete(Attr named, Attr body) {
  assert(named.isNamed());
  auto* node = const_cast<AttrNode*>(named.raw());
  *reinterpret_cast<Attr*>(node + 1) = body;
  node->depth = body.depth();
}

Attr Context::internDeferred(uint32_t id) const {
  const FilePosition entry = deferredPosition(id);
  auto& self = const_cast<Context&>(*this); // To its users the node has been there all along.
  return entry.file ? fileLoc(self, entry.file, entry.line, entry.column) : internDeferredCall(self, id);
}

Source& Context::addSource(Source source) {
  source.firstOrigin = static_cast<uint32_t>(nextOrigin);
  source.nameId = intern(kind::String, 0, {}, source.name()).id();
  nextOrigin += source.originCount;
  if (nextOrigin > limits::sourceBytes)
    failInFile(source.name(), format("the input is past the limit of {} bytes", limits::sourceBytes));
  return *sources.emplace_back(std::make_unique<Source>(std::move(source)));
}

const Source* Context::sourceAt(uint32_t origin) const {
  const auto after = llvm::partition_point(sources, [&](const auto& source) { return source->firstOrigin <= origin; });
  return after == sources.begin() ? nullptr : std::prev(after)->get();
}

} // namespace skerry
