#include "analysis/symbol_graph.h"
#include "dialects/llvm/data_layout.h"
#include "dialects/llvm/named_intrinsics.h"
#include "dialects/llvm/symbols.h"
#include "dialects/ptx/ops.ops.h"
#include "dialects/rocdl/instruction.h"
#include "dialects/rocdl/memory.ops.h"
#include "ir/replace_ops.h"
#include "ir/walk.h"
#include "passes/common/renumber_spaces.h"
#include "passes/common/rewrite_types.h"
#include "portable/correspondences.h"
#include "portable/portable.h"
#include "portable/raising.h"
#include "portable/signatures.h"
#include "ptx_reader/inline_ptx.h"

namespace skerry::portable {
namespace {

using ll::KernelPlatform;

/// The pointer, if `address` is one that was made an integer and then moved by a constant.
std::optional<Term> recoverPointer(Term address, Type type) {
  Body& body = address.builder().body;
  int64_t offset = 0;
  for (Value value = address.value;;) {
    const OpRef op = body.definition(body.resolve(value));
    const std::optional<int64_t> step =
        op.is(ll::Add) ? ll::constantInteger(body, body.resolve(op.operand(1))) : std::nullopt;
    const bool keepsAddress =
        op.is(ll::ZExt) || (op.is(ll::Trunc) && ll::addressSpace(type) == sharedSpace && op.resultType() == types::i32);
    if (op.is(ll::PtrToInt) && op.operandType(0) == type) {
      const Term base(address.builder(), op.operand(0));
      return offset == 0 ? base : base.offset(offset);
    }
    if (step ? !llvm::isInt<32>(*step) : !keepsAddress) return std::nullopt;
    offset += step.value_or(0);
    value = op.operand(0);
  }
}

class ModuleRaiser {
public:
  ModuleRaiser(OpRef module, unsigned warpSize) : module(module), calls(module), warpSize(warpSize) {}

  void raiseBody(OpRef function) {
    const auto isCandidate = [](OpRef op) {
      return dialectOf(op.opcode()) != Dialect::llvm || op.is(ll::Call) || op.is(ll::CallIntrinsic) ||
             op.is(ll::InlineAsm) || op.is(ll::IntToPtr);
    };
    replaceOps(function.region(), isCandidate, [&](Builder& builder, OpRef op) { return raiseOp(builder, op); });
    // The accesses have taken what they need from the resources.
    replaceOps(
        function.region(), [](OpRef op) { return op.is(rocdl::MakeBufferRsrc); },
        [](Builder& builder, OpRef op) {
          builder.body.replace(op.result(), builder.emit(ll::Undef, op.resultType()));
          return true;
        });
    renameScopes(function, [](std::string_view scope) { return scope; });
  }

  /// The built-in functions of sub-groups are declared only if something calls them.
  void requireSubGroupSize(ll::FuncOp kernel) {
    const SymbolGraph graph(module, calls.symbols, [&](OpRef op) { return op == kernel; });
    for (const Op id : graph.postOrder())
      if (const Attr name = symbolName((*module.region().body)[id]);
          name && name.bytes().starts_with("_Z") && name.bytes().find("sub_group_") != std::string_view::npos)
        kernel.setIntelReqdSubGroupSize(warpSize);
  }

private:
  static Raised raiseCall(const Raising& raising) {
    const OpRef op = raising.op;
    const Attr callee = op.attr(Common::Callee);
    const std::optional<BuiltIn> builtIn = callee ? builtInFor(leafName(callee).bytes()) : std::nullopt;
    if (!builtIn || op.resultCount() != 1) return std::nullopt;
    Terms arguments;
    for (const Value operand : op.operands()) arguments.emplace_back(raising.builder, operand);
    return Terms{raising.call(builtIn->name, op.resultType(), arguments, {builtIn->isSigned ? ~0U : 0U})};
  }

  static Raised raiseVendorOp(Raising raising) {
    const OpRef op = raising.op;
    if (op.is(ll::Call)) return raiseCall(raising);
    if (op.is(ll::IntToPtr)) {
      const std::optional<Term> pointer =
          ll::isPointer(op.resultType()) ? recoverPointer(raising.operand(0), op.resultType()) : std::nullopt;
      return pointer ? Raised(Terms{*pointer}) : std::nullopt;
    }
    if (op.is(rocdl::MakeBufferRsrc)) return std::nullopt;
    if (op.is(ptx::Instruction)) {
      raising.spelling = ptx::InstructionOp(op).mnemonic().bytes();
      const PtxInstruction instruction{raising, ptx::Mnemonic(raising.spelling)};
      for (const auto family : {raisePtxThreads, raisePtxMemory, raisePtxInteger, raisePtxFloat})
        if (Raised results = family(instruction)) return results;
      raising.refuse();
    }
    if (op.is(ll::CallIntrinsic)) raising.spelling = ll::CallIntrinsicOp(op).intrin().bytes();
    const std::optional<std::string> name = rocdl::instructionName(raising.spelling);
    if (Raised results = name ? raiseAmd(raising, *name) : std::nullopt) return results;
    if (name || !op.is(ll::CallIntrinsic) || raising.spelling.starts_with("llvm.nvvm.")) raising.refuse();
    return std::nullopt;
  }

  bool raiseOp(Builder& builder, OpRef op) {
    const Raising raising{{builder, calls, 64, warpSize}, op, op.name()};
    const Raised results = raiseVendorOp(raising);
    if (!results) return false;
    if (results->size() < op.resultCount()) raising.refuse();
    const bool isSigned =
        op.is(ptx::Instruction) && ptx::Mnemonic(ptx::InstructionOp(op).mnemonic().bytes()).type().isSigned();
    for (unsigned i = 0; i < op.resultCount(); ++i) {
      Term value = (*results)[i];
      if (isInteger(value.type()) && isInteger(op.resultType(i)))
        value = value.resize(bitWidth(op.resultType(i)), isSigned);
      if (value.type() != op.resultType(i)) raising.refuse();
      builder.body.replace(op.result(i), value.value);
    }
    return true;
  }

