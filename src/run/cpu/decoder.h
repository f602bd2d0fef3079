// Turns IR into a Program. function_decoder.cpp handles control flow and constants, and each
// decode_*.cpp handles a family of ops with the means that are declared here.
#pragma once

#include "dialects/llvm/arithmetic.h"
#include "dialects/llvm/data_layout.h"
#include "ir/symbol_table.h"
#include "run/cpu/memory.h"

namespace skerry::cpu {

using Regs = ArrayRef<Reg>;

/// Marks the outputs' bits that the inputs' undefined bits reach. `function` is the instruction's own.
void spreadUndefined(Warp& warp, const Instruction& instruction, function_ref<Word(Word, Word, Word)> function = {});

/// Makes instructions for one function of a module after another.
class Decoder {
public:
  Decoder(Device& device, OpRef module);
  /// Decodes the kernel and all that it can reach, and lays out the variables that those use.
  const Function& decodeKernel(OpRef kernel);

  Device& device;
  Program& program;
  const ll::DataLayout layout;
  Symbols symbols;

  // Types and values.
  ArrayRef<Piece> piecesOf(Type type);
  /// The bits of a scalar, or of a vector's lane.
  unsigned laneBits(Type type) const { return static_cast<unsigned>(layout.bits(scalarType(type))); }
  Space spaceOf(Type pointer) const;
  Regs in(Value value) const { return registers[value]; }
  /// The one register of an operand that is a scalar.
  Reg in(OpRef op, size_t operand) const { return in(op.operand(operand)).front(); }
  /// Makes registers for the value.
  Regs out(Value value, Type type);
  /// Those of all the op's results.
  Regs out(OpRef op);
  void define(Value value, Regs regs) { registers[value] = keep(regs); }
  Reg temporary();
  Reg constant(Word bits);
  Reg poison(unsigned width);
  /// The address of a function or variable, in its own address space.
  Word addressOf(OpRef symbol);

  /// Copies into storage that lives as long as the program, for closures.
  template <class T>
  ArrayRef<T> keep(ArrayRef<T> items) {
    return items.copy(program.arena);
  }

  /// An instruction that calls `run(warp, instruction)`.
  template <class Run>
  Instruction& step(Regs outputs, Regs inputs, Run run) {
    const auto handler = [](Warp& warp, const Instruction& self) { closureOf<Run>(self)(warp, self); };
    return add(handler, store(run), outputs, inputs);
  }

  /// `output = function(a, b, c)` in each lane, for up to three inputs. It must be harmless for any bits at all.
  template <class Compute>
  Reg lanewise(Regs inputs, unsigned width, Spread spread, Compute function, std::optional<Reg> output = {}) {
    const Reg padded[] = {inputs[0], inputs.size() > 1 ? inputs[1] : inputs[0], inputs.back()};
    const auto* closure = static_cast<const void*>(store(function));
    Instruction& added = add(runLanewise<Compute>, closure, output ? *output : temporary(), padded);
    added.width = static_cast<uint8_t>(width);
    added.spread = spread;
    return added.output();
  }

  /// The same for rare ops, with any number of inputs and outputs: `function(const Word* in, Word* out)`.
  template <class Compute>
  void compute(Regs outputs, Regs inputs, unsigned width, Compute function) {
    step(outputs, inputs, [function](Warp& warp, const Instruction& self) {
      computeEachLane(warp, self, function);
    }).width = static_cast<uint8_t>(width);
  }

  /// A value that depends only on where the thread is: `function(warp, lane)`.
  template <class Compute>
  void perThread(Reg output, Compute function) {
    step(output, {}, [function](Warp& warp, const Instruction& self) {
      const Register result = warp[self.output()];
      for (const unsigned lane : Lanes(warp.active)) result.bits()[lane] = function(warp, lane);
      result.tainted() &= ~warp.active;
    });
  }

  /// The lanes wait for each other, and then `complete(exchange)` runs once; see Collective.
  template <class Complete>
  void collective(Regs outputs, Regs inputs, Collective kind, Complete complete) {
    struct Closure : Collective {
      Complete work;
    };
    kind.complete = [](Exchange& exchange, const Collective& self) {
      return static_cast<const Closure&>(self).work(exchange);
    };
    const Collective* closure = store(Closure{kind, complete});
    add([](Warp& warp, const Instruction& self) { warp.arrive(self); }, closure, outputs, inputs);
  }

  /// Runs the instructions that `body` adds only in the lanes for which `condition` is set. They must not branch or
  /// wait.
  void guarded(Reg condition, function_ref<void()> body);

  /// The index in `Program::sites` of the op being decoded.
  uint32_t site() const { return static_cast<uint32_t>(program.sites.size() - 1); }
  [[noreturn]] void refuse(std::string_view what) const;

  // Building blocks, from decode_arithmetic.cpp.
  /// One lane of an op of the llvm dialect.
  void apply(Regs outputs, const ll::ScalarOp& op, Regs operands);
  /// The same for an op without flags, on scalars of that type.
  Reg apply(Opcode opcode, Type type, Regs operands, Type resultType = {}, uint32_t detail = 0);
  Reg select(Reg condition, Reg ifTrue, Reg ifFalse);
  void move(Reg to, Reg from);
  /// The same bits, in registers of other widths; the first is the lowest.
  SmallVector<Reg> repack(Regs regs, ArrayRef<Piece> from, ArrayRef<Piece> to);

