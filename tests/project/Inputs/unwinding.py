"""Fails if a function of Skerry's starts where an empty one does: the linker's index keeps only one of the two."""

import re
import shutil
import subprocess
import sys

program = shutil.which("skerry")
frames = subprocess.check_output(["llvm-dwarfdump", "--eh-frame", program], text=True)
ranges = [(int(start, 16), int(end, 16)) for start, end in re.findall(r"FDE .* pc=(\w+)\.\.\.(\w+)", frames)]
shared = {start for start, end in ranges if start == end} & {start for start, end in ranges if start != end}
symbols = re.findall(r"(?m)^(\w+) [tT] (.*6skerry.*)", subprocess.check_output(["llvm-nm", program], text=True))
assert ranges and symbols
sys.exit("\n".join(name for address, name in symbols if int(address, 16) in shared) or 0)
