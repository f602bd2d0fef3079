; RUN: skerry translate --import-llvm %s -o %t.mlir
; RUN: skerry opt %t.mlir --skerry-simplify --skerry-unroll-partly --skerry-simplify-cfg | FileCheck %s --check-prefix=PARTLY
; RUN: skerry opt %t.mlir --skerry-exit-values --skerry-simplify --skerry-dead-code | FileCheck %s --check-prefix=EXIT
; RUN: skerry opt %t.mlir --skerry-scale-indices | FileCheck %s --check-prefix=SCALE
; RUN: skerry opt %t.mlir --skerry-merge-addresses | FileCheck %s --check-prefix=MERGE
; RUN: skerry opt %t.mlir --skerry-simplify --skerry-dead-code | FileCheck %s --check-prefix=RULES
; RUN: skerry opt %t.mlir --skerry-simplify --skerry-step-pointers --skerry-simplify --skerry-dead-code | FileCheck %s --check-prefix=STEP
; RUN: %python %S/partial_unrolling.py %t.runs

; Eight copies keep their own exit, and one keeps the counter's.
; PARTLY-LABEL: @search
; PARTLY-COUNT-9: llvm.cond_br
; PARTLY-NOT: llvm.cond_br
define i32 @search(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  %found = load volatile i1, ptr %p
  br i1 %found, label %done, label %latch
latch:
  store volatile i32 %i, ptr %p
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 200
  br i1 %again, label %loop, label %done
done:
  ret i32 %i
}

; Eight copies and a remainder.
; PARTLY-LABEL: @pointer_walk
; PARTLY-COUNT-9: llvm.store
; PARTLY-NOT: llvm.store
define void @pointer_walk(ptr %first, ptr %end) {
entry:
  br label %loop
loop:
  %p = phi ptr [%first, %entry], [%next, %loop]
  store i32 0, ptr %p
  %next = getelementptr i8, ptr %p, i32 4
  %again = icmp ne ptr %next, %end
  br i1 %again, label %loop, label %done
done:
  ret void
}

; PARTLY-LABEL: @barrier_is_not_copied
; PARTLY: nvvm.barrier
; PARTLY-NOT: nvvm.barrier
define void @barrier_is_not_copied(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; PARTLY-LABEL: @stays_rolled
; PARTLY: llvm.store
; PARTLY-NOT: llvm.store
; EXIT-LABEL: @stays_rolled
; EXIT: %[[SIX:.*]] = llvm.mlir.constant(6 : i32)
; EXIT: %[[LAST:.*]] = llvm.getelementptr %arg0[20]
; EXIT: llvm.cond_br
; EXIT: llvm.atomicrmw add %[[LAST]], %[[SIX]]
define void @stays_rolled(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %at = getelementptr i32, ptr %p, i32 %i
  store i32 %i, ptr %at
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, 5
  br i1 %again, label %loop, label %done, !llvm.loop !2
done:
  atomicrmw add ptr %at, i32 %next monotonic
  ret void
}

; The thread's offset fits 32 bits and leaves the loop. %far's may not, and stays. The counter's is shared.
; ptxas unrolls this loop itself.
; SCALE-LABEL: @rows
; SCALE: %[[BYTES:.*]] = llvm.shl {{.*}} : i32
; SCALE: llvm.br
; SCALE: %[[ROW:.*]] = llvm.shl {{.*}} : i64
; SCALE: llvm.getelementptr %arg0[%[[ROW]]] {{.*}}, i8
; SCALE: llvm.getelementptr %arg1[%[[ROW]]] {{.*}}, i8
; SCALE: llvm.zext %[[BYTES]]
; SCALE: llvm.getelementptr %{{.*}}[%arg2] {{.*}}, f32
; PARTLY-LABEL: @rows
; PARTLY: llvm.store
; PARTLY-NOT: llvm.store
define void @rows(ptr %in, ptr %out, i32 %far, i32 %n) {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %inRow = getelementptr float, ptr %in, i32 %i
  %outRow = getelementptr float, ptr %out, i32 %i
  %from = getelementptr float, ptr %inRow, i32 %thread
  %to = getelementptr float, ptr %outRow, i32 %far
  %x = load float, ptr %from
  store float %x, ptr %to
  %next = add i32 %i, 512
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; The merged address promises only what both did.
; PARTLY-LABEL: @guarded
; MERGE-LABEL: @guarded
; MERGE-NEXT: llvm.getelementptr %arg0[%arg1]
; MERGE-NEXT: llvm.cond_br
; MERGE-NOT: llvm.getelementptr
; MERGE: llvm.return
define void @guarded(ptr %p, i32 %i, i1 %a, i1 %b) {
entry:
  br i1 %a, label %first, label %between
first:
  %one = getelementptr inbounds i32, ptr %p, i32 %i
  store i32 %i, ptr %one
  br label %between
between:
  br i1 %b, label %second, label %done
second:
  %other = getelementptr i32, ptr %p, i32 %i
  store i32 %i, ptr %other
  br label %done
done:
  ret void
}

; Words counted back from an array's end share an address, and their shifts are one funnel shift.
; RULES-LABEL: @window
; RULES: %[[BASE:.*]] = llvm.getelementptr %arg0[%
; RULES: llvm.getelementptr %[[BASE]][24]
; RULES: llvm.getelementptr %[[BASE]][20]
; RULES: llvm.intr.fshl(%{{.*}}, %{{.*}}, %arg2)
define i32 @window(ptr %p, i32 %bits, i32 %n) {
  %word = lshr i32 %bits, 5
  %i = sub i32 6, %word
  %j = sub i32 5, %word
  %highAt = getelementptr i32, ptr %p, i32 %i
  %lowAt = getelementptr i32, ptr %p, i32 %j
  %high = load i32, ptr %highAt
  %low = load i32, ptr %lowAt
  %rest = sub i32 32, %n
  %left = shl i32 %high, %n
  %right = lshr i32 %low, %rest
  %joined = add i32 %left, %right
  ret i32 %joined
}

; A column is walked by a stepped pointer. The index that may wrap is computed as written.
; STEP-LABEL: @column
; STEP: %[[STRIDE:.*]] = llvm.shl
; STEP: ^bb1(%{{.*}}: i32, %[[AT:[^:]*]]: !llvm.ptr):
; STEP-NEXT: llvm.load %[[AT]]
; STEP-NEXT: %[[WRAPS:.*]] = llvm.mul
; STEP-NEXT: llvm.getelementptr %arg1[%[[WRAPS]]]
; STEP: llvm.getelementptr %[[AT]][%[[STRIDE]]]
define void @column(ptr %in, ptr %out, i32 %pitch, i32 %other, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %row = mul nsw i32 %i, %pitch
  %from = getelementptr float, ptr %in, i32 %row
  %x = load float, ptr %from
  %wraps = mul i32 %i, %other
  %to = getelementptr float, ptr %out, i32 %wraps
  store float %x, ptr %to
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; What a branch has shown of a value holds only behind it.
; RULES-LABEL: @halve
; RULES-DAG: llvm.lshr
; RULES-DAG: llvm.sdiv
define i32 @halve(i32 %x) {
  %positive = icmp sgt i32 %x, 0
  br i1 %positive, label %yes, label %no
yes:
  %a = sdiv i32 %x, 2
  ret i32 %a
no:
  %b = sdiv i32 %x, 4
  ret i32 %b
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 4}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.unroll.disable"}
