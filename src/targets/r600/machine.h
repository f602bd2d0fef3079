// The back end's own form of a function: scalar instructions on variables, in blocks that nest as ifs and loops do.
#pragma once

#include "ir/location.h"
#include "support/id.h"
#include "targets/r600/isa/opcodes.h"

namespace skerry::r600::codegen {

/// One channel of one register. Selection defines each once, but for those that stand for block arguments.
using Variable = Id<struct VariableTag>;
/// Variables that share a register.
using Group = Id<struct GroupTag>;

inline constexpr unsigned channelCount = 4;
inline constexpr uint8_t anyChannel = 0xFF, noRegister = 0xFF;
inline constexpr unsigned usableRegisters = firstClauseTemporary;

/// A kernel's constant buffer 0 starts with three words of each of these, and then has its arguments.
inline constexpr unsigned groupCountWord = 0, globalSizeWord = 3, groupSizeWord = 6, firstArgumentByte = 36;
/// What code may assume of a launch. The driver allows less of both.
inline constexpr unsigned largestGroup = 1024, mostGroups = 1U << 24;

struct Operand {
  enum class Kind : uint8_t {
    /// A source whose value does not matter, or a result that is not wanted.
    None,
    Variable,
    Literal,
    /// The address of the byte that is `value` bytes into the constant tables.
    Table,
    /// A word of a constant buffer.
    Uniform,
    /// `value` is a source select.
    Special,
    /// A word of a private array; with the address register added, if it is indexed.
    Element,
    IndexedElement,
    /// What slot `value` of the bundle before computed.
    Forwarded,
  };
  static constexpr unsigned bufferWords = 1U << 14, arrayWords = 1U << 8;

  static Operand of(Variable variable) { return {variable.index, Kind::Variable}; }
  static Operand literal(uint32_t bits) { return {bits, Kind::Literal}; }
  static Operand real(float number) { return literal(std::bit_cast<uint32_t>(number)); }
  static Operand uniform(unsigned buffer, unsigned word) { return {buffer * bufferWords + word, Kind::Uniform}; }
  static Operand special(unsigned select) { return {select, Kind::Special}; }
  static Operand element(unsigned array, unsigned word, bool isIndexed) {
    return {array * arrayWords + word, isIndexed ? Kind::IndexedElement : Kind::Element};
  }

  bool operator==(const Operand&) const = default;
  explicit operator bool() const { return kind != Kind::None; }
  bool isVariable() const { return kind == Kind::Variable; }
  bool isLiteral() const { return kind == Kind::Literal; }
  bool isUniform() const { return kind == Kind::Uniform; }
  bool isElement() const { return kind == Kind::Element || kind == Kind::IndexedElement; }
  bool is(uint32_t bits) const { return *this == literal(bits); }
  bool isModified() const { return isNegated || isAbsolute; }
  Operand unmodified() const { return {value, kind}; }
  Variable variable() const { return Variable(value); }
  unsigned array() const { return value / arrayWords; }
  /// The select of a literal that needs no slot.
  std::optional<unsigned> inlineSelect() const;
  bool needsLiteralSlot() const { return kind == Kind::Table || (isLiteral() && !inlineSelect()); }

  uint32_t value = 0;
  Kind kind = Kind::None;
  bool isNegated = false, isAbsolute = false;
};

/// What an instruction outside the ALU says beside its operands.
struct Transfer {
  FetchOp fetch = FetchOp::VFETCH;
  RatOp write = RatOp::NOP;
  /// The buffer or texture that is fetched from, the RAT that is written, or the type of an export.
  uint8_t resource = 0;
  /// Of each word that a vertex fetch gives.
  uint8_t bytes = 4;
  /// Added to a vertex fetch's address; or the base of an export.
  uint16_t offset = 0;
  /// An atomic that gives the old value.
  bool returns = false;
  /// A write to the stream buffer `resource`, rather than to a RAT.
  bool isStream = false;
  uint8_t sampler = 0;
  /// A bit for each coordinate of a texture fetch.
  uint8_t normalized = 0;
  std::array<int8_t, 3> texelOffsets = {};
};

struct Instruction {
  enum class Kind : uint8_t {
    /// DOT4 and CUBE have the two sources of each slot in turn, and CUBE has four results.
    Alu,
    /// A vertex fetch has an address and a result for each word. A texture fetch has four sources and four results.
    Fetch,
    /// To a RAT: four sources of data, and then the coordinates.
    Write,
    /// Four sources.
    Export,
    /// Gives its result any value, and is no code.
    Undefine,
    /// Keeps all accesses on their side of it, and is no code.
    Fence,
  };
  /// What the last source is for, if it is no operand of the ALU.
  enum class Selector : uint8_t { None, Index, IfTrue, IfFalse };
  /// Of global memory, or of local memory for an instruction that reaches that.
  enum class Effect : uint8_t { None, Reads, Writes };

  static Instruction alu(AluOp op, Operand result, ArrayRef<Operand> sources);

