// Where mlir-opt's result is wrong, and Skerry's is another.
// RUN: split-file %s %t
// RUN: skerry opt %t/escaped.mlir --sroa | FileCheck %t/escaped.mlir
// RUN: skerry opt %t/padding.mlir --sroa | FileCheck %t/padding.mlir
// RUN: skerry opt %t/padding.mlir --mem2reg | FileCheck %t/padding.mlir
// RUN: skerry opt %t/spare-bits.mlir --mem2reg | FileCheck %t/spare-bits.mlir
// RUN: skerry opt %t/spare-bits.mlir --sroa --mem2reg | FileCheck %t/spare-bits.mlir --check-prefix=SPLIT
// RUN: skerry opt %t/alignment.mlir --sroa --mem2reg | FileCheck %t/alignment.mlir
// RUN: skerry opt %t/partial.mlir --mem2reg | FileCheck %t/partial.mlir
// RUN: skerry opt %t/assembly.mlir --cse --canonicalize | FileCheck %t/assembly.mlir
// RUN: skerry opt %t/calls.mlir --inline | FileCheck %t/calls.mlir
// RUN: skerry opt %t/loop.mlir --inline | FileCheck %t/loop.mlir
// RUN: skerry compile %t/loop.mlir --target sm_90 --emit mlir | FileCheck %s --check-prefix=LOWERED --implicit-check-not=cf.
// LOWERED: llvm.func @rounds

//--- escaped.mlir
// Whoever loads the pointer may step to the other elements.
// CHECK: llvm.alloca {{.*}} x !llvm.array<4 x i32>
llvm.func @f(%out: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x !llvm.array<4 x i32> : (i32) -> !llvm.ptr
  %first = llvm.getelementptr %slot[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<4 x i32>
  llvm.store %first, %out : !llvm.ptr, !llvm.ptr
  llvm.return
}

//--- padding.mlir
// CHECK: llvm.alloca {{.*}} x !llvm.struct<(i8, i32)>
llvm.func @f(%from: !llvm.ptr, %to: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x !llvm.struct<(i8, i32)> : (i32) -> !llvm.ptr
  "llvm.intr.memcpy.inline"(%slot, %from) <{isVolatile = false, len = 8}> : (!llvm.ptr, !llvm.ptr) -> ()
  "llvm.intr.memcpy.inline"(%to, %slot) <{isVolatile = false, len = 8}> : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}

//--- spare-bits.mlir
// CHECK-LABEL: @nested
// CHECK: llvm.alloca
// SPLIT-NOT: llvm.load {{.*}} -> i1{{$}}
llvm.func @nested(%from: !llvm.ptr, %to: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x !llvm.array<2 x struct<(i1, i8)>> : (i32) -> !llvm.ptr
  "llvm.intr.memcpy.inline"(%slot, %from) <{isVolatile = false, len = 4}> : (!llvm.ptr, !llvm.ptr) -> ()
  "llvm.intr.memcpy.inline"(%to, %slot) <{isVolatile = false, len = 4}> : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}
// CHECK-LABEL: @lanes
// CHECK: llvm.alloca
llvm.func @lanes(%from: !llvm.ptr, %to: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x vector<3xi1> : (i32) -> !llvm.ptr
  "llvm.intr.memcpy.inline"(%slot, %from) <{isVolatile = false, len = 1}> : (!llvm.ptr, !llvm.ptr) -> ()
  "llvm.intr.memcpy.inline"(%to, %slot) <{isVolatile = false, len = 1}> : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}
// CHECK-LABEL: @stride
// CHECK: llvm.alloca
llvm.func @stride(%from: !llvm.ptr, %to: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x !llvm.array<2 x i24> : (i32) -> !llvm.ptr
  "llvm.intr.memcpy.inline"(%slot, %from) <{isVolatile = false, len = 8}> : (!llvm.ptr, !llvm.ptr) -> ()
  "llvm.intr.memcpy.inline"(%to, %slot) <{isVolatile = false, len = 8}> : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}
// CHECK-LABEL: @dense
// CHECK-NOT: llvm.alloca
llvm.func @dense(%from: !llvm.ptr, %to: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x !llvm.array<2 x struct<(i16, f16)>> : (i32) -> !llvm.ptr
  "llvm.intr.memcpy.inline"(%slot, %from) <{isVolatile = false, len = 8}> : (!llvm.ptr, !llvm.ptr) -> ()
  "llvm.intr.memcpy.inline"(%to, %slot) <{isVolatile = false, len = 8}> : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}
// CHECK-LABEL: @read_as_its_type
// CHECK-NOT: llvm.alloca
llvm.func @read_as_its_type(%from: !llvm.ptr, %to: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x !llvm.struct<(i1, i32)> : (i32) -> !llvm.ptr
  "llvm.intr.memcpy.inline"(%slot, %from) <{isVolatile = false, len = 8}> : (!llvm.ptr, !llvm.ptr) -> ()
  %value = llvm.load %slot : !llvm.ptr -> !llvm.struct<(i1, i32)>
  llvm.store %value, %to : !llvm.struct<(i1, i32)>, !llvm.ptr
  llvm.return
}

//--- alignment.mlir
// CHECK: llvm.load %{{.*}} {alignment = 1 : i64}
llvm.func @f(%from: !llvm.ptr) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x !llvm.array<2 x i32> : (i32) -> !llvm.ptr
  "llvm.intr.memcpy.inline"(%slot, %from) <{arg_attrs = [{}, {llvm.align = 1 : i64}], isVolatile = false, len = 8}> : (!llvm.ptr, !llvm.ptr) -> ()
  %first = llvm.load %slot : !llvm.ptr -> i32
  llvm.return %first : i32
}

