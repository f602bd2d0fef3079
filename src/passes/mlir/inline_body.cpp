#include "passes/mlir/inline_body.h"

#include "analysis/functions.h"
#include "dialects/dlti/dlti.h"
#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/debug_info.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/metadata.ops.h"
#include "ir/inlined_location.h"
#include "ir/node_draft.h"
#include "passes/common/edit.h"
#include "passes/mlir/inline_scopes.h"

namespace skerry::mlir {
namespace {

/// In bits; 0 if the layout states none.
uint64_t naturalStackAlignment(OpRef op) {
  const Attr key = stringAttr(op.context(), "dlti.stack_alignment");
  for (; op; op = op.parent())
    if (const Attr spec = op.attr("dlti.dl_spec"); spec.is(dlti::Spec))
      if (const Attr bits = dlti::query(op.context(), spec, key)) return bits.value();
  return 0;
}

class Copier final : public CalleeCopier {
public:
  Copier(const CallSite& site, const Symbols& symbols, Sizes& sizes)
      : CalleeCopier(site), symbols(symbols), sizes(sizes), callPlace(idOfCallPlace(context, call.location())) {
    site.builder.location = call.location();
    if (call.is(ll::Call)) scopes.emplace(site.builder, call, site.callee);
  }

private:
  /// Whether the pointer is known to be so aligned, or is a slot that could be made so for free.
  bool ensureAlignment(Value pointer, uint64_t wanted) {
    const OpRef op = body.definition(pointer);
    if (op.is(ll::Alloca)) {
      const uint64_t stated = std::max<uint64_t>(op.number(Common::Alignment), 1),
                     natural = naturalStackAlignment(call);
      if (stated < wanted && natural != 0 && wanted * 8 > natural && stated * 8 <= natural) return false;
      if (stated < wanted) op.setNumber(Common::Alignment, wanted);
      return true;
    }
    if (const auto address = op.as<ll::AddressOfOp>()) {
      const OpRef global = symbols.find(leafName(address.globalName()));
      return global.is(ll::Global) && global.number(Common::Alignment) >= wanted;
    }
    const Attr stated = body.owner().is(ll::Func) ? parameterAttr(body, pointer, "llvm.align") : Attr();
    return stated && stated.value() >= wanted;
  }

  /// The argument, or the callee's own copy of what it points to.
  Value passByValue(Value parameter, Value argument, Type byValue) override {
    const std::optional<uint64_t> size = sizes.around(site.callee).of(byValue);
    if (!size) fail(call, "passes {} by value, which has no size", byValue);
    const Attr stated = parameterAttr(source, parameter, "llvm.align");
    const uint64_t least = sizes.layout().alignment(byValue);
    const uint64_t alignment = stated && llvm::isPowerOf2_64(stated.value()) ? std::max(stated.value(), least) : least;
    const auto effects = ll::FuncOp(site.callee).memoryEffects().as<ll::MemoryEffectsAttr>();
    const bool isReadOnly = effects && (uint64_t(effects.argMem()) & uint64_t(ll::ModRef::write)) == 0;
    if (isReadOnly && (alignment == least || ensureAlignment(argument, alignment))) return argument;

    Builder builder(body, site.builder.block, body.node(argument).location);
    const Value slot = addSlot(builder.location, body.type(argument), byValue, alignment, types::i64);
    ll::copyBytes(builder, slot, argument, *size);
    return slot;
  }

  Location relocated(Location inner) override { return calledFrom(context, inner, callPlace); }
  unsigned allocaSpace() override { return sizes.around(call).layout().allocaSpace(); }

  void relocateLoop(OpRef branch, Attr annotation) {
    const Attr subprogram = body.owner() ? ll::subprogramOf(body.owner()) : Attr();
    if (!subprogram) return;
    NodeDraft draft(context, annotation);
    for (const unsigned field : {ll::LoopAnnotationAttr::Field::startLoc, ll::LoopAnnotationAttr::Field::endLoc})
      if (const Attr place = annotation.child(field))
        draft.set(field, fusedLoc(context, {calledFrom(context, place, context.attr(callPlace))}, subprogram));
    branch.setAttr(Common::LoopAnnotation, draft.finish());
  }

  void adopt(OpRef original, OpRef copy) override {
    if (const Attr annotation = copy.has(Terminator) ? copy.attr(Common::LoopAnnotation) : Attr())
      relocateLoop(copy, annotation);
    if (scopes) scopes->adopt(original, copy);
  }

  const Symbols& symbols;
  Sizes& sizes;
  uint32_t callPlace;
  std::optional<InlinedScopes> scopes;
};

} // namespace

SmallVector<Block, 8> copyCallee(const CallSite& site, const Symbols& symbols, Sizes& sizes) {
  return Copier(site, symbols, sizes).copy();
}

} // namespace skerry::mlir
