// What tools/tablegen compiles the `ptx`, `call` and `chips` columns to. form.cpp runs these steps for an op, and
// raising runs a `call` column's backwards, from an intrinsic's name and arguments.
#pragma once

#include "dialects/llvm/field_key.h"
#include "dialects/nvvm/form.h"

namespace skerry::nvvm {

struct Step {
  enum class Action : uint8_t {
    End,
    Skip,
    // Tests, which skip if they fail.
    IfAmong,   ///< An enum, unit or boolean is one of the bits of `number`.
    IfPresent, //
    IfSpelled, ///< The field's spelling is the text.
    // Text.
    Text,
    Spell,
    Count,   ///< The field's registers, divided by `number`.
    Number,  ///< An enum's value, or an integer as unsigned.
    Literal, ///< An operand that must be a constant.
    // Operands and arguments.
    Arguments, ///< Ends an intrinsic's name.
    Values,
    Member,
    Tied,
    Constant,
    AttributeConstant,
    Hook,
    Require,
  };
  enum class Option : uint8_t {
    None,
    Not,        ///< Inverts a test.
    Unused,     ///< A constant that another argument says to ignore: raising takes anything there.
    Address,    //
    InRegister, //
    Tight,      ///< In registers, with no spaces after the commas.
  };

  Action action;
  Option option = Option::None;
  FieldRef field = {};
  uint16_t skip = 0;
  uint16_t textStart = 0, textSize = 0;
  int32_t number = 0;

  inline std::string_view text() const;
};

/// Places in `formSteps`.
struct FormRow {
  uint16_t ptx, call, chips;
  bool isChecked;
};
struct Raisable {
  Opcode opcode;
  uint16_t call;
  std::array<char, 2> initials; ///< Of the name; zeros if they depend on the op.
};
using FormHook = void (*)(OpRef, FormSink&);

// Generated.
extern const Step formSteps[];
extern const char formText[];
extern const Availability formNeeds[];
extern const FormHook formHooks[];
extern const FormRow formRows[];
/// The index in `formRows` of the first op of each of the dialect's tables.
extern const uint16_t firstFormRows[];
extern const std::span<const Raisable> raisableForms;

inline std::string_view Step::text() const { return {formText + textStart, textSize}; }

/// PTX's names for the formats that have no register type of their own.
struct SmallFloat {
  FloatKind kind;
  std::string_view name;
};
inline constexpr SmallFloat smallFloats[] = {
    {FloatKind::f8E4M3FN, "e4m3"}, {FloatKind::f8E5M2, "e5m2"},   {FloatKind::f8E8M0FNU, "ue8m0"},
    {FloatKind::f6E2M3FN, "e2m3"}, {FloatKind::f6E3M2FN, "e3m2"}, {FloatKind::f4E2M1FN, "e2m1"},
};

/// Its `typeKey`, or one of the names above; for a struct, its last member's.
std::string spellType(Type type);
/// An enum's case without any `shape_`.
std::string_view spellCase(const EnumCase& enumCase);
/// A type as above, an integer, or a shape as `m16n8k8`.
std::string spellAttribute(Attr attr);

} // namespace skerry::nvvm
