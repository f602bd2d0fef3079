#include "passes/spirv/fold.h"

#include "dialects/llvm/arithmetic.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/ub/ops.ops.h"
#include "passes/spirv/edit.h"

namespace skerry::spirv {
namespace {

using mlir::Folded;
using Predicate = ll::ICmpPredicate;

/// A second operand that decides the result, whatever the first is.
enum class Special : uint8_t { None, Zero, One, AllOnes };
/// The result when both operands are one value.
enum class OnItself : uint8_t { Unknown, Operand, Zero };

struct BinaryRule {
  Opcode op;
  /// The LLVM dialect's op that computes the same; none if MLIR folds only the special cases.
  Opcode meaning = pseudo::Erased;
  Special neutral = Special::None, absorbing = Special::None, givesZero = Special::None;
  OnItself onItself = OnItself::Unknown;
};

constexpr BinaryRule binaryRules[] = {
    {.op = IAdd, .meaning = ll::Add, .neutral = Special::Zero},
    {.op = ISub, .meaning = ll::Sub, .onItself = OnItself::Zero},
    {.op = IMul, .meaning = ll::Mul, .neutral = Special::One, .absorbing = Special::Zero},
    {.op = SDiv, .meaning = ll::SDiv, .neutral = Special::One},
    {.op = UDiv, .meaning = ll::UDiv, .neutral = Special::One},
    {.op = SRem, .meaning = ll::SRem, .givesZero = Special::One},
    {.op = SMod, .meaning = ll::SRem, .givesZero = Special::One},
    {.op = UMod, .meaning = ll::URem, .givesZero = Special::One},
    {BitwiseAnd, ll::And, Special::AllOnes, Special::Zero, Special::None, OnItself::Operand},
    {BitwiseOr, ll::Or, Special::Zero, Special::AllOnes, Special::None, OnItself::Operand},
    {.op = BitwiseXor, .meaning = ll::Xor, .neutral = Special::Zero, .onItself = OnItself::Zero},
    {.op = ShiftLeftLogical, .meaning = ll::Shl, .neutral = Special::Zero},
    {.op = ShiftRightLogical, .meaning = ll::LShr, .neutral = Special::Zero},
    {.op = ShiftRightArithmetic, .meaning = ll::AShr, .neutral = Special::Zero},
    {.op = LogicalAnd, .neutral = Special::AllOnes, .absorbing = Special::Zero},
    {.op = LogicalOr, .neutral = Special::Zero, .absorbing = Special::AllOnes},
    {.op = LogicalNotEqual, .meaning = ll::Xor, .neutral = Special::Zero, .onItself = OnItself::Zero},
};

constexpr std::pair<Opcode, Predicate> comparisons[] = {
    {IEqual, Predicate::eq},        {INotEqual, Predicate::ne},          {LogicalEqual, Predicate::eq},
    {SLessThan, Predicate::slt},    {SLessThanEqual, Predicate::sle},    {ULessThan, Predicate::ult},
    {SGreaterThan, Predicate::sgt}, {SGreaterThanEqual, Predicate::sge}, {ULessThanEqual, Predicate::ule},
    {UGreaterThan, Predicate::ugt}, {UGreaterThanEqual, Predicate::uge},
};

/// The part of a constant's value at `indices`; null if it cannot be had as one attribute.
Attr partOf(Context& context, Attr value, Type type, ArrayRef<Attr> indices) {
  for (; !indices.empty() && value.is(kind::Array); indices = indices.drop_front()) {
    if (indices.front().value() >= value.children().size()) return {};
    type = memberType(type, indices.front().value());
    value = value.child(indices.front().value());
  }
  if (indices.empty()) return value.is(kind::SymbolRef) || value.is(UndefValue) ? Attr() : value;
  if (!value.is(kind::DenseElements)) return {};
  uint64_t flat = 0;
  for (const Attr index : indices) {
    const std::optional<uint64_t> count = memberCount(type);
    if (!isSplat(value) && (!count || type.is(TypeTensor))) return {};
    flat = flat * count.value_or(0) + index.value();
    type = memberType(type, index.value());
  }
  if (type != elementType(typeOf(value))) return {};
  return scalarAttr(context, type, elementBits(value, isSplat(value) ? 0 : flat));
}

class OpFolder {
public:
  OpFolder(OpRef op, function_ref<mlir::Constant(Value)> operandAt) : op(op), body(op.body()), operandAt(operandAt) {}

