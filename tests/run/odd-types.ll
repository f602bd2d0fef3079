; Types that no register holds give the same results from the IR and from its PTX.
; RUN: %npy make %t.in.npy "array([3, -1], int32)"
; RUN: skerry compile %s --target sm_90 -O0 -o %t.0.ptx
; RUN: skerry compile %s --target sm_90 -O2 -o %t.2.ptx
; DEFINE: %{check} = in:%t.in.npy out:%t.npy:i64:5 && %npy is %t.npy "[2, 6, 24, 10, 1099511627520]"
; RUN: skerry run %s %{check}
; RUN: skerry run %t.0.ptx %{check}
; RUN: skerry run %t.2.ptx %{check}

define ptx_kernel void @odd(ptr %in, ptr %out) {
  ; Lanes of one bit share a byte, within an aggregate too.
  %slot = alloca { i8, [2 x <4 x i1>] }
  store [2 x <4 x i1>] [<4 x i1> <i1 0, i1 1, i1 0, i1 0>, <4 x i1> <i1 0, i1 1, i1 1, i1 0>], ptr %slot
  %first = load i4, ptr %slot
  %both = load [2 x <4 x i1>], ptr %slot
  %lanes = extractvalue [2 x <4 x i1>] %both, 1
  %second = bitcast <4 x i1> %lanes to i4
  call void @put(ptr %out, i32 0, i4 %first)
  call void @put(ptr %out, i32 1, i4 %second)

  %three = load i32, ptr %in
  %wide = zext i32 %three to i128
  %swapped = call i128 @llvm.bswap(i128 %wide)
  %turned = call i128 @llvm.fshl(i128 %swapped, i128 %swapped, i128 11)
  %least = call i128 @llvm.usub.sat(i128 %wide, i128 %swapped)
  %sum = add i128 %turned, %least
  %low = trunc i128 %sum to i64
  %out2 = getelementptr i64, ptr %out, i32 2
  store i64 %low, ptr %out2

  ; The shift becomes a `mul.wide` of the loaded register, so the load must fill that one, and not just a wider one.
  %in1 = getelementptr i32, ptr %in, i32 1
  %ones = load i32, ptr %in1
  %extended = zext i32 %ones to i64
  %scaled = shl i64 %extended, 8
  %none = lshr i64 %extended, %low
  %unchanged = lshr i64 %none, %low
  %result = or i64 %scaled, %unchanged
  %out4 = getelementptr i64, ptr %out, i32 4
  store i64 %result, ptr %out4

  switch i128 %swapped, label %done [i128 0, label %done  i128 u0x03000000000000000000000000000000, label %matched]
matched:
  call void @put(ptr %out, i32 3, i4 10)
  br label %done
done:
  ret void
}

define internal void @put(ptr %out, i32 %index, i4 %bits) {
  %at = getelementptr i64, ptr %out, i32 %index
  %word = zext i4 %bits to i64
  store i64 %word, ptr %at
  ret void
}
