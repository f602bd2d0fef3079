"""The nvvm dialect's `ptx`, `call` and `chips` columns, compiled to the steps of dialects/nvvm/form_steps.h."""

import re
from dataclasses import dataclass

from .cpp import BANNER, quote
from .model import AttrField, Model, Op, ValueField

FAMILIES = {"sm_100f": "sm_103f", "sm_120f": "sm_121f"}  # The other member of each family that has two.
CONDITION = re.compile(r"(!?\w+(?:=[\w,.]+)?(?:&!?\w+(?:=[\w,.]+)?)*)\?")
FIELD = re.compile(r"\$(?:\((\w+)\)|(\w+))(?:#(\d))?")
DIRECTIVE = re.compile(r"%(\w+)(?:\(([^()]*)\))?")
NUMBER = re.compile(r"-?\d+")
FALLBACK = re.compile(r"=(-?\d+)")
CHIPS_WORD = re.compile(r"[\w.+]+")


@dataclass
class Step:
    action: str
    field: str = "{}"
    number: int = 0
    text: str = ""
    skip: int = 0
    option: str = "None"


@dataclass
class Shared:
    """What the steps of all rows index."""

    field_names: set[str]
    needs: dict[str, int]
    hooks: dict[str, int]


def chip_set(word: str) -> str:
    if word == "never":
        return "ChipSet{}"
    if chip := re.fullmatch(r"before_(\w+)", word):
        return f"ChipSet{{ChipSet::only(Chip::{chip[1]}).bits - 1}}"
    if word.endswith("f"):
        return f"ChipSet::family(Chip::{word}, Chip::{FAMILIES.get(word, word)})"
    return f"ChipSet::{'only' if word.endswith('a') else 'since'}(Chip::{word})"


def branch(alternatives: list[tuple[list[Step], list[Step]]]) -> list[Step]:
    """Joins (tests, body) pairs: a failed test skips to the next pair, and a body to the end."""
    steps: list[Step] = []
    for tests, body in reversed(alternatives):
        body = body + [Step("Skip", skip=len(steps))] * bool(steps)
        for position, test in enumerate(reversed(tests)):
            test.skip = len(body) + position
        steps = tests + body + steps
    return steps


