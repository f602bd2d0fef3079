"""Each dialect's constant records (ir/schema.h), and the declarations of the hooks that they name."""

import re

from .cpp import BANNER, Pool, camel, lower_camel, namespace, quote
from .model import SCALAR, AttrField, Enum, Model, Node, Op, Shape, Table, ValueField, split_outside_brackets
from .rows import Row, qualify, unquote

# MLIR's names for each member of `Common` in ir/schema.h, in its order.
COMMON = [
    names.split("|")
    for names in """fastmathFlags overflowFlags isExact isDisjoint nonNeg alignment volatile_|isVolatile ordering
    syncscope access_groups alias_scopes noalias_scopes tbaa dereferenceable branch_weights loop_annotation
    fpExceptionBehavior roundingmode range arg_attrs res_attrs sym_name sym_visibility function_type callee""".split()
]
TYPE_CLASSES = {"integer": "isSignlessInteger", "float": "isFloat", "vector": "isVector"}
FIXED_TYPES = set("i1 i8 i16 i32 i64 i128 f16 bf16 f32 f64 index".split())
DIALECT_HOOKS = {
    "verify_attribute": "OpRef op, std::string_view name, Attr value",
    "verify_argument": "OpRef op, unsigned index, std::string_view name, Attr value",
    "verify_result": "OpRef op, unsigned index, std::string_view name, Attr value",
}


def type_expression(text: str, row: Row) -> str:
    """C++ that makes the type from `context`; it needs dialects/llvm/types.h."""
    if text in FIXED_TYPES:
        return f"types::{text}"
    if match := re.fullmatch(r"([su]?)i(\d+)", text):
        signedness = {"": "Signless", "s": "Signed", "u": "Unsigned"}[match[1]]
        return f"integerType(context, {match[2]}, Signedness::{signedness})"
    if match := re.fullmatch(r"ptr(?:<(\d+)>)?", text):
        return f"ll::pointerType(context, {match[1] or 0})"
    if match := re.fullmatch(r"vector<(\d+)x(.*)>", text):
        return f"vectorType(context, {{{match[1]}}}, {type_expression(match[2], row)})"
    if match := re.fullmatch(r"array<(\d+)x(.*)>", text):
        return f"ll::arrayType(context, {match[1]}, {type_expression(match[2], row)})"
    if match := re.fullmatch(r"struct<(.*)>", text):
        fields = ", ".join(type_expression(field, row) for field in split_outside_brackets(match[1], ","))
        return f"ll::structType(context, {{{fields}}})"
    row.fail(f"unknown type '{text}'")


