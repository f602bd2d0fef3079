"""Compiling a module."""

import json
from typing import Any, NamedTuple

from . import _core
from ._errors import warn
from ._sources import Source, spell_options


class Compiled(NamedTuple):
    code: bytes
    target: str
    kind: str
    """Such as "ptx" or "hsaco"."""
    messages: str
    """The warnings, and what `print_after` asked for."""
    report_json: str

    @property
    def text(self) -> str:
        return self.code.decode(errors="surrogateescape")

    @property
    def report(self) -> dict[str, Any] | None:
        """Each kernel's registers, memory and spills, and each stage's time, if `report=True` was given."""
        return json.loads(self.report_json) if self.report_json else None

    def __repr__(self) -> str:
        return f"<{len(self.code)} bytes of {self.kind} for {self.target}>"


def compile(source: Source, target: str | None = None, *, name: str | None = None, **options: object) -> Compiled:
    """Compile a module. The options are those of `skerry compile`: `emit="cubin"`, `O=3`, `fp_contract="fast"`.

    `name` is what messages call a source that is no file. A Module stays as it is.
    """
    compiled: Compiled = _core.compile(Compiled, source, name, target, spell_options(options) if options else ())
    if compiled.messages and "print_after" not in options:
        warn(compiled.messages)
    return compiled
