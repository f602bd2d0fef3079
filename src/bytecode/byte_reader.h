// Reads the primitives of bytecode from a range of a file, and never past its end.
#pragma once

#include "bytecode/format.h"
#include "ir/source.h"
#include "support/format.h"

#include <llvm/Support/Endian.h>

#include <bit>

namespace skerry::bytecode {

/// A number whose lowest bit was a flag.
struct Flagged {
  uint64_t value;
  bool flag;
};

class ByteReader {
public:
  ByteReader() = default;
  ByteReader(const Source& source, std::string_view range)
      : source(&source), cursor(range.data()), end(range.data() + range.size()) {}

  /// Whether it stands for a range at all.
  explicit operator bool() const { return source != nullptr; }
  size_t remaining() const { return end - cursor; }
  bool atEnd() const { return cursor == end; }
  std::string_view rest() const { return {cursor, remaining()}; }
  void expectEnd(std::string_view what) const {
    if (!atEnd()) fail("{} bytes are left over after {}", remaining(), what);
  }

  uint8_t byte() { return bytes(1)[0]; }
  std::string_view bytes(uint64_t size) {
    if (size > remaining()) failTruncated();
    return {std::exchange(cursor, cursor + size), size};
  }
  /// The count of trailing zeros in the first byte is the count of further bytes.
  uint64_t number() {
    if (!atEnd() && (*cursor & 1) != 0) return static_cast<uint8_t>(*cursor++) >> 1;
    // A whole word is loaded, and may reach past the range, but not past the file.
    const uint64_t word = source->text().end() - cursor >= 8 ? llvm::support::endian::read64le(cursor) : 0;
    const unsigned size = std::countr_zero(word | 0x100) + 1;
    if (size > std::min<size_t>(remaining(), 8)) [[unlikely]]
      return numberByBytes();
    cursor += size;
    return word << (64 - 8 * size) >> (64 - 7 * size);
  }
  int64_t signedNumber() {
    const auto [half, isNegative] = flagged();
    return static_cast<int64_t>(isNegative ? ~half : half);
  }
  Flagged flagged() {
    const uint64_t both = number();
    return {both >> 1, (both & 1) != 0};
  }
  /// A count of things that each take at least a byte of this range, so that it is safe to allocate for them.
  size_t count() { return checkCount(number()); }
  size_t checkCount(uint64_t count) const {
    if (count > remaining()) failTruncated();
    return count;
  }
  size_t index(size_t size, std::string_view what) { return checkIndex(number(), size, what); }
  size_t checkIndex(uint64_t index, size_t size, std::string_view what) const {
    if (index >= size) [[unlikely]]
      fail("there is no {} {}", what, index);
    return index;
  }
  /// A size, then as many bytes.
  std::string_view blob() { return bytes(number()); }
  /// The next `size` bytes.
  ByteReader take(uint64_t size) { return {*source, bytes(size)}; }
  /// Skips the padding up to a multiple of `alignment` from the start of the file.
  void align(uint64_t alignment);
  std::pair<Section, ByteReader> section();
  ByteReader section(Section expected);

  template <class... Args>
  [[noreturn]] void fail(Pattern<Args...> pattern, const Args&... args) const {
    throwDamaged(pattern, fmt::make_format_args(args...));
  }

private:
  uint64_t numberByBytes();
  size_t offset() const { return cursor - source->text().data(); }
  [[noreturn]] void failTruncated() const;
  [[noreturn]] void throwDamaged(fmt::string_view pattern, fmt::format_args arguments) const;

  const Source* source = nullptr;
  const char* cursor = nullptr;
  const char* end = nullptr;
};

} // namespace skerry::bytecode
