#include "run/spirv_interface.h"

#include "ir/parse_scalar.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/bit.h>

#include <cstring>

namespace skerry {
namespace {

using Form = SpirvParameter::Form;
using spirv::Code;
using spirv::Decoration;
using spirv::StorageClass;
using Words = ArrayRef<uint32_t>;

constexpr uint32_t magic = 0x07230203, headerWords = 5, mostDescriptors = 1 << 12;

/// What is known of an id, or of a struct's member.
struct Facts {
  uint32_t decoration(Decoration which, uint32_t absent = 0) const {
    return has(which) ? decorations.at(which) : absent;
  }
  bool has(Decoration which) const { return decorations.contains(which); }

  Code instruction = {};
  /// Those after the result's id.
  Words operands;
  uint32_t type = 0;
  std::string name;
  std::map<Decoration, uint32_t> decorations;
  /// Of a type: where its last byte ends, and its alignment in a kernel.
  uint64_t size = 0, alignment = 1;
  /// It holds an array whose length is a specialisation constant.
  bool hasOpenSize = false;
  /// Of a variable: whether an access chain starts at it.
  bool isIndexed = false;
};

class InterfaceReader {
public:
  InterfaceReader(Context& context, SpirvInterface& entry) : context(context), entry(entry) {}

  void read(std::string_view wanted) {
    for (Words rest = Words(entry.words).drop_front(headerWords); !rest.empty();) {
      const uint32_t length = rest[0] >> 16;
      if (length == 0 || length > rest.size()) malformed();
      record(static_cast<Code>(rest[0] & 0xffff), rest.slice(1, length - 1));
      rest = rest.drop_front(length);
    }
    const Words declaration = chooseEntryPoint(wanted);
    const uint32_t function = entry.function = declaration[1];
    readModes(function);
    readConstants();
    if (entry.isKernel) return readKernelParameters(function);
    readResources(declaration.drop_front(std::min(declaration.size(), 3 + entry.name.size() / 4)));
  }

private:
  [[noreturn]] void malformed() const { fail(entry.user, "the SPIR-V binary is malformed"); }
  uint32_t at(Words words, size_t index) const {
    if (index >= words.size()) malformed();
    return words[index];
  }
  std::string textAt(Words words, size_t index) const {
    const std::string_view bytes = asBytes(words.drop_front(std::min(index, words.size())));
    return std::string(bytes.substr(0, bytes.find('\0')));
  }
  Facts& member(uint32_t type, size_t index) { return members[{type, index}]; }

  Facts& define(Code instruction, Words operands, bool hasType) {
    Facts& defined = ids[at(operands, hasType ? 1 : 0)];
    defined.instruction = instruction;
    defined.type = hasType ? operands[0] : 0;
    defined.operands = operands.drop_front(hasType ? 2 : 1);
    return defined;
  }

