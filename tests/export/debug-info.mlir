// Every kind of debug node and of location gives mlir-translate's text.
// REQUIRES: mlir
// RUN: mlir-translate --mlir-to-llvmir --split-input-file %s -o %t.theirs
// RUN: skerry translate --mlir-to-llvmir --split-input-file %s | diff %t.theirs -

#file = #llvm.di_file<"grid.f90" in "/src">
#header = #llvm.di_file<"grid.inc" in "">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_Fortran95, file = #file, producer = "fc",
  isOptimized = true, emissionKind = Full, nameTableKind = None, splitDebugFilename = "grid.dwo">
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#nameless = #llvm.di_basic_type<tag = DW_TAG_unspecified_type, name = "">
#pointer = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #int, sizeInBits = 64, alignInBits = 32,
  offsetInBits = 8, dwarfAddressSpace = 3>
#member = #llvm.di_derived_type<tag = DW_TAG_ptr_to_member_type, baseType = #nameless, extraData = #int>
#module = #llvm.di_module<file = #file, scope = #unit, name = "cells", configMacros = "-DX", includePath = "/inc",
  apinotes = "notes", line = 4, isDecl = true>
#extent = #llvm.di_global_variable<scope = #module, name = "extent", linkageName = "_extent", file = #file, line = 5,
  type = #int, isLocalToUnit = true, isDefined = true, alignInBits = 64>
#deref = #llvm.di_expression<[DW_OP_push_object_address, DW_OP_plus_uconst(16), DW_OP_deref]>
#fixed = #llvm.di_composite_type<tag = DW_TAG_array_type, baseType = #int,
  elements = #llvm.di_subrange<count = 4 : i32, lowerBound = -2>, #llvm.di_subrange<upperBound = #extent, stride = #deref>>
#assumed = #llvm.di_composite_type<tag = DW_TAG_array_type, baseType = #int, dataLocation = #deref,
  rank = #llvm.di_expression<[DW_OP_constu(2)]>, allocated = #llvm.di_expression<[DW_OP_constu(1)]>,
  associated = #llvm.di_expression<[DW_OP_lit0]>,
  elements = #llvm.di_generic_subrange<count = #extent, lowerBound = #deref, stride = #deref>>
#text = #llvm.di_string_type<tag = DW_TAG_string_type, name = "character", sizeInBits = 8, alignInBits = 8,
  stringLength = #extent, stringLengthExp = #deref, stringLocationExp = #deref, encoding = DW_ATE_ASCII>
#space = #llvm.di_namespace<name = "detail", scope = #file, exportSymbols = true>
#listSelf = #llvm.di_composite_type<recId = distinct[1]<>, isRecSelf = true>
#next = #llvm.di_derived_type<tag = DW_TAG_pointer_type, name = "next", baseType = #listSelf, sizeInBits = 64>
#list = #llvm.di_composite_type<recId = distinct[1]<>, tag = DW_TAG_structure_type, name = "list", file = #file, line = 9,
  scope = #space, flags = "Public|TypePassByValue", sizeInBits = 64, alignInBits = 64, elements = #next>
#signature = #llvm.di_subroutine_type<callingConvention = DW_CC_normal,
  types = #llvm.di_null_type, #pointer, #member, #fixed, #assumed, #text, #list>
#stepSelf = #llvm.di_subprogram<recId = distinct[2]<>, isRecSelf = true>
#use = #llvm.di_imported_entity<tag = DW_TAG_imported_module, scope = #stepSelf, entity = #module, file = #file, line = 11,
  name = "cells", elements = #llvm.di_imported_entity<tag = DW_TAG_imported_declaration, scope = #stepSelf, entity = #extent>>
#step = #llvm.di_subprogram<recId = distinct[2]<>, id = distinct[3]<>, compileUnit = #unit, scope = #module, name = "step",
  linkageName = "_step", file = #file, line = 10, scopeLine = 11, subprogramFlags = "Definition|Optimized",
  type = #signature, retainedNodes = #use>
#helper = #llvm.di_subprogram<id = distinct[4]<>, compileUnit = #unit, scope = #file, name = "helper", file = #header,
  subprogramFlags = Definition, type = #llvm.di_subroutine_type<callingConvention = DW_CC_normal>,
  annotations = #llvm.di_annotation<name = "hot", value = "yes">>
#external = #llvm.di_subprogram<scope = #file, name = "external", file = #file, subprogramFlags = Optimized, type = #signature>
#block = #llvm.di_lexical_block<scope = #step, file = #file, line = 12, column = 3>
#included = #llvm.di_lexical_block_file<scope = #block, file = #header, discriminator = 2>
#count = #llvm.di_local_variable<scope = #step, name = "count", file = #file, line = 10, arg = 1, alignInBits = 32,
  type = #int, flags = Artificial>
