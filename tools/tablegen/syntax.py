"""text/syntax_tables.cpp: each row's `syntax` as the steps of text/syntax.h, and the declarations of its hooks."""

import re
from dataclasses import dataclass, replace

from .cpp import BANNER, namespace, quote
from .model import DIALECTS, AttrField, Model, Node, Op, ValueField
from .rows import Row, qualify, unquote

PIECE = re.compile(
    r"""(?P<escape>%%|\$\$) | (?P<mark>\{\{|\|\||\}\}(?!\})|%any\(|\n) | \$(?P<field>\w+)
    | %(?P<dictionary>(?:keyword_)?attrs)(?:\((?P<changes>[-+][^)]*)\))?
    | %(?P<directive>\w+)\((?P<arguments>(?:[^()]|\([^()]*\))*)\) | (?P<text>[^%$])""",
    re.VERBOSE,
)
# The directives that show one attribute, with the forms of shape that each can show.
VALUE_DIRECTIVES = {
    "full": None,
    "case": {"Enum"},
    "quoted": {"Enum"},
    "list": {"Array", "DenseArray"},
    "symbol": {"String"},
    "keyword": {"String"},
}
# For each table of hooks: the result and parameters of the parser, and the parameters of the printer.
HOOKS = {
    "op": ("void", "OpParser& parser", "OpPrinter& printer, OpRef op"),
    "node": ("void", "Parser& parser, MutableArrayRef<Attr> params", "Printer& printer, Attr node"),
    "value": ("Attr", "Parser& parser", "Printer& printer, Attr attr"),
}
MARK = r"[^\w$.]"
PADDING = 32  # TextBuffer::padding

Anchor = tuple[str, int]


@dataclass(frozen=True)
class Step:
    action: str
    field: int = 0
    first: int = 0
    second: int = 0
    text: str = ""
    anchor: Anchor | None = None  # What decides an optional part that starts with this step.


class Tables:
    """The generated arrays. Equal runs, lists, texts and hooks are stored once."""

    def __init__(self) -> None:
        self.steps = ["{}"]
        self.runs: dict[tuple[str, ...], int] = {}
        self.texts = ""
        self.lists, self.list_starts = [0], {tuple[int, ...](): 0}
        self.hooks: dict[str, dict[str, int]] = {kind: {} for kind in HOOKS}
        self.namers = {"nullptr": 0}
        self.declarations: dict[str, dict[str, None]] = {dialect: {} for dialect in DIALECTS}

    def text(self, text: str) -> int:
        if text not in self.texts:
            self.texts += text
        return self.texts.index(text)

    def numbers(self, items: list[int]) -> int:
        start = self.list_starts.setdefault(tuple(items), len(self.lists))
        if start == len(self.lists):
            self.lists += [len(items), *items]
        return start

    def record(self, step: Step) -> str:
        tokens = step.text.strip()
        literal = (
            f"{ord(tokens[0]) if tokens else 0}, {str(bool(re.fullmatch(MARK, tokens))).lower()}, {len(step.text)}"
        )
        anchor = step.anchor[0] if step.anchor and step.action == "Optional" else "End"
        head = f"Action::{step.action}, {step.field}, Action::{anchor}"
        return f"{{{head}, {literal}, {self.text(step.text)}, {step.first}, {step.second}}}"

    def run(self, steps: list[Step]) -> int:
        records = tuple(map(self.record, steps))
        start = self.runs.setdefault(records, len(self.steps))
        if start == len(self.steps):
            self.steps += [*records, "{}"]
        return start

    def declare(self, dialect: str, declaration: str) -> None:
        self.declarations[dialect][declaration] = None

    def hook(self, kind: str, name: str, row: Row) -> int:
        (dialect, bare), (result, parser, printer) = qualify(name, row.dialect), HOOKS[kind]
        self.declare(dialect, f"{result} parse{bare}({parser});\nvoid print{bare}({printer});\n")
        pair = f"{{{namespace(dialect)}::parse{bare}, {namespace(dialect)}::print{bare}}}"
        return self.hooks[kind].setdefault(pair, len(self.hooks[kind]))

    def namer(self, row: Row) -> int:
        name = row.columns.get("result_name")
        if not name:
            return 0
        if name.startswith('"'):
            function = f"[](OpRef, unsigned) {{ return std::string({quote(unquote(name))}); }}"
        else:
            dialect, bare = qualify(name, row.dialect)
            self.declare(dialect, f"std::string name{bare}(OpRef op, unsigned result);\n")
            function = f"{namespace(dialect)}::name{bare}"
        return self.namers.setdefault(function, len(self.namers))


