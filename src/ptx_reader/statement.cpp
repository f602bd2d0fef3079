#include "ptx_reader/statement.h"

#include "dialects/llvm/float_bits.h"

namespace skerry::ptx::reader {
namespace {

using Form = Operand::Form;

struct Arity {
  std::string_view names;
  size_t least, most;
};

constexpr Arity arities[] = {
    {" ret exit trap ", 0, 0},
    {" bra activemask ", 1, 1},
    {" mov cvta abs neg not cnot popc clz brev bfind rcp sqrt rsqrt sin cos lg2 ex2 tanh testp ldmatrix stmatrix ldu ",
     2, 2},
    {" ld st ", 2, 3},
    {" cvt ", 2, 4},
    {" add addc sub subc mul mul24 div rem and or xor shl shr copysign ", 3, 3},
    {" red ", 2, 4},
    {" min max setp set ", 3, 4},
    {" mad madc mad24 fma sad selp slct bfe shf prmt dp4a dp2a ", 4, 4},
    {" atom ", 3, 5},
    {" shfl ", 4, 5},
    {" bfi ", 5, 5},
};

void checkArity(const Statement& statement) {
  const std::string base = " " + statement.mnemonic.substr(0, statement.mnemonic.find('.')) + " ";
  for (const Arity& arity : arities) {
    const size_t count = statement.operands.size();
    if (arity.names.find(base) != std::string_view::npos && (count < arity.least || count > arity.most))
      fail(statement.location, "malformed PTX: '{}' takes {}{} operands, but has {}", statement.mnemonic, arity.least,
           arity.least == arity.most ? "" : format(" to {}", arity.most), count);
  }
}

template <class Read>
Operand readGroup(Lexer& lexer, Form form, std::string_view closer, Read read) {
  Operand group{form};
  if (form != Form::List || !lexer.at(closer)) {
    do group.parts.push_back(read(lexer));
    while (lexer.accept(","));
  }
  lexer.expect(closer);
  return group;
}

Operand readValue(Lexer& lexer) {
  return lexer.accept("{") ? readGroup(lexer, Form::Vector, "}", readScalar) : readScalar(lexer);
}

Operand readOperand(Lexer& lexer, bool isCall) {
  if (isCall && lexer.accept("(")) return readGroup(lexer, Form::List, ")", readScalar);
  if (lexer.accept("[")) {
    Operand address = readGroup(lexer, Form::Address, "]", readValue);
    lexer.accept(".unified");
    return address;
  }
  Operand first = readValue(lexer);
  if (!lexer.accept("|")) return first;
  return {.form = Form::Pair, .parts = {std::move(first), readScalar(lexer)}};
}

void readQualifiers(Lexer& lexer, Declaration& declaration) {
  declaration.space = spaceNamed(lexer.take().text.substr(1)).value_or(0);
  bool hasType = false;
  while (lexer.at(Lexer::Kind::Directive)) {
    const std::string_view word = lexer.peek().text.substr(1);
    const std::optional<DataType> type = DataType::named(word);
    const bool isVector = word == "v2" || word == "v4" || word == "v8";
    if (!type && !isVector && word != "align" && word != "ptr" && word != "attribute" && !spaceNamed(word)) break;
    lexer.take();
    if (type) declaration.type = *type;
    if (isVector) declaration.count = declaration.vectorLength = word[1] - '0';
    if (word == "attribute") lexer.skipPast(")");
    // After the type, an alignment is that of what a pointer points to.
    if (const int64_t alignment = word == "align" ? lexer.integerExpression() : 0; !hasType && alignment != 0)
      declaration.alignment = alignment;
    hasType |= type.has_value();
  }
  if (!hasType) lexer.unexpected("a type");
  if (declaration.alignment == 0) declaration.alignment = declaration.bytes();
  if (!std::has_single_bit(declaration.alignment) || declaration.alignment > UINT32_MAX)
    fail(lexer.location(), "malformed PTX: {} is no alignment", declaration.alignment);
}

} // namespace

Operand readScalar(Lexer& lexer) {
  Operand operand;
  operand.isNegated = lexer.accept("!");
  if (lexer.at(Lexer::Kind::Word) && !lexer.at("WARP_SZ")) {
    operand.name = lexer.take().text;
    if (lexer.at("+") || lexer.at("-")) operand.number = lexer.integerExpression();
    return operand;
  }
  Lexer ahead = lexer;
  const bool isNegative = ahead.accept("-");
  if (!ahead.at(Lexer::Kind::Float)) {
    if (!ahead.at(Lexer::Kind::Integer) && !llvm::is_contained({"(", "~", "+", "-", "WARP_SZ"}, ahead.peek().text))
      ahead.unexpected("an operand");
    return {.form = Form::Integer, .number = lexer.integerExpression()};
  }
  const Lexer::Token token = ahead.take();
  lexer = ahead;
  const uint64_t sign = uint64_t(isNegative) << (token.isSingle ? 31 : 63);
  return {.form = token.isSingle ? Form::Single : Form::Double, .number = static_cast<int64_t>(token.value ^ sign)};
}

uint64_t literalBits(const Operand& literal, DataType type) {
  const FloatKind given = literal.form == Form::Single ? FloatKind::f32 : FloatKind::f64;
  const FloatKind wanted = type.isFloat() && ll::isNativeFloat(type.format) ? type.format
                           : type.bits == 64                                ? FloatKind::f64
                                                                            : FloatKind::f32;
  if (type.kind == DataType::Class::Predicate) return literal.number != 0;
  if (literal.form == Form::Integer || given == wanted) return literal.number;
  return ll::fromDouble(wanted, ll::toDouble(given, literal.number));
}

Statement readStatement(Lexer& lexer) {
  Statement statement{lexer.location()};
  if (lexer.accept("@")) statement.guard = Operand{.isNegated = lexer.accept("!"), .name = lexer.expectWord()};
  if (!lexer.at(Lexer::Kind::Word)) lexer.unexpected("an instruction");
  statement.mnemonic = lexer.take().text;
  statement.isLabel = !statement.guard && lexer.accept(":");
  if (statement.isLabel) return statement;
  while (lexer.at(Lexer::Kind::Directive)) statement.mnemonic += lexer.take().text;
  if (!lexer.at(";") && !lexer.at(Lexer::Kind::End)) {
    do statement.operands.push_back(readOperand(lexer, statement.mnemonic.starts_with("call")));
    while (lexer.accept(","));
  }
  if (!lexer.accept(";")) lexer.unexpected(format("',' or ';' in '{}'", statement.mnemonic));
  checkArity(statement);
  return statement;
}

bool atDeclaration(const Lexer& lexer) {
  return lexer.at(".reg") || (lexer.at(Lexer::Kind::Directive) && spaceNamed(lexer.peek().text.substr(1)));
}

Declaration readDeclaration(Lexer& lexer, const Declaration* shared) {
  Declaration declaration{.isParameter = lexer.at(".param")};
  if (shared)
    declaration = {.space = shared->space,
                   .type = shared->type,
                   .alignment = shared->alignment,
                   .count = shared->vectorLength,
                   .vectorLength = shared->vectorLength};
  else if (atDeclaration(lexer))
    readQualifiers(lexer, declaration);
  else
    lexer.unexpected("a state space");
  declaration.location = lexer.location();
  declaration.name = lexer.expectWord();
  declaration.isArray = declaration.count > 1;
  if (lexer.accept("<")) {
    declaration.range = lexer.integerExpression();
    lexer.expect(">");
  }
  for (; lexer.accept("["); lexer.expect("]")) {
    declaration.isArray = true;
    declaration.count =
        lexer.at("]") ? 0 : llvm::SaturatingMultiply<uint64_t>(declaration.count, lexer.integerExpression());
  }
  return declaration;
}

} // namespace skerry::ptx::reader
