#include "run/launch.h"

#include "analysis/functions.h"
#include "dialects/llvm/data_layout.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/kernels.h"
#include "dialects/llvm/symbols.h"
#include "dialects/llvm/types.h"
#include "dialects/nvvm/launch_bounds.h"
#include "dialects/ptx/mnemonic.h"
#include "ir/parse_scalar.h"
#include "ir/symbol_table.h"
#include "ir/walk.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry {
namespace {

ll::FuncOp chooseKernel(OpRef module, std::string_view name) {
  SmallVector<std::string_view> kernels;
  OpRef chosen;
  forEachOp(module.region(), [&](OpRef op) {
    const auto function = op.as<ll::FuncOp>();
    if (!function || function.region().empty()) return;
    if (isKernel(function)) kernels.push_back(function.symName().bytes());
    if (name.empty() ? isKernel(function) : function.symName().bytes() == name) chosen = op;
  });
  checkKernelChoice(name, bool(chosen), kernels, module.location());
  return ll::FuncOp(chosen);
}

bool suits(const KernelArgument& argument, Type type, bool isUntyped) {
  const unsigned space = ll::isPointer(type) ? ll::addressSpace(type) : 0;
  const bool takesAddress = ll::isPointer(type) || (isUntyped && type == types::i64);
  if (type.is(ll::TargetExtension)) return argument.role != KernelArgument::Role::Plain;
  if (argument.role == KernelArgument::Role::Sampler) return ll::isPointer(type) || type == types::i32;
  switch (argument.form) {
  case KernelArgument::Form::Null: return takesAddress;
  case KernelArgument::Form::Buffer: return (takesAddress && space != 3) || ll::isAggregate(type) || isVector(type);
  case KernelArgument::Form::LocalMemory:
    return (takesAddress && (space == 3 || space == 0)) || (isUntyped && type == types::i32);
  case KernelArgument::Form::Scalar: break;
  }
  const Type given = typeOf(argument.scalar);
  return given == type || (isUntyped && isInteger(type) && bitWidth(type) == llvm::alignTo(bitWidth(given), 8));
}

/// PTX's parameters are only so many bits, so there a real number takes the float type of that size.
void giveTypes(MutableArrayRef<KernelArgument> arguments, ll::FuncOp kernel) {
  for (auto [argument, type] : llvm::zip(arguments, ll::parameterTypes(kernel.functionType()))) {
    const bool isOfBits = kernel.attr(ptx::untypedParameters) && argument.untyped.is(kind::Float);
    const Type wanted = !isOfBits ? type : type == types::i64 ? types::f64 : type == types::i32 ? types::f32 : type;
    if (argument.untyped)
      if (const Attr converted = convertScalar(kernel.context(), argument.untyped, wanted)) argument.scalar = converted;
  }
}

void checkArguments(ll::FuncOp kernel, const Launch& launch) {
  const ArrayRef<Type> parameters = ll::parameterTypes(kernel.functionType());
  const auto refuse = [&](const std::string& why) {
    const auto names = llvm::map_range(parameters, [](Type type) { return toString(type); });
    fail(kernel.location(), "{}; the kernel is {}({})", why, kernel.symName().bytes(), llvm::join(names, ", "));
  };
  if (parameters.size() != launch.arguments.size())
    refuse(format("there are {} arguments for {} parameters", launch.arguments.size(), parameters.size()));
  const bool isUntyped = bool(kernel.attr(ptx::untypedParameters));
  for (const auto [i, argument, type] : llvm::enumerate(launch.arguments, parameters)) {
    if (!suits(argument, type, isUntyped))
      refuse(format("argument {}, {}, does not suit a parameter of type {}", i + 1, argument.name, type));
    const Type copied = copiedType(kernel, static_cast<unsigned>(i));
    if (const uint64_t size = copied ? ll::DataLayout::of(kernel).size(copied) : 0; argument.data.size() < size)
      refuse(format("argument {}, {}, must hold the {} bytes that are passed by value", i + 1, argument.name, size));
  }
}

Dimensions dimensionsIn(Attr sizes) {
  Dimensions result = {1, 1, 1};
  if (sizes.is(kind::DenseArray) && sizes.child(0) == types::i32)
    llvm::copy(sizes.bytesAs<uint32_t>().take_front(3), result.begin());
  return result;
}

void checkBlock(ll::FuncOp kernel, Dimensions block, bool hasClusters) {
  // Triton leaves NVIDIA's attribute on its AMD kernels, where it counts 32 threads for each wave.
  for (const char* name : {isForAmd(kernel) ? "rocdl.reqd_work_group_size" : "nvvm.reqntid", "reqd_work_group_size"})
    if (const Attr required = kernel.attr(name); required && dimensionsIn(required) != block)
      fail(
          kernel.location(), "the kernel requires --block {}",
          llvm::join(llvm::map_range(dimensionsIn(required), [](uint32_t size) { return std::to_string(size); }), ","));
  if (const Attr cluster = kernel.attr("nvvm.cluster_dim");
      cluster && volume(dimensionsIn(cluster)) > 1 && !hasClusters)
    fail(kernel.location(), "the CPU executor does not support clusters of work-groups");
  if (const Attr most = kernel.attr("nvvm.maxntid"); most && volume(dimensionsIn(most)) < volume(block))
    fail(kernel.location(), "the kernel allows at most {} threads in a work-group", volume(dimensionsIn(most)));
}

} // namespace

