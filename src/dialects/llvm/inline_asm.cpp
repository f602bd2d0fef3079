#include "dialects/llvm/inline_asm.h"

#include "dialects/llvm/build.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry::ll {
namespace {

using llvm::StringRef;

/// It stops growing where it could name no operand.
size_t consumeNumber(StringRef& text) {
  size_t number = 0;
  for (; !text.empty() && llvm::isDigit(text[0]); text = text.drop_front())
    number = std::min<size_t>(10 * number + (text[0] - '0'), INT32_MAX);
  return number;
}

size_t consumeOperand(OpRef op, StringRef& text, size_t count) {
  if (text.consume_front("{:uid}")) return uniqueNumberOperand;
  const bool isBraced = text.consume_front("{");
  if (text.empty() || !llvm::isDigit(text[0]))
    fail(op, "has a '$' that no operand's number follows; write '$$' for a dollar sign");
  const size_t index = consumeNumber(text);
  if (index >= count) fail(op, "names operand ${}, and has only {}", index, count);
  if (isBraced && text.consume_front(":")) text = text.drop_while(llvm::isAlpha);
  if (isBraced && !text.consume_front("}")) fail(op, "has a '${{' without its '}}'");
  return index;
}

} // namespace

AsmConstraints constraintsOf(OpRef inlineAsm) {
  AsmConstraints result;
  for (StringRef rest = InlineAsmOp(inlineAsm).constraints().bytes(); !rest.empty();) {
    const StringRef whole = rest.take_until([](char c) { return c == ','; });
    rest = rest.substr(whole.size() + 1);
    if (whole.starts_with("~")) continue;
    StringRef letters = whole;
    const bool isOutput = letters.consume_front("=");
    if (isOutput && result.outputCount++ != result.all.size())
      fail(inlineAsm, "has an output constraint after an input's");
    letters.consume_front("&");
    const bool isTied = !letters.empty() && llvm::isDigit(letters[0]);
    AsmConstraint& constraint = result.all.emplace_back();
    if (isTied) constraint.tiedTo = consumeNumber(letters);
    constraint.letters = letters;
    if (letters.starts_with("*") || letters.starts_with("+") ||
        (isTied && (isOutput || constraint.tiedTo >= result.outputCount)))
      fail(inlineAsm, "has the constraint '{}', which is not supported", std::string_view(whole));
  }
  result.givesStruct = inlineAsm.resultType().is(Struct);
  checkConstraints(inlineAsm, result);
  return result;
}

void checkConstraints(OpRef inlineAsm, const AsmConstraints& constraints) {
  const Type type = inlineAsm.resultType();
  const size_t results = type.is(Struct) ? memberCount(type) : type && !isVoid(type);
  if (results != constraints.outputCount)
    fail(inlineAsm, "has {} results for {} output constraints", results, constraints.outputCount);
  if (const size_t inputs = constraints.all.size() - results; inputs != inlineAsm.operands().size())
    fail(inlineAsm, "has {} operands for {} input constraints", inlineAsm.operands().size(), inputs);
}

void expandAsmText(OpRef op, std::string_view text, size_t count, function_ref<void(std::string_view)> onText,
                   function_ref<void(size_t)> onOperand) {
  for (StringRef rest = text; !rest.empty();) {
    const StringRef plain = rest.take_until([](char c) { return c == '$'; });
    onText(plain);
    rest = rest.drop_front(plain.size());
    if (rest.consume_front("$$"))
      onText("$");
    else if (rest.consume_front("$"))
      onOperand(consumeOperand(op, rest, count));
  }
}

} // namespace skerry::ll
