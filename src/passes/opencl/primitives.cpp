#include "passes/opencl/primitives.h"

#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/symbols.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace skerry::opencl {
namespace {

constexpr int64_t localAndGlobalFence = 3;
constexpr unsigned sharedSpace = 3, mostThreads = 1024;

Term neutralValue(Opcode combine, Term like) {
  const unsigned width = like.width();
  switch (combine) {
  case ll::FAdd: return like.floatConstant(0);
  case ll::FMul: return like.floatConstant(1);
  case ll::IntrMinnum: return like.floatConstant(HUGE_VAL);
  case ll::IntrMaxnum: return like.floatConstant(-HUGE_VAL);
  case ll::Mul: return like.constant(1);
  case ll::And:
  case ll::IntrUmin: return like.constant(-1);
  case ll::IntrSmin: return like.constant(APInt::getSignedMaxValue(width));
  case ll::IntrSmax: return like.constant(APInt::getSignedMinValue(width));
  default: return like.constant(0);
  }
}

void setScope(OpRef op, std::string_view scope) {
  if (!scope.empty()) op.setAttr(Common::SyncScope, stringAttr(op.context(), scope));
}

} // namespace

Term Primitives::call(std::string_view name, Type result, ArrayRef<Term> arguments, ll::OpenClTypes types) const {
  const auto values = llvm::map_to_vector<4>(arguments, [](Term term) { return term.value; });
  return {builder, calls.callOpenCl(builder, name, result, values, types)};
}

Real Primitives::math(std::string_view name, ArrayRef<Term> arguments) const {
  return onWideScalars(arguments, [&](ArrayRef<Term> scalars) { return call(name, scalars[0].type(), scalars); });
}

Term Primitives::id(std::string_view name, Term axis) const {
  return call(name, integerType(builder.context(), sizeBits), {axis});
}

Term Primitives::linearId() const {
  Term number = id("get_local_id", 2).resize(32);
  for (const unsigned axis : {1, 0})
    number = number * id("get_local_size", axis).resize(32) + id("get_local_id", axis).resize(32);
  return number;
}

Term Primitives::groupSize() const {
  Term size = id("get_local_size", 0).resize(32);
  for (const unsigned axis : {1, 2}) size = size * id("get_local_size", axis).resize(32);
  return size;
}

void Primitives::barrier() const { call("barrier", {}, {word(localAndGlobalFence)}); }
void Primitives::subGroupBarrier() const { call("sub_group_barrier", {}, {word(localAndGlobalFence)}); }

Term Primitives::laneBit(Term lane) const {
  return legal::integer(builder, subGroupSize, 1) << (lane & (subGroupSize - 1)).resize(subGroupSize);
}

Term Primitives::ballot(Term vote) const {
  const Type words = vectorType(builder.context(), {4}, types::i32);
  const Term votes = call("sub_group_ballot", words, {vote.resize(32)}, {.signedParameters = 1});
  return legal::gatherBits({votes.lane(0), votes.lane(1)}, 0, subGroupSize);
}

Term Primitives::shuffle(Term value, Term source) const {
  const Type type = value.type();
  if (isVector(type))
    return legal::makeVector(builder, type, [&](unsigned i) { return shuffle(value.lane(i), source); });
  const unsigned width = ll::isPointer(type) ? sizeBits : value.width();
  const Term bits = value.asBits(width);
  Terms words;
  for (unsigned done = 0; done < width; done += 32)
    words.push_back(call("sub_group_shuffle", types::i32, {(bits >> done).resize(32), source}));
  return legal::gatherBits(words, 0, width).fromBits(type);
}

/// Each lane points to the one before it in the mask, and each round doubles how far it points.
Term Primitives::scanLanes(Scan kind, Opcode combine, Term value, Term mask) const {
  const Term self = lane(), previous = highestLane(mask & (laneBit(self) - 1));
  Term link = previous;
  for (unsigned reach = 1; reach < subGroupSize; reach *= 2) {
    const Term isFirst = link.isNegative(), source = isFirst.select(self, link);
    value = isFirst.select(value, shuffle(value, source).apply(combine, {value}));
    if (2 * reach < subGroupSize) link = shuffle(link, source);
  }
  if (kind != Scan::Exclusive) return kind == Scan::Total ? shuffle(value, highestLane(mask)) : value;
  const Term isFirst = previous.isNegative();
  return isFirst.select(neutralValue(combine, value), shuffle(value, isFirst.select(self, previous)));
}

Term Primitives::scratchSlot(Term index) const {
  Context& context = builder.context();
  const Attr name = stringAttr(context, "__skerry_group_scratch");
  if (!calls.symbols.find(name)) {
    const OpRef module = builder.body.owner().parent();
    ll::addGlobal(module, calls.symbols, name, ll::arrayType(context, mostThreads, types::i64), ll::Linkage::internal,
                  sharedSpace, module.location());
  }
  return Term(builder, ll::addressOf(builder, calls.symbols.find(name))).offset(index << 3);
}

