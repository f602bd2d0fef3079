// Instructions, their flags and metadata, and the attributes of functions give mlir-translate's text.
// REQUIRES: mlir
// RUN: mlir-translate --mlir-to-llvmir %s | sed 's/; preds.*//' > %t.theirs
// RUN: skerry translate --mlir-to-llvmir %s | sed 's/; preds.*//' | diff %t.theirs -

#domain = #llvm.alias_scope_domain<id = distinct[0]<>, description = "copy">
#from = #llvm.alias_scope<id = distinct[1]<>, domain = #domain>
#to = #llvm.alias_scope<id = "to", domain = #domain, description = "the target">
#group = #llvm.access_group<id = distinct[2]<>>
#outer = #llvm.access_group<id = distinct[3]<>>
#byte = #llvm.tbaa_type_desc<id = "byte", members = {<#llvm.tbaa_root<id = "root">, 0>}>
#pair = #llvm.tbaa_type_desc<id = "pair", members = {<#byte, 0>, <#byte, 4>}>
#tag = #llvm.tbaa_tag<base_type = #pair, access_type = #byte, offset = 4, constant = true>
#after = #llvm.loop_annotation<disableNonforced = true>
#loop = #llvm.loop_annotation<mustProgress = true, isVectorized = false,
  vectorize = <disable = false, predicateEnable = true, width = 16 : i64, followupAll = #after>,
  interleave = <count = 2 : i32>, unroll = <disable = true, runtimeDisable = false, full = false>,
  unrollAndJam = <disable = false, count = 8 : i32, followupInner = #after>, licm = <disable = true, versioningDisable = true>,
  distribute = <disable = true>, pipeline = <disable = true, initiationinterval = 1 : i32>, peeled = <count = 5 : i32>,
  unswitch = <partialDisable = true>, parallelAccesses = #group, #outer>

