// inline: takes each symbol table's functions from callees to callers, optimises each, and inlines every call that can
// be. Private functions that this leaves unused are removed.
#include "analysis/functions.h"
#include "analysis/symbol_graph.h"
#include "dialects/func/ops.ops.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/spirv/constructs.h"
#include "dialects/spirv/structure.ops.h"
#include "passes/common/inline_call.h"
#include "passes/mlir/inline_body.h"
#include "passes/mlir/op_facts.h"
#include "passes/mlir/passes.h"

namespace skerry::mlir {
namespace {

/// How many ops may be copied in one symbol table, besides so many for each that it starts with.
constexpr size_t baseBudget = 1 << 21, budgetPerOp = 64;
/// A private function leaves a callee that already holds this many levels of calls to its own callers. Else each link
/// of a long chain would copy all the others.
constexpr unsigned deepestEagerInlining = 16;

bool isDefinition(OpRef op) {
  return (op.is(ll::Func) || op.is(func::Func) || op.is(spirv::Func)) && !op.region().empty();
}

bool canMove(OpRef op) {
  // No branch can leave a construct for the code after the call; and a kill may not stand in a continue block.
  if (isSpirv(op) && (op.is(spirv::Kill) || (isReturn(op) && !op.parent().has(FunctionLike)))) return false;
  return !op.is(pseudo::Unregistered) && !op.is(ll::BlockTag) && !op.is(ll::IntrVastart) && !op.has(Symbol);
}

/// Whether every return gives what the call expects.
bool returnsFit(OpRef call, OpRef callee) {
  Body& body = *callee.region().body;
  return llvm::all_of(callee.region().blocks(), [&](Block block) {
    const OpRef exit = body.terminator(block);
    if (!exit.has(ReturnLike)) return true;
    return isReturn(exit) && exit.operands().size() == call.resultCount() &&
           llvm::all_of(llvm::seq(call.resultCount()),
                        [&](unsigned i) { return exit.operandType(i) == call.resultType(i); });
  });
}

/// The blocks of a construct cannot be split.
bool suitsSpirv(OpRef call, OpRef callee) {
  const auto control = static_cast<uint32_t>(spirv::FuncOp(callee).functionControl());
  return (control & static_cast<uint32_t>(spirv::FunctionControl::DontInline)) == 0 &&
         (!needsBlocks(callee) || !isConstruct({&call.body(), call.body().data(call.block()).region}));
}

size_t countAllOps(OpRef function) {
  size_t count = 0;
  walk(function, [&](OpRef) { ++count; });
  return count - 1;
}

class Inliner {
public:
  Inliner(OpRef table, IsInternal isInternal, const InlineOptions& options)
      : table(table), outer(*table.region().body), isInternal(isInternal), options(options), symbols(table),
        graph(table, symbols, [](OpRef) { return true; }), functions(outer.nodeCount()) {}

  void run() {
    for (const Op id : graph.postOrder())
      if (isDefinition(outer[id])) *budget += budgetPerOp * outer[id].region().body->nodeCount();
    for (const Op id : graph.postOrder())
      if (graph.isInCycle(outer[id]))
        walk(outer[id], [&](OpRef op) {
          if (const OpRef callee = calleeOf(op)) cyclicCalls.insert({id, callee.id()});
        });
    for (const Op id : graph.postOrder()) {
      const OpRef op = outer[id];
      if (!isDefinition(op)) continue;
      functions[id].mayGo = isInternal(op) && graph.callCount(op) == 0 && !graph.isAddressTaken(op);
      if (!functions[id].mayGo) process(op, isInternal(op));
    }
    removeUnused();
    const auto isUnfinished = [&](Op id) { return functions[id].hasDeferred && !outer[id].is(pseudo::Erased); };
    if (llvm::none_of(graph.postOrder(), isUnfinished)) return;
    for (const Op id : graph.postOrder())
      if (isUnfinished(id)) process(outer[id], false);
    removeUnused();
  }

private:
  struct Function {
    bool mayGo = false, hasDeferred = false;
    std::optional<bool> isMovable;
    /// How many levels of calls have been inlined into it.
    unsigned depth = 0;
  };
  /// An inlined call, inside the copy that `outer` made.
  struct Inlining {
    Op callee;
    Id<Inlining> outer;
  };
  /// An op that waits to be put back, or else a block that waits to be started.
  struct Pending {
    Op op;
    Block block;
    Id<Inlining> origin;
  };

  OpRef calleeOf(OpRef op) const {
    const Attr name = calleeName(op);
    const OpRef callee = name ? symbols.find(name) : OpRef();
    return callee && isDefinition(callee) ? callee : OpRef();
  }

  void process(OpRef function, bool mayDefer) {
    caller = function;
    defers = mayDefer;
    for (unsigned iteration = 0; iteration < std::max(options.maxIterations, 1U); ++iteration) {
      options.optimize(function);
      inlinings.clear();
      inlineWithin(function.region());
      while (!constructs.empty()) inlineWithin(constructs.pop_back_val());
      if (inlinings.empty()) break;
      function.region().body->insert(function.region().entry(), 0, entryOps);
      entryOps.clear();
      function.region().body->settle();
    }
    functions[function.id()].isMovable.reset();
  }

