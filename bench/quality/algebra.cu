// Dense and sparse linear algebra.
#include "common.h"

KERNEL saxpy(float a, const float* x, float* y, int count) {
  for (int i = globalIndex(); i < count; i += gridSize()) y[i] = a * x[i] + y[i];
}

KERNEL scale4(const Float4* __restrict in, Float4* __restrict out, float by, unsigned long count) {
  const unsigned long i = globalIndex();
  if (i >= count) return;
  const Float4 v = in[i];
  out[i] = {v.x * by, v.y * by, v.z * by, v.w * by};
}

KERNEL transpose(const float* in, float* out, int width, int height) {
  SHARED float tile[32][33];
  int x = groupIndex() * 32 + threadIndex(), y = groupRow() * 32 + threadRow();
  for (int j = 0; j < 32; j += 8)
    if (x < width && y + j < height) tile[threadRow() + j][threadIndex()] = in[(y + j) * width + x];
  __syncthreads();
  x = groupRow() * 32 + threadIndex(), y = groupIndex() * 32 + threadRow();
  for (int j = 0; j < 32; j += 8)
    if (x < height && y + j < width) out[(y + j) * height + x] = tile[threadIndex()][threadRow() + j];
}

KERNEL matvec(const double* matrix, const double* vector, double* out, int rows, int columns) {
  const int row = globalIndex();
  if (row >= rows) return;
  double sum = 0;
  for (int k = 0; k < columns; ++k) sum += matrix[row * columns + k] * vector[k];
  out[row] = sum;
}

KERNEL matmul(const float* a, const float* b, float* c, int m, int n, int depth) {
  const int row = globalRow(), column = globalIndex();
  if (row >= m || column >= n) return;
  float sum = 0;
  for (int k = 0; k < depth; ++k) sum += a[row * depth + k] * b[k * n + column];
  c[row * n + column] = sum;
}

KERNEL tiledMatmul(const float* __restrict a, const float* __restrict b, float* __restrict c, int n) {
  SHARED float left[16][16], right[16][16];
  const int x = threadIndex(), y = threadRow(), row = groupRow() * 16 + y, column = groupIndex() * 16 + x;
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

KERNEL sparseMatvec(const int* __restrict starts, const int* __restrict columns, const float* __restrict values,
                    const float* __restrict x, float* __restrict y, int rows) {
  const int row = globalIndex() / 32, lane = threadIndex() % 32;
  if (row >= rows) return;
  float sum = 0;
  for (int i = starts[row] + lane; i < starts[row + 1]; i += 32) sum += values[i] * x[columns[i]];
  sum = sumOfWarp(sum);
  if (lane == 0) y[row] = sum;
}

KERNEL cholesky4(float* matrices) {
  float m[4][4];
  float* own = matrices + globalIndex() * 16;
  for (int i = 0; i < 16; ++i) m[i / 4][i % 4] = own[i];
  for (int j = 0; j < 4; ++j) {
    for (int k = 0; k < j; ++k) m[j][j] -= m[j][k] * m[j][k];
    m[j][j] = __nv_sqrtf(m[j][j]);
    for (int i = j + 1; i < 4; ++i) {
      for (int k = 0; k < j; ++k) m[i][j] -= m[i][k] * m[j][k];
      m[i][j] /= m[j][j];
    }
  }
  for (int i = 0; i < 16; ++i) own[i] = m[i / 4][i % 4];
}

KERNEL dot(const float* a, const float* b, float* total, unsigned count) {
  SHARED float partial[256];
  const unsigned own = threadIndex();
  float sum = 0;
  for (unsigned i = globalIndex(); i < count; i += gridSize()) sum += a[i] * b[i];
  partial[own] = sum;
  __syncthreads();
  for (unsigned half = 128; half > 0; half >>= 1) {
    if (own < half) partial[own] += partial[own + half];
    __syncthreads();
  }
  if (own == 0) addAtomically(total, partial[0]);
}

KERNEL quantizedDot(const signed char* __restrict a, const signed char* __restrict b, int* __restrict out) {
  const int row = globalIndex();
  int sum = 0;
  for (int k = 0; k < 128; ++k) sum += a[row * 128 + k] * b[k];
  out[row] = sum;
}
