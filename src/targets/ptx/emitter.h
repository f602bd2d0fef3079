// Writes the instructions of one function.
//
// Ops are visited last to first, so an op whose registers no instruction has read is left out, and with it whatever a
// later instruction has absorbed. Each op's own text is written forwards.
#pragma once

#include "dialects/llvm/inline_asm.h"
#include "dialects/nvvm/plain_intrinsics.h"
#include "targets/ptx/nvvm_form.h"
#include "targets/ptx/values.h"

namespace skerry::ptx {

/// The parts of an instruction's name, such as {"add", ".rn", ".f32"}.
using Mnemonic = std::initializer_list<std::string_view>;

/// Text with operands in it, taken apart once for all the ops that have it.
struct Template {
  /// Some text and then an operand; the last has none.
  struct Piece {
    std::string_view text;
    size_t operand;
  };
  static constexpr size_t none = ll::uniqueNumberOperand - 1;

  SmallVector<Piece, 16> pieces;
  /// For inline assembly.
  ll::AsmConstraints constraints;
  /// For an intrinsic.
  nvvm::PlainIntrinsic intrinsic;
};

/// What the functions of a module share.
struct ModuleState {
  ModuleState(OpRef module, const Options& options, const ll::DataLayout& layout)
      : target(options, layout), symbols(module) {}

  Target target;
  SymbolNames symbols;
  /// By the attributes of an llvm.inline_asm, and by the name of an intrinsic.
  DenseMap<Attr, std::unique_ptr<Template>> templates;
  SourceFiles files;
  /// Storage that is reused.
  Listing listing;
  nvvm::PtxForm form;
};

class Emitter {
public:
  Emitter(ModuleState& module, OpRef function, const Cfg& cfg);

  void write(Mnemonic mnemonic, ArrayRef<Operand> operands = {});
  /// `write`, with a new register as the first operand.
  Operand compute(Bank bank, Mnemonic mnemonic, std::initializer_list<Operand> sources);
  /// For irregular instructions: `start`, then `<<`, then `finish`. Several operands are written in braces.
  Emitter& start(Mnemonic mnemonic);
  /// Adds to the name that `start` has just written.
  Emitter& resume(Mnemonic rest);
  Emitter& operator<<(std::string_view piece) {
    text.commit(copyShort(text.reserve(piece.size() + 1), piece));
    return *this;
  }
  Emitter& operator<<(const Operand& operand);
  Emitter& operator<<(ArrayRef<Operand> operands);
  void finish() {
    text.append(";\n");
    listing.endInstruction();
  }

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
  const Cfg& cfg;
  Body& body;
  Listing& listing;
  Values values;
  /// How many loads and stores so far reach local memory through a pointer that edges pass along.
  unsigned walkingLocalAccesses = 0;
  /// For a load, the llvm.sext or llvm.zext that has left it to set its result.
  DenseMap<Value, OpRef> extensionsOfLoads;
  /// The values whose bits some op may see, and not only their number. Worked out when it is first needed.
  std::optional<IdMap<Value, bool>> seenAsBits;
  /// ".ftz" if the function lets f32 denormals be flushed, and else empty.
  std::string_view flushToZero;

private:
  char* put(char* at, const Operand& operand, size_t room);
  void putName(const Operand& operand);

  TextBuffer& text;
  std::string_view functionName;
  uint32_t nextLabel;
};

/// Appends the definition of a function that has been legalised.
void writeFunction(ModuleState& module, OpRef function, TextBuffer& out);

} // namespace skerry::ptx
