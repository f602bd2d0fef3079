// One call of a built-in function, and the families that expand it.
#pragma once

#include "passes/opencl/primitives.h"

namespace skerry::opencl {

struct Call : Primitives {
  Call(const Primitives& primitives, OpRef op, ll::OpenClName called);

  Term operator[](size_t i) const { return arguments[i]; }
  Real real(size_t i) const { return arguments[i]; }
  /// The operand's type with other lanes.
  Type withLanes(Type element) const { return withElementType(op.context(), arguments[0].type(), element); }

  /// Whether the arguments are as the letters say: `i` and `f` are integers and floats of one type; `n` is integers
  /// with as many lanes; `p` is a pointer, `w` one integer and `*` any scalar or vector. Those after a `?` may be
  /// missing. Where others are vectors, a scalar `i`, `f` or `n` is then made one.
  bool takes(std::string_view letters);
  /// Puts the value in the place of the result; throws if its type is another.
  void finish(Term value) const;

  OpRef op;
  ll::OpenClName called;
  /// What is left of it to look at.
  llvm::StringRef name;
  bool isSigned;
  /// Null if there is none.
  Type result;
  Terms arguments;
};

/// The value of an expansion; a term without a value if the function has no result. None if the family lacks the
/// function, and then nothing was built.
using Expanded = std::optional<Term>;

struct Formula {
  std::string_view name, parameters;
  Term (*build)(const Call&);
};
Expanded applyFormula(ArrayRef<Formula> formulas, Call& call);

Expanded expandInteger(Call& call);
Expanded expandMath(Call& call);
Expanded expandConversion(Call& call);
Expanded expandMemory(Call& call);
Expanded expandGroup(Call& call);

// Conversions, lane by lane, to the scalar type `to`.
Term floatToInteger(Real value, Type to, bool isSigned, llvm::RoundingMode rounding);
Term integerToFloat(Term value, bool isSigned, Type to, llvm::RoundingMode rounding);
Term floatToFloat(Real value, Type to, llvm::RoundingMode rounding);
Term saturateInteger(Term value, bool fromSigned, unsigned width, bool toSigned);
Real roundToIntegral(Real value, llvm::RoundingMode rounding);
/// By the `_rt` part of a function's name.
llvm::RoundingMode roundingIn(llvm::StringRef name, llvm::RoundingMode otherwise);

} // namespace skerry::opencl
