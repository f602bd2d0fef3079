// What the benchmark's kernels need of CUDA, without its headers.
#pragma once

#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE static inline __attribute__((device))
#define SHARED __attribute__((shared))

extern "C" __attribute__((device)) float __nv_tanhf(float), __nv_expf(float), __nv_rsqrtf(float);

DEVICE int threadIndex() { return __nvvm_read_ptx_sreg_tid_x(); }
DEVICE int groupIndex() { return __nvvm_read_ptx_sreg_ctaid_x(); }
DEVICE int groupSize() { return __nvvm_read_ptx_sreg_ntid_x(); }
DEVICE int globalIndex() { return groupIndex() * groupSize() + threadIndex(); }

DEVICE float sumOfWarp(float value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __nvvm_shfl_sync_bfly_f32(~0U, value, distance, 31);
  return value;
}
