// The tables of a file that is being written. Everything is numbered when it is first used, so one sweep over the ops
// is enough.
#pragma once

#include "bytecode/byte_writer.h"
#include "ir/context.h"
#include "text/printer.h"

#include <deque>

namespace skerry::bytecode {

/// Numbers strings, which must outlive it.
class NameTable {
public:
  size_t indexOf(std::string_view name) {
    const auto [found, isNew] = indices.try_emplace(name, names.size());
    if (isNew) names.push_back(name);
    return found->second;
  }
  ArrayRef<std::string_view> all() const { return names; }

private:
  DenseMap<llvm::StringRef, size_t> indices;
  SmallVector<std::string_view, 0> names;
};

/// The attributes, or the types.
class EntryTable {
public:
  uint32_t indexOf(Attr node) {
    return node.id() < positions.size() && positions[node.id()] != 0 ? positions[node.id()] - 1 : add(node);
  }
  uint32_t size() const { return static_cast<uint32_t>(finished + waiting.size()); }

  /// The first node that has no entry yet; null if there is none.
  Attr pending() const { return waiting.empty() ? Attr() : waiting.front(); }
  /// Ends that node's entry, or else one without a node. It is what has been added to `data` since the last one.
  void finishEntry(size_t dialect, bool isBinary);
  /// Each run of entries of one dialect, with their sizes.
  void writeSizes(ByteWriter& out) const;

  ByteWriter data;

private:
  struct Run {
    size_t dialect, count, firstSizeByte;
  };

  uint32_t add(Attr node);

  SmallVector<uint32_t, 0> positions; ///< By the node's id: one more than its index, or 0.
  std::deque<Attr> waiting;
  SmallVector<Run, 0> runs;
  ByteWriter sizes;
  size_t finished = 0, finishedBytes = 0;
};

class AttrWriter {
public:
  explicit AttrWriter(Context& context) : context(context), printer(PrintOptions()) {}

  /// These write the index of a thing.
  void string(ByteWriter& out, std::string_view text) { out.number(strings.indexOf(text)); }
  void attribute(ByteWriter& out, Attr attr) { out.number(attributes.indexOf(attr)); }
  void optionalAttribute(ByteWriter& out, Attr attr) { out.flagged(attr ? attributes.indexOf(attr) : 0, bool(attr)); }
  void location(ByteWriter& out, Location location);
  void type(ByteWriter& out, Type type) { out.number(types.indexOf(type)); }

  /// Gives an entry to everything that has an index, and to all that those refer to.
  void encodeEntries();

  NameTable strings, dialects, resourceKeys;
  EntryTable attributes, types;
  const size_t builtinDialect = dialects.indexOf("builtin");

private:
  size_t dialectOf(Attr node);
  void encodeText(ByteWriter& out, Attr node);
  void declareResources(Attr node);
  /// These return false, and write nothing, for a node that has no binary form.
  bool encodeLlvmAttribute(ByteWriter& out, Attr attr);
  bool encodeBuiltinAttribute(ByteWriter& out, Attr attr);
  bool encodeBuiltinType(ByteWriter& out, Type node);
  void encodeParam(ByteWriter& out, Param param, Attr value);
  uint32_t addPosition(FilePosition position);
  void encodeLocation(ByteWriter& out, Attr location);
  void encodeElements(ByteWriter& out, Attr elements);
  void encodeShapedType(ByteWriter& out, Type shaped);
  void attributeList(ByteWriter& out, ArrayRef<Attr> list);
  void typeList(ByteWriter& out, ArrayRef<Type> list);

  Context& context;
  Printer printer;
  SmallVector<uint32_t, 0> deferredPositions; ///< As EntryTable's positions, for the context's deferred locations.
  DenseSet<Attr> searchedForResources;
};

} // namespace skerry::bytecode
