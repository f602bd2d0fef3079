// Works out the numbers that a block of constant ops computes.
#include "dialects/llvm/arithmetic.h"
#include "passes/spirv_to_llvm/converter.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace skerry::spirv::to_llvm {
namespace {

/// The bits of each; empty if they are not known.
using Lanes = SmallVector<uint64_t, 4>;

class Folder {
public:
  explicit Folder(Body& body) : body(body), known(body.nodeCount()) {}

  void visit(OpRef op) {
    if (op.resultCount() == 1 && ll::fitsInWord(scalarType(op.resultType()))) known[op.result()] = evaluate(op);
  }
  const Lanes& operator[](Value value) const { return known[value]; }

private:
  /// The scalar or vector at `path` in a constant op's value. What is undefined counts as zero.
  static Lanes partOfConstant(OpRef op, ArrayRef<int64_t> path, Type wanted) {
    Lanes lanes(laneCount(wanted));
    if (!op.is(ll::Constant)) return op.is(ll::Zero) || op.is(ll::Undef) || op.is(ll::Poison) ? lanes : Lanes();
    const Attr value = ll::ConstantOp(op).value();
    uint64_t index = 0;
    Type type = op.resultType();
    for (const int64_t step : path) index = index * ll::arrayLength(std::exchange(type, elementType(type))) + step;
    for (const auto [i, lane] : llvm::enumerate(lanes))
      lane =
          value.is(kind::DenseElements) ? elementBits(value, index * lanes.size() + i).getZExtValue() : value.value();
    return lanes;
  }

  Lanes extract(OpRef op) const {
    const auto positionOf = [](OpRef each) { return each.attr(0U).bytesAs<int64_t>(); };
    SmallVector<int64_t, 4> path;
    for (Value value = op.result();;) {
      const OpRef source = body.definition(value);
      if (path.empty() && source != op) return known[value];
      if (!source.is(ll::ExtractValue) && !source.is(ll::InsertValue))
        return partOfConstant(source, path, op.resultType());
      const ArrayRef<int64_t> position = positionOf(source);
      const bool isInside = source.is(ll::InsertValue) && ArrayRef(path).take_front(position.size()) == position;
      if (source.is(ll::ExtractValue)) path.insert(path.begin(), position.begin(), position.end());
      if (isInside) path.erase(path.begin(), path.begin() + position.size());
      value = source.operand(isInside ? 1 : 0);
    }
  }

  Lanes evaluate(OpRef op) const {
    if (op.operands().empty()) return partOfConstant(op, {}, op.resultType());
    if (op.is(ll::ExtractValue)) return extract(op);
    if (llvm::any_of(op.operands(), [&](Value operand) { return known[operand].empty(); })) return {};
    Lanes lanes;
    for (unsigned lane = 0; lane < laneCount(op.resultType()); ++lane) {
      const std::optional<uint64_t> bits = evaluateLane(op, lane);
      if (!bits) return {};
      lanes.push_back(*bits);
    }
    return lanes;
  }

  std::optional<uint64_t> evaluateLane(OpRef op, unsigned lane) const {
    const auto in = [&](size_t operand, uint64_t at) {
      return operand < op.operands().size() ? known[op.operand(operand)][at % laneCount(op.operandType(operand))] : 0;
    };
    const unsigned width = bitWidth(scalarType(op.operandType(0))), own = bitWidth(scalarType(op.resultType()));
    switch (op.opcode()) {
    case ll::ExtractElement: return in(0, in(1, 0));
    case ll::InsertElement: return in(in(2, 0) == lane ? 1 : 0, lane);
    case ll::Select: return in(in(0, lane) != 0 ? 1 : 2, lane);
    case ll::ShuffleVector: {
      const auto chosen = ll::ShuffleVectorOp(op).mask().bytesAs<uint32_t>()[lane];
      return in(chosen < laneCount(op.operandType(0)) ? 0 : 1, chosen);
    }
    case ll::Bitcast: {
      uint64_t bits = 0;
      for (unsigned done = 0; done < own; done += width)
        bits |= in(0, (lane * own + done) / width) >> (lane * own) % width << done;
      return bits & ll::lowBits(own);
    }
    }
    const std::optional<ll::ScalarOp> arithmetic = ll::ScalarOp::of(op);
    if (!arithmetic) return std::nullopt;
    const ll::Outcome outcome = ll::evaluate(*arithmetic, {in(0, lane), in(1, lane), in(2, lane)});
    return outcome.undefined || outcome.poison ? 0 : outcome.bits;
  }

  Body& body;
  IdMap<Value, Lanes> known;
};

} // namespace

Attr foldBlock(Term result) {
  Body& body = result.builder().body;
  Folder folder(body);
  for (const Op id : body.ops(result.builder().block)) folder.visit(body[id]);
  const Type element = scalarType(result.type());
  const auto lanes = llvm::map_to_vector<4>(folder[result.value], [&](uint64_t bits) {
    return scalarAttr(body.context(), element, APInt(64, bits).trunc(bitWidth(element)));
  });
  if (lanes.empty()) return {};
  return isVector(result.type()) ? denseElementsAttr(body.context(), result.type(), lanes) : lanes[0];
}

} // namespace skerry::spirv::to_llvm
