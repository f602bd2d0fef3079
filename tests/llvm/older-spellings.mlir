// MLIR 21's #llvm.memory_effects has three kinds of memory. The newer ones were parts of those.
// RUN: skerry opt %s | FileCheck %s

// CHECK: <other = read, argMem = none, inaccessibleMem = write, errnoMem = read, targetMem0 = write, targetMem1 = write>
llvm.func @f() attributes {memory_effects = #llvm.memory_effects<other = read, argMem = none, inaccessibleMem = write>}

// CHECK: llvm.add %arg0, %arg0 overflow<nsw> : i32
llvm.func @g(%n: i32) {
  %0 = "llvm.add"(%n, %n) <{overflowFlags = #llvm.overflow<nsw>}> : (i32, i32) -> i32
  llvm.return
}
