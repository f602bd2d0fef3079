// Appends instructions to a machine function. Within a block, it computes nothing twice, and combines an ALU op with
// those that gave its operands wherever one instruction does both.
#pragma once

#include "targets/r600/machine.h"

namespace skerry::r600::codegen {

class MachineBuilder {
public:
  explicit MachineBuilder(MachineFunction& function) : function(function) { function.blocks.emplace_back(); }

  bool has(AluOp op) const { return info(op).slots(function.chip.generation) != Slots::None; }
  /// All but its lowest `activeBits` will be zero.
  Operand newVariable(unsigned activeBits = 32, MachineFunction::VariableFacts facts = {});

  /// The value of an ALU op that has no effect.
  Operand alu(AluOp op, Operand a, Operand b = {}, Operand c = {});
  /// The value without negation or absolute value, which only some instructions apply.
  Operand plain(Operand operand);
  Operand inVariable(Operand operand);
  /// An ALU instruction's sources are first put in a form that it can read.
  void append(Instruction instruction);
  void assign(Operand variable, Operand value);

  /// Ends the block with an If for the threads whose `mask` is all ones, or else for the others.
  void branchOn(Operand mask, bool wantsOnes);
  void endBlock(MachineBlock::End end);

  struct Definition {
    AluOp op = AluOp::NOP;
    Operand a = {}, b = {}, c = {};
  };
  /// What `alu` computed the operand with, if that was in this block; otherwise a NOP.
  Definition definitionOf(Operand operand) const;
  unsigned activeBits(Operand operand) const;

  MachineFunction& function;

private:
  // These are in combine.cpp, and give no operand if they have nothing better.
  Operand combine(Definition wanted);
  Operand combineSum(Operand a, Operand b);
  Operand combineProduct(Operand a, Operand b);
  Operand combineAnd(Operand a, Operand b);
  Operand combineOr(Operand a, Operand b);
  Operand combineXor(Operand a, Operand b);
  Operand combineNot(Operand a);
  Operand combineShift(Definition shift);
  Operand combineFunnel(Definition funnel);
  Operand combineSelect(Definition select);
  Operand combineFloatSum(Operand a, Operand b);
  unsigned activeBitsOf(Definition definition) const;

  void fitSources(Instruction& instruction);

  struct Facts {
    uint32_t block = ~0U, position = 0;
    uint8_t activeBits = 32;
  };
  IdMap<Variable, Facts> facts;
  DenseMap<std::pair<uint64_t, uint64_t>, Operand> computed;
};

Operand negated(Operand operand);
Operand absolute(Operand operand);

} // namespace skerry::r600::codegen
