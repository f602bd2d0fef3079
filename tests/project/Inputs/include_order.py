"""include_order.py ROOT: includes point one way between folders, in the order of the table in docs/architecture.md."""

import re
import sys
from pathlib import Path

root = Path(sys.argv[1])
cells = re.findall(r"(?m)^\| (`.*?) \|", (root / "docs/architecture.md").read_text())
FOLDERS = [folder for cell in cells for folder in re.findall(r"`(.*?)`", cell)]
PUBLIC = "include/skerry"


def fault(path, included):
    own = next((folder for folder in FOLDERS if path.is_relative_to(folder)), None)
    if not own:
        return "its folder is not in the table"
    if re.match(r"(llvm|llvm-c|lld|clang|mlir)/(?!ADT/|Support/|BinaryFormat/)", included):
        return own != "src/llvm_bridge" and "only the bridge sees that much of LLVM"
    if ".." in included:
        return "the path is relative"
    first, _, rest = included.partition("/")
    other = PUBLIC if first == "skerry" else f"src/{first}"
    if not rest or other not in FOLDERS:
        return None
    if own in (PUBLIC, "python") and other != PUBLIC:
        return "it may use the public headers only"
    if own == other == "src/targets" and rest.split("/")[0] != path.parts[2]:
        return "the back ends are independent"
    return FOLDERS.index(other) > FOLDERS.index(own) and "that folder comes later"


faults = []
for top in ("src", "include", "python", "tools"):
    for file in sorted(each for each in (root / top).rglob("*") if each.suffix in (".h", ".hpp", ".cpp", ".def")):
        path = file.relative_to(root)
        for included in re.findall(r'(?m)^#\s*include ["<](.*)[">]', file.read_text()):
            if why := fault(path, included):
                faults.append(f"{path} includes {included}: {why}")
sys.exit("\n".join(faults) or None)
