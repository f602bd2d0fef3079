// REQUIRES: mlir
// RUN: %python %S/../mlir-passes/compare.py %s --spirv-attach-target
// RUN: %python %S/../mlir-passes/compare.py %s --spirv-attach-target='module=first ver=v1.3 caps=Shader,Int8 exts=SPV_KHR_8bit_storage client_api=Vulkan vendor=AMD device_type=CPU device_id=4'
// RUN: not skerry opt %s --spirv-attach-target=caps=Shade 2>&1 | FileCheck %s
// CHECK: error: {{.*}} 'Shade' is no value of the option 'caps'

module attributes {gpu.container_module} {
  gpu.module @first {
  }
  gpu.module @second [#nvvm.target] {
  }
}
