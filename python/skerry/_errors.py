"""What Skerry raises."""

import warnings
from collections.abc import Iterable
from typing import NamedTuple


class Diagnostic(NamedTuple):
    severity: str
    """One of error, warning, remark and note."""
    file: str
    line: int
    """From 1; 0 if it is not known."""
    column: int
    message: str


class Error(Exception):
    """Bad input, or a fault found in a kernel. Its text is what the `skerry` command would print."""

    def __init__(self, text: str, diagnostics: Iterable[tuple[str, str, int, int, str]] = (), printed: str = ""):
        super().__init__(text.rstrip("\n"))
        self.diagnostics = [Diagnostic(*each) for each in diagnostics]
        self.printed = printed
        """What a kernel printed before its fault."""


Error.__module__ = "skerry"


def warn(messages: str) -> None:
    """At the caller of the function that calls this."""
    if messages:
        warnings.warn(messages.rstrip("\n"), stacklevel=3)
