; What MLIR's importer drops or refuses survives import and export, and mlir-opt can still read the module in between.
; RUN: skerry translate --import-llvm %s -o %t.mlir 2>&1 | count 0
; RUN: skerry translate --mlir-to-llvmir %t.mlir | opt -S | FileCheck %s
; RUN: %if mlir %{ mlir-opt %t.mlir -o /dev/null %}

; CHECK: target datalayout = "e-i64:64-v16:16-ni:7"
target datalayout = "e-i64:64-v16:16-ni:7"

; CHECK: @slot = dllexport thread_local(initialexec) externally_initialized global i32 0, partition "p", code_model "large", !kind ![[KIND:[0-9]+]]
@slot = dllexport thread_local(initialexec) externally_initialized global i32 0, partition "p", code_model "large", !kind !0
@image = addrspace(1) global i64 0

; CHECK-LABEL: define float @promises(ptr swiftself "tag"="x" %0, float nofpclass(nan inf) %1, i32 %2) !kernel_arg_type
define float @promises(ptr swiftself "tag"="x" %p, float nofpclass(nan inf) %x, i32 %i) !kernel_arg_type !1 {
  ; CHECK: load i32, {{.*}} !range ![[RANGE:[0-9]+]], !noundef
  %n = load i32, ptr %p, !range !2, !noundef !3
  ; CHECK: load ptr, {{.*}} !nonnull !{{.*}} !align
  %q = load ptr, ptr %p, !nonnull !3, !align !4
  ; CHECK: icmp samesign ult
  %c = icmp samesign ult i32 %n, %i
  ; CHECK: fdiv float {{.*}} !fpmath ![[ULP:[0-9]+]]
  %d = fdiv float 1.0, %x, !fpmath !5
  ; CHECK: fptrunc nnan float
  %h = fptrunc nnan float %d to half
  ; CHECK: atomicrmw fadd {{.*}} !amdgpu.no.remote.memory
  %old = atomicrmw fadd ptr %q, float %d monotonic, !amdgpu.no.remote.memory !3
  ; CHECK: store i32 1, {{.*}} !tbaa ![[SIZED:[0-9]+]]
  store i32 1, ptr %q, !tbaa !6
  ret float %old
}

; CHECK-LABEL: define i64 @calls
define i64 @calls(double %x) strictfp {
  ; CHECK: call double @llvm.experimental.constrained.fma.f64(double %0, double %0, double %0, metadata !"round.upward", metadata !"fpexcept.strict") #[[STRICT:[0-9]+]]
  %y = call double @llvm.experimental.constrained.fma.f64(double %x, double %x, double %x, metadata !"round.upward", metadata !"fpexcept.strict") strictfp
  ; CHECK: call void asm sideeffect "sync", ""() #[[CONVERGENT:[0-9]+]]
  call void asm sideeffect "sync", ""() convergent
  ; CHECK: call void @sink(double %{{.*}}) #[[COLD:[0-9]+]] [ "deopt"(i32 7) ]
  call void @sink(double %y) cold nobuiltin [ "deopt"(i32 7) ]
  ; CHECK: call i64 @llvm.read_register.i64(metadata ![[SP:[0-9]+]])
  %sp = call i64 @llvm.read_register.i64(metadata !{!"sp"})
  ret i64 %sp
}
declare void @sink(double)

; CHECK-DAG: attributes #[[STRICT]] = { strictfp }
; CHECK-DAG: attributes #[[CONVERGENT]] = { convergent }
; CHECK-DAG: attributes #[[COLD]] = { cold nobuiltin }
; CHECK-DAG: !nvvm.annotations = !{![[TEXTURE:[0-9]+]]}
; CHECK-DAG: ![[TEXTURE]] = !{ptr addrspace(1) @image, !"texture", i32 1}
; CHECK-DAG: = !{i32 1, !"wide", i64 5000000000}
; CHECK-DAG: ![[KIND]] = distinct !{null, !"a"}
; CHECK-DAG: ![[RANGE]] = !{i32 0, i32 9}
; CHECK-DAG: ![[ULP]] = !{float 2.500000e+00}
; CHECK-DAG: ![[SIZED]] = !{!{{.*}}, i64 0, i64 4}
; CHECK-DAG: ![[SP]] = !{!"sp"}
!nvvm.annotations = !{!9}
!llvm.module.flags = !{!10}
!0 = distinct !{null, !"a"}
!1 = !{!"int*", !"float", !"int"}
!2 = !{i32 0, i32 9}
!3 = !{}
!4 = !{i64 16}
!5 = !{float 2.5}
!6 = !{!7, !7, i64 0, i64 4}
!7 = !{!8, i64 4, !"int"}
!8 = !{!"root"}
!9 = !{ptr addrspace(1) @image, !"texture", i32 1}
!10 = !{i32 1, !"wide", i64 5000000000}
