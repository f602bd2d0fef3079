// Puts the sections of a bytecode file together.
#include "bytecode/bytecode.h"
#include "bytecode/write_ops.h"

#include <llvm/Support/raw_ostream.h>

namespace skerry::bytecode {
namespace {

class ResourceWriter {
public:
  explicit ResourceWriter(AttrWriter& attrs) : attrs(attrs) {}

  /// Neighbours with the same owner make a group.
  void writeExternal(ArrayRef<ExternalResource> resources) {
    SmallVector<ArrayRef<ExternalResource>> groups;
    for (; !resources.empty(); resources = resources.drop_front(groups.back().size()))
      groups.push_back(resources.take_while([&](const auto& next) { return next.owner == resources[0].owner; }));
    sizes.number(groups.size());
    for (const ArrayRef<ExternalResource> group : groups) {
      attrs.string(sizes, group[0].owner);
      sizes.number(group.size());
      for (const ExternalResource& resource : group) finish(resource.key, writeValue(resource));
    }
  }

  /// Those that attributes name. One without data is only declared.
  void writeBuiltin(const Context& context, bool keysOnly) {
    const ArrayRef<std::string_view> keys = attrs.resourceKeys.all();
    if (keys.empty()) return;
    sizes.number(attrs.builtinDialect);
    sizes.number(keys.size());
    for (const std::string_view key : keys) {
      if (const auto found = context.resources.find(key); found != context.resources.end() && !keysOnly)
        writeBlob(found->second);
      finish(key, ResourceCode::Blob);
    }
  }

  ByteWriter sizes, data;
  uint32_t alignment = 1;

private:
  void writeBlob(const Resource& blob) {
    alignment = std::max(alignment, blob.alignment);
    data.number(blob.alignment);
    data.number(blob.data.size());
    data.align(blob.alignment);
    data.bytes(blob.data);
  }

  ResourceCode writeValue(const ExternalResource& resource) {
    if (!resource.value) {
      writeBlob(resource.blob);
      return ResourceCode::Blob;
    }
    if (resource.value.is(kind::String)) {
      attrs.string(data, resource.value.bytes());
      return ResourceCode::String;
    }
    data.byte(resource.value.value() != 0);
    return ResourceCode::Bool;
  }

  void finish(std::string_view key, ResourceCode code) {
    attrs.string(sizes, key);
    sizes.number(data.size() - finishedBytes);
    sizes.byte(static_cast<uint8_t>(code));
    finishedBytes = data.size();
  }

  AttrWriter& attrs;
  size_t finishedBytes = 0;
};

class FileWriter {
public:
  FileWriter(Context& context, llvm::raw_ostream& stream, const BytecodeOptions& options)
      : context(context), stream(stream), options(options), attrs(context), ops(context, attrs, options.version) {}

  /// Each section comes after all those that may add to it.
  void write(OpRef root) {
    ops.writeRoot(root);
    attrs.encodeEntries();
    writeHeader();
    writeDialects();
    writeAttributes();
    writeSection(Section::Ir, {ops.out.contents()});
    writeResources();
    writeStrings();
    if (options.version >= since::properties) writeProperties();
  }

private:
  void emit(std::string_view bytes) {
    stream << bytes;
    offset += bytes.size();
  }

  void writeSection(Section id, ArrayRef<std::string_view> pieces, uint32_t alignment = 1) {
    size_t size = 0;
    for (const std::string_view piece : pieces) size += piece.size();
    ByteWriter header;
    header.byte(static_cast<uint8_t>(id) | (alignment > 1 ? sectionIsAligned : 0));
    header.number(size);
    if (alignment > 1) header.number(alignment);
    header.align(alignment, offset);
    emit(header.contents());
    for (const std::string_view piece : pieces) emit(piece);
  }

  void writeHeader() {
    ByteWriter header;
    header.bytes(magic);
    header.number(options.version);
    header.bytes(ownProducer);
    header.byte(0);
    emit(header.contents());
  }

  void writeDialects() {
    ByteWriter head;
    head.number(attrs.dialects.all().size());
    for (const std::string_view name : attrs.dialects.all()) {
      if (options.version >= since::dialectVersions)
        head.flagged(attrs.strings.indexOf(name), false);
      else
        attrs.string(head, name);
    }
    if (options.version >= since::opNameCount) head.number(ops.nameCount());
    writeSection(Section::Dialects, {head.contents(), ops.names.contents()});
  }

  void writeAttributes() {
    ByteWriter sizes;
    sizes.number(attrs.attributes.size());
    sizes.number(attrs.types.size());
    attrs.attributes.writeSizes(sizes);
    attrs.types.writeSizes(sizes);
    writeSection(Section::AttributeSizes, {sizes.contents()});
    writeSection(Section::Attributes, {attrs.attributes.data.contents(), attrs.types.data.contents()});
  }

  void writeResources() {
    ResourceWriter resources(attrs);
    resources.writeExternal(options.elideResources ? ArrayRef<ExternalResource>()
                                                   : ArrayRef(context.externalResources));
    resources.writeBuiltin(context, options.elideResources);
    writeSection(Section::ResourceSizes, {resources.sizes.contents()});
    writeSection(Section::Resources, {resources.data.contents()}, resources.alignment);
  }

  void writeStrings() {
    ByteWriter section;
    section.number(attrs.strings.all().size());
    for (const std::string_view text : llvm::reverse(attrs.strings.all())) section.number(text.size() + 1);
    for (const std::string_view text : attrs.strings.all()) {
      section.bytes(text);
      section.byte(0);
    }
    writeSection(Section::Strings, {section.contents()});
  }

  void writeProperties() {
    ByteWriter count;
    count.number(ops.propertiesCount);
    writeSection(Section::Properties, {count.contents(), ops.properties.contents()});
  }

  Context& context;
  llvm::raw_ostream& stream;
  const BytecodeOptions& options;
  AttrWriter attrs;
  OpWriter ops;
  size_t offset = 0;
};

} // namespace
} // namespace skerry::bytecode

namespace skerry {

void writeBytecode(OpRef root, llvm::raw_ostream& out, const BytecodeOptions& options) {
  assert(options.version <= latestBytecodeVersion);
  bytecode::FileWriter(root.context(), out, options).write(root);
}

} // namespace skerry