def split_arguments(text: str) -> list[str]:
    return [part.strip() for part in re.findall(r"(?:[^,(]|\([^)]*\))+", text) if part.strip()]


def dictionary_fields(op: Op) -> list[int]:
    """Those that an attribute dictionary may show, in its order."""
    return sorted((i for i, attr in enumerate(op.attrs) if not attr.native), key=lambda i: op.attrs[i].name)


class Compiler:
    """Compiles one row. It knows the directives that ops and nodes share."""

    def __init__(self, tables: Tables, row: Row, attrs: list[AttrField], syntax: str) -> None:
        self.tables, self.row, self.attrs = tables, row, attrs
        self.source, self.at = syntax, 0
        self.shown: set[int] = set()

    def compile(self) -> int:
        return self.tables.run(self.sequence({""})[0])

    def sequence(self, ends: set[str]) -> tuple[list[Step], str]:
        """The steps up to one of `ends`, and which it was; "" is the end of the string."""
        steps, text, end = list[Step](), "", ""
        while self.at < len(self.source):
            piece = PIECE.match(self.source, self.at) or self.row.fail(f"bad syntax at '{self.source[self.at :]}'")
            self.at = piece.end()
            if piece[0] in ends:
                end = piece[0]
                break
            if piece["text"] or piece["escape"] or piece[0] in ("||", "}}"):
                text += piece[0][0] if piece["escape"] else piece[0]
            else:
                first, *rest = self.steps_for(piece)
                steps, text = [*steps, replace(first, text=text + first.text), *rest], ""
        if end not in ends:
            self.row.fail(f"the syntax lacks a closing {max(ends)}")
        return steps + [Step("Nothing", text=text)] * bool(text), end

    def steps_for(self, piece: re.Match[str]) -> list[Step]:
        if piece[0] == "{{":
            return [self.optional()]
        if piece[0] == "%any(":
            parts = self.sequence({")"})[0]
            if any(part.action != "Optional" or part.text for part in parts):
                self.row.fail("%any holds only optional parts")
            return [Step("AnyOrder", first=self.tables.run(parts))]
        if piece["field"]:
            return self.field(piece["field"])
        if piece["directive"]:
            return self.directive(piece["directive"], piece["arguments"])
        self.row.fail(f"only an op's syntax can have {piece[0]!r}")

    def optional(self) -> Step:
        present, end = self.sequence({"||", "}}"})
        absent = self.tables.run(self.sequence({"}}"})[0]) if end == "||" else 0
        anchor = next((step.anchor for step in present if step.anchor), None)
        if not anchor:
            self.row.fail("an optional part needs a field")
        return Step("Optional", anchor[1], self.tables.run(present), absent, anchor=anchor)

    def attr_index(self, name: str) -> int:
        index = next((i for i, attr in enumerate(self.attrs) if attr.name == name), None)
        return self.row.fail(f"the syntax names '{name}', which is no attribute") if index is None else index

    def show(self, action: str, name: str, first: int = 0) -> Step:
        self.shown.add(index := self.attr_index(name))
        return Step(action, index, first, anchor=("Field", index))

    def field(self, name: str) -> list[Step]:
        return [self.show("Unit" if self.attrs[self.attr_index(name)].shape.form == "Unit" else "Field", name)]

    def directive(self, name: str, text: str) -> list[Step]:
        arguments = split_arguments(text)
        if name in VALUE_DIRECTIVES and len(arguments) == 1:
            forms = VALUE_DIRECTIVES[name]
            if forms and self.attrs[self.attr_index(arguments[0])].shape.form not in forms:
                self.row.fail(f"%{name} cannot show '{arguments[0]}'")
            return [self.show(name.capitalize(), arguments[0])]
        if name == "with" and len(arguments) == 2:
            return [self.show("With", arguments[1], self.tables.hook("value", arguments[0], self.row))]
        if name == "struct":
            return [self.struct(arguments or ["*"])]
        if name == "custom" and arguments:
            anchors = [self.field(field)[0].anchor for field in arguments[1:]]
            return [replace(self.custom(arguments[0]), anchor=anchors[0] if anchors else None)]
        self.row.fail(f"bad directive %{name}({text})")

    def custom(self, name: str) -> Step:
        if not self.attrs:
            return Step("Whole", first=self.tables.hook("value", name, self.row))
        return Step("Custom", first=self.tables.hook("node", name, self.row))

    def struct(self, items: list[str]) -> Step:
        entries: dict[int, Step] = {}
        for item in items:
            if item == "*":
                added = [self.show("Field", a.name) for i, a in enumerate(self.attrs) if i not in self.shown]
            elif piece := re.fullmatch(r"%(\w+)\((.*)\)", item):
                added = self.directive(piece[1], piece[2])
            else:
                added = [self.show("Field", item)]
            entries |= {step.field: replace(step, text=self.attrs[step.field].name) for step in added}
        comma_may_follow = self.source[self.at :].lstrip("{} ").startswith(",")
        return Step("Struct", int(comma_may_follow), self.tables.run(list(entries.values())), anchor=("Struct", 0))


