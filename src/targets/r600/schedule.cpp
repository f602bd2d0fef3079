// A list scheduler that works from the top of each block, so that it knows the channel of every operand, and which
// ones the bundle before still forwards. The slot that an instruction gets is what decides its result's channel.
#include "targets/r600/bundle.h"
#include "targets/r600/dependences.h"
#include "targets/r600/passes.h"
#include "targets/r600/pressure.h"

namespace skerry::r600::codegen {
namespace {

using enum AluOp;
using Kind = Instruction::Kind;
using Selector = Instruction::Selector;
using Node = uint32_t;
using Operations = SmallVector<Operation, channelCount>;

constexpr Node noNode = ~0U;
/// With its literals.
constexpr unsigned largestBundle = channelCount + 1 + bundleLiterals / 2;
/// With so many words alive, only what is about as urgent as the most urgent may add to them.
constexpr unsigned thriftyPressure = 28, urgentSlack = 2;
/// With so many, only what comes next in the block anyway.
constexpr unsigned criticalPressure = 96, nextInBlock = 8;
/// A bundle is closed when so many instructions have not fitted.
constexpr unsigned mostMisfits = 16;

class Scheduler {
public:
  Scheduler(MachineFunction& function, Reach reach)
      : function(function), chip(function.chip), reach(static_cast<unsigned>(reach)), graph(function),
        pressure(function), lastWrites(function.variables.size()) {}

  void run(MachineBlock& next) {
    start(next);
    while (advance()) {
      const bool wantsFetch = mayLeaveClause() && shouldFetch();
      if (wantsFetch) issueFetches();
      if (mayLeaveClause() && (wantsFetch ? !readyWrites.empty() : shouldWrite()))
        issueWrites();
      else if (!wantsFetch)
        issueBundle();
    }
    closeClause();
  }

private:
  /// The address register or the predicate, which last until the clause ends.
  struct ClauseState {
    Operand holds = {};
    uint32_t setIn = 0, usedIn = 0;
  };
  struct LastWrite {
    uint32_t bundle = 0;
    uint8_t slot = 0;
  };

  // Which instructions are ready.

  void start(MachineBlock& next) {
    block = &next;
    block->clauses.clear();
    instructions = block->instructions;
    graph.build(instructions);
    pressure.start(*block);
    isDone.assign(instructions.size(), false);
    oldest = admitted = 0;
    unissued = instructions.size();
    test = block->end == MachineBlock::End::If ? instructions.size() - 1 : noNode;
  }

  /// False at the end of the block.
  bool advance() {
    for (;;) {
      while (oldest < instructions.size() && isDone[oldest]) ++oldest;
      if (!readyMarkers.empty()) {
        const Node marker = readyMarkers.pop_back_val();
        noteIssued(marker);
        complete(marker);
      } else if (admitted < std::min<size_t>(instructions.size(), oldest + reach)) {
        if (graph.nodes[admitted++].predecessorCount == 0) makeReady(admitted - 1);
      } else {
        return oldest < instructions.size();
      }
    }
  }

  uint32_t heightOf(Node node) const { return graph.nodes[node].height; }

  void makeReady(Node node) {
    const Instruction& instruction = instructions[node];
    if (node == test) return;
    if (instruction.kind == Kind::Undefine || instruction.kind == Kind::Fence) return readyMarkers.push_back(node);
    if (instruction.leavesRegisters()) return readyWrites.push_back(node);
    SmallVectorImpl<Node>& list = instruction.kind == Kind::Fetch ? readyFetches : ready;
    const auto comesFirst = [&](Node a, Node b) { return std::pair(heightOf(b), a) < std::pair(heightOf(a), b); };
    list.insert(llvm::upper_bound(list, node, comesFirst), node);
  }

  void release(Node node, bool weakEdges) {
    for (const DependenceGraph::Edge& edge : graph.edgesFrom(node))
      if (edge.isWeak == weakEdges && --graph.nodes[edge.to].predecessorCount == 0 && edge.to < admitted)
        makeReady(edge.to);
  }

  void noteIssued(Node node) {
    --unissued;
    forEachVariable(instructions[node].sources, [&](Variable source) { pressure.noteRead(source); });
    release(node, true);
  }

