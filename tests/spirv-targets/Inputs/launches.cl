// Kernels of one module, for launches.test.

__attribute__((reqd_work_group_size(4, 1, 1))) kernel void fixed(global int *out) { out[get_global_id(0)] = 1; }

// Each thread gets the number of its neighbour, after a branch that only some take.
__attribute__((intel_reqd_sub_group_size(8))) kernel void neighbours(global int *out) {
  int own = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
  if (own % 3 == 0) out[own] = -1;
  out[own] = sub_group_shuffle_xor(own, 1) + 100 * get_sub_group_local_id();
}

kernel void special(global const float *in, global float *out) {
  int i = get_global_id(0), n = get_global_size(0);
  float x = in[i], y = in[get_global_id(1)];
  global float *own = out + 8 * (n * get_global_id(1) + i);
  vstore8((float8)(fabs(x), floor(x), ceil(x), trunc(x), rint(x), fmin(x, y), fmax(x, y), 0), 0, own);
}

kernel void roots(global float *both) {
  both[get_global_id(0)] = get_global_id(0) < 6 ? rsqrt(both[get_global_id(0)]) : sqrt(both[get_global_id(0)]);
}
