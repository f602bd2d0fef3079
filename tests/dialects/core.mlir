// The small dialects print as mlir-opt prints them, in both forms, and the generic form reads back.
// REQUIRES: mlir
// RUN: mlir-opt %s > %t.theirs
// RUN: skerry opt %s > %t.ours
// RUN: diff %t.theirs %t.ours
// RUN: mlir-opt %s --mlir-print-op-generic > %t.theirs.generic
// RUN: skerry opt %s --mlir-print-op-generic > %t.ours.generic
// RUN: diff %t.theirs.generic %t.ours.generic
// RUN: skerry opt %t.theirs.generic | diff %t.theirs -

module attributes {gpu.container_module} {
gpu.module @a { }
gpu.module @b <#gpu.select_object<1>> [#nvvm.target, #rocdl.target<chip="gfx90a">] attributes {foo, sym_visibility="private"} { }
gpu.module @c <#gpu.select_object> { }
gpu.module @c2 <#gpu.select_object<#nvvm.target>> { }
gpu.binary @d [#gpu.object<#nvvm.target, "">]
gpu.binary @d2 <#gpu.select_object> {a} [#gpu.object<#nvvm.target, "">]
gpu.binary @e <#gpu.select_object<0>> {foo} [#gpu.object<#nvvm.target, properties = {O = 3 : i32}, kernels = <[#gpu.kernel_metadata<"z", (i32) -> (), arg_attrs = [{}], metadata = {a = 1}>, #gpu.kernel_metadata<"k", () -> ()>]>, offload = "ab\00">, #gpu.object<#nvvm.target, assembly = "x">, #gpu.object<#nvvm.target, bin = "x">, #gpu.object<#nvvm.target, fatbin = "x">, #gpu.object<#nvvm.target, kernels = #gpu.kernel_table<>, "x">]
func.func private @f(i32 {a.b}, memref<4xf32, #gpu.address_space<workgroup>>, memref<4xf32, #gpu.address_space<global>>, memref<4xf32, #gpu.address_space<private>>, !gpu.async.token) -> (i32 {c.d}) attributes {no_inline, x=#gpu.kernel_table<>, y = #gpu.kernel_metadata<"k", () -> ()>}
func.func nested @g(%a: i1, %b: i32) -> (() -> ()) {
  %c = arith.constant 1 : i32
  %c2 = arith.constant {a} 1 : index
  %c3 = arith.constant -1.0 : f32
  %t = arith.constant true
  %t2 = arith.constant dense<1> : vector<4xi32>
  %t3 = arith.constant -5 : i128
  %p = ub.poison : i32
  %p2 = ub.poison {a} <#ub.poison> : i32
  %f = constant {a} @h : () -> ()
  call_indirect %f() {a} : () -> ()
  call @h() {no_inline, arg_attrs = [], res_attrs = []} : () -> ()
  cf.assert %a, "msg" {a}
  %x:2 = builtin.unrealized_conversion_cast %a : i1 to i32, i64 {a}
  %y = builtin.unrealized_conversion_cast to i32
  cf.cond_br %a weights([1, 2]), ^bb1(%b : i32), ^bb2 {a}
^bb1(%z: i32):
  cf.switch %b : i32, [ default: ^bb2, 1: ^bb1(%b : i32), -3: ^bb3 ] {a}
^bb2:
  cf.switch %b : i32, [ default: ^bb1(%b : i32) ]
^bb3:
  cf.br ^bb4 {a}
^bb4:
  return {a} %f : () -> ()
^bb5:
  ub.unreachable {a}
}
func.func @h() { return }
}
module attributes {dlti.dl_spec = #dlti.dl_spec<i32 = dense<32> : vector<2xi64>, #dlti.dl_entry<"dlti.endianness", "big">, "dlti.function_pointer_alignment" = #dlti.function_pointer_alignment<32, function_dependent = true>, "dlti.legal_int_widths" = array<i32: 1,2>, index = 32, "dlti.mangling_mode"="e">, a.a = #dlti.dl_entry<i32, 1>, c.c = #dlti.map<>} {}
