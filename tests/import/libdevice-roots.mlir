// libdevice's square root is exact, but for Triton, which calls it for its fast one.
// REQUIRES: libdevice
// RUN: skerry compile %s --target sm_80 | grep -F sqrt.approx.f32
// RUN: sed 's/ttg.target/other.target/' %s | skerry compile - --target sm_80 | grep -F sqrt.rn.f32

module attributes {ttg.target = "cuda:80"} {
  llvm.func @__nv_sqrtf(f32) -> f32
  llvm.func @root(%x: f32) -> f32 {
    %root = llvm.call @__nv_sqrtf(%x) : (f32) -> f32
    llvm.return %root : f32
  }
}
