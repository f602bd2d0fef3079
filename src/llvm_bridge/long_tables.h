// Long arrays of integers in LLVM's text. Its parser and its printer both make a constant of each element, in one hash
// table that soon outgrows the cache, so they see `poison` in the place of such a variable's value.
#pragma once

#include "support/adt.h"

namespace llvm {
class Module;
class raw_ostream;
} // namespace llvm

namespace skerry {

/// The same text as `module.print` gives.
void printWithLongTables(llvm::Module& module, llvm::raw_ostream& out);

class LongTableReader {
public:
  /// Takes the tables that are laid out as LLVM prints them.
  explicit LongTableReader(std::string_view original);

  /// What is left to parse, with everything at its own offset.
  std::string_view text() const { return tables.empty() ? original : std::string_view(edited); }
  /// Gives the variables of the parsed module their values.
  void fill(llvm::Module& module) const;

private:
  struct Table {
    std::string_view name;
    std::string bytes;
  };

  void take(std::string_view line);

  std::string_view original;
  std::string edited;
  std::vector<Table> tables;
};

} // namespace skerry
