// Searching, sorting and bits.
#include "common.h"

KERNEL nearest(const float* __restrict points, const float* __restrict codes, int* __restrict out) {
  const float point = points[globalIndex()];
  float distance = 1e30F;
  int best = 0;
  for (int i = 0; i < 256; ++i)
    if (const float gap = __builtin_fabsf(codes[i] - point); gap < distance) distance = gap, best = i;
  out[globalIndex()] = best;
}

KERNEL findFirst(const int* table, const int* keys, int* out) {
  const int key = keys[globalIndex()];
  int i = 0;
  while (i < 256 && table[i] != key) ++i;
  out[globalIndex()] = i;
}

KERNEL lowerBound(const long* sorted, int count, const long* keys, int* out) {
  const long key = keys[globalIndex()];
  int low = 0, high = count;
  while (low < high) {
    const int middle = low + (high - low) / 2;
    if (sorted[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  out[globalIndex()] = low;
}

KERNEL bitonic(unsigned* data) {
  SHARED unsigned keys[256];
  const unsigned own = threadIndex();
  keys[own] = data[globalIndex()];
  __syncthreads();
  for (unsigned run = 2; run <= 256; run *= 2)
    for (unsigned gap = run / 2; gap > 0; gap /= 2) {
      const unsigned other = own ^ gap;
      if (other > own && (keys[own] > keys[other]) == ((own & run) == 0)) exchange(keys[own], keys[other]);
      __syncthreads();
    }
  data[globalIndex()] = keys[own];
}

KERNEL topEight(const float* in, float* out, int count) {
  float best[8];
  for (float& each : best) each = -1e30F;
  for (int i = 0; i < count; ++i) {
    float next = in[i * gridSize() + globalIndex()];
    for (float& each : best)
      if (next > each) exchange(next, each);
  }
  for (int i = 0; i < 8; ++i) out[globalIndex() * 8 + i] = best[i];
}

KERNEL scan(const int* in, int* out, int* totals) {
  SHARED int sums[32];
  const int lane = threadIndex() & 31, warp = threadIndex() >> 5;
  int value = in[globalIndex()];
  for (int distance = 1; distance < 32; distance *= 2)
    if (const int below = __nvvm_shfl_sync_up_i32(~0U, value, distance, 0); lane >= distance) value += below;
  if (lane == 31) sums[warp] = value;
  __syncthreads();
  for (int i = 0; i < warp; ++i) value += sums[i];
  out[globalIndex()] = value;
  if (threadIndex() == groupSize() - 1) totals[groupIndex()] = value;
}

KERNEL crc(const unsigned char* bytes, unsigned* out, int length) {
  unsigned sum = ~0U;
  for (const unsigned char *at = bytes + globalIndex() * length, *end = at + length; at != end; ++at) {
    sum ^= *at;
    for (int bit = 0; bit < 8; ++bit) sum = sum & 1 ? sum >> 1 ^ 0xEDB88320 : sum >> 1;
  }
  out[globalIndex()] = ~sum;
}

KERNEL editDistance(const char* words, const char* target, int* out, int length) {
  int row[33];
  for (int j = 0; j <= length; ++j) row[j] = j;
  for (const char* letter = words + globalIndex() * 32; *letter != 0; ++letter) {
    int diagonal = row[0]++;
    for (int j = 1; j <= length; ++j) {
      const int above = row[j];
      row[j] = least(least(above, row[j - 1]) + 1, diagonal + (*letter != target[j - 1]));
      diagonal = above;
    }
  }
  out[globalIndex()] = row[length];
}

KERNEL frontier(const int* starts, const int* edges, int* levels, int* queue, int* size, int nodes, int level) {
  const int node = globalIndex();
  if (node >= nodes || levels[node] != level) return;
  for (int edge = starts[node]; edge < starts[node + 1]; ++edge) {
    int unseen = -1;
    if (__atomic_compare_exchange_n(&levels[edges[edge]], &unseen, level + 1, false, 0, 0))
      queue[addAtomically(size, 1)] = edges[edge];
  }
}

KERNEL powerModulo(const unsigned* bases, unsigned* out, unsigned long exponent) {
  unsigned long result = 1, base = bases[globalIndex()];
  for (; exponent != 0; exponent >>= 1, base = base * base % 998244353)
    if (exponent & 1) result = result * base % 998244353;
  out[globalIndex()] = result;
}

DEVICE int classOf(char letter) {
  switch (letter) {
  case ' ':
  case '\t':
  case '\n': return 0;
  case '(':
  case ')': return 1;
  case '+':
  case '-':
  case '*':
  case '/': return 2;
  default: return letter >= '0' && letter <= '9' ? 3 : 4;
  }
}

KERNEL countTokens(const char* text, int* out, int length) {
  int count = 0, last = 0;
  for (int i = 0; i < length; ++i) {
    const int kind = classOf(text[globalIndex() * length + i]);
    count += kind != 0 && (kind != last || kind < 3);
    last = kind;
  }
  out[globalIndex()] = count;
}
