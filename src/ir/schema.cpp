#include "ir/schema.h"

#include "ir/context.h"

#include <bit>

namespace skerry {

extern const std::span<const uint16_t> opIndex, attrIndex, typeIndex;

namespace {

constexpr AttrShape anyAttr{};
constexpr AttrField unregisteredFields[] = {
    {.name = "<name>", .shape = &anyAttr},
    {.name = "<properties>", .shape = &anyAttr, .presence = Presence::Optional, .slot = 1},
};

/// The hash is FNV-1a, as in tools/tablegen/registry.py.
template <class Code, class Def>
std::optional<Code> findByName(std::span<const uint16_t> index, std::string_view name, const Def& (*defOf)(Code)) {
  uint32_t hash = 2166136261;
  for (const char c : name) hash = (hash ^ static_cast<uint8_t>(c)) * 16777619;
  for (;; ++hash) {
    const uint16_t code = index[hash & (index.size() - 1)];
    if (code == 0) return std::nullopt;
    if (defOf(Code(code)).name == name) return Code(code);
  }
}

bool hasForm(const AttrShape& shape, Context& context, Attr attr) {
  using Form = AttrShape::Form;
  const auto isTyped = [&](Kind kind) { return attr.is(kind) && attr.child(0) == shape.type(context); };
  switch (shape.form) {
  case Form::Any: return true;
  case Form::Unit: return attr == unitAttr;
  case Form::Bool:
  case Form::Integer:
  case Form::Alignment: return isTyped(kind::Integer);
  case Form::Float: return isTyped(kind::Float);
  case Form::String: return attr.is(kind::String);
  case Form::Symbol: return attr.is(kind::SymbolRef) && attr.children().size() == 1;
  case Form::SymbolPath: return attr.is(kind::SymbolRef);
  case Form::Type: return attr.isType();
  case Form::Array:
    return attr.is(kind::Array) && (!shape.element || llvm::all_of(attr.children(), [&](Attr element) {
             return shape.element->matches(context, element);
           }));
  case Form::Dictionary: return attr.is(kind::Dictionary);
  case Form::DenseArray: return isTyped(kind::DenseArray);
  case Form::Elements: return attr.kind() >= kind::DenseElements && attr.kind() <= kind::SparseElements;
  case Form::Location: return isLocation(attr);
  case Form::Enum:
    return (shape.type ? isTyped(kind::Integer) : attr.is(shape.kind)) && shape.enumDef->isValid(attr.value());
  case Form::Node: return attr.is(shape.kind);
  }
  return false;
}

} // namespace

extern constinit const OpDef pseudoOps[] = {
    {.name = "<erased>"},
    {.name = "<argument>"},
    {.name = "<result>"},
    {.name = "<placeholder>"},
    {.name = "<unregistered>", .attrs = unregisteredFields, .traits = Reads | Writes, .variadicRegions = true},
};

std::optional<Opcode> findOp(std::string_view name) { return findByName(opIndex, name, opDef); }
std::optional<Kind> findAttrKind(std::string_view name) { return findByName(attrIndex, name, attrDef); }
std::optional<Kind> findTypeKind(std::string_view name) { return findByName(typeIndex, name, attrDef); }

std::optional<Dialect> findDialect(std::string_view name) {
  for (size_t i = 0; i < std::size(dialectDefs); ++i)
    if (dialectDefs[i] && dialectDefs[i]->name == name) return static_cast<Dialect>(i);
  return std::nullopt;
}

bool EnumDef::isValid(uint64_t value) const {
  if (isBitSet()) return (value & ~limit) == 0;
  return llvm::any_of(cases, [&](const EnumCase& option) { return option.value == value; });
}

std::optional<uint64_t> EnumDef::find(std::string_view spelling) const {
  for (const EnumCase& option : cases)
    if (option.spelling == spelling) return option.value;
  return std::nullopt;
}

std::string EnumDef::spell(uint64_t value) const {
  for (const EnumCase& option : cases)
    if (option.value == value) return std::string(option.spelling);
  std::string text;
  if (!isBitSet()) return text;
  const auto take = [&](const EnumCase& option) {
    if ((value & option.value) != option.value) return;
    text.append(text.empty() ? "" : separator).append(option.spelling);
    if (!std::has_single_bit(option.value)) value &= ~option.value; // One bit may have several names.
  };
  for (const EnumCase& option : llvm::reverse(cases))
    if (std::popcount(option.value) > 1) take(option);
  for (const EnumCase& option : cases)
    if (std::has_single_bit(option.value)) take(option);
  return text;
}

bool AttrShape::matches(Context& context, Attr attr) const {
  return attr && hasForm(*this, context, attr) && (!accepts || accepts(attr));
}

int OpDef::field(std::string_view attrName) const {
  for (size_t i = 0; i < attrs.size(); ++i)
    if (attrs[i].name == attrName) return static_cast<int>(i);
  return -1;
}

Attr enumAttr(Context& context, const AttrShape& shape, uint64_t value) {
  if (!shape.type) return context.intern(shape.kind, value);
  return integerAttr(context, shape.type(context), static_cast<int64_t>(value));
}

Attr makeNode(Context& context, Kind kind, ArrayRef<Attr> params) {
  const std::span<const AttrField> fields = attrDef(kind).params;
  assert(params.size() == fields.size());
  SmallVector<Attr, 16> children(params);
  for (size_t i = 0; i < fields.size(); ++i)
    if (!children[i] && fields[i].presence == Presence::Defaulted) children[i] = fields[i].makeDefault(context);
  return context.intern(kind, 0, children);
}

void verifyNode(Context& context, Attr node, Location location) {
  const AttrDef& def = attrDef(node.kind());
  for (size_t i = 0; i < def.params.size(); ++i) {
    const AttrField& field = def.params[i];
    const Attr param = node.child(i);
    if (!param && field.presence == Presence::Required)
      fail(location, "'{}' needs the parameter '{}'", def.name, field.name);
    if (param && !field.shape->matches(context, param))
      fail(location, "the parameter '{}' of '{}' must be {}, not {}", field.name, def.name, field.shape->description,
           param);
  }
  if (def.verify) def.verify(context, node, location);
}

} // namespace skerry
