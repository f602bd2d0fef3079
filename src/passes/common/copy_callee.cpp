#include "passes/common/copy_callee.h"

#include "analysis/addresses.h"
#include "analysis/functions.h"
#include "dialects/cf/ops.ops.h"
#include "dialects/func/ops.ops.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/spirv/structure.ops.h"
#include "ir/clone.h"
#include "passes/common/edit.h"
#include "passes/mlir/fold.h"

namespace skerry {

bool isReturn(OpRef op) {
  return op.is(ll::Return) || op.is(func::Return) || op.is(spirv::Return) || op.is(spirv::ReturnValue);
}

bool needsBlocks(OpRef callee) {
  const RegionRef region = callee.region();
  return region.blocks().size() > 1 || !isReturn(region.body->terminator(region.entry()));
}

SmallVector<Block, 8> CalleeCopier::copy(bool staysApart) {
  const RegionRef region = site.callee.region();
  Cloner cloner(source, body);
  for (const auto [parameter, argument] : llvm::zip(source.arguments(region.entry()), call.operands())) {
    const bool mayBeCopied = call.is(ll::Call) && ll::isPointer(source.type(parameter));
    const Attr byValue = mayBeCopied ? parameterAttr(source, parameter, "llvm.byval") : Attr();
    cloner.map(parameter, byValue ? passByValue(parameter, argument, byValue.asType()) : argument);
  }
  const Region holder = body.createRegion();
  cloner.cloneBlocks(region.blocks(), holder);
  adoptAll(region, {&body, holder});
  SmallVector<Block, 8> blocks(body.blocks(holder));
  if (allocaCount != 0) moveSlots(blocks.front());
  leave(blocks, staysApart || needsBlocks(site.callee));
  return blocks;
}

Value CalleeCopier::addSlot(Location location, Type pointer, Type type, uint64_t alignment, Type countType) {
  Builder builder(body, site.builder.block, location);
  const Value slot = ll::createSlot(builder, pointer, type, alignment, countType);
  for (unsigned i = 0; i < 2; ++i) site.entryOps.push_back(body.data(builder.block).ops.pop_back_val());
  return slot;
}

void CalleeCopier::limitLifetime(Builder builder, Value slot) {
  builder.add(ll::IntrLifetimeStart, {}, {slot});
  slots.push_back(slot);
}

void CalleeCopier::adoptAll(RegionRef originals, RegionRef copies) {
  const auto relocate = [&](Node& node) { node.location = relocated(node.location); };
  for (const auto [originalBlock, copiedBlock] : llvm::zip(originals.blocks(), copies.blocks())) {
    for (const Value argument : copies.body->arguments(copiedBlock)) relocate(copies.body->node(argument));
    for (const auto [from, to] : llvm::zip(originals.body->ops(originalBlock), copies.body->ops(copiedBlock))) {
      const OpRef original = (*originals.body)[from], copy = (*copies.body)[to];
      relocate(copy.node());
      for (unsigned i = 0; i < copy.regionCount(); ++i) adoptAll(original.region(i), copy.region(i));
      if (copies.body != &body) continue;
      note(copy);
      adopt(original, copy);
    }
  }
}

void CalleeCopier::note(OpRef copy) {
  allocaCount += copy.is(ll::Alloca) ? 1 : 0;
  if (copy.is(ll::IntrLifetimeStart) || copy.is(ll::IntrLifetimeEnd)) marked.insert(copy.operand(0));
  // It may now see the caller's slots.
  if (copy.is(ll::Call) && ll::CallOp(copy).tailCallKind() != ll::TailCallKind::notail)
    ll::CallOp(copy).setTailCallKind(ll::TailCallKind::none);
}

/// Sends the slots of a fixed size to the caller's entry block; the others are released on leaving.
void CalleeCopier::moveSlots(Block entry) {
  Builder builder(body, entry, call.location());
  const SmallVector<Op, 0> ops = body.takeOps(entry);
  const auto isFixedSlot = [&](Op op) { return body[op].is(ll::Alloca) && mlir::integerOf(body, body[op].operand(0)); };
  if (static_cast<size_t>(llvm::count_if(ops, isFixedSlot)) != allocaCount)
    savedStack = builder.emit(ll::IntrStacksave, ll::pointerType(context, allocaSpace()));
  SmallVector<Op, 16> moved;
  for (const Op id : ops) {
    if (!isFixedSlot(id)) {
      builder.keep(id);
      continue;
    }
    const OpRef alloca = body[id];
    const bool isEmpty = mlir::integerOf(body, alloca.operand(0))->isZero();
    const mlir::Constant count = mlir::constantOf(body, alloca.operand(0));
    const Opcode opcode = count.value ? ll::Constant : count.opcode;
    moved.append({body.create(opcode, alloca.operandType(0), {}, alloca.location(), {count.value}), id});
    alloca.operands()[0] = Value(moved.end()[-2].index);
    if (!isEmpty && !marked.contains(alloca.result())) limitLifetime({body, entry, alloca.location()}, alloca.result());
  }
  llvm::append_range(site.entryOps, llvm::reverse(moved));
}

void CalleeCopier::leave(SmallVectorImpl<Block>& blocks, bool staysApart) {
  const Block after = staysApart ? body.createBlock() : Block();
  for (const Block block : blocks) {
    const OpRef exit = body.terminator(block);
    if (!isReturn(exit)) continue;
    OpState branch(context,
                   exit.is(ll::Return)   ? ll::Br
                   : mlir::isSpirv(exit) ? spirv::Branch
                                         : cf::Br,
                   exit.location());
    branch.addSuccessor(after, exit.operands());
    Builder builder = replaceTerminator(body, block);
    if (savedStack) Builder(body, block, call.location()).add(ll::IntrStackrestore, {}, {savedStack});
    for (const Value slot : slots) Builder(body, block, body.node(slot).location).add(ll::IntrLifetimeEnd, {}, {slot});
    if (after) builder.add(branch);
    for (unsigned i = 0; i < call.resultCount() && !after; ++i) body.replace(call.result(i), exit.operand(i));
  }
  if (!after) return;
  blocks.push_back(after);
  for (unsigned i = 0; i < call.resultCount(); ++i)
    body.replace(call.result(i), body.addArgument(after, call.resultType(i), call.location()));
}

} // namespace skerry
