// The spirv.module that is being made: its types, variables, specialisation constants and entry points.
#pragma once

#include "dialects/llvm/constant_image.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/spirv/structure.ops.h"
#include "ir/builder.h"
#include "passes/common/state.h"
#include "targets/spirv/target.h"

#include <bitset>

namespace skerry::spirv {

/// Whether SPIR-V has the scalar or vector type as it is.
bool isPlainType(Type type);

class Output {
public:
  /// The spirv.module goes to the end of `source`, whose kernels have been optimised.
  Output(ModuleState& source, const Options& options);

  /// Integers are widened to a power of two, and may hold anything above their own bits.
  Type typeFor(Type type, Location user);
  /// OpenCL: all pointers point to bytes, until they are used.
  StorageClass storageFor(unsigned space, Location user) const;
  /// OpenCL: an array of the widest integers that suit.
  Type typeForBytes(uint64_t size, uint64_t alignment) const;
  Type sizeType() const { return integerType(context, layout.pointerBits(GlobalSpace)); }
  /// The attribute of a spirv.Constant of `typeFor(type)`, from the image's bits at `offset`.
  Attr valueFor(Type type, const ll::ConstantImage& image, uint64_t offset, Location user);

  // These give a spirv.GlobalVariable, which is made once.
  OpRef variableFor(OpRef variable);
  OpRef builtInVariable(BuiltIn which, Type type);
  OpRef stringVariable(std::string_view text);
  /// Vulkan: the specialisation constant for one axis.
  OpRef blockSize(unsigned axis);

  /// `function` is a spirv.func, less its name. `variables` are those that it uses.
  void addKernel(OpRef kernel, OpState& function, const KernelInterface& interface, ArrayRef<OpRef> variables,
                 bool usesSubgroups);
  /// Declares what the module needs, or fails at an op that needs more than the options allow.
  OpRef finish(const Interface& interface);

  Context& context;
  ModuleState& source;
  const ll::DataLayout& layout;
  const Options& options;

private:
  Type convert(Type type, Location user);
  Type arrayFor(Type element, uint64_t length, Location user);
  OpRef addSymbol(OpState& state, std::string_view stem);
  OpRef addVariable(std::string_view stem, Type pointee, StorageClass storage, Attr value = {});
  OpRef addSpecConstant(std::string_view name, SpecId id, uint32_t initial);
  Attr addInstruction(std::string_view stem, Opcode opcode, Type type, ArrayRef<Attr> arguments);
  Attr dynamicLength(uint64_t staticLength, uint64_t elementBytes);
  OpRef vulkanVariable(ll::GlobalOp variable);
  OpRef openClVariable(ll::GlobalOp variable);
  Attr wordsWithAddresses(OpRef holder, const ll::ConstantImage& image, uint64_t count);
  void addMode(Attr function, ExecutionMode mode, ArrayRef<uint32_t> values = {});
  void addFloatModes(Attr function);

  OpRef module;
  Builder builder;
  Symbols symbols;
  DenseMap<Type, Type> types;
  /// By the source's name, the built-in's number, or the text.
  DenseMap<Attr, OpRef> variables;
  std::array<OpRef, 3> blockSizes;
  Attr dynamicBytes;
  /// Of 16, 32 and 64 bits, in the kernel at hand.
  std::bitset<3> usedFloats;
  /// OpenCL: whether a generic pointer may point to constants, which must then lie in global memory.
  bool hasGenericConstants = false;
  bool isPortable;
  unsigned variableDepth = 0;
};

/// An array attribute of i32.
Attr wordArray(Context& context, ArrayRef<uint32_t> words);

} // namespace skerry::spirv
