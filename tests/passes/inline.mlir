// RUN: skerry opt %s --skerry-inline --skerry-dead-symbols --skerry-simplify-cfg --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s
// RUN: skerry opt %s --skerry-optimize=level=0 | FileCheck %s --check-prefix=LEVEL0

// CHECK-NOT: @unused
llvm.mlir.global internal @unused(0 : i32) : i32
llvm.func @escape(!llvm.ptr)

// CHECK-NOT: @by_value
llvm.func internal @by_value(%copy: !llvm.ptr {llvm.byval = i64}) {
  llvm.call @escape(%copy) : (!llvm.ptr) -> () loc("callee.c":3:1)
  llvm.return
}

llvm.func internal @sized(%n: i32) attributes {always_inline} {
  %p = llvm.alloca %n x i8 : (i32) -> !llvm.ptr
  llvm.call @escape(%p) : (!llvm.ptr) -> ()
  llvm.return
}

// The copy's slot is made once, and a slot of any size is given back in each iteration.
// CHECK-LABEL: llvm.func @in_loop
// CHECK: %[[COPY:.*]] = llvm.alloca %{{.*}} x i64
// CHECK: ^bb1:
// CHECK: llvm.intr.lifetime.start %[[COPY]]
// CHECK: "llvm.intr.memcpy"(%[[COPY]], %arg0,
// CHECK-NEXT: llvm.call @escape(%[[COPY]]) {{.*}} loc(callsite("callee.c":3:1 at "caller.c":9:1))
// CHECK-NEXT: llvm.intr.lifetime.end %[[COPY]]
// CHECK-NEXT: %[[TOP:.*]] = llvm.intr.stacksave
// CHECK-NEXT: llvm.alloca %arg1
// CHECK: llvm.intr.stackrestore %[[TOP]]
// LEVEL0-LABEL: llvm.func @in_loop
// LEVEL0: llvm.call @by_value
// LEVEL0-NOT: llvm.call @sized
llvm.func @in_loop(%p: !llvm.ptr, %n: i32) {
  llvm.br ^loop
^loop:
  llvm.call @by_value(%p) : (!llvm.ptr {llvm.byval = i64}) -> () loc("caller.c":9:1)
  llvm.call @sized(%n) : (i32) -> ()
  llvm.br ^loop
}

llvm.func internal @ping() {
  llvm.call @pong() : () -> ()
  llvm.return
}
llvm.func internal @pong() {
  llvm.call @ping() : () -> ()
  llvm.return
}
llvm.func internal @refuses() attributes {no_inline} {
  llvm.return
}
llvm.func weak @replaceable() {
  llvm.return
}

// CHECK-LABEL: llvm.func @stays
// CHECK-NEXT: llvm.call @ping
// CHECK-NEXT: llvm.call @refuses
// CHECK-NEXT: llvm.call @replaceable
llvm.func @stays() {
  llvm.call @ping() : () -> ()
  llvm.call @refuses() : () -> ()
  llvm.call @replaceable() : () -> ()
  llvm.return
}
