// A pipeline that is nested on modules alone frees the erased ops of each as it goes, and a pass keeps one data layout
// for as long as it holds. Neither may show.
// RUN: skerry opt %s --mlir-print-debuginfo --mlir-print-local-scope --allow-unregistered-dialect -o %t.nested \
// RUN:   --pass-pipeline='builtin.module(builtin.module(mem2reg))'
// RUN: skerry opt %s --mlir-print-debuginfo --mlir-print-local-scope --allow-unregistered-dialect -o %t.whole --mem2reg
// RUN: diff %t.nested %t.whole
// RUN: FileCheck %s < %t.whole

// CHECK-LABEL: @narrow
// CHECK-NOT: llvm.alloca
// CHECK: llvm.inttoptr
module attributes {llvm.data_layout = "p:32:32"} {
  llvm.func @narrow(%x: i32) -> !llvm.ptr {
    %one = llvm.mlir.constant(1 : i32) : i32
    %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
    llvm.store %x, %slot : i32, !llvm.ptr
    %p = llvm.load %slot : !llvm.ptr -> !llvm.ptr
    llvm.return %p : !llvm.ptr
  }
}

// CHECK-LABEL: @wide
// CHECK: llvm.alloca
module {
  llvm.func @wide(%x: i32) -> !llvm.ptr {
    %one = llvm.mlir.constant(1 : i32) : i32
    %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
    llvm.store %x, %slot : i32, !llvm.ptr
    %p = llvm.load %slot : !llvm.ptr -> !llvm.ptr
    llvm.return %p : !llvm.ptr
  }

  // CHECK-LABEL: @mostlyErased
  // CHECK: llvm.br ^bb1(%arg0 : i32)
  // CHECK: ^bb1(%[[OLD:[0-9]+]]: i32
  // CHECK: %[[PAIR:[0-9]+]]:2 = "user.pair"
  // CHECK: "user.yield"(%[[OLD]]) {{.*}} loc("inner")
  // CHECK: llvm.cond_br %[[PAIR]]#1, ^bb1(%[[PAIR]]#0 : i32), ^bb2
  // CHECK: llvm.return %[[PAIR]]#0
  llvm.func @mostlyErased(%x: i32) -> i32 {
    %one = llvm.mlir.constant(1 : i32) : i32
    %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
    llvm.store %x, %slot : i32, !llvm.ptr
    llvm.br ^loop
  ^loop:
    %old = llvm.load %slot : !llvm.ptr -> i32
    %pair:2 = "user.pair"() ({
      "user.yield"(%old) : (i32) -> () loc("inner")
    }) : () -> (i32, i1)
    llvm.store %pair#0, %slot : i32, !llvm.ptr
    llvm.cond_br %pair#1, ^loop, ^exit
  ^exit:
    %last = llvm.load %slot : !llvm.ptr -> i32
    llvm.return %last : i32
  }
}
