// The sections of a module, its symbols and its entry points.
#include "spirv_binary/read/function_reader.h"
#include "support/limits.h"

#include <llvm/ADT/SetVector.h>

namespace skerry::spirv {
namespace binary {
namespace {

/// The launch interface of a module that Skerry compiled is in source extensions that start with this.
constexpr std::string_view ownSourceExtension = "skerry.";

bool startsBody(Code code) { return code == Code::Function || code == Code::GraphARM; }
bool isExtended(Code code) { return code == Code::ExtInst || code == Code::ExtInstWithForwardRefsKHR; }

Attr withoutRepeats(Context& context, ArrayRef<Attr> attrs) {
  return arrayAttr(context, llvm::SmallSetVector<Attr, 16>(attrs.begin(), attrs.end()).getArrayRef());
}

} // namespace

bool LineState::update(ModuleReader& module, Instruction instruction) {
  if (instruction.code() != Code::Line && instruction.code() != Code::NoLine) return false;
  attr = 0;
  if (instruction.code() == Code::NoLine || !module.options.debugInfo) return true;
  const Entity& file = module.resolve(instruction.next(), instruction);
  if (file.role != Role::String) instruction.reject("needs an OpString as its file");
  attr = module.context.deferFileLoc({file.attr, instruction.next(), instruction.next()});
  return true;
}

ModuleReader::ModuleReader(Context& context, const Source& source, const ReadOptions& options)
    : context(context), options(options), instructions(context, source), entities(instructions.idBound()) {}

void ModuleReader::index() {
  bool isInFunction = false;
  for (uint32_t i = 0; i < instructions.count(); ++i) {
    Instruction instruction = instructions[i];
    const Encoding& encoding = instruction.encoding();
    const Code code = instruction.code();
    if (isInFunction && startsBody(code)) instruction.reject("is inside another function");
    copiesLogically |= code == Code::CopyLogical;
    if (encoding.hasResult)
      define(instruction.skip(encoding.hasResultType).next(), i, isInFunction && code != Code::Undef);
    else if (!isInFunction)
      indexTargets(i);
    isInFunction = startsBody(code) || (isInFunction && code != Code::FunctionEnd && code != Code::GraphEndARM);
  }
  if (isInFunction) fail(instructions.wholeFile(), "the file ends inside a function");
}

void ModuleReader::define(uint32_t id, uint32_t index, bool isInFunction) {
  if (id == 0 || id >= entities.size())
    instructions[index].reject("defines the id {}, but the header's bound is {}", id, entities.size());
  Entity& defined = entities[id];
  if (defined.definition != Entity::none) instructions[index].reject("defines the id {} a second time", id);
  defined.definition = index;
  defined.isInFunction = isInFunction;
}

/// Ties an instruction that says something about other ids to those.
void ModuleReader::indexTargets(uint32_t index) {
  Instruction instruction = instructions[index];
  switch (const Code code = instruction.code()) {
  case Code::Name:
    if (const uint32_t id = instruction.next(); id < entities.size() && !instruction.nextString().empty())
      entities[id].name = index;
    return;
  case Code::Decorate:
  case Code::DecorateId:
  case Code::DecorateString: return annotate(instruction.next(), {index, noMember, 0, false}, instruction);
  case Code::MemberName:
    if (!options.debugInfo) return;
    [[fallthrough]];
  case Code::MemberDecorate:
  case Code::MemberDecorateString:
  case Code::MemberDecorateIdEXT: {
    const uint32_t id = instruction.next();
    return annotate(id, {index, std::min(instruction.next(), noMember - 1), 0, false}, instruction);
  }
  case Code::GroupDecorate:
  case Code::GroupMemberDecorate: {
    const uint32_t group = instruction.next();
    if (instructions[entity(group, instruction).definition].code() != Code::DecorationGroup)
      instruction.reject("needs a decoration group");
    while (!instruction.atEnd()) {
      const uint32_t id = instruction.next();
      annotate(id, {group, code == Code::GroupDecorate ? noMember : instruction.next(), 0, true}, instruction);
    }
    return;
  }
  case Code::EntryPoint:
  case Code::GraphEntryPointARM: {
    const uint32_t id = instruction.skip(code == Code::EntryPoint).next();
    entryNames.try_emplace(std::min<size_t>(id, entities.size()), instruction.nextString());
    (code == Code::EntryPoint ? static_cast<SmallVectorImpl<uint32_t>&>(entryPoints)
                              : graphEntryPoints[std::min<size_t>(id, entities.size())])
        .push_back(index);
    return;
  }
  default: return;
  }
}

void ModuleReader::read(OpState& module) {
  body = (module.inner = std::make_unique<Body>(context)).get();
  block = body->addBlock(addRegion(module, *body).id);
  index();
  FunctionReader functions(*this);
  for (uint32_t i = 0; i < instructions.count(); ++i) {
    Instruction instruction = instructions[i];
    const Encoding& encoding = instruction.encoding();
    if (!encoding.hasResult) {
      readPreamble(instruction, i, module);
      continue;
    }
    const uint32_t id = Instruction(instruction).skip(encoding.hasResultType).next();
    resolve(id, instruction);
    if (isExtended(instruction.code())) addGlobalInstruction(id, instruction);
    if (!startsBody(instruction.code())) continue;
    i = functions.read(i, line.at(instruction));
    line.clear();
  }
  finish(module);
}

void ModuleReader::readPreamble(Instruction instruction, uint32_t index, OpState& module) {
  switch (instruction.code()) {
  case Code::Capability:
    return capabilities.push_back(context.intern(CapabilityKind, instruction.nextEnum(capabilityDef)));
  case Code::Extension: {
    const std::string_view name = instruction.nextString();
    const std::optional<uint64_t> known = extensionDef.find(name);
    return extensions.push_back(known ? context.intern(ExtensionKind, *known) : stringAttr(context, name));
  }
  case Code::MemoryModel:
    if (std::exchange(hasMemoryModel, true)) instruction.reject("comes a second time");
    module.attrs.setNumber(SpirvModuleOp::Field::addressingModel, instruction.nextEnum(addressingModelDef));
    return module.attrs.setNumber(SpirvModuleOp::Field::memoryModel, instruction.nextEnum(memoryModelDef));
  case Code::ExecutionMode:
  case Code::ExecutionModeId: return executionModes.push_back(index);
  case Code::Source:
  case Code::SourceExtension:
  case Code::ModuleProcessed: return readSource(instruction, index);
  case Code::Line:
  case Code::NoLine: line.update(*this, instruction); return;
  // Each of these is read with what it describes or continues.
  case Code::Name:
  case Code::MemberName:
  case Code::Decorate:
  case Code::DecorateId:
  case Code::DecorateString:
  case Code::MemberDecorate:
  case Code::MemberDecorateString:
  case Code::MemberDecorateIdEXT:
  case Code::GroupDecorate:
  case Code::GroupMemberDecorate:
  case Code::EntryPoint:
  case Code::GraphEntryPointARM:
  case Code::SourceContinued:
  case Code::TypeForwardPointer:
  case Code::TypeStructContinuedINTEL:
  case Code::ConstantCompositeContinuedINTEL:
  case Code::SpecConstantCompositeContinuedINTEL:
  case Code::Nop: return;
  default:
    if (!isDeclaration(instruction.encoding())) instruction.reject("is outside a function");
    return addGlobalInstruction(0, instruction);
  }
}

void ModuleReader::readSource(Instruction instruction, uint32_t index) {
  if (instruction.code() != Code::Source) {
    const std::string_view text = instruction.nextString();
    if (options.debugInfo || text.starts_with(ownSourceExtension))
      (instruction.code() == Code::SourceExtension ? sourceExtensions : processes).push_back(stringAttr(context, text));
    return;
  }
  if (!options.debugInfo) return;
  SmallVector<Attr, 4> parts{number(instruction.next()), number(instruction.next())};
  if (!instruction.atEnd()) parts.push_back(attrFor(instruction.next(), instruction));
  if (!instruction.atEnd()) {
    std::string text(instruction.nextString());
    while (++index < instructions.count() && instructions[index].code() == Code::SourceContinued)
      text += instructions[index].nextString();
    parts.push_back(stringAttr(context, text));
  }
  sources.push_back(arrayAttr(context, parts));
}

void ModuleReader::finish(OpState& module) {
  if (!hasMemoryModel) fail(instructions.wholeFile(), "the binary has no OpMemoryModel");
  for (const uint32_t index : entryPoints) readEntryPoint(instructions[index]);
  for (const uint32_t index : executionModes) readExecutionMode(instructions[index]);
  if (!graphEntryPoints.empty()) fail(instructions.wholeFile(), "an OpGraphEntryPointARM names no graph");
  for (const auto [id, each] : llvm::enumerate(entities))
    if (each.annotation != Entity::none && each.definition == Entity::none)
      fail(instructions.wholeFile(), "the binary decorates the id {}, which nothing defines", id);

  module.attrs.set(SpirvModuleOp::Field::vceTriple,
                   VceAttr::get(context, versionAttr(context, instructions.version()),
                                withoutRepeats(context, capabilities), withoutRepeats(context, extensions)));
  const auto keep = [&](std::string_view name, ArrayRef<Attr> list) {
    if (!list.empty()) module.attrs.set(stringAttr(context, name), arrayAttr(context, list));
  };
  keep(key::sources, sources);
  keep(key::sourceExtensions, sourceExtensions);
  keep(key::processes, processes);
  keep(key::typeNames, typeNames);
  keep(key::extraTypes, decorationsIn(extraTypes()));
}

void ModuleReader::readDeclaration(uint32_t id) {
  Entity& declared = entities[id];
  Instruction instruction = instructions[declared.definition];
  const Encoding& encoding = instruction.encoding();
  if (++depth > limits::nesting)
    instruction.reject("ends a chain of forward references past the limit of {}", limits::nesting);
  declared.role = Role::Reading;
  const Code code = instruction.code();
  if (code == Code::String || code == Code::ExtInstImport) {
    declared.attr = stringAttr(context, instruction.skip(1).nextString());
    declared.role = code == Code::String ? Role::String : Role::Set;
    // Another version of a set may differ, and would be written back as the one that has ops.
    const std::optional<InstructionSet> set = findInstructionSet(declared.attr.bytes());
    if (set && infoOf(*set).name == declared.attr.bytes()) declared.size = static_cast<uint8_t>(*set);
  } else if (code == Code::Variable || code == Code::UntypedVariableKHR) {
    readVariable(id, instruction);
  } else if (startsBody(code) || isExtended(code)) {
    declared.type = isExtended(code) ? nextType(instruction) : types::none;
    declared.role = Role::Symbol;
    declare(id, code == Code::Function ? "fn" : code == Code::GraphARM ? "graph" : "instruction");
  } else if (encoding.name.starts_with("OpType")) {
    readType(id, instruction);
  } else if (code == Code::Undef || isDeclaration(encoding)) {
    readConstant(id, instruction);
  } else if (code != Code::DecorationGroup) {
    instruction.reject("is outside a function");
  }
  --depth;
}

void ModuleReader::readVariable(uint32_t id, Instruction instruction) {
  Entity& variable = entities[id];
  variable.type = nextType(instruction);
  const auto storage = static_cast<StorageClass>(instruction.skip(1).nextEnum(storageClassDef));
  if (!isPointer(variable.type) || storageClassOf(variable.type) != storage)
    instruction.reject("needs a pointer to {} as its type, not {}", storage, variable.type);
  declare(id, "var");
  variable.role = Role::Variable;
  OpState state(context, GlobalVariable, line.at(instruction));
  state.attrs.set(GlobalVariableOp::Field::type, variable.type);
  if (instruction.code() == Code::UntypedVariableKHR && !instruction.atEnd())
    state.attrs.set(stringAttr(context, key::dataType), nextType(instruction));
  if (!instruction.atEnd())
    state.attrs.set(GlobalVariableOp::Field::initializer, symbolFor(instruction.next(), instruction));
  instruction.expectEnd();
  addSymbol(id, state);
}

/// Of a function or of a graph.
void ModuleReader::readEntryPoint(Instruction instruction) {
  const bool isGraph = instruction.code() == Code::GraphEntryPointARM;
  OpState state(context, isGraph ? ARMGraphEntryPoint : EntryPoint, instruction.location());
  if (!isGraph) state.attrs.setNumber(EntryPointOp::Field::executionModel, instruction.nextEnum(executionModelDef));
  const Attr function = symbolFor(instruction.next(), instruction);
  state.attrs.set(stringAttr(context, "fn"), function);
  if (const Attr name = stringAttr(context, instruction.nextString()); name != leafName(function))
    state.attrs.set(stringAttr(context, key::entryName), name);
  SmallVector<Attr, 16> interface;
  for (const uint32_t id : instruction.rest()) interface.push_back(symbolFor(id, instruction));
  state.attrs.set(stringAttr(context, "interface"), arrayAttr(context, interface));
  add(state);
}

bool ModuleReader::addGraphEntryPoints(uint32_t graph) {
  for (const uint32_t index : graphEntryPoints.lookup(graph)) readEntryPoint(instructions[index]);
  return graphEntryPoints.erase(graph);
}

void ModuleReader::readExecutionMode(Instruction instruction) {
  using Field = DeclareExecutionModeOp::Field;
  const bool takesIds = instruction.code() == Code::ExecutionModeId;
  OpState state(context, takesIds ? ExecutionModeId : DeclareExecutionMode, instruction.location());
  state.attrs.set(Field::fn, symbolFor(instruction.next(), instruction));
  state.attrs.setNumber(Field::executionMode, instruction.nextEnum(executionModeDef));
  SmallVector<Attr, 4> values;
  for (const uint32_t word : instruction.rest()) values.push_back(takesIds ? attrFor(word, instruction) : number(word));
  state.attrs.set(Field::values, arrayAttr(context, values));
  add(state);
}

std::string_view ModuleReader::nameOf(uint32_t id) const {
  return entities[id].name == Entity::none ? "" : instructions[entities[id].name].skip(1).nextString();
}

Location ModuleReader::withName(uint32_t id, Location location) {
  return location.with(nameLoc(context, stringAttr(context, nameOf(id)), locationAttr(context, location)));
}

/// As in MLIR, an entry point lends its name to a function without one; but not if another symbol has that name.
std::string_view ModuleReader::freeEntryName(uint32_t id) {
  const std::string_view name = entryNames.lookup(id);
  if (name.empty()) return name;
  if (!globalNames) {
    globalNames.emplace();
    for (const auto [other, each] : llvm::enumerate(entities))
      if (each.name != Entity::none && !each.isInFunction) globalNames->insert(nameOf(other));
  }
  return globalNames->insert(name).second ? name : "";
}

Attr ModuleReader::declare(uint32_t id, std::string_view kind) {
  const std::string_view given = entities[id].name != Entity::none ? nameOf(id) : freeEntryName(id);
  Attr name =
      given.empty() ? stringAttr(context, format("{}{}_{}", madeUpPrefix, kind, id)) : stringAttr(context, given);
  while (!symbolNames.insert(name).second) name = stringAttr(context, format("{}_{}", name.bytes(), id));
  return entities[id].symbol = symbolRefAttr(context, name);
}

void ModuleReader::addSymbol(uint32_t id, OpState& state) {
  const OpDef& def = opDef(state.opcode);
  const Attr name = leafName(entities[id].symbol);
  state.attrs.set(static_cast<unsigned>(def.field(Common::SymbolName)), name);
  if (const std::string_view given = nameOf(id); !given.empty() && given != name.bytes())
    state.attrs.set(stringAttr(context, key::originalName), stringAttr(context, given));
  decorate(id, def, state.attrs);
  add(state);
}

SmallVector<uint32_t, 16> ModuleReader::withContinuations(Instruction& instruction, uint32_t id, Code continuation) {
  SmallVector<uint32_t, 16> words(instruction.rest());
  for (uint32_t i = entities[id].definition + 1; i < instructions.count() && instructions[i].code() == continuation;
       ++i)
    llvm::append_range(words, instructions[i].rest());
  return words;
}

} // namespace binary

Module readBinary(Context& context, const Source& source, const ReadOptions& options) {
  binary::ModuleReader reader(context, source, options);
  OpState state(context, SpirvModule, reader.instructions.wholeFile());
  reader.read(state);
  if (options.implicitModule) {
    Module outer = createModule(context, state.location);
    const RegionRef region = outer.root().region();
    Builder(*region.body, region.entry()).add(state);
    return outer;
  }
  auto top = std::make_unique<Body>(context);
  const Op root = top->create(state);
  return {std::move(top), root};
}

} // namespace skerry::spirv
