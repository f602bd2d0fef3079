// The cases of cf.switch, and of spirv.Switch, whose fields are in the same places.
#include "dialects/cf/ops.ops.h"
#include "text/dialects/cf.hooks.h"
#include "text/parser.h"
#include "text/printer.h"

namespace skerry::cf {
namespace {

/// Any 64 bits, written with a sign or without.
int64_t parseCaseValue(Parser& parser) {
  return parser.at('-') ? parser.integer() : static_cast<int64_t>(parser.unsignedInteger());
}

} // namespace

void parseCases(OpParser& parser) {
  Context& context = parser.context();
  const Type type = parser.types(SwitchOp::Group::flag).front();
  if (!isInteger(type)) fail(parser.opLocation(), "'{}' needs an integer, not {}", opDef(parser.opcode()).name, type);
  SmallVector<Attr, 8> values;
  while (parser.consume(',')) {
    values.push_back(integerAttr(context, type, parseCaseValue(parser)));
    parser.expect(':');
    parser.successor();
  }
  if (values.empty()) return;
  const Type shaped = vectorType(context, {static_cast<int64_t>(values.size())}, type);
  parser.set(SwitchOp::Field::caseValues, denseElementsAttr(context, shaped, values));
}

void printCases(OpPrinter& printer, OpRef op) {
  const Attr values = SwitchOp(op).caseValues();
  if (!values) return;
  for (size_t index = 0; const Successor& edge : op.successors().drop_front()) {
    printer(',');
    printer.newline();
    printer("  ", elementBits(values, index++).getLimitedValue(), ": ");
    printer.successor(op, edge);
  }
  printer.newline();
}

} // namespace skerry::cf
