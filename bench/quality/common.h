// What these kernels need of CUDA beyond ../kernels/cuda.h.
#pragma once

#include "../kernels/cuda.h"

#define METHOD __attribute__((device))
#define CONSTANT __attribute__((constant))

extern "C" METHOD float __nv_sqrtf(float), __nv_logf(float), __nv_sinf(float), __nv_cosf(float), __nv_floorf(float);
extern "C" METHOD double __nv_exp(double), __nv_sqrt(double);

struct alignas(16) Float4 {
  float x, y, z, w;
};

INLINE int threadRow() { return __nvvm_read_ptx_sreg_tid_y(); }
INLINE int groupRow() { return __nvvm_read_ptx_sreg_ctaid_y(); }
INLINE int globalRow() { return groupRow() * __nvvm_read_ptx_sreg_ntid_y() + threadRow(); }
INLINE int gridSize() { return __nvvm_read_ptx_sreg_nctaid_x() * groupSize(); }

template <class T>
DEVICE T least(T a, T b) {
  return b < a ? b : a;
}
template <class T>
DEVICE T greatest(T a, T b) {
  return a < b ? b : a;
}
template <class T>
DEVICE void exchange(T& a, T& b) {
  const T first = a;
  a = b;
  b = first;
}
template <class T>
DEVICE T addAtomically(T* at, T value) {
  return __scoped_atomic_fetch_add(at, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}
