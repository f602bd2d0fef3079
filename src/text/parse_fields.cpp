// Reads an attribute whose shape a row gives, so that the text can leave out what the shape implies.
#include "text/parser_state.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry {
namespace {

using Form = AttrShape::Form;

std::optional<uint64_t> findFlags(const EnumDef& def, std::string_view text) {
  if (!def.isBitSet()) return def.find(text);
  uint64_t flags = 0;
  for (const llvm::StringRef name : llvm::split(text, def.separator[def.separator.find_first_not_of(' ')])) {
    const std::optional<uint64_t> flag = def.find(name.trim());
    if (!flag) return std::nullopt;
    flags |= *flag;
  }
  return flags;
}

/// One case or one quoted set of flags. A bare case may start with a digit.
std::optional<uint64_t> parseEnumWord(Parser& parser, const EnumDef& def) {
  const char* start = parser.position();
  if (parser.at('"')) {
    const std::optional<uint64_t> value = findFlags(def, parser.string());
    if (!value) parser.moveTo(start);
    return value;
  }
  const char* end = keywordEnd(start);
  const std::optional<uint64_t> value = end == start ? std::nullopt : def.find({start, end});
  if (value) parser.moveTo(end);
  return value;
}

} // namespace

std::optional<uint64_t> Parser::optionalEnumCase(const EnumDef& def) {
  std::optional<uint64_t> value = parseEnumWord(*this, def);
  while (value && def.isBitSet()) {
    const char* beforeSeparator = position();
    const std::optional<uint64_t> flag = consume(def.separator) ? parseEnumWord(*this, def) : std::nullopt;
    if (!flag) {
      moveTo(beforeSeparator);
      break;
    }
    *value |= *flag;
  }
  return value;
}

uint64_t Parser::enumCase(const EnumDef& def) {
  if (const std::optional<uint64_t> value = optionalEnumCase(def)) return *value;
  constexpr size_t mostShown = 24;
  std::string choices;
  for (const EnumCase& option : def.cases.first(std::min(def.cases.size(), mostShown)))
    if (!option.spelling.empty()) choices.append(choices.empty() ? "" : ", ").append(option.spelling);
  fail(here(), "expected a {}: {}{}", def.name, choices, def.cases.size() > mostShown ? ", ..." : "");
}

Attr Parser::attribute(const AttrShape& shape) {
  switch (shape.form) {
  case Form::Enum: return shape.type ? enumAttr(context(), shape, enumCase(*shape.enumDef)) : stripped(shape.kind);
  case Form::Node: return stripped(shape.kind);
  case Form::Bool:
  case Form::Integer:
  case Form::Alignment:
  case Form::Float: return attribute(shape.type(context()));
  case Form::String: return attribute(types::none);
  case Form::Type: return type();
  case Form::DenseArray: return at('[') ? denseArray(shape.type(context())) : attribute();
  default: return attribute();
  }
}

bool Parser::atAttribute(const AttrShape& shape) {
  const char* start = position();
  switch (shape.form) {
  case Form::Enum: {
    if (!shape.type) return atStripped(shape.kind);
    const bool isCase = optionalEnumCase(*shape.enumDef).has_value();
    moveTo(start);
    return isCase;
  }
  case Form::Node: return atStripped(shape.kind);
  case Form::Bool:
  case Form::Integer:
  case Form::Alignment:
  case Form::Float: return atNumber() || peekKeyword() == "true" || peekKeyword() == "false";
  case Form::String: return at('"');
  case Form::Symbol:
  case Form::SymbolPath: return at('@');
  case Form::Type: return atType();
  case Form::Array:
  case Form::DenseArray: return at('[');
  case Form::Dictionary: return at('{');
  default: return atAttribute();
  }
}

void OpParser::field(unsigned field) {
  const AttrShape& shape = *opDef(opcode()).attrs[field].shape;
  if (shape.form == Form::Enum && shape.type)
    attrs().setNumber(field, enumCase(*shape.enumDef));
  else
    set(field, attribute(shape));
}

} // namespace skerry
