// Finds out what a function needs, and repeats the steps that it needs. Most functions need none, and are only read.
#include "dialects/llvm/interfaces.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "ir/replace_ops.h"
#include "passes/legalize/steps.h"

namespace skerry {
namespace {

using namespace legal;

/// In the order in which they are met: each step may make work for all the others.
enum class Need : uint8_t { Vectors, Expansion, Words, Nothing };

bool isAccess(OpRef op) { return op.is(ll::Load) || op.is(ll::Store); }

Need needOf(Type argument, const Legality& target) {
  if (isSplitVector(argument, target)) return Need::Vectors;
  return isWide(argument, target) ? Need::Words : Need::Nothing;
}

Need needOf(OpRef op, const Legality& target) {
  const Type result = op.resultType(), first = op.operands().empty() ? Type() : op.operandType(0);
  if (isAccess(op)) {
    if (ll::isAggregate(accessedType(op)))
      fail(op, "moves a whole {}, which has too many scalars to be split", accessedType(op));
    const bool isAtomic = op.number(Common::Ordering) != 0;
    return (isAtomic || !needsCutting(op, target)) && target.has(op) ? Need::Nothing : Need::Expansion;
  }
  if (isVector(result) || isVector(first)) {
    if (needsVectorSplit(op, target)) return Need::Vectors;
    if (op.has(Elementwise)) return Need::Nothing;
  }
  if ((isWide(result, target) || isWide(first, target)) && needsWordSplit(op, target)) return Need::Words;
  return needsPromotion(op, target) || !target.has(op) ? Need::Expansion : Need::Nothing;
}

/// `needOf`, without asking again about an op like the last one of its opcode that needed nothing.
class Survey {
public:
  explicit Survey(const Legality& target) : target(target) {}

  Need operator()(OpRef op) {
    const ArrayRef<Value> operands = op.operands();
    const Body& body = op.body();
    const Signature signature{op.resultType(), operands.empty() ? Type() : body.type(operands.front()),
                              operands.size() < 2 ? Type() : body.type(operands[1]), op.node().flags, op.opcode()};
    Signature& last = lastLegal[static_cast<size_t>(op.opcode()) % lastLegal.size()];
    if (last == signature) return Need::Nothing;
    const Need need = needOf(op, target);
    // A constant operand or a name decides for these.
    const bool isDecidedByTypes =
        !op.has(MayTrap) && !op.is(ll::ExtractElement) && !op.is(ll::InsertElement) && !op.is(ll::CallIntrinsic);
    if (need == Need::Nothing && isDecidedByTypes) last = signature;
    return need;
  }

private:
  struct Signature {
    Type result, first, second;
    uint32_t flags = 0;
    Opcode opcode = pseudo::Erased;
    bool operator==(const Signature&) const = default;
  };

  const Legality& target;
  std::array<Signature, 64> lastLegal;
};

Need firstNeed(RegionRef region, const Legality& target, Survey& survey) {
  Need need = Need::Nothing;
  for (const Block block : region.blocks().drop_front())
    for (const Value argument : region.body->arguments(block))
      need = std::min(need, needOf(region.body->type(argument), target));
  for (const Block block : region.blocks())
    for (const Op op : region.body->ops(block)) need = std::min(need, survey((*region.body)[op]));
  return need;
}

Replacement dropAnnotation(const Expansion& expansion) {
  switch (expansion.op.opcode()) {
  case ll::IntrExpect:
  case ll::IntrExpectWithProbability:
  case ll::IntrSsaCopy:
  case ll::IntrAnnotation:
  case ll::IntrPtrAnnotation:
  case ll::IntrLaunderInvariantGroup:
  case ll::IntrStripInvariantGroup: return expansion.operand(0);
  case ll::IntrIsConstant: return integer(expansion.builder, 1, 0);
  case ll::IntrInvariantStart: return poison(expansion.builder, expansion.type());
  default: return isHint(expansion.op) ? Replacement(Term()) : std::nullopt;
  }
}

Term expand(const Expansion& expansion) {
  checkSize(expansion.op.location(), expansion.type());
  for (const Value operand : expansion.op.operands())
    checkSize(expansion.op.location(), expansion.op.body().type(operand));
  if (needsPromotion(expansion.op, expansion.target)) return promoteInteger(expansion);
  if (const std::optional<Value> own = expansion.target.expand(expansion.builder, expansion.op))
    return {expansion.builder, *own};
  if (isAccess(expansion.op) && expansion.op.number(Common::Ordering) != 0) expansion.reject();
  for (const auto family : {expandMemory, expandInteger, expandAtomic, expandNamedIntrinsic, expandFloat,
                            expandVectorIntrinsic, dropAnnotation})
    if (const Replacement replacement = family(expansion)) return *replacement;
  expansion.reject();
}

void expandOps(RegionRef region, const Legality& target, Survey& survey) {
  const auto isLacking = [&](OpRef op) { return survey(op) == Need::Expansion; };
  replaceOps(region, isLacking, [&](Builder& builder, OpRef op) {
    const Term replacement = expand({builder, op, target});
    if (op.resultType()) builder.body.replace(op.result(), replacement.value);
    return true;
  });
}

} // namespace

bool isEstimate(OpRef op) { return allows(op, ll::FastMath::afn); }

bool isHint(OpRef op) {
  switch (op.opcode()) {
  case ll::IntrLifetimeStart:
  case ll::IntrLifetimeEnd:
  case ll::IntrInvariantEnd:
  case ll::IntrNoAliasScopeDecl:
  case ll::IntrAssume:
  case ll::IntrPrefetch:
  case ll::IntrVarAnnotation:
  case ll::IntrVaend:
  case ll::IntrDbgValue:
  case ll::IntrDbgDeclare:
  case ll::IntrDbgLabel: return true;
  default: return false;
  }
}

void legalize(OpRef function, const Legality& target) {
  const RegionRef region = function.region();
  Survey survey(target);
  for (;;) {
    switch (firstNeed(region, target, survey)) {
    case Need::Vectors: splitAllVectors(function, target); break;
    case Need::Expansion: expandOps(region, target, survey); break;
    case Need::Words: splitWords(function, target); break;
    case Need::Nothing: return;
    }
  }
}

} // namespace skerry
