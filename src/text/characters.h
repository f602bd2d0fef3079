// The classes of characters in MLIR's text.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace skerry {

constexpr bool isDigit(char c) { return static_cast<unsigned>(c - '0') < 10; }
constexpr bool isLetter(char c) { return static_cast<unsigned>((c | 32) - 'a') < 26; }
constexpr bool startsKeyword(char c) { return isLetter(c) || c == '_'; }
/// White space, a stray NUL or a comment.
constexpr bool mayStartTrivia(char c) { return static_cast<uint8_t>(c) <= ' ' || c == '/'; }

inline constexpr auto keywordCharacters = [] {
  std::array<bool, 256> table{};
  for (char c = '$'; c <= 'z'; ++c) table[c] = startsKeyword(c) || isDigit(c) || c == '$' || c == '.';
  return table;
}();

constexpr bool continuesKeyword(char c) { return keywordCharacters[static_cast<uint8_t>(c)]; }

constexpr const char* keywordEnd(const char* position) {
  while (continuesKeyword(*position)) ++position;
  return position;
}

/// Whether the text can be written without quotes.
constexpr bool isKeyword(std::string_view text) {
  for (const char c : text)
    if (!continuesKeyword(c)) return false;
  return !text.empty() && startsKeyword(text[0]);
}

} // namespace skerry