  // From decode_memory.cpp.
  void load(Regs outputs, ArrayRef<Piece> pieces, Reg address, Access access);
  void storeTo(Reg address, Regs values, ArrayRef<Piece> pieces, Access access);
  /// What an atomic stores, if anything, given the old value and its one or two operands.
  using Update = std::optional<Word> (*)(const ll::ScalarOp&, Word, Word, Word);
  /// Output 0 gets the old value, and output 1 whether there was a store; either may be missing.
  void atomic(Regs outputs, Reg address, Regs operands, Access access, Update update, ll::ScalarOp arithmetic = {});
  /// The `update` and `arithmetic` of an llvm.atomicrmw on that type.
  static std::pair<Update, ll::ScalarOp> atomicUpdate(ll::AtomicBinOp operation, Type type, unsigned width);
  /// Keeps the warps of a tile program in step, so that all have read an element before one overwrites it.
  void afterGlobalLoad();
  void fence();
  void barrier(bool sameInstruction);

private:
  friend class FunctionDecoder;

  template <class Closure>
  static const Closure& closureOf(const Instruction& instruction) {
    return *static_cast<const Closure*>(instruction.closure);
  }
  template <class Closure>
  const Closure* store(const Closure& closure) {
    static_assert(std::is_trivially_destructible_v<Closure>);
    return std::construct_at(program.arena.Allocate<Closure>(), closure);
  }
  template <class Compute>
  static void runLanewise(Warp& warp, const Instruction& self);
  static void computeEachLane(Warp& warp, const Instruction& self, function_ref<void(const Word*, Word*)> function);
  Instruction& add(void (*run)(Warp&, const Instruction&), const void* closure, Regs outputs, Regs inputs);
  void collectPieces(Type type, uint64_t offset, SmallVectorImpl<Piece>& pieces) const;
  static std::optional<Word> exchange(const ll::ScalarOp&, Word, Word replacement, Word);
  Reg makeConstant(Cell cell);
  Function& functionFor(OpRef definition);
  Word layOutVariable(OpRef variable);
  void initialiseVariable(OpRef variable);

  SymbolTables symbolTables;
  Function* current = nullptr;
  IdMap<Value, Regs> registers;
  DenseMap<Type, ArrayRef<Piece>> knownPieces;
  std::map<Word, Reg> constants;
  DenseMap<Op, Word> addresses;
  /// In the order of `Program::functions`.
  std::vector<OpRef> definitions;
  std::vector<OpRef> uninitialisedVariables;
  Word dynamicShared = 0;
};

template <class Compute>
void Decoder::runLanewise(Warp& warp, const Instruction& self) {
  const Compute function = closureOf<Compute>(self);
  const Register output = warp[self.regs[0]], a = warp[self.regs[1]], b = warp[self.regs[2]], c = warp[self.regs[3]];
  Word* __restrict result = output.bits();
  if (warp.active == warp.live)
    for (size_t lane = 0, count = warp.laneCount; lane < count; ++lane)
      result[lane] = function(a.bits()[lane], b.bits()[lane], c.bits()[lane]);
  else
    for (const unsigned lane : Lanes(warp.active))
      result[lane] = function(a.bits()[lane], b.bits()[lane], c.bits()[lane]);
  if (((output.tainted() | a.tainted() | b.tainted() | c.tainted()) & warp.active) != 0)
    spreadUndefined(warp, self, function);
}

/// The ScalarOp of an op without flags. A pointer must be given as an integer.
ll::ScalarOp scalarOp(Opcode opcode, Type type, Type resultType = {}, uint32_t detail = 0);
/// The same on integers of that width.
ll::ScalarOp scalarOp(Opcode opcode, unsigned width);

/// One step of a reduction.
Cell combine(const ll::ScalarOp& step, Cell a, Cell b);
/// Combines `cellOf(lane)` over the lanes, the lowest first.
Cell reduceLanes(const ll::ScalarOp& step, LaneMask lanes, function_ref<Cell(unsigned)> cellOf);

std::optional<Word> compareAndSwap(const ll::ScalarOp&, Word old, Word expected, Word replacement);

/// Puts a variadic call's arguments from `first` on onto the stack, and returns their generic address.
Reg storeExtraArguments(Decoder& decoder, OpRef call, size_t first);
void startVariadicList(Decoder& decoder, OpRef op, Reg extraArguments);
/// Frees all from that address on.
void popStackTo(Decoder& decoder, Reg address);

// Each decodes the op if it is of its family, and returns whether it was.
bool decodeArithmetic(Decoder& decoder, OpRef op);
bool decodeVector(Decoder& decoder, OpRef op);
bool decodeMemory(Decoder& decoder, OpRef op);
/// A call of the function `name`, which has no body, or an op or intrinsic of that name.
bool decodeMathCall(Decoder& decoder, OpRef op, std::string_view name);
bool decodeSystemCall(Decoder& decoder, OpRef op, std::string_view name);
bool isSystemCall(std::string_view name);
bool decodeOpenClCall(Decoder& decoder, OpRef op, std::string_view name);
bool decodeAmd(Decoder& decoder, OpRef op, std::string_view name);
void decodePtxInstruction(Decoder& decoder, OpRef op);

} // namespace skerry::cpu