void checkKernelChoice(std::string_view name, bool isFound, ArrayRef<std::string_view> kernels, Location module) {
  const std::string known = kernels.empty() ? "it has no kernels" : "its kernels are " + llvm::join(kernels, ", ");
  if (name.empty() && kernels.size() != 1) fail(module, "say which kernel to run with --kernel; {}", known);
  if (!isFound) fail(module, "the module defines no kernel '{}'; {}", name, known);
}

std::string bytesOf(const KernelArgument& argument, size_t size) {
  std::string bytes(asBytes<char>(argument.data.take_front(size)));
  if (argument.scalar) {
    const APInt bits = bitsOf(argument.scalar);
    bytes = asBytes(ArrayRef(bits.getRawData(), bits.getNumWords()));
  }
  bytes.resize(size);
  return bytes;
}

size_t Launch::firstWithSameData(size_t index) const {
  const char* data = arguments[index].data.data();
  return !data ? index : llvm::find_if(arguments, [&](const KernelArgument& other) {
                           return other.data.data() == data;
                         }) - arguments.begin();
}

std::string Deadline::reasonToStop() const {
  if (rule.interrupt && *rule.interrupt) return "the run was interrupted here";
  if (rule.seconds <= 0 || std::chrono::steady_clock::now() - start < std::chrono::duration<double>(rule.seconds))
    return {};
  return format("the kernel was still running here at the timeout of {} s", rule.seconds);
}

bool isForAmd(OpRef kernel) {
  const Attr triple = kernel.parent().attr("llvm.target_triple");
  bool isAmd =
      ll::kernelPlatformOf(kernel) == ll::KernelPlatform::Amd || (triple && triple.bytes().starts_with("amdgcn"));
  walk(kernel.parent(), [&](OpRef op) { isAmd |= dialectOf(op.opcode()) == Dialect::rocdl; });
  return isAmd;
}

Type copiedType(OpRef function, unsigned index) {
  const Attr own = ll::argumentAttrs(function, index);
  const Attr byValue = lookup(own, "llvm.byval");
  return (byValue ? byValue : isKernel(function) ? lookup(own, "llvm.byref") : Attr()).asType();
}

OpRef findKernel(OpRef module, Launch& launch, bool hasClusters) {
  const ll::FuncOp kernel = chooseKernel(module, launch.kernel);
  nvvm::adoptLaunchBounds(kernel);
  giveTypes(launch.arguments, kernel);
  checkArguments(kernel, launch);
  checkBlock(kernel, launch.block, hasClusters);
  return kernel;
}

} // namespace skerry
