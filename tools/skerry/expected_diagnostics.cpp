#include "expected_diagnostics.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry {
namespace {

constexpr Severity severities[] = {Severity::Error, Severity::Warning, Severity::Remark, Severity::Note};

/// Reads `expected-SEVERITY` from a line, and leaves what follows it.
std::optional<Severity> takeDirective(llvm::StringRef& line) {
  line = line.split("expected-").second;
  for (const Severity severity : severities) {
    if (!line.consume_front(toString(severity))) continue;
    line.consume_front("-re");
    line = line.ltrim();
    return line.contains("{{") ? std::optional(severity) : std::nullopt;
  }
  return std::nullopt;
}

/// As in MLIR, a location that the input gave an op counts too.
bool isOnLine(const Context& context, Location location, unsigned line) {
  const Source* source = context.sourceAt(location.origin);
  const Attr given = firstFileLoc(context.attr(location.attr));
  if (line == 0) return !source || location.attr != 0 || source->resolve;
  return (source && source->position(location.origin).line == line) || (given && lineOf(given) == line);
}

} // namespace

std::vector<ExpectedDiagnostic> findExpectedDiagnostics(const Source& source) {
  std::vector<ExpectedDiagnostic> expected;
  SmallVector<size_t> awaitingNextLine;
  unsigned number = source.firstLine - 1, lastPlainLine = 0;
  for (llvm::StringRef line : llvm::split(source.text(), '\n')) {
    ++number;
    const std::optional<Severity> severity = takeDirective(line);
    if (!severity) {
      for (const size_t waiting : std::exchange(awaitingNextLine, {})) expected[waiting].line = number;
      lastPlainLine = number;
      continue;
    }
    if (*severity == Severity::Note) continue;
    int offset = 0;
    if (line.consume_front("@+") || line.starts_with("@-")) line.ltrim('@').consumeInteger(10, offset);
    if (line.starts_with("@below")) awaitingNextLine.push_back(expected.size());
    const unsigned target = line.starts_with("@above") ? lastPlainLine : number + offset;
    expected.push_back({*severity, line.starts_with("@unknown") ? 0 : target, number});
  }
  return expected;
}

std::vector<Diagnostic> findSurprises(const Context& context, std::string_view file,
                                      ArrayRef<ExpectedDiagnostic> expected, ArrayRef<Diagnostic> seen, bool strict) {
  const auto matches = [&](const ExpectedDiagnostic& wanted, const Diagnostic& got) {
    return wanted.severity == got.severity && isOnLine(context, got.location, wanted.line);
  };
  std::vector<Diagnostic> surprises;
  bool stoppedAsExpected = false;
  for (const Diagnostic& got : seen) {
    if (llvm::any_of(expected, [&](const ExpectedDiagnostic& wanted) { return matches(wanted, got); }))
      stoppedAsExpected |= got.severity == Severity::Error;
    else if (strict)
      surprises.push_back(
          {Severity::Error, got.location, format("unexpected {}: {}", got.severity, got.message), {}, got.place});
  }
  for (const ExpectedDiagnostic& wanted : expected)
    if (!stoppedAsExpected && llvm::none_of(seen, [&](const Diagnostic& got) { return matches(wanted, got); }))
      surprises.push_back({.message = format("the expected {} did not come", wanted.severity),
                           .place = format("{}:{}:1", file, wanted.commentLine)});
  return surprises;
}

} // namespace skerry
