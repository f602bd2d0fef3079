// Writes the instructions of one function.
//
// Ops are visited last to first, so an op whose registers no instruction has read is left out, and with it whatever a
// later instruction has absorbed. Each op's own text is written forwards.
#pragma once

#include "dialects/nvvm/plain_intrinsics.h"
#include "targets/ptx/nvvm_form.h"
#include "targets/ptx/values.h"
#include "text/text_buffer.h"

namespace skerry::ptx {

/// The parts of an instruction's name, such as {"add", ".rn", ".f32"}.
using Mnemonic = std::initializer_list<std::string_view>;

/// What the functions of a module share.
struct ModuleState {
  ModuleState(OpRef module, const Options& options, const ll::DataLayout& layout)
      : target(options, layout), symbols(module) {}

  Target target;
  SymbolNames symbols;
  /// The inline assembly whose needs are known.
  DenseSet<Attr> scannedAssembly;
  DenseMap<Attr, nvvm::PlainIntrinsic> intrinsics;
  /// The source files that `.loc` names, and their numbers, from 1.
  SmallVector<Attr, 4> files;
  DenseMap<Attr, unsigned> fileNumbers;
  /// Storage that is reused.
  TextBuffer instructions;
  nvvm::PtxForm form;
};

class Emitter {
public:
  Emitter(ModuleState& module, OpRef function, ArrayRef<Block> blocks);

  void write(Mnemonic mnemonic, std::initializer_list<Operand> operands = {});
  /// `write`, with a new register as the first operand.
  Operand compute(Bank bank, Mnemonic mnemonic, std::initializer_list<Operand> sources);
  /// For irregular instructions: `start`, then `<<`, then `finish`. Several operands are written in braces.
  Emitter& start(Mnemonic mnemonic);
  /// Adds to the name that `start` has just written.
  Emitter& resume(Mnemonic rest);
  Emitter& operator<<(std::string_view piece) {
    text.append(piece);
    return *this;
  }
  Emitter& operator<<(const Operand& operand);
  Emitter& operator<<(ArrayRef<Operand> operands);
  void finish() { text.append(";\n"); }

  void move(Operand to, Operand from);
  /// The operand itself if it is a register, or else a new one that holds it.
  Operand inRegister(Operand operand);
  Operand inRegister(Value value) { return inRegister(values[value]); }
  /// Extends or truncates the low `width` bits of `from` to fill `to`.
  void convert(Operand to, Operand from, unsigned width, bool isSigned = false);
  /// The same, into a new register if that takes an instruction.
  Operand converted(Bank bank, Operand from, unsigned width, bool isSigned = false);
  Operand converted(Bank bank, Value integer, bool isSigned = false);
  /// The best address for a load or store through the pointer.
  Operand address(Value pointer);

  Operand newLabel() { return Operand::named(Operand::Form::Label, nextLabel++); }
  static Operand labelOf(Block block) { return Operand::named(Operand::Form::Label, block.index); }
  void placeLabel(Operand label) { *this << label << ":\n"; }
  void require(OpRef op, Availability needs) { target.require(op, needs); }

  ModuleState& module;
  Target& target;
  const OpRef function;
  Body& body;
  Values values;
  /// ".ftz" if the function lets f32 denormals be flushed, and else empty.
  std::string_view flushToZero;

private:
  TextBuffer& text;
  std::string_view functionName;
  uint32_t nextLabel;
};

/// Appends the definition of a function that has been legalised.
void writeFunction(ModuleState& module, OpRef function, TextBuffer& out);

TextBuffer& operator<<(TextBuffer& out, std::string_view piece);
TextBuffer& operator<<(TextBuffer& out, uint64_t number);

} // namespace skerry::ptx
