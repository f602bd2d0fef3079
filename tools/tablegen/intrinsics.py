"""The `intrinsic` column: the records of llvm_bridge/intrinsics.h, and the declarations of the export hooks."""

import itertools
import re
from typing import NamedTuple

from .cpp import BANNER, Pool, namespace, quote
from .model import AttrField, Model, Op, ValueField
from .rows import qualify

PREFIXES = {"llvm": "llvm.", "nvvm": "llvm.nvvm.", "rocdl": "llvm.amdgcn.", "vcix": "llvm.riscv.sf.vc."}
CUSTOM = re.compile(r"%custom\(([\w:]+)\)")
NAME_AND_ARGUMENTS = re.compile(r"([^()]*)(?:\((.*)\))?")
SUBSTITUTION = re.compile(r"(\w+)(?:\?([^:]*)(?::(.*))?|\|(.*))?")
NUMBERS = {"true": "1", "false": "0"}


class Field(NamedTuple):
    record: str
    definition: AttrField | ValueField


class Choice(NamedTuple):
    """One way to fill a part of the name."""

    text: str
    condition: str = ""


class Variant(NamedTuple):
    name: str
    record: str


def find_field(op: Op, name: str) -> Field:
    return Field(*(op.field_ref(name) or op.row.fail(f"the intrinsic column names '{name}', which is no field")))


def type_key(text: str) -> str:
    """As `typeKey` in dialects/llvm/field_key.cpp."""
    if match := re.fullmatch(r"vector<(\d+)x(.*)>", text):
        return f"v{match[1]}{type_key(match[2])}"
    if match := re.fullmatch(r"ptr(?:<(\d+)>)?", text):
        return f"p{match[1] or 0}"
    return text


def all_keys(op: Op, field: AttrField | ValueField) -> list[str]:
    if isinstance(field, ValueField):
        if field.tied_to and not field.choices and not field.derive:
            return all_keys(op, find_field(op, field.tied_to).definition)
        keys = [type_key(choice) for choice in field.choices]
        if keys and all(re.fullmatch(r"(v\d+)?(i|b?f|p)\d+", key) for key in keys):
            return keys
    elif field.shape.enum:
        return [case.spelling for case in field.shape.enum.cases]
    elif field.shape.range:
        return [str(value) for value in range(field.shape.range[0], field.shape.range[1] + 1)]
    elif field.shape.form in ("Unit", "Bool"):
        return ["true", "false"]
    op.row.fail(f"the row does not list what '{field.name}' may be, so the intrinsic's name must")


def condition(op: Op, field: Field, key: str) -> str:
    definition = field.definition
    if isinstance(definition, AttrField) and definition.shape.enum:
        for case in definition.shape.enum.cases:
            if key in (case.spelling, case.cpp):
                return f"{{{field.record}, Test::Equals, {case.value}}}"
    if key in ("true", "false", "none"):
        return f"{{{field.record}, Test::{'Set' if key == 'true' else 'Unset'}}}"
    if isinstance(definition, ValueField):
        return f"{{{field.record}, Test::HasType, 0, {quote(key)}}}"
    if not re.fullmatch(r"-?\d+", key):
        op.row.fail(f"'{definition.name}' cannot be '{key}'")
    return f"{{{field.record}, Test::Equals, {key}}}"


def choices(op: Op, substitution: str) -> list[Choice]:
    match = SUBSTITUTION.fullmatch(substitution) or op.row.fail(f"bad substitution '{{{substitution}}}'")
    field = find_field(op, match[1])
    if match[2] is not None:
        return [Choice(match[2], condition(op, field, "true")), Choice(match[3] or "", condition(op, field, "false"))]
    if match[4] is None:
        return [Choice(key, condition(op, field, key)) for key in all_keys(op, field.definition)]
    entries = [entry.rpartition("=") for entry in match[4].split("|")]
    return [Choice(text, condition(op, field, key) if key else "") for key, _, text in entries]


