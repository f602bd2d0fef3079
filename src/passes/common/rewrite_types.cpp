#include "passes/common/rewrite_types.h"

#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/types.h"
#include "ir/walk.h"

namespace skerry {

TypeRewriter::TypeRewriter(Context& context, std::function<Attr(Attr)> replace)
    : rewrite(context, [this, replace = std::move(replace)](Attr node) {
        if (const Attr replacement = replace(node)) return replacement;
        if (!node.is(ll::Struct) || !node.isNamed() || ll::isOpaqueStruct(node.asType())) return Attr();
        const Attr fields = rewrite(node.child(0));
        return fields == node.child(0) ? node : fields;
      }) {}

void rewriteTypes(OpRef module, std::function<Attr(Attr)> replace) {
  TypeRewriter rewrite(module.context(), std::move(replace));
  forEachOp(module.region(), [&](OpRef op) {
    if (const auto variable = op.as<ll::GlobalOp>()) {
      variable.setGlobalType(rewrite(variable.globalType()));
    } else if (const auto function = op.as<ll::FuncOp>()) {
      function.setFunctionType(rewrite(function.functionType()));
      op.setAttr(Common::ArgAttrs, rewrite(op.attr(Common::ArgAttrs)));
    } else if (!op.is(ll::Alias)) {
      return;
    }
    Body& body = *op.region().body;
    for (uint32_t i = 0; i < body.nodeCount(); ++i) {
      Node& node = body.node(Value(i));
      node.type = rewrite(node.type);
      if (node.opcode == ll::Alloca || node.opcode == ll::Gep || node.opcode == ll::Call)
        node.storedAttrs = rewrite(node.storedAttrs);
    }
  });
}

} // namespace skerry
