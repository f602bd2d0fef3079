; LLVM's report names no definition here.
; RUN: not skerry translate --import-llvm %s 2>&1 | FileCheck %s

; CHECK: verifier-quotes-nothing.ll: error: {{.*}}invalid behavior operand in module flag
!llvm.module.flags = !{!0}
!0 = !{i32 -1, !"Debug Info Version", i32 3}
