#map = affine_map<(i, j)[n] -> (j, i + n * 2)>
#set = affine_set<(i) : (i >= 1, i mod 2 == 0)>
#shared = distinct[3]<42 : i32>
#early = loc("a.py":1:2 to 3:4)
!pair = !llvm.struct<"pair", packed (i32, struct<"pair">, array<2 x ptr<3>>)>
!signature = (i32) -> i32

module @outer attributes {a.shared = #shared, "a.two words" = "s" : i32} {
  func.func private @declared(i32 {a.b}, !pair) -> (f32 {a.c = 1}, () -> ())

  func.func @branches(%a: i32 loc("arg"), %b: i1 {a.flag} loc(#late)) -> i32 {
    %c = arith.constant 1 : i32 loc("my name"("f":1:1))
    %again = arith.constant 1 : i32
    cf.br ^defines
  ^uses(%p: i32 loc(#early)):
    %sum = llvm.add %later#1, %p overflow<nsw, nuw> : i32
    return %sum : i32 loc(#late)
  ^orphan:
    cf.br ^uses(%a : i32)
  ^defines:
    %first, %later:2 = "x.three"(%a) <{p = #shared}> : (i32) -> (i1, f32, i32)
    cf.cond_br %b, ^uses(%c : i32), ^uses(%again : i32)
  }

  func.func @regions(%x: memref<4x?xf32, #map, 1>) {
    %0 = "x.outer"() ({
    ^bb0(%y: i32):
      %1 = "x.inner"(%y) : !signature
      "x.jump"(%1)[^bb1, ^bb1] : (i32) -> ()
    ^bb1:
      "x.leaf"() ({}, {
      ^bb0:
      }) {set = #set} : () -> () loc(fused<#shared>["b":3:1, callsite("n" at #early)])
    }, {
      %1 = "x.cycle"(%2) : (i8) -> i8
      %2 = "x.cycle"(%1) : (i8) -> i8
    }) : () -> vector<2x[4]xbf16>
    return
  }

  "x.attributes"() {
    array = [1, 1.5, -2 : si8, 0x7FC00000 : f32, true, unit, @a::@"b c", {k = index}],
    bits = dense<"0x05"> : tensor<3xi1>,
    blob = dense_resource<weights> : tensor<2xi16>,
    complex = dense<[(1, 2), (3, 4)]> : tensor<2xcomplex<i8>>,
    flat = array<i64: 1, -2>,
    few = sparse<[[0, 1], [1, 0]], [2.0, 3.0]> : tensor<2x2xf32>,
    layout = memref<2x?xf32, strided<[?, 1], offset: 4>, "space">,
    strings = dense<["a", "b\0A"]> : tensor<2x!x.string>,
    types = tuple<tensor<*xf32>, complex<f64>, none, !llvm.func<void (ptr, ...)>>,
    unknown = #x.y<"a>" -> [z]> : !x<"t">
  } : () -> ()
}
#late = loc("late.py":7:0)

{-#
  dialect_resources: {
    builtin: {
      weights: "0x0200000001000200"
    }
  },
  external_resources: {
    tool: {
      flag: true,
      text: "some"
    }
  }
#-}
