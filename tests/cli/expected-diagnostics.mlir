// RUN: skerry-opt %s -split-input-file -verify-diagnostics | FileCheck %s
// RUN: sed 's/@+1/@+2/' %s | not skerry-opt -split-input-file -verify-diagnostics 2>&1 | FileCheck %s --check-prefix MOVED
// RUN: not skerry-opt %s -split-input-file -o %t.mlir

// CHECK: llvm.func @good
llvm.func @good()

// -----

llvm.func @bad(%x: f32) {
  // MOVED: :[[@LINE+2]]:{{.*}} error: unexpected error:
  // expected-error @+1 {{in any words}}
  %sum = llvm.add %x, %x : f32
  llvm.return
}

// -----

llvm.func @twice()
// expected-error @below {{redefinition}}
llvm.func @twice()
