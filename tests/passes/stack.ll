; RUN: skerry translate --import-llvm %s -o %t.mlir
; RUN: skerry opt %t.mlir --skerry-sroa --skerry-mem2reg --skerry-simplify --skerry-dead-code | FileCheck %s
; RUN: skerry opt %t.mlir --skerry-share-slots | FileCheck %s --check-prefix=SHARE

declare void @escape(ptr)

; CHECK-LABEL: @copied
; CHECK-NEXT: llvm.return %arg1
define float @copied(i32 %a, float %b) {
  %from = alloca {i32, float}
  %to = alloca [8 x i8]
  call void @llvm.lifetime.start.p0(ptr %from)
  store i32 %a, ptr %from
  %second = getelementptr {i32, float}, ptr %from, i32 0, i32 1
  store float %b, ptr %second
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 8, i1 false)
  %half = getelementptr i8, ptr %to, i32 4
  %r = load float, ptr %half
  ret float %r
}

; CHECK-LABEL: @filled
; CHECK-NEXT: %[[C:.*]] = llvm.mlir.constant(16843015 : i32)
; CHECK-NEXT: llvm.return %[[C]]
define i32 @filled() {
  %word = alloca i32
  call void @llvm.memset.p0.i64(ptr %word, i8 1, i64 4, i1 false)
  store i8 7, ptr %word
  %r = load i32, ptr %word
  ret i32 %r
}

; CHECK-LABEL: @counted
; CHECK-NOT: llvm.alloca
; CHECK: ^bb1(%{{.*}}: i32):
define i32 @counted(i32 %n) {
  %i = alloca i32
  store i32 0, ptr %i
  br label %loop
loop:
  %old = load i32, ptr %i
  %new = add i32 %old, 1
  store i32 %new, ptr %i
  %more = icmp slt i32 %new, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %old
}

; CHECK-LABEL: @kept
; CHECK-COUNT-3: llvm.alloca
define i32 @kept(i32 %i) {
  %passed = alloca i32
  %indexed = alloca [4 x i32]
  %watched = alloca i32
  call void @escape(ptr %passed)
  store volatile i32 1, ptr %watched
  %at = getelementptr i32, ptr %indexed, i32 %i
  store i32 1, ptr %at
  %r = load i32, ptr %indexed
  ret i32 %r
}

; SHARE-LABEL: @in_turn
; SHARE: %[[LARGE:.*]] = llvm.alloca %{{.*}} x !llvm.array<8 x i32> {alignment = 16 : i64}
; SHARE: %[[OTHER:.*]] = llvm.alloca
; SHARE-NOT: llvm.alloca
; SHARE-COUNT-2: llvm.call @escape(%[[LARGE]])
; SHARE: llvm.call @escape(%[[OTHER]])
define void @in_turn() {
  %small = alloca i32, align 16
  %throughout = alloca i32
  %large = alloca [8 x i32], align 4
  call void @llvm.lifetime.start.p0(ptr %throughout)
  call void @llvm.lifetime.start.p0(ptr %small)
  call void @escape(ptr %small)
  call void @llvm.lifetime.end.p0(ptr %small)
  call void @llvm.lifetime.start.p0(ptr %large)
  call void @escape(ptr %large)
  call void @llvm.lifetime.end.p0(ptr %large)
  call void @escape(ptr %throughout)
  ret void
}
