// The table of attributes and types, and those that are stored as text or in the LLVM dialect's binary form.
#include "bytecode/write_tables.h"

namespace skerry::bytecode {
namespace {

bool fitsLayout(Attr node, const NodeLayout& layout) {
  return llvm::all_of(llvm::zip_equal(layout.params, node.children()), [](const auto& pair) {
    const auto [param, value] = pair;
    return static_cast<Param>(param) == Param::Missing ? !value : static_cast<Param>(param) != Param::String || value;
  });
}

} // namespace

uint32_t EntryTable::add(Attr node) {
  if (node.id() >= positions.size()) positions.resize(node.id() + 1);
  waiting.push_back(node);
  positions[node.id()] = size();
  return size() - 1;
}

void EntryTable::finishEntry(size_t dialect, bool isBinary) {
  if (runs.empty() || runs.back().dialect != dialect) runs.push_back({dialect, 0, sizes.size()});
  ++runs.back().count;
  ++finished;
  if (!waiting.empty()) waiting.pop_front();
  sizes.flagged(data.size() - finishedBytes, isBinary);
  finishedBytes = data.size();
}

void EntryTable::writeSizes(ByteWriter& out) const {
  for (size_t i = 0; i < runs.size(); ++i) {
    const size_t end = i + 1 < runs.size() ? runs[i + 1].firstSizeByte : sizes.size();
    out.number(runs[i].dialect);
    out.number(runs[i].count);
    out.bytes(sizes.contents().substr(runs[i].firstSizeByte, end - runs[i].firstSizeByte));
  }
}

void AttrWriter::location(ByteWriter& out, Location location) {
  const FilePosition position = pendingPosition(context, location);
  if (!position.file) return attribute(out, locationAttr(context, location));
  if (location.attr >= Context::firstDeferredId) {
    constexpr size_t growth = 4096;
    const size_t index = location.attr - Context::firstDeferredId;
    if (index >= deferredPositions.size()) deferredPositions.resize(index + growth);
    if (deferredPositions[index] == 0) deferredPositions[index] = addPosition(position) + 1;
    out.number(deferredPositions[index] - 1);
  } else {
    out.number(addPosition(position));
  }
}

/// The entry of a file location, without interning it.
uint32_t AttrWriter::addPosition(FilePosition position) {
  const uint32_t file = attributes.indexOf(position.file);
  if (attributes.pending()) encodeEntries();
  attributes.data.number(static_cast<uint64_t>(AttrCode::FileLoc));
  for (const uint32_t number : {file, position.line, position.column}) attributes.data.number(number);
  attributes.finishEntry(builtinDialect, true);
  return attributes.size() - 1;
}

void AttrWriter::encodeEntries() {
  while (attributes.pending() || types.pending()) {
    while (const Attr attr = attributes.pending()) {
      const bool isBinary = encodeBuiltinAttribute(attributes.data, attr) || encodeLlvmAttribute(attributes.data, attr);
      if (!isBinary) encodeText(attributes.data, attr);
      attributes.finishEntry(attr.isType() ? builtinDialect : dialectOf(attr), isBinary);
    }
    while (const Type node = types.pending().asType()) {
      const bool isBinary = encodeBuiltinType(types.data, node);
      if (!isBinary) encodeText(types.data, node);
      types.finishEntry(dialectOf(node), isBinary);
    }
  }
}

size_t AttrWriter::dialectOf(Attr node) {
  if (node.is(kind::Opaque) || node.is(kind::OpaqueType)) return dialects.indexOf(node.child(0).bytes());
  const Dialect dialect = skerry::dialectOf(node.kind());
  return dialect == Dialect::builtin ? builtinDialect
                                     : dialects.indexOf(dialectDefs[static_cast<size_t>(dialect)]->name);
}

/// A distinct attribute in the text gets an entry of its own, and that entry's index as its number. Any number suits
/// MLIR; this one lets Skerry's reader share the attribute between entries.
void AttrWriter::encodeText(ByteWriter& out, Attr node) {
  const auto number = [&](Attr distinct) -> uint64_t { return attributes.indexOf(distinct); };
  printer.numberDistinct = number;
  printer.out.truncate(0);
  constexpr size_t longestText = 1 << 28;
  printer.limitSize(longestText);
  printer(node);
  if (printer.out.size() > longestText)
    fail(Location(), "bytecode has only text for {}, which takes over {} bytes without aliases", node, longestText);
  out.bytes(printer.out.text());
  out.byte(0);
  if (!context.resources.empty()) declareResources(node);
}

void AttrWriter::declareResources(Attr node) {
  SmallVector<Attr, 8> unvisited{node};
  while (!unvisited.empty()) {
    const Attr next = unvisited.pop_back_val();
    if (!next || !searchedForResources.insert(next).second) continue;
    if (next.is(kind::DenseResource)) resourceKeys.indexOf(next.bytes());
    llvm::append_range(unvisited, next.children());
  }
}

bool AttrWriter::encodeLlvmAttribute(ByteWriter& out, Attr attr) {
  const ArrayRef<NodeLayout> layouts = llvmLayouts();
  const NodeLayout* layout = llvm::find_if(layouts, [&](const NodeLayout& each) { return attr.is(each.kind); });
  if (layout == layouts.end() || !fitsLayout(attr, *layout)) return false;
  out.number(layout - layouts.begin());
  for (const auto [param, value] : llvm::zip_equal(layout->params, attr.children()))
    encodeParam(out, static_cast<Param>(param), value);
  return true;
}

void AttrWriter::encodeParam(ByteWriter& out, Param param, Attr value) {
  const uint64_t number = value ? value.value() : 0;
  const auto startList = [&](size_t count) {
    out.byte(count != 0);
    if (count != 0) out.number(count);
  };
  switch (param) {
  case Param::Attribute: return attribute(out, value);
  case Param::OptionalAttribute: return optionalAttribute(out, value);
  case Param::Number: return out.number(number);
  case Param::OptionalNumber: return out.flagged(number, bool(value));
  case Param::Byte: return out.byte(number != 0);
  case Param::String: return string(out, value.bytes());
  case Param::Attributes:
    startList(value.children().size());
    for (const Attr element : value.children()) optionalAttribute(out, element);
    return;
  case Param::Numbers:
    startList(value.bytesAs<uint64_t>().size());
    for (const uint64_t element : value.bytesAs<uint64_t>()) out.number(element);
    return;
  case Param::Missing: return;
  }
}

} // namespace skerry::bytecode
