// The reader's knowledge of a module: what each id stands for. Declarations are read in order, or earlier if another
// refers forward to them. function_reader.h reads what is inside functions.
#pragma once

#include "dialects/spirv/ops.h"
#include "ir/builder.h"
#include "spirv_binary/binary.h"
#include "spirv_binary/read/constructs.h"
#include "spirv_binary/read/instruction.h"

#include <llvm/ADT/BitVector.h>

namespace skerry::spirv::binary {

enum class Role : uint8_t {
  Unread,
  Reading,
  Type,       ///< `attr` is the type.
  Constant,   ///< `attr` is its value. This role and the next two make an op at each use, as in MLIR.
  Replicated, ///< `attr` is the value that it repeats.
  Expression, ///< A small OpSpecConstantOp, or another constant that has an op.
  Variable,
  Symbol,
  String, ///< `attr` is the text.
  Set,    ///< `attr` is the name, and `size` the InstructionSet, or 0 if it has no ops.
  Local,
  Label,
};

struct Entity {
  static constexpr uint32_t none = ~0U;

  Attr attr;
  Type type;
  Attr symbol; ///< A reference to it, once it has one.
  Value value;
  Label label; ///< A block's own, or that of the block which defines a local value.
  /// Indices of instructions, and of the last of its annotations.
  uint32_t definition = none, name = none, annotation = none;
  Role role = Role::Unread;
  uint8_t size = 0; ///< Of an Expression: how many ops each use makes.
  bool isInFunction = false;
};

/// The line that an OpLine has set.
class LineState {
public:
  /// Takes an OpLine or OpNoLine; false for any other instruction.
  bool update(class ModuleReader& module, Instruction instruction);
  void clear() { attr = 0; }
  Location at(const Instruction& instruction) const { return {instruction.location().origin, attr}; }

private:
  uint32_t attr = 0;
};

class ModuleReader {
public:
  static constexpr uint32_t noMember = ~0U;

  ModuleReader(Context& context, const Source& source, const ReadOptions& options);
  /// Gives the spirv.module that is being built its attributes and its region.
  void read(OpState& module);

  /// As it is so far. `user` is where to blame an id that nothing defines.
  Entity& entity(uint32_t id, const Instruction& user) {
    if (id >= entities.size() || entities[id].definition == Entity::none)
      user.reject("uses the id {}, which nothing defines", id);
    return entities[id];
  }
  /// The same, but a declaration has been read.
  Entity& resolve(uint32_t id, const Instruction& user) {
    Entity& found = entity(id, user);
    if (found.role == Role::Unread && !found.isInFunction) readDeclaration(id);
    return found;
  }

  // read_types.cpp
  /// The next operand, as a type that the module's text will show.
  Type nextType(Instruction& instruction) { return use(nextHeldType(instruction)); }
  Type use(Type type) {
    if (type.id() >= usedTypes.size()) usedTypes.resize(2 * type.id() + 1);
    usedTypes.set(type.id());
    return type;
  }

  // read_constants.cpp
  /// The value of a plain integer constant; none for anything else.
  std::optional<uint64_t> integerConstant(uint32_t id, const Instruction& user);
  /// A type, a string, a number or vector with its type, or else a symbol.
  Attr attrFor(uint32_t id, const Instruction& user);
  /// A reference to it. A constant becomes a symbol when this is first asked.
  Attr symbolFor(uint32_t id, const Instruction& user);
  /// A literal as wide as the type.
  Attr nextNumber(Type type, Instruction& instruction);
  /// The instruction that an OpSpecConstantOp wraps, or that an OpExtInst calls; null if that has no op.
  const Encoding& nextWrapped(Instruction& instruction);
  const Encoding* nextExtended(Instruction& instruction);

  // read_decorations.cpp
  bool isDecorated(uint32_t id) const { return entities[id].annotation != Entity::none; }
  /// Adds the id's decorations to the attributes of an op with this row.
  void decorate(uint32_t id, const OpDef& def, AttrDraft& attrs);
  /// The decorations of a function's parameter, as a dictionary.
  Attr argumentAttrs(uint32_t id);
  /// The value of the attribute that stands for a decoration or a flag.
  Attr nextParameters(const Enumerant& enumerant, Instruction& instruction);

  // read_module.cpp
  /// `location`, with the id's name if names are kept.
  Location named(uint32_t id, Location location) {
    return options.debugInfo && entities[id].name != Entity::none ? withName(id, location) : location;
  }
  /// Finishes the op as the symbol that `id` is, and adds it to the module.
  void addSymbol(uint32_t id, OpState& state);
  /// Adds the entry points that name the graph; false if there are none.
  bool addGraphEntryPoints(uint32_t graph);
  Attr number(uint32_t value) { return integerAttr(context, types::i32, value); }