  void complete(Node node) {
    isDone[node] = true;
    forEachVariable(instructions[node].results, [&](Variable result) {
      pressure.noteWrite(result);
      for (ClauseState* state : {&address, &predicate})
        if (state->holds == Operand::of(result)) state->holds = {};
    });
    release(node, false);
  }

  // Fetches and writes.

  bool mayLeaveClause() const {
    return queued == noNode && address.setIn != bundleNumber && predicate.setIn != bundleNumber;
  }

  /// A fetch waits for the addresses of others, so that they share a clause.
  bool shouldFetch() const {
    if (readyFetches.empty() || ready.empty()) return !readyFetches.empty();
    if (pressure.total() >= criticalPressure) return llvm::is_contained(readyFetches, oldest);
    return readyFetches.size() >= chip.fetchesPerClause() ||
           llvm::none_of(ready, [&](Node node) { return graph.nodes[node].feedsFetch; });
  }

  bool shouldWrite() const {
    return !readyWrites.empty() && (ready.empty() || heightOf(readyWrites.back()) > heightOf(ready.front()));
  }

  void issueAlone(Node node, Clause::Kind kind) {
    closeClause();
    block->clauses.push_back({.kind = kind, .instructions = {instructions[node]}});
    noteIssued(node);
    complete(node);
  }

  void issueFetches() {
    if (Node* next = llvm::find(readyFetches, oldest); next != readyFetches.end())
      std::rotate(readyFetches.begin(), next, next + 1);
    const size_t count = std::min<size_t>(readyFetches.size(), chip.fetchesPerClause());
    const SmallVector<Node, 16> batch(readyFetches.begin(), readyFetches.begin() + count);
    readyFetches.erase(readyFetches.begin(), readyFetches.begin() + count);
    for (const Node node : batch) issueAlone(node, Clause::Kind::Fetch);
  }

  void issueWrites() {
    while (!readyWrites.empty()) issueAlone(readyWrites.pop_back_val(), Clause::Kind::Write);
  }

  // Bundles.

  void closeClause() {
    if (!clause.operations.empty()) block->clauses.push_back(std::exchange(clause, {}));
    address = predicate = {};
    ++bundleNumber;
  }

  Operand forwarded(Operand source) const {
    if (!source.isVariable() || lastWrites[source.variable()].bundle != bundleNumber - 1) return source;
    return {lastWrites[source.variable()].slot, Operand::Kind::Forwarded, source.isNegated, source.isAbsolute};
  }

  Operation operationOf(AluOp op, Operand result, ArrayRef<Operand> sources) const {
    Operation operation{.op = op, .result = result, .channel = result ? function.channelOf(result) : anyChannel};
    llvm::transform(sources, operation.sources.begin(), [&](Operand source) { return forwarded(source); });
    if (info(op).traits & (AluInfo::Lds | AluInfo::SetsAddress)) operation.channel = 0;
    return operation;
  }

  /// DOT4 and CUBE fill the vector slots, and on Cayman so does most that T would do.
  Operations expand(const Instruction& instruction, bool isTranscendental) const {
    const ArrayRef<Operand> results = instruction.results, sources = instruction.aluSources();
    const size_t perSlot = info(instruction.op).sources;
    unsigned written = results.size() == 1 ? function.channelOf(results[0]) : 0;
    if (written == anyChannel) written = pressure.emptiestOf(isTranscendental ? 0b0111 : 0b1111);
    Operations operations;
    for (unsigned slot = 0; slot < (isTranscendental && written < 3 ? 3 : channelCount); ++slot) {
      const Operand result = results.size() > 1 ? results[slot] : slot == written ? results[0] : Operand();
      operations.push_back(
          operationOf(instruction.op, result, sources.slice(slot * perSlot % sources.size(), perSlot)));
      operations.back().channel = slot;
    }
    return operations;
  }

