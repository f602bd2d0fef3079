// A binary, split into instructions, and a cursor over the operands of one.
#pragma once

#include "ir/context.h"
#include "spirv_binary/format.h"

namespace skerry::spirv::binary {

/// Reading past the last operand is an error.
class Instruction {
public:
  Instruction(const uint32_t* words, uint32_t origin) : words(words), size(words[0] >> 16), origin(origin) {}

  Code code() const { return static_cast<Code>(words[0] & 0xffff); }
  const Encoding& encoding() const { return encodingOf(code()); }
  Location location() const { return {origin, 0}; }

  bool atEnd() const { return position == size; }
  uint32_t next() {
    if (atEnd()) reject("lacks an operand");
    return words[position++];
  }
  Instruction& skip(unsigned count) {
    for (; count != 0; --count) next();
    return *this;
  }
  /// A case of the enum, or a set of its flags.
  uint32_t nextEnum(const EnumDef& def) {
    const uint32_t value = next();
    if (!def.isValid(value)) reject("has {}, which is no {} that Skerry knows", value, def.name);
    return value;
  }
  std::string_view nextString();
  ArrayRef<uint32_t> rest() { return {words + std::exchange(position, size), words + size}; }
  void expectEnd() const {
    if (!atEnd()) reject("has too many operands");
  }

  /// An error at the instruction, whose name starts the message.
  template <class... Args>
  [[noreturn]] void reject(Pattern<Args...> pattern, const Args&... args) const {
    rejectWith(pattern, fmt::make_format_args(args...));
  }

private:
  [[noreturn]] void rejectWith(fmt::string_view pattern, fmt::format_args arguments) const;

  const uint32_t* words;
  uint32_t size, position = 1, origin;
};

/// Calls `read` with the word of each operand that the instruction has or must have. It takes that operand.
template <class Read>
void forEachOperand(std::span<const Word> words, const Instruction& instruction, Read read) {
  for (const Word& word : words) {
    if (word.arity == Arity::One || !instruction.atEnd()) read(word);
    while (word.arity == Arity::Variadic && !instruction.atEnd()) read(word);
  }
}

/// Each instruction has a known opcode, and lies within the file.
class Instructions {
public:
  Instructions(Context& context, const Source& source);

  uint32_t count() const { return static_cast<uint32_t>(starts.size()); }
  Instruction operator[](uint32_t index) const { return {&words[starts[index]], firstOrigin + index + 1}; }
  /// Names the file, and no line.
  Location wholeFile() const { return {firstOrigin, 0}; }

  Version version() const;
  /// Every id is below this, and a table of this size is affordable.
  uint32_t idBound() const;

private:
  void split();

  std::vector<uint32_t> copy;
  ArrayRef<uint32_t> words;
  std::vector<uint32_t> starts;
  uint32_t firstOrigin = 0;
};

} // namespace skerry::spirv::binary
