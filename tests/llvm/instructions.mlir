// Every instruction, with its optional parts, reads and prints as mlir-opt's does.
// REQUIRES: mlir
// RUN: %python %S/Inputs/compare.py %s --mutants 400

llvm.func @integers(%a: i32, %v: vector<4xi16>, %c: i1) {
  %0 = llvm.add %a, %a overflow<nsw, nuw> : i32
  %1 = llvm.sub %v, %v overflow<nuw> {note} : vector<4xi16>
  %2 = llvm.mul %a, %a : i32
  %3 = llvm.shl %a, %a overflow<none> : i32
  %4 = llvm.udiv exact %a, %a : i32
  %5 = llvm.sdiv %a, %a : i32
  %6 = llvm.urem %a, %a : i32
  %7 = llvm.srem %a, %a : i32
  %8 = llvm.lshr exact %a, %a : i32
  %9 = llvm.ashr %a, %a : i32
  %10 = llvm.and %a, %a : i32
  %11 = llvm.or disjoint %a, %a : i32
  %12 = llvm.xor %a, %a : i32
  %13 = llvm.icmp "ule" %v, %v : vector<4xi16>
  %14 = llvm.select %c, %a, %a : i1, i32
  %15 = llvm.freeze %v : vector<4xi16>
  llvm.return
}

// -----

