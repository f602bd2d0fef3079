// Reads affine maps and integer sets.
#include "ir/affine.h"
#include "support/limits.h"
#include "text/parser_state.h"

namespace skerry {
namespace {

using affine::Form;

class AffineReader {
public:
  /// Reads `<(dims)[symbols]`.
  explicit AffineReader(Parser& parser) : parser(parser), context(parser.context()) {
    parser.expect('<');
    counts = declareNames('(', ')', Form::Dim);
    if (parser.at('[')) counts |= declareNames('[', ']', Form::Symbol) << 32;
  }

  Attr map() {
    SmallVector<Attr, 4> results;
    parser.expect("->");
    parser.list('(', ')', [&] { results.push_back(sum()); });
    parser.expect('>');
    return context.intern(kind::AffineMap, counts, results);
  }

  Attr set() {
    SmallVector<Attr, 4> constraints;
    std::string isEquality;
    parser.expect(':');
    parser.list('(', ')', [&] {
      Attr lhs = sum();
      const char relation = parser.peek();
      if (!parser.consume(">=") && !parser.consume("<=") && !parser.consume("=="))
        fail(parser.here(), "expected '>=', '<=' or '=='");
      Attr rhs = sum();
      if (relation == '<') std::swap(lhs, rhs);
      constraints.push_back(combine(Form::Add, lhs, negated(rhs)));
      isEquality += static_cast<char>(relation == '=');
    });
    parser.expect('>');
    if (constraints.empty()) return context.intern(kind::IntegerSet, counts, {constant(0)}, "\1");
    return context.intern(kind::IntegerSet, counts, constraints, isEquality);
  }

private:
  uint64_t declareNames(char open, char close, Form form) {
    int64_t count = 0;
    parser.list(open, close, [&] {
      const Location location = parser.here();
      const std::string_view name = parser.keyword();
      if (!names.try_emplace(name, affine::leaf(context, form, count++)).second)
        fail(location, "'{}' is declared twice", name);
    });
    return count;
  }

  Attr constant(int64_t value) { return affine::leaf(context, Form::Constant, value); }
  Attr negated(Attr expr) { return combine(Form::Mul, expr, constant(-1)); }

  Attr combine(Form form, Attr lhs, Attr rhs) {
    const Attr expr = affine::binary(context, form, lhs, rhs);
    if (expr.depth() > limits::nesting) failTooDeep(parser.here());
    return expr;
  }

  Attr sum() {
    Attr expr = product();
    while (parser.at('+') || parser.at('-')) {
      const bool subtracts = !parser.consume('+') && parser.consume('-');
      const Attr term = product();
      expr = combine(Form::Add, expr, subtracts ? negated(term) : term);
    }
    return expr;
  }

  std::optional<Form> productOperator() {
    if (parser.consume('*')) return Form::Mul;
    if (parser.consume("mod")) return Form::Mod;
    if (parser.consume("floordiv")) return Form::FloorDiv;
    return parser.consume("ceildiv") ? std::optional(Form::CeilDiv) : std::nullopt;
  }

  Attr product() {
    Attr expr = operand();
    for (Location location = parser.here(); const std::optional<Form> form = productOperator();
         location = parser.here()) {
      const Attr rhs = operand();
      if (!affine::isSymbolic(rhs) && !(form == Form::Mul && affine::isSymbolic(expr)))
        fail(location, "this is not affine: a factor or divisor must be free of dimensions");
      expr = combine(*form, expr, rhs);
    }
    return expr;
  }

  Attr operand() {
    const Parser::Nested nested(parser);
    if (parser.consume('-')) return negated(operand());
    if (isDigit(parser.peek())) return constant(parser.integer());
    if (parser.consume('(')) {
      const Attr expr = sum();
      parser.expect(')');
      return expr;
    }
    const Location location = parser.here();
    const std::string_view name = parser.optionalKeyword();
    if (name.empty()) fail(location, "expected an affine expression");
    const Attr expr = names.lookup(name);
    if (!expr) fail(location, "'{}' is neither a dimension nor a symbol", name);
    return expr;
  }

  Parser& parser;
  Context& context;
  DenseMap<llvm::StringRef, Attr> names;
  uint64_t counts = 0;
};

} // namespace

Attr parseAffineMap(Parser& parser) { return AffineReader(parser).map(); }
Attr parseIntegerSet(Parser& parser) { return AffineReader(parser).set(); }

} // namespace skerry
