; RUN: %python %S/Inputs/division.py %s %t cypress cayman

define amdgpu_kernel void @divide(ptr addrspace(1) %in, ptr addrspace(1) %out, ptr addrspace(1) %wide) {
  %id = call i32 @_Z13get_global_idj(i32 0)
  %from = getelementptr <2 x i32>, ptr addrspace(1) %in, i32 %id
  %pair = load <2 x i32>, ptr addrspace(1) %from, align 8
  %a = extractelement <2 x i32> %pair, i32 0
  %b = extractelement <2 x i32> %pair, i32 1
  %x = bitcast i32 %a to float
  %y = bitcast i32 %b to float
  %quotient = udiv i32 %a, %b
  %remainder = urem i32 %a, %b
  %ratio = fdiv float %x, %y
  %root = call float @llvm.sqrt.f32(float %x)
  %1 = insertvalue {i32, i32, float, float} poison, i32 %quotient, 0
  %2 = insertvalue {i32, i32, float, float} %1, i32 %remainder, 1
  %3 = insertvalue {i32, i32, float, float} %2, float %ratio, 2
  %4 = insertvalue {i32, i32, float, float} %3, float %root, 3
  %other = xor i32 %id, 1
  %beside = getelementptr i64, ptr addrspace(1) %in, i32 %other
  %dividend = load i64, ptr addrspace(1) %beside, align 8
  %whole = bitcast <2 x i32> %pair to i64
  %unmasked = zext i32 %id to i64
  %distance = and i64 %unmasked, 63
  %shifted = lshr i64 %whole, %distance
  %divisor = call i64 @llvm.umax.i64(i64 %shifted, i64 1)
  %long = udiv i64 %dividend, %divisor
  %longs = getelementptr i64, ptr addrspace(1) %wide, i32 %id
  store i64 %long, ptr addrspace(1) %longs, align 8
  %to = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %id
  store {i32, i32, float, float} %4, ptr addrspace(1) %to, align 16
  ret void
}

declare i32 @_Z13get_global_idj(i32)
