#include "passes/optimize/cost.h"

#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/intrinsics.ops.h"

namespace skerry {

unsigned runningCost(OpRef op) {
  constexpr unsigned sequence = 10;
  switch (op.opcode()) {
  case ll::Bitcast:
  case ll::Trunc:
  case ll::Freeze:
  case ll::FNeg:
  case ll::IntrFabs:
  case ll::PtrToInt:
  case ll::IntToPtr:
  case ll::ExtractValue:
  case ll::InsertValue:
  case ll::Br:
  case ll::IntrLifetimeStart:
  case ll::IntrLifetimeEnd:
  case ll::IntrDbgValue:
  case ll::IntrDbgDeclare: return 0;
  case ll::Gep: return static_cast<unsigned>(op.operands().size() - 1);
  case ll::UDiv:
  case ll::SDiv:
  case ll::URem:
  case ll::SRem:
  case ll::FDiv:
  case ll::FRem:
  case ll::IntrSqrt:
  case ll::Call: return sequence;
  default: return op.has(ConstantLike) ? 0 : op.has(Elementwise) ? laneCount(op.resultType()) : 1;
  }
}

unsigned codeSize(OpRef op) {
  constexpr unsigned division = 4;
  switch (op.opcode()) {
  case ll::Br:
  case ll::FNeg:
  case ll::IntrFabs:
  case ll::IntrSqrt: return 1;
  case ll::Add:
  case ll::Mul:
  case ll::And:
  case ll::Or:
  case ll::Xor: return op.resultType() == types::i64 ? 2 : runningCost(op);
  case ll::UDiv:
  case ll::SDiv:
  case ll::URem:
  case ll::SRem:
  case ll::FDiv:
  case ll::FRem: return division;
  case ll::Call: return static_cast<unsigned>(op.operands().size()) + 1;
  case ll::Gep: {
    Body& body = op.body();
    // A loop's step of a pointer takes the place of other arithmetic, and merges with the next step.
    if (body.isArgument(op.operand(0)) && body.blockOf(op.operand(0)) != body.owner().region().entry()) return 0;
    const auto isNarrow = [&](Value index) { return body.type(index) == types::i32; };
    return runningCost(op) + static_cast<unsigned>(llvm::count_if(op.operands(), isNarrow));
  }
  default: return runningCost(op);
  }
}

} // namespace skerry
