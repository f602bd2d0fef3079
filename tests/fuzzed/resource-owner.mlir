// Bytecode may give a resource any owner.
// RUN: skerry opt %s --emit-bytecode | skerry opt | skerry opt | FileCheck %s

// CHECK: "no keyword?": {
module {}
{-#
  external_resources: {
    "no keyword?": {
      key: true
    }
  }
#-}
