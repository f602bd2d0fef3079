; llc's kernels, with control flow, local memory, tables, small types and arguments of each kind.
; RUN: %npy make %t.x.npy "arange(1, 301, dtype=int32) * 7"
; RUN: %npy make %t.v.npy "array([1, 2, 3, 4], int32)"
; DEFINE: %{chip} = cypress
; DEFINE: %{run} = skerry run %t.o --on r600 --kernel
; DEFINE: %{all} = %llc -mcpu=%{chip} %s -o %t.o && \
; DEFINE:   %{run} collatz --grid 3 --block 100 in:%t.x.npy out:%t.y.npy:i32:300 && \
; DEFINE:   %npy is %t.y.npy "[(f := lambda n: 0 if n == 1 else 1 + f(3 * n + 1 if n & 1 else n // 2))(7 * n) for n in range(1, 301)]" && \
; DEFINE:   %{run} reverse --grid 2 --block 150 in:%t.x.npy out:%t.y.npy:i32:300 local:600 && \
; DEFINE:   %npy is %t.y.npy "(arange(1, 301) * 7).reshape(2, 150)[:, ::-1].ravel() + 150" && \
; DEFINE:   %{run} tables --block 7 out:%t.y.npy:i8:7 && \
; DEFINE:   %npy is %t.y.npy "[-3, 6, -5, 12, 1, 10, -1]" && \
; DEFINE:   %{run} arguments --grid 1,2 out:%t.y.npy:i32:4 i8:-2 i16:300 i64:0x500000000 value:in:%t.v.npy && \
; DEFINE:   %npy is %t.y.npy "[298, 5, 4, 2]"
; RUN: %{all}
; REDEFINE: %{chip} = cayman
; RUN: %{all}
; REDEFINE: %{chip} = cedar
; RUN: %{all}

; A module is compiled first, and says which parameters are passed by value.
; RUN: skerry run %s --on r600 --kernel arguments out:%t.y.npy:i32:4 i8:-2 i16:300 i64:0x500000000 in:%t.v.npy
; RUN: %npy is %t.y.npy "[298, 5, 4, 1]"

; The listing, and how objects are refused.
; RUN: %llc -mcpu=cypress %s -o %t.o
; RUN: skerry compile %t.o --emit asm | FileCheck %s
; CHECK:      ; cypress (Evergreen)
; CHECK:      collatz: ; kernel, GPRS:{{[0-9]+}} STACK:2 LDS:0
; CHECK-NEXT:   ALU {{[0-9]+}}, @{{[0-9]+}}, KC0[CB0:0-32] ; @0
; CHECK:          t: MULLO_INT
; CHECK:        TEX 0, @[[FETCH:[0-9]+]]
; CHECK-NEXT:     VFETCH T{{[0-9]}}.X___, T{{[0-9]}}.X BUFFER:1 1xi32 ; @[[FETCH]]
; CHECK:        LOOP_START_DX10
; CHECK:        MEM_RAT_CACHELESS STORE_RAW RAT0[T{{[0-9]}}], T{{[0-9]}}.X___ END_OF_PROGRAM
; CHECK:      reverse: ; kernel, {{.*}} LDS:1
; CHECK:          x: GROUP_BARRIER
; CHECK:      primes: ; 4 bytes at
; CHECK-NEXT:   fd05f909
; RUN: not skerry compile %t.o --emit llvm 2>&1 | FileCheck %s --check-prefix=KIND
; KIND: error: an R600 object can only be listed
; RUN: not skerry run %t.o 2>&1 | FileCheck %s --check-prefix=CPU
; CPU: error: an R600 object can only be listed with `compile`, or run with `run --on r600`
; RUN: not skerry run %t.o --on r600 --target cayman 2>&1 | FileCheck %s --check-prefix=CHIP
; CHIP: error: the object is for cypress, not cayman
; RUN: not skerry run %t.o --on r600 2>&1 | FileCheck %s --check-prefix=WHICH
; WHICH: its kernels are collatz, reverse, tables, arguments
; RUN: not skerry run %s --kernel tables sampler:linear 2>&1 | FileCheck %s --check-prefix=ROLE
; ROLE: error: sampler:linear is an argument for --on r600 and opencl only
; RUN: not %{run} tables constants:in:%t.v.npy 2>&1 | FileCheck %s --check-prefix=SHADER
; SHADER: is an argument for a shader, and this is a kernel

