// A 5 by 5 convolution through shared memory, four pixels to a thread.
#include "cuda.h"

constexpr int radius = 2, side = 32, padded = side + 2 * radius;

KERNEL convolve(const float* __restrict image, const float* __restrict weights, float* __restrict out, int width) {
  SHARED float tile[padded][padded];
  const int left = groupIndex() % (width / side) * side, top = groupIndex() / (width / side) * side;
  for (int i = threadIndex(); i < padded * padded; i += groupSize()) {
    const int x = left + i % padded - radius, y = top + i / padded - radius;
    tile[i / padded][i % padded] = x >= 0 && y >= 0 && x < width && y < width ? image[y * width + x] : 0;
  }
  __syncthreads();
  const int x = threadIndex() % 8 * 4, y = threadIndex() / 8;
  float sums[4] = {};
  for (int dy = 0; dy <= 2 * radius; ++dy)
    for (int dx = 0; dx <= 2 * radius; ++dx)
      for (int i = 0; i < 4; ++i) sums[i] += weights[dy * (2 * radius + 1) + dx] * tile[y + dy][x + dx + i];
  for (int i = 0; i < 4; ++i) out[(top + y) * width + left + x + i] = sums[i];
}
