// What the text allows and a binary does not.
// RUN: skerry translate --serialize-spirv %s -o %t.spv
// RUN: spirv-val %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s

spirv.module Physical64 OpenCL requires #spirv.vce<v1.0, [Kernel, Addresses, Linkage], []> {
  // One type serves i32 and ui32, and two edges to a block with different values need a block between.
  // CHECK:     OpTypeInt 32 0
  // CHECK-NOT: OpTypeInt
  // CHECK:     OpBranchConditional %{{.*}} %[[JOIN:.*]] %[[BETWEEN:.*]]
  // CHECK:     OpPhi %uint %uint_1 %{{.*}} %uint_2 %[[BETWEEN]]
  spirv.func @choose(%flag: i1, %unused: ui32) -> i32 "None" {
    %one = spirv.Constant 1 : i32
    %two = spirv.Constant 2 : i32
    spirv.BranchConditional %flag, ^join(%one : i32), ^join(%two : i32)
  ^join(%chosen: i32):
    spirv.ReturnValue %chosen : i32
  }

  // A variable moves to the start, and is still initialised each time round.
  // CHECK: %[[CELL:.*]] = OpVariable
  // CHECK: OpLabel
  // CHECK: OpStore %[[CELL]] %uint_1
  spirv.func @again() "None" {
    spirv.Branch ^again
  ^again:
    %one = spirv.Constant 1 : i32
    %cell = spirv.Variable init(%one) : !spirv.ptr<i32, Function>
    spirv.Branch ^again
  }
}
