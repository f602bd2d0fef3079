// LLVM's bitstream container (https://llvm.org/docs/BitCodeFormat.html). LLVM's own cursor checks every field through
// an Expected, and takes ten times as long to pass over a library's index.
#pragma once

#include "llvm_bridge/import/give_up.h"
#include "support/adt.h"

#include <llvm/Bitstream/BitCodeEnums.h>

#include <cstring>

namespace skerry::importing {

struct Encoding {
  enum Form : uint8_t { Literal, Fixed, Vbr, Array, Char6, Blob };
  Form form;
  uint64_t value; ///< The literal, or a width.
};
using Abbreviation = SmallVector<Encoding, 8>;

class BitReader {
public:
  explicit BitReader(std::string_view bytes, uint64_t position = 0) : position(position), bytes(bytes) {}

  /// The next 57 bits or more, with zeros past the end.
  uint64_t window() const {
    uint64_t word = 0;
    if (position / 8 + sizeof word <= bytes.size()) [[likely]]
      std::memcpy(&word, bytes.data() + position / 8, sizeof word);
    else
      word = lastBytes();
    return word >> position % 8;
  }

  /// Up to 32 bits.
  uint64_t fixed(unsigned width) {
    const uint64_t value = window() & ((uint64_t(1) << width) - 1);
    position += width;
    return value;
  }

  /// Passes over `count` numbers in chunks of six bits, nine chunks at a time.
  void skipVbr6(size_t count) {
    constexpr uint64_t continuationBits = 0x20820820820820;
    while (count > 0) {
      uint64_t ends = ~window() & continuationBits;
      if (const size_t ended = std::popcount(ends); ended < count) {
        count -= ended;
        position += 54;
        continue;
      }
      for (; count > 1; --count) ends &= ends - 1;
      position += std::countr_zero(ends) + 1;
      return;
    }
  }

  [[gnu::always_inline]] uint64_t vbr(unsigned width) {
    const uint64_t more = uint64_t(1) << (width - 1);
    uint64_t chunk = fixed(width), value = chunk & ~more;
    for (unsigned shift = width - 1; chunk >= more; shift += width - 1) {
      chunk = fixed(width);
      value |= (chunk & ~more) << shift % 64;
    }
    return value;
  }

  [[gnu::always_inline]] uint64_t scalar(Encoding encoding) {
    switch (encoding.form) {
    case Encoding::Literal: return encoding.value;
    case Encoding::Fixed: return fixed(encoding.value);
    case Encoding::Vbr: return vbr(encoding.value);
    case Encoding::Char6: return "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"[fixed(6)];
    default: throw GiveUp();
    }
  }

  /// A count of things that follow, each of at least one bit.
  size_t count(unsigned width) {
    const uint64_t value = vbr(width);
    if (value > bytes.size() * 8) throw GiveUp();
    return value;
  }

  void alignToWord() { position = llvm::alignTo(position, 32); }
  /// The next `size` bytes, at a word boundary.
  std::string_view take(size_t size) {
    if (position / 8 + size > bytes.size()) throw GiveUp();
    return bytes.substr(std::exchange(position, llvm::alignTo(position + size * 8, 32)) / 8, size);
  }

  uint64_t position;

private:
  [[gnu::noinline]] uint64_t lastBytes() const {
    if (position > bytes.size() * 8) throw GiveUp();
    uint64_t word = 0;
    std::memcpy(&word, bytes.data() + position / 8, bytes.size() - position / 8);
    return word;
  }

  std::string_view bytes;
};

/// An array at the end of a record, not yet decoded.
struct PackedArray {
  uint64_t position = 0;
  size_t size = 0;
  Encoding element{};
};

struct BlockSpan {
  unsigned id = 0;
  unsigned abbreviationWidth = 2;
  std::string_view contents;
};

/// Goes through the records and inner blocks of one block.
class BlockCursor {
public:
  BlockCursor(const BlockSpan& block, ArrayRef<Abbreviation> inherited)
      : reader(block.contents), width(block.abbreviationWidth), inherited(inherited) {}

  /// False at the end. Otherwise either `inner` or `code` and `operands` describe what was read.
  bool next() {
    while (true) {
      start = reader.position;
      const uint64_t id = reader.fixed(width);
      isBlock = id == llvm::bitc::ENTER_SUBBLOCK;
      if (id == llvm::bitc::END_BLOCK) return false;
      if (id != llvm::bitc::DEFINE_ABBREV) {
        isBlock ? readBlock() : readRecord(id);
        return true;
      }
      readAbbreviation();
    }
  }

  uint64_t operator[](size_t i) const {
    if (i >= operands.size()) throw GiveUp();
    return operands[i];
  }

  BitReader reader;
  uint64_t start = 0; ///< Of what was read last.
  bool isBlock = false;
  BlockSpan inner;
  unsigned code = 0;
  SmallVector<uint64_t, 32> operands;
  std::string_view blob;
  /// If set, a final array of fixed-width elements goes to `packed`, not to `operands`.
  bool leavesArraysPacked = false;
  PackedArray packed;
  /// A record without an abbreviation may lose its operands beyond these.
  size_t mostOperands = SIZE_MAX;
  SmallVector<Abbreviation, 0> defined;

private:
  void readBlock() {
    inner.id = reader.vbr(8);
    inner.abbreviationWidth = reader.vbr(4);
    if (inner.abbreviationWidth < 2 || inner.abbreviationWidth > 32) throw GiveUp();
    reader.alignToWord();
    inner.contents = reader.take(reader.fixed(32) * 4);
  }

