#include "dialects/llvm/named_intrinsics.h"

#include "dialects/llvm/build.h"
#include "dialects/llvm/globals.ops.h"
#include "ir/replace_ops.h"
#include "ir/verify_row.h"
#include "ir/walk.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry::ll {
namespace {

using llvm::StringRef;

/// Such as the `v4f32` and `p0` that an overloaded intrinsic's name ends in.
bool isTypeSuffix(StringRef part) {
  return (part.consume_front("bf") || part.consume_front("i") || part.consume_front("f") || part.consume_front("p") ||
          part.consume_front("v")) &&
         !part.empty() && llvm::isDigit(part[0]);
}

std::optional<Opcode> opcodeFor(StringRef name) {
  if (!name.consume_front("llvm.") || name.starts_with("nvvm.")) return std::nullopt;
  while (isTypeSuffix(name.rsplit('.').second)) name = name.rsplit('.').first;
  return findOp("llvm.intr." + name.str());
}

/// The row's operands come first among the arguments, and then its one required attribute, if it has one.
OpRef buildOp(Builder& builder, Opcode opcode, OpRef call) {
  const OpDef& def = opDef(opcode);
  const ArrayRef<Value> arguments = call.operands();
  const auto isRequired = [](const AttrField& field) { return field.presence == Presence::Required; };
  const size_t immediates = llvm::count_if(def.attrs, isRequired);
  if (!def.fixedArity || immediates > 1 || arguments.size() != def.operands.size() + immediates ||
      call.resultCount() != def.results.size())
    return {};
  AttrDraft attrs(builder.context(), opcode);
  if (immediates != 0) {
    const std::optional<APInt> bits = constantBits(builder.body, arguments.back());
    const auto field = static_cast<unsigned>(llvm::find_if(def.attrs, isRequired) - def.attrs.begin());
    if (!bits || !attrs.set(field, scalarAttr(builder.context(), builder.body.type(arguments.back()), *bits)))
      return {};
  }
  const OpRef op = builder.add(opcode, call.resultType(), arguments.drop_back(immediates), attrs.finish());
  op.setNumber(Common::FastMath, call.number(Common::FastMath));
  op.setAttr(Common::ArgAttrs, call.attr(Common::ArgAttrs));
  verifyAgainstRow(op);
  if (def.verify) def.verify(op);
  return op;
}

bool raise(Builder& builder, OpRef call) {
  const Attr name = intrinsicName(call);
  const std::optional<Opcode> opcode = opcodeFor(name.bytes());
  OpRef op = opcode ? buildOp(builder, *opcode, call) : OpRef();
  if (const bool givesVoid = isVoid(call.resultType()); !op && (call.is(Call) || givesVoid))
    op = callIntrinsic(builder, name.bytes(), givesVoid ? Type() : call.resultType(), call.operandGroup(0));
  if (op && op.resultType()) builder.body.replace(call.result(), op.result());
  return static_cast<bool>(op);
}

} // namespace

Attr intrinsicName(OpRef op) {
  if (op.is(CallIntrinsic)) return CallIntrinsicOp(op).intrin();
  const Attr callee = op.is(Call) ? CallOp(op).callee() : Attr();
  return callee && leafName(callee).bytes().starts_with("llvm.") ? leafName(callee) : Attr();
}

void raiseNamedIntrinsics(OpRef module) {
  forEachOp(module.region(), [](OpRef function) {
    if (function.is(Func))
      replaceOps(function.region(), [](OpRef op) { return static_cast<bool>(intrinsicName(op)); }, raise);
  });
}

} // namespace skerry::ll
