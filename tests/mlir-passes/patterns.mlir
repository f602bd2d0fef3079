// canonicalize's options that hold patterns back.
// REQUIRES: mlir
// RUN: %python %S/compare.py %s --canonicalize=enable-patterns=none
// RUN: %python %S/compare.py %s --canonicalize=disable-patterns=none
// RUN: %python %S/compare.py %s '--canonicalize=enable-patterns="(anonymous namespace)::SimplifyConstCondBranchPred"'
// RUN: %python %S/compare.py %s '--canonicalize=enable-patterns="(anonymous namespace)::SimplifyPassThroughCondBranch"'
// RUN: %python %S/compare.py %s '--canonicalize=disable-patterns="(anonymous namespace)::DropUnreachableCondBranch"'
// RUN: %python %S/compare.py %s --canonicalize=max-num-rewrites=0
// RUN: %python %S/compare.py %s --canonicalize=max-num-rewrites=1

func.func @decided(%x: i32) -> i32 {
  %true = arith.constant true
  %three = llvm.mlir.constant(3 : i32) : i32
  %folds = llvm.shl %three, %three : i32
  %unused = llvm.add %x, %x : i32
  cf.assert %true, "never"
  cf.cond_br %true, ^yes, ^no
^yes:
  cf.br ^end(%folds : i32)
^no:
  "other.op"() : () -> ()
  cf.br ^end(%x : i32)
^end(%result: i32):
  return %result : i32
}

func.func @promised(%c: i1) {
  cf.cond_br %c, ^never, ^end
^never:
  ub.unreachable
^end:
  return
}
