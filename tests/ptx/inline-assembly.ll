; Inline PTX with each kind of constraint.
; RUN: skerry compile %s --target sm_90 -O0 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %if ptxas %{ ptxas -arch=sm_90a %t.ptx -o %t.o %}

; CHECK: .version 8.3
; CHECK: .target sm_90a

@tile = internal addrspace(3) global [64 x i32] undef

define ptx_kernel void @constraints(ptr addrspace(1) %out, i32 %x, i8 %byte, i128 %wide, <2 x i32> %pair, i1 %flag) {
  ; CHECK: mov.b32 [[SUM:%r[0-9]+]], [[X:%r[0-9]+]];
  ; CHECK-NEXT: add.s32 [[SUM]], [[SUM]], 7; setp.eq.s32 [[SAME:%p[0-9]+]], [[SUM]], [[X]];
  %both = call { i32, i1 } asm "add.s32 $0, $2, ${3}; setp.eq.s32 $1, $0, ${4:x};", "=&r,=b,0,n,r,~{memory}"(i32 %x, i32 7, i32 %x)
  %sum = extractvalue { i32, i1 } %both, 0
  %same = extractvalue { i32, i1 } %both, 1
  ; A pointer to shared memory is already 32 bits.
  ; CHECK: @[[SAME]] st.shared.b32 [%r{{[0-9]+}}], [[SUM]];
  call void asm sideeffect "@$2 st.shared.b32 [$0], $1;", "r,r,b"(ptr addrspace(3) @tile, i32 %sum, i1 %same)
  ; CHECK: add.u16 %rs{{[0-9]+}}, %rs{{[0-9]+}}, 1;
  %next = call i8 asm "add.u16 $0, $1, 1;", "=c,c"(i8 %byte)
  store i8 %next, ptr addrspace(1) %out
  ; CHECK: mov.b128 %rq{{[0-9]+}}, {%rd{{[0-9]+}}, %rd{{[0-9]+}}};
  %copy = call i128 asm "mov.b128 $0, $1;", "=q,q"(i128 %wide)
  store i128 %copy, ptr addrspace(1) %out
  ; CHECK: mov.b64 %rd{{[0-9]+}}, {%r{{[0-9]+}}, %r{{[0-9]+}}};
  %inverse = call <2 x i32> asm "not.b64 $0, $1;", "=l,l"(<2 x i32> %pair)
  store <2 x i32> %inverse, ptr addrspace(1) %out
  ; CHECK: add.f32 %r{{[0-9]+}}, %r{{[0-9]+}}, 0f40000000;
  %real = call float asm "add.f32 $0, $1, $2;", "=f,f,n"(float 1.0, float 2.0)
  store float %real, ptr addrspace(1) %out
  ; CHECK: mbarrier.inval.shared.b64 [%r{{[0-9]+}}];
  call void asm sideeffect "mbarrier.inval.shared.b64 [$0];", "r"({ ptr addrspace(3), i32 } { ptr addrspace(3) @tile, i32 0 })
  ; CHECK: $again[[ID:[0-9]+]]: @%p{{[0-9]+}} bra $again[[ID]];
  call void asm sideeffect "$$again${:uid}: @$0 bra $$again${:uid};", "b"(i1 %flag)
  call void asm sideeffect "// tcgen05.alloc is only mentioned here\0Awgmma.fence.sync.aligned;", ""()
  ret void
}
