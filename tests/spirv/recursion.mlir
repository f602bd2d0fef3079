// RUN: skerry opt %s --split-input-file --verify-diagnostics

func.func private @through_pointer(!spirv.struct<a, (!spirv.ptr<!spirv.struct<b, (!spirv.struct<a>)>, Generic>)>)

// -----

// expected-error @+1 {{a struct can hold itself only through a pointer}}
func.func private @by_value(!spirv.struct<a, (!spirv.ptr<!spirv.struct<b, (!spirv.array<2 x !spirv.struct<b>>)>, Generic>)>)
