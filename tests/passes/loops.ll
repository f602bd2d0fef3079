; RUN: skerry translate --import-llvm %s -o %t.mlir
; RUN: skerry opt %t.mlir --skerry-unroll --skerry-simplify-cfg | FileCheck %s --check-prefix=UNROLL
; RUN: skerry opt %t.mlir --skerry-rotate --skerry-hoist-accesses --skerry-simplify-cfg | FileCheck %s --check-prefix=HOIST
; RUN: skerry opt %t.mlir --skerry-orient-latches --skerry-dead-code | FileCheck %s --check-prefix=ORIENT
; RUN: skerry opt %t.mlir --skerry-hoist-invariants | FileCheck %s --check-prefix=INVARIANT
; RUN: skerry opt %t.mlir --skerry-sink | FileCheck %s --check-prefix=SINK
; RUN: skerry opt %t.mlir --skerry-optimize | FileCheck %s --check-prefix=WHOLE

; UNROLL-LABEL: @butterfly
; UNROLL-COUNT-5: shfl.sync
; UNROLL-NOT: {{shfl|llvm.br|llvm.cond_br}}
define i32 @butterfly(i32 %x) {
entry:
  br label %loop
loop:
  %mask = phi i32 [16, %entry], [%next, %loop]
  %sum = phi i32 [%x, %entry], [%more, %loop]
  %other = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %sum, i32 %mask, i32 31)
  %more = add i32 %sum, %other
  %next = sdiv i32 %mask, 2
  %again = icmp ne i32 %next, 0
  br i1 %again, label %loop, label %done
done:
  ret i32 %more
}

; Threads may leave this one at different times, so its barrier is not copied.
; UNROLL-LABEL: @early_exit
; UNROLL: barrier
; UNROLL-NOT: barrier
define void @early_exit(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  %leaves = icmp eq i32 %i, %x
  br i1 %leaves, label %done, label %latch
latch:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 3
  br i1 %again, label %loop, label %done
done:
  ret void
}

; UNROLL-LABEL: @forbidden
; UNROLL: llvm.cond_br {{.*}}loop_annotation
define void @forbidden(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store volatile i32 %i, ptr %p
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 2
  br i1 %again, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; The sum is read once the loop is known to run, and written when it ends.
; HOIST-LABEL: @accumulate
; HOIST: llvm.cond_br
; HOIST: llvm.load %arg0
; HOIST-NEXT: llvm.br ^[[LOOP:bb[0-9]+]]
; HOIST-NOT: {{llvm.store|llvm.load %arg0}}
; HOIST: llvm.cond_br %{{.*}}, ^[[LOOP]]
; HOIST: llvm.store %{{.*}}, %arg0
define void @accumulate(ptr noalias %sum, ptr %values, i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [0, %entry], [%next, %body]
  %again = icmp slt i32 %i, %n
  br i1 %again, label %body, label %done
body:
  %at = getelementptr float, ptr %values, i32 %i
  %value = load float, ptr %at
  %old = load float, ptr %sum
  %new = fadd float %old, %value
  store float %new, ptr %sum
  %next = add i32 %i, 1
  br label %test
done:
  ret void
}

; HOIST-LABEL: @may_alias
; HOIST: llvm.store
; HOIST: llvm.cond_br
define void @may_alias(ptr %sum, ptr %values, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %at = getelementptr float, ptr %values, i32 %i
  %value = load float, ptr %at
  store float %value, ptr %sum
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; The division might trap, so it stays behind its test.
; INVARIANT-LABEL: @unchanging
; INVARIANT-NEXT: llvm.mul
; INVARIANT-NEXT: llvm.br
; INVARIANT: llvm.cond_br
; INVARIANT: llvm.udiv
define void @unchanging(ptr %p, i32 %x, i1 %again) {
entry:
  br label %test
test:
  br i1 %again, label %body, label %done
body:
  %square = mul i32 %x, %x
  %quotient = udiv i32 %square, %x
  store volatile i32 %quotient, ptr %p
  br label %test
done:
  ret void
}

; SINK-LABEL: @needed_later
; SINK-NEXT: llvm.add
; SINK: llvm.cond_br
; SINK: llvm.mul
define i32 @needed_later(ptr %p, i32 %x, i1 %again) {
entry:
  %after = mul i32 %x, %x
  %within = add i32 %x, %x
  br label %loop
loop:
  store volatile i32 %within, ptr %p
  br i1 %again, label %loop, label %done
done:
  ret i32 %after
}

; The inner loop's trip count is a constant only once the outer one is unrolled. Then the array needs no stack.
; ORIENT-LABEL: @triangle
; ORIENT: %[[AGAIN:.*]] = llvm.icmp "ne"
; ORIENT-NEXT: llvm.cond_br %[[AGAIN]], ^bb2(
; WHOLE-LABEL: @triangle
; WHOLE-NOT: {{llvm.alloca|llvm.br|llvm.cond_br}}
; WHOLE-COUNT-3: llvm.fmul
; WHOLE-NEXT: llvm.return
define float @triangle([3 x float] %given) {
entry:
  %array = alloca [3 x float]
  store [3 x float] %given, ptr %array
  br label %outer
outer:
  %i = phi i32 [0, %entry], [%i1, %latch]
  br label %inner
inner:
  %j = phi i32 [%i, %outer], [%j1, %inner]
  %at = getelementptr float, ptr %array, i32 %j
  %old = load float, ptr %at
  %new = fmul float %old, %old
  store float %new, ptr %at
  %j1 = add i32 %j, 1
  %ends = icmp eq i32 %j1, 3
  br i1 %ends, label %latch, label %inner
latch:
  %i1 = add i32 %i, 1
  %again = icmp ult i32 %i1, 3
  br i1 %again, label %outer, label %done
done:
  %last = getelementptr float, ptr %array, i32 2
  %r = load float, ptr %last
  ret float %r
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
