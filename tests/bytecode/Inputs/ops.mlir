// Each part of an op's record, and each way to number values.
module @outer attributes {gpu.container_module} {
  gpu.module @device {
    llvm.func @callee(i32) -> i32
    llvm.func @branches(%flag: i1, %n: i32 loc(unknown), %p: !llvm.ptr {llvm.noalias}) -> i32 {
      llvm.br ^define
    ^use:
      %twice = llvm.add %later, %later : i32
      llvm.switch %twice : i32, ^exit(%n : i32) [
        1: ^exit(%later : i32),
        2: ^define
      ]
    ^define:
      %later = llvm.load volatile %p {alignment = 4 : i64} : !llvm.ptr -> i32
      %called = llvm.call @callee(%later) {t.note} : (i32) -> i32
      llvm.cond_br %flag weights([3, 1]), ^use, ^exit(%called : i32)
    ^exit(%result: i32):
      llvm.return %result : i32
    }
  }
  func.func @regions(%x: i32) {
    %pair:2 = "t.pair"(%x, %x) <{property = 1}> {attribute = 2} : (i32, i32) -> (i32, f32)
    %own = "t.graph"() ({
      %early = "t.use"(%late, %pair#1) : (i8, f32) -> i8
      %late = "t.use"(%early, %x) : (i8, i32) -> i8
    }, {
    }, {
    ^entry(%argument: i64):
      "t.jump"(%argument)[^next] : (i64) -> ()
    ^next:
      "t.end"(%pair#0) : (i32) -> ()
    }) : () -> i1
    "t.closed"() ({
      %inner = "no_dialect"() : () -> i1
      "t.use"(%inner) : (i1) -> ()
    }) : () -> ()
    "t.use"(%own, %x) : (i1, i32) -> ()
    return
  }
}
