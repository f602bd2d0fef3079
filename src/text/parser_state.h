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

/// The op being read.
struct OpDraft {
  OpDraft(Context& context, Opcode opcode, Location location) : state(context, opcode, location) {}

  OpState state;
  MutableArrayRef<GroupDraft> groups;
  SmallVector<Value, 4> successorArguments;
};

/// A `loc(#alias)` that came before its alias.
struct AwaitedLocation {
  Location* location;
  NameId alias;
  uint32_t offset;
};

struct ParserState {
  explicit ParserState(Scanner& scanner)
      : attrNames("loc", scanner.source.text().size()), typeNames("t", scanner.source.text().size()),
        cache(scanner.source.text().size()), scopes(scanner) {}

  NameTable attrNames, typeNames;
  NameMap<Attr> attrAliases, typeAliases;
  std::unordered_map<uint64_t, Attr> distinctAttrs;
  /// For deep arrays and dictionaries: how many more of those are nested directly inside.
  DenseMap<Attr, unsigned> containerDepths;
  TextCache cache;

  Scopes scopes;
  OpDraft* op = nullptr;
  /// For each op that is open, outermost first; kept from op to op.
  std::vector<std::vector<GroupDraft>> groupStorage;
  unsigned openOps = 0;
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
void parseOpSyntax(OpParser& parser, unsigned run);

// parse_ops.cpp
/// Reads one op with its results' names, and appends it to the block.
void parseOp(OpParser& parser, Block block);

} // namespace skerry
