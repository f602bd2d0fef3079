#include "ir/verifier.h"

#include "ir/dominance.h"
#include "ir/symbol_table.h"
#include "ir/verify_row.h"
#include "ir/walk.h"

namespace skerry {
namespace {

bool mayLackTerminator(OpRef parent, RegionRef region) {
  return region.blocks().size() == 1 && (parent.is(pseudo::Unregistered) || parent.has(NoTerminator));
}

bool isGraphRegion(OpRef parent, RegionRef region) {
  return region.blocks().size() == 1 && (parent.is(pseudo::Unregistered) || parent.has(GraphRegions));
}

void verifySuccessors(OpRef op) {
  Body& body = op.body();
  const Region region = body.data(op.block()).region;
  for (const auto [number, edge] : llvm::enumerate(op.successors())) {
    if (body.data(edge.block).region != region) fail(op, "branches to a block of another region");
    if (edge.block == body.blocks(region).front())
      fail(op.parent(), "has a region whose entry block is the target of a branch");
    if (op.is(pseudo::Unregistered)) continue;
    const ArrayRef<Value> parameters = body.arguments(edge.block);
    if (parameters.size() != edge.count)
      fail(op, "passes {} values to successor {}, which takes {}", edge.count, number, parameters.size());
    for (const auto [argument, parameter] : llvm::zip(op.argumentsOf(edge), parameters))
      if (body.type(argument) != body.type(parameter))
        fail(op, "passes {} to argument {} of successor {}, which is {}", body.type(argument), body.numberOf(parameter),
             number, body.type(parameter));
  }
}

void verifySymbol(OpRef op) {
  if (!symbolName(op)) return;
  if (const Attr visibility = op.attr("sym_visibility")) {
    const std::string_view text = visibility.is(kind::String) ? visibility.bytes() : "";
    if (text != "public" && text != "private" && text != "nested")
      fail(op, R"(has the visibility {}; it must be "public", "private" or "nested")", visibility);
  }
  if (const OpRef parent = op.parent(); parent && !parent.is(pseudo::Unregistered) && !parent.has(SymbolTable))
    fail(op, "defines a symbol inside '{}', which is no symbol table", parent.name());
}

/// Checks that each value in one body is defined before it is used, by walking dominator trees.
class DominanceChecker {
public:
  explicit DominanceChecker(Body& body) : body(body), visible(body.nodeCount(), false) {}

  void check(OpRef parent, RegionRef region) {
    if (region.blocks().size() == 1) {
      if (isGraphRegion(parent, region)) setVisible(region.entry(), true);
      checkBlock(region.entry());
      if (body.data(region.id).parent) setVisible(region.entry(), false);
      return;
    }
    const Cfg cfg(region);
    const DominatorTree tree(cfg);
    SmallVector<Block, 16> open;
    for (const Block block : tree.preorder()) {
      while (open.size() > tree.depth(block)) setVisible(open.pop_back_val(), false);
      checkBlock(open.emplace_back(block));
    }
    for (const Block block : open) setVisible(block, false);
  }

private:
  void setVisible(OpRef op, bool value) {
    for (unsigned i = 0; i < op.resultCount(); ++i) visible[op.result(i)] = value;
  }

  void setVisible(Block block, bool value) {
    for (const Value argument : body.arguments(block)) visible[argument] = value;
    for (const Op op : body.ops(block)) setVisible(body[op], value);
  }

  void checkBlock(Block block) {
    for (const Value argument : body.arguments(block)) visible[argument] = true;
    for (const Op id : body.ops(block)) {
      const OpRef op = body[id];
      for (const Value& operand : op.operands())
        if (!visible[operand])
          throw Error(op.location(), format("operand {} of '{}' is used where its definition may not have run",
                                            &operand - op.operands().data(), op.name()))
              .note(body.node(operand).location, "it is defined here");
      for (unsigned i = 0; i < op.regionCount() && !op.has(Isolated); ++i) check(op, op.region(i));
      setVisible(op, true);
    }
  }

