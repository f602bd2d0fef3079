// RMS normalisation of each row, then a gated activation.
#include "cuda.h"

KERNEL norm(const float* __restrict rows, const float* __restrict gate, float* __restrict out, int width) {
  SHARED float partial[32];
  const float* row = rows + (long)groupIndex() * width;
  float squares = 0;
  for (int i = threadIndex(); i < width; i += groupSize()) squares += row[i] * row[i];
  squares = sumOfWarp(squares);
  if (threadIndex() % 32 == 0) partial[threadIndex() / 32] = squares;
  __syncthreads();
  const float scale = __nv_rsqrtf(sumOfWarp(threadIndex() % 32 < groupSize() / 32 ? partial[threadIndex() % 32] : 0) / width + 1e-6f);
  for (int i = threadIndex(); i < width; i += groupSize())
    out[(long)groupIndex() * width + i] = __nv_tanhf(row[i] * scale) / (1 + __nv_expf(-gate[i]));
}
