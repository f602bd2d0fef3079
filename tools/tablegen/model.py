"""What the rows mean: ops, attributes, types and enums, with their fields."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .cpp import identifier, namespace
from .rows import Row, apply_templates, qualify, read_rows, unquote
from .spirv_rows import Grammar, join_grammar

DIALECTS = "builtin func cf ub arith gpu dlti llvm nvvm rocdl vcix spirv ptx r600".split()  # As in ir/schema.h.
SCALAR = re.compile(r"[su]?i\d+|b?f16|f32|f64|index")
PLAIN_SHAPES = {
    "any": "Any",
    "unit": "Unit",
    "string": "String",
    "symbol": "Symbol",
    "symbolpath": "SymbolPath",
    "type": "Type",
    "array": "Array",
    "dict": "Dictionary",
    "elements": "Elements",
    "loc": "Location",
}
EFFECTS = {"pure", "reads", "writes", "allocates", "may_trap"}
FLAG_BITS, ALIGNMENT_BITS = 32, 6


@dataclass
class Case:
    cpp: str
    spelling: str
    value: int


@dataclass
class Enum:
    row: Row
    cases: list[Case]
    separator: str
    node: "Node | None" = None

    @property
    def cpp(self) -> str:
        return f"{namespace(self.row.dialect)}::{self.row.cpp}"

    @property
    def limit(self) -> int:
        limit = 0
        for case in self.cases:
            limit = limit | case.value if self.separator else max(limit, case.value)
        return limit


@dataclass
class Shape:
    """As AttrShape in ir/schema.h."""

    form: str
    text: str
    type: str = ""
    enum: Enum | None = None
    node: "Node | None" = None
    element: "Shape | None" = None
    range: tuple[int, int] | None = None
    hook: tuple[str, str] | None = None

    @property
    def is_number(self) -> bool:
        return self.form in ("Unit", "Bool", "Integer", "Alignment", "Enum")


@dataclass
class AttrField:
    name: str
    shape: Shape
    presence: str
    default: str | None
    native: bool
    slot: int = 0
    shift: int = 0
    width: int = 0

    def default_number(self) -> int:
        if self.default is None:
            return 0
        if self.shape.enum:
            return next(case.value for case in self.shape.enum.cases if self.default in (case.cpp, case.spelling))
        return int({"true": "1", "false": "0"}.get(self.default, self.default), 0)


@dataclass
class ValueField:
    name: str
    text: str
    choices: list[str]
    arity: str
    tied_to: str = ""
    derive: str = ""

    @property
    def only_type(self) -> str | None:
        """The one type that is allowed, if there is one."""
        if len(self.choices) == 1 and re.fullmatch(rf"{SCALAR.pattern}|ptr|\w+<.*>", self.choices[0]):
            return self.choices[0]
        return None


@dataclass
class SuccessorField:
    name: str
    has_arguments: bool
    variadic: bool
    sizes_name: str
    before_group: str


@dataclass
class Node:
    """A dialect's attribute or type."""

    row: Row
    name: str
    cpp: str
    code: int
    enum: Enum | None = None
    params: list[AttrField] = field(default_factory=list)

    @property
    def is_type(self) -> bool:
        return self.row.kind == "type"


@dataclass
class Op:
    row: Row
    name: str
    code: int
    operands: list[ValueField]
    results: list[ValueField]
    attrs: list[AttrField]
    successors: list[SuccessorField]
    regions: list[str]
    variadic_regions: bool
    traits: set[str]

    def field_ref(self, name: str) -> tuple[str, AttrField | ValueField] | None:
        """The field's FieldRef (dialects/llvm/field_key.h) as C++, and the field."""
        parts: dict[str, Sequence[AttrField | ValueField]]
        parts = {"Attribute": self.attrs, "Operand": self.operands, "Result": self.results}
        for part, fields in parts.items():
            for index, found in enumerate(fields):
                if found.name == name:
                    return f"{{Part::{part}, {index}}}", found
        return None


@dataclass
class Table:
    """One .ops file."""

    path: Path
    number: int
    ops: list[Op] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    enums: list[Enum] = field(default_factory=list)

    @property
    def dialect(self) -> str:
        return self.path.parent.name

    @property
    def stem(self) -> str:
        return f"dialects/{self.dialect}/{self.path.stem}"