llvm.func @memory(%p: !llvm.ptr {llvm.noalias, llvm.align = 8, llvm.nocapture}, %q: !llvm.ptr {llvm.byval = i64}, %n: i32,
                  %mask: vector<4xi1>, %lanes: vector<4x!llvm.ptr>) -> (i32 {llvm.range = #llvm.constant_range<i32, 1, 9>}) {
  %slot = llvm.alloca %n x i64 {alignment = 32} : (i32) -> !llvm.ptr
  llvm.intr.experimental.noalias.scope.decl #from
  %0 = llvm.load volatile %p {alias_scopes = [#from], noalias_scopes = [#to], access_groups = [#group], tbaa = [#tag],
    nontemporal} : !llvm.ptr -> i32
  %1 = llvm.load %p invariant invariant_group dereferenceable<bytes = 4, mayBeNull = true> : !llvm.ptr -> !llvm.ptr
  llvm.store %0, %1 atomic syncscope("agent") release {alignment = 4, access_groups = [#group, #outer]} : i32, !llvm.ptr
  %2 = llvm.atomicrmw volatile uinc_wrap %p, %n syncscope("singlethread") acq_rel {rocdl.no_remote_memory} : !llvm.ptr, i32
  %3 = llvm.cmpxchg weak %p, %n, %2 seq_cst acquire {alignment = 8} : !llvm.ptr, i32
  llvm.fence acquire {llvm.mmra = [#llvm.mmra_tag<"a":"b">, #llvm.mmra_tag<"c":"d">]}
  "llvm.intr.memcpy"(%slot, %q, %n) <{isVolatile = true, arg_attrs = [{llvm.align = 4}, {}, {}], alias_scopes = [#to]}>
    : (!llvm.ptr, !llvm.ptr, i32) -> ()
  %4 = llvm.intr.masked.load %p, %mask {alignment = 16 : i32, nontemporal} : (!llvm.ptr, vector<4xi1>) -> vector<4xf32>
  llvm.intr.masked.scatter %4, %lanes, %mask {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into vector<4x!llvm.ptr>
  %5 = llvm.getelementptr nusw|nuw %p[%n, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8, i32)>
  llvm.return %2 : i32
}

llvm.func @flags(%a: i32, %x: f32, %v: vector<4xf32>) -> f32 {
  %0 = llvm.shl %a, %a overflow<nsw, nuw> : i32
  %1 = llvm.sdiv exact %0, %a : i32
  %2 = llvm.or disjoint %1, %a : i32
  %3 = llvm.trunc %2 overflow<nuw> : i32 to i8
  %same = llvm.trunc %2 : i32 to i32
  %4 = llvm.uitofp nneg %same : i32 to f32
  %5 = llvm.fmul %4, %x {fastmathFlags = #llvm.fastmath<nnan, contract>} : f32
  %6 = llvm.fcmp "uno" %5, %x {fastmathFlags = #llvm.fastmath<ninf>} : f32
  %7 = llvm.select %6, %5, %x {fastmathFlags = #llvm.fastmath<fast>} : i1, f32
  %8 = llvm.intr.fma(%7, %x, %x) {fastmathFlags = #llvm.fastmath<afn, reassoc>} : (f32, f32, f32) -> f32
  %9 = llvm.shufflevector %v, %v [7, -1] : vector<4xf32>
  %10 = llvm.intr.experimental.constrained.fptrunc %8 upward strict : f32 to f16
  %11 = llvm.call_intrinsic "llvm.canonicalize"(%8) {fastmathFlags = #llvm.fastmath<nsz, arcp>} : (f32) -> f32
  llvm.return %11 : f32
}

// The same successor twice, a loop, and blocks that are never reached.
llvm.func @edges(%c: i1, %a: i32, %b: i32) -> i32 {
  llvm.cond_br %c weights([1, 9]), ^head(%a : i32), ^head(%b : i32)
^head(%x: i32):
  llvm.switch %x : i32, ^exit(%a : i32) [-1: ^exit(%x : i32), 1: ^latch, 2: ^latch] {branch_weights = array<i32: 1, 2, 3, 4>}
^orphan:
  %y = llvm.add %a, %b : i32
  llvm.br ^exit(%y : i32)
^latch:
  llvm.br ^head(%b : i32) {loop_annotation = #loop}
^exit(%result: i32):
  llvm.return %result : i32
}

llvm.func @jump() {
  %0 = llvm.blockaddress <function = @jump, tag = <id = 1>> : !llvm.ptr
  llvm.indirectbr %0 : !llvm.ptr, [^there]
^there:
  llvm.blocktag <id = 1>
  llvm.return
}

llvm.func @personality(...) -> i32
llvm.func preserve_mostcc @callee(i32, ...) -> i32

llvm.func @calls(%f: !llvm.ptr, %a: i32) attributes {personality = @personality, no_inline, will_return, target_cpu = "znver2",
    target_features = #llvm.target_features<["+avx", "-sse4a"]>, frame_pointer = #llvm.framePointerKind<"non-leaf">,
    uwtable_kind = #llvm.uwtableKind<sync>, no_nans_fp_math = false, denormal_fp_math = "ieee", arm_streaming,
    function_entry_count = 3, section = ".hot", garbageCollector = "shadow-stack", alignment = 64,
    vscale_range = #llvm.vscale_range<minRange = 1 : i32, maxRange = 4 : i32>, reqd_work_group_size = array<i32: 8, 4, 1>,
    vec_type_hint = #llvm.vec_type_hint<hint = vector<4xi32>, is_signed = true>,
    passthrough = ["cold", ["alignstack", "16"], ["key", "value"]]} {
  %0 = llvm.call preserve_mostcc notail @callee(%a, %a) vararg(!llvm.func<i32 (i32, ...)>) ["deopt"(%a : i32)] {convergent,
    memory_effects = #llvm.memory_effects<other = read, argMem = none, inaccessibleMem = write, errnoMem = none,
                                          targetMem0 = none, targetMem1 = none>}
    : (i32 {llvm.signext}, i32) -> (i32 {llvm.noundef})
  %1 = llvm.inline_asm has_side_effects asm_dialect = intel operand_attrs = [{elementtype = i32}] "mov $0, $1", "=r,*m" %f
    : (!llvm.ptr) -> i32
  %any = llvm.mlir.zero : !llvm.ptr
  %2 = llvm.invoke %f(%1) to ^done unwind ^caught : !llvm.ptr, (i32) -> i32
^caught:
  %3 = llvm.landingpad cleanup (catch %any : !llvm.ptr) : !llvm.struct<(ptr, i32)>
  llvm.resume %3 : !llvm.struct<(ptr, i32)>
^done:
  llvm.return
}

llvm.func @nvidia(%p: !llvm.ptr {llvm.byval = i32, nvvm.grid_constant}) attributes {nvvm.kernel,
    nvvm.maxntid = array<i32: 64, 2>, nvvm.reqntid = array<i32: 64, 2>, nvvm.cluster_dim = array<i32: 2>, nvvm.maxnreg = 32,
    nvvm.minctasm = 2, nvvm.cluster_max_blocks = 4, nvvm.blocksareclusters} {
  llvm.return
}

llvm.func @amd() attributes {rocdl.kernel, rocdl.max_flat_work_group_size = 512 : index, rocdl.waves_per_eu = 2 : i32,
    rocdl.reqd_work_group_size = array<i32: 16, 4, 2>, rocdl.uniform_work_group_size = false, rocdl.unsafe_fp_atomics = true} {
  %0 = rocdl.grid.dim.y range <i32, 1, 65> : i64
  rocdl.barrier {llvm.mmra = #llvm.mmra_tag<"amdgpu-synchronize-as":"local">}
  llvm.return
}

llvm.func @sifive(%v: vector<[4]xf32>, %w: vector<4xi32>, %x: f32, %length: i32) {
  %0 = "vcix.v.sv"(%v, %x, %length) <{opcode = 1 : i64}> : (vector<[4]xf32>, f32, i32) -> vector<[4]xf32>
  %1 = "vcix.v.sv"(%w, %length) <{opcode = 3 : i32}> : (vector<4xi32>, i32) -> vector<4xi32>
  %2 = "vcix.v.sv"(%w, %1) <{opcode = 2 : i32}> : (vector<4xi32>, vector<4xi32>) -> vector<4xi32>
  %3 = "vcix.v.iv"(%2) <{opcode = 3 : i32, imm = -5 : i64}> : (vector<4xi32>) -> vector<4xi32>
  llvm.return
}
