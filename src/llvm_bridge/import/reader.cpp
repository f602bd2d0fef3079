#include "llvm_bridge/import/reader.h"

#include "llvm_bridge/long_tables.h"
#include "support/limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/AsmParser/LLParser.h>
#include <llvm/AsmParser/SlotMapping.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ModuleSlotTracker.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

namespace skerry::importing {
namespace {

using llvm::StringRef;

Location at(const Source& source, size_t offset) { return {source.originAt(offset)}; }

void checkDigits(const Source& source, size_t start, size_t end) {
  if (end - start <= limits::digits) return;
  for (size_t run = 0; start < end; ++start)
    if (run = llvm::isHexDigit(source.text()[start]) ? run + 1 : 0; run > limits::digits)
      fail(at(source, start - limits::digits), "a number has at most {} digits", limits::digits);
}

void checkLanes(const Source& source, size_t bracket) {
  constexpr uint64_t mostLanes = 1 << 24;
  StringRef rest = StringRef(source.text()).drop_front(bracket + 1).ltrim();
  if (uint64_t lanes = 0; !rest.consumeInteger(10, lanes) && lanes > mostLanes)
    fail(at(source, bracket), "a vector has at most {} lanes", mostLanes);
}

/// LLVM's parser recurses on brackets without a limit, reads a number in quadratic time, and spells out a `splat`.
void checkNesting(const Source& source) {
  static constexpr auto special = [] {
    std::array<bool, 256> table{};
    for (const char c : std::string_view("[{<(]}>);\"")) table[static_cast<uint8_t>(c)] = true;
    return table;
  }();
  const std::string_view text = source.text();
  unsigned depth = 0;
  size_t plainStart = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (!special[static_cast<uint8_t>(c)]) continue;
    checkDigits(source, plainStart, i);
    if (c == '<') checkLanes(source, i);
    if (c == ';' || c == '"')
      i = std::min(text.find(c == ';' ? '\n' : '"', i + 1), text.size());
    else if (c == ']' || c == '}' || c == '>' || c == ')')
      depth -= depth > 0 ? 1 : 0;
    else if (++depth > limits::nesting)
      fail(at(source, i), "brackets nest more than {} deep", limits::nesting);
    plainStart = i;
  }
  checkDigits(source, plainStart, text.size());
}

/// What a second parse records, for messages.
struct Positions {
  llvm::SlotMapping slots;
  llvm::AsmParserContext ranges;
};

llvm::Module& parseText(llvm::LLVMContext& llvmContext, const Source& source, Positions* positions = nullptr) {
  const LongTableReader tables(source.text());
  llvm::SourceMgr manager;
  manager.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(tables.text(), source.name()), {});
  manager.setDiagHandler([](const llvm::SMDiagnostic&, void*) {});
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the context owns it.
  auto* module = new llvm::Module(source.name(), llvmContext);
  llvm::SMDiagnostic error;
  llvm::LLParser parser(tables.text(), manager, error, module, nullptr, llvmContext,
                        positions ? &positions->slots : nullptr, positions ? &positions->ranges : nullptr);
  // Left to itself, the parser verifies a module that has debug information, and exits if that fails.
  if (parser.Run(/*UpgradeDebugInfo=*/false)) {
    const char* place = error.getLoc().getPointer();
    fail(at(source, place ? place - tables.text().data() : 0), "{}", error.getMessage().str());
  }
  tables.fill(*module);
  return *module;
}

std::string operandText(const llvm::Value& value, llvm::ModuleSlotTracker& names) {
  std::string text;
  llvm::raw_string_ostream out(text);
  value.printAsOperand(out, /*PrintType=*/false, names);
  return text;
}

/// The position in a valid .ll file of each entity and each numbered metadata node.
class TextMap {
public:
  explicit TextMap(const Source& source) : source(source) {
    llvm::Module& module = parseText(llvmContext, source, &positions);
    names = std::make_unique<llvm::ModuleSlotTracker>(&module);
    findDefinitions();
    entities.push_back({});
    for (const llvm::GlobalValue& global :
         llvm::concat<llvm::GlobalValue>(module.globals(), module.aliases(), module.ifuncs()))
      addGlobal(global);
    for (const llvm::Function& function : module) addFunction(function);
  }

