// Simulation and numerical methods.
#include "common.h"

struct Complex {
  float re, im;
  METHOD Complex operator+(Complex o) const { return {re + o.re, im + o.im}; }
  METHOD Complex operator-(Complex o) const { return {re - o.re, im - o.im}; }
  METHOD Complex operator*(Complex o) const { return {re * o.re - im * o.im, re * o.im + im * o.re}; }
};

KERNEL mandelbrot(int* out, int width, float step, int limit) {
  const Complex c{globalIndex() * step - 2, globalRow() * step - 1};
  Complex z{};
  int count = 0;
  for (; count < limit && z.re * z.re + z.im * z.im < 4; ++count) z = z * z + c;
  out[globalRow() * width + globalIndex()] = count;
}

KERNEL fft(Complex* data, const Complex* __restrict roots) {
  SHARED Complex points[512];
  const int own = threadIndex();
  for (int i = own; i < 512; i += 256) points[__builtin_bitreverse32(i) >> 23] = data[groupIndex() * 512 + i];
  for (int half = 1; half < 512; half *= 2) {
    __syncthreads();
    const int low = own / half * 2 * half + own % half;
    const Complex a = points[low], b = points[low + half] * roots[own % half * (256 / half)];
    points[low] = a + b;
    points[low + half] = a - b;
  }
  __syncthreads();
  for (int i = own; i < 512; i += 256) data[groupIndex() * 512 + i] = points[i];
}

struct Random {
  unsigned long state;
  METHOD float next() {
    state = state * 6364136223846793005UL + 1442695040888963407UL;
    const unsigned mixed = (state >> 18 ^ state) >> 27, turn = state >> 59;
    return ((mixed >> turn | mixed << (-turn & 31)) >> 8) * 0x1p-24F;
  }
};

KERNEL estimatePi(unsigned* hits, int samples) {
  Random random{(unsigned long)globalIndex()};
  unsigned inside = 0;
  for (int i = 0; i < samples; ++i) {
    const float x = random.next(), y = random.next();
    if (x * x + y * y <= 1) ++inside;
  }
  addAtomically(hits, inside);
}

struct Particle {
  float position[3], velocity[3];
};

KERNEL bounce(Particle* particles, int count, float step, float wall) {
  if (globalIndex() >= count) return;
  Particle& own = particles[globalIndex()];
  own.velocity[2] -= 9.81F * step;
  for (int axis = 0; axis < 3; ++axis) {
    own.position[axis] += own.velocity[axis] * step;
    if (own.position[axis] < 0 || own.position[axis] > wall) own.velocity[axis] *= -0.9F;
  }
}

KERNEL lennardJones(const Float4* __restrict atoms, const int* __restrict neighbours, Float4* __restrict forces,
                    int count, int each, float cutoff) {
  const Float4 own = atoms[globalIndex()];
  Float4 force{};
  for (int i = 0; i < each; ++i) {
    const Float4 other = atoms[neighbours[i * count + globalIndex()]];
    const float x = own.x - other.x, y = own.y - other.y, z = own.z - other.z, square = x * x + y * y + z * z;
    if (square >= cutoff) continue;
    const float inverse = 1 / square, sixth = inverse * inverse * inverse, pull = inverse * sixth * (48 * sixth - 24);
    force.x += x * pull, force.y += y * pull, force.z += z * pull;
  }
  forces[globalIndex()] = force;
}

template <class Slope>
DEVICE double rungeKutta(Slope slope, double time, double y, double step) {
  const double a = slope(time, y), b = slope(time + step / 2, y + step / 2 * a);
  const double c = slope(time + step / 2, y + step / 2 * b), d = slope(time + step, y + step * c);
  return y + step / 6 * (a + 2 * b + 2 * c + d);
}

KERNEL integrate(double* values, double rate, double step, int steps) {
  double y = values[globalIndex()];
  for (int i = 0; i < steps; ++i)
    y = rungeKutta([=](double time, double at) { return rate * at * (1 - at) - time; }, i * step, y, step);
  values[globalIndex()] = y;
}

KERNEL softmax(const float* in, float* out, int columns) {
  in += groupIndex() * columns, out += groupIndex() * columns;
  float high = -1e30F, sum = 0;
  for (int i = threadIndex(); i < columns; i += 32) high = __builtin_fmaxf(high, in[i]);
  for (int distance = 16; distance > 0; distance /= 2)
    high = __builtin_fmaxf(high, __nvvm_shfl_sync_bfly_f32(~0U, high, distance, 31));
  for (int i = threadIndex(); i < columns; i += 32) sum += __nv_expf(in[i] - high);
  sum = sumOfWarp(sum);
  for (int i = threadIndex(); i < columns; i += 32) out[i] = __nv_expf(in[i] - high) / sum;
}

KERNEL adam(float* weights, const float* slopes, float* means, float* squares, float rate, long count) {
  for (long i = globalIndex(); i < count; i += gridSize()) {
    means[i] = 0.9F * means[i] + 0.1F * slopes[i];
    squares[i] = 0.999F * squares[i] + 0.001F * slopes[i] * slopes[i];
    weights[i] -= rate * means[i] / (__nv_sqrtf(squares[i]) + 1e-8F);
  }
}

KERNEL gaussians(const float* uniform, float* out) {
  const int i = globalIndex() * 2;
  const float radius = __nv_sqrtf(-2 * __nv_logf(uniform[i])), angle = 6.2831853F * uniform[i + 1];
  out[i] = radius * __nv_cosf(angle);
  out[i + 1] = radius * __nv_sinf(angle);
}

KERNEL clusters(const float* __restrict points, const float* __restrict centres, int* __restrict out, int count) {
  float point[8], distance = 1e30F;
  for (int d = 0; d < 8; ++d) point[d] = points[globalIndex() * 8 + d];
  int best = -1;
  for (int c = 0; c < count; ++c) {
    float sum = 0;
    for (int d = 0; d < 8; ++d) sum += (point[d] - centres[c * 8 + d]) * (point[d] - centres[c * 8 + d]);
    if (sum < distance) distance = sum, best = c;
  }
  out[globalIndex()] = best;
}
