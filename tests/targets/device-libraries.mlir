// REQUIRES: rocm
// RUN: skerry compile %s --target gfx900 -o %t.hsaco
// RUN: skerry compile %s --target gfx1200 -O0 -o %t.hsaco
// RUN: skerry compile %s --target gfx942 --emit llvm | FileCheck %s --implicit-check-not=__oclc
// CHECK-NOT: declare {{.*}} @__oc

// The executor has neither function of its own.
// RUN: skerry run %s --grid 1 --block 1 out:%t.npy:f32:2 f32:1.5 i32:-3
// RUN: %python -c "import numpy; assert numpy.allclose(numpy.load(r'%t.npy'), [0.51182767, 2147483647])"

// As in Triton's modules, a declaration has debug info.
#file = #llvm.di_file<"kernel.py" in "">
#declared = #llvm.di_subprogram<scope = #file, name = "__ocml_j0_f32", file = #file>
llvm.func @__ocml_j0_f32(f32) -> f32 loc(fused<#declared>["kernel.py":1:1])
llvm.func @__ockl_sub_sat_i32(i32, i32) -> i32

llvm.func @bessel(%out: !llvm.ptr<1>, %x: f32, %n: i32) attributes {rocdl.kernel} {
  %y = llvm.call @__ocml_j0_f32(%x) : (f32) -> f32
  llvm.store %y, %out : f32, !llvm.ptr<1>
  %large = llvm.mlir.constant(2147483646 : i32) : i32
  %saturated = llvm.call @__ockl_sub_sat_i32(%large, %n) : (i32, i32) -> i32
  %z = llvm.sitofp %saturated : i32 to f32
  %second = llvm.getelementptr %out[1] : (!llvm.ptr<1>) -> !llvm.ptr<1>, f32
  llvm.store %z, %second : f32, !llvm.ptr<1>
  llvm.return
}
