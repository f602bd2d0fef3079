; RUN: skerry run %s --kernel scalars --block 1 out:%t.npy:u32:8
; RUN: %npy is %t.npy "[0x80ff4400, 2**32 - 1, 1, 0x80441234, 0x7f441234, 0x3fc00000, 0x145f306d, 2]"
; RUN: skerry run %s --kernel scalars --target gfx950 --block 1 out:%t.npy:u32:8
; RUN: %npy is %t.npy "[0x80ff4400, 2**32 - 1, 1, 0x7f3c1234, 0x7e3c1234, 0x3fc00000, 0x145f306d, 2]"
; RUN: %npy make %t.in.npy "arange(64, dtype=float32)"
; RUN: skerry run %s --kernel blocks --block 64 in:%t.in.npy out:%t.npy:f32:64x4
; RUN: %npy is %t.npy "outer(roll(arange(64), -16), arange(8, 12))"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @scalars(ptr addrspace(1) %out) {
  %bytes = call i32 @llvm.amdgcn.perm(i32 u0x11223344, i32 u0x80667788, i32 u0x0309040c)
  %field = call i32 @llvm.amdgcn.sbfe.i32(i32 240, i32 4, i32 3)
  %dot = call i32 @llvm.amdgcn.sdot4(i32 511, i32 514, i32 1, i1 false)
  %overflowed = call i32 @llvm.amdgcn.cvt.pk.fp8.f32(float 1.5, float 1000.0, i32 u0x1234, i1 true)
  call void @llvm.amdgcn.s.setreg(i32 1473, i32 1)
  call void asm sideeffect "s_waitcnt lgkmcnt(0)", ""()
  %clamped = call i32 @llvm.amdgcn.cvt.pk.fp8.f32(float 1.5, float 1000.0, i32 u0x1234, i1 true)
  %real = call float @llvm.amdgcn.cvt.f32.fp8(i32 %clamped, i32 2)
  %back = bitcast float %real to i32
  %segment = call double @llvm.amdgcn.trig.preop.f64(double 1.0, i32 0)
  %scaled = fmul double %segment, 536870912.0
  %leading = fptoui double %scaled to i32
  %power = call i32 @llvm.amdgcn.frexp.exp.i32.f32(float 2.5)
  %hidden = call i32 asm "", "=v,0"(i32 %power)
  %v0 = insertelement <8 x i32> poison, i32 %bytes, i32 0
  %v1 = insertelement <8 x i32> %v0, i32 %field, i32 1
  %v2 = insertelement <8 x i32> %v1, i32 %dot, i32 2
  %v3 = insertelement <8 x i32> %v2, i32 %overflowed, i32 3
  %v4 = insertelement <8 x i32> %v3, i32 %clamped, i32 4
  %v5 = insertelement <8 x i32> %v4, i32 %back, i32 5
  %v6 = insertelement <8 x i32> %v5, i32 %leading, i32 6
  %v7 = insertelement <8 x i32> %v6, i32 %hidden, i32 7
  store <8 x i32> %v7, ptr addrspace(1) %out
  ret void
}

@staged = addrspace(3) global [64 x float] poison

; All 16 blocks take the A of block 2, and B is rotated by 16 lanes.
define amdgpu_kernel void @blocks(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %source = getelementptr float, ptr addrspace(1) %in, i32 %lane
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %source, ptr addrspace(3) @staged, i32 4, i32 0, i32 0)
  %slot = getelementptr float, ptr addrspace(3) @staged, i32 %lane
  %x = load float, ptr addrspace(3) %slot
  %product = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %x, float %x, <4 x float> zeroinitializer, i32 4, i32 2, i32 3)
  %target = getelementptr <4 x float>, ptr addrspace(1) %out, i32 %lane
  store <4 x float> %product, ptr addrspace(1) %target
  ret void
}
