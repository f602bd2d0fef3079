#include "ir/rewrite_attrs.h"

namespace skerry {

Attr AttrRewriter::operator()(Attr root) {
  if (!root) return root;
  SmallVector<std::pair<Attr, bool>, 16> pending{{root, false}};
  SmallVector<Attr, 16> children;
  while (!pending.empty()) {
    const auto [attr, entered] = pending.pop_back_val();
    if (entered) {
      children.clear();
      for (const Attr child : attr.children()) children.push_back(child ? done.lookup(child) : child);
      const bool same = attr.children() == ArrayRef(children);
      done[attr] = same ? attr : context.intern(attr.kind(), attr.value(), children, attr.bytes());
    } else if (done.contains(attr)) {
      continue;
    } else if (const Attr replacement = before(attr); replacement || attr.isNamed()) {
      done[attr] = replacement ? replacement : attr;
    } else {
      pending.emplace_back(attr, true);
      for (const Attr child : llvm::reverse(attr.children()))
        if (child) pending.emplace_back(child, false);
    }
  }
  return done.lookup(root);
}

} // namespace skerry
