// How a kernel gets its arguments.
#include "dialects/llvm/kernels.h"
#include "dialects/llvm/symbols.h"
#include "ir/replace_ops.h"
#include "ir/walk.h"
#include "passes/common/edit.h"
#include "passes/opencl/primitives.h"
#include "targets/spirv/select.h"
#include "targets/spirv/steps.h"
#include "targets/spirv/variables.h"

#include <llvm/Support/JSON.h>

namespace skerry::spirv {
namespace {

using legal::Term;
using Passing = KernelParameter::Kind;

constexpr uint64_t mostArgumentBytes = 1 << 20;

Type copiedType(OpRef kernel, unsigned index) { return ll::argumentAttr(kernel, index, "llvm.byval").asType(); }

Passing passingOf(Type type) {
  if (ll::isPointer(type)) return ll::addressSpace(type) == SharedSpace ? Passing::Local : Passing::Buffer;
  return isInteger(type) || isFloat(type) ? Passing::Scalar : Passing::Bytes;
}

uint64_t alignmentOfCopy(FunctionState& kernel, unsigned index) {
  const Attr stated = ll::argumentAttr(kernel.op, index, "llvm.align");
  return std::max(stated ? std::min<uint64_t>(stated.value(), 256) : 1,
                  kernel.layout.alignment(copiedType(kernel.op, index)));
}

/// Gives the kernel new parameters. `build` replaces each of the old ones that is not among them.
void changeParameters(FunctionState& kernel, ArrayRef<Attr> attrs,
                      function_ref<void(Builder&, ArrayRef<Value> old)> build) {
  Body& body = kernel.body;
  const Block entry = kernel.region.entry();
  const SmallVector<Value, 8> old = std::exchange(body.data(entry).arguments, {});
  buildAtStart(body, entry, kernel.op.location(), [&](Builder& builder) { build(builder, old); });
  body.settle();
  SmallVector<Type, 8> types;
  for (const Value parameter : body.arguments(entry)) types.push_back(body.type(parameter));
  ll::FuncOp(kernel.op).setFunctionType(ll::functionType(kernel.context(), ll::voidType(kernel.context()), types));
  kernel.op.setAttr(Common::ArgAttrs, attrs.empty() ? Attr() : arrayAttr(kernel.context(), attrs));
}

/// On Vulkan, the static bytes are those of the pools, which come later.
void describeSharedMemory(FunctionState& kernel, KernelInterface& interface, Api api) {
  DenseSet<Attr> seen;
  forEachOp(kernel.region, [&](OpRef op) {
    if (!op.is(ll::AddressOf) || ll::addressSpace(op.resultType()) != SharedSpace) return;
    const auto variable = addressedSymbol(op, kernel.module.symbols).as<ll::GlobalOp>();
    if (!variable || !seen.insert(variable.symName()).second) return;
    interface.hasDynamicShared |= ll::isDynamicShared(variable);
    if (api == Api::OpenCl) interface.staticSharedBytes += kernel.layout.size(variable.globalType().asType());
  });
}

Term addParameter(Builder& builder, Type type) {
  return {builder, builder.body.addArgument(builder.block, type, builder.location)};
}

} // namespace

KernelInterface describeKernel(FunctionState& kernel, const Options& options) {
  const ll::FuncOp function(kernel.op);
  if (!ll::isVoid(ll::returnType(function.functionType())) || ll::isVariadic(function.functionType()))
    fail(function, "is a kernel, so it can neither return a value nor be variadic");
  KernelInterface interface;
  interface.name = function.symName().bytes();
  if (!llvm::json::isUTF8(interface.name)) fail(function, "has a name that is not UTF-8, as SPIR-V's must be");
  uint64_t end = 0;
  for (const auto [i, given] : llvm::enumerate(ll::parameterTypes(function.functionType()))) {
    const Type copied = copiedType(function, i), type = copied ? copied : given;
    if (const Type handle = options.isVulkan() ? Type() : handleType(kernel.context(), given)) {
      interface.parameters.push_back({handle.is(TypeImage) ? Passing::Image : Passing::Sampler, toString(handle), 0,
                                      kernel.layout.pointerBits(GlobalSpace) / 8});
      continue;
    }
    if (type.is(ll::TargetExtension) || isScalable(type))
      fail(function, "has a parameter of type {}, which is not supported for {}", type, options.api);
    const Passing passing = copied ? Passing::Bytes : passingOf(type);
    const bool isOffset = passing == Passing::Local && options.isVulkan();
    const uint64_t size = isOffset ? 4 : kernel.layout.size(type);
    const uint64_t offset = llvm::alignTo(end, isOffset ? 4
                                               : copied ? alignmentOfCopy(kernel, i)
                                                        : kernel.layout.alignment(type));
    end = offset + size;
    if (end > mostArgumentBytes) fail(function, "has more than {} bytes of parameters", mostArgumentBytes);
    interface.parameters.push_back({passing, ll::isPointer(type) ? "ptr" : toString(type),
                                    static_cast<uint32_t>(offset), static_cast<uint32_t>(size)});
  }
  interface.argumentBytes = llvm::alignTo(end, 4);
  if (const Attr sizes = function.reqdWorkGroupSize()) {
    interface.blockSize = {1, 1, 1};
    llvm::copy(sizes.bytesAs<uint32_t>().take_front(3), interface.blockSize.begin());
    if (llvm::is_contained(interface.blockSize, 0)) fail(function, "requires a work-group without threads");
  }
  if (function.hasIntelReqdSubGroupSize()) interface.subgroupSize = function.intelReqdSubGroupSize();
  describeSharedMemory(kernel, interface, options.api);
  return interface;
}

void adaptParameters(FunctionState& kernel, KernelInterface& interface) {
  Context& context = kernel.context();
  const auto needsCopy = [](Type type) {
    return !ll::isPointer(type) && !isPlainType(type) && !type.is(ll::TargetExtension);
  };
  const ArrayRef<Type> types = ll::parameterTypes(ll::FuncOp(kernel.op).functionType());
  if (!interface.hasDynamicShared && llvm::none_of(types, needsCopy)) return;
  SmallVector<Attr, 8> attrs(types.size() + interface.hasDynamicShared, dictionaryAttr(context, {}));
  if (const Attr stated = kernel.op.attr(Common::ArgAttrs)) llvm::copy(stated.children(), attrs.begin());
  for (const auto [own, type] : llvm::zip(attrs, types))
    if (needsCopy(type)) own = withEntry(context, {}, "llvm.byval", type);

  Value shared;
  changeParameters(kernel, attrs, [&](Builder& builder, ArrayRef<Value> old) {
    for (const auto [parameter, type] : llvm::zip(old, types)) {
      const Term passed = addParameter(builder, needsCopy(type) ? ll::pointerType(context) : type);
      builder.body.replace(parameter, needsCopy(type) ? opencl::load(type, passed).value : passed.value);
    }
    if (interface.hasDynamicShared) shared = addParameter(builder, ll::pointerType(context, SharedSpace)).value;
  });
  const auto isShared = [&](OpRef op) {
    return op.is(ll::AddressOf) && ll::isDynamicShared(addressedSymbol(op, kernel.module.symbols));
  };
  replaceOps(kernel.region, isShared, [&](Builder& builder, OpRef op) {
    builder.body.replace(op.result(), shared);
    return true;
  });
}

void gatherParameters(FunctionState& kernel, KernelInterface& interface) {
  Context& context = kernel.context();
  const auto localMemory = [&](Term place) {
    const OpRef shared = addVariable(kernel.module.op, kernel.module.symbols, "local",
                                     ll::arrayType(context, 0, types::i8), SharedSpace);
    // An index, and not bytes, shows that the offset is aligned.
    const Type element = ll::arrayType(context, localAlignment, types::i8);
    const Value base = ll::addressOf(place.builder(), shared);
    const Term index = opencl::load(types::i32, place) >> std::countr_zero(localAlignment);
    return ll::elementAddress(place.builder(), element, {base, index.value}, {ll::dynamicIndex});
  };
  changeParameters(kernel, {}, [&](Builder& builder, ArrayRef<Value> old) {
    const Term arguments = addParameter(builder, ll::pointerType(context, ConstantSpace));
    for (const auto [i, parameter, described] : llvm::enumerate(old, interface.parameters)) {
      const Type type = builder.body.type(parameter);
      Term value = arguments.offset(described.offset);
      if (described.kind == Passing::Local)
        value.value = localMemory(value);
      else if (!copiedType(kernel.op, i))
        value = opencl::load(described.kind == Passing::Buffer ? ll::pointerType(context, GlobalSpace) : type, value);
      builder.body.replace(parameter, value.cast(ll::AddrSpaceCast, type).value);
    }
  });
}

} // namespace skerry::spirv
