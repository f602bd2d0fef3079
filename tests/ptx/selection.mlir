// The instructions that matter to the quality of the code.
// RUN: skerry compile %s --target sm_90 -O0 -o %t.ptx && FileCheck %s < %t.ptx
// RUN: skerry compile %s --target sm_90 -O0 --fp-contract fast | FileCheck %s --check-prefix=FUSED
// RUN: %if ptxas %{ ptxas -arch=sm_90 %t.ptx -o %t.o %}

// CHECK-LABEL: .entry addresses(
// CHECK-NEXT: .param
// CHECK: .reqntid 128, 1, 1
// CHECK-NEXT: .maxnreg 64
// CHECK-NEXT: .explicitcluster
// CHECK-NEXT: .reqnctapercluster 2, 1, 1
// CHECK: mad.lo.s32 [[I:%r[0-9]+]], %r{{[0-9]+}}, 128, %r{{[0-9]+}};
// CHECK: mul.wide.s32 [[OFFSET:%rd[0-9]+]], [[I]], 64;
// CHECK: add.s64 [[ROW:%rd[0-9]+]], %rd0, [[OFFSET]];
// CHECK-NOT: add.s64
// CHECK: ld.global.nc.v4.b32 {{.*}}, [[[ROW]]+16];
// CHECK: st.global.v2.b32 [[[ROW]]+-8],
// CHECK: st.global.v2.b32 [[[ROW]]],
llvm.func @addresses(%rows: !llvm.ptr<1>) attributes {nvvm.kernel, nvvm.reqntid = array<i32: 128, 1, 1>,
    nvvm.maxnreg = 64 : i32, nvvm.cluster_dim = array<i32: 2, 1, 1>} {
  %size = llvm.mlir.constant(128 : i32) : i32
  %block = nvvm.read.ptx.sreg.ctaid.x : i32
  %thread = nvvm.read.ptx.sreg.tid.x : i32
  %start = llvm.mul %block, %size : i32
  %i = llvm.add %thread, %start : i32
  %from = llvm.getelementptr %rows[%i, 4] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, !llvm.array<16 x f32>
  %halves = llvm.load %from invariant {alignment = 16} : !llvm.ptr<1> -> vector<8xf16>
  %to = llvm.getelementptr %from[-6] : (!llvm.ptr<1>) -> !llvm.ptr<1>, f32
  llvm.store %halves, %to {alignment = 8} : vector<8xf16>, !llvm.ptr<1>
  llvm.return
}

// CHECK-LABEL: rounding(
// CHECK: mul.rn.f32
// CHECK: add.f32 {{.*}}, 0f3F000000;
// CHECK: div.rn.f32
// CHECK: div.approx.f32
// CHECK: sqrt.rn.f32
// CHECK: max.NaN.f32
// CHECK: ex2.approx.f32
// FUSED-LABEL: rounding(
// FUSED: fma.rn.f32
llvm.func @rounding(%a: f32, %b: f32) -> f32 {
  %half = llvm.mlir.constant(0.5 : f32) : f32
  %0 = llvm.fmul %a, %b : f32
  %1 = llvm.fadd %0, %half {fastmathFlags = #llvm.fastmath<contract>} : f32
  %2 = llvm.fdiv %1, %b : f32
  %3 = llvm.fdiv %2, %a {fastmathFlags = #llvm.fastmath<afn>} : f32
  %4 = llvm.intr.sqrt(%3) : (f32) -> f32
  %5 = llvm.intr.maximum(%4, %a) : (f32, f32) -> f32
  %6 = llvm.call_intrinsic "llvm.nvvm.ex2.approx.f"(%5) : (f32) -> f32
  llvm.return %6 : f32
}

// CHECK-LABEL: packed(
// CHECK-COUNT-2: cvt.rn.f16x2.f32
// CHECK-COUNT-2: add.rn.f16x2
llvm.func @packed(%a: vector<4xf32>, %b: vector<4xf16>) -> vector<4xf16> {
  %0 = llvm.fptrunc %a : vector<4xf32> to vector<4xf16>
  %1 = llvm.fadd %0, %b : vector<4xf16>
  llvm.return %1 : vector<4xf16>
}

// Triton gives an intrinsic without a result the type !llvm.void, and moves 8-bit floats a byte at a time.
// CHECK-LABEL: bytes(
// CHECK: barrier.sync
// CHECK-NOT: prmt
// CHECK: mov.b32 %r{{[0-9]+}}, {%rs0, %rs1};
llvm.func @bytes(%a: vector<2xi8>, %b: vector<2xi8>, %barrier: i32) -> vector<4xi8> {
  %void = llvm.call_intrinsic "llvm.nvvm.barrier.cta.sync.all"(%barrier) : (i32) -> !llvm.void
  nvvm.barrier id = %barrier loc("bytes.py":1:1)
  %0 = llvm.shufflevector %a, %b [0, 1, 2, 3] : vector<2xi8>
  llvm.return %0 : vector<4xi8>
}

// CHECK-LABEL: directed(
// CHECK: cvt.rp.f64.s64
// CHECK: cvt.rz.f32.f64
// CHECK: cvt.rn.f16.f32
llvm.func @directed(%a: i64) -> f16 {
  %0 = llvm.intr.experimental.constrained.sitofp %a upward ignore : i64 to f64
  %1 = llvm.intr.experimental.constrained.fptrunc %0 towardzero ignore : f64 to f32
  %2 = llvm.intr.experimental.constrained.fptrunc %1 tonearest ignore : f32 to f16
  llvm.return %2 : f16
}

// CHECK-LABEL: division(
// CHECK-NOT: div.u64
// CHECK: mul.hi.u64
llvm.func @division(%a: i64) -> i64 {
  %ten = llvm.mlir.constant(10 : i64) : i64
  %0 = llvm.udiv %a, %ten : i64
  llvm.return %0 : i64
}

// CHECK-LABEL: orderings(
// CHECK: atom.relaxed.sys.global.add.u32
// CHECK: atom.acq_rel.cta.global.max.u32
// CHECK: fence.sc.gpu;
// CHECK: ld.acquire.gpu.global.b32
// CHECK: st.release.cluster.global.b32
llvm.func @orderings(%p: !llvm.ptr<1>, %x: i32) {
  %0 = llvm.atomicrmw add %p, %x monotonic : !llvm.ptr<1>, i32
  %1 = llvm.atomicrmw umax %p, %x syncscope("block") acq_rel : !llvm.ptr<1>, i32
  %2 = llvm.load %p atomic syncscope("device") seq_cst {alignment = 4} : !llvm.ptr<1> -> i32
  llvm.store %2, %p atomic syncscope("cluster") release {alignment = 4} : i32, !llvm.ptr<1>
  llvm.return
}

// CHECK-LABEL: rolled(
// CHECK: [[LOOP:\$L[0-9]+]]:
// CHECK-NEXT: .pragma "nounroll";
// CHECK: .loc [[FILE:[0-9]+]] 7 3
// CHECK: bra [[LOOP]];
// CHECK: .file [[FILE]] "caf\303\251 \042a\042\134\012.py"
llvm.func @rolled(%p: !llvm.ptr<1>) {
  llvm.br ^loop
^loop:
  %again = llvm.load volatile %p : !llvm.ptr<1> -> i1 loc("café \"a\"\\\n.py":7:3)
  llvm.cond_br %again, ^loop, ^end {loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}
^end:
  llvm.return
}