llvm.func @floats(%x: f32, %h: vector<2xbf16>) -> i1 {
  %0 = llvm.fadd %x, %x {fastmathFlags = #llvm.fastmath<fast>} : f32
  %1 = llvm.fsub %x, %x {fastmathFlags = #llvm.fastmath<none>} : f32
  %2 = llvm.fmul %h, %h {fastmathFlags = #llvm.fastmath<contract, nnan>} : vector<2xbf16>
  %3 = llvm.fdiv %x, %x : f32
  %4 = llvm.frem %x, %x : f32
  %5 = llvm.fneg %x : f32
  %6 = llvm.fcmp "_true" %x, %x {fastmathFlags = #llvm.fastmath<ninf>} : f32
  llvm.return %6 : i1
}

// -----

llvm.func @casts(%a: i32, %x: f32, %p: !llvm.ptr, %v: vector<2xi16>) {
  %0 = llvm.trunc %a overflow<nsw> : i32 to i8
  %1 = llvm.zext nneg %a : i32 to i64
  %2 = llvm.sext %v : vector<2xi16> to vector<2xi32>
  %3 = llvm.uitofp nneg %a : i32 to f64
  %4 = llvm.sitofp %a : i32 to f16
  %5 = llvm.fptosi %x : f32 to i64
  %6 = llvm.fptoui %x : f32 to i16
  %7 = llvm.fpext %x : f32 to f128
  %8 = llvm.fptrunc %x : f32 to bf16
  %9 = llvm.ptrtoint %p : !llvm.ptr to i64
  %10 = llvm.inttoptr %a dereferenceable<bytes = 4, mayBeNull = true> : i32 to !llvm.ptr<3>
  %11 = llvm.addrspacecast %p : !llvm.ptr to !llvm.ptr<1>
  %12 = llvm.bitcast %v : vector<2xi16> to f32
  llvm.return
}

// -----

llvm.func @parts(%v: vector<4xf32>, %s: !llvm.struct<(i8, array<2 x f32>)>, %i: i64) {
  %0 = llvm.extractelement %v[%i : i64] : vector<4xf32>
  %1 = llvm.insertelement %0, %v[%i : i64] : vector<4xf32>
  %2 = llvm.shufflevector %v, %1 [7, -1, 0] {note} : vector<4xf32>
  %3 = llvm.extractvalue %s[1, 0] : !llvm.struct<(i8, array<2 x f32>)>
  %4 = llvm.insertvalue %3, %s[1, 1] {note} : !llvm.struct<(i8, array<2 x f32>)>
  llvm.return
}

// -----

llvm.func @memory(%p: !llvm.ptr, %n: i32, %x: f32) {
  %0 = llvm.alloca inalloca %n x f64 {alignment = 16} : (i32) -> !llvm.ptr<5>
  %1 = llvm.alloca %n x i8 {alignment = 0} : (i32) -> !llvm.ptr
  %2 = llvm.getelementptr inbounds|nuw %p[%n, 1, -3] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8, array<2 x f32>)>
  %3 = llvm.getelementptr nusw %p[4] {note} : (!llvm.ptr) -> !llvm.ptr, i8
  %4 = llvm.load volatile %p atomic syncscope("block") acquire invariant invariant_group dereferenceable<bytes = 8> {alignment = 8, nontemporal} : !llvm.ptr -> !llvm.ptr
  %5 = llvm.load %p : !llvm.ptr -> vector<4xi32>
  llvm.store volatile %x, %p atomic release invariant_group {alignment = 4} : f32, !llvm.ptr
  llvm.store %n, %p {nontemporal} : i32, !llvm.ptr
  %6 = llvm.atomicrmw volatile fmax %p, %x syncscope("device") acq_rel {alignment = 4} : !llvm.ptr, f32
  %7 = llvm.atomicrmw _xor %p, %n monotonic : !llvm.ptr, i32
  %8 = llvm.atomicrmw xchg %p, %p seq_cst : !llvm.ptr, !llvm.ptr
  %9 = llvm.cmpxchg weak volatile %p, %n, %n syncscope("") release acquire : !llvm.ptr, i32
  llvm.fence syncscope("agent") seq_cst
  %10 = llvm.va_arg %p : (!llvm.ptr) -> i64
  llvm.return
}

// -----

llvm.func fastcc @twice(i32) -> i32
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @calls(%p: !llvm.ptr, %n: i32) {
  %0 = llvm.call fastcc tail @twice(%n) {convergent, no_unwind} : (i32 {llvm.signext}) -> (i32 {llvm.noundef})
  %1 = llvm.call @printf(%p, %n) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  llvm.call %p(%n) ["deopt"(%n, %p : i32, !llvm.ptr), "cold"()] : !llvm.ptr, (i32) -> ()
  %2 = llvm.call_intrinsic "llvm.smax.i32"(%n, %n) [] {fastmathFlags = #llvm.fastmath<afn>} : (i32, i32) -> i32
  %3 = llvm.inline_asm has_side_effects is_align_stack tail_call_kind = <tail> asm_dialect = intel operand_attrs = [{}] {note} "mov $0, $1", "=r,r" %n : (i32) -> i32
  llvm.inline_asm "nop", "" : () -> ()
  llvm.return
}

// -----

llvm.func @personality(...) -> i32
llvm.func @may_throw(i32) -> i32
llvm.func @exceptions(%n: i32, %p: !llvm.ptr) -> i32 attributes {personality = @personality} {
  %null = llvm.mlir.zero : !llvm.ptr
  %none = llvm.mlir.zero : !llvm.array<0 x ptr>
  %0 = llvm.invoke @may_throw(%n) to ^next(%n : i32) unwind ^pad {branch_weights = array<i32: 9, 1>} : (i32) -> i32
^next(%m: i32):
  llvm.invoke coldcc %p(%m) to ^done unwind ^pad vararg(!llvm.func<void (...)>) ["funclet"(%p : !llvm.ptr)] : !llvm.ptr, (i32) -> ()
^done:
  llvm.return %0 : i32
^pad:
  %1 = llvm.landingpad cleanup (catch %null : !llvm.ptr) (filter %none : !llvm.array<0 x ptr>) : !llvm.struct<(ptr, i32)>
  llvm.resume %1 : !llvm.struct<(ptr, i32)>
}

// -----

llvm.func @branches(%c: i1, %n: i8, %wide: i64) {
  %target = llvm.blockaddress <function = @branches, tag = <id = 7>> : !llvm.ptr
  llvm.cond_br %c weights([3, 5]), ^first(%n : i8), ^second
^first(%m: i8):
  llvm.switch %m : i8, ^second [255: ^first(%n : i8), -3: ^third] {branch_weights = array<i32: 1, 2, 3>}
^second:
  llvm.blocktag <id = 7>
  llvm.indirectbr %target : !llvm.ptr, [^first(%n : i8), ^third]
^third:
  llvm.switch %wide : i64, ^fourth [-9223372036854775807: ^third]
^fourth:
  llvm.switch %wide : i64, ^fifth []
^fifth:
  llvm.br ^last {note}
^last:
  llvm.unreachable
}

// -----

llvm.func @constants() {
  %0 = llvm.mlir.constant(-7 : index) : i32
  %1 = llvm.mlir.constant(0.5 : f16) : f16
  %2 = llvm.mlir.constant(1.0 : f8E4M3FN) : i8
  %3 = llvm.mlir.constant("ab\00") : !llvm.array<3 x i8>
  %4 = llvm.mlir.constant(dense<[[1, 2], [3, 4]]> : tensor<2x2xi16>) : !llvm.array<2 x vector<2xi16>>
  %5 = llvm.mlir.constant(dense<2.0> : vector<[4]xf32>) : vector<[4]xf32>
  %6 = llvm.mlir.constant([1 : i32, 2.0 : f64]) : !llvm.struct<(i32, f64)>
  %7 = llvm.mlir.constant([[1 : i32], #llvm.zero, #llvm.undef]) : !llvm.array<3 x struct<(i32)>>
  %8 = llvm.mlir.undef : !llvm.struct<()>
  %9 = llvm.mlir.poison : vector<2xi1>
  %10 = llvm.mlir.none : !llvm.token
  %11 = llvm.mlir.addressof @constants : !llvm.ptr
  %12 = llvm.dso_local_equivalent @constants : !llvm.ptr
  llvm.return
}
