// Intrinsics on whole vectors, in terms of their lanes.
#include "dialects/llvm/interfaces.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/vector_intrinsics.ops.h"
#include "passes/legalize/steps.h"

namespace skerry::legal {
namespace {

Term reduce(const Expansion& expansion, Opcode step) {
  const bool hasStart = expansion.op.operands().size() == 2;
  const Term vector = expansion.operand(hasStart ? 1 : 0);
  Term result = hasStart ? expansion.operand(0) : vector.lane(0);
  for (unsigned i = hasStart ? 0 : 1; i < laneCount(vector.type()); ++i) {
    result = result.apply(step, {vector.lane(i)});
    expansion.op.body().definition(result.value).setNumber(Common::FastMath, expansion.op.number(Common::FastMath));
  }
  return result;
}

/// Where the lanes of a masked access are: at a vector of pointers, or after one pointer, with or without gaps.
class LaneAddresses {
public:
  LaneAddresses(const Expansion& expansion, unsigned operand, Type vector)
      : base(expansion.operand(operand)),
        stride(static_cast<int64_t>(expansion.target.layout.size(elementType(vector)))),
        isCompressed(expansion.op.is(ll::IntrMaskedExpandload) || expansion.op.is(ll::IntrMaskedCompressstore)) {
    if (expansion.target.layout.bits(elementType(vector)) != 8 * static_cast<uint64_t>(stride)) expansion.reject();
    alignment = isCompressed ? statedAlignment(expansion.op, operand)
                             : std::max<uint64_t>(1, expansion.op.attr("alignment").value());
    if (!isVector(base.type())) alignment = llvm::MinAlign(alignment, stride);
  }

  /// Call it for each lane in turn.
  Term next(unsigned lane, Term isActive) {
    if (!isCompressed) return isVector(base.type()) ? base.lane(lane) : base.offset(lane * stride);
    return std::exchange(base, base.offset(isActive.resize(32) * stride));
  }

  uint64_t alignment = 1;

private:
  Term base;
  int64_t stride;
  bool isCompressed;
};

Term maskedLoad(const Expansion& expansion) {
  const Type element = elementType(expansion.type());
  LaneAddresses addresses(expansion, 0, expansion.type());
  return makeVector(expansion.builder, expansion.type(), [&](unsigned i) {
    const Term isActive = expansion.operand(1).lane(i), address = addresses.next(i, isActive);
    const Term otherwise =
        expansion.op.operands().size() > 2 ? expansion.operand(2).lane(i) : poison(expansion.builder, element);
    return when(isActive, {otherwise}, [&](MutableArrayRef<Term> state) {
      state[0].value = ll::load(expansion.builder, element, address.value, addresses.alignment).result();
    })[0];
  });
}

void maskedStore(const Expansion& expansion) {
  const Term vector = expansion.operand(0);
  LaneAddresses addresses(expansion, 1, vector.type());
  for (unsigned i = 0; i < laneCount(vector.type()); ++i) {
    const Term isActive = expansion.operand(2).lane(i), address = addresses.next(i, isActive);
    when(isActive, {}, [&](MutableArrayRef<Term>) {
      ll::store(expansion.builder, vector.lane(i).value, address.value, addresses.alignment);
    });
  }
}

Term deinterleave(Term vector, Type type) {
  const auto half = [&](unsigned first) {
    return makeVector(vector.builder(), ll::memberType(type, first),
                      [&](unsigned i) { return vector.lane(2 * i + first); });
  };
  return makeStruct(type, {half(0), half(1)});
}

Replacement expandByLanes(const Expansion& expansion) {
  const OpRef op = expansion.op;
  const auto byLanes = [&](function_ref<Term(unsigned)> lane) {
    return makeVector(expansion.builder, expansion.type(), lane);
  };
  switch (op.opcode()) {
  case ll::IntrStepvector:
    return byLanes([&](unsigned i) { return integer(expansion.builder, bitWidth(elementType(expansion.type())), i); });
  case ll::IntrGetActiveLaneMask: {
    const Term base = expansion.operand(0),
               room = expansion.operand(1).resize(base.width()).apply(ll::IntrUsubSat, {base});
    return byLanes(
        [&](unsigned i) { return room.resize(std::max(32U, room.width())).compare(ll::ICmpPredicate::ugt, i); });
  }
  case ll::IntrVectorExtract:
    return byLanes([&](unsigned i) { return expansion.operand(0).lane(i + ll::IntrVectorExtractOp(op).pos()); });
  case ll::IntrVectorInsert:
    return byLanes([&](unsigned i) {
      const unsigned inner = i - ll::IntrVectorInsertOp(op).pos();
      return inner < laneCount(op.operandType(1)) ? expansion.operand(1).lane(inner) : expansion.operand(0).lane(i);
    });
  case ll::IntrVectorInterleave2: return byLanes([&](unsigned i) { return expansion.operand(i % 2).lane(i / 2); });
  default: return std::nullopt;
  }
}

} // namespace

Replacement expandVectorIntrinsic(const Expansion& expansion) {
  const OpRef op = expansion.op;
  if (isScalable(op.resultType())) return std::nullopt;
  if (const std::optional<Opcode> step = ll::reductionStep(op.opcode())) return reduce(expansion, *step);
  switch (op.opcode()) {
  case ll::IntrMaskedLoad:
  case ll::IntrMaskedGather:
  case ll::IntrMaskedExpandload: return maskedLoad(expansion);
  case ll::IntrMaskedStore:
  case ll::IntrMaskedScatter:
  case ll::IntrMaskedCompressstore: maskedStore(expansion); return Term();
  case ll::IntrVectorDeinterleave2: return deinterleave(expansion.operand(0), expansion.type());
  default: return expandByLanes(expansion);
  }
}

} // namespace skerry::legal
