// What the parts of the conversion share: the state of a module and of a body, and the rule for each op.
#pragma once

#include "dialects/llvm/globals.ops.h"
#include "passes/opencl/primitives.h"
#include "passes/spirv_to_llvm/types.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace skerry::spirv::to_llvm {

using legal::Real;
using legal::Term;
using legal::Terms;

class Instruction;

struct Rule {
  Opcode opcode;
  /// Gives the result, if there is one.
  Term (*build)(const Instruction&);
  /// Of an OpenCL function, or part of it, for those builders that serve several.
  std::string_view name = {};
};

ArrayRef<Rule> arithmeticRules();
ArrayRef<Rule> compositeRules();
ArrayRef<Rule> cooperativeMatrixRules();
ArrayRef<Rule> libraryRules();
ArrayRef<Rule> memoryRules();
ArrayRef<Rule> groupRules();
ArrayRef<Rule> callRules();
/// For an op that has no rule: OpenCL.std, debug information, and what only a run time can do.
Term convertByEncoding(const Instruction& instruction);
/// The instruction of OpenCL.std that has this name.
Term callOpenClStd(const Instruction& instruction, llvm::StringRef name);

/// What a pointer points to, and what is known of it beyond its type.
struct Place {
  Term address;
  Stored stored;
  uint64_t alignment = 1;
  bool isVolatile = false;
  /// It is an array of buffers, and the address is that of their addresses.
  bool isTable = false;
  /// A boolean in a vector has no address of its own, so the rest describes the vector.
  Term lane = {};
};

struct AccessHints {
  bool isNontemporal = false;
  /// The alignment is written even if it is the type's own.
  bool statesAlignment = false;
};

/// A kernel keeps a word on its stack for the address of each resource and private variable, and passes the address
/// of those words to every function.
struct Slots {
  static constexpr int64_t bytes = 8;

  /// The first of each variable's. An array of buffers has one for each.
  llvm::MapVector<Op, unsigned> first;
  unsigned count = 0;
  /// The first so many are buffers. If `hasSizes`, as many again come after all the others, with their sizes.
  unsigned buffers = 0;
  bool hasSizes = false;
};

class ModuleConverter {
public:
  ModuleConverter(OpRef module, const LlvmOptions& options);
  void run();

  /// The spirv op that a symbol names.
  OpRef find(Attr symbol) const;
  /// The llvm.func or llvm.mlir.global that stands for a function or a variable.
  OpRef counterpart(OpRef source);
  const Rule* ruleFor(Opcode opcode) const { return rules.lookup(static_cast<unsigned>(opcode)); }

  // From constants.cpp.
  /// The type of what a symbol, or a number with its type, stands for.
  Type typeOfConstant(Attr value) const;
  /// The number or dense elements that a symbol stands for; null for any other value.
  Attr folded(OpRef constant) const { return foldedConstants.lookup(constant.id()); }
  /// Of an integer, or of that lane of a vector.
  uint64_t numberOf(Attr value, unsigned lane = 0);

  /// What the variable holds.
  Stored storedIn(OpRef variable) const;
  /// The number of buffers if it is an array of them, and otherwise none.
  std::optional<uint64_t> buffersIn(OpRef variable);
  Type pointerType(StorageClass storage) const { return ll::pointerType(context, types.spaceOf(storage)); }
  /// These append to the module, under a name that is free.
  ll::FuncOp addFunction(std::string_view name, Type signature, bool hasBody, Location location);
  ll::GlobalOp addGlobal(std::string_view name, Type type, ll::Linkage linkage, Location location);

  Context& context;
  const OpRef module;
  const LlvmOptions& options;
  const Symbols sources;
  Types types;
  /// All that the module held.
  const SmallVector<OpRef, 0> contents;
  ll::ExternalCalls calls;
  Slots slots;
  /// The symbols of the OpenCL functions that were called.
  llvm::SetVector<Attr> calledBuiltIns;

private:
  void foldConstants();
  Attr fold(Attr symbol, Type type);
  OpRef declareFunction(FuncOp source);
  OpRef declareVariable(GlobalVariableOp source);
  std::string nameOfVariable(GlobalVariableOp source) const;
  void initialise(GlobalVariableOp source, ll::GlobalOp global);
  void convertForeignFunction(OpRef source);
  void recordMode(OpRef mode);
  void expandBuiltIns();

  DenseMap<unsigned, const Rule*> rules;
  DenseMap<Op, OpRef> counterparts;
  DenseMap<Op, Attr> foldedConstants;
  /// Declared, with their bodies or initial values still to convert.
  SmallVector<OpRef> pending;
  /// The Workgroup variables that are blocks all lie at its start.
  OpRef sharedBlocks;
  unsigned foldingDepth = 0;
};

/// Gives the module's resources their slots, and adds a kernel for each compute entry point.
void addKernels(ModuleConverter& module);

/// Converts ops of one body, to wherever the builder is.
class BodyConverter : public opencl::Primitives {
public:
  BodyConverter(ModuleConverter& module, Body& source, Builder& builder)
      : Primitives(builder, module.calls, 64, 0), module(module), types(module.types), source(source) {}

