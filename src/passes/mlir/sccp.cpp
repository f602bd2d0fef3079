// sccp: sparse conditional constant propagation (Wegman and Zadeck), within functions and through the calls of private
// ones. Like MLIR's it knows only what the folders know, and follows only the cf dialect's conditions.
#include "analysis/functions.h"
#include "analysis/symbol_graph.h"
#include "dialects/cf/ops.ops.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/spirv/structure.ops.h"
#include "passes/common/edit.h"
#include "passes/mlir/fold.h"
#include "passes/mlir/op_facts.h"
#include "passes/mlir/passes.h"

namespace skerry::mlir {
namespace {

/// Nothing yet, one constant, or anything.
struct Fact {
  Constant constant = {};
  bool varies = false;

  bool isKnown() const { return varies || constant; }
  /// Returns whether that changed it.
  bool join(Fact other) {
    // Constants of two dialects are equal if their attributes are.
    const bool isSame =
        constant && (constant.value ? other.constant.value == constant.value : other.constant == constant);
    if (varies || !other.isKnown() || isSame) return false;
    *this = isKnown() ? Fact{{}, true} : other;
    return true;
  }
};
constexpr Fact anything{{}, true};

Fact exactly(Constant constant) { return constant ? Fact{constant} : anything; }

/// The facts about one body.
struct Scope {
  OpRef op;
  Body* body;
  IdMap<Value, Fact> facts;
  IdMap<Value, SmallVector<Op, 2>> users;
  IdMap<Block, bool> isLive;
  /// Where each extracted member comes from.
  DenseMap<Value, AggregateMembers::Place> sources{0};
  /// Of a function: its live calls, and what it returns.
  SmallVector<OpRef, 0> calls = {};
  SmallVector<Fact, 1> results = {};
  bool hasUnknownCallers = true;
};

bool isDirectCall(OpRef op) { return bool(calleeName(op)); }

class Solver {
public:
  explicit Solver(OpRef root) {
    forEachScope(root, [&](OpRef op, Body& body) { addScope(op, body); });
    forEachSymbolTable(root, [&](OpRef table, IsInternal isInternal) { findPrivateFunctions(table, isInternal); });
    for (Scope& scope : scopes)
      if (scope.hasUnknownCallers) enterRegions(scope, scope.op);
    while (!pending.empty()) visit(pending.pop_back_val());
    for (Scope& scope : scopes) rewriteRegions(scope, scope.op, nullptr);
  }

private:
  Scope& scopeOf(Body& body) { return scopes[numbers.lookup(&body)]; }

  void addScope(OpRef op, Body& body) {
    numbers[&body] = scopes.size();
    Scope& scope =
        scopes.emplace_back(op, &body, IdMap<Value, Fact>(body.nodeCount()),
                            IdMap<Value, SmallVector<Op, 2>>(body.nodeCount()), IdMap<Block, bool>(body.blockCount()));
    AggregateMembers members(body);
    forEachOpInScope(op, [&](OpRef user) {
      const auto addUse = [&](Value value) {
        if (scope.users[value].empty() || scope.users[value].back() != user.id())
          scope.users[value].push_back(user.id());
      };
      llvm::for_each(user.operands(), addUse);
      if (const auto extraction = user.as<ll::ExtractValueOp>()) {
        const auto place = members.trace({extraction.container(), extraction.position().bytesAs<int64_t>()});
        addUse((scope.sources[user.result()] = place).holder);
      }
    });
  }

  void findPrivateFunctions(OpRef table, IsInternal isInternal) {
    const SymbolGraph graph(table, tables.of(table), [](OpRef) { return true; });
    forEachOp(table.region(), [&](OpRef op) {
      if (op.has(FunctionLike) && !op.region().empty() && isInternal(op))
        scopeOf(*op.region().body).hasUnknownCallers = graph.isAddressTaken(op);
    });
  }

  void join(Scope& scope, Value value, Fact fact) {
    if (!scope.facts[value].join(fact)) return;
    for (const Op user : scope.users[value]) pending.push_back((*scope.body)[user]);
  }

  void enter(Scope& scope, Block block) {
    if (std::exchange(scope.isLive[block], true)) return;
    for (const Op op : llvm::reverse(scope.body->ops(block))) pending.push_back((*scope.body)[op]);
  }

  void enterRegions(Scope& scope, OpRef holder) {
    for (unsigned i = 0; i < holder.regionCount(); ++i) {
      if (holder.region(i).empty()) continue;
      enter(scope, holder.region(i).entry());
      for (const Value argument : scope.body->arguments(holder.region(i).entry())) join(scope, argument, anything);
    }
  }

  void visit(OpRef op) {
    Scope& scope = scopeOf(op.body());
    if (!scope.isLive[op.block()]) return;
    if (isDirectCall(op) && visitCall(scope, op)) return;
    if (!op.has(Isolated)) enterRegions(scope, op);
    if (!op.successors().empty()) visitBranch(scope, op);
    if (const Block target = hiddenTargetOf(op)) {
      enter(scope, target);
      for (const Value argument : scope.body->arguments(target)) join(scope, argument, anything);
    }
    if (op.has(ReturnLike) && (op.parent() == scope.op || op.is(spirv::ReturnValue))) visitReturn(scope, op);
    const bool isReady = llvm::all_of(op.operands(), [&](Value operand) { return scope.facts[operand].isKnown(); });
    if (!isReady && op.resultCount() == 1) return;
    const Fact fact = op.resultCount() == 1 ? evaluateIn(scope, op) : anything;
    for (unsigned i = 0; i < op.resultCount(); ++i) join(scope, op.result(i), fact);
  }

