; Shaders that llc compiles too. shaders.py says what each must give.
define amdgpu_vs void @transform(<4 x float> inreg %id, <4 x float> inreg %position, <4 x float> inreg %normal) {
  %row0 = load <4 x float>, ptr addrspace(8) null
  %row1 = load <4 x float>, ptr addrspace(8) getelementptr (<4 x float>, ptr addrspace(8) null, i32 1)
  %row2 = load <4 x float>, ptr addrspace(8) getelementptr (<4 x float>, ptr addrspace(8) null, i32 70)
  %x = call float @llvm.r600.dot4(<4 x float> %row0, <4 x float> %position)
  %y = call float @llvm.r600.dot4(<4 x float> %position, <4 x float> %row1)
  %z = call float @llvm.r600.dot4(<4 x float> %row2, <4 x float> %position)
  %p0 = insertelement <4 x float> <float 0.0, float 0.0, float 0.0, float 1.0>, float %x, i32 0
  %p1 = insertelement <4 x float> %p0, float %y, i32 1
  %p2 = insertelement <4 x float> %p1, float %z, i32 2
  call void @llvm.r600.store.swizzle(<4 x float> %p2, i32 60, i32 1)
  %turned = shufflevector <4 x float> %normal, <4 x float> %position, <4 x i32> <i32 2, i32 0, i32 7, i32 0>
  %square = call float @llvm.r600.dot4(<4 x float> %turned, <4 x float> %turned)
  %scale = call float @llvm.r600.recipsqrt.ieee.f32(float %square)
  %sine = call afn float @llvm.sin.f32(float %x)
  %light = call float @llvm.r600.dot4(<4 x float> %normal, <4 x float> <float 0.5, float 2.0, float 3.0, float 0.0>)
  %q0 = insertelement <4 x float> %turned, float %scale, i32 1
  %q1 = insertelement <4 x float> %q0, float %sine, i32 2
  %q2 = insertelement <4 x float> %q1, float %light, i32 3
  call void @llvm.r600.store.swizzle(<4 x float> %q2, i32 0, i32 2)
  call void @llvm.r600.store.swizzle(<4 x float> %turned, i32 1, i32 2)
  call void @llvm.r600.store.stream.output(<4 x float> %normal, i32 2, i32 0, i32 7)
  ret void
}

define amdgpu_vs void @palette(<4 x float> inreg %input) {
  %x = extractelement <4 x float> %input, i32 0
  %index = fptosi float %x to i32
  %entry = getelementptr <4 x float>, ptr addrspace(9) null, i32 %index
  %colour = load <4 x float>, ptr addrspace(9) %entry
  call void @llvm.r600.store.swizzle(<4 x float> %colour, i32 60, i32 1)
  ret void
}

define amdgpu_ps void @textured(<4 x float> inreg %place) {
  %texel = call <4 x float> @llvm.r600.tex(<4 x float> %place, i32 2, i32 -1, i32 0, i32 3, i32 1, i32 1, i32 1, i32 1, i32 1)
  %tint = load <4 x float>, ptr addrspace(8) null
  %colour = fmul <4 x float> %texel, %tint
  %w = extractelement <4 x float> %place, i32 3
  call void @llvm.r600.kill(float %w)
  call void @llvm.r600.store.swizzle(<4 x float> %colour, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @shadow(<4 x float> inreg %place) {
  %lit = call <4 x float> @llvm.r600.texc(<4 x float> %place, i32 0, i32 0, i32 0, i32 18, i32 0, i32 0, i32 0, i32 0, i32 0)
  call void @llvm.r600.store.swizzle(<4 x float> %lit, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @sky(<4 x float> inreg %direction) {
  %cube = call <4 x float> @llvm.r600.cube(<4 x float> %direction)
  %t = extractelement <4 x float> %cube, i32 0
  %s = extractelement <4 x float> %cube, i32 1
  %major = extractelement <4 x float> %cube, i32 2
  %size = call float @llvm.fabs.f32(float %major)
  %scale = fdiv afn arcp float 1.0, %size
  %u = call float @llvm.fmuladd.f32(float %s, float %scale, float 1.5)
  %v = call float @llvm.fmuladd.f32(float %t, float %scale, float 1.5)
  %face = shufflevector <4 x float> %cube, <4 x float> poison, <4 x i32> <i32 3, i32 3, i32 3, i32 3>
  %across = insertelement <4 x float> %face, float %u, i32 0
  %place = insertelement <4 x float> %across, float %v, i32 1
  %texel = call <4 x float> @llvm.r600.tex(<4 x float> %place, i32 0, i32 0, i32 0, i32 18, i32 0, i32 1, i32 1, i32 1, i32 1)
  call void @llvm.r600.store.swizzle(<4 x float> %texel, i32 0, i32 0)
  ret void
}

define amdgpu_ps void @halvings(<4 x float> inreg %input) {
entry:
  %x = extractelement <4 x float> %input, i32 0
  br label %loop
loop:
  %rest = phi float [ %x, %entry ], [ %half, %loop ]
  %count = phi i32 [ 0, %entry ], [ %more, %loop ]
  %half = fmul float %rest, 0.5
  %more = add i32 %count, 1
  %again = fcmp ogt float %half, 1.0
  br i1 %again, label %loop, label %exit
exit:
  %square = mul i32 %more, %more
  %real = sitofp i32 %square to float
  %colour = insertelement <4 x float> %input, float %real, i32 1
  call void @llvm.r600.store.swizzle(<4 x float> %colour, i32 0, i32 0)
  ret void
}
