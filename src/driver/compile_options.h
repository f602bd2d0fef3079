// The options of a compile, by the names that the command line, C and Python all give them.
#pragma once

#include "driver/compile.h"

namespace skerry {

struct NamedOption {
  /// Without dashes in front.
  std::string_view name;
  /// Empty for a flag, whose value is "true" or "false".
  std::string_view valueName;
  std::string_view help;
  /// Throws if the value is wrong.
  void (*set)(CompileOptions&, const std::string& value);
};

ArrayRef<NamedOption> compileOptions();
/// These throw if there is no such option.
const NamedOption& compileOption(std::string_view name);
void setCompileOption(CompileOptions& options, std::string_view name, const std::string& value);

/// Throws unless it is "true" or "false".
bool flagValue(std::string_view text);

} // namespace skerry
