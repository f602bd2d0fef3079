#include "targets/ptx/emitter.h"

#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/types.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry::ptx {
namespace {

using Form = Operand::Form;

void appendFloat(TextBuffer& text, const Operand& literal) {
  const unsigned digits = bitsOf(literal.bank) / 4;
  text.append(literal.bank == Bank::B64 ? "0d" : "0f");
  for (unsigned i = digits; i-- > 0;) text.append(llvm::hexdigit((literal.value >> (4 * i)) & 15));
}

bool flushesDenormals(ll::FuncOp function) {
  const Attr mode = function.denormalFpMathF32() ? function.denormalFpMathF32() : function.denormalFpMath();
  return mode && mode.bytes().starts_with("preserve-sign");
}

} // namespace

TextBuffer& operator<<(TextBuffer& out, std::string_view piece) {
  out.append(piece);
  return out;
}

TextBuffer& operator<<(TextBuffer& out, uint64_t number) {
  out.appendUnsigned(number);
  return out;
}

Emitter::Emitter(ModuleState& module, OpRef function, ArrayRef<Block> blocks)
    : module(module), target(module.target), function(function), body(*function.region().body),
      values(function, blocks, target, module.symbols),
      flushToZero(flushesDenormals(ll::FuncOp(function)) ? ".ftz" : ""), text(module.instructions),
      functionName(module.symbols.nameOf(function).bytes()), nextLabel(body.blockCount()) {}

Emitter& Emitter::operator<<(const Operand& operand) {
  if (operand.isInBrackets) text.append('[');
  switch (operand.form) {
  case Form::Register:
    values.markRead(operand);
    text << registerPrefix(operand.bank) << operand.number;
    break;
  case Form::Undefined:
  case Form::Integer: text.appendSigned(operand.value); return *this;
  case Form::Float: appendFloat(text, operand); return *this;
  case Form::Symbol: text << body.context().attr(operand.number).bytes(); break;
  case Form::Local: text << "$local" << operand.number; break;
  case Form::Parameter: text << functionName << "_param_" << operand.number; break;
  case Form::Argument: text << "$argument" << operand.number; break;
  case Form::Result: text << "$result"; break;
  case Form::Returned: text << "$returned"; break;
  case Form::Label: text << "$L" << operand.number; break;
  }
  if (operand.value != 0) {
    text.append('+');
    text.appendSigned(operand.value);
  }
  if (operand.isInBrackets) text.append(']');
  return *this;
}

Emitter& Emitter::operator<<(ArrayRef<Operand> operands) {
  if (operands.size() == 1) return *this << operands[0];
  for (const auto [i, operand] : llvm::enumerate(operands)) *this << (i == 0 ? "{" : ", ") << operand;
  return *this << "}";
}

Emitter& Emitter::start(Mnemonic mnemonic) {
  text.append("\t ");
  return resume(mnemonic);
}

Emitter& Emitter::resume(Mnemonic rest) {
  text.truncate(text.size() - 1);
  for (const std::string_view piece : rest)
    if (!piece.empty()) text.append(piece);
  text.append(' ');
  return *this;
}

void Emitter::write(Mnemonic mnemonic, std::initializer_list<Operand> operands) {
  start(mnemonic);
  for (const Operand& operand : operands) *this << operand << ", ";
  text.truncate(text.size() - (operands.size() == 0 ? 1 : 2));
  finish();
}

Operand Emitter::compute(Bank bank, Mnemonic mnemonic, std::initializer_list<Operand> sources) {
  const Operand result = values.newRegister(bank);
  start(mnemonic) << result;
  for (const Operand& source : sources) *this << ", " << source;
  finish();
  return result;
}

void Emitter::move(Operand to, Operand from) {
  if (from.form != Form::Undefined && !to.isSameRegister(from)) write({"mov", rawType(to.bank)}, {to, from});
}

Operand Emitter::inRegister(Operand operand) {
  if (operand.isRegister()) return operand;
  Operand result = compute(operand.bank, {"mov", rawType(operand.bank)}, {operand});
  result.space = operand.space;
  return result;
}

void Emitter::convert(Operand to, Operand from, unsigned width, bool isSigned) {
  const std::string_view sign = isSigned ? ".s" : ".u";
  if (from.isLiteral()) {
    move(to, converted(to.bank, from, width, isSigned));
  } else if (to.bank == from.bank && width >= bitsOf(to.bank)) {
    move(to, from);
  } else if (from.bank == Bank::Pred) {
    write({"selp", rawType(to.bank)}, {to, Operand::literal(isSigned ? -1 : 1), Operand::literal(0), from});
  } else if (to.bank == Bank::Pred) {
    const Operand lowest = compute(from.bank, {"and", rawType(from.bank)}, {from, Operand::literal(1)});
    write({"setp.ne", rawType(from.bank)}, {to, lowest, Operand::literal(0)});
  } else if (width >= bitsOf(to.bank)) {
    write({"cvt.u", sizeName(to.bank), ".u", sizeName(from.bank)}, {to, from});
  } else if (width == 8 || width == 16 || width == 32) {
    write({"cvt", sign, sizeName(to.bank), sign, sizeName(width)}, {to, from});
  } else {
    const Operand field =
        compute(from.bank, {"bfe", sign, sizeName(from.bank)}, {from, Operand::literal(0), Operand::literal(width)});
    convert(to, field, bitsOf(from.bank), isSigned);
  }
}

Operand Emitter::converted(Bank bank, Operand from, unsigned width, bool isSigned) {
  if (from.isLiteral()) {
    const unsigned kept = std::min(width, bitsOf(bank));
    const bool fillsWithSign = isSigned || kept == bitsOf(bank);
    return Operand::literal(fillsWithSign ? llvm::SignExtend64(from.value, kept) : from.value & llvm::maxUIntN(kept),
                            bank);
  }
  if (from.bank == bank && width >= bitsOf(bank)) return from;
  const Operand result = values.newRegister(bank);
  convert(result, from, width, isSigned);
  return result;
}

Operand Emitter::converted(Bank bank, Value integer, bool isSigned) {
  const Operand from = values[integer];
  const Type type = body.type(integer);
  return converted(bank, from, isInteger(type) ? std::min(bitWidth(type), 64U) : bitsOf(from.bank), isSigned);
}

Operand Emitter::address(Value pointer) {
  Operand best = values.address(pointer);
  if (best.isLiteral()) best = inRegister(best);
  // A pointer that was part of an aggregate does not know its space.
  if (best.space == Space::Generic) best.space = static_cast<Space>(ll::addressSpace(body.type(pointer)));
  return best;
}

} // namespace skerry::ptx
