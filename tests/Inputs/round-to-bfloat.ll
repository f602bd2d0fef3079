; For lli: LLVM calls this to round to bfloat on a CPU, and not every C runtime has it.
define bfloat @__truncsfbf2(float %x) {
  %bits = bitcast float %x to i32
  %high = lshr i32 %bits, 16
  %odd = and i32 %high, 1
  %bias = add i32 %odd, 32767
  %biased = add i32 %bits, %bias
  %rounded = lshr i32 %biased, 16
  %nan = fcmp uno float %x, %x
  %chosen = select i1 %nan, i32 32704, i32 %rounded
  %low = bitcast i32 %chosen to <2 x bfloat>
  %result = extractelement <2 x bfloat> %low, i32 0
  ret bfloat %result
}
