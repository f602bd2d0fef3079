// Names are given in the order in which custom syntax mentions things, so an op that holds something new is printed on
// trial, with an observer in place of the text. Most ops hold nothing new, and are passed over.
#include "text/aliases.h"

#include "ir/generic_form.h"
#include "text/printer_state.h"
#include "text/syntax.h"

namespace skerry {
namespace {

constexpr size_t longestPlainTuple = 16;

/// Empty if the node gets no alias.
std::string_view stemOf(Attr node) {
  if (isDialectKind(node.kind())) return syntax::rowOf(node.kind()).alias();
  switch (node.kind()) {
  case kind::AffineMap: return "map";
  case kind::IntegerSet: return "set";
  case kind::Distinct: return node.child(0) == unitAttr ? "" : "distinct";
  case kind::TupleType: return node.children().size() > longestPlainTuple ? "tuple" : "";
  default: return isLocation(node) ? "loc" : "";
  }
}

class AliasFinder final : public PrintObserver {
public:
  AliasFinder(Context& context, const PrintOptions& options) : context(context), options(options), trial(options) {
    trial.state().observer = this;
    trial.state().context = &context;
  }

  void visitOp(OpRef op) {
    if (options.debugInfo) visit(locationAttr(context, op.location()), true);
    if (options.generic || syntax::rowOf(op.opcode()).run == 0) return visitGenericOp(op);
    if (!holdsSomethingNew(op)) return visitRegions(op);
    printOpSyntax(trial, op);
    trial.out.truncate(0);
    if (const Attr stored = op.attrs().stored; stored.is(kind::OpAttrs)) factsOf(stored).isNew = false;
  }

  std::vector<Alias> aliases() {
    std::vector<std::tuple<unsigned, bool, std::string_view, size_t>> order;
    for (const Attr node : found)
      order.emplace_back(unsigned{facts[node.id()].depth}, !node.isType(), stemOf(node), order.size());
    llvm::sort(order);
    std::vector<Alias> result;
    DenseMap<llvm::StringRef, unsigned> counts;
    for (const auto& [depth, isAttribute, stem, index] : order) {
      const Attr node = found[index];
      std::string name = std::string(isAttribute ? "#" : "!").append(stem);
      if (const unsigned number = counts[stem]++) name += std::to_string(number);
      result.push_back({node, std::move(name), bool(facts[node.id()].isNew)});
    }
    return result;
  }

private:
  struct Facts {
    uint32_t depth : 29 = 0; ///< Of the aliases in it, itself included; as MLIR counts it.
    uint32_t holdsAlias : 1 = 0;
    uint32_t isVisited : 1 = 0;
    uint32_t isNew : 1 = 0; ///< It holds an alias, and has been seen at most in ops' own locations.
  };

  /// A node whose parts are being visited: those from `firstPart` in `parts`, of which `nextPart` is next.
  struct Frame {
    Attr node;
    size_t firstPart, nextPart;
    uint32_t depth = 0;
  };

  Facts& factsOf(Attr node) {
    if (facts.size() <= node.id()) [[unlikely]]
      addFacts();
    return facts[node.id()];
  }

  [[gnu::noinline]] void addFacts() {
    // Children are older than their parents, except for a named node's.
    while (facts.size() < context.attrCount()) {
      const Attr next = context.attr(static_cast<uint32_t>(facts.size()));
      const auto holdsAlias = [&](Attr child) { return child && facts[child.id()].holdsAlias; };
      const bool holds = next && (next.isNamed() || !stemOf(next).empty() || llvm::any_of(next.children(), holdsAlias));
      facts.push_back({0, holds, false, holds});
    }
  }

  bool isNew(Attr node) { return node && factsOf(node).isNew; }

  bool holdsSomethingNew(OpRef op) {
    for (unsigned i = 0; i < op.resultCount(); ++i)
      if (isNew(op.resultType(i))) return true;
    return isNew(op.attrs().stored) ||
           llvm::any_of(op.operands(), [&](Value operand) { return isNew(op.body().type(operand)); });
  }

  /// One sweep over memory, which is much quicker than a walk.
  bool mayHoldSomethingNew(Body& body) {
    return body.hasInnerBodies() || llvm::any_of(llvm::seq(body.nodeCount()), [&](uint32_t index) {
             const Node& node = body.node(Op(index));
             return node.opcode != pseudo::Erased && (isNew(node.type) || isNew(node.storedAttrs));
           });
  }

