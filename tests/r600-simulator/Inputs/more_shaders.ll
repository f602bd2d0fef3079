; Shaders that llc does not compile, or not rightly.
define amdgpu_ps void @fetches(<4 x float> inreg %place, <4 x i32> inreg %texel) {
  %level = call <4 x float> @llvm.r600.txl(<4 x float> %place, i32 0, i32 0, i32 0, i32 18, i32 0, i32 0, i32 0, i32 0, i32 0)
  %biased = call <4 x float> @llvm.r600.txb(<4 x float> %place, i32 0, i32 0, i32 0, i32 18, i32 0, i32 0, i32 0, i32 0, i32 0)
  %sum = fadd <4 x float> %level, %biased
  call void @llvm.r600.store.swizzle(<4 x float> %sum, i32 0, i32 0)
  %bits = call <4 x i32> @llvm.r600.txf(<4 x i32> %texel, i32 2, i32 0, i32 0, i32 18, i32 0, i32 0, i32 0, i32 0, i32 0)
  %loaded = bitcast <4 x i32> %bits to <4 x float>
  call void @llvm.r600.store.swizzle(<4 x float> %loaded, i32 1, i32 0)
  %size = call <4 x i32> @llvm.r600.txq(<4 x i32> zeroinitializer, i32 0, i32 0, i32 0, i32 18, i32 0, i32 0, i32 0, i32 0, i32 0)
  %real = sitofp <4 x i32> %size to <4 x float>
  call void @llvm.r600.store.swizzle(<4 x float> %real, i32 2, i32 0)
  %across = call <4 x float> @llvm.r600.ddx(<4 x float> %place, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0)
  %down = call <4 x float> @llvm.r600.ddy(<4 x float> %place, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0)
  %gradients = shufflevector <4 x float> %across, <4 x float> %down, <4 x i32> <i32 0, i32 1, i32 4, i32 5>
  call void @llvm.r600.store.swizzle(<4 x float> %gradients, i32 3, i32 0)
  %one = call <4 x float> @llvm.r600.txlc(<4 x float> %place, i32 0, i32 0, i32 0, i32 18, i32 0, i32 0, i32 0, i32 0, i32 0)
  %other = call <4 x float> @llvm.r600.txbc(<4 x float> %place, i32 0, i32 0, i32 0, i32 18, i32 0, i32 0, i32 0, i32 0, i32 0)
  %both = fadd <4 x float> %one, %other
  call void @llvm.r600.store.swizzle(<4 x float> %both, i32 4, i32 0)
  ret void
}

; Exports and a kill in branches.
define amdgpu_ps void @branches(<4 x float> inreg %input) {
entry:
  %x = extractelement <4 x float> %input, i32 0
  %y = extractelement <4 x float> %input, i32 1
  %isPositive = fcmp ogt float %x, 0.0
  br i1 %isPositive, label %positive, label %negative
positive:
  %double = fadd <4 x float> %input, %input
  call void @llvm.r600.store.swizzle(<4 x float> %double, i32 0, i32 0)
  ret void
negative:
  call void @llvm.r600.kill(float %y)
  call void @llvm.r600.store.swizzle(<4 x float> %input, i32 0, i32 0)
  ret void
}

; One word of a constant buffer at a variable index, beside a texture fetch.
define amdgpu_vs void @word(<4 x float> inreg %input) {
  %x = extractelement <4 x float> %input, i32 0
  %index = fptosi float %x to i32
  %entry = getelementptr float, ptr addrspace(9) null, i32 %index
  %pair = load <2 x float>, ptr addrspace(9) %entry, align 4
  %lanes = insertelement <4 x i32> zeroinitializer, i32 %index, i32 0
  %size = call <4 x i32> @llvm.r600.txq(<4 x i32> %lanes, i32 0, i32 0, i32 0, i32 18, i32 0, i32 0, i32 0, i32 0, i32 0)
  %real = sitofp <4 x i32> %size to <4 x float>
  %wide = shufflevector <2 x float> %pair, <2 x float> poison, <4 x i32> <i32 0, i32 1, i32 0, i32 0>
  %all = shufflevector <4 x float> %wide, <4 x float> %real, <4 x i32> <i32 0, i32 1, i32 4, i32 5>
  call void @llvm.r600.store.swizzle(<4 x float> %all, i32 60, i32 1)
  ret void
}
