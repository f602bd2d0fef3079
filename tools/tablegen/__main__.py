"""python3 -m tablegen DIALECTS_FOLDER OUTPUT_FOLDER"""

import sys
from pathlib import Path

from . import amd_chips, forms, headers, intrinsics, registry, spirv_tables, syntax, tables
from .model import load
from .rows import RowError

# Each has `generate(model)`, which gives the text of each file. CMake's list of outputs is in cmake/OpTables.cmake.
GENERATORS = [headers, forms, tables, registry, intrinsics, amd_chips, spirv_tables, syntax]


def main() -> None:
    source, output = map(Path, sys.argv[1:])
    try:
        model = load(source)
        files = {name: text for generator in GENERATORS for name, text in generator.generate(model).items()}
    except RowError as error:
        sys.exit(str(error))
    for name, text in files.items():
        path = output / name
        if not path.exists() or path.read_text() != text:  # An unchanged file causes no rebuild.
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)


main()
