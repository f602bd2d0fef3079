"""find_missing.py DIALECTS_FOLDER DIALECT...: fails if mlir-opt knows a name that has no row.

Every name is a string in mlir-opt or its library. Which of those strings are names is asked of mlir-opt itself.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from tablegen.model import load

# How to mention a name of each sort, and what mlir-opt says when it does not know it.
PROBES = {
    "op": ("{dialect}.{name}", "is unknown"),
    "attribute": ("#alias = #{dialect}<{name}>", "unknown (?:SPIR-V )?attribute|provides no attribute"),
    "type": ("!alias = !{dialect}<{name}>", "unknown (?:LLVM|SPIR-V) type|unknown +type|provides no type"),
}


def candidates(dialects: list[str]) -> list[str]:
    program = shutil.which("mlir-opt") or sys.exit("mlir-opt is not on PATH")
    libraries = subprocess.run(["ldd", program], capture_output=True, text=True, check=True).stdout
    name = re.compile(rf"(?:{'|'.join(dialects)})\.[\w.]*\w$")
    found = set()
    for binary in [program, *re.findall(r"=> (\S*libMLIR\S*)", libraries)]:
        strings = subprocess.run(["strings", "--data", binary], capture_output=True, text=True, check=True).stdout
        found |= {match[0] for line in strings.splitlines() if "." in line and (match := name.search(line))}
    return sorted(found)


def known_to_mlir(names: list[str], sort: str) -> set[str]:
    form, refusal = PROBES[sort]
    if sort != "op":  # Builtin attributes and types have syntax of their own, and no rows.
        names = [name for name in names if not name.startswith("builtin.")]
    probes = (form.format(dialect=name.partition(".")[0], name=name.partition(".")[2]) for name in names)
    command = ["mlir-opt", "--split-input-file", "--mlir-disable-threading"]
    run = subprocess.run(command, input="\n// -----\n".join(probes), capture_output=True, text=True, check=False)
    if run.returncode < 0:
        sys.exit(f"mlir-opt crashed:\n{run.stderr[-2000:]}")
    refused = {int(line) // 2 for line in re.findall(rf"<stdin>:(\d+):\d+: error: .*(?:{refusal})", run.stderr)}
    return {name for index, name in enumerate(names) if index not in refused}


def main() -> None:
    model, dialects = load(Path(sys.argv[1])), sys.argv[2:]
    nodes = [node for table in model.tables for node in table.nodes]
    ours = {
        "op": {op.name for op in model.ops},
        "attribute": {node.name for node in nodes if not node.is_type},
        "type": {node.name for node in nodes if node.is_type},
    }
    names, missing = candidates(dialects), list[str]()
    for sort, rows in ours.items():
        known = known_to_mlir(names, sort)
        print(f"mlir-opt knows {len(known)} {sort}s")
        if not known:
            sys.exit("the search for names is broken")
        missing += [f"missing {sort}: {name}" for name in sorted(known - rows)]
    sys.exit("\n".join(missing) or None)


main()
