// Sends an edge past a short block whose branch it decides, as when `&&` or an early exit has left a flag.
#include "dialects/llvm/arithmetic.h"
#include "passes/common/edit.h"
#include "passes/optimize/copy_blocks.h"
#include "passes/optimize/passes.h"

namespace skerry {
namespace {

constexpr unsigned copyBudget = 3;
/// Each copy has all the edges at first.
constexpr size_t mostSuccessors = 16;

/// The bits that `value`, which is used in the block that `edge` goes to, has when it is entered that way.
std::optional<uint64_t> valueAlong(Body& body, Edge edge, Value value, unsigned depth = 2) {
  const Block block = body.successors(edge.from)[edge.index].block;
  if (!isInteger(body.type(value)) || !ll::fitsInWord(body.type(value))) return std::nullopt;
  const OpRef op = body.definition(value);
  if (body.blockOf(value) != block || !op) {
    const auto bits = ll::constantBits(body, body.blockOf(value) == block ? passedAlong(body, edge, value) : value);
    return bits ? std::optional(bits->getZExtValue()) : std::nullopt;
  }
  if (depth == 0 || (!op.is(ll::ICmp) && !op.is(ll::Xor) && !op.is(ll::And))) return std::nullopt;
  const auto a = valueAlong(body, edge, op.operand(0), depth - 1), b = valueAlong(body, edge, op.operand(1), depth - 1);
  const std::optional<ll::ScalarOp> scalar = a && b ? ll::ScalarOp::of(op) : std::nullopt;
  return a && b && scalar ? std::optional(ll::evaluate(*scalar, {*a, *b}).bits) : std::nullopt;
}

struct Shortcut {
  Block block;
  unsigned successor = 0;
  Edge edge;
};

/// Going past a loop's header would give the loop a second entry, and going to one would give it another latch.
void findShortcuts(FunctionState& function, Block block, SmallVectorImpl<Shortcut>& shortcuts) {
  Body& body = function.body;
  const OpRef branch = body.terminator(block);
  if (body.arguments(block).empty() || branch.successors().size() < 2 || branch.successors().size() > mostSuccessors ||
      !isCheapToCopy(function, block, copyBudget))
    return;
  const Cfg& cfg = function.cfg();
  if (llvm::any_of(cfg.predecessors(block), [&](Edge edge) { return isRetreating(cfg, edge.from, block); })) return;
  for (const Edge edge : cfg.predecessors(block))
    if (const std::optional<uint64_t> bits = valueAlong(body, edge, branch.operand(0)))
      if (const unsigned taken = edgeTakenFor(branch, *bits);
          !isRetreating(cfg, block, branch.successors()[taken].block))
        shortcuts.push_back({block, taken, edge});
}

} // namespace

bool threadJumps(FunctionState& function) {
  Body& body = function.body;
  const bool hadUnreachable = removeUnreachableBlocks(function);
  SmallVector<Shortcut, 8> shortcuts;
  // Later blocks first: then a block's edges have been moved before it is copied.
  if (function.region.blocks().size() > 2)
    for (const Block block : llvm::reverse(function.cfg().order().drop_front()))
      findShortcuts(function, block, shortcuts);
  if (shortcuts.empty()) return hadUnreachable;

  IdMap<Block, BlockCopier::Group> groups(body.blockCount());
  for (const Shortcut& shortcut : shortcuts) groups[shortcut.block] = BlockCopier::Group(shortcut.block.index);
  BlockCopier copier(function, [&](Block block) { return groups[block]; });
  DenseMap<std::pair<Block, unsigned>, Block> copies;
  for (const auto& [block, successor, edge] : shortcuts) {
    Block& copy = copies[{block, successor}];
    if (!copy) keepOnlyEdge(body, copy = copier.copy(block).front(), successor);
    body.terminator(edge.from).successors()[edge.index].block = copy;
  }
  copier.finish();
  return true;
}

} // namespace skerry
