// PTX's instructions and declarations, as they are written.
#pragma once

#include "dialects/ptx/mnemonic.h"
#include "ptx_reader/lexer.h"

namespace skerry::ptx::reader {

struct Operand {
  enum class Form : uint8_t {
    Name,    ///< A register, variable, function or label, plus `number`.
    Integer, //
    Single,  ///< `number` has the bits of an f32.
    Double,  //
    Address, ///< `[parts]`
    Vector,  ///< `{parts}`
    Pair,    ///< `a|b`
    List,    ///< A call's `(parts)`
  };

  /// Its parts if it is a vector or a pair; else itself.
  ArrayRef<Operand> values() const {
    return form == Form::Vector || form == Form::Pair ? ArrayRef(parts) : ArrayRef(*this);
  }

  Form form = Form::Name;
  bool isNegated = false;
  std::string_view name;
  int64_t number = 0;
  std::vector<Operand> parts;
};

struct Statement {
  Location location;
  std::optional<Operand> guard;
  /// Or the name of a label, if `isLabel`.
  std::string mnemonic;
  bool isLabel = false;
  SmallVector<Operand, 4> operands;
};

/// Reads `@p add.s32 a, b, c;` or `label:`. Throws if it is malformed, or if an instruction that Skerry knows has the
/// wrong number of operands.
Statement readStatement(Lexer& lexer);
/// A literal, or a name with an offset.
Operand readScalar(Lexer& lexer);
/// The bits of a literal operand, where a value of that type is wanted.
uint64_t literalBits(const Operand& literal, DataType type);

/// A variable or a parameter. A `.reg` has no address space.
struct Declaration {
  bool isRegister() const { return space == 0; }
  uint64_t bytes() const { return llvm::SaturatingMultiply<uint64_t>(count, llvm::divideCeil(type.totalBits(), 8)); }

  Location location;
  std::string_view name;
  unsigned space = 0;
  DataType type;
  uint64_t alignment = 0;
  /// Of an array or a vector: all its elements; 0 for `name[]`.
  uint64_t count = 1;
  /// The N of `.vN`.
  uint64_t vectorLength = 1;
  bool isArray = false, isParameter = false;
  /// `%r<8>` declares %r0 to %r7.
  uint64_t range = 0;
};

/// Whether the lexer is at a state space, such as `.reg` or `.shared`.
bool atDeclaration(const Lexer& lexer);
/// Reads the space and type, and then, unless `shared` has those from a name before it, one name with its sizes.
Declaration readDeclaration(Lexer& lexer, const Declaration* shared = nullptr);

} // namespace skerry::ptx::reader
