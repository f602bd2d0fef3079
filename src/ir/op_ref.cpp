#include "ir/op_ref.h"

#include <numeric>

namespace skerry {
namespace {

/// The start and size of a group when the first one of variable size takes what the fixed ones leave.
std::pair<unsigned, unsigned> locateGroup(std::span<const ValueField> groups, unsigned wanted, size_t total) {
  const auto isFixed = [](const ValueField& group) { return group.arity == Arity::One; };
  const size_t fixedCount = llvm::count_if(groups, isFixed);
  auto spare = static_cast<unsigned>(total - std::min(total, fixedCount));
  unsigned start = 0;
  for (unsigned i = 0; i < wanted; ++i) start += isFixed(groups[i]) ? 1 : std::exchange(spare, 0);
  return {start, isFixed(groups[wanted]) ? 1 : spare};
}

template <class Change>
void editAttrs(OpRef op, Change change) {
  AttrDraft draft(op.context(), op.opcode(), op.attrs());
  change(draft);
  op.setAttrs(draft.finish());
}

} // namespace

OpRef OpRef::parent() const {
  if (!block()) return {};
  const Region region = body().data(block()).region;
  if (!region) return {};
  const Op parent = body().data(region).parent;
  return parent ? body()[parent] : body().owner();
}

MutableArrayRef<Value> OpRef::operandGroup(unsigned group) const {
  if (const ArrayRef<uint32_t> sizes = groupSizes(); !sizes.empty())
    return operands().slice(std::accumulate(sizes.begin(), sizes.begin() + group, 0U), sizes[group]);
  const auto [start, size] = locateGroup(def().operands, group, ordinaryOperands().size());
  return operands().slice(start, size);
}

std::pair<unsigned, unsigned> OpRef::resultGroup(unsigned group) const {
  return locateGroup(def().results, group, resultCount());
}

void OpRef::setAttr(unsigned field, Attr value) const {
  editAttrs(*this, [&](AttrDraft& draft) {
    if (!draft.set(field, value)) fail(*this, "cannot have {} as its '{}'", value, def().attrs[field].name);
  });
}

void OpRef::setNumber(unsigned field, uint64_t value) const {
  editAttrs(*this, [&](AttrDraft& draft) { draft.setNumber(field, value); });
}

Attr OpRef::attr(Common which) const {
  const int field = def().field(which);
  return field < 0 ? Attr() : attr(static_cast<unsigned>(field));
}

uint64_t OpRef::number(Common which) const {
  const int field = def().field(which);
  return field < 0 ? 0 : number(static_cast<unsigned>(field));
}

void OpRef::setAttr(Common which, Attr value) const {
  if (const int field = def().field(which); field >= 0) setAttr(static_cast<unsigned>(field), value);
}

void OpRef::setNumber(Common which, uint64_t value) const {
  if (const int field = def().field(which); field >= 0) setNumber(static_cast<unsigned>(field), value);
}

Attr OpRef::attr(std::string_view name) const {
  const int field = def().field(name);
  return field < 0 ? lookup(discardableAttrs(), name) : attr(static_cast<unsigned>(field));
}

void OpRef::setAttr(std::string_view name, Attr value) const {
  if (const int field = def().field(name); field >= 0)
    setAttr(static_cast<unsigned>(field), value);
  else
    editAttrs(*this, [&](AttrDraft& draft) { draft.set(stringAttr(context(), name), value); });
}

void throwError(OpRef op, fmt::string_view pattern, fmt::format_args arguments) {
  fail(op.location(), "'{}' {}", op.name(), formatArguments(pattern, arguments));
}

} // namespace skerry
