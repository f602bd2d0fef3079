// What passes work on: a module and a function, each with the analyses that its passes share.
// A pass is `bool pass(FunctionState&)`. It says whether it changed anything, and leaves the body settled.
#pragma once

#include "analysis/effects.h"
#include "analysis/loops.h"
#include "ir/symbol_table.h"
#include "passes/optimize.h"

namespace skerry {

class ModuleState {
public:
  ModuleState(OpRef op, const TargetFacts& target, unsigned level = 2)
      : op(op), target(target), level(level), symbols(op) {}

  const OpRef op;
  const TargetFacts& target;
  const unsigned level;
  Symbols symbols;
  EffectAnalysis effects;
};

/// A region, with the analyses of its control flow.
class RegionState {
public:
  explicit RegionState(RegionRef region) : region(region), body(*region.body) {}

  Context& context() const { return body.context(); }

  const Cfg& cfg();
  const DominatorTree& dominators();
  const Loops& loops();
  bool hasLoops() { return region.blocks().size() > 1 && loops().count() != 0; }
  /// Ends the life of the analyses. Call it after adding or removing blocks or edges.
  void controlFlowChanged();

  const RegionRef region;
  Body& body;

private:
  std::optional<Cfg> cachedCfg;
  std::optional<DominatorTree> cachedDominators;
  std::optional<Loops> cachedLoops;
};

class FunctionState : public RegionState {
public:
  /// `op` is a function with a body.
  FunctionState(ModuleState& module, OpRef op)
      : RegionState(op.region()), module(module), op(op), layout(module.target.layout) {}

  Effects effectsOf(OpRef inner) const { return module.effects.of(inner); }

  ModuleState& module;
  const OpRef op;
  const ll::DataLayout& layout;
};

/// How many of the function's ops are of either kind: lets a pass skip a function that it cannot help.
size_t countOps(FunctionState& function, Opcode one, Opcode other);

/// Whether the function is one that every pass understands: it has a body, no op in it has regions or takes a block's
/// address, and its only branches are llvm.br, llvm.cond_br and llvm.switch.
bool isOptimizable(OpRef function);

} // namespace skerry
