// RUN: skerry run %s --block 1 out:%t.npy:f16:2
// RUN: %npy is %t.npy "[1.5, 1.5]"
// RUN: skerry compile %s --target sm_80 | skerry run - --block 1 out:%t.npy:f16:2
// RUN: %npy is %t.npy "[1.5, 1.5]"
gpu.module @kernels {
  llvm.func @fill(%out: !llvm.ptr) attributes {nvvm.kernel} {
    %both = llvm.mlir.constant(1.5 : f16) : vector<2xf16>
    llvm.store %both, %out : vector<2xf16>, !llvm.ptr
    llvm.return
  }
}
