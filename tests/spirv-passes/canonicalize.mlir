// REQUIRES: mlir
// RUN: %python %S/../mlir-passes/compare.py %s --canonicalize
// RUN: %python %S/../mlir-passes/compare.py %s --cse
// RUN: %python %S/../mlir-passes/compare.py %s --sccp

!grid = !spirv.array<4 x !spirv.array<4 x f32>>
!row = !spirv.array<4 x f32>
!pair = !spirv.struct<(i32, f32)>

func.func @chains(%i: i32, %j: i32) -> (f32, f32, !row, f32) {
  %v = spirv.Variable : !spirv.ptr<!spirv.struct<(!grid, i32)>, Function>
  %zero = spirv.Constant 0 : i32
  %a = spirv.AccessChain %v[%zero] : !spirv.ptr<!spirv.struct<(!grid, i32)>, Function>, i32 -> !spirv.ptr<!grid, Function>
  %b = spirv.AccessChain %a[%i] : !spirv.ptr<!grid, Function>, i32 -> !spirv.ptr<!row, Function>
  %c = spirv.AccessChain %b[%j] : !spirv.ptr<!row, Function>, i32 -> !spirv.ptr<f32, Function>
  %d = spirv.AccessChain %b[%i] : !spirv.ptr<!row, Function>, i32 -> !spirv.ptr<f32, Function>
  %x = spirv.Load "Function" %c : f32
  %again = spirv.Load "Function" %c : f32
  %y = spirv.Load "Function" %d : f32
  %z = spirv.Load "Function" %b : !row
  %unused = spirv.Load "Function" %b : !row
  %slot = spirv.Variable : !spirv.ptr<i32, Function>
  return %x, %y, %z, %again : f32, f32, !row, f32
}

func.func @bitcasts(%x: vector<2xf32>) -> (f64, vector<2xf32>, i64) {
  %a = spirv.Bitcast %x : vector<2xf32> to vector<2xi32>
  %b = spirv.Bitcast %a : vector<2xi32> to i64
  %c = spirv.Bitcast %b : i64 to f64
  %d = spirv.Bitcast %b : i64 to vector<2xf32>
  return %c, %d, %b : f64, vector<2xf32>, i64
}

func.func @constant_members() -> (i32, f32, vector<2xi32>, i32, i32, !spirv.array<1 x vector<2xi32>>, i1) {
  %v = spirv.Constant dense<[4, 5, 6]> : vector<3xi32>
  %s = spirv.Constant dense<1.5> : vector<4xf32>
  %l = spirv.Constant [[dense<[7, 8]> : vector<2xi32>], [dense<9> : vector<2xi32>]] : !spirv.array<2 x !spirv.array<1 x vector<2xi32>>>
  %t = spirv.Constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32> : !spirv.array<2 x !spirv.array<3 x i32>>
  %m = spirv.Constant dense<[true, false]> : vector<2xi1>
  %a = spirv.CompositeExtract %v[2 : i32] : vector<3xi32>
  %b = spirv.CompositeExtract %s[3 : i32] : vector<4xf32>
  %c = spirv.CompositeExtract %l[1 : i32, 0 : i32] : !spirv.array<2 x !spirv.array<1 x vector<2xi32>>>
  %d = spirv.CompositeExtract %l[0 : i32, 0 : i32, 1 : i32] : !spirv.array<2 x !spirv.array<1 x vector<2xi32>>>
  %e = spirv.CompositeExtract %v[0 : i32] : vector<3xi32>
  %f = spirv.CompositeExtract %l[0 : i32] : !spirv.array<2 x !spirv.array<1 x vector<2xi32>>>
  %g = spirv.CompositeExtract %m[1 : i32] : vector<2xi1>
  return %a, %b, %c, %d, %e, %f, %g : i32, f32, vector<2xi32>, i32, i32, !spirv.array<1 x vector<2xi32>>, i1
}

