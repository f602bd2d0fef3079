// Atomics, barriers, and what the invocations of a group do together.
#include "passes/spirv_to_llvm/converter.h"

namespace skerry::spirv::to_llvm {
namespace {

using ll::AtomicOrdering;

/// An op's scopes and semantics, in the order of its attributes. A kernel may give some as its last operands.
SmallVector<Term, 3> scopeOperands(const Instruction& i, bool onlyGiven) {
  SmallVector<Term, 3> terms;
  const ArrayRef<Value> dynamic = i.op.operandGroup(static_cast<unsigned>(i.op.def().operands.size() - 1));
  size_t next = 0;
  for (const AttrField& field : i.op.def().attrs) {
    if (const std::optional<uint64_t> number = i.number(field.name))
      terms.push_back(onlyGiven ? Term() : i.body.word(static_cast<int64_t>(*number)));
    else if (next < dynamic.size())
      terms.push_back(i.body.valueOf(dynamic[next++]));
    else
      fail(i.op, "lacks its {}", field.name);
  }
  return terms;
}

/// None if it is not known before the kernel runs.
std::optional<uint64_t> scopeOperand(const Instruction& i, std::string_view field) {
  if (const std::optional<uint64_t> number = i.number(field)) return number;
  return scopeOperands(i, true)[i.op.def().field(field)].knownInteger();
}

/// What is not known counts as the strongest.
struct Ordering {
  Ordering(const Instruction& i, std::string_view semanticsField) {
    const auto reach = static_cast<Scope>(scopeOperand(i, "memory_scope").value_or(0));
    semantics = scopeOperand(i, semanticsField).value_or(~0U);
    scope = reach == Scope::CrossDevice                             ? ""
            : reach == Scope::Device || reach == Scope::QueueFamily ? opencl::deviceScope
                                                                    : opencl::groupScope;
    const bool acquires = has(MemorySemantics::Acquire), releases = has(MemorySemantics::Release);
    order = has(MemorySemantics::SequentiallyConsistent)                     ? AtomicOrdering::seq_cst
            : has(MemorySemantics::AcquireRelease) || (acquires && releases) ? AtomicOrdering::acq_rel
            : acquires                                                       ? AtomicOrdering::acquire
            : releases                                                       ? AtomicOrdering::release
                                                                             : AtomicOrdering::monotonic;
  }
  bool has(MemorySemantics flag) const { return (semantics & static_cast<uint64_t>(flag)) != 0; }
  /// For an access that only reads, or only writes.
  AtomicOrdering oneWay(AtomicOrdering way) const {
    return order == AtomicOrdering::monotonic || order == AtomicOrdering::seq_cst ? order : way;
  }