  Context& context;
  const ReadOptions& options;
  const Instructions instructions;
  /// The spirv.module's own.
  Body* body = nullptr;

private:
  struct Annotation {
    /// An OpDecorate or the like, or an OpMemberName; or the id of a decoration group.
    uint32_t source;
    uint32_t member, previous;
    bool isGroup;
  };
  using DecorationVisitor = function_ref<void(uint32_t member, const Enumerant&, Instruction& parameters)>;

  // read_module.cpp
  void index();
  void define(uint32_t id, uint32_t index, bool isInFunction);
  void indexTargets(uint32_t index);
  void readPreamble(Instruction instruction, uint32_t index, OpState& module);
  void readSource(Instruction instruction, uint32_t index);
  void finish(OpState& module);
  void readDeclaration(uint32_t id);
  void readVariable(uint32_t id, Instruction instruction);
  void readEntryPoint(Instruction instruction);
  void readExecutionMode(Instruction instruction);
  std::string_view nameOf(uint32_t id) const;
  Location withName(uint32_t id, Location location);
  std::string_view freeEntryName(uint32_t id);
  Attr declare(uint32_t id, std::string_view kind);
  void add(OpState& state) { body->append(block, body->create(state)); }
  /// The rest of its operands, and those of the instructions that continue it.
  SmallVector<uint32_t, 16> withContinuations(Instruction& instruction, uint32_t id, Code continuation);

  // read_types.cpp
  Type nextHeldType(Instruction& instruction) { return heldType(instruction.next(), instruction); }
  Type heldType(uint32_t id, const Instruction& user);
  void readType(uint32_t id, Instruction instruction);
  Type buildType(uint32_t id, Instruction& instruction);
  Type readDecoratedType(uint32_t id, Instruction& instruction);
  Type readTensorType(Instruction& instruction);
  Type readRegularType(Instruction& instruction);
  Type readStructType(uint32_t id, Instruction& instruction);
  Type nameStruct(uint32_t id, Type literal);
  Attr extraTypes();

  // read_constants.cpp
  void readConstant(uint32_t id, Instruction instruction);
  Attr readComposite(uint32_t id, Type type, Instruction& instruction);
  Attr memberValue(uint32_t id, const Instruction& user);
  void readSpecConstant(uint32_t id, Instruction& instruction);
  unsigned expressionSize(Instruction instruction);
  void addGlobalInstruction(uint32_t id, Instruction instruction);
  void readArguments(std::span<const Word> words, Instruction& instruction, SmallVectorImpl<Attr>& arguments);

  // read_decorations.cpp
  void annotate(uint32_t id, Annotation annotation, const Instruction& user);
  SmallVector<Annotation, 8> annotationsOf(uint32_t id) const;
  void forEachDecoration(uint32_t id, DecorationVisitor visit);
  SmallVector<NamedAttr, 4> decorationAttrs(uint32_t id);
  Attr nextParameter(const Word& word, Instruction& instruction);
  Attr nextDecorationValue(const Enumerant& decoration, Instruction& instruction);
  Attr nextApplied(const Enumerant& decoration, Instruction& instruction);
  Attr listOf(SmallVectorImpl<Attr>& applied, bool isOfNamedMember = false);

  std::vector<Entity> entities;
  std::vector<Annotation> annotations;
  Block block;
  LineState line;
  unsigned depth = 0;

  /// Instructions that wait for the end of the module.
  SmallVector<uint32_t, 8> entryPoints, executionModes;
  /// The OpGraphEntryPointARM instructions, by graph; and the first entry point of each function or graph.
  DenseMap<uint32_t, SmallVector<uint32_t, 1>> graphEntryPoints;
  DenseMap<uint32_t, std::string_view> entryNames;
  DenseSet<Attr> symbolNames;
  /// Those of OpName outside functions; gathered when first needed.
  std::optional<DenseSet<llvm::StringRef>> globalNames;
  SmallVector<Attr, 8> capabilities, extensions;
  SmallVector<Attr, 0> sources, sourceExtensions, processes, typeNames;
  bool hasMemoryModel = false;

  /// By Attr::id. The text would lose the decorations of a type that it does not show.
  llvm::BitVector usedTypes;
  SmallVector<Type, 16> decoratedTypes;
  /// OpCopyLogical needs two types, so in a module that has one, structs that are alike stay apart.
  bool copiesLogically = false;
  DenseSet<Type> literalStructs;
  SmallVector<Attr, 0> foreignDecorations;
};

} // namespace skerry::spirv::binary
