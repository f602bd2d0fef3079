// Metadata and debug information read and print as mlir-opt's do.
// REQUIRES: mlir
// RUN: %python %S/Inputs/compare.py %s --mutants 400

#domain = #llvm.alias_scope_domain<id = distinct[0]<>, description = "kernel">
#scope = #llvm.alias_scope<id = "input", domain = #domain>
#group = #llvm.access_group<id = distinct[1]<>>
#char = #llvm.tbaa_type_desc<id = "char", members = {<#llvm.tbaa_root<id = "C">, 0>}>
#pair = #llvm.tbaa_type_desc<id = "pair", members = {<#char, 0>, <#llvm.tbaa_root<>, 1>}>
#tag = #llvm.tbaa_tag<offset = 1, base_type = #pair, access_type = #char, constant = true>
llvm.func @aliasing(%p: !llvm.ptr) {
  llvm.intr.experimental.noalias.scope.decl #scope
  %0 = llvm.load %p {access_groups = [#group], alias_scopes = [#scope], noalias_scopes = [], tbaa = [#tag], llvm.mmra = #llvm.mmra_tag<"a":"b">} : !llvm.ptr -> i8
  llvm.return
}

// -----

#after = #llvm.loop_annotation<isVectorized = true>
#loop = #llvm.loop_annotation<
  mustProgress = true, disableNonforced = false,
  vectorize = <width = 4 : i32, scalableEnable = false, followupAll = #after>,
  interleave = <count = 2>, unroll = <full = true, count = 8 : i32>, unrollAndJam = <followupInner = #after>,
  licm = <versioningDisable = true>, distribute = <disable = false>, pipeline = <initiationinterval = 3 : i32>,
  peeled = <count = 1 : i32>, unswitch = <partialDisable = true>,
  startLoc = loc(fused<"scope">["loop.c":1:2]),
  parallelAccesses = <id = distinct[0]<>>, <id = distinct[1]<>>>
llvm.func @spin() {
  llvm.br ^again
^again:
  llvm.br ^again {loop_annotation = #loop}
}

// -----

#file = #llvm.di_file<"list.c" in "/src">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file, producer = "cc", isOptimized = false, emissionKind = LineTablesOnly, nameTableKind = None, splitDebugFilename = "list.dwo">
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#self = #llvm.di_composite_type<recId = distinct[1]<>, isRecSelf = true>
#next = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #self, sizeInBits = 64, offsetInBits = 0, dwarfAddressSpace = 0>
#node = #llvm.di_composite_type<recId = distinct[1]<>, tag = DW_TAG_structure_type, name = "node", flags = "Public|NonTrivial|SingleInheritance", rank = <[DW_OP_deref]>, elements = #next, #llvm.di_subrange<count = 4 : i64>>
#type = #llvm.di_subroutine_type<callingConvention = DW_CC_normal, types = #llvm.di_null_type, #node>
#function = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #unit, scope = #file, name = "f", file = #file, line = 3, scopeLine = 0, subprogramFlags = "Definition|Optimized", type = #type, annotations = #llvm.di_annotation<name = "k", value = "v">>
#block = #llvm.di_lexical_block_file<scope = #llvm.di_lexical_block<scope = #function, line = 4, column = 2>, discriminator = 0>
#variable = #llvm.di_local_variable<scope = #block, name = "n", arg = 1, type = #int, flags = Artificial>
llvm.func @f(%n: i32, %p: !llvm.ptr) {
  llvm.intr.dbg.value #variable #llvm.di_expression<[DW_OP_LLVM_convert(8, DW_ATE_unsigned), DW_OP_constu(18446744073709551615), DW_OP_stack_value]> = %n : i32
  llvm.intr.dbg.declare #variable #llvm.di_expression<> = %p : !llvm.ptr
  llvm.intr.dbg.label #llvm.di_label<scope = #function, name = "out", line = 9>
  llvm.return
} loc(fused<#function>["list.c":3:1])

// -----

#file = #llvm.di_file<"a.f90" in "">
#module = #llvm.di_module<scope = #llvm.di_namespace<name = "n", exportSymbols = false>, name = "m", isDecl = true>
#text = #llvm.di_string_type<tag = DW_TAG_string_type, name = "s", stringLengthExp = <[DW_OP_push_object_address]>, encoding = DW_ATE_ASCII>
#common = #llvm.di_common_block<scope = #module, name = "block">
#variable = #llvm.di_global_variable<scope = #common, name = "v", file = #file, line = 0, type = #text, isDefined = true>
llvm.mlir.global @v() {dbg_exprs = [#llvm.di_global_variable_expression<var = #variable, expr = <>>]} : i8
llvm.mlir.global @w() {
  imported = #llvm.di_imported_entity<tag = DW_TAG_imported_module, scope = #file, entity = #module, elements = #variable>,
  bounds = #llvm.di_generic_subrange<lowerBound = #variable, stride = #llvm.di_expression<>>} : i8

// -----

module attributes {
  test.target = #llvm.target<chip = "znver3", triple = "x86_64-unknown-linux", features = <["+avx2"]>>,
  test.libraries = #llvm.dependent_libraries<"m", "c">, test.space = #llvm.address_space<3>,
  test.range = #llvm.constant_range<i8, 200, -1>, test.wide = #llvm.constant_range<i128, 0, 18446744073709551616>,
  test.shared = #llvm.mlir.workgroup_attribution<64 : i64, f32>, test.local = #llvm<dso_local_equivalent @f>,
  test.linkage = #llvm.linkage<weak>, test.flags = #llvm.overflow<nuw>, test.poison = #llvm.poison} {
}
