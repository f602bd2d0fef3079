// REQUIRES: mlir
// RUN: %python %S/compare.py %s --inline
// RUN: %python %S/compare.py %s '--inline=default-pipeline=cse inlining-threshold=100'
// RUN: %python %S/compare.py %s '--inline=op-pipelines=func.func(cse,sccp)'
// RUN: %python %S/compare.py %s --canonicalize --symbol-dce
// RUN: %python %S/compare.py %s --sccp

func.func private @twice(%x: i32) -> i32 {
  %0 = llvm.add %x, %x : i32
  return %0 : i32
}
func.func private @choose(%c: i1, %x: i32) -> (i32, i1) {
  cf.cond_br %c, ^yes, ^no
^yes:
  %0 = call @twice(%x) : (i32) -> i32
  return %0, %c : i32, i1
^no:
  cf.assert %c, "never"
  return %x, %c : i32, i1
}
func.func private @unused() {
  return
}
func.func private @opaque() {
  "other.op"() : () -> ()
  return
}
func.func @indirect(%x: i32) -> i32 {
  %true = arith.constant true
  cf.assert %true, "always"
  %f = constant @twice : (i32) -> i32
  %0 = call_indirect %f(%x) : (i32) -> i32
  %1:2 = call @choose(%true, %0) : (i1, i32) -> (i32, i1)
  call @opaque() : () -> ()
  %2 = call @twice(%1#0) {no_inline} : (i32) -> i32
  return %2 : i32
}

func.func @ping(%x: i32) -> i32 {
  %0 = call @pong(%x) : (i32) -> i32
  return %0 : i32
}
func.func @pong(%x: i32) -> i32 {
  %0 = call @ping(%x) : (i32) -> i32
  return %0 : i32
}

#scope = #llvm.alias_scope<id = distinct[0]<>, domain = <id = distinct[1]<>>>
#group = #llvm.access_group<id = distinct[2]<>>

llvm.func @copy(%to: !llvm.ptr {llvm.noalias}, %from: !llvm.ptr {llvm.byval = f64, llvm.align = 16}, %count: i32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %fixed = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %dynamic = llvm.alloca %count x i32 : (i32) -> !llvm.ptr
  llvm.store %dynamic, %fixed : !llvm.ptr, !llvm.ptr
  llvm.br ^next
^next:
  %0 = llvm.load %from {noalias_scopes = [#scope]} : !llvm.ptr -> f64
  llvm.store %0, %to {alias_scopes = [#scope]} : f64, !llvm.ptr
  llvm.return
}
llvm.func @copy_twice(%p: !llvm.ptr, %q: !llvm.ptr, %count: i32) {
  llvm.call @copy(%p, %q, %count) {access_groups = [#group]} : (!llvm.ptr, !llvm.ptr, i32) -> ()
  llvm.call @copy(%q, %p, %count) {noalias_scopes = [#scope]} : (!llvm.ptr, !llvm.ptr, i32) -> ()
  llvm.return
}

module @inner {
  func.func nested @named() {
    return
  }
  func.func nested @unnamed() {
    return
  }
}
"other.user"() {symbol = @inner::@named} : () -> ()
