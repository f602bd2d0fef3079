// Both tools read both tools' binaries to the same text.
// REQUIRES: mlir
// RUN: skerry translate --serialize-spirv %s -o %t.ours.spv
// RUN: mlir-translate --no-implicit-module --serialize-spirv %s -o %t.theirs.spv
// RUN: spirv-val %t.ours.spv
// RUN: mlir-translate --deserialize-spirv %t.theirs.spv -o %t.wanted
// RUN: mlir-translate --deserialize-spirv %t.ours.spv | diff - %t.wanted
// RUN: skerry translate --deserialize-spirv %t.theirs.spv | diff - %t.wanted
// RUN: skerry translate --test-spirv-roundtrip %s | diff - %t.wanted
// RUN: %python -c "import array, sys; w = array.array('I', open(sys.argv[1], 'rb').read()); w.byteswap(); sys.stdout.buffer.write(w)" %t.ours.spv \
// RUN:   | skerry translate --deserialize-spirv | diff - %t.wanted

!data = !spirv.ptr<!spirv.struct<Data, (!spirv.matrix<2 x vector<2xf32>> [0, ColMajor, MatrixStride=8], !spirv.rtarray<si32, stride=4> [16, NonWritable])>, StorageBuffer>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage, Int16, Int64], []> {
  spirv.GlobalVariable @data bind(1, 2) : !data
  spirv.SpecConstant @limit spec_id(4) = -7 : si32
  spirv.func @narrow(%x: si16, %y: i64) "Pure" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "narrow", linkage_type = <Import>>}
  spirv.func @sum(%flag: i1) -> si32 "None" {
    %zero = spirv.Constant 0 : si32
    %one = spirv.Constant 1 : si32
    %sum = spirv.mlir.loop control(Unroll) -> si32 {
      spirv.Branch ^header(%zero : si32)
    ^header(%i: si32):
      %limit = spirv.mlir.referenceof @limit : si32
      %more = spirv.SLessThan %i, %limit : si32
      spirv.BranchConditional %more [3, 1], ^body, ^merge
    ^body:
      %step = spirv.mlir.selection -> si32 {
        spirv.BranchConditional %flag, ^load, ^join(%one : si32)
      ^load:
        %data = spirv.mlir.addressof @data : !data
        %cell = spirv.AccessChain %data[%one, %i] : !data, si32, si32 -> !spirv.ptr<si32, StorageBuffer>
        %value = spirv.Load "StorageBuffer" %cell ["Volatile|Aligned", 4] : si32
        spirv.Branch ^join(%value : si32)
      ^join(%chosen: si32):
        spirv.mlir.merge %chosen : si32
      }
      %next = spirv.IAdd %i, %step {relaxed_precision} : si32
      spirv.Branch ^continue
    ^continue:
      spirv.Branch ^header(%next : si32)
    ^merge:
      spirv.mlir.merge %i : si32
    }
    %small = spirv.Constant -2 : si16
    %large = spirv.Constant 0x123456789 : i64
    spirv.FunctionCall @narrow(%small, %large) : (si16, i64) -> ()
    spirv.ReturnValue %sum : si32
  }
}
