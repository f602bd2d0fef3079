"""Holds the rocdl rows' `chips` column against llc.

Each chip compiles all the ops that its rows give it, with Skerry and with llc. An op that a chip lacks is refused by
Skerry at its line, and llc fails on it too. By default that is tried for one op and one chip of each row.
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tools"))
from tablegen.model import Op, load  # noqa: E402

CHIPS = "gfx900 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1200 gfx1250".split()
# llc compiles these to poison for chips that lack them.
SILENT_IN_LLC = ("cluster.id",)
# Where an immediate of 0 will not do.
IMMEDIATES = {"size": 4, "memberCnt": 1}
Signature = tuple[list[str], str]


def vector(lanes: int, element: str) -> str:
    return f"vector<{lanes}x{element}>" if lanes > 1 else element


def product(name: str) -> tuple[str, int, int, int, str]:
    match = re.search(r"\.(\w+)\.(\d+)x(\d+)x(\d+)\.?(.*)", name)
    assert match, name
    return match[1], int(match[2]), int(match[3]), int(match[4]), match[5]


def mfma_signature(name: str) -> Signature:
    result, m, n, k, factor = product(name)
    fewest = {"f16": 4, "bf16": 2, "bf16.1k": 4, "i8": 4}.get(factor, 1)
    lanes = max(fewest, m * k // 64)
    blocks = lanes * 64 // (m * k)
    total = vector(m * n * blocks // 64, result)
    is_sparse = name.startswith("smfmac")
    first = lanes // 2 if is_sparse else lanes

    def packed(count: int) -> str:
        if "16" in factor:
            return vector(count, "f16" if factor == "f16" else "bf16" if first == 8 else "i16")
        if "8" in factor:
            return "i64" if count == 8 and not is_sparse else vector(count // 4, "i32")
        return vector(count, factor.removeprefix("x"))

    rest = ["0", "0", "0", "i32", "0", "i32"] if "scale" in name else ["i32" if is_sparse else "0", "0", "0"]
    return [packed(first), packed(lanes), total, *rest], total


def wmma_signature(name: str, chip: str) -> Signature:
    """For waves of 32."""
    result, m, n, k, factor = product(name)
    copies = 2 if chip.startswith("gfx11") else 1
    brain = "bf16" if k == 32 else "i16"

    def factor_type(rows: int) -> str:
        lanes = rows * k * copies // 32
        if factor in ("f32", "f16", "bf16"):
            return vector(lanes, brain if factor == "bf16" else factor)
        return vector(lanes // (8 if factor in ("iu4", "f4") else 4), "i32")

    lanes = m * n // 32 * (copies if result.endswith("16") else 1)
    total = vector(lanes, brain if result.startswith("bf16") else result)
    scales = ["i64" if "scale16" in name else "i32"] * 2 * ("scale" in name)
    return [factor_type(m), factor_type(n), vector(lanes, "f32") if result == "bf16f32" else total, *scales], total


def free_type(name: str) -> str:
    """For an operand or result whose row allows several."""
    choices = {
        r"tr16.b64": "vector<4xi16>",
        r"b128": "vector<8xi16>",
        r"tr6": "vector<3xi32>",
        r"\.tr": "vector<2xi32>",
        r"cvt.pk.f32": "vector<2xf32>",
        r"cvt.f32|tanh|atomic.f": "f32",
        r"swap": "!llvm.struct<(i32, i32)>",
        r"load.to.lds": "!llvm.ptr<1>",
    }
    return next((type for pattern, type in choices.items() if re.search(pattern, name)), "i32")


def signature(op: Op, name: str, chip: str) -> Signature:
    if "mfma" in name:
        return mfma_signature(name)
    if "wmma" in name:
        return wmma_signature(name, chip)
    types = [re.sub("^ptr", "!llvm.ptr", field.only_type or free_type(name)) for field in op.operands + op.results]
    if "fmax" in name and chip.startswith("gfx9"):
        types[0] = "f64"
    immediates = {"aux": "0", "offset": "0", "size": "4"}
    operands = [immediates.get(field.name, type) for field, type in zip(op.operands, types, strict=False)]
    return operands, types[-1] if op.results else ""


def kernel(op: Op, chip: str) -> str:
    """The op is on the third line. A number in place of an operand's type stands for that constant."""
    name = op.name.removeprefix("rocdl.")
    operands, result = signature(op, name, chip)
    parameters = "".join(f", %a{i}: {type}" for i, type in enumerate(operands) if not type.isdigit())
    constants = " ".join(
        f"%a{i} = llvm.mlir.constant({type} : i32) : i32" for i, type in enumerate(operands) if type.isdigit()
    )
    attributes = []
    for field in op.attrs:
        if match := re.search(rf"\b{field.name}:(bool|i\d+)(?= |$)", op.row.columns["attrs"]):
            value = "false" if match[1] == "bool" else f"{IMMEDIATES.get(field.name, 0)} : {match[1]}"
            attributes.append(f"{field.name} = {value}")
    values = ", ".join(f"%a{i}" for i in range(len(operands)))
    types = ", ".join("i32" if type.isdigit() else type for type in operands)
    call = f'"rocdl.{name}"({values}) <{{{", ".join(attributes)}}}> : ({types}) -> ({result})'
    body = f"%r = {call}\nllvm.store %r, %out : {result}, !llvm.ptr<1>" if result else call
    return (
        f"llvm.func amdgpu_kernelcc @{name}(%out: !llvm.ptr<1>{parameters}) {{\n{constants}\n{body}\nllvm.return\n}}\n"
    )


