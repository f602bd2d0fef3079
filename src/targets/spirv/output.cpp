#include "targets/spirv/output.h"

#include "analysis/functions.h"
#include "dialects/llvm/symbols.h"
#include "dialects/spirv/arithmetic.ops.h"
#include "ir/walk.h"
#include "passes/common/renumber_spaces.h"
#include "support/limits.h"
#include "targets/spirv/capabilities.h"
#include "targets/spirv/steps.h"
#include "targets/spirv/variables.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace skerry::spirv {
namespace {

OpRef createModule(ModuleState& source, const Options& options) {
  Builder builder(*source.op.region().body, source.op.region().entry(), source.op.location());
  OpState state = builder.state(SpirvModule);
  const bool isWide = source.target.layout.pointerBits(GlobalSpace) == 64;
  const AddressingModel addressing = options.isVulkan() ? AddressingModel::PhysicalStorageBuffer64
                                     : isWide           ? AddressingModel::Physical64
                                                        : AddressingModel::Physical32;
  const MemoryModel memory = !options.isVulkan()        ? MemoryModel::OpenCL
                             : options.hasMemoryModel() ? MemoryModel::Vulkan
                                                        : MemoryModel::GLSL450;
  state.attrs.setNumber(SpirvModuleOp::Field::addressingModel, static_cast<uint64_t>(addressing));
  state.attrs.setNumber(SpirvModuleOp::Field::memoryModel, static_cast<uint64_t>(memory));
  const RegionRef contents = addRegion(state, builder.body);
  contents.body->addBlock(contents.id);
  return builder.add(state);
}

bool castsConstantsToGeneric(OpRef module) {
  bool casts = false;
  for (const OpRef function : ll::definedFunctions(module))
    forEachOp(function.region(), [&](OpRef op) {
      casts |= op.is(ll::AddrSpaceCast) && ll::addressSpace(scalarType(op.operandType(0))) == ConstantSpace;
    });
  return casts;
}

Attr referenceTo(OpRef symbol) { return symbolRefAttr(symbol.context(), symbolName(symbol)); }

} // namespace

Output::Output(ModuleState& source, const Options& options)
    : context(source.op.context()), source(source), layout(source.target.layout), options(options),
      module(createModule(source, options)), builder(*module.region().body, module.region().entry(), module.location()),
      symbols(module), isPortable(source.op.attr(portableMark)) {
  hasGenericConstants = !options.isVulkan() && isPortable && castsConstantsToGeneric(source.op);
}

/// Its name is never one that a kernel has.
OpRef Output::addSymbol(OpState& state, std::string_view stem) {
  Attr name = symbols.freshName(stem);
  while (source.symbols.find(name).is(ll::Func)) name = symbols.freshName(format("{}_", name.bytes()));
  state.attrs.set(stringAttr(context, "sym_name"), name);
  const OpRef symbol = builder.add(state);
  symbols.add(symbol);
  return symbol;
}

OpRef Output::addVariable(std::string_view stem, Type pointee, StorageClass storage, Attr value) {
  OpState variable = builder.state(GlobalVariable);
  variable.attrs.set(GlobalVariableOp::Field::type, pointerType(context, pointee, storage));
  if (value) {
    OpState constant = builder.state(GlobalConstant);
    constant.attrs.set(GlobalConstantOp::Field::value, value);
    constant.attrs.set(GlobalConstantOp::Field::type, pointee);
    variable.attrs.set(GlobalVariableOp::Field::initializer,
                       referenceTo(addSymbol(constant, format("{}.value", stem))));
  }
  return addSymbol(variable, stem);
}

OpRef Output::addSpecConstant(std::string_view name, SpecId id, uint32_t initial) {
  OpState state = builder.state(SpecConstant);
  state.attrs.set(SpecConstantOp::Field::defaultValue, integerAttr(context, types::i32, initial));
  state.attrs.set(stringAttr(context, "spec_id"), integerAttr(context, types::i32, id));
  return addSymbol(state, name);
}

Attr Output::addInstruction(std::string_view stem, Opcode opcode, Type type, ArrayRef<Attr> arguments) {
  OpState state = builder.state(GlobalInstruction);
  state.attrs.set(GlobalInstructionOp::Field::instruction, stringAttr(context, opDef(opcode).name));
  state.attrs.set(GlobalInstructionOp::Field::arguments, arrayAttr(context, arguments));
  state.attrs.set(GlobalInstructionOp::Field::type, type);
  return referenceTo(addSymbol(state, stem));
}

OpRef Output::blockSize(unsigned axis) {
  if (blockSizes[0]) return blockSizes[axis];
  SmallVector<Attr, 3> members;
  for (const auto [i, size] : llvm::enumerate(blockSizes))
    members.push_back(
        referenceTo(size = addSpecConstant(format("block_size_{}", "xyz"[i]), SpecId(BlockSizeX + i), 1)));
  OpState state = builder.state(SpecConstantComposite);
  state.attrs.set(SpecConstantCompositeOp::Field::type, vectorType(context, {3}, types::i32));
  state.attrs.set(SpecConstantCompositeOp::Field::constituents, arrayAttr(context, members));
  state.attrs.set(stringAttr(context, "built_in"), stringAttr(context, toString(BuiltIn::WorkgroupSize)));
  addSymbol(state, "block_size");
  return blockSizes[axis];
}

