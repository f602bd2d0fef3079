// What a syntax hook parses with: Parser reads types and attributes, and OpParser the parts of an op.
// docs/op-tables.md gives the hooks' signatures, and text/scanner.h the tokens.
#pragma once

#include "ir/op_ref.h"
#include "text/scanner.h"

namespace skerry {

struct ParserState;

class Parser : public Scanner {
public:
  Parser(Context& context, const Source& source);
  ~Parser();
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;

  Context& context() const { return owningContext; }

  bool atType() const;
  Type type();
  /// One or more, with commas.
  void typeList(SmallVectorImpl<Type>& types);
  /// `(a, b) -> c` or `(a) -> (b, c)`.
  void functionType(SmallVectorImpl<Type>& inputs, SmallVectorImpl<Type>& results);
  /// What follows an arrow: one type, or a list in parentheses.
  void resultTypes(SmallVectorImpl<Type>& results);
  /// `4x8x`, and `?x` if dynamic sizes are allowed. It stops before the element type.
  void dimensions(SmallVectorImpl<int64_t>& sizes, bool allowDynamic);

  bool atAttribute() const;
  /// Any attribute, type or location. Given `type`, a literal has that type and takes no `: type` after it.
  Attr attribute(Type type = {});
  /// As `$name` reads a field of this shape: less what the shape implies.
  Attr attribute(const AttrShape& shape);
  bool atAttribute(const AttrShape& shape);
  /// A dialect's attribute or type of this kind, either in full or from just after its mnemonic.
  Attr stripped(Kind kind);
  bool atStripped(Kind kind);
  /// The same, only from just after its mnemonic.
  Attr afterMnemonic(Kind kind);
  Attr stringAttribute();
  /// `@name`, as a string attribute.
  Attr symbolName();
  /// `@name` or `@outer::@name`.
  Attr symbolReference();
  /// `{a = 1, b}`; the second gives null if there is no brace.
  Attr dictionary();
  Attr optionalDictionary() { return at('{') ? dictionary() : Attr(); }
  /// `[1, 2]`, as a dense array; the second without the brackets, and not empty.
  Attr denseArray(Type element);
  Attr denseArrayElements(Type element);
  /// What stands inside `loc(…)`.
  Attr location();

  /// A case, bare or quoted; or flags, joined by the enum's separator.
  uint64_t enumCase(const EnumDef& def);
  std::optional<uint64_t> optionalEnumCase(const EnumDef& def);

  /// The named nodes whose bodies are being read, outermost first. Only these may be referred to by name alone.
  SmallVector<Attr, 4> openNodes;

  /// If set, gives the attribute that `distinct[number]<referenced>` stands for.
  function_ref<Attr(uint64_t number, Attr referenced)> resolveDistinct;

  /// Counts one level of nesting while it lives, and refuses more than limits::nesting. `type` and `attribute` have
  /// their own; a hook needs one only if it calls itself.
  class Nested {
  public:
    explicit Nested(Parser& parser);
    ~Nested() { --parser.depth; }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;

  private:
    Parser& parser;
  };

  /// Refuses an array or a dictionary that has more than limits::nesting of those directly inside each other. Code
  /// recurses on them, and aliases can nest them without nesting the text.
  Attr checkedContainer(Attr container, Location location) const;

  /// Aliases and caches, for src/text itself.
  ParserState& state() const { return *ownState; }

private:
  Context& owningContext;
  std::unique_ptr<ParserState> ownState;
  unsigned depth = 0;
};

/// `%name` or `%name#1`, which may not be defined yet.
struct ValueUse {
  uint32_t name = 0;
  uint32_t number = 0;
  const char* position = nullptr;
};

/// A trailing `loc(…)`, whose alias the file may define later.
struct LocationUse {
  Attr attr;
  const char* pendingAlias = nullptr;
  uint32_t aliasName = 0;
};

/// An argument of a region's entry block that the op's own syntax declares.
struct EntryArgument {
  ValueUse name; ///< Its position is null if it has no name.
  Type type;
  Attr attrs;
  LocationUse location;
};

/// Reads one op, from just after its name. Groups are numbered as in `FooOp::Group`, and fields as in `FooOp::Field`.
/// A hook fills in operands and types, in any order; they are matched up once the op has been read. A group that is
/// given no types gets those that its row implies.
class OpParser : public Parser {
public:
  using Parser::Parser;

  Opcode opcode() const;
  /// Where the op's name is.
  Location opLocation() const;
  void setOpLocation(Location location);

  SmallVectorImpl<ValueUse>& operands(unsigned group);
  SmallVectorImpl<Type>& types(unsigned group);
  ValueUse valueUse();
  /// The type of a value that is already defined; null for any other.
  Type typeIfDefined(const ValueUse& use);
  /// Reads one operand of the group.
  void operand(unsigned group) { operands(group).push_back(valueUse()); }
  /// Reads any number, with commas, and returns it. A comma that no operand follows is left.
  unsigned operandList(unsigned group);
  /// Reads one type of the group.
  Type typeOf(unsigned group) { return types(group).emplace_back(type()); }

  AttrDraft& attrs();
  /// Throws if the field cannot hold the value.
  void set(unsigned field, Attr value);
  /// Reads the field as `$name` does.
  void field(unsigned field);
  /// Reads `{…}`, or `attributes {…}`, if it is there. Its entries become fields or discardable attributes.
  void attrDict();
  void keywordAttrDict();
  /// The same for a dictionary that has been read.
  void addAttributes(Attr dictionary);

  /// The op's next successor: `^name`, then `(%a, %b : i32, i32)` if that is there and `withArguments`.
  void successor(bool withArguments = true);

  /// `%name: type {attrs} loc(…)`, where the last two are optional.
  EntryArgument entryArgument(bool allowAttrs = false);
  LocationUse optionalLocation();
  /// The op's next region. It has no block if it is `{}` and there are no arguments.
  RegionRef region(ArrayRef<EntryArgument> arguments = {});
  /// The next region, left without blocks. Those that remain when the op has been read are added like this.
  RegionRef emptyRegion();
  /// The next region: one block that holds one op, in generic form, whose values the caller may then use.
  OpRef regionOfGenericOp();
};

} // namespace skerry
