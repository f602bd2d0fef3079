// Reads what starts with `#` or `!`: aliases, and the attributes and types of dialects, known or not.
#include "ir/generic_form.h"
#include "text/parser_state.h"

#include <llvm/ADT/SmallString.h>

namespace skerry {
namespace {

/// Moves past the `<…>` at the cursor, in which brackets must balance, and gives its end.
const char* skipOpaqueBody(Parser& parser) {
  constexpr std::string_view openers = "<[({", closers = ">])}";
  const Location start = parser.here();
  const char* end = parser.remainingText().end();
  std::string expected;
  const char* next = parser.position();
  do {
    if (next == end) fail(start, "this '<' is never closed");
    if (*next == '"') {
      parser.moveTo(next);
      parser.string();
      next = parser.position();
      continue;
    }
    if (next[0] == '-' && next[1] == '>')
      ++next;
    else if (const size_t opener = openers.find(*next); opener != std::string_view::npos)
      expected += closers[opener];
    else if (*next == expected.back())
      expected.pop_back();
    else if (closers.find(*next) != std::string_view::npos)
      throw Error(start, "the brackets from here on do not balance")
          .note(parser.locationOf(next), format("expected '{}' before this '{}'", expected.back(), *next));
    ++next;
  } while (!expected.empty());
  parser.moveTo(next);
  return next;
}

/// `name` is "dialect" or "dialect.mnemonic", and the cursor is after it.
Attr parseOpaque(Parser& parser, std::string_view name, bool isType) {
  const size_t dot = name.find('.');
  const char* end = *name.end() == '<' ? skipOpaqueBody(parser) : name.end();
  const std::string_view body = dot == std::string_view::npos ? std::string_view(name.end() + 1, end - 1)
                                                              : std::string_view(name.data() + dot + 1, end);
  Context& context = parser.context();
  const Attr dialect = stringAttr(context, name.substr(0, dot));
  return isType ? context.intern(kind::OpaqueType, 0, {dialect}, body)
                : context.intern(kind::Opaque, 0, {dialect, types::none}, body);
}

Attr parseAliasUse(Parser& parser) {
  const char* position = parser.position();
  ParserState& state = parser.state();
  const Attr attr = parser.at('!') ? state.typeAliases[state.typeNames.read(parser)]
                                   : state.attrAliases[state.attrNames.read(parser)];
  if (!attr) fail(parser.locationOf(position), "the alias {}{} is not defined", *position, parser.nameAt(position));
  return attr;
}

} // namespace

bool atAlias(const Parser& parser) {
  const std::string_view name = parser.nameAt(parser.position());
  return *name.end() != '<' && name.find('.') == std::string_view::npos;
}

Attr parseSigilled(Parser& parser) {
  if (atAlias(parser)) return parseAliasUse(parser);
  const bool isType = parser.at('!');
  const Location location = parser.here();
  const std::string_view name = parser.nameAt(parser.position());
  const std::string_view dialect = name.substr(0, name.find('.'));
  const bool isWrapped = dialect.size() == name.size(); // `#dialect<mnemonic …>`
  const char* afterMnemonic = name.end();
  llvm::SmallString<64> fullName(name);
  if (isWrapped) {
    parser.moveTo(name.end() + 1);
    fullName.append({".", parser.peekKeyword()});
    afterMnemonic = parser.peekKeyword().end();
  }

  const std::optional<Kind> kind = (isType ? findTypeKind : findAttrKind)(fullName.str());
  if (!kind) {
    checkUnregistered(parser.context(), isType ? "type" : "attribute", fullName.str().rtrim('.'), location);
    if (!isKeyword(dialect)) fail(location, "'{}' cannot be a dialect's name", dialect);
    parser.moveTo(name.end());
    return parseOpaque(parser, name, isType);
  }

  parser.moveTo(afterMnemonic);
  const char* bodyStart = parser.position();
  const Attr node = parser.afterMnemonic(*kind);
  if (isWrapped)
    parser.expect('>');
  else if (*name.end() != '<' && parser.position() != bodyStart)
    fail(location, "the parameters of '{}' must follow its name directly, in angle brackets", name);
  return node;
}

Attr Parser::stripped(Kind kind) {
  const AttrDef& def = attrDef(kind);
  if (!at(def.isType ? '!' : '#')) {
    const Nested nested(*this);
    return afterMnemonic(kind);
  }
  const Location location = here();
  const Attr node = attribute();
  if (!node.is(kind)) fail(location, "expected a '{}', not {}", def.name, node);
  return node;
}

} // namespace skerry
