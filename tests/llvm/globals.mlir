// Functions, variables and the rest of a module read and print as mlir-opt's do.
// REQUIRES: mlir
// RUN: %python %S/Inputs/compare.py %s --mutants 400

llvm.comdat @group {
  llvm.comdat_selector @one largest {note}
}
llvm.func weak_odr protected local_unnamed_addr ptx_kernelcc @kernel(%p: !llvm.ptr {llvm.noalias, llvm.align = 16 : i64}, ...) vscale_range(1, 4) comdat(@group::@one) attributes {dso_local, alignment = 32, section = ".text.hot", no_inline, optimize_none} {
  llvm.return
}
llvm.func extern_weak hidden @declared(i8 {llvm.zeroext}, !llvm.ptr {llvm.byval = f64}) -> (!llvm.ptr {llvm.nonnull, llvm.dereferenceable = 8 : i64})
llvm.func @nothing() -> !llvm.void

// -----

llvm.func @tuned() attributes {
  frame_pointer = #llvm.framePointerKind<"non-leaf">, uwtable_kind = #llvm.uwtableKind<async>,
  target_cpu = "sm_90", tune_cpu = "generic", target_features = #llvm.target_features<["+ptx80", "-sse"]>,
  memory_effects = #llvm.memory_effects<other = none, argMem = readwrite, inaccessibleMem = read, errnoMem = write, targetMem0 = none, targetMem1 = none>,
  passthrough = ["nosync", ["key", "value"]], no_nans_fp_math = false, denormal_fp_math_f32 = "preserve-sign",
  vec_type_hint = #llvm.vec_type_hint<hint = vector<4xi32>, is_signed = true>, reqd_work_group_size = array<i32: 8, 4, 1>,
  function_entry_count = 12, garbageCollector = "shadow-stack", arm_streaming, arm_inout_za, sym_visibility = "private"}

// -----

llvm.mlir.global @plain() : i32
llvm.mlir.global internal hidden thread_local unnamed_addr constant @full(3 : i16) {addr_space = 4 : i32, alignment = 2, section = ".rodata"} : i16
llvm.mlir.global private constant @text("hi\0A")
llvm.mlir.global common @zeroes(dense<0.0> : tensor<4xf32>) : !llvm.array<4 x f32>
llvm.mlir.global appending @list() : !llvm.array<1 x ptr> {
  %0 = llvm.mlir.poison : !llvm.array<1 x ptr>
  %1 = llvm.mlir.addressof @plain : !llvm.ptr
  %2 = llvm.insertvalue %1, %0[0] : !llvm.array<1 x ptr>
  llvm.return %2 : !llvm.array<1 x ptr>
}

// -----

llvm.func @resolve() -> !llvm.ptr {
  %0 = llvm.mlir.zero : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.mlir.alias linkonce hidden thread_local unnamed_addr @other {dso_local} : i32 {
  %0 = llvm.mlir.addressof @resolve : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.mlir.ifunc weak protected @chosen : !llvm.func<void ()>, !llvm.ptr @other {dso_local}
llvm.func @start() {
  llvm.call @chosen() : () -> ()
  llvm.return
}
llvm.mlir.global_ctors ctors = [@start], priorities = [65535 : i32], data = [#llvm.zero]
llvm.mlir.global_dtors dtors = [@start], priorities = [0 : i32], data = [@other]

// -----

module attributes {llvm.data_layout = "e-m:e-p:64:64-p3:32:32:32:16-i64:64-f80:128-v16:16-a:0:32-n16:32:64-S128-A5-Fi8-ni:7:8"} {
  llvm.linker_options ["-lm", "-lc"]
  llvm.module_flags [
    #llvm.mlir.module_flag<override, "nvvm-reflect-ftz", 1 : i32>,
    #llvm.mlir.module_flag<append, "CG Profile", [#llvm.cgprofile_entry<from = @a, count = 3>]>,
    #llvm.mlir.module_flag<error, "ProfileSummary", #llvm.profile_summary<format = SampleProfile, total_count = 9, max_count = 5, max_internal_count = 4, max_function_count = 3, num_counts = 2, num_functions = 1, is_partial_profile = 0, detailed_summary = <cut_off = 10, min_count = 5, num_counts = 1>, <cut_off = 20, min_count = 4, num_counts = 2>>>]
}
