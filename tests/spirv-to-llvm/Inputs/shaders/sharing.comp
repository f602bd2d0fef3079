#version 460
// Built-ins, shared memory, barriers, atomics and buffer addresses.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shared_memory_block : require
layout(local_size_x = 4, local_size_y = 3, local_size_z = 2) in;
layout(buffer_reference, std430) buffer Far { uint first; uvec2 pairs[]; };
layout(push_constant) uniform Pushed { Far far; };
layout(binding = 0) buffer Totals { uint sum, most, bits, swapped; int least; uint ids[]; };
shared Words { uint words[24]; };
shared Pairs { uvec2 pairs[12]; };
void main() {
  uint own = gl_LocalInvocationIndex, everywhere = own + 24 * gl_WorkGroupID.x;
  words[own] = far.pairs[everywhere].y % 100;
  memoryBarrierShared();
  barrier();
  uvec2 pair = pairs[11 - own / 2];
  uvec3 place = gl_GlobalInvocationID + 3 * gl_LocalInvocationID + gl_NumWorkGroups;
  ids[everywhere] = place.x + 100 * place.y + 10000 * place.z;
  far.pairs[everywhere].x = pair.x + 100 * pair.y;
  atomicAdd(sum, pair.x << 16);
  atomicMax(most, ~pair.y);
  atomicMin(least, -int(pair.x));
  atomicXor(bits, pair.y << own);
  if (everywhere == 0) far.first = atomicCompSwap(swapped, atomicExchange(swapped, 5) * 0 + 5, 6) + atomicOr(swapped, 8);
}