  uint64_t semantics;
  AtomicOrdering order;
  std::string_view scope;
};

Term updateWith(const Instruction& i, ll::AtomicBinOp operation, Term value) {
  const Ordering ordering(i, "semantics");
  return opencl::updateAtomically(operation, i[0], value, ordering.order, ordering.scope);
}

template <ll::AtomicBinOp operation>
Term update(const Instruction& i) {
  const bool counts = i.op.is(AtomicIIncrement) || i.op.is(AtomicIDecrement);
  return updateWith(i, operation, counts ? legal::integer(i.builder(), i.width(), 1) : i[1]);
}

Term loadAtomically(const Instruction& i) {
  const Ordering ordering(i, "semantics");
  const OpRef access = ll::load(i.builder(), i.result(), i[0].value, i.width() / 8);
  opencl::makeAtomic(access, ordering.oneWay(AtomicOrdering::acquire), ordering.scope);
  return {i.builder(), access.result()};
}

Term storeAtomically(const Instruction& i) {
  const Ordering ordering(i, "semantics");
  const Term value = i.op.is(AtomicFlagClear) ? i.body.word(0) : i[1];
  const OpRef access = ll::store(i.builder(), value.value, i[0].value, value.width() / 8);
  opencl::makeAtomic(access, ordering.oneWay(AtomicOrdering::release), ordering.scope);
  return {};
}

Term compareAndExchange(const Instruction& i) {
  const Ordering ordering(i, "equal_semantics");
  return opencl::exchangeIfEqual(i[0], i[2], i[1], ordering.order, ordering.scope);
}

Term memoryBarrier(const Instruction& i) {
  const Ordering ordering(i, "memory_semantics");
  // Before Vulkan's memory model, a barrier that names memory but no order is a full one.
  const AtomicOrdering order = ordering.order == AtomicOrdering::monotonic ? AtomicOrdering::acq_rel : ordering.order;
  if (ordering.semantics != 0) opencl::fence(i.builder(), order, ordering.scope);
  return {};
}

Term controlBarrier(const Instruction& i) {
  if (!i.isInKernel()) return i.callRuntime({}, scopeOperands(i, false), allSigned);
  if (i.op.is(INTELControlBarrierArrive)) return {}; // Its wait is a whole barrier.
  const std::optional<uint64_t> execution = scopeOperand(i, "execution_scope");
  const bool isOfSubGroup = execution == static_cast<uint64_t>(Scope::Subgroup);
  if (!isOfSubGroup && execution != static_cast<uint64_t>(Scope::Workgroup))
    fail(i.op, "can wait only for a work-group or a subgroup");
  const Ordering ordering(i, "memory_semantics");
  const bool reachesFurther = ordering.semantics != 0 && (isOfSubGroup ? scopeOperand(i, "memory_scope") != execution
                                                                       : ordering.scope != opencl::groupScope);
  if (reachesFurther) opencl::fence(i.builder(), AtomicOrdering::release, ordering.scope);
  isOfSubGroup ? i.body.subGroupBarrier() : i.body.barrier();
  if (reachesFurther) opencl::fence(i.builder(), AtomicOrdering::acquire, ordering.scope);
  return {};
}

/// Those of the extensions that name no scope are a subgroup's.
bool isOfWorkGroup(const Instruction& i) {
  const auto scope = static_cast<Scope>(i.number("execution_scope").value_or(static_cast<uint64_t>(Scope::Subgroup)));
  if (scope != Scope::Workgroup && scope != Scope::Subgroup)
    fail(i.op, "needs the scope of a work-group or a subgroup");
  return scope == Scope::Workgroup;
}

/// OpenCL's group functions take scalars, and an int for a boolean.
Term callInGroup(const Instruction& i, std::string_view name, Type result, Terms arguments, bool isSigned = false) {
  for (Term& argument : arguments)
    if (argument.type() == types::i1) {
      argument = argument.resize(32);
      isSigned = true;
    }
  const std::string function = format("{}_group_{}", isOfWorkGroup(i) ? "work" : "sub", name);
  const Term value =
      i.call(function, result == types::i1 ? types::i32 : result, arguments, {.signedParameters = isSigned});
  return result == types::i1 ? value.differsFrom(0) : value;
}

/// For each lane of the first operand.
Term callForLanes(const Instruction& i, std::string_view name, ArrayRef<Term> others, bool isSigned = false) {
  return makeComposite(i.builder(), i.result(), [&](unsigned lane) {
    Terms arguments = {member(i[0], lane)};
    llvm::append_range(arguments, others);
    return callInGroup(i, name, arguments[0].type(), arguments, isSigned);
  });
}

Terms wordsFrom(const Instruction& i, size_t first) {
  Terms words = i.operands(first);
  for (Term& word : words) word = word.resize(32);
  return words;
}

Term exchange(const Instruction& i) { return callForLanes(i, i.name, wordsFrom(i, 1)); }

Term query(const Instruction& i) {
  Terms arguments = i.operands();
  if (arguments.size() == 2) arguments[1] = arguments[1].resize(32);
  const bool isCount = isInteger(i.result()) && i.result() != types::i1;
  const Term value = callInGroup(i, i.name, isCount ? types::i32 : i.result(), arguments);
  return isCount ? value.resize(i.width(), true) : value;
}

Term allEqual(const Instruction& i) {
  Term all;
  for (unsigned lane = 0; lane < laneCount(i[0].type()); ++lane) {
    const Term equal = callInGroup(i, "non_uniform_all_equal", types::i1, {member(i[0], lane)});
    all = lane == 0 ? equal : all & equal;
  }
  return all;
}

Term broadcast(const Instruction& i) {
  Terms position;
  for (unsigned axis = 0; axis < laneCount(i[1].type()); ++axis)
    position.push_back(member(i[1], axis).resize(isOfWorkGroup(i) ? 64 : 32));
  return callForLanes(i, "broadcast", position);
}

Term broadcastInQuad(const Instruction& i) {
  const Term first = i.body.lane() & ~3;
  return callForLanes(i, "shuffle", {first | i[1].resize(32)});
}

/// Intel's shuffles go on into a second value, past either end of the subgroup.
template <bool isDown>
Term shuffleOfTwo(const Instruction& i) {
  const Term size = i.call("get_max_sub_group_size", types::i32, {});
  const Term source = isDown ? i.body.lane() + i[2] : i.body.lane() - i[2] + size, lane = source & (size - 1);
  const Term low = i.body.shuffle(i[0], lane), high = i.body.shuffle(i[1], lane);
  return source.isBelow(size).select(low, high);
}

GroupOperation operationOf(const Instruction& i) {
  const uint64_t operation = i.number("group_operation").value_or(0);
  if (operation > static_cast<uint64_t>(GroupOperation::ClusteredReduce))
    fail(i.op, "cannot be converted with partitions");
  return static_cast<GroupOperation>(operation);
}

Term countBallot(const Instruction& i) {
  constexpr std::string_view names[] = {"ballot_bit_count", "ballot_inclusive_scan", "ballot_exclusive_scan"};
  return query({i.body, i.op, names[static_cast<size_t>(operationOf(i)) % std::size(names)]});
}

/// The rule's name is OpenCL's for the combination, after `s` if it is of signed integers.
Term reduce(const Instruction& i) {
  if (!i.isInKernel())
    return makeComposite(i.builder(), i.result(), [&](unsigned lane) {
      Terms arguments = {i.body.word(static_cast<int64_t>(i.number("execution_scope").value_or(0))),
                         i.body.word(static_cast<int64_t>(i.number("group_operation").value_or(0))),
                         member(i[0], lane)};
      llvm::append_range(arguments, i.operands(1));
      const Type given = scalarType(i.op.resultType());
      const bool isSigned = isInteger(given) && signedness(given) == Signedness::Signed;
      return i.callRuntime(arguments[2].type(), arguments, {.signedParameters = isSigned ? 7U : 3U});
    });
  constexpr std::string_view kinds[] = {"reduce", "scan_inclusive", "scan_exclusive", "clustered_reduce"};
  const GroupOperation operation = operationOf(i);
  const bool isUniform = i.op.name().find("NonUniform") == std::string_view::npos || isOfWorkGroup(i);
  const bool isPlain = isUniform || operation == GroupOperation::ClusteredReduce, isSigned = i.name.starts_with("s");
  const std::string name =
      format("{}{}_{}", isPlain ? "" : "non_uniform_", kinds[static_cast<size_t>(operation)], i.name.substr(isSigned));
  return callForLanes(i, name, wordsFrom(i, 1), isSigned);
}

Term copyAsynchronously(const Instruction& i) {
  const Type element = pointeeOf(i.op.operandType(0));
  if (!element) fail(i.op, "needs a typed pointer");
  const Terms arguments = {i[0], i[1], i[2].resize(64), i[3].resize(64), i[4]};
  return i.call("async_work_group_strided_copy", i.result(), arguments, {.pointee = i.body.types.convert(element)});
}

using Update = ll::AtomicBinOp;

constexpr Rule rules[] = {
    {AtomicLoad, loadAtomically},
    {AtomicStore, storeAtomically},
    {AtomicFlagClear, storeAtomically},
    {AtomicFlagTestAndSet,
     [](const Instruction& i) { return updateWith(i, Update::xchg, i.body.word(1)).differsFrom(0); }},
    {AtomicCompareExchange, compareAndExchange},
    {AtomicCompareExchangeWeak, compareAndExchange},
    {AtomicExchange, update<Update::xchg>},
    {AtomicIIncrement, update<Update::add>},
    {AtomicIDecrement, update<Update::sub>},
    {AtomicIAdd, update<Update::add>},
    {AtomicISub, update<Update::sub>},
    {AtomicSMin, update<Update::min>},
    {AtomicUMin, update<Update::umin>},
    {AtomicSMax, update<Update::max>},
    {AtomicUMax, update<Update::umax>},
    {AtomicAnd, update<Update::and_>},
    {AtomicOr, update<Update::or_>},
    {AtomicXor, update<Update::xor_>},
    {EXTAtomicFAdd, update<Update::fadd>},
    {EXTAtomicFMin, update<Update::fmin>},
    {EXTAtomicFMax, update<Update::fmax>},

    {MemoryBarrier, memoryBarrier},
    {ControlBarrier, controlBarrier},
    {INTELControlBarrierArrive, controlBarrier},
    {INTELControlBarrierWait, controlBarrier},
    {GroupAsyncCopy, copyAsynchronously},
    {GroupWaitEvents, [](const Instruction& i) { return i.call("wait_group_events", {}, {i[0], i[1]}, allSigned); }},

    {GroupAll, query, "all"},
    {GroupAny, query, "any"},
    {GroupNonUniformAll, query, "non_uniform_all"},
    {GroupNonUniformAny, query, "non_uniform_any"},
    {KHRSubgroupAll, query, "non_uniform_all"},
    {KHRSubgroupAny, query, "non_uniform_any"},
    {GroupNonUniformAllEqual, allEqual},
    {KHRSubgroupAllEqual, allEqual},
    {GroupNonUniformElect, query, "elect"},
    {GroupNonUniformBallot, query, "ballot"},
    {KHRSubgroupBallot, query, "ballot"},
    {GroupNonUniformInverseBallot, query, "inverse_ballot"},
    {GroupNonUniformBallotBitExtract, query, "ballot_bit_extract"},
    {GroupNonUniformBallotFindLSB, query, "ballot_find_lsb"},
    {GroupNonUniformBallotFindMSB, query, "ballot_find_msb"},
    {GroupNonUniformBallotBitCount, countBallot},

    {GroupBroadcast, broadcast},
    {GroupNonUniformBroadcast, exchange, "non_uniform_broadcast"},
    {KHRSubgroupReadInvocation, exchange, "non_uniform_broadcast"},
    {GroupNonUniformBroadcastFirst, exchange, "broadcast_first"},
    {KHRSubgroupFirstInvocation, exchange, "broadcast_first"},
    {GroupNonUniformShuffle, exchange, "shuffle"},
    {GroupNonUniformShuffleXor, exchange, "shuffle_xor"},
    {GroupNonUniformShuffleUp, exchange, "shuffle_up"},
    {GroupNonUniformShuffleDown, exchange, "shuffle_down"},
    {INTELSubgroupShuffle, exchange, "shuffle"},
    {INTELSubgroupShuffleXor, exchange, "shuffle_xor"},
    {INTELSubgroupShuffleUp, shuffleOfTwo<false>},
    {INTELSubgroupShuffleDown, shuffleOfTwo<true>},
    {GroupNonUniformRotateKHR,
     [](const Instruction& i) {
       return callForLanes(i, i.operandCount() == 3 ? "clustered_rotate" : "rotate", wordsFrom(i, 1));
     }},
    {GroupNonUniformQuadBroadcast, broadcastInQuad},
    {GroupNonUniformQuadSwap,
     [](const Instruction& i) { return callForLanes(i, "shuffle_xor", {i[1].resize(32) + 1}); }},

    {GroupIAdd, reduce, "add"},
    {GroupNonUniformIAdd, reduce, "add"},
    {AMDGroupIAddNonUniform, reduce, "add"},
    {GroupFAdd, reduce, "add"},
    {GroupNonUniformFAdd, reduce, "add"},
    {AMDGroupFAddNonUniform, reduce, "add"},
    {KHRGroupIMul, reduce, "mul"},
    {GroupNonUniformIMul, reduce, "mul"},
    {KHRGroupFMul, reduce, "mul"},
    {GroupNonUniformFMul, reduce, "mul"},
    {GroupSMin, reduce, "smin"},
    {GroupNonUniformSMin, reduce, "smin"},
    {AMDGroupSMinNonUniform, reduce, "smin"},
    {GroupUMin, reduce, "min"},
    {GroupNonUniformUMin, reduce, "min"},
    {AMDGroupUMinNonUniform, reduce, "min"},
    {GroupFMin, reduce, "min"},
    {GroupNonUniformFMin, reduce, "min"},
    {AMDGroupFMinNonUniform, reduce, "min"},
    {GroupSMax, reduce, "smax"},
    {GroupNonUniformSMax, reduce, "smax"},
    {AMDGroupSMaxNonUniform, reduce, "smax"},
    {GroupUMax, reduce, "max"},
    {GroupNonUniformUMax, reduce, "max"},
    {AMDGroupUMaxNonUniform, reduce, "max"},
    {GroupFMax, reduce, "max"},
    {GroupNonUniformFMax, reduce, "max"},
    {AMDGroupFMaxNonUniform, reduce, "max"},
    {KHRGroupBitwiseAnd, reduce, "and"},
    {GroupNonUniformBitwiseAnd, reduce, "and"},
    {KHRGroupBitwiseOr, reduce, "or"},
    {GroupNonUniformBitwiseOr, reduce, "or"},
    {KHRGroupBitwiseXor, reduce, "xor"},
    {GroupNonUniformBitwiseXor, reduce, "xor"},
    {KHRGroupLogicalAnd, reduce, "logical_and"},
    {GroupNonUniformLogicalAnd, reduce, "logical_and"},
    {KHRGroupLogicalOr, reduce, "logical_or"},
    {GroupNonUniformLogicalOr, reduce, "logical_or"},
    {KHRGroupLogicalXor, reduce, "logical_xor"},
    {GroupNonUniformLogicalXor, reduce, "logical_xor"},
};

} // namespace

ArrayRef<Rule> groupRules() { return rules; }

} // namespace skerry::spirv::to_llvm
