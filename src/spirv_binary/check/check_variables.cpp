// Global variables: the layouts of buffers, and what Vulkan asks of each storage class.
#include "dialects/spirv/composites.h"
#include "spirv_binary/check/checks.h"

namespace skerry::spirv::binary {
namespace {

bool isArray(Type type) { return type.is(TypeArray) || type.is(TypeRuntimeArray); }

Type withoutArrays(Type type) {
  while (isArray(type)) type = elementType(type);
  return type;
}

/// Whether any of the members has the decoration.
bool hasOnMembers(Type type, Decoration decoration) {
  return type.is(TypeStruct) &&
         llvm::any_of(structParts(type).memberDecorations, [&](Attr list) { return decorationIn(list, decoration); });
}

/// The bytes of a scalar or a vector; none for any other type.
std::optional<uint64_t> plainSize(Type type) {
  const Type scalar = scalarType(type);
  return isInteger(scalar) || isFloat(scalar) ? std::optional(uint64_t(laneCount(type)) * bitWidth(scalar) / 8)
                                              : std::nullopt;
}

/// The rules that hold under every layout that a device may allow.
class LayoutChecker {
public:
  LayoutChecker(OpRef variable, DenseSet<Type>& done) : variable(variable), done(done) {}

  void check(Type root) {
    for (pending = {root}; !pending.empty();) {
      const Type type = pending.pop_back_val();
      if (!done.insert(type).second) continue;
      if (scalarType(type) == types::i1) fail(variable, "holds {}, which has no layout in a buffer", type);
      if (isArray(type)) checkArray(type);
      if (type.is(TypeStruct)) checkStruct(type);
      if (type.is(TypePointer) && pointeeOf(type).is(TypeStruct)) pending.push_back(pointeeOf(type));
    }
  }

private:
  void checkArray(Type array) {
    const Type element = elementType(array);
    if (strideOf(array) == 0 && !decorationIn(decorationsOf(array), Decoration::ArrayStrideIdEXT))
      fail(variable, "holds {}, which needs a stride; {}", array, advice);
    if (strideOf(array) != 0 && strideOf(array) < plainSize(element).value_or(0))
      fail(variable, "holds {}, whose elements overlap", array);
    pending.push_back(element);
  }

  void checkStruct(Type type) {
    const StructParts parts = structParts(type);
    SmallVector<std::pair<uint64_t, uint64_t>, 16> extents;
    for (const auto [index, member] : llvm::enumerate(parts.members)) {
      const Attr list = parts.memberDecorations.empty() ? Attr() : parts.memberDecorations[index];
      const auto has = [&](Decoration decoration) { return bool(decorationIn(list, decoration)); };
      if (parts.offsets.empty() && !has(Decoration::Offset) && !has(Decoration::OffsetIdEXT))
        fail(variable, "holds {}, whose member {} needs an offset; {}", type, index, advice);
      if (withoutArrays(member).is(TypeMatrix) &&
          !(has(Decoration::MatrixStride) && (has(Decoration::RowMajor) || has(Decoration::ColMajor))))
        fail(variable, "holds {}, whose member {} needs MatrixStride, and RowMajor or ColMajor", type, index);
      if (member.is(TypeRuntimeArray) && index + 1 != parts.members.size())
        fail(variable, "holds {}, which may have a runtime array only as its last member", type);
      pending.push_back(member);
      if (parts.offsets.empty()) continue;
      if (const uint64_t alignment = plainSize(componentType(withoutArrays(member))).value_or(0);
          alignment != 0 && parts.offsets[index] % alignment != 0)
        fail(variable, "holds {}, whose member {} is not aligned to {} bytes", type, index, alignment);
      extents.emplace_back(parts.offsets[index], plainSize(member).value_or(0));
    }
    llvm::sort(extents);
    for (size_t i = 1; i < extents.size(); ++i)
      if (extents[i - 1].first + extents[i - 1].second > extents[i].first)
        fail(variable, "holds {}, whose members overlap at the offset {}", type, extents[i].first);
  }

  static constexpr std::string_view advice = "--decorate-spirv-composite-type-layout gives one";

