"""exchange.py FILE...: at each bytecode version, each tool reads what either wrote, and prints what the text gives."""

import difflib
import itertools
import sys

import commands

TOOLS = (["skerry", "opt"], ["mlir-opt"])
EXACT = ["--mlir-print-op-generic", "--mlir-print-debuginfo"]


def run(command: list[str], data: bytes = b"") -> bytes:
    return commands.run(*command, "--allow-unregistered-dialect", given=data)


for path, version in itertools.product(sys.argv[1:], range(7)):
    ours, theirs = (run([*tool, path, "--emit-bytecode", f"--emit-bytecode-version={version}"]) for tool in TOOLS)
    # Old versions lose properties, so there the measure is what MLIR gets back from its own file.
    wanted = run(["mlir-opt", path, *EXACT]) if version >= 5 else run(["mlir-opt", *EXACT], theirs)
    for reader, bytecode in ((TOOLS[0], ours), (TOOLS[0], theirs), (TOOLS[1], ours)):
        if (got := run([*reader, *EXACT], bytecode)) != wanted:
            print(*difflib.unified_diff(wanted.decode().splitlines(), got.decode().splitlines()), sep="\n")
            sys.exit(f"{path}: {reader[0]} misreads version {version} from {'skerry' if bytecode is ours else 'MLIR'}")
