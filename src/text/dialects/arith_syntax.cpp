// The value of arith.constant, and the name of its result.
#include "dialects/arith/ops.ops.h"
#include "text/dialects/arith.hooks.h"
#include "text/parser.h"
#include "text/printer.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry::arith {

void parseTypedValue(OpParser& parser) {
  const Location start = parser.here();
  const Attr value = parser.attribute();
  if (!typeOf(value)) fail(start, "expected a value with a type, not {}", value);
  parser.set(ConstantOp::Field::value, value);
  parser.types(ConstantOp::Group::result).push_back(typeOf(value));
}

void printTypedValue(OpPrinter& printer, OpRef op) { printer(ConstantOp(op).value()); }

std::string nameConstant(OpRef op, unsigned) {
  const Attr value = ConstantOp(op).value();
  if (!value.is(kind::Integer)) return "cst";
  const Type type = typeOf(value);
  if (type == types::i1) return value.value() != 0 ? "true" : "false";
  const std::string name = "c" + llvm::toString(bitsOf(value), 10, true);
  return isInteger(type) ? format("{}_i{}", name, bitWidth(type)) : name;
}

} // namespace skerry::arith
