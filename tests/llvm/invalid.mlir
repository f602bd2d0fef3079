// What the verifier refuses, and where. mlir-opt must refuse the same lines.
// RUN: skerry opt %s --split-input-file --verify-diagnostics
// RUN: %if mlir %{ sed 's/below .*/below {{}}/' %s | mlir-opt --split-input-file --verify-diagnostics=only-expected %}

llvm.func @f(%n: i32) {
  // expected-error @below {{wider than i32}}
  %0 = llvm.sext %n : i32 to i8
  llvm.return
}

// -----

llvm.func @f(%v: vector<2xi8>) {
  // expected-error @below {{as many lanes}}
  %0 = llvm.zext %v : vector<2xi8> to vector<4xi32>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{only one is a pointer}}
  %0 = llvm.bitcast %p : !llvm.ptr to f64
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{cannot change the address space}}
  %0 = llvm.bitcast %p : !llvm.ptr to !llvm.ptr<3>
  llvm.return
}

// -----

llvm.func @f(%v: vector<[2]xi8>) {
  // expected-error @below {{only repeat lane 0}}
  %0 = llvm.shufflevector %v, %v [1, 0] : vector<[2]xi8>
  llvm.return
}

// -----

llvm.func @f(%s: !llvm.array<2 x i8>) {
  // expected-error @below {{there is no member -1}}
  %0 = "llvm.extractvalue"(%s) <{position = array<i64: -1>}> : (!llvm.array<2 x i8>) -> i8
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %n: i32) {
  // expected-error @below {{needs a constant as index 1}}
  %0 = llvm.getelementptr %p[0, %n] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8, i8)>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{cannot apply index 2 to f32}}
  %0 = llvm.getelementptr %p[0, 1, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x f32>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{needs an alignment}}
  %0 = llvm.load %p atomic seq_cst : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %n: i32) {
  // expected-error @below {{cannot have the ordering 'acq_rel'}}
  llvm.store %n, %p atomic acq_rel {alignment = 4} : i32, !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %n: i128) {
  // expected-error @below {{needs i8, i16, i32 or i64}}
  %0 = llvm.atomicrmw umin %p, %n monotonic : !llvm.ptr, i128
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %n: i32) {
  // expected-error @below {{needs 'monotonic' or a stronger}}
  %0 = llvm.cmpxchg %p, %n, %n seq_cst not_atomic : !llvm.ptr, i32
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{not 'unordered'}}
  llvm.fence unordered
  llvm.return
}

// -----

llvm.func @g(i32, i32)
llvm.func @f(%n: i32) {
  // expected-error @below {{passes 1 arguments}}
  llvm.call @g(%n) : (i32) -> ()
  llvm.return
}

// -----

llvm.func @g(...)
llvm.func @f(%n: i32) {
  // expected-error @below {{needs its type in 'vararg}}
  llvm.call @g(%n) : (i32) -> ()
  llvm.return
}

// -----

llvm.mlir.global @g() : i8
llvm.func @f() {
  // expected-error @below {{which is no 'llvm.func'}}
  llvm.call @g() : () -> ()
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{starts with "llvm."}}
  llvm.call_intrinsic "trap"() : () -> ()
  llvm.return
}

// -----

llvm.func @f(%n: i32) -> i64 {
  // expected-error @below {{returns i32, but its function returns i64}}
  llvm.return %n : i32
}

// -----

llvm.func @f() {
  // expected-error @below {{must unwind to a block}}
  llvm.invoke @f() to ^next unwind ^next : () -> ()
^next:
  llvm.return
}

// -----

llvm.func @f(%c: i1) {
  // expected-error @below {{3 branch weights for 2}}
  llvm.cond_br %c weights([1, 2, 3]), ^next, ^next
^next:
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{has 3 elements}}
  %0 = llvm.mlir.constant(dense<1> : tensor<3xi8>) : !llvm.array<2 x array<2 x i8>>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{cannot hold a value of f64 in f32}}
  %0 = llvm.mlir.constant(1.0) : f32
  llvm.return
}

// -----

llvm.mlir.global @g() {addr_space = 3 : i32} : i8
llvm.func @f() {
  // expected-error @below {{is in address space 3}}
  %0 = llvm.mlir.addressof @g : !llvm.ptr
  llvm.return
}

// -----

llvm.func extern_weak @g()
llvm.func @f() {
  // expected-error @below {{whose linkage is 'extern_weak'}}
  %0 = llvm.dso_local_equivalent @g : !llvm.ptr
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{names the tag 2}}
  %0 = llvm.blockaddress <function = @f, tag = <id = 2>> : !llvm.ptr
  llvm.return
}

// -----

// expected-error @below {{has no body}}
llvm.func weak @f()

// -----

// expected-error @below {{has 'llvm.noalias' on i64}}
llvm.func @f(i64 {llvm.noalias})

// -----

// expected-error @below {{needs a type as 'llvm.byval'}}
llvm.func @f(!llvm.ptr {llvm.byval})

// -----

// expected-error @below {{only arguments can have it}}
llvm.func @f() -> (!llvm.ptr {llvm.readonly})

// -----

// expected-error @below {{its value must be zero}}
llvm.mlir.global common @g(0.5 : f32) : f32

// -----

// expected-error @below {{no power of two}}
llvm.mlir.global @g() {alignment = 12} : i8

// -----

// expected-error @below {{no comdat selector}}
llvm.mlir.global @g() comdat(@g) : i8

// -----

llvm.func @f()
// expected-error @below {{no 'llvm.func' with a body}}
llvm.mlir.global_ctors ctors = [@f], priorities = [1 : i32], data = [#llvm.zero]

// -----

// expected-error @below {{prefers less than its least alignment}}
module attributes {llvm.data_layout = "e-i64:64:32"} {}

// -----

// expected-error @below {{must start with '+' or '-'}}
llvm.func @f() attributes {target_features = #llvm.target_features<["avx"]>}
