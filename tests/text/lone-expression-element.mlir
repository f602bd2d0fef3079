// mlir-opt prints no space after the mnemonic, and then cannot read it.
// RUN: skerry opt %s | skerry opt | FileCheck %s

// CHECK: #llvm<di_expression_elem DW_OP_deref>
module attributes {test.element = #llvm<di_expression_elem DW_OP_deref>} {}
