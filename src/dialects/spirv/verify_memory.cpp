// Checks of variables, accesses, atomics and the instructions of groups.
#include "dialects/spirv/availability.h"
#include "dialects/spirv/groups.hooks.h"
#include "dialects/spirv/memory.hooks.h"
#include "dialects/spirv/ops.h"
#include "dialects/spirv/type_rules.h"
#include "dialects/spirv/verify.h"

#include <bit>

namespace skerry::spirv {
namespace {

/// An untyped pointer points to anything.
void requirePointee(OpRef op, Type pointer, Type type) {
  if (pointeeOf(pointer) && pointeeOf(pointer) != type) fail(op, "accesses {} through {}", type, pointer);
}

Scope executionScopeOf(OpRef op) { return GroupNonUniformElectOp(op).executionScope(); }

/// The module's own version, or its target's.
Version versionAround(OpRef op) {
  const auto module = enclosingModule(op).as<SpirvModuleOp>();
  const TargetEnvAttr target = findTargetEnv(op);
  const Attr vce = module && module.vceTriple() ? module.vceTriple() : target ? target.vce() : Attr();
  return vce ? VceAttr(vce).version() : Version::v1_0;
}

void verifyClusterSize(OpRef op, Value size) {
  if (!isConstantValue(op.body(), size)) fail(op, "needs a constant as its cluster size");
  if (!std::has_single_bit(constantInteger(op.body(), size).value_or(1)))
    fail(op, "needs a power of two as its cluster size");
}

} // namespace

void verifyVariable(OpRef op) {
  const VariableOp variable(op);
  if (variable.storageClass() != StorageClass::Function || storageClassOf(op.resultType()) != StorageClass::Function)
    fail(op, "must be in the storage class Function; any other needs 'spirv.GlobalVariable'");
  if (const Value initializer = variable.initializer()) {
    const OpRef source = op.body().definition(initializer);
    if (!isConstantValue(op.body(), initializer) && !source.is(AddressOf) && !source.is(Undef))
      fail(op, "needs a constant or a global variable as its initializer");
    requireType(op, "its initializer", op.operandType(0), pointeeOf(op.resultType()));
  }
  const Attr decorations = op.discardableAttrs();
  for (const std::string_view name : {"descriptor_set", "binding", "built_in"})
    if (lookup(decorations, name)) fail(op, "cannot have '{}', which is for global variables", name);
  if (lookup(decorations, "aliased_pointer") && lookup(decorations, "restrict_pointer"))
    fail(op, "cannot be both 'aliased_pointer' and 'restrict_pointer'");
}

void verifyAlignments(OpRef op) {
  const std::span<const AttrField> fields = op.def().attrs;
  for (unsigned i = 0; i < fields.size(); ++i) {
    if (fields[i].shape->kind != MemoryAccessKind) continue;
    if (hasAll(static_cast<MemoryAccess>(op.number(i)), MemoryAccess::Aligned) != op.attrs().has(fields[i + 1]))
      fail(op, "needs '{}' if, and only if, '{}' has Aligned", fields[i + 1].name, fields[i].name);
  }
}

void verifyLoad(OpRef op) { requirePointee(op, op.operandType(0), op.resultType()); }
void verifyStore(OpRef op) { requirePointee(op, op.operandType(0), op.operandType(1)); }

void verifyCopy(OpRef op) {
  if (const Type source = pointeeOf(op.operandType(1))) requirePointee(op, op.operandType(0), source);
}

void verifyAccessChain(OpRef op) {
  const Type base = op.operandType(0), result = op.resultType();
  Type type = pointeeOf(base);
  for (const Value index : op.operandGroup(static_cast<unsigned>(op.def().operands.size()) - 1)) {
    if (!isComposite(type)) fail(op, "has too many indices: {} has no members", type);
    const std::optional<uint64_t> member = type.is(TypeStruct) ? constantInteger(op.body(), index) : 0;
    if (!member) fail(op, "needs a 'spirv.Constant' as its index into {}", type);
    if (type.is(TypeStruct) && *member >= structMembers(type).size()) fail(op, "picks member {} of {}", *member, type);
    type = memberType(type, *member);
  }
  if (pointeeOf(result) != type || storageClassOf(result) != storageClassOf(base))
    fail(op, "gives a pointer to {} in the storage class {}, not {}", type, storageClassOf(base), result);
}

void verifyArrayLength(OpRef op) {
  const Type block = pointeeOf(op.operandType(0));
  const ArrayRef<Type> members = block.is(TypeStruct) ? structMembers(block) : ArrayRef<Type>();
  if (members.empty() || ArrayLengthOp(op).member() + 1 != std::ssize(members) || !members.back().is(TypeRuntimeArray))
    fail(op, "needs the last member of a struct, which must be a runtime array");
}

void verifyMatrixAccess(OpRef op) {
  if (const Type pointee = pointeeOf(op.operandType(0)); pointee && !isScalarOrVector(pointee))
    fail(op, "needs a pointer to a scalar or a vector, not to {}", pointee);
  const MemoryAccess wrong = op.resultType() ? MemoryAccess::MakePointerAvailable : MemoryAccess::MakePointerVisible;
  if (hasAll(static_cast<MemoryAccess>(op.number(KHRCooperativeMatrixLoadOp::Field::memoryOperand)), wrong))
    fail(op, "cannot have the memory operand {}", wrong);
}

void verifyBlockAccess(OpRef op) {
  requirePointee(op, op.operandType(0), scalarType(op.resultType() ? op.resultType() : op.operandType(1)));
}

void verifyScopes(OpRef op) {
  using enum MemorySemantics;
  constexpr auto orderings = static_cast<uint64_t>(Acquire | Release | AcquireRelease | SequentiallyConsistent);
  size_t absent = 0;
  for (const AttrField& field : op.def().attrs) {
    absent += !op.attrs().has(field);
    if (field.shape->kind == MemorySemanticsKind && std::popcount(op.attrs().number(field) & orderings) > 1)
      fail(op, "may have only one of Acquire, Release, AcquireRelease and SequentiallyConsistent in '{}'", field.name);
  }
  const size_t given = op.operandGroup(static_cast<unsigned>(op.def().operands.size()) - 1).size();
  if (given != absent) fail(op, "lacks {} of its scopes and semantics, but has {} operands for them", absent, given);
}

void verifyAtomic(OpRef op) {
  if (op.is(AtomicFlagTestAndSet) || op.is(AtomicFlagClear)) return;
  op.is(AtomicStore) ? verifyStore(op) : verifyLoad(op);
}

void verifyGroupScope(OpRef op) {
  if (const Scope scope = executionScopeOf(op); scope != Scope::Workgroup && scope != Scope::Subgroup)
    fail(op, "needs the scope Workgroup or Subgroup, not {}", scope);
}

void verifySubgroupScope(OpRef op) {
  if (executionScopeOf(op) != Scope::Subgroup) fail(op, "needs the scope Subgroup, not {}", executionScopeOf(op));
}

void verifyLocalId(OpRef op) {
  if (laneCount(op.operandType(1)) > 3) fail(op, "needs a local id of at most 3 components, not {}", op.operandType(1));
}

void verifyBroadcastLane(OpRef op) {
  if (!isConstantValue(op.body(), op.operand(1)) && versionAround(op) < Version::v1_5)
    fail(op, "needs a constant as its lane before SPIR-V 1.5");
}

void verifyRotate(OpRef op) {
  if (const Value size = GroupNonUniformRotateKHROp(op).clusterSize()) verifyClusterSize(op, size);
}

void verifyReduction(OpRef op) {
  const GroupNonUniformIAddOp reduction(op);
  const Value size = reduction.clusterSize();
  if (!size && reduction.groupOperation() == GroupOperation::ClusteredReduce) fail(op, "needs a cluster size");
  // The partitioned operations have a ballot in its place.
  if (size && reduction.groupOperation() <= GroupOperation::ClusteredReduce) verifyClusterSize(op, size);
}

} // namespace skerry::spirv
