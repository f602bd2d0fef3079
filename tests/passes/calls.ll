; A call that must stay takes values in the place of a copy on the stack, and learns its pointer's space.
; RUN: skerry compile %s --target sm_80 --emit mlir --verify-each | FileCheck %s --implicit-check-not=llvm.alloca
; RUN: skerry compile %s --target sm_80 --emit mlir --fp-contract fast | FileCheck %s --check-prefix=CONTRACT
; RUN: skerry compile %s --target sm_80 -o %t.ptx --print-after promote-parameters 2>&1 | FileCheck %s --check-prefix=DUMP

; CHECK: llvm.func internal @sum(%arg0: !llvm.ptr{{[^,]*}}, %arg1: f32{{[^,]*}}, %arg2: f32{{[^,]*}})
; CHECK: llvm.fadd %arg1, %arg2 : f32
; CHECK: llvm.store {{.*}} : f32, !llvm.ptr<1>
; CONTRACT: llvm.fadd {{.*}}#llvm.fastmath<contract>
; DUMP: IR Dump After promote-parameters
define linkonce_odr void @sum(ptr %out, ptr byval([2 x float]) align 4 %pair, i32 %unused) noinline {
  %second = getelementptr float, ptr %pair, i32 1
  %a = load float, ptr %pair
  %b = load float, ptr %second
  %r = fadd float %a, %b
  store float %r, ptr %out
  ret void
}

; CHECK: llvm.call @sum(%arg0, %arg1, %arg2)
define ptx_kernel void @k(ptr %out, float %a, float %b) {
  %pair = alloca [2 x float]
  %second = getelementptr float, ptr %pair, i32 1
  store float %a, ptr %pair
  store float %b, ptr %second
  call void @sum(ptr %out, ptr byval([2 x float]) align 4 %pair, i32 7)
  ret void
}

; A lambda's captured reference is read by its caller.
; CHECK: llvm.func internal @captured(%arg0: i32{{[^,]*}}) -> i32
define internal i32 @captured(ptr %closure) noinline {
  %reference = load ptr, ptr %closure
  %value = load i32, ptr %reference
  ret i32 %value
}

define i32 @captures(i32 %x) {
  %variable = alloca i32
  %closure = alloca ptr
  store i32 %x, ptr %variable
  store ptr %variable, ptr %closure
  %result = call i32 @captured(ptr %closure)
  ret i32 %result
}