class EnumCompiler(Compiler):
    def field(self, name: str) -> list[Step]:
        return [Step("EnumValue")] if name == "value" else super().field(name)


class OpCompiler(Compiler):
    def __init__(self, tables: Tables, model: Model, op: Op, syntax: str) -> None:
        super().__init__(tables, op.row, op.attrs, syntax)
        self.model, self.op, self.groups = model, op, op.operands + op.results
        self.typed: set[int] = set()
        self.has_hook = False
        self.hidden: set[int] = set()

    def compile(self) -> int:
        # A dictionary hides what is shown after it too, which a first pass finds.
        self.sequence({""})
        self.hidden, self.shown, self.at = self.shown, set(), 0
        if not self.has_hook:
            self.check_types()
        return super().compile()

    def check_types(self) -> None:
        """Each type that the syntax leaves out must follow from the row, as in TypeInference."""
        known = {group.name for i, group in enumerate(self.groups) if i in self.typed or group.only_type}
        for _ in self.groups:
            known |= {group.name for group in self.groups if group.tied_to in known}
            known |= {
                group.tied_to for group in self.groups if group.name in known and group.tied_to and not group.derive
            }
        for group in self.groups:
            is_read = f"${group.name}" in self.source or (group in self.op.results and group.arity == "One")
            if is_read and group.name not in known:
                self.row.fail(f"the syntax does not show the type of '{group.name}', and the row does not imply it")

    def steps_for(self, piece: re.Match[str]) -> list[Step]:
        if piece[0] == "\n":
            return [Step("Newline")]
        if not piece["dictionary"]:
            return super().steps_for(piece)
        changes = split_arguments(piece["changes"] or "")
        hidden, kept = ([self.attr_index(change[1:]) for change in changes if change[0] == sign] for sign in "-+")
        shown = [i for i in dictionary_fields(self.op) if i not in self.hidden and i not in hidden]
        has_keyword = int(piece["dictionary"] != "attrs")
        return [Step("AttrDict", has_keyword, self.tables.numbers(shown), self.tables.numbers(kept))]

    def indices(self, text: str) -> list[int]:
        """Of the groups that `text` names."""
        count = len(self.op.operands)
        named = {"operands": list(range(count)), "results": list(range(count, len(self.groups)))}
        named |= {group.name: [i] for i, group in enumerate(self.groups)}
        for name in split_arguments(text):
            if name not in named:
                self.row.fail(f"the syntax names '{name}', which is no operand or result")
        return [index for name in split_arguments(text) for index in named[name]]

    def each(self, indices: list[int], one: str, several: str) -> list[Step]:
        """A step for each group, with commas between."""
        return [
            Step(one if self.groups[i].arity == "One" else several, i, text=", " * (n > 0), anchor=("Operands", i))
            for n, i in enumerate(indices)
        ]

    def field(self, name: str) -> list[Step]:
        for action, names in ("Region", self.op.regions), ("Successor", [edge.name for edge in self.op.successors]):
            if name in names:
                return [Step(action, names.index(name), anchor=(action, names.index(name)))]
        if name == "operands" or any(group.name == name for group in self.groups):
            return self.each(self.indices(name), "Operand", "Operands")
        return super().field(name)

    def directive(self, name: str, text: str) -> list[Step]:
        if name not in ("type", "bare_type", "fn"):
            return super().directive(name, text)
        text, _, kind = text.partition(" as ")
        inputs, results = (self.indices(side) for side in text.partition("->")[::2])
        self.typed.update(inputs + results)
        if name == "fn":
            return [Step("FunctionType", 0, self.tables.numbers(inputs), self.tables.numbers(results))]
        if name == "bare_type":
            steps = self.each(inputs, "BareType", "BareType")
            return [replace(step, first=self.kind_of(self.groups[step.field], kind)) for step in steps]
        if inputs and all(self.groups[i].arity == "One" for i in inputs):
            return self.each(inputs, "Type", "Type")
        return [Step("Types", first=self.tables.numbers(inputs), anchor=("Operands", inputs[0]))]

    def kind_of(self, group: ValueField, choice: str) -> int:
        if not choice and not group.choices and group.tied_to and not group.derive:
            return self.kind_of(self.groups[self.indices(group.tied_to)[0]], "")
        choice = choice or next(iter(group.choices), "")
        literal = {"ptr": "Pointer", "struct": "Struct", "array": "Array"}.get(choice.partition("<")[0])
        node = self.model.nodes.get(("llvm", literal) if literal else qualify(choice, self.row.dialect))
        return node.code if node else self.row.fail(f"%bare_type needs the kind of '{group.name}', after 'as'")

    def custom(self, name: str) -> Step:
        self.has_hook = True
        return Step("Custom", first=self.tables.hook("op", name, self.row))


