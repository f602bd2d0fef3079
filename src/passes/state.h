// What passes work on: a module and a function, each with the analyses that its passes share.
// A pass is `bool pass(FunctionState&)`. It says whether it changed anything, and leaves the body settled.
#pragma once

#include "analysis/effects.h"
#include "analysis/loops.h"
#include "ir/symbol_table.h"
#include "passes/pipeline.h"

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

class FunctionState {
public:
  /// `op` is a function with a body.
  FunctionState(ModuleState& module, OpRef op)
      : module(module), op(op), region(op.region()), body(*region.body), layout(module.target.layout) {}

  Context& context() const { return body.context(); }
  Effects effectsOf(OpRef inner) const { return module.effects.of(inner); }

  const Cfg& cfg();
  const DominatorTree& dominators();
  const Loops& loops();
  /// Ends the life of the three above. Call it after adding or removing blocks or edges.
  void controlFlowChanged();

  ModuleState& module;
  const OpRef op;
  const RegionRef region;
  Body& body;
  const ll::DataLayout& layout;

private:
  std::optional<Cfg> cachedCfg;
  std::optional<DominatorTree> cachedDominators;
  std::optional<Loops> cachedLoops;
};

/// How many of the function's ops are of either kind: lets a pass skip a function that it cannot help.
size_t countOps(FunctionState& function, Opcode one, Opcode other);

/// Whether the function is one that every pass understands: it has a body, no op in it has regions or takes a block's
/// address, and its only branches are llvm.br, llvm.cond_br and llvm.switch.
bool isOptimizable(OpRef function);

} // namespace skerry
