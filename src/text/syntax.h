// The `syntax` column of the op tables, as tools/tablegen/syntax.py compiles it: runs of steps, which parse_syntax.cpp
// and print_syntax.cpp interpret. The tables hold indices and no pointers, so they cost nothing until they are read.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

class Parser;
class OpParser;
class Printer;
class OpPrinter;

namespace syntax {

/// `field` is an index in the row, of whatever the action is about.
enum class Action : uint8_t {
  End,
  Nothing,
  Optional, ///< The run `first`, or else the run `second`. `anchor` and `field` say when it is printed.
  AnyOrder, ///< `first` is a run of Optional steps.
  Struct,   ///< `first` is a run of steps whose text is their key. `field` is set if a comma may follow it.
  Custom,   ///< `first` indexes `opHooks` or `nodeHooks`.
  Unit,
  // An attribute's value.
  Field,
  Full,
  Case,
  Quoted,
  List,
  Symbol,
  Keyword,
  With, ///< `first` indexes `valueHooks`.
  // Only in attributes and types.
  EnumValue,
  Whole, ///< As With, for a node that its dialect lays out by hand.
  // Only in ops.
  Operand,
  Operands,
  Type,
  Types,        ///< Of the list of groups `first`.
  BareType,     ///< `first` is the type's kind.
  FunctionType, ///< From the list of groups `first` to the list `second`.
  Successor,
  Region,
  Newline,
  AttrDict, ///< Shows the list of fields `first`, and `second` even at their defaults. `field` is set if it has its
            ///< keyword.
};

/// A literal, which may be empty, and then an action.
struct Step {
  Action action;
  uint8_t field;
  Action anchor;
  char token;     ///< The literal's first character that is not a space; 0 if it is blank.
  bool isOneMark; ///< That is all of it, and is punctuation.
  uint8_t textSize;
  uint16_t textStart;
  uint16_t first, second;

  inline std::string_view text() const;
};

struct OpRow {
  uint16_t run;           ///< 0 if the op has only the generic form.
  uint16_t dictFields;    ///< The list of fields that an attribute dictionary may show, sorted by name.
  uint8_t defaultDialect; ///< One more than the Dialect; 0 if it has none.
  uint8_t resultNamer;    ///< Indexes `resultNamers`; 0 if it has none.
};

struct NodeRow {
  uint16_t run;
  uint16_t aliasStart, aliasSize;

  inline std::string_view alias() const;
};

struct OpHooks {
  void (*parse)(OpParser&);
  void (*print)(OpPrinter&, OpRef);
};
struct NodeHooks {
  void (*parse)(Parser&, MutableArrayRef<Attr>);
  void (*print)(Printer&, Attr);
};
struct ValueHooks {
  Attr (*parse)(Parser&);
  void (*print)(Printer&, Attr);
};
using ResultNamer = std::string (*)(OpRef, unsigned);

// Generated.
extern const Step steps[];
/// It ends in TextBuffer::padding spare characters.
extern const char texts[];
/// Each list is its length and then its items.
extern const unsigned lists[];
extern const OpRow opRows[];
extern const NodeRow nodeRows[];
/// Where each table's rows start.
extern const uint16_t firstOpRow[256], firstNodeRow[256];
extern const OpHooks opHooks[];
extern const NodeHooks nodeHooks[];
extern const ValueHooks valueHooks[];
extern const ResultNamer resultNamers[];

inline std::string_view Step::text() const { return {texts + textStart, textSize}; }
inline std::string_view NodeRow::alias() const { return {texts + aliasStart, aliasSize}; }
inline ArrayRef<unsigned> list(uint16_t index) { return {lists + index + 1, lists[index]}; }

inline const OpRow& rowOf(Opcode opcode) {
  return opRows[firstOpRow[static_cast<unsigned>(opcode) >> 8] + (static_cast<unsigned>(opcode) & 255)];
}
/// Not for builtin kinds.
inline const NodeRow& rowOf(Kind kind) {
  return nodeRows[firstNodeRow[static_cast<unsigned>(kind) >> 8] + (static_cast<unsigned>(kind) & 255)];
}

/// The dialect whose prefix the ops directly inside this one leave out; empty if there is none.
inline std::string_view defaultDialectIn(Opcode opcode) {
  const unsigned dialect = rowOf(opcode).defaultDialect;
  return dialect == 0 ? std::string_view() : dialectDefs[dialect - 1]->name;
}

} // namespace syntax
} // namespace skerry