; RUN: %python %S/Inputs/corrupt.py %t.o --kernel reverse --block 70 in:%t.x.npy out:%t.y.npy:i32:300 local:600

@count = internal addrspace(3) global i32 poison
@primes = internal addrspace(4) constant [4 x i8] [i8 -3, i8 5, i8 -7, i8 9]

define amdgpu_kernel void @collatz(ptr addrspace(1) %x, ptr addrspace(1) %y) {
entry:
  %lane = call i32 @llvm.r600.read.tidig.x()
  %group = call i32 @llvm.r600.read.tgid.x()
  %size = call i32 @llvm.r600.read.local.size.x()
  %first = mul i32 %group, %size
  %i = add i32 %first, %lane
  %from = getelementptr i32, ptr addrspace(1) %x, i32 %i
  %start = load i32, ptr addrspace(1) %from
  br label %loop
loop:
  %n = phi i32 [ %start, %entry ], [ %next, %join ]
  %steps = phi i32 [ 0, %entry ], [ %more, %join ]
  %isOdd = trunc i32 %n to i1
  br i1 %isOdd, label %odd, label %even
odd:
  %triple = mul i32 %n, 3
  %up = add i32 %triple, 1
  br label %join
even:
  %down = lshr i32 %n, 1
  br label %join
join:
  %next = phi i32 [ %up, %odd ], [ %down, %even ]
  %more = add i32 %steps, 1
  %done = icmp eq i32 %next, 1
  br i1 %done, label %exit, label %loop
exit:
  %to = getelementptr i32, ptr addrspace(1) %y, i32 %i
  store i32 %more, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @reverse(ptr addrspace(1) %x, ptr addrspace(1) %y, ptr addrspace(3) %tile) {
  %lane = call i32 @llvm.r600.read.tidig.x()
  %group = call i32 @llvm.r600.read.tgid.x()
  %size = call i32 @llvm.r600.read.local.size.x()
  %first = mul i32 %group, %size
  %i = add i32 %first, %lane
  %from = getelementptr i32, ptr addrspace(1) %x, i32 %i
  %value = load i32, ptr addrspace(1) %from
  %own = getelementptr i32, ptr addrspace(3) %tile, i32 %lane
  store i32 %value, ptr addrspace(3) %own
  store i32 0, ptr addrspace(3) @count
  call void @llvm.r600.group.barrier()
  %ticket = atomicrmw add ptr addrspace(3) @count, i32 1 monotonic
  call void @llvm.r600.group.barrier()
  %last = sub i32 %size, 1
  %mirror = sub i32 %last, %lane
  %other = getelementptr i32, ptr addrspace(3) %tile, i32 %mirror
  %found = load i32, ptr addrspace(3) %other
  %total = load i32, ptr addrspace(3) @count
  %sum = add i32 %found, %total
  %to = getelementptr i32, ptr addrspace(1) %y, i32 %i
  store i32 %sum, ptr addrspace(1) %to
  ret void
}

; The last dword of %y has only three bytes.
define amdgpu_kernel void @tables(ptr addrspace(1) %y) {
  %lane = call i32 @llvm.r600.read.tidig.x()
  %index = and i32 %lane, 3
  %entry = getelementptr i8, ptr addrspace(4) @primes, i32 %index
  %prime = load i8, ptr addrspace(4) %entry
  %offset = extractelement <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 9>, i32 %lane
  %small = trunc i32 %offset to i8
  %sum = add i8 %prime, %small
  %to = getelementptr i8, ptr addrspace(1) %y, i32 %lane
  store i8 %sum, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @arguments(ptr addrspace(1) %y, i8 %byte, i16 %short, i64 %long, <4 x i32> %vector) {
  %a = sext i8 %byte to i32
  %b = zext i16 %short to i32
  %sum = add i32 %a, %b
  %shifted = lshr i64 %long, 32
  %high = trunc i64 %shifted to i32
  %implicit = call ptr addrspace(7) @llvm.r600.implicitarg.ptr()
  %dimensions = load i32, ptr addrspace(7) %implicit
  %one = shufflevector <4 x i32> %vector, <4 x i32> poison, <4 x i32> <i32 3, i32 3, i32 3, i32 3>
  %two = insertelement <4 x i32> %one, i32 %sum, i32 0
  %three = insertelement <4 x i32> %two, i32 %high, i32 1
  %four = insertelement <4 x i32> %three, i32 %dimensions, i32 3
  store <4 x i32> %four, ptr addrspace(1) %y
  ret void
}
