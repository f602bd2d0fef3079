// REQUIRES: mlir
// RUN: %python %S/compare.py %s --canonicalize --mlir-print-debuginfo

!grid = !llvm.array<2 x array<2 x i32>>
!row = !llvm.array<2 x i32>
llvm.func @use(...)

llvm.func @members(%x: i32, %row: !row, %grid: !grid) {
  %0 = llvm.insertvalue %row, %grid[0] : !grid
  %1 = llvm.insertvalue %x, %0[1, 1] : !grid
  %2 = llvm.extractvalue %1[0, 1] : !grid
  %3 = llvm.extractvalue %1[1, 0] : !grid
  %4 = llvm.extractvalue %1[1] : !grid
  %5 = llvm.extractvalue %4[1] : !row
  %6 = llvm.extractvalue %1[0] : !grid
  %table = llvm.mlir.constant(dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>) : !grid
  %7 = llvm.extractvalue %table[1, 0] : !grid
  %mixed = llvm.mlir.constant([1 : i8, 2.5 : f32]) : !llvm.struct<(i8, f32)>
  %8 = llvm.extractvalue %mixed[1] : !llvm.struct<(i8, f32)>
  llvm.call @use(%2, %3, %5, %6, %7, %8) vararg(!llvm.func<void (...)>) : (i32, i32, i32, !row, i32, f32) -> ()
  llvm.return
}

llvm.func @numbers(%p: !llvm.ptr, %i: i64, %v: vector<1xf32>, %w: vector<1xf32>) {
  %zero = llvm.mlir.zero : i64
  %also_zero = llvm.mlir.constant(0 : i64) : i64
  %far = llvm.mlir.constant(1073741824 : i64) : i64
  %wide = llvm.mlir.constant(64 : i64) : i64
  %index = llvm.mlir.constant(3 : index) : i64
  %0 = llvm.shl %far, %wide : i64
  %1 = llvm.or %far, %wide : i64
  %2 = llvm.zext %1 : i64 to i128
  %3 = llvm.getelementptr %p[%far, %index, %i] : (!llvm.ptr, i64, i64, i64) -> !llvm.ptr, !grid
  %4 = llvm.getelementptr %3[%zero] : (!llvm.ptr, i64) -> !llvm.ptr, f64
  %5 = llvm.mul %also_zero, %i : i64
  %6 = llvm.shufflevector %v, %w [1] : vector<1xf32>
  llvm.call @use(%0, %2, %4, %5, %6) vararg(!llvm.func<void (...)>) : (i64, i128, !llvm.ptr, i64, vector<1xf32>) -> ()
  llvm.return
}
