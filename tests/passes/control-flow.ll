; RUN: skerry translate --import-llvm %s -o %t.mlir
; RUN: skerry opt %t.mlir --skerry-simplify-cfg | FileCheck %s --check-prefix=CFG
; RUN: skerry opt %t.mlir --skerry-thread-jumps --skerry-dead-code --skerry-simplify-cfg | FileCheck %s --check-prefix=THREAD
; RUN: skerry opt %t.mlir --skerry-tail-recursion | FileCheck %s --check-prefix=TAIL

declare void @first()
declare void @second()

; CFG-LABEL: @short_arm
; CFG-NEXT: llvm.mul
; CFG-NEXT: llvm.select
; CFG-NEXT: llvm.return
define i32 @short_arm(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  %y = mul i32 %x, %x
  br label %join
join:
  %r = phi i32 [%y, %then], [%x, %entry]
  ret i32 %r
}

; Neither a division nor a vote may run where it did not.
; CFG-LABEL: @guarded
; CFG-NEXT: llvm.cond_br
; CFG-DAG: llvm.udiv
; CFG-DAG: vote.ballot.sync
define i32 @guarded(i1 %c, i32 %x) {
  br i1 %c, label %divide, label %vote
divide:
  %y = udiv i32 %x, %x
  br label %join
vote:
  %z = call i32 @llvm.nvvm.vote.ballot.sync(i32 %x, i1 %c)
  br label %join
join:
  %r = phi i32 [%y, %divide], [%z, %vote]
  ret i32 %r
}

; THREAD-LABEL: @flagged
; THREAD: llvm.cond_br %arg0
; THREAD-NOT: llvm.cond_br
; THREAD: llvm.call @first
; THREAD-NEXT: llvm.call @second
; THREAD-LABEL: @gcd
define void @flagged(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  call void @first()
  br label %join
join:
  %state = phi i32 [3, %then], [0, %entry]
  %again = icmp eq i32 %state, 3
  br i1 %again, label %more, label %done
more:
  call void @second()
  br label %done
done:
  ret void
}

; TAIL-LABEL: @gcd
; TAIL-NOT: llvm.call
; TAIL: llvm.srem
; TAIL-NEXT: llvm.br ^bb1(
define i32 @gcd(i32 %a, i32 %b) {
entry:
  %ends = icmp eq i32 %b, 0
  br i1 %ends, label %done, label %again
again:
  %rest = srem i32 %a, %b
  %inner = call i32 @gcd(i32 %b, i32 %rest)
  br label %done
done:
  %r = phi i32 [%a, %entry], [%inner, %again]
  ret i32 %r
}
