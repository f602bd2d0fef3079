// RUN: skerry opt %s --skerry-simplify --skerry-dead-code | FileCheck %s

llvm.func @use(i32, i32)

// A thread's index, split into lane and warp and put together again, is that index.
// CHECK-LABEL: @layout
// CHECK-NEXT: %[[T:.*]] = nvvm.read.ptx.sreg.tid.x
// CHECK-NEXT: llvm.return %[[T]]
llvm.func @layout() -> i32 attributes {nvvm.kernel, nvvm.reqntid = array<i32: 128>} {
  %c5 = llvm.mlir.constant(5 : i32) : i32
  %c32 = llvm.mlir.constant(32 : index) : i32
  %c127 = llvm.mlir.constant(127 : i32) : i32
  %t = nvvm.read.ptx.sreg.tid.x : i32
  %id = llvm.and %t, %c127 : i32
  %lane = llvm.urem %id, %c32 : i32
  %warp = llvm.udiv %id, %c32 : i32
  %high = llvm.shl %warp, %c5 : i32
  %r = llvm.xor %lane, %high : i32
  llvm.return %r : i32
}

// CHECK-LABEL: @packing
// CHECK-NEXT: llvm.return %arg0
llvm.func @packing(%x: i32) -> i32 {
  %c0 = llvm.mlir.constant(0 : i32) : i32
  %c1 = llvm.mlir.constant(1 : i32) : i32
  %empty = llvm.mlir.undef : !llvm.struct<(f16, f16)>
  %none = llvm.mlir.undef : vector<2xf16>
  %v = llvm.bitcast %x : i32 to vector<2xf16>
  %a = llvm.extractelement %v[%c0 : i32] : vector<2xf16>
  %b = llvm.extractelement %v[%c1 : i32] : vector<2xf16>
  %s0 = llvm.insertvalue %a, %empty[0] : !llvm.struct<(f16, f16)>
  %s1 = llvm.insertvalue %b, %s0[1] : !llvm.struct<(f16, f16)>
  %a2 = llvm.extractvalue %s1[0] : !llvm.struct<(f16, f16)>
  %b2 = llvm.extractvalue %s1[1] : !llvm.struct<(f16, f16)>
  %w0 = llvm.insertelement %a2, %none[%c0 : i32] : vector<2xf16>
  %w1 = llvm.insertelement %b2, %w0[%c1 : i32] : vector<2xf16>
  %r = llvm.bitcast %w1 : vector<2xf16> to i32
  llvm.return %r : i32
}

// A member that was only partly overwritten is not the old one.
// CHECK-LABEL: @partly_written
// CHECK-NEXT: %[[S:.*]] = llvm.insertvalue
// CHECK-NEXT: llvm.extractvalue %[[S]][0]
llvm.func @partly_written(%s: !llvm.array<2 x array<2 x i32>>, %x: i32) -> !llvm.array<2 x i32> {
  %t = llvm.insertvalue %x, %s[0, 1] : !llvm.array<2 x array<2 x i32>>
  %r = llvm.extractvalue %t[0] : !llvm.array<2 x array<2 x i32>>
  llvm.return %r : !llvm.array<2 x i32>
}

// CHECK-LABEL: @flags_meet
// CHECK-NEXT: %[[A:.*]] = llvm.add %arg0, %arg1 overflow<nuw> : i32
// CHECK-NEXT: llvm.call @use(%[[A]], %[[A]])
llvm.func @flags_meet(%x: i32, %y: i32) {
  %a = llvm.add %x, %y overflow<nsw, nuw> : i32
  %b = llvm.add %y, %x overflow<nuw> : i32
  llvm.call @use(%a, %b) : (i32, i32) -> ()
  llvm.return
}