  Folded run() const {
    switch (op.opcode()) {
    case SNegate: return unary([](uint64_t bits) { return -bits; });
    case Not:
    case LogicalNot: return unary([](uint64_t bits) { return ~bits; });
    case Bitcast: return same(op.operand(0));
    case Select: return select();
    case CompositeExtract: return extraction();
    default: break;
    }
    for (const BinaryRule& rule : binaryRules)
      if (op.is(rule.op)) return binary(rule);
    for (const auto& [opcode, predicate] : comparisons)
      if (op.is(opcode)) return comparison(predicate);
    return {};
  }

private:
  Lanes lanes(unsigned operand) const { return lanesOf(operandAt(op.operand(operand)).value, op.operandType(operand)); }
  unsigned width() const { return bitWidth(componentType(op.operandType(0))); }

  /// Integers of another signedness would need a cast.
  Folded same(Value value) const {
    return body.type(value) == op.resultType() ? Folded{body.resolve(value)} : Folded();
  }
  Folded constant(Attr value) const { return value ? Folded{.constant = {Constant, value}} : Folded(); }
  Folded constant(ArrayRef<uint64_t> bits) const {
    return isCooperative(op.resultType()) ? Folded() : constant(attrOfLanes(op.context(), op.resultType(), bits));
  }

  Folded poison() const {
    for (const Value operand : op.operands())
      if (const mlir::Constant given = operandAt(operand);
          given.opcode == ub::Poison && body.type(operand) == op.resultType())
        return {.constant = given};
    return {};
  }

  Folded unary(uint64_t (*apply)(uint64_t)) const {
    if (const OpRef inner = body.definition(op.operand(0)); inner.is(op.opcode())) return same(inner.operand(0));
    Lanes bits = lanes(0);
    for (uint64_t& lane : bits) lane = apply(lane);
    return bits.empty() ? poison() : constant(bits);
  }

  /// `apply` gives none where the result is undefined; then nothing is folded.
  Folded laneByLane(function_ref<std::optional<uint64_t>(uint64_t, uint64_t)> apply) const {
    const Lanes left = lanes(0), right = lanes(1);
    if (left.empty() || right.empty()) return poison();
    Lanes results;
    for (size_t i = 0; i < std::max(left.size(), right.size()); ++i) {
      const std::optional<uint64_t> result = apply(laneAt(left, i), laneAt(right, i));
      if (!result) return {};
      results.push_back(*result);
    }
    return constant(results);
  }

  Folded comparison(Predicate predicate) const {
    if (op.operand(0) == op.operand(1)) return constant({ll::holds(predicate, std::strong_ordering::equal)});
    return laneByLane([&](uint64_t a, uint64_t b) { return ll::holds(predicate, width(), a, b); });
  }

  Folded binary(const BinaryRule& rule) const {
    if (op.operand(0) == op.operand(1) && rule.onItself != OnItself::Unknown)
      return rule.onItself == OnItself::Operand ? same(op.operand(0)) : zero();
    if (const Lanes right = lanes(1); right.size() == 1) {
      const auto is = [&](Special special) {
        const uint64_t bits = special == Special::Zero ? 0 : special == Special::One ? 1 : ll::lowBits(width());
        return special != Special::None && right.front() == bits;
      };
      if (is(rule.neutral) || (op.is(BitwiseAnd) && keepsAllOfExtension(right.front()))) return same(op.operand(0));
      if (is(rule.absorbing)) return same(op.operand(1));
      if (is(rule.givesZero)) return zero();
    }
    if (rule.meaning == pseudo::Erased || bitWidth(componentType(op.operandType(1))) != width()) return {};
    return laneByLane([&](uint64_t a, uint64_t b) { return compute(rule.meaning, a, b); });
  }

