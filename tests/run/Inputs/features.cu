// C++ as CUDA programs use it, on clang's builtins alone. Each thread folds all that it computes into one hash.
#define DEVICE __attribute__((device))
#define APART static __attribute__((device, noinline))
#define SHARED __attribute__((shared))

using u32 = unsigned;
using u64 = unsigned long long;
using Half2 = _Float16 __attribute__((ext_vector_type(2)));
using Int4 = int __attribute__((ext_vector_type(4)));

extern "C" DEVICE int printf(const char*, ...);
DEVICE inline void* operator new(decltype(sizeof 0), void* place) { return place; }

struct Hash {
  u64 state = 1;
  template <class T>
  DEVICE Hash& operator<<(T value) {
    unsigned char bytes[sizeof(T)];
    __builtin_memcpy(bytes, &value, sizeof(T));
    for (unsigned char byte : bytes) state = state * 1099511628211 + byte;
    return *this;
  }
};

template <class T, int N>
struct Vector {
  T lanes[N];
  DEVICE friend Vector operator+(Vector a, const Vector& b) {
    for (int i = 0; i < N; ++i) a.lanes[i] += b.lanes[i];
    return a;
  }
};

template <class T, int N>
APART Vector<T, N> rotated(Vector<T, N> given, u32 by) {
  for (by %= N; by != 0; --by)
    for (int i = 0; i + 1 < N; ++i) {
      const T kept = given.lanes[i];
      given.lanes[i] = given.lanes[i + 1];
      given.lanes[i + 1] = kept;
    }
  return given;
}

template <class T, int N>
static DEVICE void structsByValue(Hash& hash, const u32* in) {
  Vector<T, N> vector;
  for (int i = 0; i < N; ++i) vector.lanes[i] = T(in[i] % 50);
  hash << vector + rotated(vector, in[9]) << vector;
}

struct __attribute__((packed)) Packed {
  char tag;
  long long wide;
  short narrow;
  int low : 3, middle : 13;
  u32 high : 8;
};

APART Packed bumped(Packed packed, bool isUp, signed char by) {
  packed.wide += isUp ? by : -by;
  packed.middle ^= packed.low;
  packed.high += packed.tag;
  return packed;
}

struct Shape {
  virtual DEVICE int area() const { return 1; }
};
struct Square : Shape {
  DEVICE explicit Square(int side) : side(side) {}
  DEVICE int area() const override { return side * side; }
  int side;
};
APART int areaOf(const Shape& shape) { return shape.area(); }

static DEVICE u32 twice(u32 x) { return 2 * x; }
static DEVICE u32 reversed(u32 x) { return __builtin_bitreverse32(x); }
APART u32 fibonacci(u32 n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
DEVICE u32 (*functions[])(u32) = {twice, reversed, [](u32 x) { return fibonacci(x % 8); }};
__attribute__((constant)) short weights[2][4] = {{1, -2, 3, -4}, {500, -600}};
DEVICE const char* words[] = {"zero", "one", "three"};

static DEVICE void indirection(Hash& hash, const u32* in) {
  alignas(Square) char storage[sizeof(Square)];
  const Shape* shape = in[0] & 1 ? new (storage) Square(in[1] % 99) : new (storage) Shape;
  hash << areaOf(*shape) << functions[in[2] % 3](in[3]) << weights[in[4] & 1][in[5] & 3];
  for (const char* letter = words[in[6] % 3]; *letter != 0; ++letter) hash << *letter;
  int (Shape::*member)() const = &Shape::area;
  hash << (shape->*member)();
}

static DEVICE void localArrays(Hash& hash, const u32* in) {
  u32 sorted[12], counts[8] = {};
  for (int i = 0; i < 12; ++i) {
    int at = i;
    for (; at > 0 && sorted[at - 1] > in[i]; --at) sorted[at] = sorted[at - 1];
    sorted[at] = in[i];
    ++counts[in[i] >> 29];
  }
  float matrix[3][3] = {{1, 2}, {0, 3, 4}};
#pragma unroll
  for (int i = 0; i < 9; ++i) matrix[i / 3][i % 3] += matrix[i % 3][i / 3] * float(counts[i % 8]);
  hash << sorted[in[0] % 12] << matrix[in[1] % 3][2];
  struct Node {
    Node* next;
    u32 value;
  } nodes[4], *head = nullptr;
  for (Node& node : nodes)
    if (sorted[&node - nodes] & 1) node = {head, sorted[&node - nodes]}, head = &node;
  for (; head != nullptr; head = head->next) hash << head->value;
}

static DEVICE void numbers(Hash& hash, const u32* in) {
  const unsigned __int128 wide = (unsigned __int128)(u64(in[0]) << 32 | in[1]) * (u64(in[2]) * in[3]);
  hash << wide / (in[4] | 1) << __int128(wide) % 1000003 << (wide >> in[5] % 128);
}

static DEVICE void narrowFloats(Hash& hash, const u32* in) {
  const Half2 pair = {_Float16(in[0] % 100), _Float16(0.37f * float(in[1] % 9))};
  const Int4 lanes = *reinterpret_cast<const Int4*>(in + 4) >> 8;
  hash << pair * pair.yx + pair << (lanes.wzyx > lanes ? lanes : -lanes) << __bf16(float(in[2])) * __bf16(3);
}

static DEVICE void together(Hash& hash, const u32* in, u32 thread) {
  SHARED u32 total, partial[32];
  SHARED Vector<short, 3> records[32];
  if (thread == 0) total = 0;
  u32 scan = in[0];
  for (u32 by = 1; by < 32; by *= 2)
    if (const u32 below = __nvvm_shfl_sync_up_i32(~0u, scan, by, 0); thread >= by) scan += below;
  partial[thread] = scan;
  records[thread] = {short(in[1]), short(thread)};
  __syncthreads();
  __atomic_fetch_add(&total, in[2], __ATOMIC_RELAXED);
  const u32 odd = __nvvm_vote_ballot_sync(~0u, in[3] & 1);
  if (in[3] & 1) hash << __nvvm_shfl_sync_idx_i32(odd, scan, __builtin_ctz(odd), 31);
  const u32* either = in[4] & 1 ? &partial[31 - thread] : in[4] & 2 ? &scan : in;
  hash << __nvvm_bar0_popc(in[5] & 1) << total << *either << rotated(records[thread ^ 1], in[6]);
}

extern "C" __attribute__((global)) void cases(const u32* __restrict__ inputs, u64* results) {
  const u32 thread = __nvvm_read_ptx_sreg_tid_x(), *in = inputs + 16 * thread;
  Hash hash;
  structsByValue<char, 3>(hash, in);
  structsByValue<short, 5>(hash, in);
  structsByValue<float, 4>(hash, in);
  structsByValue<double, 9>(hash, in);
  hash << bumped({char(in[0]), -1LL * in[1], short(in[2]), int(in[3]), int(in[4]), in[5]}, in[6] & 1, in[7] % 100);
  indirection(hash, in);
  localArrays(hash, in);
  numbers(hash, in);
  narrowFloats(hash, in);
  together(hash, in, thread);
  if (thread == 3) printf("%s %d %.2f %llx\n", words[2], short(in[0]), float(in[1] % 1000) / 8, hash.state);
  results[thread] = hash.state;
}
