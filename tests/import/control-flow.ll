; Terminators that MLIR has no op for go through import, text and export unchanged.
; RUN: skerry translate --import-llvm %s | skerry opt | skerry translate --mlir-to-llvmir | opt -S | FileCheck %s

; The assembly's result reaches a phi on both of its edges.
; CHECK-LABEL: define i32 @asm_goto
; CHECK:      %[[OUT:.*]] = callbr i32 asm "jz ${2:l}", "=r,r,!i"(i32 %0)
; CHECK-NEXT: to label %[[STRAIGHT:[0-9]+]] [label %[[JUMPED:[0-9]+]]]
; CHECK:      phi i32 [ %[[OUT]], %[[JUMPED]] ], [ %{{.*}}, %[[STRAIGHT]] ]
define i32 @asm_goto(i32 %x) {
entry:
  %out = callbr i32 asm "jz ${2:l}", "=r,r,!i"(i32 %x) to label %straight [label %join]
straight:
  %twice = add i32 %out, %out
  br label %join
join:
  %result = phi i32 [ %out, %entry ], [ %twice, %straight ]
  ret i32 %result
}

; CHECK-LABEL: define void @funclets
; CHECK: %[[SWITCH:.*]] = catchswitch within none [label %[[HANDLER:[0-9]+]]] unwind label %[[CLEANUP:[0-9]+]]
; CHECK: [[HANDLER]]:
; CHECK: %[[PAD:.*]] = catchpad within %[[SWITCH]] [ptr null, i32 64]
; CHECK: call void @work() [ "funclet"(token %[[PAD]]) ]
; CHECK: catchret from %[[PAD]] to label
; CHECK: [[CLEANUP]]:
; CHECK: %[[LAST:.*]] = cleanuppad within none []
; CHECK: cleanupret from %[[LAST]] unwind to caller
define void @funclets() personality ptr @__CxxFrameHandler3 {
  invoke void @work() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %pad = catchpad within %switch [ptr null, i32 64]
  call void @work() [ "funclet"(token %pad) ]
  catchret from %pad to label %done
cleanup:
  %last = cleanuppad within none []
  cleanupret from %last unwind to caller
done:
  ret void
}

; CHECK-LABEL: define amdgpu_ps ptr @address_of_dead_block
; CHECK: ret ptr blockaddress(@address_of_dead_block, %{{.*}})
define amdgpu_ps ptr @address_of_dead_block() {
  ret ptr blockaddress(@address_of_dead_block, %dead)
dead:
  ret ptr null
}

declare void @work()
declare i32 @__CxxFrameHandler3(...)
