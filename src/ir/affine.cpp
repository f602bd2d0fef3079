#include "ir/affine.h"

#include <llvm/Support/CheckedArithmetic.h>

#include <numeric>

namespace skerry::affine {
namespace {

Attr makeNode(Context& context, Form form, int64_t number, ArrayRef<Attr> operands) {
  const char bytes[] = {static_cast<char>(form), form != Form::Dim && llvm::all_of(operands, isSymbolic)};
  return context.intern(kind::AffineExpr, number, operands, {bytes, sizeof bytes});
}

bool is(Attr expr, Form form) { return formOf(expr) == form; }

/// The `c` of `x FORM c`.
std::optional<int64_t> constantOperand(Attr expr, Form form) {
  return is(expr, form) ? constantOf(expr.child(1)) : std::nullopt;
}

bool divides(int64_t divisor, int64_t value) { return divisor == -1 || (divisor != 0 && value % divisor == 0); }

/// A number that is known to divide the expression.
int64_t knownDivisor(Attr expr) {
  switch (formOf(expr)) {
  case Form::Constant: return constantOf(expr) == INT64_MIN ? 1 : std::abs(static_cast<int64_t>(expr.value()));
  case Form::Mul: return llvm::checkedMul(knownDivisor(expr.child(0)), knownDivisor(expr.child(1))).value_or(1);
  case Form::Add:
  case Form::Mod: return std::gcd(knownDivisor(expr.child(0)), knownDivisor(expr.child(1)));
  case Form::FloorDiv:
  case Form::CeilDiv: {
    const int64_t divisor = constantOf(expr.child(1)).value_or(0), known = knownDivisor(expr.child(0));
    return divides(divisor, known) ? std::abs(known / divisor) : 1;
  }
  default: return 1;
  }
}

/// Each rule gives null if it finds nothing simpler.
class Simplifier {
public:
  explicit Simplifier(Context& context) : context(context) {}

  Attr make(Form form, Attr lhs, Attr rhs) {
    const Attr simpler = form == Form::Add   ? sum(lhs, rhs)
                         : form == Form::Mul ? product(lhs, rhs)
                         : form == Form::Mod ? remainder(lhs, rhs)
                                             : quotient(form, lhs, rhs);
    if (simpler) return simpler;
    const bool areNames = formOf(lhs) >= Form::Dim && formOf(rhs) >= Form::Dim;
    if (form <= Form::Mul && areNames && std::pair(formOf(rhs), rhs.value()) < std::pair(formOf(lhs), lhs.value()))
      std::swap(lhs, rhs);
    return makeNode(context, form, 0, {lhs, rhs});
  }

private:
  Attr constant(std::optional<int64_t> value) { return value ? leaf(context, Form::Constant, *value) : Attr(); }
  Attr makeWith(Form form, Attr lhs, std::optional<int64_t> rhs) {
    return rhs ? make(form, lhs, constant(rhs)) : Attr();
  }

  /// `x * c` as its two parts; anything else is itself times 1.
  static std::pair<Attr, int64_t> asMultiple(Attr expr) {
    const std::optional<int64_t> factor = constantOperand(expr, Form::Mul);
    return {factor ? expr.child(0) : expr, factor.value_or(1)};
  }

  Attr sum(Attr lhs, Attr rhs) {
    const std::optional<int64_t> left = constantOf(lhs), right = constantOf(rhs);
    if (left && right) return constant(llvm::checkedAdd(*left, *right));
    if (left || (isSymbolic(lhs) && !isSymbolic(rhs))) return make(Form::Add, rhs, lhs);
    if (right == 0) return lhs;
    const std::optional<int64_t> offset = constantOperand(lhs, Form::Add);
    if (offset && right) return makeWith(Form::Add, lhs.child(0), llvm::checkedAdd(*offset, *right));
    const auto [leftTerm, leftFactor] = asMultiple(lhs);
    const auto [rightTerm, rightFactor] = asMultiple(rhs);
    if (leftTerm == rightTerm) return makeWith(Form::Mul, leftTerm, llvm::checkedAdd(leftFactor, rightFactor));
    if (offset) return makeWith(Form::Add, make(Form::Add, lhs.child(0), rhs), offset);
    return sumAsRemainder(lhs, rhs);
  }

