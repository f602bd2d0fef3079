// Vector accesses, atomics, fences and asynchronous copies.
#include "passes/opencl/expansion.h"

namespace skerry::opencl {
namespace {

using ll::AtomicOrdering;

Expanded expandVectorAccess(Call& call) {
  const bool loads = call.name.starts_with("vload"), isHalf = call.name.contains("_half");
  if (!(loads ? call.result && call.takes("wp") : call.takes("fwp") || call.takes("iwp"))) return std::nullopt;
  const Type given = loads ? call.result : call[0].type(), element = scalarType(given);
  if (isScalable(given) || (!isFloat(element) && (isHalf || !isInteger(element)))) return std::nullopt;
  const Type stored = isHalf ? withElementType(call.op.context(), given, types::f16) : given;
  const bool isAligned = call.name.contains("a_half");
  const unsigned size = std::bit_ceil(bitWidth(scalarType(stored)) / 8),
                 stride = size * (isAligned ? std::bit_ceil(laneCount(stored)) : laneCount(stored));
  const Term address = call.arguments.back().offset(call[loads ? 0 : 1] * stride);
  if (loads) {
    const Term value = load(stored, address, isAligned ? stride : size);
    return isHalf ? Real(value).to(element) : value;
  }
  const llvm::RoundingMode rounding = roundingIn(call.name, llvm::RoundingMode::NearestTiesToEven);
  store(isHalf ? floatToFloat(call[0], types::f16, rounding) : call[0], address, isAligned ? stride : size);
  return Term();
}

struct Semantics {
  AtomicOrdering ordering;
  std::string_view scope;
};

/// By the values that clang gives memory_order and memory_scope. What is not a constant counts as the strongest.
Semantics semanticsIn(const Call& call, size_t orderAt, size_t scopeAt) {
  using enum AtomicOrdering;
  constexpr AtomicOrdering orderings[] = {monotonic, acquire, acquire, release, acq_rel, seq_cst};
  constexpr std::string_view scopes[] = {groupScope, groupScope, deviceScope, "", groupScope};
  const auto number = [&](size_t i, uint64_t absent, uint64_t unknown, uint64_t count) {
    const uint64_t given = i < call.arguments.size() ? call[i].knownInteger().value_or(unknown) : absent;
    return given < count ? given : unknown;
  };
  return {orderings[number(orderAt, 5, 5, std::size(orderings))], scopes[number(scopeAt, 2, 3, std::size(scopes))]};
}

bool isAtomicValue(Type type) { return type && (isInteger(type) || isFloat(type)) && bitWidth(type) >= 16; }

std::optional<ll::AtomicBinOp> operationOf(const Call& call, bool isOnFloats) {
  using enum ll::AtomicBinOp;
  const std::tuple<std::string_view, ll::AtomicBinOp, std::optional<ll::AtomicBinOp>> operations[] = {
      {"add", add, fadd},
      {"sub", sub, fsub},
      {"inc", add, {}},
      {"dec", sub, {}},
      {"xchg", xchg, xchg},
      {"exchange", xchg, xchg},
      {"and", and_, {}},
      {"or", or_, {}},
      {"min", call.isSigned ? min : umin, fmin},
      {"xor", xor_, {}},
      {"max", call.isSigned ? max : umax, fmax}};
  for (const auto& [name, onIntegers, onFloats] : operations)
    if (llvm::StringRef(name) == call.name) return isOnFloats ? onFloats : onIntegers;
  return std::nullopt;
}

Expanded expandAtomicAccess(Call& call) {
  using enum AtomicOrdering;
  const bool loads = call.name == "load";
  if (!call.takes(loads ? "p?ww" : "p*?ww")) return std::nullopt;
  const Type type = loads ? call.result : call[1].type();
  if (!isAtomicValue(type)) return std::nullopt;
  const auto [ordering, scope] = semanticsIn(call, 2 - loads, 3 - loads);
  const OpRef access = loads ? ll::load(call.builder, type, call[0].value, bitWidth(type) / 8)
                             : ll::store(call.builder, call[1].value, call[0].value, bitWidth(type) / 8);
  const bool isAllowed = ordering != acq_rel && ordering != (loads ? release : acquire);
  if (call.name != "init") makeAtomic(access, isAllowed ? ordering : seq_cst, scope);
  return loads ? Term(call.builder, access.result()) : Term();
}

/// The expected value is passed by its address, and gets the one that was found.
Expanded expandCompareExchange(Call& call) {
  if (!call.takes("pp*?www") || !isAtomicValue(call[2].type()) || !isInteger(call.result)) return std::nullopt;
  const auto [ordering, scope] = semanticsIn(call, 3, 5);
  const Term value = call[2].asBits(call[2].width()), expected = load(value.type(), call[1]);
  const Term found = exchangeIfEqual(call[0], expected, value, ordering, scope);
  store(found, call[1]);
  return found.equals(expected).resize(bitWidth(call.result));
}

Expanded expandFlag(Call& call) {
  const bool sets = call.name == "flag_test_and_set";
  if (!call.takes("p?ww") || sets != isInteger(call.result)) return std::nullopt;
  const auto [ordering, scope] = semanticsIn(call, 1, 2);
  const Term old = updateAtomically(ll::AtomicBinOp::xchg, call[0], call.word(sets), ordering, scope);
  return sets ? old.differsFrom(0).resize(bitWidth(call.result)) : Term();
}

Expanded expandAtomic(Call& call) {
  call.name.consume_back("_explicit");
  if (call.name == "load" || call.name == "store" || call.name == "init") return expandAtomicAccess(call);
  if (call.name.starts_with("compare_exchange")) return expandCompareExchange(call);
  if (call.name.starts_with("flag_")) return expandFlag(call);
  if (!isAtomicValue(call.result)) return std::nullopt;
  // The functions of OpenCL 1 order nothing.
  const bool isOrdered = call.name.consume_front("fetch_") || call.name == "exchange";
  const auto [ordering, scope] =
      isOrdered ? semanticsIn(call, 2, 3) : Semantics{AtomicOrdering::monotonic, deviceScope};
  if (call.name == "cmpxchg" && call.takes("pii") && call[1].type() == call.result)
    return exchangeIfEqual(call[0], call[1], call[2], ordering, scope);
  const std::optional<ll::AtomicBinOp> operation = operationOf(call, isFloat(call.result));
  const bool counts = call.name == "inc" || call.name == "dec";
  if (!operation || !call.takes(counts ? "p" : "p*?ww") || (!counts && call[1].type() != call.result))
    return std::nullopt;
  return updateAtomically(*operation, call[0],
                          counts ? legal::integer(call.builder, bitWidth(call.result), 1) : call[1], ordering, scope);
}

template <AtomicOrdering ordering>
Term memoryFence(const Call& c) {
  constexpr int64_t localFence = 1;
  fence(c.builder, ordering, c[0].knownInteger() == localFence ? groupScope : deviceScope);
  return {};
}

/// The threads share the elements, and copy them at once. The stride is on the global side.
Term copyInGroup(const Call& c) {
  constexpr unsigned sharedSpace = 3;
  const unsigned bytes = c.called.pointeeBytes();
  const Type element =
      bytes <= 4 ? integerType(c.op.context(), 8 * bytes) : vectorType(c.op.context(), {bytes / 4}, types::i32);
  const Term count = c[2], first = c.linearId().resize(count.width());
  const auto place = [&](Term base, Term index) {
    const bool isStrided = c.arguments.size() == 5 && ll::addressSpace(base.type()) != sharedSpace;
    return base.offset((isStrided ? index * c[3].resize(count.width()) : index) * bytes);
  };
  legal::when(first.isBelow(count), {}, [&](MutableArrayRef<Term>) {
    legal::repeat(c.builder, legal::Unrolling::Pointless, {first}, [&](MutableArrayRef<Term> index) {
      store(load(element, place(c[1], index[0]), bytes), place(c[0], index[0]), bytes);
      index[0] = index[0] + c.groupSize().resize(count.width());
      return index[0].isBelow(count);
    });
  });
  return c.arguments.back();
}

constexpr Formula formulas[] = {
    {"mem_fence", "w", memoryFence<AtomicOrdering::acq_rel>},
    {"read_mem_fence", "w", memoryFence<AtomicOrdering::acquire>},
    {"write_mem_fence", "w", memoryFence<AtomicOrdering::release>},
    {"atomic_work_item_fence", "www",
     [](const Call& c) {
       if (const auto [ordering, scope] = semanticsIn(c, 1, 2); ordering != AtomicOrdering::monotonic)
         fence(c.builder, ordering, scope);
       return Term();
     }},
    {"prefetch", "pw", [](const Call&) { return Term(); }},
    {"async_work_group_copy", "ppw*", copyInGroup},
    {"async_work_group_strided_copy", "ppww*", copyInGroup},
    {"wait_group_events", "wp",
     [](const Call& c) {
       c.barrier();
       return Term();
     }},
};

} // namespace

Expanded expandMemory(Call& call) {
  if (const Expanded value = applyFormula(formulas, call)) return value;
  if (call.name.starts_with("vload") || call.name.starts_with("vstore")) return expandVectorAccess(call);
  return call.name.consume_front("atomic_") || call.name.consume_front("atom_") ? expandAtomic(call) : std::nullopt;
}

} // namespace skerry::opencl
