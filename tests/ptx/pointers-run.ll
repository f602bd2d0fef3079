; Calls and pointers of every kind give the same numbers through PTX as the IR does when it is run itself.
; DEFINE: %{launch} = --kernel all --grid 1 --block 8
; RUN: skerry run %s %{launch} out:%t.expected.npy:i64:8x8
; RUN: skerry compile %s --target sm_80 -O0 -o %t.ptx && skerry run %t.ptx %{launch} out:%t.npy:i64:8x8
; RUN: cmp %t.npy %t.expected.npy
; RUN: skerry compile %s --target sm_80 -O2 -o %t.ptx && skerry run %t.ptx %{launch} out:%t.npy:i64:8x8
; RUN: cmp %t.npy %t.expected.npy

target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"

%Table = type { i8, [5 x i32] }
%Packed = type <{ i8, i64, i1, i24, <2 x i16> }>

@tile = internal addrspace(3) global [8 x i64] undef
@numbers = internal addrspace(4) constant [3 x i16] [i16 -7, i16 11, i16 13]
@second = internal addrspace(1) global ptr addrspacecast (ptr addrspace(4) getelementptr (i16, ptr addrspace(4) @numbers, i32 1) to ptr)
@functions = internal addrspace(1) global [2 x ptr] [ptr @reads, ptr @writes]

define internal i32 @reads(ptr byval(%Table) align 4 %table, i8 signext %index) noinline {
  %at = getelementptr %Table, ptr %table, i32 0, i32 1, i8 %index
  %value = load i32, ptr %at
  ret i32 %value
}

define internal i32 @writes(ptr byval(%Table) align 4 %table, i8 signext %index) noinline {
  %at = getelementptr %Table, ptr %table, i32 0, i32 1, i8 %index
  %old = load i32, ptr %at
  store volatile i32 -1, ptr %at
  %value = mul i32 %old, 100
  ret i32 %value
}

define internal %Packed @turn(%Packed %in, i96 %wide) noinline {
  %long = extractvalue %Packed %in, 1
  %odd = extractvalue %Packed %in, 3
  %top = ashr i96 %wide, 70
  %narrow = trunc i96 %top to i24
  %sum = add i24 %odd, %narrow
  %negated = sub i64 0, %long
  %half = insertvalue %Packed %in, i64 %negated, 1
  %out = insertvalue %Packed %half, i24 %sum, 3
  ret %Packed %out
}

; This function lets a pointer to shared memory be seen, so it has 64 bits here and 32 in `neighbour`.
define internal i64 @fetch(ptr addrspace(3) %at) noinline {
  %slot = alloca ptr addrspace(3)
  store volatile ptr addrspace(3) %at, ptr %slot
  %again = load volatile ptr addrspace(3), ptr %slot
  %value = load i64, ptr addrspace(3) %again
  ret i64 %value
}

define internal i64 @neighbour(i32 %thread) noinline {
  %far = sub i32 %thread, 1000
  %before = getelementptr i64, ptr addrspace(3) @tile, i32 %far
  %own = getelementptr i64, ptr addrspace(3) %before, i32 1000
  %generic = addrspacecast ptr addrspace(3) %own to ptr
  %value = load volatile i64, ptr %generic
  %low = ptrtoint ptr addrspace(3) %before to i64
  %high = ptrtoint ptr addrspace(3) %own to i64
  %distance = sub i64 %high, %low
  %sum = add i64 %value, %distance
  ret i64 %sum
}

define internal void @put(ptr %row, i32 %column, i64 %value) noinline {
  %at = getelementptr i64, ptr %row, i32 %column
  store i64 %value, ptr %at
  ret void
}

define ptx_kernel void @all(ptr %out) {
  %table = alloca %Table, align 4
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %long = zext i32 %thread to i64
  %row = getelementptr [8 x i64], ptr %out, i32 %thread

  store %Table { i8 1, [5 x i32] [i32 2, i32 3, i32 5, i32 7, i32 11] }, ptr %table
  %byte = trunc i32 %thread to i8
  %index = urem i8 %byte, 5
  %which = and i32 %thread, 1
  %entry = getelementptr ptr, ptr addrspace(1) @functions, i32 %which
  %function = load ptr, ptr addrspace(1) %entry
  %called = call i32 %function(ptr byval(%Table) align 4 %table, i8 signext %index)
  %r0 = sext i32 %called to i64
  call void @put(ptr %row, i32 0, i64 %r0)
  %unchanged = call i32 @reads(ptr byval(%Table) align 4 %table, i8 signext %index)
  %r1 = sext i32 %unchanged to i64
  call void @put(ptr %row, i32 1, i64 %r1)

  %product = mul i64 %long, 81985529216486895
  %packed = insertvalue %Packed <{ i8 1, i64 0, i1 true, i24 -70000, <2 x i16> <i16 3, i16 -4> }>, i64 %product, 1
  %turned = call %Packed @turn(%Packed %packed, i96 -39614081257132168796771975160)
  %r2 = extractvalue %Packed %turned, 1
  call void @put(ptr %row, i32 2, i64 %r2)
  %odd = extractvalue %Packed %turned, 3
  %r3 = sext i24 %odd to i64
  call void @put(ptr %row, i32 3, i64 %r3)
  %pair = extractvalue %Packed %turned, 4
  %bits = bitcast <2 x i16> %pair to i32
  %r4 = zext i32 %bits to i64
  call void @put(ptr %row, i32 4, i64 %r4)

  %own = getelementptr i64, ptr addrspace(3) @tile, i32 %thread
  store i64 %product, ptr addrspace(3) %own
  %r5 = call i64 @fetch(ptr addrspace(3) %own)
  call void @put(ptr %row, i32 5, i64 %r5)
  %r6 = call i64 @neighbour(i32 %thread)
  call void @put(ptr %row, i32 6, i64 %r6)

  %middle = load ptr, ptr addrspace(1) @second
  %first = getelementptr i16, ptr %middle, i32 -1
  %number = load i16, ptr %first
  %r7 = sext i16 %number to i64
  call void @put(ptr %row, i32 7, i64 %r7)
  ret void
}
