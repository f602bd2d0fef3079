#include "text/text_buffer.h"

#include <charconv>

namespace skerry {

constexpr size_t longestNumber = 20;

void TextBuffer::appendUnsigned(uint64_t number) {
  char* start = reserve(longestNumber);
  cursor = std::to_chars(start, start + longestNumber, number).ptr;
}

void TextBuffer::appendSigned(int64_t number) {
  if (number < 0) append('-');
  appendUnsigned(number < 0 ? -static_cast<uint64_t>(number) : number);
}

void TextBuffer::grow(size_t count) {
  const size_t used = size(), capacity = std::max(2 * used, used + count) + 256;
  auto larger = std::make_unique_for_overwrite<char[]>(capacity);
  std::copy_n(storage.get(), used, larger.get());
  storage = std::move(larger);
  cursor = storage.get() + used;
  limit = storage.get() + capacity;
}

} // namespace skerry