def fallback(op: Op, text: str) -> str:
    if text in ("undef", "poison"):
        return f"Fallback::{text.title()}"
    if not re.fullmatch(r"-?\d+", number := NUMBERS.get(text, text)):
        op.row.fail(f"'{text}' is no constant")
    return f"Fallback::Number, {number}"


def argument(op: Op, text: str) -> str:
    if re.fullmatch(r"-?\d+|true|false|undef|poison", text):
        return f"{{{{}}, false, {fallback(op, text)}}}"
    name, _, constant = text.partition("=")
    record = find_field(op, name.removesuffix("?")).record
    return f"{{{record}, {str(name.endswith('?')).lower()}{', ' + fallback(op, constant) if constant else ''}}}"


def intrinsic_column(op: Op) -> str | None:
    return "%custom(Call)" if "call" in op.row.columns else op.row.columns.get("intrinsic")


def variants(op: Op, pool: Pool) -> list[Variant]:
    dialect, column = op.row.dialect, intrinsic_column(op)
    is_implied = dialect in PREFIXES and (dialect != "llvm" or op.row.name.startswith("intr."))
    if column == "none" or CUSTOM.fullmatch(column or "") or (column is None and not is_implied):
        return []
    match = NAME_AND_ARGUMENTS.fullmatch("".join((column or "").split())) or op.row.fail("bad intrinsic column")
    template = match[1] or op.row.name.removeprefix("intr.")
    template = template if template.startswith("llvm.") else PREFIXES[dialect] + template
    operands = [group.name for group in op.operands if group.name != "op_bundle_operands"]
    words = operands if match[2] is None else filter(None, match[2].split(","))
    arguments = pool.array("IntrinsicArgument", [argument(op, word) for word in words])
    parts = re.split(r"\{(.*?)\}", template)
    found = []
    for picked in itertools.product(*(choices(op, part) if i % 2 else [Choice(part)] for i, part in enumerate(parts))):
        name = "".join(choice.text for choice in picked)
        conditions = pool.array("IntrinsicCondition", [choice.condition for choice in picked if choice.condition])
        found.append(Variant(name, f"  {{{quote(name)}, Opcode({op.code}), {conditions}, {arguments}}},\n"))
    return found


def generate(model: Model) -> dict[str, str]:
    pool = Pool()
    found = [variant for op in model.ops for variant in variants(op, pool)]
    by_name = sorted(range(len(found)), key=lambda index: found[index].name)
    hooks = {
        op.code: qualify(match[1], op.row.dialect)
        for op in model.ops
        if (match := CUSTOM.fullmatch(intrinsic_column(op) or ""))
    }
    declarations = "".join(
        f"namespace skerry::{namespace(dialect)} {{ void export{name}(FunctionExporter& exporter, OpRef op); }}\n"
        for dialect, name in dict.fromkeys(hooks.values())
    )
    cases = "".join(
        f"  case {code}: return {namespace(dialect)}::export{name};\n" for code, (dialect, name) in hooks.items()
    )
    source = f"""{BANNER}#include "llvm_bridge/export.hooks.h"
namespace skerry {{
namespace {{
using Part = FieldRef::Part;
using Test = IntrinsicCondition::Test;
using Fallback = IntrinsicArgument::Fallback;
{pool.text()}constexpr std::array<IntrinsicVariant, {len(found)}> variants = {{{{
{"".join(variant.record for variant in found)}}}}};
constexpr std::array<uint16_t, {len(found)}> byName = {{{",".join(map(str, by_name))}}};
}}
constinit const std::span<const IntrinsicVariant> intrinsicVariants = variants;
constinit const std::span<const uint16_t> intrinsicVariantsByName = byName;
ExportHook exportHookOf(Opcode opcode) {{
  switch (static_cast<unsigned>(opcode)) {{
{cases}  default: return nullptr;
  }}
}}
}}
"""
    return {
        "llvm_bridge/export.hooks.h": f'{BANNER}#pragma once\n#include "llvm_bridge/intrinsics.h"\n{declarations}',
        "llvm_bridge/intrinsic_tables.cpp": source,
    }
