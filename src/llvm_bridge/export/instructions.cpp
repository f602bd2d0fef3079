// The ops that are LLVM's instructions and constants.
#include "dialects/llvm/build.h"
#include "dialects/llvm/extensions.ops.h"
#include "llvm_bridge/export/function.h"
#include "llvm_bridge/mappings.h"

#include <llvm/IR/MDBuilder.h>

namespace skerry {
namespace {

using mappings::toLlvm;

bool hasFlag(OpRef op, ll::Overflow flag) {
  return hasAll(static_cast<ll::Overflow>(op.number(Common::Overflow)), flag);
}

llvm::AtomicOrdering ordering(ll::AtomicOrdering ours) { return static_cast<llvm::AtomicOrdering>(ours); }

SmallVector<unsigned, 4> positionOf(OpRef op, Attr position) {
  return llvm::map_to_vector<4>(position.bytesAs<int64_t>(), [&](int64_t index) {
    if (!llvm::isUInt<32>(index)) fail(op, "has the index {}, but LLVM's take 32 bits", index);
    return static_cast<unsigned>(index);
  });
}

} // namespace

llvm::Value* FunctionExporter::exportConstant(OpRef op) {
  switch (op.opcode()) {
  case ll::Constant: return module.constant(ll::ConstantOp(op).value(), type(op.resultType()));
  case ll::Undef: return llvm::UndefValue::get(type(op.resultType()));
  case ll::Poison: return llvm::PoisonValue::get(type(op.resultType()));
  case ll::Zero: return module.constant(module.context.intern(ll::ZeroValue), type(op.resultType()));
  case ll::NoneToken: return llvm::ConstantTokenNone::get(module.llvmContext);
  case ll::AddressOf: return module.global(ll::AddressOfOp(op).globalName());
  case ll::BlockAddress: return module.blockAddress(ll::BlockAddressOp(op).blockAddr());
  case ll::DsoLocalEquivalent:
    return llvm::DSOLocalEquivalent::get(module.global(ll::DsoLocalEquivalentOp(op).functionName()));
  default: return nullptr;
  }
}

/// Null if the op is no instruction.
llvm::Value* FunctionExporter::exportInstruction(OpRef op) {
  const auto operand = [&](unsigned i) { return value(op.operand(i)); };
  switch (op.opcode()) {
  case ll::ICmp:
    return builder.CreateICmp(*toLlvm(mappings::integerPredicates, ll::ICmpOp(op).predicate()), operand(0), operand(1));
  case ll::FCmp:
    return builder.CreateFCmp(*toLlvm(mappings::floatPredicates, ll::FCmpOp(op).predicate()), operand(0), operand(1));
  case ll::Select: return builder.CreateSelect(operand(0), operand(1), operand(2));
  case ll::Freeze: return builder.CreateFreeze(operand(0));
  case ll::ExtractElement: return builder.CreateExtractElement(operand(0), operand(1));
  case ll::InsertElement: return builder.CreateInsertElement(operand(0), operand(1), operand(2));
  case ll::ShuffleVector:
    return builder.CreateShuffleVector(operand(0), operand(1), ll::ShuffleVectorOp(op).mask().bytesAs<int32_t>());
  case ll::ExtractValue:
    return builder.CreateExtractValue(operand(0), positionOf(op, ll::ExtractValueOp(op).position()));
  case ll::InsertValue:
    return builder.CreateInsertValue(operand(0), operand(1), positionOf(op, ll::InsertValueOp(op).position()));
  case ll::Gep: return exportGep(op);
  case ll::VaArg: return builder.CreateVAArg(operand(0), type(op.resultType()));
  case ll::LandingPad: return exportLandingPad(op);
  case ll::InlineAsm:
  case ll::CallBr: return exportInlineAsm(op);
  case ll::CatchPad:
  case ll::CleanupPad:
  case ll::CatchSwitch:
  case ll::CatchReturn:
  case ll::CleanupReturn: return exportFunclet(op);
  case ll::CallIntrinsic: return exportNamedIntrinsic(op);
  case ll::Call:
  case ll::Invoke: return exportCall(op);
  default: break;
  }
  if (llvm::Value* result = exportArithmetic(op)) return result;
  llvm::Instruction* instruction = op.has(Terminator) ? exportTerminator(op) : exportMemoryAccess(op);
  if (!instruction) return exportConstant(op);
  attachMetadata(op, *instruction);
  return instruction;
}

/// Binary operators and casts; null for any other op. Flags go through the builder, whose constants may keep them.
llvm::Value* FunctionExporter::exportArithmetic(OpRef op) {
  const auto operand = [&](unsigned i) { return value(op.operand(i)); };
  const auto nuw = [&] { return hasFlag(op, ll::Overflow::nuw); };
  const auto nsw = [&] { return hasFlag(op, ll::Overflow::nsw); };
  const auto exact = [&] { return op.number(Common::Exact) != 0; };
  const auto nonNegative = [&] { return op.number(Common::NonNegative) != 0; };
  switch (op.opcode()) {
  case ll::Add: return builder.CreateAdd(operand(0), operand(1), "", nuw(), nsw());
  case ll::Sub: return builder.CreateSub(operand(0), operand(1), "", nuw(), nsw());
  case ll::Mul: return builder.CreateMul(operand(0), operand(1), "", nuw(), nsw());
  case ll::Shl: return builder.CreateShl(operand(0), operand(1), "", nuw(), nsw());
  case ll::UDiv: return builder.CreateUDiv(operand(0), operand(1), "", exact());
  case ll::SDiv: return builder.CreateSDiv(operand(0), operand(1), "", exact());
  case ll::LShr: return builder.CreateLShr(operand(0), operand(1), "", exact());
  case ll::AShr: return builder.CreateAShr(operand(0), operand(1), "", exact());
  case ll::Or: return builder.CreateOr(operand(0), operand(1), "", ll::OrOp(op).isDisjoint());
  case ll::FNeg: return builder.CreateFNeg(operand(0));
  case ll::Trunc: return builder.CreateTrunc(operand(0), type(op.resultType()), "", nuw(), nsw());
  case ll::ZExt: return builder.CreateZExt(operand(0), type(op.resultType()), "", nonNegative());
  case ll::UIToFP: return builder.CreateUIToFP(operand(0), type(op.resultType()), "", nonNegative());
  default: break;
  }
  if (const auto binary = toLlvm(mappings::binaryOps, op.opcode()))
    return builder.CreateBinOp(*binary, operand(0), operand(1));
  const auto cast = toLlvm(mappings::casts, op.opcode());
  if (!cast) return nullptr;
  llvm::Type* to = type(op.resultType());
  if (to == operand(0)->getType()) return operand(0);
  llvm::Value* result = builder.CreateCast(*cast, operand(0), to);
  if (auto* instruction = llvm::dyn_cast<llvm::Instruction>(result)) attachMetadata(op, *instruction);
  return result;
}

/// Null if the op is none.
llvm::Instruction* FunctionExporter::exportMemoryAccess(OpRef op) {
  const auto operand = [&](unsigned i) { return value(op.operand(i)); };
  const auto alignment = [&] { return module.alignment(op.number(Common::Alignment)); };
  const auto syncScope = [&]() -> llvm::SyncScope::ID {
    const Attr name = op.attr(Common::SyncScope);
    return name ? module.llvmContext.getOrInsertSyncScopeID(name.bytes())
                : llvm::SyncScope::ID(llvm::SyncScope::System);
  };
  const auto finishAccess = [&](auto view, auto* access) {
    if (view.ordering() != ll::AtomicOrdering::not_atomic) access->setAtomic(ordering(view.ordering()), syncScope());
    if (view.nontemporal())
      access->setMetadata(llvm::LLVMContext::MD_nontemporal, module.metadata.tuple(module.metadata.integer(32, 1)));
    if (view.invariantGroup()) access->setMetadata(llvm::LLVMContext::MD_invariant_group, module.metadata.tuple({}));
    return access;
  };
  if (const auto load = op.as<ll::LoadOp>()) {
    auto* access = builder.CreateAlignedLoad(type(op.resultType()), operand(0), alignment(), load.volatile_());
    if (load.invariant()) access->setMetadata(llvm::LLVMContext::MD_invariant_load, module.metadata.tuple({}));
    return finishAccess(load, access);
  }
  if (const auto store = op.as<ll::StoreOp>()) {
    return finishAccess(store, builder.CreateAlignedStore(operand(0), operand(1), alignment(), store.volatile_()));
  }
  if (const auto alloca = op.as<ll::AllocaOp>()) {
    auto* slot = builder.CreateAlloca(type(alloca.elemType()), ll::addressSpace(op.resultType()), operand(0));
    if (const llvm::MaybeAlign given = alignment()) slot->setAlignment(*given);
    slot->setUsedWithInAlloca(alloca.inalloca());
    return slot;
  }
  // LLVM takes the size as the alignment, unchecked.
  if (op.is(ll::AtomicRmw) || op.is(ll::CmpXchg))
    if (llvm::Type* moved = operand(1)->getType();
        !llvm::isPowerOf2_64(module.target.getDataLayout().getTypeStoreSize(moved).getKnownMinValue()))
      fail(op, "needs a size that is a power of two, which {} does not have", op.operandType(1));
  if (const auto update = op.as<ll::AtomicRmwOp>()) {
    auto* access = builder.CreateAtomicRMW(*toLlvm(mappings::atomicOps, update.binOp()), operand(0), operand(1),
                                           alignment(), ordering(update.ordering()), syncScope());
    access->setVolatile(update.volatile_());
    return access;
  }
  if (const auto exchange = op.as<ll::CmpXchgOp>()) {
    auto* access = builder.CreateAtomicCmpXchg(operand(0), operand(1), operand(2), alignment(),
                                               ordering(exchange.successOrdering()),
                                               ordering(exchange.failureOrdering()), syncScope());
    access->setVolatile(exchange.volatile_());
    access->setWeak(exchange.weak());
    return access;
  }
  if (const auto fence = op.as<ll::FenceOp>()) return builder.CreateFence(ordering(fence.ordering()), syncScope());
  return nullptr;
}

llvm::Value* FunctionExporter::exportGep(OpRef op) {
  const ll::GepOp gep(op);
  SmallVector<llvm::Value*, 4> indices;
  const Value* nextDynamic = gep.dynamicIndices().begin();
  for (const int32_t index : gep.rawConstantIndices().bytesAs<int32_t>())
    indices.push_back(index == ll::dynamicIndex ? value(*nextDynamic++) : builder.getInt32(index));
  llvm::Type* element = type(gep.elemType());
  if (!llvm::GetElementPtrInst::getIndexedType(element, indices)) fail(op, "has indices that do not fit its type");
  auto flags = llvm::GEPNoWrapFlags::fromRaw(static_cast<unsigned>(gep.noWrapFlags()));
  if (flags.isInBounds()) flags |= llvm::GEPNoWrapFlags::inBounds();
  return builder.CreateGEP(element, value(gep.base()), indices, "", flags);
}

llvm::Value* FunctionExporter::exportLandingPad(OpRef op) {
  llvm::LandingPadInst* pad = builder.CreateLandingPad(type(op.resultType()), op.operands().size());
  pad->setCleanup(ll::LandingPadOp(op).cleanup());
  for (llvm::Value* clause : valuesOf(op.operands())) {
    if (!llvm::isa<llvm::Constant>(clause)) fail(op, "has a clause that is not a constant");
    pad->addClause(llvm::cast<llvm::Constant>(clause));
  }
  return pad;
}

/// Null for another dialect's. The edges' arguments are added once every block is done.
llvm::Instruction* FunctionExporter::exportTerminator(OpRef op) {
  const auto successor = [&](size_t i) { return blocks[op.successors()[i].block]; };
  const auto count = static_cast<unsigned>(op.successors().size());
  switch (op.opcode()) {
  case ll::Br: return builder.CreateBr(successor(0));
  case ll::CondBr: return builder.CreateCondBr(value(op.operand(0)), successor(0), successor(1));
  case ll::Return: return op.operands().empty() ? builder.CreateRetVoid() : builder.CreateRet(value(op.operand(0)));
  case ll::Resume: return builder.CreateResume(value(op.operand(0)));
  case ll::Unreachable: return builder.CreateUnreachable();
  case ll::Switch: {
    llvm::SwitchInst* branch = builder.CreateSwitch(value(op.operand(0)), successor(0), count - 1);
    for (unsigned i = 1; i < count; ++i) {
      const APInt key = elementBits(ll::SwitchOp(op).caseValues(), i - 1).sextOrTrunc(bitWidth(op.operandType(0)));
      branch->addCase(builder.getInt(key), successor(i));
    }
    return branch;
  }
  case ll::IndirectBr: {
    llvm::IndirectBrInst* branch = builder.CreateIndirectBr(value(op.operand(0)), count);
    for (unsigned i = 0; i < count; ++i) branch->addDestination(successor(i));
    return branch;
  }
  default: return nullptr;
  }
}

void FunctionExporter::attachMetadata(OpRef op, llvm::Instruction& instruction) {
  if (!op.attrs().stored) return;
  using Kinds = llvm::LLVMContext;
  MetadataExporter& metadata = module.metadata;
  const auto attach = [&](unsigned kind, Attr attr) {
    if (attr && !attr.children().empty()) instruction.setMetadata(kind, metadata.node(attr));
  };
  const auto loneOrAll = [](Attr array) { return array && array.children().size() == 1 ? array.child(0) : array; };

  attach(Kinds::MD_access_group, loneOrAll(op.attr(Common::AccessGroups)));
  attach(Kinds::MD_alias_scope, op.attr(Common::AliasScopes));
  attach(Kinds::MD_noalias, op.attr(Common::NoAliasScopes));
  attach(Kinds::MD_loop, op.attr(Common::LoopAnnotation));
  if (const Attr tags = op.attr(Common::Tbaa); tags && tags.children().size() > 1)
    warn(module.context, op.location(), "LLVM IR allows one TBAA tag on an access, so these are left out");
  else
    attach(Kinds::MD_tbaa, loneOrAll(tags));

  if (const auto known = op.attr(Common::Dereferenceable).as<ll::DereferenceableAttr>())
    instruction.setMetadata(known.mayBeNull() ? Kinds::MD_dereferenceable_or_null : Kinds::MD_dereferenceable,
                            metadata.tuple(metadata.integer(64, known.bytes_())));
  if (const Attr weights = op.attr(Common::BranchWeights); weights && !weights.bytes().empty())
    instruction.setMetadata(Kinds::MD_prof,
                            llvm::MDBuilder(module.llvmContext).createBranchWeights(weights.bytesAs<uint32_t>()));
}

} // namespace skerry
