"""Writes a kernel with the instructions of OpenCL.std, and the conversions that only kernels have, into a folder."""

import sys
from pathlib import Path

# The letters are the result's type and then the operands': f and i are float4 and int4; s is a float and h a short4;
# F and I point to a float4 and an int4, whose value is stored too.
FLOATS = {
    "ff": """acos acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erfc erf exp exp2 exp10 expm1 fabs
        floor lgamma log log2 log10 log1p logb rint round rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma trunc degrees
        radians sign normalize fast_normalize half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10
        half_recip half_rsqrt half_sin half_sqrt half_tan native_cos native_exp native_exp2 native_exp10 native_log
        native_log2 native_log10 native_recip native_rsqrt native_sin native_sqrt native_tan acosh""",
    "fff": """atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr remainder half_divide
        half_powr native_divide native_powr fmax_common fmin_common step cross""",
    "ffff": "fma mad mix fclamp smoothstep bitselect",
    "ffi": "ldexp pown rootn shuffle",
    "fffi": "select shuffle2",
    "fi": "nan",
    "sf": "length fast_length",
    "sff": "distance fast_distance",
    "ffF": "fract modf sincos",
    "ffI": "frexp lgamma_r",
    "fffI": "remquo",
    "if": "ilogb",
}
INTEGERS = {
    "ii": "s_abs u_abs clz ctz popcount",
    "iii": """s_abs_diff u_abs_diff s_add_sat u_add_sat s_sub_sat u_sub_sat s_hadd u_hadd s_rhadd u_rhadd s_max u_max
        s_min u_min s_mul_hi u_mul_hi rotate""",
    "iiii": "s_mad_hi u_mad_hi s_mad_sat u_mad_sat bitselect select",
    "ihh": "s_upsample u_upsample",
}
# An instruction after its result, whose type is the first word, and a decoration.
OTHERS = [
    *[(f"%i4 ExtInst %std {sign}_{name}", "") for sign in "su" for name in ("mul24 %n %n", "mad24 %n %n %i1")],
    ("%i4 ExtInst %std s_clamp %i0 %n %most", ""),
    ("%i4 ExtInst %std u_clamp %i0 %n %most", ""),
    ("%f4 ExtInst %std vloadn %one %floats 4", ""),
    ("%f4 ExtInst %std vload_halfn %one %halves 4", ""),
    ("%f4 ExtInst %std vloada_halfn %one %halves 4", ""),
    ("%f ExtInst %std vload_half %one %halves", ""),
    *[("%i4 ConvertFToS %big", f"FPRoundingMode {mode}") for mode in ("RTE", "RTP", "RTN")],
    *[(f"%f4 Convert{sign}ToF %i0", "FPRoundingMode RTZ") for sign in "SU"],
    *[(f"%h4 {sign}Convert %i0", "SaturatedConversion") for sign in "SU"],
    ("%h4 SatConvertSToU %i0", ""),
    ("%h4 SatConvertUToS %i0", ""),
    ("%i4 SMod %i0 %n", ""),
    ("%f4 FMod %big %f1", ""),
]
STORES = ["vstoren %f0 %one %floats", "vstore_halfn_r %big %one %halves RTP", "vstorea_halfn %f2 %zero %halves"]
TYPES = {"f": "%f4", "i": "%i4", "s": "%f", "h": "%h4"}

