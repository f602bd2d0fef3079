// Each piece's implicit module is located where the piece starts.
// RUN: skerry-opt %s --split-input-file --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s

// CHECK: } loc("{{.*}}":0:0)
llvm.func @first()

// -----

// CHECK: } loc("{{.*}}":[[@LINE-2]]:9)
llvm.func @second()
