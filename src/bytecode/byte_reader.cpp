#include "bytecode/byte_reader.h"

#include "ir/diagnostics.h"

namespace skerry::bytecode {

uint64_t ByteReader::numberByBytes() {
  const uint8_t first = byte();
  if (first == 0) return llvm::support::endian::read64le(bytes(8).data());
  const unsigned further = std::countr_zero(first);
  uint64_t word = first;
  for (unsigned i = 1; i <= further; ++i) word |= static_cast<uint64_t>(byte()) << 8 * i;
  return word >> (further + 1);
}

void ByteReader::align(uint64_t alignment) {
  if (!std::has_single_bit(alignment) || alignment > UINT32_MAX) fail("{} is no alignment", alignment);
  while (offset() % alignment != 0)
    if (byte() != paddingByte) fail("data stands where padding should");
}

std::pair<Section, ByteReader> ByteReader::section() {
  const uint8_t header = byte();
  const size_t id = checkIndex(header & ~sectionIsAligned, sectionCount, "kind of section");
  const uint64_t size = number();
  if ((header & sectionIsAligned) != 0) align(number());
  return {static_cast<Section>(id), take(size)};
}

ByteReader ByteReader::section(Section expected) {
  const auto [id, contents] = section();
  if (id != expected) fail("a section of kind {} is out of place", static_cast<unsigned>(id));
  return contents;
}

void ByteReader::failTruncated() const { fail("the data ends too soon"); }

void ByteReader::throwDamaged(fmt::string_view pattern, fmt::format_args arguments) const {
  failInFile(source->name(),
             format("the bytecode is damaged near byte {}: {}", offset(), formatArguments(pattern, arguments)));
}

} // namespace skerry::bytecode
