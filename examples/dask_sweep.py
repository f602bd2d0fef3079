"""Compiles a sweep of kernels on a Dask cluster: `python dask_sweep.py [SCHEDULER]`. Without one it starts its own."""

import sys
from pathlib import Path

import skerry
from distributed import Client, LocalCluster


def variants() -> list[str]:
    """As an autotuner makes them: one kernel, for many sizes of work-group."""
    text = Path(__file__).with_name("saxpy.mlir").read_text()
    return [
        text.replace("{nvvm.kernel}", f"{{nvvm.kernel, nvvm.reqntid = array<i32: {threads}>}}")
        for threads in range(32, 1025, 32)
    ]


def main() -> None:
    cluster = sys.argv[1] if sys.argv[1:] else LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address=None)
    with Client(cluster) as client:
        spread = skerry.compile_many(variants(), "sm_90", executor=client.get_executor())
    here = skerry.compile_many(variants(), "sm_90")
    same = sum(a.code == b.code for a, b in zip(spread, here, strict=True))
    print(f"{same} of {len(here)} are the same bytes as here, and {len({each.code for each in spread})} are distinct")


if __name__ == "__main__":
    main()
