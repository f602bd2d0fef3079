// OpenCL's address spaces, parameters and launch.
#define ID get_global_id(0)
#define THREAD get_local_id(0)

constant uchar digits[] = "0123456789abcdef";
typedef struct { uchar tag; float4 weights; } Options;

// LAUNCH: locals local:20 local:128
kernel void locals(global const uint* in, global uint* out, local uchar* bytes, local ulong* wide) {
  local uint fixed[16];
  bytes[THREAD] = fixed[THREAD] = wide[THREAD] = in[ID];
  barrier(CLK_LOCAL_MEM_FENCE);
  local uint* either = in[ID] & 1 ? fixed : (local uint*)wide;
  out[ID] = bytes[15 - THREAD] + either[in[ID] % 16] + digits[in[ID] >> 28];
}

// LAUNCH: parameters in:@ in:@ in:@ null
kernel void parameters(global const uint* in, global uint* out, Options options, uint8 lanes, constant uint* table, global uint* absent) {
  out[ID] = options.tag + as_uint(options.weights.z) + lanes.s5 + lanes[THREAD % 8] + table[THREAD] + (absent == 0);
}

// LAUNCH: ids
kernel void ids(global const uint* in, global uint* out) {
  const uint axis = in[ID] % 3;
  out[ID] = get_global_id(axis) + 32 * get_local_size(axis) + 1024 * get_num_groups(axis) + (get_global_size(axis) << 12) +
            (get_work_dim() << 20) + get_global_offset(0) + (get_local_linear_id() << 24) + (get_group_id(axis) << 30);
}

// LAUNCH: fixed_size
kernel __attribute__((reqd_work_group_size(16, 1, 1))) void fixed_size(global const uint* in, global uint* out) {
  const uchar16 bytes = vload16(ID, (global const uchar*)in);
  vstore3((uint3)(bytes.s0 + get_local_size(0), bytes.sf, as_uint4(bytes).y), ID, out);
}

// LAUNCH: print
kernel void print(global const uint* in, global uint* out) {
  out[ID] = 1;
  if (THREAD == 3) printf("%s %v2hlu %.1f\n", "pair", (uint2)(in[ID], 7), 2.5f);
}

// LAUNCH: copies
kernel void copies(global const uint* in, global uint* out) {
  local uint tile[32];
  event_t events[] = {async_work_group_copy(tile, in + 16 * get_group_id(0), 16, 0),
                      async_work_group_strided_copy(tile + 16, in, 16, 3, 0)};
  wait_group_events(2, events);
  prefetch(in, 4);
  out[ID] = tile[31 - THREAD] ^ tile[THREAD] ^ work_group_scan_inclusive_add(in[ID]) ^ work_group_broadcast(in[ID], 5);
}

// LAUNCH: atomics
kernel void atomics(global const uint* in, global uint* out) {
  local atomic_uint greatest;
  if (THREAD == 0) atomic_init(&greatest, 0);
  work_group_barrier(CLK_LOCAL_MEM_FENCE);
  atomic_fetch_max_explicit(&greatest, in[ID], memory_order_acq_rel, memory_scope_work_group);
  atomic_add(out + 40, in[ID]);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_scope_device);
  out[ID] = atomic_load(&greatest);
}
