// Debug information: its nodes, locations, and the records that describe variables and labels.
//
// Attributes cannot form cycles. A composite type or a subprogram that is met again inside itself becomes a reference
// to its `recId`; whatever holds such a reference is valid only inside it, and is converted afresh anywhere else.
#include "dialects/llvm/debug_info.ops.h"
#include "dialects/llvm/extensions.ops.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "ir/node_draft.h"
#include "llvm_bridge/import/debug_nodes.h"
#include "llvm_bridge/import/importer.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/Instructions.h>

namespace skerry::importing {

class DebugImporter {
public:
  explicit DebugImporter(Importer& importer) : importer(importer) {}

  Attr convert(const llvm::MDNode* root) {
    if (!root) return {};
    if (const Result* known = lookup(root)) return known->attr;
    push(root);
    while (true) {
      if (Frame& top = stack.back(); top.results.size() < top.node.references.size()) {
        visit(top.node.references[top.results.size()].target);
      } else if (const Result result = pop(); stack.empty()) {
        return result.attr;
      } else {
        deliver(result);
      }
    }
  }

  DenseMap<const llvm::DILocation*, Attr> locations;

private:
  /// How many nodes may be converted afresh, besides a few for each one in the input.
  static constexpr size_t repeatAllowance = 200'000, repeatsPerNode = 8;

  struct Result {
    Attr attr;
    /// The frames that it refers to, from the bottom of the stack up.
    SmallVector<unsigned, 2> openFrames = {};
    uint64_t topSerial = 0; ///< Of the last of them.
  };
  struct Frame {
    const llvm::MDNode* source;
    DebugNode node;
    uint64_t serial;
    int earlierFrame;       ///< Of the same node; -1 if none.
    int lastRecursiveFrame; ///< At or below this one; -1 if none.
    SmallVector<Attr, 8> results = {};
    SmallVector<unsigned, 2> openFrames = {};
  };

  static bool canRecurse(const llvm::MDNode* node) { return isa<llvm::DICompositeType, llvm::DISubprogram>(node); }

  const Result* lookup(const llvm::MDNode* node) const {
    const auto found = results.find(node);
    if (found == results.end()) return nullptr;
    const Result& result = found->second;
    const bool isValid = result.openFrames.empty() || (result.openFrames.back() < stack.size() &&
                                                       stack[result.openFrames.back()].serial == result.topSerial);
    return isValid ? &result : nullptr;
  }

  void visit(const llvm::MDNode* node) {
    if (const Result* known = lookup(node)) return deliver(*known);
    const int frame = framesByNode.lookup_or(node, -1);
    if (frame >= 0 && canRecurse(node)) {
      NodeDraft self(importer.context, stack[frame].node.kind);
      deliver({self.set(recursionIdField, recursionId(node)).setNumber(isSelfField, true).finish(),
               {static_cast<unsigned>(frame)}});
    } else if (frame > stack.back().lastRecursiveFrame) {
      deliver({}); // Nothing on this cycle can refer to itself.
    } else {
      push(node);
    }
  }

  void push(const llvm::MDNode* node) {
    // Densely linked types would be converted afresh along exponentially many paths.
    const bool isRepeat = results.contains(node);
    const bool isOverBudget = isRepeat && ++repeats > repeatAllowance + repeatsPerNode * results.size();
    if (isOverBudget && !std::exchange(hasWarned, true))
      importer.warnOfHint("the debug types are too densely linked to repeat them all; some copies have no members");
    const int index = static_cast<int>(stack.size());
    const int lastRecursive = canRecurse(node) ? index : stack.empty() ? -1 : stack.back().lastRecursiveFrame;
    const bool dropsMembers = isOverBudget || importer.options.dropCompositeTypeElements;
    stack.push_back({node, describeDebugNode(importer, *node, dropsMembers), ++serials,
                     std::exchange(framesByNode.try_emplace(node, -1).first->second, index), lastRecursive});
  }

  Result pop() {
    Frame frame = std::move(stack.back());
    stack.pop_back();
    framesByNode[frame.source] = frame.earlierFrame;
    if (!frame.openFrames.empty() && frame.openFrames.back() == stack.size()) {
      frame.openFrames.pop_back();
      frame.node.draft->set(recursionIdField, recursionId(frame.source));
    }
    Result result{finishDebugNode(importer.context, frame.node, frame.results), std::move(frame.openFrames)};
    if (!result.openFrames.empty()) result.topSerial = stack[result.openFrames.back()].serial;
    if (const Result* known = lookup(frame.source); !known || !known->openFrames.empty())
      results[frame.source] = result;
    return result;
  }

  void deliver(const Result& result) {
    Frame& top = stack.back();
    top.results.push_back(result.attr);
    if (result.openFrames.empty()) return;
    SmallVector<unsigned, 2> both;
    std::ranges::set_union(top.openFrames, result.openFrames, std::back_inserter(both));
    top.openFrames = std::move(both);
  }

  Attr recursionId(const llvm::MDNode* node) {
    Attr& id = recursionIds[node];
    return id ? id : id = distinctAttr(importer.context);
  }

  static constexpr unsigned recursionIdField = ll::DISubprogramAttr::Field::recId,
                            isSelfField = ll::DISubprogramAttr::Field::isRecSelf;
  static_assert(recursionIdField == ll::DICompositeTypeAttr::Field::recId &&
                isSelfField == ll::DICompositeTypeAttr::Field::isRecSelf);

