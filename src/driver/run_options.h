// The options of a launch, by name.
#pragma once

#include "driver/compile_options.h"
#include "driver/run.h"

namespace skerry {

struct RunRequest {
  Launch launch = {.isBlockDefault = true};
  RunOptions options;
};

ArrayRef<NamedOption<RunRequest>> runOptions();
/// One of those, or of a compile's. Throws if there is no such option.
void setRunOption(RunRequest& request, std::string_view name, const std::string& value);

/// These throw, with the option's name, unless the text is such a number.
uint32_t countValue(std::string_view name, const std::string& text, uint32_t least);
double realValue(std::string_view name, const std::string& text);

} // namespace skerry
