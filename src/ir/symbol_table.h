// Finding the op that a symbol names.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

/// The string attribute that names the symbol which `op` defines; null if it defines none.
Attr symbolName(OpRef op);

/// The symbols directly inside one op, such as a module. It does not follow later changes unless told.
class Symbols {
public:
  explicit Symbols(OpRef table);

  /// By string attribute; null if there is none.
  OpRef find(Attr name) const;
  OpRef find(std::string_view name) const { return find(stringAttr(body->context(), name)); }
  void add(OpRef symbol) { byName[symbolName(symbol)] = symbol.id(); }
  void remove(Attr name) { byName.erase(name); }
  /// `stem` if no symbol has that name, or else `stem` with a number after it.
  Attr freshName(std::string_view stem);

private:
  Body* body;
  DenseMap<Attr, Op> byName;
  unsigned nextSuffix = 0;
};

/// Makes each table's Symbols when it is first needed.
class SymbolTables {
public:
  Symbols& of(OpRef table);
  /// What the symbol reference means inside `table`; null if nothing.
  OpRef lookupIn(OpRef table, Attr symbolRef);
  /// The same in the nearest table around `user`, which may be `user` itself.
  OpRef lookup(OpRef user, Attr symbolRef);

private:
  DenseMap<const Node*, std::unique_ptr<Symbols>> tables;
};

/// The nearest op with the SymbolTable trait, from `op` itself outwards; null if there is none.
OpRef nearestSymbolTable(OpRef op);

} // namespace skerry
