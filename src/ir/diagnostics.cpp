#include "ir/diagnostics.h"

#include "ir/context.h"
#include "support/printable.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

namespace skerry {
namespace {

constexpr size_t excerptReach = 120; // Generated lines can be megabytes long.
constexpr unsigned mostCallers = 8;

Place placeOf(Attr fileLoc) { return {std::string(fileLoc.child(0).bytes()), lineOf(fileLoc), columnOf(fileLoc)}; }

/// Names the first character unless it is plain ASCII: a no-break space or a curly quote passes for another.
std::string oddCharacter(std::string_view text) {
  if (text.empty() || llvm::isPrint(text[0]) || text[0] == '\t') return {};
  const auto* bytes = reinterpret_cast<const llvm::UTF8*>(text.data());
  llvm::UTF32 code = 0;
  if (llvm::convertUTF8Sequence(&bytes, bytes + text.size(), &code, llvm::strictConversion) != llvm::conversionOK)
    return format(" this is the byte 0x{:02X}, which is not UTF-8", static_cast<uint8_t>(text[0]));
  return format(" this is the character U+{:04X}{}", code, code == 0x1B ? ", as in a terminal's colour codes" : "");
}

/// The line around `column`, and a caret under it.
std::string excerpt(std::string_view line, unsigned column) {
  if (line.empty() || column == 0) return {};
  const size_t caret = std::min<size_t>(column - 1, line.size());
  const size_t start = caret > excerptReach ? caret - excerptReach : 0;
  std::string text = start > 0 ? "..." : "";
  std::string indent(text.size(), ' ');
  for (size_t at = start, length = 0; at < std::min(caret + excerptReach, line.size()); at += length) {
    length = line[at] == '\t' ? 1 : printableLength(line.substr(at));
    text += length != 0 ? line.substr(at, length) : "?";
    length = std::max<size_t>(length, 1);
    if (at < caret) indent += line[at] == '\t' ? '\t' : ' ';
  }
  return format("{}{}\n{}^{}\n", text, caret + excerptReach < line.size() ? "..." : "", indent,
                oddCharacter(line.substr(caret)));
}

/// The caller of the outermost call site in `location`, looking through names and fusions; null if there is none.
Attr callerOf(Attr location) {
  while (location.is(kind::NameLoc) || (location.is(kind::FusedLoc) && location.children().size() > 1))
    location = location.child(1);
  return location.is(kind::CallSiteLoc) ? location.child(1) : Attr();
}

} // namespace

std::string_view toString(Severity severity) {
  constexpr std::string_view names[] = {"error", "warning", "remark", "note"};
  return names[static_cast<size_t>(severity)];
}

Error&& Error::note(Location location, std::string message) && {
  diagnostic.notes.push_back({Severity::Note, location, std::move(message)});
  return std::move(*this);
}

void throwError(Location location, fmt::string_view pattern, fmt::format_args arguments) {
  throw Error(location, formatArguments(pattern, arguments));
}

void failInFile(std::string file, std::string message) {
  throw Error(Diagnostic{.message = std::move(message), .place = std::move(file)});
}

void warn(Context& context, Location location, std::string message) {
  context.warnings.push_back({Severity::Warning, location, std::move(message)});
}

Place placeOf(const Context& context, const Diagnostic& diagnostic) {
  const Source* source = context.sourceAt(diagnostic.location.origin);
  if (const LineColumn position = source ? source->position(diagnostic.location.origin) : LineColumn();
      position.line != 0)
    return {source->name(), position.line, position.column};
  if (const Attr frontEnd = firstFileLoc(context.attr(diagnostic.location.attr))) return placeOf(frontEnd);
  return {source ? source->name() : diagnostic.place};
}

std::vector<Diagnostic> withItsNotes(const Context& context, const Diagnostic& diagnostic) {
  std::vector<Diagnostic> all{
      {diagnostic.severity, diagnostic.location, printableLines(diagnostic.message), {}, diagnostic.place}};
  const Attr given = context.attr(diagnostic.location.attr);
  if (const Attr frontEnd = firstFileLoc(given); frontEnd && placeOf(frontEnd) != placeOf(context, diagnostic))
    all.push_back({Severity::Note, Location().with(frontEnd), "generated from here"});
  Attr caller = callerOf(given);
  for (unsigned i = 0; caller && i < mostCallers; ++i, caller = callerOf(caller))
    if (const Attr file = firstFileLoc(caller))
      all.push_back({Severity::Note, Location().with(file), "called from here"});
  for (const Diagnostic& note : diagnostic.notes) llvm::append_range(all, withItsNotes(context, note));
  return all;
}

std::string render(const Context& context, const Diagnostic& diagnostic) {
  std::string text;
  for (const Diagnostic& each : withItsNotes(context, diagnostic)) {
    const Place place = placeOf(context, each);
    const bool hasLine = place.line != 0 || firstFileLoc(context.attr(each.location.attr));
    text += hasLine              ? format("{}:{}:{}", printable(place.file), place.line, place.column)
            : place.file.empty() ? "skerry"
                                 : printable(place.file);
    text += format(": {}: {}\n", each.severity, each.message);
    if (const Source* source = context.sourceAt(each.location.origin);
        source && source->position(each.location.origin).line != 0)
      text += excerpt(source->lineText(place.line), place.column);
  }
  return text;
}

} // namespace skerry
