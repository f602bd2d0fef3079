// The values that a user gives a module's specialisation constants.
#pragma once

#include "ir/diagnostics.h"
#include "ir/parse_scalar.h"

#include <map>

namespace skerry::spirv {

/// By SpecId, as text: each constant's type says how to read its value.
using Specializations = std::map<uint32_t, std::string>;

/// `list` is like "0=64,1=0.5,2=true".
inline void addSpecializations(Specializations& target, llvm::StringRef list) {
  for (llvm::StringRef rest = list; !rest.empty(); rest = rest.split(',').second) {
    const auto [name, value] = rest.split(',').first.split('=');
    uint32_t id = 0;
    if (name.getAsInteger(10, id) || value.empty())
      fail(Location(), "specialisation constants are given like 0=64,1=0.5,2=true, not '{}'", list.str());
    target[id] = value;
  }
}

inline Attr specializedValue(Context& context, uint32_t id, Type type, std::string_view text, Location user) {
  const Attr value = parseScalar(context, type, text);
  if (!value) fail(user, "specialisation constant {} has the type {}, and cannot be '{}'", id, type, text);
  return value;
}

} // namespace skerry::spirv
