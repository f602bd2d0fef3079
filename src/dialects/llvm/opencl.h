// Calls of OpenCL C's built-in functions, which are named by the Itanium mangling of their parameters.
#pragma once

#include "ir/builder.h"
#include "ir/symbol_table.h"

namespace skerry::ll {

/// A function of cl_khr_integer_dot_product: the sum of the products of four bytes, in vectors or packed in words.
struct IntegerDot {
  std::array<bool, 2> isSigned;
  /// It adds a third operand, with saturation.
  bool accumulates;
};

struct OpenClName {
  /// None unless the symbol is a mangled name without a namespace.
  static std::optional<OpenClName> parse(std::string_view symbol);

  /// The mangled types from the first one's scalar on, past its pointers, qualifiers and vector.
  llvm::StringRef firstScalar(unsigned& vectorLanes) const;
  /// Whether the first parameter is, or points to, signed integers.
  bool isSigned() const;
  /// The size of what the first parameter points to.
  unsigned pointeeBytes() const;
  /// None unless `call`, which calls this function, has such a one's name and types.
  std::optional<IntegerDot> integerDot(OpRef call) const;

  llvm::StringRef name;
  /// Their mangled types.
  llvm::StringRef parameters;
};

/// The built-in function that `op` calls; none if it is no direct call, or if the module has the callee's body.
std::optional<OpenClName> calledBuiltIn(OpRef op, const Symbols& symbols);

/// What the types of the IR leave out of a mangled name.
struct OpenClTypes {
  /// Bit `i` is set if parameter `i` is, or points to, signed integers.
  unsigned signedParameters = 0;
  /// What the pointers point to.
  Type pointee = {};
};

std::string mangleOpenCl(std::string_view name, ArrayRef<Type> parameters, OpenClTypes types = {});

/// What the optimiser may assume of a function that is only declared.
enum class CallEffects : uint8_t { None, Convergent, Any };

void declareEffects(OpRef function, CallEffects effects);

/// Calls functions that the module does not define, and declares each when it is first called.
class ExternalCalls {
public:
  explicit ExternalCalls(OpRef module) : symbols(module), module(module) {}

  /// `result` is null, and so is the value given, for a function without one.
  Value call(Builder& builder, std::string_view symbol, Type result, ArrayRef<Value> arguments, CallEffects effects);
  /// The same by a built-in's plain name, from which its effects follow.
  Value callOpenCl(Builder& builder, std::string_view name, Type result, ArrayRef<Value> arguments,
                   OpenClTypes types = {});

  Symbols symbols;

private:
  OpRef module;
};

} // namespace skerry::ll
