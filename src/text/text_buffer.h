// Text being built, with appends cheap enough to make one for every token.
#pragma once

#include "support/adt.h"

#include <concepts>
#include <cstring>

namespace skerry {

class TextBuffer {
public:
  /// See `appendPadded`.
  static constexpr size_t padding = 32;

  TextBuffer() = default;
  TextBuffer(const TextBuffer&) = delete;
  TextBuffer& operator=(const TextBuffer&) = delete;

  size_t size() const { return cursor - storage.get(); }
  std::string_view text() const { return {storage.get(), size()}; }
  char& operator[](size_t index) { return storage[index]; }
  void truncate(size_t size) { cursor = storage.get() + size; }

  /// Makes room for `count` more characters. Write up to that many, then `commit` their end.
  char* reserve(size_t count) {
    if (static_cast<size_t>(limit - cursor) < count) [[unlikely]]
      grow(count);
    return cursor;
  }
  void commit(char* end) { cursor = end; }

  void append(char c) {
    *reserve(1) = c;
    ++cursor;
  }
  void append(std::string_view text) { cursor = std::copy_n(text.data(), text.size(), reserve(text.size())); }
  /// Faster, for text that has `padding` readable characters from its start.
  void appendPadded(const char* text, size_t size) {
    if (size > padding) return append({text, size});
    std::memcpy(reserve(padding), text, padding);
    cursor += size;
  }
  void appendUnsigned(uint64_t number);
  void appendSigned(int64_t number);

private:
  void grow(size_t count);

  std::unique_ptr<char[]> storage;
  char* cursor = nullptr;
  char* limit = nullptr;
};

} // namespace skerry
