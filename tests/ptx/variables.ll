; Variables: initial values with addresses in them, every space, and names that PTX cannot spell.
; RUN: skerry compile %s --target sm_80 -O0 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %if ptxas %{ ptxas -arch=sm_80 %t.ptx -o %t.o %}

; CHECK: .version 7.1
; CHECK: .visible .func again(

; A variable comes after those whose addresses it holds.
; CHECK: .visible .global .align 4 .u32 numbers[3] = {5, 0, 4294967295};
; CHECK-NEXT: .visible .global .align 8 .u64 table[4] = {1, generic(numbers)+4, numbers, helper};
@table = addrspace(1) global { i8, ptr, ptr addrspace(1), ptr } {
  i8 1, ptr addrspacecast (ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @numbers, i64 4) to ptr),
  ptr addrspace(1) @numbers, ptr @helper }
@numbers = addrspace(1) global [3 x i32] [i32 5, i32 0, i32 -1]

; CHECK-NEXT: packed[9] = {7, 0xFF(numbers), 0xFF00(numbers), {{.*}}, 0xFF00000000000000(numbers)};
@packed = addrspace(1) global <{ i8, ptr addrspace(1) }> <{ i8 7, ptr addrspace(1) @numbers }>

; CHECK-NEXT: .extern .global .align 8 .u64 ping[1];
; CHECK-NEXT: pong[1] = {generic(ping)};
; CHECK-NEXT: ping[1] = {generic(pong)};
@ping = global ptr @pong
@pong = global ptr @ping
; CHECK-NEXT: .extern .global .align 8 .u64 ring[1];
; CHECK-NEXT: ring[1] = {generic(ring)};
@ring = internal global ptr @ring

; CHECK: .weak .const .align 2 .u16 halves[2] = {15360, 49152};
@halves = weak addrspace(4) constant [2 x half] [half 1.0, half -2.0]
; CHECK-NEXT: .visible .global .align 1 .b8 flags[1] = {5};
@flags = addrspace(1) global <4 x i1> <i1 1, i1 0, i1 1, i1 0>
; CHECK-NEXT: .visible .global .align 1 .b8 large[1000000000];
@large = addrspace(1) global [1000000000 x i8] zeroinitializer
; CHECK-NEXT: {{^}}.shared .align 16 .b8 tile[256];
@tile = internal addrspace(3) global [64 x float] undef, align 16
; CHECK-NEXT: .extern .shared .align 8 .b8 dynamic[];
@dynamic = external addrspace(3) global [0 x i8], align 8

; CHECK-NEXT: _$a$b[2] = {104, 105};
; CHECK-NEXT: _$a$b$[[#]][1] = {1};
; CHECK-NEXT: _$x$$$ret$$$$[1]
@a.b = internal global [2 x i8] c"hi"
@"a-b" = internal global i8 1
@"x; \0Aret; //" = internal global i8 2
@WARP_SZ = internal global i8 3
@A7 = global i8 3
@generic = global i8 3
@add = global i8 3
@"$local0" = global i8 3

; CHECK: slots[1] = {0};
@slots = global ptr @__cxa_pure_virtual
declare void @__cxa_pure_virtual()

@again = alias void (ptr), ptr @helper
define void @helper(ptr %p) {
  store volatile i8 0, ptr %p
  ret void
}

; CHECK-LABEL: .entry uses(
; CHECK: cvta.shared.u64
; CHECK: st.volatile.shared.b32 [tile+8], 0;
; CHECK: ld.const.b16 %rs{{[0-9]+}}, [halves+2];
; CHECK: .alias again, helper;
define ptx_kernel void @uses() {
  store volatile float 0.0, ptr addrspace(3) getelementptr (float, ptr addrspace(3) @tile, i32 2)
  %h = load half, ptr addrspace(4) getelementptr (half, ptr addrspace(4) @halves, i32 1)
  store half %h, ptr addrspace(3) @dynamic
  call void @again(ptr addrspacecast (ptr addrspace(3) @dynamic to ptr))
  call void @helper(ptr @a.b)
  call void @helper(ptr @"a-b")
  call void @helper(ptr @"x; \0Aret; //")
  call void @helper(ptr @WARP_SZ)
  call void @helper(ptr @A7)
  call void @helper(ptr @generic)
  call void @helper(ptr @add)
  call void @helper(ptr @ring)
  ret void
}
