// Each function, against the same worked out through shared memory. That holds for subgroups of any size.
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void subgroups(global const int* in, global uint* wrong) {
  local int values[64];
  const uint lane = get_sub_group_local_id(), size = get_sub_group_size();
  local int* own = values + get_sub_group_id() * get_max_sub_group_size();
  const int x = own[lane] = in[get_local_id(0)];
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  int total = 0, before = 0, least = INT_MAX, parity = 0, four = 0;
  uint greatest = 0, odd = 0;
  for (uint i = 0; i < size; ++i) {
    total += own[i], before += i < lane ? own[i] : 0, four += i / 4 == lane / 4 ? own[i] : 0;
    least = min(least, own[i]), greatest = max(greatest, (uint)own[i]);
    odd |= (own[i] & 1) << i, parity ^= i % 2 == lane % 2 ? own[i] : 0;
  }
  const bool holds[] = {
      get_num_sub_groups() * size == get_local_size(0),
      sub_group_reduce_add(x) == total,
      sub_group_reduce_add((float)x) == total,
      sub_group_scan_exclusive_add(x) == before,
      sub_group_scan_inclusive_add((long)x) == before + x,
      sub_group_reduce_min(x) == least,
      sub_group_reduce_max((uint)x) == greatest,
      sub_group_broadcast(x, 1) == own[1],
      sub_group_shuffle(x, size - 1 - lane) == own[size - 1 - lane],
      sub_group_shuffle_xor((double)x, 1) == own[lane ^ 1],
      !!sub_group_any(x & 1) == (odd != 0),
      !sub_group_all(lane != 1),
      sub_group_ballot(x & 1).x == odd,
#ifdef NON_UNIFORM
      sub_group_ballot_bit_count(sub_group_ballot(x & 1)) == popcount(odd),
      sub_group_ballot_find_msb(get_sub_group_le_mask()) == lane,
      sub_group_elect() == (lane == 0),
      sub_group_broadcast_first(x) == own[0],
      sub_group_non_uniform_all_equal(total) && sub_group_non_uniform_reduce_logical_or(lane == 2),
      sub_group_clustered_reduce_add(x, 4) == four,
      sub_group_rotate(x, 3) == own[(lane + 3) % size],
      lane % 2 == 0 || sub_group_non_uniform_reduce_xor(x) == parity,
#endif
  };
  uint failures = 0;
  for (uint i = 0; i < sizeof holds; ++i) failures |= !holds[i] << i;
  wrong[get_local_id(0)] = failures;
}