  Importer& importer;
  std::vector<Frame> stack;
  DenseMap<const llvm::MDNode*, int> framesByNode;
  DenseMap<const llvm::MDNode*, Result> results;
  DenseMap<const llvm::MDNode*, Attr> recursionIds;
  uint64_t serials = 0;
  size_t repeats = 0;
  bool hasWarned = false;
};

void Importer::DebugDeleter::operator()(DebugImporter* importer) const { delete importer; }

DebugImporter& Importer::debug() {
  if (!debugImporter) debugImporter.reset(new DebugImporter(*this));
  return *debugImporter;
}

Attr Importer::debugNode(const llvm::MDNode* node) { return debug().convert(node); }

Attr Importer::debugLocation(const llvm::DILocation& location) {
  auto& known = debug().locations;
  SmallVector<const llvm::DILocation*, 8> calls;
  const llvm::DILocation* outer = &location;
  for (; outer && !known.contains(outer); outer = outer->getInlinedAt()) calls.push_back(outer);
  Attr result = known.lookup(outer);
  for (const llvm::DILocation* call : llvm::reverse(calls)) {
    const Attr place =
        fusedLoc(context, fileLoc(context, string(call->getFilename()), call->getLine(), call->getColumn()),
                 debugNode(call->getScope()));
    known[call] = result = result ? callSiteLoc(context, place, result) : place;
  }
  return result;
}

Attr Importer::functionLocation(const llvm::Function& function) {
  const llvm::DISubprogram* subprogram = function.getSubprogram();
  return fusedLoc(context, fileLoc(context, string(subprogram->getFilename()), subprogram->getLine(), 0),
                  debugNode(subprogram));
}

/// None if the dialect cannot hold the record's variable or label.
Op BodyImporter::createDebugOp(const DebugOp& debugOp) {
  const auto* label = dyn_cast<llvm::DbgLabelRecord>(debugOp.record);
  const auto* record = dyn_cast<llvm::DbgVariableRecord>(debugOp.record);
  const Attr described = importer.debugNode(label ? label->getRawLabel() : record->getRawVariable());
  if (!described) return {};
  if (label) return body.create(ll::IntrDbgLabel, {}, {}, debugOp.location, {described});
  const bool isAddress = record->isDbgDeclare() && debugOp.subject->getType()->isPointerTy();
  OpState state(context, isAddress ? ll::IntrDbgDeclare : ll::IntrDbgValue, debugOp.location);
  state.operands.push_back(value(debugOp.subject));
  state.attrs.set(ll::IntrDbgValueOp::Field::varInfo, described);
  state.attrs.set(ll::IntrDbgValueOp::Field::locationExpr, importer.debugNode(record->getExpression()));
  return body.create(state);
}

void BodyImporter::importDebugRecords(const llvm::Instruction& instruction) {
  for (const llvm::DbgRecord& record : instruction.getDbgRecordRange()) {
    DebugOp debugOp{nullptr, &record, importer.here.with(importer.debugLocation(*record.getDebugLoc()))};
    if (const auto* variable = dyn_cast<llvm::DbgVariableRecord>(&record)) {
      const auto* subject = dyn_cast_if_present<llvm::ValueAsMetadata>(variable->getRawLocation());
      if (!subject) {
        // As in MLIR, the warning names the front end's line: a record has no origin of its own.
        if (importer.options.emitExpensiveWarnings)
          warn(context, {0, debugOp.location.attr}, "dropped a debug record that does not describe exactly one value");
        continue;
      }
      debugOp.subject = subject->getValue();
    }
    // A record may come before its value's definition, or where that does not dominate it.
    if (debugOp.subject && !isa<llvm::Constant>(debugOp.subject))
      debugOps.push_back(debugOp);
    else if (const Op op = createDebugOp(debugOp))
      body.append(current, op);
  }
}

void BodyImporter::placeDebugOps() {
  // By the op that they follow, or by the block that they start.
  IdMap<Op, SmallVector<Op, 0>> afterOp(body.nodeCount());
  IdMap<Block, SmallVector<Op, 0>> atStart(body.blockCount());
  for (const DebugOp& debugOp : llvm::reverse(debugOps)) {
    const Value subject = values.lookup(debugOp.subject);
    const OpRef definition = subject ? body.definition(subject) : OpRef();
    Block block = subject ? body.blockOf(subject) : Block();
    if (definition && definition.has(Terminator)) {
      const llvm::BasicBlock* normal = cast<llvm::Instruction>(debugOp.subject)->getSuccessor(0);
      block = normal->getSinglePredecessor() ? blocks.lookup(normal).block : Block();
    }
    const Op op = block ? createDebugOp(debugOp) : Op();
    if (!op) continue;
    if (definition && !definition.has(Terminator))
      afterOp[definition.id()].push_back(op);
    else if (const Op first = body.ops(block).front();
             llvm::is_contained({ll::LandingPad, ll::CleanupPad, ll::CatchPad}, body[first].opcode()))
      afterOp[first].push_back(op);
    else if (!body[first].is(ll::CatchSwitch))
      atStart[block].push_back(op);
  }
  for (const Block block : body.blocks(region)) {
    const SmallVector<Op, 0> ops = body.takeOps(block);
    for (const Op op : atStart[block]) body.append(block, op);
    for (const Op op : ops) {
      body.append(block, op);
      for (const Op following : afterOp[op]) body.append(block, following);
    }
  }
}

} // namespace skerry::importing
