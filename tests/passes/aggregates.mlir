// RUN: skerry opt %s --skerry-split-aggregates --skerry-simplify --skerry-dead-code | FileCheck %s --implicit-check-not=struct

// Nothing reads the second member, so it is neither loaded nor carried round the loop.
// CHECK-LABEL: @carried
// CHECK: %[[FIRST:.*]] = llvm.load %arg0 {alignment = 8 : i64} : !llvm.ptr -> f32
// CHECK-NEXT: llvm.br ^bb1(%[[FIRST]] : f32)
llvm.func @carried(%p: !llvm.ptr, %again: i1) -> f32 {
  %start = llvm.load %p : !llvm.ptr -> !llvm.struct<(f32, f64)>
  llvm.br ^loop(%start : !llvm.struct<(f32, f64)>)
^loop(%s: !llvm.struct<(f32, f64)>):
  %x = llvm.extractvalue %s[0] : !llvm.struct<(f32, f64)>
  %y = llvm.fmul %x, %x : f32
  %t = llvm.insertvalue %y, %s[0] : !llvm.struct<(f32, f64)>
  llvm.cond_br %again, ^loop(%t : !llvm.struct<(f32, f64)>), ^done
^done:
  llvm.return %y : f32
}
