"""Reads .ops files into rows, with their choices expanded and their templates applied."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn

from .cpp import camel

FIELD_COLUMNS = {"operands", "results", "attrs", "params"}
OP_COLUMNS = {
    *("operands", "results", "attrs", "successors", "regions", "traits", "verify", "symbols", "syntax", "doc"),
    *("default_dialect", "result_name"),
    "intrinsic",
    "call",
    "ptx",
    "chips",
    *("instruction", "words"),
}
NODE_COLUMNS = {"params", "syntax", "alias", "verify", "doc"}
COLUMNS = {
    "op": OP_COLUMNS,
    "template": OP_COLUMNS | NODE_COLUMNS,
    "attr": NODE_COLUMNS,
    "type": NODE_COLUMNS | {"instruction"},
    "enum": {"cases", "flags", "separator", "storage", "attr", "syntax", "doc"},
    "dialect": {"verify_attribute", "verify_argument", "verify_result"},
    "instruction": {"opcode", "class", "words", "needs"},
    "instruction_set": {"import"},
    "implicit": set(),
}
QUOTED = r'"(?:\\.|[^"\\])*"'
WORD = re.compile(rf'(?:{QUOTED}|[^\s"])+')
CODE = re.compile(rf'(?:{QUOTED}|(?!\s#\s)[^"])*')
HEAD = re.compile(r"(\w+)(?:\s+(\S+))?(?:\s+as\s+(\S+))?(?:\s+like\s+(.+))?")
CHOICES = re.compile(r"\{(.*?)\}")


class RowError(Exception):
    pass


@dataclass
class Row:
    kind: str
    name: str
    cpp: str
    templates: list[str]
    columns: dict[str, str]
    path: Path
    line: int

    @property
    def dialect(self) -> str:
        return self.path.parent.name

    @property
    def is_generated(self) -> bool:
        """Whether it comes from SPIR-V's grammar."""
        return self.path.stem.startswith("grammar_")

    def fail(self, message: str) -> NoReturn:
        raise RowError(f"{self.path}:{self.line}: error: {self.kind} {self.name}: {message}")

    def words(self, column: str) -> list[str]:
        return WORD.findall(self.columns.get(column, ""))

    def string(self, column: str) -> str | None:
        """The column's quoted strings, joined; None if the row lacks it."""
        if column not in self.columns:
            return None
        parts = self.words(column)
        if not all(re.fullmatch(QUOTED, part) for part in parts):
            self.fail(f"the {column} column takes quoted strings")
        return "".join(map(unquote, parts))


def unquote(word: str) -> str:
    if not word.startswith('"'):
        return word
    return re.sub(r"\\(.)", lambda match: {"n": "\n", "t": "\t"}.get(match[1], match[1]), word[1:-1])


def read_rows(path: Path) -> list[Row]:
    rows: list[Row] = []
    column, column_indent = "", 0
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if line.lstrip().startswith("#") or not line.strip():
            continue
        code = CODE.match(line) if " # " in line else None
        text, indent = (code[0] if code else line).strip(), len(line) - len(line.lstrip())
        if not indent:
            head = HEAD.fullmatch(text)
            if not head or head[1] not in COLUMNS:
                raise RowError(f"{path}:{number}: error: a row starts with one of {', '.join(COLUMNS)}")
            rows.append(Row(head[1], head[2] or "", head[3] or "", (head[4] or "").split(), {}, path, number))
            column = ""
        elif not rows:
            raise RowError(f"{path}:{number}: error: a column needs a row")
        elif column and indent > column_indent:
            rows[-1].columns[column] += " " + text
        else:
            column, _, value = text.partition(" ")
            if column not in COLUMNS[rows[-1].kind] or column in rows[-1].columns:
                rows[-1].fail(f"unknown or repeated column '{column}'")
            rows[-1].columns[column], column_indent = value.strip(), indent
    return [expanded for row in rows for expanded in expand_choices(row)]


def fill_choices(text: str, choices: list[str]) -> str:
    return re.sub(r"@(\d)", lambda match: choices[int(match[1]) - 1], text) if choices else text


def expand_choices(row: Row) -> Iterator[Row]:
    pattern = CHOICES.sub("{}", row.name)
    for choices in itertools.product(*(group.split(",") for group in CHOICES.findall(row.name))):
        name = pattern.format(*choices)
        cpp = fill_choices(row.cpp, [camel(choice) for choice in choices]) or camel(name)
        columns = {column: fill_choices(value, list(choices)) for column, value in row.columns.items()}
        templates = [fill_choices(template, list(choices)) for template in row.templates]
        yield replace(row, name=name, cpp=cpp, templates=templates, columns=columns)


def merge_columns(base: dict[str, str], own: dict[str, str]) -> dict[str, str]:
    merged = base | own
    for column in base.keys() & own.keys():
        both = f"{base[column]} {own[column]}"
        if column in FIELD_COLUMNS:
            merged[column] = " ".join({word.partition(":")[0]: word for word in WORD.findall(both)}.values())
        elif column == "traits":
            merged[column] = both
    return merged


def apply_templates(rows: list[Row]) -> None:
    """Gives each row the columns of the templates that it is `like`, which may be in any file."""
    known = {(row.dialect, row.cpp): row for kind in ("op", "template") for row in rows if row.kind == kind}

    def resolve(row: Row) -> dict[str, str]:
        names, row.templates = row.templates, []
        inherited: dict[str, str] = {}
        for name in names:
            if (key := qualify(name, row.dialect)) not in known:
                row.fail(f"there is no template '{name}'")
            inherited = merge_columns(inherited, resolve(known[key]))
        row.columns = merge_columns(inherited, row.columns)
        return row.columns

    for row in rows:
        resolve(row)
    for row in rows:
        row.columns = {column: value.replace("@name", row.name) for column, value in row.columns.items()}


def qualify(name: str, dialect: str) -> tuple[str, str]:
    """The dialect and the bare name of `name` or `namespace::name`."""
    namespace, _, bare = name.rpartition("::")
    return {"": dialect, "ll": "llvm"}.get(namespace, namespace), bare