class DialectWriter:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.pool = Pool()
        self.hooks: dict[str, dict[str, None]] = {}  # By table; the inner dictionary is an ordered set.
        self.enums: dict[str, None] = {}

    def hook(self, row: Row, key: tuple[str, str], result: str, parameters: str) -> str:
        dialect, name = key
        declaration = f"namespace skerry::{namespace(dialect)} {{ {result} {name}({parameters}); }}\n"
        self.hooks.setdefault(self.model.table_of(row).stem, {})[declaration] = None
        return f"{namespace(dialect)}::{name}"

    def builder(self, text: str | None, row: Row) -> str:
        if not text:
            return "nullptr"
        return self.pool.add("build", f"Type @@(Context& context) {{ return {type_expression(text, row)}; }}")

    def type_test(self, choice: str, row: Row) -> str:
        dialect, name = qualify(choice, row.dialect)
        if choice in TYPE_CLASSES:
            return f"skerry::{TYPE_CLASSES[choice]}(type)"
        if match := re.fullmatch(r"ptr(?:<(\d+)>)?", choice):
            return f"(ll::isPointer(type) && ll::addressSpace(type) == {match[1] or 0})"
        if SCALAR.fullmatch(choice) or "<" in choice:
            return f"type == {type_expression(choice, row)}"
        if node := self.model.nodes.get((dialect, name)):
            return f"type.is(Kind({node.code}))"
        if not re.fullmatch(r"[A-Z]\w*", name):
            row.fail(f"unknown type '{choice}'")
        return self.hook(row, (dialect, f"is{name}"), "bool", "Type type") + "(type)"

    def value_field(self, group: ValueField, op: Op) -> str:
        test = " || ".join(self.type_test(choice, op.row) for choice in group.choices)
        accepts = self.pool.add("accepts", f"bool @@(Context& context, Type type) {{ return {test}; }}") if test else ""
        derive = group.derive and self.hook(
            op.row, qualify(group.derive, op.row.dialect), "Type", "Context& context, Type type"
        )
        names = [other.name for other in op.operands + op.results]
        return (
            f"{{{quote(group.name)}, {quote(group.text)}, {accepts or 'nullptr'}, "
            f"{self.builder(group.only_type, op.row)}, {derive or 'nullptr'}, "
            f"{names.index(group.tied_to) if group.tied_to else -1}, Arity::{group.arity}}}"
        )

    def enum_pointer(self, enum: Enum | None) -> str:
        if not enum:
            return "nullptr"
        space, name = namespace(enum.row.dialect), f"{lower_camel(enum.row.cpp)}Def"
        self.enums[f"namespace {space} {{ extern const EnumDef {name}; }}\n"] = None
        return f"&{space}::{name}"

    def shape(self, shape: Shape, row: Row) -> str:
        tests = []
        if shape.range:
            tests.append(f"signedValue(attr) >= {shape.range[0]} && signedValue(attr) <= {shape.range[1]}")
        if shape.hook:
            tests.append(self.hook(row, (shape.hook[0], f"is{shape.hook[1]}"), "bool", "Attr attr") + "(attr)")
        accepts = self.pool.add("test", f"bool @@(Attr attr) {{ return {' && '.join(tests)}; }}") if tests else ""
        parts = [
            f"AttrShape::Form::{shape.form}",
            f"Kind({shape.node.code if shape.node else 0})",
            self.enum_pointer(shape.enum),
            self.shape(shape.element, row) if shape.element else "nullptr",
            self.builder(shape.type, row),
            accepts or "nullptr",
            quote(shape.text),
        ]
        return "&" + self.pool.add("shape", f"constexpr AttrShape @@{{{', '.join(parts)}}};")

    def default(self, attr: AttrField, row: Row) -> str:
        shape = attr.shape
        if attr.default is None:
            return "nullptr"
        if shape.enum:
            value = f"enumAttr(context, *{self.shape(shape, row)}, {attr.default_number()})"
        elif shape.is_number:
            value = f"integerAttr(context, {type_expression(shape.type, row)}, {attr.default_number()})"
        elif shape.form == "String":
            value = f"stringAttr(context, {quote(unquote(attr.default))})"
        elif shape.form == "DenseArray" and attr.default == "[]":
            value = f"denseArrayAttr(context, {type_expression(shape.type, row)}, {{}})"
        elif shape.form == "Array" and attr.default == "[]":
            value = "arrayAttr(context, {})"
        elif shape.node and attr.default == "[]":
            value = f"makeNode(context, Kind({shape.node.code}), SmallVector<Attr>({len(shape.node.params)}))"
        else:
            row.fail(f"'{attr.name}' cannot have the default {attr.default}")
        return self.pool.add("initial", f"Attr @@(Context& context) {{ return {value}; }}")

    def attr_fields(self, fields: list[AttrField], row: Row) -> str:
        records = [
            f"{{{quote(attr.name)}, {self.shape(attr.shape, row)}, {self.default(attr, row)}, "
            f"Presence::{attr.presence}, {str(attr.native).lower()}, {attr.slot}, {attr.shift}, {attr.width}}}"
            for attr in fields
        ]
        return self.pool.array("AttrField", records)

    def verifier(self, row: Row, column: str, parameters: str, suffix: str = "") -> str:
        """One function that calls each hook that the column names."""
        keys = [qualify(name, row.dialect) for name in row.words(column)]
        hooks = [self.hook(row, (dialect, f"verify{name}{suffix}"), "void", parameters) for dialect, name in keys]
        if len(hooks) < 2:
            return hooks[0] if hooks else "nullptr"
        arguments = ", ".join(parameter.split()[-1] for parameter in parameters.split(","))
        return self.pool.add("verify", f"void @@({parameters}) {{ {' '.join(f'{h}({arguments});' for h in hooks)} }}")

    def successors(self, op: Op) -> str:
        groups = [group.name for group in op.operands] + [""]
        records = [
            f"{{{quote(edge.name)}, {quote(edge.sizes_name)}, {str(edge.variadic).lower()}, "
            f"{groups.index(edge.before_group) if edge.has_arguments else -1}}}"
            for edge in op.successors
        ]
        return self.pool.array("SuccessorField", records)

    def op(self, op: Op) -> str:
        names = [attr.name for attr in op.attrs]
        common = [next((names.index(name) + 1 for name in choices if name in names), 0) for choices in COMMON]
        defaulted = [attr for attr in op.attrs if attr.presence == "Defaulted"]
        parts = [
            quote(op.name),
            *(self.pool.array("ValueField", [self.value_field(g, op) for g in gs]) for gs in (op.operands, op.results)),
            self.attr_fields(op.attrs, op.row),
            self.successors(op),
            self.verifier(op.row, "verify", "OpRef op"),
            self.verifier(op.row, "symbols", "OpRef op, SymbolTables& symbols", "Symbols"),
            " | ".join(f"Trait::{camel(trait)}" for trait in sorted(op.traits)) or 0,
            sum(attr.default_number() << attr.shift for attr in defaulted if attr.width),
            len(op.regions) - op.variadic_regions,
            str(op.variadic_regions).lower(),
            str(all(group.arity == "One" for group in op.operands + op.results)).lower(),
            str(any(not attr.width for attr in defaulted)).lower(),
            f"{{{', '.join(map(str, common)) if any(common) else ''}}}",
        ]
        return f"  {{{', '.join(map(str, parts))}}},\n"

    def node(self, node: Node) -> str:
        verify = self.verifier(node.row, "verify", "Context& context, Attr attr, Location location")
        params, enum = self.attr_fields(node.params, node.row), self.enum_pointer(node.enum)
        return f"  {{{quote(node.name)}, {params}, {enum}, {verify}, {str(node.is_type).lower()}}},\n"

    def enum(self, enum: Enum) -> str:
        cases = self.pool.array("EnumCase", [f"{{{quote(case.spelling)}, {case.value}U}}" for case in enum.cases])
        name = self.enum_pointer(enum)[1:]
        return f"constinit const EnumDef {name}{{{quote(enum.row.cpp)}, {cases}, {quote(enum.separator)}, {enum.limit}U}};\n"

    def dialect(self, dialect: str) -> str:
        row = self.model.dialect_rows.get(dialect)
        hooks = [self.verifier(row, column, parameters) for column, parameters in DIALECT_HOOKS.items()] if row else []
        return f"extern constinit const DialectDef {dialect}Dialect{{{', '.join([quote(dialect), *hooks])}}};\n"

    def files(self, dialect: str, tables: list[Table]) -> dict[str, str]:
        records = self.dialect(dialect)
        for table in tables:
            records += "".join(map(self.enum, table.enums))
            if table.ops:
                records += (
                    f"extern constinit const OpDef ops{table.number}[] = {{\n{''.join(map(self.op, table.ops))}}};\n"
                )
            if table.nodes:
                nodes = "".join(map(self.node, table.nodes))
                records += f"extern constinit const AttrDef nodes{table.number}[] = {{\n{nodes}}};\n"
        head = f'{BANNER}#pragma once\n#include "ir/op_ref.h"\n'
        files = {f"{table.stem}.hooks.h": head + "".join(self.hooks.get(table.stem, {})) for table in tables}
        includes = "".join(f'#include "{name}"\n' for name in ["dialects/llvm/types.h", *files])
        files[f"dialects/{dialect}/tables.cpp"] = (
            f"{BANNER}{includes}namespace skerry {{\n{''.join(self.enums)}namespace {{\n{self.pool.text()}}}\n{records}}}\n"
        )
        return files


def generate(model: Model) -> dict[str, str]:
    files: dict[str, str] = {}
    for dialect in dict.fromkeys(table.dialect for table in model.tables):
        files |= DialectWriter(model).files(dialect, [table for table in model.tables if table.dialect == dialect])
    return files
