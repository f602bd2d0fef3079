// Branches, the ops of selections and loops, and values that are used outside the construct that defines them.
#include "dialects/spirv/constructs.h"
#include "spirv_binary/read/function_reader.h"

namespace skerry::spirv::binary {

Value FunctionReader::reach(uint32_t id, Construct from, Label at) {
  const Instruction user = module.instructions[facts(at).last];
  const Entity& local = module.entity(id, user);
  const Construct home = graph.regionOfBody(local.label);
  if (graph.contains(home, from)) return local.value;
  for (; !graph.contains(from, home); from = graph[from].parent) at = graph[from].header;
  Construct child = home;
  while (graph[child].parent != from) child = graph[child].parent;
  if (graph.dominates(graph[child].merge, at)) return yieldFrom(id, child);

  // The way from the definition to here is a break or a continue, so that must carry the value.
  const ConstructNode& around = graph[from];
  if (at == around.merge) return passTo(id, at, facts(from).last);
  if (around.isLoop() && around.continueTarget != around.header && graph.dominates(around.continueTarget, at))
    return passTo(id, around.continueTarget, facts(around.continueTarget).entry);
  module.instructions[local.definition].reject("defines the id {}, which is used where this may not have run", id);
}

Value FunctionReader::yieldFrom(uint32_t id, Construct construct) {
  const std::pair place(id, facts(construct).first);
  if (const Value known = standIns.lookup(place)) return known;
  const Value inner = reach(id, construct, graph[construct].merge);
  facts(construct).yielded.push_back(inner);
  const Value result = body->createPlaceholder(body->type(inner), body->node(inner).location);
  return standIns[place] = facts(construct).results.emplace_back(result);
}

/// Makes the value one more argument of `receiver`, the block that branches to `target` reach.
Value FunctionReader::passTo(uint32_t id, Label target, Block receiver) {
  if (const Value known = standIns.lookup({id, receiver})) return known;
  const Node definition = body->node(module.entity(id, module.instructions[start]).value);
  const Value argument = standIns[{id, receiver}] = body->addArgument(receiver, definition.type, definition.location);
  for (const uint32_t edge : graph.edgesTo(target)) {
    const Label from = graph.edges[edge].from;
    if (edges[edge].first != edge || graph.edges[edge].kind == EdgeKind::Back) continue;
    const Value value = graph.isReachable(from)
                            ? reach(id, graph.regionOfBody(from), from)
                            : Builder(*body, facts(from).body, definition.location).emit(Undef, definition.type);
    edges[edge].arguments.push_back(value);
  }
  return argument;
}

/// Whether a selection's header holds only its branch, so that branches to it can go straight to the selection.
bool FunctionReader::mayOmitHeader(Label label) {
  const FlowNode& node = graph[label];
  const Block header = facts(label).body;
  return node.heads && !node.continueTarget && !node.ends && label.index != 0 && body->ops(header).empty() &&
         body->arguments(header).empty() && graph[node.outer].continueTarget != label && graph.isReachable(label);
}

/// All but the merge blocks, which come after the blocks that `addBranch` makes.
void FunctionReader::orderBlocks() {
  SmallVector<Label, 32> outermost;
  const auto blockOutside = [&](Label label) {
    return graph[label].ends ? facts(graph[label].ends).host : graph.headsLoop(label) ? Block() : facts(label).body;
  };
  for (const ConstructNode& construct : llvm::drop_begin(graph.constructs)) {
    ConstructFacts& made = facts(graph[construct.header].heads);
    if (mayOmitHeader(construct.header)) facts(construct.header).entry = made.host;
    if (!construct.isLoop()) continue;
    body->appendBlock(made.region, facts(construct.header).body);
    if (construct.latch != construct.header)
      made.continueBlock =
          hasContinueConstruct(construct) ? facts(construct.continueTarget).entry : facts(construct.latch).body;
  }
  const auto append = [&](Label label) {
    const ConstructFacts& around = facts(graph[label].outer);
    const bool isOmitted = !graph.headsLoop(label) && facts(label).entry != facts(label).body;
    if (const Block placed = blockOutside(label); placed && !isOmitted && placed != around.continueBlock)
      body->appendBlock(around.region, placed);
  };
  for (uint32_t i = 0; i < blocks.size(); ++i)
    if (graph.nodes[i].outer == wholeFunction) outermost.push_back(Label(i));
  llvm::sort(outermost, [&](Label a, Label b) { return facts(a).mention < facts(b).mention; });
  llvm::for_each(outermost, append);
  for (const Label label : graph.order)
    if (graph[label].outer != wholeFunction) append(label);
  for (const ConstructFacts& construct : constructs)
    if (construct.continueBlock) body->appendBlock(construct.region, construct.continueBlock);
}

void FunctionReader::addBranch(Label label) {
  const BlockFacts& source = facts(label);
  const FlowNode& node = graph[label];
  if (node.edgeCount == 0) return;
  Block holder = source.body;
  if (node.heads && !node.continueTarget) {
    holder = facts(node.heads).first;
    if (source.entry == source.body) addJump(source.body, facts(node.heads).host, {}, source.branchLocation);
  }
  Instruction instruction = module.instructions[source.last];
  if (instruction.code() == Code::Branch && graph.edges[node.firstEdge].isExit())
    return addExit(node.firstEdge, holder);

  OpState branch(context, instruction.encoding().op, source.branchLocation);
  if (source.condition) {
    branch.operands.push_back(source.condition);
    branch.groupSizes.push_back(1);
  }
  for (uint32_t i = 0; i < node.edgeCount; ++i) addSuccessor(branch, node.firstEdge + i);
  if (node.isSwitch) {
    branch.attrs.set(SwitchOp::Field::literals, nextCases(instruction.skip(2), body->type(source.condition)));
  } else if (source.condition && !instruction.skip(3).atEnd()) {
    const SmallVector<Attr, 2> weights{module.number(instruction.next()), module.number(instruction.next())};
    branch.attrs.set(BranchConditionalOp::Field::branchWeights, arrayAttr(context, weights));
  }
  if (keepsHints && node.merge) keepMergeHint(label, branch);
  Builder(*body, holder).add(branch);
}

void FunctionReader::addSuccessor(OpState& branch, uint32_t index) {
  const FlowEdge edge = graph.edges[index];
  EdgeFacts& made = edges[edges[index].first];
  if (edge.needsStep()) {
    if (edges[index].first == index) {
      body->appendBlock(facts(graph.regionOfBranch(edge.from)).region, made.step);
      if (edge.isExit())
        addExit(index, made.step);
      else
        addJump(made.step, facts(edge.to).body, made.arguments, branch.location);
    }
    return branch.addSuccessor(made.step);
  }
  const Block target = edge.kind == EdgeKind::Merge  ? facts(graph[edge.to].ends).last
                       : edge.kind == EdgeKind::Back ? facts(edge.to).body
                                                     : facts(edge.to).entry;
  branch.addSuccessor(target, made.arguments);
}

void FunctionReader::addJump(Block from, Block to, ArrayRef<Value> arguments, Location location) {
  OpState branch(context, Branch, location);
  branch.addSuccessor(to, arguments);
  Builder(*body, from).add(branch);
}

void FunctionReader::addExit(uint32_t index, Block holder) {
  const FlowEdge edge = graph.edges[index];
  const Opcode opcode = edge.kind == EdgeKind::Break      ? LoopBreak
                        : edge.kind == EdgeKind::Continue ? LoopContinue
                                                          : SwitchBreak;
  Builder(*body, holder, facts(edge.from).branchLocation).add(opcode, {}, edges[index].arguments);
}

Attr FunctionReader::nextCases(Instruction& instruction, Type selector) {
  SmallVector<Attr> literals;
  for (; !instruction.atEnd(); instruction.skip(1)) literals.push_back(module.nextNumber(selector, instruction));
  if (literals.empty()) return {};
  return denseElementsAttr(context, vectorType(context, {int64_t(literals.size())}, selector), literals);
}

void FunctionReader::keepMergeHint(Label label, OpState& branch) {
  Instruction merge = module.instructions[facts(label).merge];
  SmallVector<int32_t> words;
  for (const Label named : {graph[label].merge, graph[label].continueTarget}) {
    if (!named) continue;
    merge.skip(1);
    words.push_back(static_cast<int32_t>(named.index));
    facts(named).isLabelled = true;
  }
  llvm::append_range(words, merge.rest());
  branch.attrs.set(stringAttr(context, merge.code() == Code::LoopMerge ? key::loopMerge : key::selectionMerge),
                   denseArrayAttr(context, words));
}

void FunctionReader::addConstruct(Construct construct) {
  const ConstructNode& node = graph[construct];
  ConstructFacts& made = facts(construct);
  const BlockFacts& header = facts(node.header);
  Builder(*body, made.last, made.location).add(Merge, {}, made.yielded);
  if (node.isLoop())
    addJump(made.first, header.body, body->arguments(made.host).take_front(header.phiCount), made.location);
  if (graph.headsLoop(node.merge))
    addJump(made.host, facts(node.merge).entry, ArrayRef(made.results).take_front(facts(node.merge).phiCount),
            made.location);

  OpState state(context, node.isLoop() ? Loop : Selection, made.location);
  Instruction merge = module.instructions[header.merge];
  const Kind control = node.isLoop() ? LoopControlKind : SelectionControlKind;
  const uint32_t flags = merge.skip(node.isLoop() ? 2 : 1).nextEnum(*attrDef(control).enumDef);
  state.attrs.setNumber(node.isLoop() ? unsigned(LoopOp::Field::loopControl) : SelectionOp::Field::selectionControl,
                        flags);
  forEachWithParameters(control, flags, [&](const Enumerant& flag) {
    Attr value = module.nextParameters(flag, merge);
    if (const uint32_t more = extraLoopWords(flag, value.value())) {
      SmallVector<Attr> words{value};
      while (words.size() <= more) words.push_back(module.number(merge.next()));
      value = arrayAttr(context, words);
    }
    state.attrs.set(stringAttr(context, flag.attribute), value);
  });
  merge.expectEnd();
  if (made.continueBlock && made.continueBlock != facts(node.latch).body)
    state.attrs.set(stringAttr(context, continueConstructAttr), unitAttr);
  for (const Value result : made.results) state.resultTypes.push_back(body->type(result));
  state.regions.push_back(made.region);
  const OpRef op = (*body)[body->create(state)];
  body->insert(made.host, 0, op.id());
  for (const auto [number, result] : llvm::enumerate(made.results)) body->replace(result, op.result(number));
}

/// MLIR's continue block is the one with the back edge. That serves as well as an earlier one, unless a branch depends
/// on the earlier one's being the continue target.
bool FunctionReader::hasContinueConstruct(const ConstructNode& loop) {
  const Label target = loop.continueTarget;
  if (target == loop.header || facts(target).entry == facts(loop.latch).body) return false;
  const ArrayRef<uint32_t> incoming = graph.edgesTo(target);
  if (incoming.size() != 1 || graph.edges[incoming[0]].kind != EdgeKind::Plain) return true;
  return llvm::any_of(graph.edgesFrom(graph.edges[incoming[0]].from),
                      [&](const FlowEdge& edge) { return edge.to != target && edge.kind != EdgeKind::Merge; });
}

void FunctionReader::addLabel(Label label) {
  const BlockFacts& marked = facts(label);
  const Location location = module.instructions[marked.first - 1].location();
  // The writer drops a block that has no use and holds only spirv.Unreachable, as MLIR's does.
  const bool mayBeDropped = body->ops(marked.body).size() == 1 && body->terminator(marked.body).is(Unreachable) &&
                            label.index != 0 && graph.edgesTo(label).empty() && module.options.structurize;
  if (marked.isLabelled || mayBeDropped)
    body->insert(marked.body, 0, body->create(BlockLabel, {}, {}, location, {module.number(label.index)}));
}

} // namespace skerry::spirv::binary
