"""Writes src/dialects/spirv/grammar_*.ops from Khronos's machine-readable SPIR-V grammar.

    python3 tools/spirv_grammar.py SPIRV_HEADERS/include/spirv/unified1 src/dialects/spirv

The output has encodings and availability only. Syntax and type rules are in the dialect's other tables, which this
never touches.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]


class ExtendedSet(NamedTuple):
    cpp: str
    prefix: str  # Of its ops' names.
    file: str
    imported_as: str  # A `%` stands for the version.
    needs: str = ""
    group: str = ""  # The class of the core grammar that all its instructions are like.


NON_SEMANTIC = "v1.6 SPV_KHR_non_semantic_info"
LIBRARIES = [
    ExtendedSet("Glsl", "GL", "glsl.std.450", "GLSL.std.450"),
    ExtendedSet("OpenCl", "CL", "opencl.std.100", "OpenCL.std"),
    ExtendedSet("Tosa", "Tosa", "tosa.001000.1", "TOSA.001000.1", "GraphARM", "Arithmetic"),
    ExtendedSet("ArmMotionEngine", "ARM", "arm.motion-engine.100", "Arm.MotionEngine.100", "GraphARM"),
    ExtendedSet("AmdGcnShader", "AMD", "spv-amd-gcn-shader", "SPV_AMD_gcn_shader"),
    ExtendedSet("AmdShaderBallot", "AMD", "spv-amd-shader-ballot", "SPV_AMD_shader_ballot", group="Group"),
    ExtendedSet(
        "AmdTrinaryMinMax", "AMD", "spv-amd-shader-trinary-minmax", "SPV_AMD_shader_trinary_minmax", group="Arithmetic"
    ),
    ExtendedSet(
        "AmdVertexParameter",
        "AMD",
        "spv-amd-shader-explicit-vertex-parameter",
        "SPV_AMD_shader_explicit_vertex_parameter",
    ),
]
DEBUG_SETS = [
    ExtendedSet(
        "ShaderDebugInfo", "Shader", "nonsemantic.shader.debuginfo", "NonSemantic.Shader.DebugInfo.%", NON_SEMANTIC
    ),
    ExtendedSet("OpenClDebugInfo", "CL", "opencl.debuginfo.100", "OpenCL.DebugInfo.100"),
    ExtendedSet("DebugInfo", "Legacy", "debuginfo", "DebugInfo"),
    ExtendedSet("DebugPrintf", "NonSemantic", "nonsemantic.debugprintf", "NonSemantic.DebugPrintf", NON_SEMANTIC),
    ExtendedSet("DebugBreak", "NonSemantic", "nonsemantic.debugbreak", "NonSemantic.DebugBreak", NON_SEMANTIC),
    ExtendedSet(
        "ClspvReflection", "Clspv", "nonsemantic.clspvreflection", "NonSemantic.ClspvReflection.%", NON_SEMANTIC
    ),
    ExtendedSet("VkspReflection", "Vksp", "nonsemantic.vkspreflection", "NonSemantic.VkspReflection.%", NON_SEMANTIC),
]
VENDOR = re.compile(r"(.+?)(KHR|EXT|NVX?|AMDX?|ARM|INTEL|ALTERA|QCOM|GOOGLE|VALVE|HUAWEI|IMG|MESA)")
# Extensions that give no instruction or enumerant, and so are not in the grammar.
OTHER_EXTENSIONS = """SPV_KHR_non_semantic_info SPV_INTEL_long_constant_composite SPV_AMD_gpu_shader_half_float
    SPV_AMD_gpu_shader_int16""".split()

# Ids that the grammar does not tell from values, by their names.
TYPE_OPERANDS = {"Type", "Base Type", "Data Type", "Element Type", "Payload Type", "Message Type", "ImageType"}
FUNCTION_OPERANDS = {"Function", "Invoke"}
WORD_KINDS = {
    "IdRef": "id",
    "IdScope": "id(Scope)",
    "IdMemorySemantics": "id(MemorySemantics)",
    "LiteralString": "string",
    "LiteralContextDependentNumber": "number",
}

# Where MLIR 22 does not spell things as the grammar's main name does.
OP_NAMES = {"OpGroupNonUniformRotateKHR": "GroupNonUniformRotateKHR", "ARGMAX": "ArgMax"}
MNEMONICS = {
    "FPFastMathMode": "fastmath_mode",
    "FPEncoding": "f_p_encoding",
    "CooperativeMatrixLayout": "coop_matrix_layout_khr",
    "CooperativeMatrixUse": "coop_matrix_use_khr",
    "CooperativeMatrixOperands": "cooperative_matrix_operands_khr",
}
DROPPED_SUFFIXES = {
    "CooperativeMatrixLayout": "KHR",
    "CooperativeMatrixUse": "KHR",
    "LoadCacheControl": "INTEL",
    "StoreCacheControl": "INTEL",
}
SPELLINGS = {
    **{name: f"Dim{name}" for name in ("1D", "2D", "3D")},
    **{f"Matrix{name}SignedComponentsKHR": f"{name}Signed" for name in ("A", "B", "C", "Result")},
    **{
        f"StorageTensorArray{how}IndexingARM": f"StorageTensorArray{how}IndexingEXT"
        for how in ("Dynamic", "NonUniform")
    },
    "InvalidateAfterReadINTEL": "InvalidateAfterR",
    "NoneKHR": "None",
    "SaturatingAccumulationKHR": "AccSat",
    "MatrixAccumulatorKHR": "MatrixAcc",
    "LongCompositesINTEL": "LongConstantCompositeINTEL",
    "BFloat16ConversionINTEL": "Bfloat16ConversionINTEL",
}
PREFERRED_ALIASES = re.compile(
    r"""\w+INTEL | None | StorageUniform16 | (Compute)?DerivativeGroup\w+NV | (GroupNonUniform)?Partitioned\w*NV""",
    re.VERBOSE,
)


def snake(name: str) -> str:
    words = re.findall(r"[A-Z]+(?![a-z])\d*|[A-Za-z][a-z]*\d*", name)
    return "_".join(words).lower()


def needs_of(entry: Json, extra: str = "") -> list[str]:
    version = entry.get("version", "None" if entry.get("extensions") else "1.0")
    since = ["reserved"] if version == "None" else [f"v{version}"] * (version != "1.0")
    until = [f"until_v{entry['lastVersion']}"] if "lastVersion" in entry else []
    return [*since, *until, *entry.get("capabilities", []), *entry.get("extensions", []), *extra.split()]


class Grammar:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.core: Json = json.loads((folder / "spirv.core.grammar.json").read_text())
        self.enums: list[Json] = [kind for kind in self.core["operand_kinds"] if "enumerants" in kind]
        self.enum_names = {kind["kind"] for kind in self.enums}

    def extended(self, extended: ExtendedSet) -> Json:
        grammar: Json = json.loads((self.folder / f"extinst.{extended.file}.grammar.json").read_text())
        return grammar

    def word_kind(self, operand: Json) -> str:
        kind: str = operand["kind"]
        if kind.startswith("Pair"):
            return "id*" if kind == "PairIdRefIdRef" else "literal*"
        plain = WORD_KINDS.get(kind, kind if kind in self.enum_names else "literal")
        return plain + str(operand.get("quantifier", ""))

    def words(self, instruction: Json, in_core: bool) -> list[str]:
        operands, opname = instruction.get("operands", []), instruction["opname"]
        kinds = [operand["kind"] for operand in operands]
        words = ["result"] if "IdResultType" in kinds or not in_core else ["untyped_result"] * ("IdResult" in kinds)
        taken = {"result", "results", "operands"}
        for operand in operands:
            if operand["kind"] in ("IdResultType", "IdResult"):
                continue
            label, kind = operand.get("name", operand["kind"]).strip("'"), self.word_kind(operand)
            if in_core and kind.rstrip("?") == "id" and not opname.startswith("OpType"):
                is_type = label in TYPE_OPERANDS or (label, opname) == ("Structure", "OpUntypedArrayLengthKHR")
                kind = kind.replace("id", "type" if is_type else "symbol" if label in FUNCTION_OPERANDS else "id")
            name = "rest" if "..." in label else snake(label)[:40] or "operand"
            while name in taken:
                name += "_2"
            taken.add(name)
            words.append(f"{name}:{kind}")
        return words

    def instruction(self, name: str, entry: Json, extended: ExtendedSet | None = None) -> str:
        group = extended.group if extended else entry["class"]
        columns = {
            "opcode": [entry["opname"], str(entry["opcode"])] + ([extended.cpp] if extended else []),
            "class": [group] * (group not in ("", "Reserved", "@exclude")),
            "words": self.words(entry, not extended),
            "needs": needs_of(entry, extended.needs if extended else ""),
        }
        return f"instruction {name}\n" + "".join(wrapped(key, words) for key, words in columns.items() if words)

    def core_tables(self) -> dict[str, list[str]]:
        tables: dict[str, list[str]] = {"core": [], "khronos": [], "intel": [], "vendors": []}
        table_of = {"": "core", "KHR": "khronos", "EXT": "khronos", "INTEL": "intel", "ALTERA": "intel"}
        for entry in self.core["instructions"]:
            match = VENDOR.fullmatch(bare := entry["opname"].removeprefix("Op"))
            name = OP_NAMES.get(entry["opname"], f"{match[2]}.{match[1]}" if match else bare)
            tables[table_of.get(match[2] if match else "", "vendors")].append(self.instruction(name, entry))
        codes = [f"{entry['opname'][2:]}:{entry['opname']}={entry['opcode']}" for entry in self.core["instructions"]]
        tables["core"].append("enum Code\n  attr    opcode\n" + wrapped("cases", codes))
        return tables

    def extended_rows(self, sets: list[ExtendedSet]) -> Iterator[str]:
        for extended in sets:
            grammar = self.extended(extended)
            version = 100 if extended.cpp == "ShaderDebugInfo" else grammar.get("revision")
            yield f"instruction_set {extended.cpp}\n" + wrapped(
                "import",
                [extended.imported_as.replace("%", str(version))] + ["versioned"] * ("%" in extended.imported_as),
            )
            for entry in grammar["instructions"]:
                name = OP_NAMES.get(entry["opname"], entry["opname"].removesuffix("AMD"))
                if name.isupper() and extended.prefix != "AMD":
                    name = re.sub(r"(?<=\d)d", "D", name.title().replace("_", ""))
                yield self.instruction(f"{extended.prefix}.{name}", entry, extended)

    def case(self, kind: Json, entry: Json) -> str:
        """`Spelling=value(parameters)[needs]`, then the other names that the parser takes."""
        main, aliases = entry["enumerant"], entry.get("aliases", [])
        preferred = next(filter(PREFERRED_ALIASES.fullmatch, aliases), main)
        spelling = SPELLINGS.get(main, preferred.removesuffix(DROPPED_SUFFIXES.get(kind["kind"], "")))
        parameters = ",".join(map(self.word_kind, entry.get("parameters", [])))
        needs = ",".join(needs_of(entry))
        text = f"{spelling}={entry['value']}" + f"({parameters})" * bool(parameters) + f"[{needs}]" * bool(needs)
        others = [name for name in [main, *aliases] if name != spelling and name[0].isalpha()]
        # A flag with two names would be printed twice.
        return " ".join([text] + [f"{name}={entry['value']}" for name in others] * (kind["category"] != "BitEnum"))

    def enum_rows(self) -> Iterator[str]:
        for kind in self.enums:
            cases = [self.case(kind, entry) for entry in kind["enumerants"]]
            column = "flags" if kind["category"] == "BitEnum" else "cases"
            yield enum_row(kind["kind"], MNEMONICS.get(kind["kind"], snake(kind["kind"])), column, cases)
        minors = range(self.core["minor_version"] + 1)
        yield enum_row("Version", "version", "cases", [f"v1.{minor}" for minor in minors])
        texts = json.dumps([self.core, *map(self.extended, LIBRARIES)])
        extensions = {*re.findall(r'"(SPV_\w+)"', texts), *OTHER_EXTENSIONS}
        yield enum_row("Extension", "ext", "cases", sorted(extensions))

    def notice(self) -> str:
        version = "{major_version}.{minor_version}, revision {revision}".format(**self.core)
        return (
            f"# Generated by tools/spirv_grammar.py from Khronos's grammar of SPIR-V {version}. Do not edit.\n"
            f"# {self.core['copyright'][0]} {self.core['copyright'][1]}. The standard itself is at\n"
            "# https://www.khronos.org/registry/\n"
        )


def wrapped(column: str, words: list[str]) -> str:
    lines = [f"  {column:<7}"]
    for word in words:
        if len(lines[-1]) + len(word) >= 120:
            lines.append(" " * 9)
        lines[-1] += " " + word
    return "\n".join(lines) + "\n"


def enum_row(name: str, mnemonic: str, column: str, cases: list[str]) -> str:
    return f"enum {name}\n  attr    {mnemonic}\n  {column}   " + ("\n" + " " * 10).join(cases) + "\n"


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    grammar = Grammar(Path(sys.argv[1]))
    tables = grammar.core_tables()
    tables["libraries"] = list(grammar.extended_rows(LIBRARIES))
    tables["debug"] = list(grammar.extended_rows(DEBUG_SETS))
    tables["enums"] = list(grammar.enum_rows())
    for name, rows in tables.items():
        (Path(sys.argv[2]) / f"grammar_{name}.ops").write_text("\n".join([grammar.notice(), *rows]))


if __name__ == "__main__":
    main()
