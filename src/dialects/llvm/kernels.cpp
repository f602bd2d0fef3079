#include "dialects/llvm/kernels.h"

#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/types.h"
#include "ir/walk.h"

namespace skerry::ll {

namespace {

/// Triton marks such a kernel as NVIDIA's or, in later versions, not at all.
bool isTritonsForAmd(FuncOp function) {
  const Attr target = function.parent() ? lookup(function.parent().discardableAttrs(), "ttg.target") : Attr();
  return target.is(kind::String) && target.bytes().starts_with("hip:") && !function.region().empty() &&
         function.linkage() == Linkage::external;
}

} // namespace

KernelPlatform kernelPlatformOf(OpRef function) {
  if (isTritonsForAmd(FuncOp(function))) return KernelPlatform::Amd;
  const CConv convention = FuncOp(function).cConv();
  const Attr marks = function.discardableAttrs();
  if (convention == CConv::ptx_kernelcc || lookup(marks, "nvvm.kernel")) return KernelPlatform::Nvidia;
  if (convention == CConv::amdgpu_kernelcc || lookup(marks, "rocdl.kernel")) return KernelPlatform::Amd;
  return convention == CConv::spir_kernelcc ? KernelPlatform::OpenCl : KernelPlatform::None;
}

bool isShader(OpRef function) {
  return llvm::is_contained({CConv::amdgpu_vscc, CConv::amdgpu_pscc}, FuncOp(function).cConv());
}

bool isDynamicShared(OpRef symbol) {
  constexpr unsigned sharedSpace = 3;
  const auto variable = symbol.as<GlobalOp>();
  return variable && variable.addrSpace() == sharedSpace && variable.globalType().is(Array) &&
         arrayLength(variable.globalType().asType()) == 0;
}

void refuseForeignKernels(OpRef module, KernelPlatform platform, std::string_view target) {
  constexpr std::string_view names[] = {"", "NVIDIA's chips", "AMD's chips", "OpenCL"};
  forEachOp(module.region(), [&](OpRef op) {
    if (const KernelPlatform own = op.is(Func) ? kernelPlatformOf(op) : platform;
        own != KernelPlatform::None && own != platform)
      fail(op, "is a kernel for {}, so it cannot be compiled for {}", names[static_cast<size_t>(own)], target);
  });
}

} // namespace skerry::ll