  LineColumn position(uint32_t entity) const {
    return entity < entities.size() ? entities[entity].start : LineColumn();
  }

  /// The verifier follows its message with the things at fault, one a line. The last instruction is the best guess.
  LineColumn culprit(StringRef details) const {
    SmallVector<StringRef> lines;
    details.split(lines, '\n');
    for (const StringRef line : llvm::reverse(lines))
      if (const LineColumn found = findInstruction(line); found.line != 0) return found;
    for (const StringRef line : lines)
      if (const LineColumn found = findDefinition(line); found.line != 0) return found;
    return {};
  }

private:
  struct Entity {
    const llvm::Value* value = nullptr;
    LineColumn start;
  };

  /// The `@name` or `!name` that `text` starts with.
  static StringRef leadingName(StringRef text) {
    return text.take_front(text.substr(1).starts_with("\"") ? text.find('"', 2) + 1 : text.find_first_of(" \t=("));
  }

  void findDefinitions() {
    unsigned number = source.firstLine;
    for (const StringRef line : llvm::split(source.text(), '\n')) {
      StringRef rest = line.ltrim();
      const LineColumn start{number++, static_cast<unsigned>(line.size() - rest.size()) + 1};
      if (rest.starts_with("define") || rest.starts_with("declare")) rest = rest.substr(rest.find('@'));
      if (rest.starts_with("@") || rest.starts_with("!")) definitions.try_emplace(leadingName(rest), start);
    }
  }

  void addGlobal(const llvm::GlobalValue& global) {
    entities.push_back({&global, definitions.lookup(operandText(global, *names))});
  }

  void addFunction(const llvm::Function& function) {
    addGlobal(function);
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      // What replaces a call of a retired intrinsic has no range; it is taken to follow the one before it.
      LineColumn start = entities.back().start;
      if (const auto range = positions.ranges.getInstructionLocation(&instruction))
        start = {range->Start.Line + source.firstLine, range->Start.Col + 1};
      else if (positions.ranges.getInstructionLocation(instruction.getPrevNode()) || !instruction.getPrevNode())
        ++start.line;
      entities.push_back({&instruction, start});
    }
  }

  LineColumn findInstruction(StringRef line) const {
    if (!line.starts_with("  ")) return {};
    const llvm::Function* function = nullptr;
    bool isBroken = false;
    for (const Entity& entity : entities) {
      const auto* instruction = llvm::dyn_cast_if_present<llvm::Instruction>(entity.value);
      if (!instruction) continue;
      if (std::exchange(function, instruction->getFunction()) != function) isBroken = llvm::verifyFunction(*function);
      if (!isBroken) continue;
      std::string text;
      llvm::raw_string_ostream out(text);
      instruction->print(out, *names);
      if (StringRef(text).split('\n').first == line) return entity.start;
    }
    return {};
  }

  LineColumn findDefinition(StringRef line) const {
    if (!line.starts_with("!")) return definitions.lookup(leadingName(line.substr(line.find('@'))));
    // The verifier numbers metadata afresh.
    for (const auto& [number, node] : positions.slots.MetadataNodes) {
      std::string text;
      llvm::raw_string_ostream out(text);
      if (node) node->printAsOperand(out, *names);
      if (text == leadingName(line)) return definitions.lookup(format("!{}", number));
    }
    return definitions.lookup(leadingName(line));
  }

  const Source& source;
  llvm::LLVMContext llvmContext;
  Positions positions;
  std::unique_ptr<llvm::ModuleSlotTracker> names;
  llvm::StringMap<LineColumn> definitions;
  std::vector<Entity> entities;
};

