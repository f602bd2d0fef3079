// Triton marks its kernels for AMD's chips with NVIDIA's attributes, and counts 32 threads a warp in them.
// RUN: skerry compile %s --emit asm | FileCheck %s
// RUN: skerry compile %s --target gfx1100 --emit asm | FileCheck %s
// RUN: not skerry compile %s --target gfx1250 2>&1 | FileCheck %s --check-prefix=WAVES

// CHECK: .amdhsa_kernel fill
// CHECK: .max_flat_workgroup_size: 512
// CHECK: .wavefront_size: 64
// WAVES: triton.mlir:[[@LINE+1]]:1: error: {{.*}} needs waves of 64, which gfx1250 does not have
module attributes {ttg.target = "hip:gfx942", "ttg.num-warps" = 8 : i32, "ttg.threads-per-warp" = 64 : i32} {
  llvm.mlir.global external @global_smem() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<0 x i8>
  llvm.func @fill(%value: i32) attributes {nvvm.kernel = 1 : ui1, nvvm.reqntid = array<i32: 256>} {
    %shared = llvm.mlir.addressof @global_smem : !llvm.ptr<3>
    llvm.store volatile %value, %shared : i32, !llvm.ptr<3>
    llvm.return
  }
}