func.func @inserted_members(%p: !pair, %i: i32, %f: f32, %g: !grid, %r: !row) -> (i32, f32, f32, f32, f32, f32, !row) {
  %a = spirv.CompositeInsert %i, %p[0 : i32] : i32 into !pair
  %b = spirv.CompositeInsert %f, %a[1 : i32] : f32 into !pair
  %0 = spirv.CompositeExtract %b[0 : i32] : !pair
  %1 = spirv.CompositeExtract %b[1 : i32] : !pair
  %2 = spirv.CompositeExtract %a[1 : i32] : !pair
  %c = spirv.CompositeInsert %f, %g[1 : i32, 2 : i32] : f32 into !grid
  %3 = spirv.CompositeExtract %c[1 : i32, 2 : i32] : !grid
  %4 = spirv.CompositeExtract %c[1 : i32, 3 : i32] : !grid
  %d = spirv.CompositeInsert %r, %g[0 : i32] : !row into !grid
  %5 = spirv.CompositeExtract %d[0 : i32, 3 : i32] : !grid
  %6 = spirv.CompositeExtract %c[1 : i32] : !grid
  return %0, %1, %2, %3, %4, %5, %6 : i32, f32, f32, f32, f32, f32, !row
}

func.func @constructed_members(%x: f32, %y: f32, %v: vector<2xf32>) -> (f32, f32, f32, f32, f32, f32) {
  %a = spirv.CompositeConstruct %x, %y : (f32, f32) -> vector<2xf32>
  %b = spirv.CompositeConstruct %x, %v : (f32, vector<2xf32>) -> vector<3xf32>
  %c = spirv.CompositeConstruct %v, %a : (vector<2xf32>, vector<2xf32>) -> !spirv.array<2 x vector<2xf32>>
  %d = spirv.CompositeInsert %y, %a[0 : i32] : f32 into vector<2xf32>
  %k = spirv.Constant dense<[1.0, 2.0]> : vector<2xf32>
  %e = spirv.CompositeInsert %y, %k[0 : i32] : f32 into vector<2xf32>
  %0 = spirv.CompositeExtract %a[1 : i32] : vector<2xf32>
  %1 = spirv.CompositeExtract %b[0 : i32] : vector<3xf32>
  %2 = spirv.CompositeExtract %c[1 : i32, 0 : i32] : !spirv.array<2 x vector<2xf32>>
  %3 = spirv.CompositeExtract %d[1 : i32] : vector<2xf32>
  %4 = spirv.CompositeExtract %e[1 : i32] : vector<2xf32>
  %u = spirv.Undef : vector<2xf32>
  %5 = spirv.CompositeExtract %u[1 : i32] : vector<2xf32>
  return %0, %1, %2, %3, %4, %5 : f32, f32, f32, f32, f32, f32
}

func.func @constants() -> (i32, i32, i1, vector<2xi32>, vector<2xi32>, i32, i32, vector<2xi32>, i32) {
  %a = spirv.Constant 3 : i32
  %b = spirv.Constant 3 : i32
  %dead = spirv.Constant 4 : i32
  %c = spirv.Constant true
  %d = spirv.EXT.ConstantCompositeReplicate [1 : i32] : vector<2xi32>
  %e = spirv.EXT.ConstantCompositeReplicate [1 : i32] : vector<2xi32>
  %u = spirv.Undef : i32
  %w = spirv.Undef : i32
  %f = spirv.CompositeConstruct %a, %b : (i32, i32) -> vector<2xi32>
  %g = spirv.CompositeExtract %d[1 : i32] : vector<2xi32>
  return %a, %b, %c, %d, %e, %u, %w, %f, %g : i32, i32, i1, vector<2xi32>, vector<2xi32>, i32, i32, vector<2xi32>, i32
}

