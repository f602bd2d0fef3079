#include "text/value_users.h"

#include "ir/walk.h"

namespace skerry {

ValueUsers::ValueUsers(OpRef root) {
  walk(root, [&](OpRef op) {
    for (const Value operand : op.operands()) users[&op.body().node(operand)].push_back(op.id());
  });
  for (auto& [value, ops] : users) {
    llvm::sort(ops, std::greater());
    ops.erase(llvm::unique(ops), ops.end());
  }
}

ArrayRef<Op> ValueUsers::usersOf(const Body& body, Value value) const {
  const auto found = users.find(&body.node(value));
  return found == users.end() ? ArrayRef<Op>() : found->second;
}

void ValueUsers::printUsers(OpPrinter& printer, Body& body, Value value) const {
  if (usersOf(body, value).empty()) return printer("unused");
  printer.commaSeparated(usersOf(body, value), [&](Op id) {
    const OpRef user = body[id];
    printer.commaSeparated(llvm::seq(std::max(user.resultCount(), 1U)), [&](unsigned i) { printer(user.result(i)); });
  });
}

void ValueUsers::printComment(OpPrinter& printer, OpRef op) const {
  Body& body = op.body();
  const auto results = llvm::map_range(llvm::seq(op.resultCount()), [&](unsigned i) { return op.result(i); });
  if (op.resultCount() == 0) {
    if (!op.operands().empty()) printer(" // id: ", op.result());
  } else if (llvm::all_of(results, [&](Value result) { return usersOf(body, result).empty(); })) {
    printer(" // unused");
  } else if (op.resultCount() == 1) {
    const ArrayRef<Op> ops = usersOf(body, op.result());
    printer(ops.size() == 1 && body[ops[0]].resultCount() <= 1 ? " // user: " : " // users: ");
    printUsers(printer, body, op.result());
  } else {
    printer(" // users: ");
    printer.commaSeparated(results, [&](Value result) {
      printer('(');
      printUsers(printer, body, result);
      printer(')');
    });
  }
}

void ValueUsers::printComment(OpPrinter& printer, Body& body, Value argument) const {
  printer("// ", argument, usersOf(body, argument).empty() ? " is " : " is used by ");
  printUsers(printer, body, argument);
}

} // namespace skerry
