#include "ptx_reader/lexer.h"

#include "support/limits.h"

#include <llvm/ADT/StringExtras.h>

#include <bit>

namespace skerry::ptx::reader {
namespace {

bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_' || c == '$'; }

/// The length of the run of word characters at `start`, in which `::` joins a qualifier.
size_t endOfName(llvm::StringRef text, size_t start, bool takesDots) {
  size_t end = start;
  while (end < text.size()) {
    if (isWordCharacter(text[end]) || (takesDots && text[end] == '.'))
      ++end;
    else if (text.substr(end).starts_with("::"))
      end += 2;
    else
      break;
  }
  return end;
}

struct Operator {
  std::string_view text;
  int precedence;
  uint64_t (*apply)(uint64_t, uint64_t);
  uint64_t (*applyUnsigned)(uint64_t, uint64_t) = apply;
};

constexpr Operator operators[] = {
    {"|", 1, [](uint64_t a, uint64_t b) { return a | b; }},
    {"^", 2, [](uint64_t a, uint64_t b) { return a ^ b; }},
    {"&", 3, [](uint64_t a, uint64_t b) { return a & b; }},
    {"<<", 4, [](uint64_t a, uint64_t b) { return a << b % 64; }},
    {">>", 4, [](uint64_t a, uint64_t b) { return static_cast<uint64_t>(static_cast<int64_t>(a) >> b % 64); },
     [](uint64_t a, uint64_t b) { return a >> b % 64; }},
    {"+", 5, [](uint64_t a, uint64_t b) { return a + b; }},
    {"-", 5, [](uint64_t a, uint64_t b) { return a - b; }},
    {"*", 6, [](uint64_t a, uint64_t b) { return a * b; }},
    {"/", 6, [](uint64_t a, uint64_t b) { return APInt(64, a).sdiv(APInt(64, b)).getZExtValue(); },
     [](uint64_t a, uint64_t b) { return a / b; }},
};

} // namespace

Lexer::Lexer(std::string_view text, Location location) : rest(text), fixed(location) { advance(); }

Location Lexer::location() const { return source ? Location{source->originAt(current.text.data())} : fixed; }

void Lexer::unexpected(std::string_view wanted) const {
  fail(location(), "malformed PTX: expected {}, but found {}", wanted,
       at(Kind::End) ? "the end" : format("'{}'", current.text.substr(0, 60)));
}

void Lexer::skipSpace() {
  startsLine = false;
  for (;;) {
    const llvm::StringRef space = rest.take_while(llvm::isSpace);
    startsLine |= space.contains('\n');
    rest = rest.drop_front(space.size());
    if (rest.starts_with("//"))
      rest = rest.drop_until([](char c) { return c == '\n'; });
    else if (rest.starts_with("/*"))
      rest = rest.substr(std::min(rest.find("*/", 2), rest.size() - 2) + 2);
    else
      return;
  }
}

void Lexer::readNumber() {
  size_t end = endOfName(rest, 0, true);
  const bool isDecimal = rest.size() < 2 || !llvm::StringRef("xXfFdDbB").contains(rest[1]);
  if (isDecimal && llvm::toLower(rest[end - 1]) == 'e' && end < rest.size() && (rest[end] == '-' || rest[end] == '+'))
    end = endOfName(rest, end + 1, false);
  llvm::StringRef digits = rest.take_front(end);
  current = {Kind::Float, digits, 0, digits.starts_with_insensitive("0f")};
  bool isBad = false;
  if (current.isSingle || digits.starts_with_insensitive("0d")) {
    isBad = digits.size() != (current.isSingle ? 10 : 18) || digits.drop_front(2).getAsInteger(16, current.value);
  } else if (isDecimal && digits.find_first_of(".eE") != llvm::StringRef::npos) {
    double value = 0;
    isBad = digits.getAsDouble(value);
    current.value = std::bit_cast<uint64_t>(value);
  } else {
    current.kind = Kind::Integer;
    digits.consume_back("U");
    isBad = digits.getAsInteger(0, current.value);
  }
  if (isBad) current.kind = Kind::Punctuation; // No rule takes it, so it is reported where it stands.
}

void Lexer::advance() {
  skipSpace();
  if (rest.empty()) {
    current = {Kind::End, rest};
  } else if (llvm::isDigit(rest[0])) {
    readNumber();
  } else if (rest[0] == '.') {
    current = {Kind::Directive, rest.take_front(endOfName(rest, 1, false))};
  } else if (isWordCharacter(rest[0]) || rest[0] == '%') {
    current = {Kind::Word, rest.take_front(endOfName(rest, 1, true))};
  } else if (rest[0] == '"') {
    size_t end = 1;
    while (end < rest.size() && rest[end] != '"' && rest[end] != '\n') end += rest[end] == '\\' ? 2 : 1;
    current = {Kind::String, rest.take_front(end + 1)};
  } else {
    current = {Kind::Punctuation, rest.take_front(rest.starts_with("<<") || rest.starts_with(">>") ? 2 : 1)};
  }
  rest = rest.drop_front(current.text.size());
}

Lexer::Token Lexer::take() {
  const Token taken = current;
  advance();
  return taken;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) unexpected(format("'{}'", text));
}

std::string_view Lexer::expectWord() {
  if (!at(Kind::Word)) unexpected("a name");
  return take().text;
}

void Lexer::skipPast(std::string_view text) {
  while (!at(text) && !at(Kind::End)) advance();
  expect(text);
}

void Lexer::skipLine() {
  while (!startsLine && !at(Kind::End)) advance();
}

Lexer::Constant Lexer::primary(unsigned depth) {
  if (depth > limits::nesting) fail(location(), "the expression nests more than {} deep", limits::nesting);
  if (at(Kind::Integer)) {
    const Token literal = take();
    return {literal.value, literal.value > INT64_MAX || literal.text.ends_with('U')};
  }
  if (accept("WARP_SZ")) return {32, false};
  if (accept("+")) return primary(depth + 1);
  if (accept("-")) {
    const Constant operand = primary(depth + 1);
    return {-operand.bits, operand.isUnsigned};
  }
  if (accept("~")) return {~primary(depth + 1).bits, true};
  if (!accept("(")) unexpected("a number");
  const Constant value = expression(0, depth + 1);
  expect(")");
  return value;
}

Lexer::Constant Lexer::expression(int leastPrecedence, unsigned depth) {
  Constant value = primary(depth);
  for (;;) {
    const Operator* next = llvm::find_if(operators, [&](const Operator& each) { return at(each.text); });
    if (next == std::end(operators) || next->precedence < leastPrecedence) return value;
    advance();
    const Constant other = expression(next->precedence + 1, depth + 1);
    if (next->text == "/" && other.bits == 0) fail(location(), "a constant expression divides by zero");
    value.isUnsigned |= other.isUnsigned && next->text != "<<" && next->text != ">>";
    value.bits = (value.isUnsigned ? next->applyUnsigned : next->apply)(value.bits, other.bits);
  }
}

} // namespace skerry::ptx::reader
