#include "passes/cost.h"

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

} // namespace skerry