/// No array may be empty, so the launch adds a byte at least.
Attr Output::dynamicLength(uint64_t staticLength, uint64_t elementBytes) {
  const auto word = [&](uint64_t number) { return integerAttr(context, types::i32, static_cast<int64_t>(number)); };
  if (!dynamicBytes) {
    const Attr given = referenceTo(addSpecConstant("dynamic_shared_bytes", DynamicSharedBytes, 0));
    const Attr isEmpty = addInstruction("has_no_dynamic_shared", IEqual, types::i1, {given, word(0)});
    dynamicBytes = addInstruction("added_bytes", Select, types::i32, {isEmpty, word(1), given});
  }
  const Attr padded =
      addInstruction("padded_bytes", IAdd, types::i32, {dynamicBytes, word((staticLength + 1) * elementBytes - 1)});
  return addInstruction("length", UDiv, types::i32, {padded, word(elementBytes)});
}

/// One that `lowerPointers` made.
OpRef Output::vulkanVariable(ll::GlobalOp variable) {
  const std::string_view name = variable.symName().bytes();
  const Type given = variable.globalType().asType(), element = typeFor(elementType(given), variable.location());
  const auto length = static_cast<uint32_t>(ll::arrayLength(given));
  if (variable.addrSpace() == PushConstantSpace) {
    const Attr isBlock = decorationList(context, {appliedDecoration(context, Decoration::Block)});
    const Type block = structType(
        context, {.members = {arrayType(context, length, element, 4)}, .offsets = {0}, .decorations = isBlock});
    return addVariable(name, block, StorageClass::PushConstant);
  }
  if (variable.attr(dynamicMark))
    return addVariable(name, arrayType(context, 0, element, 0, {}, dynamicLength(length, bitWidth(element) / 8)),
                       StorageClass::Workgroup);
  const Type type = arrayType(context, length, element);
  if (variable.addrSpace() == SharedSpace) return addVariable(name, type, StorageClass::Workgroup);
  return addVariable(name, type, StorageClass::Private,
                     denseElementsAttr(context, tensorType(context, {length}, element), variable.value().bytes()));
}

Attr Output::wordsWithAddresses(OpRef holder, const ll::ConstantImage& image, uint64_t count) {
  SmallVector<Attr, 16> words;
  for (uint64_t i = 0; i < count; ++i) words.push_back(integerAttr(context, types::i64, image.bitsAt(64 * i, 64)));
  for (const auto& [offset, relocation] : image.relocations) {
    const OpRef target = relocatedSymbol(holder, relocation, source.symbols);
    if (offset % 8 != 0 || offset / 8 >= count) fail(holder, "holds an address that is not aligned");
    Attr& word = words[offset / 8];
    word = integerAttr(context, types::i64, relocation.addend + (target.is(ll::Func) ? numberOfFunction(target) : 0));
    if (target.is(ll::Func)) continue;
    const Attr start = addInstruction("address", ConvertPtrToU, types::i64, {referenceTo(variableFor(target))});
    word = relocation.addend == 0 ? start : addInstruction("address", IAdd, types::i64, {start, word});
  }
  return arrayAttr(context, words);
}

OpRef Output::openClVariable(ll::GlobalOp variable) {
  constexpr uint64_t mostValueWords = 65'532, largest = uint64_t(1) << 31;
  checkIsDefined(variable);
  StorageClass storage = storageFor(variable.addrSpace(), variable.location());
  if (storage == StorageClass::Generic || storage == StorageClass::Function) storage = StorageClass::CrossWorkgroup;
  const Type given = variable.globalType().asType();
  const uint64_t size = layout.size(given),
                 alignment = std::max(variable.number(Common::Alignment), layout.alignment(given));
  if (size > largest || alignment > largest) fail(variable, "is too large for a variable of SPIR-V");
  Type type = typeForBytes(size, alignment);
  Attr value;
  if (storage != StorageClass::Workgroup) {
    ll::ConstantImage image = ll::imageOf(variable, layout);
    if (!image.relocations.empty() || arrayLength(type) > mostValueWords)
      type = typeForBytes(llvm::alignTo(size, 8), 8);
    const uint32_t length = arrayLength(type);
    if (!image.isZero() && length > mostValueWords)
      fail(variable, "has a value of more than {} bytes, which no instruction of SPIR-V holds", 8 * mostValueWords);
    if (image.isZero()) {
      value = context.intern(NullValue);
    } else if (image.relocations.empty()) {
      image.bytes.resize(length * elementBytes(elementType(type)));
      value = denseElementsAttr(context, tensorType(context, {length}, elementType(type)), image.bytes);
    } else {
      value = wordsWithAddresses(variable, image, length);
    }
  }
  const OpRef made = addVariable(variable.symName().bytes(), type, storage, value);
  made.setAttr("alignment", integerAttr(context, types::i32, static_cast<int64_t>(alignment)));
  if (storage == StorageClass::UniformConstant) made.setAttr("constant", unitAttr);
  return made;
}

