#include "sources.h"

#include <algorithm>
#include <cctype>

namespace skerry::python {
namespace {

std::string_view viewOf(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

/// C would take a NUL for its end, and open another file.
std::string encodeName(nb::handle name) {
  const auto encoded = nb::borrow<nb::bytes>(nb::module_::import_("os").attr("fsencode")(name));
  if (viewOf(encoded).find('\0') != std::string_view::npos)
    throw nb::value_error(nb::str("the name {!r} holds a NUL").format(name).c_str());
  return std::string(viewOf(encoded));
}

bool isFileName(std::string_view text) {
  if (text.find('\n') != std::string_view::npos) return false;
  constexpr std::string_view suffixes[] = {".mlir", ".mlirbc", ".ll", ".bc", ".spv", ".ptx", ".s", ".o"};
  const std::string_view own = text.substr(std::min(text.rfind('.'), text.size()));
  return std::ranges::any_of(suffixes, [&](std::string_view suffix) {
    return std::ranges::equal(own, suffix, [](unsigned char a, char b) { return std::tolower(a) == b; });
  });
}

/// The bytes of a str, a bytes or a module, and their owner. An ASCII str is not copied.
std::pair<std::string_view, nb::object> contentsOf(nb::handle given) {
  if (nb::isinstance<nb::str>(given) && PyUnicode_IS_ASCII(given.ptr()))
    return {nb::cast<std::string_view>(given), nb::borrow(given)};
  nb::object bytes = nb::borrow(given);
  if (nb::isinstance<nb::str>(given))
    bytes = given.attr("encode")("utf-8", "surrogateescape");
  else if (!nb::isinstance<nb::bytes>(given))
    bytes = given.attr("_write")("bytecode").attr("output");
  return {viewOf(nb::borrow<nb::bytes>(bytes)), bytes};
}

} // namespace

HeldSource sourceOf(nb::handle given, nb::handle name) {
  const bool isText = nb::isinstance<nb::str>(given);
  if (!isText && !nb::isinstance<nb::bytes>(given) && !nb::isinstance<Module>(given))
    return {Source::file(encodeName(given))};
  auto [contents, holder] = contentsOf(given);
  if (isText && isFileName(contents)) return {Source::file(encodeName(given))};
  return {Source::text(contents, nb::bool_(name) ? encodeName(name) : "<source>"), std::move(holder)};
}

} // namespace skerry::python
