"""dialects/spirv/grammar.h, and the tables of dialects/spirv/encoding_tables.h."""

from collections.abc import Sequence

from .cpp import BANNER, Pool, identifier, quote
from .model import Model, Node, Op
from .rows import Row
from .spirv_rows import ARGUMENTS, DYNAMIC, Enumerant, Instruction, Word, read_words, snake

NONE = 255
ARITIES = {"": "One", "?": "Optional", "*": "Variadic"}
LOW_OPCODES = 512


def index_of(names: Sequence[str], name: str) -> int:
    return names.index(name) if name in names else NONE


def is_alignment(op: Op, index: int) -> bool:
    """Whether the attribute is the parameter of a memory operand's Aligned."""
    before = op.attrs[index - 1].shape.enum if index else None
    return bool(before and before.row.name == "MemoryAccess")


def op_fields(op: Op, words: list[Word]) -> list[int]:
    """Each word's field: by name if the row gives its own words, and else in order."""
    groups, attrs = [group.name for group in op.operands], [attr.name for attr in op.attrs]
    if "words" in op.row.columns:
        return [(groups if word.kind == "Id" else attrs).index(word.name) for word in words]
    values = [i for i, name in enumerate(groups) if name not in (ARGUMENTS, DYNAMIC)]
    others = [i for i in range(len(attrs)) if not is_alignment(op, i)]
    arities = [ARITIES[word.arity] for word in words if word.kind == "Id"]
    if arities != [op.operands[i].arity for i in values] or len(words) != len(values + others):
        op.row.fail(f"its fields do not match the instruction's words: {' '.join(word.name for word in words)}")
    return [(values if word.kind == "Id" else others).pop(0) for word in words]