  OpRef module;
  ll::ExternalCalls calls;
  unsigned warpSize;
};

uint64_t volumeOf(Attr sizes) {
  uint64_t volume = 1;
  for (const int32_t size : sizes.bytesAs<int32_t>())
    volume = llvm::SaturatingMultiply<uint64_t>(volume, static_cast<uint32_t>(size));
  return volume;
}

void raiseBounds(ll::FuncOp kernel, KernelPlatform from) {
  Context& context = kernel.context();
  if (const Attr cluster = kernel.attr("nvvm.cluster_dim"); cluster.is(kind::DenseArray) && volumeOf(cluster) > 1)
    fail(kernel, "runs in clusters, which have no counterpart on this target");
  const Attr exact = kernel.attr(from == KernelPlatform::Amd ? "rocdl.reqd_work_group_size" : "nvvm.reqntid");
  if (exact.is(kind::DenseArray) && volumeOf(exact) != 0) {
    SmallVector<int32_t, 3> sizes(exact.bytesAs<int32_t>());
    sizes.resize(3, 1);
    kernel.setReqdWorkGroupSize(denseArrayAttr(context, sizes));
  }
  uint64_t most = 0;
  if (const Attr bound = kernel.attr("nvvm.maxntid"); bound.is(kind::DenseArray)) most = volumeOf(bound);
  if (const Attr range = kernel.attr("rocdl.flat_work_group_size"); range.is(kind::String))
    llvm::StringRef(range.bytes()).split(',').second.getAsInteger(10, most);
  if (most != 0 && most <= 1024)
    kernel.setAttr(mostThreadsMark, integerAttr(context, types::i32, static_cast<int64_t>(most)));
}

/// A pointer that the host passes can only point to global memory.
void raiseParameters(ll::FuncOp kernel) {
  const Type generic = ll::pointerType(kernel.context());
  for (unsigned i = 0; i < ll::parameterTypes(kernel.functionType()).size(); ++i) {
    renameParameterAttr(kernel, i, "llvm.byref", "llvm.byval");
    renameParameterAttr(kernel, i, "llvm.inreg", {});
    renameParameterAttr(kernel, i, "nvvm.grid_constant", {});
    if (ll::parameterTypes(kernel.functionType())[i] == generic && !ll::argumentAttr(kernel, i, "llvm.byval"))
      retypeParameter(kernel, i, ll::pointerType(kernel.context(), globalSpace),
                      [&](Builder& builder, Value own) { return builder.emit(ll::AddrSpaceCast, generic, {own}); });
  }
  if (!kernel.region().empty()) kernel.region().body->settle();
}

/// Such pointers will grow to 64 bits, which would move what lies after them.
void refuseShortPointersInMemory(OpRef module) {
  const ll::DataLayout layout = ll::DataLayout::of(module);
  OpRef user;
  TypeRewriter visit(module.context(), [&](Attr node) {
    if (node.is(ll::Pointer) && layout.bits(node.asType()) != 64)
      fail(user, "reaches memory that holds a {}, whose size differs on this target", node);
    return Attr();
  });
  walk(module, [&](OpRef op) {
    if (op.is(ll::Gep)) visit(ll::GepOp(user = op).elemType());
  });
}

} // namespace

void Raising::refuse() const { fail(op.location(), "'{}' has no counterpart on this target", spelling); }

Term Raising::operand(size_t i) const {
  if (i >= op.operands().size()) fail(op.location(), "'{}' has too few operands", spelling);
  return {builder, op.operand(i)};
}

Term Raising::pointerAt(Term address, unsigned space) const {
  const Type type = ll::pointerType(builder.context(), space);
  const std::optional<Term> pointer = recoverPointer(address, type);
  return pointer ? *pointer : address.fromBits(type);
}

KernelPlatform platformOf(OpRef module) {
  KernelPlatform platform = KernelPlatform::None;
  forEachOp(module.region(), [&](OpRef op) {
    if (platform == KernelPlatform::None && op.is(ll::Func)) platform = ll::kernelPlatformOf(op);
  });
  return platform;
}

void raise(OpRef module, KernelPlatform from, unsigned warpSize) {
  ll::raiseNamedIntrinsics(module);
  if (from == KernelPlatform::Nvidia) ptx::liftInlinePtx(module);
  refuseShortPointersInMemory(module);
  SmallVector<ll::FuncOp> kernels;
  forEachOp(module.region(), [&](OpRef op) {
    if (!op.is(ll::Func) || ll::kernelPlatformOf(op) == KernelPlatform::None) return;
    raiseBounds(kernels.emplace_back(op), from);
    kernels.back().setCConv(ll::CConv::spir_kernelcc);
  });
  forgetPlatform(module);
  // AMD's pointers to constants may also point to global memory, or to the kernel's arguments.
  const unsigned toConstants = from == KernelPlatform::Amd ? 0 : constantSpace;
  renumberSpaces(module, {.pointers = {0, 1, 2, 3, toConstants, 0}, .variables = {1, 1, 2, 3, 4, 0}});
  module.setAttr(portableMark, unitAttr);

  ModuleRaiser raiser(module, warpSize);
  for (const OpRef function : ll::definedFunctions(module)) raiser.raiseBody(function);
  for (const ll::FuncOp kernel : kernels) {
    raiseParameters(kernel);
    raiser.requireSubGroupSize(kernel);
  }
}

} // namespace skerry::portable
