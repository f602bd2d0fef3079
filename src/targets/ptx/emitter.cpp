#include "targets/ptx/emitter.h"

#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/types.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry::ptx {
namespace {

using Form = Operand::Form;

/// Room for a mnemonic, or for any operand but a name, with the punctuation around it.
constexpr size_t longestMnemonic = 128, longestOperand = 64;

bool isBareRegister(const Operand& operand) {
  return operand.isRegister() && !operand.isInBrackets && operand.value == 0;
}

char* putSigned(char* at, int64_t number) {
  if (number < 0) *at++ = '-';
  return putNumber(at, number < 0 ? -static_cast<uint64_t>(number) : number);
}

char* putFloat(char* at, const Operand& literal) {
  at = copyShort(at, literal.bank == Bank::B64 ? "0d" : "0f");
  for (unsigned i = bitsOf(literal.bank) / 4; i-- > 0;) *at++ = llvm::hexdigit((literal.value >> (4 * i)) & 15);
  return at;
}

char* putMnemonic(char* at, Mnemonic mnemonic) {
  for (const std::string_view piece : mnemonic) at = copyShort(at, piece);
  *at = ' ';
  return at + 1;
}

bool flushesDenormals(ll::FuncOp function) {
  const Attr mode = function.denormalFpMathF32() ? function.denormalFpMathF32() : function.denormalFpMath();
  return mode && mode.bytes().starts_with("preserve-sign");
}

} // namespace

Emitter::Emitter(ModuleState& module, OpRef function, const Cfg& cfg)
    : module(module), target(module.target), function(function), cfg(cfg), body(*function.region().body),
      listing(module.listing), values(function, cfg, target, module.symbols, listing),
      flushToZero(flushesDenormals(ll::FuncOp(function)) ? ".ftz" : ""), text(listing.text),
      functionName(module.symbols.nameOf(function).bytes()), nextLabel(body.blockCount()) {}

void Emitter::putName(const Operand& operand) {
  switch (operand.form) {
  case Form::Symbol: text << body.context().attr(operand.number).bytes(); break;
  case Form::Local: text << "$local" << operand.number; break;
  case Form::Parameter: text << functionName << "_param_" << operand.number; break;
  case Form::Argument: text << "$argument" << operand.number; break;
  case Form::Result: text << "$result"; break;
  case Form::Returned: text << "$returned"; break;
  default: text << "$L" << operand.number;
  }
}

/// `at` has room for an operand, and what it gives has room for `room` more.
char* Emitter::put(char* at, const Operand& operand, size_t room) {
  if (operand.isLiteral()) return operand.form == Form::Float ? putFloat(at, operand) : putSigned(at, operand.value);
  if (operand.isInBrackets) *at++ = '[';
  if (operand.isRegister()) {
    listing.mention(operand, at);
  } else {
    text.commit(at);
    putName(operand);
    at = text.reserve((room + 1) * longestOperand);
  }
  if (operand.value != 0) {
    *at++ = '+';
    at = putSigned(at, operand.value);
  }
  if (operand.isInBrackets) *at++ = ']';
  return at;
}

Emitter& Emitter::operator<<(const Operand& operand) {
  if (isBareRegister(operand))
    listing.mention(operand, 0U);
  else
    text.commit(put(text.reserve(longestOperand), operand, 0));
  return *this;
}

Emitter& Emitter::operator<<(ArrayRef<Operand> operands) {
  if (operands.size() == 1) return *this << operands[0];
  for (const auto [i, operand] : llvm::enumerate(operands)) *this << (i == 0 ? "{" : ", ") << operand;
  return *this << "}";
}

Emitter& Emitter::start(Mnemonic mnemonic) {
  char* at = text.reserve(longestMnemonic);
  *at = '\t';
  text.commit(putMnemonic(at + 1, mnemonic));
  return *this;
}

Emitter& Emitter::resume(Mnemonic rest) {
  text.commit(putMnemonic(text.reserve(longestMnemonic) - 1, rest));
  return *this;
}

void Emitter::write(Mnemonic mnemonic, ArrayRef<Operand> operands) {
  start(mnemonic);
  // Any operand but a name fits in this, and a name makes room again.
  char* at = text.reserve((operands.size() + 1) * longestOperand);
  for (const Operand& operand : operands) {
    if (isBareRegister(operand))
      listing.mention(operand, at);
    else
      at = put(at, operand, operands.size());
    at = copyShort(at, ", ");
  }
  text.commit(copyShort(at - (operands.empty() ? 1 : 2), ";\n"));
  listing.endInstruction();
}

Operand Emitter::compute(Bank bank, Mnemonic mnemonic, std::initializer_list<Operand> sources) {
  const Operand result = values.newRegister(bank);
  start(mnemonic) << result;
  for (const Operand& source : sources) *this << ", " << source;
  finish();
  return result;
}

void Emitter::move(Operand to, Operand from) {
  if (from.form == Form::Undefined || to.isSameRegister(from)) return;
  if (from.isRegister() && from.bank == to.bank) return listing.copy(to, from);
  write({"mov", rawType(to.bank)}, {to, from});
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
