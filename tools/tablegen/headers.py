"""NAME.ops.h: each table's opcodes, kinds, enums and typed views."""

from .cpp import BANNER, camel, identifier, lower_camel, namespace
from .model import AttrField, Enum, Model, Node, Op, Table, ValueField

OP_MEMBERS = set(
    """as attr attrs block body code context def has id is location name node number opcode operand operands parent
    region result resultType successors""".split()
)
ATTR_MEMBERS = set("as bytes child children code context depth get id is kind node raw value".split())


def generate(model: Model) -> dict[str, str]:
    return {f"{table.stem}.ops.h": header(table, model) for table in model.tables}


def header(table: Table, model: Model) -> str:
    fields = [attr for op in table.ops for attr in op.attrs] + [p for node in table.nodes for p in node.params]
    used = {model.table_of(attr.shape.enum.row).stem for attr in fields if attr.shape.enum} - {table.stem}
    includes = ["ir/op_ref.h" if table.ops else "ir/op_attrs.h", "ir/context.h"] + [f"{s}.ops.h" for s in sorted(used)]
    lines = [BANNER + "#pragma once", *(f'#include "{name}"' for name in includes)]
    lines.append(f"namespace skerry::{namespace(table.dialect)} {{")
    lines += [f"inline constexpr Kind {node.cpp}{{{node.code}}};" for node in table.nodes]
    lines += [f"inline constexpr Opcode {op.row.cpp}{{{op.code}}};" for op in table.ops]
    lines += map(enum_declaration, table.enums)
    lines += [node_view(node) for node in table.nodes if node.params]
    lines += [op_view(op) for op in table.ops if not op.row.is_generated]
    return "\n".join([*lines, "}\n"])


def enum_declaration(enum: Enum) -> str:
    name = enum.row.cpp
    cases = ", ".join(f"{case.cpp} = {case.value}" for case in enum.cases)
    lines = [
        f"enum class {name} : uint{64 if enum.limit >> 32 else 32}_t {{ {cases} }};",
        f"extern const EnumDef {lower_camel(name)}Def;",
        f"inline std::string toString({name} value) {{ return {lower_camel(name)}Def.spell(uint64_t(value)); }}",
    ]
    if enum.node:
        lines.append(
            f"inline Attr {lower_camel(name)}Attr(Context& context, {name} value) "
            f"{{ return context.intern({enum.node.cpp}, uint64_t(value)); }}"
        )
    if enum.separator:
        lines += [
            f"constexpr {name} operator{op}({name} a, {name} b) {{ return {name}(uint64_t(a) {op} uint64_t(b)); }}"
            for op in "|&"
        ]
        lines.append(f"constexpr bool hasAll({name} set, {name} flags) {{ return (set & flags) == flags; }}")
    return "\n".join(lines)


def number_type(attr: AttrField) -> str:
    if attr.shape.enum:
        return attr.shape.enum.cpp
    return {"Unit": "bool", "Bool": "bool", "Alignment": "uint64_t"}.get(attr.shape.form, "int64_t")


def attr_accessors(attr: AttrField, stored: str, taken: set[str]) -> list[str]:
    """Getters for a field that is not packed, whose attribute is the expression `stored`."""
    name = identifier(lower_camel(attr.name), taken)
    if attr.shape.form == "Type":
        return [f"Type {name}() const {{ return {stored}.asType(); }}"]
    if not attr.shape.is_number:
        return [f"Attr {name}() const {{ return {stored}; }}"]
    if attr.shape.form == "Unit":
        return [f"bool {name}() const {{ return bool({stored}); }}"]
    is_signed = attr.shape.form == "Integer" and not attr.shape.type.startswith("u") and attr.shape.type != "i1"
    value, result = "signedValue(a)" if is_signed else "a.value()", number_type(attr)
    getter = f"{result} {name}() const {{ Attr a = {stored}; return {result}(a ? {value} : {attr.default_number()}); }}"
    return [getter] + [f"bool has{camel(attr.name)}() const {{ return bool({stored}); }}"] * (
        attr.presence == "Optional"
    )


