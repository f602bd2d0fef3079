#version 460
// Structured control flow, calls, private state and specialisation constants.
layout(local_size_x = 16, local_size_x_id = 7) in;
layout(constant_id = 0) const int base = 3;
layout(constant_id = 1) const bool doubles = true;
const int count = doubles ? base * 2 + 1 : base;
const ivec3 sizes = ivec3(count, base, gl_WorkGroupSize.x);
struct Row { int key; float weights[2]; };
const Row rows[3] = {Row(4, float[](0.5, 1)), Row(7, float[](2, 4)), Row(1, float[](8, 16))};
layout(binding = 0) buffer Data { uint data[]; };
uint calls = 100;
int history[count];

uint walk(uint x, inout uint steps) {
  ++calls;
  for (int i = 0; i < 20; ++i) {
    switch (x % 7) {
    case 0: x += 3;
    case 1: x *= 5; break;
    case 2: x += 9; continue;
    case 3:
      if (i > 11) return x;
      if ((x & 8) != 0) break;
      x ^= 21;
    default: x = x / 2 + 1;
    }
    do {
      if (++steps % 5 == 0) break;
      history[steps % count] += i;
    } while (steps % 3 != 0 && x > 9);
    if (x % 31 == 0) break;
  }
  return x + 1;
}

void main() {
  uint own = gl_GlobalInvocationID.x, steps = 0;
  for (int i = 0; i < history.length(); ++i) history[i] = sizes[i % 3];
  uint x = walk(walk(data[own] % 1000 + own, steps), steps);
  Row row = rows[x % 3];
  data[own] = (x + steps * calls + history[own % count] + row.key + uint(row.weights[own & 1] * 2)) & 0xffff;
}
