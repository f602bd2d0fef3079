// A variable in a slot is followed into values, and is reported as lost where its value is not computed.
// RUN: skerry opt %s --skerry-mem2reg --skerry-dead-code | FileCheck %s

#file = #llvm.di_file<"a.c" in ".">
#function = #llvm.di_subprogram<name = "f", file = #file>
#variable = #llvm.di_local_variable<scope = #function, name = "v">

// CHECK-LABEL: @f
// CHECK-NEXT: %[[LOST:.*]] = llvm.mlir.undef
// CHECK-NEXT: llvm.intr.dbg.value #{{.*}} = %[[LOST]]
// CHECK-NEXT: llvm.intr.dbg.value #{{.*}} = %arg0
// CHECK-NEXT: llvm.return %arg0
llvm.func @f(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %v = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.intr.dbg.declare #variable = %v : !llvm.ptr
  %square = llvm.mul %x, %x : i32
  llvm.store %square, %v : i32, !llvm.ptr
  llvm.store %x, %v : i32, !llvm.ptr
  %r = llvm.load %v : !llvm.ptr -> i32
  llvm.return %r : i32
}
