// Each kernel runs as 2 groups of 64, reads 1,024 random words, and has 16 words of output for each item.
#define KERNEL(name) kernel void name(global const uint* in, global uint* results)
#define START \
  const uint id = get_global_id(0), lane = get_local_id(0), a = in[id], b = in[id + 128], c = in[id + 256]; \
  global uint* out = results + 16 * id
// Those whose names start with `near` give floats, which may differ in their last bits.
#define START_FLOATS \
  START; \
  const float x = (a % 2000 + 1) / 2048.0f, y = (b % 4000 + 1) / 256.0f; \
  global float* real = (global float*)out

KERNEL(integers) {
  START;
  out[0] = rotate(a, b) ^ clz(a >> c % 32) ^ popcount(b);
  out[1] = mul_hi(a, b) + mad24(a & 0xFFF, b & 0xFFFFF, c) + mul24((int)a >> 20, (int)b >> 16);
  out[2] = add_sat((int)a, (int)b) ^ sub_sat(a, c) ^ hadd(a, b) ^ abs_diff((int)b, (int)c);
  out[3] = bitselect(a, b, c) + ((a & b) | (~a & c)) + (a << 7 | b >> 25) + (a >> 5 & 0x3FF);
  out[4] = as_uint(convert_uchar4_sat(as_int4((uint4)(a, b >> 23, c >> 25, a >> 24))));
  out[5] = a / (b >> c % 31 | 1) + (int)a % ((int)b >> 20 | 1 << 3) + a / 7 + (int)b / -12;
  const ulong wide = upsample(a, b), other = upsample(c, a) >> b % 64 | 1;
  vstore2(as_uint2(wide / other + (long)wide % (long)(other | 2)), 3, out);
  vstore2(as_uint2(wide * other + rotate(wide, (ulong)c) + wide % 1000003), 4, out);
  vstore4(as_uint4(as_short8((uint4)(a, b, c, id)).s73625140 >> (short)3), 0, out + 11);
}

KERNEL(near_elementary) {
  START_FLOATS;
  vstore4((float4)(sin(y * 1000), cos(y), tan(x), atan2(x, y)), 0, real);
  vstore4((float4)(exp(y), log(y), pow(y, x), exp10(x)), 1, real);
  vstore4((float4)(fmod(y, 0.375f), cbrt(y), hypot(x, y), tanh(x)), 2, real);
  vstore4((float4)(native_sin(y), native_exp(x), rsqrt(y), fma(x, y, 1.0f)), 3, real);
}

KERNEL(near_vectors) {
  START_FLOATS;
  const float3 v = (float3)(x, y, x - 2);
  int exponent;
  float cosine;
  vstore3(normalize(v) + cross(v, v.zxy), 0, real);
  vstore4(log1p(v.xyxy) + asin((float4)(x)), 0, real + 3);
  real[7] = length(v) + dot(v, v.yzx) + smoothstep(0.1f, 0.9f, x);
  real[8] = frexp(y, &exponent) + sincos(x, &cosine);
  real[9] = ldexp(cosine, exponent) + pown(x, 3);
  vstore2(erf(v.xz) + remainder(y, 2.0f), 5, real);
}

// Long enough to be spread over all four channels.
KERNEL(large_private_array) {
  START;
  uint counts[200];
  uchar bytes[21];
  for (int i = 0; i < 200; ++i) counts[i] = in[i];
  for (int i = 0; i < 21; ++i) bytes[i] = a >> i;
  for (uint i = 0; i < c % 30; ++i) counts[in[id + i] % 200] += bytes[in[i] % 21]++;
  for (int i = 0; i < 16; ++i) out[i] = counts[(b % 200 + 13 * i) % 200] + bytes[i];
}

KERNEL(either_private_array) {
  START;
  short first[9], second[12];
  for (int i = 0; i < 12; ++i) first[i % 9] = second[i] = in[id + i];
  short* chosen = a & 1 ? first : second + 3;
  chosen[b % 9] = -1;
  for (int i = 0; i < 9; ++i) out[i] = first[i] + 3 * second[i + c % 3];
}

constant char one[] = "one", two[] = "second";
constant char* constant words[] = {one, two, two + 2};

KERNEL(table_of_pointers) {
  START;
  out[0] = words[a % 3][b % 4];
}

kernel void table_or_argument(constant uint* in, global uint* results) {
  START;
  constant uchar* text = a & 1 ? (constant uchar*)two : (constant uchar*)in;
  out[0] = text[b % 6];
}

KERNEL(local_memory) {
  START;
  local uint counts[8], greatest;
  local short halves[64];
  local uint4 quads[64];
  if (lane < 8) counts[lane] = 0;
  if (lane == 0) greatest = 0;
  halves[lane] = a;
  quads[lane] = (uint4)(a, b, c, id);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&counts[a % 8]);
  atomic_max(&greatest, b);
  barrier(CLK_LOCAL_MEM_FENCE);
  vstore4(quads[63 - lane], 0, out);
  out[4] = counts[b % 8] + greatest + halves[c % 64];
}

KERNEL(global_atomics) {
  START;
  atomic_add(&results[1], atomic_inc(&results[0]));
  atomic_min((global int*)&results[2], a);
  uint seen = 0, expected;
  do expected = seen;
  while ((seen = atomic_cmpxchg(&results[3], expected, expected + b)) != expected);
  out[4] = c;
  out[5] = atomic_xchg(&out[4], a);
}

// Each depth of the stack is reached, since the chips' bugs depend on it.
KERNEL(deep_nest) {
  START;
  uint sum = 0;
#define LEVEL(n) if (in[id + n] % 16 != 0 && (out[n] = ++sum))
  LEVEL(1) LEVEL(2) LEVEL(3) for (uint i = 0; i < a % 3; ++i) {
    LEVEL(4) LEVEL(5) LEVEL(6) LEVEL(7) for (uint j = 0; j < b % 4; ++j) {
      LEVEL(8) LEVEL(9) LEVEL(10) LEVEL(11) LEVEL(12) {
        if (in[i + j + id] % 5 == 0) goto done;
        if (sum % 3 == 0) break;
      }
      else sum += c;
    }
    else continue;
    sum *= 3;
  }
done:
  out[0] = sum;
}

// Most of the registers are needed at once.
KERNEL(crowded) {
  START;
  uint kept[320], hash = a;
#pragma unroll
  for (int i = 0; i < 320; ++i) kept[i] = hash = hash * 33 + in[id + i];
#pragma unroll
  for (int i = 319; i >= 0; --i) hash = rotate(hash, 5U) ^ kept[i];
  out[0] = hash;
}

typedef struct {
  char tag;
  uint values[300];
  long last;
} Record;

// Its words lie in more lines of the constant buffer than one clause locks.
kernel void by_value(global const uint* in, global uint* results, char small, long wide, Record record) {
  START;
  out[0] = (record.values[0] * a ^ record.values[130]) + (record.values[299] & b) + record.values[200] * small;
  out[1] = a & 1 ? record.values[7] : record.values[270];
  out[2] = record.values[c % 300] + record.tag;
  vstore2(as_uint2(wide + record.last), 2, out);
}
