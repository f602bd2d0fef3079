// The module's symbols: their names in PTX, and which of them are used.
#pragma once

#include "ir/symbol_table.h"
#include "targets/ptx/operand.h"

namespace skerry::ptx {

/// Whether a symbol keeps this name in PTX.
bool isSpellable(std::string_view name);

class SymbolNames {
public:
  explicit SymbolNames(OpRef module) : table(module) {}

  /// The function or variable of that name, through any aliases.
  OpRef find(Attr name, OpRef user) const;
  /// As a string attribute. A name that PTX cannot spell is mangled.
  Attr nameOf(OpRef symbol);
  /// The symbol as an address; from now on it counts as used.
  Operand use(OpRef symbol);
  bool isUsed(OpRef symbol) const { return used.lookup(symbol.id()); }

private:
  Attr mangle(OpRef symbol);

  Symbols table;
  IdMap<Op, Attr> names;
  IdMap<Op, bool> used;
  DenseSet<Attr> mangled;
};

/// The state space that holds a variable.
Space spaceOfVariable(OpRef global);
/// ".visible ", ".extern " and so on, or nothing.
std::string_view linkageDirective(OpRef symbol, bool isDefined);

} // namespace skerry::ptx