@dataclass
class Model:
    tables: list[Table] = field(default_factory=list)
    dialect_rows: dict[str, Row] = field(default_factory=dict)
    enums: dict[tuple[str, str], Enum] = field(default_factory=dict)
    nodes: dict[tuple[str, str], Node] = field(default_factory=dict)
    spirv_grammar: Grammar = field(default_factory=Grammar)

    @property
    def ops(self) -> list[Op]:
        return [op for table in self.tables for op in table.ops]

    def table_of(self, row: Row) -> Table:
        return next(table for table in self.tables if table.path == row.path)


def split_outside_brackets(text: str, separator: str) -> list[str]:
    parts, depth = [""], 0
    for character in text:
        depth += (character == "<") - (character == ">")
        if character == separator and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return parts


def read_enum(row: Row) -> Enum:
    is_flags, cases = "flags" in row.columns, list[Case]()
    for word in row.words("flags" if is_flags else "cases"):
        match = re.fullmatch(r'(?:(\w+):(?!:))?(".*"|[^=]+)(?:=(\w+))?', word) or row.fail(f"bad case '{word}'")
        following = max(1, cases[-1].value * 2) if is_flags and cases else cases[-1].value + 1 if cases else is_flags
        spelling = unquote(match[2])
        cpp = identifier(match[1] or spelling.lstrip("_"))
        cases.append(Case(cpp, spelling, int(match[3], 0) if match[3] else int(following)))
    if not cases or not {"storage", "attr"} & row.columns.keys():
        row.fail("an enum needs cases, and a storage or attr column")
    return Enum(row, cases, (row.string("separator") or "|") if is_flags else "")


def read_shape(text: str, row: Row, model: Model) -> Shape:
    base, *hooks = split_outside_brackets(text, "&")
    shape = Shape(PLAIN_SHAPES.get(base, "Any"), text, hook=qualify(hooks[0], row.dialect) if hooks else None)
    name, _, storage = base.partition("/")
    key = qualify(name, row.dialect)
    if base in PLAIN_SHAPES:
        pass
    elif base in ("bool", "align"):
        shape.form, shape.type = ("Bool", "i1") if base == "bool" else ("Alignment", "i64")
    elif match := re.fullmatch(rf"({SCALAR.pattern})(?:\[(-?\d+)\.\.(-?\d+)\])?", base):
        shape.form, shape.type = "Float" if "f" in match[1] else "Integer", match[1]
        shape.range = (int(match[2]), int(match[3])) if match[2] else None
    elif match := re.fullmatch(r"array<(.*)>", base):
        shape.form, shape.element = "Array", read_shape(match[1], row, model)
    elif match := re.fullmatch(r"dense<(.*)>", base):
        shape.form, shape.type = "DenseArray", match[1]
    elif enum := model.enums.get(key):
        shape.form, shape.enum, shape.type = "Enum", enum, storage or enum.row.columns.get("storage", "")
        shape.node = None if shape.type else enum.node
    elif node := model.nodes.get(key):
        shape.form, shape.node = "Node", node
    elif re.fullmatch(r"[A-Z]\w*", key[1]):
        shape.hook = key
    else:
        row.fail(f"unknown shape '{base}'")
    return shape


def read_attr_fields(row: Row, column: str, model: Model) -> list[AttrField]:
    fields = []
    for word in row.words(column):
        match = re.fullmatch(r"([\w.]+):([^?=!]+)(\?)?(?:=(.+?))?(!)?", word) or row.fail(f"bad field '{word}'")
        shape = read_shape(match[2], row, model)
        presence = "Optional" if match[3] or shape.form == "Unit" else "Defaulted" if match[4] else "Required"
        fields.append(attr := AttrField(match[1], shape, presence, match[4], bool(match[5])))
        try:
            if shape.is_number:
                attr.default_number()
        except (StopIteration, ValueError):
            row.fail(f"bad default in '{word}'")
    return fields