  static Fact evaluateIn(Scope& scope, OpRef op) {
    if (op.has(ConstantLike)) return {constantOf(op.body(), op.result())};
    if (op.is(ll::ExtractValue)) {
      const auto [holder, position] = scope.sources[op.result()];
      if (position.empty() || !scope.facts[holder].isKnown()) return scope.facts[holder];
      return exactly(memberOf(op.context(), scope.facts[holder].constant, op.body().type(holder), position));
    }
    const auto [same, constant] = foldedResult(op, [&](Value operand) { return scope.facts[operand].constant; });
    if (!same) return exactly(constant);
    // Nothing would tell the op when the fact about a value further up changes.
    return llvm::is_contained(op.operands(), same) ? scope.facts[same] : exactly(constantOf(op.body(), same));
  }

  void visitBranch(Scope& scope, OpRef branch) {
    std::optional<unsigned> taken;
    if (branch.is(cf::CondBr) || branch.is(cf::Switch)) {
      const Fact condition = scope.facts[branch.operand(0)];
      if (!condition.isKnown()) return;
      const std::optional<APInt> bits = integerOf(condition.constant, branch.operandType(0));
      if (bits && bits->getBitWidth() <= 64) taken = edgeTakenFor(branch, bits->getZExtValue());
    }
    for (const auto [index, edge] : llvm::enumerate(branch.successors())) {
      if (taken && *taken != index) continue;
      enter(scope, edge.block);
      for (const auto [number, argument] : llvm::enumerate(scope.body->arguments(edge.block)))
        join(scope, argument, isBranch(branch) ? scope.facts[branch.argumentsOf(edge)[number]] : anything);
    }
  }

  bool visitCall(Scope& scope, OpRef call) {
    const OpRef function = tables.lookup(call, call.attr(Common::Callee));
    if (!function || !function.has(FunctionLike) || function.region().empty()) return false;
    if (!numbers.contains(function.region().body) || !hasExactDefinition(function)) return false;
    Scope& callee = scopeOf(*function.region().body);
    const Block entry = function.region().entry();
    if (seenCalls.insert(&call.node()).second) callee.calls.push_back(call);
    enter(callee, entry);
    for (const auto [parameter, argument] : llvm::zip(callee.body->arguments(entry), call.operands())) {
      const bool isCopied = function.is(ll::Func) && parameterAttr(*callee.body, parameter, "llvm.byval");
      join(callee, parameter, isCopied ? anything : scope.facts[argument]);
    }
    for (const auto [index, fact] : llvm::enumerate(callee.results))
      if (index < call.resultCount()) join(scope, call.result(index), fact);
    return true;
  }

  void visitReturn(Scope& scope, OpRef exit) {
    if (exit.is(ll::Resume)) return;
    scope.results.resize(std::max(scope.results.size(), exit.operands().size()));
    bool changed = false;
    for (const auto [fact, operand] : llvm::zip(scope.results, exit.operands()))
      changed |= fact.join(scope.facts[operand]);
    if (changed) pending.append(scope.calls);
  }

  /// The constants that a region gains, each at its very front.
  struct Pool {
    DenseMap<std::tuple<unsigned, Attr, Type>, Value> values;
    SmallVector<Op, 16> ops;
  };

  static bool replace(Scope& scope, Value value, Pool& pool) {
    const Constant constant = scope.facts[value].constant;
    if (!constant) return false;
    Body& body = *scope.body;
    Value& pooled = pool.values[{static_cast<unsigned>(constant.opcode), constant.value, body.type(value)}];
    if (!pooled) {
      const Location location = body.node(value).location.with(unknownLoc);
      pooled = Value(
          pool.ops.emplace_back(body.create(constant.opcode, body.type(value), {}, location, {constant.value})).index);
    }
    body.replace(value, pooled);
    return true;
  }

  void rewriteRegions(Scope& scope, OpRef holder, Pool* outer) {
    for (unsigned i = 0; i < holder.regionCount(); ++i) {
      const RegionRef region = holder.region(i);
      Pool own;
      for (const Block block : region.blocks()) rewrite(scope, block, outer && !isBoundary(holder) ? *outer : own);
      std::ranges::reverse(own.ops);
      if (!own.ops.empty()) scope.body->insert(region.entry(), 0, own.ops);
    }
    if (!outer) scope.body->settle();
  }

  void rewrite(Scope& scope, Block block, Pool& pool) {
    for (const Op id : scope.body->ops(block)) {
      const OpRef op = (*scope.body)[id];
      bool isReplaced = op.resultCount() != 0;
      for (unsigned i = 0; i < op.resultCount(); ++i) isReplaced &= replace(scope, op.result(i), pool);
      if (!op.has(Isolated) && !isSealed(op)) rewriteRegions(scope, op, &pool);
      if (isReplaced && isRemovable(op)) scope.body->erase(id);
    }
    for (const Value argument : scope.body->arguments(block)) replace(scope, argument, pool);
  }

  std::vector<Scope> scopes;
  DenseMap<Body*, size_t> numbers;
  SymbolTables tables;
  SmallVector<OpRef, 64> pending;
  DenseSet<const Node*> seenCalls;
};

} // namespace

void propagateConstants(OpRef root) { const Solver solver(root); }

} // namespace skerry::mlir