START = """OpCapability Addresses
OpCapability Kernel
OpCapability Int64
OpCapability Int16
OpCapability Float16Buffer
%std = OpExtInstImport "OpenCL.std"
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %main "all"
{decorations}
%void = OpTypeVoid
%half = OpTypeFloat 16
%f = OpTypeFloat 32
%h = OpTypeInt 16 0
%i = OpTypeInt 32 0
%size = OpTypeInt 64 0
%zero = OpConstant %size 0
%one = OpConstant %size 1
%two = OpConstant %size 2
%scale = OpConstant %f -77.7
%odd = OpConstant %i 0x9e3779b9
%high = OpConstant %i 0x40000000
%to_half = OpTypePointer CrossWorkgroup %half
%to_f = OpTypePointer CrossWorkgroup %f
{vectors}
%odds = OpConstantComposite %i4 %odd %odd %odd %odd
%most = OpConstantComposite %i4 %high %high %high %high
%signature = OpTypeFunction %void %to_f4 %to_i4 %to_h4 %to_f %to_half
{places}
%main = OpFunction %void None %signature
%out_f4 = OpFunctionParameter %to_f4
%out_i4 = OpFunctionParameter %to_i4
%out_h4 = OpFunctionParameter %to_h4
%floats = OpFunctionParameter %to_f
%halves = OpFunctionParameter %to_half
%entry = OpLabel
%F = OpVariable %own_f4 Function
%I = OpVariable %own_i4 Function"""


def kernel() -> str:
    body, decorations, places = [], [], []

    def store(type_: str, value: str) -> None:
        at, base = len(places), "%floats" if type_ == "%f" else f"%out_{type_[1:]}"
        places.append(f"%place{at} = OpConstant %size {at + 16}")
        body.append(f"%at{at} = OpPtrAccessChain %to_{type_[1:]} {base} %place{at}\nOpStore %at{at} {value}")

    def compute(instruction: str, decoration: str = "") -> None:
        (type_, name, rest), result = instruction.split(" ", 2), f"%r{len(body)}"
        body.append(f"{result} = Op{name} {type_} {rest}")
        decorations.extend([f"OpDecorate {result} {decoration}"] * bool(decoration))
        store(type_, result)

    for n, index in enumerate(["%zero", "%one", "%two"]):
        for letter, loaded in ("f", f"%f{n}"), ("i", f"%small{n}"):
            body.append(f"%in_{letter}{n} = OpPtrAccessChain %to_{letter}4 %out_{letter}4 {index}")
            body.append(f"{loaded} = OpLoad %{letter}4 %in_{letter}{n}")
        body.append(f"%i{n} = OpIMul %i4 %small{n} %odds\n%h{n} = OpUConvert %h4 %i{n}")
    body.append("%n = OpBitwiseOr %i4 %small0 %small0\n%big = OpVectorTimesScalar %f4 %f0 %scale")
    body.append("%above = OpFAdd %f4 %f0 %f1\n%top = OpFAdd %f4 %above %f2")
    ordered = {"fclamp": ["%f2", "%f0", "%above"], "smoothstep": ["%f0", "%top", "%above"], "acosh": ["%top"]}
    for table in FLOATS, INTEGERS:
        for letters, names in table.items():
            usual = [
                f"%{x}" if x.isupper() else "%n" if x == "i" and table is FLOATS else f"%{x}{n}"
                for n, x in enumerate(letters[1:])
            ]
            for name in names.split():
                compute(f"{TYPES[letters[0]]} ExtInst %std {name} {' '.join(ordered.get(name, usual))}")
                if letters[-1].isupper():
                    compute(f"{TYPES[letters[-1].lower()]} Load %{letters[-1]}")
    for instruction, decoration in OTHERS:
        compute(instruction, decoration)
    body += [f"%stored{n} = OpExtInst %void %std {instruction}" for n, instruction in enumerate(STORES)]
    vectors = [
        f"%{x}4 = OpTypeVector %{x} 4\n%to_{x}4 = OpTypePointer CrossWorkgroup %{x}4\n%own_{x}4 = OpTypePointer Function %{x}4"
        for x in "fih"
    ]
    parts = {"decorations": decorations, "vectors": vectors, "places": places}
    start = START.format(**{name: "\n".join(lines) for name, lines in parts.items()})
    return "\n".join([start, *body, "OpReturn", "OpFunctionEnd", ""])


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(exist_ok=True)
    Path(sys.argv[1], "all.spvasm").write_text(kernel())
