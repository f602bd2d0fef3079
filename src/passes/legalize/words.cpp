// Splits integers wider than a register into words, the lowest first. The top word's spare bits are arbitrary.
#include "dialects/llvm/internal.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "passes/legalize/splitter.h"

namespace skerry::legal {
namespace {

using ll::ICmpPredicate;

unsigned wordCount(Type type, const Legality& target) { return llvm::divideCeil(bitWidth(type), target.wordBits); }

/// 1 if the addition that gave `sum` from `addend` wrapped, and else 0.
Term carryOf(Term sum, Term addend) {
  return sum.value == addend.value || addend.isZero() ? sum.constant(0) : sum.isBelow(addend).resize(sum.width());
}

Terms add(ArrayRef<Term> a, ArrayRef<Term> b) {
  Terms sum;
  Term carry = a[0].constant(0);
  for (size_t i = 0; i < a.size(); ++i) {
    const Term partial = a[i] + b[i];
    sum.push_back(partial + carry);
    const Term first = carryOf(partial, a[i]);
    carry = first | carryOf(sum[i], partial);
  }
  return sum;
}

Terms subtract(ArrayRef<Term> a, ArrayRef<Term> b) {
  Terms difference;
  Term borrow = a[0].constant(0);
  for (size_t i = 0; i < a.size(); ++i) {
    const Term partial = a[i] - b[i], first = a[i].isBelow(b[i]);
    difference.push_back(partial - borrow);
    borrow = (i == 0 ? first : first | partial.isBelow(borrow)).resize(partial.width());
  }
  return difference;
}

Terms multiply(ArrayRef<Term> a, ArrayRef<Term> b) {
  const Term zero = a[0].constant(0);
  Terms product(a.size(), zero);
  for (size_t i = 0; i < a.size(); ++i) {
    Term carry = zero;
    for (size_t j = 0; i + j < a.size(); ++j) {
      const Term low = a[i] * b[j], partial = product[i + j] + low, sum = partial + carry;
      const Term high = low.isZero() ? zero : a[i].apply(ll::UMulH, {b[j]});
      const Term first = high + carryOf(partial, product[i + j]);
      carry = first + carryOf(sum, partial);
      product[i + j] = sum;
    }
  }
  return product;
}

/// The words of the number times 2^-distance, where `fill` stands for the words above it.
Terms shiftByConstant(ArrayRef<Term> words, int64_t distance, Term fill) {
  const int64_t bits = words[0].width(), whole = llvm::divideFloorSigned(distance, bits),
                rest = distance - whole * bits;
  const auto at = [&](int64_t i) { return i < 0 ? fill.constant(0) : i < std::ssize(words) ? words[i] : fill; };
  Terms shifted;
  for (int64_t i = 0; i < std::ssize(words); ++i) {
    const Term low = at(i + whole) >> rest;
    shifted.push_back(rest == 0 ? low : low | at(i + whole + 1) << (bits - rest));
  }
  return shifted;
}

Terms shift(Terms words, Term distance, bool isLeft, Term fill) {
  const int64_t bits = distance.width(), direction = isLeft ? -1 : 1, total = bits * std::ssize(words);
  if (const std::optional<int64_t> known = distance.knownInteger())
    return shiftByConstant(words, direction * std::clamp<int64_t>(*known, 0, total), fill);
  for (int64_t step = bits; step < total; step *= 2) {
    const Term isTaken = (distance & step).differsFrom(0);
    for (const auto [i, moved] : llvm::enumerate(shiftByConstant(words, direction * step, fill)))
      words[i] = isTaken.select(moved, words[i]);
  }
  const Terms neighbours = shiftByConstant(words, direction * bits, fill);
  for (const auto [word, neighbour] : llvm::zip(words, neighbours))
    word = isLeft ? word.apply(ll::IntrFshl, {neighbour, distance}) : neighbour.apply(ll::IntrFshr, {word, distance});
  return words;
}

Term compare(ICmpPredicate predicate, ArrayRef<Term> a, ArrayRef<Term> b) {
  if (predicate == ICmpPredicate::eq || predicate == ICmpPredicate::ne) {
    Term difference = a[0] ^ b[0];
    for (size_t i = 1; i < a.size(); ++i) difference = difference | (a[i] ^ b[i]);
    return difference.compare(predicate, 0);
  }
  constexpr int toUnsigned = static_cast<int>(ICmpPredicate::ult) - static_cast<int>(ICmpPredicate::slt);
  const ICmpPredicate lower =
      predicate < ICmpPredicate::ult ? static_cast<ICmpPredicate>(static_cast<int>(predicate) + toUnsigned) : predicate;
  Term result = a[0].compare(lower, b[0]);
  for (size_t i = 1; i < a.size(); ++i) {
    const Term decided = a[i].compare(i + 1 == a.size() ? predicate : lower, b[i]);
    result = a[i].equals(b[i]).select(result, decided);
  }
  return result;
}

class WordSplitter final : public Splitter {
public:
  WordSplitter(OpRef function, const Legality& target)
      : Splitter(function, target, kind::IntegerType, target.wordBits + 1) {}

private:
  bool isSplit(Type type) const override { return isWide(type, target); }
  Type partType(Type /*type*/) const override { return integerType(body.context(), target.wordBits); }
  unsigned partCount(Type type) const override { return wordCount(type, target); }
  Terms explode(Term whole) override;
  Term join(Type type, ArrayRef<Term> parts) override;
  Terms explodeConstant(OpRef constant) override;
  bool split(OpRef op) override;

