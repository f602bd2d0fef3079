// A function's head and its phis; and graphs.
#include "spirv_binary/write/function_writer.h"

namespace skerry::spirv::binary {

void FunctionWriter::write(OpRef function) {
  const RegionRef region = function.region();
  body = region.body;
  ids.reset(body->nodeCount());
  isAlias.reset(body->nodeCount());
  blocks.reset(body->blockCount());
  incoming.clear();
  phiPlaces.clear();
  labelled.clear();
  for (Section* section : {&variables, &code}) {
    section->words.clear();
    section->line = {};
  }
  entry = region.empty() ? Block() : region.entry();
  if (function.is(ARMGraph)) return writeGraph(function);

  Section& section = entry ? module.functions : module.imports;
  writeHead(function, section);
  if (entry) {
    module.emit(section, Code::Label, label = labelOf(entry));
    variables.line = section.line;
    Blocks order;
    orderFrom(entry, order);
    orderUnreached(region, order);
    for (const Block block : order)
      if (const OpRef first = (*body)[body->ops(block).front()]; first.is(BlockLabel))
        if (auto [place, isNew] = labelled.try_emplace(first.number(BlockLabelOp::Field::index), block); !isNew)
          place->second = {};
    for (const Block block : order) writeBlock(block);
    finish(section);
  }
  if (!entry) module.moveTo(section, {0, unknownLoc.id()});
  module.emit(section, Code::FunctionEnd, {});
  section.line = {};
}

void FunctionWriter::writeHead(OpRef function, Section& section) {
  const FuncOp view(function);
  const Type signature = view.functionType();
  const ArrayRef<Type> results = functionResults(signature);
  module.moveTo(section, function.location());
  module.emit(section, Code::Function,
              {module.typeId(results.empty() ? types::none : results[0]), module.symbolId(function),
               static_cast<uint32_t>(view.functionControl()), module.typeId(signature)});
  for (const auto [index, type] : llvm::enumerate(functionInputs(signature))) {
    const uint32_t id = entry ? idOf(body->arguments(entry)[index]) : module.freshId();
    module.emit(section, Code::FunctionParameter, {module.typeId(type), id});
    if (entry) module.nameAfter(id, body->node(body->arguments(entry)[index]).location);
    if (view.argAttrs()) module.decorateArgument(id, view.argAttrs().child(index));
  }
}

void FunctionWriter::finish(Section& section) {
  module.moveTo(variables, {0, unknownLoc.id()});
  llvm::append_range(section.words, variables.words);
  size_t done = 0;
  for (const auto [block, position] : phiPlaces) {
    section.words.append(code.words.begin() + std::exchange(done, position), code.words.begin() + position);
    writePhis(section, block);
  }
  section.words.append(code.words.begin() + done, code.words.end());
}

void FunctionWriter::writePhis(Section& section, Block block) {
  SmallVector<const Incoming*, 8> edges;
  for (uint32_t at = blocks[block].lastIncoming; at != none; at = incoming[at].previous) edges.push_back(&incoming[at]);
  for (const auto [index, argument] : llvm::enumerate(body->arguments(block))) {
    if (isAlias[argument]) continue;
    Words words{module.typeId(body->type(argument)), idOf(argument)};
    for (const Incoming* edge : llvm::reverse(edges)) words.append({idOf(edge->values[index]), edge->label});
    module.emit(section, edges.empty() ? Code::Undef : Code::Phi, words);
    module.nameAfter(words[1], body->node(argument).location);
  }
}

void FunctionWriter::writeGraph(OpRef graph) {
  if (graph.region().blocks().size() != 1) fail(graph, "needs a body of one block to be written");
  module.emit(code, Code::GraphARM, {module.graphTypeId(ARMGraphOp(graph).functionType()), module.symbolId(graph)});
  for (const auto [index, input] : llvm::enumerate(body->arguments(entry)))
    module.emit(code, Code::GraphInputARM, {module.typeId(body->type(input)), idOf(input), module.numberId(index)});
  for (const Op op : body->ops(entry).drop_back()) writeOperation((*body)[op]);
  const OpRef outputs = body->terminator(entry);
  if (!outputs.is(ARMGraphOutputs) || !variables.words.empty()) fail(graph, "holds ops that only a function can have");
  for (const auto [index, output] : llvm::enumerate(outputs.operands()))
    module.emit(code, Code::GraphSetOutputARM, {idOf(output), module.numberId(index)});
  module.emit(code, Code::GraphEndARM, {});
  llvm::append_range(module.graphs.words, code.words);
}

} // namespace skerry::spirv::binary
