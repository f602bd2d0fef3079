; What C++ front ends emit that is no fault, though it looks like one or needs the executor's help.
; RUN: skerry run %s --kernel swap --grid 2 --block 40 out:%t.npy:i32:1
; RUN: %npy is %t.npy "[80]"
; RUN: skerry run %s --kernel padding --block 1 out:%t.npy:u8:8
; RUN: %npy is %t.npy "[7, 0, 0, 0, 9, 0, 0, 0]"
; RUN: not skerry run %s --kernel unwritten --block 1 out:%t.npy:u8:8 2>&1 | FileCheck %s
; CHECK: error: an uninitialised value reaches a store to global memory
; RUN: skerry run %s --kernel variadic --block 4 out:%t.npy:i32:4
; RUN: %npy is %t.npy "arange(4) + 20"
; RUN: skerry run %s --kernel masked --block 1 out:%t.npy:i32:3
; RUN: %npy is %t.npy "[0, 6, 8]"
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @swap(ptr %count) {
entry:
  %guess = load i32, ptr %count
  br label %again
again:
  %old = phi i32 [ %guess, %entry ], [ %found, %again ]
  %new = add i32 %old, 1
  %pair = cmpxchg ptr %count, i32 %old, i32 %new monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %done = extractvalue { i32, i1 } %pair, 1
  br i1 %done, label %exit, label %again
exit:
  ret void
}

define ptx_kernel void @padding(ptr %out) {
  %pair = alloca { i8, i32 }, align 8
  %second = getelementptr i8, ptr %pair, i64 4
  store i8 7, ptr %pair
  store i32 9, ptr %second
  %whole = load <2 x i32>, ptr %pair
  store <2 x i32> %whole, ptr %out
  ret void
}

define ptx_kernel void @unwritten(ptr %out) {
  %pair = alloca { i32, i32 }, align 8
  store i32 7, ptr %pair
  %whole = load <2 x i32>, ptr %pair
  store <2 x i32> %whole, ptr %out
  ret void
}

@other = alias i32 (i32, ...), ptr @sum

define i32 @sum(i32 %first, ...) {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  %extra = load ptr, ptr %list
  %aligned = getelementptr i8, ptr %extra, i64 8
  %real = load double, ptr %aligned
  %whole = fptosi double %real to i32
  %total = add i32 %first, %whole
  call void @llvm.va_end(ptr %list)
  ret i32 %total
}

declare ptr @malloc(i64)

define ptx_kernel void @variadic(ptr %out) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own = call ptr @malloc(i64 4)
  store i32 %thread, ptr %own
  %first = load i32, ptr %own
  %total = call i32 (i32, ...) @other(i32 %first, i32 1, double 20.5)
  %slot = getelementptr i32, ptr %out, i32 %thread
  store i32 %total, ptr %slot
  ret void
}

define ptx_kernel void @masked(ptr %out) {
  %some = call <4 x i32> @llvm.masked.load(ptr align 4 %out, <4 x i1> <i1 1, i1 0, i1 1, i1 0>, <4 x i32> <i32 5, i32 6, i32 7, i32 8>)
  call void @llvm.masked.compressstore(<4 x i32> %some, ptr %out, <4 x i1> <i1 1, i1 1, i1 0, i1 1>)
  ret void
}