def lay_out(attrs: list[AttrField]) -> None:
    """Packs small fields into the flags while they fit, and gives slots to the others."""
    shift = 0
    for attr in attrs:
        marks_absence = attr.presence != "Defaulted"
        limit = attr.shape.enum.limit if attr.shape.enum else 1
        widths = {"Unit": 1, "Alignment": ALIGNMENT_BITS * marks_absence}
        width = widths.get(attr.shape.form, (limit + marks_absence).bit_length())
        if attr.shape.is_number and attr.shape.form != "Integer" and width < FLAG_BITS and shift + width <= FLAG_BITS:
            attr.shift, attr.width = shift, width
            shift += width
    # A packed alignment has a slot too, for a value that is no power of two.
    stored = [attr for attr in attrs if not attr.width] + [a for a in attrs if a.width and a.shape.form == "Alignment"]
    for slot, attr in enumerate(stored):
        attr.slot = slot


def read_value_fields(row: Row, column: str) -> list[ValueField]:
    fields = []
    for word in row.words(column):
        pattern = r"(\w+):([^=?*]*)(?:=(?:([\w:]+)\((\w+)\)|(\w+)))?([?*]?)"
        match = re.fullmatch(pattern, word) or row.fail(f"bad field '{word}'")
        choices = [] if match[2] in ("", "any") else split_outside_brackets(match[2], "|")
        arity = {"": "One", "?": "Optional", "*": "Variadic"}[match[6]]
        fields.append(ValueField(match[1], match[2], choices, arity, match[4] or match[5] or "", match[3] or ""))
    return fields


def read_successor(word: str, row: Row) -> SuccessorField:
    match = re.fullmatch(r"(\w+)(\(\))?(?:(\*)(\w*))?(?:@(\w+))?", word) or row.fail(f"bad successor '{word}'")
    return SuccessorField(match[1], bool(match[2]), bool(match[3]), match[4] or "", match[5] or "")


def read_op(row: Row, code: int, model: Model) -> Op:
    traits = set(row.words("traits"))
    traits = traits - {"pure"} if traits & EFFECTS else traits | {"reads", "writes"}
    regions = row.words("regions")
    op = Op(
        row,
        f"{row.dialect}.{row.name}",
        code,
        read_value_fields(row, "operands"),
        read_value_fields(row, "results"),
        read_attr_fields(row, "attrs", model),
        [read_successor(word, row) for word in row.words("successors")],
        [name.rstrip("*") for name in regions],
        any(name.endswith("*") for name in regions),
        traits,
    )
    lay_out(op.attrs)
    if sum(group.arity != "One" for group in op.operands) > 1:
        op.traits.add("operand_segments")
    names = [group.name for group in op.operands + op.results]
    for group in op.operands + op.results:
        if group.tied_to and group.tied_to not in names:
            row.fail(f"'{group.name}' is tied to '{group.tied_to}', which is no operand or result")
    return op


def declare(row: Row, table: Table, model: Model) -> None:
    """Enters what other rows may name."""
    code = table.number << 8 | len(table.nodes)
    if row.kind == "dialect":
        model.dialect_rows[row.dialect] = row
    elif row.kind == "enum":
        table.enums.append(enum := read_enum(row))
        model.enums[row.dialect, row.cpp] = enum
        if "attr" in row.columns:
            enum.node = Node(row, f"{row.dialect}.{row.columns['attr']}", f"{row.cpp}Kind", code, enum)
            table.nodes.append(enum.node)
    elif row.kind in ("attr", "type"):
        table.nodes.append(node := Node(row, f"{row.dialect}.{row.name}", row.cpp, code))
        model.nodes[row.dialect, row.cpp] = node


def load(folder: Path) -> Model:
    model, rows = Model(), list[list[Row]]()
    for number, dialect in enumerate(DIALECTS):
        for index, path in enumerate(sorted((folder / dialect).glob("*.ops")), 1):  # Table 0 is ir/'s own.
            model.tables.append(Table(path, number << 4 | index))
            rows.append(read_rows(path))
            if index > 15:
                rows[-1][0].fail("a dialect has at most 15 tables")
    apply_templates([row for table_rows in rows for row in table_rows])
    model.spirv_grammar = join_grammar(rows)
    for table, table_rows in zip(model.tables, rows, strict=True):
        for row in table_rows:
            declare(row, table, model)
    for table, table_rows in zip(model.tables, rows, strict=True):
        for node in table.nodes:
            node.params = read_attr_fields(node.row, "params", model)
        for row in table_rows:
            if row.kind == "op":
                table.ops.append(read_op(row, table.number << 8 | len(table.ops), model))
        if max(len(table.ops), len(table.nodes)) > 256:
            table_rows[-1].fail("a table has at most 256 ops, and as many attributes and types")
    return model
