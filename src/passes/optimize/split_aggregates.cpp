// Replaces struct and array values by their scalars wherever they are chosen between, loaded or stored.
#include "analysis/addresses.h"
#include "dialects/llvm/interfaces.h"
#include "ir/replace_ops.h"
#include "passes/common/edit.h"
#include "passes/optimize/passes.h"

namespace skerry {
namespace {

constexpr uint64_t mostLeaves = 16384;

struct Leaf {
  Type type;
  uint64_t offset = 0;
  /// The attributes of an llvm.extractvalue or llvm.insertvalue at its position.
  OpAttrs position;
};

class AggregateSplitter {
public:
  explicit AggregateSplitter(FunctionState& function) : function(function), body(function.body) {}

  bool run() {
    replaceOps(
        function.region, [&](OpRef op) { return needsSplitting(op); },
        [&](Builder& builder, OpRef op) { return split(builder, op); });
    for (const Block block : function.region.blocks()) splitEdges(block);
    for (const Block block : function.region.blocks().drop_front()) splitArguments(block);
    body.settle();
    return changed;
  }

private:
  /// False once there are too many. `steps` also bounds the time spent on empty members.
  bool listLeaves(Type type, uint64_t offset, SmallVectorImpl<int64_t>& path, std::vector<Leaf>& leaves,
                  uint64_t& steps) {
    if (!hasFixedSize(type) || ll::isOpaqueStruct(type) || ++steps / 4 > mostLeaves) return false;
    if (!ll::isAggregate(type)) {
      leaves.push_back({type, offset, {denseArrayAttr(body.context(), ArrayRef<int64_t>(path)), 0}});
      return leaves.size() <= mostLeaves;
    }
    if (ll::memberCount(type) > mostLeaves) return false;
    for (path.push_back(0); uint64_t(path.back()) < ll::memberCount(type); ++path.back())
      if (!listLeaves(ll::memberType(type, path.back()), offset + function.layout.offsetOf(type, path.back()), path,
                      leaves, steps))
        return false;
    path.pop_back();
    return true;
  }

  /// Null for a type that stays whole.
  const std::vector<Leaf>* leavesOf(Type type) {
    if (!ll::isAggregate(type)) return nullptr;
    const auto [place, isNew] = leavesByType.try_emplace(type);
    if (isNew) {
      auto leaves = std::make_unique<std::vector<Leaf>>();
      SmallVector<int64_t, 4> path;
      if (uint64_t steps = 0; listLeaves(type, 0, path, *leaves, steps)) place->second = std::move(leaves);
    }
    return place->second.get();
  }

  bool isSplit(Value value) { return leavesOf(body.type(value)) != nullptr; }

  bool needsSplitting(OpRef op) {
    if (op.is(ll::Load) || op.is(ll::Select) || op.is(ll::Freeze)) return isSplit(op.result());
    return op.is(ll::Store) && isSplit(op.operand(0));
  }

  static Value extract(Builder& builder, Value aggregate, const Leaf& leaf) {
    return builder.add(ll::ExtractValue, leaf.type, {aggregate}, leaf.position).result();
  }

  Value assemble(Builder& builder, Type type, function_ref<Value(const Leaf&)> valueOf) {
    Value whole = builder.emit(ll::Poison, type);
    for (const Leaf& leaf : *leavesOf(type))
      whole = builder.add(ll::InsertValue, type, {whole, valueOf(leaf)}, leaf.position).result();
    return whole;
  }

  /// The load or store of one leaf.
  OpRef access(Builder& builder, OpRef op, const Leaf& leaf) const {
    const Value address =
        ll::offsetPointer(builder, op.operands().back(), static_cast<int64_t>(leaf.offset), ll::GepFlags::inbounds);
    const OpRef part = op.is(ll::Load)
                           ? builder.add(ll::Load, leaf.type, {address}, op.attrs())
                           : builder.add(ll::Store, {}, {extract(builder, op.operand(0), leaf), address}, op.attrs());
    part.setNumber(Common::Alignment, llvm::MinAlign(alignmentOf(op, function.layout), leaf.offset));
    if (op.attr(Common::Tbaa)) part.setAttr(Common::Tbaa, {});
    return part;
  }

  void splitEdges(Block block) {
    const OpRef terminator = body.terminator(block);
    if (terminator.successors().empty() ||
        llvm::none_of(terminator.operands(), [&](Value passed) { return isSplit(passed); }))
      return;
    changed = true;
    body.data(block).ops.pop_back();
    Builder builder(body, block, terminator.location());
    editEdgeArguments(terminator, [&](Successor& /*edge*/, SmallVectorImpl<Value>& arguments) {
      const SmallVector<Value, 8> given(arguments.begin(), arguments.end());
      arguments.clear();
      for (const Value passed : given) {
        if (!isSplit(passed)) {
          arguments.push_back(passed);
          continue;
        }
        for (const Leaf& leaf : *leavesOf(body.type(passed))) arguments.push_back(extract(builder, passed, leaf));
      }
    });
    builder.keep(terminator.id());
  }

  bool split(Builder& builder, OpRef op) {
    changed = true;
    if (op.is(ll::Store)) {
      for (const Leaf& leaf : *leavesOf(op.operandType(0))) access(builder, op, leaf);
      return true;
    }
    body.replace(op.result(), assemble(builder, op.resultType(), [&](const Leaf& leaf) {
                   if (op.is(ll::Load)) return access(builder, op, leaf).result();
                   SmallVector<Value, 3> operands;
                   for (const Value operand : op.operands())
                     operands.push_back(isSplit(operand) ? extract(builder, operand, leaf) : operand);
                   return builder.emit(op.opcode(), leaf.type, operands);
                 }));
    return true;
  }

  void splitArguments(Block block) {
    if (llvm::none_of(body.arguments(block), [&](Value argument) { return isSplit(argument); })) return;
    const SmallVector<Value, 2> old = std::move(body.data(block).arguments);
    buildAtStart(body, block, {}, [&](Builder& builder) {
      for (const Value argument : old) {
        builder.location = body.node(argument).location;
        const auto add = [&](const Leaf& leaf) { return body.addArgument(block, leaf.type, builder.location); };
        const Type type = body.type(argument);
        body.replace(argument, isSplit(argument) ? assemble(builder, type, add) : add({type, 0, {}}));
      }
    });
  }

  FunctionState& function;
  Body& body;
  DenseMap<Type, std::unique_ptr<std::vector<Leaf>>> leavesByType;
  bool changed = false;
};

} // namespace

bool splitAggregates(FunctionState& function) { return AggregateSplitter(function).run(); }

} // namespace skerry
