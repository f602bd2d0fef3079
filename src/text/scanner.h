// The tokens of MLIR's text. There is no token stream: the cursor rests at the start of the next token, and each
// function reads what its caller expects there. Text ends in a NUL, so looking one character ahead is always safe.
#pragma once

#include "ir/diagnostics.h"
#include "ir/source.h"
#include "text/characters.h"

namespace skerry {

/// A number as it is written, before its type is known.
struct NumberToken {
  std::string_view digits; ///< With any "0x", point and exponent, but no sign.
  bool isNegative = false;
  bool isFloat = false;
  Location location;

  bool isHex() const { return digits.size() > 2 && digits[1] == 'x'; }
  /// Of an integer; none if it needs more than 64 bits.
  std::optional<uint64_t> magnitude() const;
};

class Scanner {
public:
  explicit Scanner(const Source& source);

  /// The first character of the next token; NUL at the end.
  char peek() const { return *cursor; }
  /// The `{-#` that starts a file's resources is no brace.
  bool at(char c) const { return *cursor == c && (c != '{' || cursor[1] != '-'); }
  bool atEnd() const { return cursor == end; }
  /// At the end, the last character, so that an error is on a line that exists.
  Location here() const { return locationOf(cursor - (atEnd() && !source.text().empty())); }
  Location locationOf(const char* position) const { return {source.originAt(position)}; }
  /// For looking further ahead: read on from a `position`, then `moveTo` it.
  const char* position() const { return cursor; }
  void moveTo(const char* position) {
    cursor = position + (*position == ' ');
    if (mayStartTrivia(*cursor)) skipTrivia();
  }

  /// Goes on with only this part of the source, which a NUL must follow.
  void restrictTo(std::string_view piece) {
    end = piece.end();
    moveTo(piece.data());
  }

  bool consume(char punctuation) {
    if (*cursor != punctuation) return false;
    moveTo(cursor + 1);
    return true;
  }
  void expect(char punctuation) {
    if (!consume(punctuation)) failExpectedTokens({&punctuation, 1});
  }
  /// Keywords and punctuation, all of them or none, however they are spaced: "->", "volatile", ", stride =".
  bool consume(std::string_view tokens) {
    return (tokens.empty() || *cursor == tokens[0] || tokens[0] <= ' ') && consumeTokens(tokens);
  }
  void expect(std::string_view tokens) {
    if (!consume(tokens)) failExpectedTokens(tokens);
  }

  /// A bare identifier. The first two give an empty one if there is none.
  std::string_view peekKeyword() const {
    return {cursor, startsKeyword(*cursor) ? static_cast<size_t>(keywordEnd(cursor + 1) - cursor) : 0};
  }
  std::string_view optionalKeyword();
  std::string_view keyword();
  /// A quoted string, decoded. The view lasts until the next string is read.
  std::string_view string();
  std::string_view keywordOrString() { return at('"') ? string() : keyword(); }

  bool atNumber() const { return isDigit(*cursor) || (*cursor == '-' && cursor[1] != '>'); }
  NumberToken number();
  int64_t integer(int64_t least = INT64_MIN, int64_t most = INT64_MAX);
  uint64_t unsignedInteger(uint64_t most = UINT64_MAX);

  /// One or more elements.
  template <class ReadElement>
  void commaSeparated(ReadElement&& readElement) {
    do readElement();
    while (consume(','));
  }
  /// The same, but it leaves a comma after which `atElement` is false.
  template <class AtElement, class ReadElement>
  void commaSeparatedWhile(AtElement&& atElement, ReadElement&& readElement) {
    const char* comma = nullptr;
    do {
      readElement();
      comma = cursor;
    } while (consume(',') && atElement());
    cursor = comma;
  }
  /// Any number of elements between brackets.
  template <class ReadElement>
  void list(char open, char close, ReadElement&& readElement) {
    expect(open);
    if (consume(close)) return;
    commaSeparated(readElement);
    expect(close);
  }

  /// "expected WHAT", at the end of the token before, where something is missing. To blame the next token
  /// instead, which may be on another line, use `fail(here(), …)`.
  [[noreturn]] void failExpected(std::string_view what) const;

  /// What follows the `%`, `^`, `#` or `!` at `sigil`: a number, or an identifier that may have dashes.
  std::string_view nameAt(const char* sigil) const;
  /// What has been read since `start`, less trailing space; empty if there was a comment in it.
  std::string_view textSince(const char* start) const;
  std::string_view remainingText() const { return {cursor, static_cast<size_t>(end - cursor)}; }

  const Source& source;

private:
  void skipTrivia();
  bool consumeTokens(std::string_view tokens);
  std::string_view escapedString();
  [[noreturn]] void failExpectedTokens(std::string_view tokens) const;

  const char* cursor;
  const char* end;
  const char* lastComment = nullptr;
  std::string decoded;
};

} // namespace skerry
