; RUN: %npy make %t.in.npy "arange(160, dtype=float32) * 0.75 - 9"
; RUN: skerry run %s --block 80 in:%t.in.npy out:%t.npy:f32:80x4 | FileCheck %s
; RUN: %npy is %t.npy "[c_[x - floor(x), floor(x), cumsum(x) - x, nextafter(x, float32(200))] for x in [float32(arange(80) * 1.5 - 9)[::-1]]][0]"
; CHECK: 3,-4
target triple = "spir64"

@tile = internal addrspace(3) global [80 x float] undef, align 4
@format = addrspace(2) constant [7 x i8] c"%v2hd\0A\00"

declare i64 @_Z12get_local_idj(i32)
declare target("spirv.Event") @_Z29async_work_group_strided_copyPU3AS3fPU3AS1Kfmm9ocl_event(ptr addrspace(3), ptr addrspace(1), i64, i64, target("spirv.Event"))
declare void @_Z17wait_group_eventsiP9ocl_event(i32, ptr)
declare float @_Z5fractfPf(float, ptr)
declare float @_Z9nextafterff(float, float)
declare float @_Z29work_group_scan_exclusive_addf(float)
declare i32 @printf(ptr addrspace(2), ...)

define spir_kernel void @library(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %events = alloca target("spirv.Event")
  %whole = alloca float
  %event = call target("spirv.Event") @_Z29async_work_group_strided_copyPU3AS3fPU3AS1Kfmm9ocl_event(ptr addrspace(3) @tile, ptr addrspace(1) %in, i64 80, i64 2, target("spirv.Event") zeroinitializer)
  store target("spirv.Event") %event, ptr %events
  call void @_Z17wait_group_eventsiP9ocl_event(i32 1, ptr %events)
  %id = call i64 @_Z12get_local_idj(i32 0)
  %mirrored = sub i64 79, %id
  %slot = getelementptr float, ptr addrspace(3) @tile, i64 %mirrored
  %x = load float, ptr addrspace(3) %slot
  %fraction = call float @_Z5fractfPf(float %x, ptr %whole)
  %floor = load float, ptr %whole
  %before = call float @_Z29work_group_scan_exclusive_addf(float %x)
  %next = call float @_Z9nextafterff(float %x, float 200.0)
  %v0 = insertelement <4 x float> poison, float %fraction, i32 0
  %v1 = insertelement <4 x float> %v0, float %floor, i32 1
  %v2 = insertelement <4 x float> %v1, float %before, i32 2
  %v3 = insertelement <4 x float> %v2, float %next, i32 3
  %target = getelementptr <4 x float>, ptr addrspace(1) %out, i64 %id
  store <4 x float> %v3, ptr addrspace(1) %target
  call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @format, <2 x i16> <i16 3, i16 -4>)
  ret void
}
