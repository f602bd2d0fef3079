#include "passes/inline_call.h"

#include "analysis/addresses.h"
#include "analysis/functions.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/symbols.h"
#include "ir/clone.h"
#include "ir/walk.h"
#include "passes/edit.h"
#include "support/limits.h"

namespace skerry {
namespace {

bool isFixedSlot(OpRef op, Block entry, const ll::DataLayout& layout) {
  return op.is(ll::Alloca) && op.block() == entry && slotSize(op, layout).has_value();
}

void copyBytes(Builder& builder, Value to, Value from, uint64_t length, uint64_t alignment) {
  Context& context = builder.context();
  const Attr aligned = withEntry(context, {}, "llvm.align", integerAttr(context, types::i64, int64_t(alignment)));
  AttrDraft draft(context, ll::IntrMemcpy);
  draft.setNumber(ll::IntrMemcpyOp::Field::isVolatile, 0);
  draft.set(ll::IntrMemcpyOp::Field::argAttrs, arrayAttr(context, {aligned, aligned, dictionaryAttr(context, {})}));
  builder.add(ll::IntrMemcpy, {}, {to, from, ll::integerConstant(builder, types::i64, int64_t(length))},
              draft.finish());
}

} // namespace

bool canInline(OpRef call, OpRef callee) { return isOptimizable(callee) && allowsInlining(call, callee); }

bool allowsInlining(OpRef call, OpRef callee) {
  if (!hasExactDefinition(callee) || !ll::CallOp(call).opBundleOperands().empty()) return false;
  const Type signature = ll::FuncOp(callee).functionType();
  if (ll::isVariadic(signature) || ll::calleeType(call) != signature) return false;
  Body& body = *callee.region().body;
  for (const Value parameter : body.arguments(callee.region().entry()))
    if (ll::isPointer(body.type(parameter)) && parameterAttr(body, parameter, "llvm.inalloca")) return false;
  const Attr passthrough = ll::FuncOp(callee).passthrough();
  return !passthrough || llvm::none_of(passthrough.children(), [](Attr entry) {
    const std::string_view name = entry.is(kind::String) ? entry.bytes() : "";
    return name == "noduplicate" || name == "returns_twice" || name == "strictfp" || name == "presplitcoroutine" ||
           name == "naked";
  });
}

Location CallInliner::inlinedLocation(Location inner, Location call) {
  Context& context = caller.context();
  const auto known = [&](Location location) {
    return location.attr != 0 && location.attr != unknownLoc.id() ? context.attr(location.attr) : Attr();
  };
  const Attr callee = known(inner), site = known(call);
  // Code without a place of its own, such as a library's, is reported at its call.
  const Location own{inner.origin != 0 ? inner.origin : call.origin, callee ? inner.attr : call.attr};
  if (!callee || !site) return own;
  const bool isTooDeep = std::max(callee.depth(), site.depth()) >= limits::nesting / 2;
  return own.with(isTooDeep ? site : callSiteLoc(context, callee, site));
}

void CallInliner::adopt(OpRef op, Location call) {
  op.node().location = inlinedLocation(op.location(), call);
  if (op.is(ll::Call)) ll::CallOp(op).setTailCallKind(ll::TailCallKind::none); // It may now see the caller's slots.
  // A scope holds for one run of the callee, and two copies must not be taken for the same run.
  if (op.is(ll::IntrNoAliasScopeDecl)) caller.body.erase(op.id());
  if (!op.attrs().stored) return;
  for (const Common scopes : {Common::AliasScopes, Common::NoAliasScopes})
    if (op.attr(scopes)) op.setAttr(scopes, {});
}

/// `alloca` is in no block.
void CallInliner::hoistSlot(Builder& builder, OpRef alloca) {
  const OpRef count = caller.body.definition(caller.body.resolve(alloca.operand(0)));
  entryOps.push_back(caller.body.create(count.opcode(), count.resultType(), {}, count.location(), count.attrs()));
  alloca.operands()[0] = Value(entryOps.back().index);
  entryOps.push_back(alloca.id());
  slots.push_back(alloca.result());
  builder.add(ll::IntrLifetimeStart, {}, {alloca.result()});
}

Value CallInliner::copyByValue(Builder& builder, Value argument, Value parameter, Body& callee) {
  const Type type = parameterAttr(callee, parameter, "llvm.byval").asType();
  const Attr stated = parameterAttr(callee, parameter, "llvm.align");
  const uint64_t alignment = std::max(stated ? stated.value() : 1, caller.layout.alignment(type));
  const Type pointer = ll::pointerType(caller.context(), caller.layout.allocaSpace());
  const Value slot = createSlot(builder, pointer, type, alignment);
  hoistSlot(builder, caller.body[caller.body.data(builder.block).ops.pop_back_val()]);
  copyBytes(builder, slot, argument, caller.layout.size(type), stated ? stated.value() : alignment);
  return pointer == callee.type(parameter) ? slot : builder.emit(ll::AddrSpaceCast, callee.type(parameter), {slot});
}

void CallInliner::leave(Builder& builder, Value savedStack) {
  for (const Value slot : slots) builder.add(ll::IntrLifetimeEnd, {}, {slot});
  if (savedStack) builder.add(ll::IntrStackrestore, {}, {savedStack});
  slots.clear();
}

void CallInliner::inlineCall(Builder& builder, OpRef call, OpRef callee) {
  Body &body = caller.body, &source = *callee.region().body;
  const RegionRef region = callee.region();
  builder.location = call.location();
  Cloner cloner(source, body);
  for (const auto [parameter, argument] : llvm::zip(source.arguments(region.entry()), call.operands())) {
    const bool isCopied = ll::isPointer(source.type(parameter)) && parameterAttr(source, parameter, "llvm.byval");
    cloner.map(parameter, isCopied ? copyByValue(builder, argument, parameter, source) : argument);
  }
  Value savedStack;
  forEachOp(region, [&](OpRef op) {
    if (!savedStack && op.is(ll::Alloca) && !isFixedSlot(op, region.entry(), caller.layout))
      savedStack = builder.emit(ll::IntrStacksave, ll::pointerType(caller.context(), caller.layout.allocaSpace()));
  });

  const size_t firstCopy = caller.region.blocks().size();
  cloner.cloneBlocks(region.blocks(), caller.region.id);
  const SmallVector<Block, 8> copies(caller.region.blocks().drop_front(firstCopy));
  for (const Block block : copies) {
    for (const Value argument : body.arguments(block))
      body.node(argument).location = inlinedLocation(body.node(argument).location, call.location());
    for (const Op op : body.ops(block)) adopt(body[op], call.location());
  }
  Builder entry(body, copies.front(), call.location());
  for (const auto [original, copy] : llvm::zip(source.ops(region.entry()), body.takeOps(copies.front())))
    if (isFixedSlot(source[original], region.entry(), caller.layout))
      hoistSlot(entry, body[copy]);
    else
      entry.keep(copy);
  ll::branch(builder, copies.front());

  builder.block = body.addBlock(caller.region.id);
  if (call.resultCount() != 0)
    body.replace(call.result(), body.addArgument(builder.block, call.resultType(), call.location()));
  for (const Block block : copies)
    if (const OpRef exit = body.terminator(block); exit.is(ll::Return)) {
      Builder exiting = replaceTerminator(body, block);
      ll::branch(exiting, builder.block, exit.operands());
    }
  leave(builder, savedStack);
  body.erase(call.id());
}

void CallInliner::finish() {
  caller.body.insert(caller.region.entry(), 0, entryOps);
  entryOps.clear();
  caller.body.settle();
  caller.controlFlowChanged();
}

} // namespace skerry
