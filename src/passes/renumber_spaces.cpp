#include "passes/renumber_spaces.h"

#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/types.h"
#include "ir/replace_ops.h"
#include "ir/rewrite_attrs.h"
#include "ir/symbol_table.h"
#include "ir/walk.h"

namespace skerry {
namespace {

class Renumbering {
public:
  Renumbering(OpRef module, const SpaceNumbers& numbers)
      : context(module.context()), numbers(numbers), symbols(module),
        rewrite(context, [this](Attr node) { return replacement(node); }) {}

  void changeSymbol(OpRef op) {
    if (const auto function = op.as<ll::FuncOp>()) function.setFunctionType(rewrite(function.functionType()).asType());
    const auto variable = op.as<ll::GlobalOp>();
    if (!variable) return;
    variable.setGlobalType(rewrite(variable.globalType()).asType());
    variable.setAddrSpace(renumbered(numbers.variables, variable.addrSpace()));
  }

  void changeBody(OpRef op) {
    if (!op.is(ll::Func) && !op.is(ll::Global) && !op.is(ll::Alias)) return;
    op.setAttr(Common::ArgAttrs, rewrite(op.attr(Common::ArgAttrs)));
    Body& body = *op.region().body;
    for (uint32_t i = 0; i < body.nodeCount(); ++i) {
      Node& node = body.node(Value(i));
      node.type = rewrite(node.type).asType();
      if (node.opcode == ll::Alloca || node.opcode == ll::Gep || node.opcode == ll::Call)
        node.storedAttrs = rewrite(node.storedAttrs);
    }
    replaceOps(
        op.region(), [](OpRef each) { return each.is(ll::AddressOf) || each.is(ll::AddrSpaceCast); },
        [&](Builder& builder, OpRef each) { return mendCast(builder, each); });
  }

private:
  static unsigned renumbered(const std::array<unsigned, 6>& table, unsigned space) {
    return space < table.size() ? table[space] : space;
  }

  /// A named struct that changes loses its name.
  Attr replacement(Attr node) {
    if (node.is(ll::Pointer))
      return ll::pointerType(context, renumbered(numbers.pointers, ll::addressSpace(node.asType())));
    if (!node.is(ll::Struct) || !node.isNamed() || ll::isOpaqueStruct(node.asType())) return {};
    const Attr fields = rewrite(node.child(0));
    return fields == node.child(0) ? node : fields;
  }

  bool mendCast(Builder& builder, OpRef op) {
    if (op.is(ll::AddrSpaceCast)) {
      if (op.operandType(0) != op.resultType()) return false;
      builder.body.replace(op.result(), op.operand(0));
      return true;
    }
    const auto variable = symbols.find(leafName(ll::AddressOfOp(op).globalName())).as<ll::GlobalOp>();
    if (!variable || variable.addrSpace() == ll::addressSpace(op.resultType())) return false;
    const Value own =
        builder.add(ll::AddressOf, ll::pointerType(context, variable.addrSpace()), {}, op.attrs()).result();
    builder.body.replace(op.result(), builder.emit(ll::AddrSpaceCast, op.resultType(), {own}));
    return true;
  }

  Context& context;
  const SpaceNumbers& numbers;
  Symbols symbols;
  AttrRewriter rewrite;
};

} // namespace

void renumberSpaces(OpRef module, const SpaceNumbers& numbers) {
  Renumbering renumbering(module, numbers);
  forEachOp(module.region(), [&](OpRef op) { renumbering.changeSymbol(op); });
  forEachOp(module.region(), [&](OpRef op) { renumbering.changeBody(op); });
}

void openClToPortableSpaces(OpRef module) {
  if (module.attr(portableMark)) return;
  renumberSpaces(module, {.pointers = {0, 1, 4, 3, 0, 1}, .variables = {0, 1, 4, 3, 1, 1}});
  module.setAttr(portableMark, unitAttr);
}

} // namespace skerry
