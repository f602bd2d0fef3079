#include "portable/correspondences.h"

#include "portable/portable.h"

namespace skerry::portable {

std::optional<BuiltIn> builtInFor(std::string_view symbol) {
  for (const Renamed& row : renamedFunctions)
    if (row.symbol == symbol) return BuiltIn{std::string(row.openCl), row.isSigned};
  const auto isShared = [](std::string_view name) { return llvm::is_contained(sharedMath, name); };
  llvm::StringRef name = symbol;
  if (name.consume_front("__nv_") && (isShared(name) || (name.consume_back("f") && isShared(name))))
    return BuiltIn{name.str(), true};
  if (!name.consume_front("__ocml_") ||
      !(name.consume_back("_f16") || name.consume_back("_f32") || name.consume_back("_f64")))
    return std::nullopt;
  return isShared(name.starts_with("native_") ? name.split('_').second : name)
             ? std::optional(BuiltIn{name.str(), true})
             : std::nullopt;
}

bool hasCounterpart(std::string_view symbol) { return builtInFor(symbol).has_value(); }

} // namespace skerry::portable
