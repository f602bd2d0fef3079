// Later versions of MLIR write some constant operands as literals. They are read as the constants that they were.
// RUN: skerry opt %s | FileCheck %s

llvm.func @f(%buffer: !llvm.ptr<8>, %at: i32, %a: vector<8xi32>, %c: vector<16xf32>) {
  // CHECK: %[[AUX:.*]] = llvm.mlir.constant(3 : i32)
  // CHECK-NEXT: rocdl.raw.ptr.buffer.load %arg0, %arg1, %arg1, %[[AUX]] : f32
  %0 = rocdl.raw.ptr.buffer.load %buffer, %at, %at, 3 : f32
  // CHECK-NEXT: %[[A:.*]] = llvm.mlir.constant(1 : i32)
  // CHECK-NEXT: %[[B:.*]] = llvm.mlir.constant(4 : i32)
  // CHECK-NEXT: %[[C:.*]] = llvm.mlir.constant(0 : i32)
  // CHECK-NEXT: %[[D:.*]] = llvm.mlir.constant(2 : i32)
  // CHECK-NEXT: f8f6f4 %arg2, %arg2, %arg3, %[[A]], %[[B]], %[[C]], %arg1, %[[D]], %arg1 :
  %1 = rocdl.mfma.scale.f32.32x32x64.f8f6f4 %a, %a, %c, fp8_e5m2, fp4_e2m1, 0, %at, 2, %at
      : (vector<8xi32>, vector<8xi32>, vector<16xf32>, i32, i32) -> vector<16xf32>
  // CHECK-NEXT: rocdl.sched.barrier 258
  rocdl.sched.barrier valu|ds_read
  llvm.return
}
