"""The forms in which a module and its options may be given."""

import os
from collections.abc import Mapping
from typing import TypeAlias

from . import _core

Source: TypeAlias = str | bytes | os.PathLike[str] | _core.Module
"""Text, bytes, a file or a module. A str of one line that ends like a file of IR is that file's name."""

SUFFIXES = (".mlir", ".mlirbc", ".ll", ".bc", ".spv", ".ptx", ".o")


def contents_and_name(source: Source, name: str | None) -> tuple[str | bytes | None, bytes]:
    """No contents stand for the file of that name."""
    if isinstance(source, _core.Module):
        source = source._write("bytecode").output
    elif not isinstance(source, (str, bytes)) or (
        isinstance(source, str) and source.endswith(SUFFIXES) and "\n" not in source
    ):
        return None, os.fsencode(source)
    return source, os.fsencode(name) if name else b"<source>"


def spell_options(options: Mapping[str, object]) -> list[str]:
    """As the C interface takes them. A list repeats its option, and None leaves it out."""
    words = []
    for name, value in options.items():
        for each in value if isinstance(value, list) else (value,):
            if each is not None:
                text = ("true" if each else "false") if isinstance(each, bool) else each
                words.append(f"{name.replace('_', '-')}={text}")
    return words