/// The map is made when a message first needs it.
class LazyTextMap {
public:
  explicit LazyTextMap(Source source) : source(std::move(source)) {}
  const TextMap& get() {
    if (!map) map = std::make_unique<TextMap>(source);
    return *map;
  }

private:
  Source source;
  std::unique_ptr<TextMap> map;
};

void verify(Context& context, llvm::Module& module, Source& source, LazyTextMap* map) {
  std::string report;
  llvm::raw_string_ostream out(report);
  bool hasBrokenDebugInfo = false;
  const bool isBroken = llvm::verifyModule(module, &out, &hasBrokenDebugInfo);
  const auto [message, details] = StringRef(report).split('\n');
  if (isBroken) {
    const LineColumn culprit = map ? map->get().culprit(details) : LineColumn();
    source.resolve = [culprit](uint32_t) { return culprit; };
    fail(at(source, 0), "invalid LLVM IR: {}", (culprit.line != 0 ? message : StringRef(report).rtrim()).str());
  }
  if (hasBrokenDebugInfo) {
    warn(context, at(source, 0), format("ignoring invalid debug information: {}", message.str()));
    llvm::StripDebugInfo(module);
  }
}

[[noreturn]] void failDamaged(const Source& source, llvm::Error error) {
  fail(at(source, 0), "damaged bitcode: {}", llvm::toString(std::move(error)));
}

bool hasDebugInfo(const llvm::Module& module) {
  return llvm::getDebugMetadataVersionFromModule(module) == llvm::DEBUG_METADATA_VERSION;
}

/// Then each body can be converted and freed while it is in the cache. LLVM upgrades and verifies only whole modules.
bool canReadByFunction(const llvm::Module& module, const Source& source) {
  const std::optional<std::string> producer =
      llvm::expectedToOptional(llvm::getBitcodeProducerString({source.text(), ""}));
  return producer && producer->starts_with(format("LLVM{}.", LLVM_VERSION_MAJOR)) && !hasDebugInfo(module) &&
         !module.getNamedMetadata("nvvm.annotations") && !module.getNamedMetadata("llvm.dbg.cu");
}

} // namespace

void runReading(LlvmArena& arena, const Source& source, function_ref<void()> work) {
  arena.run(at(source, 0), "LLVM cannot read the file, which is damaged or nests too deeply", work);
}

llvm::Module& readBitcodeLazily(LlvmArena& arena, const Source& source, std::string_view bytes) {
  arena.context().setDiscardValueNames(true);
  const llvm::MemoryBufferRef buffer(bytes, source.name());
  auto module = llvm::getLazyBitcodeModule(buffer, arena.context());
  if (!module) failDamaged(source, module.takeError());
  return *module->release();
}

llvm::Module& readModule(Context& context, LlvmArena& arena, Source& source, bool mustVerify) {
  if (isLlvmBitcode(source.text())) {
    source.resolve = [](uint32_t) { return LineColumn(); };
    llvm::Module& module = readBitcodeLazily(arena, source, source.text());
    if (canReadByFunction(module, source)) return module;
    if (llvm::Error error = module.materializeAll()) failDamaged(source, std::move(error));
    if (hasDebugInfo(module)) verify(context, module, source, nullptr);
    return module;
  }
  checkNesting(source);
  llvm::Module& module = parseText(arena.context(), source);
  const auto map = std::make_shared<LazyTextMap>(source);
  source.resolve = [map](uint32_t entity) { return entity == 0 ? LineColumn() : map->get().position(entity); };
  if (!hasDebugInfo(module) && llvm::StripDebugInfo(module))
    warn(context, at(source, 0), "ignoring debug information, since the module does not say that its version is 3");
  if (mustVerify || hasDebugInfo(module)) verify(context, module, source, map.get());
  return module;
}

void readBody(llvm::Function& function, Location location) {
  if (llvm::Error error = function.materialize())
    fail(location, "damaged bitcode: {}", llvm::toString(std::move(error)));
  llvm::stripDebugInfo(function);
}

} // namespace skerry::importing
