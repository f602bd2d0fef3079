#include "passes/optimize/promote_parameters.h"

#include "analysis/addresses.h"
#include "analysis/functions.h"
#include "dialects/llvm/symbols.h"
#include "ir/replace_ops.h"
#include "ir/walk.h"
#include "passes/common/edit.h"

namespace skerry {
namespace {

using Part = ParameterPromoter::Part;
using Plan = ParameterPromoter::Plan;

constexpr size_t mostParts = 16;
/// A part may be a pointer that is itself only read, as a lambda's captured reference is.
constexpr unsigned mostRounds = 2;

/// The bytes behind the parameter that a caller may read ahead of the call and find as the function would.
uint64_t readableBytes(FunctionState& function, Value parameter, bool writesMemory) {
  if (const Attr type = parameterAttr(function.body, parameter, "llvm.byval"))
    return function.layout.size(type.asType());
  const Attr bytes = parameterAttr(function.body, parameter, "llvm.dereferenceable");
  return bytes && !writesMemory ? bytes.value() : 0;
}

Part* findPart(SmallVectorImpl<Part>& parts, int64_t offset, Type type) {
  return llvm::find_if(parts, [&](const Part& part) { return part.offset == offset && part.type == type; });
}

/// A parameter can be replaced if it is unused, or only loaded from at constant offsets.
Plan makePlan(FunctionState& function) {
  Body& body = function.body;
  bool writesMemory = false;
  forEachOp(function.region, [&](OpRef op) { writesMemory |= function.effectsOf(op).writes && !onlyTouchesSlot(op); });
  Plan plan(body.arguments(function.region.entry()).size(), SmallVector<Part, 4>());
  // A load that every call makes needs no promise that its bytes can be read.
  bool isCertain = !writesMemory;
  forEachOp(function.region, [&](OpRef op) {
    isCertain &= op.block() == function.region.entry() && !(op.is(ll::Call) && function.effectsOf(op).isKept);
    if (op.is(ll::Gep) && op.operands().size() == 1 &&
        splitAddress(body, op.result(), function.layout).base ==
            splitAddress(body, op.operand(0), function.layout).base)
      return;
    for (const Value operand : op.operands()) {
      const auto [base, offset] = splitAddress(body, operand, function.layout);
      if (!isParameter(body, base) || !plan[body.numberOf(base)]) continue;
      std::optional<SmallVector<Part, 4>>& parts = plan[body.numberOf(base)];
      const Type type = op.resultType();
      const bool isPart = op.is(ll::Load) && isPlainAccess(op) && hasFixedSize(type) && offset >= 0;
      if (isPart && findPart(*parts, offset, type) != parts->end()) continue;
      if (!isPart || parts->size() == mostParts) {
        parts.reset();
      } else if (offset + function.layout.storeSize(type) <= readableBytes(function, base, writesMemory)) {
        const Attr stated = parameterAttr(body, base, "llvm.align");
        parts->push_back({offset, type, llvm::MinAlign(stated ? stated.value() : 1, offset)});
      } else if (isCertain) {
        parts->push_back({offset, type, alignmentOf(op, function.layout)});
      } else {
        parts.reset();
      }
    }
  });
  return plan;
}

/// Keeps the attributes of the parameters, or of the arguments, that stay.
void updateArgumentAttrs(OpRef op, const Plan& plan) {
  const Attr old = op.attr(Common::ArgAttrs);
  if (!old) return;
  SmallVector<Attr, 8> attrs;
  for (const auto [given, parts] : llvm::zip(old.children(), plan))
    attrs.append(parts ? parts->size() : 1, parts ? dictionaryAttr(op.context(), {}) : given);
  op.setAttr(Common::ArgAttrs, attrs.empty() ? Attr() : arrayAttr(op.context(), attrs));
}

void changeSignature(FunctionState& function, Plan& plan) {
  Body& body = function.body;
  const Block entry = function.region.entry();
  const SmallVector<Value, 2> old = std::move(body.data(entry).arguments);
  SmallVector<size_t, 8> firstPart;
  SmallVector<Type, 8> types;
  for (const auto [parameter, parts] : llvm::zip(old, plan)) {
    firstPart.push_back(types.size());
    for (const Part& part : parts.value_or(SmallVector<Part, 4>{{0, body.type(parameter)}})) {
      const Value added = body.addArgument(entry, types.emplace_back(part.type), body.node(parameter).location);
      if (!parts) body.replace(parameter, added);
    }
  }
  // Each use comes after its definition here, so going backwards, an address goes only after its loads have.
  for (const Block block : llvm::reverse(function.cfg().order()))
    for (const Op id : llvm::reverse(body.ops(block))) {
      const OpRef op = body[id];
      if (!op.is(ll::Load) && !op.is(ll::Gep)) continue;
      const auto [base, offset] = splitAddress(body, op.operand(0), function.layout);
      const size_t index = llvm::find(old, base) - old.begin();
      if (index == old.size() || !plan[index]) continue;
      if (op.is(ll::Load))
        body.replace(
            op.result(),
            body.arguments(
                entry)[firstPart[index] + (findPart(*plan[index], offset, op.resultType()) - plan[index]->begin())]);
      body.erase(id);
    }
  body.settle();

  const ll::FuncOp op(function.op);
  op.setFunctionType(ll::functionType(op.context(), ll::returnType(op.functionType()), types));
  updateArgumentAttrs(op, plan);
}

SmallVector<Value, 8> loadParts(Builder& builder, ArrayRef<Value> given, const Plan& plan) {
  SmallVector<Value, 8> arguments;
  for (const auto [argument, parts] : llvm::zip(given, plan)) {
    if (!parts) arguments.push_back(argument);
    for (const Part& part : parts.value_or(SmallVector<Part, 4>()))
      arguments.push_back(
          ll::load(builder, part.type, ll::offsetPointer(builder, argument, part.offset), part.alignment).result());
  }
  return arguments;
}

} // namespace

bool ParameterPromoter::promote(FunctionState& function) {
  const ll::FuncOp op(function.op);
  if (ll::isVariadic(op.functionType())) return false;
  removeUnreachableBlocks(function);
  unsigned round = 0;
  for (bool hasNewPointer = true; hasNewPointer && round < mostRounds; ++round) {
    Plan plan = makePlan(function);
    if (llvm::none_of(plan, [](const auto& parts) { return parts.has_value(); })) break;
    changeSignature(function, plan);
    hasNewPointer = llvm::any_of(plan, [](const auto& parts) {
      return parts && llvm::any_of(*parts, [](const Part& part) { return ll::isPointer(part.type); });
    });
    plans[op.symName()].push_back(std::move(plan));
  }
  return round > 0;
}

bool ParameterPromoter::updateCalls(FunctionState& caller) {
  bool changed = false;
  const auto hasPlan = [&](OpRef op) { return calleeName(op) && plans.contains(calleeName(op)); };
  if (plans.empty()) return false;
  replaceOps(caller.region, hasPlan, [&](Builder& builder, OpRef call) {
    SmallVector<Value, 8> arguments(call.operands());
    const ArrayRef<Plan> steps = plans[calleeName(call)];
    for (const Plan& plan : steps) arguments = loadParts(builder, arguments, plan);
    const OpRef updated = builder.add(ll::Call, call.resultType(), arguments, call.attrs());
    for (const Plan& plan : steps) updateArgumentAttrs(updated, plan);
    if (call.resultCount() != 0) caller.body.replace(call.result(), updated.result());
    return changed = true;
  });
  return changed;
}

} // namespace skerry
