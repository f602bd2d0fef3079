; The description of a module's kernels is the same from its source and from its binary.
; RUN: skerry compile %s --target vulkan --reflect | tee %t.json | FileCheck %s
; RUN: skerry compile %s --target vulkan -o %t.spv && skerry compile %t.spv --target vulkan --reflect | diff - %t.json
; RUN: skerry compile %s --target opencl --reflect | FileCheck %s --check-prefix=OPENCL

@table = addrspace(1) global [2 x i16] [i16 1, i16 258]
@cursor = addrspace(1) global ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @table, i64 2)
@tile = internal addrspace(3) global [10 x float] undef

; CHECK:      "name": "small"
; CHECK:      "kind": "scalar"
; CHECK-NEXT: "type": "i8"
; CHECK-NEXT: "offset": 0
; CHECK:      "kind": "buffer"
; CHECK-NEXT: "type": "ptr"
; CHECK-NEXT: "offset": 8
; CHECK:      "kind": "local"
; CHECK:      "offset": 16
; CHECK-NEXT: "size": 4
; CHECK:      "subgroup_size": 16
; CHECK-NEXT: "static_shared_bytes": 40
; CHECK:      "argument_bytes": 20
; CHECK-NEXT: "argument_buffer": false
; CHECK-NEXT: "data_offset": 24
; CHECK-NEXT: "push_constant_bytes": 32
; OPENCL:      "kind": "local"
; OPENCL-NEXT: "type": "ptr"
; OPENCL-NEXT: "size": 8
; OPENCL:      "static_shared_bytes": 40
define spir_kernel void @small(i8 %x, ptr addrspace(1) %out, ptr addrspace(3) %room) !intel_reqd_sub_group_size !0 {
  %place = load ptr addrspace(1), ptr addrspace(1) @cursor
  store i8 %x, ptr addrspace(1) %place
  store volatile float 1.0, ptr addrspace(3) @tile
  ret void
}

; CHECK:      "name": "large"
; CHECK:      "kind": "bytes"
; CHECK:      "size": 132
; CHECK:      "block_size": [
; CHECK-NEXT: 8,
; CHECK:      "argument_buffer": true
; CHECK-NEXT: "push_constant_bytes": 8
define spir_kernel void @large(ptr byval([33 x i32]) %words) !reqd_work_group_size !1 {
  ret void
}

; CHECK:      "data": {
; CHECK-NEXT: "size": 12
; CHECK-NEXT: "initial_bytes": "0a0000000000000001000201"
; CHECK-NEXT: "relocations": [
; CHECK-NEXT: 0
; CHECK:      "name": "cursor"
; CHECK:      "name": "table"
; CHECK-NEXT: "offset": 8

!0 = !{i32 16}
!1 = !{i32 8, i32 2, i32 1}