  void record(Code instruction, Words operands) {
    const auto decorate = [&](Facts& target, size_t first) {
      target.decorations[static_cast<Decoration>(at(operands, first))] =
          first + 1 < operands.size() ? operands[first + 1] : 0;
    };
    switch (instruction) {
    case Code::Name: ids[at(operands, 0)].name = textAt(operands, 1); break;
    case Code::MemberName: member(at(operands, 0), at(operands, 1)).name = textAt(operands, 2); break;
    case Code::Extension: entry.extensions.push_back(textAt(operands, 0)); break;
    case Code::Capability:
      if (!spirv::findEnumerant(spirv::CapabilityKind, at(operands, 0))) malformed();
      entry.capabilities.add(static_cast<spirv::Capability>(operands[0]));
      break;
    case Code::MemoryModel: entry.pointerBits = at(operands, 0) == 1 ? 32 : 64; break;
    case Code::EntryPoint: entryPoints.push_back(operands); break;
    case Code::ExecutionMode:
    case Code::ExecutionModeId: modes.push_back(operands); break;
    case Code::Decorate: decorate(ids[at(operands, 0)], 1); break;
    case Code::MemberDecorate: decorate(member(at(operands, 0), at(operands, 1)), 2); break;
    case Code::GroupDecorate:
      for (const uint32_t target : operands)
        for (const auto& decoration : ids[operands[0]].decorations) ids[target].decorations.insert(decoration);
      break;
    case Code::TypeForwardPointer: measure(define(Code::TypePointer, operands, false), operands[0]); break;
    case Code::Function: currentFunction = at(operands, 1); break;
    case Code::FunctionParameter: parameters[currentFunction].push_back(&define(instruction, operands, true)); break;
    case Code::AccessChain:
    case Code::InBoundsAccessChain:
    case Code::PtrAccessChain: ids[at(operands, 2)].isIndexed = true; [[fallthrough]];
    case Code::ConvertUToPtr: define(instruction, operands, true); break;
    default:
      if ((instruction >= Code::AtomicLoad && instruction <= Code::AtomicXor) || instruction == Code::AtomicFAddEXT ||
          instruction == Code::AtomicFMinEXT || instruction == Code::AtomicFMaxEXT) {
        recordAtomic(instruction, ids[ids[at(operands, instruction == Code::AtomicStore ? 0 : 2)].type]);
      } else if ((instruction >= Code::TypeBool && instruction <= Code::TypePointer) ||
                 instruction == Code::TypeUntypedPointerKHR) {
        Facts& type = define(instruction, operands, false);
        measure(type, operands[0]);
      } else if (currentFunction == 0 &&
                 ((instruction >= Code::Constant && instruction <= Code::SpecConstantComposite) ||
                  instruction == Code::Variable || instruction == Code::UntypedVariableKHR)) {
        define(instruction, operands, true);
      }
    }
  }

  void recordAtomic(Code instruction, const Facts& pointer) {
    using enum spirv::Capability;
    constexpr spirv::Capability sums[] = {AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT},
                                extremes[] = {AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT};
    if (pointer.instruction != Code::TypePointer || pointer.operands.size() < 2) return;
    const Facts& element = ids[pointer.operands[1]];
    const bool isOfFloats = instruction > Code::AtomicXor;
    if (element.instruction != (isOfFloats ? Code::TypeFloat : Code::TypeInt) || (!isOfFloats && element.size != 8))
      return;
    const size_t width = std::min<size_t>(element.size / 4, 2);
    const AtomicUse use = {!isOfFloats                          ? Int64Atomics
                           : instruction == Code::AtomicFAddEXT ? sums[width]
                                                                : extremes[width],
                           storageOf(pointer) == StorageClass::Workgroup};
    if (!llvm::is_contained(entry.atomics, use)) entry.atomics.push_back(use);
  }

  uint32_t valueOf(uint32_t constant) { return ids[constant].operands.empty() ? 0 : ids[constant].operands[0]; }

  void measure(Facts& type, uint32_t id) {
    switch (type.instruction) {
    case Code::TypeBool: type.size = 1; break;
    case Code::TypeInt:
    case Code::TypeFloat: type.size = type.alignment = std::max(at(type.operands, 0) / 8, 1U); break;
    case Code::TypePointer:
    case Code::TypeUntypedPointerKHR: type.size = type.alignment = entry.pointerBits / 8; break;
    case Code::TypeStruct: return measureStruct(type, id);
    case Code::TypeVector:
    case Code::TypeMatrix:
    case Code::TypeArray: {
      const Facts& element = ids[at(type.operands, 0)];
      const uint64_t count = type.instruction == Code::TypeArray ? valueOf(at(type.operands, 1)) : at(type.operands, 1);
      const uint64_t stride = type.decoration(Decoration::ArrayStride, llvm::alignTo(element.size, element.alignment));
      type.hasOpenSize = element.hasOpenSize ||
                         (type.instruction == Code::TypeArray && ids[type.operands[1]].instruction != Code::Constant);
      type.size = count == 0 ? 0 : stride * (count - 1) + element.size;
      type.alignment = type.instruction == Code::TypeVector ? llvm::bit_ceil(uint32_t(type.size)) : element.alignment;
    }
    }
  }

  /// A matrix's size depends on the member that holds it.
  uint64_t sizeOfMember(const Facts& decorated, const Facts& type) {
    if (type.instruction != Code::TypeMatrix || !decorated.has(Decoration::MatrixStride)) return type.size;
    const Facts& column = ids[type.operands[0]];
    const uint64_t rows = at(column.operands, 1), columns = type.operands[1];
    const bool isRowMajor = decorated.has(Decoration::RowMajor);
    return decorated.decoration(Decoration::MatrixStride) * ((isRowMajor ? rows : columns) - 1) +
           (isRowMajor ? columns : rows) * ids[column.operands[0]].size;
  }

