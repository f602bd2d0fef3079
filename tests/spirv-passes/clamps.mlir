// REQUIRES: mlir
// RUN: %python %S/../mlir-passes/compare.py %s --spirv-canonicalize-gl

func.func @clamps(%x: vector<2xf32>, %low: vector<2xf32>, %high: vector<2xf32>, %i: i32, %j: i32, %k: i32) -> (vector<2xf32>, i32, i32, i32) {
  %0 = spirv.FOrdLessThanEqual %low, %x : vector<2xf32>
  %1 = spirv.Select %0, %x, %low : vector<2xi1>, vector<2xf32>
  %2 = spirv.FOrdLessThanEqual %1, %high : vector<2xf32>
  %chained = spirv.Select %2, %1, %high : vector<2xi1>, vector<2xf32>
  %3 = spirv.ULessThan %i, %j : i32
  %4 = spirv.Select %3, %j, %i : i1, i32
  %5 = spirv.ULessThan %k, %i : i32
  %both_on_input = spirv.Select %5, %k, %4 : i1, i32
  %6 = spirv.SLessThan %k, %i : i32
  %other_sign = spirv.Select %6, %k, %4 : i1, i32
  %exchanged = spirv.Select %5, %4, %k : i1, i32
  return %chained, %both_on_input, %other_sign, %exchanged : vector<2xf32>, i32, i32, i32
}
