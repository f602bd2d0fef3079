// A function's parameters, blocks and phis; and graphs.
#include "spirv_binary/read/function_reader.h"

namespace skerry::spirv::binary {
namespace {

constexpr uint32_t noEdge = ~0U;

bool isBranch(Code code) { return code == Code::Branch || code == Code::BranchConditional || code == Code::Switch; }
bool isMerge(Code code) { return code == Code::SelectionMerge || code == Code::LoopMerge; }
bool meansNothing(Code code) { return code == Code::Line || code == Code::NoLine || code == Code::Nop; }

} // namespace

uint32_t FunctionReader::read(uint32_t index, Location location) {
  Instruction instruction = module.instructions[start = index];
  const bool isGraph = instruction.code() == Code::GraphARM;
  OpState state(context, isGraph ? ARMGraph : Func, location);
  Type signature = module.nextType(instruction);
  const uint32_t id = instruction.next();
  if (isGraph) {
    state.attrs.setNumber(ARMGraphOp::Field::entryPoint, module.addGraphEntryPoints(id));
  } else {
    state.attrs.setNumber(FuncOp::Field::functionControl, instruction.nextEnum(functionControlDef));
    signature = module.nextType(instruction);
  }
  if (!signature.is(kind::FunctionType)) instruction.reject("needs a function's type, not {}", signature);
  state.attrs.set(static_cast<unsigned>(opDef(state.opcode).field(Common::FunctionType)), signature);

  const RegionRef contents = addRegion(state, *module.body);
  body = contents.body;
  constructs.clear();
  constructs.emplace_back().region = contents.id;
  block = body->createBlock();
  current = Label(0);
  region = wholeFunction;
  graph.clear();
  blocks.clear();
  phis.clear();
  standIns.clear();

  const uint32_t end =
      isGraph ? readGraph(index + 1, signature) : scanBlocks(readParameters(index + 1, signature, state));
  if (!blocks.empty()) {
    createBlocks();
    for (uint32_t i = 0; i < blocks.size(); ++i) readBlock(Label(i));
    passPhiOperands();
    orderBlocks();
    for (uint32_t i = 0; i < blocks.size(); ++i) addBranch(Label(i));
    for (uint32_t i = 1; i < constructs.size(); ++i) addConstruct(Construct(i));
    for (uint32_t i = 0; i < blocks.size(); ++i) addLabel(Label(i));
    for (const ConstructFacts& construct : llvm::drop_begin(constructs))
      body->appendBlock(construct.region, construct.last);
    body->settle();
  }
  module.addSymbol(id, state);
  return end;
}

uint32_t FunctionReader::readParameters(uint32_t index, Type signature, OpState& function) {
  SmallVector<Attr, 8> dictionaries;
  bool isDecorated = false;
  for (const Type wanted : functionInputs(signature)) {
    while (meansNothing(module.instructions[index].code())) ++index;
    Instruction parameter = module.instructions[index++];
    if (parameter.code() != Code::FunctionParameter) parameter.reject("stands where the function needs a parameter");
    if (const Type type = module.nextType(parameter); type != wanted)
      parameter.reject("has the type {}, but the function's type has {}", type, wanted);
    const uint32_t id = parameter.next();
    defineLocal(id, body->addArgument(block, wanted, module.named(id, parameter.location())));
    dictionaries.push_back(module.argumentAttrs(id));
    isDecorated |= module.isDecorated(id);
  }
  if (isDecorated) function.attrs.set(FuncOp::Field::argAttrs, arrayAttr(context, dictionaries));
  return index;
}

uint32_t FunctionReader::readGraph(uint32_t index, Type signature) {
  const Location location = module.instructions[start].location();
  body->appendBlock(constructs[0].region, block);
  for (const Type input : functionInputs(signature)) body->addArgument(block, input, location);
  graph.nodes.emplace_back();
  graph.flatten();
  SmallVector<Value> outputs(functionResults(signature).size());
  const auto nextIndex = [&](Instruction& instruction, size_t count) {
    const std::optional<uint64_t> position = module.integerConstant(instruction.next(), instruction);
    if (!position || *position >= count) instruction.reject("needs a plain constant below {} as its index", count);
    if (!instruction.atEnd()) instruction.reject("has an index into an array of tensors, which is not supported");
    return *position;
  };
  for (LineState line;; ++index) {
    Instruction instruction = module.instructions[index];
    if (instruction.code() == Code::GraphEndARM) {
      if (llvm::is_contained(outputs, Value())) instruction.reject("ends a graph that has not set all its outputs");
      Builder(*body, block, instruction.location()).add(ARMGraphOutputs, {}, outputs);
      return index;
    }
    if (instruction.code() == Code::GraphInputARM) {
      const uint32_t id = instruction.skip(1).next();
      defineLocal(id, body->arguments(block)[nextIndex(instruction, body->arguments(block).size())]);
    } else if (instruction.code() == Code::GraphSetOutputARM) {
      const Value value = valueOf(instruction.next(), instruction);
      outputs[nextIndex(instruction, outputs.size())] = value;
    } else if (!line.update(module, instruction)) {
      readOperation(instruction, line.at(instruction));
    }
  }
}

/// Finds the blocks, their edges and their constructs. Returns the index of the function's end.
uint32_t FunctionReader::scanBlocks(uint32_t index) {
  for (bool isOpen = false;; ++index) {
    Instruction instruction = module.instructions[index];
    const Code code = instruction.code();
    if (meansNothing(code)) continue;
    if (isOpen == (code == Code::Label || code == Code::FunctionEnd))
      isOpen ? instruction.reject("follows a block that has no terminator") : instruction.reject("is outside a block");
    if (code == Code::FunctionEnd) break;
    if (code == Code::Label) {
      Entity& label = module.entity(instruction.next(), instruction);
      label.role = Role::Label;
      label.label = Label(blocks.size());
      blocks.emplace_back().first = index + 1;
      blocks.back().firstPhi = static_cast<uint32_t>(phis.size());
      isOpen = true;
      continue;
    }
    BlockFacts& open = blocks.back();
    if (open.merge != 0 && !isBranch(code)) instruction.reject("stands between a merge instruction and its branch");
    if (code == Code::Phi) {
      phis.push_back(index);
      ++open.phiCount;
    } else if (isMerge(code)) {
      open.merge = index;
    } else if (const Opcode op = instruction.encoding().op; op != pseudo::Erased && opDef(op).has(Terminator)) {
      open.last = index;
      open.merge = open.merge != 0 ? open.merge : index;
      isOpen = false;
    }
  }
  mentions = 0;
  graph.nodes.resize(blocks.size());
  for (uint32_t i = 0; i < blocks.size(); ++i) scanEdges(Label(i));
  keepsHints = module.options.structurize && !graph.findConstructs();
  if (!module.options.structurize) graph.flatten();
  return index;
}

Label FunctionReader::nextLabel(Instruction& instruction) {
  const uint32_t id = instruction.next();
  const Entity& target = module.entity(id, instruction);
  if (target.role != Role::Label || target.definition < start)
    instruction.reject("needs a block of its function, but the id {} is none", id);
  facts(target.label).mention = std::min(facts(target.label).mention, mentions++);
  return target.label;
}

void FunctionReader::scanEdges(Label label) {
  BlockFacts& scanned = facts(label);
  FlowNode& node = graph[label];
  scanned.mention = std::min(scanned.mention, mentions++);
  for (const uint32_t index : ArrayRef(phis).slice(scanned.firstPhi, scanned.phiCount)) {
    Instruction phi = module.instructions[index];
    if (label.index == 0) phi.reject("is in a function's first block");
    for (phi.skip(2); !phi.atEnd();) nextLabel(phi.skip(1));
  }
  if (scanned.merge != scanned.last) {
    Instruction merge = module.instructions[scanned.merge];
    node.merge = nextLabel(merge);
    if (merge.code() == Code::LoopMerge) node.continueTarget = nextLabel(merge);
  }

  Instruction branch = module.instructions[scanned.last];
  const auto addEdge = [&] {
    graph.edges.push_back({label, nextLabel(branch)});
    if (graph.edges.back().to.index == 0) branch.reject("branches to its function's first block");
  };
  node.firstEdge = static_cast<uint32_t>(graph.edges.size());
  if (branch.code() == Code::Branch) {
    addEdge();
  } else if (branch.code() == Code::BranchConditional) {
    branch.skip(1);
    addEdge();
    addEdge();
  } else if (branch.code() == Code::Switch) {
    Instruction selector = module.instructions[module.entity(branch.next(), branch).definition];
    const Type type = selector.encoding().hasResultType ? module.nextType(selector) : Type();
    if (!isInteger(type) || bitWidth(type) > 64) branch.reject("needs an integer of up to 64 bits as its selector");
    node.isSwitch = true;
    for (addEdge(); !branch.atEnd(); addEdge()) branch.skip((bitWidth(type) + 31) / 32);
  }
  node.edgeCount = static_cast<uint32_t>(graph.edges.size()) - node.firstEdge;
}

void FunctionReader::createBlocks() {
  edges.clear();
  edges.resize(graph.edges.size());
  constructs.resize(graph.constructs.size());
  // In the binary's order, so that the ids of a region's blocks are close and tables about it are small.
  for (uint32_t i = 0; i < blocks.size(); ++i) {
    const Label label(i);
    blocks[i].body = blocks[i].entry = i == 0 ? block : body->createBlock();
    if (const Construct headed = graph[label].heads) {
      ConstructFacts& construct = facts(headed);
      construct.region = body->createRegion();
      construct.first = body->addBlock(construct.region);
      construct.last = body->createBlock();
      if (graph.headsLoop(graph[label].merge)) construct.host = body->createBlock();
    }
    for (const FlowEdge& edge : graph.edgesFrom(label))
      if (edge.needsStep()) edges[&edge - graph.edges.data()].step = body->createBlock();
  }
  for (const ConstructNode& node : llvm::drop_begin(graph.constructs)) {
    // What follows a construct shares the block of its op, unless that is the header of another loop.
    ConstructFacts& construct = facts(graph[node.header].heads);
    if (!construct.host) construct.host = facts(node.merge).body;
    if (node.isLoop()) facts(node.header).entry = construct.host;
  }
  // A loop's host takes the header's arguments first, before any that the host's own block gets for other reasons.
  for (uint32_t i = 0; i < blocks.size(); ++i) createPhis(Label(i));
  edgeFrom.assign(blocks.size(), noEdge);
  for (uint32_t i = 1; i < blocks.size(); ++i) collectPhiOperands(Label(i));
}

void FunctionReader::createPhis(Label label) {
  const BlockFacts& target = facts(label);
  const Construct ended = graph[label].ends;
  current = label;
  for (const uint32_t index : ArrayRef(phis).slice(target.firstPhi, target.phiCount)) {
    Instruction phi = module.instructions[index];
    const Type type = module.nextType(phi);
    const uint32_t id = phi.next();
    const Location location = module.named(id, phi.location());
    Value value;
    if (ended) {
      facts(ended).yielded.push_back(body->addArgument(facts(ended).last, type, location));
      value = facts(ended).results.emplace_back(body->createPlaceholder(type, location));
    }
    if (graph.headsLoop(label)) body->addArgument(target.entry, type, phi.location());
    if (!ended || graph.headsLoop(label)) value = body->addArgument(target.body, type, location);
    defineLocal(id, value);
  }
}

/// Leaves the ids of the phis' operands in the edges' arguments.
void FunctionReader::collectPhiOperands(Label label) {
  const ArrayRef<uint32_t> incoming = graph.edgesTo(label);
  size_t sources = 0;
  for (const uint32_t edge : incoming) {
    uint32_t& first = edgeFrom[graph.edges[edge].from.index];
    if (first == noEdge) {
      first = edge;
      ++sources;
    }
    edges[edge].first = first;
  }
  size_t position = 0;
  for (const uint32_t index : ArrayRef(phis).slice(facts(label).firstPhi, facts(label).phiCount)) {
    Instruction phi = module.instructions[index];
    size_t given = 0;
    for (phi.skip(2); !phi.atEnd();) {
      const uint32_t id = phi.next(), edge = edgeFrom[nextLabel(phi).index];
      if (edge == noEdge) phi.reject("names a block that does not branch to its own");
      if (edges[edge].arguments.size() > position) continue;
      edges[edge].arguments.push_back(Value(id));
      ++given;
    }
    if (given != sources) phi.reject("has values for {} of the {} blocks that branch to its own", given, sources);
    ++position;
  }
  for (const uint32_t edge : incoming) edgeFrom[graph.edges[edge].from.index] = noEdge;
}

void FunctionReader::readBlock(Label label) {
  BlockFacts& source = facts(label);
  current = label;
  region = graph.regionOfBody(label);
  block = source.body;
  LineState line;
  for (uint32_t index = source.first; index <= source.last; ++index) {
    Instruction instruction = module.instructions[index];
    const Code code = instruction.code();
    if (isBranch(code)) {
      source.branchLocation = line.at(instruction);
      if (code != Code::Branch) source.condition = valueOf(instruction.next(), instruction);
    } else if (isMerge(code)) {
      if (const Construct headed = graph[label].heads) facts(headed).location = line.at(instruction);
    } else if (code == Code::Phi) {
      if (const uint32_t id = instruction.skip(1).next(); module.isDecorated(id)) {
        AttrDraft attrs(context, DecorateValue);
        module.decorate(id, opDef(DecorateValue), attrs);
        Builder(*body, block, line.at(instruction)).add(DecorateValue, {}, valueOf(id, instruction), attrs.finish());
      }
    } else if (!line.update(module, instruction)) {
      readOperation(instruction, line.at(instruction));
    }
  }
}

void FunctionReader::passPhiOperands() {
  for (uint32_t i = 0; i < edges.size() && !phis.empty(); ++i) {
    const FlowEdge edge = graph.edges[i];
    if (edges[i].first != i) continue;
    current = edge.from;
    region = graph.regionOfBody(current);
    block = facts(current).body;
    for (uint32_t phi = 0; phi < facts(edge.to).phiCount; ++phi) {
      // To find the value may add further arguments to this very edge.
      const Value value =
          valueOf(edges[i].arguments[phi].index, module.instructions[phis[facts(edge.to).firstPhi + phi]]);
      edges[i].arguments[phi] = value;
    }
  }
}

} // namespace skerry::spirv::binary
