#!/usr/bin/env python3
"""Triton's whole compile of the tests' kernels, with its own LLVM and with Skerry. It needs build/python on PYTHONPATH."""

import importlib
import os
import sys
import tempfile
import time
from collections import Counter
from typing import Any

import skerry.triton
import triton
from skerry.triton._checked import specialise, target_named
from timing import ROOT
from triton import knobs
from triton.compiler import make_backend

REPEATS = 3


def milliseconds(case: Any, target: str) -> Counter[str]:
    """Of the whole, and of the stages from TritonGPU's IR to assembly, which hold MLIR passes that stay Triton's."""
    backend = make_backend(target_named(target))
    source, options, _ = specialise(case.kernel, backend, case.arguments, dict(case.constants))
    stages: dict[str, int] = {}
    knobs.compilation.listener = lambda times, **_: stages.update(times.lowering_stages)
    start = time.perf_counter()
    triton.compile(source, backend.target, options.__dict__)
    whole = time.perf_counter() - start
    lowering = sum(stages.get(name, 0) for name in ("llir", "ptx", "amdgcn", "hsaco"))
    return Counter(whole=round(whole * 1e3), lowering=round(lowering / 1e3))


def main() -> None:
    sys.path.append(str(ROOT / "tests/python"))
    cases = [make() for make in importlib.import_module("triton_kernels").CASES.values()]
    print(
        "| target | whole compile | with Skerry | gain | its last stages | with Skerry | gain |\n|---|--:|--:|--:|--:|--:|--:|"
    )
    for target in ("sm_80", "sm_90", "gfx942"):
        own, ours = Counter[str](), Counter[str]()
        for case in cases:
            for total, switch in ((own, skerry.triton.disable), (ours, lambda: skerry.triton.enable(strict=True))):
                switch()
                total += min((milliseconds(case, target) for _ in range(REPEATS)), key=lambda each: each["whole"])
        cells = (f"{own[key]} ms | {ours[key]} ms | {own[key] / ours[key]:.2f}x" for key in ("whole", "lowering"))
        print(f"| {target} | {' | '.join(cells)} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ |= {"TRITON_ALWAYS_COMPILE": "1", "TRITON_CACHE_DIR": cache, "TRITON_DEFAULT_FP_FUSION": "1"}
        main()
