// Reads a whole file: aliases, ops and the metadata section.
#include "text/parse.h"

#include "text/parser_state.h"

#include <llvm/Support/Endian.h>

namespace skerry {
namespace {

void parseAliasDefinition(Parser& parser) {
  ParserState& state = parser.state();
  const char* position = parser.position();
  const Location location = parser.here();
  const bool isType = parser.at('!');
  if (parser.nameAt(position).find('.') != std::string_view::npos)
    fail(location, "an alias cannot have a '.' in its name");
  const NameId name = (isType ? state.typeNames : state.attrNames).read(parser);
  NameMap<Attr>& aliases = isType ? state.typeAliases : state.attrAliases;
  if (aliases[name]) fail(location, "the alias {}{} is defined twice", *position, parser.nameAt(position));
  parser.expect('=');
  const Attr value = isType ? parser.type() : parser.attribute();
  aliases[name] = value;
}

/// A hex string whose first four bytes are the alignment of the rest.
Resource parseBlob(Parser& parser) {
  const Location location = parser.here();
  std::optional<std::string> bytes = decodeHex(parser.string());
  if (!bytes || bytes->size() < 4) fail(location, "expected a hex string of four bytes of alignment, then the data");
  const uint32_t alignment = llvm::support::endian::read32le(bytes->data());
  if (!llvm::isPowerOf2_32(alignment)) fail(location, "the resource's alignment, {}, is no power of two", alignment);
  return {std::move(bytes->erase(0, 4)), alignment};
}

void parseResource(Parser& parser, bool isExternal, const std::string& owner) {
  Context& context = parser.context();
  std::string key(parser.keywordOrString());
  parser.expect(':');
  if (!isExternal) {
    context.resources[std::move(key)] = parseBlob(parser);
    return;
  }
  ExternalResource resource{owner, std::move(key)};
  if (parser.remainingText().starts_with("\"0x"))
    resource.blob = parseBlob(parser);
  else if (parser.at('"'))
    resource.value = parser.stringAttribute();
  else if (const bool value = parser.consume("true"); value || parser.consume("false"))
    resource.value = boolAttr(context, value);
  else
    fail(parser.here(), "expected a string, 'true' or 'false'");
  context.externalResources.push_back(std::move(resource));
}

/// From after `{-#`.
void parseMetadata(Parser& parser) {
  if (parser.consume("#-}")) return;
  parser.commaSeparated([&] {
    const bool isExternal = parser.consume("external_resources");
    if (!isExternal && !parser.consume("dialect_resources"))
      fail(parser.here(), "expected 'dialect_resources' or 'external_resources'");
    parser.expect(':');
    parser.list('{', '}', [&] {
      const Location location = parser.here();
      const std::string owner(parser.keywordOrString());
      if (!isExternal && owner != "builtin") fail(location, "the dialect '{}' has no resources", owner);
      parser.expect(':');
      parser.list('{', '}', [&] { parseResource(parser, isExternal, owner); });
    });
  });
  parser.expect("#-}");
}

void resolveAwaitedLocations(Parser& parser) {
  for (const AwaitedLocation& use : parser.state().awaitedLocations) {
    const Attr attr = parser.state().attrAliases[use.alias];
    const char* position = parser.source.text().data() + use.offset;
    if (!attr) fail(parser.locationOf(position), "the alias #{} is not defined", parser.nameAt(position));
    if (!isLocation(attr)) fail(parser.locationOf(position), "expected a location, not {}", attr);
    use.location->attr = attr.id();
  }
}

void parseTopLevel(OpParser& parser, RegionRef region) {
  const Block block = region.body->addBlock(region.id);
  parseWithin(parser, region, [&] {
    while (!parser.atEnd()) {
      if (parser.at('#') || parser.at('!'))
        parseAliasDefinition(parser);
      else if (parser.peek() == '{' && parser.consume("{-#"))
        parseMetadata(parser);
      else
        parser.state().blockOps.push_back(parseOp(parser));
    }
    region.body->insert(block, 0, parser.state().blockOps);
  });
  parser.state().scopes.finish();
  resolveAwaitedLocations(parser);
  region.body->settle();
}

} // namespace

Module parseText(Context& context, const Source& source, const ParseOptions& options) {
  auto body = std::make_unique<Body>(context);
  const RegionRef region{body.get(), body->createRegion()};
  OpParser parser(context, source);
  parseTopLevel(parser, region);

  const Opcode moduleOpcode = findOp("builtin.module").value_or(pseudo::Erased);
  const ArrayRef<Op> ops = body->ops(region.entry());
  if (ops.size() == 1 && (!options.implicitModule || body->node(ops[0]).opcode == moduleOpcode)) {
    const Op root = body->takeOps(region.entry())[0];
    body->node(root).block = {};
    return {std::move(body), root};
  }
  const bool isLaterPiece = source.firstLine > 1 || source.firstColumn > 1;
  const LineColumn start = isLaterPiece ? LineColumn{source.firstLine, source.firstColumn} : LineColumn{0, 0};
  const Location wholeFile =
      Location().with(fileLoc(context, stringAttr(context, source.name()), start.line, start.column));
  if (!options.implicitModule) fail(wholeFile, "the input must hold exactly one top-level op, not {}", ops.size());
  OpState state(context, moduleOpcode, wholeFile);
  state.regions.push_back(region.id);
  state.inner = std::move(body);
  auto top = std::make_unique<Body>(context);
  const Op root = top->create(state);
  return {std::move(top), root};
}

Attr parseAttribute(Context& context, std::string_view text) {
  Parser parser(context, context.addSource(Source::fromText("<attribute>", text)));
  const Attr attr = parser.attribute();
  if (!parser.atEnd()) fail(parser.here(), "expected nothing after the attribute");
  return attr;
}

} // namespace skerry
