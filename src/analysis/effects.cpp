#include "analysis/effects.h"

#include "analysis/addresses.h"
#include "analysis/functions.h"
#include "analysis/loops.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/interfaces.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/types.h"
#include "dialects/nvvm/plain_intrinsics.h"

namespace skerry {
namespace {

/// Assembly may be convergent whatever it says. It reaches memory only if it says so, or is given an address.
Effects ofAssembly(ll::InlineAsmOp assembly) {
  const std::string_view constraints = assembly.constraints().bytes();
  const auto isPointer = [&](Value operand) { return ll::isPointer(scalarType(assembly.body().type(operand))); };
  if (assembly.hasSideEffects() || constraints.find("{memory}") != std::string_view::npos ||
      llvm::any_of(OpRef(assembly).operands(), isPointer))
    return Effects::unknown();
  return {.isKept = assembly.resultCount() == 0 || ll::isVoid(assembly.resultType()), .convergent = true};
}

bool isPureR600Intrinsic(llvm::StringRef name) {
  return name.consume_front("llvm.r600.") &&
         (name.starts_with("read.") || name.starts_with("recipsqrt.") || name == "implicitarg.ptr");
}

} // namespace

bool isPlainAccess(OpRef op) {
  if (const auto load = op.as<ll::LoadOp>())
    return !load.volatile_() && load.ordering() == ll::AtomicOrdering::not_atomic;
  const auto store = op.as<ll::StoreOp>();
  return store && !store.volatile_() && store.ordering() == ll::AtomicOrdering::not_atomic;
}

bool onlyTouchesSlot(OpRef op) {
  if (op.is(ll::Alloca) || isLifetimeMarker(op)) return true;
  return isPlainAccess(op) && op.body().node(underlyingObject(op.body(), op.operands().back())).opcode == ll::Alloca;
}

Effects EffectAnalysis::ofImpure(OpRef op) {
  switch (op.opcode()) {
  case ll::Load:
    return isPlainAccess(op) ? Effects{.reads = true, .mayTrap = true} : Effects{.reads = true, .writes = true};
  case ll::Call: {
    const auto found = calleeName(op) ? summaries.find(calleeName(op)) : summaries.end();
    return found == summaries.end() ? Effects::unknown() : found->second;
  }
  case ll::CallIntrinsic: return ofIntrinsic(ll::CallIntrinsicOp(op).intrin());
  case ll::InlineAsm: return ofAssembly(ll::InlineAsmOp(op));
  case ll::IntrDbgValue:
  case ll::IntrDbgDeclare:
  case ll::IntrDbgLabel:
  case ll::IntrAssume:
  case ll::IntrNoAliasScopeDecl: return {.isKept = true};
  case pseudo::Unregistered: return Effects::unknown();
  default: break;
  }
  const bool reachesMemory = !op.has(Inaccessible);
  return {.reads = op.has(Reads) && reachesMemory,
          .writes = op.has(Writes) && reachesMemory,
          .isKept = !reachesMemory,
          .allocates = op.has(Allocates),
          .mayTrap = op.has(MayTrap),
          .convergent = op.has(Convergent)};
}

Effects EffectAnalysis::ofIntrinsic(Attr name) {
  const auto [place, isNew] = summaries.try_emplace(name, Effects::unknown());
  if (isNew && (nvvm::isPureIntrinsic(name.bytes()) || isPureR600Intrinsic(name.bytes()))) place->second = {};
  return place->second;
}

void EffectAnalysis::summarize(OpRef function, const Cfg& cfg) {
  if (!hasExactDefinition(function)) return;
  Body& body = *cfg.region().body;
  Effects total{.isKept = hasCycle(cfg), .mayTrap = true};
  for (const Block block : cfg.order())
    for (const Op id : body.ops(block)) {
      if (onlyTouchesSlot(body[id])) continue;
      const Effects effects = of(body[id]);
      total.reads |= effects.reads;
      total.writes |= effects.writes;
      total.isKept |= effects.isKept;
      total.convergent |= effects.convergent;
    }
  // The call itself copies an argument that is passed by value.
  for (const Value parameter : body.arguments(cfg.region().entry()))
    total.reads |= bool(parameterAttr(body, parameter, "llvm.byval"));
  summaries[ll::FuncOp(function).symName()] = total;
}

void EffectAnalysis::summarizeDeclaration(OpRef op) {
  const ll::FuncOp function(op);
  const Attr limits = function.memoryEffects();
  if (!limits || !function.willReturn() || !function.noUnwind()) return;
  const auto permits = [&](ll::ModRef access) {
    return llvm::any_of(limits.children(), [&](Attr given) { return (given.value() & uint64_t(access)) != 0; });
  };
  summaries[function.symName()] = {.reads = permits(ll::ModRef::read),
                                   .writes = permits(ll::ModRef::write),
                                   .mayTrap = true,
                                   .convergent = function.convergent()};
}

} // namespace skerry
