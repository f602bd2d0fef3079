// The walk over a function's body or an initialiser: blocks, phis, and what each value became.
#include "llvm_bridge/export/function.h"

#include "ir/walk.h"
#include "llvm_bridge/intrinsics.h"
#include "llvm_bridge/mappings.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace skerry {
namespace {

/// LLVM copies a constant aggregate for each insertion, which is cheap enough up to this many members.
constexpr uint64_t smallAggregate = 32;

bool passesThroughLargeAggregate(Type type, ArrayRef<int64_t> position) {
  for (const int64_t index : position) {
    if (ll::memberCount(type) > smallAggregate) return true;
    type = ll::memberType(type, index);
  }
  return false;
}

/// The blocks not yet seen that `start` leads to. Successors are taken from the first, as by LLVM's own traversal: the
/// order in which blocks are exported shows in the text, in the lists of predecessors and of declarations.
SmallVector<Block, 16> postOrderFrom(Block start, Body& body, IdMap<Block, bool>& seen) {
  SmallVector<Block, 16> order;
  SmallVector<std::pair<Block, ArrayRef<Successor>>, 16> path;
  const auto enter = [&](Block block) {
    if (!std::exchange(seen[block], true)) path.emplace_back(block, body.successors(block));
  };
  for (enter(start); !path.empty();) {
    if (path.back().second.empty())
      order.push_back(path.pop_back_val().first);
    else
      enter(path.back().second.consume_front().block);
  }
  return order;
}

/// A phi has one value for each block, so a second edge to it goes through a block of its own, which passes the
/// arguments on.
llvm::BasicBlock* addDetour(llvm::Instruction& branch, unsigned successor, MutableArrayRef<llvm::Value*> arguments) {
  llvm::BasicBlock* target = branch.getSuccessor(successor);
  auto* detour = llvm::BasicBlock::Create(branch.getContext(), "", branch.getFunction());
  for (const auto [argument, final] : llvm::zip(arguments, target->phis())) {
    auto* phi = llvm::PHINode::Create(argument->getType(), 1, "", detour);
    phi->setDebugLoc(final.getDebugLoc());
    phi->addIncoming(std::exchange(argument, phi), branch.getParent());
  }
  llvm::BranchInst::Create(target, detour)->setDebugLoc(branch.getDebugLoc());
  branch.setSuccessor(successor, detour);
  return detour;
}

/// Null unless the value is a constant expression of very many terms. LLVM refolds and prints such a thing as a tree,
/// which for a chain of arithmetic on an address would take quadratic or exponential time.
llvm::ConstantExpr* asOversizedExpression(llvm::Value* value) {
  constexpr size_t termLimit = 256;
  auto* root = llvm::dyn_cast<llvm::ConstantExpr>(value);
  if (!root) return nullptr;
  SmallVector<const llvm::ConstantExpr*, 8> terms{root};
  for (size_t i = 0; i < terms.size() && terms.size() <= termLimit; ++i)
    for (const llvm::Value* operand : terms[i]->operand_values())
      if (const auto* term = llvm::dyn_cast<llvm::ConstantExpr>(operand)) terms.push_back(term);
  return terms.size() > termLimit ? root : nullptr;
}

bool mayBeConstant(OpRef op) {
  return dialectOf(op.opcode()) == Dialect::llvm && !op.has(Reads | Writes | Allocates | Terminator) &&
         !op.name().starts_with("llvm.intr.");
}

} // namespace

/// A constant aggregate that can be changed in place.
struct FunctionExporter::AggregateDraft {
  llvm::Constant* original = nullptr;
  std::vector<AggregateDraft> members = {}; ///< Empty while it is still `original`.

  AggregateDraft& member(uint64_t index, OpRef insert) {
    if (members.empty()) {
      const llvm::Type* type = original->getType();
      const uint64_t count = type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
      if (count > constantByteLimit / sizeof(AggregateDraft))
        fail(insert, "makes a constant of {} members, which is too many to export", count);
      members.reserve(count);
      for (unsigned i = 0; i < count; ++i) members.push_back({original->getAggregateElement(i)});
    }
    return members[index];
  }

  llvm::Constant* finish() const {
    if (members.empty()) return original;
    const auto constants = llvm::map_to_vector(members, [](const AggregateDraft& member) { return member.finish(); });
    if (auto* array = llvm::dyn_cast<llvm::ArrayType>(original->getType()))
      return llvm::ConstantArray::get(array, constants);
    return llvm::ConstantStruct::get(llvm::cast<llvm::StructType>(original->getType()), constants);
  }
};

