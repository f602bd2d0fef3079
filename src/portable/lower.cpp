#include "analysis/symbol_graph.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/data_layout.h"
#include "dialects/llvm/interfaces.h"
#include "dialects/llvm/symbols.h"
#include "dialects/nvvm/barriers.ops.h"
#include "dialects/nvvm/registers.ops.h"
#include "dialects/nvvm/warp.ops.h"
#include "dialects/nvvm/without_op.ops.h"
#include "dialects/rocdl/wave.ops.h"
#include "ir/replace_ops.h"
#include "ir/walk.h"
#include "passes/common/edit.h"
#include "passes/common/renumber_spaces.h"
#include "passes/common/rewrite_types.h"
#include "passes/opencl.h"
#include "passes/opencl/expansion.h"
#include "portable/correspondences.h"
#include "portable/portable.h"
#include "portable/signatures.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace skerry::portable {
namespace {

using legal::Term;
using legal::Terms;
using ll::KernelPlatform;

/// The primitives of passes/opencl.h, in one vendor's ops.
struct Lowering : opencl::Primitives {
  Term emit(Opcode opcode, Type type, ArrayRef<Term> operands = {}, OpAttrs attrs = {}) const {
    const auto values = llvm::map_to_vector<4>(operands, [](Term term) { return term.value; });
    const OpRef op =
        builder.add(opcode, type, values, attrs == OpAttrs() ? defaultAttrs(builder.context(), opcode) : attrs);
    return type ? Term(builder, op.result()) : Term();
  }
  Term emitKind(Opcode opcode, Type type, ArrayRef<Term> operands, unsigned field, uint64_t kind) const {
    AttrDraft attrs(builder.context(), opcode);
    attrs.setNumber(field, kind);
    return emit(opcode, type, operands, attrs.finish());
  }

  Term query(const LaunchQuery& row, Term axis) const {
    const auto read = [&](int64_t i) {
      const std::string name = isAmd ? format("rocdl.{}.{}", row.rocdlOp, "xyz"[i])
                                     : format("nvvm.read.ptx.sreg.{}.{}", row.ptxRegister, "xyz"[i]);
      return emit(findOp(name).value_or(ll::Undef), types::i32);
    };
    const std::optional<int64_t> known = axis.knownInteger();
    Term answer = word(row.beyond);
    for (const int64_t i : {0, 1, 2})
      if (!known || known == i) answer = known ? read(i) : axis.equals(i).select(read(i), answer);
    return answer.resize(sizeBits);
  }
  Term query(std::string_view name, Term axis) const {
    return query(*llvm::find_if(launchQueries, [&](const LaunchQuery& row) { return row.openCl == name; }), axis);
  }

  /// The launch does not say, so it is the last axis that has several threads.
  Term dimensions() const {
    const auto isUsed = [&](int64_t axis) {
      return (query("get_local_size", word(axis)) * query("get_num_groups", word(axis))).differsFrom(1);
    };
    return isUsed(2).select(word(3), isUsed(1).select(word(2), word(1)));
  }

  Term laneId() const {
    if (!isAmd) return emit(nvvm::Laneid, types::i32);
    const Term low = emit(rocdl::MbcntLo, types::i32, {word(-1), word(0)});
    return subGroupSize == 32 ? low : emit(rocdl::MbcntHi, types::i32, {word(-1), low});
  }

  Term shuffleWord(Term value, Term source) const {
    if (isAmd) return emit(rocdl::DsBpermute, types::i32, {source << 2, value});
    return emitKind(nvvm::ShflSync, types::i32, {emit(nvvm::ActiveMask, types::i32), value, source, word(31)},
                    nvvm::ShflSyncOp::Field::kind, static_cast<uint64_t>(nvvm::Shuffle::idx));
  }

  Term ballotWords(Term vote) const {
    const Term mask = isAmd ? emit(rocdl::Ballot, integerType(builder.context(), subGroupSize), {vote})
                            : emitKind(nvvm::VoteSync, types::i32, {emit(nvvm::ActiveMask, types::i32), vote},
                                       nvvm::VoteSyncOp::Field::kind, static_cast<uint64_t>(nvvm::Vote::ballot));
    return opencl::ballotAsWords(mask);
  }

