// What the parser's own files share. Hooks need none of it.
#pragma once

#include "support/id.h"
#include "text/scopes.h"
#include "text/text_cache.h"

#include <unordered_map>

namespace skerry {

/// The operands and types that an op's syntax has given for one group of its row.
struct GroupDraft {
  SmallVector<ValueUse, 1> operands;
  SmallVector<Type, 1> types;
};

/// The op being read. One draft serves all the ops at one depth, so that its arrays are allocated once.
struct OpDraft {
  explicit OpDraft(Context& context) : state(context, pseudo::Erased, {}) {}

  OpState state;
  /// At least as many as the row has.
  SmallVector<GroupDraft, 4> groups;
  SmallVector<Value, 4> successorArguments;
  /// The constants for operands that were written as literals, each with its place among all the operands.
  SmallVector<std::pair<size_t, Value>, 0> immediates;
  std::unique_ptr<OpDraft> inner;
};

/// A `loc(#alias)` that came before its alias.
struct AwaitedLocation {
  Location* location;
  NameId alias;
  uint32_t offset;
};

struct ParserState {
  explicit ParserState(Scanner& scanner)
      : attrNames("loc", scanner.source.text().size()), typeNames("ty", scanner.source.text().size()),
        cache(scanner.source.text().size()), scopes(scanner) {}

  NameTable attrNames, typeNames;
  NameMap<Attr> attrAliases, typeAliases;
  std::unordered_map<uint64_t, Attr> distinctAttrs;
  /// For deep arrays and dictionaries: how many more of those are nested directly inside.
  DenseMap<Attr, unsigned> containerDepths;
  TextCache cache;

  Scopes scopes;
  std::unique_ptr<OpDraft> outermostOp;
  OpDraft* op = nullptr;
  /// The ops of the blocks that are open. A block gets its own when it ends, in an array of the right size.
  SmallVector<Op, 0> blockOps;
  /// The op whose name last had each hash.
  std::array<Opcode, 512> recentOps = {};
  /// Where the parser was when it last released the input's memory.
  uint32_t releasedAt = 0;
  std::string_view defaultDialect = "builtin";
  SmallVector<AwaitedLocation, 0> awaitedLocations;
};

[[noreturn]] void failTooDeep(Location location);

// parse_dialect.cpp
/// From its `#` or `!`: an alias, or a dialect's attribute or type.
Attr parseSigilled(Parser& parser);
/// Whether the `#` or `!` at the cursor starts the name of an alias.
bool atAlias(const Parser& parser);

// parse_numbers.cpp
/// The literal's bits as an integer, index or float of this type.
APInt literalBits(const NumberToken& token, Type type);
/// The bytes that a "0x…" string spells.
std::optional<std::string> decodeHex(std::string_view text);

// parse_elements.cpp and parse_affine.cpp; each from just after its keyword.
Attr parseDenseElements(Parser& parser, Type type);
Attr parseSparseElements(Parser& parser, Type type);
Attr parseDenseResource(Parser& parser, Type type);
Attr parseDenseArray(Parser& parser);
Attr parseAffineMap(Parser& parser);
Attr parseIntegerSet(Parser& parser);

// parse_syntax.cpp
void parseOpSyntax(OpParser& parser, OpDraft& draft, const OpDef& def, unsigned run);

// parse_ops.cpp
/// Calls `read`, which reads ops of `region`, with that region's scope and a draft of their own.
void parseWithin(OpParser& parser, RegionRef region, function_ref<void()> read);
/// Reads one op with its results' names. It is in no block yet.
Op parseOp(OpParser& parser);

} // namespace skerry
