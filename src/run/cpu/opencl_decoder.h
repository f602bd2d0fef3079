// Decodes OpenCL C's built-in functions, by their mangled names, as section 6.15 of its specification defines them.
#pragma once

#include "dialects/llvm/opencl.h"
#include "run/cpu/math_library.h"

namespace skerry::cpu {

struct OpenClCall : ll::OpenClName {
  Regs argument(size_t i) const {
    if (i >= op.operands().size() || decoder.in(op.operand(i)).empty()) fail(op, "has too few operands");
    return decoder.in(op.operand(i));
  }
  Type operandType() const { return scalarType(op.operandType(0)); }
  void defineLanes(function_ref<Reg(unsigned)> make) const {
    SmallVector<Reg> results;
    for (unsigned lane = 0; lane < lanes; ++lane) results.push_back(make(lane));
    decoder.define(op.result(), results);
  }

  /// Converts the lanes of operand 0 to that scalar type, with the rounding and saturation that the name gives.
  void convert(Regs outputs, Type to) const;

  Decoder& decoder;
  OpRef op;
  /// Of the result; 0 if it has none.
  unsigned lanes;
};

/// Atomics, vector accesses, and the math functions that write through a pointer.
bool decodeOpenClMemory(const OpenClCall& call);
/// The functions that a whole work-group calls together.
bool decodeOpenClGroup(const OpenClCall& call);

} // namespace skerry::cpu
