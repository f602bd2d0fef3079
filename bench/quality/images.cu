// Stencils and images.
#include "common.h"

CONSTANT float taps[25];

KERNEL heat(const float* __restrict in, float* __restrict out, int width, int height, float rate) {
  const int x = globalIndex(), y = globalRow(), at = y * width + x;
  if (x > 0 && y > 0 && x < width - 1 && y < height - 1)
    out[at] = in[at] + rate * (in[at - 1] + in[at + 1] + in[at - width] + in[at + width] - 4 * in[at]);
}

KERNEL laplace3d(const double* in, double* out, int nx, int ny, int nz) {
  const int x = globalIndex() + 1, y = globalRow() + 1, plane = nx * ny;
  if (x >= nx - 1 || y >= ny - 1) return;
  for (int z = 1; z < nz - 1; ++z) {
    const int at = z * plane + y * nx + x;
    out[at] = (in[at - 1] + in[at + 1] + in[at - nx] + in[at + nx] + in[at - plane] + in[at + plane]) / 6;
  }
}

KERNEL blur(const float* __restrict in, float* __restrict out, int width, int height) {
  const int x = globalIndex(), y = globalRow();
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int dy = -2; dy <= 2; ++dy)
    for (int dx = -2; dx <= 2; ++dx) {
      const int row = least(greatest(y + dy, 0), height - 1), column = least(greatest(x + dx, 0), width - 1);
      sum += taps[(dy + 2) * 5 + dx + 2] * in[row * width + column];
    }
  out[y * width + x] = sum;
}

KERNEL median(const unsigned char* in, unsigned char* out, int width) {
  const int at = (globalRow() + 1) * width + globalIndex() + 1;
  unsigned char window[9];
  for (int i = 0; i < 9; ++i) window[i] = in[at + (i / 3 - 1) * width + i % 3 - 1];
  for (int i = 0; i < 5; ++i)
    for (int j = i + 1; j < 9; ++j)
      if (window[j] < window[i]) exchange(window[i], window[j]);
  out[at] = window[4];
}

struct Pixel {
  unsigned char red, green, blue, alpha;
};

KERNEL blend(const Pixel* over, Pixel* under, int count) {
  const int i = globalIndex();
  if (i >= count) return;
  const Pixel a = over[i], b = under[i];
  const auto mix = [&](int x, int y) { return (unsigned char)((x * a.alpha + y * (255 - a.alpha) + 127) / 255); };
  under[i] = {mix(a.red, b.red), mix(a.green, b.green), mix(a.blue, b.blue), greatest(a.alpha, b.alpha)};
}

struct View {
  const float* data;
  int width, height, pitch;
  METHOD float at(int x, int y) const { return x < 0 || y < 0 || x >= width || y >= height ? 0 : data[y * pitch + x]; }
};

KERNEL rotate(View image, float* out, float cosine, float sine) {
  const int x = globalIndex(), y = globalRow();
  const float u = x * cosine - y * sine, v = x * sine + y * cosine;
  const int left = __nv_floorf(u), top = __nv_floorf(v);
  const float s = u - left, t = v - top;
  out[y * image.pitch + x] = (image.at(left, top) * (1 - s) + image.at(left + 1, top) * s) * (1 - t) +
                             (image.at(left, top + 1) * (1 - s) + image.at(left + 1, top + 1) * s) * t;
}

KERNEL maxPool(const float* in, float* out, int channels, int height, int width, int window) {
  int i = globalIndex();
  const int columns = width / window, rows = height / window;
  if (i >= channels * rows * columns) return;
  const int x = i % columns, y = i / columns % rows, channel = i / columns / rows;
  float best = -1e30F;
  for (int dy = 0; dy < window; ++dy)
    for (int dx = 0; dx < window; ++dx)
      best = greatest(best, in[(channel * height + y * window + dy) * width + x * window + dx]);
  out[i] = best;
}

KERNEL histogram(const unsigned char* in, unsigned* bins, int count) {
  SHARED unsigned own[256];
  for (int i = threadIndex(); i < 256; i += groupSize()) own[i] = 0;
  __syncthreads();
  for (int i = globalIndex(); i < count; i += gridSize()) addAtomically(&own[in[i]], 1U);
  __syncthreads();
  for (int i = threadIndex(); i < 256; i += groupSize()) addAtomically(&bins[i], own[i]);
}

KERNEL life(const bool* in, bool* out, unsigned size) {
  const unsigned x = globalIndex(), y = globalRow();
  int around = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx)
      if (dx != 0 || dy != 0) around += in[(y + size + dy) % size * size + (x + size + dx) % size];
  out[y * size + x] = around == 3 || (around == 2 && in[y * size + x]);
}
