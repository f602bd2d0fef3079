; Launch bounds reach the PTX, and the executor, by way of MLIR's text too.
; RUN: skerry compile %s --target sm_90 | FileCheck %s
; RUN: skerry translate --import-llvm %s -o %t.mlir && skerry compile %t.mlir --target sm_90 | FileCheck %s
; CHECK: .maxntid 32, 2
; CHECK: .maxnreg 40
; RUN: not skerry run %t.mlir --block 65 2>&1 | FileCheck %s --check-prefix=LAUNCH
; LAUNCH: at most 64 threads
; RUN: sed 's/32,2/32,x/' %s | not skerry compile - --target sm_90 2>&1 | FileCheck %s --check-prefix=BAD
; BAD: :[[@LINE+1]]:1: error: {{.*}}needs one to three numbers
define ptx_kernel void @k() "nvvm.maxntid"="32,2" "nvvm.maxnreg"="40" "other"="kept" {
  ret void
}
