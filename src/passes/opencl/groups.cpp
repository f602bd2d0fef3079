// The derived ids, and what the threads of a work-group or of a sub-group do together.
#include "passes/opencl/expansion.h"

namespace skerry::opencl {
namespace {

using Scan = Primitives::Scan;

Term globalLinearId(const Call& c) {
  const auto place = [&](unsigned axis) { return c.id("get_global_id", axis) - c.id("get_global_offset", axis); };
  Term number = place(2);
  for (const unsigned axis : {1, 0}) number = number * c.id("get_global_size", axis) + place(axis);
  return number;
}

Term broadcastInGroup(const Call& c) {
  Term source = c.arguments.back().resize(32);
  for (auto axis = static_cast<unsigned>(c.arguments.size() - 2); axis-- > 0;)
    source = source * c.id("get_local_size", axis).resize(32) + c[axis + 1].resize(32);
  return c.broadcastInGroup(c[0], source);
}

Term groupBarrier(const Call& c) {
  constexpr int64_t workGroupScope = 1;
  const bool reachesFurther = c.arguments.size() == 2 && c[1].knownInteger() != workGroupScope;
  if (reachesFurther) fence(c.builder, ll::AtomicOrdering::release, deviceScope);
  c.barrier();
  if (reachesFurther) fence(c.builder, ll::AtomicOrdering::acquire, deviceScope);
  return {};
}

Term asTruth(Term number) { return number.differsFrom(0).resize(32); }

constexpr Formula groupFormulas[] = {
    {"get_enqueued_local_size", "w", [](const Call& c) { return c.id("get_local_size", c[0].resize(32)); }},
    {"get_local_linear_id", "", [](const Call& c) { return c.linearId().resize(c.sizeBits); }},
    {"get_global_linear_id", "", globalLinearId},
    {"work_group_barrier", "w?w", groupBarrier},
    {"work_group_broadcast", "fw?ww", broadcastInGroup},
    {"work_group_broadcast", "ww?ww", broadcastInGroup},
    {"work_group_any", "w", [](const Call& c) { return c.scanGroup(Scan::Total, ll::Or, asTruth(c[0])); }},
    {"work_group_all", "w", [](const Call& c) { return c.scanGroup(Scan::Total, ll::And, asTruth(c[0])); }},
};

Term subGroupId(const Call& c) { return c.linearId() >> std::countr_zero(c.subGroupSize); }
Term subGroupCount(const Call& c) { return (c.groupSize() + (c.subGroupSize - 1)) >> std::countr_zero(c.subGroupSize); }
Term ownBit(const Call& c) { return c.laneBit(c.lane()); }
Term belowOwn(const Call& c) { return ownBit(c) - 1; }

Term maskIn(const Call& c) {
  if (laneCount(c[0].type()) != 4) fail(c.op, "needs a ballot of four words");
  return legal::gatherBits({c[0].lane(0), c[0].lane(1)}, 0, c.subGroupSize);
}
Term countOf(Term mask) { return mask.apply(ll::IntrCtpop).resize(32); }

Term from(const Call& c, Term source) { return c.shuffle(c[0], source & (c.subGroupSize - 1)); }
Term fromFirst(const Call& c) { return c.shuffle(c[0], lowestLane(c.activeLanes())); }
Term anyLane(const Call& c) { return c.ballot(c[0].differsFrom(0)).differsFrom(0).resize(32); }
Term allLanes(const Call& c) { return c.ballot(c[0].equals(0)).equals(0).resize(32); }

Term rotate(const Call& c) {
  const Term within = (c.arguments.size() == 3 ? c[2].resize(32) : c.word(c.subGroupSize)) - 1;
  return from(c, (c.lane() & ~within) | ((c.lane() + c[1].resize(32)) & within));
}

Term allEqual(const Call& c) {
  const Term first = fromFirst(c);
  const Term differs = isFloat(scalarType(first.type())) ? ~Real(first).is(c[0]) : first.differsFrom(c[0]);
  return c.ballot(differs.cast(ll::Bitcast, integerType(c.op.context(), laneCount(differs.type()))).differsFrom(0))
      .equals(0)
      .resize(32);
}

constexpr Formula subGroupFormulas[] = {
    {"get_max_sub_group_size", "", [](const Call& c) { return c.word(c.subGroupSize); }},
    {"get_sub_group_size", "",
     [](const Call& c) {
       return (c.groupSize() - subGroupId(c) * c.subGroupSize).apply(ll::IntrUmin, {c.word(c.subGroupSize)});
     }},
    {"get_sub_group_id", "", subGroupId},
    {"get_num_sub_groups", "", subGroupCount},
    {"get_enqueued_num_sub_groups", "", subGroupCount},
    {"get_sub_group_eq_mask", "", [](const Call& c) { return ballotAsWords(ownBit(c)); }},
    {"get_sub_group_lt_mask", "", [](const Call& c) { return ballotAsWords(belowOwn(c)); }},
    {"get_sub_group_le_mask", "", [](const Call& c) { return ballotAsWords(belowOwn(c) | ownBit(c)); }},
    {"get_sub_group_gt_mask", "", [](const Call& c) { return ballotAsWords(~(belowOwn(c) | ownBit(c))); }},
    {"get_sub_group_ge_mask", "", [](const Call& c) { return ballotAsWords(~belowOwn(c)); }},
    {"elect", "", [](const Call& c) { return lowestLane(c.activeLanes()).equals(c.lane()).resize(32); }},
    {"any", "w", anyLane},
    {"all", "w", allLanes},
    {"all_equal", "i", allEqual},
    {"all_equal", "f", allEqual},
    {"broadcast", "*w", [](const Call& c) { return from(c, c[1].resize(32)); }},
    {"broadcast_first", "*", fromFirst},
    {"shuffle", "*w", [](const Call& c) { return from(c, c[1].resize(32)); }},
    {"shuffle_xor", "*w", [](const Call& c) { return from(c, c.lane() ^ c[1].resize(32)); }},
    {"shuffle_up", "*w", [](const Call& c) { return from(c, c.lane() - c[1].resize(32)); }},
    {"shuffle_down", "*w", [](const Call& c) { return from(c, c.lane() + c[1].resize(32)); }},
    {"rotate", "*w", rotate},
    {"clustered_rotate", "*ww", rotate},
    {"inverse_ballot", "i", [](const Call& c) { return asTruth(maskIn(c) & ownBit(c)); }},
    {"ballot_bit_extract", "iw", [](const Call& c) { return asTruth(maskIn(c) & c.laneBit(c[1].resize(32))); }},
    {"ballot_bit_count", "i", [](const Call& c) { return countOf(maskIn(c)); }},
    {"ballot_exclusive_scan", "i", [](const Call& c) { return countOf(maskIn(c) & belowOwn(c)); }},
    {"ballot_inclusive_scan", "i", [](const Call& c) { return countOf(maskIn(c) & (belowOwn(c) | ownBit(c))); }},
    {"ballot_find_lsb", "i", [](const Call& c) { return lowestLane(maskIn(c)); }},
    {"ballot_find_msb", "i", [](const Call& c) { return highestLane(maskIn(c)); }},
};

std::optional<Opcode> combinationOf(llvm::StringRef name, bool isOnFloats, bool isSigned) {
  const std::tuple<std::string_view, Opcode, std::optional<Opcode>> combinations[] = {
      {"add", ll::Add, ll::FAdd},
      {"mul", ll::Mul, ll::FMul},
      {"min", isSigned ? ll::IntrSmin : ll::IntrUmin, ll::IntrMinnum},
      {"max", isSigned ? ll::IntrSmax : ll::IntrUmax, ll::IntrMaxnum},
      {"and", ll::And, {}},
      {"or", ll::Or, {}},
      {"xor", ll::Xor, {}}};
  for (const auto& [spelling, onIntegers, onFloats] : combinations)
    if (llvm::StringRef(spelling) == name) return isOnFloats ? onFloats : onIntegers;
  return std::nullopt;
}

Term clusterOf(const Call& c, Term size) {
  const Term all = legal::integer(c.builder, c.subGroupSize, -1);
  return all >> (c.word(c.subGroupSize) - size).resize(c.subGroupSize) << (c.lane() & -size).resize(c.subGroupSize);
}

/// Reductions and scans.
Expanded expandScan(Call& call, bool isOfSubGroup) {
  const bool isClustered = call.name.consume_front("clustered_");
  const std::optional<Scan> kind = call.name.consume_front("reduce_")           ? std::optional(Scan::Total)
                                   : call.name.consume_front("scan_inclusive_") ? std::optional(Scan::Inclusive)
                                   : call.name.consume_front("scan_exclusive_") ? std::optional(Scan::Exclusive)
                                                                                : std::nullopt;
  const bool isLogical = call.name.consume_front("logical_"), isOnFloats = call.takes(isClustered ? "fw" : "f");
  const std::optional<Opcode> combine = combinationOf(call.name, isOnFloats, call.isSigned);
  if (!kind || !combine || (isOnFloats ? isLogical : !call.takes(isClustered ? "iw" : "i"))) return std::nullopt;
  const Term value = isLogical ? asTruth(call[0]) : call[0];
  if (!isOfSubGroup) {
    if (isVector(value.type())) return std::nullopt;
    return isLogical ? call.scanGroup(*kind, *combine, value) & 1 : call.scanGroup(*kind, *combine, value);
  }
  const Term active = call.activeLanes();
  const Term total =
      call.scanLanes(*kind, *combine, value, isClustered ? active & clusterOf(call, call[1].resize(32)) : active);
  return isLogical ? total & 1 : total;
}

} // namespace

Expanded expandGroup(Call& call) {
  if (const Expanded value = applyFormula(groupFormulas, call)) return value;
  if (call.name.consume_front("work_group_")) return expandScan(call, false);
  if (call.subGroupSize == 0 || (!call.name.consume_front("sub_group_") && !call.name.starts_with("get_")))
    return std::nullopt;
  call.name.consume_front("non_uniform_");
  const Expanded value = applyFormula(subGroupFormulas, call);
  return value ? value : expandScan(call, true);
}

} // namespace skerry::opencl
