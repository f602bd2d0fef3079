; to_global, to_local and to_private tell where a generic pointer points.
; REQUIRES: vulkan, spirv-tools
; RUN: skerry run %s --on vulkan --grid 1 --block 3 out:%t.npy:i32:3 local:4
; RUN: %npy is %t.npy '[1, 2, 4]'
; RUN: skerry compile %s --target opencl --validate -o %t.spv

declare ptr addrspace(1) @__to_global(ptr addrspace(4))
declare ptr addrspace(3) @__to_local(ptr addrspace(4))
declare ptr @__to_private(ptr addrspace(4))
declare i64 @_Z12get_local_idj(i32)

define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(3) %shared) {
  %slot = alloca i32
  %thread = call i64 @_Z12get_local_idj(i32 0)
  %first = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  %second = addrspacecast ptr addrspace(3) %shared to ptr addrspace(4)
  %third = addrspacecast ptr %slot to ptr addrspace(4)
  %is_first = icmp eq i64 %thread, 0
  %is_second = icmp eq i64 %thread, 1
  %other = select i1 %is_second, ptr addrspace(4) %second, ptr addrspace(4) %third
  %any = select i1 %is_first, ptr addrspace(4) %first, ptr addrspace(4) %other
  %global = call ptr addrspace(1) @__to_global(ptr addrspace(4) %any)
  %local = call ptr addrspace(3) @__to_local(ptr addrspace(4) %any)
  %private = call ptr @__to_private(ptr addrspace(4) %any)
  %is_global = icmp ne ptr addrspace(1) %global, null
  %is_local = icmp ne ptr addrspace(3) %local, null
  %is_private = icmp ne ptr %private, null
  %one = select i1 %is_global, i32 1, i32 0
  %two = select i1 %is_local, i32 2, i32 0
  %four = select i1 %is_private, i32 4, i32 0
  %three = or i32 %one, %two
  %all = or i32 %three, %four
  %place = getelementptr i32, ptr addrspace(1) %out, i64 %thread
  store i32 %all, ptr addrspace(1) %place
  ret void
}
