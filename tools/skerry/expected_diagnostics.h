// --verify-diagnostics: holding diagnostics against comments such as `// expected-error @+1 {{…}}`.
// Skerry's wording is its own and it stops at the first error, so only severities and lines are compared, notes are
// not, and one error stands for all that a piece of input expects.
#pragma once

#include "ir/context.h"

namespace skerry {

struct ExpectedDiagnostic {
  Severity severity;
  unsigned line; ///< 0 for `@unknown`.
  unsigned commentLine;
};

std::vector<ExpectedDiagnostic> findExpectedDiagnostics(const Source& source);

/// An error for each expected diagnostic that is not among `seen`, and, if `strict`, for each one seen unexpectedly.
std::vector<Diagnostic> findSurprises(const Context& context, std::string_view file,
                                      ArrayRef<ExpectedDiagnostic> expected, ArrayRef<Diagnostic> seen, bool strict);

} // namespace skerry