  void measureStruct(Facts& type, uint32_t id) {
    for (const auto [i, memberType] : llvm::enumerate(type.operands)) {
      Facts& decorated = member(id, i);
      const Facts& part = ids[memberType];
      const uint64_t alignment = type.has(Decoration::CPacked) ? 1 : std::max<uint64_t>(part.alignment, 1);
      const bool isPlaced = decorated.has(Decoration::Offset);
      decorated.size = isPlaced ? sizeOfMember(decorated, part) : paddedSize(part);
      const uint64_t offset = decorated.decoration(Decoration::Offset, llvm::alignTo(type.size, alignment));
      type.size = std::max(type.size, offset + decorated.size);
      type.alignment = std::max(type.alignment, alignment);
      type.hasOpenSize |= part.hasOpenSize;
    }
  }
  static uint64_t paddedSize(const Facts& type) { return llvm::alignTo(type.size, type.alignment); }

  Words chooseEntryPoint(std::string_view wanted) {
    SmallVector<std::string> names;
    Words chosen;
    for (const Words declaration : entryPoints) {
      const auto model = static_cast<spirv::ExecutionModel>(at(declaration, 0));
      if (model != spirv::ExecutionModel::GLCompute && model != spirv::ExecutionModel::Kernel) continue;
      if (names.emplace_back(textAt(declaration, 2)) != wanted && !wanted.empty()) continue;
      chosen = declaration;
      entry.name = names.back();
      entry.isKernel = model == spirv::ExecutionModel::Kernel;
    }
    checkKernelChoice(wanted, chosen.size() > 2, llvm::to_vector_of<std::string_view>(names), entry.user);
    return chosen;
  }

  void setBlockFromConstants(Words constants) {
    for (size_t axis = 0; axis < 3; ++axis) {
      const Facts& size = ids[at(constants, axis)];
      entry.block[axis] = valueOf(constants[axis]);
      entry.blockIds[axis] =
          size.has(Decoration::SpecId) ? std::optional(size.decoration(Decoration::SpecId)) : std::nullopt;
    }
  }

  void readModes(uint32_t function) {
    for (const Words mode : modes) {
      if (at(mode, 0) != function) continue;
      const auto which = static_cast<spirv::ExecutionMode>(at(mode, 1));
      if (mode.size() == 3) entry.modes.emplace_back(which, mode[2]);
      switch (which) {
      case spirv::ExecutionMode::LocalSize: entry.block = {at(mode, 2), at(mode, 3), at(mode, 4)}; break;
      case spirv::ExecutionMode::LocalSizeId: setBlockFromConstants(mode.drop_front(2)); break;
      case spirv::ExecutionMode::SubgroupSize: entry.subgroupSize = at(mode, 2); break;
      }
    }
  }

  /// Null if it is no scalar that an argument can give.
  Type scalarOf(const Facts& type) const {
    if (type.instruction == Code::TypeBool) return types::i1;
    if (type.instruction == Code::TypeInt && type.size <= 8) return integerType(context, type.size * 8);
    if (type.instruction != Code::TypeFloat) return {};
    const Type half = type.operands.size() > 1 ? types::bf16 : types::f16;
    return type.size == 8 ? types::f64 : type.size == 4 ? types::f32 : type.size == 2 ? half : types::i8;
  }

  void readConstants() {
    for (const auto& [id, constant] : ids) {
      if (constant.instruction < Code::Constant || constant.instruction > Code::SpecConstantComposite) continue;
      if (constant.decoration(Decoration::BuiltIn) == static_cast<uint32_t>(spirv::BuiltIn::WorkgroupSize))
        setBlockFromConstants(constant.operands);
      const Type type = scalarOf(ids[constant.type]);
      if (!constant.has(Decoration::SpecId) || !type) continue;
      const uint64_t high = constant.operands.size() > 1 ? constant.operands[1] : 0;
      entry.constants[constant.decoration(Decoration::SpecId)] = {
          type, constant.instruction == Code::SpecConstantTrue ? 1 : high << 32 | valueOf(id)};
    }
  }

