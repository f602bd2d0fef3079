// The sweep that puts new ops in the place of some old ones.
#pragma once

#include "ir/builder.h"

namespace skerry {

/// Offers each op of the region that `isCandidate` to `replace(builder, op)`, with its operands resolved. That either
/// returns false, having built nothing; or builds what stands for the op, calls Body::replace for its results and
/// returns true. It may leave the builder in a new block, which then gets the rest of the op's. New ops are not
/// offered, and the body is not settled.
template <class IsCandidate, class Replace>
void offerOps(RegionRef region, IsCandidate isCandidate, Replace replace) {
  Body& body = *region.body;
  for (size_t i = 0, count = region.blocks().size(); i < count; ++i) {
    const Block block = region.blocks()[i];
    if (llvm::none_of(body.ops(block), [&](Op id) { return isCandidate(body[id]); })) continue;
    Builder builder(body, block);
    for (const Op id : body.takeOps(block)) {
      const OpRef op = body[id];
      if (isCandidate(op)) {
        builder.location = op.location();
        body.resolveOperands(id);
        if (replace(builder, op)) {
          body.erase(id);
          continue;
        }
      }
      builder.keep(id);
    }
  }
}

/// `offerOps`, and then settles the body.
template <class IsCandidate, class Replace>
void replaceOps(RegionRef region, IsCandidate isCandidate, Replace replace) {
  offerOps(region, isCandidate, replace);
  region.body->settle();
}

} // namespace skerry