  void visitRegions(OpRef op) {
    for (unsigned i = 0; i < op.regionCount(); ++i) observeRegion(op.region(i), {});
  }

  void visitGenericOp(OpRef op) {
    visitRegions(op);
    if (!holdsSomethingNew(op)) return;
    for (const Value operand : genericOperands(op)) visit(op.body().type(operand));
    for (unsigned i = 0; i < op.resultCount(); ++i) visit(op.resultType(i));
    SmallVector<NamedAttr, 8> attrs(entries(op.discardableAttrs()));
    if (!op.is(pseudo::Unregistered)) attrs.append(genericProperties(op));
    llvm::sort(attrs, [](const NamedAttr& a, const NamedAttr& b) { return a.name.bytes() < b.name.bytes(); });
    for (const NamedAttr& attr : attrs) visit(attr.value);
    // MLIR makes no aliases for these. But a location among them must be defined first, if it has one as an op's own.
    if (op.is(pseudo::Unregistered) && options.debugInfo && op.attrs().slot(1)) visit(op.attrs().slot(1));
  }

  void observeGenericOp(OpRef op) override { visitGenericOp(op); }

  void observeArgument(Body& body, Value argument) override {
    visit(body.type(argument));
    if (options.debugInfo) visit(locationAttr(context, body.node(argument).location));
  }

  void observeRegion(RegionRef region, const RegionStyle& style) override {
    Body& body = *region.body;
    if (options.skipRegions || (!options.debugInfo && !body.data(region.id).parent && !mayHoldSomethingNew(body)))
      return;
    for (const Block block : region.blocks()) {
      if (style.entryArguments || block != region.entry())
        for (const Value argument : body.arguments(block)) observeArgument(body, argument);
      for (const Op op : body.ops(block)) visitOp(body[op]);
    }
  }

  void observe(Attr node) override {
    if (frames.empty())
      visit(node);
    else if (factsOf(node).holdsAlias)
      parts.push_back(node);
  }

  /// Chains of aliases can be far deeper than the stack.
  void visit(Attr root, bool canDefer = false) {
    for (enter(root, canDefer); !frames.empty();) {
      if (Frame& frame = frames.back(); frame.nextPart < parts.size()) {
        enter(parts[frame.nextPart++], canDefer);
        continue;
      }
      const Frame done = frames.pop_back_val();
      parts.truncate(done.firstPart);
      if (done.depth != 0) facts[done.node.id()].depth = done.depth + 1;
      deepenParent(done.node);
    }
  }

  void enter(Attr node, bool canDefer) {
    Facts& known = factsOf(node);
    if (!known.isNew || (known.isVisited && canDefer)) return deepenParent(node);
    if (!known.isVisited && !stemOf(node).empty()) {
      found.push_back(node);
      known.depth = 1;
    }
    known.isVisited = true;
    known.isNew = canDefer;
    frames.push_back({node, parts.size(), parts.size()});
    collectParts(node);
  }

  void deepenParent(Attr node) {
    uint32_t depth = facts[node.id()].depth;
    if (frames.empty() || depth == 0) return;
    // To MLIR, a type that stands as an attribute is wrapped in one, which is a level too.
    const Attr parent = frames.back().node;
    if (node.isType() && !parent.isType() && !isDialectKind(parent.kind()) && !typeOf(parent)) ++depth;
    frames.back().depth = std::max(frames.back().depth, depth);
  }

  void collectParts(Attr node) {
    if (isDialectKind(node.kind())) {
      const size_t size = trial.out.size();
      const SmallVector<Attr, 4> open = std::exchange(trial.openNodes, {});
      trial.afterMnemonic(node);
      trial.openNodes = open;
      trial.out.truncate(size);
    } else if (!node.is(kind::NameLoc) || node.child(1) != unknownLoc) {
      for (const Attr child : node.children())
        if (child) observe(child);
    }
  }

  Context& context;
  const PrintOptions& options;
  OpPrinter trial;
  std::vector<Facts> facts;
  std::vector<Attr> found;
  SmallVector<Frame, 8> frames;
  SmallVector<Attr, 16> parts;
};

} // namespace

std::vector<Alias> findAliases(OpRef root, const PrintOptions& options) {
  AliasFinder finder(root.context(), options);
  finder.visitOp(root);
  return finder.aliases();
}

} // namespace skerry
