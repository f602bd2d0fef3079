// An op's attributes: packed flags, and one interned node for all the rest.
#pragma once

#include "ir/attributes.h"
#include "ir/schema.h"

namespace skerry {

/// Two ops of one opcode have the same attributes exactly when these are equal.
struct OpAttrs {
  /// Null; or slot 0's attribute, when there is nothing else (a constant's value); or a node of kind::OpAttrs.
  Attr stored;
  uint32_t flags = 0;

  bool operator==(const OpAttrs&) const = default;

  Attr slot(unsigned index) const {
    if (!stored.is(kind::OpAttrs)) return index == 0 ? stored : Attr();
    return index + 1 < stored.children().size() ? stored.child(index + 1) : Attr();
  }
  /// The dictionary of attributes that are not in the op's row; null if there are none.
  Attr discardable() const { return stored.is(kind::OpAttrs) ? stored.child(0) : Attr(); }

  uint32_t bits(const AttrField& field) const { return (flags >> field.shift) & ((1U << field.width) - 1); }
  bool has(const AttrField& field) const;
  /// The field as an attribute, packed or not; null if absent.
  Attr get(Context& context, const AttrField& field) const;
  /// A unit, boolean, integer, alignment or enum field as a number, interning nothing; `absent` if it is.
  uint64_t number(const AttrField& field, uint64_t absent = 0) const;
};

/// Attributes being collected for an op. Fields are indices in the row: `LoadOp::Field::alignment`.
class AttrDraft {
public:
  AttrDraft(Context& context, Opcode opcode) : context(&context), def(&opDef(opcode)), flags(def->defaultFlags) {}
  AttrDraft(Context& context, Opcode opcode, OpAttrs from);

  /// Starts again, for another op.
  void reset(const OpDef& row) {
    def = &row;
    flags = row.defaultFlags;
    discardable = {};
    slots.clear();
  }

  /// Null clears the field. Returns false if a packed field cannot hold `value`; the verifier checks the others.
  bool set(unsigned field, Attr value);
  /// For a unit (1 sets it), boolean, integer, alignment (0 clears it) or enum field.
  void setNumber(unsigned field, uint64_t value);
  /// Sets the row's field of that name, or else a discardable attribute.
  bool set(Attr name, Attr value);
  bool hasDiscardable() const { return bool(discardable); }
  void setDiscardable(Attr dictionary) { discardable = entries(dictionary).empty() ? Attr() : dictionary; }

  Attr get(unsigned field) const;
  /// Fills in the defaults.
  OpAttrs finish();

private:
  void setSlot(unsigned slot, Attr value);
  void setBits(const AttrField& field, uint64_t bits);

  Context* context;
  const OpDef* def;
  uint32_t flags;
  Attr discardable;
  SmallVector<Attr, 6> slots;
};

/// The attributes of an op that is given none.
inline OpAttrs defaultAttrs(Context& context, Opcode opcode) {
  const OpDef& def = opDef(opcode);
  return def.hasSlotDefaults ? AttrDraft(context, opcode).finish() : OpAttrs{{}, def.defaultFlags};
}

} // namespace skerry
