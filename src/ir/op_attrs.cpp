#include "ir/op_attrs.h"

#include "ir/context.h"

#include <bit>

namespace skerry {
namespace {

using Form = AttrShape::Form;

/// In a packed alignment: the value is no power of two below 2^62, and is in the field's slot.
constexpr uint32_t alignmentInSlot = 63;

bool isInSlot(const OpAttrs& attrs, const AttrField& field) {
  return field.width == 0 || (field.shape->form == Form::Alignment && attrs.bits(field) == alignmentInSlot);
}

Attr numberAttr(Context& context, const AttrShape& shape, uint64_t value) {
  if (shape.form == Form::Unit) return value != 0 ? unitAttr : Attr();
  if (shape.form == Form::Enum) return enumAttr(context, shape, value);
  return integerAttr(context, shape.type(context), static_cast<int64_t>(value));
}

} // namespace

bool OpAttrs::has(const AttrField& field) const {
  if (field.width == 0) return bool(slot(field.slot));
  return field.presence == Presence::Defaulted || bits(field) != 0;
}

Attr OpAttrs::get(Context& context, const AttrField& field) const {
  if (isInSlot(*this, field)) return slot(field.slot);
  return has(field) ? numberAttr(context, *field.shape, number(field)) : Attr();
}

uint64_t OpAttrs::number(const AttrField& field, uint64_t absent) const {
  if (!has(field)) return absent;
  if (field.shape->form == Form::Unit) return 1;
  if (isInSlot(*this, field)) return slot(field.slot).value();
  if (field.presence == Presence::Defaulted) return bits(field);
  return field.shape->form == Form::Alignment ? uint64_t(1) << (bits(field) - 1) : bits(field) - 1;
}

AttrDraft::AttrDraft(Context& context, Opcode opcode, OpAttrs from)
    : context(&context), def(&opDef(opcode)), flags(from.flags), discardable(from.discardable()) {
  if (from.stored.is(kind::OpAttrs))
    llvm::append_range(slots, from.stored.children().drop_front());
  else if (from.stored)
    slots.push_back(from.stored);
}

void AttrDraft::setSlot(unsigned slot, Attr value) {
  if (slot >= slots.size()) {
    if (!value) return;
    slots.resize(slot + 1);
  }
  slots[slot] = value;
}

void AttrDraft::setBits(const AttrField& field, uint64_t bits) {
  const uint32_t mask = ((1U << field.width) - 1) << field.shift;
  flags = (flags & ~mask) | (static_cast<uint32_t>(bits) << field.shift & mask);
}

bool AttrDraft::set(unsigned index, Attr value) {
  const AttrField& field = def->attrs[index];
  if (field.width == 0) {
    setSlot(field.slot, value);
  } else if (!value) {
    setBits(field, def->defaultFlags >> field.shift);
    if (field.shape->form == Form::Alignment) setSlot(field.slot, {});
  } else if (!field.shape->matches(*context, value)) {
    return false;
  } else if (field.shape->form == Form::Alignment && value.value() == 0) {
    setBits(field, alignmentInSlot);
    setSlot(field.slot, value);
  } else {
    setNumber(index, value == unitAttr ? 1 : value.value());
  }
  return true;
}

void AttrDraft::setNumber(unsigned index, uint64_t value) {
  const AttrField& field = def->attrs[index];
  const Form form = field.shape->form;
  if (form == Form::Alignment && value == 0) {
    set(index, Attr());
  } else if (field.width == 0) {
    setSlot(field.slot, numberAttr(*context, *field.shape, value));
  } else if (form == Form::Alignment) {
    const bool fits = std::has_single_bit(value) && std::bit_width(value) < alignmentInSlot;
    setBits(field, fits ? std::bit_width(value) : alignmentInSlot);
    setSlot(field.slot, fits ? Attr() : numberAttr(*context, *field.shape, value));
  } else {
    setBits(field, form == Form::Unit || field.presence == Presence::Defaulted ? value : value + 1);
  }
}

bool AttrDraft::set(Attr name, Attr value) {
  if (const int field = def->field(name.bytes()); field >= 0) return set(static_cast<unsigned>(field), value);
  setDiscardable(withEntry(*context, discardable, name.bytes(), value));
  return true;
}

Attr AttrDraft::get(unsigned index) const {
  const AttrField& field = def->attrs[index];
  const OpAttrs packed{{}, flags};
  if (!isInSlot(packed, field)) return packed.get(*context, field);
  return field.slot < slots.size() ? slots[field.slot] : Attr();
}

OpAttrs AttrDraft::finish() {
  if (def->hasSlotDefaults)
    for (const AttrField& field : def->attrs)
      if (field.presence == Presence::Defaulted && field.width == 0 &&
          (field.slot >= slots.size() || !slots[field.slot]))
        setSlot(field.slot, field.makeDefault(*context));
  while (!slots.empty() && !slots.back()) slots.pop_back();
  if (!discardable && slots.size() <= 1) return {slots.empty() ? Attr() : slots[0], flags};
  SmallVector<Attr, 16> children{discardable};
  children.append(slots);
  return {context->intern(kind::OpAttrs, 0, children), flags};
}

} // namespace skerry
