// What a row of an op table becomes. tools/tablegen compiles the .ops files to constant arrays of these records;
// docs/op-tables.md describes the rows. Columns that one component alone reads (syntax, intrinsic, PTX) go to that
// component's own tables, under the same opcode.
#pragma once

#include "ir/types.h"

#include <array>
#include <span>

namespace skerry {

class OpRef;
class SymbolTables;
struct Location;

enum class Dialect : uint8_t { builtin, func, cf, ub, arith, gpu, dlti, llvm, nvvm, rocdl, vcix, spirv, ptx, r600 };

/// Like a Kind: four bits of dialect, four of table within it, and eight of row. Not stable between builds.
enum class Opcode : uint16_t {};

constexpr Dialect dialectOf(Opcode opcode) { return static_cast<Dialect>(static_cast<unsigned>(opcode) >> 12); }
constexpr Dialect dialectOf(Kind kind) { return static_cast<Dialect>(static_cast<unsigned>(kind) >> 12); }

/// Nodes of a body that are not ops of any dialect.
namespace pseudo {
inline constexpr Opcode Erased{0};
inline constexpr Opcode Argument{1};     ///< A block argument.
inline constexpr Opcode Result{2};       ///< An op's second or later result.
inline constexpr Opcode Placeholder{3};  ///< A value that a reader has seen used but not yet defined.
inline constexpr Opcode Unregistered{4}; ///< Attribute 0 is its name, and 1 its properties.
} // namespace pseudo

enum Trait : uint32_t {
  Reads = 1 << 0,            ///< May read memory, or state that can change.
  Writes = 1 << 1,           ///< May write memory or have any other effect; it is never removed.
  Allocates = 1 << 2,        ///< Gives fresh memory: removed if unused, but never merged.
  MayTrap = 1 << 3,          ///< No effects, but undefined for some operands: never speculated.
  Convergent = 1 << 4,       ///< Threads run it together: never duplicated, nor moved across control flow.
  Terminator = 1 << 5,       //
  ReturnLike = 1 << 6,       //
  Commutative = 1 << 7,      //
  ConstantLike = 1 << 8,     //
  Elementwise = 1 << 9,      ///< On vectors, works on each lane by itself.
  Isolated = 1 << 10,        ///< Its regions use no outer value, and have a Body of their own.
  Symbol = 1 << 11,          ///< Defines the symbol `sym_name`, if it has one.
  SymbolTable = 1 << 12,     //
  GraphRegions = 1 << 13,    ///< Dominance does not apply in its regions.
  NoTerminator = 1 << 14,    //
  SingleBlock = 1 << 15,     //
  FunctionLike = 1 << 16,    //
  CallLike = 1 << 17,        //
  OperandSegments = 1 << 18, ///< Its generic form has `operandSegmentSizes`.
  Internal = 1 << 19,        ///< Skerry's own: MLIR does not have it.
  Inaccessible = 1 << 20,    ///< Its effects are on nothing that a load or a store can reach, and order none.
};

struct EnumCase {
  std::string_view spelling;
  uint64_t value;
};

struct EnumDef {
  std::string_view name;
  std::span<const EnumCase> cases;
  std::string_view separator; ///< Between the flags of a bit set; empty for a plain enum.
  uint64_t limit;             ///< The greatest value, or all the flags.

  bool isBitSet() const { return !separator.empty(); }
  bool isValid(uint64_t value) const;
  /// One case, by its spelling.
  std::optional<uint64_t> find(std::string_view spelling) const;
  /// For a bit set, the flags joined by the separator, with a group such as `fast` in place of its members.
  std::string spell(uint64_t value) const;
};

/// What an attribute of an op, or a parameter of an attribute or type, may be.
struct AttrShape {
  enum class Form : uint8_t {
    Any,
    Unit,
    Bool,
    Integer,
    Alignment,
    Float,
    String,
    Symbol,
    SymbolPath,
    Type,
    Array,
    Dictionary,
    DenseArray,
    Elements,
    Location,
    Enum, ///< An integer attribute of `type` if that is set, or else a node of `kind` with the case as its value.
    Node, ///< A node of `kind`.
  };

  Form form = Form::Any;
  Kind kind{};
  const EnumDef* enumDef = nullptr;
  const AttrShape* element = nullptr; ///< Of an Array, if it is constrained.
  Type (*type)(Context&) = nullptr;   ///< Of an Integer, Float or Enum, or of a DenseArray's elements.
  bool (*accepts)(Attr) = nullptr;    ///< A further condition, such as a range.
  std::string_view description;       ///< As the row has it.

