// What Vulkan and logical addressing ask of single ops, beyond the grammar's availability.
#include "spirv_binary/check/checks.h"

namespace skerry::spirv::binary {
namespace {

void requireCapability(const CheckedModule& module, OpRef op, Capability needed, std::string_view why) {
  if (!module.features.has(needed))
    fail(op, "{}, so it needs the capability {}, which {} lacks", why, needed, theModule);
}

/// A logical pointer can only be chosen, kept or compared as far as variable pointers allow.
void checkVariablePointer(const CheckedModule& module, OpRef op, Type type) {
  if (!isPointer(type) || storageClassOf(type) == StorageClass::PhysicalStorageBuffer) return;
  const StorageClass storage = storageClassOf(type);
  if (storage != StorageClass::StorageBuffer && storage != StorageClass::Workgroup)
    fail(op, "treats a pointer to {} as a value, which logical addressing does not allow", storage);
  requireCapability(module, op,
                    storage == StorageClass::Workgroup ? Capability::VariablePointers
                                                       : Capability::VariablePointersStorageBuffer,
                    "treats a pointer as a value");
}

void checkPointers(const CheckedModule& module, OpRef op) {
  if (llvm::is_contained({Select, Load, FunctionCall, PtrAccessChain, Constant}, op.opcode()))
    checkVariablePointer(module, op, op.resultType());
  if (op.is(PtrEqual) || op.is(PtrNotEqual) || op.is(PtrDiff)) checkVariablePointer(module, op, op.operandType(0));
  if (op.is(Variable)) checkVariablePointer(module, op, pointeeOf(op.resultType()));
  for (const Successor& edge : op.successors()) {
    // The way into a loop or out of it may pass a pointer along without a phi.
    const OpRef first = op.body()[op.body().ops(edge.block).front()];
    if (first.is(Loop) || (first.is(Merge) && first.parent().is(Loop))) continue;
    for (const Value argument : op.argumentsOf(edge)) checkVariablePointer(module, op, op.body().type(argument));
  }
}

void checkImageFormat(const CheckedModule& module, OpRef op) {
  const ImageType image(op.operandType(0));
  if (image.format() != ImageFormat::Unknown || image.dim() == Dim::SubpassData) return;
  requireCapability(module, op,
                    op.is(ImageWrite) ? Capability::StorageImageWriteWithoutFormat
                                      : Capability::StorageImageReadWithoutFormat,
                    "uses an image without a format");
}

void checkScope(const CheckedModule& module, OpRef op, Scope scope, bool isOfExecution) {
  if (isOfExecution ? scope != Scope::Subgroup && scope != Scope::Workgroup : scope == Scope::CrossDevice)
    fail(op, "has the scope {}, which Vulkan does not allow there", scope);
  if (scope == Scope::QueueFamily)
    requireCapability(module, op, Capability::VulkanMemoryModel, "has the scope QueueFamily");
  if (scope == Scope::Device && module.features.has(Capability::VulkanMemoryModel))
    requireCapability(module, op, Capability::VulkanMemoryModelDeviceScope, "has the scope Device");
}

} // namespace

void checkVulkanOp(const CheckedModule& module, OpRef op) {
  checkPointers(module, op);
  if (op.is(ImageWrite) || op.is(ImageRead) || op.is(ImageSparseRead)) checkImageFormat(module, op);
  for (const AttrField& field : op.def().attrs)
    if (field.shape->kind == ScopeKind && op.attrs().has(field) && !op.is(KHRReadClock))
      checkScope(module, op, static_cast<Scope>(op.attrs().number(field)), field.name.starts_with("execution"));
}

bool isAllowedIn(OpRef op, ExecutionModel model) {
  using enum ExecutionModel;
  const bool hasWorkGroups = llvm::is_contained({GLCompute, Kernel, TaskEXT, MeshEXT, TaskNV, MeshNV}, model);
  if (op.is(AddressOf)) return hasWorkGroups || storageClassOf(op.resultType()) != StorageClass::Workgroup;
  if (llvm::is_contained({Kill, TerminateInvocation, DemoteToHelperInvocation}, op.opcode())) return model == Fragment;
  if (llvm::is_contained({EmitVertex, EndPrimitive, EmitStreamVertex, EndStreamPrimitive}, op.opcode()))
    return model == Geometry;
  const bool takesDerivatives =
      llvm::is_contained({DPdx, DPdy, Fwidth, ImageQueryLod, ImageSampleImplicitLod, ImageSampleDrefImplicitLod,
                          ImageSampleProjImplicitLod, ImageSampleProjDrefImplicitLod},
                         op.opcode());
  return !takesDerivatives || model == Fragment || hasWorkGroups;
}

} // namespace skerry::spirv::binary