func.func @selects(%c: i1, %m: vector<2xi1>, %x: vector<2xi32>, %y: vector<2xi32>) -> (vector<2xi32>, vector<2xi32>, vector<2xi32>, vector<2xi32>, vector<2xi32>, vector<2xi32>, vector<2xf32>, i1) {
  %true = spirv.Constant true
  %false = spirv.Constant false
  %none = spirv.Constant dense<false> : vector<2xi1>
  %mixed = spirv.Constant dense<[true, false]> : vector<2xi1>
  %k = spirv.Constant dense<[1, 2]> : vector<2xi32>
  %l = spirv.Constant dense<7> : vector<2xi32>
  %f = spirv.Constant dense<[1.0, 2.0]> : vector<2xf32>
  %g = spirv.Constant dense<7.0> : vector<2xf32>
  %0 = spirv.Select %true, %x, %y : i1, vector<2xi32>
  %1 = spirv.Select %none, %x, %y : vector<2xi1>, vector<2xi32>
  %2 = spirv.Select %m, %x, %x : vector<2xi1>, vector<2xi32>
  %3 = spirv.Select %mixed, %k, %l : vector<2xi1>, vector<2xi32>
  %4 = spirv.Select %mixed, %k, %y : vector<2xi1>, vector<2xi32>
  %5 = spirv.Select %c, %k, %l : i1, vector<2xi32>
  %6 = spirv.Select %mixed, %f, %g : vector<2xi1>, vector<2xf32>
  %7 = spirv.Select %c, %true, %false : i1, i1
  return %0, %1, %2, %3, %4, %5, %6, %7 : vector<2xi32>, vector<2xi32>, vector<2xi32>, vector<2xi32>, vector<2xi32>, vector<2xi32>, vector<2xf32>, i1
}

func.func @remainders(%x: i32, %v: vector<2xi32>) -> (i32, i32, i32, vector<2xi32>, vector<2xi32>) {
  %k24 = spirv.Constant 24 : i32
  %k6 = spirv.Constant 6 : i32
  %k5 = spirv.Constant 5 : i32
  %a = spirv.UMod %x, %k24 : i32
  %b = spirv.UMod %a, %k6 : i32
  %c = spirv.UMod %a, %k5 : i32
  %s24 = spirv.Constant dense<24> : vector<2xi32>
  %s6 = spirv.Constant dense<6> : vector<2xi32>
  %mixed = spirv.Constant dense<[6, 5]> : vector<2xi32>
  %d = spirv.UMod %v, %s24 : vector<2xi32>
  %e = spirv.UMod %d, %s6 : vector<2xi32>
  %f = spirv.UMod %d, %mixed : vector<2xi32>
  return %a, %b, %c, %e, %f : i32, i32, i32, vector<2xi32>, vector<2xi32>
}

func.func @mixed_operands(%v: vector<2xi32>, %f: f32, %x: i32) -> (vector<2xi32>, i32, f32, i32, i32, i32, i1, i1) {
  %k = spirv.Constant dense<[24, 20]> : vector<2xi32>
  %l = spirv.Constant dense<[6, 5]> : vector<2xi32>
  %a = spirv.UMod %v, %k : vector<2xi32>
  %b = spirv.UMod %a, %l : vector<2xi32>
  %c = spirv.Constant 5 : i32
  %d = spirv.Constant 2 : i8
  %z = spirv.Constant 0 : i8
  %e = spirv.ShiftLeftLogical %c, %d : i32, i8
  %e2 = spirv.ShiftLeftLogical %x, %z : i32, i8
  %g = spirv.GL.Length %f : f32 -> f32
  %p = ub.poison : i32
  %h = spirv.SNegate %p : i32
  %i = spirv.IAdd %x, %p : i32
  %j = spirv.SLessThan %c, %p : i32
  %ar = arith.constant 5 : i32
  %m = spirv.IEqual %c, %ar : i32
  return %b, %e, %g, %h, %i, %e2, %j, %m : vector<2xi32>, i32, f32, i32, i32, i32, i1, i1
}

func.func @unused(%x: i32, %f: f32, %p: !spirv.ptr<i32, StorageBuffer>, %c: i1) {
  %0 = spirv.SDiv %x, %x : i32
  %1 = spirv.GL.Exp %f : f32
  %2 = spirv.CL.exp %f : f32
  %3 = spirv.AtomicIAdd <Device> <None> %p, %x : !spirv.ptr<i32, StorageBuffer>
  %4 = spirv.GroupNonUniformBallot <Subgroup> %c : vector<4xi32>
  %6 = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %x : i32 -> i32
  spirv.mlir.selection {
  }
  spirv.mlir.loop {
  }
  return
}

