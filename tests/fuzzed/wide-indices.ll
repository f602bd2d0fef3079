; Indices of more than a word are cut to the pointer's width on every target.
; REQUIRES: vulkan, opencl
; RUN: rm -rf %t && mkdir %t && cd %t && %npy make cpu.npy 'array([10, 20, 30, 40], int32)'
; RUN: cp cpu.npy ptx.npy && cp cpu.npy r600.npy && cp cpu.npy vulkan.npy
; RUN: skerry run %s --compare cpu,vulkan inout:vulkan.npy i32:1
; RUN: skerry run %s --compare cpu,opencl inout:cpu.npy i32:1 && %npy is cpu.npy '[10, 20, 30, 29]'
; RUN: skerry compile %s --target sm_80 -o k.ptx && skerry run k.ptx inout:ptx.npy i32:1 && cmp cpu.npy ptx.npy
; RUN: sed 's/^define ptx_kernel/target triple = "r600--" define amdgpu_kernel/' %s > r600.ll
; RUN: skerry run r600.ll --on r600 inout:r600.npy i32:1 && cmp cpu.npy r600.npy

define ptx_kernel void @k(ptr addrspace(1) %p, i32 %i) {
  %index = sext i32 %i to i100
  %back = sub i100 0, %index
  %all = load <4 x i32>, ptr addrspace(1) %p
  %old = extractelement <4 x i32> %all, i100 %index
  %changed = insertelement <4 x i32> %all, i32 9, i100 %index
  %slot = alloca <4 x i32>, addrspace(5)
  store <4 x i32> %changed, ptr addrspace(5) %slot
  %member = getelementptr [4 x i32], ptr addrspace(5) %slot, i128 0, i100 %index
  %new = load i32, ptr addrspace(5) %member
  %end = getelementptr i32, ptr addrspace(1) %p, i32 4
  %last = getelementptr i32, ptr addrspace(1) %end, i100 %back
  %sum = add i32 %old, %new
  store i32 %sum, ptr addrspace(1) %last
  ret void
}
