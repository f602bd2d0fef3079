"""Skerry compiles and runs GPU kernels from MLIR, LLVM IR and SPIR-V."""

from ._compile import Compiled, compile, compile_many
from ._core import Attr, Block, Builder, Op, Value, version
from ._errors import Diagnostic, Error
from ._module import Module, parse
from ._run import Local, run
from ._sources import Source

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
