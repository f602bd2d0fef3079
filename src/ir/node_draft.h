// Builds a dialect's attribute one parameter at a time.
#pragma once

#include "ir/context.h"
#include "ir/schema.h"

namespace skerry {

/// `NodeDraft(context, ll::DILabel).set(Field::scope, scope).setNumber(Field::line, 3).finish()`
class NodeDraft {
public:
  NodeDraft(Context& context, Kind kind) : context(context), kind(kind), params(attrDef(kind).params.size()) {}
  /// Starts with the parameters of `node`.
  NodeDraft(Context& context, Attr node) : context(context), kind(node.kind()), params(node.children()) {}

  NodeDraft& set(unsigned field, Attr value) {
    params[field] = value;
    return *this;
  }
  /// For a boolean, integer or enum parameter, whose row gives its type.
  template <class Number>
  NodeDraft& setNumber(unsigned field, Number value) {
    const AttrShape& shape = *attrDef(kind).params[field].shape;
    return set(field, shape.enumDef ? enumAttr(context, shape, static_cast<uint64_t>(value))
                                    : integerAttr(context, shape.type(context), static_cast<int64_t>(value)));
  }
  /// Fills in the defaults.
  Attr finish() const { return makeNode(context, kind, params); }

private:
  Context& context;
  Kind kind;
  SmallVector<Attr, 16> params;
};

} // namespace skerry
