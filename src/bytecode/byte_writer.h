// Appends the primitives of bytecode to a buffer.
#pragma once

#include "bytecode/format.h"
#include "text/text_buffer.h"

#include <llvm/Support/Endian.h>

#include <bit>

namespace skerry::bytecode {

class ByteWriter {
public:
  size_t size() const { return buffer.size(); }
  std::string_view contents() const { return buffer.text(); }

  void byte(uint8_t value) { buffer.append(static_cast<char>(value)); }
  void bytes(std::string_view data) {
    if (!data.empty()) buffer.append(data);
  }
  /// As ByteReader::number reads it.
  void number(uint64_t value) {
    if (value < 0x80) return byte(static_cast<uint8_t>(withSize(value, 1)));
    char* at = buffer.reserve(9);
    const unsigned size = (std::bit_width(value) + 6) / 7;
    if (size > 8) [[unlikely]] {
      *at = 0;
      llvm::support::endian::write64le(at + 1, value);
    } else {
      llvm::support::endian::write64le(at, withSize(value, size));
    }
    buffer.commit(at + std::min(size, 9U));
  }
  void signedNumber(int64_t value) { flagged(value < 0 ? ~value : value, value < 0); }
  void flagged(uint64_t value, bool flag) { number(value << 1 | static_cast<uint64_t>(flag)); }
  void blob(std::string_view data) {
    number(data.size());
    bytes(data);
  }
  /// Pads up to a multiple of `alignment`, for a buffer that will stand at `offset` in the file.
  void align(uint64_t alignment, size_t offset = 0) {
    while ((offset + size()) % alignment != 0) byte(paddingByte);
  }

  /// A section whose size is not known yet. Pass what this returns to `closeSection`.
  size_t openSection(Section id) {
    byte(static_cast<uint8_t>(id));
    buffer.commit(buffer.reserve(openSizeBytes) + openSizeBytes);
    return size();
  }
  void closeSection(size_t start) {
    const uint64_t word = withSize(size() - start, openSizeBytes);
    for (unsigned i = 0; i < openSizeBytes; ++i) buffer[start - openSizeBytes + i] = static_cast<char>(word >> 8 * i);
  }

private:
  /// A number may take more bytes than it needs; these hold any size below 32 GiB.
  static constexpr unsigned openSizeBytes = 5;

  static uint64_t withSize(uint64_t value, unsigned size) { return (value << 1 | 1) << (size - 1); }

  TextBuffer buffer;
};

} // namespace skerry::bytecode