  bool isAlu(AluOp which) const { return kind == Kind::Alu && op == which; }
  bool has(AluInfo::Trait trait) const { return kind == Kind::Alu && info(op).has(trait); }
  bool leavesRegisters() const { return kind == Kind::Write || kind == Kind::Export; }
  /// Whether it does nothing but give its variables values.
  bool isRemovable() const { return effect != Effect::Writes && !results.empty() && !results[0].isElement(); }
  /// Whether it gives one variable the very value of another.
  bool isCopy() const {
    return isAlu(AluOp::MOV) && results[0].isVariable() && sources[0].isVariable() && !sources[0].isModified();
  }
  ArrayRef<Operand> aluSources() const { return ArrayRef(sources).drop_back(selector == Selector::None ? 0 : 1); }

  Kind kind = Kind::Alu;
  AluOp op = AluOp::NOP;
  Selector selector = Selector::None;
  Effect effect = Effect::None;
  Transfer transfer = {};
  SmallVector<Operand, 1> results = {};
  SmallVector<Operand, 3> sources = {};
};

template <class Visit>
void forEachVariable(ArrayRef<Operand> operands, Visit&& visit) {
  for (const Operand operand : operands)
    if (operand.isVariable()) visit(operand.variable());
}

/// What one slot of a bundle does.
struct Operation {
  /// The bits of PRED_SEL.
  enum class Guard : uint8_t { None = 0, IfFalse = 2, IfTrue = 3 };

  ArrayRef<Operand> usedSources() const { return {sources.data(), info(op).sources}; }

  AluOp op = AluOp::NOP;
  Operand result = {};
  std::array<Operand, 3> sources = {};
  uint8_t channel = anyChannel;
  uint8_t bankSwizzle = 0;
  Guard guard = Guard::None;
  bool setsExecuteMask = false, isTrans = false, endsBundle = false;
};

/// The two lines of a constant buffer that a clause locks together, numbered across all the buffers.
using Window = uint16_t;
inline constexpr unsigned windowWords = 2 * kcacheLineConstants * channelCount, clauseWindows = 2;

struct Clause {
  enum class Kind : uint8_t { Alu, Fetch, Write };

  Kind kind = Kind::Alu;
  std::vector<Operation> operations = {};
  SmallVector<Window, clauseWindows> windows = {};
  /// Those of a Fetch clause, or the one that leaves the registers.
  SmallVector<Instruction, 0> instructions = {};
  /// Of an ALU clause, literals included.
  unsigned slots = 0;
};

struct MachineBlock {
  enum class End : uint8_t {
    /// Its last instruction is the PRED_SET that picks the threads for the next block.
    If,
    Else,
    EndIf,
    /// Leaves the innermost loop, and ends an If that has no Else.
    Break,
    /// The next block is the loop's header.
    Loop,
    EndLoop,
    Return,
  };

  End end = End::Return;
  std::vector<Instruction> instructions = {};
  /// These take the place of the instructions when the block is scheduled.
  std::vector<Clause> clauses = {};
  /// Set by `analyzeLiveness`. An If's first is for the threads that it picks.
  SmallVector<uint32_t, 2> successors = {};
  /// The same, in ascending order.
  SmallVector<Variable, 0> liveIn = {};
};

struct ControlInstruction {
  CfOp op = CfOp::NOP;
  uint8_t pops = 0;
  /// The number of the instruction that it may go to.
  uint32_t target = 0;
  const Clause* clause = nullptr;
};

enum class Stage : uint8_t { Kernel, Vertex, Geometry, Pixel };

struct MachineFunction {
  struct VariableFacts {
    Group group = {};
    uint8_t channel = anyChannel;
    uint8_t reg = noRegister;
  };
  /// One channel of consecutive registers.
  struct Array {
    uint8_t channel, first, length;
  };

  Variable addVariable(VariableFacts facts) {
    variables.push_back(facts);
    return Variable(variables.size() - 1);
  }
  /// The groups below `inputRegisters` are those registers.
  Group addGroup() { return Group(inputRegisters + groupCount++); }
  VariableFacts& operator[](Variable variable) { return variables[variable.index]; }
  const VariableFacts& operator[](Variable variable) const { return variables[variable.index]; }
  /// Of a variable or an element.
  uint8_t channelOf(Operand operand) const {
    return operand.isElement() ? arrays[operand.array()].channel : variables[operand.value].channel;
  }
  unsigned registerOf(Operand operand) const {
    return operand.isElement() ? arrays[operand.array()].first + operand.value % Operand::arrayWords
                               : variables[operand.value].reg;
  }

  const Chip& chip;
  std::string_view name;
  Location location;
  Stage stage = Stage::Kernel;
  /// In the order of the text, which is also one in which a variable is defined before it is read.
  std::vector<MachineBlock> blocks = {};
  std::vector<VariableFacts> variables = {};
  SmallVector<Array, 2> arrays = {};
  /// The hardware fills so many before the program starts.
  unsigned inputRegisters = 0;
  unsigned groupCount = 0;
  unsigned localBytes = 0;

  // What the last passes find.
  unsigned registerCount = 0, stackEntries = 0;
  std::vector<ControlInstruction> control = {};
};

/// An ALU op that gives all ones or zero.
struct Comparison {
  AluOp mask, predicate;
  /// The mask of the opposite; NOP if a NaN leaves none.
  AluOp opposite;
  bool oppositeSwaps;
};
/// By its `mask` or its `predicate`; null for any other op.
const Comparison* comparisonOf(AluOp op);

/// Of the function as far as it has got, for --print-after.
std::string toText(const MachineFunction& function);

} // namespace skerry::r600::codegen