//--- partial.mlir
// The store to the low byte keeps the others, from whichever way it is reached.
// CHECK: ^bb2(%[[WHOLE:.*]]: i32):
// CHECK: llvm.and %[[WHOLE]]
llvm.func @f(%c: i1, %x: i32, %y: i32, %byte: i8) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %slot : i32, !llvm.ptr
  llvm.cond_br %c, ^change, ^join
^change:
  llvm.store %y, %slot : i32, !llvm.ptr
  llvm.br ^join
^join:
  llvm.store %byte, %slot : i8, !llvm.ptr
  %result = llvm.load %slot : !llvm.ptr -> i32
  llvm.return %result : i32
}

//--- assembly.mlir
// CHECK: "ld.u32
// CHECK: "st.u32
// CHECK: "ld.u32
llvm.func @f(%p: !llvm.ptr) -> i32 {
  %before = llvm.inline_asm "ld.u32 $0, [$1];", "=r,l" %p : (!llvm.ptr) -> i32
  llvm.inline_asm "st.u32 [$0], 1;", "l,~{memory}" %p : (!llvm.ptr) -> ()
  %after = llvm.inline_asm "ld.u32 $0, [$1];", "=r,l" %p : (!llvm.ptr) -> i32
  %sum = llvm.sub %before, %after : i32
  llvm.return %sum : i32
}

//--- calls.mlir
llvm.func @sink(!llvm.ptr)
llvm.func weak @replaceable() {
  llvm.return
}
llvm.func @forward(%p: !llvm.ptr) {
  llvm.call tail @sink(%p) : (!llvm.ptr) -> ()
  llvm.return
}
// CHECK-LABEL: @f()
// CHECK: llvm.call @replaceable
// CHECK-NEXT: llvm.call @sink
llvm.func @f() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.call @replaceable() : () -> ()
  llvm.call @forward(%slot) : (!llvm.ptr) -> ()
  llvm.return
}

//--- loop.mlir
func.func private @scratch(%x: i32) {
  %one = arith.constant 1 : i32
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store volatile %x, %slot : i32, !llvm.ptr
  return
}
// CHECK: llvm.alloca
// CHECK: ^bb1:
// CHECK-NEXT: llvm.intr.lifetime.start
func.func @rounds(%x: i32, %c: i1) {
  cf.br ^loop
^loop:
  call @scratch(%x) : (i32) -> ()
  cf.cond_br %c, ^loop, ^done
^done:
  return
}
