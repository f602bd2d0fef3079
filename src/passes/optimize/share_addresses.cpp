// Computes once the parts that addresses have in common, where value numbering cannot.
#include "analysis/addresses.h"
#include "analysis/known_bits.h"
#include "passes/common/edit.h"
#include "passes/optimize/passes.h"

namespace skerry {
namespace {

bool isIndexedAddress(OpRef op) {
  return op.is(ll::Gep) && op.operands().size() == 2 && ll::isPointer(op.resultType());
}

/// Makes `first` available in `block`, moving it up by one block at most.
bool makeAvailable(FunctionState& function, OpRef first, Block block) {
  Body& body = function.body;
  const DominatorTree& dominators = function.dominators();
  const Block home = first.block(), above = dominators.parent(home);
  if (dominators.dominates(home, block)) return true;
  if (!dominators.dominates(above, block) || function.loops().of(above) != function.loops().of(home) ||
      llvm::any_of(first.operands(), [&](Value operand) { return body.blockOf(body.resolve(operand)) == home; }))
    return false;
  llvm::erase(body.data(home).ops, first.id());
  body.insert(above, body.ops(above).size() - 1, first.id());
  return true;
}

class IndexScaler {
public:
  explicit IndexScaler(FunctionState& function) : function(function), body(function.body), loops(function.loops()) {}

  bool run() {
    bool changed = false;
    for (Loop loop(0); loop.index < loops.count(); ++loop.index)
      for (const Block block : loops.isInnermost(loop) ? loops.blocks(loop) : ArrayRef<Block>())
        changed |= scaleIn(block, loop);
    return changed;
  }

private:
  using Term = std::pair<Value, int64_t>;
  struct Product {
    unsigned uses = 0;
    Value bytes;
  };

  /// Of a global or generic address that is a base plus a 32-bit index times a power of two.
  std::optional<Term> termOf(OpRef op) const {
    if (!isIndexedAddress(op) || op.operandType(1) != types::i32 || !hasFixedSize(ll::GepOp(op).elemType()))
      return std::nullopt;
    const unsigned space = ll::addressSpace(op.resultType());
    if ((space != 0 && space != function.module.target.globalSpace) || function.layout.indexBits(space) != 64)
      return std::nullopt;
    const ll::GepOffset offset = ll::offsetOfGep(op, function.layout);
    if (offset.constant != 0 || offset.terms.size() != 1) return std::nullopt;
    const int64_t scale = offset.terms[0].scale;
    return scale > 1 && llvm::isInt<32>(scale) && llvm::isPowerOf2_64(scale) ? std::optional(Term(op.operand(1), scale))
                                                                             : std::nullopt;
  }

  static Value scaled(Builder& builder, Value index, int64_t scale) {
    const Type type = builder.body.type(index);
    return builder.emit(ll::Shl, type, {index, ll::integerConstant(builder, type, llvm::Log2_64(scale))});
  }

  /// The term's bytes, computed before the loop, if they are invariant and fit the one register that the index had.
  Value hoist(Term term, Loop loop, Location location) {
    const auto [index, scale] = term;
    const Block before = function.dominators().parent(loops.header(loop));
    if (loops.contains(loop, body.blockOf(index)) || loops.of(before) != loops.parent(loop)) return {};
    if (!known) known.emplace(function.op, function.layout, function.module.symbols);
    if (!llvm::isUInt<32>(known->find(index).possible(32) * scale)) return {};
    Value bytes;
    buildAtEnd(body, before, location, [&](Builder& builder) { bytes = scaled(builder, term.first, term.second); });
    return bytes;
  }

  bool scaleIn(Block block, Loop loop) {
    llvm::SmallDenseMap<Term, Product, 16> products;
    for (const Op id : body.ops(block))
      if (const std::optional<Term> term = termOf(body[id])) ++products[*term].uses;
    if (products.empty()) return false;
    bool changed = false;
    Builder builder(body, block);
    for (const Op id : body.takeOps(block)) {
      const OpRef op = body[id];
      builder.location = op.location();
      const std::optional<Term> term = termOf(op);
      if (term && !products[*term].bytes) {
        Product& product = products[*term];
        if (const Value narrow = hoist(*term, loop, op.location()))
          product.bytes = builder.emit(ll::ZExt, types::i64, {narrow});
        else if (product.uses > 1)
          product.bytes = scaled(builder, builder.emit(ll::SExt, types::i64, {term->first}), term->second);
      }
      if (const Value bytes = term ? products[*term].bytes : Value()) {
        body.replace(op.result(), ll::offsetPointer(builder, op.operand(0), bytes));
        body.erase(id);
        changed = true;
      } else {
        builder.keep(id);
      }
    }
    return changed;
  }

  FunctionState& function;
  Body& body;
  const Loops& loops;
  std::optional<KnownBitsTable> known;
};

} // namespace

bool mergeAddresses(FunctionState& function) {
  constexpr size_t fewestBlocks = 4, longestBlock = 32;
  if (function.region.blocks().size() < fewestBlocks) return false;
  Body& body = function.body;
  DenseMap<std::tuple<Value, Value, Attr>, Op> latest;
  SmallVector<Op, 8> addresses;
  bool changed = false;
  for (const Block block : function.cfg().order()) {
    if (body.ops(block).size() > longestBlock) continue;
    addresses.clear();
    llvm::copy_if(body.ops(block), std::back_inserter(addresses), [&](Op op) { return isIndexedAddress(body[op]); });
    for (const Op id : addresses) {
      const OpRef op = body[id];
      Op& first = latest[{body.resolve(op.operand(0)), body.resolve(op.operand(1)), op.attrs().stored}];
      if (!first || !makeAvailable(function, body[first], block)) {
        first = id;
        continue;
      }
      body[first].node().flags &= op.node().flags;
      body.replace(op.result(), body[first].result());
      body.erase(id);
      changed = true;
    }
  }
  body.settle();
  return changed;
}

bool scaleIndices(FunctionState& function) {
  if (!function.hasLoops() || !IndexScaler(function).run()) return false;
  function.body.settle();
  return true;
}

} // namespace skerry
