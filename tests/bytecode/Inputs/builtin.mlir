// Every builtin attribute and type, in each of its binary forms.
module attributes {
  t.numbers = [true, -3 : i4, 200 : ui8, -300 : i16, 0 : i0, 7 : index, -9223372036854775808, 0 : i128, -1 : si200,
               36893488147419103233 : i66, 1.5 : f8E4M3FN, -0.0 : f16, 2.5 : bf16, 0x7FC00001 : f32, -1.0e300,
               3.0 : tf32, 0.3 : f80, 0.7 : f128],
  t.text = ["", "a\00b", "typed" : f32, @flat, @outer::@middle::@inner, unit, {key = {}, other = []}],
  t.arrays = [array<i1: true, false, true>, array<i8: -1>, array<i32>, array<i64: 1, 2>, array<f32: 0.5>],
  t.elements = [dense<true> : vector<20xi1>, dense<false> : vector<3xi1>, dense<> : tensor<0xi1>,
                dense<[true, false, false, true, true, false, true, false, true, true]> : vector<10xi1>,
                dense<[[1, 2], [3, 4]]> : tensor<2x2xi3>, dense<[70000, 1]> : tensor<2xi24>, dense<1.0> : tensor<f64>,
                dense<(1.0, 2.0)> : tensor<3xcomplex<f32>>, dense<[5, 6]> : vector<2xindex>,
                dense<"same"> : tensor<5x!t.string>, dense<["p", "q"]> : tensor<2x!t.string>,
                sparse<[[0, 1], [2, 0]], [4.0, 5.0]> : tensor<3x2xf32>],
  t.resources = [dense_resource<weights> : tensor<2xi32>, dense_resource<"two words"> : tensor<1xi8>,
                 dense_resource<absent> : tensor<9xf32>],
  t.as_text = [strided<[?, 1], offset: 4>, affine_map<(i)[n] -> (i + n)>, affine_set<(i) : (i - 1 >= 0)>, #t.thing<1>],
  t.distinct = [distinct[0]<>, distinct[1]<>, distinct[0]<>, distinct[2]<"payload">],
  t.locations = [loc(unknown), loc("f":3), loc("f":3:4), loc("f":3:4 to :9), loc("f":3:4 to 5:6), loc("name"),
                 loc("name"("f":1:1)), loc(callsite("g":1:2 at "h":3:4)), loc(fused["g":1:2, "h":3:4]),
                 loc(fused<"why">["g":1:2])],
  t.types = [i7, si8, ui1000, index, none, f4E2M1FN, complex<i8>, tuple<>, tuple<i1, tuple<f32>>, () -> (),
             (i1, i8) -> (f16, f64), vector<f32>, vector<2x[4]xi8>, tensor<?x3xf32>, tensor<2xi1, "encoding">,
             tensor<*xi8>, memref<f32>, memref<?x4xf32, 3>, memref<4xf32, strided<[2]>>, memref<*xf32>,
             memref<*xf32, #gpu.address_space<workgroup>>, !t.opaque<"x">]
} {
}

{-#
  dialect_resources: {
    builtin: {
      weights: "0x100000000100000002000000",
      "two words": "0x0100000007"
    }
  },
  external_resources: {
    tool: {
      enabled: true,
      note: "text",
      blob: "0x10000000AABB"
    }
  }
#-}
