// The entries of DLTI's tables: `key = value`, or a whole #dlti.dl_entry.
#include "dialects/dlti/attributes.ops.h"
#include "text/dialects/dlti.hooks.h"
#include "text/parser.h"
#include "text/printer.h"

namespace skerry::dlti {
namespace {

Attr parseEntry(Parser& parser, bool allowTypeKey) {
  const Location start = parser.here();
  if (!parser.at('"') && !parser.atType()) {
    const Attr entry = parser.attribute();
    if (!entry.is(Entry)) fail(start, "expected a string, a type or a #dlti.dl_entry, not {}", entry);
    return entry;
  }
  const Attr key = parseKey(parser);
  if (key.isType() && !allowTypeKey) fail(start, "the keys here are strings, not types such as {}", key);
  parser.expect('=');
  return EntryAttr::get(parser.context(), key, parser.attribute());
}

Attr parseList(Parser& parser, bool allowTypeKeys) {
  SmallVector<Attr, 8> entries;
  if (!parser.at('>')) parser.commaSeparated([&] { entries.push_back(parseEntry(parser, allowTypeKeys)); });
  return arrayAttr(parser.context(), entries);
}

} // namespace

Attr parseKey(Parser& parser) {
  if (parser.at('"')) return parser.stringAttribute();
  if (!parser.atType()) fail(parser.here(), "expected a string or a type as the key");
  return parser.type();
}

void printKey(Printer& printer, Attr key) { printer(key); }

Attr parseEntries(Parser& parser) { return parseList(parser, true); }
Attr parseNamedEntries(Parser& parser) { return parseList(parser, false); }

void printEntries(Printer& printer, Attr entries) {
  printer.commaSeparated(entries.children(),
                         [&](Attr entry) { printer(EntryAttr(entry).key(), " = ", EntryAttr(entry).setting()); });
}

void printNamedEntries(Printer& printer, Attr entries) { printEntries(printer, entries); }

} // namespace skerry::dlti
