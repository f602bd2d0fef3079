"""Joins the spirv dialect's rows with the `instruction` rows of its grammar, and makes a row for each that has none."""

import re
from dataclasses import dataclass, field, replace

from .cpp import camel
from .rows import Row, merge_columns

WORD = re.compile(r"(?:(\w+):)?(\w+)(?:\((\w+)\))?([?*]?)")
CASE_DETAILS = re.compile(r"(\S+?)=(\w+)(?:\((\S*)\))?(?:\[(\S*)\])?")
PLAIN_WORDS = {
    "id": "Id",
    "literal": "Literal",
    "number": "Number",
    "string": "String",
    "type": "TypeId",
    "symbol": "SymbolId",
}
SHAPES = {"Id": "any", "Literal": "i32", "Number": "any", "String": "string", "TypeId": "type", "SymbolId": "symbol"}
TRAITS = {
    **dict.fromkeys(("Arithmetic", "Bit", "Composite", "Constant-Creation", "Conversion"), "pure"),
    **dict.fromkeys(("Derivative", "Group", "Non-Uniform"), "convergent"),
}
# The operand groups that take the parameters of enums, and the scopes that are not constant.
ARGUMENTS, DYNAMIC = "operand_arguments", "dynamic"


@dataclass(frozen=True)
class Word:
    """As Word in dialects/spirv/encoding.h; `arity` is its mark."""

    name: str
    kind: str
    enum: str
    arity: str


@dataclass
class Enumerant:
    spelling: str
    value: int
    parameters: list[Word]
    needs: list[str]


@dataclass
class Instruction:
    row: Row
    words: list[Word]
    user: Row | None = None  # The op's or type's row.

    @property
    def opname(self) -> str:
        return self.row.words("opcode")[0]

    @property
    def number(self) -> int:
        return int(self.row.words("opcode")[1])

    @property
    def set(self) -> str:
        return [*self.row.words("opcode"), "Core"][2]

    @property
    def result(self) -> str:
        """`result`, `untyped_result` or nothing."""
        return next((word for word in self.row.words("words") if ":" not in word), "")

    @property
    def is_type(self) -> bool:
        return self.opname.startswith("OpType")


@dataclass
class Grammar:
    sets: list[Row] = field(default_factory=list)
    instructions: dict[str, Instruction] = field(default_factory=dict)
    enumerants: dict[str, list[Enumerant]] = field(default_factory=dict)

    def takes_arguments(self, word: Word) -> bool:
        """Whether the enum's parameters are values. Those of memory operands are attributes, as in MLIR."""
        cases = self.enumerants[word.enum] if word.kind == "Enum" and word.enum != "MemoryAccess" else []
        return any(case.parameters for case in cases)


