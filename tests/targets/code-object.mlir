// A code object needs no ROCm, even for the sizes of the launch, and is the same on every run.
// RUN: env ROCM_PATH= skerry compile %s -o %t.hsaco
// RUN: llvm-readelf --file-header --dyn-syms --notes %t.hsaco | FileCheck %s --implicit-check-not="UND {{[a-z_]}}"
// RUN: skerry compile %s -o %t.again.hsaco && cmp %t.hsaco %t.again.hsaco
// RUN: skerry compile %s -O0 -o %t.hsaco
// RUN: skerry compile %s -O3 -o %t.hsaco
// RUN: skerry compile %s --target gfx942 -o %t.o && llvm-readelf --file-header --notes %t.o | FileCheck %s --check-prefix=OBJ
// RUN: skerry compile %s --features +wavefrontsize64 --emit asm | FileCheck %s --check-prefix=WAVE64
// RUN: sed 's/"gfx1100"/"gfx1100", flags = {wave64}/' %s | skerry compile - --emit asm | FileCheck %s --check-prefix=WAVE64
// RUN: sed 's/"gfx1100"/"gfx1100", features = "+wavefrontsize64"/' %s | skerry compile - --emit asm \
// RUN:   | FileCheck %s --check-prefix=WAVE64
// RUN: sed 's/"gfx1100"/"gfx1100", abi = "500"/' %s | skerry compile - --emit asm | FileCheck %s --check-prefix=ABI5

// The sizes are right, whether or not the launch is known to be uniform.
// RUN: skerry compile %s -o %t.ll && skerry run %t.ll --grid 3,2 --block 4,5 out:%t.npy:i32:2
// RUN: %python -c "import numpy; assert list(numpy.load(r'%t.npy')) == [5, 3]"
// RUN: sed 's/rocdl.kernel}/rocdl.kernel, rocdl.uniform_work_group_size = false}/' %s | skerry compile - -o %t.ll
// RUN: skerry run %t.ll --grid 3,2 --block 4,5 out:%t.npy:i32:2
// RUN: %python -c "import numpy; assert list(numpy.load(r'%t.npy')) == [5, 3]"

// CHECK: Type: DYN
// CHECK: gfx1100
// CHECK: sizes.kd
// CHECK: .wavefront_size: 32
// OBJ: Type: REL
// OBJ: gfx942
// OBJ: .wavefront_size: 64
// WAVE64: .wavefront_size: 64
// ABI5: .amdhsa_code_object_version 5
gpu.module @kernels [#rocdl.target<chip = "gfx1100">] {
  llvm.func @sizes(%out: !llvm.ptr<1>) attributes {gpu.kernel, rocdl.kernel} {
    %one = llvm.mlir.constant(1 : i32) : i32
    %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
    llvm.intr.lifetime.start %slot : !llvm.ptr
    %size = rocdl.workgroup.dim.y : i32
    llvm.store volatile %size, %slot : i32, !llvm.ptr
    %kept = llvm.load volatile %slot : !llvm.ptr -> i32
    %wide = rocdl.grid.dim.x : i64
    %groups = llvm.trunc %wide : i64 to i32
    %second = llvm.getelementptr %out[1] : (!llvm.ptr<1>) -> !llvm.ptr<1>, i32
    %0 = llvm.atomicrmw umax %out, %kept monotonic : !llvm.ptr<1>, i32
    %1 = llvm.atomicrmw umax %second, %groups monotonic : !llvm.ptr<1>, i32
    llvm.return
  }
}
