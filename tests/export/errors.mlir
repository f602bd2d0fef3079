// What LLVM IR cannot hold is an error at its op.
// RUN: skerry translate --mlir-to-llvmir --split-input-file --verify-diagnostics %s

// expected-error@below {{too large}}
llvm.mlir.global @g(dense<7> : tensor<1152921504606846976xi8>) : !llvm.array<1152921504606846976 x i8>

// -----
llvm.mlir.global @g() : !llvm.array<4000000000 x ptr> {
  %0 = llvm.mlir.undef : !llvm.array<4000000000 x ptr>
  %1 = llvm.mlir.zero : !llvm.ptr
  // expected-error@below {{too many}}
  %2 = llvm.insertvalue %1, %0[0] : !llvm.array<4000000000 x ptr>
  llvm.return %2 : !llvm.array<4000000000 x ptr>
}

// -----
llvm.mlir.global @g() : i64 {
  %0 = llvm.mlir.addressof @g : !llvm.ptr
  %1 = llvm.ptrtoint %0 : !llvm.ptr to i64
  // expected-error@below {{does not fold}}
  %2 = llvm.udiv %1, %1 : i64
  llvm.return %2 : i64
}

// -----
// expected-error@below {{has no data}}
llvm.mlir.global @g(dense_resource<gone> : tensor<2xi8>) : !llvm.array<2 x i8>

// -----
// expected-error@below {{has 2 bytes}}
llvm.mlir.global @g(dense_resource<short> : tensor<4xi8>) : !llvm.array<4 x i8>
{-# dialect_resources: { builtin: { short: "0x010000000102" } } #-}

// -----
llvm.func @f(%x: f32) {
  // expected-error@below {{which LLVM does not have}}
  llvm.call_intrinsic "llvm.imagined"() : () -> ()
  llvm.return
}

// -----
llvm.func @f(%x: i8) {
  // expected-error@below {{none of its overloads}}
  %0 = llvm.call_intrinsic "llvm.sqrt"(%x) : (i8) -> i8
  llvm.return
}

// -----
llvm.func @f() -> i64 {
  // expected-error@below {{cannot have the result type i64}}
  %0 = rocdl.workitem.id.x : i64
  llvm.return %0 : i64
}

// -----
llvm.func @f(%x: i32) -> i32 {
  %0 = llvm.add %x, %x : i32
  // Only LLVM's verifier knows that the pattern must be a constant.
  // expected-error@below {{not valid LLVM IR}}
  %1 = rocdl.ds_swizzle %0, %0 : (i32, i32) -> i32
  llvm.return %1 : i32
}

// -----
llvm.func @f() { llvm.return }
// expected-error@below {{not valid LLVM IR}}
llvm.func @g() attributes {function_entry_count = 1}

// -----
llvm.func @f(%x: i32) {
  // expected-error@below {{constraints}}
  llvm.inline_asm "", "r,r" %x : (i32) -> ()
  llvm.return
}

// -----
// expected-error@below {{takes no value}}
llvm.func @f() attributes {passthrough = [["cold", "very"]]}

// -----
// expected-error@below {{needs a string}}
llvm.func @f() attributes {rocdl.flat_work_group_size = 64}

// -----
// expected-error@below {{which is for llvm.func}}
module attributes {rocdl.waves_per_eu = 2} {}

// -----
// expected-error@below {{cannot be exported}}
func.func private @f()

// -----
// expected-error@below {{data layout that LLVM refuses}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.mangling_mode" = "?">} {}

// -----
// expected-error@below {{no object}}
gpu.binary @b <#gpu.select_object<3>> [#gpu.object<#nvvm.target, "CUBIN">]

// -----
#lost = #llvm.di_subprogram<recId = distinct[0]<>, isRecSelf = true>
// expected-error@below {{refers to itself outside}}
llvm.func @f() loc(fused<#lost>[unknown])