  SpirvParameter& addParameter(const Facts& type, const std::string& name) {
    if (type.hasOpenSize)
      fail(entry.user, "the size of a parameter of {} depends on a specialisation constant", entry.name);
    SpirvParameter& added = entry.parameters.emplace_back();
    added.name = name;
    added.scalar = scalarOf(type);
    added.size = paddedSize(type);
    if (type.instruction == Code::TypePointer || type.instruction == Code::TypeUntypedPointerKHR)
      added.form = storageOf(type) == StorageClass::Workgroup ? Form::LocalPointer : Form::Pointer;
    else if (added.scalar)
      added.form = Form::Scalar;
    else if (type.instruction == Code::TypeSampler)
      added.form = Form::Sampler;
    if (type.instruction != Code::TypeImage) return added;
    added.form = Form::Image;
    added.dim = static_cast<spirv::Dim>(at(type.operands, 1));
    added.isDepth = at(type.operands, 2) == 1;
    added.isArrayed = at(type.operands, 3) != 0;
    return added;
  }
  StorageClass storageOf(const Facts& pointer) const { return static_cast<StorageClass>(at(pointer.operands, 0)); }

  void readKernelParameters(uint32_t function) {
    for (const Facts* parameter : parameters[function]) {
      const Facts& type = ids[parameter->type];
      const bool isByValue = type.instruction == Code::TypePointer && storageOf(type) == StorageClass::Function;
      addParameter(isByValue ? ids[at(type.operands, 1)] : type, parameter->name);
    }
  }

  void addDescriptors(const Facts& variable, uint32_t pointee, StorageClass storage) {
    const Facts* type = &ids[pointee];
    uint32_t count = 1;
    if (type->instruction == Code::TypeArray || type->instruction == Code::TypeRuntimeArray) {
      count = type->instruction == Code::TypeArray && ids[type->operands[1]].instruction == Code::Constant
                  ? valueOf(type->operands[1])
                  : 0;
      type = &ids[at(type->operands, 0)];
    }
    const uint32_t set = variable.decoration(Decoration::DescriptorSet),
                   binding = variable.decoration(Decoration::Binding);
    if (storage == StorageClass::UniformConstant)
      fail(entry.user, "the resource at set {}, binding {} is not a buffer, and only buffers can be bound", set,
           binding);
    if (count == 0 || count > mostDescriptors)
      fail(entry.user, "the array of buffers at set {}, binding {} must have a fixed length of 1 to {}", set, binding,
           mostDescriptors);
    for (uint32_t element = 0; element < count; ++element)
      descriptors.insert({{set, binding, element},
                          {.form = Form::Descriptor,
                           .name = variable.name.empty() ? type->name : variable.name,
                           .set = set,
                           .binding = binding,
                           .element = element,
                           .isUniform = storage == StorageClass::Uniform && !type->has(Decoration::BufferBlock)}});
  }

  /// Blocks lie over each other.
  void addSharedMemory(const Facts& type) {
    if (type.hasOpenSize) return;
    uint64_t& bytes = entry.staticSharedBytes;
    bytes = type.has(Decoration::Block) ? std::max(bytes, type.size) : llvm::SaturatingAdd(bytes, type.size);
  }

  /// Before version 1.4, `listed` has only inputs and outputs.
  void readResources(Words listed) {
    uint32_t argumentBlock = 0;
    for (const auto& [id, variable] : ids) {
      if (variable.instruction != Code::Variable && variable.instruction != Code::UntypedVariableKHR) continue;
      if (entryPoints.size() > 1 && entry.words[1] >= 0x10400 && !llvm::is_contained(listed, id)) continue;
      const StorageClass storage = storageOf(variable);
      const Words typed = variable.instruction == Code::Variable ? ids[variable.type].operands : variable.operands;
      const uint32_t pointee = typed.size() > 1 ? typed[1] : 0;
      const bool isUsed = variable.isIndexed && (entryPoints.size() == 1 || entry.words[1] >= 0x10400);
      if (storage == StorageClass::Workgroup && isUsed) addSharedMemory(ids[pointee]);
      if (storage == StorageClass::PushConstant && argumentBlock != 0)
        fail(entry.user, "the module has several blocks of push constants, and does not say which {} has", entry.name);
      if (storage == StorageClass::PushConstant)
        argumentBlock = pointee;
      else if (variable.has(Decoration::Binding))
        addDescriptors(variable, pointee, storage);
    }
    llvm::append_range(entry.parameters, llvm::make_second_range(descriptors));
    for (const auto [i, type] : llvm::enumerate(ids[argumentBlock].operands)) {
      const Facts& decorated = member(argumentBlock, i);
      SpirvParameter& added = addParameter(ids[type], decorated.name);
      added.offset = decorated.decoration(Decoration::Offset);
      added.size = decorated.size;
    }
  }

