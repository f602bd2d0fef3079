// PTX's tokens and constant expressions.
#pragma once

#include "ir/context.h"

namespace skerry::ptx::reader {

class Lexer {
public:
  enum class Kind : uint8_t { End, Word, Directive, Integer, Float, String, Punctuation };

  struct Token {
    Kind kind = Kind::End;
    /// A word goes on over dots (`ld.global.b32`, `%tid.x`); a directive starts with one and ends at the next.
    std::string_view text;
    /// An integer, or the bits of a float.
    uint64_t value = 0;
    bool isSingle = false; ///< The float is an f32, not an f64.
  };

  explicit Lexer(const Source& source) : Lexer(source.text(), {}) { this->source = &source; }
  /// For inline PTX: all is at the location of its op.
  Lexer(std::string_view text, Location location);

  const Token& peek() const { return current; }
  bool at(Kind kind) const { return current.kind == kind; }
  bool at(std::string_view text) const { return current.text == text; }
  Token take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string_view expectWord();
  /// Literals with C's operators.
  int64_t integerExpression() { return static_cast<int64_t>(expression(0, 0).bits); }
  /// Drops tokens, up to and with the next `text`.
  void skipPast(std::string_view text);
  /// Drops the tokens that are left on the line of the last one taken.
  void skipLine();

  Location location() const;
  [[noreturn]] void unexpected(std::string_view wanted) const;

private:
  struct Constant {
    uint64_t bits;
    bool isUnsigned;
  };

  void advance();
  void skipSpace();
  void readNumber();
  Constant expression(int leastPrecedence, unsigned depth);
  Constant primary(unsigned depth);

  llvm::StringRef rest;
  Token current;
  bool startsLine = true;
  const Source* source = nullptr;
  Location fixed;
};

} // namespace skerry::ptx::reader
