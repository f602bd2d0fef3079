// What the benchmark's kernels need of CUDA, without its headers.
#pragma once

#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE static inline __attribute__((device))
#define INLINE DEVICE __attribute__((always_inline))
#define SHARED __attribute__((shared))

extern "C" __attribute__((device)) float __nv_tanhf(float), __nv_expf(float), __nv_rsqrtf(float);

INLINE int threadIndex() { return __nvvm_read_ptx_sreg_tid_x(); }
INLINE int groupIndex() { return __nvvm_read_ptx_sreg_ctaid_x(); }
INLINE int groupSize() { return __nvvm_read_ptx_sreg_ntid_x(); }
INLINE int globalIndex() { return groupIndex() * groupSize() + threadIndex(); }

DEVICE float sumOfWarp(float value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __nvvm_shfl_sync_bfly_f32(~0U, value, distance, 31);
  return value;
}
