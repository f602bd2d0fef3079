// Each attribute that the LLVM dialect has a binary form for, with no two parameters alike.
#file = #llvm.di_file<"kernel.cu" in "/src">
#header = #llvm.di_file<"types.h" in "/include">
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, producer = "cc",
                              isOptimized = true, emissionKind = LineTablesOnly, nameTableKind = Apple>
#deref = #llvm.di_expression<[DW_OP_deref]>
#piece = #llvm.di_expression<[DW_OP_constu(18446744073709551615), DW_OP_LLVM_fragment(16, 8)]>
#range = #llvm.di_subrange<count = 1, lowerBound = 2, upperBound = 3, stride = 4>
#self = #llvm.di_composite_type<recId = distinct[1]<>, isRecSelf = true>
#pointer = #llvm.di_derived_type<tag = DW_TAG_pointer_type, name = "next", baseType = #self, sizeInBits = 64,
                                 alignInBits = 32, offsetInBits = 8, dwarfAddressSpace = 0, extraData = #int>
#array = #llvm.di_composite_type<recId = distinct[1]<>, tag = DW_TAG_array_type, name = "list", file = #file, line = 11,
                                 scope = #header, baseType = #int, flags = Vector, sizeInBits = 128, alignInBits = 16,
                                 dataLocation = #deref, allocated = #piece, elements = #range, #pointer>
#global = #llvm.di_global_variable<scope = #unit, name = "g", linkageName = "_g", file = #file, line = 2, type = #array,
                                   isLocalToUnit = true, alignInBits = 8>
#space = #llvm.di_namespace<name = "ns", scope = #header, exportSymbols = true>
#using = #llvm.di_imported_entity<tag = DW_TAG_imported_module, scope = #unit, entity = #space, file = #file, line = 7,
                                  name = "alias", elements = #int>
#signature = #llvm.di_subroutine_type<callingConvention = DW_CC_nocall, types = #llvm.di_null_type, #int>
#function = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #unit, scope = #space, name = "f", linkageName = "_f",
                                file = #file, line = 3, scopeLine = 4, subprogramFlags = "Definition|Optimized",
                                type = #signature, retainedNodes = #using>
#block = #llvm.di_lexical_block<scope = #function, file = #file, line = 5, column = 6>
module attributes {t.all = [
  #llvm.di_global_variable_expression<var = #global, expr = #piece>,
  #llvm.di_subprogram<annotations = #llvm.di_annotation<name = "key", value = "value">>,
  #llvm.di_lexical_block_file<scope = #block, file = #header, discriminator = 9>,
  #llvm.di_local_variable<scope = #block, name = "v", file = #file, line = 6, arg = 1, alignInBits = 32, type = #int,
                          flags = Artificial>,
  #llvm.di_label<scope = #block, name = "again", file = #file, line = 42>,
  #llvm.loop_annotation<disableNonforced = false, unroll = <count = 4 : i32>, mustProgress = true,
                        startLoc = loc(fused<#block>["kernel.cu":5:6]),
                        parallelAccesses = #llvm.access_group<id = distinct[3]<>>>
]} {
}
