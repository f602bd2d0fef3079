// What MLIR's verifier lets through but LLVM IR forbids: `opt` reads it, and `compile` refuses it.
// RUN: skerry opt %s --split-input-file -o %t
// RUN: %python %S/Inputs/compile_chunks.py %s | FileCheck %s

llvm.func @f(%n: i32) {
  // CHECK: :[[@LINE+1]]:{{.*}} needs i64 to be narrower than i32
  %0 = llvm.trunc %n : i32 to i64
  llvm.return
}

// -----

llvm.func @f(%n: i32) {
  // CHECK: :[[@LINE+1]]:{{.*}} needs types of one size
  %0 = llvm.bitcast %n : i32 to vector<3xi8>
  llvm.return
}

// -----

llvm.func @f(%n: i32) {
  // CHECK: :[[@LINE+1]]:{{.*}} needs as many lanes
  %0 = llvm.sitofp %n : i32 to vector<2xf32>
  llvm.return
}

// -----

llvm.func @f(%c: vector<2xi1>, %n: i32) {
  // CHECK: :[[@LINE+1]]:{{.*}} needs as many lanes
  %0 = llvm.select %c, %n, %n : vector<2xi1>, i32
  llvm.return
}

// -----

llvm.func @f(%v: vector<2xi8>) {
  // CHECK: :[[@LINE+1]]:{{.*}} picks lane 4
  %0 = llvm.shufflevector %v, %v [4] : vector<2xi8>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // CHECK: :[[@LINE+1]]:{{.*}} has the alignment 3
  %0 = llvm.load %p {alignment = 3} : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // CHECK: :[[@LINE+1]]:{{.*}} cannot change the address space
  %0 = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr<1>, i8
  llvm.return
}

// -----

llvm.func @f(%n: i32) {
  // CHECK: :[[@LINE+1]]:{{.*}} needs a type that has a size
  %0 = llvm.alloca %n x !llvm.struct<"loop", (i8, struct<"loop">)> : (i32) -> !llvm.ptr
  llvm.return
}

// -----

llvm.func @f() {
  // CHECK: :[[@LINE+1]]:{{.*}} uses vector<2xindex>
  %0 = llvm.mlir.poison : vector<2xindex>
  llvm.return
}

// -----

llvm.func @f() {
  // CHECK: :[[@LINE+1]]:{{.*}} has one float as its value
  %0 = llvm.mlir.constant(1.0 : f32) : vector<2xf32>
  llvm.return
}

// -----

llvm.func @f() {
  // CHECK: :[[@LINE+1]]:{{.*}} has an integer as its value
  %0 = llvm.mlir.constant([[1 : i32]]) : !llvm.array<1 x struct<(f32)>>
  llvm.return
}

// -----

llvm.func @f(%n: i8) {
  // CHECK: :[[@LINE+1]]:{{.*}} repeats an earlier value in case 1
  llvm.switch %n : i8, ^next [-1: ^next, 255: ^next]
^next:
  llvm.return
}

// -----

// CHECK: :[[@LINE+1]]:{{.*}} has 2 elements
llvm.mlir.global @g(dense<1> : tensor<2xi8>) : !llvm.array<3 x i8>

// -----

llvm.func @f() {
  // CHECK: :[[@LINE+1]]:{{.*}} uses i0
  %0 = llvm.mlir.undef : i0
  llvm.return
}

// -----

llvm.func @f(%v: vector<4xf32>) {
  // CHECK: :[[@LINE+1]]:{{.*}} cannot have vector<2xf32> at lane 4
  %0 = llvm.intr.vector.extract %v[4] : vector<2xf32> from vector<4xf32>
  llvm.return
}

// -----

llvm.func @f(%v: vector<4xf32>) {
  // CHECK: :[[@LINE+1]]:{{.*}} needs a struct of two halves
  %0 = "llvm.intr.vector.deinterleave2"(%v) : (vector<4xf32>) -> !llvm.struct<(f32, f32)>
  llvm.return
}

// -----

llvm.func @f(%v: vector<4xf32>) {
  // CHECK: :[[@LINE+1]]:{{.*}} cannot hold 2 x 3 elements
  %0 = llvm.intr.matrix.transpose %v {rows = 2 : i32, columns = 3 : i32} : vector<4xf32> into vector<4xf32>
  llvm.return
}

// -----

llvm.func @f(%v: vector<4xf32>, %p: !llvm.ptr, %m: vector<2xi1>) {
  // CHECK: :[[@LINE+1]]:{{.*}} needs as many lanes
  llvm.intr.masked.store %v, %p, %m {alignment = 4 : i32} : vector<4xf32>, vector<2xi1> into !llvm.ptr
  llvm.return
}
