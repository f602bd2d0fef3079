// Turns PTX statements into ops of the llvm dialect, and into ptx.instruction where that has none. A register is an
// integer of its width; it lives in an alloca until `finish` makes SSA values of it.
#pragma once

#include "dialects/llvm/build.h"
#include "passes/common/state.h"
#include "ptx_reader/statement.h"

#include <llvm/ADT/StringMap.h>

#include <deque>

namespace skerry::ptx::reader {

/// What the functions of one module share.
struct ModuleScope {
  explicit ModuleScope(OpRef module) : module(module), state(module, target) {}

  /// Reads the initialiser, if there is one, and adds the variable under `symbol`.
  OpRef defineVariable(Lexer& lexer, Declaration declaration, Attr symbol, bool isExternal);
  /// The shared memory that NVIDIA's driver reserves for cooperative groups, as a variable.
  OpRef groupScratch(Location user);

  OpRef module;
  const TargetFacts target;
  ModuleState state;
  Symbols& symbols = state.symbols;
  /// By the numbers of `.file`.
  DenseMap<uint64_t, Attr> files;
};

/// An array is passed by its address, and anything else as an integer.
Type parameterType(Context& context, const Declaration& parameter);

/// For one function. Statements go to the builder's block, which changes at each label and branch.
class Lifter {
public:
  Lifter(ModuleScope& module, OpRef function, Block start);

  /// Reads a statement, a directive or a brace.
  void readNext(Lexer& lexer);
  size_t openScopes() const { return scopes.size(); }
  void declare(const Declaration& declaration);
  /// Gives a declared parameter its value, which is of `parameterType`.
  void bindParameter(const Declaration& parameter, Value value, bool copies);
  /// What `ret` returns.
  void setResult(const Declaration& declaration) { result = Operand{.name = declaration.name}; }
  void liftReturn();
  void finish();

  /// Makes a register of that name, in place of any earlier one.
  void makeRegister(std::string_view name, unsigned width);
  Value readRegister(std::string_view name);
  void writeRegister(std::string_view name, Value value, bool isSigned = false);
  Value resize(Value value, unsigned width, bool isSigned = false) {
    return ll::resize(builder, value, width, isSigned);
  }

  Builder builder;

private:
  struct Name {
    /// A register's alloca, or the address of a local variable or a parameter.
    Value pointer;
    /// A shared or global variable.
    OpRef symbol;
    /// What the register or the parameter holds; null for an array.
    Type type;
    bool isRegister = false;
  };
  struct Label {
    Block block;
    Location firstUse;
    bool isDefined = false;
    /// Of `.branchtargets`.
    SmallVector<Block, 0> targets;
  };
  struct Scope {
    llvm::StringMap<Name> names;
    llvm::StringMap<std::pair<uint64_t, unsigned>> ranges; ///< Their counts and widths.
    llvm::StringMap<Label> labels;
    /// The labels' names in order of first mention, which makes the blocks' order stable.
    SmallVector<std::string_view, 4> labelOrder;
  };

  // lifter.cpp
  void readDirective(Lexer& lexer);
  void defineLabel(std::string_view name, Lexer& lexer);
  Label& label(std::string_view name);
  void closeScope();
  Block newBlock();
  void continueIn(Block block);
  Value allocate(Type type, uint64_t alignment, unsigned space);
  const Name* find(std::string_view name);
  const Name& registerNamed(std::string_view name);
  void liftGuarded(const Statement& statement);
  bool liftControl(const Statement& statement, const Mnemonic& name);
  void liftCall(const Statement& statement);
  Value passed(const Operand& operand);

  // lift_operands.cpp
  Type integer(unsigned width) { return integerType(builder.context(), width); }
  Value constant(unsigned width, int64_t value) { return ll::integerConstant(builder, integer(width), value); }
  Value emit(Opcode opcode, ArrayRef<Value> operands) {
    return builder.emit(opcode, builder.body.type(operands.back()), operands);
  }
  Value cast(Value value, Type type);
  /// The address of a variable or a function; none if `name` is neither.
  Value pointerTo(std::string_view name);
  /// At its own width, or for a literal, as `type` has it.
  Value natural(const Operand& operand, DataType type);
  Value source(const Operand& operand, DataType type);
  Value address(const Operand& operand, unsigned space);
  Value pointer(const Operand& operand, unsigned space);
  void assign(const Operand& destination, Value value, bool isSigned = false);
  Value instruction(std::string_view mnemonic, Type result, ArrayRef<Value> operands);
  void liftOpaque(const Statement& statement, const Mnemonic& name);

  // lift_arithmetic.cpp
  bool liftArithmetic(ArrayRef<Operand> operands, const Mnemonic& name);
  Value integerResult(ArrayRef<Operand> sources, const Mnemonic& name);
  Value floatResult(ArrayRef<Operand> sources, const Mnemonic& name);
  Value product(ArrayRef<Operand> sources, const Mnemonic& name);
  Value addWithCarry(Value a, Value b, bool subtracts, const Mnemonic& name);
  Value floatSource(Value bits, DataType type, bool flushes);
  Value compare(Value a, Value b, DataType type, const Mnemonic& name);
  void liftComparison(ArrayRef<Operand> operands, const Mnemonic& name);

  // lift_memory.cpp
  bool liftMemory(ArrayRef<Operand> operands, const Mnemonic& name);
  void liftLoad(ArrayRef<Operand> operands, const Mnemonic& name);
  void liftStore(ArrayRef<Operand> operands, const Mnemonic& name);
  void liftAtomic(ArrayRef<Operand> operands, const Mnemonic& name);

  ModuleScope& module;
  OpRef function;
  std::deque<Scope> scopes;
  /// Holds the allocas until they move to the start of the function.
  Builder prologue;
  SmallVector<Value, 0> registers;
  std::optional<Operand> result;
  /// The place that the last `.loc` gave.
  Attr frontEndLocation;
};

} // namespace skerry::ptx::reader
