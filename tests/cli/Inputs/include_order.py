"""Includes point one way between the folders of src/, and only llvm_bridge sees more of LLVM than ADT and Support."""

import re
import sys
from pathlib import Path

LAYERS = "support ir dialects text bytecode spirv_binary analysis passes targets ptx_reader portable llvm_bridge run driver skerry api".split()

source, faults = Path(sys.argv[1]), []
for path in sorted([*source.rglob("*.h"), *source.rglob("*.cpp")]):
    layer, text = path.relative_to(source).parts[0], path.read_text()
    for included in re.findall(r'#include "(\w+)/', text):
        if LAYERS.index(included) > LAYERS.index(layer):
            faults.append(f"{path} includes {included}/")
    for part in re.findall(r"#include <llvm/(\w+)/", text):
        if layer != "llvm_bridge" and part not in ("ADT", "Support", "BinaryFormat"):
            faults.append(f"{path} includes llvm/{part}/")
sys.exit("\n".join(faults) or None)
