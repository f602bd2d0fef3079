// A function's blocks and instructions, but for calls. Blocks are converted in reverse post-order, so a value is
// defined before it is used; phis become block arguments, and blocks that cannot be reached are left out.
#include "dialects/llvm/build.h"
#include "dialects/llvm/extensions.ops.h"
#include "llvm_bridge/extensions.h"
#include "llvm_bridge/import/importer.h"
#include "llvm_bridge/mappings.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Operator.h>

namespace skerry::importing {
namespace {

using llvm::Instruction;

/// A phi with more entries than this gets an index.
constexpr unsigned fewPredecessors = 16;

void setCommon(OpState& state, Common which, uint64_t value) {
  state.attrs.setNumber(opDef(state.opcode).field(which), value);
}

void addFlags(Importer& importer, const llvm::User& user, OpState& state) {
  if (user.getRawSubclassOptionalData() == 0) return;
  const bool keepsHints = !importer.options.forCompiling;
  if (const auto* floating = dyn_cast<llvm::FPMathOperator>(&user)) {
    uint64_t flags = 0;
    for (const auto& [ours, isSet, set] : mappings::fastMathFlags)
      if ((floating->getFastMathFlags().*isSet)()) flags |= static_cast<uint64_t>(ours);
    if (opDef(state.opcode).field(Common::FastMath) >= 0)
      setCommon(state, Common::FastMath, flags);
    else if (keepsHints && isa<llvm::CastInst>(user))
      importer.setExtension(state.attrs, extensions::fastMath, fastMathAttr(importer.context, ll::FastMath(flags)));
  } else if (const auto* wrapping = dyn_cast<llvm::OverflowingBinaryOperator>(&user)) {
    setCommon(state, Common::Overflow, (wrapping->hasNoSignedWrap() ? 1 : 0) | (wrapping->hasNoUnsignedWrap() ? 2 : 0));
  } else if (const auto* trunc = dyn_cast<llvm::TruncInst>(&user)) {
    setCommon(state, Common::Overflow, (trunc->hasNoSignedWrap() ? 1 : 0) | (trunc->hasNoUnsignedWrap() ? 2 : 0));
  } else if (isa<llvm::PossiblyExactOperator>(user)) {
    setCommon(state, Common::Exact, 1);
  } else if (isa<llvm::PossiblyDisjointInst>(user)) {
    setCommon(state, Common::Disjoint, 1);
  } else if (isa<llvm::PossiblyNonNegInst>(user)) {
    setCommon(state, Common::NonNegative, 1);
  } else if (keepsHints && isa<llvm::ICmpInst>(user)) {
    importer.setExtension(state.attrs, extensions::sameSign, unitAttr);
  }
}

Attr positionAttr(Context& context, ArrayRef<unsigned> indices) {
  return denseArrayAttr(context, SmallVector<int64_t, 4>(indices.begin(), indices.end()));
}

Attr caseValues(Context& context, Type type, const llvm::SwitchInst& choice) {
  if (choice.getNumCases() == 0) return {};
  std::string bytes;
  for (const auto& option : choice.cases())
    bytes.append(reinterpret_cast<const char*>(option.getCaseValue()->getValue().getRawData()), elementBytes(type));
  return denseElementsAttr(context, vectorType(context, {choice.getNumCases()}, type), bytes);
}

} // namespace

std::string describeForMessage(const llvm::Value& value) {
  std::string text;
  llvm::raw_string_ostream out(text);
  value.printAsOperand(out, /*PrintType=*/false);
  return text;
}

BodyImporter::BodyImporter(Importer& importer, RegionRef region)
    : importer(importer), context(importer.context), body(*region.body), region(region.id) {}

Value BodyImporter::value(const llvm::Value* value) {
  if (const auto found = values.find(value); found != values.end()) return found->second;
  if (const auto* known = dyn_cast<llvm::Constant>(value)) return constant(*known);
  if (!isa<Instruction>(value)) fail(importer.here, "'{}' cannot be an operand here", describeForMessage(*value));
  fail(importer.here, "the definition of '{}' does not dominate this use", describeForMessage(*value));
}

void BodyImporter::start(OpState& state, Opcode opcode) const {
  state.opcode = opcode;
  state.attrs = AttrDraft(context, opcode);
}

void BodyImporter::addOperands(OpState& state, ArrayRef<llvm::Use> operands) {
  for (const llvm::Use& operand : operands) state.operands.push_back(value(operand));
}

Location BodyImporter::locationOf(const Instruction& instruction, uint32_t origin) {
  const llvm::DILocation* given = instruction.getDebugLoc().get();
  return {origin, given ? importer.debugLocation(*given).id() : 0};
}

/// Returns the blocks that can be reached, in reverse post-order.
SmallVector<const llvm::BasicBlock*, 16> BodyImporter::createBlocks(const llvm::Function& function) {
  SmallVector<const llvm::BasicBlock*, 16> order;
  SmallVector<std::pair<const Instruction*, unsigned>, 16> stack;
  const auto reach = [&](const llvm::BasicBlock* block) {
    if (!blocks.try_emplace(block).second) return;
    if (!block->getTerminator()) fail(importer.here, "a block has no terminator");
    stack.emplace_back(block->getTerminator(), 0);
  };
  for (reach(&function.getEntryBlock()); !stack.empty();) {
    if (auto& [terminator, next] = stack.back(); next < terminator->getNumSuccessors())
      reach(terminator->getSuccessor(next++));
    else
      order.push_back(stack.pop_back_val().first->getParent());
  }
  std::ranges::reverse(order);

  const Location functionLocation = importer.here;
  size_t instructionCount = 0;
  for (const llvm::BasicBlock& block : function) {
    const uint32_t origin = importer.nextOrigin != 0 ? importer.nextOrigin + instructionCount : functionLocation.origin;
    instructionCount += block.size();
    if (const auto found = blocks.find(&block); found != blocks.end()) {
      found->second = {body.addBlock(region), origin};
    } else if (block.hasAddressTaken()) {
      Builder builder(body, body.addBlock(region), {origin});
      builder.add(ll::BlockTag, {}, {}, {blockTag(context, block)});
      builder.add(ll::Unreachable, {});
    }
  }
  if (importer.nextOrigin != 0) importer.nextOrigin += instructionCount;
  values.reserve(instructionCount + function.arg_size());
  return order;
}

void BodyImporter::importFunction(const llvm::Function& function) {
  const SmallVector<const llvm::BasicBlock*, 16> order = createBlocks(function);
  const Block entry = body.blocks(region).front();
  for (const llvm::Argument& argument : function.args())
    values[&argument] = body.addArgument(entry, importer.type(argument.getType()), importer.here);
  for (const llvm::BasicBlock* block : order) importBlock(*block);
  body.insert(entry, 0, constants);
  if (!debugOps.empty()) placeDebugOps();
}

void BodyImporter::importBlock(const llvm::BasicBlock& block) {
  auto [converted, origin] = blocks.lookup(&block);
  current = converted;
  const uint32_t step = importer.nextOrigin != 0 ? 1 : 0;
  bool needsTag = block.hasAddressTaken(), takesPhis = !block.isEntryBlock();
  for (const Instruction& instruction : block) {
    importer.here = locationOf(instruction, std::exchange(origin, origin + step));
    const Type type = instruction.getType()->isVoidTy() ? Type() : importer.type(instruction.getType());
    if (isa<llvm::PHINode>(instruction)) {
      if (!takesPhis) fail(importer.here, "a phi must come first in a block that has predecessors");
      values[&instruction] = body.addArgument(current, type, importer.here);
      continue;
    }
    takesPhis = false;
    if (needsTag && !instruction.isEHPad()) {
      Builder(body, current, importer.here).add(ll::BlockTag, {}, {}, {blockTag(context, block)});
      needsTag = false;
    }
    if (instruction.hasDbgRecords()) importDebugRecords(instruction);

    OpState state(context, ll::Undef, importer.here);
    if (const auto* call = dyn_cast<llvm::CallBase>(&instruction)) {
      if (!describeCall(*call, state)) continue;
      addFlags(importer, instruction, state);
    } else {
      describe(instruction, instruction.getOpcode(), state);
    }
    if (type) state.resultTypes.push_back(type);
    if (instruction.hasMetadataOtherThanDebugLoc()) {
      SmallVector<std::pair<unsigned, llvm::MDNode*>, 4> attached;
      instruction.getAllMetadataOtherThanDebugLoc(attached);
      importer.addAttached(attached, state);
    }
    const Op op = body.create(state);
    body.append(current, op);
    if (type) values[&instruction] = Value(op.index);
    if (!openEdges.empty()) finishEdges(instruction);
  }
}

void BodyImporter::describe(const llvm::User& user, unsigned code, OpState& state) {
  const auto startWithOperands = [&](Opcode opcode) {
    start(state, opcode);
    addOperands(state, {user.op_begin(), user.op_end()});
  };
  switch (code) {
  case Instruction::GetElementPtr: return describeGep(user, state);
  case Instruction::Load:
  case Instruction::Store:
  case Instruction::AtomicRMW:
  case Instruction::AtomicCmpXchg:
  case Instruction::Fence: return describeAccess(cast<Instruction>(user), state);
  case Instruction::Br: return describeBranch(user, user.getNumOperands() == 1 ? ll::Br : ll::CondBr, state);
  case Instruction::Switch: return describeBranch(user, ll::Switch, state);
  case Instruction::IndirectBr: return describeBranch(user, ll::IndirectBr, state);
  case Instruction::CatchSwitch: return describeBranch(user, ll::CatchSwitch, state);
  case Instruction::CatchRet: return describeBranch(user, ll::CatchReturn, state);
  case Instruction::CleanupRet: return describeBranch(user, ll::CleanupReturn, state);
  case Instruction::Ret: startWithOperands(ll::Return); break;
  case Instruction::Resume: startWithOperands(ll::Resume); break;
  case Instruction::Unreachable: startWithOperands(ll::Unreachable); break;
  case Instruction::FNeg: startWithOperands(ll::FNeg); break;
  case Instruction::Select: startWithOperands(ll::Select); break;
  case Instruction::Freeze: startWithOperands(ll::Freeze); break;
  case Instruction::VAArg: startWithOperands(ll::VaArg); break;
  case Instruction::ExtractElement: startWithOperands(ll::ExtractElement); break;
  case Instruction::InsertElement: startWithOperands(ll::InsertElement); break;
  // It gives the same bits, and only promises less about what the pointer is used for.
  case Instruction::PtrToAddr: startWithOperands(ll::PtrToInt); break;
  case Instruction::ICmp:
    startWithOperands(ll::ICmp);
    state.attrs.setNumber(ll::ICmpOp::Field::predicate,
                          numberFor(mappings::integerPredicates, cast<llvm::CmpInst>(user).getPredicate()));
    break;
  case Instruction::FCmp:
    startWithOperands(ll::FCmp);
    state.attrs.setNumber(ll::FCmpOp::Field::predicate,
                          numberFor(mappings::floatPredicates, cast<llvm::CmpInst>(user).getPredicate()));
    break;
  case Instruction::ShuffleVector: {
    const auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(&user);
    startWithOperands(ll::ShuffleVector);
    state.attrs.set(
        ll::ShuffleVectorOp::Field::mask,
        denseArrayAttr(context, shuffle ? shuffle->getShuffleMask() : cast<llvm::ConstantExpr>(user).getShuffleMask()));
    break;
  }
  case Instruction::ExtractValue:
    startWithOperands(ll::ExtractValue);
    state.attrs.set(ll::ExtractValueOp::Field::position,
                    positionAttr(context, cast<llvm::ExtractValueInst>(user).getIndices()));
    break;
  case Instruction::InsertValue:
    startWithOperands(ll::InsertValue);
    state.attrs.set(ll::InsertValueOp::Field::position,
                    positionAttr(context, cast<llvm::InsertValueInst>(user).getIndices()));
    break;
  case Instruction::Alloca: {
    const auto& alloca = cast<llvm::AllocaInst>(user);
    if (alloca.isSwiftError()) fail(importer.here, "cannot import a swifterror alloca");
    startWithOperands(ll::Alloca);
    state.attrs.set(ll::AllocaOp::Field::elemType, importer.type(alloca.getAllocatedType()));
    state.attrs.setNumber(ll::AllocaOp::Field::alignment, alloca.getAlign().value());
    state.attrs.setNumber(ll::AllocaOp::Field::inalloca, alloca.isUsedWithInAlloca() ? 1 : 0);
    break;
  }
  case Instruction::LandingPad:
    startWithOperands(ll::LandingPad);
    state.attrs.setNumber(ll::LandingPadOp::Field::cleanup, cast<llvm::LandingPadInst>(user).isCleanup() ? 1 : 0);
    break;
  case Instruction::CatchPad:
  case Instruction::CleanupPad: // The parent is the last of LLVM's operands.
    startWithOperands(code == Instruction::CatchPad ? ll::CatchPad : ll::CleanupPad);
    std::rotate(state.operands.begin(), state.operands.end() - 1, state.operands.end());
    break;
  default:
    const std::optional<Opcode> opcode = Instruction::isCast(code)
                                             ? fromLlvm(mappings::casts, static_cast<Instruction::CastOps>(code))
                                             : fromLlvm(mappings::binaryOps, static_cast<Instruction::BinaryOps>(code));
    if (!opcode) fail(importer.here, "cannot import the instruction '{}'", Instruction::getOpcodeName(code));
    startWithOperands(*opcode);
  }
  addFlags(importer, user, state);
}

/// Only a struct's indices become attributes, unless the module is to be compiled: then all small constants do.
void BodyImporter::describeGep(const llvm::User& user, OpState& state) {
  const auto& gep = cast<llvm::GEPOperator>(user);
  const bool inlinesAll = importer.options.forCompiling;
  start(state, ll::Gep);
  state.operands.push_back(value(gep.getPointerOperand()));
  SmallVector<int32_t, 4> indices;
  for (auto step = llvm::gep_type_begin(gep); step != llvm::gep_type_end(gep); ++step) {
    const auto* number = dyn_cast<llvm::ConstantInt>(step.getOperand());
    if (step.isStruct()) {
      if (!inlinesAll) value(step.getOperand());
      indices.push_back(
          static_cast<int32_t>(cast<llvm::Constant>(step.getOperand())->getUniqueInteger().getSExtValue()));
    } else if (inlinesAll && number && !gep.getType()->isVectorTy() &&
               number->getValue().isSignedIntN(constantIndexBits)) {
      indices.push_back(static_cast<int32_t>(number->getSExtValue()));
    } else {
      indices.push_back(ll::dynamicIndex);
      state.operands.push_back(value(step.getOperand()));
    }
  }
  state.attrs.set(ll::GepOp::Field::rawConstantIndices, denseArrayAttr(context, indices));
  state.attrs.set(ll::GepOp::Field::elemType, importer.type(gep.getSourceElementType()));
  state.attrs.setNumber(ll::GepOp::Field::noWrapFlags, gep.getNoWrapFlags().getRaw());
}

void BodyImporter::describeAccess(const Instruction& access, OpState& state) {
  const auto describeShared = [&](Opcode opcode, const auto& typed) {
    start(state, opcode);
    addOperands(state, {access.op_begin(), access.op_end()});
    if (typed.getSyncScopeID() != llvm::SyncScope::System)
      state.attrs.set(opDef(opcode).field(Common::SyncScope),
                      importer.string(access.getContext().getSyncScopeName(typed.getSyncScopeID()).value_or("")));
    if constexpr (requires { typed.getOrdering(); })
      setCommon(state, Common::Ordering, static_cast<uint64_t>(typed.getOrdering()));
    if constexpr (requires { typed.getAlign(); }) {
      setCommon(state, Common::Alignment, typed.getAlign().value());
      if (typed.isVolatile()) setCommon(state, Common::Volatile, 1);
    }
  };
  if (const auto* load = dyn_cast<llvm::LoadInst>(&access)) {
    describeShared(ll::Load, *load);
  } else if (const auto* store = dyn_cast<llvm::StoreInst>(&access)) {
    describeShared(ll::Store, *store);
  } else if (const auto* update = dyn_cast<llvm::AtomicRMWInst>(&access)) {
    describeShared(ll::AtomicRmw, *update);
    state.attrs.setNumber(ll::AtomicRmwOp::Field::binOp, numberFor(mappings::atomicOps, update->getOperation()));
  } else if (const auto* exchange = dyn_cast<llvm::AtomicCmpXchgInst>(&access)) {
    using Field = ll::CmpXchgOp::Field;
    describeShared(ll::CmpXchg, *exchange);
    state.attrs.setNumber(Field::successOrdering, static_cast<uint64_t>(exchange->getSuccessOrdering()));
    state.attrs.setNumber(Field::failureOrdering, static_cast<uint64_t>(exchange->getFailureOrdering()));
    state.attrs.setNumber(Field::weak, exchange->isWeak() ? 1 : 0);
  } else {
    describeShared(ll::Fence, cast<llvm::FenceInst>(access));
  }
}

void BodyImporter::describeBranch(const llvm::User& branch, Opcode opcode, OpState& state) {
  start(state, opcode);
  // MLIR makes a constant condition after the edges' arguments, and any other selector before them.
  if (opcode != ll::Br) state.operands.push_back(opcode == ll::CondBr ? Value() : value(branch.getOperand(0)));
  addSuccessors(cast<Instruction>(branch), state);
  if (opcode == ll::CondBr) state.operands[0] = value(branch.getOperand(0));
  if (const auto* choice = dyn_cast<llvm::SwitchInst>(&branch))
    state.attrs.set(ll::SwitchOp::Field::caseValues, caseValues(context, body.type(state.operands[0]), *choice));
  if (const auto* handlers = dyn_cast<llvm::CatchSwitchInst>(&branch))
    state.attrs.setNumber(ll::CatchSwitchOp::Field::unwinds, handlers->hasUnwindDest() ? 1 : 0);
}

SmallVector<Value, 8> BodyImporter::edgeArguments(const llvm::BasicBlock& from, const llvm::BasicBlock& to) {
  SmallVector<Value, 8> arguments;
  int position = -1;
  for (const llvm::PHINode& phi : to.phis()) {
    const unsigned count = phi.getNumIncomingValues();
    if (position < 0 && count > fewPredecessors) {
      if (!edgePositions.contains({phi.getIncomingBlock(0), &to}))
        for (unsigned i = 0; i < count; ++i) edgePositions.try_emplace({phi.getIncomingBlock(i), &to}, i);
      position = static_cast<int>(edgePositions.lookup({&from, &to}));
    }
    // A block's phis nearly always list the predecessors in one order.
    if (static_cast<unsigned>(position) >= count || phi.getIncomingBlock(position) != &from)
      position = phi.getBasicBlockIndex(&from);
    if (position < 0) fail(importer.here, "the phi '{}' has no value for this edge", describeForMessage(phi));
    arguments.push_back(value(phi.getIncomingValue(position)));
  }
  return arguments;
}

void BodyImporter::addSuccessors(const Instruction& terminator, OpState& state) {
  const llvm::BasicBlock& from = *terminator.getParent();
  for (const llvm::BasicBlock* to : llvm::successors(&terminator)) {
    const auto takesResult = [&](const llvm::PHINode& phi) {
      return llvm::is_contained(phi.incoming_values(), &terminator);
    };
    if (!terminator.use_empty() && llvm::any_of(to->phis(), takesResult)) {
      // An op cannot pass its own result along an edge, so a block in between does.
      const Block between = body.addBlock(region);
      auto& order = body.data(region).blocks;
      std::rotate(llvm::find(order, blocks.lookup(to).block), order.end() - 1, order.end());
      openEdges.emplace_back(between, to);
      state.addSuccessor(between);
    } else {
      state.addSuccessor(blocks.lookup(to).block, edgeArguments(from, *to));
    }
  }
}

void BodyImporter::finishEdges(const Instruction& terminator) {
  for (const auto& [between, to] : openEdges) {
    Builder builder(body, between, importer.here);
    ll::branch(builder, blocks.lookup(to).block, edgeArguments(*terminator.getParent(), *to));
  }
  openEdges.clear();
}

} // namespace skerry::importing
