// Every intrinsic reads and prints as mlir-opt's does.
// REQUIRES: mlir
// RUN: %python %S/Inputs/compare.py %s --mutants 400

llvm.func @rounding(%x: f32) {
  llvm.intr.fabs(%x) : (f32) -> f32
  llvm.intr.sqrt(%x) : (f32) -> f32
  llvm.intr.ceil(%x) : (f32) -> f32
  llvm.intr.floor(%x) : (f32) -> f32
  llvm.intr.trunc(%x) : (f32) -> f32
  llvm.intr.rint(%x) : (f32) -> f32
  llvm.intr.nearbyint(%x) : (f32) -> f32
  llvm.intr.round(%x) : (f32) -> f32
  llvm.intr.roundeven(%x) : (f32) -> f32
  llvm.intr.lround(%x) : (f32) -> i64
  llvm.intr.llround(%x) : (f32) -> i64
  llvm.intr.lrint(%x) : (f32) -> i64
  llvm.intr.llrint(%x) : (f32) -> i64
  llvm.return
}

// -----

llvm.func @transcendental(%x: f32, %xs: vector<4xf32>) {
  llvm.intr.exp(%x) : (f32) -> f32
  llvm.intr.exp2(%x) : (f32) -> f32
  llvm.intr.exp10(%x) : (f32) -> f32
  llvm.intr.log(%x) : (f32) -> f32
  llvm.intr.log2(%x) : (f32) -> f32
  llvm.intr.log10(%x) : (f32) -> f32
  llvm.intr.sin(%x) : (f32) -> f32
  llvm.intr.cos(%x) : (f32) -> f32
  llvm.intr.tan(%x) : (f32) -> f32
  llvm.intr.asin(%x) : (f32) -> f32
  llvm.intr.acos(%x) : (f32) -> f32
  llvm.intr.atan(%x) : (f32) -> f32
  llvm.intr.sinh(%x) : (f32) -> f32
  llvm.intr.cosh(%x) : (f32) -> f32
  llvm.intr.tanh(%xs) {fastmathFlags = #llvm.fastmath<afn>} : (vector<4xf32>) -> vector<4xf32>
  llvm.return
}

// -----

llvm.func @floats(%x: f32, %n: i32, %xs: vector<4xf32>) {
  llvm.intr.copysign(%x, %x) : (f32, f32) -> f32
  llvm.intr.pow(%x, %x) : (f32, f32) -> f32
  llvm.intr.atan2(%x, %x) : (f32, f32) -> f32
  llvm.intr.minnum(%x, %x) : (f32, f32) -> f32
  llvm.intr.maxnum(%x, %x) : (f32, f32) -> f32
  llvm.intr.minimum(%x, %x) : (f32, f32) -> f32
  llvm.intr.maximum(%x, %x) : (f32, f32) -> f32
  llvm.intr.fma(%x, %x, %x) : (f32, f32, f32) -> f32
  llvm.intr.fmuladd(%x, %x, %x) : (f32, f32, f32) -> f32
  llvm.intr.powi(%x, %n) : (f32, i32) -> f32
  llvm.intr.ldexp(%x, %n) : (f32, i32) -> f32
  llvm.intr.frexp(%x) : (f32) -> !llvm.struct<(f32, i32)>
  llvm.intr.sincos(%x) : (f32) -> !llvm.struct<(f32, f32)>
  "llvm.intr.is.fpclass"(%xs) <{bit = 3 : i32}> : (vector<4xf32>) -> vector<4xi1>
  llvm.return
}

// -----

llvm.func @constrained(%x: f32, %n: i32) {
  llvm.intr.experimental.constrained.fpext %x strict : f32 to f64
  llvm.intr.experimental.constrained.fptrunc %x upward maytrap : f32 to f16
  llvm.intr.experimental.constrained.sitofp %n dynamic ignore : i32 to f32
  llvm.intr.experimental.constrained.uitofp %n tonearestaway strict : i32 to f32
  llvm.return
}

// -----

llvm.func @integers(%n: i32) {
  llvm.intr.bitreverse(%n) : (i32) -> i32
  llvm.intr.bswap(%n) : (i32) -> i32
  llvm.intr.ctpop(%n) : (i32) -> i32
  "llvm.intr.ctlz"(%n) <{is_zero_poison = true}> : (i32) -> i32
  "llvm.intr.cttz"(%n) <{is_zero_poison = true}> : (i32) -> i32
  "llvm.intr.abs"(%n) <{is_int_min_poison = false}> : (i32) -> i32
  llvm.intr.smin(%n, %n) : (i32, i32) -> i32
  llvm.intr.smax(%n, %n) : (i32, i32) -> i32
  llvm.intr.umin(%n, %n) : (i32, i32) -> i32
  llvm.intr.umax(%n, %n) : (i32, i32) -> i32
  llvm.intr.sadd.sat(%n, %n) : (i32, i32) -> i32
  llvm.intr.uadd.sat(%n, %n) : (i32, i32) -> i32
  llvm.intr.ssub.sat(%n, %n) : (i32, i32) -> i32
  llvm.intr.usub.sat(%n, %n) : (i32, i32) -> i32
  llvm.intr.sshl.sat(%n, %n) : (i32, i32) -> i32
  llvm.intr.ushl.sat(%n, %n) : (i32, i32) -> i32
  llvm.intr.fshl(%n, %n, %n) : (i32, i32, i32) -> i32
  llvm.intr.fshr(%n, %n, %n) : (i32, i32, i32) -> i32
  llvm.intr.scmp(%n, %n) : (i32, i32) -> i8
  llvm.intr.ucmp(%n, %n) : (i32, i32) -> i8
  llvm.return
}

// -----

llvm.func @overflow(%n: i32) {
  "llvm.intr.sadd.with.overflow"(%n, %n) : (i32, i32) -> !llvm.struct<(i32, i1)>
  "llvm.intr.uadd.with.overflow"(%n, %n) : (i32, i32) -> !llvm.struct<(i32, i1)>
  "llvm.intr.ssub.with.overflow"(%n, %n) : (i32, i32) -> !llvm.struct<(i32, i1)>
  "llvm.intr.usub.with.overflow"(%n, %n) : (i32, i32) -> !llvm.struct<(i32, i1)>
  "llvm.intr.smul.with.overflow"(%n, %n) : (i32, i32) -> !llvm.struct<(i32, i1)>
  "llvm.intr.umul.with.overflow"(%n, %n) : (i32, i32) -> !llvm.struct<(i32, i1)>
  llvm.return
}

// -----

llvm.func @memory(%n: i32, %p: !llvm.ptr, %b: i8, %l: i64) {
  "llvm.intr.memcpy"(%p, %p, %l) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memmove"(%p, %p, %l) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memcpy.inline"(%p, %p) <{isVolatile = true, len = 8}> : (!llvm.ptr, !llvm.ptr) -> ()
  "llvm.intr.memset"(%p, %b, %n) <{isVolatile = false, arg_attrs = [{llvm.align = 4}, {}, {}]}> : (!llvm.ptr, i8, i32) -> ()
  "llvm.intr.memset.inline"(%p, %b) <{isVolatile = false, len = 4 : i32}> : (!llvm.ptr, i8) -> ()
  "llvm.intr.prefetch"(%p) <{rw = 0 : i32, hint = 3 : i32, cache = 1 : i32}> : (!llvm.ptr) -> ()
  llvm.intr.lifetime.start %p : !llvm.ptr
  llvm.intr.lifetime.end %p : !llvm.ptr
  llvm.intr.invariant.start 8, %p : !llvm.ptr
  llvm.intr.invariant.end %p, 8, %p : !llvm.ptr
  llvm.intr.launder.invariant.group %p : !llvm.ptr
  llvm.intr.strip.invariant.group %p : !llvm.ptr
  llvm.intr.ptrmask %p, %l : (!llvm.ptr, i64) -> !llvm.ptr
  llvm.intr.stacksave : !llvm.ptr<5>
  llvm.intr.stackrestore %p : !llvm.ptr
  "llvm.intr.threadlocal.address"(%p) : (!llvm.ptr) -> !llvm.ptr
  llvm.return
}

// -----

llvm.func @hints(%n: i32, %p: !llvm.ptr, %c: i1) {
  llvm.intr.vastart %p : !llvm.ptr
  llvm.intr.vacopy %p to %p : !llvm.ptr, !llvm.ptr
  llvm.intr.vaend %p : !llvm.ptr
  llvm.intr.eh.typeid.for %p : (!llvm.ptr) -> i32
  llvm.intr.assume %c ["align"(%p, %n : !llvm.ptr, i32)] : i1 {note}
  llvm.intr.expect %n, %n : i32
  llvm.intr.expect.with.probability %n, %n, 0.25 : i32
  llvm.intr.ssa.copy %n : i32
  llvm.intr.trap
  llvm.intr.debugtrap
  llvm.intr.ubsantrap <{failureKind = 2 : i8}>
  "llvm.intr.is.constant"(%n) : (i32) -> i1
  "llvm.intr.var.annotation"(%p, %p, %p, %n, %p) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> ()
  "llvm.intr.ptr.annotation"(%p, %p, %p, %n, %p) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> !llvm.ptr
  "llvm.intr.annotation"(%n, %p, %p, %n) : (i32, !llvm.ptr, !llvm.ptr, i32) -> i32
  llvm.return
}

// -----

llvm.func @coroutines(%n: i32, %p: !llvm.ptr, %c: i1, %t: !llvm.token) {
  llvm.intr.coro.id %n, %p, %p, %p : (i32, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> !llvm.token
  llvm.intr.coro.begin %t, %p : (!llvm.token, !llvm.ptr) -> !llvm.ptr
  llvm.intr.coro.free %t, %p : (!llvm.token, !llvm.ptr) -> !llvm.ptr
  llvm.intr.coro.size : i64
  llvm.intr.coro.align : i32
  llvm.intr.coro.save %p : (!llvm.ptr) -> !llvm.token
  llvm.intr.coro.suspend %t, %c : i8
  llvm.intr.coro.end %p, %c, %t : (!llvm.ptr, i1, !llvm.token) -> !llvm.void
  llvm.intr.coro.promise %p, %n, %c : (!llvm.ptr, i32, i1) -> !llvm.ptr
  llvm.intr.coro.resume %p : !llvm.ptr
  llvm.return
}

// -----

llvm.func @reductions(%x: f32, %xs: vector<4xf32>, %ns: vector<4xi32>) {
  "llvm.intr.vector.reduce.add"(%ns) : (vector<4xi32>) -> i32
  "llvm.intr.vector.reduce.mul"(%ns) : (vector<4xi32>) -> i32
  "llvm.intr.vector.reduce.and"(%ns) : (vector<4xi32>) -> i32
  "llvm.intr.vector.reduce.or"(%ns) : (vector<4xi32>) -> i32
  "llvm.intr.vector.reduce.xor"(%ns) : (vector<4xi32>) -> i32
  "llvm.intr.vector.reduce.smin"(%ns) : (vector<4xi32>) -> i32
  "llvm.intr.vector.reduce.smax"(%ns) : (vector<4xi32>) -> i32
  "llvm.intr.vector.reduce.umin"(%ns) : (vector<4xi32>) -> i32
  "llvm.intr.vector.reduce.umax"(%ns) : (vector<4xi32>) -> i32
  llvm.intr.vector.reduce.fmin(%xs) : (vector<4xf32>) -> f32
  llvm.intr.vector.reduce.fmax(%xs) : (vector<4xf32>) -> f32
  llvm.intr.vector.reduce.fminimum(%xs) : (vector<4xf32>) -> f32
  llvm.intr.vector.reduce.fmaximum(%xs) : (vector<4xf32>) -> f32
  "llvm.intr.vector.reduce.fadd"(%x, %xs) : (f32, vector<4xf32>) -> f32
  "llvm.intr.vector.reduce.fmul"(%x, %xs) : (f32, vector<4xf32>) -> f32
  llvm.return
}

// -----

llvm.func @vector_parts(%n: i32, %xs: vector<4xf32>) {
  "llvm.intr.vscale"() : () -> i64
  llvm.intr.stepvector : vector<[4]xi32>
  llvm.intr.get.active.lane.mask %n, %n : i32, i32 to vector<4xi1>
  llvm.intr.vector.insert %xs, %xs[0] : vector<4xf32> into vector<4xf32>
  llvm.intr.vector.extract %xs[2] : vector<2xf32> from vector<4xf32>
  "llvm.intr.vector.interleave2"(%xs, %xs) : (vector<4xf32>, vector<4xf32>) -> vector<8xf32>
  "llvm.intr.vector.deinterleave2"(%xs) : (vector<4xf32>) -> !llvm.struct<(vector<2xf32>, vector<2xf32>)>
  llvm.return
}

// -----

llvm.func @masked(%p: !llvm.ptr, %xs: vector<4xf32>, %ps: vector<4x!llvm.ptr>, %m: vector<4xi1>) {
  llvm.intr.masked.load %p, %m, %xs {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
  llvm.intr.masked.store %xs, %p, %m {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into !llvm.ptr
  llvm.intr.masked.gather %ps, %m {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>) -> vector<4xf32>
  llvm.intr.masked.scatter %xs, %ps, %m {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into vector<4x!llvm.ptr>
  "llvm.intr.masked.expandload"(%p, %m, %xs) : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
  "llvm.intr.masked.compressstore"(%xs, %p, %m) : (vector<4xf32>, !llvm.ptr, vector<4xi1>) -> ()
  llvm.return
}

// -----

llvm.func @matrices(%p: !llvm.ptr, %l: i64, %xs: vector<4xf32>) {
  llvm.intr.matrix.column.major.load %p, <stride = %l> {isVolatile = false, rows = 2 : i32, columns = 2 : i32} : vector<4xf32> from !llvm.ptr stride i64
  llvm.intr.matrix.column.major.store %xs, %p, <stride = %l> {isVolatile = true, rows = 2 : i32, columns = 2 : i32} : vector<4xf32> to !llvm.ptr stride i64
  llvm.intr.matrix.multiply %xs, %xs {lhs_rows = 2 : i32, lhs_columns = 2 : i32, rhs_columns = 2 : i32} : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  llvm.intr.matrix.transpose %xs {rows = 2 : i32, columns = 2 : i32} : vector<4xf32> into vector<4xf32>
  llvm.return
}

// -----

llvm.func @predicated_integers(%n: i32, %ns: vector<4xi32>, %m: vector<4xi1>) {
  "llvm.intr.vp.add"(%ns, %ns, %m, %n) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  "llvm.intr.vp.mul"(%ns, %ns, %m, %n) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  "llvm.intr.vp.and"(%ns, %ns, %m, %n) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  "llvm.intr.vp.or"(%ns, %ns, %m, %n) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  "llvm.intr.vp.xor"(%ns, %ns, %m, %n) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  "llvm.intr.vp.smin"(%ns, %ns, %m, %n) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  "llvm.intr.vp.smax"(%ns, %ns, %m, %n) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  "llvm.intr.vp.umin"(%ns, %ns, %m, %n) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  "llvm.intr.vp.umax"(%ns, %ns, %m, %n) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  "llvm.intr.vp.sub"(%ns, %ns, %m, %n) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  "llvm.intr.vp.shl"(%ns, %ns, %m, %n) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  "llvm.intr.vp.lshr"(%ns, %ns, %m, %n) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  "llvm.intr.vp.ashr"(%ns, %ns, %m, %n) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  "llvm.intr.vp.sdiv"(%ns, %ns, %m, %n) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  "llvm.intr.vp.udiv"(%ns, %ns, %m, %n) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  "llvm.intr.vp.srem"(%ns, %ns, %m, %n) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  "llvm.intr.vp.urem"(%ns, %ns, %m, %n) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  "llvm.intr.vp.select"(%m, %ns, %ns, %n) : (vector<4xi1>, vector<4xi32>, vector<4xi32>, i32) -> vector<4xi32>
  "llvm.intr.vp.merge"(%m, %ns, %ns, %n) : (vector<4xi1>, vector<4xi32>, vector<4xi32>, i32) -> vector<4xi32>
  llvm.return
}

// -----

llvm.func @predicated_floats(%n: i32, %xs: vector<4xf32>, %m: vector<4xi1>) {
  "llvm.intr.vp.fadd"(%xs, %xs, %m, %n) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  "llvm.intr.vp.fsub"(%xs, %xs, %m, %n) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  "llvm.intr.vp.fmul"(%xs, %xs, %m, %n) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  "llvm.intr.vp.fdiv"(%xs, %xs, %m, %n) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  "llvm.intr.vp.frem"(%xs, %xs, %m, %n) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  "llvm.intr.vp.fneg"(%xs, %m, %n) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  "llvm.intr.vp.fma"(%xs, %xs, %xs, %m, %n) : (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  "llvm.intr.vp.fmuladd"(%xs, %xs, %xs, %m, %n) : (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  llvm.return
}

// -----

llvm.func @predicated_reductions(%x: f32, %n: i32, %xs: vector<4xf32>, %ns: vector<4xi32>, %m: vector<4xi1>) {
  "llvm.intr.vp.reduce.add"(%n, %ns, %m, %n) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  "llvm.intr.vp.reduce.mul"(%n, %ns, %m, %n) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  "llvm.intr.vp.reduce.and"(%n, %ns, %m, %n) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  "llvm.intr.vp.reduce.or"(%n, %ns, %m, %n) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  "llvm.intr.vp.reduce.xor"(%n, %ns, %m, %n) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  "llvm.intr.vp.reduce.smin"(%n, %ns, %m, %n) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  "llvm.intr.vp.reduce.smax"(%n, %ns, %m, %n) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  "llvm.intr.vp.reduce.umin"(%n, %ns, %m, %n) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  "llvm.intr.vp.reduce.umax"(%n, %ns, %m, %n) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  "llvm.intr.vp.reduce.fadd"(%x, %xs, %m, %n) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  "llvm.intr.vp.reduce.fmul"(%x, %xs, %m, %n) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  "llvm.intr.vp.reduce.fmin"(%x, %xs, %m, %n) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  "llvm.intr.vp.reduce.fmax"(%x, %xs, %m, %n) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  llvm.return
}

// -----

llvm.func @predicated_casts(%n: i32, %xs: vector<4xf32>, %ns: vector<4xi32>, %ps: vector<4x!llvm.ptr>, %m: vector<4xi1>) {
  "llvm.intr.vp.trunc"(%ns, %m, %n) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xi8>
  "llvm.intr.vp.zext"(%ns, %m, %n) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xi64>
  "llvm.intr.vp.sext"(%ns, %m, %n) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xi64>
  "llvm.intr.vp.sitofp"(%ns, %m, %n) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xf32>
  "llvm.intr.vp.uitofp"(%ns, %m, %n) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xf32>
  "llvm.intr.vp.fptosi"(%xs, %m, %n) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xi32>
  "llvm.intr.vp.fptoui"(%xs, %m, %n) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xi32>
  "llvm.intr.vp.fptrunc"(%xs, %m, %n) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xf16>
  "llvm.intr.vp.fpext"(%xs, %m, %n) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xf64>
  "llvm.intr.vp.inttoptr"(%ns, %m, %n) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4x!llvm.ptr>
  "llvm.intr.vp.ptrtoint"(%ps, %m, %n) : (vector<4x!llvm.ptr>, vector<4xi1>, i32) -> vector<4xi32>
  llvm.return
}

// -----

llvm.func @predicated_memory(%n: i32, %p: !llvm.ptr, %l: i64, %xs: vector<4xf32>, %m: vector<4xi1>) {
  "llvm.intr.vp.load"(%p, %m, %n) : (!llvm.ptr, vector<4xi1>, i32) -> vector<4xf32>
  "llvm.intr.vp.store"(%xs, %p, %m, %n) : (vector<4xf32>, !llvm.ptr, vector<4xi1>, i32) -> ()
  "llvm.intr.experimental.vp.strided.load"(%p, %l, %m, %n) : (!llvm.ptr, i64, vector<4xi1>, i32) -> vector<4xf32>
  "llvm.intr.experimental.vp.strided.store"(%xs, %p, %l, %m, %n) : (vector<4xf32>, !llvm.ptr, i64, vector<4xi1>, i32) -> ()
  llvm.return
}
