"""The op reference: python3 -m tablegen.reference DIALECTS_FOLDER OUTPUT_FOLDER"""

import sys
from collections.abc import Iterable
from pathlib import Path

from .model import Enum, Model, Node, Op, Table, load
from .rows import Row, RowError

NOTICE = "<!-- Generated from the op tables; README.md in this folder says how. Do not edit. -->"
INTRODUCTION = """# Op reference

Every op, attribute, type and enum that Skerry knows, as its row has it. [Op tables](../op-tables.md) explains the
notation: `?` is optional, `*` variadic, `=` a default or a type shared with another field. An op without `pure` or an
effect among its traits may read and write any memory.

These pages are generated. After changing a row, run this from the project's root:

```
PYTHONPATH=tools python3 -B -m tablegen.reference src/dialects docs/ops
```
"""
OP_FACTS = {
    "operands": "Operands",
    "results": "Results",
    "attrs": "Attributes",
    "successors": "Successors",
    "regions": "Regions",
    "traits": "Traits",
    "intrinsic": "Intrinsic",
    "chips": "Chips",
}


def code(text: str) -> str:
    return "`" + text.replace("\n", "\\n") + "`"


def entry(title: str, row: Row, facts: dict[str, str], prefix: str = "") -> list[str]:
    syntax = row.string("syntax")
    lines = [f"### {code(title)}", ""] + [row.columns.get("doc", ""), ""] * ("doc" in row.columns)
    if syntax is not None and prefix:
        lines.append(f"- Syntax: {code(prefix + syntax)}")
    return [*lines, *(f"- {label}: {code(text)}" for label, text in facts.items() if text), ""]


def op_entry(op: Op) -> list[str]:
    facts = {label: " ".join(op.row.words(column)) for column, label in OP_FACTS.items()}
    facts["Traits"] = " ".join(sorted(set(op.row.words("traits"))))
    return entry(op.name, op.row, facts, op.name)


def node_entry(node: Node) -> list[str]:
    name = ("!" if node.is_type else "#") + node.name
    return entry(name, node.row, {"Parameters": " ".join(node.row.words("params"))}, name)


def enum_entry(enum: Enum) -> list[str]:
    cases = " ".join(f"{case.spelling or case.cpp}={case.value}" for case in enum.cases)
    stored = f"#{enum.node.name}" if enum.node else enum.row.columns["storage"]
    return entry(enum.row.cpp, enum.row, {"Flags" if enum.separator else "Cases": cases, "Stored as": stored})


def section(title: str, entries: Iterable[list[str]]) -> list[str]:
    lines = [line for item in sorted(entries) for line in item]
    return [f"## {title}", "", *lines] if lines else []


def page(dialect: str, tables: list[Table]) -> str:
    nodes = [node for table in tables for node in table.nodes if not node.enum]
    lines = [
        *(NOTICE, "", f"# The {dialect} dialect", ""),
        *section("Ops", (op_entry(op) for table in tables for op in table.ops)),
        *section("Types", (node_entry(node) for node in nodes if node.is_type)),
        *section("Attributes", (node_entry(node) for node in nodes if not node.is_type)),
        *section("Enums", (enum_entry(enum) for table in tables for enum in table.enums)),
    ]
    return "\n".join(lines)


def generate(model: Model) -> dict[str, str]:
    files, index = {}, [INTRODUCTION, "| dialect | ops | attributes and types |", "|---|---|---|"]
    for dialect in dict.fromkeys(table.dialect for table in model.tables):
        tables = [table for table in model.tables if table.dialect == dialect]
        files[f"{dialect}.md"] = page(dialect, tables)
        ops, nodes = sum(len(table.ops) for table in tables), sum(len(table.nodes) for table in tables)
        index.append(f"| [{dialect}]({dialect}.md) | {ops} | {nodes} |")
    return files | {"README.md": "\n".join([*index, ""])}


def main() -> None:
    source, output = map(Path, sys.argv[1:])
    try:
        files = generate(load(source))
    except RowError as error:
        sys.exit(str(error))
    output.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (output / name).write_text(text)


if __name__ == "__main__":
    main()
