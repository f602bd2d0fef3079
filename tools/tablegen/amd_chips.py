"""The rocdl dialect's `chips` column: the table of dialects/rocdl/chips.h."""

import re

from .cpp import BANNER, Pool, quote
from .intrinsics import variants
from .model import Model


def generate(model: Model) -> dict[str, str]:
    found = dict[str, str]()
    for op in model.ops:
        if op.row.dialect != "rocdl" or not (words := op.row.words("chips")):
            continue
        if not all(re.fullmatch(r"gfx[0-9a-f]+", word) for word in words):
            op.row.fail("the chips are the starts of names, such as gfx90a and gfx11")
        found |= {variant.name: " ".join(words) for variant in variants(op, Pool())}
    records = "".join(f"  {{{quote(name)}, {quote(chips)}}},\n" for name, chips in sorted(found.items()))
    return {
        "dialects/rocdl/chip_tables.cpp": f"""{BANNER}#include "dialects/rocdl/chips.h"
namespace skerry::rocdl {{
static constexpr Availability rows[] = {{
{records}}};
constinit const std::span<const Availability> availabilityOfRows = rows;
}}
"""
    }