  Folded zero() const { return constant(Lanes{0}); }

  std::optional<uint64_t> compute(Opcode meaning, uint64_t a, uint64_t b) const {
    const ll::Outcome outcome = ll::evaluate(ll::ScalarOp::ofIntegers(meaning, width()), {a, b});
    if (outcome.poison || outcome.undefined) return std::nullopt;
    // A modulus has the divisor's sign.
    const bool hasOtherSign = op.is(SMod) && outcome.bits != 0 && ll::toSigned(outcome.bits ^ b, width()) < 0;
    return outcome.bits + (hasOtherSign ? b : 0);
  }

  bool keepsAllOfExtension(uint64_t mask) const {
    const OpRef extension = body.definition(op.operand(0));
    return extension.is(UConvert) && (~mask & ll::lowBits(bitWidth(componentType(extension.operandType(0))))) == 0;
  }

  Folded select() const {
    if (op.operand(1) == op.operand(2)) return same(op.operand(1));
    const Lanes conditions = lanes(0);
    if (conditions.size() == 1) return same(op.operand(conditions.front() != 0 ? 1 : 2));
    const Attr choices[] = {operandAt(op.operand(2)).value, operandAt(op.operand(1)).value};
    if (conditions.empty() || !choices[0].is(kind::DenseElements) || !choices[1].is(kind::DenseElements)) return {};
    SmallVector<Attr, 4> elements;
    for (const auto [index, condition] : llvm::enumerate(conditions))
      elements.push_back(
          scalarAttr(op.context(), elementType(op.resultType()), elementBits(choices[condition], index)));
    return constant(denseElementsAttr(op.context(), op.resultType(), elements));
  }

  Folded extraction() const {
    // A limit keeps many extractions from one long chain linear.
    constexpr unsigned longestChain = 256;
    const ArrayRef<Attr> indices = CompositeExtractOp(op).indices().children();
    OpRef source = body.definition(op.operand(0));
    for (unsigned step = 0; source.is(CompositeInsert) && step < longestChain; ++step) {
      const ArrayRef<Attr> written = CompositeInsertOp(source).indices().children();
      if (written == indices) return same(source.operand(0));
      const size_t shared = std::min(written.size(), indices.size());
      if (written.take_front(shared) == indices.take_front(shared)) return {};
      source = body.definition(body.resolve(source.operand(1)));
    }
    if (source.is(CompositeConstruct) && indices.size() == 1 && !source.resultType().is(TypeTensor) &&
        memberCount(source.resultType()) == source.operands().size())
      return same(source.operand(indices.front().value()));
    return constant(partOf(op.context(), operandAt(op.operand(0)).value, op.operandType(0), indices));
  }

  OpRef op;
  Body& body;
  function_ref<mlir::Constant(Value)> operandAt;
};

} // namespace

Folded fold(OpRef op, function_ref<mlir::Constant(Value)> operandAt) { return OpFolder(op, operandAt).run(); }

bool skipInnerCast(OpRef op) {
  const OpRef inner = op.is(Bitcast) ? op.body().definition(op.operand(0)) : OpRef();
  if (!inner.is(Bitcast) || inner.operand(0) == op.operand(0)) return false;
  // Not every pair of types may be cast directly once a pointer is among them.
  const bool isOfPointers = isPointer(op.resultType());
  if (isPointer(inner.resultType()) != isOfPointers || isPointer(inner.operandType(0)) != isOfPointers) return false;
  op.operands()[0] = op.body().resolve(inner.operand(0));
  return true;
}

} // namespace skerry::spirv
