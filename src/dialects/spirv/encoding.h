// What Khronos's grammar says about each instruction and enumerant: its words in a binary, and where it is available.
// tools/tablegen/spirv_tables.py writes the tables, from the grammar_*.ops files.
#pragma once

#include "dialects/spirv/grammar.h"

namespace skerry::spirv {

/// What a module needs in order to use something.
struct Availability {
  /// One of these must be declared. For a capability itself, these are all those that it implies.
  std::span<const Capability> capabilities = {};
  /// One of these must be declared, unless the module's version has the feature in its core.
  std::span<const Extension> extensions = {};
  /// The first version that has it in its core; none has if it is `reserved`.
  Version since = Version::v1_0;
  Version until = latestVersion;
  bool reserved = false;
};

enum class WordKind : uint8_t {
  Id,         ///< A value of the operand group `field`.
  Literal,    ///< One word: an i32 attribute, or if variadic an array of them.
  Number,     ///< A literal as wide as the result's type. Only in irregular instructions.
  String,     ///< A string attribute.
  Enum,       ///< An attribute of the kind `enumeration`. The parameters of its cases follow it.
  ConstantId, ///< The same, as the id of a constant. If the attribute is absent: the next value of `arguments`.
  TypeId,     ///< A type attribute.
  SymbolId,   ///< A symbol attribute.
};

/// An operand of an instruction, after its result; or a parameter of an enumerant.
struct Word {
  static constexpr uint8_t none = 255;

  WordKind kind;
  Arity arity;
  /// An index in the row's operand groups, attributes or (of a type) parameters; `none` unless it is regular.
  /// A type's parameter for an Id is a type, a number with its type, or a symbol; or if variadic an array of those.
  uint8_t field;
  /// For an Enum, the operand group that takes all its parameters, in order. If it is `none`, Aligned's parameter is
  /// the attribute `field + 1`, and any other is the discardable attribute Enumerant::attribute, which has `source_`
  /// before it for an instruction's second MemoryAccess.
  uint8_t arguments;
  Kind enumeration;
};

struct Encoding {
  std::string_view name; ///< As in the grammar: "OpIAdd", "Sin".
  std::span<const Word> words;
  const Availability* availability;
  uint16_t number; ///< The opcode, or the number in the extended set.
  Opcode op;       ///< pseudo::Erased if no op stands for it.
  Kind type;       ///< Likewise 0, if no type of the dialect does.
  InstructionSet set;
  /// An op without a result stands for a result of the void type; one with no result type has the type `none`.
  bool hasResultType, hasResult;
  bool isRegular;  ///< Its words say all about its op or type.
  bool isConstant; ///< In a binary it stands outside functions, wherever its op is.
};

/// Null if there is none.
const Encoding* findEncoding(InstructionSet set, uint32_t number);
inline const Encoding& encodingOf(Code code) {
  return *findEncoding(InstructionSet::Core, static_cast<uint32_t>(code));
}
/// Null for an op or type that is no one instruction, or is of another dialect.
const Encoding* encodingOf(Opcode opcode);
const Encoding* encodingOf(Kind type);

struct InstructionSetInfo {
  std::string_view name; ///< As OpExtInstImport has it. A set with versions has the latest's number at its end.
  bool isVersioned;
};
const InstructionSetInfo& infoOf(InstructionSet set);
/// By the name that imports it, in any version.
std::optional<InstructionSet> findInstructionSet(std::string_view name);

struct Enumerant {
  uint32_t value;
  std::span<const Word> parameters;
  const Availability* availability;
  /// Of a decoration, or a flag with parameters: the name of the attribute that stands for it, such as
  /// "no_contraction".
  std::string_view attribute;
};

/// The cases, or single flags, of one of the grammar's enums, by value; none for any other kind.
std::span<const Enumerant> enumerantsOf(Kind enumeration);
/// Null if there is none.
const Enumerant* findEnumerant(Kind enumeration, uint32_t value);
template <class Enum>
const Enumerant* findEnumerant(Enum value) {
  return findEnumerant(kindOf(value), static_cast<uint32_t>(value));
}
/// The decoration that an attribute of this name stands for; null if none.
const Enumerant* findDecoration(std::string_view attribute);

} // namespace skerry::spirv