def snake(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def read_word(text: str, row: Row) -> Word:
    match = WORD.fullmatch(text) or row.fail(f"bad word '{text}'")
    kind = "ConstantId" if match[3] else PLAIN_WORDS.get(match[2], "Enum")
    return Word(match[1] or "", kind, match[2] if kind == "Enum" else match[3] or "", match[4])


def read_words(row: Row) -> list[Word]:
    """Less the result. Several last ids that may be absent become one variadic word."""
    words = [read_word(text, row) for text in row.words("words") if ":" in text]
    while len(words) > 1 and all(word.kind == "Id" and word.arity for word in words[-2:]):
        words[-2:] = [Word("rest", "Id", "", "*")]
    return words


def take_enumerants(row: Row) -> list[Enumerant]:
    """Takes the parameters and needs off the row's cases."""
    column = "flags" if "flags" in row.columns else "cases"
    found: dict[int, Enumerant] = {}
    for match in filter(None, map(CASE_DETAILS.fullmatch, row.words(column))):
        parameters = [read_word(text, row) for text in (match[3] or "").split(",") if text]
        needs = match[4].split(",") if match[4] else []
        found.setdefault(int(match[2], 0), Enumerant(match[1], int(match[2], 0), parameters, needs))
    row.columns[column] = CASE_DETAILS.sub(r"\1=\2", row.columns[column])
    return sorted(found.values(), key=lambda case: case.value)


def attribute_field(word: Word) -> str:
    shape = word.enum or SHAPES[word.kind]
    return f"{word.name}:" + (f"array<{shape}>?" if word.arity == "*" else shape + word.arity)


def comma_list(parts: list[tuple[str, str]], start: str) -> str:
    """Syntax for the parts, each with its arity; `start` comes before the first."""
    texts = [(", " if index else start) + text for index, (text, _) in enumerate(parts)]
    return "".join(f"{{{{{text}}}}}" if arity else text for text, (_, arity) in zip(texts, parts, strict=True))


def default_op_columns(instruction: Instruction, grammar: Grammar) -> dict[str, str]:
    """`spirv.Name <Enum> %a, %b {attributes} : (types) -> type`"""
    groups = [(word.name, word.arity) for word in instruction.words if word.kind == "Id"]
    groups += [(ARGUMENTS, "*")] * any(map(grammar.takes_arguments, instruction.words))
    attrs, leading = list[str](), ""
    for word in instruction.words:
        attrs += [attribute_field(word)] * (word.kind != "Id")
        attrs += [f"{word.name}_alignment:i32?"] * (word.enum == "MemoryAccess")
        leading += f" ${word.name}" if word.enum and not word.arity else ""
    operands = comma_list([(f"${name}", arity) for name, arity in groups], " ")
    return {
        "operands": " ".join(f"{name}:any{arity}" for name, arity in groups),
        "results": "result:any" + "?" * (instruction.set != "Core") if instruction.result else "",
        "attrs": " ".join(attrs),
        "traits": TRAITS.get(instruction.row.columns.get("class", ""), ""),
        "verify": "Alignments" * any(word.enum == "MemoryAccess" for word in instruction.words),
        "syntax": f'"{leading}{operands}%attrs : %fn(operands -> results)"',
    }


def default_type_row(instruction: Instruction) -> Row:
    vendor, _, bare = instruction.row.name.rpartition(".")
    name = f"{vendor.lower()}." * (vendor not in ("", "KHR")) + snake(bare.removeprefix("Type"))
    parts = [
        (
            f"%list({word.name})" if word.arity == "*" else f"%case({word.name})" if word.enum else f"${word.name}",
            word.arity,
        )
        for word in instruction.words
    ]
    columns = {"params": " ".join(map(attribute_field, instruction.words)), "syntax": f'"{comma_list(parts, "<")}>"'}
    cpp = instruction.opname.removeprefix("Op")
    return replace(instruction.row, kind="type", name=name, cpp=cpp, columns=columns if parts else {})


def read_grammar(rows: list[Row]) -> Grammar:
    grammar = Grammar(sets=[row for row in rows if row.kind == "instruction_set"])
    for row in rows:
        if row.kind == "instruction":
            grammar.instructions[row.name] = Instruction(row, read_words(row))
        elif row.kind == "enum" and row.path.stem == "grammar_enums":
            grammar.enumerants[row.name] = take_enumerants(row)
    return grammar


def join_grammar(tables: list[list[Row]]) -> Grammar:
    """Call once the templates are applied. The new rows go to the tables of their instructions."""
    rows = [row for table in tables for row in table if row.dialect == "spirv"]
    grammar = read_grammar(rows)
    for row in rows:
        name = row.columns.get("instruction", row.cpp if row.kind == "type" else row.name)
        if row.kind in ("op", "type", "implicit") and name in grammar.instructions:
            grammar.instructions[name].user = row
        elif row.kind == "implicit" or "instruction" in row.columns:
            row.fail("the grammar has no such instruction")
    table_at = {table[0].path: table for table in tables if table}
    for instruction in grammar.instructions.values():
        if not instruction.user:
            op = replace(instruction.row, kind="op", cpp=camel(instruction.row.name), columns={})
            instruction.user = default_type_row(instruction) if instruction.is_type else op
            table_at[instruction.row.path].append(instruction.user)
        user = instruction.user
        if user.kind == "op" and "syntax" not in user.columns:
            defaults = default_op_columns(instruction, grammar)
            user.columns = merge_columns(defaults, user.columns)
    return grammar
