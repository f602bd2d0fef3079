#include "llvm_bridge/machine/cpus.h"

#include "dialects/vcix/ops.ops.h"
#include "ir/walk.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>

namespace skerry {
namespace {

/// The opcode has two bits, or one beside a float register, and the immediate five.
void checkEncoding(OpRef op) {
  const Attr opcode = op.attr("opcode");
  if (typeOf(opcode) != types::i64) fail(op, "has an {} opcode, which is RV32's; riscv64 needs i64", typeOf(opcode));
  const uint64_t highest = op.is(vcix::Binary) && isFloat(op.operandType(1)) ? 1 : 3;
  if (opcode.value() > highest) fail(op, "needs an opcode from 0 to {}, not {}", highest, signedValue(opcode));
  if (const auto immediate = op.as<vcix::BinaryImmediateOp>();
      immediate && !llvm::isInt<5>(signedValue(immediate.imm())))
    fail(op, "needs an immediate from -16 to 15, not {}", signedValue(immediate.imm()));
}

} // namespace

Machine hostMachine() {
  Machine machine{llvm::sys::getProcessTriple(), llvm::sys::getHostCPUName().str()};
  for (const auto& feature : llvm::sys::getHostCPUFeatures())
    machine.features.push_back((feature.second ? "+" : "-") + feature.first().str());
  // Turning a feature off also turns off those that imply it, so the minuses go first.
  llvm::sort(machine.features, std::greater());
  return machine;
}

Machine riscvMachine(OpRef module) {
  Machine machine{"riscv64-unknown-linux-gnu", "generic-rv64", {"+m", "+a", "+f", "+d", "+c", "+v"}, "lp64d"};
  bool usesVcix = false, usesHalves = false;
  walk(module, [&](OpRef op) {
    usesVcix |= intrinsicNameOf(op).starts_with("llvm.riscv.sf.vc.");
    if (dialectOf(op.opcode()) != Dialect::vcix) return;
    checkEncoding(op);
    usesVcix = true;
    usesHalves |= scalarType(op.resultType()) == types::f16 || llvm::any_of(op.operands(), [&](Value value) {
                    return scalarType(op.body().type(value)) == types::f16;
                  });
  });
  if (usesVcix) machine.addFeatures("+xsfvcp");
  if (usesHalves) machine.addFeatures("+zfh,+zvfh");
  return machine;
}

} // namespace skerry