class Compiler:
    """Reads one column of one row."""

    def __init__(self, op: Op, column: str, text: str, shared: Shared) -> None:
        self.op, self.column, self.text, self.shared = op, column, text, shared
        self.at = 0
        self.in_arguments = False
        self.is_dead = False  # Inside an alternative that asks for a field which this op lacks.

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def lookup(self, name: str) -> tuple[str, AttrField | ValueField] | None:
        if name not in self.shared.field_names:
            self.op.row.fail(f"the {self.column} column names '{name}', which is a field of no op")
        return self.op.field_ref(name)

    def field(self, name: str) -> tuple[str, AttrField | ValueField | None]:
        if found := self.lookup(name):
            return found
        if not self.is_dead:
            self.op.row.fail(f"the {self.column} column shows '{name}', which this op lacks")
        return "{}", None

    def test(self, condition: str) -> Step | bool:
        """A step, or the outcome if the row decides it."""
        name, _, keys = condition.lstrip("!").partition("=")
        is_negated = condition.startswith("!")
        if not (found := self.lookup(name)):
            return is_negated
        if not keys and isinstance(found[1], ValueField) and found[1].arity == "One":
            return not is_negated
        step = Step("IfSpelled" if keys else "IfPresent", found[0], text=keys, option="Not" if is_negated else "None")
        shape = found[1].shape if isinstance(found[1], AttrField) else None
        if shape and shape.enum:
            values = {case.spelling: case.value for case in shape.enum.cases}
            if unknown := set(keys.split(",")) - {"", *values}:
                self.op.row.fail(f"'{name}' cannot be {unknown}")
            step.action, step.text = "IfAmong", ""
            step.number = sum(1 << values[key] for key in (keys.split(",") if keys else values))
        elif shape and (shape.form in ("Unit", "Bool")):
            step.action, step.number = "IfAmong", 1 << 1
        return step

    def choice(self) -> list[Step]:
        alternatives, was_dead, is_decided = [], self.is_dead, False
        while self.text[self.at] != ">":
            self.at += 1
            condition = self.take(CONDITION)
            outcomes = [self.test(part) for part in condition[1].split("&")] if condition else []
            tests = [outcome for outcome in outcomes if isinstance(outcome, Step)]
            self.is_dead = was_dead or is_decided or any(outcome is False for outcome in outcomes)
            body = self.sequence()
            if not self.is_dead:
                alternatives.append((tests, body))
                is_decided = not tests
            if self.at == len(self.text):
                self.op.row.fail(f"a '<' in the {self.column} column has no '>'")
        self.at += 1
        self.is_dead = was_dead
        return branch(alternatives)

    def argument(self, name: str, fallback: str | None = None) -> list[Step]:
        record, field = self.field(name)
        if isinstance(field, AttrField):
            return [Step("AttributeConstant", record)]
        if not field or field.arity != "Optional":
            return [Step("Values", record)]
        option = "Unused" if f"%has({name})" in self.text else "None"
        absent = [Step("Constant", number=int(fallback), option=option)] if fallback else []
        return branch([([Step("IfPresent", record)], [Step("Values", record)]), ([], absent)])

    def operands(self) -> list[Step]:
        return [step for group in self.op.operands for step in self.argument(group.name)]

    def reference(self, match: re.Match[str]) -> list[Step]:
        name = match[1] or match[2]
        if self.in_arguments:
            fallback = self.take(FALLBACK)
            return self.argument(name, fallback[1] if fallback else None)
        record, field = self.field(name)
        if isinstance(field, AttrField):
            return [Step("Spell", record)]
        if match[3]:
            return [Step("Member", record, number=int(match[3]))]
        before, after = self.text[match.start() - 1], self.text[match.end() :][:1]
        option = "Address" if before + after == "[]" else "InRegister" if before in "[{@" or after == "}" else "None"
        return [Step("Values", record, option=option)]

    def directive(self, name: str, argument: str) -> list[Step]:
        if name == "operands":
            return self.operands()
        if name == "int":
            return [Step("Constant", number=int(argument))]
        if name == "custom":
            return [Step("Hook", number=self.shared.hooks.setdefault(argument, len(self.shared.hooks)))]
        field_name, _, divisor = argument.partition("/")
        record = self.field(field_name)[0]
        if name == "has":
            return branch([([Step("IfPresent", record)], [Step("Constant", number=1)]), ([], [Step("Constant")])])
        if option := {"tight": "Tight", "register": "InRegister"}.get(name):
            return [Step("Values", record, option=option)]
        actions = {"type": "Spell", "count": "Count", "number": "Number", "literal": "Literal", "tied": "Tied"}
        if name not in actions:
            self.op.row.fail(f"unknown directive '%{name}'")
        return [Step(actions[name], record, number=int(divisor or 1))]

    def need(self, word: str) -> list[Step]:
        if word == "checked":
            return []
        if re.fullmatch(r"\d\.\d", word):
            record = f"{{ChipSet::all(), {word.replace('.', '')}}}"
        else:
            record = f"{{{' | '.join(map(chip_set, word.split('+')))}, 0}}"
        return [Step("Require", number=self.shared.needs.setdefault(record, len(self.shared.needs)))]

    def item(self) -> list[Step]:
        character = self.text[self.at]
        if character == "<":
            return self.choice()
        if self.column == "chips" and (word := self.take(CHIPS_WORD)):
            return self.need(word[0])
        if match := self.take(FIELD):
            return self.reference(match)
        if match := self.take(DIRECTIVE):
            return self.directive(match[1], match[2] or "")
        if self.in_arguments and (number := self.take(NUMBER)):
            return [Step("Constant", number=int(number[0]))]
        self.at += 1 + (character == "%")
        if self.column == "call" and character in "()":
            self.in_arguments = character == "("
            return [Step("Arguments")] * self.in_arguments
        return [] if self.in_arguments or self.column == "chips" else [Step("Text", text=self.text[self.at - 1])]

    def sequence(self) -> list[Step]:
        steps: list[Step] = []
        is_open_text = False  # The last step is text that nothing skips to the end of.
        while self.at < len(self.text) and self.text[self.at] not in "|>":
            is_choice = self.text[self.at] == "<"
            item = self.item()
            is_text = not is_choice and [step.action for step in item] == ["Text"]
            if is_text and is_open_text:
                steps[-1].text += item[0].text
            else:
                steps += item
            is_open_text = is_text
        return steps

    def compile(self) -> list[Step]:
        steps = self.sequence()
        if self.at < len(self.text):
            self.op.row.fail(f"a stray '{self.text[self.at]}' in the {self.column} column")
        if self.column == "call" and all(step.action != "Arguments" for step in steps):
            steps += [Step("Arguments"), *self.operands()]
        return [*steps, Step("End")]