func.func @stores_to_select(%c: i1, %p: !spirv.ptr<vector<2xi32>, Function>, %q: !spirv.ptr<i32, Function>) {
  %a = spirv.Constant dense<[1, 2]> : vector<2xi32>
  %b = spirv.Constant dense<3> : vector<2xi32>
  %i = spirv.Constant 1 : i32
  %j = spirv.Constant 2 : i32
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^then, ^else
  ^else:
    spirv.Store "Function" %p, %b ["Aligned", 8] : vector<2xi32>
    spirv.Branch ^merge
  ^then:
    spirv.Store "Function" %p, %a ["Aligned", 8] : vector<2xi32>
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  spirv.mlir.selection control(Flatten) {
    spirv.BranchConditional %c, ^then, ^else
  ^then:
    %k = spirv.Constant 5 : i32
    spirv.Store "Function" %q, %k : i32
    spirv.Branch ^merge
  ^else:
    spirv.Store "Function" %q, %j : i32
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  return
}

func.func @stores_that_stay(%c: i1, %p: !spirv.ptr<i32, Function>, %q: !spirv.ptr<i32, Function>, %i: i32, %j: i32, %s: !spirv.ptr<!pair, Function>, %x: !pair, %y: !pair) {
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^then, ^else
  ^then:
    spirv.Store "Function" %p, %i : i32
    spirv.Branch ^merge
  ^else:
    spirv.Store "Function" %q, %j : i32
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^then, ^else
  ^then:
    spirv.Store "Function" %p, %i ["Aligned", 4] : i32
    spirv.Branch ^merge
  ^else:
    spirv.Store "Function" %p, %j ["Aligned", 8] : i32
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^then, ^else
  ^then:
    spirv.Store "Function" %p, %i : i32
    spirv.Branch ^else
  ^else:
    spirv.Store "Function" %p, %j : i32
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^then, ^else
  ^then:
    spirv.Store "Function" %p, %i : i32
    spirv.Store "Function" %q, %i : i32
    spirv.Branch ^merge
  ^else:
    spirv.Store "Function" %p, %j : i32
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^then, ^else
  ^then:
    spirv.Store "Function" %s, %x : !pair
    spirv.Branch ^merge
  ^else:
    spirv.Store "Function" %s, %y : !pair
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  return
}

spirv.module Logical GLSL450 {
  spirv.SpecConstant @size = 4 : i32
  spirv.GlobalVariable @unused : !spirv.ptr<i32, Private>
  spirv.func @loop(%n: i32, %p: !spirv.ptr<i32, Function>) -> i32 "None" {
    %size = spirv.mlir.referenceof @size : i32
    %address = spirv.mlir.addressof @unused : !spirv.ptr<i32, Private>
    %two = spirv.Constant 2 : i32
    %wrapped = spirv.SpecConstantOperation wraps "spirv.IAdd"(%size, %two) : (i32, i32) -> i32
    %zero = spirv.Constant 0 : i32
    %r = spirv.mlir.loop -> i32 {
      spirv.Branch ^header(%zero, %zero : i32, i32)
    ^header(%i: i32, %dead: i32):
      %c = spirv.SLessThan %i, %wrapped : i32
      spirv.BranchConditional %c, ^body, ^merge(%i : i32)
    ^body:
      %true = spirv.Constant true
      spirv.mlir.selection {
        spirv.BranchConditional %true, ^then, ^join
      ^then:
        spirv.Store "Function" %p, %i : i32
        spirv.Branch ^join
      ^join:
        spirv.mlir.merge
      }
      spirv.Branch ^continue
    ^continue:
      %one = spirv.Constant 1 : i32
      %next = spirv.IAdd %one, %i : i32
      spirv.Branch ^header(%next, %dead : i32, i32)
    ^merge(%last: i32):
      spirv.mlir.merge %last : i32
    }
    spirv.ReturnValue %r : i32
  }
}
