// Layers of neural networks, and signals.
#include "common.h"

KERNEL layerNorm(const float* __restrict in, const float* __restrict gain, float* __restrict out, int columns) {
  const float* row = in + (long)globalIndex() * columns;
  float mean = 0, variance = 0;
  for (int i = 0; i < columns; ++i) mean += row[i];
  mean /= columns;
  for (int i = 0; i < columns; ++i) variance += (row[i] - mean) * (row[i] - mean);
  const float scale = __nv_rsqrtf(variance / columns + 1e-5F);
  for (int i = 0; i < columns; ++i) out[(long)globalIndex() * columns + i] = (row[i] - mean) * scale * gain[i];
}

KERNEL fir(const float* __restrict signal, const float* __restrict weights, float* __restrict out, unsigned taps) {
  SHARED float window[512];
  for (unsigned i = threadIndex(); i < groupSize() + taps; i += groupSize())
    window[i] = signal[groupIndex() * groupSize() + i];
  __syncthreads();
  float sum = 0;
  for (unsigned k = 0; k < taps; ++k) sum += weights[k] * window[threadIndex() + k];
  out[globalIndex()] = sum;
}

KERNEL smooth(float* series, float keep, int length, int channels) {
  float level = 0;
  for (int t = 0; t < length; ++t) {
    float& sample = series[t * channels + globalIndex()];
    sample = level = keep * level + (1 - keep) * sample;
  }
}

KERNEL horner(const double* __restrict coefficients, double* __restrict values, int degree) {
  const double x = values[globalIndex()];
  double sum = 0;
  for (int i = degree; i >= 0; --i) sum = sum * x + coefficients[i];
  values[globalIndex()] = sum;
}

struct Best {
  float value;
  int index;
};

DEVICE Best better(Best a, Best b) {
  return b.value > a.value || (b.value == a.value && b.index < a.index) ? b : a;
}

KERNEL argmax(const float* in, Best* out, int columns) {
  Best best{-1e30F, -1};
  for (int i = threadIndex(); i < columns; i += 32) best = better(best, {in[groupIndex() * columns + i], i});
  for (int distance = 16; distance > 0; distance >>= 1)
    best = better(best, {__nvvm_shfl_sync_down_f32(~0U, best.value, distance, 31),
                         __nvvm_shfl_sync_down_i32(~0U, best.index, distance, 31)});
  if (threadIndex() == 0) out[groupIndex()] = best;
}

KERNEL unfold(const float* image, float* out, int height, int width, int size, int padding) {
  const int x = globalIndex() % width, y = globalIndex() / width;
  if (y >= height) return;
  out += y * width + x;
  for (int dy = 0; dy < size; ++dy)
    for (int dx = 0; dx < size; ++dx, out += height * width) {
      const int row = y + dy - padding, column = x + dx - padding;
      *out = row >= 0 && row < height && column >= 0 && column < width ? image[row * width + column] : 0;
    }
}

KERNEL bags(const Float4* __restrict table, const long* __restrict tokens, const int* __restrict starts,
            Float4* __restrict out) {
  Float4 sum{};
  for (int i = starts[groupIndex()]; i < starts[groupIndex() + 1]; ++i) {
    const Float4 row = table[tokens[i] * groupSize() + threadIndex()];
    sum = {sum.x + row.x, sum.y + row.y, sum.z + row.z, sum.w + row.w};
  }
  out[globalIndex()] = sum;
}

KERNEL dequantize(const unsigned* __restrict words, const _Float16* __restrict scales, _Float16* __restrict out) {
  const unsigned word = words[globalIndex()];
  const _Float16 scale = scales[globalIndex() / 16];
  for (int i = 0; i < 8; ++i) out[globalIndex() * 8 + i] = scale * (_Float16)(int(word >> 4 * i & 15) - 8);
}

