// Modules, globals and constants give mlir-translate's text.
// REQUIRES: mlir
// RUN: mlir-translate --mlir-to-llvmir --split-input-file %s -o %t.theirs
// RUN: skerry translate --mlir-to-llvmir --split-input-file %s | diff %t.theirs -

module attributes {llvm.ident = "tool 1.0", llvm.commandline = "tool -x", llvm.dependent_libraries = ["m", "c"],
                   llvm.target_triple = "x86_64-linux", llvm.module_asm = [".text", ".data"]} {
  llvm.linker_options ["-lm", "-lc"]
  llvm.module_flags [#llvm.mlir.module_flag<error, "wchar_size", 4 : i32>, #llvm.mlir.module_flag<warning, "abi", "lp64">,
    #llvm.mlir.module_flag<append, "CG Profile", [#llvm.cgprofile_entry<from = @start, to = @resolve, count = 7>]>]
  llvm.comdat @groups { llvm.comdat_selector @once largest }
  llvm.mlir.global_dtors dtors = [], priorities = [], data = []
  llvm.mlir.global_ctors ctors = [@start, @start], priorities = [1 : i32, 2 : i32], data = [#llvm.zero, #llvm.zero]
  llvm.func @start() comdat(@groups::@once) { llvm.return }
  llvm.func internal @resolve() -> !llvm.ptr {
    %0 = llvm.mlir.addressof @start : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.mlir.ifunc external @picked : !llvm.func<void ()>, !llvm.ptr @resolve
  llvm.mlir.alias weak_odr hidden @other : i32 {
    %0 = llvm.mlir.addressof @weak : !llvm.ptr
    %1 = llvm.getelementptr inbounds %0[1] : (!llvm.ptr) -> !llvm.ptr, i16
    llvm.return %1 : !llvm.ptr
  }
  llvm.mlir.global internal thread_local @unset() {addr_space = 3 : i32, alignment = 16} : i32
  llvm.mlir.global extern_weak @maybe() : i32
  llvm.mlir.global weak protected unnamed_addr @weak() {section = ".mine", target_specific_attrs = ["a", ["b", "c"]]} : i32
  llvm.mlir.global private constant @text("a\00b")
  llvm.mlir.global @widened(-1 : i8) : i32
  llvm.mlir.global @unsigned(255 : ui8) : i32
  llvm.mlir.global @truth(true) : i32
  llvm.mlir.global @tiny(1.5 : f8E4M3FN) : i8
  llvm.mlir.global @address(@start) : !llvm.ptr
  llvm.mlir.global @gaps(sparse<[[0, 1], [1, 2]], [5, 6]> : tensor<2x3xi32>) : !llvm.array<2 x array<3 x i32>>
  llvm.mlir.global @complex(dense<(1.0, 2.0)> : tensor<2xcomplex<f32>>) : !llvm.array<2 x struct<(f32, f32)>>
  llvm.mlir.global @bits(dense<[true, false]> : tensor<2xi1>) : !llvm.array<2 x i1>
  llvm.mlir.global @odd(dense<[1, -2]> : tensor<2xi24>) : !llvm.array<2 x i24>
  llvm.mlir.global @rows(dense<[[1.0, 2.0], [3.0, 4.0]]> : vector<2x2xbf16>) : !llvm.array<2 x vector<2xbf16>>
  llvm.mlir.global @same(dense<7> : tensor<2x3xi16>) : !llvm.array<2 x array<3 x i16>>
  llvm.mlir.global @nothing(dense<0> : tensor<1099511627776xi8>) : !llvm.array<1099511627776 x i8>
  llvm.mlir.global @blob(dense_resource<blob> : tensor<2x2xi16>) : !llvm.array<2 x array<2 x i16>>
  llvm.mlir.global @members() : !llvm.struct<(i32, ptr, array<2 x f32>)> {
    %0 = llvm.mlir.undef : !llvm.struct<(i32, ptr, array<2 x f32>)>
    %1 = llvm.mlir.constant(dense<[1.0, 2.0]> : tensor<2xf32>) : !llvm.array<2 x f32>
    %2 = llvm.insertvalue %1, %0[2] : !llvm.struct<(i32, ptr, array<2 x f32>)>
    %3 = llvm.mlir.addressof @members : !llvm.ptr
    %4 = llvm.insertvalue %3, %2[1] : !llvm.struct<(i32, ptr, array<2 x f32>)>
    llvm.return %4 : !llvm.struct<(i32, ptr, array<2 x f32>)>
  }
  // A large aggregate is changed in place, which must not show through a second use.
  llvm.mlir.global @forked() : !llvm.array<2 x array<40 x i16>> {
    %one = llvm.mlir.constant(1 : i16) : i16
    %row = llvm.mlir.zero : !llvm.array<40 x i16>
    %stem = llvm.insertvalue %one, %row[0] : !llvm.array<40 x i16>
    %left = llvm.insertvalue %one, %stem[1] : !llvm.array<40 x i16>
    %right = llvm.insertvalue %one, %stem[39] : !llvm.array<40 x i16>
    %0 = llvm.mlir.poison : !llvm.array<2 x array<40 x i16>>
    %1 = llvm.insertvalue %left, %0[0] : !llvm.array<2 x array<40 x i16>>
    %2 = llvm.insertvalue %right, %1[1] : !llvm.array<2 x array<40 x i16>>
    %3 = llvm.insertvalue %one, %2[1, 20] : !llvm.array<2 x array<40 x i16>>
    llvm.return %3 : !llvm.array<2 x array<40 x i16>>
  }
}

{-# dialect_resources: { builtin: { blob: "0x020000000100020003000400" } } #-}

// -----

module attributes {gpu.container_module} {
  gpu.binary @first [#gpu.object<#nvvm.target, "CUBIN">, #gpu.object<#rocdl.target, "HSACO">]
  gpu.binary @indexed <#gpu.select_object<1>>
    [#gpu.object<#nvvm.target, "CUBIN">, #gpu.object<#nvvm.target, properties = {O = 1 : i32, section = ".gpu"}, assembly = "PTX">]
  gpu.binary @named <#gpu.select_object<#rocdl.target>> [#gpu.object<#nvvm.target, "CUBIN">, #gpu.object<#rocdl.target, "HSACO">]
  gpu.module @device { llvm.func @kernel() }
  module @nested { llvm.func @inner() }
  llvm.func @host()
}

// -----

module attributes {dlti.dl_spec = #dlti.dl_spec<i32 = dense<32> : vector<2xi64>, i16 = dense<[16, 32]> : vector<2xi64>,
    "dlti.global_memory_space" = 1 : ui32, "dlti.alloca_memory_space" = 5 : ui32, "dlti.endianness" = "little",
    !llvm.ptr<7> = dense<[160, 256, 256, 32]> : vector<4xi64>, !llvm.ptr<3> = dense<32> : vector<3xi64>,
    f16 = dense<16> : vector<2xi64>, "dlti.legal_int_widths" = array<i32: 32, 64>, "dlti.stack_alignment" = 32 : i64>} {
  llvm.func @size() -> i64 {
    %0 = llvm.mlir.zero : !llvm.ptr
    %1 = llvm.getelementptr %0[3] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, ptr<3>)>
    %2 = llvm.ptrtoint %1 : !llvm.ptr to i64
    llvm.return %2 : i64
  }
}
