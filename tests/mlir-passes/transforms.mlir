// REQUIRES: mlir
// RUN: %python %S/compare.py %s --llvm-legalize-for-export --llvm-add-comdats --mlir-print-debuginfo
// RUN: %python %S/compare.py %s --llvm-use-default-visibility=visibility=protected --llvm-target-to-target-features
// RUN: %python %S/compare.py %s --ensure-debug-info-scope-on-llvm-func=emission-kind=Full --mlir-print-debuginfo

#variable = #llvm.di_local_variable<scope = #llvm.di_file<"a.c" in ".">, name = "v">
module attributes {llvm.target = #llvm.target<triple = "amdgcn-amd-amdhsa", chip = "gfx90a", features = <["-dpp"]>>} {
  llvm.mlir.global external hidden @kept(0 : i32) : i32
  llvm.mlir.global external @changed(0 : i32) : i32
  llvm.func @declared() loc("lib/z.py":7:1)
  llvm.func linkonce @first() {
    llvm.return loc("z.py":2:1)
  } loc("z.py":1:1)
  llvm.func linkonce_odr @second(%x: i32, %y: i32) {
    %0 = llvm.add %x, %y : i32 loc(callsite("d/x.py":1:2 at callsite("y.py":3:4 at "z.py":5:6)))
    %1 = llvm.add %x, %y : i32 loc(callsite(callsite("x.py":1:2 at "y.py":3:4) at "z.py":5:6))
    %2 = llvm.add %x, %y : i32 loc("sum"("w.py":1:2))
    llvm.intr.dbg.value #variable #llvm.di_expression<[DW_OP_LLVM_fragment(8, 8), DW_OP_LLVM_fragment(32, 32)]> = %x : i32 loc("z.py":8:1)
    llvm.switch %x : i32, ^end(%x : i32) [0: ^other(%y : i32), 1: ^end(%y : i32), 2: ^end(%0 : i32)] loc("z.py":9:1)
  ^other(%a: i32):
    llvm.return loc("z.py":10:1)
  ^end(%b: i32):
    llvm.return loc(unknown)
  } loc("z.py":4:1)
} loc(fused["name", "m.py":1:1])
