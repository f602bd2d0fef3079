// REQUIRES: mlir
// DEFINE: %{attach} = --nvvm-attach-target='module=^dev chip=sm_90a features=+ptx80 O=3 ftz l=a.bc,b.bc ptxas-cmd-options=-v'
// RUN: mlir-opt %s %{attach} %{attach} --llvm-optimize-for-nvvm-target -o %t
// RUN: skerry opt %s %{attach} %{attach} --llvm-optimize-for-nvvm-target | diff - %t
// RUN: not skerry opt %s --nvvm-attach-target='module=(' 2>&1 | FileCheck %s
// CHECK: is no regular expression

gpu.module @device [#nvvm.target<chip = "sm_80">] {
  llvm.func @divide(%a: f16, %b: f16, %c: f32, %out: !llvm.ptr) -> f16 {
    %0 = llvm.fdiv %a, %b : f16
    %1 = llvm.fdiv %c, %c : f32
    llvm.store %1, %out : f32, !llvm.ptr
    llvm.return %0 : f16
  }
}
gpu.module @other {
}