OpRef Output::variableFor(OpRef variable) {
  const Attr key = referenceTo(variable);
  const auto [entry, isNew] = variables.try_emplace(key);
  if (entry->second) return entry->second;
  if (!isNew || ++variableDepth > limits::nesting)
    fail(variable, "is in a cycle, or too long a chain, of variables that hold each other's addresses");
  const OpRef made =
      options.isVulkan() ? vulkanVariable(ll::GlobalOp(variable)) : openClVariable(ll::GlobalOp(variable));
  --variableDepth;
  return variables[key] = made;
}

OpRef Output::builtInVariable(BuiltIn which, Type type) {
  OpRef& variable = variables[integerAttr(context, types::i32, static_cast<int64_t>(which))];
  if (variable) return variable;
  variable = addVariable(format("__spirv_BuiltIn{}", which), type, StorageClass::Input);
  GlobalVariableOp(variable).setBuiltIn(stringAttr(context, toString(which)));
  return variable;
}

OpRef Output::stringVariable(std::string_view text) {
  OpRef& variable = variables[stringAttr(context, text)];
  if (variable) return variable;
  const auto length = static_cast<uint32_t>(text.size() + 1);
  const Attr value = denseElementsAttr(context, tensorType(context, {length}, types::i8), std::string(text) + '\0');
  variable = addVariable("string", arrayType(context, length, types::i8), StorageClass::UniformConstant, value);
  variable.setAttr("constant", unitAttr);
  return variable;
}

void Output::addMode(Attr function, ExecutionMode mode, ArrayRef<uint32_t> values) {
  AttrDraft attrs(context, DeclareExecutionMode);
  attrs.set(DeclareExecutionModeOp::Field::fn, function);
  attrs.setNumber(DeclareExecutionModeOp::Field::executionMode, static_cast<uint64_t>(mode));
  attrs.set(DeclareExecutionModeOp::Field::values, wordArray(context, values));
  builder.add(DeclareExecutionMode, {}, {}, attrs.finish());
}

/// Without these, Vulkan may take a NaN or an infinity for impossible, and may round towards zero.
void Output::addFloatModes(Attr function) {
  for (const uint32_t width : {16, 32, 64}) {
    if (!usedFloats.test(llvm::Log2_32(width) - 4)) continue;
    if (options.allows(Capability::SignedZeroInfNanPreserve))
      addMode(function, ExecutionMode::SignedZeroInfNanPreserve, width);
    if (options.allows(Capability::RoundingModeRTE)) addMode(function, ExecutionMode::RoundingModeRTE, width);
    if (options.offers(Capability::DenormPreserve)) addMode(function, ExecutionMode::DenormPreserve, width);
  }
  usedFloats.reset();
}

void Output::addKernel(OpRef kernel, OpState& function, const KernelInterface& interface, ArrayRef<OpRef> used,
                       bool usesSubgroups) {
  builder.location = kernel.location();
  const bool isFixed = interface.blockSize[0] != 0;
  if (options.isVulkan() && !isFixed) blockSize(0);
  function.attrs.set(FuncOp::Field::symName, symbolName(kernel));
  const OpRef made = builder.add(function);
  symbols.add(made);
  const Attr name = referenceTo(made);

  SmallVector<Attr, 8> listed;
  for (const OpRef variable : used)
    if (options.version >= Version::v1_4 || GlobalVariableOp(variable).builtIn())
      listed.push_back(referenceTo(variable));
  AttrDraft entry(context, EntryPoint);
  entry.setNumber(EntryPointOp::Field::executionModel,
                  static_cast<uint64_t>(options.isVulkan() ? ExecutionModel::GLCompute : ExecutionModel::Kernel));
  entry.set(EntryPointOp::Field::fn, name);
  entry.set(EntryPointOp::Field::interface, arrayAttr(context, listed));
  builder.add(EntryPoint, {}, {}, entry.finish());

  if (isFixed) addMode(name, ExecutionMode::LocalSize, interface.blockSize);
  if (options.isVulkan() && options.offersReconvergence && usesSubgroups)
    addMode(name, ExecutionMode::MaximallyReconvergesKHR);
  if (options.isVulkan()) return addFloatModes(name);
  addMode(name, ExecutionMode::ContractionOff);
  if (interface.subgroupSize != 0) addMode(name, ExecutionMode::SubgroupSize, interface.subgroupSize);
}

OpRef Output::finish(const Interface& interface) {
  const auto strings = llvm::map_to_vector<1>(toSourceExtensions(interface),
                                              [&](const std::string& text) { return stringAttr(context, text); });
  module.setAttr("source_extensions", arrayAttr(context, strings));
  declareCapabilities(module, options);
  return module;
}

} // namespace skerry::spirv
