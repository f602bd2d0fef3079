// The func dialect's syntax hooks.
#include "dialects/func/ops.ops.h"
#include "text/dialects/func.hooks.h"
#include "text/function_syntax.h"

namespace skerry::func {

using Field = FuncOp::Field;

void parseFunc(OpParser& parser) {
  for (const std::string_view visibility : {"public", "private", "nested"}) {
    if (!parser.consume(visibility)) continue;
    parser.set(Field::symVisibility, stringAttr(parser.context(), visibility));
    break;
  }
  parser.set(Field::symName, parser.symbolName());
  const Signature signature = parseSignature(parser, false);
  parser.set(Field::functionType, functionType(parser.context(), signature.inputs, signature.results));
  if (const Location start = parser.here(); parser.consume("attributes")) {
    const Attr attributes = parser.dictionary();
    for (const auto [name, value] : entries(attributes)) {
      const int field = opDef(Func).field(name.bytes());
      if (field == Field::symVisibility || (field >= 0 && parser.attrs().get(field)))
        fail(start, "{} is part of the signature, and cannot be listed here", name);
    }
    parser.addAttributes(attributes);
  }
  parseFunctionBody(parser, signature);
}

void printFunc(OpPrinter& printer, OpRef op) {
  const FuncOp function(op);
  if (function.symVisibility()) printer(function.symVisibility().bytes(), ' ');
  printer.symbolName(function.symName().bytes());
  printSignature(printer, op, functionInputs(function.functionType()), functionResults(function.functionType()));
  printer.attrDict(
      op, {.hidden = {Field::symName, Field::symVisibility, Field::functionType, Field::argAttrs, Field::resAttrs},
           .keyword = true});
  printFunctionBody(printer, op);
}

void parseCalleeType(OpParser& parser) {
  using Group = CallIndirectOp::Group;
  const Location start = parser.here();
  const Type signature = parser.typeOf(Group::callee);
  if (!signature.is(kind::FunctionType)) fail(start, "expected a function type, not {}", signature);
  llvm::append_range(parser.types(Group::calleeOperands), functionInputs(signature));
  llvm::append_range(parser.types(Group::results), functionResults(signature));
}

void printCalleeType(OpPrinter& printer, OpRef op) { printer(op.operandType(0)); }

} // namespace skerry::func
