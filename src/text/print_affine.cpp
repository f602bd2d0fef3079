// Prints affine maps and integer sets.
#include "ir/affine.h"
#include "text/printer_state.h"

namespace skerry {
namespace {

using affine::Form;

void printExpr(Printer& printer, Attr expr, bool isOperand = false);

/// A negative term is shown as a subtraction.
void printSum(Printer& printer, Attr lhs, Attr rhs) {
  printExpr(printer, lhs);
  if (const int64_t constant = affine::constantOf(rhs).value_or(0); constant < 0)
    return printer(" - ", -static_cast<uint64_t>(constant));
  const int64_t factor = affine::formOf(rhs) == Form::Mul ? affine::constantOf(rhs.child(1)).value_or(0) : 0;
  printer(factor < 0 ? " - " : " + ");
  if (factor >= 0) return printExpr(printer, rhs);
  printExpr(printer, rhs.child(0), factor != -1 || affine::formOf(rhs.child(0)) == Form::Add);
  if (factor != -1) printer(" * ", -static_cast<uint64_t>(factor));
}

void printExpr(Printer& printer, Attr expr, bool isOperand) {
  constexpr std::string_view operators[] = {" + ", " * ", " mod ", " floordiv ", " ceildiv "};
  const Form form = affine::formOf(expr);
  if (form == Form::Constant) return printer(static_cast<int64_t>(expr.value()));
  if (form == Form::Dim || form == Form::Symbol) return printer(form == Form::Dim ? 'd' : 's', expr.value());
  if (isOperand) printer('(');
  if (form == Form::Add) {
    printSum(printer, expr.child(0), expr.child(1));
  } else if (form == Form::Mul && affine::constantOf(expr.child(1)) == -1) {
    printer('-');
    printExpr(printer, expr.child(0), true);
  } else {
    printExpr(printer, expr.child(0), true);
    printer(operators[static_cast<size_t>(form)]);
    printExpr(printer, expr.child(1), true);
  }
  if (isOperand) printer(')');
}

void printNames(Printer& printer, char letter, unsigned count, std::string_view brackets) {
  printer(brackets[0]);
  printer.commaSeparated(llvm::seq(count), [&](unsigned number) { printer(letter, number); });
  printer(brackets[1]);
}

} // namespace

void printAffine(Printer& printer, Attr mapOrSet) {
  const bool isMap = mapOrSet.is(kind::AffineMap);
  printer(isMap ? "affine_map<" : "affine_set<");
  printNames(printer, 'd', affine::dimCount(mapOrSet), "()");
  if (affine::symbolCount(mapOrSet) != 0) printNames(printer, 's', affine::symbolCount(mapOrSet), "[]");
  printer(isMap ? " -> (" : " : (");
  printer.commaSeparated(llvm::seq(mapOrSet.children().size()), [&](size_t i) {
    printExpr(printer, mapOrSet.child(i));
    if (!isMap) printer(mapOrSet.bytes()[i] != 0 ? " == 0" : " >= 0");
  });
  printer(")>");
}

} // namespace skerry
