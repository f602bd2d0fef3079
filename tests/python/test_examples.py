"""The examples, and the snippets in the README and the docs."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "docs/python.md", ROOT / "docs/triton.md"]


def output_of(*command):
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_toy_language():
    printed = output_of(sys.executable, "examples/toy.py")
    assert "[ 0.  1.  4.  8. 10.]" in printed and ".entry halvings" in printed and ".local" not in printed


def test_the_sweep_on_a_local_dask_cluster():
    assert "32 of 32 are the same bytes as here, and 32 are distinct" in output_of(
        sys.executable, "examples/dask_sweep.py"
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_python_runs(page, tmp_path):
    snippets = re.findall(r"(?s)```python\n(.*?)```", page.read_text())
    assert snippets
    (script := tmp_path / "snippets.py").write_text("\n".join(snippets))
    output_of(sys.executable, script)


def test_the_stub_is_current(tmp_path):
    output_of(
        sys.executable, "-m", "nanobind.stubgen", "-q", "-P", "-m", "skerry._core", "-o", stub := tmp_path / "core.pyi"
    )
    assert stub.read_text() == (ROOT / "python/skerry/_core.pyi").read_text(), "scripts/stubs makes it anew"
