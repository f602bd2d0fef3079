// An option, by the name that the command line, C and Python all give it.
#pragma once

#include "support/adt.h"

namespace skerry {

template <class Settings>
struct NamedOption {
  /// Without dashes in front.
  std::string_view name;
  /// Empty for a flag, whose value is "true" or "false".
  std::string_view valueName;
  std::string_view help;
  /// Throws if the value is wrong.
  void (*set)(Settings&, const std::string& value);
};

} // namespace skerry