  OpRef variable;
  DenseSet<Type>& done;
  SmallVector<Type, 8> pending;
};

void checkBuiltIns(GlobalVariableOp variable, Type element) {
  const auto isBuiltIn = [](Attr list) { return bool(decorationIn(list, Decoration::BuiltIn)); };
  if (hasOnMembers(element, Decoration::BuiltIn) && (!llvm::all_of(structParts(element).memberDecorations, isBuiltIn) ||
                                                     !decorationIn(decorationsOf(element), Decoration::Block)))
    fail(variable, "holds built-ins, so it needs a struct that is a Block and holds nothing else");
  constexpr std::string_view triples[] = {"GlobalInvocationId", "LocalInvocationId", "WorkgroupId", "NumWorkgroups"};
  if (!variable.builtIn() || !llvm::is_contained(triples, variable.builtIn().bytes())) return;
  const Type held = pointeeOf(variable.type());
  if (storageClassOf(variable.type()) != StorageClass::Input || laneCount(held) != 3 ||
      !equalButForSign(scalarType(held), types::i32))
    fail(variable, "is the built-in {}, so it needs the type !spirv.ptr<vector<3xi32>, Input>",
         variable.builtIn().bytes());
}

} // namespace

void checkInterpolation(OpRef op) {
  const Type pointer = GlobalVariableOp(op).type();
  if (storageClassOf(pointer) != StorageClass::Input || !pointeeOf(pointer) || op.attr("flat")) return;
  if (const Type scalar = scalarType(pointeeOf(pointer));
      (isInteger(scalar) && scalar != types::i1) || scalar == types::f64)
    fail(op, "is a fragment shader's input of {}, so it needs the decoration 'flat'", scalar);
}

void checkVariable(const CheckedModule& module, OpRef op, DenseSet<Type>& laidOut) {
  using enum StorageClass;
  const GlobalVariableOp variable(op);
  const StorageClass storage = storageClassOf(variable.type());
  const Type held = pointeeOf(variable.type());
  const Attr linkage = variable.linkageAttributes();
  if (variable.initializer() && linkage && LinkageAttributesAttr(linkage).linkageType() == LinkageType::Import)
    fail(op, "is imported, so it cannot have an initializer");
  if (!module.isVulkan || !held) return;

  if (llvm::is_contained({CrossWorkgroup, PhysicalStorageBuffer, AtomicCounter}, storage))
    fail(op, "is in the storage class {}, where Vulkan has no variables", storage);
  if (variable.initializer() && !llvm::is_contained({Output, Private, Workgroup}, storage))
    fail(op, "is in the storage class {}, where Vulkan allows no initializer", storage);
  if (variable.initializer() && storage == Workgroup && !startsAsZeros(op, module.symbols))
    fail(op, "is in the storage class Workgroup, where Vulkan allows no initializer but zeros");
  const Type element = withoutArrays(held);
  checkBuiltIns(variable, element);
  if (storage == Uniform || storage == StorageBuffer || storage == PushConstant) {
    const Type block = isArray(held) && storage != PushConstant ? elementType(held) : held;
    if (!block.is(TypeStruct)) fail(op, "is in the storage class {}, so it must hold a struct, not {}", storage, held);
    if (block != held && !structMembers(block).empty() && !decorationIn(decorationsOf(block), Decoration::Block) &&
        !decorationIn(decorationsOf(block), Decoration::BufferBlock))
      fail(op, "is an array of buffers, so its struct needs the decoration Block");
    LayoutChecker(op, laidOut).check(block);
  } else if (storage == UniformConstant &&
             (isComposite(element) ? !element.is(TypeTensor) : bool(plainSize(element)))) {
    fail(op, "is in the storage class UniformConstant, where Vulkan has only handles such as images, not {}", held);
  } else if ((storage == Input || storage == Output) && !variable.builtIn() && !variable.hasLocation() &&
             !hasOnMembers(element, Decoration::BuiltIn) && !hasOnMembers(element, Decoration::Location)) {
    fail(op, "is in the storage class {}, so it needs a location or a built-in", storage);
  }
}

} // namespace skerry::spirv::binary
