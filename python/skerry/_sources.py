"""The forms in which a module and its options may be given."""

import os
from collections.abc import Mapping
from typing import TypeAlias

from . import _core

Source: TypeAlias = str | bytes | os.PathLike[str] | _core.Module
"""Text, bytes, a file or a module. A str of one line that ends like a file of IR is that file's name."""

SUFFIXES = (".mlir", ".mlirbc", ".ll", ".bc", ".spv", ".ptx", ".s", ".o")


def encode_name(name: str | os.PathLike[str]) -> bytes:
    """C would take a NUL for its end, and open another file."""
    if b"\0" in (encoded := os.fsencode(name)):
        raise ValueError(f"the name {name!r} holds a NUL")
    return encoded


def contents_and_name(source: Source, name: str | None) -> tuple[str | bytes | None, bytes]:
    """No contents stand for the file of that name."""
    if isinstance(source, _core.Module):
        source = source._write("bytecode").output
    elif not isinstance(source, (str, bytes)) or (
        isinstance(source, str) and source[-8:].lower().endswith(SUFFIXES) and "\n" not in source
    ):
        return None, encode_name(source)
    if isinstance(source, str) and not source.isascii():
        source = source.encode(errors="surrogateescape")
    return source, encode_name(name) if name else b"<source>"


def spell_options(options: Mapping[str, object]) -> list[str]:
    """As the C interface takes them. A list repeats its option, and None leaves it out."""
    words = []
    for name, value in options.items():
        for each in value if isinstance(value, list) else (value,):
            if each is not None:
                text = ("true" if each else "false") if isinstance(each, bool) else each
                words.append(f"{name.replace('_', '-')}={text}")
                if "\0" in words[-1]:
                    raise ValueError(f"the option {name} holds a NUL")
    return words
