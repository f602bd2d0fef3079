// The calls of OpenCL's built-in functions that `lowerBuiltIns` leaves.
#include "analysis/functions.h"
#include "dialects/llvm/build.h"
#include "dialects/spirv/ops.h"
#include "targets/spirv/select.h"
#include "targets/spirv/variables.h"

namespace skerry::spirv {
namespace {

template <class Row, size_t size>
const Row* rowNamed(const Row (&rows)[size], llvm::StringRef name) {
  const Row* found = llvm::find_if(rows, [&](const Row& row) { return row.name == name; });
  return found == std::end(rows) ? nullptr : found;
}

struct MathRow {
  llvm::StringRef name;
  Opcode opcode;
};

/// For f32. Vulkan promises nothing else as much precision as OpenCL does.
constexpr MathRow vulkanMath[] = {{"rsqrt", GLInverseSqrt}, {"native_exp", GLExp},   {"native_exp2", GLExp2},
                                  {"native_log", GLLog},    {"native_log2", GLLog2}, {"native_sin", GLSin},
                                  {"native_cos", GLCos},    {"native_tan", GLTan}};

enum class Shape : uint8_t { Word, Mask, Ids, Sizes };

struct IdRow {
  llvm::StringRef name;
  BuiltIn builtIn;
  Shape shape;
};

constexpr IdRow idRows[] = {
    {"get_global_id", BuiltIn::GlobalInvocationId, Shape::Ids},
    {"get_local_id", BuiltIn::LocalInvocationId, Shape::Ids},
    {"get_group_id", BuiltIn::WorkgroupId, Shape::Ids},
    {"get_global_offset", BuiltIn::GlobalOffset, Shape::Ids},
    {"get_local_size", BuiltIn::WorkgroupSize, Shape::Sizes},
    {"get_num_groups", BuiltIn::NumWorkgroups, Shape::Sizes},
    {"get_global_size", BuiltIn::GlobalSize, Shape::Sizes},
    {"get_work_dim", BuiltIn::WorkDim, Shape::Word},
    {"get_sub_group_local_id", BuiltIn::SubgroupLocalInvocationId, Shape::Word},
    {"get_sub_group_id", BuiltIn::SubgroupId, Shape::Word},
    {"get_sub_group_size", BuiltIn::SubgroupSize, Shape::Word},
    {"get_max_sub_group_size", BuiltIn::SubgroupMaxSize, Shape::Word},
    {"get_num_sub_groups", BuiltIn::NumSubgroups, Shape::Word},
    {"get_enqueued_num_sub_groups", BuiltIn::NumEnqueuedSubgroups, Shape::Word},
    {"get_sub_group_eq_mask", BuiltIn::SubgroupEqMask, Shape::Mask},
    {"get_sub_group_ge_mask", BuiltIn::SubgroupGeMask, Shape::Mask},
    {"get_sub_group_gt_mask", BuiltIn::SubgroupGtMask, Shape::Mask},
    {"get_sub_group_le_mask", BuiltIn::SubgroupLeMask, Shape::Mask},
    {"get_sub_group_lt_mask", BuiltIn::SubgroupLtMask, Shape::Mask},
};

/// Its letters are the result and the parameters: a truth, which OpenCL passes as an int; an i32; a mask of four; or a
/// value of the one type that the call chooses.
struct GroupRow {
  llvm::StringRef name, signature;
  Opcode opcode;
  /// OpenCL's older instruction, for where all threads take part.
  Opcode uniform = opcode;
  std::optional<GroupOperation> operation = {};
};

constexpr GroupRow groupRows[] = {
    {"shuffle", "vvi", GroupNonUniformShuffle},
    {"ballot", "mt", GroupNonUniformBallot},
    {"shuffle_xor", "vvi", GroupNonUniformShuffleXor},
    {"shuffle_up", "vvi", GroupNonUniformShuffleUp},
    {"shuffle_down", "vvi", GroupNonUniformShuffleDown},
    {"broadcast", "vvi", GroupNonUniformShuffle, GroupBroadcast},
    {"broadcast_first", "vv", GroupNonUniformBroadcastFirst},
    {"rotate", "vvi", GroupNonUniformRotateKHR},
    {"clustered_rotate", "vvii", GroupNonUniformRotateKHR},
    {"all", "tt", GroupNonUniformAll, GroupAll},
    {"any", "tt", GroupNonUniformAny, GroupAny},
    {"all_equal", "tv", GroupNonUniformAllEqual},
    {"elect", "t", GroupNonUniformElect},
    {"inverse_ballot", "tm", GroupNonUniformInverseBallot},
    {"ballot_bit_extract", "tmi", GroupNonUniformBallotBitExtract},
    {"ballot_find_lsb", "im", GroupNonUniformBallotFindLSB},
    {"ballot_find_msb", "im", GroupNonUniformBallotFindMSB},
    {"ballot_bit_count", "im", GroupNonUniformBallotBitCount, GroupNonUniformBallotBitCount, GroupOperation::Reduce},
    {"ballot_inclusive_scan", "im", GroupNonUniformBallotBitCount, GroupNonUniformBallotBitCount,
     GroupOperation::InclusiveScan},
    {"ballot_exclusive_scan", "im", GroupNonUniformBallotBitCount, GroupNonUniformBallotBitCount,
     GroupOperation::ExclusiveScan},
};

/// For unsigned integers, signed ones, and floats.
struct ScanRow {
  llvm::StringRef name;
  std::array<Opcode, 3> opcodes, uniform = opcodes;
};

constexpr Opcode none = pseudo::Erased;
constexpr ScanRow scanRows[] = {
    {"add", {GroupNonUniformIAdd, GroupNonUniformIAdd, GroupNonUniformFAdd}, {GroupIAdd, GroupIAdd, GroupFAdd}},
    {"min", {GroupNonUniformUMin, GroupNonUniformSMin, GroupNonUniformFMin}, {GroupUMin, GroupSMin, GroupFMin}},
    {"max", {GroupNonUniformUMax, GroupNonUniformSMax, GroupNonUniformFMax}, {GroupUMax, GroupSMax, GroupFMax}},
    {"mul", {GroupNonUniformIMul, GroupNonUniformIMul, GroupNonUniformFMul}},
    {"and", {GroupNonUniformBitwiseAnd, GroupNonUniformBitwiseAnd, none}},
    {"or", {GroupNonUniformBitwiseOr, GroupNonUniformBitwiseOr, none}},
    {"xor", {GroupNonUniformBitwiseXor, GroupNonUniformBitwiseXor, none}},
    {"logical_and", {GroupNonUniformLogicalAnd, GroupNonUniformLogicalAnd, none}},
    {"logical_or", {GroupNonUniformLogicalOr, GroupNonUniformLogicalOr, none}},
    {"logical_xor", {GroupNonUniformLogicalXor, GroupNonUniformLogicalXor, none}},
};

Type maskType(Context& context) { return vectorType(context, {4}, types::i32); }

bool hasSignature(OpRef call, llvm::StringRef letters, const Options& options) {
  if (call.operands().size() + 1 != letters.size() || !call.resultType()) return false;
  return llvm::all_of(llvm::enumerate(letters), [&](const auto& each) {
    const Type type = each.index() == 0 ? call.resultType() : call.operandType(each.index() - 1);
    if (each.value() != 'v') return type == (each.value() == 'm' ? maskType(call.context()) : types::i32);
    return type == call.operandType(0) && isPlainType(type) && !options.isStorageOnly(scalarType(type)) &&
           (laneCount(type) <= 4 || !options.isVulkan());
  });
}

OpAttrs groupAttrs(Context& context, Opcode opcode, Scope scope, std::optional<GroupOperation> operation) {
  AttrDraft attrs(context, opcode);
  attrs.setNumber(GroupIAddOp::Field::executionScope, static_cast<uint64_t>(scope));
  if (operation) attrs.setNumber(GroupIAddOp::Field::groupOperation, static_cast<uint64_t>(*operation));
  return attrs.finish();
}

} // namespace

std::optional<Opcode> mathInstruction(std::string_view name, Type type, Api api) {
  if (api == Api::Vulkan) {
    const MathRow* row = type == types::f32 ? rowNamed(vulkanMath, name) : nullptr;
    return row ? std::optional(row->opcode) : std::nullopt;
  }
  const std::optional<Opcode> opcode = findOp(format("spirv.CL.{}", name));
  return opcode && opDef(*opcode).has(Elementwise) ? opcode : name == "pown" ? opcode : std::nullopt;
}

bool isSpaceTest(OpRef op) {
  return ll::isPointer(op.resultType()) && calleeName(op) && op.operands().size() == 1 &&
         ll::isPointer(op.operandType(0)) &&
         llvm::is_contained({"__to_global", "__to_local", "__to_private"}, calleeName(op).bytes());
}

Value Selector::readBuiltIn(BuiltIn which, Type type) {
  return emit(Load, type, {addressOf(output.builtInVariable(which, type))});
}

Value Selector::idOnAxis(BuiltIn which, unsigned axis) {
  const Type size = output.sizeType();
  if (which == BuiltIn::WorkgroupSize && interface->blockSize[0] != 0) return integer(size, interface->blockSize[axis]);
  if (!options.isVulkan()) return extract(readBuiltIn(which, vectorType(context, {3}, size)), axis);
  if (which != BuiltIn::WorkgroupSize)
    return emit(UConvert, size, {extract(readBuiltIn(which, vectorType(context, {3}, types::i32)), axis)});
  const Attr name = symbolRefAttr(context, symbolName(output.blockSize(axis)));
  return emit(UConvert, size, {builder.add(ReferenceOf, types::i32, {}, {name}).result()});
}

/// Where Vulkan has started more subgroups than the threads fill, their lanes say nothing, and its own order stays.
Value Selector::localIdAlongSubgroups(unsigned axis) {
  const Type word = types::i32, size = output.sizeType();
  const auto converted = [&](Value value, Type to) { return size == word ? value : emit(UConvert, to, {value}); };
  std::array<Value, 3> extents;
  for (unsigned each = 0; each < 3; ++each) extents[each] = converted(idOnAxis(BuiltIn::WorkgroupSize, each), word);
  const auto inThreads = [&](BuiltIn subgroups) {
    return emit(IMul, word, {readBuiltIn(subgroups, word), integer(word, interface->subgroupSize)});
  };
  Value index =
      emit(IAdd, word, {inThreads(BuiltIn::SubgroupId), readBuiltIn(BuiltIn::SubgroupLocalInvocationId, word)});
  if (options.isVulkan()) {
    const Value volume = emit(IMul, word, {emit(IMul, word, {extents[0], extents[1]}), extents[2]});
    const Value areFull = emit(IEqual, types::i1, {inThreads(BuiltIn::NumSubgroups), volume});
    index = emit(Select, word, {areFull, index, readBuiltIn(BuiltIn::LocalInvocationIndex, word)});
  }
  for (const Value extent : ArrayRef(extents).take_front(axis)) index = emit(UDiv, word, {index, extent});
  return converted(emit(UMod, word, {index, extents[axis]}), size);
}

/// Neither API says which threads share a subgroup. A kernel that was written for warps takes them for neighbours.
Value Selector::threadIdOnAxis(BuiltIn which, unsigned axis) {
  const bool hasWarps =
      interface->subgroupSize != 0 && hasSubgroupCalls && (options.isVulkan() || !options.isFromOpenCl);
  if (hasWarps && which == BuiltIn::LocalInvocationId) return localIdAlongSubgroups(axis);
  const Value id = idOnAxis(which, axis);
  if (!hasWarps || which != BuiltIn::GlobalInvocationId) return id;
  const Value first = emit(ISub, typeOf(id), {id, idOnAxis(BuiltIn::LocalInvocationId, axis)});
  return emit(IAdd, typeOf(id), {first, localIdAlongSubgroups(axis)});
}

Value Selector::selectId(OpRef op, llvm::StringRef name) {
  const IdRow* row = rowNamed(idRows, name);
  if (!row) return {};
  if (row->shape <= Shape::Mask) {
    if (!hasSignature(op, row->shape == Shape::Mask ? "m" : "i", options)) return {};
    const BuiltIn which = !options.isVulkan()                             ? row->builtIn
                          : row->builtIn == BuiltIn::SubgroupMaxSize      ? BuiltIn::SubgroupSize
                          : row->builtIn == BuiltIn::NumEnqueuedSubgroups ? BuiltIn::NumSubgroups
                                                                          : row->builtIn;
    return readBuiltIn(which, op.resultType());
  }
  const Type size = output.sizeType();
  if (op.operands().size() != 1 || op.operandType(0) != types::i32 ||
      (op.resultType() != types::i32 && op.resultType() != types::i64))
    return {};
  const std::optional<int64_t> known = ll::constantInteger(body, op.operand(0));
  Value result = known && *known >= 0 && *known < 3 ? threadIdOnAxis(row->builtIn, *known)
                                                    : integer(size, row->shape == Shape::Sizes);
  for (unsigned axis = 0; axis < 3 && !known; ++axis)
    result = emit(Select, size,
                  {emit(IEqual, types::i1, {operand(op, 0), integer(types::i32, axis)}),
                   threadIdOnAxis(row->builtIn, axis), result});
  return op.resultType() == size ? result : emit(UConvert, op.resultType(), {result});
}

/// The call's first argument says which memory it orders, and a second that this reaches other work-groups.
void Selector::selectBarrier(OpRef op, Scope scope) {
  constexpr int64_t sharedFlag = 1, workGroupScope = 1, subGroupScope = 4;
  const int64_t flags = ll::constantInteger(body, op.operand(0)).value_or(-1);
  const int64_t reach =
      op.operands().size() == 1 ? workGroupScope : ll::constantInteger(body, op.operand(1)).value_or(-1);
  const Scope widest = options.hasMemoryModel() ? Scope::QueueFamily : Scope::Device;
  const Scope memory = reach == subGroupScope || op.operands().size() == 1 ? scope
                       : reach == workGroupScope                           ? Scope::Workgroup
                                                                           : widest;
  const bool hasGlobal = (flags & ~sharedFlag) != 0;
  AttrDraft attrs(context, ControlBarrier);
  attrs.setNumber(ControlBarrierOp::Field::executionScope, static_cast<uint64_t>(scope));
  attrs.setNumber(ControlBarrierOp::Field::memoryScope, static_cast<uint64_t>(memory));
  const auto ordering = options.isVulkan() ? ll::AtomicOrdering::acq_rel : ll::AtomicOrdering::seq_cst;
  attrs.setNumber(ControlBarrierOp::Field::memorySemantics,
                  semanticsOf(ordering, (flags & sharedFlag) != 0 || !hasGlobal, hasGlobal));
  builder.add(ControlBarrier, {}, {}, attrs.finish());
}

/// Reductions and scans.
Value Selector::selectScan(OpRef op, ll::OpenClName called, Scope scope) {
  llvm::StringRef name = called.name;
  const bool isUniform = !name.consume_front("non_uniform_") && !options.isVulkan();
  GroupOperation operation = GroupOperation::Reduce;
  if (name.consume_front("clustered_reduce_"))
    operation = GroupOperation::ClusteredReduce;
  else if (name.consume_front("scan_inclusive_"))
    operation = GroupOperation::InclusiveScan;
  else if (name.consume_front("scan_exclusive_"))
    operation = GroupOperation::ExclusiveScan;
  else if (!name.consume_front("reduce_"))
    return {};
  const bool isClustered = operation == GroupOperation::ClusteredReduce, isLogical = name.starts_with("logical_");
  const ScanRow* row = rowNamed(scanRows, name);
  if (!row || !hasSignature(op, llvm::StringRef(isLogical ? "iii" : "vvi").drop_back(!isClustered), options)) return {};
  const Type type = op.resultType();
  const Opcode opcode =
      (isUniform && !isClustered ? row->uniform : row->opcodes)[isFloat(scalarType(type)) ? 2 : called.isSigned()];
  if (opcode == none) return {};
  SmallVector<Value, 2> operands{isLogical ? emit(INotEqual, types::i1, {operand(op, 0), integer(type, 0)})
                                           : operand(op, 0)};
  if (isClustered && !ll::constantInteger(body, op.operand(1))) fail(op, "needs a constant size of its clusters");
  if (isClustered) operands.push_back(operand(op, 1));
  const Value result =
      builder.add(opcode, typeOf(operands[0]), operands, groupAttrs(context, opcode, scope, operation)).result();
  if (isFloat(scalarType(type))) return keepSpecialFloats(result);
  return isLogical ? emit(Select, type, {result, integer(type, 1), integer(type, 0)}) : result;
}

/// The name is without its `sub_group_` or `work_group_`.
Value Selector::selectGroupOp(OpRef op, ll::OpenClName called, Scope scope) {
  llvm::StringRef name = called.name;
  const bool isUniform = !name.consume_front("non_uniform_") && !options.isVulkan();
  const GroupRow* row = rowNamed(groupRows, name);
  if (!row) return selectScan(op, called, scope);
  if (!hasSignature(op, row->signature, options)) return {};
  const Type word = types::i32;
  SmallVector<Value, 3> operands;
  for (const auto [letter, source] : llvm::zip(row->signature.drop_front(), op.operands()))
    operands.push_back(letter == 't' ? emit(INotEqual, types::i1, {(*this)[source], integer(word, 0)})
                                     : (*this)[source]);
  const bool givesTruth = row->signature[0] == 't';
  const Opcode opcode = isUniform ? row->uniform : row->opcode;
  const Value result = builder
                           .add(opcode, givesTruth ? types::i1 : op.resultType(), operands,
                                groupAttrs(context, opcode, scope, row->operation))
                           .result();
  return givesTruth ? emit(Select, word, {result, integer(word, 1), integer(word, 0)}) : result;
}

/// OpenCL wants the format, and each string, to be a literal in constant memory.
Value Selector::selectPrintf(OpRef op) {
  SmallVector<Value, 8> operands;
  for (const Value source : op.operands()) {
    const bool isAddress = ll::isPointer(body.type(source));
    const std::optional<std::string> text =
        isAddress ? constantString(body, source, kernel.module.symbols, kernel.layout) : std::nullopt;
    operands.push_back(text ? pointerTo(addressOf(output.stringVariable(*text)), types::i8) : exactly(source));
  }
  const Type format = operands.empty() ? Type() : typeOf(operands[0]);
  if (!isPointer(format) || storageClassOf(format) != StorageClass::UniformConstant)
    fail(op, "needs a format in constant memory");
  return emit(CLPrintf, types::i32, operands);
}

Value Selector::selectCall(OpRef op) {
  const Symbols& symbols = kernel.module.symbols;
  std::optional<ll::OpenClName> called = ll::calledBuiltIn(op, symbols);
  Value result;
  if (isSpaceTest(op)) {
    result = emitLike(op, GenericCastToPtrExplicit);
  } else if (!called) {
    const llvm::StringRef name = calleeName(op) ? calleeName(op).bytes() : "";
    if ((name == "printf" || name == "skerry.printf") && op.resultType() == types::i32) result = selectPrintf(op);
    if (name == "__translate_sampler_initializer" && !options.isVulkan()) result = selectSampler(op);
  } else if (!op.operands().empty() && op.operandType(0).is(ll::TargetExtension)) {
    if (typeOf(operand(op, 0)).is(TypeImage)) result = selectImageCall(op, called->name);
  } else if (called->name.starts_with("get_")) {
    result = selectId(op, called->name);
  } else if (called->name == "barrier" || called->name == "sub_group_barrier") {
    if (op.resultType() || op.operands().empty()) refuseOp(op, symbols, options.api);
    return selectBarrier(op, called->name == "barrier" ? Scope::Workgroup : Scope::Subgroup), Value();
  } else if (called->name.consume_front("sub_group_")) {
    result = selectGroupOp(op, *called, Scope::Subgroup);
  } else if (called->name.consume_front("work_group_") && !options.isVulkan()) {
    result = selectGroupOp(op, *called, Scope::Workgroup);
  } else if (const std::optional<Opcode> opcode = mathInstruction(called->name, op.resultType(), options.api)) {
    if (op.operands().size() == opDef(*opcode).operands.size() && isFloat(scalarType(op.resultType())) &&
        op.operandType(0) == op.resultType())
      result = keepSpecialFloats(emitLike(op, *opcode));
  }
  if (!result) refuseOp(op, symbols, options.api);
  return result;
}

} // namespace skerry::spirv
