"""Skerry compiles and runs GPU kernels from MLIR, LLVM IR and SPIR-V."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._compile import Compiled, compile
from ._core import Attr, Block, Builder, Op, Value, version
from ._errors import Diagnostic, Error
from ._module import Module, parse
from ._sources import Source

if TYPE_CHECKING:
    from ._compile_many import compile_many
    from ._run import Local, run
else:

    def __getattr__(name: str) -> object:
        """NumPy and the executors take longer to import than hundreds of compiles take, so they wait until they are used."""
        module = {"Local": "._run", "run": "._run", "compile_many": "._compile_many"}.get(name)
        if not module:
            raise AttributeError(f"module 'skerry' has no attribute '{name}'")
        globals()[name] = getattr(import_module(module, __name__), name)
        return globals()[name]


__version__ = version()
__all__ = [
    "Attr",
    "Block",
    "Builder",
    "Compiled",
    "Diagnostic",
    "Error",
    "Local",
    "Module",
    "Op",
    "Source",
    "Value",
    "compile",
    "compile_many",
    "parse",
    "run",
]
