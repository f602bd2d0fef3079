// Text formatting. Only format.cpp compiles fmt's machinery.
#pragma once

#include <fmt/core.h>

#include <concepts>
#include <string>

namespace skerry {

std::string formatArguments(fmt::string_view pattern, fmt::format_args arguments);

template <class... Args>
using Pattern = fmt::format_string<const Args&...>;

/// Fills each `{}` of the pattern. A value of ours is formatted by its `toString`.
/// It is an object so that a call never finds std::format or llvm::format through its arguments.
inline constexpr struct {
  template <class... Args>
  std::string operator()(Pattern<Args...> pattern, const Args&... args) const {
    return formatArguments(pattern, fmt::make_format_args(args...));
  }
} format;

template <class T>
concept HasText = requires(const T& value) {
  { toString(value) } -> std::convertible_to<std::string_view>;
};

} // namespace skerry

template <skerry::HasText T>
struct fmt::formatter<T> {
  constexpr auto parse(format_parse_context& context) { return context.begin(); }
  auto format(const T& value, format_context& context) const {
    auto out = context.out();
    for (char c : toString(value)) *out++ = c;
    return out;
  }
};