  Term waitForLanes() const {
    if (!isAmd) return emit(nvvm::BarWarpSync, {}, {emit(nvvm::ActiveMask, types::i32)});
    opencl::fence(builder, ll::AtomicOrdering::release, "wavefront");
    ll::callIntrinsic(builder, "llvm.amdgcn.wave.barrier");
    opencl::fence(builder, ll::AtomicOrdering::acquire, "wavefront");
    return {};
  }

  Term libraryCall(std::string_view name, ArrayRef<Term> arguments) const {
    return opencl::onWideScalars(arguments, [&](ArrayRef<Term> scalars) {
      const Type type = scalars[0].type();
      const std::string symbol =
          isAmd ? format("__ocml_{}_{}", name, type) : format("__nv_{}{}", name, type == types::f32 ? "f" : "");
      const auto values = llvm::map_to_vector<2>(scalars, [](Term term) { return term.value; });
      return Term(builder, calls.call(builder, symbol, type, values, ll::CallEffects::None));
    });
  }

  opencl::Expanded primitive(opencl::Call& call) const {
    const std::string_view name = call.name;
    if (isPrimitiveMath(name) && (call.takes("f") || call.takes("ff"))) return libraryCall(name, call.arguments);
    if (call.takes(""))
      return name == "get_work_dim" ? dimensions() : name == "get_sub_group_local_id" ? laneId() : opencl::Expanded();
    if (name == "sub_group_barrier") return waitForLanes();
    if (name == "sub_group_shuffle" && call.takes("ww")) return shuffleWord(call[0].resize(32), call[1].resize(32));
    if (!call.takes("w")) return std::nullopt;
    for (const LaunchQuery& row : launchQueries)
      if (row.openCl == name) return query(row, call[0]);
    if (name == "get_global_id")
      return query("get_group_id", call[0]) * query("get_local_size", call[0]) + query("get_local_id", call[0]);
    if (name == "get_global_size") return query("get_num_groups", call[0]) * query("get_local_size", call[0]);
    if (name == "get_global_offset") return legal::integer(builder, sizeBits, 0);
    if (name == "barrier") return emit(isAmd ? rocdl::Barrier : nvvm::Barrier0, {});
    return name == "sub_group_ballot" ? ballotWords(call[0].differsFrom(0)) : opencl::Expanded();
  }

