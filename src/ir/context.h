// Owns what the modules of one compilation share: interned nodes, inputs, resources and warnings.
// One thread uses a context at a time, and two contexts have nothing in common.
#pragma once

#include "ir/attributes.h"
#include "ir/diagnostics.h"
#include "ir/source.h"

#include <llvm/Support/Allocator.h>

#include <array>
#include <map>

namespace skerry {

class Timings;

/// The data that `dense_resource<key>` names.
struct Resource {
  std::string data;
  uint32_t alignment = 1;
};

/// An entry of a file's `external_resources`, which Skerry keeps but does not read.
struct ExternalResource {
  std::string owner, key;
  Attr value = {}; ///< A boolean or a string; null for a blob.
  Resource blob = {};
};

/// The id of a file's name, a line and a column; or see ir/inlined_location.h.
using DeferredLoc = std::array<uint32_t, 3>;

class Context {
public:
  Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  /// The one node with these parts. Children may be null.
  Attr intern(Kind kind, uint64_t value = 0, ArrayRef<Attr> children = {}, std::string_view bytes = {});
  Type internType(Kind kind, uint64_t value = 0, ArrayRef<Attr> children = {}, std::string_view bytes = {}) {
    return intern(kind, value, children, bytes).asType();
  }

  /// The one node of this kind with this name in its bytes. It has a single child, null at first, which `complete`
  /// sets and which is no part of its identity: a named struct's body. Such nodes are the only way to make a cycle.
  Attr internNamed(Kind kind, std::string_view name);
  static void complete(Attr named, Attr body);

  Attr attr(uint32_t id) const { return id < firstDeferredId ? nodes[id] : internDeferred(id); }
  /// Every node's id is below this.
  uint32_t attrCount() const { return static_cast<uint32_t>(nodes.size()); }

  /// An id for Location::attr whose node is interned only if `attr` is asked for it. Nearly every op has a location of
  /// its own, and most runs never look at one.
  uint32_t defer(DeferredLoc entry) {
    deferredLocs.push_back(entry);
    return firstDeferredId + static_cast<uint32_t>(deferredLocs.size() - 1);
  }
  uint32_t deferFileLoc(FilePosition position) { return defer({position.file.id(), position.line, position.column}); }
  DeferredLoc deferred(uint32_t id) const { return deferredLocs[id - firstDeferredId]; }
  /// It has no file if the entry is one of ir/inlined_location.h.
  FilePosition deferredPosition(uint32_t id) const {
    const auto [head, line, column] = deferred(id);
    return head < firstDeferredId && nodes[head].is(kind::String) ? FilePosition{nodes[head], line, column}
                                                                  : FilePosition();
  }
  static constexpr uint32_t firstDeferredId = 1U << 31;

  /// Gives the source its range of origins.
  Source& addSource(Source source);
  /// Null for origin 0.
  const Source* sourceAt(uint32_t origin) const;

  std::map<std::string, Resource, std::less<>> resources;
  std::vector<ExternalResource> externalResources;
  /// Warnings and remarks, in order. The driver shows them.
  std::vector<Diagnostic> warnings;
  bool allowUnregisteredDialects = false;
  /// Where stages record their times (support/timing.h); null if nobody asked.
  Timings* timings = nullptr;

private:
  struct Slot {
    uint32_t hash = 0;
    uint32_t id = 0;
  };

  template <class Equal, class Make>
  Attr findOrAdd(uint32_t hash, Equal equal, Make make);
  AttrNode* allocate(Kind kind, uint64_t value, ArrayRef<Attr> children, std::string_view bytes);
  Attr add(const AttrNode* node);
  void growTable();
  Attr internDeferred(uint32_t id) const;

  llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, 16384, 16384, 4> arena;
  std::vector<Attr> nodes;
  /// By id, the first node that had this one as its newest child. Those are kept out of the table, where each new node
  /// of a large module costs a cache miss.
  std::vector<uint32_t> firstParents;
  std::vector<Slot> table;
  size_t tableLoad = 0;
  SmallVector<DeferredLoc, 0> deferredLocs;
  std::vector<std::unique_ptr<Source>> sources;
  uint64_t nextOrigin = 1;
};

} // namespace skerry
