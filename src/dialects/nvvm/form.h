// Expands the `ptx`, `call` and `chips` columns of an nvvm op's row (docs/op-tables.md) for one op.
#pragma once

#include "dialects/nvvm/chips.h"

namespace skerry::nvvm {

/// How an instruction takes a value.
enum class Use : uint8_t {
  Free,       ///< In a register; an integer may also be a literal.
  InRegister, //
  Address,    ///< Alone between brackets.
  Tied,       ///< In the registers of the result, which the instruction updates. It is not in the text.
};

/// Receives the parts of a form in order. An intrinsic's name is text, and each of its arguments a value or a constant.
class FormSink {
public:
  static constexpr int whole = -1;

  virtual void text(std::string_view text) = 0;
  /// An operand or a result of the op, or one member of it. Only PTX has members.
  virtual void value(Value value, int member, Use use) = 0;
  virtual void constant(int64_t number) = 0;

protected:
  ~FormSink() = default;
};

/// Gives nothing for an op without that column.
void expandPtx(OpRef op, FormSink& sink);
void expandCall(OpRef op, FormSink& sink);
Availability availability(OpRef op);
/// The operand that decides whether the op does anything; none if it has no such operand.
Value predicateOf(OpRef op);
/// Whether the verifier holds the op against the chips that its gpu.module names, as MLIR does for only some.
bool isCheckedAgainstTarget(Opcode opcode);

/// How many PTX registers a struct or a vector of wide lanes takes; 0 for a type that is one register as a whole.
unsigned splitCount(Type type);
size_t registerCount(Body& body, ArrayRef<Value> values);
/// Gives the sink each register of the values, with `separator` between them.
void expandRegisters(Body& body, ArrayRef<Value> values, Use use, FormSink& sink, std::string_view separator = ", ");

} // namespace skerry::nvvm
