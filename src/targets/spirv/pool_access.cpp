#include "targets/spirv/pool_access.h"

#include "analysis/addresses.h"
#include "passes/legalize/steps.h"
#include "passes/opencl/primitives.h"

namespace skerry::spirv {
namespace {

using legal::Term;
using legal::Terms;
using ll::AtomicOrdering;

/// `count` scalars of type `to` with the bits of `parts`, which are scalars of one type.
Terms regroup(Terms parts, Type to, size_t count) {
  if (parts[0].type() == to) return parts;
  for (Term& part : parts) part = part.asBits(part.width());
  Terms regrouped;
  for (size_t i = 0; i < count; ++i)
    regrouped.push_back(legal::gatherBits(parts, i * bitWidth(to), bitWidth(to)).fromBits(to));
  return regrouped;
}

class PoolAccess {
public:
  PoolAccess(OpRef op, const Pool& pool, Term array, Term position)
      : builder(array.builder()), op(op), pool(pool), array(array), type(accessedType(op)),
        bits(laneCount(type) * bitWidth(scalarType(type))), elementBits(bitWidth(pool.element)) {
    const auto unitsInElement = static_cast<int64_t>(elementBits / 8 / pool.unit);
    const std::optional<int64_t> known = position.knownInteger();
    index = known ? position.constant(*known / unitsInElement) : position >> llvm::Log2_64(unitsInElement);
    if (bits >= elementBits) return;
    const auto unitBits = static_cast<int64_t>(8 * pool.unit);
    shift = known ? position.constant(*known % unitsInElement * unitBits)
                  : (position & (unitsInElement - 1)) << llvm::Log2_64(unitBits);
    shift = shift.resize(elementBits);
  }

  Term run() {
    if (isAtomic(op) && pool.space == SharedSpace) {
      if (bits == elementBits) return repeatAccess(op, elementAt(0));
      if (!op.is(ll::Load)) return updateInLoop();
    }
    if (op.is(ll::Store)) return write({builder, op.operand(0)}), Term();
    const Term old = read();
    if (!op.is(ll::Load)) write(updated(old));
    return old;
  }

private:
  Term elementAt(int64_t distance) const {
    const std::optional<int64_t> known = index.knownInteger();
    const Term place = known ? index.constant(*known + distance) : index + distance;
    return {builder, ll::elementAddress(builder, pool.element, {array.value, place.value}, {ll::dynamicIndex})};
  }

  Term loadElement(int64_t distance) const {
    const OpRef load = ll::load(builder, pool.element, elementAt(distance).value);
    load.setNumber(Common::Volatile, op.number(Common::Volatile));
    if (op.is(ll::Load) && pool.space == SharedSpace) load.setNumber(Common::Ordering, op.number(Common::Ordering));
    return {builder, load.result()};
  }

  Term fromParts(const Terms& parts) const {
    const Terms lanes = regroup(parts, scalarType(type), laneCount(type));
    return isVector(type) ? legal::makeVector(type, lanes) : lanes[0];
  }

  // The value as part of an element, which is then an integer.
  Term extract(Term element) const { return fromParts({element >> shift}); }
  Term placed(Term value) const {
    return legal::gatherBits(regroup(lanesOf(value), integerType(op.context(), bits), 1), 0, elementBits) << shift;
  }
  Term otherBits() const { return ~(shift.constant(APInt::getLowBitsSet(elementBits, bits)) << shift); }

  Term read() const {
    if (bits < elementBits) return extract(loadElement(0));
    Terms elements;
    for (unsigned i = 0; i < bits / elementBits; ++i) elements.push_back(loadElement(i));
    return fromParts(elements);
  }

  void write(Term value) const {
    if (bits < elementBits) {
      const auto update = [&](ll::AtomicBinOp operation, Term operand) {
        opencl::updateAtomically(operation, elementAt(0), operand, AtomicOrdering::monotonic, opencl::groupScope);
      };
      update(ll::AtomicBinOp::and_, otherBits());
      return update(ll::AtomicBinOp::or_, placed(value));
    }
    for (const auto [i, element] : llvm::enumerate(regroup(lanesOf(value), pool.element, bits / elementBits)))
      ll::store(builder, element.value, elementAt(static_cast<int64_t>(i)).value)
          .setNumber(Common::Volatile, op.number(Common::Volatile));
  }

  Term updated(Term old) const {
    if (op.is(ll::Store)) return {builder, op.operand(0)};
    const Term operand(builder, op.operand(1));
    if (op.is(ll::CmpXchg)) return old.equals(operand).select({builder, op.operand(2)}, old);
    return legal::updatedValue(ll::AtomicRmwOp(op).binOp(), old, operand);
  }

  /// An atomic on part of an element.
  Term updateInLoop() const {
    const auto ordering = op.is(ll::CmpXchg) ? ll::CmpXchgOp(op).successOrdering()
                                             : static_cast<AtomicOrdering>(op.number(Common::Ordering));
    const Term last =
        legal::repeat(builder, legal::Unrolling::Allowed, {loadElement(0)}, [&](MutableArrayRef<Term> state) {
          const Term expected = state[0], others = expected & otherBits(),
                     desired = others | placed(updated(extract(expected)));
          state[0] = opencl::exchangeIfEqual(elementAt(0), expected, desired, ordering, opencl::groupScope);
          return state[0].differsFrom(expected);
        })[0];
    return op.is(ll::Store) ? Term() : extract(last);
  }

  Builder& builder;
  OpRef op;
  const Pool& pool;
  Term array;
  Type type;
  unsigned bits, elementBits;
  Term index, shift;
};

} // namespace

Term accessPool(OpRef access, const Pool& pool, Term array, Term position) {
  return PoolAccess(access, pool, array, position).run();
}

Term repeatAccess(OpRef access, Term address) {
  Builder& builder = address.builder();
  SmallVector<Value, 3> operands(access.operands());
  operands[access.is(ll::Store) ? 1 : 0] = address.value;
  const Value result = builder.add(access.opcode(), access.resultType(), operands, access.attrs()).result();
  if (access.is(ll::Store)) return {};
  return {builder, access.is(ll::CmpXchg) ? ll::extractValue(builder, result, {0}) : result};
}

} // namespace skerry::spirv