def run(command: str, text: str) -> subprocess.CompletedProcess[str]:
    environment = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}
    return subprocess.run(
        command.split(), input=text, capture_output=True, text=True, errors="replace", env=environment, check=False
    )


def compile_with_both(text: str, chip: str) -> tuple[str, str]:
    """Skerry's errors and llc's."""
    translated = run("skerry translate --mlir-to-llvmir -", text)
    assert translated.returncode == 0, translated.stderr
    theirs = run(f"llc -O1 -mtriple=amdgcn-amd-amdhsa -mcpu={chip}", translated.stdout)
    if not theirs.stderr:  # llc writes some of gfx950's conversions for any gfx9 chip; the assembler knows better.
        theirs = run(f"llvm-mc -triple=amdgcn-amd-amdhsa -mcpu={chip} -filetype=obj", theirs.stdout)
    return run(f"skerry compile - -O1 --target {chip}", text).stderr, theirs.stderr[:300]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every-chip", action="store_true", help="try each row on all the chips that lack it")
    every_chip = parser.parse_args().every_chip
    ops = [op for op in load(ROOT / "src/dialects").ops if op.row.dialect == "rocdl" and op.row.words("chips")]
    havers = {op.name: [chip for chip in CHIPS if chip.startswith(tuple(op.row.words("chips")))] for op in ops}
    faults = []
    for chip in CHIPS:
        errors = compile_with_both("".join(kernel(op, chip) for op in ops if chip in havers[op.name]), chip)
        faults += [f"{chip} should have all its ops: {error}" for error in errors if error]

    rows = {(op.row.path, op.row.line): op for op in ops}
    for op in rows.values():
        first = havers[op.name][0]
        lacking = [chip for chip in CHIPS if chip not in havers[op.name]]
        lacking.sort(key=lambda chip: abs(CHIPS.index(chip) - CHIPS.index(havers[op.name][-1]) - 0.1))
        for chip in lacking if every_chip else lacking[:1]:
            ours, theirs = compile_with_both(kernel(op, first), chip)
            if not re.search(rf":3:\d+: error: .* is not on {chip}; gfx\w+ has it", ours):
                faults.append(f"Skerry should refuse {op.name} on {chip}: {ours}")
            if not theirs and not any(name in op.name for name in SILENT_IN_LLC):
                faults.append(f"llc has {op.name} on {chip}")
    print(*faults, f"{len(ops)} ops in {len(rows)} rows, {len(faults)} faults", sep="\n")
    sys.exit(bool(faults))


main()
