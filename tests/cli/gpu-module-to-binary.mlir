// RUN: skerry-opt %s --gpu-module-to-binary=format=isa | FileCheck %s --check-prefix ISA
// RUN: skerry-opt %s --gpu-module-to-binary='format=llvm section=.code' | FileCheck %s --check-prefix BITCODE
// RUN: %if ptxas %{ skerry-opt %s --gpu-module-to-binary='format=bin opts=--maxrregcount=32' | FileCheck %s --check-prefix BIN %}
// RUN: %if ptxas %{ skerry-opt %s --gpu-module-to-binary | FileCheck %s --check-prefix FAT %}
// RUN: %if mlir %{ skerry-opt %s --gpu-module-to-binary=format=isa | mlir-translate --mlir-to-llvmir | grep 'target sm_90' %}
// RUN: echo 'gpu.module @bare {}' | not skerry-opt --gpu-module-to-binary 2>&1 | FileCheck %s --check-prefix BARE
// BARE: <stdin>:1:1: error: 'gpu.module' has no target to compile for

module attributes {gpu.container_module} {
  // ISA: gpu.binary @nvidia <#gpu.select_object<1 : i64>> [#gpu.object<#nvvm.target<O = 3, chip = "sm_80">, properties = {O = 3 : i32}, assembly = "{{[^"]*}}.target sm_80{{[^"]*}}.entry idle(
  // ISA-SAME: #gpu.object<#nvvm.target<chip = "sm_90">, properties = {O = 2 : i32}, assembly = "{{[^"]*}}.target sm_90
  // BITCODE: gpu.binary @nvidia {{.*}} properties = {section = ".code"}, offload = "BC\C0\DE
  // BIN: gpu.binary @nvidia {{.*}} bin = "\7FELF
  // FAT: gpu.binary @nvidia {{.*}} properties = {O = 3 : i32}, "P\EDU\BA
  gpu.module @nvidia <#gpu.select_object<1>> [#nvvm.target<chip = "sm_80", O = 3>, #nvvm.target<chip = "sm_90">] {
    llvm.func @idle(%unused: i32) attributes {gpu.kernel, nvvm.kernel} {
      llvm.return
    }
  }
  // ISA: gpu.binary @amd {{.*}} assembly = "{{.*}}amdgcn-amd-amdhsa--gfx942{{.*}}s_endpgm
  // FAT: gpu.binary @amd {{.*}} bin = "\7FELF
  gpu.module @amd [#rocdl.target<chip = "gfx942">] {
    llvm.func @idle(%unused: i32) attributes {gpu.kernel, rocdl.kernel} {
      llvm.return
    }
  }
}