// Only adding negative zero changes nothing, and only a power of two has an exact reciprocal.
// CHECK-LABEL: @floats
// CHECK: %[[A:.*]] = llvm.fadd %arg0,
// CHECK-NEXT: %[[B:.*]] = llvm.fmul %[[A]],
// CHECK-NEXT: %[[C:.*]] = llvm.fdiv %[[B]],
// CHECK-NEXT: llvm.return %[[C]]
llvm.func @floats(%x: f32) -> f32 {
  %zero = llvm.mlir.constant(0.0 : f32) : f32
  %negative = llvm.mlir.constant(-0.0 : f32) : f32
  %three = llvm.mlir.constant(3.0 : f32) : f32
  %four = llvm.mlir.constant(4.0 : f32) : f32
  %a = llvm.fadd %x, %negative : f32
  %b = llvm.fadd %a, %zero : f32
  %c = llvm.fadd %b, %zero {fastmathFlags = #llvm.fastmath<nsz>} : f32
  %d = llvm.fdiv %c, %four : f32
  %e = llvm.fdiv %d, %three : f32
  llvm.return %e : f32
}

// The constant leaves the index only if the sum cannot wrap before it is extended.
// CHECK-LABEL: @offsets
// CHECK: %[[WRAPS:.*]] = llvm.add %arg1
// CHECK-NEXT: %[[BASE:.*]] = llvm.getelementptr %arg0[%arg1]
// CHECK-NEXT: llvm.getelementptr %[[BASE]][12] : (!llvm.ptr) -> !llvm.ptr, i8
// CHECK-NEXT: llvm.getelementptr %arg0[%[[WRAPS]]]
llvm.func @offsets(%p: !llvm.ptr, %i: i32, %j: i32) {
  %c3 = llvm.mlir.constant(3 : i32) : i32
  %c4 = llvm.mlir.constant(4 : i32) : i32
  %safe = llvm.add %i, %c3 overflow<nsw> : i32
  %wraps = llvm.add %i, %c4 : i32
  %wide = llvm.sext %safe : i32 to i64
  %a = llvm.getelementptr %p[%wide] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %b = llvm.getelementptr %p[%wraps] : (!llvm.ptr, i32) -> !llvm.ptr, f32
  llvm.store %a, %b : !llvm.ptr, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @convergent
// CHECK-COUNT-2: nvvm.shfl.sync
// CHECK-COUNT-2: llvm.load volatile
llvm.func @convergent(%x: i32, %p: !llvm.ptr) {
  %a = nvvm.shfl.sync bfly %x, %x, %x, %x : i32 -> i32
  %b = nvvm.shfl.sync bfly %x, %x, %x, %x : i32 -> i32
  %c = llvm.load volatile %p : !llvm.ptr -> i32
  %d = llvm.load volatile %p : !llvm.ptr -> i32
  llvm.call @use(%a, %b) : (i32, i32) -> ()
  llvm.return
}

// CHECK-LABEL: @decided
// CHECK-NEXT: %[[C:.*]] = llvm.mlir.constant(18446744073709551616 : i128)
// CHECK-NOT: llvm.cond_br
// CHECK: llvm.return %[[C]]
llvm.func @decided(%x: i128) -> i128 {
  %half = llvm.mlir.constant(4294967296 : i128) : i128
  %square = llvm.mul %half, %half : i128
  %less = llvm.icmp "ult" %half, %square : i128
  llvm.cond_br %less, ^join(%square : i128), ^join(%x : i128)
^join(%r: i128):
  llvm.return %r : i128
}

// The sum of two 16-bit numbers has 17 bits: extending it from those changes nothing, and from 16 it may.
// CHECK-LABEL: @signs
// CHECK: %[[SUM:.*]] = llvm.add
// CHECK-NEXT: %[[CUT:.*]] = llvm.trunc %[[SUM]] : i32 to i16
// CHECK-NEXT: %[[WRAPPED:.*]] = llvm.sext %[[CUT]]
// CHECK-NEXT: llvm.call @use(%[[SUM]], %[[WRAPPED]])
// CHECK-NEXT: %[[SIGN:.*]] = llvm.lshr %[[SUM]]
// CHECK-NEXT: llvm.call @use(%[[SUM]], %[[SIGN]])
llvm.func @signs(%x: i16, %y: i16) {
  %c15 = llvm.mlir.constant(15 : i32) : i32
  %c31 = llvm.mlir.constant(31 : i32) : i32
  %a = llvm.sext %x : i16 to i32
  %b = llvm.sext %y : i16 to i32
  %sum = llvm.add %a, %b : i32
  %up = llvm.shl %sum, %c15 : i32
  %down = llvm.ashr %up, %c15 : i32
  %cut = llvm.trunc %sum : i32 to i16
  %wrapped = llvm.sext %cut : i16 to i32
  llvm.call @use(%down, %wrapped) : (i32, i32) -> ()
  %whole = llvm.trunc %sum : i32 to i17
  %same = llvm.sext %whole : i17 to i32
  %spread = llvm.ashr %sum, %c15 : i32
  %sign = llvm.lshr %spread, %c31 : i32
  llvm.call @use(%same, %sign) : (i32, i32) -> ()
  llvm.return
}
