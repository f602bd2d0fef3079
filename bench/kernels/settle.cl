// Smooths a row of integers through local memory until it is still, and counts the rounds.
__kernel void settle(__global const int* row, __global int* out, int rounds) {
  __local int cells[66];
  const int at = get_local_id(0) + 1;
  int value = row[get_global_id(0)], changes = 0;
  if (at == 1) cells[0] = cells[65] = 0;
  for (int round = 0; round < rounds; ++round) {
    cells[at] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    int next = (cells[at - 1] + 2 * value + cells[at + 1]) >> 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (next & 1)
      for (int bits = next & 7; bits; bits &= bits - 1) next ^= bits << 3;
    changes += next != value;
    value = clamp(next, -1000, 1000);
  }
  out[get_global_id(0)] = value * 256 + changes;
}
