#include "support/printf.h"

#include "support/format.h"

#include <llvm/ADT/StringExtras.h>

#include <bit>

namespace skerry {
namespace {

template <class T>
std::string formatOne(const std::string& conversion, T value) {
  std::string text(std::max(0, std::snprintf(nullptr, 0, conversion.c_str(), value)), '\0');
  std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
  return text;
}

/// A conversion's flags, width and precision, with the numbers that `*` stands for, and none of them huge.
std::string takeOptions(llvm::StringRef& rest, const PrintArguments& arguments) {
  constexpr int widest = 4096;
  std::string options = "%" + rest.take_while([](char c) { return llvm::StringRef("-+ #0").contains(c); }).str();
  rest = rest.drop_front(options.size() - 1);
  for (const char* prefix : {"", "."}) {
    if (!rest.consume_front(prefix)) break;
    int number = 0;
    if (rest.consume_front("*"))
      number = static_cast<int>(arguments.number(4));
    else if (rest.consumeInteger(10, number) && *prefix == '\0')
      continue;
    if (number >= 0 || *prefix == '\0') options += prefix + std::to_string(std::clamp(number, -widest, widest));
  }
  return options;
}

std::optional<std::string> formatValue(const std::string& options, char kind, unsigned bits,
                                       const PrintArguments& arguments) {
  const auto integer = [&] { return arguments.number(bits == 64 ? 8 : 4) & llvm::maskTrailingOnes<uint64_t>(bits); };
  if (kind == '%') return "%";
  if (kind == 'd' || kind == 'i')
    return formatOne(options + "lld", static_cast<long long>(llvm::SignExtend64(integer(), bits)));
  if (llvm::StringRef("uoxX").contains(kind))
    return formatOne(options + "ll" + kind, static_cast<unsigned long long>(integer()));
  if (llvm::StringRef("fFeEgGaA").contains(kind))
    return formatOne(options + kind, arguments.real ? arguments.real() : std::bit_cast<double>(arguments.number(8)));
  if (kind == 'c') return formatOne(options + kind, static_cast<int>(integer()));
  if (kind == 's') return formatOne(options + kind, arguments.string().c_str());
  if (kind == 'p') return format("{:#x}", arguments.number(8));
  return std::nullopt;
}

} // namespace

// The host's printf sees only conversions that are built here, never the kernel's text.
std::string formatMessage(llvm::StringRef rest, const PrintArguments& arguments) {
  std::string text;
  while (rest.contains('%')) {
    const llvm::StringRef start = rest.substr(rest.find('%'));
    text += rest.take_front(rest.find('%'));
    rest = start.drop_front();
    const std::string options = takeOptions(rest, arguments);
    unsigned lanes = 1; // OpenCL's %v4hlf
    if (rest.consume_front("v")) rest.consumeInteger(10, lanes);
    const llvm::StringRef length = rest.take_while([](char c) { return llvm::StringRef("hlzjt").contains(c); });
    const char kind = rest.size() > length.size() ? rest[length.size()] : '\0';
    rest = rest.substr(length.size() + 1);
    const unsigned bits = length.empty() || length == "hl" ? 32 : length == "h" ? 16 : length == "hh" ? 8 : 64;
    for (unsigned lane = 0; lane < std::min(lanes, 16U); ++lane)
      text += (lane == 0 ? "" : ",") +
              formatValue(options, kind, bits, arguments).value_or(start.drop_back(rest.size()).str());
  }
  return text + rest.str();
}

} // namespace skerry
