// Chooses the attributes and types that are printed once, under a name, with MLIR's names and in its order.
#pragma once

#include "text/printer.h"

namespace skerry {

struct Alias {
  Attr node;
  std::string name;        ///< With its `#` or `!`.
  bool isDeferred = false; ///< Only ops' own locations need it, so it goes at the end of the file.
};

/// In the order in which they are defined: each comes after those that it uses.
std::vector<Alias> findAliases(OpRef root, const PrintOptions& options);

} // namespace skerry
