// The sections of a module, its symbols and its entry points.
#include "dialects/builtin/ops.ops.h"
#include "dialects/spirv/composites.h"
#include "ir/walk.h"
#include "spirv_binary/write/function_writer.h"
#include "support/limits.h"
#include "support/printable.h"

#include <cstring>

namespace skerry::spirv {
namespace binary {
namespace {

/// An OpSource or OpSourceContinued has room for this many bytes of text.
constexpr size_t sourceBytesAtOnce = size_t(mostInstructionWords - 5) * 4;

Words wordsOf(ArrayRef<uint32_t> first, std::string_view text) {
  Words words(first);
  appendString(words, text);
  return words;
}

/// Takes as much of the text as one instruction holds, without splitting a character.
std::string_view takeSourceText(std::string_view& text) {
  size_t length = std::min(text.size(), sourceBytesAtOnce);
  for (unsigned i = 0; i < 3 && length < text.size() && (text[length] & 0xC0) == 0x80; ++i) --length;
  return std::exchange(text, text.substr(length)).substr(0, length);
}

void collectModules(OpRef op, OpRef& found) {
  if (op.is(SpirvModule)) {
    if (found) fail(op, "is the second in its file, but a binary holds only one");
    found = op;
  } else if (op.has(SymbolTable)) {
    forEachOp(op.region(), [&](OpRef inner) { collectModules(inner, found); });
  }
}

} // namespace

void appendString(Words& words, std::string_view text) {
  // A NUL would end the string, and names that differ only after it must stay distinct.
  if (llvm::is_contained(text, '\0')) return appendString(words, printable(text));
  const size_t start = words.size();
  words.resize(start + text.size() / 4 + 1);
  std::ranges::copy(text, reinterpret_cast<char*>(&words[start]));
}

ModuleWriter::Nested::Nested(ModuleWriter& writer) : writer(writer) {
  if (writer.depth == limits::nesting)
    fail(writer.current, "needs declarations that form a cycle, or a chain past the limit of {}", limits::nesting);
  ++writer.depth;
}

ModuleWriter::ModuleWriter(OpRef module, const WriteOptions& options)
    : context(module.context()), current(module), module(module), options(options), symbols(module),
      symbolIds(module.region().body->nodeCount()) {}

void ModuleWriter::emit(Section& section, Code code, ArrayRef<uint32_t> operands) const {
  if (operands.size() >= mostInstructionWords)
    fail(current, "needs an {} of {} words, but an instruction has at most {}", encodingOf(code).name,
         operands.size() + 1, mostInstructionWords);
  section.words.push_back(static_cast<uint32_t>(operands.size() + 1) << 16 | static_cast<uint32_t>(code));
  llvm::append_range(section.words, operands);
}

uint32_t ModuleWriter::declare(Code code, uint32_t type, ArrayRef<uint32_t> operands, bool isOwn) {
  Words words{type, static_cast<uint32_t>(code)};
  llvm::append_range(words, operands);
  if (!isOwn) {
    if (const uint32_t known = declarations.lookup(words)) return known;
    declarations[ArrayRef(words).copy(declarationKeys)] = nextId;
  }
  words[1] = freshId();
  emit(globals, code, ArrayRef(words).drop_front(type == 0));
  return words[1];
}

std::string ModuleWriter::write() {
  writeRequirements();
  writeDebugInfo();
  forEachOp(module.region(), [&](OpRef op) { writeTopLevel(op); });
  FunctionWriter writer(*this);
  forEachOp(module.region(), [&](OpRef op) {
    if (!op.has(FunctionLike)) return;
    current = op;
    describeSymbol(op, symbolId(op));
    writer.write(op);
  });

  const auto minor = static_cast<uint32_t>(VceAttr(SpirvModuleOp(module).vceTriple()).version());
  const uint32_t header[headerWords] = {magicNumber, 1U << 16 | minor << 8, 0, nextId, 0};
  const Section* const sections[] = {&capabilities,   &extensions, &sets,      &memoryModel,    &entryPoints,
                                     &executionModes, &strings,    &names,     &processes,      &annotations,
                                     &globals,        &imports,    &functions, &afterFunctions, &graphs};
  size_t size = sizeof(header);
  for (const Section* section : sections) size += section->words.size_in_bytes();
  std::string bytes;
  bytes.reserve(size);
  bytes += asBytes<uint32_t>(header);
  for (const Section* section : sections) bytes += asBytes<uint32_t>(section->words);
  return bytes;
}

void ModuleWriter::writeRequirements() {
  const SpirvModuleOp op(module);
  if (!op.vceTriple()) fail(module, "needs 'requires #spirv.vce<...>' to be written; --spirv-update-vce deduces it");
  const VceAttr vce(op.vceTriple());
  for (const Attr capability : vce.capabilities().children())
    emit(capabilities, Code::Capability, static_cast<uint32_t>(capability.value()));
  for (const Attr extension : vce.extensions().children())
    emit(extensions, Code::Extension,
         wordsOf({},
                 extension.is(ExtensionKind) ? extensionDef.spell(extension.value()) : std::string(extension.bytes())));
  emit(memoryModel, Code::MemoryModel, {uint32_t(op.addressingModel()), uint32_t(op.memoryModel())});
}

ArrayRef<Attr> ModuleWriter::listNamed(std::string_view key) const {
  const Attr list = lookup(module.discardableAttrs(), key);
  if (list && !list.is(kind::Array)) fail(module, "needs an array as its attribute '{}'", key);
  return decorationsIn(list);
}

void ModuleWriter::writeDebugInfo() {
  const auto textOf = [&](Attr text) {
    if (!text.is(kind::String)) fail(module, "has {} where it needs a string", text);
    return text.bytes();
  };
  const auto typeOfEntry = [&](Attr entry) {
    const Attr type = entry.is(kind::Array) && entry.children().size() > 1 ? entry.child(0) : Attr();
    if (!type.isType()) fail(module, "has {} where it needs an array that starts with a type", entry);
    return type.asType();
  };
  for (const Attr source : listNamed(key::sources)) writeSource(source);
  for (const Attr text : listNamed(key::sourceExtensions))
    emit(strings, Code::SourceExtension, wordsOf({}, textOf(text)));
  for (const Attr text : listNamed(key::processes)) emit(processes, Code::ModuleProcessed, wordsOf({}, textOf(text)));
  for (const Attr entry : listNamed(key::typeNames)) {
    const Type type = typeOfEntry(entry);
    typeNames.try_emplace(type, stringAttr(context, textOf(entry.child(1))));
  }
  for (const Attr entry : listNamed(key::extraTypes)) {
    const uint32_t id = typeId(entry.isType() ? entry.asType() : typeOfEntry(entry));
    if (entry.isType()) continue;
    for (const Attr applied : entry.children().drop_front()) applyDecoration(id, {}, applied);
  }
}

void ModuleWriter::writeSource(Attr source) {
  const ArrayRef<Attr> parts = source.children();
  const auto fits = [](auto part) { return part.value().is(part.index() < 2 ? kind::Integer : kind::String); };
  if (!source.is(kind::Array) || parts.size() < 2 || parts.size() > 4 || !llvm::all_of(llvm::enumerate(parts), fits))
    fail(module, "has the source {}, where it needs [language, version, \"file\", \"text\"]", source);
  Words words{uint32_t(parts[0].value()), uint32_t(parts[1].value())};
  if (parts.size() > 2) words.push_back(stringId(parts[2]));
  std::string_view text = parts.size() > 3 ? parts[3].bytes() : "";
  if (parts.size() > 3) appendString(words, takeSourceText(text));
  emit(strings, Code::Source, words);
  while (!text.empty()) emit(strings, Code::SourceContinued, wordsOf({}, takeSourceText(text)));
}

void ModuleWriter::writeLine(Section& section, Location location) {
  if (options.lines == WriteOptions::Lines::None) return;
  FilePosition position;
  if (location.attr != 0 || options.lines == WriteOptions::Lines::All) position = pendingPosition(context, location);
  if (const Attr file = !position.file && location.attr != 0 ? firstFileLoc(context.attr(location.attr)) : Attr())
    position = {file.child(0), lineOf(file), columnOf(file)};
  const std::array<uint32_t, 3> line{position.file ? stringId(position.file) : 0, position.line, position.column};
  if (std::exchange(section.line, line) == line) return;
  position.file ? emit(section, Code::Line, line) : emit(section, Code::NoLine, {});
}

void ModuleWriter::name(uint32_t id, std::string_view text) { emit(names, Code::Name, wordsOf(id, text)); }

bool ModuleWriter::nameAfter(uint32_t id, Location location) {
  const Attr given =
      location.attr != 0 && location.attr < Context::firstDeferredId ? context.attr(location.attr) : Attr();
  if (given.is(kind::NameLoc)) name(id, given.child(0).bytes());
  return given.is(kind::NameLoc);
}

uint32_t ModuleWriter::stringId(Attr text) {
  uint32_t& id = stringIds[text];
  if (id == 0) emit(strings, Code::String, wordsOf(id = freshId(), text.bytes()));
  return id;
}

uint32_t ModuleWriter::setId(std::string_view name) {
  uint32_t& id = setIds[name];
  if (id == 0) emit(sets, Code::ExtInstImport, wordsOf(id = freshId(), name));
  return id;
}

Section& ModuleWriter::sectionFor(Code code) {
  switch (code) {
  case Code::ConditionalCapabilityINTEL: return capabilities;
  case Code::ConditionalExtensionINTEL: return extensions;
  case Code::SamplerImageAddressingModeNV: return memoryModel;
  case Code::ConditionalEntryPointINTEL: return entryPoints;
  default: return globals;
  }
}

void ModuleWriter::writeTopLevel(OpRef op) {
  current = op;
  if (op.is(EntryPoint) || op.is(ARMGraphEntryPoint)) return writeEntryPoint(op);
  if (op.is(DeclareExecutionMode) || op.is(ExecutionModeId)) return writeExecutionMode(op);
  // As in MLIR, a constant may stand here, though nothing can use it.
  if (op.has(FunctionLike) || op.is(Constant)) return;
  if (!op.has(Symbol) || op.is(SpirvModule)) fail(op, "cannot be written outside a function");
  if (symbolIds[op.id()] == 0 || (op.is(GlobalInstruction) && !isCoreInstruction(GlobalInstructionOp(op))))
    writeSymbol(op);
}

uint32_t ModuleWriter::symbolId(Attr reference) {
  const OpRef symbol = symbols.find(leafName(reference));
  if (!symbol) fail(current, "names {}, which its module does not define", reference);
  return symbolId(symbol);
}

uint32_t ModuleWriter::symbolId(OpRef symbol) {
  if (symbolIds[symbol.id()] != 0) return symbolIds[symbol.id()];
  // These may be used before they are defined, so each waits for its turn.
  if (symbol.has(FunctionLike) || (symbol.is(GlobalInstruction) && !isCoreInstruction(GlobalInstructionOp(symbol))))
    return symbolIds[symbol.id()] = freshId();
  const Nested nested(*this);
  const OpRef user = std::exchange(current, symbol);
  writeSymbol(symbol);
  current = user;
  return symbolIds[symbol.id()];
}

void ModuleWriter::writeSymbol(OpRef op) {
  declareParameters(op);
  uint32_t id = 0;
  if (op.is(GlobalVariable))
    id = writeVariable(op);
  else if (const auto constant = op.as<GlobalConstantOp>())
    id = constantId(constant.value(), constant.type(), true);
  else if (const auto instruction = op.as<GlobalInstructionOp>())
    id = writeGlobalInstruction(instruction);
  else
    id = markSpecialised(writeSpecConstant(op));
  if (id != 0) describeSymbol(op, symbolIds[op.id()] = id);
}

void ModuleWriter::describeSymbol(OpRef op, uint32_t id) {
  const Attr given = lookup(op.discardableAttrs(), key::originalName), own = symbolName(op);
  if (given.is(kind::String))
    name(id, given.bytes());
  else if (own && !isMadeUp(own.bytes()))
    name(id, own.bytes());
  decorate(id, op);
}

uint32_t ModuleWriter::writeVariable(OpRef op) {
  const GlobalVariableOp variable(op);
  const bool isUntyped = variable.type().is(TypeUntypedPointer);
  const uint32_t type = typeId(variable.type());
  Words operands{static_cast<uint32_t>(storageClassOf(variable.type()))};
  if (const Attr held = isUntyped ? op.attr(key::dataType) : Attr(); held.isType())
    operands.push_back(typeId(held.asType()));
  else if (isUntyped && (held || variable.initializer()))
    fail(op, "needs a type as its attribute '{}'", key::dataType);
  // Shared memory may start as zeros, which only a null may say.
  if (storageClassOf(variable.type()) == StorageClass::Workgroup && startsAsZeros(op, symbols))
    operands.push_back(
        declare(Code::ConstantNull, isUntyped ? operands.back() : typeId(pointeeOf(variable.type())), {}));
  else if (variable.initializer())
    operands.push_back(symbolId(variable.initializer()));
  ensureBlock(variable.type());
  moveTo(globals, op.location());
  const uint32_t id = declare(isUntyped ? Code::UntypedVariableKHR : Code::Variable, type, operands, true);
  if (std::exchange(globals.line, {})[0] != 0) emit(globals, Code::NoLine, {});
  return markSpecialised(id);
}

void ModuleWriter::writeEntryPoint(OpRef op) {
  const Attr function = op.attr("fn"), given = op.attr(key::entryName);
  if (given && !given.is(kind::String)) fail(op, "needs a string as its attribute '{}'", key::entryName);
  Words words;
  if (const auto entry = op.as<EntryPointOp>()) words.push_back(static_cast<uint32_t>(entry.executionModel()));
  words.push_back(symbolId(function));
  appendString(words, (given ? given : leafName(function)).bytes());
  for (const Attr variable : op.attr("interface").children()) words.push_back(symbolId(variable));
  op.is(EntryPoint) ? emit(entryPoints, Code::EntryPoint, words) : emit(graphs, Code::GraphEntryPointARM, words);
}

void ModuleWriter::writeExecutionMode(OpRef op) {
  using Field = DeclareExecutionModeOp::Field;
  const auto mode = static_cast<uint32_t>(op.number(Field::executionMode));
  const bool takesIds =
      op.is(ExecutionModeId) || llvm::any_of(findEnumerant(ExecutionModeKind, mode)->parameters, takesId);
  Words words{symbolId(op.attr(Field::fn)), mode};
  for (const Attr value : op.attr(Field::values).children())
    words.push_back(takesIds ? attrId(value) : static_cast<uint32_t>(value.value()));
  emit(executionModes, takesIds ? Code::ExecutionModeId : Code::ExecutionMode, words);
}

} // namespace binary

std::string writeBinary(OpRef module, const WriteOptions& options) {
  return binary::ModuleWriter(module, options).write();
}

OpRef findModule(OpRef root) {
  OpRef found;
  binary::collectModules(root, found);
  return found;
}

} // namespace skerry::spirv
