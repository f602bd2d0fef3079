// Atomics that the target lacks, as loops around a compare-and-exchange of 32 bits or more.
#include "dialects/llvm/intrinsics.ops.h"
#include "passes/legalize/steps.h"

namespace skerry::legal {
namespace {

using ll::AtomicBinOp;
using ll::AtomicOrdering;

constexpr unsigned narrowestExchange = 32;

/// The word that is exchanged, and the place in it of the value that the op is about.
class Cell {
public:
  explicit Cell(const Expansion& expansion);

  Term load() const;
  /// A bitwise operation on a narrow value, as one on its word that leaves the other bits alone.
  Term modifyBits(Term operand) const;
  Term extract(Term word) const { return (isWhole() ? word : word >> shift).resize(bits).fromBits(type); }
  Term insert(Term word, Term value) const;
  /// Gives the word that was there, and whether it was the expected one.
  std::pair<Term, Term> exchange(Term expected, Term desired, AtomicOrdering success, AtomicOrdering failure) const;
  bool isWhole() const { return bits >= narrowestExchange; }

private:
  Builder& builder;
  OpRef op;
  Type type;
  unsigned bits, wordBits;
  Term address, shift;
};

Cell::Cell(const Expansion& expansion)
    : builder(expansion.builder), op(expansion.op), type(accessedType(op)),
      bits(static_cast<unsigned>(expansion.target.layout.bits(type))), wordBits(std::max(bits, narrowestExchange)),
      address(expansion.operand(0)) {
  if (bits < 8 || !llvm::isPowerOf2_32(bits)) expansion.reject();
  if (isWhole()) return;
  const Term within = address.asBits(wordBits) & (wordBits / 8 - 1);
  address = address.offset(-within);
  shift = within << 3;
}

/// A stale or torn value only costs a round of the loop.
Term Cell::load() const {
  const OpRef load = ll::load(builder, integerType(builder.context(), wordBits), address.value, wordBits / 8);
  load.setNumber(Common::Volatile, 1);
  return {builder, load.result()};
}

Term Cell::modifyBits(Term operand) const {
  const Term word =
      insert(integer(builder, wordBits, ll::AtomicRmwOp(op).binOp() == AtomicBinOp::and_ ? -1 : 0), operand);
  const OpRef whole = builder.add(ll::AtomicRmw, word.type(), {address.value, word.value}, op.attrs());
  whole.setNumber(Common::Alignment, wordBits / 8);
  return extract({builder, whole.result()});
}

Term Cell::insert(Term word, Term value) const {
  if (isWhole()) return value.asBits(bits);
  const Term others = word & ~(word.constant(APInt::getLowBitsSet(wordBits, bits)) << shift);
  return others | value.asBits(bits).resize(wordBits) << shift;
}

std::pair<Term, Term> Cell::exchange(Term expected, Term desired, AtomicOrdering success,
                                     AtomicOrdering failure) const {
  const Type pair = ll::structType(builder.context(), {expected.type(), types::i1});
  AttrDraft attrs(builder.context(), ll::CmpXchg);
  attrs.setNumber(ll::CmpXchgOp::Field::successOrdering, static_cast<uint64_t>(success));
  attrs.setNumber(ll::CmpXchgOp::Field::failureOrdering, static_cast<uint64_t>(failure));
  attrs.set(ll::CmpXchgOp::Field::syncscope, op.attr(Common::SyncScope));
  const Value both =
      builder.add(ll::CmpXchg, pair, {address.value, expected.value, desired.value}, attrs.finish()).result();
  return {{builder, ll::extractValue(builder, both, {0})}, {builder, ll::extractValue(builder, both, {1})}};
}

Term modify(const Expansion& expansion) {
  const ll::AtomicRmwOp op(expansion.op);
  const Cell cell(expansion);
  const bool isBitwise =
      op.binOp() == AtomicBinOp::and_ || op.binOp() == AtomicBinOp::or_ || op.binOp() == AtomicBinOp::xor_;
  if (isBitwise && !cell.isWhole()) return cell.modifyBits(expansion.operand(1));
  const Terms last = repeat(expansion.builder, Unrolling::Allowed, {cell.load()}, [&](MutableArrayRef<Term> state) {
    const Term desired = cell.insert(state[0], updatedValue(op.binOp(), cell.extract(state[0]), expansion.operand(1)));
    const auto [found, succeeded] = cell.exchange(state[0], desired, op.ordering(), AtomicOrdering::monotonic);
    state[0] = found;
    return ~succeeded;
  });
  return cell.extract(last[0]);
}

/// Tries again as long as only the neighbouring bytes were in the way.
Term exchangeInLoop(const Expansion& expansion) {
  const ll::CmpXchgOp op(expansion.op);
  const Term expected = expansion.operand(1);
  if (expansion.target.layout.bits(expected.type()) >= narrowestExchange) expansion.reject();
  const Cell cell(expansion);
  Term old, matches;
  repeat(expansion.builder, Unrolling::Allowed, {cell.load()}, [&](MutableArrayRef<Term> state) {
    const Term before = cell.insert(state[0], expected), after = cell.insert(state[0], expansion.operand(2));
    const auto [found, succeeded] = cell.exchange(before, after, op.successOrdering(), op.failureOrdering());
    state[0] = found;
    old = cell.extract(found);
    matches = old.equals(expected);
    return matches & ~succeeded;
  });
  return makeStruct(op.resultType(), {old, matches});
}

Term updatePrivately(const Expansion& expansion) {
  const OpRef op = expansion.op;
  const uint64_t alignment = op.number(Common::Alignment);
  const Term old(expansion.builder, ll::load(expansion.builder, accessedType(op), op.operand(0), alignment).result());
  const auto store = [&](Term value) { ll::store(expansion.builder, value.value, op.operand(0), alignment); };
  if (op.is(ll::AtomicRmw)) {
    store(updatedValue(ll::AtomicRmwOp(op).binOp(), old, expansion.operand(1)));
    return old;
  }
  const Term matches = old.equals(expansion.operand(1));
  store(matches.select(expansion.operand(2), old));
  return makeStruct(op.resultType(), {old, matches});
}

/// More targets have an addition than a subtraction.
Replacement addNegated(const Expansion& expansion) {
  const ll::AtomicRmwOp op(expansion.op);
  const AtomicBinOp original = op.binOp();
  if (original != AtomicBinOp::sub && original != AtomicBinOp::fsub) return std::nullopt;
  op.setBinOp(original == AtomicBinOp::sub ? AtomicBinOp::add : AtomicBinOp::fadd);
  const Term negated = original == AtomicBinOp::sub ? -expansion.operand(1) : expansion.operand(1).apply(ll::FNeg);
  return Term(
      expansion.builder,
      expansion.builder.add(ll::AtomicRmw, op.resultType(), {op.operand(0), negated.value}, op.attrs()).result());
}

} // namespace

Term updatedValue(AtomicBinOp operation, Term old, Term operand) {
  switch (operation) {
  case AtomicBinOp::xchg: return operand;
  case AtomicBinOp::add: return old + operand;
  case AtomicBinOp::sub: return old - operand;
  case AtomicBinOp::and_: return old & operand;
  case AtomicBinOp::nand: return ~(old & operand);
  case AtomicBinOp::or_: return old | operand;
  case AtomicBinOp::xor_: return old ^ operand;
  case AtomicBinOp::max: return old.apply(ll::IntrSmax, {operand});
  case AtomicBinOp::min: return old.apply(ll::IntrSmin, {operand});
  case AtomicBinOp::umax: return old.apply(ll::IntrUmax, {operand});
  case AtomicBinOp::umin: return old.apply(ll::IntrUmin, {operand});
  case AtomicBinOp::fadd: return old.apply(ll::FAdd, {operand});
  case AtomicBinOp::fsub: return old.apply(ll::FSub, {operand});
  case AtomicBinOp::fmax: return old.apply(ll::IntrMaxnum, {operand});
  case AtomicBinOp::fmin: return old.apply(ll::IntrMinnum, {operand});
  case AtomicBinOp::fmaximum: return old.apply(ll::IntrMaximum, {operand});
  case AtomicBinOp::fminimum: return old.apply(ll::IntrMinimum, {operand});
  case AtomicBinOp::usub_sat: return old.apply(ll::IntrUsubSat, {operand});
  case AtomicBinOp::usub_cond: {
    const Term less = old - operand;
    return old.isBelow(operand).select(old, less);
  }
  case AtomicBinOp::uinc_wrap: {
    const Term more = old + 1, zero = old.constant(0);
    return old.isBelow(operand).select(more, zero);
  }
  case AtomicBinOp::udec_wrap: {
    const Term less = old - 1; // Zero wraps to the greatest number, which is below no operand.
    return less.isBelow(operand).select(less, operand);
  }
  }
  return operand;
}

Replacement expandAtomic(const Expansion& expansion) {
  const OpRef op = expansion.op;
  if (!op.is(ll::AtomicRmw) && !op.is(ll::CmpXchg)) return std::nullopt;
  if (ll::addressSpace(op.operandType(0)) == expansion.target.privateSpace) return updatePrivately(expansion);
  if (op.is(ll::CmpXchg)) return exchangeInLoop(expansion);
  const Replacement added = addNegated(expansion);
  return added ? *added : modify(expansion);
}

} // namespace skerry::legal
