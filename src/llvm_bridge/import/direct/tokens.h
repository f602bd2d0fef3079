// The tokens of LLVM's text. The cursor rests at the start of the next one, and the text ends in a NUL.
#pragma once

#include "llvm_bridge/import/give_up.h"
#include "support/adt.h"
#include "text/characters.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry::importing {

class Tokens {
public:
  char peek() const { return *cursor; }
  const char* position() const { return cursor; }
  std::string_view textSince(const char* start) const { return {start, static_cast<size_t>(cursor - start)}; }

  /// Line ends are tokens, and comments run up to them.
  void moveTo(const char* position) {
    while (*position == ' ' || *position == '\t' || *position == '\r') ++position;
    if (*position == ';') position += std::strcspn(position, "\n");
    cursor = position;
  }
  void skipBlankLines() {
    while (consume('\n')) {
    }
  }
  void endLine() {
    require(peek() == '\n' || peek() == '\0');
    skipBlankLines();
  }

  bool consume(char punctuation) {
    if (*cursor != punctuation) return false;
    moveTo(cursor + 1);
    return true;
  }
  void expect(char punctuation) { require(consume(punctuation)); }

  /// Empty if there is none.
  std::string_view peekWord() const {
    return {cursor, isLetter(*cursor) ? static_cast<size_t>(keywordEnd(cursor + 1) - cursor) : 0};
  }
  std::string_view word() { return take(peekWord()); }
  std::string_view take(std::string_view peeked) {
    moveTo(peeked.data() + peeked.size());
    return peeked;
  }
  bool consume(std::string_view wanted) {
    for (size_t i = 0; i < wanted.size(); ++i)
      if (cursor[i] != wanted[i]) return false;
    if (continuesKeyword(cursor[wanted.size()])) return false;
    moveTo(cursor + wanted.size());
    return true;
  }
  void expect(std::string_view wanted) { require(consume(wanted)); }

  /// One of the two must come next. Returns whether it was the first.
  bool either(std::string_view first, std::string_view second) {
    if (consume(first)) return true;
    expect(second);
    return false;
  }

  /// What follows the sigil, less any quotes.
  std::string_view name(char sigil) {
    require(*cursor == sigil);
    ++cursor;
    require(*cursor != '"' || (sigil != '!' && sigil != '#'));
    return bareName();
  }
  std::string_view bareName() {
    if (*cursor == '"') {
      const std::string_view text = rawString();
      require(!text.empty() && !isDigit(text[0]) && text.find('\\') == std::string_view::npos);
      return text;
    }
    const char* end = keywordEnd(cursor);
    while (*end == '-') end = keywordEnd(end + 1);
    require(end != cursor);
    return take({cursor, end});
  }

  /// With its escapes still in it.
  std::string_view rawString() {
    require(*cursor == '"');
    const std::string_view text(cursor + 1, std::strcspn(cursor + 1, "\"\n"));
    require(text.data()[text.size()] == '"');
    moveTo(text.data() + text.size() + 1);
    return text;
  }
  std::string decodedString() {
    const std::string_view raw = rawString();
    std::string text;
    for (size_t i = 0; i < raw.size(); ++i) {
      const bool isHex =
          raw[i] == '\\' && i + 2 < raw.size() && llvm::isHexDigit(raw[i + 1]) && llvm::isHexDigit(raw[i + 2]);
      text += isHex ? static_cast<char>(llvm::hexFromNibbles(raw[i + 1], raw[i + 2])) : raw[i];
      i += isHex ? 2 : raw.substr(i, 2) == "\\\\" ? 1 : 0;
    }
    return text;
  }

  uint64_t number(uint64_t most = UINT32_MAX) {
    constexpr ptrdiff_t safeDigits = 19;
    const char* end = cursor;
    uint64_t value = 0;
    for (; isDigit(*end); ++end) value = value * 10 + (*end - '0');
    require(end != cursor && end - cursor <= safeDigits && value <= most && !continuesKeyword(*end));
    moveTo(end);
    return value;
  }
  uint64_t numberInParentheses(uint64_t most = UINT32_MAX) {
    expect('(');
    const uint64_t value = number(most);
    expect(')');
    return value;
  }

  /// Any number of elements with commas between them, and then `close`.
  template <class ReadElement>
  void listUntil(char close, ReadElement&& readElement) {
    if (consume(close)) return;
    do readElement();
    while (consume(','));
    expect(close);
  }

private:
  const char* cursor = nullptr;
};

} // namespace skerry::importing
