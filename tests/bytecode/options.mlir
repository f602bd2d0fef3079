// RUN: skerry opt %s --emit-bytecode | skerry opt | FileCheck %s
// CHECK: llvm.add %arg0, %arg0 overflow<nsw>
// CHECK: table: "0x0400000001020304"

// RUN: skerry opt %s --emit-bytecode --elide-resource-data-from-bytecode | skerry opt \
// RUN:   | FileCheck %s --check-prefix=ELIDED
// ELIDED: dense_resource<table>
// ELIDED-NOT: 0x04

// RUN: skerry opt %s --emit-bytecode --emit-bytecode-version=4 -o %t 2>&1 | FileCheck %s --check-prefix=OLD
// OLD: warning: bytecode version 4 cannot hold the overflowFlags of 'llvm.add'

// RUN: not skerry opt %s --emit-bytecode --emit-bytecode-version=7 -o %t 2>&1 | FileCheck %s --check-prefix=NEW
// NEW: there is no bytecode version 7

// A top op that is no module gets one around it, unless that is turned off.
// RUN: skerry opt %s --no-implicit-module --emit-bytecode -o %t
// RUN: skerry opt %t | FileCheck %s --check-prefix=WRAPPED
// RUN: skerry opt %t --no-implicit-module | FileCheck %s --check-prefix=BARE
// WRAPPED: module {
// BARE-NOT: module
// BARE: llvm.func

llvm.func @twice(%x: i32) -> i32 attributes {t.data = dense_resource<table> : tensor<4xi8>} {
  %sum = llvm.add %x, %x overflow<nsw> : i32
  llvm.return %sum : i32
}

{-# dialect_resources: { builtin: { table: "0x0400000001020304" } } #-}
