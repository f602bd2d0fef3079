; On gfx11, LLVM loses the value of a 16-bit vector that is widened to 64 bits, and crashes when it prints that.
; RUN: skerry compile %s --target gfx1100 -O0 --emit asm -o %t.s
; RUN: skerry compile %s --target gfx1151 -O3 --emit asm -o %t.s
; RUN: skerry compile %s --target gfx1100 -o %t.hsaco && llvm-objdump -d %t.hsaco | FileCheck %s

; CHECK-LABEL: <halves>:
; CHECK: global_load_{{.*}} v[[VALUE:[0-9]+]],
; CHECK-NOT: v_{{.*}} v[[VALUE]],
; CHECK: ds_store_b64 v{{[0-9]+}}, v[[[VALUE]]:
define amdgpu_kernel void @halves(ptr addrspace(1) %in, ptr addrspace(3) %out) {
  %self = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %in, i32 %self
  %narrow = load <1 x bfloat>, ptr addrspace(1) %at
  %wide = shufflevector <1 x bfloat> %narrow, <1 x bfloat> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>
  store <4 x bfloat> %wide, ptr addrspace(3) %out
  ret void
}

define amdgpu_kernel void @bytes(<2 x i8> %narrow, ptr addrspace(3) %out) "target-features"="+dpp" {
  %wide = shufflevector <2 x i8> %narrow, <2 x i8> poison,
                        <8 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>
  store <8 x i8> %wide, ptr addrspace(3) %out
  ret void
}
