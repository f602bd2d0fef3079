// REQUIRES: mlir
// RUN: %python %S/compare.py %s --sroa
// RUN: %python %S/compare.py %s --mem2reg
// RUN: %python %S/compare.py %s --sroa --mem2reg --canonicalize

!padded = !llvm.struct<(i8, i32, f64)>
!nested = !llvm.struct<(i32, array<3 x array<4 x i16>>, struct<(f32, ptr)>)>
#variable = #llvm.di_local_variable<scope = #llvm.di_file<"a.c" in ".">, name = "v">

llvm.func @sink(!llvm.ptr)

llvm.func @byte_offsets(%x: i16) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %slot = llvm.alloca %one x !padded : (i64) -> !llvm.ptr
  %half = llvm.getelementptr inbounds %slot[6] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %x, %half : i16, !llvm.ptr
  %word = llvm.getelementptr %slot[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %result = llvm.load %word : !llvm.ptr -> i32
  llvm.return %result : i32
}

llvm.func @nested_members(%x: i16) -> i16 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %slot = llvm.alloca %one x !nested : (i64) -> !llvm.ptr
  llvm.intr.lifetime.start %slot : !llvm.ptr
  %rows = llvm.getelementptr %slot[0, 1] : (!llvm.ptr) -> !llvm.ptr, !nested
  %cell = llvm.getelementptr %rows[0, 2, 3] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<3 x array<4 x i16>>
  llvm.store %x, %cell : i16, !llvm.ptr
  %result = llvm.load %cell : !llvm.ptr -> i16
  llvm.intr.lifetime.end %slot : !llvm.ptr
  llvm.return %result : i16
}

llvm.func @first_member(%x: f32, %v: vector<2xi8>) -> i8 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %slot = llvm.alloca %one x !llvm.struct<(struct<(i32, i32)>, i64)> : (i64) -> !llvm.ptr
  llvm.store %x, %slot : f32, !llvm.ptr
  llvm.store %v, %slot : vector<2xi8>, !llvm.ptr
  %result = llvm.load %slot : !llvm.ptr -> i8
  llvm.return %result : i8
}

llvm.func @left_whole(%i: i32, %x: i64, %out: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %in_padding = llvm.alloca %one x !padded : (i64) -> !llvm.ptr
  %0 = llvm.getelementptr %in_padding[2] : (!llvm.ptr) -> !llvm.ptr, i8
  %1 = llvm.load %0 : !llvm.ptr -> i8
  %straddled = llvm.alloca %one x !llvm.array<4 x i32> : (i64) -> !llvm.ptr
  %2 = llvm.getelementptr %straddled[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<4 x i32>
  llvm.store %x, %2 : i64, !llvm.ptr
  %indexed = llvm.alloca %one x !llvm.array<4 x i32> : (i64) -> !llvm.ptr
  %3 = llvm.getelementptr %indexed[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<4 x i32>
  llvm.store %i, %3 : i32, !llvm.ptr
  %overrun = llvm.alloca %one x !llvm.array<4 x i32> : (i64) -> !llvm.ptr
  %4 = llvm.getelementptr %overrun[0, 4] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<4 x i32>
  llvm.store %i, %4 : i32, !llvm.ptr
  %long = llvm.alloca %one x !llvm.array<17 x i32> : (i64) -> !llvm.ptr
  llvm.store %i, %long : i32, !llvm.ptr
  %passed = llvm.alloca %one x !padded : (i64) -> !llvm.ptr
  %5 = llvm.getelementptr %passed[0, 1] : (!llvm.ptr) -> !llvm.ptr, !padded
  llvm.call @sink(%5) : (!llvm.ptr) -> ()
  %stored = llvm.alloca %one x !llvm.struct<(ptr, ptr)> : (i64) -> !llvm.ptr
  llvm.store %stored, %out : !llvm.ptr, !llvm.ptr
  %unused = llvm.alloca %one x !padded : (i64) -> !llvm.ptr
  %volatile = llvm.alloca %one x !llvm.array<2 x i32> : (i64) -> !llvm.ptr
  llvm.store volatile %i, %volatile : i32, !llvm.ptr
  %backwards = llvm.alloca %one x !llvm.array<2 x i32> : (i64) -> !llvm.ptr
  %6 = llvm.getelementptr %backwards[1, -1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x i32>
  llvm.store %i, %6 : i32, !llvm.ptr
  llvm.return
}

llvm.func @bulk(%byte: i8, %from: !llvm.ptr, %to: !llvm.ptr) -> f32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %four = llvm.mlir.constant(4 : i64) : i64
  %eight = llvm.mlir.constant(8 : i64) : i64
  %pair = llvm.alloca %one x !llvm.struct<(i32, f32)> : (i64) -> !llvm.ptr
  %scalar = llvm.alloca %one x f32 : (i64) -> !llvm.ptr
  "llvm.intr.memcpy"(%pair, %from, %eight) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memset"(%scalar, %byte, %four) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  "llvm.intr.memmove"(%to, %scalar, %four) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %second = llvm.getelementptr %pair[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, f32)>
  %result = llvm.load %second : !llvm.ptr -> f32
  llvm.return %result : f32
}

llvm.func @described(%c: i1, %x: i32, %y: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %slot = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  %pointer = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  llvm.intr.dbg.declare #variable = %slot : !llvm.ptr
  llvm.store %slot, %pointer : !llvm.ptr, !llvm.ptr
  llvm.store %x, %slot : i32, !llvm.ptr
  llvm.cond_br %c, ^change, ^done
^change:
  %address = llvm.load %pointer : !llvm.ptr -> !llvm.ptr
  llvm.store %y, %address : i32, !llvm.ptr
  llvm.br ^done
^done:
  %result = llvm.load %slot : !llvm.ptr -> i32
  llvm.return %result : i32
}
