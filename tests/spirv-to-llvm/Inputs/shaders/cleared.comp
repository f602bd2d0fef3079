#version 460
// Shared memory with an initial value.
#extension GL_EXT_null_initializer : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint counts[4] = {};
void main() {
  atomicAdd(counts[data[gl_GlobalInvocationID.x] % 4], 1);
  barrier();
  data[gl_GlobalInvocationID.x] = counts[gl_LocalInvocationIndex % 4];
}