  Type wordVector(Type type) const { return vectorType(body.context(), {partCount(type)}, partType(type)); }
  Terms wordsOf(Term vector);
  Terms extend(Value value, unsigned count, bool isSigned);
  Terms splitShift(OpRef op);
  Terms splitWordwise(OpRef op);
  Terms resultParts(OpRef op);
};

Terms WordSplitter::wordsOf(Term vector) {
  Terms words;
  for (unsigned i = 0; i < laneCount(vector.type()); ++i) words.push_back(extract(vector, i));
  return words;
}

Terms WordSplitter::explode(Term whole) {
  return wordsOf(whole.resize(partCount(whole.type()) * target.wordBits).cast(ll::Bitcast, wordVector(whole.type())));
}

Term WordSplitter::join(Type type, ArrayRef<Term> parts) {
  return assemble(wordVector(type), parts).asBits(parts.size() * target.wordBits).resize(bitWidth(type));
}

Terms WordSplitter::explodeConstant(OpRef constant) {
  const Type type = constant.resultType();
  const std::optional<APInt> bits = ll::constantBits(body, constant.result());
  if (!bits) fail(constant, "needs an integer as its value");
  Terms words;
  for (unsigned i = 0; i < partCount(type); ++i) {
    const APInt word = bits->ashr(i * target.wordBits).trunc(target.wordBits);
    words.emplace_back(builder, ll::constantFromBits(builder, partType(type), word));
  }
  return words;
}

/// The value as `count` words that have no arbitrary bits.
Terms WordSplitter::extend(Value value, unsigned count, bool isSigned) {
  Terms words = parts(value);
  const unsigned spare = words.size() * target.wordBits - bitWidth(body.type(value));
  words.back() = words.back().resize(target.wordBits - spare).resize(target.wordBits, isSigned);
  if (words.size() < count) words.resize(count, isSigned ? words.back().signFill() : words.back().constant(0));
  return words;
}

Terms WordSplitter::splitShift(OpRef op) {
  const Terms words = extend(op.operand(0), 0, op.is(ll::AShr));
  const Term fill = op.is(ll::AShr) ? words.back().signFill() : words.back().constant(0);
  return shift(words, part(op.operand(1), 0), op.is(ll::Shl), fill);
}

Terms WordSplitter::splitWordwise(OpRef op) {
  Terms words;
  for (unsigned i = 0; i < partCount(op.resultType()); ++i) {
    const auto operand = [&](unsigned index) { return part(op.operand(index), i); };
    switch (op.opcode()) {
    case ll::And: words.push_back(operand(0) & operand(1)); break;
    case ll::Or: words.push_back(operand(0) | operand(1)); break;
    case ll::Xor: words.push_back(operand(0) ^ operand(1)); break;
    case ll::Select: words.push_back(operand(0).select(operand(1), operand(2))); break;
    default: words.push_back(operand(0).apply(ll::Freeze));
    }
  }
  return words;
}

/// None for an op that takes or gives whole integers.
Terms WordSplitter::resultParts(OpRef op) {
  const Type type = op.resultType();
  switch (op.opcode()) {
  case ll::Add: return add(parts(op.operand(0)), parts(op.operand(1)));
  case ll::Sub: return subtract(parts(op.operand(0)), parts(op.operand(1)));
  case ll::Mul: return multiply(parts(op.operand(0)), parts(op.operand(1)));
  case ll::Shl:
  case ll::LShr:
  case ll::AShr: return splitShift(op);
  case ll::And:
  case ll::Or:
  case ll::Xor:
  case ll::Select:
  case ll::Freeze: return splitWordwise(op);
  case ll::ICmp: {
    const ICmpPredicate predicate = ll::ICmpOp(op).predicate();
    const bool isSigned = predicate < ICmpPredicate::ult;
    const Terms lhs = extend(op.operand(0), 0, isSigned);
    return {compare(predicate, lhs, extend(op.operand(1), 0, isSigned))};
  }
  case ll::ZExt:
  case ll::SExt: return extend(op.operand(0), partCount(type), op.is(ll::SExt));
  case ll::Trunc:
    if (!isSplit(type)) return {part(op.operand(0), 0).resize(bitWidth(type))};
    return Terms(ArrayRef(parts(op.operand(0))).take_front(partCount(type)));
  case ll::Bitcast:
    if (type == op.operandType(0)) return parts(op.operand(0));
    if (!isWordCast(op, target)) return {};
    return isSplit(type) ? wordsOf(whole(op.operand(0))) : Terms{assemble(type, parts(op.operand(0)))};
  default: return {};
  }
}

bool WordSplitter::split(OpRef op) {
  if (op.operands().empty() || !(isSplit(op.resultType()) || isSplit(op.operandType(0)))) return false;
  const Terms result = resultParts(op);
  if (!result.empty()) define(op.result(), result);
  return !result.empty();
}

} // namespace

bool isWordCast(OpRef op, const Legality& target) {
  const auto holdsWordsOf = [&](Type vector, Type wide) {
    return isWide(wide, target) && isVector(vector) && isInteger(elementType(vector)) &&
           bitWidth(elementType(vector)) == target.wordBits;
  };
  return holdsWordsOf(op.resultType(), op.operandType(0)) || holdsWordsOf(op.operandType(0), op.resultType());
}

bool needsWordSplit(OpRef op, const Legality& target) {
  switch (op.opcode()) {
  case ll::ZExt:
  case ll::SExt:
  case ll::Trunc: return wordCount(op.resultType(), target) != wordCount(op.operandType(0), target);
  case ll::Add:
  case ll::Sub:
  case ll::Mul:
  case ll::Shl:
  case ll::LShr:
  case ll::AShr:
  case ll::And:
  case ll::Or:
  case ll::Xor:
  case ll::Select:
  case ll::Freeze:
  case ll::ICmp: return true;
  default: return false;
  }
}

void splitWords(OpRef function, const Legality& target) { WordSplitter(function, target).run(); }

} // namespace skerry::legal