def packed_accessors(attr: AttrField, index: int) -> list[str]:
    name, result = identifier(lower_camel(attr.name), OP_MEMBERS), number_type(attr)
    bits = f"(node().flags >> {attr.shift} & {(1 << attr.width) - 1})"
    if attr.shape.form == "Unit" or attr.presence == "Defaulted":
        return [f"{result} {name}() const {{ return {result}{bits}; }}"]
    value = f"{bits} ? {bits} - 1 : {attr.default_number()}"
    value = f"number({index})" if attr.shape.form == "Alignment" else value
    return [f"{result} {name}() const {{ return {result}({value}); }}"] + [
        f"bool has{camel(attr.name)}() const {{ return {bits} != 0; }}"
    ] * (attr.presence == "Optional")


def setter(attr: AttrField, index: int) -> str:
    if attr.shape.is_number:
        return f"void set{camel(attr.name)}({number_type(attr)} to) const {{ setNumber({index}, uint64_t(to)); }}"
    return f"void set{camel(attr.name)}(Attr to) const {{ setAttr({index}U, to); }}"


def operand_accessor(groups: list[ValueField], index: int) -> str:
    name, arity = identifier(lower_camel(groups[index].name), OP_MEMBERS), groups[index].arity
    if arity == "Variadic":
        return f"MutableArrayRef<Value> {name}() const {{ return operandGroup({index}); }}"
    if arity == "Optional":
        return f"Value {name}() const {{ auto g = operandGroup({index}); return g.empty() ? Value() : g[0]; }}"
    is_fixed = all(group.arity == "One" for group in groups[:index])
    return f"Value {name}() const {{ return {f'operand({index})' if is_fixed else f'operandGroup({index})[0]'}; }}"


def field_indices(fields: list[AttrField] | list[ValueField], scope: str = "Field") -> list[str]:
    names = ", ".join(identifier(lower_camel(field.name)) for field in fields)
    return [f"struct {scope} {{ enum : unsigned {{ {names} }}; }};"] * bool(fields)


def op_view(op: Op) -> str:
    members = [f"static constexpr Opcode code{{{op.code}}};", f"explicit {op.row.cpp}Op(OpRef op) : OpRef(op) {{}}"]
    members += field_indices(op.attrs) + field_indices(op.operands + op.results, "Group")
    members += [operand_accessor(op.operands, index) for index in range(len(op.operands))]
    for index, attr in enumerate(op.attrs):
        stored = f"attrs().slot({attr.slot})"
        members += packed_accessors(attr, index) if attr.width else attr_accessors(attr, stored, OP_MEMBERS)
        members.append(setter(attr, index))
    for index, name in enumerate(op.regions[: len(op.regions) - op.variadic_regions]):
        members.append(f"RegionRef {identifier(lower_camel(name), OP_MEMBERS)}() const {{ return region({index}); }}")
    return "\n  ".join([f"struct {op.row.cpp}Op : OpRef {{", *members]) + "\n};"


def node_view(node: Node) -> str:
    base = "Type" if node.is_type else "Attr"
    view = (node.cpp.removeprefix("Type") if node.is_type else node.cpp) + base
    names = [identifier(lower_camel(param.name), ATTR_MEMBERS) for param in node.params]
    members = [f"static constexpr Kind code{{{node.code}}};", f"explicit {view}(Attr attr) : {base}(attr.raw()) {{}}"]
    members += field_indices(node.params)
    members.append(
        f"static {view} get(Context& context, {', '.join(f'Attr {name}' for name in names)}) "
        f"{{ const Attr params[] = {{{', '.join(names)}}}; return {view}(makeNode(context, code, params)); }}"
    )
    for index, param in enumerate(node.params):
        members += attr_accessors(param, f"child({index})", ATTR_MEMBERS)
    return "\n  ".join([f"struct {view} : {base} {{", *members]) + "\n};"
