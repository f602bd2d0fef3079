#version 460
// Subgroup instructions, in all lanes and in some.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_rotate : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uint given[]; };
layout(binding = 1) writeonly buffer Out { uint made[]; };
uint next;
void put(uint value) { made[next++] = (value ^ value >> 16) & 0xffffu; }
void put(bool value) { put(uint(value)); }
void put(uvec4 value) { put(value.x); put(value.y); }

void together(uint x) {
  int s = int(x) - 50;
  put(subgroupElect()); put(subgroupAll(x > 9)); put(subgroupAny(x > 90)); put(subgroupAllEqual(uvec2(1, x / 95)));
  put(subgroupAdd(x)); put(subgroupInclusiveMul(x | 1)); put(subgroupExclusiveAdd(uvec2(1, x)).y);
  put(subgroupMin(s)); put(subgroupExclusiveMax(s)); put(subgroupExclusiveMin(x)); put(subgroupInclusiveMax(uint(s)));
  put(subgroupAnd(x | 6)); put(subgroupExclusiveOr(x)); put(subgroupXor(x));
  put(subgroupExclusiveAnd(x > 9)); put(subgroupInclusiveXor(x > 50));
  put(uint(subgroupAdd(float(x)))); put(uint(subgroupInclusiveMax(double(x)))); put(subgroupClusteredAdd(x, 4));
  put(subgroupBroadcastFirst(x));
  uvec4 votes = subgroupBallot(x > 30 || subgroupElect());
  put(votes); put(subgroupInverseBallot(votes)); put(subgroupBallotBitExtract(votes, 2));
  put(subgroupBallotBitCount(votes)); put(subgroupBallotInclusiveBitCount(votes)); put(subgroupBallotExclusiveBitCount(votes));
  put(subgroupBallotFindLSB(votes)); put(subgroupBallotFindMSB(votes));
}

void main() {
  uint lane = gl_SubgroupInvocationID, x = given[gl_GlobalInvocationID.x] * 37 % 101;
  next = 100 * gl_GlobalInvocationID.x;
  put(lane); put(gl_SubgroupID); put(gl_SubgroupSize); put(gl_NumSubgroups);
  put(gl_SubgroupEqMask); put(gl_SubgroupLtMask); put(gl_SubgroupLeMask); put(gl_SubgroupGtMask); put(gl_SubgroupGeMask);
  put(subgroupBroadcast(x, 3)); put(subgroupShuffle(x, x % gl_SubgroupSize)); put(subgroupShuffleXor(x > 50, 1));
  uint up = subgroupShuffleUp(x, 2), down = subgroupShuffleDown(x, 1);
  put(lane >= 2 ? up : 0); put(lane + 1 < gl_SubgroupSize ? down : 0);
  put(subgroupRotate(x, 3)); put(subgroupClusteredRotate(x, 1, 4));
  put(subgroupQuadBroadcast(x, 2)); put(subgroupQuadSwapHorizontal(x)); put(subgroupQuadSwapVertical(x));
  put(subgroupQuadSwapDiagonal(x));
  if (x % 3 != 0) together(x);
  subgroupBarrier();
  together(x);
}