  Operations operationsOf(const Instruction& instruction) const {
    const Slots slots = info(instruction.op).slots(chip.generation);
    if (slots == Slots::Four || (slots == Slots::Trans && chip.isCayman()))
      return expand(instruction, slots == Slots::Trans);
    const bool hasResult = !instruction.results.empty() && !instruction.has(AluInfo::Queues);
    Operation operation =
        operationOf(instruction.op, hasResult ? instruction.results[0] : Operand(), instruction.aluSources());
    if (instruction.selector == Selector::IfTrue) operation.guard = Operation::Guard::IfTrue;
    if (instruction.selector == Selector::IfFalse) operation.guard = Operation::Guard::IfFalse;
    operation.setsExecuteMask = instruction.has(AluInfo::Predicate);
    if (instruction.op != MBCNT_32LO_ACCUM_PREV_INT) return {operation};
    return {operation, {.op = MBCNT_32HI_INT, .sources = operation.sources, .channel = 1}};
  }

  /// Whether the clause is sure to hold this bundle, one that uses what it sets, and an empty one after that.
  bool hasRoomToFollow() const { return clause.slots + 2 * largestBundle + channelCount <= aluClauseSlots; }

  ClauseState& stateFor(const Instruction& instruction) {
    return instruction.selector == Selector::Index ? address : predicate;
  }

  /// Sets the address register or the predicate for an instruction of a later bundle, unless another still needs it.
  void trySetting(Bundle& bundle, const Instruction& user) {
    ClauseState& state = stateFor(user);
    const auto needsItAsItIs = [&](Node node) {
      const Instruction& other = instructions[node];
      return other.selector != Selector::None && &stateFor(other) == &state && other.sources.back() == state.holds;
    };
    if (state.setIn == bundleNumber || state.usedIn == bundleNumber || !hasRoomToFollow() ||
        llvm::any_of(ready, needsItAsItIs))
      return;
    const Operand wanted = user.sources.back();
    const AluOp setter = &state != &address                ? PRED_SETNE_INT
                         : chip.has(Chip::IndexedWriteBug) ? MOVA_GPR_INT
                                                           : MOVA_INT;
    if (bundle.add(operationOf(setter, {}, {wanted, Operand::literal(0)})))
      state = {.holds = wanted, .setIn = bundleNumber};
  }

  static bool endsClause(const Instruction& instruction) {
    return instruction.op == GROUP_BARRIER || instruction.has(AluInfo::Kill);
  }

  bool tryIssuing(Bundle& bundle, Node node) {
    const Instruction& instruction = instructions[node];
    const bool hasSelector = instruction.selector != Selector::None;
    if (hasSelector &&
        (stateFor(instruction).holds != instruction.sources.back() || stateFor(instruction).setIn == bundleNumber)) {
      trySetting(bundle, instruction);
      return false;
    }
    if ((endsClause(instruction) && !bundle.empty()) || (instruction.has(AluInfo::Lds) && touchesLds) ||
        (instruction.has(AluInfo::Queues) && !hasRoomToFollow()) || !bundle.add(operationsOf(instruction)))
      return false;
    if (hasSelector) stateFor(instruction).usedIn = bundleNumber;
    touchesLds |= instruction.has(AluInfo::Lds);
    isLastBundle |= endsClause(instruction);
    if (instruction.has(AluInfo::Queues))
      queued = node;
    else
      issued.push_back(node);
    return true;
  }

  bool isHeldBack(Node node, uint32_t greatestHeight) {
    if (pressure.total() < thriftyPressure || instructions[node].selector != Selector::None) return false;
    const bool mayWait = pressure.total() >= criticalPressure
                             ? node >= oldest + nextInBlock
                             : heightOf(node) + urgentSlack < greatestHeight && node >= oldest + reach / 4;
    return mayWait && pressure.growsBy(instructions[node]);
  }

  void fill(Bundle& bundle, bool isThrifty) {
    const uint32_t greatestHeight = ready.empty() ? 0 : heightOf(ready.front());
    unsigned misfits = 0;
    for (size_t i = 0; i < ready.size() && !bundle.isFull() && !isLastBundle && misfits < mostMisfits; ++i) {
      const Node node = ready[i];
      if (isThrifty && isHeldBack(node, greatestHeight)) continue;
      if (!tryIssuing(bundle, node)) {
        ++misfits;
        continue;
      }
      ready.erase(ready.begin() + i);
      const size_t before = ready.size();
      noteIssued(node);
      // What may now overwrite its operands can be anywhere in the list.
      i = ready.size() == before ? i - 1 : SIZE_MAX;
    }
  }

