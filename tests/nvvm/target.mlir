// RUN: skerry opt %s --split-input-file --verify-diagnostics

gpu.module @family [#nvvm.target<chip = "sm_103f">, #nvvm.target<chip = "sm_50", verifyTarget = false>] {
  llvm.func @wait() {
    nvvm.tcgen05.wait <load>
    llvm.return
  }
}

// -----

gpu.module @later [#nvvm.target<chip = "sm_100a">] {
  llvm.func @fence() {
    // expected-error @+1 {{is not available on sm_100a; the lowest chip that has it is sm_90a}}
    nvvm.wgmma.fence.aligned
    llvm.return
  }
}

// -----

// expected-error @+1 {{not sm_20 or later}}
gpu.module @unknown [#nvvm.target<chip = "gfx90a">] {
}

// -----

// expected-error @+1 {{one to three sizes}}
llvm.func @sizes() attributes {nvvm.reqntid = array<i32: 1, 2, 3, 4>}

// -----

// expected-error @+1 {{needs 'nvvm.reqntid' and 'nvvm.cluster_dim'}}
llvm.func @clusters() attributes {nvvm.blocksareclusters, nvvm.reqntid = array<i32: 32>}
