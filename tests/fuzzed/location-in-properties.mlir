// A location that is also an unregistered op's property has its alias defined before that op.
// RUN: skerry opt --allow-unregistered-dialect --mlir-print-debuginfo %s | skerry opt --allow-unregistered-dialect --mlir-print-local-scope | FileCheck %s

// CHECK: <{place = loc("x":1:1)}>
"a.b"() <{place = loc("x":1:1)}> : () -> () loc("x":1:1)