  /// The new execute mask holds from the end of the clause, so the test is in the block's very last bundle.
  void tryIssuingTest(Bundle& bundle) {
    if (test != noNode && unissued == 1 && graph.nodes[test].predecessorCount == 0 && queued == noNode &&
        !isLastBundle && predicate.usedIn != bundleNumber && tryIssuing(bundle, test))
      noteIssued(test);
  }

  void closeBundle(Bundle& bundle) {
    const size_t first = clause.operations.size();
    bundle.close(clause, [&](const Operation& operation, unsigned free) {
      if (!operation.result) return static_cast<uint8_t>(std::countr_zero(free));
      pressure.noteWrite(operation.result.variable(), free);
      return function.channelOf(operation.result);
    });
    bool writesIndexed = false;
    for (const Operation& operation : ArrayRef(clause.operations).drop_front(first)) {
      writesIndexed |= operation.result.kind == Operand::Kind::IndexedElement;
      if (!operation.result.isVariable()) continue;
      function[operation.result.variable()].channel = operation.channel;
      const unsigned slot = operation.isTrans                          ? transSlot
                            : info(operation.op).has(AluInfo::Reduces) ? 0
                                                                       : operation.channel;
      lastWrites[operation.result.variable()] = {bundleNumber, static_cast<uint8_t>(slot)};
    }
    for (const Node node : issued) complete(node);
    if (writesIndexed && chip.has(Chip::IndexedWriteBug)) addEmptyBundle();
  }

  void addEmptyBundle() {
    for (uint8_t slot = 0; slot < channelCount; ++slot)
      clause.operations.push_back({.channel = slot, .endsBundle = slot + 1 == channelCount});
    clause.slots += channelCount;
    ++bundleNumber;
  }

  void issueBundle() {
    if (clause.slots + largestBundle + (chip.has(Chip::IndexedWriteBug) ? channelCount : 0) > aluClauseSlots)
      closeClause();
    ++bundleNumber;
    Bundle bundle(function, clause.windows);
    issued.clear();
    isLastBundle = false;
    touchesLds = queued != noNode;
    if (queued != noNode) {
      bundle.add(operationOf(MOV, instructions[queued].results[0], {Operand::special(select::QueueAPop)}));
      issued.push_back(std::exchange(queued, noNode));
    }
    fill(bundle, true);
    if (bundle.empty()) fill(bundle, false);
    tryIssuingTest(bundle);
    assert(!bundle.empty() || !clause.operations.empty());
    if (!bundle.empty()) closeBundle(bundle);
    if (bundle.empty() || isLastBundle) closeClause();
  }

  MachineFunction& function;
  const Chip& chip;
  const unsigned reach;
  DependenceGraph graph;
  Pressure pressure;
  IdMap<Variable, LastWrite> lastWrites;
  /// Of the bundle that is being filled, or was last. The end of a clause counts as one.
  uint32_t bundleNumber = 1;

  // Of the block. Only nodes before `admitted` are made ready.
  MachineBlock* block = nullptr;
  ArrayRef<Instruction> instructions;
  SmallVector<bool, 0> isDone;
  Node oldest = 0, admitted = 0, test = noNode;
  size_t unissued = 0;
  /// The most urgent first.
  SmallVector<Node, 32> ready, readyFetches;
  SmallVector<Node, 4> readyWrites, readyMarkers;

  // Of the clause.
  Clause clause;
  ClauseState address, predicate;
  /// Its result is in the queue of local memory, from which the next bundle takes it.
  Node queued = noNode;

  // Of the bundle.
  SmallVector<Node, 8> issued;
  bool touchesLds = false, isLastBundle = false;
};

} // namespace

void schedule(MachineFunction& function, Reach reach) {
  Scheduler scheduler(function, reach);
  for (MachineBlock& block : function.blocks) scheduler.run(block);
}

} // namespace skerry::r600::codegen
