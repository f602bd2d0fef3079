// RUN: skerry compile %s --target host -o %t.main.o
// RUN: skerry compile %S/Inputs/sums.ll --target host -o %t.o && clang %t.main.o %t.o -o %t && %t | FileCheck %s
// RUN: skerry compile %S/Inputs/sums.ll --target host -O0 -o %t.s && clang %t.main.o %t.s -o %t && %t | FileCheck %s
// RUN: not skerry compile %S/triton.mlir --target host 2>&1 | grep -q 'is a kernel for'
// CHECK: the answer is 59

llvm.mlir.global private constant @pattern("the answer is %d\0A\00")
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @answer() -> i32

llvm.func @main() -> i32 {
  %pattern = llvm.mlir.addressof @pattern : !llvm.ptr
  %answer = llvm.call @answer() : () -> i32
  %length = llvm.call @printf(%pattern, %answer) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  llvm.return %zero : i32
}
