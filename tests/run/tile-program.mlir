// As in Triton's kernels: every wave reads all the elements, masked lanes divide by zero, and one wave stores.
// RUN: %npy make %t.npy "arange(1, 9, dtype=uint32)"
// RUN: sed 's/ttg.num-warps/other.name/' %s | not skerry run - --block 128 inout:%t.npy 2>&1 | FileCheck %s --check-prefix PLAIN
// RUN: %fix %s | not skerry run - --block 128 inout:%t.npy 2>&1 | FileCheck %s --check-prefix RACE
// RUN: %fix %s | grep -v 'store %again' | skerry run - --block 128 in:%t.npy
// RUN: skerry run %s --block 128 inout:%t.npy
// RUN: %npy is %t.npy "840 // arange(1, 9)"
// RUN: %npy make %t.npy "arange(8, dtype=uint32)"
// RUN: not skerry run %s --block 128 inout:%t.npy 2>&1 | FileCheck %s --check-prefix USED
// PLAIN: error: division by zero, in thread (8,0,0)
// RACE: error: data race on global memory at offset 0 {{.*}} thread (64,0,0)
// USED: error: division by zero, in thread (0,0,0)
module attributes {"ttg.num-warps" = 2 : i32} {
  llvm.func @invert(%data: !llvm.ptr<1>) attributes {nvvm.kernel, nvvm.reqntid = array<i32: 64>} {
    %none = llvm.mlir.constant(0 : i16) : i16
    %zero = llvm.mlir.constant(0 : i32) : i32
    %four = llvm.mlir.constant(4 : i32) : i32
    %wave = llvm.mlir.constant(64 : i32) : i32
    %bytes = llvm.mlir.constant(32 : i64) : i64
    %total = llvm.mlir.constant(840 : i32) : i32
    %thread = rocdl.workitem.id.x : i32
    %lane = llvm.urem %thread, %wave : i32
    %from = llvm.mul %lane, %four : i32
    %to = llvm.mul %thread, %four : i32
    %buffer = rocdl.make.buffer.rsrc %data, %none, %bytes, %zero : <1> to <8>
    %value = rocdl.raw.ptr.buffer.load %buffer, %from, %zero, %zero : i32
    %share = llvm.udiv %total, %value : i32
    rocdl.raw.ptr.buffer.store %share, %buffer, %to, %zero, %zero : i32
    //+ %again = rocdl.raw.ptr.buffer.load %buffer, %from, %zero, %zero : i32
    //+ rocdl.raw.ptr.buffer.store %again, %buffer, %from, %zero, %zero : i32
    llvm.return
  }
}
