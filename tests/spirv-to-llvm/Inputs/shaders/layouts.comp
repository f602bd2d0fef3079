#version 460
// Every kind of explicit layout, read and written by parts and as a whole.
#extension GL_EXT_scalar_block_layout : require
struct Inner { float a; vec3 b; float c[3]; mat2x3 m; };
layout(binding = 0, std140) uniform Padded {
  float scalars[5];
  Inner inner[2];
  layout(row_major) mat3x2 rows[2];
  mat2 columns;
} padded;
layout(binding = 1, scalar) buffer Tight {
  float first;
  vec4 unaligned;
  vec3 triples[3];
  Inner inner[2];
  layout(row_major) mat4x3 rows;
  mat3 columns;
  vec3 rest[];
} tight;
layout(binding = 2, std430) buffer Plain { Inner inner[2]; layout(row_major) mat3x2 rows[2]; float sums[]; } plain;
layout(binding = 3) buffer Each { uint value; uint tail[]; } each[3];
layout(push_constant) uniform Pushed { layout(offset = 8) int index; layout(row_major) mat2x3 m; vec3 v; float f; } pushed;
void main() {
  int one = pushed.index & 1, other = 1 - one;
  plain.inner = padded.inner;
  plain.rows = padded.rows;
  tight.inner[one] = padded.inner[other];
  plain.rows[one][2] = padded.rows[other][one].yx + padded.columns[one];
  plain.rows[other][one][other] = padded.scalars[3 + one];
  tight.unaligned = tight.unaligned.wzyx + vec4(tight.triples[one], tight.first);
  tight.rows[one + 2] = tight.rows * tight.unaligned;
  tight.columns = transpose(tight.columns);
  tight.rest[one + 5] = pushed.m[one] + pushed.v * pushed.f;
  plain.sums[0] = tight.rest.length();
  plain.sums[1] = plain.sums.length();
  each[one].value = each[2].value + each[other].tail.length();
}
