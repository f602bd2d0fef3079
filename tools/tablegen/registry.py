"""dialects/registry.cpp: the index of all tables, and the hash tables that find a row by its name."""

from .cpp import BANNER
from .model import DIALECTS, Model, Node, Op


def name_hash(name: str) -> int:
    """FNV-1a, as in ir/schema.cpp."""
    value = 2166136261
    for byte in name.encode():
        value = (value ^ byte) * 16777619 & 0xFFFFFFFF
    return value


def name_index(variable: str, rows: list[Op] | list[Node]) -> str:
    """Open addressing, at most half full; 0 marks a free place."""
    places, seen = [0] * (2 << len(rows).bit_length()), set()
    for row in rows:
        if row.name in seen:
            row.row.fail("this name has two rows")
        seen.add(row.name)
        at = name_hash(row.name) % len(places)
        while places[at]:
            at = (at + 1) % len(places)
        places[at] = row.code
    return (
        f"static constexpr uint16_t {variable}Places[] = {{{','.join(map(str, places))}}};\n"
        f"extern constinit const std::span<const uint16_t> {variable}Index = {variable}Places;\n"
    )


def list_function(element: str, name: str, codes: list[int]) -> str:
    items = ",".join(f"{element}({code})" for code in codes)
    return f"std::span<const {element}> {name}() {{ static constexpr {element} all[] = {{{items}}}; return all; }}\n"


def generate(model: Model) -> dict[str, str]:
    ops = {table.number: f"ops{table.number}" for table in model.tables if table.ops} | {0: "pseudoOps"}
    nodes = {table.number: f"nodes{table.number}" for table in model.tables if table.nodes}
    present = {table.dialect for table in model.tables}
    dialect_pointers = [f"&{name}Dialect" if name in present else "nullptr" for name in DIALECTS]
    all_nodes = [node for table in model.tables for node in table.nodes]
    text = "".join(
        [
            f'{BANNER}#include "ir/schema.h"\nnamespace skerry {{\n',
            *(f"extern const OpDef {name}[];\n" for name in ops.values()),
            *(f"extern const AttrDef {name}[];\n" for name in nodes.values()),
            *(f"extern const DialectDef {name}Dialect;\n" for name in sorted(present)),
            f"constinit const OpDef* const opTables[] = {{{','.join(ops.get(i, '{}') for i in range(256))}}};\n",
            f"constinit const AttrDef* const attrTables[] = {{{','.join(nodes.get(i, '{}') for i in range(256))}}};\n",
            f"constinit const DialectDef* const dialectDefs[] = {{{','.join(dialect_pointers)}}};\n",
            list_function("Opcode", "allOpcodes", [op.code for op in model.ops]),
            list_function("Kind", "allDialectKinds", [node.code for node in all_nodes]),
            name_index("op", model.ops),
            name_index("attr", [node for node in all_nodes if not node.is_type]),
            name_index("type", [node for node in all_nodes if node.is_type]),
            "}\n",
        ]
    )
    return {"dialects/registry.cpp": text}