def op_row(tables: Tables, model: Model, op: Op) -> str:
    syntax = op.row.string("syntax")
    run = 0 if syntax is None else OpCompiler(tables, model, op, syntax).compile()
    dialect = op.row.columns.get("default_dialect")
    if dialect and dialect not in DIALECTS:
        op.row.fail(f"there is no dialect '{dialect}'")
    default = DIALECTS.index(dialect) + 1 if dialect else 0
    return f"{{{run}, {tables.numbers(dictionary_fields(op))}, {default}, {tables.namer(op.row)}}}"


def node_row(tables: Tables, node: Node) -> str:
    syntax = node.row.string("syntax")
    if syntax is None:
        syntax = "<$value>" if node.enum else "<%struct()>" if node.params else ""
    run = (EnumCompiler if node.enum else Compiler)(tables, node.row, node.params, syntax).compile()
    alias = node.row.columns.get("alias", "")
    return f"{{{run}, {tables.text(alias)}, {len(alias)}}}"


def generate(model: Model) -> dict[str, str]:
    tables = Tables()
    op_rows, node_rows = ["{}"] * 256, list[str]()  # The ops of table 0 are ir/'s own, and have no syntax.
    first_op, first_node = [0] * 256, [0] * 256
    for table in model.tables:
        first_op[table.number], first_node[table.number] = len(op_rows), len(node_rows)
        op_rows += [op_row(tables, model, op) for op in table.ops]
        node_rows += [node_row(tables, node) for node in table.nodes]
    arrays: dict[str, list[str] | list[int]] = {
        "Step steps": tables.steps,
        "unsigned lists": tables.lists,
        "OpRow opRows": op_rows,
        "NodeRow nodeRows": node_rows,
        "uint16_t firstOpRow": first_op,
        "uint16_t firstNodeRow": first_node,
        "ResultNamer resultNamers": list(tables.namers),
    }
    arrays |= {f"{kind.capitalize()}Hooks {kind}Hooks": [*hooks, "{}"] for kind, hooks in tables.hooks.items()}
    head = f'{BANNER}#pragma once\n#include "text/parser.h"\n#include "text/printer.h"\n'
    files = {
        f"text/dialects/{dialect}.hooks.h": f"{head}namespace skerry::{namespace(dialect)} {{\n{''.join(lines)}}}\n"
        for dialect, lines in tables.declarations.items()
        if any(table.dialect == dialect for table in model.tables)
    }
    files["text/syntax_tables.cpp"] = "".join(
        [
            BANNER,
            *(f'#include "{name}"\n' for name in ["text/syntax.h", *files]),
            "namespace skerry::syntax {\n",
            f"constinit const char texts[] = {quote(tables.texts + ' ' * PADDING)};\n",
            *(f"constinit const {name}[] = {{{', '.join(map(str, items))}}};\n" for name, items in arrays.items()),
            "}\n",
        ]
    )
    return files
