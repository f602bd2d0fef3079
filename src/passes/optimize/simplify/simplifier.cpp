#include "passes/optimize/simplify/simplifier.h"

#include "analysis/uses.h"
#include "passes/optimize/simplify/rules.h"

namespace skerry {
namespace {

/// How deep rules may build ops that rules then rewrite. It bounds the work for each op of the input.
constexpr unsigned deepestRewrite = 6;

std::optional<uint64_t> scalarBits(OpRef op) {
  if (!ll::fitsInWord(op.resultType())) return std::nullopt;
  if (const Attr value = op.is(ll::Constant) ? ll::ConstantOp(op).value() : Attr();
      (value.is(kind::Integer) || value.is(kind::Float)) && value.child(0) == op.resultType())
    return value.value();
  const std::optional<APInt> bits = ll::constantBits(op.body(), op.result());
  return bits ? std::optional(bits->getZExtValue()) : std::nullopt;
}

} // namespace

Simplifier::Simplifier(FunctionState& function)
    : function(function), body(function.body), known(function.op, function.layout, function.module.symbols),
      members(body), uses(countUses(function.region)) {
  size_t opCount = 0;
  for (const Block block : function.region.blocks()) opCount += body.ops(block).size();
  table.reset(opCount);
  if (function.region.blocks().size() > 1) dominators = &function.dominators();
}

OpRef Simplifier::simplifyBlock(Block block) {
  current = block;
  const SmallVector<Op, 0> ops = body.takeOps(block);
  for (const Op id : llvm::drop_end(ops)) {
    const OpRef op = body[id];
    if (op.resultCount() == 1 && uses[op.result()] == 0 && function.effectsOf(op).isRemovable()) {
      body.node(id).opcode = pseudo::Erased;
      changed = true;
      continue;
    }
    body.resolveOperands(id);
    location = op.location();
    if (const Value result = visit(op); result && result != op.result()) replace(op.result(), result);
  }
  body.resolveOperands(ops.back());
  body.append(block, ops.back());
  return body[ops.back()];
}

void Simplifier::replace(Value from, Value to) {
  body.replace(from, to);
  uses.grow(to) += uses[from];
  changed = true;
}

void Simplifier::finish() {
  body.insert(function.region.entry(), 0, constants);
  body.settle();
}

Value Simplifier::discard(OpRef op, Value replacement) {
  for (const Value operand : op.operands())
    if (depth == 0 && uses.lookup(operand) > 0) --uses[operand];
  op.node().opcode = pseudo::Erased; // It is in no block, so there is nothing to settle.
  return replacement;
}

Value Simplifier::visit(OpRef op) {
  if (op.operands().empty() && op.has(ConstantLike) && op.resultCount() == 1) return visitConstant(op);
  if (depth < deepestRewrite) {
    ++depth;
    const Value simpler = rules::apply(*this, op);
    --depth;
    if (simpler) return discard(op, simpler);
  }
  if (op.resultCount() != 1) {
    body.append(current, op.id());
    return {};
  }
  const KnownBits bits = known.compute(op);
  if (function.effectsOf(op).isMergeable()) {
    if (isInteger(op.resultType()) && ll::fitsInWord(op.resultType()) && bits.isConstant(width(op.result())))
      return discard(op, constant(op.resultType(), bits.ones));
    if (const OpRef equal = findEqual(op, current)) {
      // The survivor may promise, and be known to give, only what holds of both.
      equal.node().flags &= op.node().flags;
      known.set(equal.result(), known[equal.result()].common(bits));
      return discard(op, equal.result());
    }
  }
  known.set(op.result(), bits);
  body.append(current, op.id());
  return op.result();
}

Value Simplifier::visitConstant(OpRef op) {
  const Block entry = function.region.entry();
  if (const std::optional<uint64_t> bits = scalarBits(op)) {
    if (op.is(ll::Zero)) return discard(op, constant(op.resultType(), 0));
    const auto [place, isNew] = scalarConstants.try_emplace({op.resultType(), *bits}, op.result());
    if (!isNew) return discard(op, place->second);
    known.set(op.result(), KnownBits::exactly(*bits, width(op.result())));
  } else {
    if (const OpRef equal = findEqual(op, entry)) return discard(op, equal.result());
    known.set(op.result(), known.compute(op));
  }
  op.node().block = entry;
  constants.push_back(op.id());
  return op.result();
}

bool Simplifier::dominatesHere(Block block) const { return block == current || dominators->dominates(block, current); }

OpRef Simplifier::findEqual(OpRef op, Block block) {
  const auto isAvailable = [&](OpRef earlier) { return earlier.block() == block || dominatesHere(earlier.block()); };
  return table.findOrAdd(op, isAvailable, {.commutes = op.has(Commutative), .ignoredFlags = promiseBits});
}

void Simplifier::assume(Value condition, bool truth, Block from) {
  // An assumption that still holds here stays, since it holds in more places.
  const auto [place, isNew] = assumptions.try_emplace(condition, from, truth);
  if (!isNew && !dominators->dominates(place->second.first, from)) place->second = {from, truth};
  const auto test = body.definition(condition).as<ll::ICmpOp>();
  if (!test || isEquality(test.predicate()) || !ll::fitsInWord(test.operandType(0))) return;
  const ll::ICmpPredicate predicate = truth ? test.predicate() : inverse(test.predicate());
  if (holds(predicate, std::strong_ordering::less))
    assumeOrder(predicate, test.lhs(), test.rhs(), from);
  else
    assumeOrder(swapped(predicate), test.rhs(), test.lhs(), from);
}

void Simplifier::assumeOrder(ll::ICmpPredicate predicate, Value low, Value high, Block from) {
  const auto note = [&](Value value, Bound bound) {
    if (definedBy(value, ll::Constant)) return;
    Block& since = bounds[{value, bound}];
    if (!since || !dominators->dominates(since, from)) since = from;
  };
  const bool isStrict = !holds(predicate, std::strong_ordering::equal);
  if (isStrict) note(low, isSigned(predicate) ? Bound::BelowSignedMax : Bound::BelowUnsignedMax);
  if (!isSigned(predicate) && isNonNegative(high)) note(low, Bound::NonNegative);
  if (isSigned(predicate) && known[low].signedMin(width(low)) >= (isStrict ? -1 : 0)) note(high, Bound::NonNegative);
}

bool Simplifier::isHere(Value value, Bound bound) const {
  const Block since = bounds.lookup({value, bound});
  return since && dominatesHere(since);
}

std::optional<bool> Simplifier::truthOf(Value condition) const {
  if (const std::optional<uint64_t> bits = constantOf(condition)) return *bits != 0;
  const auto found = assumptions.find(condition);
  if (found == assumptions.end() || !dominatesHere(found->second.first)) return std::nullopt;
  return found->second.second;
}

WithConstant Simplifier::match(Value value, Opcode opcode) const {
  const OpRef op = definedBy(value, opcode);
  const std::optional<uint64_t> bits = op ? constantOf(op.operand(1)) : std::nullopt;
  return bits ? WithConstant{op.operand(0), *bits, op.node().flags} : WithConstant();
}

WithConstant Simplifier::matchPlus(Value value) const {
  const WithConstant either = match(value, ll::Or);
  return either.promised == promise::disjoint ? WithConstant{either.value, either.constant, promise::noWrap}
                                              : match(value, ll::Add);
}

WithConstant Simplifier::matchXor(Value value) const {
  const WithConstant either = match(value, ll::Or);
  return either.promised == promise::disjoint ? either : match(value, ll::Xor);
}

Value Simplifier::make(Opcode opcode, Type type, ArrayRef<Value> operands, OpAttrs attrs) {
  const Value result = visit(body[body.create(opcode, type, operands, location, attrs)]);
  if (body.node(result).opcode == opcode && result.index + 1 == body.nodeCount())
    for (const Value operand : operands) ++uses.grow(operand);
  return result;
}

Value Simplifier::build(function_ref<void(Builder&)> build) {
  Builder builder(body, current, location);
  const size_t start = body.ops(current).size();
  build(builder);
  const SmallVector<Op, 4> built(body.ops(current).drop_front(start));
  body.data(current).ops.truncate(start);
  Value last;
  for (const Op op : built) {
    body.resolveOperands(op);
    last = visit(body[op]);
    body.replace(Value(op.index), last);
  }
  return last;
}

Value Simplifier::compare(ll::ICmpPredicate predicate, Value a, Value b) {
  AttrDraft draft(body.context(), ll::ICmp);
  draft.setNumber(ll::ICmpOp::Field::predicate, static_cast<uint64_t>(predicate));
  return make(ll::ICmp, types::i1, {a, b}, draft.finish());
}

Value Simplifier::constant(Type type, uint64_t bits) {
  bits &= ll::lowBits(bitWidth(type));
  if (const Value found = scalarConstants.lookup({type, bits})) return found;
  const Attr value = body.context().intern(isFloat(type) ? kind::Float : kind::Integer, bits, {type});
  return make(ll::Constant, type, {}, {value, 0});
}

} // namespace skerry