#cursor = #llvm.di_local_variable<scope = #block, name = "cursor", type = #list>
#again = #llvm.di_label<scope = #block, name = "again", file = #file, line = 14>
#common = #llvm.di_common_block<scope = #step, name = "shared", file = #file, line = 13>
#total = #llvm.di_global_variable<scope = #common, name = "total", file = #file, line = 13, type = #int, isDefined = true>

llvm.mlir.global internal @extent(3 : i32) {dbg_exprs = [#llvm.di_global_variable_expression<var = #extent, expr = <>>]} : i32
llvm.mlir.global common @shared(0 : i64) {
  dbg_exprs = [#llvm.di_global_variable_expression<var = #total, expr = <[DW_OP_plus_uconst(4)]>>]} : i64

llvm.func @external() loc(fused<#external>["grid.f90":1:1])

llvm.func @step(%count: i32, %cursor: !llvm.ptr) -> i32 {
  llvm.intr.dbg.value #count = %count : i32 loc("grid.f90":10:1)
  llvm.intr.dbg.value #count = %count : i32 loc(unknown)
  llvm.intr.dbg.value #cursor #llvm.di_expression<[DW_OP_LLVM_fragment(8, 8), DW_OP_LLVM_fragment(32, 16)]> = %count : i32
    loc(fused<#block>["grid.f90":12:4])
  llvm.intr.dbg.declare #cursor = %cursor : !llvm.ptr loc(fused<#block>["grid.f90":12:5])
  %0 = llvm.add %count, %count : i32 loc("sum"("grid.f90":15:2))
  %1 = llvm.mul %0, %0 : i32 loc(callsite(fused<#helper>["grid.inc":2:1] at fused<#included>["grid.inc":7:7]))
  %2 = llvm.mul %1, %0 : i32 loc(callsite("no scope":2:1 at "grid.f90":16:1))
  %3 = llvm.mul %2, %0 : i32 loc(callsite(fused<#helper>["grid.inc":2:1] at unknown))
  %4 = llvm.mul %3, %0 : i32 loc(fused["grid.f90":17:1, "grid.f90":17:9])
  %5 = llvm.mul %4, %0 : i32 loc(callsite(callsite(fused<#helper>["grid.inc":3:1] at fused<#helper>["grid.inc":4:1]) at "grid.f90":18:1))
  %6 = llvm.mul %5, %0 : i32 loc("grid.f90":19:2 to 20:4)
  llvm.br ^again(%6 : i32) {loop_annotation = #llvm.loop_annotation<mustProgress = true,
    startLoc = loc(fused<#block>["grid.f90":21:1]), endLoc = loc(fused<#block>["grid.f90":22:1])>}
^again(%value: i32 loc("grid.f90":14:2)):
  llvm.intr.dbg.label #again loc(fused<#block>["grid.f90":14:1])
  llvm.return %value : i32
} loc(fused<#step>["grid.f90":10:1])

// -----

// Types that refer to each other, entered from both ends; a subprogram whose id is its unit's, as Triton writes it.
#file = #llvm.di_file<"ring.c" in ".">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = false,
  emissionKind = LineTablesOnly>
#aSelf = #llvm.di_composite_type<recId = distinct[1]<>, isRecSelf = true>
#bSelf = #llvm.di_composite_type<recId = distinct[2]<>, isRecSelf = true>
#toA = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #aSelf>
#toB = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #bSelf>
#bInA = #llvm.di_composite_type<recId = distinct[2]<>, tag = DW_TAG_class_type, name = "b", elements = #toA, #toB>
#a = #llvm.di_composite_type<recId = distinct[1]<>, tag = DW_TAG_class_type, name = "a", elements = #bInA>
#aInB = #llvm.di_composite_type<recId = distinct[1]<>, tag = DW_TAG_class_type, name = "a", elements = #toB>
#b = #llvm.di_composite_type<recId = distinct[2]<>, tag = DW_TAG_class_type, name = "b", elements = #aInB>
#turn = #llvm.di_subprogram<id = distinct[0]<>, compileUnit = #unit, scope = #file, name = "turn", file = #file,
  subprogramFlags = Definition, type = #llvm.di_subroutine_type<types = #a, #b>>

module attributes {llvm.target_triple = "x86_64-pc-windows-msvc"} {
  llvm.func @turn() {
    llvm.return loc("ring.c":2:1)
  } loc(fused<#turn>["ring.c":1:1])
}
