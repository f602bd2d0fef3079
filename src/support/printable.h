// Users' names and strings, made safe to show on a terminal.
#pragma once

#include <string>
#include <string_view>

namespace skerry {

/// UTF-8 stays. A control character, or a byte that is no UTF-8, becomes `\XX`, as in MLIR's strings.
std::string printable(std::string_view text);
/// The same, but tabs and line breaks stay. Later lines are indented, so that none passes for a message of its own.
std::string printableLines(std::string_view text);

/// How many bytes the printable character at the start takes; 0 if there is none.
size_t printableLength(std::string_view text);

} // namespace skerry
