#include "ir/symbol_table.h"

#include "ir/walk.h"

namespace skerry {

Attr symbolName(OpRef op) {
  const bool inRow = op.def().field(Common::SymbolName) >= 0;
  const Attr name = inRow ? op.attr(Common::SymbolName) : lookup(op.discardableAttrs(), "sym_name");
  return name.is(kind::String) ? name : Attr();
}

Symbols::Symbols(OpRef table) : body(table.region().body) {
  forEachOp(table.region(), [&](OpRef op) {
    if (const Attr name = symbolName(op)) byName.try_emplace(name, op.id());
  });
}

OpRef Symbols::find(Attr name) const {
  const Op op = byName.lookup(name);
  return op ? (*body)[op] : OpRef();
}

Attr Symbols::freshName(std::string_view stem) {
  Attr name = stringAttr(body->context(), stem);
  while (byName.contains(name)) name = stringAttr(body->context(), format("{}_{}", stem, nextSuffix++));
  return name;
}

Symbols& SymbolTables::of(OpRef table) {
  std::unique_ptr<Symbols>& symbols = tables[&table.node()];
  if (!symbols) symbols = std::make_unique<Symbols>(table);
  return *symbols;
}

OpRef SymbolTables::lookupIn(OpRef table, Attr symbolRef) {
  for (const Attr name : symbolRef.children()) {
    if (!table || !table.has(SymbolTable)) return {};
    table = of(table).find(name);
  }
  return table;
}

OpRef SymbolTables::lookup(OpRef user, Attr symbolRef) { return lookupIn(nearestSymbolTable(user), symbolRef); }

OpRef nearestSymbolTable(OpRef op) {
  while (op && !op.has(SymbolTable)) op = op.parent();
  return op;
}

} // namespace skerry
