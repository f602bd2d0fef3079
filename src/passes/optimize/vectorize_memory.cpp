// Merges loads, or stores, of neighbouring scalars in one block into one aligned access of a vector.
#include "analysis/alias.h"
#include "dialects/llvm/arithmetic.h"
#include "dialects/llvm/build.h"
#include "ir/replace_ops.h"
#include "passes/optimize/passes.h"

namespace skerry {
namespace {

/// The most accesses that are compared with each other.
constexpr size_t longestStretch = 128;

struct Access {
  Footprint place;
  /// Where it now runs, among the accesses of its stretch.
  uint32_t position = 0;
  bool isStore = false;
  uint64_t alignment = 1;
};

/// Merged loads run at the first of them, and merged stores at the last.
struct Group {
  SmallVector<Op, 4> members; ///< By offset.
  Op leader;
  Address address;
  uint64_t alignment = 1;
};

bool canBeLane(Type type, uint64_t size) {
  const bool isPacked =
      isVector(type) && size == 4 && ll::fitsInWord(elementType(type)) && bitWidth(elementType(type)) >= 8;
  return isPacked || (ll::fitsInWord(type) && bitWidth(type) == size * 8 && std::has_single_bit(size));
}

class Vectorizer {
public:
  explicit Vectorizer(FunctionState& function) : function(function), body(function.body) {}

  bool run() {
    for (const Block block : function.region.blocks()) {
      for (const Op op : body.ops(block)) visit(body[op]);
      endStretch();
    }
    if (groups.empty()) return false;
    replaceOps(
        function.region, [&](OpRef op) { return groupOf.contains(op.id()); },
        [&](Builder& builder, OpRef op) {
          if (const Group& group = groups[groupOf[op.id()]]; group.leader == op.id()) merge(builder, group);
          return true;
        });
    return true;
  }

private:
  void visit(OpRef op) {
    if (isPlainAccess(op)) {
      if (stretch.size() == longestStretch) endStretch();
      stretch.push_back({Footprint::of(op, function.layout, function.module.symbols), uint32_t(stretch.size()),
                         op.is(ll::Store), alignmentOf(op, function.layout)});
    } else if (!stretch.empty()) {
      // A load must not move above what may not return.
      const Effects effects = function.effectsOf(op);
      if (effects.reads || effects.writes || (effects.isKept && op.is(ll::Call))) endStretch();
    }
  }

  void endStretch() {
    const auto key = [](const Access& access) {
      return std::tuple(access.isStore, access.place.base, access.place.offset, access.position);
    };
    llvm::sort(stretch, [&](const Access& a, const Access& b) { return key(a) < key(b); });
    for (MutableArrayRef<Access> rest = stretch; rest.size() > 1;) {
      size_t count = std::bit_floor(runLength(rest));
      while (count > 1 && !tryGroup(rest.take_front(count))) count /= 2;
      rest = rest.drop_front(count);
    }
    stretch.clear();
  }

  /// How many of the first accesses are alike and follow each other in memory, up to the widest access.
  size_t runLength(ArrayRef<Access> accesses) const {
    const Access& first = accesses.front();
    size_t count = 0;
    for (const Access& next : accesses) {
      if (next.isStore != first.isStore || next.place.base != first.place.base || next.place.size != first.place.size ||
          uint64_t(next.place.offset) - first.place.offset != count * first.place.size ||
          (count + 1) * first.place.size > function.module.target.widestAccessBytes ||
          !canBeLane(accessedType(body[next.place.access]), next.place.size))
        break;
      ++count;
    }
    return std::max<size_t>(count, 1);
  }

  /// Whether the access would pass another that it depends on.
  bool isBlocked(const Access& moved, uint32_t to) const {
    const auto [low, high] = std::minmax(moved.position, to);
    return low != high && llvm::any_of(stretch, [&](const Access& other) {
             return &other != &moved && other.position >= low && other.position <= high &&
                    (other.isStore || moved.isStore) && mayOverlap(body, other.place, moved.place);
           });
  }

