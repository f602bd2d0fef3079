// The instructions of one function while they are being chosen. Ops arrive last to first, each op's own text forwards.
// The text has gaps for registers, which get their names once the copies between them have been coalesced.
#pragma once

#include "ir/dominance.h"
#include "targets/ptx/operand.h"
#include "text/text_buffer.h"

namespace skerry::ptx {

/// memcpy without the call, for the few characters that most pieces have. Gives the end of the copy.
inline char* copyShort(char* to, std::string_view piece) {
  const char* from = piece.data();
  const size_t size = piece.size();
  if (size < 4) {
    if (size == 0) return to;
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  } else if (size <= 8) {
    std::memcpy(to, from, 4);
    std::memcpy(to + size - 4, from + size - 4, 4);
  } else {
    std::memcpy(to, from, size);
  }
  return to + size;
}

/// Writes up to four characters more than the number has. Gives its end.
char* putNumber(char* at, uint64_t number);

inline TextBuffer& operator<<(TextBuffer& out, std::string_view piece) {
  out.append(piece);
  return out;
}

inline TextBuffer& operator<<(TextBuffer& out, uint64_t number) {
  out.appendUnsigned(number);
  return out;
}

/// The source files that `.loc` names. They count from 1.
struct SourceFiles {
  SmallVector<Attr, 4> names;
  DenseMap<Attr, unsigned> numbers;
};

class Listing {
public:
  /// What a mention of a register is, if it is not plainly part of the text.
  enum Role : uint8_t {
    Hidden = 1,      ///< It only shows that the register is live.
    Copied = 2,      ///< It is the destination of a `mov` that is not in the text, and the next mention is the source.
    OnEdge = 4,      ///< See Occurrence.
    Conditional = 8, //
  };

  /// Forgets the last function, and makes room for one of that many ops.
  void reset(size_t opCount);

  Operand newRegister(Bank bank) {
    registers.push_back({bank});
    return {0, static_cast<uint32_t>(registers.size() - 1), Operand::Form::Register, bank};
  }
  /// Whether an instruction so far names it. One that none does is dead.
  bool isNeeded(const Operand& operand) const { return operand.isRegister() && registers[operand.number].isNeeded; }
  void markNeeded(const Operand& reg) { registers[reg.number].isNeeded = true; }

  /// `at` points into the text.
  void mention(const Operand& reg, const char* at, unsigned role = 0) {
    markNeeded(reg);
    mentions.push_back({static_cast<uint32_t>(at - text.text().data()), step, reg.number, static_cast<uint8_t>(role)});
  }
  void mention(const Operand& reg, unsigned role) { mention(reg, text.text().data() + text.size(), role); }
  /// A `mov` between registers that is left out if they can be one.
  void copy(const Operand& to, const Operand& from, unsigned role = 0);
  /// The destination of an edge's move of a literal. Those with the same `value` may be one register.
  void mentionSetToLiteral(const Operand& to, const Operand& value, unsigned role);
  void endInstruction() { ++step; }
  /// Ends the text of an op, if it has any.
  void endOp(Location location) {
    if (text.size() != spans.back().textEnd || mentions.size() != spans.back().mentionEnd)
      spans.push_back(
          {static_cast<uint32_t>(text.size()), static_cast<uint32_t>(mentions.size()), ++step, location.attr});
  }
  /// After the text that starts the block.
  void endBlock() { blockEnds.push_back(step); }

  /// Declares the registers and appends the instructions, with `.loc` lines from `start` on if there are `files`.
  void writeTo(TextBuffer& out, const Cfg& cfg, SourceFiles* files, Location start);

  TextBuffer text;

private:
  struct Register {
    Bank bank;
    bool isNeeded = false, isCopied = false;
  };
  struct Mention {
    uint32_t offset, step;
    uint32_t reg;
    uint8_t role;
  };
  /// An op's share of each list ends here, and starts where that of the span before it ends.
  struct Span {
    uint32_t textEnd, mentionEnd, stepEnd, location;
  };

  ArrayRef<Mention> mentionsOf(size_t span) const {
    return {mentions.begin() + spans[span - 1].mentionEnd, mentions.begin() + spans[span].mentionEnd};
  }
  SmallVector<uint32_t, 0> findLeaders(const Cfg& cfg) const;
  void nameRegisters(const Cfg& cfg, TextBuffer& out);
  char* putName(char* at, uint32_t reg) const;
  void writeSpan(size_t span, TextBuffer& out) const;

  SmallVector<Register, 0> registers;
  SmallVector<Mention, 0> mentions;
  /// The first is empty.
  SmallVector<Span, 0> spans;
  SmallVector<uint32_t, 16> blockEnds;
  /// By register: its number in its bank.
  SmallVector<uint32_t, 0> numbers;
  /// Counts instructions.
  uint32_t step = 0;
};

} // namespace skerry::ptx