  Body& body;
  IdMap<Value, bool> visible;
};

/// All that the checks against a row look at, for small ops that were met lately. Most ops are like an earlier one.
class RowMemo {
public:
  bool seenBefore(OpRef op) {
    const Node& node = op.node();
    if (node.operandCount == Node::isWide) return false;
    Entry key{node.flags | uint64_t(node.opcode) << 32, idOf(node.type), idOf(node.storedAttrs), {}};
    uint64_t hash = key.opcodeAndFlags + key.result * 31ULL + key.attrs * 1021ULL;
    for (unsigned i = 0; i < node.operandCount; ++i)
      hash = hash * 37 + (key.operands[i] = op.body().type(node.words[i]).id());
    return std::exchange(entries[hash * 0x9E3779B97F4A7C15 >> 56], key) == key;
  }

private:
  struct Entry {
    uint64_t opcodeAndFlags = 0;
    uint32_t result = 0, attrs = 0;
    std::array<uint32_t, Node::inlineOperands> operands = {};

    bool operator==(const Entry&) const = default;
  };

  static uint32_t idOf(Attr attr) { return attr ? attr.id() : 0; }

  std::array<Entry, 256> entries;
};

class Verifier {
public:
  void run(OpRef root) {
    verifyOp(root);
    verifySymbolUses(0);
    if (!root.has(Isolated)) verifyDominance(root);
  }

private:
  void verifyOp(OpRef op) {
    const OpDef& def = op.def();
    if (!op.is(pseudo::Unregistered) && !checkedRows.seenBefore(op)) verifyAgainstRow(op);
    if (def.has(SingleBlock))
      for (unsigned i = 0; i < op.regionCount(); ++i)
        if (op.region(i).blocks().size() > 1) fail(op, "may have only one block in region {}", i);
    if (def.has(Symbol)) verifySymbol(op);
    if (!op.successors().empty() && op.block()) verifySuccessors(op);
    if (def.verify) def.verify(op);
    if (op.discardableAttrs() || def.has(FunctionLike)) verifyDialectAttributes(op);
    if (def.verifySymbols) symbolUsers.push_back(op);
    if (op.regionCount() != 0) verifyRegions(op);
  }

  void verifyRegions(OpRef op) {
    const size_t firstUser = symbolUsers.size();
    for (unsigned i = 0; i < op.regionCount(); ++i)
      for (const Block block : op.region(i).blocks()) verifyBlock(op, op.region(i), block);
    if (op.has(SymbolTable)) {
      verifySymbolTable(op);
      verifySymbolUses(firstUser);
    }
    if (op.has(Isolated)) verifyDominance(op);
  }

  void verifyBlock(OpRef parent, RegionRef region, Block block) {
    Body& body = *region.body;
    const ArrayRef<Op> ops = body.ops(block);
    if (ops.empty() && !mayLackTerminator(parent, region)) fail(parent, "has an empty block, which needs a terminator");
    for (const Op id : ops) {
      const OpRef op = body[id];
      const bool isLast = id == ops.back();
      assert(op.block() == block && !op.is(pseudo::Erased));
      if (!isLast && (op.has(Terminator) || !op.successors().empty())) fail(op, "must be the last op of its block");
      verifyOp(op);
      if (isLast && !op.has(Terminator) && !op.is(pseudo::Unregistered) && !mayLackTerminator(parent, region))
        fail(op, "ends a block, but is no terminator");
    }
  }

  void verifySymbolTable(OpRef table) {
    if (table.region().blocks().size() != 1) fail(table, "is a symbol table, and needs exactly one block");
    const Symbols& known = symbols.of(table);
    forEachOp(table.region(), [&](OpRef op) {
      if (const Attr name = symbolName(op); name && known.find(name) != op)
        throw Error(op.location(), format("the symbol {} is defined twice", name))
            .note(known.find(name).location(), "it is first defined here");
    });
  }

  void verifySymbolUses(size_t first) {
    for (const OpRef user : llvm::drop_begin(symbolUsers, first)) user.def().verifySymbols(user, symbols);
    symbolUsers.truncate(first);
  }

  static void verifyDominance(OpRef op) {
    for (unsigned i = 0; i < op.regionCount(); ++i)
      if (!op.region(i).empty()) DominanceChecker(*op.region(i).body).check(op, op.region(i));
  }

  RowMemo checkedRows;
  SymbolTables symbols;
  SmallVector<OpRef, 0> symbolUsers;
};

} // namespace

void verify(OpRef root) { Verifier().run(root); }

} // namespace skerry
