// How the LLVM dialect's opcodes, enums, attributes and loop hints correspond to LLVM's. Export reads each table from
// left to right, and import from right to left. Calling conventions, atomic orderings, tail call kinds, visibilities,
// unnamed_addr, comdat kinds, rounding modes, exception behaviours, module flag behaviours, memory access kinds, GEP
// flags and all of debug information's enums have LLVM's own numbers, and need no table.
#pragma once

#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/metadata.ops.h"

#include <llvm/IR/GlobalValue.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/ModRef.h>

namespace skerry::mappings {

template <class Ours, class Theirs>
struct Pair {
  Ours ours;
  Theirs theirs;
};

template <class Ours, class Theirs, size_t N>
constexpr std::optional<Theirs> toLlvm(const Pair<Ours, Theirs> (&table)[N], std::type_identity_t<Ours> ours) {
  for (const auto& pair : table)
    if (pair.ours == ours) return pair.theirs;
  return std::nullopt;
}

template <class Ours, class Theirs, size_t N>
constexpr std::optional<Ours> fromLlvm(const Pair<Ours, Theirs> (&table)[N], std::type_identity_t<Theirs> theirs) {
  for (const auto& pair : table)
    if (pair.theirs == theirs) return pair.ours;
  return std::nullopt;
}

using llvm::Attribute;
using llvm::Instruction;

inline constexpr Pair<Opcode, Instruction::BinaryOps> binaryOps[] = {
    {ll::Add, Instruction::Add},   {ll::FMul, Instruction::FMul}, {ll::FAdd, Instruction::FAdd},
    {ll::And, Instruction::And},   {ll::Or, Instruction::Or},     {ll::Shl, Instruction::Shl},
    {ll::LShr, Instruction::LShr}, {ll::Sub, Instruction::Sub},   {ll::Mul, Instruction::Mul},
    {ll::FSub, Instruction::FSub}, {ll::Xor, Instruction::Xor},   {ll::AShr, Instruction::AShr},
    {ll::FDiv, Instruction::FDiv}, {ll::UDiv, Instruction::UDiv}, {ll::SDiv, Instruction::SDiv},
    {ll::URem, Instruction::URem}, {ll::SRem, Instruction::SRem}, {ll::FRem, Instruction::FRem},
};

inline constexpr Pair<Opcode, Instruction::CastOps> casts[] = {
    {ll::Bitcast, Instruction::BitCast},
    {ll::ZExt, Instruction::ZExt},
    {ll::SExt, Instruction::SExt},
    {ll::Trunc, Instruction::Trunc},
    {ll::FPExt, Instruction::FPExt},
    {ll::FPTrunc, Instruction::FPTrunc},
    {ll::SIToFP, Instruction::SIToFP},
    {ll::UIToFP, Instruction::UIToFP},
    {ll::FPToSI, Instruction::FPToSI},
    {ll::FPToUI, Instruction::FPToUI},
    {ll::PtrToInt, Instruction::PtrToInt},
    {ll::IntToPtr, Instruction::IntToPtr},
    {ll::AddrSpaceCast, Instruction::AddrSpaceCast},
};

using Compare = llvm::CmpInst;

inline constexpr Pair<ll::ICmpPredicate, Compare::Predicate> integerPredicates[] = {
    {ll::ICmpPredicate::eq, Compare::ICMP_EQ},   {ll::ICmpPredicate::ne, Compare::ICMP_NE},
    {ll::ICmpPredicate::slt, Compare::ICMP_SLT}, {ll::ICmpPredicate::sle, Compare::ICMP_SLE},
    {ll::ICmpPredicate::sgt, Compare::ICMP_SGT}, {ll::ICmpPredicate::sge, Compare::ICMP_SGE},
    {ll::ICmpPredicate::ult, Compare::ICMP_ULT}, {ll::ICmpPredicate::ule, Compare::ICMP_ULE},
    {ll::ICmpPredicate::ugt, Compare::ICMP_UGT}, {ll::ICmpPredicate::uge, Compare::ICMP_UGE},
};

inline constexpr Pair<ll::FCmpPredicate, Compare::Predicate> floatPredicates[] = {
    {ll::FCmpPredicate::never, Compare::FCMP_FALSE}, {ll::FCmpPredicate::always, Compare::FCMP_TRUE},
    {ll::FCmpPredicate::oeq, Compare::FCMP_OEQ},     {ll::FCmpPredicate::ueq, Compare::FCMP_UEQ},
    {ll::FCmpPredicate::ogt, Compare::FCMP_OGT},     {ll::FCmpPredicate::ugt, Compare::FCMP_UGT},
    {ll::FCmpPredicate::oge, Compare::FCMP_OGE},     {ll::FCmpPredicate::uge, Compare::FCMP_UGE},
    {ll::FCmpPredicate::olt, Compare::FCMP_OLT},     {ll::FCmpPredicate::ult, Compare::FCMP_ULT},
    {ll::FCmpPredicate::ole, Compare::FCMP_OLE},     {ll::FCmpPredicate::ule, Compare::FCMP_ULE},
    {ll::FCmpPredicate::one, Compare::FCMP_ONE},     {ll::FCmpPredicate::une, Compare::FCMP_UNE},
    {ll::FCmpPredicate::ord, Compare::FCMP_ORD},     {ll::FCmpPredicate::uno, Compare::FCMP_UNO},
};

using Rmw = llvm::AtomicRMWInst;

inline constexpr Pair<ll::AtomicBinOp, Rmw::BinOp> atomicOps[] = {
    {ll::AtomicBinOp::xchg, Rmw::Xchg},
    {ll::AtomicBinOp::add, Rmw::Add},
    {ll::AtomicBinOp::sub, Rmw::Sub},
    {ll::AtomicBinOp::and_, Rmw::And},
    {ll::AtomicBinOp::nand, Rmw::Nand},
    {ll::AtomicBinOp::or_, Rmw::Or},
    {ll::AtomicBinOp::xor_, Rmw::Xor},
    {ll::AtomicBinOp::max, Rmw::Max},
    {ll::AtomicBinOp::min, Rmw::Min},
    {ll::AtomicBinOp::umax, Rmw::UMax},
    {ll::AtomicBinOp::umin, Rmw::UMin},
    {ll::AtomicBinOp::fadd, Rmw::FAdd},
    {ll::AtomicBinOp::fsub, Rmw::FSub},
    {ll::AtomicBinOp::fmax, Rmw::FMax},
    {ll::AtomicBinOp::fmin, Rmw::FMin},
    {ll::AtomicBinOp::uinc_wrap, Rmw::UIncWrap},
    {ll::AtomicBinOp::udec_wrap, Rmw::UDecWrap},
    {ll::AtomicBinOp::usub_cond, Rmw::USubCond},
    {ll::AtomicBinOp::usub_sat, Rmw::USubSat},
    {ll::AtomicBinOp::fmaximum, Rmw::FMaximum},
    {ll::AtomicBinOp::fminimum, Rmw::FMinimum},
};

inline constexpr Pair<ll::Linkage, llvm::GlobalValue::LinkageTypes> linkages[] = {
    {ll::Linkage::external, llvm::GlobalValue::ExternalLinkage},
    {ll::Linkage::available_externally, llvm::GlobalValue::AvailableExternallyLinkage},
    {ll::Linkage::linkonce, llvm::GlobalValue::LinkOnceAnyLinkage},
    {ll::Linkage::linkonce_odr, llvm::GlobalValue::LinkOnceODRLinkage},
    {ll::Linkage::weak, llvm::GlobalValue::WeakAnyLinkage},
    {ll::Linkage::weak_odr, llvm::GlobalValue::WeakODRLinkage},
    {ll::Linkage::appending, llvm::GlobalValue::AppendingLinkage},
    {ll::Linkage::internal, llvm::GlobalValue::InternalLinkage},
    {ll::Linkage::private_, llvm::GlobalValue::PrivateLinkage},
    {ll::Linkage::extern_weak, llvm::GlobalValue::ExternalWeakLinkage},
    {ll::Linkage::common, llvm::GlobalValue::CommonLinkage},
};

struct FastMathFlag {
  ll::FastMath ours;
  bool (llvm::FastMathFlags::*get)() const;
  void (llvm::FastMathFlags::*set)(bool);
};

inline constexpr FastMathFlag fastMathFlags[] = {
    {ll::FastMath::nnan, &llvm::FastMathFlags::noNaNs, &llvm::FastMathFlags::setNoNaNs},
    {ll::FastMath::ninf, &llvm::FastMathFlags::noInfs, &llvm::FastMathFlags::setNoInfs},
    {ll::FastMath::nsz, &llvm::FastMathFlags::noSignedZeros, &llvm::FastMathFlags::setNoSignedZeros},
    {ll::FastMath::arcp, &llvm::FastMathFlags::allowReciprocal, &llvm::FastMathFlags::setAllowReciprocal},
    {ll::FastMath::contract, &llvm::FastMathFlags::allowContract, &llvm::FastMathFlags::setAllowContract},
    {ll::FastMath::afn, &llvm::FastMathFlags::approxFunc, &llvm::FastMathFlags::setApproxFunc},
    {ll::FastMath::reassoc, &llvm::FastMathFlags::allowReassoc, &llvm::FastMathFlags::setAllowReassoc},
};

inline llvm::FastMathFlags toLlvm(ll::FastMath ours) {
  llvm::FastMathFlags theirs;
  for (const FastMathFlag& flag : fastMathFlags) (theirs.*flag.set)(hasAll(ours, flag.ours));
  return theirs;
}

inline ll::FastMath fromLlvm(llvm::FastMathFlags theirs) {
  ll::FastMath ours = ll::FastMath::none;
  for (const FastMathFlag& flag : fastMathFlags)
    if ((theirs.*flag.get)()) ours = ours | flag.ours;
  return ours;
}

/// From the parameters of #llvm.memory_effects.
inline constexpr Pair<unsigned, llvm::IRMemLocation> memoryLocations[] = {
    {ll::MemoryEffectsAttr::Field::other, llvm::IRMemLocation::Other},
    {ll::MemoryEffectsAttr::Field::argMem, llvm::IRMemLocation::ArgMem},
    {ll::MemoryEffectsAttr::Field::inaccessibleMem, llvm::IRMemLocation::InaccessibleMem},
    {ll::MemoryEffectsAttr::Field::errnoMem, llvm::IRMemLocation::ErrnoMem},
    {ll::MemoryEffectsAttr::Field::targetMem0, llvm::IRMemLocation::TargetMem0},
    {ll::MemoryEffectsAttr::Field::targetMem1, llvm::IRMemLocation::TargetMem1},
};

// Attributes of functions and calls, from the indices of their ops' fields.

using FuncField = ll::FuncOp::Field;
using CallField = ll::CallOp::Field;

inline constexpr Pair<unsigned, Attribute::AttrKind> functionFlags[] = {
    {FuncField::convergent, Attribute::Convergent},     {FuncField::noInline, Attribute::NoInline},
    {FuncField::alwaysInline, Attribute::AlwaysInline}, {FuncField::inlineHint, Attribute::InlineHint},
    {FuncField::optimizeNone, Attribute::OptimizeNone}, {FuncField::noUnwind, Attribute::NoUnwind},
    {FuncField::willReturn, Attribute::WillReturn},
};

inline constexpr Pair<unsigned, Attribute::AttrKind> callFlags[] = {
    {CallField::convergent, Attribute::Convergent},     {CallField::noInline, Attribute::NoInline},
    {CallField::alwaysInline, Attribute::AlwaysInline}, {CallField::inlineHint, Attribute::InlineHint},
    {CallField::noUnwind, Attribute::NoUnwind},         {CallField::willReturn, Attribute::WillReturn},
};

/// String attributes that say how a definition is compiled. The field's shape gives the value: none for a unit, "true"
/// or "false" for a boolean, and a string's own text.
inline constexpr Pair<unsigned, std::string_view> functionStrings[] = {
    {FuncField::targetCpu, "target-cpu"},
    {FuncField::tuneCpu, "tune-cpu"},
    {FuncField::noInfsFpMath, "no-infs-fp-math"},
    {FuncField::noNansFpMath, "no-nans-fp-math"},
    {FuncField::noSignedZerosFpMath, "no-signed-zeros-fp-math"},
    {FuncField::denormalFpMath, "denormal-fp-math"},
    {FuncField::denormalFpMathF32, "denormal-fp-math-f32"},
    {FuncField::fpContract, "fp-contract"},
    {FuncField::reciprocalEstimates, "reciprocal-estimates"},
    {FuncField::preferVectorWidth, "prefer-vector-width"},
    {FuncField::instrumentFunctionEntry, "instrument-function-entry"},
    {FuncField::instrumentFunctionExit, "instrument-function-exit"},
    {FuncField::armStreaming, "aarch64_pstate_sm_enabled"},
    {FuncField::armLocallyStreaming, "aarch64_pstate_sm_body"},
    {FuncField::armStreamingCompatible, "aarch64_pstate_sm_compatible"},
    {FuncField::armNewZa, "aarch64_new_za"},
    {FuncField::armInZa, "aarch64_in_za"},
    {FuncField::armOutZa, "aarch64_out_za"},
    {FuncField::armInoutZa, "aarch64_inout_za"},
    {FuncField::armPreservesZa, "aarch64_preserves_za"},
};

/// Metadata on a function that is a list of i32, or one.
inline constexpr Pair<unsigned, std::string_view> functionSizes[] = {
    {FuncField::workGroupSizeHint, "work_group_size_hint"},
    {FuncField::reqdWorkGroupSize, "reqd_work_group_size"},
    {FuncField::intelReqdSubGroupSize, "intel_reqd_sub_group_size"},
};

/// The attributes of parameters and results that MLIR has. Each is named `llvm.` and then as in LLVM, and is a unit, an
/// integer, a type or a range as there; `llvm.nocapture` is `captures(none)`. Export takes any other by the same rule.
inline constexpr Attribute::AttrKind parameterAttributes[] = {
    Attribute::Alignment,
    Attribute::AllocAlign,
    Attribute::AllocatedPointer,
    Attribute::ByVal,
    Attribute::ByRef,
    Attribute::NoUndef,
    Attribute::Dereferenceable,
    Attribute::DereferenceableOrNull,
    Attribute::ElementType,
    Attribute::InAlloca,
    Attribute::InReg,
    Attribute::Nest,
    Attribute::NoAlias,
    Attribute::NoFree,
    Attribute::NonNull,
    Attribute::Preallocated,
    Attribute::Range,
    Attribute::ReadOnly,
    Attribute::ReadNone,
    Attribute::Returned,
    Attribute::SExt,
    Attribute::StackAlignment,
    Attribute::StructRet,
    Attribute::WriteOnly,
    Attribute::ZExt,
};

// Loop metadata.

struct LoopHint {
  enum class Form : uint8_t {
    Present,      ///< `!{name}` if the boolean is true.
    Switch,       ///< `!{name + ".disable"}` if the boolean is true, and `!{name + ".enable"}` if it is false.
    Boolean,      ///< `!{name, i1 value}`
    Negated,      ///< `!{name, i1 !value}`
    BooleanAsI32, ///< `!{name, i32 value}`
    Count,        ///< `!{name, i32 value}`, from an integer
    Followup,     ///< `!{name, loop}`
  };
  Kind owner; ///< #llvm.loop_annotation, or the kind of the one parameter of it that holds the hint.
  std::string_view parameter;
  Form form;
  std::string_view name;
};

/// In the order in which they are written: after the loop's locations, and before `llvm.loop.parallel_accesses`.
inline constexpr auto loopHints = [] {
  using enum LoopHint::Form;
  return std::to_array<LoopHint>({
      {ll::LoopAnnotation, "disableNonforced", Present, "llvm.loop.disable_nonforced"},
      {ll::LoopAnnotation, "mustProgress", Present, "llvm.loop.mustprogress"},
      {ll::LoopAnnotation, "isVectorized", BooleanAsI32, "llvm.loop.isvectorized"},
      {ll::LoopVectorize, "disable", Negated, "llvm.loop.vectorize.enable"},
      {ll::LoopVectorize, "predicateEnable", Boolean, "llvm.loop.vectorize.predicate.enable"},
      {ll::LoopVectorize, "scalableEnable", Boolean, "llvm.loop.vectorize.scalable.enable"},
      {ll::LoopVectorize, "width", Count, "llvm.loop.vectorize.width"},
      {ll::LoopVectorize, "followupVectorized", Followup, "llvm.loop.vectorize.followup_vectorized"},
      {ll::LoopVectorize, "followupEpilogue", Followup, "llvm.loop.vectorize.followup_epilogue"},
      {ll::LoopVectorize, "followupAll", Followup, "llvm.loop.vectorize.followup_all"},
      {ll::LoopInterleave, "count", Count, "llvm.loop.interleave.count"},
      {ll::LoopUnroll, "disable", Switch, "llvm.loop.unroll"},
      {ll::LoopUnroll, "count", Count, "llvm.loop.unroll.count"},
      {ll::LoopUnroll, "runtimeDisable", Boolean, "llvm.loop.unroll.runtime.disable"},
      {ll::LoopUnroll, "full", Present, "llvm.loop.unroll.full"},
      {ll::LoopUnroll, "followupUnrolled", Followup, "llvm.loop.unroll.followup_unrolled"},
      {ll::LoopUnroll, "followupRemainder", Followup, "llvm.loop.unroll.followup_remainder"},
      {ll::LoopUnroll, "followupAll", Followup, "llvm.loop.unroll.followup_all"},
      {ll::LoopUnrollAndJam, "disable", Switch, "llvm.loop.unroll_and_jam"},
      {ll::LoopUnrollAndJam, "count", Count, "llvm.loop.unroll_and_jam.count"},
      {ll::LoopUnrollAndJam, "followupOuter", Followup, "llvm.loop.unroll_and_jam.followup_outer"},
      {ll::LoopUnrollAndJam, "followupInner", Followup, "llvm.loop.unroll_and_jam.followup_inner"},
      {ll::LoopUnrollAndJam, "followupRemainderOuter", Followup, "llvm.loop.unroll_and_jam.followup_remainder_outer"},
      {ll::LoopUnrollAndJam, "followupRemainderInner", Followup, "llvm.loop.unroll_and_jam.followup_remainder_inner"},
      {ll::LoopUnrollAndJam, "followupAll", Followup, "llvm.loop.unroll_and_jam.followup_all"},
      {ll::LoopLicm, "disable", Present, "llvm.licm.disable"},
      {ll::LoopLicm, "versioningDisable", Present, "llvm.loop.licm_versioning.disable"},
      {ll::LoopDistribute, "disable", Negated, "llvm.loop.distribute.enable"},
      {ll::LoopDistribute, "followupCoincident", Followup, "llvm.loop.distribute.followup_coincident"},
      {ll::LoopDistribute, "followupSequential", Followup, "llvm.loop.distribute.followup_sequential"},
      {ll::LoopDistribute, "followupFallback", Followup, "llvm.loop.distribute.followup_fallback"},
      {ll::LoopDistribute, "followupAll", Followup, "llvm.loop.distribute.followup_all"},
      {ll::LoopPipeline, "disable", Boolean, "llvm.loop.pipeline.disable"},
      {ll::LoopPipeline, "initiationinterval", Count, "llvm.loop.pipeline.initiationinterval"},
      {ll::LoopPeeled, "count", Count, "llvm.loop.peeled.count"},
      {ll::LoopUnswitch, "partialDisable", Present, "llvm.loop.unswitch.partial.disable"},
  });
}();

/// The index of a hint's parameter in its owner's row.
inline unsigned parameterIndex(const LoopHint& hint) {
  const auto params = attrDef(hint.owner).params;
  return static_cast<unsigned>(std::ranges::find(params, hint.parameter, &AttrField::name) - params.begin());
}

/// The parameters of #llvm.profile_summary that are counts, and their keys in its module flag.
inline constexpr Pair<unsigned, std::string_view> profileCounts[] = {
    {ll::ProfileSummaryAttr::Field::totalCount, "TotalCount"},
    {ll::ProfileSummaryAttr::Field::maxCount, "MaxCount"},
    {ll::ProfileSummaryAttr::Field::maxInternalCount, "MaxInternalCount"},
    {ll::ProfileSummaryAttr::Field::maxFunctionCount, "MaxFunctionCount"},
    {ll::ProfileSummaryAttr::Field::numCounts, "NumCounts"},
    {ll::ProfileSummaryAttr::Field::numFunctions, "NumFunctions"},
    {ll::ProfileSummaryAttr::Field::isPartialProfile, "IsPartialProfile"},
};

/// Unit attributes of the rocdl dialect that are empty metadata on a memory access.
inline constexpr Pair<std::string_view, std::string_view> amdAccessMetadata[] = {
    {"rocdl.last_use", "amdgpu.last.use"},
    {"rocdl.no_remote_memory", "amdgpu.no.remote.memory"},
    {"rocdl.no_fine_grained_memory", "amdgpu.no.fine.grained.memory"},
    {"rocdl.ignore_denormal_mode", "amdgpu.ignore.denormal.mode"},
};

/// #dlti.dl_spec's keys for address spaces, and their letters in a data layout string.
inline constexpr Pair<std::string_view, char> layoutAddressSpaces[] = {
    {"dlti.program_memory_space", 'P'}, {"dlti.global_memory_space", 'G'}, {"dlti.alloca_memory_space", 'A'}};

} // namespace skerry::mappings
