#include "targets/r600/dependences.h"

#include "targets/r600/passes.h"

namespace skerry::r600::codegen {
namespace {

using Kind = Instruction::Kind;

unsigned latencyOf(const Instruction& instruction) {
  constexpr unsigned fetchLatency = 4;
  switch (instruction.kind) {
  case Kind::Alu:
    return instruction.has(AluInfo::Queues) || instruction.selector != Instruction::Selector::None ? 2 : 1;
  case Kind::Fetch: return fetchLatency;
  default: return 0;
  }
}

} // namespace

DependenceGraph::DependenceGraph(const MachineFunction& function)
    : globalMemory(function.variables.size()), localMemory(globalMemory + 1), firstArray(localMemory + 1),
      resources(firstArray + function.arrays.size()) {}

DependenceGraph::Resource& DependenceGraph::resource(size_t number) {
  if (resources[number].block != blockNumber) resources[number] = {blockNumber};
  return resources[number];
}

void DependenceGraph::noteRead(Resource& read, uint32_t node) {
  if (read.writer != none) found.push_back({read.writer, node, false});
  readings.push_back({node, read.lastReading});
  read.lastReading = readings.size() - 1;
}

void DependenceGraph::noteWrite(Resource& written, uint32_t node) {
  if (written.writer != none) found.push_back({written.writer, node, false});
  for (uint32_t next = written.lastReading; next != none; next = readings[next].earlier)
    if (readings[next].reader != node) found.push_back({readings[next].reader, node, true});
  written = {blockNumber, node};
}

void DependenceGraph::noteEffect(const Instruction& instruction, uint32_t node) {
  Resource& memory = resource(instruction.has(AluInfo::Lds) ? localMemory : globalMemory);
  if (instruction.effect == Instruction::Effect::Reads) noteRead(memory, node);
  if (instruction.effect == Instruction::Effect::Writes) noteWrite(memory, node);
  if (instruction.kind == Kind::Fence || instruction.isAlu(AluOp::GROUP_BARRIER))
    noteWrite(resource(localMemory), node);
}

void DependenceGraph::limitWritesInFlight(const Instruction& write, uint32_t node) {
  if (writes.size() >= writesInFlight) {
    const uint32_t earlier = writes[writes.size() - writesInFlight];
    forEachVariable(write.sources, [&](Variable source) {
      if (const uint32_t writer = resource(source.index).writer; writer != none && writer > earlier)
        found.push_back({earlier, writer, false});
    });
  }
  writes.push_back(node);
}

void DependenceGraph::sortEdges() {
  for (const Edge& edge : found) {
    ++nodes[edge.to].predecessorCount;
    ++nodes[edge.from].firstEdge;
  }
  for (size_t i = 1; i < nodes.size(); ++i) nodes[i].firstEdge += nodes[i - 1].firstEdge;
  edges.resize(found.size());
  for (const Edge& edge : found) edges[--nodes[edge.from].firstEdge] = edge;
}

void DependenceGraph::measure(ArrayRef<Instruction> instructions) {
  for (uint32_t number = instructions.size(); number-- > 0;) {
    Node& node = nodes[number];
    const unsigned latency = latencyOf(instructions[number]);
    node.height = latency;
    for (const Edge& edge : edgesFrom(number)) {
      const Kind next = instructions[edge.to].kind;
      node.height = std::max(node.height, nodes[edge.to].height + (edge.isWeak ? 0 : latency));
      node.feedsFetch |= next == Kind::Fetch || (next == Kind::Alu && nodes[edge.to].feedsFetch);
    }
  }
}

void DependenceGraph::build(ArrayRef<Instruction> instructions) {
  ++blockNumber;
  nodes.assign(instructions.size() + 1, {});
  readings.clear();
  found.clear();
  writes.clear();
  for (const auto [node, instruction] : llvm::enumerate(instructions)) {
    for (const Operand source : instruction.sources)
      if (source.isVariable() || source.isElement()) noteRead(resourceOf(source), node);
    if (instruction.leavesRegisters()) limitWritesInFlight(instruction, node);
    for (const Operand result : instruction.results)
      if (result) noteWrite(resourceOf(result), node);
    noteEffect(instruction, node);
  }
  sortEdges();
  measure(instructions);
}

} // namespace skerry::r600::codegen
