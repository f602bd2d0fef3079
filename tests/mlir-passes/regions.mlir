// REQUIRES: mlir
// RUN: %python %S/compare.py %s --canonicalize
// RUN: %python %S/compare.py %s --canonicalize=region-simplify=aggressive
// RUN: %python %S/compare.py %s --cse
// RUN: %python %S/compare.py %s --loop-invariant-code-motion --llvm-request-c-wrappers
// RUN: %python %S/compare.py %s --reconcile-unrealized-casts

func.func @alike(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^left, ^right(%y : i32)
^left:
  %0 = "other.op"(%x, %x) : (i32, i32) -> i32
  "other.cond"()[^first, ^second] : () -> ()
^right(%z: i32):
  "other.cond"()[^third, ^fourth] : () -> ()
^first:
  "other.use"(%x) : (i32) -> ()
  return %x : i32
^second:
  "other.use"(%x) : (i32) -> ()
  return %x : i32
^third:
  "other.use"(%y) : (i32) -> ()
  return %y : i32
^fourth:
  "other.use"(%x) {note} : (i32) -> ()
  return %x : i32
}

llvm.func @differing_operands(%c: i1, %d: i1, %x: i32, %y: i32, %p: !llvm.ptr) {
  llvm.cond_br %c, ^left, ^middle
^middle:
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.cond_br %d, ^right, ^end(%x : i32)
^left:
  %0 = llvm.sub %x, %y : i32
  %1 = llvm.sub %0, %x : i32
  llvm.br ^end(%1 : i32)
^right:
  %2 = llvm.sub %y, %x : i32
  %3 = llvm.sub %2, %y : i32
  llvm.br ^end(%3 : i32)
^end(%z: i32):
  llvm.store %z, %p : i32, !llvm.ptr
  llvm.return
}

func.func @nested(%p: !llvm.ptr, %x: i32) {
  %0 = llvm.add %x, %x : i32
  %1 = arith.constant 3 : i32
  "other.loop"(%0, %1) ({
    %2 = llvm.add %x, %x : i32
    %3 = arith.constant 3 : i32
    %4 = llvm.load %p : !llvm.ptr -> i32
    %5 = llvm.load %p : !llvm.ptr -> i32
    %unused = llvm.mul %x, %x : i32
    "other.yield"(%2, %3, %4, %5) : (i32, i32, i32, i32) -> ()
  }) : (i32, i32) -> ()
  return
}

func.func @casts(%x: i64, %y: f32) -> (i64, i64, f32, i16) {
  %0 = builtin.unrealized_conversion_cast %x : i64 to i32
  %1 = builtin.unrealized_conversion_cast %0 : i32 to i16
  %2 = builtin.unrealized_conversion_cast %1 : i16 to i64
  %3 = builtin.unrealized_conversion_cast %x, %y : i64, f32 to tuple<i64, f32>
  %4:2 = builtin.unrealized_conversion_cast %3 : tuple<i64, f32> to i64, f32
  %5 = builtin.unrealized_conversion_cast %y : f32 to i1
  return %2, %4#0, %4#1, %1 : i64, i64, f32, i16
}

func.func @switches(%x: i32) {
  cf.switch %x : i32, [default: ^rest, 1: ^one, 2: ^rest, 3: ^end]
^one:
  "other.op"() : () -> ()
  cf.switch %x : i32, [default: ^end, 1: ^last]
^rest:
  "other.op"() {rest} : () -> ()
  cf.switch %x : i32, [default: ^end, 1: ^last, 4: ^last]
^last:
  "other.op"() {last} : () -> ()
  cf.br ^end
^end:
  return
}