  Context& context;
  SpirvInterface& entry;
  std::map<uint32_t, Facts> ids;
  std::map<std::pair<uint32_t, size_t>, Facts> members;
  std::map<uint32_t, SmallVector<const Facts*>> parameters;
  std::map<std::array<uint32_t, 3>, SpirvParameter> descriptors;
  SmallVector<Words> entryPoints, modes;
  uint32_t currentFunction = 0;
};

/// Takes the source's parameters in the place of the module's own.
void adopt(Context& context, SpirvInterface& entry, const spirv::KernelInterface& kernel) {
  constexpr Form forms[] = {Form::Pointer, Form::LocalPointer, Form::Scalar, Form::Bytes};
  entry.compiled = kernel;
  entry.subgroupSize = kernel.subgroupSize;
  entry.staticSharedBytes = kernel.staticSharedBytes;
  if (kernel.blockSize[0] != 0) entry.block = kernel.blockSize;
  entry.parameters.resize(kernel.parameters.size());
  for (const auto [given, parameter] : llvm::zip(kernel.parameters, entry.parameters)) {
    if (given.kind > spirv::KernelParameter::Kind::Bytes) continue; // An image's own type says more.
    parameter = {.form = forms[static_cast<size_t>(given.kind)], .offset = given.offset, .size = given.size};
    if (parameter.form == Form::Scalar) parameter.scalar = scalarTypeNamed(context, given.type);
    if (parameter.form == Form::Scalar && !parameter.scalar) parameter.form = Form::Bytes;
  }
}

} // namespace

SpirvInterface::SpirvInterface(Context& context, std::string_view binary, std::string_view entryPoint, Location user)
    : user(user), words(binary.size() / 4) {
  if (words.size() < headerWords || binary.size() % 4 != 0) fail(user, "the SPIR-V binary is cut short");
  std::memcpy(words.data(), binary.data(), binary.size());
  if (words[0] != magic) llvm::transform(words, words.begin(), llvm::byteswap<uint32_t>);
  InterfaceReader(context, *this).read(entryPoint);
  std::optional<spirv::Interface> described = spirv::readInterface(asBytes<uint32_t>(words));
  if (!described) return;
  data = std::move(described->data);
  for (const spirv::KernelInterface& kernel : described->kernels)
    if (kernel.name == name) adopt(context, *this, kernel);
}

std::vector<uint32_t> SpirvInterface::wordsWith(spirv::ExecutionMode mode, std::string_view extension) const {
  std::vector<uint32_t> changed = words;
  // It goes after the run of instructions that have the code `last`.
  const auto insert = [&](Code last, Code code, Words operands) {
    auto place = changed.begin() + headerWords;
    for (const bool isInRun : {false, true})
      while (place != changed.end() && (static_cast<Code>(*place & 0xffff) == last) == isInRun) place += *place >> 16;
    place = changed.insert(place, static_cast<uint32_t>(operands.size() + 1) << 16 | static_cast<uint32_t>(code));
    changed.insert(place + 1, operands.begin(), operands.end());
  };
  std::vector<uint32_t> text(extension.size() / 4 + 1);
  llvm::copy(extension, reinterpret_cast<char*>(text.data()));
  insert(Code::Capability, Code::Extension, text);
  insert(Code::EntryPoint, Code::ExecutionMode, {function, static_cast<uint32_t>(mode)});
  return changed;
}

} // namespace skerry