  bool isAmd;
};

/// LLVM's back end for AMD computes these roughly, or not at all.
bool needsAmdLibrary(OpRef op) {
  const std::optional<std::string_view> name = mathNameOf(op.opcode());
  if (!name || isScalable(op.resultType()) || floatKind(scalarType(op.resultType())) > FloatKind::f64) return false;
  const bool isDouble = scalarType(op.resultType()) == types::f64;
  const bool isRough = allows(op, ll::FastMath::afn) && !isDouble;
  if (name->starts_with("exp") || name->starts_with("log")) return isDouble;
  if (name == "sin" || name == "cos") return !isRough;
  return llvm::is_contained({"tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "pow", "fmod"}, *name);
}

bool callsExternal(OpRef op, const Symbols& symbols, std::string_view name) {
  const Attr callee = op.is(ll::Call) ? op.attr(Common::Callee) : Attr();
  const auto function = (callee ? symbols.find(leafName(callee)) : OpRef()).as<ll::FuncOp>();
  return function && function.symName().bytes() == name && function.region().empty();
}

bool callsPrintf(OpRef op, const Symbols& symbols) {
  return callsExternal(op, symbols, "printf") && op.resultType() == types::i32 && !op.operands().empty() &&
         ll::isPointer(op.operandType(0));
}

/// NVIDIA's driver has only vprintf, which takes the values in a struct, and gives their number where OpenCL gives 0.
Term printOnNvidia(const Lowering& lowering, OpRef op) {
  Builder& builder = lowering.builder;
  const Type generic = ll::pointerType(op.context());
  Terms values;
  for (const Value operand : op.operands()) {
    const Term value(builder, operand);
    if (isVector(value.type())) fail(op, "prints a vector, which NVIDIA's printf cannot");
    values.push_back(ll::isPointer(value.type()) ? value.cast(ll::AddrSpaceCast, generic) : value);
  }
  Term record(builder, builder.emit(ll::Zero, generic));
  if (const ArrayRef<Term> printed = ArrayRef(values).drop_front(); !printed.empty()) {
    const Type type =
        ll::structType(op.context(), llvm::map_to_vector<4>(printed, [](Term one) { return one.type(); }));
    Builder start(builder.body, builder.body.createBlock(), builder.location);
    record.value = ll::createSlot(start, generic, type, 8);
    builder.body.insert(op.parent().region().entry(), 0, builder.body.takeOps(start.block));
    opencl::store(legal::makeStruct(type, printed), record);
  }
  const Value count =
      lowering.calls.call(builder, "vprintf", types::i32, {values[0].value, record.value}, ll::CallEffects::Any);
  return Term(builder, count).signFill();
}

void lowerBody(OpRef function, ll::ExternalCalls& calls, bool isAmd, unsigned warpSize) {
  const auto isCandidate = [&](OpRef op) { return op.is(ll::Call) || (isAmd && needsAmdLibrary(op)); };
  replaceOps(function.region(), isCandidate, [&](Builder& builder, OpRef op) {
    const Lowering lowering{{builder, calls, 64, warpSize}, isAmd};
    if (!isAmd && callsPrintf(op, calls.symbols)) {
      builder.body.replace(op.result(), printOnNvidia(lowering, op).value);
      return true;
    }
    if (isAmd && op.resultCount() == 0 && callsExternal(op, calls.symbols, "__assertfail")) {
      builder.add(ll::IntrTrap, {});
      return true;
    }
    const std::optional<ll::OpenClName> called =
        op.is(ll::Call) ? ll::calledBuiltIn(op, calls.symbols) : ll::OpenClName{mathNameOf(op.opcode()).value_or("")};
    if (!called) return false;
    opencl::Call call(lowering, op, *called);
    const opencl::Expanded value =
        op.is(ll::Call) ? lowering.primitive(call) : lowering.libraryCall(call.name, call.arguments);
    if (value) call.finish(*value);
    return value.has_value();
  });
  renameScopes(function, [&](std::string_view scope) {
    return isAmd ? (scope == "device" ? "agent" : scope) : scope == "workgroup" ? "block" : scope;
  });
}

/// They become pointers.
void lowerEvents(OpRef module) {
  const auto isEvent = [](Attr node) {
    return node.is(ll::TargetExtension) && ll::extensionName(node.asType()) == "spirv.Event";
  };
  rewriteTypes(module, [&](Attr node) -> Attr { return isEvent(node) ? ll::pointerType(module.context()) : Attr(); });
}

/// On AMD's chips a pointer to shared memory gets shorter, but keeps its room in memory.
void padSharedPointers(OpRef module) {
  TypeRewriter widen(module.context(), [](Attr node) -> Attr {
    return node.is(ll::Pointer) && ll::addressSpace(node.asType()) == sharedSpace ? types::i64 : Type();
  });
  walk(module, [&](OpRef op) {
    if (const auto gep = op.as<ll::GepOp>()) gep.setElemType(widen(gep.elemType()));
    if (const auto slot = op.as<ll::AllocaOp>(); slot && ll::isAggregate(slot.elemType()))
      slot.setElemType(widen(slot.elemType()));
  });
}

/// AMD's kernels get a copied argument as a pointer to constants.
void passByReference(OpRef kernel, unsigned index, Type copied) {
  Context& context = kernel.context();
  renameParameterAttr(kernel, index, "llvm.byval", "llvm.byref");
  retypeParameter(kernel, index, ll::pointerType(context, constantSpace), [&](Builder& builder, Value own) {
    const Attr stated = ll::argumentAttr(kernel, index, "llvm.align");
    const Value slot = ll::createSlot(builder, ll::pointerType(context), copied, stated ? stated.value() : 0);
    ll::copyBytes(builder, slot, own, ll::DataLayout("i64:64-i128:128").size(copied));
    return slot;
  });
  if (!kernel.region().empty()) kernel.region().body->settle();
}

void lowerKernel(ll::FuncOp kernel, bool isAmd, unsigned warpSize, std::string_view target) {
  Context& context = kernel.context();
  if (kernel.hasIntelReqdSubGroupSize() && kernel.intelReqdSubGroupSize() != static_cast<int32_t>(warpSize))
    fail(kernel, "needs warps of {} threads, and those of {} have {}", kernel.intelReqdSubGroupSize(), target,
         warpSize);
  kernel.setAttr("intel_reqd_sub_group_size", {});
  kernel.setCConv(isAmd ? ll::CConv::amdgpu_kernelcc : ll::CConv::ptx_kernelcc);
  const Attr most = kernel.attr(mostThreadsMark), exact = kernel.reqdWorkGroupSize();
  kernel.setAttr(mostThreadsMark, {});
  if (!isAmd) {
    if (exact) kernel.setAttr("nvvm.reqntid", exact);
    if (most) kernel.setAttr("nvvm.maxntid", denseArrayAttr(context, ArrayRef(static_cast<int32_t>(most.value()))));
    return;
  }
  if (most && !exact) kernel.setAttr("rocdl.flat_work_group_size", stringAttr(context, format("1,{}", most.value())));
  for (unsigned i = 0; i < ll::parameterTypes(kernel.functionType()).size(); ++i)
    if (const Attr copied = ll::argumentAttr(kernel, i, "llvm.byval")) passByReference(kernel, i, copied.asType());
}

/// A call that nothing has replaced, and that nothing will define.
void refuseUnknownCalls(OpRef module, const Symbols& symbols, bool isAmd, std::string_view target) {
  const SymbolGraph graph(module, symbols,
                          [](OpRef op) { return op.is(ll::Func) && ll::kernelPlatformOf(op) != KernelPlatform::None; });
  for (const Op id : graph.postOrder())
    if (const OpRef function = (*module.region().body)[id]; function.is(ll::Func))
      forEachOp(function.region(), [&](OpRef op) {
        const Attr callee = op.is(ll::Call) ? op.attr(Common::Callee) : Attr();
        const std::optional<ll::OpenClName> called = ll::calledBuiltIn(op, symbols);
        const std::string_view name = called ? std::string_view(called->name) : callee ? leafName(callee).bytes() : "";
        if (called || (isAmd && (name == "printf" || name == "vprintf")))
          fail(op.location(), "'{}' has no counterpart on {}", name, target);
      });
}

void lowerCalls(OpRef module, bool isAmd, unsigned warpSize) {
  const auto isPrimitive = [](ll::OpenClName called, OpRef op) {
    return called.name == "sub_group_shuffle" && op.resultType() == types::i32;
  };
  expandOpenClCalls(module, isPrimitive, warpSize);
  lowerEvents(module);

  ll::ExternalCalls calls(module);
  for (const OpRef function : ll::definedFunctions(module)) {
    lowerBody(function, calls, isAmd, warpSize);
    if (isAmd) function.setAttr("rocdl.uniform_work_group_size", boolAttr(module.context(), true));
  }
}

} // namespace

void lowerBuiltIns(OpRef module, KernelPlatform own, unsigned warpSize) {
  bool isOpenCl = false;
  forEachOp(module.region(), [&](OpRef op) {
    if (!op.is(ll::Func) || !op.region().empty()) return;
    const std::optional<ll::OpenClName> declared = ll::OpenClName::parse(symbolName(op).bytes());
    isOpenCl |= declared && llvm::is_contained({"get_global_id", "get_local_id", "get_group_id"}, declared->name);
  });
  if (isOpenCl) lowerCalls(module, own == KernelPlatform::Amd, warpSize);
}

void lower(OpRef module, KernelPlatform to, unsigned warpSize, std::string_view target) {
  const bool isAmd = to == KernelPlatform::Amd;
  ll::refuseForeignKernels(module, KernelPlatform::OpenCl, target);
  forgetPlatform(module);
  openClToPortableSpaces(module);
  module.setAttr(portableMark, {});
  // A buffer that the host passes cannot be in NVIDIA's constant bank.
  if (!isAmd) renumberSpaces(module, {.pointers = {0, 1, 2, 3, 1, 5}, .variables = {0, 1, 2, 3, 1, 5}});
  lowerCalls(module, isAmd, warpSize);
  if (isAmd) padSharedPointers(module);
  refuseUnknownCalls(module, Symbols(module), isAmd, target);
  forEachOp(module.region(), [&](OpRef op) {
    if (op.is(ll::Func) && ll::kernelPlatformOf(op) != KernelPlatform::None)
      lowerKernel(ll::FuncOp(op), isAmd, warpSize, target);
  });
}

} // namespace skerry::portable
