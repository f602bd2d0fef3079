#include "passes/optimize/unrolling.h"

#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/metadata.ops.h"
#include "passes/optimize/copy_blocks.h"
#include "passes/optimize/cost.h"

namespace skerry {
namespace {

using LoopField = ll::LoopAnnotationAttr::Field;
using UnrollField = ll::LoopUnrollAttr::Field;

void readRequest(LoopSurvey& survey, Attr annotation) {
  if (!annotation) return;
  const auto isSet = [](Attr flag) { return flag && flag.value() != 0; };
  if (isSet(annotation.child(LoopField::disableNonforced))) survey.request = UnrollRequest::Forbidden;
  const Attr unroll = annotation.child(LoopField::unroll);
  if (!unroll) return;
  const Attr disable = unroll.child(UnrollField::disable), count = unroll.child(UnrollField::count);
  if (isSet(disable) || (count && count.value() <= 1))
    survey.request = UnrollRequest::Forbidden;
  else if (disable || count || isSet(unroll.child(UnrollField::full)))
    survey.request = UnrollRequest::Asked;
  if (count) survey.requestedCount = static_cast<unsigned>(std::min<uint64_t>(count.value(), UINT16_MAX));
  survey.allowsRemainder = !isSet(unroll.child(UnrollField::runtimeDisable));
}

} // namespace

LoopSurvey surveyLoop(FunctionState& function, Loop loop) {
  Body& body = function.body;
  const Loops& loops = function.loops();
  LoopSurvey found;
  for (const Block block : loops.blocks(loop)) {
    for (const Op id : body.ops(block)) {
      const OpRef op = body[id];
      found.size += codeSize(op);
      found.isConvergent |= function.effectsOf(op).convergent;
      found.hasCall |= op.is(ll::Call);
      found.canCopy &= canCopy(op);
    }
    found.opCount += body.ops(block).size();
    for (const Successor& edge : body.successors(block)) {
      found.exitCount += loops.contains(loop, edge.block) ? 0 : 1;
      if (edge.block == loops.header(loop)) readRequest(found, body.terminator(block).attr(Common::LoopAnnotation));
    }
  }
  return found;
}

void redirectBackEdges(Body& body, ArrayRef<Block> iteration, Block next) {
  for (const Block block : iteration) {
    const OpRef branch = body.terminator(block);
    for (Successor& edge : branch.successors()) {
      if (edge.block != iteration.front()) continue;
      edge.block = next;
      if (branch.attr(Common::LoopAnnotation)) branch.setAttr(Common::LoopAnnotation, {});
    }
  }
}

} // namespace skerry
