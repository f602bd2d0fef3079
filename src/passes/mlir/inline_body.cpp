#include "passes/mlir/inline_body.h"

#include "analysis/addresses.h"
#include "analysis/functions.h"
#include "dialects/cf/ops.ops.h"
#include "dialects/dlti/dlti.h"
#include "dialects/func/ops.ops.h"
#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/debug_info.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/metadata.ops.h"
#include "dialects/spirv/structure.ops.h"
#include "ir/clone.h"
#include "ir/inlined_location.h"
#include "ir/node_draft.h"
#include "passes/edit.h"
#include "passes/mlir/inline_scopes.h"
#include "passes/mlir/op_facts.h"
#include "passes/mlir/slots.h"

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

class Copier {
public:
  explicit Copier(const CallSite& site)
      : site(site), call(site.call), context(call.context()), body(call.body()), source(*site.callee.region().body),
        callPlace(locationAttr(context, call.location())) {}

  SmallVector<Block, 8> run() {
    const RegionRef region = site.callee.region();
    site.builder.location = call.location();
    if (call.is(ll::Call)) scopes.emplace(site.builder, call, site.callee);
    Cloner cloner(source, body);
    for (const auto [parameter, argument] : llvm::zip(source.arguments(region.entry()), call.operands()))
      cloner.map(parameter, call.is(ll::Call) ? passed(parameter, argument) : argument);
    const Region holder = body.createRegion();
    cloner.cloneBlocks(region.blocks(), holder);
    adopt(region, {&body, holder});
    SmallVector<Block, 8> blocks(body.blocks(holder));
    if (allocaCount != 0) moveSlots(blocks.front());
    leave(blocks);
    return blocks;
  }

private:
  // Arguments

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
      const OpRef global = site.symbols.find(leafName(address.globalName()));
      return global.is(ll::Global) && global.number(Common::Alignment) >= wanted;
    }
    const Attr stated = body.owner().is(ll::Func) ? parameterAttr(body, pointer, "llvm.align") : Attr();
    return stated && stated.value() >= wanted;
  }

  /// The argument, or the callee's own copy of what it points to.
  Value passed(Value parameter, Value argument) {
    const Attr byValue =
        ll::isPointer(source.type(parameter)) ? parameterAttr(source, parameter, "llvm.byval") : Attr();
    if (!byValue) return argument;
    Sizes sizes(site.callee);
    const std::optional<uint64_t> size = sizes.of(byValue.asType());
    if (!size) fail(call, "passes {} by value, which has no size", byValue);
    const Attr stated = parameterAttr(source, parameter, "llvm.align");
    const uint64_t least = sizes.layout().alignment(byValue.asType());
    const uint64_t alignment = stated && llvm::isPowerOf2_64(stated.value()) ? std::max(stated.value(), least) : least;
    const auto effects = ll::FuncOp(site.callee).memoryEffects().as<ll::MemoryEffectsAttr>();
    const bool isReadOnly = effects && (uint64_t(effects.argMem()) & uint64_t(ll::ModRef::write)) == 0;
    if (isReadOnly && (alignment == least || ensureAlignment(argument, alignment))) return argument;

    Builder builder(body, site.builder.block, body.node(argument).location);
    const Value slot = createSlot(builder, body.type(argument), byValue.asType(), alignment, types::i64);
    for (unsigned i = 0; i < 2; ++i) site.entryOps.push_back(body.data(builder.block).ops.pop_back_val());
    AttrDraft draft(context, ll::IntrMemcpy);
    draft.setNumber(ll::IntrMemcpyOp::Field::isVolatile, 0);
    const Value length = ll::integerConstant(builder, types::i64, static_cast<int64_t>(*size));
    builder.add(ll::IntrMemcpy, {}, {slot, argument, length}, draft.finish());
    return slot;
  }

  // The copied ops

  void relocate(Node& node) { node.location = calledFrom(context, node.location, callPlace); }

  void relocateLoop(OpRef branch, Attr annotation) {
    const Attr subprogram = body.owner() ? ll::subprogramOf(body.owner()) : Attr();
    if (!subprogram) return;
    NodeDraft draft(context, annotation);
    for (const unsigned field : {ll::LoopAnnotationAttr::Field::startLoc, ll::LoopAnnotationAttr::Field::endLoc})
      if (const Attr place = annotation.child(field))
        draft.set(field, fusedLoc(context, {calledFrom(context, place, callPlace)}, subprogram));
    branch.setAttr(Common::LoopAnnotation, draft.finish());
  }

  void adopt(RegionRef originals, RegionRef copies) {
    for (const auto [original, copy] : llvm::zip(originals.blocks(), copies.blocks())) {
      for (const Value argument : copies.body->arguments(copy)) relocate(copies.body->node(argument));
      for (const auto [from, to] : llvm::zip(originals.body->ops(original), copies.body->ops(copy)))
        adopt((*originals.body)[from], (*copies.body)[to]);
    }
  }

  void adopt(OpRef original, OpRef copy) {
    relocate(copy.node());
    for (unsigned i = 0; i < copy.regionCount(); ++i) adopt(original.region(i), copy.region(i));
    if (&copy.body() != &body) return;
    allocaCount += copy.is(ll::Alloca) ? 1 : 0;
    if (copy.is(ll::IntrLifetimeStart) || copy.is(ll::IntrLifetimeEnd)) marked.insert(copy.operand(0));
    // It may now see the caller's slots.
    if (copy.is(ll::Call) && ll::CallOp(copy).tailCallKind() != ll::TailCallKind::notail)
      ll::CallOp(copy).setTailCallKind(ll::TailCallKind::none);
    if (const Attr annotation = copy.has(Terminator) ? copy.attr(Common::LoopAnnotation) : Attr())
      relocateLoop(copy, annotation);
    if (scopes) scopes->adopt(original, copy);
  }

  /// Sends the slots of a fixed size to the caller's entry block; the others are released on leaving.
  void moveSlots(Block entry) {
    Builder builder(body, entry, call.location());
    const SmallVector<Op, 0> ops = body.takeOps(entry);
    const auto isFixedSlot = [&](Op op) { return body[op].is(ll::Alloca) && integerOf(body, body[op].operand(0)); };
    if (static_cast<size_t>(llvm::count_if(ops, isFixedSlot)) != allocaCount)
      savedStack = builder.emit(ll::IntrStacksave, ll::pointerType(context, Sizes(call).layout().allocaSpace()));
    SmallVector<Op, 16> moved;
    for (const Op id : ops) {
      if (!isFixedSlot(id)) {
        builder.keep(id);
        continue;
      }
      const OpRef alloca = body[id];
      const bool isEmpty = integerOf(body, alloca.operand(0))->isZero();
      const Attr count = constantOf(body, alloca.operand(0)).value;
      moved.append({body.create(ll::Constant, alloca.operandType(0), {}, alloca.location(), {count}), id});
      alloca.operands()[0] = Value(moved.end()[-2].index);
      if (isEmpty || marked.contains(alloca.result())) continue;
      Builder(body, entry, alloca.location()).add(ll::IntrLifetimeStart, {}, {alloca.result()});
      slots.push_back(alloca.result());
    }
    llvm::append_range(site.entryOps, llvm::reverse(moved));
  }

  void leave(SmallVectorImpl<Block>& blocks) {
    const Block after = needsBlocks(site.callee) ? body.createBlock() : Block();
    for (const Block block : blocks) {
      const OpRef exit = body.terminator(block);
      if (!isReturn(exit)) continue;
      OpState branch(context, exit.is(ll::Return) ? ll::Br : isSpirv(exit) ? spirv::Branch : cf::Br, exit.location());
      branch.addSuccessor(after, exit.operands());
      Builder builder = replaceTerminator(body, block);
      if (savedStack) Builder(body, block, call.location()).add(ll::IntrStackrestore, {}, {savedStack});
      for (const Value slot : slots)
        Builder(body, block, body.node(slot).location).add(ll::IntrLifetimeEnd, {}, {slot});
      if (after) builder.add(branch);
      for (unsigned i = 0; i < call.resultCount() && !after; ++i) body.replace(call.result(i), exit.operand(i));
    }
    if (!after) return;
    blocks.push_back(after);
    for (unsigned i = 0; i < call.resultCount(); ++i)
      body.replace(call.result(i), body.addArgument(after, call.resultType(i), call.location()));
  }

  const CallSite& site;
  OpRef call;
  Context& context;
  Body &body, &source;
  Attr callPlace;
  std::optional<InlinedScopes> scopes;
  size_t allocaCount = 0;
  /// The slots that have lifetime markers already, and those that get them.
  DenseSet<Value> marked;
  SmallVector<Value, 8> slots;
  Value savedStack;
};

} // namespace

bool isReturn(OpRef op) {
  return op.is(ll::Return) || op.is(func::Return) || op.is(spirv::Return) || op.is(spirv::ReturnValue);
}

bool needsBlocks(OpRef callee) {
  const RegionRef region = callee.region();
  return region.blocks().size() > 1 || !isReturn(region.body->terminator(region.entry()));
}

SmallVector<Block, 8> copyCallee(const CallSite& site) { return Copier(site).run(); }

} // namespace skerry::mlir
