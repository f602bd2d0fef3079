#include "passes/common/inline_call.h"

#include "analysis/functions.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/symbols.h"
#include "ir/inlined_location.h"
#include "passes/common/copy_callee.h"
#include "passes/common/edit.h"

namespace skerry {
namespace {

class Copier final : public CalleeCopier {
public:
  Copier(const CallSite& site, const ll::DataLayout& layout) : CalleeCopier(site), layout(layout) {
    if (isKnown(call.location())) callPlace = context.attr(call.location().attr);
  }

private:
  static bool isKnown(Location location) { return location.attr != 0 && location.attr != unknownLoc.id(); }

  Value passByValue(Value parameter, Value argument, Type type) override {
    const Attr stated = parameterAttr(source, parameter, "llvm.align");
    const uint64_t alignment = std::max(stated ? stated.value() : 1, layout.alignment(type));
    const Type pointer = ll::pointerType(context, allocaSpace()), wanted = source.type(parameter);
    const Value slot = addSlot(call.location(), pointer, type, alignment, types::i32);
    limitLifetime(site.builder, slot);
    ll::copyBytes(site.builder, slot, argument, layout.size(type), stated ? stated.value() : alignment);
    return pointer == wanted ? slot : site.builder.emit(ll::AddrSpaceCast, wanted, {slot});
  }

  /// Code without a place of its own, such as a library's, is reported at its call.
  Location relocated(Location inner) override {
    const Location own{inner.origin != 0 ? inner.origin : call.location().origin,
                       isKnown(inner) ? inner.attr : call.location().attr};
    return isKnown(inner) && callPlace ? calledFrom(context, own, callPlace.id()) : own;
  }

  /// A scope holds for one run of the callee, and two copies must not be taken for the same run.
  void adopt(OpRef /*original*/, OpRef copy) override {
    if (copy.is(ll::IntrNoAliasScopeDecl)) body.erase(copy.id());
    if (!copy.attrs().stored) return;
    for (const Common scopes : {Common::AliasScopes, Common::NoAliasScopes})
      if (copy.attr(scopes)) copy.setAttr(scopes, {});
  }

  unsigned allocaSpace() override { return layout.allocaSpace(); }

  const ll::DataLayout& layout;
  Attr callPlace;
};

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

void CallInliner::inlineCall(Builder& builder, OpRef call, OpRef callee) {
  builder.location = call.location();
  caller.body.resolveOperands(call.id());
  const SmallVector<Block, 8> copies = Copier({call, callee, builder, entryOps}, caller.layout).copy(true);
  for (const Block block : copies) caller.body.appendBlock(caller.region.id, block);
  ll::branch(builder, copies.front());
  builder.block = copies.back();
  caller.body.erase(call.id());
}

void CallInliner::finish() {
  std::ranges::reverse(entryOps);
  caller.body.insert(caller.region.entry(), 0, entryOps);
  entryOps.clear();
  caller.body.settle();
  caller.controlFlowChanged();
}

} // namespace skerry
