; REQUIRES: qemu
; RUN: skerry compile %s --target riscv64 -o %t.start.o
; RUN: skerry compile %S/Inputs/sums.ll --target riscv64 -o %t.o && ld.lld %t.start.o %t.o -o %t
; RUN: qemu-riscv64 -cpu rv64,v=true,vlen=128,vext_spec=v1.0 %t
; RUN: qemu-riscv64 -cpu rv64,v=true,vlen=512,vext_spec=v1.0 %t
; RUN: llvm-objdump -d %t.o | grep -q vredsum

; Without the vector extension, and without optimising.
; RUN: skerry compile %S/Inputs/sums.ll --target riscv64 -O0 --features=-v -o %t.o
; RUN: ld.lld %t.start.o %t.o -o %t && qemu-riscv64 -cpu rv64,v=false %t

declare i32 @answer()

; Exits with 0 if the answer is right.
define void @_start() {
  %answer = call i32 @answer()
  %wrong = icmp ne i32 %answer, 59
  %status = zext i1 %wrong to i64
  call void asm sideeffect "ecall", "{x10},{x17}"(i64 %status, i64 93)
  unreachable
}