KERNEL perceptron(const float* __restrict in, const float* __restrict first, const float* __restrict second,
                  float* __restrict out) {
  float x[4], result = 0;
  for (int i = 0; i < 4; ++i) x[i] = in[globalIndex() * 4 + i];
  for (int unit = 0; unit < 64; ++unit) {
    float sum = 0;
    for (int i = 0; i < 4; ++i) sum += first[unit * 4 + i] * x[i];
    result += second[unit] * (sum > 0 ? sum : 0);
  }
  out[globalIndex()] = result;
}

KERNEL registerTiles(const float* __restrict a, const float* __restrict b, float* __restrict c, int n) {
  SHARED float left[8][64], right[8][64];
  const int x = threadIndex() % 16 * 4, y = threadIndex() / 16 * 4;
  float sums[4][4] = {};
  for (int start = 0; start < n; start += 8) {
    for (int i = threadIndex(); i < 512; i += 256) {
      left[i % 8][i / 8] = a[(groupRow() * 64 + i / 8) * n + start + i % 8];
      right[i / 64][i % 64] = b[(start + i / 64) * n + groupIndex() * 64 + i % 64];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 8; ++k)
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j) sums[i][j] += left[k][y + i] * right[k][x + j];
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j) c[(groupRow() * 64 + y + i) * n + groupIndex() * 64 + x + j] = sums[i][j];
}

struct Box {
  float left, top, right, bottom;
  METHOD float area() const { return greatest(right - left, 0.0F) * greatest(bottom - top, 0.0F); }
  METHOD Box within(const Box& o) const {
    return {greatest(left, o.left), greatest(top, o.top), least(right, o.right), least(bottom, o.bottom)};
  }
};

KERNEL overlaps(const Box* boxes, unsigned long* masks, int count, float limit) {
  const Box own = boxes[globalIndex()];
  unsigned long mask = 0;
  for (int i = 0; i < least(count - groupRow() * 64, 64); ++i) {
    const Box& other = boxes[groupRow() * 64 + i];
    const float shared = own.within(other).area();
    if (shared > limit * (own.area() + other.area() - shared)) mask |= 1UL << i;
  }
  masks[groupRow() * count + globalIndex()] = mask;
}

KERNEL hamming(const unsigned long* __restrict a, const unsigned long* __restrict b, int* __restrict out, int count) {
  int best = 1024;
  for (int i = 0; i < count; ++i) {
    int distance = 0;
    for (int k = 0; k < 4; ++k) distance += __builtin_popcountl(a[globalIndex() * 4 + k] ^ b[i * 4 + k]);
    best = least(best, distance);
  }
  out[globalIndex()] = best;
}

KERNEL tea(unsigned* blocks, const unsigned* __restrict key) {
  unsigned left = blocks[2 * globalIndex()], right = blocks[2 * globalIndex() + 1], sum = 0;
  for (int round = 0; round < 32; ++round) {
    sum += 0x9E3779B9;
    left += ((right << 4) + key[0]) ^ (right + sum) ^ ((right >> 5) + key[1]);
    right += ((left << 4) + key[2]) ^ (left + sum) ^ ((left >> 5) + key[3]);
  }
  blocks[2 * globalIndex()] = left, blocks[2 * globalIndex() + 1] = right;
}

KERNEL insertionSort(int* lists, int length) {
  int* list = lists + globalIndex() * length;
  for (int i = 1; i < length; ++i) {
    const int next = list[i];
    int j = i;
    for (; j > 0 && list[j - 1] > next; --j) list[j] = list[j - 1];
    list[j] = next;
  }
}

KERNEL newton(float* values) {
  const float square = values[globalIndex()];
  float root = square;
  for (int step = 0; step < 20 && __builtin_fabsf(root * root - square) > 1e-6F; ++step)
    root = 0.5F * (root + square / root);
  values[globalIndex()] = root;
}

KERNEL logistic(float* values, float rate) {
  float x = values[globalIndex()];
  for (int step = 0; step < 1000; ++step) x = rate * x * (1 - x);
  values[globalIndex()] = x;
}
