// The inputs that a context has read. Each has a range of origins, so one number names a place in any of them.
#pragma once

#include "support/adt.h"

#include <functional>

namespace llvm {
class MemoryBuffer;
}

namespace skerry {

struct LineColumn {
  unsigned line = 0; ///< From 1; 0 if unknown.
  unsigned column = 0;
};

class Source {
public:
  Source(std::string name, std::string_view text, std::shared_ptr<const llvm::MemoryBuffer> owner);

  /// Reads a file, or standard input for "-". Throws an Error that names the cause.
  static Source read(const std::string& path);
  /// Copies `text`.
  static Source fromText(std::string name, std::string_view text);

  const std::string& name() const { return fileName; }
  /// The contents, less a UTF-8 byte-order mark. A NUL follows them.
  std::string_view text() const { return contents; }

  uint32_t originAt(size_t offset) const { return firstOrigin + static_cast<uint32_t>(offset); }
  uint32_t originAt(const char* position) const { return originAt(position - contents.data()); }
  LineColumn position(uint32_t origin) const;
  std::string_view lineText(unsigned line) const;

  /// Lets the system take back the memory of a mapped file. What is looked at again is read again.
  void releaseMemory() const;

  /// Where the text starts, for a piece of a split file.
  unsigned firstLine = 1, firstColumn = 1;
  /// For a reader that does not know byte offsets, such as LLVM's. It passes any numbers below `originCount` to
  /// `originAt`, and this turns them into positions when a message needs one. They are no part of the IR's locations.
  std::function<LineColumn(uint32_t)> resolve;
  /// How many origins the source takes; set it before `Context::addSource`.
  size_t originCount;
  /// The name as a string attribute, once the source is in a context.
  uint32_t nameId = 0;

private:
  friend class Context;
  const std::vector<uint32_t>& lineStarts() const;

  std::string fileName;
  std::string_view contents;
  std::shared_ptr<const llvm::MemoryBuffer> owner;
  uint32_t firstOrigin = 0;
  mutable std::vector<uint32_t> cachedLineStarts;
  mutable unsigned lastLine = 0;
};

} // namespace skerry
