// Dense booleans as hex strings and bytecode hold them: eight to a byte, or one byte of equal bits for a splat.
#pragma once

#include <llvm/Support/MathExtras.h>

#include <optional>
#include <string>

namespace skerry {

/// From a byte for each.
inline std::string packBits(std::string_view booleans) {
  std::string packed(llvm::divideCeil(booleans.size(), 8), '\0');
  for (size_t i = 0; i < booleans.size(); ++i)
    packed[i / 8] = static_cast<char>(packed[i / 8] | (booleans[i] & 1) << (i % 8));
  return packed;
}

/// A byte for each of `count`, or one for a splat; none if `packed` has the wrong length.
inline std::optional<std::string> unpackBits(std::string_view packed, uint64_t count) {
  if (packed.size() == 1 && (packed[0] == '\0' || packed[0] == '\xFF')) return std::string(1, packed[0] != '\0');
  if (packed.size() != llvm::divideCeil(count, 8)) return std::nullopt;
  std::string bytes(count, '\0');
  for (size_t i = 0; i < count; ++i) bytes[i] = static_cast<char>(packed[i / 8] >> (i % 8) & 1);
  return bytes;
}

} // namespace skerry
