// RUN: not skerry run %s --block 64 out:%t.npy:i32:64 2>&1 | FileCheck %s
// RUN: skerry run %s --block 64 --no-check out:%t.npy:i32:64
// RUN: %fix %s | skerry run - --block 64 out:%t.npy:i32:64
// RUN: %npy is %t.npy "arange(64)[::-1]"

llvm.mlir.global internal @tile() {addr_space = 3 : i32} : !llvm.array<64 x i32>

llvm.func @reverse(%out: !llvm.ptr) attributes {nvvm.kernel} {
  %last = llvm.mlir.constant(63 : i32) : i32
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %thread = nvvm.read.ptx.sreg.tid.x : i32
  %mirror = llvm.sub %last, %thread : i32
  %own = llvm.getelementptr %tile[%thread] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i32
  %other = llvm.getelementptr %tile[%mirror] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i32
  // CHECK: .mlir:[[@LINE+2]]:3: error: data race on shared memory at offset 128 of @tile (256 bytes): thread (32,0,0) of work-group (0,0,0) writes here
  // CHECK: reverse.py:7:4: note: generated from here
  llvm.store %thread, %own : i32, !llvm.ptr<3> loc("reverse.py":7:4)
  //+ nvvm.barrier0
  // CHECK: .mlir:[[@LINE+1]]:{{.*}} note: thread (31,0,0) of work-group (0,0,0) read it here
  %seen = llvm.load %other : !llvm.ptr<3> -> i32
  %result = llvm.getelementptr %out[%thread] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  llvm.store %seen, %result : i32, !llvm.ptr
  llvm.return
}
