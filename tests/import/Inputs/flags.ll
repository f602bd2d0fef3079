%named = type { i32, float }

define float @f(%named %pair) {
  %x = extractvalue %named %pair, 1
  %y = call float @llvm.sqrt.f32(float %x)
  ret float %y
}