Term Primitives::broadcastInGroup(Term value, Term source) const {
  store(value, scratchSlot(linearId()));
  barrier();
  const Term result = load(value.type(), scratchSlot(source));
  barrier();
  return result;
}

Term Primitives::scanGroup(Scan kind, Opcode combine, Term value) const {
  const Term self = linearId(), size = groupSize();
  const auto fromBefore = [&](Term own, Term distance) {
    const Term isFirst = self.isBelow(distance);
    return isFirst.select(neutralValue(combine, own), broadcastInGroup(own, isFirst.select(self, self - distance)));
  };
  value = legal::repeat(builder, legal::Unrolling::Pointless, {value, word(1)}, [&](MutableArrayRef<Term> state) {
    state[0] = fromBefore(state[0], state[1]).apply(combine, {state[0]});
    state[1] = state[1] << 1;
    return state[1].isBelow(size);
  })[0];
  return kind == Scan::Total       ? broadcastInGroup(value, size - 1)
         : kind == Scan::Exclusive ? fromBefore(value, word(1))
                                   : value;
}

Real onWideScalars(ArrayRef<Term> arguments, function_ref<Term(ArrayRef<Term>)> function) {
  const Type type = arguments[0].type();
  const auto each = [&](auto change) { return onWideScalars(llvm::map_to_vector<2>(arguments, change), function); };
  if (isVector(type))
    return legal::makeVector(arguments[0].builder(), type,
                             [&](unsigned i) { return each([i](Term x) { return x.lane(i); }); });
  if (bitWidth(type) < 32) return each([](Real x) -> Term { return x.to(types::f32); }).to(type);
  return function(arguments);
}

Term ballotAsWords(Term mask) {
  return legal::makeVector(mask.builder(), vectorType(mask.builder().context(), {4}, types::i32),
                           [&](unsigned i) { return legal::gatherBits({mask}, uint64_t(32) * i, 32); });
}

Term lowestLane(Term mask) { return countTrailingZeros(mask).resize(32); }
Term highestLane(Term mask) { return (mask.constant(mask.width() - 1) - countLeadingZeros(mask)).resize(32, true); }

Term load(Type type, Term address, uint64_t alignment) {
  return {address.builder(), ll::load(address.builder(), type, address.value, alignment).result()};
}

void store(Term value, Term address, uint64_t alignment) {
  ll::store(address.builder(), value.value, address.value, alignment);
}

void fence(Builder& builder, ll::AtomicOrdering ordering, std::string_view scope) {
  AttrDraft attrs(builder.context(), ll::Fence);
  attrs.setNumber(ll::FenceOp::Field::ordering, static_cast<uint64_t>(ordering));
  setScope(builder.add(ll::Fence, {}, {}, attrs.finish()), scope);
}

Term updateAtomically(ll::AtomicBinOp operation, Term address, Term value, ll::AtomicOrdering ordering,
                      std::string_view scope) {
  Builder& builder = address.builder();
  AttrDraft attrs(builder.context(), ll::AtomicRmw);
  attrs.setNumber(ll::AtomicRmwOp::Field::binOp, static_cast<uint64_t>(operation));
  attrs.setNumber(ll::AtomicRmwOp::Field::ordering, static_cast<uint64_t>(ordering));
  const OpRef op = builder.add(ll::AtomicRmw, value.type(), {address.value, value.value}, attrs.finish());
  setScope(op, scope);
  return {builder, op.result()};
}

Term exchangeIfEqual(Term address, Term expected, Term value, ll::AtomicOrdering ordering, std::string_view scope) {
  using enum ll::AtomicOrdering;
  Builder& builder = address.builder();
  AttrDraft attrs(builder.context(), ll::CmpXchg);
  const ll::AtomicOrdering onFailure = ordering == release ? monotonic : ordering == acq_rel ? acquire : ordering;
  attrs.setNumber(ll::CmpXchgOp::Field::successOrdering, static_cast<uint64_t>(ordering));
  attrs.setNumber(ll::CmpXchgOp::Field::failureOrdering, static_cast<uint64_t>(onFailure));
  const OpRef op = builder.add(ll::CmpXchg, ll::structType(builder.context(), {value.type(), types::i1}),
                               {address.value, expected.value, value.value}, attrs.finish());
  setScope(op, scope);
  return {builder, ll::extractValue(builder, op.result(), {0})};
}

void makeAtomic(OpRef access, ll::AtomicOrdering ordering, std::string_view scope) {
  access.setNumber(Common::Ordering, static_cast<uint64_t>(ordering));
  setScope(access, scope);
}

} // namespace skerry::opencl
