// A distinct attribute stays one, whether the attributes around it are stored as text or in binary.
// RUN: skerry opt %s --mlir-print-local-scope > %t.direct
// RUN: skerry opt %s --emit-bytecode | skerry opt --mlir-print-local-scope > %t.through
// RUN: diff %t.direct %t.through

#domain = #llvm.alias_scope_domain<id = distinct[0]<>>
#file = #llvm.di_file<"a.f90" in "/">
#unit = #llvm.di_compile_unit<id = distinct[1]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = false,
                              emissionKind = Full, splitDebugFilename = "a.dwo">
#function = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #unit, name = "f">
module attributes {
  t.scopes = [#llvm.alias_scope<id = distinct[3]<>, domain = #domain>,
              #llvm.alias_scope<id = distinct[4]<>, domain = #domain>],
  t.debug = [#function, #llvm.di_common_block<scope = #function, name = "common">]
} {
}
