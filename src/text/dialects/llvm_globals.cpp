// The irregular parts of the syntax of the LLVM dialect's functions, variables and aliases.
#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/instructions.hooks.h"
#include "dialects/llvm/types.h"
#include "text/dialects/llvm.hooks.h"
#include "text/function_syntax.h"

namespace skerry::ll {
namespace {

unsigned unnamedAddrField(Opcode opcode) {
  if (opcode == Func) return FuncOp::Field::unnamedAddr;
  return opcode == Global ? unsigned(GlobalOp::Field::unnamedAddr) : unsigned(AliasOp::Field::unnamedAddr);
}

Type functionTypeOf(OpParser& parser, const Signature& signature) {
  if (signature.results.size() > 1) fail(parser.opLocation(), "an LLVM function has at most one result");
  const Type result = signature.results.empty() ? voidType(parser.context()) : signature.results.front();
  for (const Type type : signature.inputs)
    if (!isFirstClass(type)) fail(parser.opLocation(), "an LLVM function cannot take {}", type);
  if (!isCompatible(result) || result.is(Function) || result.is(Metadata) || result.is(Label))
    fail(parser.opLocation(), "an LLVM function cannot return {}", result);
  return functionType(parser.context(), result, signature.inputs, signature.isVariadic);
}

Attr parseVscaleRange(OpParser& parser) {
  const Attr least = integerAttr(parser.context(), types::i32, parser.integer());
  parser.expect(',');
  const Attr most = integerAttr(parser.context(), types::i32, parser.integer());
  parser.expect(')');
  return VscaleRangeAttr::get(parser.context(), least, most);
}

} // namespace

/// A linkage that is always printed, but need not be written.
void parseLinkage(OpParser& parser) {
  const uint64_t linkage = parser.optionalEnumCase(linkageDef).value_or(uint64_t(Linkage::external));
  parser.attrs().setNumber(opDef(parser.opcode()).field("linkage"), linkage);
}

void printLinkage(OpPrinter& printer, OpRef op) { printer.enumCase(linkageDef, op.number(op.def().field("linkage"))); }

/// The attribute is optional, but the custom form always gives it.
void parseUnnamedAddr(OpParser& parser) {
  const uint64_t value = parser.optionalEnumCase(unnamedAddrDef).value_or(uint64_t(UnnamedAddr::none));
  parser.attrs().setNumber(unnamedAddrField(parser.opcode()), value);
}

void printUnnamedAddr(OpPrinter& printer, OpRef op) {
  if (const uint64_t value = op.number(unnamedAddrField(op.opcode())))
    printer(' ', unnamedAddrDef.cases[value].spelling);
}

/// All that follows a function's name.
void parseFunction(OpParser& parser) {
  using Field = FuncOp::Field;
  const Signature signature = parseSignature(parser, true);
  parser.set(Field::functionType, functionTypeOf(parser, signature));
  if (parser.consume("vscale_range(")) parser.set(Field::vscaleRange, parseVscaleRange(parser));
  if (parser.consume("comdat(")) {
    parser.field(Field::comdat);
    parser.expect(')');
  }
  parser.keywordAttrDict();
  parseFunctionBody(parser, signature);
}

void printFunction(OpPrinter& printer, OpRef op) {
  using Field = FuncOp::Field;
  const FuncOp function(op);
  const Type signature = function.functionType(), result = returnType(signature);
  printSignature(printer, op, parameterTypes(signature), ArrayRef(&result, isVoid(result) ? 0 : 1),
                 isVariadic(signature));
  if (const VscaleRangeAttr range(function.vscaleRange()); range)
    printer(" vscale_range(", signedValue(range.minRange()), ", ", signedValue(range.maxRange()), ')');
  if (function.comdat()) printer(" comdat(", function.comdat(), ')');
  printer.attrDict(op,
                   {.hidden = {Field::symName, Field::functionType, Field::argAttrs, Field::resAttrs, Field::linkage,
                               Field::cConv, Field::visibility, Field::unnamedAddr, Field::comdat, Field::vscaleRange},
                    .keyword = true});
  printFunctionBody(printer, op);
}

/// A global's attributes, its type, which a string implies, and its initializer.
void parseVariable(OpParser& parser) {
  using Field = GlobalOp::Field;
  parser.attrDict();
  if (parser.consume(':')) {
    parser.set(Field::globalType, parser.type());
    if (parser.at(',')) fail(parser.opLocation(), "a global has only one type");
    if (parser.at('{')) parser.region();
    return;
  }
  const Attr value = parser.attrs().get(Field::value);
  if (!value.is(kind::String)) fail(parser.opLocation(), "a global needs a type, unless its value is a string");
  parser.set(Field::globalType, arrayType(parser.context(), value.bytes().size(), types::i8));
}

void printVariable(OpPrinter& printer, OpRef op) {
  using Field = GlobalOp::Field;
  printer.attrDict(op, {.hidden = {Field::symName, Field::globalType, Field::value, Field::linkage, Field::constant,
                                   Field::threadLocal, Field::unnamedAddr, Field::visibility, Field::comdat},
                        .keptAtDefault = {Field::addrSpace}});
  if (GlobalOp(op).value().is(kind::String)) return;
  printer(" : ", GlobalOp(op).globalType());
  printFunctionBody(printer, op);
}

} // namespace skerry::ll
