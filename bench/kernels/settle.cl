// Smooths a row of integers through local memory until it is still, and counts the rounds.
#ifdef __AMDGCN__ // So that neither compiler needs a library.
#define get_local_id(d) __builtin_amdgcn_workitem_id_x()
#define get_global_id(d) (__builtin_amdgcn_workgroup_id_x() * 64 + get_local_id(d))
#define barrier(flags) __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"), __builtin_amdgcn_s_barrier()
#endif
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
    value = next % 1000;
  }
  out[get_global_id(0)] = value * 256 + changes;
}