class Writer:
    def __init__(self, ops: list[Op]) -> None:
        names = {field.name for op in ops for field in op.attrs} | {
            g.name for op in ops for g in op.operands + op.results
        }
        self.shared = Shared(names, {}, {})
        self.records = ["{Action::End}"]  # Place 0 stands for a missing column.
        self.places: dict[tuple[str, ...], int] = {}
        self.text = ""

    def record(self, step: Step) -> str:
        if step.text not in self.text:
            self.text += step.text
        return (
            f"{{Action::{step.action}, Option::{step.option}, {step.field}, {step.skip}, "
            f"{self.text.index(step.text)}, {len(step.text)}, {step.number}}}"
        )

    def add(self, op: Op, column: str, text: str | None) -> int:
        if text is None:
            return 0
        records = tuple(map(self.record, Compiler(op, column, text, self.shared).compile()))
        if records not in self.places:
            self.places[records] = len(self.records)
            self.records += records
        return self.places[records]


def call_templates(op: Op) -> list[str]:
    """The intrinsic that the op exports to, then older ones that mean the same."""
    intrinsic = op.row.columns.get("intrinsic", op.row.name)
    if call := op.row.string("call"):
        return call.split(";")
    return [intrinsic] if re.fullmatch(r"[\w.]+", intrinsic) and intrinsic != "none" else []


def initials(template: str) -> str:
    return ", ".join(map(repr, template[:2])) if template[:2].isalnum() else ""


def generate(model: Model) -> dict[str, str]:
    tables = [table for table in model.tables if table.dialect == "nvvm"]
    writer = Writer([op for table in tables for op in table.ops])
    rows, first_rows, raisable = list[str](), [0] * 16, list[str]()
    for table in tables:
        first_rows[table.number & 15] = len(rows)
        for op in table.ops:
            calls = [writer.add(op, "call", text) for text in call_templates(op)]
            raisable += [
                f"{{Opcode({op.code}), {place}, {{{initials(text)}}}}}"
                for place, text in zip(calls, call_templates(op), strict=True)
            ]
            ptx, chips = writer.add(op, "ptx", op.row.string("ptx")), op.row.columns.get("chips")
            is_checked = str("checked" in op.row.words("chips")).lower()
            rows.append(f"{{{ptx}, {calls[0] if calls else 0}, {writer.add(op, 'chips', chips)}, {is_checked}}}")
    hooks = writer.shared.hooks
    lines = [
        f'{BANNER}#include "dialects/nvvm/form_steps.h"\nnamespace skerry::nvvm {{',
        *(f"void expand{name}(OpRef op, FormSink& sink);" for name in hooks),
        "using Action = Step::Action;\nusing Option = Step::Option;\nusing Part = FieldRef::Part;",
        "constinit const Step formSteps[] = {\n" + ",\n".join(writer.records) + "};",
        f"constinit const char formText[] = {quote(writer.text)};",
        f"constinit const Availability formNeeds[] = {{{', '.join(writer.shared.needs)}}};",
        f"constinit const FormHook formHooks[] = {{{', '.join(f'expand{name}' for name in hooks)}}};",
        f"constinit const FormRow formRows[] = {{{', '.join(rows)}}};",
        f"constinit const uint16_t firstFormRows[] = {{{', '.join(map(str, first_rows))}}};",
        f"static constexpr Raisable raisable[] = {{{', '.join(raisable)}}};",
        "constinit const std::span<const Raisable> raisableForms = raisable;\n}\n",
    ]
    return {"dialects/nvvm/form_tables.cpp": "\n".join(lines)}
