// The writer's knowledge of a module: its sections, and the id of each type, constant and symbol. Each of those is
// written when it is first needed, after all that it needs. function_writer.h writes what is inside functions.
#pragma once

#include "dialects/spirv/ops.h"
#include "ir/symbol_table.h"
#include "spirv_binary/binary.h"
#include "spirv_binary/format.h"

#include <llvm/ADT/StringMap.h>

namespace skerry::spirv::binary {

using Words = SmallVector<uint32_t, 16>;

void appendString(Words& words, std::string_view text);
/// A literal of the type's width.
void appendNumber(Words& words, Type type, const APInt& bits);

const Encoding& encodingOfGlobal(GlobalInstructionOp op);
/// As opposed to one of an extended set.
bool isCoreInstruction(GlobalInstructionOp op);

struct Section {
  SmallVector<uint32_t, 0> words;
  /// The operands of the OpLine that is in force; the file's id is 0 if none is.
  std::array<uint32_t, 3> line = {};
};

class ModuleWriter {
public:
  ModuleWriter(OpRef module, const WriteOptions& options);
  std::string write();

  // write_module.cpp
  uint32_t freshId() { return nextId++; }
  void emit(Section& section, Code code, ArrayRef<uint32_t> operands) const;
  /// Writes an OpLine or OpNoLine, unless the section is already at the location's line.
  void moveTo(Section& section, Location location) {
    if (location.attr != 0 || section.line[0] != 0 || options.lines == WriteOptions::Lines::All)
      writeLine(section, location);
  }
  /// Gives the id the location's name, if it has one.
  bool nameAfter(uint32_t id, Location location);
  uint32_t symbolId(Attr reference);
  uint32_t symbolId(OpRef symbol);
  uint32_t stringId(Attr text);
  uint32_t setId(std::string_view name);
  /// A declaration; `type` is 0 if it has none. Equal ones share an id, unless `isOwn`.
  uint32_t declare(Code code, uint32_t type, ArrayRef<uint32_t> operands, bool isOwn = false);

  // write_types.cpp
  uint32_t typeId(Type type) {
    const uint32_t known = typeIds.lookup(Id<Type>(type.id()));
    return known != 0 ? known : writeType(type);
  }
  uint32_t graphTypeId(Type signature);

  // write_constants.cpp
  uint32_t constantId(Attr value, Type type, bool isOwn = false);
  uint32_t replicatedId(Attr value, Type type, bool isOwn = false);
  uint32_t numberId(uint32_t value) { return declare(Code::Constant, typeId(types::i32), value); }
  /// Of a type, a string, a symbol, an enum's case, or a constant with its type.
  uint32_t attrId(Attr attr);
  /// Composites that hold it are specialisation constants too.
  uint32_t markSpecialised(uint32_t id) { return *specialised.insert(id).first; }

  // write_decorations.cpp
  /// The op's attributes that stand for decorations.
  void decorate(uint32_t id, OpRef op);
  /// Call before the op has its id: a constant or variable that a decoration names must come before what it decorates.
  void declareParameters(OpRef op);
  void decorateArgument(uint32_t id, Attr dictionary);
  /// From the attribute that stands for a decoration or a flag.
  void appendParameters(Words& words, const Enumerant& enumerant, Attr value);

  Context& context;
  /// What errors blame.
  OpRef current;
  Section imports, functions, graphs;

private:
  /// Counts how deep declarations are being written for one another.
  class Nested {
  public:
    explicit Nested(ModuleWriter& writer);
    ~Nested() { --writer.depth; }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;

  private:
    ModuleWriter& writer;
  };

  // write_module.cpp
  void writeRequirements();
  void writeDebugInfo();
  void writeSource(Attr source);
  ArrayRef<Attr> listNamed(std::string_view key) const;
  void writeLine(Section& section, Location location);
  void name(uint32_t id, std::string_view text);
  void writeTopLevel(OpRef op);
  void writeSymbol(OpRef op);
  void describeSymbol(OpRef op, uint32_t id);
  uint32_t writeVariable(OpRef op);
  void writeEntryPoint(OpRef op);
  void writeExecutionMode(OpRef op);
  Section& sectionFor(Code code);

  // write_types.cpp
  uint32_t writeType(Type type);
  uint32_t writeDialectType(Type type);
  uint32_t writePointerType(Type type);
  void definePointer(uint32_t id, Type type);
  uint32_t writeStructType(Type type);
  uint32_t writeTensorType(Type type);
  uint32_t writeRegularType(Type type);
  uint32_t declareDecorated(Code code, ArrayRef<uint32_t> operands, Type type);
  void decorateType(uint32_t id, Type type);
  bool holdsOpenStruct(Type type) const;
  void ensureBlock(Type pointer);

  // write_constants.cpp
  uint32_t scalarId(Type type, const APInt& bits, bool isOwn = false);
  uint32_t denseId(Attr value, Type type, uint64_t& position, bool isOwn = false);
  uint32_t compositeId(Type type, ArrayRef<uint32_t> members, bool isOwn);
  uint32_t writeSpecConstant(OpRef op);
  uint32_t writeGlobalInstruction(GlobalInstructionOp op);
  Words argumentsOf(GlobalInstructionOp op, const Encoding& encoding);
  uint32_t writeExtendedInstruction(GlobalInstructionOp op, const Encoding& encoding);

  // write_decorations.cpp
  void decorateWith(uint32_t id, const Enumerant& decoration, Attr value);
  void applyDecoration(uint32_t id, std::optional<uint32_t> member, Attr applied);
  void emitDecoration(uint32_t id, std::optional<uint32_t> member, const Enumerant& decoration,
                      ArrayRef<uint32_t> parameters);
  void appendList(Words& words, const Enumerant& enumerant, ArrayRef<Attr> values);
  void appendParameter(Words& words, const Word& word, Attr value);

  OpRef module;
  const WriteOptions& options;
  Symbols symbols;
  uint32_t nextId = 1;
  unsigned depth = 0;
  /// In the order of a binary, with `imports` and `functions` after `globals`.
  Section capabilities, extensions, sets, memoryModel, entryPoints, executionModes, strings, names, processes,
      annotations, globals, afterFunctions;

  IdMap<Op, uint32_t> symbolIds;
  /// Of the extended instructions that have been written: whether they come after the functions.
  DenseMap<Op, bool> extendedInstructions;
  IdMap<Id<Type>, uint32_t> typeIds;
  DenseMap<std::pair<Attr, Type>, uint32_t> compositeIds;
  DenseMap<Attr, uint32_t> stringIds;
  llvm::StringMap<uint32_t> setIds;
  /// By opcode, type and operands.
  DenseMap<ArrayRef<uint32_t>, uint32_t> declarations;
  llvm::BumpPtrAllocator declarationKeys;
  DenseSet<uint32_t> specialised, impliedBlocks;
  /// Named structs whose members are being written, and the pointers that wait for them.
  DenseSet<Type> openStructs;
  SmallVector<Type, 0> forwardPointers;
  DenseMap<Type, Attr> typeNames;
};

} // namespace skerry::spirv::binary
