// Instruction selection: from a legal, structured llvm.func to a machine function.
//
// A value is one operand for each word. An i1 is all ones or zero; the bits above any other narrow value are arbitrary.
#pragma once

#include "dialects/llvm/build.h"
#include "passes/structurize.h"
#include "targets/r600/private_memory.h"
#include "targets/r600/tables.h"
#include "targets/r600/target.h"

#include <map>

namespace skerry::r600::codegen {

using Words = SmallVector<Operand, 4>;
/// The kind of an export, and its base.
using ExportTarget = std::pair<int, int>;

/// What the functions of a module have in common.
struct Shared {
  const Target& target;
  const Symbols& symbols;
  ConstantTables& tables;
};

class InstructionSelector {
public:
  /// `implicitArguments` is where a kernel's own arguments end.
  InstructionSelector(const Shared& module, OpRef function, MachineFunction& machine, uint32_t implicitArguments);
  void run(const Sequence& statements);

private:
  // select.cpp: values and control flow.

  unsigned wordCount(Type type, Location user) const;
  Words words(Value value) const;
  Operand word(Value value) const { return pool[ranges[value].first]; }
  Operand operand(OpRef op, unsigned index) const { return word(op.operand(index)); }
  void define(Value value, ArrayRef<Operand> words);
  Operand alu(AluOp op, Operand a, Operand b = {}, Operand c = {}) { return builder.alu(op, a, b, c); }
  Operand alu(AluOp op, Operand a, uint32_t b) { return builder.alu(op, a, Operand::literal(b)); }

  void defineInputs();
  void selectSequence(const Sequence& statements);
  void enterLoop(Block header);
  void selectIf(const Statement& statement);
  void selectBlock(Block block);
  void passArguments(OpRef branch);
  void selectOp(OpRef op);
  Words selectValue(OpRef op);
  Words selectConstant(OpRef op);
  Words selectMember(OpRef op);
  [[noreturn]] void rejectCall(OpRef call) const;

  // select_arithmetic.cpp. These give no operand for an op of another kind.

  Operand extend(Operand value, unsigned width, bool isSigned);
  Operand extended(Value value, bool isSigned);
  /// As an i1.
  Operand lowestBit(Operand value);
  Operand choose(Operand mask, Operand ifTrue, Operand ifFalse, bool areFloats);
  Operand selectInteger(OpRef op);
  Operand selectFunnelShift(OpRef op);
  Operand selectFloat(OpRef op);
  Operand selectTranscendental(OpRef op);
  Operand selectPeriodic(AluOp op, Operand radians);
  Operand selectConversion(OpRef op);
  Operand compareIntegers(ll::ICmpOp op);
  Operand compareFloats(ll::FCmpPredicate predicate, Operand a, Operand b);

  // select_memory.cpp

  Operand castSpace(Operand address, unsigned from, Type to);
  Operand addressOfGlobal(OpRef op);
  Operand sum(Place place) { return alu(AluOp::ADD_INT, place.base, place.offset); }
  Place split(Operand address) const;
  Place addIndices(Place start, OpRef gep, int64_t unit);
  Place bytePlace(Value pointer);
  Place wordPlace(Value pointer, Block user);
  Operand bitOffset(Value pointer) { return alu(AluOp::LSHL_INT, word(pointer), 3); }
  unsigned spaceOf(Value pointer, OpRef user) const;
  Words fetch(unsigned resource, Place place, unsigned bytes, Instruction::Effect effect);
  Words readConstantBuffer(OpRef load, unsigned buffer, unsigned bytes);

  Words readMemory(OpRef load, unsigned bytes);
  Words selectLoad(OpRef op);
  Operand accessLocal(AluOp op, Instruction::Effect effect, ArrayRef<Operand> sources);
  void writeGlobal(Transfer transfer, std::array<Operand, channelCount> data, Operand wordAddress);
  void storeGlobal(OpRef store, Words data, unsigned bytes);
  void storePrivate(OpRef store, Operand data, unsigned bytes);
  void selectStore(OpRef op);
  Operand returnSlot();
  Words selectAtomic(OpRef op);

  // select_intrinsics.cpp

  Words selectIntrinsic(ll::CallIntrinsicOp call);

  // select_graphics.cpp

  /// With 0 for those that are undefined.
  Words definedWords(Value value) const;
  Words appendWithResults(Instruction instruction, unsigned count);
  Words selectGraphics(ll::CallIntrinsicOp call);
  Words selectTextureFetch(OpRef call, FetchOp op);
  Words fetchConstants(OpRef load, unsigned buffer, unsigned bytes);
  void declareExports();
  void noteExport(OpRef call);
  void appendExports();

  struct Range {
    uint32_t first = 0, count = 0;
  };

  const Shared& module;
  const ll::DataLayout& layout;
  const Chip& chip;
  const OpRef function;
  Body& body;
  const Cfg cfg;
  const uint32_t implicitArguments;
  MachineBuilder builder;
  const IdMap<Value, uint32_t> useCounts;
  PrivateMemory privateMemory;

  IdMap<Value, Range> ranges;
  /// It starts with an undefined word.
  std::vector<Operand> pool = {Operand()};
  /// The variables that the edges into a block assign for each of its arguments.
  DenseMap<Value, Words> incoming;
  DenseMap<Op, uint32_t> localAddresses;
  /// A kernel's local id, and then its group's.
  SmallVector<Operand, 6> ids;
  std::map<ExportTarget, Words> exports;
};

// What the target asks, to know what is legal.

struct AtomicOps {
  ll::AtomicBinOp operation;
  RatOp global;
  AluOp local, localReturning;
};
const AtomicOps* findAtomic(ll::AtomicBinOp operation);
/// The instruction that is just this op on words.
std::optional<AluOp> integerOpFor(Opcode opcode);
bool isFloatArithmetic(Opcode opcode);
bool isChipIntrinsic(std::string_view name);
bool isGraphicsIntrinsic(std::string_view name);

} // namespace skerry::r600::codegen