FunctionExporter::FunctionExporter(ModuleExporter& module)
    : module(module), builder(module.llvmContext, llvm::TargetFolder(module.target.getDataLayout())) {}

FunctionExporter::~FunctionExporter() = default;

void FunctionExporter::begin(RegionRef next) {
  region = next;
  scope = nullptr;
  isUnreachable = false;
  values.reset(region.body->nodeCount());
  useCounts.reset(0);
  drafts.clear();
  builder.ClearInsertionPoint();
  builder.SetCurrentDebugLocation({});
}

void FunctionExporter::exportBody(OpRef op, llvm::Function& function) {
  begin(op.region());
  scope = function.getSubprogram();
  module.createBlocks(op, function);
  blocks.reset(region.body->blockCount());
  for (const auto [ours, theirs] : llvm::zip(region.blocks(), function)) blocks[ours] = &theirs;
  for (const auto [ours, theirs] : llvm::zip(region.body->arguments(region.entry()), function.args()))
    values[ours] = &theirs;

  if (region.blocks().size() == 1) return exportBlock(region.entry());
  IdMap<Block, bool> seen(region.body->blockCount());
  for (const Block start : region.blocks()) {
    isUnreachable = start != region.entry();
    const SmallVector<Block, 16> order = postOrderFrom(start, *region.body, seen);
    for (const Block block : llvm::reverse(order)) exportBlock(block);
  }
  isUnreachable = false;
  connectPhis();
}

llvm::Constant* FunctionExporter::evaluate(RegionRef initializer) {
  begin(initializer);
  Body& body = *region.body;
  for (const Op id : body.ops(region.entry())) {
    const OpRef op = body[id];
    if (op.is(ll::Return) && !op.operands().empty()) return llvm::cast<llvm::Constant>(value(op.operand(0)));
    module.where = op.location();
    if (op.is(ll::InsertValue) && insertIntoDraft(op)) continue;
    llvm::Value* result = mayBeConstant(op) ? exportInstruction(op) : nullptr;
    if (!llvm::isa_and_nonnull<llvm::Constant>(result)) {
      if (result) result->deleteValue();
      fail(op, "is in an initializer, but does not fold to a constant");
    }
    if (asOversizedExpression(result)) fail(op, "makes a constant expression that is too large to export");
    define(op, result);
  }
  fail(module.where, "the initializer returns nothing");
}

void FunctionExporter::exportBlock(Block block) {
  Body& body = *region.body;
  builder.SetInsertPoint(blocks[block]);
  if (block != region.entry()) {
    builder.clearFastMathFlags();
    for (const Value argument : body.arguments(block)) {
      module.where = body.node(argument).location;
      builder.SetCurrentDebugLocation(module.metadata.location(module.where, scope));
      values[argument] = builder.CreatePHI(type(body.type(argument)), 2);
    }
  }
  for (const Op op : body.ops(block)) exportOp(body[op]);
}

void FunctionExporter::exportOp(OpRef op) {
  module.where = op.location();
  if (op.has(ConstantLike) && dialectOf(op.opcode()) == Dialect::llvm) return define(op, exportConstant(op));
  if (op.is(ll::BlockTag) || (op.is(ll::InsertValue) && insertIntoDraft(op))) return;

  llvm::BasicBlock& block = *builder.GetInsertBlock();
  llvm::Instruction* previous = block.empty() ? nullptr : &block.back();
  builder.SetCurrentDebugLocation(module.metadata.location(op.location(), scope));
  const auto fastMath = static_cast<ll::FastMath>(op.number(Common::FastMath));
  builder.setFastMathFlags(fastMath == ll::FastMath::none ? llvm::FastMathFlags() : mappings::toLlvm(fastMath));

  if (llvm::Value* result = exportInstruction(op)) {
    const llvm::ConstantExpr* oversized = asOversizedExpression(result);
    define(op, oversized ? builder.Insert(oversized->getAsInstruction()) : result);
  } else if (const ExportHook hook = exportHookOf(op.opcode())) {
    hook(*this, op);
  } else {
    exportByTable(op);
  }

  if (block.empty() || &block.back() == previous) return;
  module.origins.emplace_back(&block.back(), op.location());
  if (!op.discardableAttrs()) return;
  for (llvm::Instruction* made = previous ? previous->getNextNode() : &block.front(); made; made = made->getNextNode())
    module.exportDialectAttributes(op, *made);
}

