// Runs a form's steps forwards.
#include "dialects/llvm/build.h"
#include "dialects/nvvm/form_steps.h"
#include "dialects/nvvm/warp.ops.h"

namespace skerry::nvvm {
namespace {

using Action = Step::Action;
using Option = Step::Option;
using Part = FieldRef::Part;

const FormRow& rowOf(Opcode opcode) {
  const auto code = static_cast<unsigned>(opcode);
  return formRows[firstFormRows[(code >> 8) & 15] + (code & 255)];
}

/// Follows the tests and skips of one column.
class Walk {
public:
  Walk(OpRef op, unsigned start) : op(op), upcoming(&formSteps[start]), result(op.result()) {}

  /// The next step that gives something; null at the end.
  const Step* next() {
    while (upcoming->action != Action::End) {
      const Step& step = *upcoming++;
      if (step.action > Action::IfSpelled) return &step;
      if (step.action == Action::Skip || holds(step) == (step.option == Option::Not)) upcoming += step.skip;
    }
    return nullptr;
  }

  ArrayRef<Value> values(FieldRef field) const {
    if (field.part == Part::Operand) return op.operandGroup(field.index);
    return {&result, op.resultCount()};
  }

  std::string spelling(FieldRef field) const {
    if (field.part != Part::Attribute) return spellType(op.body().type(values(field).back()));
    const EnumDef* def = op.def().attrs[field.index].shape->enumDef;
    if (!def) return spellAttribute(op.attr(field.index));
    const uint64_t value = op.number(field.index);
    return std::string(
        spellCase(*llvm::find_if(def->cases, [&](const EnumCase& each) { return each.value == value; })));
  }

private:
  bool isPresent(FieldRef field) const {
    return field.part == Part::Attribute ? op.attrs().has(op.def().attrs[field.index]) : !values(field).empty();
  }

  bool holds(const Step& test) const {
    if (!isPresent(test.field)) return false;
    if (test.action == Action::IfAmong) return ((test.number >> op.number(test.field.index)) & 1) != 0;
    return test.action == Action::IfPresent || spelling(test.field) == test.text();
  }

  OpRef op;
  const Step* upcoming;
  Value result;
};

int64_t literalOperand(OpRef op, FieldRef field) {
  const std::optional<int64_t> number = ll::constantInteger(op.body(), op.operandGroup(field.index)[0]);
  if (!number) fail(op, "needs a constant as its operand '{}'", op.def().operands[field.index].name);
  return *number;
}

Use useOf(const Step& step) {
  if (step.action == Action::Tied) return Use::Tied;
  return step.option == Option::None ? Use::Free : step.option == Option::Address ? Use::Address : Use::InRegister;
}

void expand(OpRef op, unsigned start, FormSink& sink) {
  Walk walk(op, start);
  bool inArguments = false;
  while (const Step* step = walk.next()) {
    const FieldRef field = step->field;
    switch (step->action) {
    case Action::Text: sink.text(step->text()); break;
    case Action::Spell: sink.text(walk.spelling(field)); break;
    case Action::Count: sink.text(std::to_string(registerCount(op.body(), walk.values(field)) / step->number)); break;
    case Action::Number: sink.text(std::to_string(op.number(field.index))); break;
    case Action::Literal: sink.text(std::to_string(literalOperand(op, field))); break;
    case Action::Arguments: inArguments = true; break;
    case Action::Member: sink.value(walk.values(field)[0], step->number, Use::InRegister); break;
    case Action::Constant: sink.constant(step->number); break;
    case Action::AttributeConstant: sink.constant(static_cast<int64_t>(op.number(field.index))); break;
    case Action::Hook: formHooks[step->number](op, sink); break;
    default:
      if (inArguments)
        for (const Value value : walk.values(field)) sink.value(value, FormSink::whole, Use::Free);
      else
        expandRegisters(op.body(), walk.values(field), useOf(*step), sink, step->option == Option::Tight ? "," : ", ");
    }
  }
}

} // namespace

void expandPtx(OpRef op, FormSink& sink) { expand(op, rowOf(op.opcode()).ptx, sink); }
void expandCall(OpRef op, FormSink& sink) { expand(op, rowOf(op.opcode()).call, sink); }
bool isCheckedAgainstTarget(Opcode opcode) { return rowOf(opcode).isChecked; }

Value predicateOf(OpRef op) {
  const std::span<const ValueField> groups = op.def().operands;
  if (groups.empty() || groups.back().name != "predicate" || op.operandGroup(groups.size() - 1).empty()) return {};
  return op.operands().back();
}

Availability availability(OpRef op) {
  Availability needs;
  Walk walk(op, rowOf(op.opcode()).chips);
  while (const Step* step = walk.next()) needs.require(formNeeds[step->number]);
  return needs;
}

unsigned splitCount(Type type) {
  if (type.is(ll::Struct)) return static_cast<unsigned>(ll::memberCount(type));
  return isVector(type) && bitWidth(elementType(type)) >= 32 ? laneCount(type) : 0;
}

size_t registerCount(Body& body, ArrayRef<Value> values) {
  size_t count = 0;
  for (const Value value : values) count += std::max(splitCount(body.type(value)), 1U);
  return count;
}

void expandRegisters(Body& body, ArrayRef<Value> values, Use use, FormSink& sink, std::string_view separator) {
  bool isFirst = true;
  for (const Value value : values) {
    const auto count = static_cast<int>(splitCount(body.type(value)));
    for (int member = count == 0 ? FormSink::whole : 0; member < count; ++member) {
      if (!std::exchange(isFirst, false) && use != Use::Tied) sink.text(separator);
      sink.value(value, member, use);
    }
  }
}

std::string spellType(Type type) {
  if (type.is(ll::Struct) && ll::memberCount(type) != 0) type = ll::structFields(type).back();
  for (const auto [kind, name] : smallFloats)
    if (isFloat(type) && floatKind(type) == kind) return std::string(name);
  return typeKey(type);
}

std::string_view spellCase(const EnumCase& enumCase) {
  constexpr std::string_view prefix = "shape_";
  return enumCase.spelling.substr(enumCase.spelling.starts_with(prefix) ? prefix.size() : 0);
}

std::string spellAttribute(Attr attr) {
  if (attr.isType()) return spellType(attr.asType());
  if (attr.is(kind::Integer)) return std::to_string(signedValue(attr));
  std::string text;
  for (const auto [param, size] : llvm::zip(attrDef(attr.kind()).params, attr.children()))
    text.append(param.name).append(std::to_string(signedValue(size)));
  return text;
}

void expandEventMask(OpRef op, FormSink& sink) { sink.constant(int64_t(1) << PmEventOp(op).eventId()); }

} // namespace skerry::nvvm
