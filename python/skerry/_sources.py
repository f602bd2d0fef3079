"""The forms in which a module and its options may be given."""

import os
from collections.abc import Mapping
from typing import TypeAlias

from . import _core

Source: TypeAlias = str | bytes | os.PathLike[str] | _core.Module
"""Text, bytes, a file or a module. A str of one line that ends like a file of IR is that file's name."""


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
