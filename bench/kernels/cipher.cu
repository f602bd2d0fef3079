// The Speck block cipher in counter mode.
#include "cuda.h"

using Word = unsigned long;

DEVICE void mix(Word& x, Word& y, Word key) {
  x = ((x >> 8 | x << 56) + y) ^ key;
  y = (y << 3 | y >> 61) ^ x;
}

KERNEL cipher(Word* blocks, Word low, Word high, unsigned count) {
  if (unsigned(globalIndex()) >= count) return;
  Word x = globalIndex(), y = 0;
#pragma unroll
  for (int round = 0; round < 32; ++round) {
    mix(x, y, low);
    mix(high, low, round);
  }
  blocks[2 * globalIndex()] ^= x;
  blocks[2 * globalIndex() + 1] ^= y;
}
