// What mlir-translate drops or refuses, as text and as bitcode.
// RUN: skerry translate --mlir-to-llvmir %s -o %t.ll
// RUN: FileCheck %s < %t.ll
// RUN: skerry translate --mlir-to-llvmir %s -o %t.bc
// RUN: llvm-dis %t.bc -o - | FileCheck %s

#file = #llvm.di_file<"shape.rs" in ".">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_Rust, file = #file, isOptimized = false,
  emissionKind = Full>
#self = #llvm.di_composite_type<recId = distinct[1]<>, isRecSelf = true>
#nested = #llvm.di_composite_type<recId = distinct[1]<>, tag = DW_TAG_variant_part,
  elements = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #self>,
             #llvm.di_derived_type<tag = DW_TAG_variable, name = "count">>
#inner = #llvm.di_global_variable<scope = #llvm.di_namespace<name = "shapes", scope = #unit, exportSymbols = false>,
  name = "inner", file = #file, line = 1, type = #nested, isDefined = true>

// CHECK: @inner = global i8 0, !dbg ![[VARIABLE:[0-9]+]]
llvm.mlir.global @inner(0 : i8) {dbg_exprs = [#llvm.di_global_variable_expression<var = #inner>]} : i8

// CHECK: @llvm.global_dtors = {{.*}} { i32 7, ptr @stop, ptr @inner }]
llvm.mlir.global_dtors dtors = [@stop], priorities = [7 : i32], data = [@inner]
llvm.func @stop() { llvm.return }

// CHECK: define float @f(float nofpclass(nan) %0, ptr writable %1)
llvm.func @f(%x: f32 {llvm.nofpclass = 3}, %p: !llvm.ptr {llvm.writable}) -> f32 {
  // CHECK: %[[SIZE:.*]] = call i64 @__ockl_get_local_size(i32 2)
  // CHECK: trunc i64 %[[SIZE]] to i32
  %0 = rocdl.workgroup.dim.z : i32
  // CHECK: call float @llvm.exp.f32
  %1 = rocdl.exp %x f32 -> f32
  llvm.return %1 : f32
}

// CHECK-DAG: !DICompileUnit({{.*}} globals: ![[GLOBALS:[0-9]+]]
// CHECK-DAG: ![[GLOBALS]] = !{![[VARIABLE]]}
// CHECK-DAG: !DIDerivedType(tag: DW_TAG_variable, name: "count", {{.*}}DIFlagStaticMember
// CHECK-DAG: ![[PART:[0-9]+]] = !DICompositeType(tag: DW_TAG_variant_part
// CHECK-DAG: !DIDerivedType(tag: DW_TAG_pointer_type, baseType: ![[PART]]