  /// `x - (x floordiv q) * q` is `x mod q`.
  Attr sumAsRemainder(Attr lhs, Attr rhs) {
    if (!is(rhs, Form::Mul)) return {};
    const Attr term = rhs.child(0);
    const std::optional<int64_t> factor = constantOf(rhs.child(1));
    const auto dividesLhs = [&](Attr expr) { return is(expr, Form::FloorDiv) && expr.child(0) == lhs; };
    if (factor == -1 && is(term, Form::Mul) && dividesLhs(term.child(0)) && term.child(0).child(1) == term.child(1))
      return make(Form::Mod, lhs, term.child(1));
    if (!is(term, Form::FloorDiv)) return {};
    const int64_t divisor = constantOf(term.child(1)).value_or(0);
    if (dividesLhs(term) && divisor > 0 && factor == -divisor) return makeWith(Form::Mod, lhs, divisor);
    // The last term of a sum may be the `x`.
    const Attr last = is(lhs, Form::Add) ? sum(lhs.child(1), rhs) : Attr();
    return last ? make(Form::Add, lhs.child(0), last) : Attr();
  }

  Attr product(Attr lhs, Attr rhs) {
    const std::optional<int64_t> left = constantOf(lhs), right = constantOf(rhs);
    if (left && right) return constant(llvm::checkedMul(*left, *right));
    if (!isSymbolic(lhs) && !isSymbolic(rhs)) return {};
    if (left || !isSymbolic(rhs)) return make(Form::Mul, rhs, lhs);
    if (right == 1) return lhs;
    if (right == 0) return rhs;
    const std::optional<int64_t> factor = constantOperand(lhs, Form::Mul);
    if (!factor) return {};
    if (right) return makeWith(Form::Mul, lhs.child(0), llvm::checkedMul(*factor, *right));
    return makeWith(Form::Mul, make(Form::Mul, lhs.child(0), rhs), factor);
  }

  Attr quotient(Form form, Attr lhs, Attr rhs) {
    const int64_t divisor = constantOf(rhs).value_or(0);
    const std::optional<int64_t> left = constantOf(lhs), factor = constantOperand(lhs, Form::Mul);
    if (divisor == 0 || (divisor == -1 && (left == INT64_MIN || factor == INT64_MIN))) return {};
    if (left)
      return constant(form == Form::FloorDiv ? llvm::divideFloorSigned(*left, divisor)
                                             : llvm::divideCeilSigned(*left, divisor));
    if (divisor == 1) return lhs;
    if (factor && divides(divisor, *factor)) return makeWith(Form::Mul, lhs.child(0), *factor / divisor);
    const auto isMultiple = [&](Attr term) { return divides(divisor, knownDivisor(term)); };
    if (form == Form::FloorDiv && is(lhs, Form::Add) && llvm::any_of(lhs.children(), isMultiple))
      return make(Form::Add, make(form, lhs.child(0), rhs), make(form, lhs.child(1), rhs));
    return {};
  }

  Attr remainder(Attr lhs, Attr rhs) {
    const int64_t modulus = constantOf(rhs).value_or(0);
    if (modulus < 1) return {};
    if (const std::optional<int64_t> left = constantOf(lhs)) return constant(llvm::mod(*left, modulus));
    if (divides(modulus, knownDivisor(lhs))) return constant(0);
    for (unsigned i = 0; i < 2 && is(lhs, Form::Add); ++i)
      if (divides(modulus, knownDivisor(lhs.child(i)))) return make(Form::Mod, lhs.child(1 - i), rhs);
    const int64_t inner = constantOperand(lhs, Form::Mod).value_or(0);
    return inner >= 1 && divides(modulus, inner) ? make(Form::Mod, lhs.child(0), rhs) : Attr();
  }

  Context& context;
};

} // namespace

Attr leaf(Context& context, Form form, int64_t number) { return makeNode(context, form, number, {}); }

Attr binary(Context& context, Form form, Attr lhs, Attr rhs) { return Simplifier(context).make(form, lhs, rhs); }

Attr identity(Context& context, size_t dims) {
  SmallVector<Attr, 4> results;
  for (size_t i = 0; i < dims; ++i) results.push_back(leaf(context, Form::Dim, static_cast<int64_t>(i)));
  return context.intern(kind::AffineMap, dims, results);
}

bool isIdentity(Attr map) {
  for (const auto [index, result] : llvm::enumerate(map.children()))
    if (!is(result, Form::Dim) || result.value() != index) return false;
  return map.children().size() == dimCount(map);
}

} // namespace skerry::affine
