// The options of a compile, by name.
#pragma once

#include "driver/compile.h"
#include "driver/named_option.h"

namespace skerry {

using CompileOption = NamedOption<CompileOptions>;

ArrayRef<CompileOption> compileOptions();
/// These throw if there is no such option.
const CompileOption& compileOption(std::string_view name);
void setCompileOption(CompileOptions& options, std::string_view name, const std::string& value);

/// Throws unless it is "true" or "false".
bool flagValue(std::string_view text);

} // namespace skerry
