// A PTX instruction's name, taken apart: `cvt.rn.ftz.f16.f32`.
#pragma once

#include "ir/types.h"

namespace skerry::ptx {

/// On a function that was read from PTX: its parameters are only so many bits.
inline constexpr std::string_view untypedParameters = "ptx.untyped";

struct DataType {
  enum class Class : uint8_t { Bits, Unsigned, Signed, Float, Predicate };

  /// None if `name`, without its dot, is no type.
  static std::optional<DataType> named(std::string_view name);

  bool isFloat() const { return kind == Class::Float; }
  bool isSigned() const { return kind == Class::Signed; }
  unsigned totalBits() const { return unsigned(bits) * lanes; }

  Class kind = Class::Bits;
  /// Of one lane, as it is stored: a tf32 takes 32.
  uint8_t bits = 32;
  uint8_t lanes = 1;
  FloatKind format = FloatKind::f32;
};

class Mnemonic {
public:
  explicit Mnemonic(std::string_view text);

  bool has(std::string_view modifier) const { return llvm::is_contained(modifiers, modifier); }
  /// The index of the first of `choices` that it has; -1 if it has none.
  int which(ArrayRef<std::string_view> choices) const;
  /// The address space that it names, as NVVM numbers them; parameters count as local. 0 if it names none.
  unsigned space() const;
  /// Its first type, and its last; b32 if it has none.
  DataType type() const { return types.empty() ? DataType() : types.front(); }
  DataType sourceType() const { return types.empty() ? DataType() : types.back(); }

  std::string_view text, base;
  /// All that follows the base, but for the types.
  SmallVector<std::string_view, 8> modifiers;
  SmallVector<DataType, 4> types;
};

/// The space that a word such as `shared::cta` names; see `Mnemonic::space`.
std::optional<unsigned> spaceNamed(std::string_view word);

} // namespace skerry::ptx
