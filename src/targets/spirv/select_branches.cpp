// Control flow: OpenCL takes the blocks as they are, and Vulkan nested selections and loops.
#include "dialects/llvm/instructions.ops.h"
#include "targets/spirv/select.h"

namespace skerry::spirv {

/// Where the end of a sequence, or a break, goes.
struct Selector::Exit {
  Block block;
  /// What goes along besides the branch's own arguments.
  ArrayRef<Value> exported;
  bool isLoopHeader = false;
};

/// A region's values cannot be seen after it, so those that are needed there become its results.
class Selector::Exports {
public:
  explicit Exports(FunctionState& kernel)
      : body(kernel.body), dominators(kernel.dominators()), positions(kernel.region, 0), lastUse(body.nodeCount()) {
    for (const auto [position, block] : llvm::enumerate(kernel.region.blocks())) {
      positions[block] = position;
      for (const Op op : body.ops(block))
        for (const Value operand : body.operands(op)) {
          const OpRef source = body.definition(operand);
          if (body.blockOf(operand) == block || (source && (source.has(ConstantLike) || source.is(ll::Alloca))))
            continue;
          if (std::exchange(lastUse[operand], position) == 0) crossing.push_back(operand);
        }
    }
    llvm::sort(crossing, [&](Value a, Value b) { return std::pair(positionOf(a), a) < std::pair(positionOf(b), b); });
  }

  /// Of the construct whose blocks are those from `first` to just before `after`. A value that does not reach its end
  /// leaves by a break, from a construct around it.
  SmallVector<Value, 8> of(Block first, Block after) const {
    SmallVector<Value, 8> exported;
    for (const Value* value =
             llvm::partition_point(crossing, [&](Value each) { return positionOf(each) < positions[first]; });
         value != crossing.end() && positionOf(*value) < positions[after]; ++value)
      if (lastUse[*value] >= positions[after] && dominators.dominates(body.blockOf(*value), after))
        exported.push_back(*value);
    return exported;
  }

private:
  uint32_t positionOf(Value value) const { return positions[body.blockOf(value)]; }

