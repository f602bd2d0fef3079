#version 450
// One step of a fluid on a grid. The benchmarks repeat what lies between the marks, with another number each time.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Cells { vec4 cells[]; };

// <<<
vec4 step_0(vec4 own, int at) {
  vec4 flow = vec4(0);
  for (int side = -2; side <= 2; ++side) {
    vec4 other = cells[at + side];
    if (other.w > own.w) flow += (other - own) * sqrt(other.w - own.w);
    else flow -= own * exp(-dot(other.xyz, own.xyz));
  }
  if (flow.x < 0.0) flow.x = -flow.x * 0.25;
  return own + vec4(normalize(flow.xyz), flow.w) * 0.01;
}
// >>>

void main() {
  int at = int(gl_GlobalInvocationID.x) + 2;
  vec4 own = cells[at];
  // <<<
  own = step_0(own, at);
  // >>>
  cells[at] = own;
}