  /// ptxas merges the loads of a shared variable itself, and weighs them one by one when it decides to unroll a loop.
  bool isLeftToPtxas(const Access& access) {
    constexpr unsigned sharedSpace = 3;
    const Value base = access.place.base;
    if (!function.module.target.isFollowedByPtxas || access.isStore ||
        ll::addressSpace(body.type(base)) != sharedSpace || access.place.size < 4 || !function.hasLoops())
      return false;
    const Loop loop = function.loops().of(body.blockOf(base));
    return loop && function.loops().isInnermost(loop) &&
           body.node(underlyingObject(body, base)).opcode == ll::AddressOf;
  }

  bool tryGroup(MutableArrayRef<Access> members) {
    const Access& first = members.front();
    const Access* leader = &first;
    uint64_t alignment = 1;
    for (const Access& member : members) {
      alignment = std::max(alignment, llvm::MinAlign(member.alignment, member.place.offset - first.place.offset));
      if ((member.position > leader->position) == member.isStore) leader = &member;
    }
    const uint32_t position = leader->position;
    if (alignment < std::min<uint64_t>(members.size() * first.place.size, function.module.target.sufficientAlignment) ||
        isLeftToPtxas(first) ||
        llvm::any_of(members, [&](const Access& member) { return isBlocked(member, position); }))
      return false;
    Group& group =
        groups.emplace_back(Group{{}, leader->place.access, {first.place.base, first.place.offset}, alignment});
    for (Access& member : members) {
      member.position = position;
      group.members.push_back(member.place.access);
      groupOf[member.place.access] = static_cast<uint32_t>(groups.size() - 1);
    }
    return true;
  }

  /// Members that were replaced before the leader still have their operands and types, but no opcode.
  void merge(Builder& builder, const Group& group) {
    const OpRef leader = body[group.leader];
    const bool isStore = leader.is(ll::Store);
    const auto valueOf = [&](Op member) { return isStore ? body.operands(member)[0] : Value(member.index); };
    Type lane = accessedType(leader);
    if (isVector(lane) || llvm::any_of(group.members, [&](Op member) { return body.type(valueOf(member)) != lane; }))
      lane = integerType(body.context(), function.layout.bits(lane));
    const auto as = [&](Value value, Type type) {
      return body.type(value) == type ? value : builder.emit(ll::Bitcast, type, {value});
    };

    const Type type = vectorType(body.context(), {int64_t(group.members.size())}, lane);
    const Value address = ll::offsetPointer(builder, group.address.base, group.address.offset);
    Value vector =
        isStore ? builder.emit(ll::Poison, type) : ll::load(builder, type, address, group.alignment).result();
    const Value loaded = vector;
    for (const auto [index, member] : llvm::enumerate(group.members)) {
      const Value position = ll::integerConstant(builder, types::i32, int64_t(index)), value = valueOf(member);
      if (isStore)
        vector = builder.emit(ll::InsertElement, type, {vector, as(value, lane), position});
      else
        body.replace(value, as(builder.emit(ll::ExtractElement, lane, {vector, position}), body.type(value)));
    }
    const OpRef merged = isStore ? ll::store(builder, vector, address) : body.definition(loaded);
    // Hints such as `invariant` stay if every member has them.
    merged.node().flags = ~0U;
    for (const Op member : group.members) merged.node().flags &= body.node(member).flags;
    merged.setNumber(Common::Alignment, group.alignment);
  }

  FunctionState& function;
  Body& body;
  /// Accesses with nothing between them that they may not pass.
  SmallVector<Access, 16> stretch;
  SmallVector<Group, 0> groups;
  DenseMap<Op, uint32_t> groupOf;
};

} // namespace

bool vectorizeMemory(FunctionState& function) {
  return !function.layout.isBigEndian() && countOps(function, ll::Load, ll::Store) > 1 && Vectorizer(function).run();
}

} // namespace skerry
