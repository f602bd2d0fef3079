// The state that the parts of the direct reader of text share.
#pragma once

#include "llvm_bridge/import/direct/drafts.h"
#include "llvm_bridge/import/direct/tokens.h"

namespace skerry::importing {

/// The values and blocks of one function or initialiser, which the text may name before it defines them.
class Locals : public BodyDraft {
public:
  using BodyDraft::BodyDraft;

  /// It exists once anyone has asked for it, and is the first to be started.
  Block entry() { return entryBlock ? entryBlock : entryBlock = body.createBlock(); }

  /// An empty name is the next number.
  void define(std::string_view name, Value value);
  Value use(std::string_view name, Type type);
  Block startBlock(std::string_view name);
  Block block(std::string_view name);
  void finish();

private:
  struct Entry {
    Value value;
    Block block;
    bool isDefined = false;
  };

  Entry& find(std::string_view name);
  Entry& declare(std::string_view name);

  Block entryBlock;
  SmallVector<Entry, 0> numbered;
  DenseMap<llvm::StringRef, Entry> named;
  uint32_t nextNumber = 0;
  /// How many names have been used but not yet defined.
  size_t undefined = 0;
};

class DirectReader : public Rules, public Tokens {
public:
  DirectReader(const Source& source, OpRef module, const ImportOptions& options)
      : Rules(module, options), source(source) {}

  void readModule();

private:
  /// A constant that an attribute can hold becomes an op only if it must.
  struct Constant {
    Attr attr;
    Value value;
  };
  /// Something with a line of its own, which is read when it is first needed.
  template <class T>
  struct Lazy {
    const char* text = nullptr;
    std::optional<T> read = {};
    bool isBeingRead = false;
  };
  template <class T>
  using Table = DenseMap<llvm::StringRef, Lazy<T>>;
  /// Where the lines start that no table holds.
  struct Outline {
    SmallVector<const char*, 16> variables, functions, others;
  };
  struct Flags {
    Common field;
    uint64_t bits;
  };
  using Comdats = SmallVector<std::pair<std::string_view, uint64_t>, 8>;
  using Attributes = SmallVector<RawAttribute, 4>;

  static constexpr std::string_view scopeDeclaration = "llvm.experimental.noalias.scope.decl";
  static constexpr uint64_t lastAddressSpace = (1 << 24) - 1;

  Location location() const { return {source.originAt(position())}; }
  template <class T>
  const T& resolve(Table<T>& table, std::string_view name, T (DirectReader::*read)());

  // module.cpp
  Outline readOutline();
  void readOther(Comdats& comdats);
  void readVariable();
  void readFunction();
  Type readSignature(Type result, function_ref<void()> afterEachType);
  ll::Linkage readLinkage(OpState& state);
  void readUnnamedAddress(OpState& state);
  bool readPlacement(Attr symbol, OpState& state);

  // annotations.cpp
  uint64_t readCase(const EnumDef& choices);
  uint64_t readAlignment();
  Attributes readGroup();
  bool readAttribute(bool isOfFunction, Attributes& attributes);
  uint64_t readMemoryEffects();
  uint64_t readCaptures();
  Attributes readFunctionAttributes();
  Attr readParameterAttributes();
  uint64_t readCallingConvention();
  Attr readNodeDefinition();
  Attr readNode();
  Attr readNodeOrNull();
  Attr readMetadataOperand();
  Attachment readAttachment();

  // constants.cpp
  Type readNamedType();
  Type readType();
  Type readStruct();
  Type readTargetType();
  Attr readSymbol();
  Attr readNumber(Type type);
  Constant readConstant(Type type);
  Attr joinRows(Type table, ArrayRef<Constant> rows);
  Constant readAggregate(Type type, char close);
  Value materialize(Constant constant, Type type);
  Value readValue(Type type);
  Value readTypedValue() { return readValue(readType()); }

  // instructions.cpp
  void readBody(ArrayRef<std::string_view> parameterNames, ArrayRef<Type> parameterTypes);
  bool readInstruction();
  void readOperation(OpState& state, uint64_t tailKind);
  void readTrailer(OpState& state);
  void readPhi(std::string_view phiName);
  Flags readFlags();
  void readArithmetic(OpState& state);
  void readTypedOperands(OpState& state);
  SmallVector<int32_t, 8> readMask(unsigned laneLimit);
  void readGep(OpState& state, bool isConstant);
  void readAccess(OpState& state);
  void readBranch(OpState& state);
  void readCall(OpState& state, uint64_t tailKind);
  void readCallee(OpState& state);
  void readScopeDeclaration(OpState& state);
  bool consumeComma();
  Value readExpression(Type type);

  const Source& source;
  ModuleFacts facts;
  Table<Type> namedTypes;
  Table<Attributes> groups;
  Table<Attr> nodes;
  /// Of the entry of one of those that is being read.
  std::string_view currentName;
  /// By their text.
  DenseMap<llvm::StringRef, Attr> parameterSets;
  IntrinsicCalls intrinsics;
  Type genericPointer = ll::pointerType(context);
  unsigned depth = 0;

  Locals* locals = nullptr;
  Block current;
};

/// Counts a level of recursion.
class Nested {
public:
  static constexpr unsigned mostDepth = 64;

  explicit Nested(unsigned& depth) : depth(depth) { require(++depth < mostDepth); }
  ~Nested() { --depth; }
  Nested(const Nested&) = delete;
  Nested& operator=(const Nested&) = delete;

private:
  unsigned& depth;
};

template <class T>
const T& DirectReader::resolve(Table<T>& table, std::string_view name, T (DirectReader::*read)()) {
  const auto found = table.find(name);
  require(found != table.end());
  Lazy<T>& entry = found->second;
  if (!entry.read) {
    require(!std::exchange(entry.isBeingRead, true));
    const Nested nested(depth);
    const char* resume = position();
    const std::string_view outer = std::exchange(currentName, name);
    moveTo(entry.text);
    entry.read = (this->*read)();
    endLine();
    currentName = outer;
    moveTo(resume);
  }
  return *entry.read;
}

} // namespace skerry::importing
