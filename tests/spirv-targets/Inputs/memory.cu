// What CUDA and HIP programs do with pointers, which Vulkan's variables do not allow as it is.
#define DEVICE __attribute__((device))
#define KERNEL extern "C" __attribute__((global)) void
#define SHARED __attribute__((shared))
#ifdef __HIP__
#define THREAD __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define BARRIER() (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
#else
#define THREAD __nvvm_read_ptx_sreg_tid_x()
#define GROUP __nvvm_read_ptx_sreg_ctaid_x()
#define BARRIER() __syncthreads()
#endif
#define ID (GROUP * 16 + THREAD)

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;

extern "C" DEVICE int printf(const char*, ...);
DEVICE inline void* operator new(decltype(sizeof 0), void* place) { return place; }

static const __attribute__((constant)) u32 primes[] = {2, 3, 5, 7};

// LAUNCH: anywhere
KERNEL anywhere(const u32* in, u32* out) {
  SHARED u32 first[16], second[16];
  u32 own[4] = {10, 20, 30, 40};
  first[THREAD] = in[ID], second[THREAD] = ~in[ID];
  u32* const places[] = {first + THREAD, second + THREAD, own + in[ID] % 4, out + 32 + ID, nullptr};
  u32* const chosen = places[in[32 + ID] % 5];
  if (chosen) *chosen += 1000, __atomic_fetch_xor(chosen, 5, __ATOMIC_RELAXED);
  const u32* const read = in[ID] & 16 ? primes + in[ID] % 4 : in[ID] & 32 ? in + 3 : own + 1;
  out[ID] = first[THREAD] ^ second[THREAD] * 3 ^ own[0] + own[1] * own[2] + own[3] ^ *read ^ (chosen == own + 2);
}

// LAUNCH: punned
KERNEL punned(const u32* in, u32* out) {
  SHARED union { u64 wide[16]; float real[32]; u16 half[64]; u8 bytes[128]; } all;
  union { u64 wide[2]; u8 bytes[16]; } own = {{in[ID] * 0x9e3779b97f4a7c15, in[ID]}};
  own.bytes[in[ID] % 16] = 0;
  all.wide[THREAD] = own.wide[in[ID] / 16 % 2];
  BARRIER();
  all.bytes[THREAD * 7] ^= 0x55;
  BARRIER();
  out[ID] = all.half[in[ID] % 64] + __builtin_bit_cast(u32, all.real[in[ID] / 64 % 32]) + (all.wide[15 - THREAD] >> 29);
}

// Atomics of three widths, and narrow stores, in one variable.
// LAUNCH: atomics
KERNEL atomics(const u32* in, u32* out) {
  SHARED struct { u64 total; u32 count; u16 parts[2]; u8 marks[16]; float sum; } all;
  if (THREAD == 0) all = {};
  BARRIER();
  __atomic_fetch_add(&all.total, u64(in[ID]) << 7, __ATOMIC_RELAXED);
  __atomic_fetch_max(&all.count, in[ID], __ATOMIC_RELAXED);
  __atomic_fetch_add(&all.parts[THREAD % 2], u16(in[ID]), __ATOMIC_RELAXED);
  __atomic_fetch_add(&all.sum, float(in[ID] % 64), __ATOMIC_RELAXED);
  all.marks[THREAD] = in[ID];
  __atomic_fetch_or((u8*)(out + 64) + in[ID] % 7, 1 << THREAD % 8, __ATOMIC_SEQ_CST);
  BARRIER();
  out[ID] = (all.total >> 20) ^ all.count ^ all.parts[THREAD % 2] ^ all.marks[15 - THREAD] ^ u32(all.sum);
}

extern SHARED u32 words[];
extern SHARED u16 halves[];

// LAUNCH: dynamic --shared-bytes 64
KERNEL dynamic(const u32* in, u32* out) {
  SHARED u32 fixed[16];
  fixed[THREAD] = THREAD, words[THREAD] = in[ID];
  BARRIER();
  out[ID] = halves[31 - THREAD] + (in[ID] & 1 ? fixed : words)[in[ID] % 16];
}

struct Small { u8 tag; u64 wide; u16 parts[3]; };
struct Large { u32 table[60]; };

// LAUNCH: small in:@ i8:-3 i16:300 f64:2.5
KERNEL small(const u32* in, u32* out, Small given, signed char tiny, short medium, double real) {
  out[ID] = given.tag + (given.wide >> 9) + given.parts[2] + tiny * medium + u32(real * THREAD);
}

// LAUNCH: indexed in:@
KERNEL indexed(const u32* in, u32* out, Small given) { out[ID] = given.parts[in[ID] % 3]; }

// LAUNCH: large in:@ i32:7
KERNEL large(const u32* in, u32* out, Large given, u32 last) {
  given.table[in[ID] % 60] = last;
  out[ID] = given.table[in[ID] / 60 % 8] + given.table[in[ID] % 60];
}

DEVICE u32 counters[2] = {100, 200};
DEVICE u32* favourite = counters + 1;
DEVICE const char* const names[] = {"zero", "one", "two"};

// PoCL 7 does not relocate the addresses that such variables start with.
// LAUNCH vulkan: variables
KERNEL variables(const u32* in, u32* out) {
  if (ID == 0) *favourite += 5, out[40] = counters[1];
  out[ID] = names[in[ID] % 3][1];
}

struct Shape { virtual DEVICE u32 area(u32 side) const { return side; } };
struct Square : Shape { DEVICE u32 area(u32 side) const override { return side * side; } };

// LAUNCH vulkan: calls
KERNEL calls(const u32* in, u32* out) {
  alignas(Square) u8 room[sizeof(Square)];
  const Shape* shape = in[ID] & 1 ? new (room) Square : new (room) Shape;
  out[ID] = shape->area(in[ID]);
}

// LAUNCH: print
KERNEL print(const u32* in, u32* out) {
  out[ID] = 1;
  if (THREAD == 3) printf("%s %d %5.2f %llx %c%%\n", "group", GROUP, float(in[ID] % 1000) / 8, u64(in[ID]) << 20, 'a');
}
