// The comments of --mlir-print-value-users.
#pragma once

#include "text/printer.h"

namespace skerry {

class ValueUsers {
public:
  explicit ValueUsers(OpRef root);

  /// What ends the op's line.
  void printComment(OpPrinter& printer, OpRef op) const;
  /// A line's worth of comment, for a block's argument.
  void printComment(OpPrinter& printer, Body& body, Value argument) const;

private:
  ArrayRef<Op> usersOf(const Body& body, Value value) const;
  void printUsers(OpPrinter& printer, Body& body, Value value) const;

  /// Each user once, the newest first, which is the order of MLIR's use lists.
  DenseMap<const Node*, SmallVector<Op, 2>> users;
};

} // namespace skerry
