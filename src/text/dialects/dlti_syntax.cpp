// The entries of DLTI's tables: `key = value`, or a whole #dlti.dl_entry.
#include "dialects/dlti/attributes.ops.h"
#include "text/dialects/dlti.hooks.h"
#include "text/parser.h"
#include "text/printer.h"

namespace skerry::dlti {
namespace {

Attr parseEntry(Parser& parser) {
  if (!parser.at('"') && !parser.atType()) {
    const Location start = parser.here();
    const Attr entry = parser.attribute();
    if (!entry.is(Entry)) fail(start, "expected a string, a type or a #dlti.dl_entry, not {}", entry);
    return entry;
  }
  const Attr key = parser.at('"') ? stringAttr(parser.context(), parser.string()) : parser.type();
  parser.expect('=');
  return EntryAttr::get(parser.context(), key, parser.attribute());
}

} // namespace

Attr parseEntries(Parser& parser) {
  SmallVector<Attr, 8> entries;
  if (!parser.at('>')) parser.commaSeparated([&] { entries.push_back(parseEntry(parser)); });
  return arrayAttr(parser.context(), entries);
}

void printEntries(Printer& printer, Attr entries) {
  printer.commaSeparated(entries.children(),
                         [&](Attr entry) { printer(EntryAttr(entry).key(), " = ", EntryAttr(entry).setting()); });
}

} // namespace skerry::dlti