  bool isAllowed(OpRef call, OpRef callee) {
    if (call.is(ll::Call) != callee.is(ll::Func)) return false;
    if (call.is(ll::Call) ? ll::CallOp(call).noInline() || ll::FuncOp(callee).noInline() ||
                                ll::FuncOp(callee).personality() || !allowsInlining(call, callee)
                          : call.attr("no_inline") || callee.attr("no_inline"))
      return false;
    if (callee.is(spirv::Func) && !suitsSpirv(call, callee)) return false;
    std::optional<bool>& isMovable = functions[callee.id()].isMovable;
    if (!isMovable) {
      isMovable = true;
      forEachOpInScope(callee, [&](OpRef op) { *isMovable &= canMove(op); });
    }
    return *isMovable && returnsFit(call, callee);
  }

  bool wouldRecur(OpRef callee, Id<Inlining> origin) const {
    if (!graph.isInCycle(callee)) return false;
    if (callee == caller || cyclicCalls.contains({callee.id(), callee.id()}) ||
        cyclicCalls.contains({callee.id(), caller.id()}))
      return true;
    for (; origin; origin = inlinings[origin.index].outer)
      if (inlinings[origin.index].callee == callee.id()) return true;
    return false;
  }

  bool shouldInline(OpRef call, OpRef callee, Id<Inlining> origin) {
    if (wouldRecur(callee, origin) || !isAllowed(call, callee)) return false;
    if (options.threshold &&
        (*options.threshold == 0 || countAllOps(callee) * 100 / std::max<size_t>(callerSize, 1) > *options.threshold))
      return false;
    const bool isDeferred = defers && functions[callee.id()].depth >= deepestEagerInlining;
    functions[caller.id()].hasDeferred |= isDeferred;
    return !isDeferred && spend(call, callee);
  }

  /// Calls that double at each level would otherwise take all memory.
  bool spend(OpRef call, OpRef callee) {
    if (!budget) return false;
    if (const size_t cost = callee.region().body->nodeCount(); cost <= *budget) {
      *budget -= cost;
      return true;
    }
    budget.reset();
    warn(call.context(), call.location(), "the module has grown too much, so this call and later ones are not inlined");
    return false;
  }

  void inlineWithin(RegionRef region) {
    Body& body = *region.body;
    if (options.threshold && !isConstruct(region)) callerSize = countAllOps(caller);
    // MLIR inlines into the regions of no op that we know but functions and SPIR-V's constructs.
    const auto hasCall = [&](Block block) {
      return llvm::any_of(body.ops(block),
                          [&](Op op) { return body[op].has(CallLike) || spirv::isConstruct(body[op]); });
    };
    for (const Block block : std::exchange(body.data(region.id).blocks, {})) {
      body.appendBlock(region.id, block);
      const size_t earlier = entryOps.size();
      if (hasCall(block)) refill(region, block);
      std::reverse(entryOps.begin() + earlier, entryOps.end());
    }
  }

  void enqueue(Body& body, Block block, Id<Inlining> origin) {
    for (const Op op : llvm::reverse(body.ops(block))) pending.push_back({op, {}, origin});
    body.data(block).ops.clear();
  }

  void refill(RegionRef region, Block block) {
    Body& body = *region.body;
    Builder builder(body, block);
    enqueue(body, block, {});
    while (!pending.empty()) {
      const Pending next = pending.pop_back_val();
      if (next.block) {
        body.appendBlock(region.id, builder.block = next.block);
        continue;
      }
      const OpRef op = body[next.op], callee = calleeOf(op);
      if (!callee || !shouldInline(op, callee, next.origin)) {
        builder.keep(next.op);
        if (spirv::isConstruct(op) && !next.origin) constructs.push_back(op.region());
        continue;
      }
      body.resolveOperands(next.op);
      const SmallVector<Block, 8> copies = copyCallee({op, callee, builder, entryOps}, symbols, sizes);
      body.erase(next.op);
      for (const Block copy : llvm::reverse(copies)) {
        enqueue(body, copy, Id<Inlining>(inlinings.size()));
        if (copy != copies.front()) pending.push_back({{}, copy, {}});
      }
      inlinings.push_back({callee.id(), next.origin});
      functions[callee.id()].mayGo = isInternal(callee);
      functions[caller.id()].depth = std::max(functions[caller.id()].depth, functions[callee.id()].depth + 1);
    }
  }

  void removeUnused() {
    const auto mayGo = [&](Op op) { return functions[op].mayGo && !outer[op].is(pseudo::Erased); };
    if (llvm::none_of(graph.postOrder(), mayGo)) return;
    const SymbolGraph remaining(table, symbols, [&](OpRef op) { return !mayGo(op.id()); });
    forEachOp(table.region(), [&](OpRef op) {
      if (remaining.isReached(op)) return;
      symbols.remove(symbolName(op));
      outer.erase(op.id());
    });
    outer.settle();
  }

  OpRef table;
  Body& outer;
  IsInternal isInternal;
  const InlineOptions& options;
  Symbols symbols;
  Sizes sizes;
  const SymbolGraph graph;
  IdMap<Op, Function> functions;
  /// None once it has run out.
  std::optional<size_t> budget = baseBudget;
  /// The calls, as they were at the start, of the functions that may be recursive.
  DenseSet<std::pair<Op, Op>> cyclicCalls;

  OpRef caller;
  bool defers = false;
  size_t callerSize = 0;
  SmallVector<Inlining, 16> inlinings;
  SmallVector<Pending, 64> pending;
  SmallVector<Op, 16> entryOps;
  SmallVector<RegionRef, 0> constructs;
};

} // namespace

void inlineAllCalls(OpRef root, const InlineOptions& options) {
  if (!root.has(SymbolTable)) fail(root, "is no symbol table, so the inliner cannot run on it");
  forEachSymbolTable(root, [&](OpRef table, IsInternal isInternal) { Inliner(table, isInternal, options).run(); });
}

} // namespace skerry::mlir