  // From control_flow.cpp.
  void convertFunction(OpRef function);
  void convert(OpRef op);
  /// Throws for a pointer whose Place must not be lost.
  Term valueOf(Value value);
  void define(Value value, Term term);
  /// An llvm.alloca, in the entry block.
  Term allocate(Type type, uint64_t alignment = 0);

  // From constants.cpp.
  /// `value` is as in a spirv.Constant, or is a symbol.
  Term constant(Attr value, Type type);
  /// A composite whose members, or whose innermost ones, are all `value`.
  Term replicate(Attr value, Type type);

  // From memory.cpp.
  /// `type` is what an untyped pointer points to.
  Place placeOf(Value pointer, Type type = {});
  Term definePlace(Value pointer, const Place& place);
  Place placeOfVariable(GlobalVariableOp variable);
  Term load(const Place& place, AccessHints hints = {});
  void store(const Place& place, Term value, AccessHints hints = {});

  // From kernels.cpp.
  Term slot(unsigned index) const { return slots.offset(Slots::bytes * index); }
  /// In bytes, as an i64.
  Term sizeOfBuffer(Term address);
  /// The address of a variable that has the built-in's value.
  Term builtIn(GlobalVariableOp variable);

  ModuleConverter& module;
  Types& types;
  Body& source;
  /// The address of the first; see Slots.
  Term slots;

private:
  void convertRegion(RegionRef region);
  void convertConstruct(OpRef op);
  void branch(OpRef op, Opcode opcode);
  void copyForeign(OpRef op);
  Block blockFor(Block original);
  SmallVector<Value, 4> valuesOf(ArrayRef<Value> values);
  /// Runs `build` with the builder at the start of the function.
  Term atStart(function_ref<Term()> build);
  Term buildConstant(Attr value, Type type);
  Term constantOfSymbol(OpRef definition);
  Term compute(GlobalInstructionOp instruction);

  IdMap<Value, Value> values;
  IdMap<Block, Block> blocks;
  DenseMap<Value, Place> places;
  /// Where the code after the innermost selection or loop goes.
  Block afterConstruct;
  /// Holds what will go before all else in the entry block; none if the builder stays in that block.
  Block prologue;
  DenseMap<Op, Term> builtIns;
  /// The parts of the constant that is being built.
  DenseMap<std::pair<Attr, Attr>, Term> constantParts;
  unsigned constantDepth = 0;
};

/// An op, as its rule sees it.
class Instruction {
public:
  Instruction(BodyConverter& body, OpRef op, std::string_view name) : body(body), op(op), name(name) {}

  Term operator[](size_t operand) const;
  Real real(size_t operand) const { return (*this)[operand]; }
  /// From that one on.
  Terms operands(size_t first = 0) const;
  size_t operandCount() const { return op.operands().size(); }
  /// The converted type; null if it has no result.
  Type result() const { return body.types.convert(op.resultType()); }
  /// That of a result's lane.
  unsigned width() const { return bitWidth(scalarType(result())); }
  Builder& builder() const { return body.builder; }
  Context& context() const { return op.context(); }
  bool isInKernel() const { return body.module.options.asKernels; }
  /// An attribute of the row that is a number or an enum; none if it is absent.
  std::optional<uint64_t> number(std::string_view field) const;
  /// An OpenCL function.
  Term call(std::string_view function, Type result, ArrayRef<Term> arguments, ll::OpenClTypes types = {}) const;
  /// `__spirv_` and the instruction's name, as MLIR and Khronos's translator call what a run time must give.
  Term callRuntime(Type result, ArrayRef<Term> arguments, ll::OpenClTypes types = {}) const;

  BodyConverter& body;
  OpRef op;
  /// Its rule's.
  std::string_view name;
};

inline constexpr ll::OpenClTypes allSigned = {.signedParameters = ~0U};

/// The op that has the instruction's operands and result.
template <Opcode opcode>
Term same(const Instruction& i) {
  SmallVector<Value, 3> operands;
  for (const Term operand : i.operands()) operands.push_back(operand.value);
  return {i.builder(), i.builder().emit(opcode, i.result(), operands)};
}
inline Term firstOperand(const Instruction& i) { return i[0]; }
inline Term nothing(const Instruction&) { return {}; }

// From composites.cpp. A scalar counts as its own only lane.
/// Of a vector, an array or a struct.
Term member(Term composite, uint64_t index);
/// Throws if handling each member apart would take absurdly many ops.
void checkBuildable(const Builder& builder, Type type);
Term makeComposite(Builder& builder, Type type, function_ref<Term(unsigned)> makeMember);
/// `scalar` in each lane that `like` has.
Term splat(Term scalar, Type like);
Term shuffleLanes(Term first, Term second, ArrayRef<int32_t> mask);
Term combineLanes(Term value, Opcode combine);
Real dot(Term a, Term b);

/// The number or dense elements that `result` has, if its builder's block computes it from constants; or else null.
Attr foldBlock(Term result);
/// Whether those flags of MemoryAccess make it so.
bool isVolatileAccess(uint64_t flags);
/// How the name of an OpenCL function says an FPRoundingMode.
std::string_view roundingSuffix(uint64_t mode);
void addReturn(Builder& builder, Term value = {});

} // namespace skerry::spirv::to_llvm