  Body& body;
  const DominatorTree& dominators;
  BlockTable<uint32_t> positions;
  IdMap<Value, uint32_t> lastUse;
  /// The values that another block uses, by the positions of their own.
  SmallVector<Value, 0> crossing;
};

/// A block with the arguments of `source`, which stand for those from now on. It is in no region if `region` is none.
Block Selector::addBlockFor(Block source, Region into) {
  const Block block = into ? builder.body.addBlock(into) : builder.body.createBlock();
  for (const Value argument : body.arguments(source))
    values[argument] = builder.body.addArgument(block, typeFor(body.type(argument)), builder.location);
  return block;
}

SmallVector<Value, 4> Selector::passed(OpRef terminator, const Successor& edge) {
  SmallVector<Value, 4> arguments;
  for (const Value argument : terminator.argumentsOf(edge)) arguments.push_back(exactly(argument));
  return arguments;
}

void Selector::branch(Block target, ArrayRef<Value> arguments) {
  OpState state = builder.state(Branch);
  state.addSuccessor(target, arguments);
  builder.add(state);
}

void Selector::selectUnstructured() {
  Body& made = builder.body;
  const ArrayRef<Block> order = kernel.cfg().order();
  BlockTable<Block> blocks(kernel.region, builder.block), lastSource(kernel.region, {});
  for (const Block block : order.drop_front()) blocks[block] = addBlockFor(block, {});
  for (const Block block : order) {
    builder.block = blocks[block];
    if (block != order.front()) made.appendBlock(region.id, builder.block);
    selectOps(block);
    const OpRef last = body.terminator(block);
    const bool hasCases = last.is(ll::Switch) && last.successors().size() > 1;
    OpState state = builder.state(last.successors().empty() ? Return
                                  : hasCases                ? Switch
                                  : last.is(ll::CondBr)     ? BranchConditional
                                                            : Branch);
    if (last.is(ll::CondBr)) state.operands.push_back(operand(last, 0));
    if (hasCases) {
      const Type type = last.operandType(0) == types::i1 ? types::i32 : typeFor(last.operandType(0));
      state.operands.push_back(resize(last.operand(0), type, false));
      SmallVector<Attr, 16> literals;
      for (size_t i = 0; i + 1 < last.successors().size(); ++i)
        literals.push_back(integerAttr(context, type,
                                       elementBits(ll::SwitchOp(last).caseValues(), i)
                                           .zextOrTrunc(bitWidth(last.operandType(0)))
                                           .zext(bitWidth(type))));
      state.attrs.set(
          SwitchOp::Field::literals,
          denseElementsAttr(context, vectorType(context, {static_cast<int64_t>(literals.size())}, type), literals));
    }
    for (const Successor& edge : last.successors()) {
      const SmallVector<Value, 4> arguments = passed(last, edge);
      // An OpPhi tells its values apart by their blocks, so a second edge needs one of its own.
      if (std::exchange(lastSource[edge.block], block) != block || (hasCases && arguments.empty())) {
        state.addSuccessor(blocks[edge.block], arguments);
        continue;
      }
      state.addSuccessor(builder.block = made.addBlock(region.id));
      branch(blocks[edge.block], arguments);
      builder.block = blocks[block];
    }
    builder.add(state);
  }
}

void Selector::selectStructured(const Sequence& statements) { selectSequence(statements, Exports(kernel), {}, {}); }

/// `initial` is what a loop's header gets first.
void Selector::selectConstruct(const Statement& statement, Block after, ArrayRef<Value> initial, const Exports& exports,
                               const Exit& loopExit) {
  Body& made = builder.body;
  const bool isLoop = statement.kind == Statement::Kind::Loop;
  const Block outer = builder.block;
  OpState state = builder.state(isLoop ? spirv::Loop : Selection);
  const Region contents = addRegion(state, made).id;
  SmallVector<Value, 8> results(body.arguments(after));
  const SmallVector<Value, 8> exported = exports.of(isLoop ? statement.block : statement.body.front().block, after);
  results.append(exported);
  const Exit merge{made.createBlock(), exported};
  for (const Value result : results)
    made.addArgument(merge.block, state.resultTypes.emplace_back(typeFor(body.type(result))), state.location);

  builder.block = made.addBlock(contents);
  if (isLoop) {
    const Block header = addBlockFor(statement.block, contents), first = made.addBlock(contents);
    branch(header, initial);
    builder.block = header;
    branch(first, {});
    builder.block = first;
    selectSequence(statement.body, exports, {header, {}, true}, merge);
  } else {
    const Block arms[] = {made.createBlock(), made.createBlock()};
    OpState choice = builder.state(BranchConditional);
    choice.operands.push_back(operand(body.terminator(statement.block), 0));
    for (const Block arm : arms) choice.addSuccessor(arm);
    builder.add(choice);
    for (const auto [arm, statements] : llvm::zip(arms, std::array{&statement.body, &statement.otherwise})) {
      made.appendBlock(contents, builder.block = arm);
      selectSequence(*statements, exports, merge, loopExit);
    }
  }
  made.appendBlock(contents, builder.block = merge.block);
  builder.add(Merge, {}, SmallVector<Value, 8>(made.arguments(merge.block)));
  builder.block = outer;
  const OpRef construct = builder.add(state);
  for (const auto [i, result] : llvm::enumerate(results)) values[result] = construct.result(i);
}

/// Statements that only follow each other share a block.
void Selector::selectSequence(const Sequence& statements, const Exports& exports, const Exit& end,
                              const Exit& loopExit) {
  using enum Statement::Kind;
  SmallVector<Value, 4> arguments;
  for (const auto [i, statement] : llvm::enumerate(statements)) {
    selectOps(statement.block);
    if (statement.kind == If || statement.kind == Loop) {
      selectConstruct(statement, statements[i + 1].block, arguments, exports, loopExit);
      continue;
    }
    const OpRef last = body.terminator(statement.block);
    if (last.successors().empty()) return void(builder.add(Return, {}));
    arguments = passed(last, last.successors()[0]);
    if (i + 1 < statements.size()) {
      if (statements[i + 1].kind != Loop)
        for (const auto [argument, value] : llvm::zip(body.arguments(statements[i + 1].block), arguments))
          values[argument] = value;
      continue;
    }
    for (const Value value : (statement.kind == Break ? loopExit : end).exported) arguments.push_back((*this)[value]);
    if (statement.kind == Break) return void(builder.add(LoopBreak, {}, arguments));
    // A loop goes round from a block of its own, its continue target.
    if (end.isLoopHeader) {
      const Block latch = builder.body.addBlock(builder.body.data(builder.block).region);
      branch(latch, {});
      builder.block = latch;
    }
    branch(end.block, arguments);
  }
}

} // namespace skerry::spirv
