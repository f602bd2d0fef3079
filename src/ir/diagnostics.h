// Errors and warnings. An error is thrown, and caught by the driver; a warning is kept by the context.
#pragma once

#include "ir/location.h"
#include "support/format.h"

#include <exception>

namespace skerry {

enum class Severity : uint8_t { Error, Warning, Remark, Note };
std::string_view toString(Severity severity);

struct Diagnostic {
  Severity severity = Severity::Error;
  Location location;
  std::string message;
  std::vector<Diagnostic> notes = {};
  /// "FILE" or "FILE:LINE:COL", shown when `location` has no position.
  std::string place = {};
};

/// Bad input, or a fault found in a kernel. The IR that was being changed may only be destroyed afterwards.
class Error : public std::exception {
public:
  explicit Error(Diagnostic diagnostic) : diagnostic(std::move(diagnostic)) {}
  Error(Location location, std::string message) : diagnostic{Severity::Error, location, std::move(message)} {}

  /// `throw Error(here, "…").note(there, "…")`
  Error&& note(Location location, std::string message) &&;
  const char* what() const noexcept override { return diagnostic.message.c_str(); }

  Diagnostic diagnostic;
};

[[noreturn]] void throwError(Location location, fmt::string_view pattern, fmt::format_args arguments);

template <class... Args>
[[noreturn]] void fail(Location location, Pattern<Args...> pattern, const Args&... args) {
  throwError(location, pattern, fmt::make_format_args(args...));
}

/// For a fault of a whole file, such as one that cannot be read.
[[noreturn]] void failInFile(std::string file, std::string message);

void warn(Context& context, Location location, std::string message);

struct Place {
  /// Empty if there is none.
  std::string file;
  unsigned line = 0, column = 0;
  bool operator==(const Place&) const = default;
};
Place placeOf(const Context& context, const Diagnostic& diagnostic);
/// The diagnostic, a note for each place that the front end named, and its own notes. None of them has notes.
std::vector<Diagnostic> withItsNotes(const Context& context, const Diagnostic& diagnostic);

/// `FILE:LINE:COL: error: …`, the source line, a caret, and a note for each place that the front end named.
std::string render(const Context& context, const Diagnostic& diagnostic);

} // namespace skerry
