"""follow.py PAGE: runs the page's `sh` blocks. Each must print the `text` block that follows it, or else succeed."""

import re
import subprocess
import sys
from pathlib import Path

steps = re.findall(r"(?s)```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?", Path(sys.argv[1]).read_text())
assert steps
for commands, expected in steps:
    script = commands.replace("python3", sys.executable)
    done = subprocess.run(["sh", "-ec", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if expected not in done.stdout or (done.returncode != 0) != ("error:" in expected):
        sys.exit(f"{commands}gave the status {done.returncode}, and printed\n{done.stdout}")
