"""Modules that can be walked, built and transformed."""

from typing import Any, Self

from . import _core
from ._errors import warn
from ._sources import Source, spell_options


class Module(_core.Module):
    """Empty at first; `parse` reads one, and a Builder adds to one. It pickles as bytecode."""

    def walk(self) -> list[_core.Op]:
        """Every op, each before its regions."""
        return self.root.walk()

    def run_passes(self, pipeline: str) -> Self:
        """Run "cse,canonicalize", or mlir-opt's nested form. Ops, blocks and values must be looked up again afterwards."""
        warn(self._run_passes(pipeline).messages)
        return self

    def write(self, format: str) -> bytes:
        """As "mlir", "mlir-with-locations", "bytecode", "llvm", "bitcode" or "dot"."""
        return self._write(format).output

    def __str__(self) -> str:
        return self.write("mlir").decode()

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle, (self.write("bytecode"),)


def parse(source: Source, *, name: str | None = None, allow_unregistered_dialect: bool = False) -> Module:
    """Read and verify MLIR, LLVM IR or SPIR-V. `name` is what messages call a source that is no file."""
    module = Module()
    options = spell_options({"allow_unregistered_dialect": allow_unregistered_dialect})
    module._parse(source, name, options)
    return module


def unpickle(bytecode: bytes) -> Module:
    return parse(bytecode, allow_unregistered_dialect=True)
