// DLTI queries.
#include "dialects/dlti/dlti.h"

namespace skerry::dlti {
namespace {

bool isNamed(Attr attr, std::string_view name) {
  return attr && dialectOf(attr.kind()) == Dialect::llvm && !attr.isType() && attrDef(attr.kind()).name == name;
}

bool answersQueries(Attr attr) {
  return isTable(attr) || isNamed(attr, "llvm.target") || isNamed(attr, "llvm.target_features");
}

Attr queryParameter(Attr target, std::string_view name) {
  const std::span<const AttrField> params = attrDef(target.kind()).params;
  for (size_t i = 0; i < params.size(); ++i)
    if (params[i].name == name) return target.child(i);
  return {};
}

Attr queryFeature(Context& context, Attr features, std::string_view name) {
  for (const Attr feature : features.child(0) ? features.child(0).children() : ArrayRef<Attr>()) {
    const std::string_view text = feature.bytes();
    if (text == name) return unitAttr;
    if (!text.empty() && text.substr(1) == name) return boolAttr(context, text[0] == '+');
  }
  return {};
}

Attr nearestSource(OpRef op) {
  for (; op; op = op.parent())
    for (const NamedAttr& entry : entries(op.discardableAttrs()))
      if (answersQueries(entry.value)) return entry.value;
  return {};
}

} // namespace

Attr table(Context& context, Kind kind, ArrayRef<Attr> entries) {
  return makeNode(context, kind, {arrayAttr(context, entries)});
}

Attr query(Context& context, Attr source, Attr key) {
  if (isTable(source)) {
    for (const Attr entry : entriesOf(source))
      if (EntryAttr(entry).key() == key) return EntryAttr(entry).setting();
    return {};
  }
  if (!key.is(kind::String)) return {};
  if (isNamed(source, "llvm.target")) return queryParameter(source, key.bytes());
  return isNamed(source, "llvm.target_features") ? queryFeature(context, source, key.bytes()) : Attr();
}

Attr query(OpRef op, ArrayRef<Attr> keys) {
  Attr found = nearestSource(op);
  for (const Attr key : keys) found = query(op.context(), found, key);
  return found;
}

} // namespace skerry::dlti
