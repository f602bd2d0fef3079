#version 460
// Integer and bit instructions, of every width, and vectors of booleans.
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 33) in;
layout(binding = 0) readonly buffer In { uvec4 given[]; };
layout(binding = 1) writeonly buffer Out { uvec4 made[]; };
uint next;
// The high bits are folded away, so that no two results could be taken for floats that are close.
void put(uvec4 value) { made[next++] = (value ^ value >> 16) & 0xffffu; }
void put(ivec4 value) { put(uvec4(value)); }
void main() {
  int own = int(gl_LocalInvocationIndex);
  next = 48 * own;
  uvec4 a = given[own] * 0x9e3779b9u, b = given[own + 40] * 0x85ebca6bu, high, low;
  ivec4 s = ivec4(a), t = ivec4(b), signedHigh, signedLow;
  put(abs(s)); put(sign(s >> 30)); put(-s); put(~a); put(min(s, t)); put(max(a, b)); put(clamp(s, -99999, 1 << 30));
  put(s / (t >> 20 | 1)); put(a / (b >> 20 | 1)); put(a % (b >> 20 | 1)); put(s % (t >> 20 | 1));
  put(findLSB(a << own / 2 << own / 2)); put(findMSB(a >> own / 2 >> own / 2)); put(findMSB(s >> min(own, 31)));
  put(bitCount(a)); put(bitfieldReverse(a));
  put(bitfieldExtract(a, 32 - own, own)); put(bitfieldExtract(s, (32 - own) / 2, own));
  put(bitfieldInsert(a, b, (32 - own) / 3, own));
  put(uaddCarry(a, b, high)); put(high); put(usubBorrow(a, b, high)); put(high);
  umulExtended(a, b, high, low); put(high); put(low);
  imulExtended(s, t, signedHigh, signedLow); put(signedHigh); put(signedLow);
  put(ivec4(i8vec4(s) * i8vec4(t))); put(uvec4(u16vec4(a) >> uint8_t(own & 15))); put(ivec4(i64vec4(s) * i64vec4(t) >> 29));
  put(uvec4(unpack32(pack64(a.xy) + pack64(b.zw)), unpackDouble2x32(packDouble2x32(a.xy >> 3 | 1u << 28) * 2)));

  bvec4 flags = lessThan(s, t);
  flags[own & 3] = !flags[own >> 2 & 3];
  put(uvec4(flags)); put(uvec4(equal(not(flags), lessThan(a, b))));
}