/// A phi lists its predecessors from the last to the first, as MLIR's do.
void FunctionExporter::connectPhis() {
  struct Incoming {
    llvm::BasicBlock* source;
    Block target;
    SmallVector<llvm::Value*, 8> arguments;
  };
  SmallVector<Incoming, 0> direct, detours;
  IdMap<Block, Block> lastPredecessor(region.body->blockCount());
  for (const Block block : region.blocks()) {
    const OpRef terminator = region.body->terminator(block);
    for (const auto [index, edge] : llvm::enumerate(terminator.successors())) {
      if (edge.count == 0) continue;
      Incoming incoming{blocks[block], edge.block, valuesOf(terminator.argumentsOf(edge))};
      const bool isRepeated =
          std::exchange(lastPredecessor[edge.block], block) == block && !terminator.is(ll::IndirectBr);
      if (isRepeated) incoming.source = addDetour(*incoming.source->getTerminator(), index, incoming.arguments);
      (isRepeated ? detours : direct).push_back(std::move(incoming));
    }
  }
  direct.append(detours);
  for (const Incoming& edge : llvm::reverse(direct))
    for (const auto [phi, argument] : llvm::zip(region.body->arguments(edge.target), edge.arguments))
      llvm::cast<llvm::PHINode>(values[phi])->addIncoming(argument, edge.source);
}

SmallVector<llvm::Value*, 8> FunctionExporter::valuesOf(ArrayRef<Value> ours) {
  return llvm::map_to_vector<8>(ours, [&](Value each) { return value(each); });
}

llvm::Type* FunctionExporter::returnType(OpRef op) {
  if (op.resultCount() < 2) return op.resultCount() == 0 ? builder.getVoidTy() : type(op.resultType());
  SmallVector<llvm::Type*, 8> members;
  for (unsigned i = 0; i < op.resultCount(); ++i) members.push_back(type(op.resultType(i)));
  return llvm::StructType::get(module.llvmContext, members);
}

/// MLIR lets an op declare another result type than its intrinsic has, so that is an error only if it is used.
void FunctionExporter::define(OpRef op, llvm::Value* result) {
  if (op.resultCount() == 0) return;
  // Triton declares an i64 for a pair of floats, and then casts it.
  if (dialectOf(op.opcode()) == Dialect::rocdl && result->getType() != returnType(op) &&
      llvm::CastInst::isBitCastable(result->getType(), returnType(op)) && useCount(op.result()) != 0)
    result = builder.CreateBitCast(result, returnType(op));
  if (result->getType() != returnType(op)) return;
  if (op.resultCount() == 1)
    values[op.result()] = result;
  else
    for (unsigned i = 0; i < op.resultCount(); ++i) values[op.result(i)] = builder.CreateExtractValue(result, i);
}

llvm::Value* FunctionExporter::unfinishedValue(Value ours) {
  if (const auto draft = drafts.find(ours); draft != drafts.end()) {
    values[ours] = draft->second->finish();
    drafts.erase(draft);
    return values[ours];
  }
  // Code that never runs may use a value before it is defined.
  if (isUnreachable) return llvm::PoisonValue::get(type(region.body->type(ours)));
  const OpRef definition = region.body->definition(ours);
  if (!definition) fail(module.where, "the arguments of an initializer's block have no value");
  fail(definition, "cannot have the result type {} in LLVM IR", region.body->type(ours));
}

/// A chain of insertions of constants changes one draft, in place of making a whole constant at each step.
bool FunctionExporter::insertIntoDraft(OpRef insert) {
  const ll::InsertValueOp op(insert);
  const ArrayRef<int64_t> position = op.position().bytesAs<int64_t>();
  if (!passesThroughLargeAggregate(op.resultType(), position)) return false;
  auto* member = llvm::dyn_cast<llvm::Constant>(value(op.value()));
  if (!member) return false;

  std::unique_ptr<AggregateDraft> draft;
  if (const auto open = drafts.find(op.container()); open != drafts.end() && useCount(op.container()) == 1) {
    draft = std::move(open->second);
    drafts.erase(open);
  } else if (auto* container = llvm::dyn_cast<llvm::Constant>(value(op.container()))) {
    draft = std::make_unique<AggregateDraft>(AggregateDraft{container});
  } else {
    return false;
  }
  AggregateDraft* place = draft.get();
  for (const int64_t index : position) place = &place->member(index, op);
  *place = {member};
  drafts[op.result()] = std::move(draft);
  return true;
}

uint32_t FunctionExporter::useCount(Value ours) {
  if (useCounts.size() == 0) {
    useCounts.reset(region.body->nodeCount());
    forEachOp(region, [&](OpRef op) {
      for (const Value operand : op.operands()) ++useCounts[operand];
    });
  }
  return useCounts[ours];
}

} // namespace skerry
