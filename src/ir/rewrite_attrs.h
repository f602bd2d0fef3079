// Substitution inside attributes, types and locations.
#pragma once

#include "ir/context.h"

#include <functional>

namespace skerry {

/// Rebuilds nodes from the leaves up, without recursion, and remembers each answer. It does not enter named nodes.
class AttrRewriter {
public:
  /// `before` may give a node's replacement, which is not entered, or null to go on into its children.
  AttrRewriter(Context& context, std::function<Attr(Attr)> before) : context(context), before(std::move(before)) {}

  Attr operator()(Attr root);

private:
  Context& context;
  std::function<Attr(Attr)> before;
  DenseMap<Attr, Attr> done;
};

} // namespace skerry
