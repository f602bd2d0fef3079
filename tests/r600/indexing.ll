; The R600 generation sets its address register as Mesa's assembler does, which llc does not.
; RUN: skerry compile %s --target r630 --emit asm | FileCheck %s --check-prefix=EARLY --implicit-check-not=WATERFALL
; RUN: skerry compile %s --target rv670 --emit asm | FileCheck %s --check-prefix=LATE
; RUN: skerry compile %s --target rv770 --emit asm | FileCheck %s --check-prefix=R700 --implicit-check-not=WATERFALL
; EARLY: t: MOVA_GPR_INT AR
; LATE: ALU {{.*}} WATERFALL
; LATE: x: MOVA_INT AR
; R700: x: MOVA_INT AR

; RUN: %npy make %t.in.npy 'array([[i, 7 - i, 0, 0] for i in range(8)], int32)'
; RUN: skerry run %s --on r600 --target r630 --block 8 in:%t.in.npy pixel:out:%t.npy:i32:8x4
; RUN: %npy is %t.npy 'array([[7 - i, i, 0, 0] for i in range(8)])'

define amdgpu_ps void @indexed(<4 x i32> inreg %input) {
  %cells = alloca [8 x i32], addrspace(5)
  %x = extractelement <4 x i32> %input, i32 0
  %y = extractelement <4 x i32> %input, i32 1
  %first = getelementptr i32, ptr addrspace(5) %cells, i32 %x
  %second = getelementptr i32, ptr addrspace(5) %cells, i32 %y
  store i32 %y, ptr addrspace(5) %first
  store i32 %x, ptr addrspace(5) %second
  %read = load i32, ptr addrspace(5) %first
  %half = insertelement <4 x i32> %input, i32 %read, i32 0
  %swapped = insertelement <4 x i32> %half, i32 %x, i32 1
  %colour = bitcast <4 x i32> %swapped to <4 x float>
  call void @llvm.r600.store.swizzle(<4 x float> %colour, i32 0, i32 0)
  ret void
}
declare void @llvm.r600.store.swizzle(<4 x float>, i32, i32)
