// RUN: skerry compile %s --target riscv64 -o %t.o
// RUN: llvm-objdump -d %t.o | FileCheck %s
// RUN: sed 's/opcode = 2 : i64/opcode = 4 : i64/' %s | not skerry compile - --target riscv64 2>&1 | grep -q 'from 0 to 3'
// RUN: sed 's/imm = -3/imm = 16/' %s | not skerry compile - --target riscv64 2>&1 | grep -q 'from -16 to 15'
// RUN: sed 's/opcode = 2 : i64/opcode = 2 : i32/' %s | not skerry compile - --target riscv64 2>&1 | grep -q 'needs i64'
// RUN: not skerry compile %s --target host 2>&1 | grep -q 'is for riscv'

// The words are custom-2 instructions (0x5b). From the top: the form (0010 for two sources), the op's opcode, 0 for
// one that writes its result, the registers vs2 and rs1, the kind of rs1 (000 vector, 011 immediate, 100 integer,
// 101 float), and vd.

// CHECK-LABEL: <with_vector>:
// CHECK: 2884845b sf.vc.v.vv 0x2, v8, v8, v9
llvm.func @with_vector(%a: vector<[2]xi32>, %b: vector<[2]xi32>, %length: i64) -> vector<[2]xi32> {
  %r = "vcix.v.sv"(%a, %b, %length) <{opcode = 2 : i64}> : (vector<[2]xi32>, vector<[2]xi32>, i64) -> vector<[2]xi32>
  llvm.return %r : vector<[2]xi32>
}

// CHECK-LABEL: <with_integer>:
// CHECK: 2c85445b sf.vc.v.xv 0x3, v8, v8, a0
llvm.func @with_integer(%a: vector<[1]xi64>, %b: i64, %length: i64) -> vector<[1]xi64> {
  %r = "vcix.v.sv"(%a, %b, %length) <{opcode = 3 : i64}> : (vector<[1]xi64>, i64, i64) -> vector<[1]xi64>
  llvm.return %r : vector<[1]xi64>
}

// CHECK-LABEL: <with_float>:
// CHECK: vsetivli zero, 0x4, e32
// CHECK: 2c85545b sf.vc.v.fv 0x1, v8, v8, fa0
llvm.func @with_float(%a: vector<4xf32>, %b: f32) -> vector<4xf32> {
  %r = "vcix.v.sv"(%a, %b) <{opcode = 1 : i64}> : (vector<4xf32>, f32) -> vector<4xf32>
  llvm.return %r : vector<4xf32>
}

// CHECK-LABEL: <with_half>:
// CHECK: vsetivli zero, 0x8, e16
// CHECK: 2885545b sf.vc.v.fv 0x0, v8, v8, fa0
llvm.func @with_half(%a: vector<8xf16>, %b: f16) -> vector<8xf16> {
  %r = "vcix.v.sv"(%a, %b) <{opcode = 0 : i64}> : (vector<8xf16>, f16) -> vector<8xf16>
  llvm.return %r : vector<8xf16>
}

// CHECK-LABEL: <with_immediate>:
// CHECK: 248eb45b sf.vc.v.iv 0x1, v8, v8, -0x3
llvm.func @with_immediate(%a: vector<4xi32>) -> vector<4xi32> {
  %r = "vcix.v.iv"(%a) <{opcode = 1 : i64, imm = -3 : i64}> : (vector<4xi32>) -> vector<4xi32>
  llvm.return %r : vector<4xi32>
}
