#include "text/scanner.h"

#include <llvm/ADT/StringExtras.h>

#include <charconv>
#include <cstring>

namespace skerry {
namespace {

constexpr std::string_view spaces = " \t\r\n";

template <class Accepts>
const char* skipWhile(const char* position, Accepts accepts) {
  while (accepts(*position)) ++position;
  return position;
}

/// From just after the point.
const char* floatEnd(const char* position) {
  position = skipWhile(position, isDigit);
  if ((*position | 32) != 'e') return position;
  const char* exponent = position + 1 + (position[1] == '-' || position[1] == '+');
  return isDigit(*exponent) ? skipWhile(exponent, isDigit) : position;
}

/// The first character that a string cannot simply hold.
const char* plainTextEnd(const char* position) { return position + std::strcspn(position, "\"\\\n\v\f"); }

} // namespace

std::optional<uint64_t> NumberToken::magnitude() const {
  uint64_t value = 0;
  if (digits.size() < 20 && !isHex()) {
    for (const char digit : digits) value = value * 10 + (digit - '0');
    return value;
  }
  const auto result = std::from_chars(digits.data() + (isHex() ? 2 : 0), digits.end(), value, isHex() ? 16 : 10);
  return result.ec == std::errc() ? std::optional(value) : std::nullopt;
}

Scanner::Scanner(const Source& source)
    : source(source), cursor(source.text().data()), end(cursor + source.text().size()) {
  skipTrivia();
}

void Scanner::skipTrivia() {
  for (const char* next = cursor;;) {
    next += *next == '\n';
    while (*next == ' ') ++next;
    if (!mayStartTrivia(*next)) [[likely]] {
      cursor = next;
      return;
    }
    if (*next == '\n' || *next == '\t' || *next == '\r' || (*next == '\0' && next != end)) {
      ++next;
    } else if (next[0] == '/' && next[1] == '/') {
      lastComment = next;
      while (next != end && *next != '\n' && *next != '\r') next += std::max<size_t>(std::strcspn(next, "\n\r"), 1);
    } else {
      cursor = next;
      return;
    }
  }
}

bool Scanner::consumeTokens(std::string_view tokens) {
  const char* start = cursor;
  for (size_t i = 0; i < tokens.size();) {
    const char first = tokens[i++];
    if (first == ' ' || first == '\n') continue;
    const char* next = cursor;
    bool matches = *next++ == first;
    if (continuesKeyword(first)) {
      while (matches && i < tokens.size() && continuesKeyword(tokens[i])) matches = *next++ == tokens[i++];
      matches = matches && !continuesKeyword(*next);
    } else if (matches && first == '-' && i < tokens.size() && tokens[i] == '>') {
      matches = *next++ == tokens[i++];
    }
    if (!matches) {
      cursor = start;
      return false;
    }
    moveTo(next);
  }
  return true;
}

std::string_view Scanner::optionalKeyword() {
  const std::string_view word = peekKeyword();
  if (!word.empty()) moveTo(word.end());
  return word;
}

std::string_view Scanner::keyword() {
  const std::string_view word = optionalKeyword();
  if (word.empty()) fail(here(), "expected a keyword");
  return word;
}

std::string_view Scanner::string() {
  if (!at('"')) fail(here(), "expected a string");
  const char* first = cursor + 1;
  const char* last = plainTextEnd(first);
  if (*last != '"') return escapedString();
  moveTo(last + 1);
  return {first, last};
}

std::string_view Scanner::escapedString() {
  decoded.clear();
  for (const char* next = cursor + 1;;) {
    const char* special = plainTextEnd(next);
    decoded.append(next, special);
    next = special + 1;
    if (*special == '"') {
      moveTo(next);
      return decoded;
    }
    if (*special == '\0' && special != end) {
      decoded += '\0';
    } else if (*special != '\\') {
      fail(locationOf(special), "the string is not closed on its line");
    } else if (llvm::isHexDigit(next[0]) && llvm::isHexDigit(next[1])) {
      decoded += static_cast<char>(llvm::hexFromNibbles(next[0], next[1]));
      next += 2;
    } else if (const size_t which = std::string_view("\"\\nt").find(*next++); which != std::string_view::npos) {
      decoded += "\"\\\n\t"[which];
    } else {
      fail(locationOf(special), R"(unknown escape; a string takes \", \\, \n, \t and two hexadecimal digits)");
    }
  }
}

NumberToken Scanner::number() {
  NumberToken token{.location = here()};
  token.isNegative = consume('-');
  if (!isDigit(*cursor)) failExpected("a number");
  const char* last = nullptr;
  if (cursor[0] == '0' && cursor[1] == 'x' && llvm::isHexDigit(cursor[2])) {
    last = skipWhile(cursor + 2, llvm::isHexDigit);
  } else {
    last = skipWhile(cursor, isDigit);
    token.isFloat = *last == '.';
    if (token.isFloat) last = floatEnd(last + 1);
  }
  token.digits = {cursor, last};
  moveTo(last);
  return token;
}

int64_t Scanner::integer(int64_t least, int64_t most) {
  if (!atNumber()) fail(here(), "expected an integer");
  const NumberToken token = number();
  if (const std::optional<uint64_t> magnitude = token.isFloat ? std::nullopt : token.magnitude()) {
    const auto value = static_cast<int64_t>(token.isNegative ? -*magnitude : *magnitude);
    if ((value == 0 || (value < 0) == token.isNegative) && value >= least && value <= most) return value;
  }
  fail(token.location, "expected an integer from {} to {}", least, most);
}

uint64_t Scanner::unsignedInteger(uint64_t most) {
  if (!atNumber()) fail(here(), "expected an integer");
  const NumberToken token = number();
  const std::optional<uint64_t> value = token.isFloat || token.isNegative ? std::nullopt : token.magnitude();
  if (!value || *value > most) fail(token.location, "expected an integer from 0 to {}", most);
  return *value;
}

std::string_view Scanner::nameAt(const char* sigil) const {
  const char* first = sigil + 1;
  const char* last = isDigit(*first) ? skipWhile(first, isDigit)
                                     : skipWhile(first, [](char c) { return continuesKeyword(c) || c == '-'; });
  if (last == first) fail(locationOf(sigil), "expected a name after '{}'", *sigil);
  return {first, last};
}

std::string_view Scanner::textSince(const char* start) const {
  if (lastComment && lastComment >= start) return {};
  const std::string_view text(start, cursor);
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

void Scanner::failExpected(std::string_view what) const {
  const bool startsToken = startsKeyword(peek()) || isDigit(peek()) || std::strchr("!\"#%()*+,-.:<=>?@[]^{|}", peek());
  if (!startsToken) fail(here(), "expected {}, not a stray character", what);
  std::string_view before(source.text().data(), cursor);
  while (true) {
    before = before.substr(0, before.find_last_not_of(" \t") + 1);
    if (before.empty()) fail(here(), "expected {}", what);
    if (before.back() != '\n' && before.back() != '\r') fail(locationOf(before.end()), "expected {}", what);
    before.remove_suffix(1);
    before = before.substr(0, before.find("//", before.find_last_of("\r\n") + 1));
  }
}

void Scanner::failExpectedTokens(std::string_view tokens) const {
  failExpected(format("'{}'", std::string_view(llvm::StringRef(tokens).trim())));
}

} // namespace skerry
