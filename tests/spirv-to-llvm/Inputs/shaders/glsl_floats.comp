#version 460
// The float functions of GLSL.std.450, and the matrix instructions.
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer In { vec4 given[]; };
layout(binding = 1) writeonly buffer Out { vec4 made[]; };
uint next;
void put(vec4 value) { made[next++] = value; }
void put(vec3 value) { put(vec4(value, 0)); }
void put(mat4 value) { for (int i = 0; i < 4; ++i) put(value[i]); }
vec4 get(uint i) { return (given[16 * gl_LocalInvocationIndex + i] - 0.6) * 2.4; }
void main() {
  next = 128 * gl_LocalInvocationIndex;
  vec4 a = get(0), b = get(1), c = get(2), big = 9 * a, positive = abs(b) + 0.5, whole;
  ivec4 power;
  put(roundEven(big)); put(round(big)); put(trunc(big)); put(floor(big)); put(ceil(big)); put(fract(big));
  put(sign(a)); put(radians(a)); put(degrees(a)); put(mod(big, b));
  put(sin(big)); put(cos(big)); put(tan(a)); put(asin(a * 0.6)); put(acos(a * 0.6)); put(atan(big)); put(atan(a, b));
  put(sinh(a)); put(cosh(a)); put(tanh(a)); put(asinh(big)); put(acosh(positive + 1)); put(atanh(a * 0.6));
  put(pow(positive, a)); put(exp(a)); put(exp2(a)); put(log(positive)); put(log2(positive));
  put(sqrt(positive)); put(inversesqrt(positive)); put(fma(a, b, c));
  put(modf(big, whole)); put(whole); put(frexp(big, power)); put(vec4(power)); put(ldexp(a, power + 3));
  put(min(a, b)); put(max(a, b)); put(clamp(a, -0.2, 0.3)); put(mix(a, b, c)); put(mix(a, b, lessThan(a, c)));
  put(step(a, b)); put(smoothstep(-0.5, 0.7, a));
  put(vec4(length(a), distance(a, b), dot(a, b), length(a.x))); put(normalize(a)); put(cross(a.xyz, b.xyz));
  put(faceforward(a, b, c)); put(reflect(a, b)); put(refract(normalize(a), normalize(b), 0.5)); put(refract(a, b, 9));
  put(vec4(isnan(a))); put(vec4(isinf(ldexp(a, ivec4(100)) * 1e30))); put(vec4(any(lessThan(a, b)), all(lessThan(a, positive)), 0, 0));
  put(unpackUnorm4x8(packUnorm4x8(big))); put(unpackSnorm4x8(packSnorm4x8(a)));
  put(vec4(unpackUnorm2x16(packUnorm2x16(a.xy)), unpackSnorm2x16(packSnorm2x16(a.zw))));
  put(vec4(unpackHalf2x16(packHalf2x16(roundEven(big.xy * 8))), unpackSnorm2x16(0x80008001u + uint(a.x > 9))));

  mat4 m = mat4(a, b, c, get(3)) + mat4(3);
  put(inverse(m)); put(mat4(inverse(mat3(m)))); put(mat4(inverse(mat2(m))));
  put(vec4(determinant(m), determinant(mat3(m)), determinant(mat2(m)), 0));
  put(m * a); put(a * m); put(m * transpose(m)); put(m * a.x); put(outerProduct(a, b)); put(mat4(mat3x2(m) * mat4x3(m)));
}
