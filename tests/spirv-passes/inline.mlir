// REQUIRES: mlir
// RUN: %python %S/../mlir-passes/compare.py %s --inline
// RUN: %python %S/../mlir-passes/compare.py %s --inline=default-pipeline=cse

// MLIR overlooks the return inside the selection, and takes the call to give 2.
// RUN: skerry opt %s --sccp | FileCheck %s
// CHECK: %[[EITHER:.*]] = spirv.FunctionCall @early
// CHECK-NEXT: spirv.FunctionCall @larger(%[[EITHER]],

spirv.module Logical GLSL450 {
  spirv.func @twice(%x: i32) -> i32 "None" attributes {sym_visibility = "private"} {
    %y = spirv.IAdd %x, %x : i32
    spirv.ReturnValue %y : i32
  }
  spirv.func @larger(%a: i32, %b: i32) -> i32 "None" {
    %c = spirv.SLessThan %a, %b : i32
    spirv.BranchConditional %c, ^second, ^first
  ^first:
    spirv.ReturnValue %a : i32
  ^second:
    spirv.ReturnValue %b : i32
  }
  spirv.func @early(%c: i1) -> i32 "None" {
    %one = spirv.Constant 1 : i32
    %two = spirv.Constant 2 : i32
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^leave, ^merge
    ^leave:
      spirv.ReturnValue %one : i32
    ^merge:
      spirv.mlir.merge
    }
    spirv.ReturnValue %two : i32
  }
  spirv.func @guarded(%c: i1, %p: !spirv.ptr<i32, Function>, %x: i32) "None" {
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^then, ^merge
    ^then:
      %y = spirv.FunctionCall @twice(%x) : (i32) -> i32
      spirv.Store "Function" %p, %y : i32
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
  spirv.func @main(%c: i1, %p: !spirv.ptr<i32, Function>, %x: i32) -> i32 "None" {
    spirv.mlir.loop {
      spirv.Branch ^header
    ^header:
      spirv.BranchConditional %c, ^body, ^merge
    ^body:
      spirv.FunctionCall @guarded(%c, %p, %x) : (i1, !spirv.ptr<i32, Function>, i32) -> ()
      spirv.Branch ^continue
    ^continue:
      spirv.Branch ^header
    ^merge:
      spirv.mlir.merge
    }
    %e = spirv.FunctionCall @early(%c) : (i1) -> i32
    %m = spirv.FunctionCall @larger(%e, %x) : (i32, i32) -> i32
    spirv.ReturnValue %m : i32
  }
}
