; Intrinsics that no MLIR op exports to.
; REQUIRES: ptxas
; RUN: skerry compile %s --target sm_120a -o %t.ptx
; RUN: FileCheck %s < %t.ptx
; RUN: ptxas -arch=sm_120a %t.ptx -o %t.cubin

; CHECK-LABEL: .entry threads
; CHECK: activemask.b32 [[MASK:%r[0-9]+]];
; CHECK: elect.sync {{%r[0-9]+}}|{{%p[0-9]+}}, [[MASK]];
; CHECK: barrier.sync 3;
; CHECK: barrier.arrive 2, 64;
; CHECK: bar.arrive 1, 96;
; CHECK: bar.red.popc.u32 {{%r[0-9]+}}, 5, 64, %p
; CHECK: barrier.red.or.pred {{%p[0-9]+}}, 0, %p
; CHECK: mov.u32 {{%r[0-9]+}}, %pm2;
; CHECK: getctarank.u64
; CHECK: %is_explicit_cluster;
define ptx_kernel void @threads(ptr %out) {
  %mask = call i32 @llvm.nvvm.activemask()
  %elected = call {i32, i1} @llvm.nvvm.elect.sync(i32 %mask)
  %is_leader = extractvalue {i32, i1} %elected, 1
  call void @llvm.nvvm.barrier.cta.sync.all(i32 3)
  call void @llvm.nvvm.barrier.cta.arrive.count(i32 2, i32 64)
  call void @llvm.nvvm.barrier.cta.arrive.aligned.count(i32 1, i32 96)
  %count = call i32 @llvm.nvvm.barrier.cta.red.popc.aligned.count(i32 5, i32 64, i1 %is_leader)
  %any = call i1 @llvm.nvvm.barrier.cta.red.or.all(i32 0, i1 %is_leader)
  %events = call i32 @llvm.nvvm.read.ptx.sreg.pm2()
  %rank = call i32 @llvm.nvvm.getctarank(ptr %out)
  store volatile i32 %rank, ptr %out
  %is_cluster = call i1 @llvm.nvvm.is_explicit_cluster()
  store volatile i1 %is_cluster, ptr %out
  ret void
}

; CHECK-LABEL: .entry memory
; CHECK: mbarrier.arrive_drop.b64 [[STATE:%rd[0-9]+]], [
; CHECK: mbarrier.test_wait.shared.b64 {{.*}}, [[STATE]];
; CHECK: mbarrier.pending_count.b64 {{.*}}, [[STATE]];
; CHECK: cp.async.wait_all;
; CHECK: discard.global.L2 [{{.*}}], 128;
; CHECK: applypriority.global.L2::evict_normal [{{.*}}], 128;
; CHECK: cp.async.bulk.prefetch.L2.global [{{.*}}], 64;
define ptx_kernel void @memory(ptr %generic, ptr addrspace(3) %shared, ptr addrspace(1) %global) {
  %state = call i64 @llvm.nvvm.mbarrier.arrive.drop(ptr %generic)
  %is_done = call i1 @llvm.nvvm.mbarrier.test.wait.shared(ptr addrspace(3) %shared, i64 %state)
  %pending = call i32 @llvm.nvvm.mbarrier.pending.count(i64 %state)
  store i32 %pending, ptr addrspace(1) %global
  call void @llvm.nvvm.cp.async.wait.all()
  call void @llvm.nvvm.discard.global.L2(ptr addrspace(1) %global, i64 128)
  call void @llvm.nvvm.applypriority.global.L2.evict.normal(ptr addrspace(1) %global, i64 128)
  call void @llvm.nvvm.cp.async.bulk.prefetch.L2(ptr addrspace(1) %global, i32 64, i64 %state, i1 false)
  ret void
}

; CHECK-LABEL: .entry matrices
; CHECK: wmma.mma.xor.popc.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32
; CHECK: wmma.mma.sync.aligned.row.col.m8n8k32.s32.u4.u4.s32.satfinite
; CHECK: wmma.mma.sync.aligned.col.row.m8n8k4.rz.f64.f64.f64.f64
; CHECK: mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4.f32.e2m1.e3m2.f32
define ptx_kernel void @matrices(ptr %out, i32 %i, float %f, double %d) {
  %bits = call {i32, i32} @llvm.nvvm.wmma.m8n8k128.mma.xor.popc.row.col.b1(i32 %i, i32 %i, i32 0, i32 0)
  %first = extractvalue {i32, i32} %bits, 0
  %nibbles = call {i32, i32} @llvm.nvvm.wmma.m8n8k32.mma.row.col.u4.satfinite(i32 %i, i32 %i, i32 %first, i32 0)
  %second = extractvalue {i32, i32} %nibbles, 1
  %wide = call {double, double} @llvm.nvvm.wmma.m8n8k4.mma.col.row.rz.f64(double %d, double %d, double %d, double %d)
  %third = extractvalue {double, double} %wide, 0
  store volatile double %third, ptr %out
  %narrow = call {float, float, float, float} @llvm.nvvm.mma.m16n8k32.row.col.kind.f8f6f4.f32.e2m1.e3m2.f32(
      i32 %second, i32 %i, i32 %i, i32 %i, i32 %i, i32 %i, float %f, float %f, float %f, float %f)
  %fourth = extractvalue {float, float, float, float} %narrow, 3
  store volatile float %fourth, ptr %out
  ret void
}
