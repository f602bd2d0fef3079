// What a PTX instruction names: registers, literals, symbols and addresses.
#pragma once

#include <cstdint>
#include <string_view>

namespace skerry::ptx {

/// PTX's state spaces, by the numbers that pointer types give them.
enum class Space : uint8_t {
  Generic = 0,
  Global = 1,
  Shared = 3,
  Const = 4,
  Local = 5,
  Tensor = 6,
  Cluster = 7,
  Param = 101
};

constexpr bool isSpace(unsigned number) {
  return (number <= 7 && number != 2) || number == static_cast<unsigned>(Space::Param);
}

constexpr std::string_view qualifier(Space space) {
  switch (space) {
  case Space::Global: return ".global";
  case Space::Shared: return ".shared";
  case Space::Const: return ".const";
  case Space::Local: return ".local";
  case Space::Cluster: return ".shared::cluster";
  case Space::Param: return ".param";
  default: return "";
  }
}

/// The kinds of register. They are untyped, so a bitcast is free. An integer that is narrower than its register, such
/// as an i8 in 32 bits, has arbitrary upper bits.
enum class Bank : uint8_t { Pred, B16, B32, B64, B128 };
inline constexpr unsigned bankCount = 5;

inline constexpr struct {
  std::string_view type, prefix;
} bankNames[bankCount] = {{".pred", "%p"}, {".b16", "%rs"}, {".b32", "%r"}, {".b64", "%rd"}, {".b128", "%rq"}};

constexpr unsigned bitsOf(Bank bank) { return bank == Bank::Pred ? 1 : 8U << static_cast<unsigned>(bank); }

constexpr Bank bankOfWidth(unsigned bits) {
  return bits == 1 ? Bank::Pred : bits == 16 ? Bank::B16 : bits <= 32 ? Bank::B32 : Bank::B64;
}

/// "16", "32"…, to follow ".b", ".s" or ".u".
constexpr std::string_view sizeName(unsigned bits) {
  return bits == 32 ? "32" : bits == 64 ? "64" : bits == 16 ? "16" : bits == 8 ? "8" : "128";
}
constexpr std::string_view sizeName(Bank bank) { return sizeName(bitsOf(bank)); }

/// The type of an instruction that only moves bits.
constexpr std::string_view rawType(Bank bank) { return bankNames[static_cast<unsigned>(bank)].type; }

constexpr std::string_view registerPrefix(Bank bank) { return bankNames[static_cast<unsigned>(bank)].prefix; }

struct Operand {
  enum class Form : uint8_t {
    Undefined,
    Integer,
    Float,
    Register,
    Symbol,    ///< `number` is the id of the string attribute with its name in PTX.
    Local,     ///< One of the function's variables in local memory.
    Parameter, ///< One of the function's own.
    Argument,  ///< One of the call that is being written.
    Result,    ///< Of the function.
    Returned,  ///< The result of the call that is being written.
    Label,
  };

  /// A literal's bits, sign-extended; for any other form, the bytes that are added to it as an address.
  int64_t value = 0;
  uint32_t number = 0;
  Form form = Form::Undefined;
  Bank bank = Bank::B64;
  /// The space in which it is an address, if it is one.
  Space space = Space::Generic;
  bool isInBrackets : 1 = false;
  /// A register of 32 bits that ptxas may find to be a narrower load, extended.
  bool mayBeExtension : 1 = false;

  static constexpr Operand literal(int64_t value, Bank bank = Bank::B32) { return {value, 0, Form::Integer, bank}; }
  static constexpr Operand named(Form form, uint32_t number, Space space = Space::Generic) {
    return {0, number, form, Bank::B64, space};
  }

  constexpr bool isRegister() const { return form == Form::Register; }
  constexpr bool isLiteral() const { return form <= Form::Float; }
  constexpr bool isSameRegister(const Operand& other) const {
    return isRegister() && other.isRegister() && bank == other.bank && number == other.number;
  }
  constexpr Operand plus(int64_t offset) const { return {value + offset, number, form, bank, space}; }
  /// For an instruction on f32 or f64, whose literals are written another way.
  constexpr Operand asFloat() const { return isLiteral() ? Operand{value, 0, Form::Float, bank} : *this; }
  constexpr Operand inBrackets() const { return {value, number, form, bank, space, true}; }
};
static_assert(sizeof(Operand) == 16);

} // namespace skerry::ptx
