// A module's #llvm.target gives it the data layout that mlir-opt gives it, beside what it states itself.
// RUN: split-file %s %t
// RUN: skerry opt %t/stated.mlir --llvm-target-to-data-layout | FileCheck %s
// RUN: not skerry opt %t/conflict.mlir --llvm-target-to-data-layout 2>&1 | FileCheck %s --check-prefix CONFLICT
// RUN: skerry opt %t/plain.mlir --llvm-target-to-data-layout -o %t/ours
// RUN: %if mlir %{ mlir-opt %t/plain.mlir --llvm-target-to-data-layout | diff - %t/ours %}

//--- plain.mlir
module attributes {llvm.target = #llvm.target<triple = "amdgcn-amd-amdhsa", chip = "gfx942">} {}

//--- stated.mlir
// CHECK: #dlti.dl_spec<index = 32 : i64, {{.*}}"dlti.stack_alignment" = 128
module attributes {llvm.target = #llvm.target<triple = "x86_64", chip = "">, dlti.dl_spec = #dlti.dl_spec<index = 32>} {}

//--- conflict.mlir
// CONFLICT: states {{.*}}"big"> in its layout, but its target has {{.*}}"little">
module attributes {llvm.target = #llvm.target<triple = "x86_64", chip = "">,
                   dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {}
