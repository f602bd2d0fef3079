; llc lowers images only in this old form. Its object and ours must agree on the layout of the arguments.
; RUN: %npy make %t.in.npy "arange(24, dtype=float32).reshape(2, 3, 4)"
; RUN: %npy make %t.bytes.npy "zeros((5, 6, 7, 2), uint8)"
; DEFINE: %{run} = skerry run %t.o --on r600 --block 3 image-norm:in:%t.bytes.npy image:out:%t.out.npy:f32:1x3x4 \
; DEFINE:     sampler:linear image:in:%t.in.npy sampler:nearest out:%t.facts.npy:i32:8 && \
; DEFINE:   %npy is %t.facts.npy "[7, 6, 5, 0x10D2, 0x10B2, 1, 0, 1]" && \
; DEFINE:   %npy is %t.out.npy "arange(12, 24).reshape(1, 3, 4)"
; RUN: %llc -mcpu=cypress %s -o %t.o && %{run}
; RUN: skerry compile %s --target cypress -o %t.o && %{run}

define amdgpu_kernel void @copy(ptr addrspace(1) %solid, ptr addrspace(1) %to, i32 %unused, ptr addrspace(1) %from,
                                i32 %sampler, ptr addrspace(1) %facts) {
  %size = call [3 x i32] @llvm.OpenCL.image.get.size.3d(ptr addrspace(1) %solid)
  %format = call [2 x i32] @llvm.OpenCL.image.get.format.3d(ptr addrspace(1) %solid)
  %read = call i32 @llvm.OpenCL.image.get.resource.id.2d(ptr addrspace(1) %from)
  %written = call i32 @llvm.OpenCL.image.get.resource.id.2d(ptr addrspace(1) %to)
  %state = call i32 @llvm.OpenCL.sampler.get.resource.id(i32 %sampler)
  %width = extractvalue [3 x i32] %size, 0
  %height = extractvalue [3 x i32] %size, 1
  %depth = extractvalue [3 x i32] %size, 2
  %type = extractvalue [2 x i32] %format, 0
  %order = extractvalue [2 x i32] %format, 1
  %a = insertelement <8 x i32> poison, i32 %width, i32 0
  %b = insertelement <8 x i32> %a, i32 %height, i32 1
  %c = insertelement <8 x i32> %b, i32 %depth, i32 2
  %d = insertelement <8 x i32> %c, i32 %type, i32 3
  %e = insertelement <8 x i32> %d, i32 %order, i32 4
  %f = insertelement <8 x i32> %e, i32 %read, i32 5
  %g = insertelement <8 x i32> %f, i32 %written, i32 6
  %h = insertelement <8 x i32> %g, i32 %state, i32 7
  store <8 x i32> %h, ptr addrspace(1) %facts

  %x = call i32 @llvm.r600.read.tidig.x()
  %real = uitofp i32 %x to float
  %place = insertelement <4 x float> <float 0.0, float 1.0, float 0.0, float 0.0>, float %real, i32 0
  %texture = add i32 %read, 18
  %colour = call <4 x float> @llvm.r600.tex(<4 x float> %place, i32 0, i32 0, i32 0, i32 %texture, i32 %state, i32 0, i32 0, i32 0, i32 0)
  %bits = bitcast <4 x float> %colour to <4 x i32>
  %texel = insertelement <4 x i32> zeroinitializer, i32 %x, i32 0
  call void @llvm.r600.rat.store.typed(<4 x i32> %bits, <4 x i32> %texel, i32 1)
  ret void
}

declare [3 x i32] @llvm.OpenCL.image.get.size.3d(ptr addrspace(1))
declare [2 x i32] @llvm.OpenCL.image.get.format.3d(ptr addrspace(1))
declare i32 @llvm.OpenCL.image.get.resource.id.2d(ptr addrspace(1))
declare i32 @llvm.OpenCL.sampler.get.resource.id(i32)

!opencl.kernels = !{!0}
!0 = !{ptr @copy, !1, !2, !3, !4, !5}
!1 = !{!"kernel_arg_addr_space", i32 1, i32 1, i32 0, i32 1, i32 0, i32 1}
!2 = !{!"kernel_arg_access_qual", !"read_only", !"write_only", !"none", !"read_only", !"none", !"none"}
!3 = !{!"kernel_arg_type", !"image3d_t", !"image2d_t", !"sampler_t", !"image2d_t", !"sampler_t", !"int*"}
!4 = !{!"kernel_arg_base_type", !"image3d_t", !"image2d_t", !"sampler_t", !"image2d_t", !"sampler_t", !"int*"}
!5 = !{!"kernel_arg_type_qual", !"", !"", !"", !"", !"", !""}
