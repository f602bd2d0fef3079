// Instruction selection: one sweep from a legal kernel of the llvm dialect to a spirv.func.
#pragma once

#include "dialects/llvm/enums.ops.h"
#include "dialects/llvm/opencl.h"
#include "passes/structurize.h"
#include "targets/spirv/output.h"

namespace skerry::spirv {

/// The instruction that is OpenCL's function `name` on floats of that type, with the precision that it promises.
std::optional<Opcode> mathInstruction(std::string_view name, Type type, Api api);
/// Whether the op calls OpenCL's to_global, to_local or to_private.
bool isSpaceTest(OpRef op);
/// SPIR-V's type for one of OpenCL's images or samplers; null for any other.
Type handleType(Context& context, Type type);
/// The error for an op that has come this far and has no instruction, which is most often a call.
[[noreturn]] void refuseOp(OpRef op, const Symbols& symbols, Api api);

class Selector {
public:
  Selector(Output& output, FunctionState& kernel);

  /// Adds the kernel to the output. On Vulkan, `statements` are its structure.
  void run(const KernelInterface& interface, const Sequence& statements);

private:
  // select.cpp
  /// What stands for a value of the kernel. On OpenCL, a pointer may have any pointee, and a narrower storage class.
  Value operator[](Value source) { return values[source] ? values[source] : values[source] = materialize(source); }
  Value operand(OpRef op, unsigned index) { return (*this)[op.operand(index)]; }
  /// The same, of just the type that stands for its own.
  Value exactly(Value source);
  Type typeFor(Type type) { return output.typeFor(type, builder.location); }
  Type typeOf(Value made) const { return builder.body.type(made); }
  Value constant(Type type, Attr value);
  Value integer(Type type, int64_t number) { return constant(type, integerAttr(context, type, number)); }
  Value materialize(Value source);
  Value addressOf(OpRef variable);
  Value emit(Opcode opcode, Type type, ArrayRef<Value> operands) { return builder.emit(opcode, type, operands); }
  /// With the op's own operands and result type.
  Value emitLike(OpRef op, Opcode opcode);
  Value extract(Value composite, ArrayRef<uint32_t> indices);
  Value select(OpRef op);
  Value selectMove(OpRef op);
  Value selectBitcast(Value value, Type to);
  void selectOps(Block block);
  Attr addParameters(SmallVectorImpl<Type>& types);

  // select_arithmetic.cpp
  Value extendInPlace(Value value, unsigned width, bool isSigned);
  Value isOdd(Value value);
  Value resize(Value source, Type to, bool isSigned);
  Value selectInteger(OpRef op);
  Value selectBitCount(OpRef op);
  Value selectComparison(OpRef op);
  Value selectFloatComparison(OpRef op);
  Value selectFloat(OpRef op);
  Value keepSpecialFloats(Value result);

  // select_memory.cpp
  Value pointerTo(Value pointer, Type pointee);
  Value inStorage(Value pointer, StorageClass storage);
  Value addressFor(OpRef access);
  Value selectSlot(OpRef op);
  Value selectPointer(OpRef op);
  Value selectPlainAccess(OpRef op, Value address);
  Value selectAtomic(OpRef op, Value address);
  Value selectAccess(OpRef op);
  Scope scopeOf(OpRef op) const;
  uint64_t semanticsOf(ll::AtomicOrdering ordering, bool hasShared = true, bool hasGlobal = true) const;
  void selectFence(OpRef op);

  // select_builtins.cpp
  Value selectCall(OpRef op);
  Value readBuiltIn(BuiltIn which, Type type);
  Value idOnAxis(BuiltIn which, unsigned axis);
  Value localIdAlongSubgroups(unsigned axis);
  Value threadIdOnAxis(BuiltIn which, unsigned axis);
  Value selectId(OpRef op, llvm::StringRef name);
  void selectBarrier(OpRef op, Scope scope);
  Value selectGroupOp(OpRef op, ll::OpenClName called, Scope scope);
  Value selectScan(OpRef op, ll::OpenClName called, Scope scope);
  Value selectPrintf(OpRef op);

  // select_images.cpp. These give no value for a call that is not as OpenCL C declares it.
  Value selectSampler(OpRef op);
  Value selectImageRead(OpRef op, ImageType image);
  Value selectImageQuery(OpRef op, ImageType image, llvm::StringRef name);
  Value selectImageCall(OpRef op, llvm::StringRef name);

  // select_branches.cpp
  struct Exit;
  class Exports;
  Block addBlockFor(Block source, Region region);
  SmallVector<Value, 4> passed(OpRef branch, const Successor& edge);
  void branch(Block target, ArrayRef<Value> arguments);
  void selectUnstructured();
  void selectStructured(const Sequence& statements);
  void selectSequence(const Sequence& statements, const Exports& exports, const Exit& end, const Exit& loopExit);
  void selectConstruct(const Statement& statement, Block after, ArrayRef<Value> initial, const Exports& exports,
                       const Exit& loopExit);

  Output& output;
  Context& context;
  const Options& options;
  FunctionState& kernel;
  Body& body;
  const KernelInterface* interface = nullptr;
  OpState function;
  RegionRef region;
  Builder builder;
  /// These go to the function's start: the constants and addresses that serve everywhere, and before them the
  /// variables.
  Builder prologue;
  Block slots;
  IdMap<Value, Value> values;
  DenseMap<std::pair<Type, Attr>, Value> constants;
  SmallVector<OpRef, 8> usedVariables;
  OpAttrs noContraction;
  /// Whether the kernel has anything by which its threads could order their accesses.
  bool synchronizes = false;
  /// SPIR-V has none, so nothing may then make poison: no long shift, and no stray pointer that is said to be in
  /// bounds.
  bool hasFreeze = false;
  bool hasSubgroupCalls = false;
};

} // namespace skerry::spirv