class Writer:
    def __init__(self, model: Model) -> None:
        self.model, self.grammar, self.pool = model, model.spirv_grammar, Pool()
        self.tables = [table for table in model.tables if table.dialect == "spirv"]
        self.ops = {id(op.row): op for table in self.tables for op in table.ops}
        self.nodes = {id(node.row): node for table in self.tables for node in table.nodes}
        self.sets = ["Core", *(row.name for row in self.grammar.sets)]
        self.instructions = sorted(
            self.grammar.instructions.values(), key=lambda each: (self.sets.index(each.set), each.number)
        )

    def availability(self, needs: list[str]) -> str:
        versions = [identifier(need) for need in needs if need.startswith("v1.")]
        until = [identifier(need.removeprefix("until_")) for need in needs if need.startswith("until_")]
        extensions = [need for need in needs if need.startswith("SPV_")]
        capabilities = [need for need in needs if need[0].isupper() and need not in extensions]
        parts = [
            self.pool.array("Capability", [f"Capability::{name}" for name in capabilities]),
            self.pool.array("Extension", [f"Extension::{name}" for name in extensions]),
            f"Version::{max(versions, default='v1_0')}",
            f"Version::{until[0]}" if until else "latestVersion",
            str("reserved" in needs).lower(),
        ]
        return "&" + self.pool.add("needs", f"constexpr Availability @@{{{', '.join(parts)}}};")

    def words(self, words: list[Word], fields: list[int] | None = None, op: Op | None = None) -> str:
        groups, records = [group.name for group in op.operands] if op else [], []
        for word, field in zip(words, fields or [NONE] * len(words), strict=True):
            group = DYNAMIC if word.kind == "ConstantId" else ARGUMENTS if self.grammar.takes_arguments(word) else ""
            kind = f"{word.enum}Kind" if word.enum else "Kind()"
            records.append(
                f"{{WordKind::{word.kind}, Arity::{ARITIES[word.arity]}, {field}, {index_of(groups, group)}, {kind}}}"
            )
        return self.pool.array("Word", records)

    def encoding(self, instruction: Instruction) -> str:
        op, node = self.ops.get(id(instruction.user)), self.nodes.get(id(instruction.user))
        words, fields = instruction.words, None
        if op and op.row.columns.get("words") != "irregular":
            words = read_words(op.row) if "words" in op.row.columns else words
            fields = op_fields(op, words)
        elif node and node.row.is_generated:
            fields = list(range(len(words)))
        is_constant = instruction.row.columns.get("class") == "Constant-Creation" or "Constant" in instruction.opname
        flags = [instruction.result == "result", bool(instruction.result), fields is not None]
        flags.append(is_constant and instruction.set == "Core")
        parts = [
            quote(instruction.opname),
            self.words(words, fields, op),
            self.availability(instruction.row.words("needs")),
            str(instruction.number),
            f"Opcode({op.code if op else 0})",
            f"Kind({node.code if node else 0})",
            f"InstructionSet::{instruction.set}",
            *(str(flag).lower() for flag in flags),
        ]
        return f"{{{', '.join(parts)}}}"

    def enumerant(self, enum: str, case: Enumerant) -> str:
        has_attribute = enum == "Decoration" or (case.parameters and enum != "ExecutionMode")
        attribute = quote(snake(case.spelling) if has_attribute else "")
        return f"{{{case.value}U, {self.words(case.parameters)}, {self.availability(case.needs)}, {attribute}}}"

    def by_table(self, rows_of: dict[int, Sequence[Op | Node]]) -> str:
        places = {id(each.user): index + 1 for index, each in enumerate(self.instructions)}
        lists = [[str(places.get(id(item.row), 0)) for item in rows_of.get(number, [])] for number in range(16)]
        return f"{{{', '.join(self.pool.array('uint16_t', items) for items in lists)}}}"

    def source(self) -> str:
        low = {each.number: index + 1 for index, each in enumerate(self.instructions) if each.set == "Core"}
        decorations = self.grammar.enumerants["Decoration"]
        by_name = sorted(range(len(decorations)), key=lambda index: snake(decorations[index].spelling))
        enumerants = [
            self.pool.array("Enumerant", [self.enumerant(enum, case) for case in cases])
            for enum, cases in self.grammar.enumerants.items()
        ]
        spans = {
            ("Encoding", "encodings"): list(map(self.encoding, self.instructions)),
            ("uint16_t", "encodingByNumber"): [str(low.get(number, 0)) for number in range(LOW_OPCODES)],
            ("InstructionSetInfo", "instructionSets"): ["{}", *map(set_info, self.grammar.sets)],
            ("std::span<const Enumerant>", "enumerants"): enumerants,
            ("uint16_t", "decorationsByName"): list(map(str, by_name)),
        }
        records = [
            f"constinit const std::span<const {element}> {name} = {self.pool.array(element, items)};\n"
            for (element, name), items in spans.items()
        ]
        ops = self.by_table({table.number & 15: table.ops for table in self.tables})
        nodes = self.by_table({table.number & 15: table.nodes for table in self.tables})
        return (
            f'{BANNER}#include "dialects/spirv/encoding_tables.h"\nnamespace skerry::spirv::tables {{\n'
            f"namespace {{\n{self.pool.text()}}}\n{''.join(records)}"
            f"constinit const uint16_t* const encodingByOp[] = {ops};\n"
            f"constinit const uint16_t* const encodingByType[] = {nodes};\n}}\n"
        )

    def header(self) -> str:
        enums = {name: self.model.enums["spirv", name] for name in self.grammar.enumerants}
        lines = [
            f"{BANNER}#pragma once",
            *(f'#include "dialects/spirv/grammar_{table}.ops.h"' for table in ("core", "enums")),
            "namespace skerry::spirv {",
            f"enum class InstructionSet : uint8_t {{ {', '.join(self.sets)} }};",
            f"inline constexpr Version latestVersion = Version::{enums['Version'].cases[-1].cpp};",
            f"inline constexpr size_t capabilityCount = {enums['Capability'].limit + 1};",
            f"inline constexpr size_t extensionCount = {enums['Extension'].limit + 1};",
            *(f"constexpr Kind kindOf({name}) {{ return {name}Kind; }}" for name in enums),
        ]
        return "\n".join([*lines, "}\n"])


def set_info(row: Row) -> str:
    name, *rest = row.words("import")
    return f"{{{quote(name)}, {str(bool(rest)).lower()}}}"


def generate(model: Model) -> dict[str, str]:
    writer = Writer(model)
    return {"dialects/spirv/grammar.h": writer.header(), "dialects/spirv/encoding_tables.cpp": writer.source()}