  void readAbbreviation() {
    Abbreviation& fields = defined.emplace_back();
    for (size_t left = reader.count(5); left > 0; --left) {
      const bool isLiteral = reader.fixed(1) != 0;
      const auto form = static_cast<Encoding::Form>(isLiteral ? 0 : reader.fixed(3));
      const bool hasWidth = form == Encoding::Fixed || form == Encoding::Vbr;
      const uint64_t value = isLiteral ? reader.vbr(8) : hasWidth ? reader.vbr(5) : 6;
      if (hasWidth && (value > 32 || (form == Encoding::Vbr && value == 1))) throw GiveUp();
      fields.push_back({hasWidth && value == 0 ? Encoding::Literal : form, value});
    }
  }

  void readArray(size_t size, Encoding element) {
    if (leavesArraysPacked && (element.form == Encoding::Fixed || element.form == Encoding::Char6)) {
      packed = {std::exchange(reader.position, reader.position + size * element.value), size, element};
      return;
    }
    const size_t before = operands.size();
    operands.resize_for_overwrite(before + size);
    BitReader local = reader; // So that its position stays in a register.
    for (uint64_t& operand : MutableArrayRef(operands).drop_front(before))
      operand = element.form == Encoding::Vbr && element.value == 6 ? local.vbr(6) : local.scalar(element);
    reader = local;
  }

  void readRecord(uint64_t id) {
    operands.clear();
    packed = {};
    if (id == llvm::bitc::UNABBREV_RECORD) {
      code = reader.vbr(6);
      const size_t size = reader.count(6), wanted = std::min(size, mostOperands);
      readArray(wanted, {Encoding::Vbr, 6});
      return reader.skipVbr6(size - wanted);
    }
    const size_t index = id - llvm::bitc::FIRST_APPLICATION_ABBREV;
    if (index >= inherited.size() + defined.size()) throw GiveUp();
    const ArrayRef<Encoding> fields = index < inherited.size() ? inherited[index] : defined[index - inherited.size()];
    if (fields.empty()) throw GiveUp();
    code = reader.scalar(fields[0]);
    for (size_t i = 1; i < fields.size(); ++i) {
      if (fields[i].form == Encoding::Array && i + 2 == fields.size()) return readArray(reader.count(6), fields.back());
      if (fields[i].form == Encoding::Blob) {
        const size_t size = reader.count(6);
        reader.alignToWord();
        blob = reader.take(size);
      } else {
        operands.push_back(reader.scalar(fields[i]));
      }
    }
  }

  unsigned width;
  ArrayRef<Abbreviation> inherited;
};

/// Writes records without abbreviations, and copies blocks whole.
class BitWriter {
public:
  void fixed(uint64_t value, unsigned size) {
    pending |= value << pendingBits;
    pendingBits += size;
    if (pendingBits < 32) return;
    bytes.append(reinterpret_cast<const char*>(&pending), 4);
    pending >>= 32;
    pendingBits -= 32;
  }
  void vbr(uint64_t value, unsigned size) {
    const uint64_t more = uint64_t(1) << (size - 1);
    for (; value >= more; value >>= size - 1) fixed(more | (value & (more - 1)), size);
    fixed(value, size);
  }

  void record(unsigned code, ArrayRef<uint64_t> operands) {
    fixed(llvm::bitc::UNABBREV_RECORD, width);
    vbr(code, 6);
    vbr(operands.size(), 6);
    for (const uint64_t operand : operands) vbr(operand, 6);
  }

  void block(unsigned id, unsigned innerWidth, function_ref<void()> fill) {
    const size_t start = enter(id, innerWidth);
    const unsigned outerWidth = std::exchange(width, innerWidth);
    fill();
    fixed(llvm::bitc::END_BLOCK, std::exchange(width, outerWidth));
    leave(start);
  }

  void copy(const BlockSpan& block) {
    const size_t start = enter(block.id, block.abbreviationWidth);
    bytes += block.contents;
    leave(start);
  }

  std::string bytes;

private:
  void alignToWord() { fixed(0, (32 - pendingBits) % 32); }
  size_t enter(unsigned id, unsigned innerWidth) {
    fixed(llvm::bitc::ENTER_SUBBLOCK, width);
    vbr(id, 8);
    vbr(innerWidth, 4);
    alignToWord();
    fixed(0, 32);
    return bytes.size();
  }
  void leave(size_t start) {
    alignToWord();
    const auto words = static_cast<uint32_t>((bytes.size() - start) / 4);
    std::memcpy(&bytes[start - sizeof words], &words, sizeof words);
  }

  uint64_t pending = 0;
  unsigned pendingBits = 0;
  unsigned width = 2;
};

} // namespace skerry::importing
