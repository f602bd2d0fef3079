// The irregular parts of the syntax of the LLVM dialect's calls.
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/symbols.h"
#include "dialects/llvm/types.h"
#include "text/dialects/llvm.hooks.h"
#include "text/function_syntax.h"

namespace skerry::ll {
namespace {

// Every op here has its arguments as its first operand group, and its bundles' operands as its second.
constexpr unsigned argumentGroup = CallOp::Group::calleeOperands, bundleGroup = CallOp::Group::opBundleOperands;
constexpr unsigned resultGroup = CallOp::Group::result;

bool isIndirect(OpParser& parser) {
  return parser.opcode() != CallIntrinsic && !parser.attrs().get(CallOp::Field::callee);
}
bool isIndirect(OpRef op) { return op.has(CallLike) && !op.attr(Common::Callee); }

} // namespace

/// `@name(%a, %b)` or `%address(%a, %b)`
void parseCallee(OpParser& parser) {
  if (parser.at('%'))
    parser.operand(argumentGroup);
  else
    parser.set(CallOp::Field::callee, parser.symbolReference());
  parser.expect('(');
  parser.operandList(argumentGroup);
  parser.expect(')');
}

void printCallee(OpPrinter& printer, OpRef op) {
  isIndirect(op) ? printer(op.operand(0)) : printer(op.attr(Common::Callee));
  printer('(', ArrayRef<Value>(callArguments(op)), ')');
}

/// ` ["tag"(%a, %b : i32, i32), "other"()]`
void parseBundles(OpParser& parser) {
  if (!parser.at('[')) return;
  SmallVector<Attr, 2> tags;
  SmallVector<int32_t, 2> sizes;
  parser.list('[', ']', [&] {
    tags.push_back(parser.stringAttribute());
    parser.expect('(');
    sizes.push_back(static_cast<int32_t>(parser.operandList(bundleGroup)));
    if (sizes.back() != 0) {
      parser.expect(':');
      parser.typeList(parser.types(bundleGroup));
    }
    if (parser.types(bundleGroup).size() != parser.operands(bundleGroup).size())
      fail(parser.opLocation(), "the bundle {} needs a type for each of its operands", tags.back());
    parser.expect(')');
  });
  if (tags.empty()) return;
  const OpDef& def = opDef(parser.opcode());
  parser.set(def.field("op_bundle_tags"), arrayAttr(parser.context(), tags));
  parser.set(def.field("op_bundle_sizes"), denseArrayAttr(parser.context(), ArrayRef<int32_t>(sizes)));
}

void printBundles(OpPrinter& printer, OpRef op) {
  const SmallVector<OperandBundle, 2> bundles = operandBundles(op);
  if (bundles.empty()) return;
  printer(" [");
  printer.commaSeparated(bundles, [&](const OperandBundle& bundle) {
    printer.string(bundle.tag);
    printer('(', bundle.operands, bundle.operands.empty() ? "" : " : ");
    printer.typesOf(bundle.operands);
    printer(')');
  });
  printer(']');
}

/// `(i32 {attrs}) -> i32`, after the type of the address if the call is indirect.
void parseCallTypes(OpParser& parser) {
  if (isIndirect(parser)) {
    parser.typeOf(argumentGroup);
    parser.expect(',');
  }
  const Signature signature = parseCallSignature(parser);
  if (signature.results.size() > 1) fail(parser.opLocation(), "a call has at most one result");
  // Triton writes that type for an intrinsic.
  if (!signature.results.empty() && isVoid(signature.results.front()) && parser.opcode() != CallIntrinsic)
    fail(parser.opLocation(), "a call that returns nothing has '()' as its result type");
  llvm::append_range(parser.types(argumentGroup), signature.inputs);
  llvm::append_range(parser.types(resultGroup), signature.results);
}

void printCallTypes(OpPrinter& printer, OpRef op) {
  if (isIndirect(op)) printer(op.operandType(0), ", ");
  SmallVector<Type, 8> inputs;
  for (const Value argument : op.operandGroup(argumentGroup).drop_front(isIndirect(op) ? 1 : 0))
    inputs.push_back(op.body().type(argument));
  const Type result = op.resultType();
  printCallSignature(printer, op, inputs, ArrayRef(&result, op.resultCount()));
}

} // namespace skerry::ll
