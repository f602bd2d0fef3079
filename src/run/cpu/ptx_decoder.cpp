#include "run/cpu/ptx_decoder.h"

#include "dialects/llvm/build.h"
#include "dialects/ptx/ops.ops.h"

namespace skerry::cpu {

PtxInstruction::PtxInstruction(Decoder& decoder, OpRef op)
    : decoder(decoder), op(op), name(ptx::InstructionOp(op).mnemonic().bytes()), outputs(decoder.out(op)),
      resultWidth(op.resultCount() == 0 ? 0 : bitWidth(op.resultType())) {
  SmallVector<Reg> all;
  for (const Value operand : op.operands()) llvm::append_range(all, decoder.in(operand));
  if (all.size() != op.operands().size() || outputs.size() != op.resultCount()) refuse();
  inputs = decoder.keep<Reg>(all);
  for (Regs rest = inputs; const int32_t size : ptx::InstructionOp(op).sizes().bytesAs<int32_t>()) {
    operands.push_back(rest.take_front(size));
    rest = rest.drop_front(size);
  }
}

void PtxInstruction::expect(size_t leastSources, size_t mostSources, size_t results) const {
  if (operands.size() < leastSources || inputs.size() > mostSources || outputs.size() < results ||
      inputs.size() != operands.size())
    fail(op.location(), "'{}' has the wrong number of operands", name.text);
}

void PtxInstruction::refuse() const { decoder.refuse(format("'{}'", name.text)); }

Space PtxInstruction::space() const { return decoder.spaceOf(ll::pointerType(op.context(), name.space())); }

int64_t PtxInstruction::literal(size_t operand) const {
  if (operand >= operands.size()) fail(op.location(), "'{}' has too few operands", name.text);
  const std::optional<int64_t> value =
      ll::constantInteger(op.body(), op.operand(operands[operand].data() - inputs.data()));
  if (!value) fail(op.location(), "'{}' needs a literal as source operand {}", name.text, operand + 1);
  return *value;
}

void decodePtxInstruction(Decoder& decoder, OpRef op) {
  const PtxInstruction instruction(decoder, op);
  decoder.program.sites.back().name = instruction.name.text;
  if (!decodePtxThreads(instruction) && !decodePtxMatrix(instruction) && !decodePtxAsync(instruction) &&
      !decodePtxFloat(instruction) && !decodePtxInteger(instruction))
    instruction.refuse();
}

} // namespace skerry::cpu