  bool matches(Context& context, Attr attr) const;
};

enum class Presence : uint8_t {
  Required,
  Optional,
  Defaulted, ///< Set to its default when the input leaves it out.
};

struct AttrField {
  std::string_view name;
  const AttrShape* shape;
  Attr (*makeDefault)(Context&) = nullptr; ///< Also for an optional field that reads as a default when absent.
  Presence presence = Presence::Required;
  bool native = false; ///< MLIR keeps it as a plain property: it shows in bytecode.
  uint8_t slot = 0;    ///< Where it is stored, unless it is packed.
  /// Units, booleans, enums and alignments are packed into bits of the op's flags, if `width` is not 0. A unit or a
  /// defaulted field holds its value; any other holds 0 when absent, and else its value (an alignment's log2) plus 1.
  uint8_t shift = 0, width = 0;
};

enum class Arity : uint8_t { One, Optional, Variadic };

/// A group of operands or results.
struct ValueField {
  std::string_view name;
  std::string_view description;
  bool (*accepts)(Context&, Type) = nullptr; ///< Null for any type.
  Type (*build)(Context&) = nullptr;         ///< Set if only one type is allowed.
  /// The type is that of the group `tiedTo` (operand groups count first, then result groups), through `derive` if set.
  Type (*derive)(Context&, Type) = nullptr;
  int8_t tiedTo = -1;
  Arity arity = Arity::One;
};

struct SuccessorField {
  std::string_view name;
  std::string_view sizesName; ///< If variadic: the attribute that counts each one's arguments in generic form.
  bool variadic = false;
  /// In generic form its arguments come before the operand group of this index; -1 if it takes none.
  int8_t argumentsAt = -1;
};

/// Attributes that mean the same on every op that has them: what MLIR calls interfaces.
enum class Common : uint8_t {
  FastMath,
  Overflow,
  Exact,
  Disjoint,
  NonNegative,
  Alignment,
  Volatile,
  Ordering,
  SyncScope,
  AccessGroups,
  AliasScopes,
  NoAliasScopes,
  Tbaa,
  Dereferenceable,
  BranchWeights,
  LoopAnnotation,
  ExceptionBehavior,
  RoundingMode,
  Range,
  ArgAttrs,
  ResultAttrs,
  SymbolName,
  SymbolVisibility,
  FunctionType,
  Callee,
  Count,
};

struct OpDef {
  std::string_view name;
  std::span<const ValueField> operands, results;
  std::span<const AttrField> attrs;
  std::span<const SuccessorField> successors;
  void (*verify)(OpRef) = nullptr;
  void (*verifySymbols)(OpRef, SymbolTables&) = nullptr;
  uint32_t traits = 0;
  uint32_t defaultFlags = 0;
  uint8_t regionCount = 0;
  bool variadicRegions = false;
  bool fixedArity = false;      ///< Every operand and result group has exactly one value.
  bool hasSlotDefaults = false; ///< Some Defaulted field is not packed.
  /// One more than the index in `attrs` of each common attribute; 0 if the op lacks it.
  std::array<uint8_t, static_cast<size_t>(Common::Count)> common = {};

  bool has(uint32_t anyOf) const { return (traits & anyOf) != 0; }
  /// Indices in `attrs`, or -1.
  int field(Common attr) const { return common[static_cast<size_t>(attr)] - 1; }
  int field(std::string_view attrName) const;
};

/// A dialect's attribute or type. Parameter i is child i of its node, null when absent, unless the row has none:
/// then it is an enum's attribute, with the case as its value, or its dialect lays it out by hand.
struct AttrDef {
  std::string_view name; ///< With its dialect: "llvm.di_file".
  std::span<const AttrField> params;
  const EnumDef* enumDef = nullptr;
  void (*verify)(Context&, Attr, Location) = nullptr;
  bool isType = false;
};

struct DialectDef {
  std::string_view name;
  /// Check a discardable attribute with this dialect's prefix: on an op, or on argument or result `index` of one.
  void (*verifyAttribute)(OpRef, std::string_view name, Attr value) = nullptr;
  void (*verifyArgumentAttribute)(OpRef, unsigned index, std::string_view name, Attr value) = nullptr;
  void (*verifyResultAttribute)(OpRef, unsigned index, std::string_view name, Attr value) = nullptr;
};

// Generated.
extern const OpDef* const opTables[256];
extern const AttrDef* const attrTables[256];
/// Indexed by Dialect; null for one that has no table.
extern const DialectDef* const dialectDefs[16];
std::span<const Opcode> allOpcodes();
std::span<const Kind> allDialectKinds();

inline const OpDef& opDef(Opcode opcode) {
  return opTables[static_cast<unsigned>(opcode) >> 8][static_cast<unsigned>(opcode) & 255];
}
/// Not for builtin kinds.
inline const AttrDef& attrDef(Kind kind) {
  return attrTables[static_cast<unsigned>(kind) >> 8][static_cast<unsigned>(kind) & 255];
}

/// By full name, such as "llvm.add" or "llvm.di_file".
std::optional<Opcode> findOp(std::string_view name);
std::optional<Kind> findAttrKind(std::string_view name);
std::optional<Kind> findTypeKind(std::string_view name);
std::optional<Dialect> findDialect(std::string_view name);

/// The attribute that stands for a case of an Enum-shaped field. `Attr::value` reads it back.
Attr enumAttr(Context& context, const AttrShape& shape, uint64_t value);
/// A dialect's attribute or type from all its parameters; null ones that have a default get it.
Attr makeNode(Context& context, Kind kind, ArrayRef<Attr> params);
/// Checks the parameters' presence and shapes, then runs the row's hook.
void verifyNode(Context& context, Attr node, Location location);

} // namespace skerry
